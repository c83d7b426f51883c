/* SPDX-License-Identifier: MIT */
/* Two traversals that work straight from global memory: one iteration a launch
 * for large levels, and one work-group for a small level, where launches would
 * cost more than the work. */

/* The next flow of pixel (@x, @y), which is at @index. */
INLINE Flow
next_flow (__global const pair *flows, __global const StoredDuals *duals,
    __global const StoredTerms *all_terms, int2 size, int x, int y, Rates rates)
{
  int index = index_of (size, x, y);
  Duals none = all_duals (0);
  Duals left = x > 0 ? unpack_duals (duals[index - 1]) : none;
  Duals above = y > 0 ? unpack_duals (duals[index - pitch_of (size)]) : none;
  Terms terms = unpack_terms (all_terms[index]);

  return step_flow (split_flow (flows[index]), terms, pull_of (terms),
      unpack_duals (duals[index]), (Flow){ left.ux, left.vx },
      (Flow){ above.uy, above.vy }, rates);
}

/* The duals need the next flow of two neighbours. Working that out again is
 * cheaper than a second pass over memory. Returns the squared change. */
INLINE float
iterate_pixel (Batch batch, __global const StoredTerms *terms, int2 size, int x,
    int y, Rates rates)
{
  int index = index_of (size, x, y);
  Flow flow =
      next_flow (batch.flow_in, batch.duals_in, terms, size, x, y, rates);
  Flow dx = split_flow (0), dy = dx;

  if (x + 1 < size.x)
    dx = subtract (
        next_flow (batch.flow_in, batch.duals_in, terms, size, x + 1, y, rates),
        flow);
  if (y + 1 < size.y)
    dy = subtract (
        next_flow (batch.flow_in, batch.duals_in, terms, size, x, y + 1, rates),
        flow);

  Duals p = step_duals (unpack_duals (batch.duals_in[index]), dx, dy,
      unpack_terms (terms[index]).edge, rates);
  float change =
      squared_length (subtract (flow, split_flow (batch.flow_in[index])));

  batch.flow_out[index] = make_pair (flow.u, flow.v);
  batch.duals_out[index] = pack_duals (p);
  return change;
}

INLINE void
copy_pixel (Batch batch, int index)
{
  batch.flow_out[index] = batch.flow_in[index];
  batch.duals_out[index] = batch.duals_in[index];
}

/* A work-group, whatever its size, takes a rectangle of @tile pixels. */
#define FOR_EACH_PIXEL(x, y, from, to) \
  for (int y = from.y + get_local_id (1); y < to.y; y += get_local_size (1)) \
    for (int x = from.x + get_local_id (0); x < to.x; x += get_local_size (0))

__kernel void
tvl1_iterate (SOLVER_PARAMETERS)
{
  __local float changes[PIXEL_GROUP];
  Batch batch = THIS_BATCH;
  int2 from = (int2) (get_group_id (0), get_group_id (1)) * tile;
  int2 to = min (from + tile, size);
  float change = 0;

  FOR_EACH_PIXEL (x, y, from, to)
  {
    if (batch.count > 0)
      change += iterate_pixel (batch, terms, size, x, y, rates);
    else if (batch.count == 0)
      copy_pixel (batch, index_of (size, x, y));
  }

  if (batch.changes && batch.count > 0) {
    changes[local_index ()] = change;
    barrier (CLK_LOCAL_MEM_FENCE);
    if (local_index () == 0)
      *batch.changes = group_sum (changes);
  }
}

INLINE void
step_duals_in_place (Batch batch, __global const StoredTerms *terms, int2 size,
    int x, int y, Rates rates)
{
  int index = index_of (size, x, y);
  int right = x + 1 < size.x ? index + 1 : index;
  int below = y + 1 < size.y ? index + pitch_of (size) : index;
  Flow flow = split_flow (batch.flow_out[index]);

  batch.duals_out[index] =
      pack_duals (step_duals (unpack_duals (batch.duals_out[index]),
          subtract (split_flow (batch.flow_out[right]), flow),
          subtract (split_flow (batch.flow_out[below]), flow),
          unpack_terms (terms[index]).edge, rates));
}

__kernel void
tvl1_iterate_small (SOLVER_PARAMETERS)
{
  __local float changes[LEVEL_GROUP];
  Batch batch = THIS_BATCH;
  int2 origin = 0;

  if (batch.count < 0)
    return;

  FOR_EACH_PIXEL (x, y, origin, size)
  copy_pixel (batch, index_of (size, x, y));

  for (int k = 0; k < batch.count; k++) {
    float change = 0;

    barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    FOR_EACH_PIXEL (x, y, origin, size)
    {
      __global pair *out = batch.flow_out + index_of (size, x, y);
      Flow flow =
          next_flow (batch.flow_out, batch.duals_out, terms, size, x, y, rates);

      change += squared_length (subtract (flow, split_flow (*out)));
      *out = make_pair (flow.u, flow.v);
    }
    changes[local_index ()] = change;
    barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    FOR_EACH_PIXEL (x, y, origin, size)
    step_duals_in_place (batch, terms, size, x, y, rates);
    if (batch.changes && local_index () == 0)
      batch.changes[k] = group_sum (changes);
  }
}
