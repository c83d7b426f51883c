/* SPDX-License-Identifier: MIT */
/* A work-group holds a square of TILE pixels a side in registers, each
 * work-item a column of ROWS, and neighbours meet in local memory. What is
 * wrong beyond the square moves in by a pixel an iteration, so squares overlap:
 * they start @tile apart, and each keeps only its middle. */

#define GROUP_ROWS (TILE / ROWS)

typedef struct
{
  /* For the work-items to the left or right, and above or below. There is one
   * column or row more, so that those at the edge have something to read. */
  float2 duals_across[TILE][TILE + 1], flow_across[TILE][TILE + 1];
  float2 duals_down[GROUP_ROWS + 1][TILE], flow_down[GROUP_ROWS + 1][TILE];
  float changes[GROUP_ROWS * TILE];
} Exchange;

typedef struct
{
  Flow flow;
  Duals p;
  Terms terms;
  float pull;
  bool own;
} Pixel;

/* Whether position @i of this work-group's square is its own along @axis. */
INLINE bool
owns (int axis, int i, int step, int count)
{
  int margin = (TILE - step) / 2;

  return (i >= margin || group_index (axis) == 0) &&
      (i < margin + step || group_index (axis) == count - 1);
}

INLINE void
share_duals (__local Exchange *exchange, const Pixel *pixels)
{
  int i = get_local_id (0), j = get_local_id (1);

#pragma unroll
  for (int r = 0; r < ROWS; r++)
    exchange->duals_across[j * ROWS + r][i + 1] =
        (float2) (pixels[r].p.ux, pixels[r].p.vx);
  exchange->duals_down[j + 1][i] =
      (float2) (pixels[ROWS - 1].p.uy, pixels[ROWS - 1].p.vy);
}

INLINE void
step_flow_column (
    __local Exchange *exchange, Pixel *pixels, Rates rates, bool measure)
{
  int i = get_local_id (0), j = get_local_id (1);
  Flow above = split_flow (exchange->duals_down[j][i]);
  float change = 0;

#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    Pixel *pixel = &pixels[r];
    Flow left = split_flow (exchange->duals_across[j * ROWS + r][i]);
    Flow flow = step_flow (
        pixel->flow, pixel->terms, pixel->pull, pixel->p, left, above, rates);

    if (measure && pixel->own)
      change += squared_length (subtract (flow, pixel->flow));
    pixel->flow = flow;
    above = (Flow){ pixel->p.uy, pixel->p.vy };
    exchange->flow_across[j * ROWS + r][i] = make_pair (flow.u, flow.v);
  }
  exchange->flow_down[j][i] = make_pair (pixels[0].flow.u, pixels[0].flow.v);
  if (measure)
    exchange->changes[local_index ()] = change;
}

/* @room is how many pixels the picture has right of and below the first. */
INLINE void
step_duals_column (
    __local Exchange *exchange, Pixel *pixels, int2 room, Rates rates)
{
  int i = get_local_id (0), j = get_local_id (1);

#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    Pixel *pixel = &pixels[r];
    Flow right =
        split_flow (exchange->flow_across[j * ROWS + r][i + (room.x > 0)]);
    Flow below = r + 1 < ROWS ? pixels[(r + 1) % ROWS].flow
                              : split_flow (exchange->flow_down[j + 1][i]);
    Flow dy = r < room.y ? subtract (below, pixel->flow) : split_flow (0);

    pixel->p = step_duals (
        pixel->p, subtract (right, pixel->flow), dy, pixel->terms, rates);
  }
}

INLINE void
clear_edges (__local Exchange *exchange)
{
  int i = get_local_id (0);

  if (get_local_id (1) == 0) {
    exchange->duals_across[i][0] = exchange->flow_across[i][TILE] = 0;
    exchange->duals_down[0][i] = exchange->flow_down[GROUP_ROWS][i] = 0;
  }
}

__kernel void
tvl1_iterate (SOLVER_PARAMETERS)
{
  __local Exchange exchange;
  Batch batch =
      choose_batch (flow_a, duals_a, flow_b, duals_b, progress, stage);
  int i = get_local_id (0), j = get_local_id (1) * ROWS;
  int x = group_index (0) * tile.x + i, y = group_index (1) * tile.y + j;
  Pixel pixels[ROWS];

  if (batch.count < 0)
    return;

#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    uint index = index_of (size, min (x, size.x - 1), min (y + r, size.y - 1));

    pixels[r].flow = split_flow (batch.flow_in[index]);
    pixels[r].p = all_duals (0);
    pixels[r].terms = unpack_terms (terms[index]);
    pixels[r].pull = pull_of (pixels[r].terms, rates);
    pixels[r].own = x < size.x && y + r < size.y &&
        owns (0, i, tile.x, tiles.x) && owns (1, j + r, tile.y, tiles.y);
  }
  /* A test around each load would keep them from being under way together. */
  if (batch.duals_in) {
#pragma unroll
    for (int r = 0; r < ROWS; r++)
      pixels[r].p = unpack_duals (batch.duals_in[index_of (
          size, min (x, size.x - 1), min (y + r, size.y - 1))]);
  }
  clear_edges (&exchange);

  for (int k = 0; k < batch.count; k++) {
    share_duals (&exchange, pixels);
    barrier (CLK_LOCAL_MEM_FENCE);
    step_flow_column (&exchange, pixels, rates, batch.watched);
    barrier (CLK_LOCAL_MEM_FENCE);
    step_duals_column (&exchange, pixels, size - 1 - (int2) (x, y), rates);
    if (batch.watched && local_index () == 0)
      note_change (progress, stage, group_index (1) * tiles.x + group_index (0),
          k, group_sum (exchange.changes));
  }

#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    uint index = index_of (size, x, y + r);

    if (pixels[r].own) {
      batch.flow_out[index] = make_pair (pixels[r].flow.u, pixels[r].flow.v);
      if (batch.duals_out)
        batch.duals_out[index] = pack_duals (pixels[r].p);
    }
  }
}
