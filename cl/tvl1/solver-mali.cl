/* SPDX-License-Identifier: MIT */
/* A work-group of any size copies a square of up to TILE pixels a side to a
 * scratch buffer, and iterates there. What is wrong beyond the square moves in
 * by a pixel an iteration, so squares overlap, and each keeps only its middle.
 * A few groups take all the squares in turn, so that their scratch memory can
 * stay in the cache: a Mali's local memory would be no faster. */

/* A work-group's part of the scratch buffer. */
typedef struct
{
  float2 flow[TILE * TILE];
  StoredDuals duals[TILE * TILE];
  float changes[TILE_GROUP];
} Scratch;

#define flow_at(scratch, i) ELEMENT (float2, (scratch)->flow, i)
#define duals_at(scratch, i) ELEMENT (StoredDuals, (scratch)->duals, i)

/* The pixels that are computed, and those of them that are kept. */
typedef struct
{
  int2 corner, size;
  int2 first, end;
} Square;

/* A pixel always falls to the same work-item. */
#define FOR_EACH_PIXEL(x, y, square) \
  for (int y = get_local_id (1); y < square.size.y; y += get_local_size (1)) \
    for (int x = get_local_id (0); x < square.size.x; x += get_local_size (0))

INLINE bool
is_kept (Square square, int x, int y)
{
  return x >= square.first.x && x < square.end.x && y >= square.first.y &&
      y < square.end.y;
}

INLINE Square
square_of (int index, int2 size, int2 tile, int2 tiles, int margin)
{
  int2 own = (int2) (index % tiles.x, index / tiles.x) * tile;
  int2 corner = max (own - margin, (int2) 0);

  return (Square){ corner, min (own + tile + margin, size) - corner,
    own - corner, min (own + tile, size) - corner };
}

INLINE uint
level_index (Square square, int2 size, int x, int y)
{
  return index_of (size, square.corner.x + x, square.corner.y + y);
}

INLINE Terms
terms_at (__global const StoredTerms *terms, uint index)
{
  StoredTerms stored = *ELEMENT (StoredTerms, terms, index);

  return unpack_terms (stored);
}

/* Returns the squared change of this work-item's kept pixels. */
INLINE float
step_flow_square (__global Scratch *scratch, Square square,
    __global const StoredTerms *all_terms, int2 size, Rates rates)
{
  float change = 0;

  FOR_EACH_PIXEL (x, y, square) {
    uint i = y * TILE + x;
    Duals left = unpack_duals (*duals_at (scratch, i - (x > 0)));
    Duals above = unpack_duals (*duals_at (scratch, i - (y > 0 ? TILE : 0)));
    Terms terms = terms_at (all_terms, level_index (square, size, x, y));
    Flow before = split_flow (*flow_at (scratch, i));
    Flow flow = step_flow (before, terms, pull_of (terms, rates),
        unpack_duals (*duals_at (scratch, i)),
        split_flow (x > 0 ? make_pair (left.ux, left.vx) : 0),
        split_flow (y > 0 ? make_pair (above.uy, above.vy) : 0), rates);

    if (is_kept (square, x, y))
      change += squared_length (subtract (flow, before));
    *flow_at (scratch, i) = make_pair (flow.u, flow.v);
  }
  return change;
}

INLINE void
step_duals_square (__global Scratch *scratch, Square square,
    __global const StoredTerms *terms, int2 size, Rates rates)
{
  FOR_EACH_PIXEL (x, y, square) {
    uint i = y * TILE + x;
    Flow flow = split_flow (*flow_at (scratch, i));
    Flow right = split_flow (*flow_at (scratch, i + (x + 1 < square.size.x)));
    Flow below =
        split_flow (*flow_at (scratch, i + (y + 1 < square.size.y ? TILE : 0)));

    *duals_at (scratch, i) =
        pack_duals (step_duals (unpack_duals (*duals_at (scratch, i)),
            subtract (right, flow), subtract (below, flow),
            terms_at (terms, level_index (square, size, x, y)), rates));
  }
}

INLINE void
load_square (__global Scratch *scratch, Square square, Batch batch, int2 size)
{
  FOR_EACH_PIXEL (x, y, square) {
    uint index = level_index (square, size, x, y);

    *flow_at (scratch, y * TILE + x) = batch.flow_in[index];
    *duals_at (scratch, y * TILE + x) =
        batch.duals_in ? batch.duals_in[index] : (StoredDuals) 0;
  }
}

INLINE void
store_square (__global Scratch *scratch, Square square, Batch batch, int2 size)
{
  FOR_EACH_PIXEL (x, y, square) {
    uint index = level_index (square, size, x, y);

    if (is_kept (square, x, y)) {
      batch.flow_out[index] = *flow_at (scratch, y * TILE + x);
      if (batch.duals_out)
        batch.duals_out[index] = *duals_at (scratch, y * TILE + x);
    }
  }
}

__kernel void
tvl1_iterate (SOLVER_PARAMETERS, __global Scratch *scratches, int groups)
{
  Batch batch =
      choose_batch (flow_a, duals_a, flow_b, duals_b, progress, stage);
  __global Scratch *scratch = scratches + group_index (0);
  int count = batch.count < 0 ? 0 : tiles.x * tiles.y;

  for (int t = group_index (0); t < count; t += groups) {
    Square square = square_of (t, size, tile, tiles, batch.count);

    barrier (CLK_GLOBAL_MEM_FENCE);
    load_square (scratch, square, batch, size);
    for (int k = 0; k < batch.count; k++) {
      barrier (CLK_GLOBAL_MEM_FENCE);

      float change = step_flow_square (scratch, square, terms, size, rates);

      scratch->changes[local_index ()] = change;
      barrier (CLK_GLOBAL_MEM_FENCE);
      step_duals_square (scratch, square, terms, size, rates);
      if (batch.watched && local_index () == 0)
        note_change (progress, stage, t, k, group_sum (scratch->changes));
    }
    barrier (CLK_GLOBAL_MEM_FENCE);
    store_square (scratch, square, batch, size);
  }
}
