/* SPDX-License-Identifier: MIT */
/* One iteration of TV-L1 at one place, and early stopping. Each variant adds a
 * traversal that does a batch of iterations from one state into another. */

typedef struct
{
  float lambda_theta, theta, tau_over_theta;
} Rates;

/* A flow, or a difference between two. */
typedef struct
{
  real u, v;
} Flow;

INLINE Flow
split_flow (pair flow)
{
  return (Flow){ flow.even, flow.odd };
}

INLINE Flow
subtract (Flow a, Flow b)
{
  return (Flow){ a.u - b.u, a.v - b.v };
}

INLINE real
squared_length (Flow flow)
{
  return flow.u * flow.u + flow.v * flow.v;
}

/* -1 / |g|², or 0 where the picture is flat. */
INLINE real
pull_of (Terms terms)
{
  real squared = terms.gx * terms.gx + terms.gy * terms.gy;

  return squared > 1e-7f ? -reciprocal (squared) : (real) 0;
}

/* Moves the flow towards equal brightness, and then along the divergence of the
 * duals. @left is the duals along x of the pixel to the left, and @above those
 * along y of the pixel above. */
INLINE Flow
step_flow (Flow flow, Terms terms, real pull, Duals p, Flow left, Flow above,
    Rates rates)
{
  real wanted = pull * (terms.offset + terms.gx * flow.u + terms.gy * flow.v);
  real limit = rates.lambda_theta;
  real step = CLAMP (wanted, -limit, limit);

  return (Flow){
    flow.u + step * terms.gx + rates.theta * (p.ux - left.u + p.uy - above.u),
    flow.v + step * terms.gy + rates.theta * (p.vx - left.v + p.vy - above.v),
  };
}

/* @dx and @dy are the flow's forward differences. */
INLINE Duals
step_duals (Duals p, Flow dx, Flow dy, real edge, Rates rates)
{
  float rate = rates.tau_over_theta;
  real damping_u = 1.0f + rate * edge * root (dx.u * dx.u + dy.u * dy.u);
  real damping_v = 1.0f + rate * edge * root (dx.v * dx.v + dy.v * dy.v);
  /* One division serves both. */
  real both = reciprocal (damping_u * damping_v);
  real keep_u = both * damping_v, keep_v = both * damping_u;

  return (Duals){ (p.ux + rate * dx.u) * keep_u, (p.vx + rate * dx.v) * keep_v,
    (p.uy + rate * dy.u) * keep_u, (p.vy + rate * dy.v) * keep_v };
}

/* Early stopping.
 *
 * The host enqueues every batch, and batches take turns at two states. After
 * each, tvl1_judge looks for an iteration that changed little enough. If there
 * is one, the batch has overshot, but its input is still there. So the next
 * launch runs backwards and redoes the batch up to that iteration; the one
 * after copies the result to the other state; and the rest do nothing. */
enum
{
  PHASE_RUN,
  PHASE_REDO,
  PHASE_COPY,
  PHASE_DONE,
};

/* Followed by the squared change of the flow, by part of the level and then by
 * iteration. */
typedef struct
{
  int phase;
  /* Iterations that a backward launch does. */
  int count;
} Progress;

/* What a launch is to do. */
typedef struct
{
  __global pair *flow_in, *flow_out;
  __global StoredDuals *duals_in, *duals_out;
  /* Negative for nothing at all. */
  int count;
  /* Whether to note the change that each makes. */
  bool watched;
} Batch;

/* @progress is NULL without early stopping. @done counts the warp's iterations
 * so far, and a @count of 0 is the launch that follows the last batch. */
#define SOLVER_PARAMETERS \
  __global pair *flow_a, __global StoredDuals *duals_a, __global pair *flow_b, \
      __global StoredDuals *duals_b, __global const StoredTerms *terms, \
      int2 size, int2 tile, Rates rates, __global Progress *progress, \
      int done, int count
#define THIS_BATCH \
  choose_batch (flow_a, duals_a, flow_b, duals_b, progress, done, count)

INLINE int
phase_of (__global const Progress *progress, int done)
{
  return progress && done > 0 ? progress->phase : PHASE_RUN;
}

INLINE Batch
choose_batch (__global pair *flow_a, __global StoredDuals *duals_a,
    __global pair *flow_b, __global StoredDuals *duals_b,
    __global Progress *progress, int done, int count)
{
  if (phase_of (progress, done) != PHASE_RUN)
    return (Batch){ flow_b, flow_a, duals_b, duals_a, progress->count, false };
  return (Batch){ flow_a, flow_b, duals_a, duals_b, count > 0 ? count : -1,
    progress != 0 };
}

/* One work-item of each group calls this for iteration @k of @count. */
INLINE void
note_change (__global Progress *progress, int k, int count, float change)
{
  int group = get_group_id (1) * get_num_groups (0) + get_group_id (0);

  RECORDS (float, progress)[group * count + k] = change;
}

INLINE int
local_index (void)
{
  return get_local_id (1) * get_local_size (0) + get_local_id (0);
}

/* One work-item adds up a value from each, in an order that never varies. */
INLINE float
group_sum (__local const float *values)
{
  float sum = 0;

  for (int i = 0; i < get_local_size (0) * get_local_size (1); i++)
    sum += values[i];
  return sum;
}

/* One work-group, after a batch of @count iterations in @parts parts. */
__kernel void
tvl1_judge (
    __global Progress *progress, int done, int count, int parts, float limit)
{
  __local float sums[JUDGE_GROUP];
  int id = get_local_id (0), phase = phase_of (progress, done);
  int stop = -1;

  for (int k = 0; k < count; k++) {
    float sum = 0;

    for (int i = id; phase == PHASE_RUN && i < parts; i += get_local_size (0))
      sum += RECORDS (float, progress)[i * count + k];
    sums[id] = sum;
    barrier (CLK_LOCAL_MEM_FENCE);
    if (id == 0 && stop < 0 && group_sum (sums) < limit)
      stop = k + 1;
    barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }

  if (id == 0 && phase == PHASE_RUN) {
    progress->phase = stop < 0 ? PHASE_RUN : PHASE_REDO;
    progress->count = stop;
  } else if (id == 0) {
    progress->phase = phase == PHASE_REDO ? PHASE_COPY : PHASE_DONE;
    progress->count = phase == PHASE_REDO ? 0 : -1;
  }
}
