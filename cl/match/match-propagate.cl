/* SPDX-License-Identifier: MIT */
/* One round of matching, and the filling in of cells that found no match. */

/* A pixel of difference from a neighbour of the same grey costs this many bits,
 * up to MAX_DIFFERENCE pixels. HALVING_GREY levels between them halve that. */
#define SMOOTHNESS 7
#define MAX_DIFFERENCE 6
#define HALVING_GREY 20
/* Beyond this cost, disagreeing with the neighbours counts for an eighth, so
 * that an excellent match can stand alone. Small objects begin as such. */
#define LONE_COST 110
/* Has no factor in common with the area of a search window. */
#define SCATTER_STEP 239

/* The cells that a round starts from, seen from the level that it is for. */
typedef struct
{
  Grid grid;
  /* 1 if they are those of the level above, and otherwise 0. */
  int above;
} Source;

/* The cell that is @step of its own cells away from the one at @at. */
INLINE Cell
source_cell (Source source, int2 at, int2 step)
{
  Cell cell = cell_at (source.grid, (at >> source.above) + step);

  cell.shift *= (short) (1 + source.above);
  return cell;
}

/* One cell's search. */
typedef struct
{
  Patch patch;
  Census other;
  int2 corner, last;
  /* The neighbours' shifts, and their weights in sixteenths of a bit. */
  short8 xs, ys, weights;
  /* The best so far. */
  int2 shift;
  int energy, cost;
} Search;

INLINE int
disagreement (const Search *search, int2 shift)
{
  short8 dx = search->xs - (short) shift.x, dy = search->ys - (short) shift.y;
  short8 distance = MAX (dx, -dx) + MAX (dy, -dy);
  short8 each = search->weights * MIN (distance, (short8) MAX_DIFFERENCE);
  short4 four = each.lo + each.hi;
  short2 two = four.lo + four.hi;
  int sum = (two.x + two.y) >> 4;

  return MIN (sum, LONE_COST + (sum >> 3));
}

/* Keeps @shift, and returns true, if it is better than the best so far. */
INLINE bool
try_shift (Search *search, int2 shift)
{
  int cost = match_cost (
      search->patch, search->other, search->corner + shift, search->last);
  /* A poor match counts double, so that a fair one can win against it. */
  int energy = cost + MAX (cost - POOR_COST, 0) + disagreement (search, shift);
  bool better = energy < search->energy;

  search->shift.x = better ? shift.x : search->shift.x;
  search->shift.y = better ? shift.y : search->shift.y;
  search->cost = better ? cost : search->cost;
  search->energy = MIN (energy, search->energy);
  return better;
}

#define EIGHT_SHORTS(a) \
  ((short8) (a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]))

INLINE void
meet_neighbours (Search *search, Source source, int2 at, int grey)
{
  short xs[8], ys[8], others[8];

#pragma unroll
  for (int i = 0; i < 8; i++) {
    Cell cell = source_cell (source, at, direction_of (i));

    xs[i] = cell.shift.x;
    ys[i] = cell.shift.y;
    others[i] = cell.grey;
  }
  search->xs = EIGHT_SHORTS (xs);
  search->ys = EIGHT_SHORTS (ys);

  short8 greys = EIGHT_SHORTS (others) - (short) grey;

  /* In floats, as few processors divide vectors of integers. No quotient is
   * near enough to a whole number for rounding to matter. */
  search->weights = convert_short8 ((16 * SMOOTHNESS * HALVING_GREY + 0.5f) /
      convert_float8 (MAX (greys, -greys) + (short) HALVING_GREY));
}

/* The cell's own shift for @i of -1, and then those of four cells beside it and
 * of four further off, which differ from round to round. */
INLINE short2
candidate (Source source, int2 at, int round, int i)
{
  int reach = round % 3 == 0 ? 2 : round % 3 == 1 ? 5 : 3;
  int distance = i < 0 ? 0 : i < 4 ? 1 : reach;

  return source_cell (
      source, at, distance * direction_of (round & 1 ? i & 3 : i & 7))
      .shift;
}

INLINE void
try_neighbours (Search *search, Source source, int2 at, int round)
{
#ifdef VARIANT_CPU
  /* Mostly they are alike. Listing those that are new takes no branch that a
   * CPU could guess wrong. */
  uint all[9], fresh[9];
  int count = 0;

#pragma unroll
  for (int i = 0; i < 9; i++) {
    bool known = false;

    fresh[count] = all[i] = as_uint (candidate (source, at, round, i - 1));
#pragma unroll
    for (int k = 0; k < i; k++)
      known |= all[k] == all[i];
    count += !known;
  }
  for (int i = 0; i < count; i++)
    try_shift (search, convert_int2 (as_short2 (fresh[i])));
#else
  for (int i = -1; i < 8; i++) {
    int2 shift = convert_int2 (candidate (source, at, round, i));

    if (i < 0 || shift.x != search->shift.x || shift.y != search->shift.y)
      try_shift (search, shift);
  }
#endif
}

