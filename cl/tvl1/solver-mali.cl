/* SPDX-License-Identifier: MIT */
/* Two traversals that work straight from global memory: one iteration a launch
 * for large levels, and one work-group for a small level, where launches would
 * cost more than the work. */

INLINE Flow
flow_at (__global const pair *flows, uint index)
{
  return split_flow (*ELEMENT (pair, flows, index));
}

INLINE Duals
duals_at (__global const StoredDuals *duals, uint index)
{
  return unpack_duals (*ELEMENT (StoredDuals, duals, index));
}

/* The next flow of pixel (@x, @y). */
INLINE Flow
next_flow (__global const pair *flows, __global const StoredDuals *duals,
    __global const StoredTerms *all_terms, int2 size, int x, int y, Rates rates)
{
  uint index = index_of (size, x, y);
  Duals left = duals_at (duals, index - (x > 0));
  Duals above = duals_at (duals, index - (y > 0 ? pitch_of (size) : 0));
  Terms terms = unpack_terms (*ELEMENT (StoredTerms, all_terms, index));

  return step_flow (flow_at (flows, index), terms, pull_of (terms),
      duals_at (duals, index),
      split_flow (x > 0 ? make_pair (left.ux, left.vx) : 0),
      split_flow (y > 0 ? make_pair (above.uy, above.vy) : 0), rates);
}

/* The next duals of the pixel at @index, from the next flow in and around it.
 */
INLINE StoredDuals
next_duals (__global const StoredDuals *duals,
    __global const StoredTerms *terms, uint index, Flow flow, Flow right,
    Flow below, Rates rates)
{
  return pack_duals (step_duals (duals_at (duals, index),
      subtract (right, flow), subtract (below, flow),
      unpack_terms (*ELEMENT (StoredTerms, terms, index)).edge, rates));
}

/* A batch of one cannot overshoot, so after a stop this never runs backwards:
 * it copies the result on once. */
__kernel void
tvl1_iterate (SOLVER_PARAMETERS)
{
  int x = get_global_id (0), y = get_global_id (1);
  int phase = phase_of (progress, done);
  uint index = index_of (size, x, y);

  if (x >= size.x || y >= size.y)
    return;

  if (phase == PHASE_REDO) {
    flow_b[index] = flow_a[index];
    duals_b[index] = duals_a[index];
  } else if (phase == PHASE_RUN && count > 0) {
    Flow right = split_flow (0), below = right, flow = right;

    /* The duals need the next flow of two neighbours. Working that out again is
     * cheaper than a second pass over memory. */
    REPEAT (i, 3) {
      right = below;
      below = flow;
      flow = next_flow (flow_a, duals_a, terms, size,
          min (x + (i == 0), size.x - 1), min (y + (i == 1), size.y - 1),
          rates);
    }
    *ELEMENT (pair, flow_b, index) = make_pair (flow.u, flow.v);
    *ELEMENT (StoredDuals, duals_b, index) =
        next_duals (duals_a, terms, index, flow, right, below, rates);
  }
}

/* A work-item for each row notes what tvl1_iterate changed. Doing that there
 * would cost it a barrier and half of its threads, early stopping or not. */
__kernel void
tvl1_measure (__global const pair *before, __global const pair *after,
    int2 size, __global Progress *progress, int done)
{
  int y = get_global_id (0);
  float change = 0;

  if (y >= size.y || phase_of (progress, done) != PHASE_RUN)
    return;

  for (int x = 0; x < size.x; x++) {
    uint index = index_of (size, x, y);

    change += squared_length (
        subtract (flow_at (after, index), flow_at (before, index)));
  }
  RECORDS (float, progress)[y] = change;
}

#define FOR_EACH_PIXEL(x, y, size) \
  for (int y = get_local_id (1); y < size.y; y += get_local_size (1)) \
    for (int x = get_local_id (0); x < size.x; x += get_local_size (0))

__kernel void
tvl1_iterate_small (SOLVER_PARAMETERS)
{
  __local float changes[LEVEL_GROUP];
  Batch batch = THIS_BATCH;
  __global pair *flows = batch.flow_out;
  __global StoredDuals *duals = batch.duals_out;

  if (batch.count < 0)
    return;

  FOR_EACH_PIXEL (x, y, size) {
    flows[index_of (size, x, y)] = batch.flow_in[index_of (size, x, y)];
    duals[index_of (size, x, y)] = batch.duals_in[index_of (size, x, y)];
  }

  for (int k = 0; k < batch.count; k++) {
    float change = 0;

    barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    FOR_EACH_PIXEL (x, y, size) {
      uint index = index_of (size, x, y);
      Flow flow = next_flow (flows, duals, terms, size, x, y, rates);

      change += squared_length (subtract (flow, flow_at (flows, index)));
      *ELEMENT (pair, flows, index) = make_pair (flow.u, flow.v);
    }
    changes[local_index ()] = change;
    barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    FOR_EACH_PIXEL (x, y, size) {
      uint index = index_of (size, x, y);

      *ELEMENT (StoredDuals, duals, index) = next_duals (duals, terms, index,
          flow_at (flows, index), flow_at (flows, index + (x + 1 < size.x)),
          flow_at (flows, index + (y + 1 < size.y ? pitch_of (size) : 0)),
          rates);
    }
    if (batch.watched && local_index () == 0)
      RECORDS (float, progress)[k] = group_sum (changes);
  }
}
