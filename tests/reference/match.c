/* SPDX-License-Identifier: MIT */
#include "match.h"

#include "sampling.h"

#include <stdlib.h>

#define CELL CLV_MATCH_CELL
#define MAX_LEVELS 16
#define POOR_COST 110

typedef struct
{
  int x, y;
} Point;

typedef struct
{
  Point shift;
  int cost, grey, contrast;
} Cell;

/* One picture on one level, with the cells that are matched from it. */
typedef struct _Level Level;

struct _Level
{
  int width, height, columns, rows;
  int *greys;
  /* For at least a cell's width and height. */
  guint32 *codes;
  Cell *cells;
  /* The other picture. */
  const Level *other;
};

struct _ReferenceMatches
{
  ClvMatchPlan plan;
  Level levels[MAX_LEVELS][2];
};

static const Point directions[] = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 },
  { 1, 1 }, { -1, 1 }, { 1, -1 }, { -1, -1 } };

#define FOR_EACH_CELL(level, at) \
  for (Point at = { 0, 0 }; (at).y < (level)->rows; (at).y++) \
    for ((at).x = 0; (at).x < (level)->columns; (at).x++)

/* @from plus @times @step */
static Point
go (Point from, int times, Point step)
{
  return (Point){ from.x + times * step.x, from.y + times * step.y };
}

static int
distance (Point a, Point b)
{
  return abs (a.x - b.x) + abs (a.y - b.y);
}

static int
grey_at (const Level *level, int x, int y)
{
  return level->greys[reflect (y, level->height) * level->width +
      reflect (x, level->width)];
}

static int
halved_grey (const Level *below, int x, int y)
{
  static const int taps[] = { 1, 4, 6, 4, 1 };
  int sum = 128;

  for (int i = 0; i < 25; i++)
    sum += taps[i % 5] * taps[i / 5] *
        grey_at (below, 2 * x + i % 5 - 2, 2 * y + i / 5 - 2);
  return sum >> 8;
}

static guint32
census (const Level *level, int x, int y)
{
  guint32 code = 0;

  for (int i = 0; i < 16; i++) {
    Point at = go ((Point){ x, y }, 1 + i / 8, directions[i % 8]);
    int difference = grey_at (level, at.x, at.y) - grey_at (level, x, y);

    code = code << 2 | (difference > 0) << 1 | (difference < 0);
  }
  return code;
}

static guint32
code_at (const Level *level, Point at)
{
  return level->codes[at.y * MAX (level->width, CELL) + at.x];
}

static void
make_level (ReferenceMatches *matches, int index, int side, const Picture *from)
{
  Level *level = &matches->levels[index][side];

  level->width = clv_div_up (from->frame.width, 1 << index);
  level->height = clv_div_up (from->frame.height, 1 << index);
  level->columns = clv_div_up (level->width, CELL);
  level->rows = clv_div_up (level->height, CELL);
  level->other = &matches->levels[index][!side];
  level->greys = g_new (int, level->width * level->height);
  for (int y = 0, i = 0; y < level->height; y++) {
    for (int x = 0; x < level->width; x++, i++)
      level->greys[i] = index > 0
          ? halved_grey (&matches->levels[index - 1][side], x, y)
          : picture_get (from, 0, x, y);
  }
  if (index < matches->plan.rated)
    return;

  Point padded = { MAX (level->width, CELL), MAX (level->height, CELL) };

  level->codes = g_new (guint32, padded.x * padded.y);
  for (int i = 0; i < padded.x * padded.y; i++)
    level->codes[i] = census (level, i % padded.x, i / padded.x);
}

static Cell
cell_at (const Level *level, Point at)
{
  return level->cells[CLAMP (at.y, 0, level->rows - 1) * level->columns +
      CLAMP (at.x, 0, level->columns - 1)];
}

static Point
corner_of (const Level *level, Point at)
{
  return (Point){ MIN (CELL * at.x, MAX (level->width - CELL, 0)),
    MIN (CELL * at.y, MAX (level->height - CELL, 0)) };
}

static gboolean
stays_inside (const Level *level, Point at, Point shift)
{
  Point to = go (corner_of (level, at), 1, shift);

  return to.x >= 0 && to.x <= MAX (level->width - CELL, 0) && to.y >= 0 &&
      to.y <= MAX (level->height - CELL, 0);
}

static int
cost_of (const Level *level, Point at, Point shift)
{
  int cost = 0;

  if (!stays_inside (level, at, shift))
    return 130;

  for (int i = 0; i < CELL * CELL; i++) {
    Point from = go (corner_of (level, at), 1, (Point){ i % CELL, i / CELL });

    cost += __builtin_popcount (
        code_at (level, from) ^ code_at (level->other, go (from, 1, shift)));
  }
  return cost;
}