/* Tries a pixel to the right and left, and then down and up. */
INLINE void
try_steps (Search *search)
{
  int2 centre = 0;

  for (int i = 0; i < 4; i++) {
    centre = i & 1 ? centre : search->shift;
    try_shift (search, centre + direction_of (i));
  }
}

/* Tries @tries of the shifts within @radius, in an order that jumps about and
 * that each cell enters at another place. A @team of work-items shares them
 * out. Gives a rank that is least for the best, and for the earliest of equal
 * ones. */
INLINE int
try_scattered (Search *search, int2 at, int radius, int tries, const int team)
{
  int2 corner = search->shift - radius;
  int member = get_local_id (0) % team, best = -1;

  if (tries > 0) {
    uint side = 2 * radius + 1, area = side * side;
    uint entry = ((uint) (at.y * 4096 + at.x) * 0x9e3779b1u) >> 16;
    uint place = (entry + member * SCATTER_STEP) % area;
    uint step = team * SCATTER_STEP % area, inverse = 65536 / side + 1;

    for (int i = member; i < tries; i += team) {
      uint row = place * inverse >> 16;

      if (try_shift (search, corner + (int2) (place - row * side, row)))
        best = i;
      place += place + step < area ? step : step - area;
    }
  }
  return search->energy * 1024 + best + 1;
}

/* Gives @cell its grey and contrast if @write, from four pixels in a pinwheel.
 * Returns the grey. */
INLINE int
describe_cell (
    __global Cell *cell, bool write, IN_PLANE (greys), int height, int2 corner)
{
  int sum = 0, low = 255, high = 0;

#pragma unroll
  for (int i = 0; i < CELL; i++) {
    int grey = ROW (const uchar, greys,
        MIN (corner.y + i, height - 1))[corner.x + ((0x1302 >> 4 * i) & 3)];

    sum += grey;
    low = MIN (low, grey);
    high = MAX (high, grey);
  }
  if (write) {
    cell->grey = sum >> 2;
    cell->contrast = high - low;
  }
  return sum >> 2;
}

/* The launch has the rows of forward cells, then those of backward ones. Round
 * 0 reads the cells of the level above, or none if @from is NULL. @last is the
 * grid's, which as an argument takes a Mali no registers. */
#define ROUND_PARAMETERS \
  IN_PLANE (previous), IN_PLANE (current), IN_PLANE (previous_greys), \
      IN_PLANE (current_greys), int2 size, int2 last, \
      __global const Cell *from, __global Cell *to, int round, int radius, \
      int tries
#define ROUND_ARGUMENTS \
  PLANE (previous), PLANE (current), PLANE (previous_greys), \
      PLANE (current_greys), size, last, from, to, round, radius, tries

/* What a member of a team has found for its cell. */
typedef struct
{
  int2 shift;
  int cost, rank;
} Found;

/* The cell of this work-item's @team, or NULL beyond the grid. */
INLINE __global Cell *
own_cell (__global Cell *cells, int2 size, const int team)
{
  int x = get_global_id (0) / team, columns = grid_of (cells, size, 0).count.x;

  return x < columns ? cells + ((int) get_global_id (1) * columns + x) : 0;
}

INLINE Found
match_cell (ROUND_PARAMETERS, const int team)
{
  Grid grid = grid_of (to, size, 0);
  int y = get_global_id (1), back = y >= grid.count.y, above = round == 0;
  int2 at = (int2) (get_global_id (0) / team, y - back * grid.count.y);
  int2 corner = corner_of (grid, at);
  /* The two pictures are laid out alike. */
  Census own = { (back ? current : previous) + previous_offset,
    previous_stride };
  Census other = { (back ? previous : current) + previous_offset,
    previous_stride };
  Search search = { patch_at (own, corner), other, corner, last, 0, 0, 0, 0,
    1 << 20, 0 };
  int grey = describe_cell (own_cell (to, size, team),
      get_local_id (0) % team == 0, back ? current_greys : previous_greys,
      previous_greys_offset, previous_greys_stride, size.y, corner);

  if (from) {
    Source source = { grid_of (from, (size + above) >> above, back), above };

    meet_neighbours (&search, source, at, grey);
    try_neighbours (&search, source, at, round);
    try_steps (&search);
  } else {
    /* Neighbours that stand still decide between equal matches. */
    search.weights = 2;
    try_shift (&search, 0);
  }

  int rank = try_scattered (
      &search, at, radius, !from || search.cost >= POOR_COST ? tries : 0, team);

  return (Found){ search.shift, search.cost, rank };
}

INLINE void
keep (__global Cell *cell, Found found)
{
  cell->shift = convert_short2 (found.shift);
  cell->cost = found.cost;
}

