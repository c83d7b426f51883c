/* SPDX-License-Identifier: MIT */
/* A work-item sweeps down one tile with all of the batch's iterations under
 * way, each a row behind the one before, so the rows between stay in its cache.
 * What is wrong beyond the tile moves in by a pixel an iteration: a margin of
 * that many pixels is computed too, and thrown away. */

#define RING_ROWS (SWEEP_BATCH + 1)
#define RING_CELLS (TILE / LANES + 2)

typedef struct
{
  Flow flow;
  Duals p;
  Terms terms;
  real pull;
} Cell;

/* A tile's columns, in cells: all that are computed start at pixel @x, and
 * those from @first to before @end are its own. */
typedef struct
{
  int x, cells, first, end;
} Span;

INLINE real
lanes_from_left (real before, real here)
{
  return (real) (before.s7, here.s012, here.s3456);
}

INLINE real
lanes_from_right (real here, real after)
{
  return (real) (here.s1234, here.s567, after.s0);
}

INLINE void
load_row (Cell *row, Span span, Batch batch, __global const StoredTerms *terms,
    uint index, Rates rates)
{
  for (int i = 0; i < span.cells; i++) {
    row[i].flow = split_flow (batch.flow_in[index + i]);
    row[i].p = batch.duals_in ? unpack_duals (batch.duals_in[index + i])
                              : all_duals (0);
    row[i].terms = unpack_terms (terms[index + i]);
    row[i].pull = pull_of (row[i].terms, rates);
  }
}

INLINE void
store_row (const Cell *row, Span span, Batch batch, uint index)
{
  for (int i = span.first; i < span.end; i++) {
    batch.flow_out[index + i] = make_pair (row[i].flow.u, row[i].flow.v);
    if (batch.duals_out)
      batch.duals_out[index + i] = pack_duals (row[i].p);
  }
}

/* A row of an array in global memory, with so many bytes to a cell. */
typedef struct
{
  __global const uchar *start;
  int cell_size;
} Stretch;

#define STRETCH(array, index) \
  ((Stretch){ (__global const uchar *) ((array) + (index)), sizeof *(array) })

/* Loading and storing a row take as long as five iterations on it. So that they
 * overlap, iteration @k prefetches one of the five arrays as it goes along:
 * from cell @in on if it is read next, and from cell @out on if written. */
INLINE Stretch
to_prefetch (
    Batch batch, __global const StoredTerms *terms, int k, uint in, uint out)
{
  if (k == 0)
    return STRETCH (batch.flow_out, out);
  if (k == 1 && batch.duals_out)
    return STRETCH (batch.duals_out, out);
  if (k == 2 && batch.duals_in)
    return STRETCH (batch.duals_in, in);
  return k == 3 ? STRETCH (terms, in) : STRETCH (batch.flow_in, in);
}

/* One iteration on cell @i: the flow of @row, and then the duals of the row
 * @above, which need that flow. @before is the duals along x of the cell to the
 * left, and only the lanes in @inner have a pixel to their right, in cell
 * @next. Without a @row, @above is the bottom one. Returns the change in flow.
 */
INLINE Flow
step_cell (Cell *row, Cell *above, int i, int next, whole inner, Flow *before,
    Rates rates)
{
  Duals up = above[i].p;
  Flow upper = above[i].flow, flow = upper, change = split_flow (0);
  Flow dx = {
    inner ? lanes_from_right (upper.u, above[next].flow.u) - upper.u : (real) 0,
    inner ? lanes_from_right (upper.v, above[next].flow.v) - upper.v : (real) 0,
  };

  if (row) {
    Duals p = row[i].p;
    Flow left = { lanes_from_left (before->u, p.ux),
      lanes_from_left (before->v, p.vx) };

    flow = step_flow (row[i].flow, row[i].terms, row[i].pull, p, left,
        (Flow){ up.uy, up.vy }, rates);
    change = subtract (flow, row[i].flow);
    row[i].flow = flow;
    *before = (Flow){ p.ux, p.vx };
  }
  above[i].p =
      step_duals (up, dx, subtract (flow, upper), above[i].terms, rates);
  return change;
}

/* The same on a whole row. Returns the squared change if @measure. */
INLINE float
step_row (Cell *row, Cell *above, Span span, int width, Rates rates,
    bool measure, Stretch ahead)
{
  Flow before = split_flow (0);
  real sum = 0;
  int last = span.cells - 1;

  for (int i = 0; i < last; i++) {
    Flow change = step_cell (row, above, i, i + 1, -1, &before, rates);

    prefetch_line (ahead.start + i * ahead.cell_size);
    prefetch_line (ahead.start + i * ahead.cell_size + 64);
    if (measure && i >= span.first)
      sum += squared_length (change);
  }

  whole x = span.x + last * LANES + LANE_INDEX;
  Flow change =
      step_cell (row, above, last, last, x < width - 1, &before, rates);

  if (measure && last < span.end)
    sum += x < width ? squared_length (change) : (real) 0;

  float4 four = sum.lo + sum.hi;

  return four.x + four.y + four.z + four.w;
}

__kernel void
tvl1_iterate (SOLVER_PARAMETERS)
{
  Batch batch =
      choose_batch (flow_a, duals_a, flow_b, duals_b, progress, stage);
  int left = get_global_id (0) * tile.x, top = get_global_id (1) * tile.y;
  int right = min (left + tile.x, pitch_of (size));
  int bottom = min (top + tile.y, size.y);
  int x = max (left - LANES, 0), end = min (right + LANES, pitch_of (size));
  Span span = { x, (end - x) / LANES, (left - x) / LANES, (right - x) / LANES };
  Cell ring[RING_ROWS][RING_CELLS];
  float changes[SWEEP_BATCH];

  if (batch.count < 0)
    return;

  for (int k = 0; k < SWEEP_BATCH; k++)
    changes[k] = 0;

  for (int front = max (top - batch.count, 0); front < bottom + batch.count;
       front++) {
    int finished = front - batch.count;

    if (front < size.y)
      load_row (ring[front % RING_ROWS], span, batch, terms,
          index_of (size, x, front), rates);

    for (int k = 0; k < batch.count; k++) {
      int y = front - k, first = max (top - (batch.count - 1 - k), 0);

      if (y < first || y > size.y)
        continue;

      Cell *row = ring[y % RING_ROWS];
      Cell *above = ring[(y + RING_ROWS - 1) % RING_ROWS];
      Stretch ahead =
          to_prefetch (batch, terms, k, index_of (size, x, front + 1),
              index_of (size, x, MAX (finished, top)));

      /* Above the top row, the duals are zero. */
      for (int i = 0; y == 0 && i < span.cells; i++)
        above[i] = (Cell){ 0 };
      if (y == size.y || (batch.watched && y >= top && y < bottom))
        changes[k] += step_row (
            y < size.y ? row : 0, above, span, size.x, rates, true, ahead);
      else
        step_row (row, above, span, size.x, rates, false, ahead);
    }

    if (finished >= top)
      store_row (ring[finished % RING_ROWS], span, batch,
          index_of (size, x, finished));
  }

  for (int k = 0; k < batch.count && batch.watched; k++)
    note_change (progress, stage,
        get_global_id (1) * tiles.x + get_global_id (0), k, changes[k]);
}
