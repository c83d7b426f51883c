/* SPDX-License-Identifier: MIT */
/* One iteration of TV-L1 at one place, and early stopping. Each variant adds a
 * traversal that does a batch of iterations from one state into another. */

#include "cl/runtime/group.cl"

typedef struct
{
  float lambda_theta, theta, tau_over_theta;
  /* Added to |g|², so that a faint gradient pulls only gently. */
  float softness;
} Rates;

/* The dual variables of the flow (u, v), each along x and along y. */
typedef struct
{
  real ux, vx, uy, vy;
} Duals;

#if REFINED
typedef RefinedTerms StoredTerms;
#define unpack_terms unpack_refined
#else
typedef ClassicTerms StoredTerms;
#define unpack_terms unpack_classic
#endif

/* Duals lie within [-1, 1], so they are stored in 16 bits where the gradient
 * is. */
#if defined(VARIANT_CPU) && REFINED

#define DUAL_UNIT (1.0f / 16384)

typedef struct
{
  whole x, y;
} StoredDuals;

INLINE StoredDuals
pack_duals (Duals p)
{
  return (StoredDuals){ pack_fixed (p.ux, p.vx, DUAL_UNIT),
    pack_fixed (p.uy, p.vy, DUAL_UNIT) };
}

INLINE Duals
unpack_duals (StoredDuals p)
{
  return (Duals){ unpack_low (p.x, DUAL_UNIT), unpack_high (p.x, DUAL_UNIT),
    unpack_low (p.y, DUAL_UNIT), unpack_high (p.y, DUAL_UNIT) };
}

#elif defined(VARIANT_CPU)

typedef Duals StoredDuals;
#define pack_duals(p) (p)
#define unpack_duals(stored) (stored)

#else

#if REFINED
typedef uint2 StoredDuals;
#define pack_four pack_halves
#define unpack_four unpack_halves
#else
typedef float4 StoredDuals;
#define pack_four(values) (values)
#define unpack_four(stored) (stored)
#endif

INLINE StoredDuals
pack_duals (Duals p)
{
  return pack_four ((float4) (p.ux, p.vx, p.uy, p.vy));
}

INLINE Duals
unpack_duals (StoredDuals stored)
{
  float4 p = unpack_four (stored);

  return (Duals){ p.x, p.y, p.z, p.w };
}

#endif

/* Mesa's compiler aborts on a structure that is initialised with constants. */
INLINE Duals
all_duals (real value)
{
  return (Duals){ value, value, value, value };
}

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

/* -1 / (|g|² + softness), or 0 where the picture is flat. */
INLINE real
pull_of (Terms terms, Rates rates)
{
  real squared = terms.gx * terms.gx + terms.gy * terms.gy;

  return squared > 1e-7f ? -reciprocal (squared + rates.softness) : (real) 0;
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
step_duals (Duals p, Flow dx, Flow dy, Terms terms, Rates rates)
{
  float rate = rates.tau_over_theta;
#if REFINED
  real ux = p.ux + rate * dx.u, vx = p.vx + rate * dx.v;
  real uy = p.uy + rate * dy.u, vy = p.vy + rate * dy.v;

  return (Duals){ CLAMP (ux, -terms.across, terms.across),
    CLAMP (vx, -terms.across, terms.across),
    CLAMP (uy, -terms.down, terms.down), CLAMP (vy, -terms.down, terms.down) };
#else
  real damping_u = 1.0f + rate * root (dx.u * dx.u + dy.u * dy.u);
  real damping_v = 1.0f + rate * root (dx.v * dx.v + dy.v * dy.v);
  /* One division serves both. */
  real both = reciprocal (damping_u * damping_v);
  real keep_u = both * damping_v, keep_v = both * damping_u;

  return (Duals){ (p.ux + rate * dx.u) * keep_u, (p.vx + rate * dx.v) * keep_v,
    (p.uy + rate * dy.u) * keep_u, (p.vy + rate * dy.v) * keep_v };
#endif
}

/* Early stopping.
 *
 * The host enqueues every batch, and batches alternate between two states.
 * After each, tvl1_judge looks for an iteration that changed little enough. If
 * there is one, the batch has overshot, but its input is still there. So the
 * next launch runs backwards and redoes the batch up to that iteration; the one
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
  /* A level starts without @duals_in, which stands for zeros, and may end
   * without @duals_out. */
  __global StoredDuals *duals_in, *duals_out;
  /* Negative for nothing at all. */
  int count;
  /* Whether to note the change that each makes. */
  bool watched;
} Batch;

/* What the host says about a launch. */
typedef struct
{
  /* The launches so far on this level, and the iterations in this warp. */
  int launches, done;
  /* Iterations to do. 0 is the launch that follows a warp's last batch. */
  int count;
} Stage;

/* @tiles are @tile apart, and @progress is NULL without early stopping. */
#define SOLVER_PARAMETERS \
  __global pair *flow_a, __global StoredDuals *duals_a, __global pair *flow_b, \
      __global StoredDuals *duals_b, __global const StoredTerms *terms, \
      int2 size, int2 tile, int2 tiles, Rates rates, \
      __global Progress *progress, Stage stage

INLINE int
phase_of (__global const Progress *progress, int done)
{
  return progress && done > 0 ? progress->phase : PHASE_RUN;
}

INLINE Batch
choose_batch (__global pair *flow_a, __global StoredDuals *duals_a,
    __global pair *flow_b, __global StoredDuals *duals_b,
    __global Progress *progress, Stage stage)
{
  /* The level's first batch has no duals, also when it is redone. */
  if (phase_of (progress, stage.done) != PHASE_RUN)
    return (Batch){ flow_b, flow_a, stage.launches > 1 ? duals_b : 0, duals_a,
      progress->count, false };
  return (Batch){ flow_a, flow_b, stage.launches > 0 ? duals_a : 0, duals_b,
    stage.count > 0 ? stage.count : -1, progress != 0 };
}

/* One work-item of each @tile calls this for iteration @k. */
INLINE void
note_change (
    __global Progress *progress, Stage stage, int tile, int k, float change)
{
  RECORDS (float, progress)[tile * stage.count + k] = change;
}

INLINE int
local_index (void)
{
  return get_local_id (1) * get_local_size (0) + get_local_id (0);
}

/* One work-item adds up a value from each, in an order that never varies. */
INLINE float
group_sum (GROUP_MEMORY const float *values)
{
  float sum = 0;

  for (int i = 0; i < (int) (get_local_size (0) * get_local_size (1)); i++)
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
    for (int i = 1; id == 0 && i < (int) get_local_size (0); i++)
      sum += sums[i];
    if (id == 0 && stop < 0 && sum < limit)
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