typedef struct
{
  const Level *level;
  Point at, neighbours[8];
  int weights[8];
  Cell best;
  int energy;
} Search;

static void
try_shift (Search *search, Point shift)
{
  int cost = cost_of (search->level, search->at, shift), sum = 0;

  for (int i = 0; i < 8; i++)
    sum +=
        search->weights[i] * MIN (distance (shift, search->neighbours[i]), 6);
  sum /= 16;

  int energy = cost + MAX (cost - POOR_COST, 0) + MIN (sum, 110 + sum / 8);

  if (energy < search->energy) {
    search->energy = energy;
    search->best.shift = shift;
    search->best.cost = cost;
  }
}

/* @source is the level itself, or in round 0 the one above. */
static void
try_nearby (Search *search, const Level *source, int round)
{
  const Point zero = { 0, 0 };
  int scale = round == 0 ? 2 : 1, reach = (const int[]){ 2, 5, 3 }[round % 3];
  Point at = { search->at.x / scale, search->at.y / scale };

  for (int i = 0; i < 8; i++) {
    Cell cell = cell_at (source, go (at, 1, directions[i]));

    search->neighbours[i] = go (zero, scale, cell.shift);
    search->weights[i] =
        16 * 7 * 20 / (20 + abs (cell.grey - search->best.grey));
  }

  try_shift (search, go (zero, scale, cell_at (source, at).shift));
  for (int i = 0; i < 4; i++)
    try_shift (search, search->neighbours[i]);
  for (int i = 0; i < 4; i++) {
    Point far = go (at, reach, directions[round % 2 ? i : i + 4]);

    try_shift (search, go (zero, scale, cell_at (source, far).shift));
  }
  for (int i = 0; i < 4; i += 2) {
    Point centre = search->best.shift;

    try_shift (search, go (centre, 1, directions[i]));
    try_shift (search, go (centre, 1, directions[i + 1]));
  }
}

static void
try_scattered (Search *search, int radius, int tries)
{
  guint32 hash = (guint32) (search->at.y * 4096 + search->at.x) * 0x9e3779b1U;
  int side = 2 * radius + 1;
  Point centre = search->best.shift;

  for (int i = 0; i < tries; i++) {
    int place = ((int) (hash >> 16) + 239 * i) % (side * side);

    try_shift (search,
        go (centre, 1,
            (Point){ place % side - radius, place / side - radius }));
  }
}

static Cell
describe_cell (const Level *level, Point at)
{
  static const int pinwheel[CELL] = { 2, 0, 3, 1 };
  Point corner = corner_of (level, at);
  int sum = 0, low = 255, high = 0;

  for (int i = 0; i < CELL; i++) {
    int grey = grey_at (
        level, corner.x + pinwheel[i], MIN (corner.y + i, level->height - 1));

    sum += grey;
    low = MIN (low, grey);
    high = MAX (high, grey);
  }
  return (Cell){ .grey = sum / CELL, .contrast = high - low };
}

static void
run_round (ReferenceMatches *matches, int index, int side, int round)
{
  const ClvMatchPlan *plan = &matches->plan;
  Level *level = &matches->levels[index][side];
  Cell *cells = g_new (Cell, level->columns * level->rows);

  FOR_EACH_CELL (level, at)
  {
    Search search = { level, at, .weights = { 2, 2, 2, 2, 2, 2, 2, 2 },
      .best = describe_cell (level, at), .energy = G_MAXINT };

    if (round == 0 && index == plan->coarsest) {
      try_shift (&search, (Point){ 0, 0 });
      try_scattered (&search, 8, CLAMP (plan->tries, 17 * 17 / 3, 17 * 17));
    } else {
      try_nearby (&search, &matches->levels[index + (round == 0)][side], round);
      if (round == 0 && index > plan->finest && search.best.cost >= POOR_COST)
        try_scattered (&search, 12, plan->tries);
    }
    cells[at.y * level->columns + at.x] = search.best;
  }
  g_free (level->cells);
  level->cells = cells;
}

ReferenceMatches *
reference_match (
    const ClvMatchPlan *plan, const Picture *previous, const Picture *current)
{
  ReferenceMatches *matches = g_new0 (ReferenceMatches, 1);

  matches->plan = *plan;
  for (int side = 0; side < 2; side++) {
    for (int i = 0; i <= MAX (plan->coarsest, 1); i++)
      make_level (matches, i, side, side ? current : previous);
  }
  for (int side = 0; side < 2; side++) {
    for (int i = plan->coarsest; i >= plan->rated; i--) {
      for (int round = 0; round < plan->rounds + (i == plan->coarsest); round++)
        run_round (matches, i, side, round);
    }
  }
  return matches;
}