__kernel void
match_propagate (ROUND_PARAMETERS)
{
  if (own_cell (to, size, 1))
    keep (own_cell (to, size, 1), match_cell (ROUND_ARGUMENTS, 1));
}

#if TEAM > 1
/* The same for rounds with many tries, which would keep a GPU waiting for its
 * few cells. The first member of a team that has the best rank writes. */
__kernel void
match_search (ROUND_PARAMETERS)
{
  __local int ranks[CELL_GROUP];
  __global Cell *cell = own_cell (to, size, TEAM);
  int id = get_local_id (0), first = id - id % TEAM, best = first;
  Found found;

  found.rank = 0;
  if (cell)
    found = match_cell (ROUND_ARGUMENTS, TEAM);
  ranks[id] = found.rank;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int i = first + 1; i < first + TEAM; i++)
    best = ranks[i] < ranks[best] ? i : best;
  if (cell && id == best)
    keep (cell, found);
}
#endif

/* How far a cell looks for a confirmed one, in cells. */
#define FILL_REACH 56

/* The shift of the nearest confirmed cell in direction @i, and in .z a weight
 * that falls with its distance and its difference in grey; 0 if there is none.
 */
INLINE int3
look_along (Grid forward, Grid backward, int2 at, int i)
{
  for (int t = 1; t <= FILL_REACH; t += 1 + t / 4) {
    int2 there = at + t * direction_of (i);

    if (!is_within (there, forward.count - 1))
      break;
    if (is_confirmed (forward, backward, there)) {
      Cell cell = cell_at (forward, there);
      int difference = cell.grey - cell_at (forward, at).grey;

      return (int3) (shift_of (cell),
          16384 / (t * (i < 4 ? 10 : 14) + MAX (difference, -difference)));
    }
  }
  return 0;
}

/* The weighted vector median of what a cell sees in the 8 directions. */
INLINE int2
borrow_shift (Grid forward, Grid backward, int2 at)
{
  int2 best = shift_of (cell_at (forward, at));
  int8 xs = 0, ys = 0, weights = 0;
  int least = INT_MAX;

  for (int i = 0; i < 8; i++) {
    int3 seen = look_along (forward, backward, at, i);
    int8 here = (int8) (0, 1, 2, 3, 4, 5, 6, 7) == i;

    xs |= here & seen.x;
    ys |= here & seen.y;
    weights |= here & seen.z;
  }

  /* Each comes to the front in turn. */
  for (int i = 0; i < 8; i++) {
    int8 dx = xs - xs.s0, dy = ys - ys.s0;
    int8 each = weights * (MAX (dx, -dx) + MAX (dy, -dy));
    int4 four = each.lo + each.hi;
    int sum = four.x + four.y + four.z + four.w;

    if (weights.s0 > 0 && sum < least) {
      least = sum;
      best = (int2) (xs.s0, ys.s0);
    }
    xs = xs.s12345670;
    ys = ys.s12345670;
    weights = weights.s12345670;
  }
  return best;
}

/* Where between the pixels before and after a match its cost is least, if the
 * cost rises equally steeply to both sides. */
INLINE float
fraction_of (int before, int cost, int after)
{
  int rise = MAX (MAX (before, after) - cost, 0);

  /* The 20 keeps a shallow minimum in place. */
  return CLAMP ((before - after) / (2.0f * rise + 20), -0.5f, 0.5f);
}

/* Writes the shifts of a ClvMatches: a confirmed one to a fraction of a pixel,
 * and for any other cell one from around it. */
__kernel void
match_fill (IN_PLANE (previous), IN_PLANE (current), __global const Cell *cells,
    int2 size, __global float2 *shifts)
{
  Grid forward = grid_of (cells, size, 0), backward = grid_of (cells, size, 1);
  int2 at = (int2) (get_global_id (0), get_global_id (1));
  float2 shift;

  if (!is_within (at, forward.count - 1))
    return;

  if (is_confirmed (forward, backward, at)) {
    Cell cell = cell_at (forward, at);
    int2 corner = corner_of (forward, at);
    Patch patch = patch_at (CENSUS (previous), corner);
    int4 costs = 0;

    for (int i = 0; i < 4; i++)
      costs |= ((int4) (0, 1, 2, 3) == i) &
          match_cost (patch, CENSUS (current),
              corner + shift_of (cell) + direction_of (i), forward.last);
    shift = convert_float2 (cell.shift) +
        (float2) (fraction_of (costs.y, cell.cost, costs.x),
            fraction_of (costs.w, cell.cost, costs.z));
  } else {
    shift = convert_float2 (borrow_shift (forward, backward, at));
  }
  shifts[at.y * ((forward.count.x + 7) & ~7) + at.x] = shift * (1.0f / CELL);
}