void
reference_matches_free (ReferenceMatches *matches)
{
  for (int i = 0; i < 2 * MAX_LEVELS; i++) {
    g_free (matches->levels[i / 2][i % 2].greys);
    g_free (matches->levels[i / 2][i % 2].codes);
    g_free (matches->levels[i / 2][i % 2].cells);
  }
  g_free (matches);
}

static Cell
counterpart (const Level *level, Point at)
{
  Point to = go (corner_of (level, at), 1, cell_at (level, at).shift);

  return cell_at (level->other,
      (Point){ (to.x + CELL / 2) / CELL, (to.y + CELL / 2) / CELL });
}

static gboolean
is_confirmed (const Level *level, Point at)
{
  Point shift = cell_at (level, at).shift;
  Point miss = go (shift, 1, counterpart (level, at).shift);

  return stays_inside (level, at, shift) && abs (miss.x) <= 1 &&
      abs (miss.y) <= 1;
}

static gboolean
is_cut (const Level level[2])
{
  int columns = MIN (level->columns, 32), rows = MIN (level->rows, 32);
  int all = 0, matched = 0;

  for (int i = 0; i < 2 * columns * rows; i++) {
    const Level *own = &level[i % 2];
    Point at = { i / 2 % columns * level->columns / columns,
      i / 2 / columns * level->rows / rows };
    Cell cell = cell_at (own, at);
    int weight = MIN (cell.contrast, 32) * MIN (cell.contrast, 32);

    all += weight;
    if (cell.cost < POOR_COST && is_confirmed (own, at) &&
        counterpart (own, at).contrast > 0)
      matched += weight;
  }
  return 3 * matched <= all;
}

static int
roughness (const Level *level, int x, int y)
{
  static const int taps[] = { 1, -2, 1 };
  int sum = 0;

  for (int i = 0; i < 16; i++) {
    int response = 0;

    for (int j = 0; j < 9; j++)
      response += taps[j % 3] * taps[j / 3] *
          grey_at (level, x + i % 4 + j % 3 - 3, y + i / 4 + j / 3 - 3);
    sum += abs (response);
  }
  return sum;
}

ClvSurvey
reference_match_survey (const ReferenceMatches *matches)
{
  const ClvMatchPlan *plan = &matches->plan;
  int sum = 0, count = 0;

  for (int i = 0; i < 256; i++) {
    int x = (2 * (i % 16) + 1) * plan->width / 32,
        y = (2 * (i / 16) + 1) * plan->height / 32;
    int fine = roughness (&matches->levels[0][i % 2], x, y);
    int coarse = roughness (&matches->levels[1][i % 2], x / 2, y / 2);

    sum += MAX (fine - 2 * coarse, 0);
    count += fine > 0;
  }
  return (ClvSurvey){ (float) (sum / 57.5 / MAX (count, 1)),
    is_cut (matches->levels[CLAMP (2, plan->finest, plan->coarsest)]) };
}

static Point
borrow_shift (const Level *level, Point at)
{
  Cell own = cell_at (level, at);
  Point seen[8] = { 0 }, best = own.shift;
  int weights[8] = { 0 }, least = G_MAXINT;

  for (int i = 0; i < 8; i++) {
    for (int t = 1; t <= 56 && weights[i] == 0; t += 1 + t / 4) {
      Point there = go (at, t, directions[i]);
      Cell cell = cell_at (level, there);

      seen[i] = cell.shift;
      if (there.x >= 0 && there.x < level->columns && there.y >= 0 &&
          there.y < level->rows && is_confirmed (level, there))
        weights[i] =
            16384 / (t * (i < 4 ? 10 : 14) + abs (cell.grey - own.grey));
    }
  }
  for (int i = 0; i < 8; i++) {
    int sum = 0;

    for (int j = 0; j < 8; j++)
      sum += weights[j] * distance (seen[i], seen[j]);
    if (weights[i] > 0 && sum < least) {
      least = sum;
      best = seen[i];
    }
  }
  return best;
}

void
reference_match_shift (
    const ReferenceMatches *matches, int column, int row, double shift[2])
{
  const Level *level = matches->levels[matches->plan.finest];
  Point at = { column, row };
  Cell cell = cell_at (level, at);
  gboolean confirmed = is_confirmed (level, at);
  Point whole = confirmed ? cell.shift : borrow_shift (level, at);

  for (int k = 0; k < 2; k++) {
    int before = cost_of (level, at, go (whole, -1, directions[2 * k]));
    int after = cost_of (level, at, go (whole, 1, directions[2 * k]));
    int rise = MAX (before, after) - cell.cost;
    double fraction =
        confirmed ? (before - after) / (2.0 * MAX (rise, 0) + 20) : 0;

    shift[k] = ((k ? whole.y : whole.x) + CLAMP (fraction, -0.5, 0.5)) / CELL;
  }
}

/* The pixel of a plane of @size under the @pixel of a matched level. */
static Point
plane_pixel (const ClvMatchPlan *plan, Point pixel, Point size)
{
  return (Point){
    MIN (pixel.x << plan->finest, plan->width) * size.x / plan->width,
    MIN (pixel.y << plan->finest, plan->height) * size.y / plan->height,
  };
}

void
reference_match_restore (const ReferenceMatches *matches, int width, int height,
    double *across, double *down)
{
  const ClvMatchPlan *plan = &matches->plan;
  const Level *level = matches->levels[plan->finest];
  double scale_x = (double) (width << plan->finest) / plan->width,
         scale_y = (double) (height << plan->finest) / plan->height;
  Point size = { width, height };

  if (reference_match_survey (matches).cut)
    return;

  FOR_EACH_CELL (level, at)
  {
    Point first = plane_pixel (plan, go ((Point){ 0, 0 }, CELL, at), size);
    Point end = plane_pixel (plan, go ((Point){ CELL, CELL }, CELL, at), size);
    int middle = (first.y + end.y) / 2 * width + (first.x + end.x) / 2;
    Cell cell = cell_at (level, at);

    if (first.x == end.x || first.y == end.y || !is_confirmed (level, at))
      continue;

    double u = across[middle] / scale_x, v = down[middle] / scale_y;
    Point whole = { (int) floor (u + 0.1), (int) floor (v + 0.1) };
    gboolean lost = hypot (u - cell.shift.x, v - cell.shift.y) >= 1.51;

    for (int i = 0; i < 4 && lost; i++)
      lost = cost_of (level, at, go (whole, 1, (Point){ i % 2, i / 2 })) >
          cell.cost + 30;
    for (int y = first.y; y < end.y && lost; y++) {
      for (int x = first.x; x < end.x; x++) {
        across[y * width + x] = cell.shift.x * scale_x;
        down[y * width + x] = cell.shift.y * scale_y;
      }
    }
  }
}

/* The vector of @field in the middle of the cell at @at. */
static const float *
vector_of (const ClvMatchPlan *plan, Point size, const float *field, Point at)
{
  int x = MIN ((CELL * at.x + CELL / 2) << plan->rated, plan->width - 1);
  int y = MIN ((CELL * at.y + CELL / 2) << plan->rated, plan->height - 1);

  return field +
      2 * (y * size.y / plan->height * size.x + x * size.x / plan->width);
}

static double
rate_cell (
    const ReferenceMatches *matches, Point size, const float *field, Point at)
{
  const ClvMatchPlan *plan = &matches->plan;
  const Level *level = matches->levels[plan->rated];
  const float *flow = vector_of (plan, size, field, at);
  Cell cell = cell_at (level, at);
  Point back = counterpart (level, at).shift;
  double pixel = 1 << plan->rated;
  double unit = 0.5 * size.x * pixel / plan->width;
  double miss = hypot (flow[0] / pixel + back.x, flow[1] / pixel + back.y);
  double doubt = cell.cost / 256.0 + 1.5 / (1 + cell.contrast) +
      !is_confirmed (level, at) + unit * MAX (miss - 0.7, 0);

  for (int i = 0; i < 8; i++) {
    Point there = { CLAMP (at.x + directions[i].x, 0, level->columns - 1),
      CLAMP (at.y + directions[i].y, 0, level->rows - 1) };
    const float *other = vector_of (plan, size, field, there);

    doubt +=
        (!is_confirmed (level, there) +
            unit * hypotf (other[0] - flow[0], other[1] - flow[1]) / pixel) /
        8;
  }
  return 4 / (4 + doubt * doubt);
}

float *
reference_match_rate (
    const ReferenceMatches *matches, int width, int height, const float *field)
{
  const ClvMatchPlan *plan = &matches->plan;
  const Level *level = matches->levels[plan->rated];
  float *confidence = g_new0 (float, width *height);
  gboolean cut = reference_match_survey (matches).cut;

  for (int i = 0; i < width * height && !cut; i++) {
    div_t pixel = div (i, width);
    double x = (pixel.rem + 0.5) * plan->width / width,
           y = (pixel.quot + 0.5) * plan->height / height;
    double to_x = x + field[2 * i], to_y = y + field[2 * i + 1];

    if (to_x < 0 || to_x > plan->width || to_y < 0 || to_y > plan->height)
      continue;

    x = CLAMP (x / (CELL << plan->rated) - 0.5, 0, level->columns - 1);
    y = CLAMP (y / (CELL << plan->rated) - 0.5, 0, level->rows - 1);
    for (int row = (int) y; row < y + 1; row++) {
      for (int column = (int) x; column < x + 1; column++)
        confidence[i] +=
            (float) ((1 - fabs (x - column)) * (1 - fabs (y - row)) *
                rate_cell (matches, (Point){ width, height }, field,
                    (Point){ column, row }));
    }
  }
  return confidence;
}
