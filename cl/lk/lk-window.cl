/* SPDX-License-Identifier: MIT */
/* How a window is walked. It is cut into strips of LANES columns, and a
 * work-item goes down a strip, so each row is interpolated across only once.
 *
 * On a CPU one work-item has a whole window. Elsewhere a work-group has, and
 * each item takes a few rows of one strip. */
#include "cl/runtime/group.cl"

/* A Run has a float for each column of a strip, and Ints an int. The classic
 * method keeps to 8 lanes, as the order of its sums decides its last bits. */
#if defined(VARIANT_CPU) && defined(__AVX512F__) && defined(ROBUST)
#define LANES 16
#define LANE_INDEX \
  ((float16) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define FIRST_LANE(run) (run).s0
#define EIGHT_LANES(run) ((run).lo + (run).hi)
#define convert_run convert_float16
#define convert_ints convert_int16
#define load_bytes load_uchar16
typedef float16 Run;
typedef int16 Ints;
typedef ushort16 Shorts;
#elif defined(VARIANT_CPU)
#define LANES 8
#define LANE_INDEX ((float8) (0, 1, 2, 3, 4, 5, 6, 7))
#define FIRST_LANE(run) (run).s0
#define EIGHT_LANES(run) (run)
#define convert_run convert_float8
#define convert_ints convert_int8
#define load_bytes load_uchar8
typedef float8 Run;
typedef int8 Ints;
typedef ushort8 Shorts;
#else
#define LANES 1
#define LANE_INDEX 0.0f
#define FIRST_LANE(run) (run)
typedef float Run;
typedef int Ints;
#endif

/* A run of the template: the window that is being searched for. */
typedef struct
{
  Run value, gx, gy, weight;
} Cell;

/* The part of a window that this work-item has. */
typedef struct
{
  int first_strip, top, bottom;
} Share;

#ifdef VARIANT_CPU

#define GROUP_SIZE 1
#define MAX_CELLS (MAX_WINDOW * ((MAX_WINDOW + LANES - 1) / LANES))

typedef struct
{
  Cell *cells;
} Scratch;

INLINE Share
share_window (int size)
{
  return (Share){ 0, 0, size };
}

INLINE Run
load_run (__global const uchar *p)
{
  return convert_run (convert_ints (load_bytes (p)));
}

INLINE void
store_cell (Scratch scratch, int size, int strip, int y, Cell cell)
{
  scratch.cells[strip * size + y] = cell;
}

INLINE Cell
load_cell (Scratch scratch, int size, int strip, int y)
{
  return scratch.cells[strip * size + y];
}

/* The totals over the window of @count sums, a multiple of 4. */
INLINE void
total_sums (Scratch scratch, const Run *sums, int count, float4 *totals)
{
#pragma unroll
  for (int i = 0; i < count / 4; i++) {
    const Run *four = sums + 4 * i;
    float8 s[4] = { EIGHT_LANES (four[0]), EIGHT_LANES (four[1]),
      EIGHT_LANES (four[2]), EIGHT_LANES (four[3]) };
    float8 ab = (float8) (s[0].s04, s[1].s04, s[0].s15, s[1].s15).s04261537 +
        (float8) (s[0].s26, s[1].s26, s[0].s37, s[1].s37).s04261537;
    float8 cd = (float8) (s[2].s04, s[3].s04, s[2].s15, s[3].s15).s04261537 +
        (float8) (s[2].s26, s[3].s26, s[2].s37, s[3].s37).s04261537;
    float8 halves = (float8) (ab.s02, cd.s02, ab.s46, cd.s46) +
        (float8) (ab.s13, cd.s13, ab.s57, cd.s57);

    totals[i] = halves.lo + halves.hi;
  }
}

#else

#ifdef VARIANT_GPU
#define GROUP_SIZE MAX_GROUP
#else
#define GROUP_SIZE ((int) get_local_size (0))
#endif
/* Each sum has a row with every work-item's part, of this many float4. The one
 * of padding keeps the rows in different banks of local memory. */
#define PARTIALS_STRIDE (MAX_GROUP / 4 + 1)

typedef struct
{
  /* A cell is only ever read by the work-item that wrote it. */
  GROUP_MEMORY uint2 *cells;
  GROUP_MEMORY float4 *partials;
} Scratch;

/* For small numbers, and much faster than a GPU's integer division. */
INLINE int
divide (int a, int b)
{
  return (int) ((a + 0.5f) / b);
}

INLINE Share
share_window (int size)
{
  int bands = max (divide (GROUP_SIZE, size), 1);
  int rows = divide (size + bands - 1, bands);
  int band = divide (get_local_id (0), size);
  int strip = (int) get_local_id (0) - band * size;

  return (Share){ band * rows < size ? strip : size, band * rows,
    min (band * rows + rows, size) };
}

/* Adding a number below 2^23 to this leaves it in the float's low bits, which
 * is several times faster than a conversion on some GPUs. On a Mali it is the
 * operations on bits that are slow. */
#define WHOLE 8388608.0f

INLINE Run
load_run (__global const uchar *p)
{
#ifdef VARIANT_MALI
  return *p;
#else
  return as_float (*p | as_uint (WHOLE)) - WHOLE;
#endif
}

/* Cells are stored in 16-bit fixed point. That halves the memory, and is far
 * finer than the pictures' rounding. */
#define CELL_UNIT ((float4) (1.0f / 128, 1.0f / 256, 1.0f / 256, 1.0f / 16384))
#define CELL_ZERO (WHOLE + 32768)

INLINE void
store_cell (Scratch scratch, int size, int strip, int y, Cell cell)
{
  float4 fields = (float4) (cell.value, cell.gx, cell.gy, cell.weight);
  uint4 bits = as_uint4 (fields * (1 / CELL_UNIT) + CELL_ZERO);

  scratch.cells[y * size + strip] = (bits.xy & 0xffff) | bits.zw << 16;
}

INLINE Cell
load_cell (Scratch scratch, int size, int strip, int y)
{
  uint2 words = scratch.cells[y * size + strip];
#ifdef VARIANT_MALI
  float4 fields = convert_float4 (as_ushort4 (words).xzyw) * CELL_UNIT -
      (CELL_ZERO - WHOLE) * CELL_UNIT;
#else
  uint4 bits = (uint4) (words & 0xffff, words >> 16) | as_uint (WHOLE);
  float4 fields = as_float4 (bits) * CELL_UNIT - CELL_ZERO * CELL_UNIT;
#endif

  return (Cell){ fields.x, fields.y, fields.z, fields.w };
}

/* The totals over the window of @count sums. */
INLINE void
total_sums (
    Scratch scratch, const Run *sums, int count, GROUP_MEMORY float4 *totals)
{
  int item = get_local_id (0);

  for (int i = 0; i < count; i++)
    ((GROUP_MEMORY float *) (scratch.partials + i * PARTIALS_STRIDE))[item] =
        sums[i];
  barrier (GROUP_FENCE);

  if (item < count) {
    GROUP_MEMORY const float4 *row = scratch.partials + item * PARTIALS_STRIDE;
    float4 sum = 0;

    for (int i = 0; i < GROUP_SIZE / 4; i += 4)
      sum += row[i] + row[i + 1] + (row[i + 2] + row[i + 3]);
    ((GROUP_MEMORY float *) totals)[item] = sum.x + sum.y + (sum.z + sum.w);
  }
  barrier (GROUP_FENCE);
}

#endif

/* An unrolled loop keeps the sums in registers. With an initialiser, rusticl
 * would copy zeros from constant memory into an array in memory, and PoCL keeps
 * the array there for a loop that is not unrolled. */
INLINE void
clear_sums (Run *sums, int count)
{
#pragma unroll
  for (int i = 0; i < count; i++)
    sums[i] = 0;
}

/* A square of @size pixels, with its first at @corner + @fraction. */
typedef struct
{
  int2 corner;
  float2 fraction;
  int size;
} Window;

/* Whether any of the window is on @level. False for NaN. */
INLINE bool
window_touches (Level level, float2 centre, int size)
{
  float2 first = centre - 0.5f * (size - 1);

  return first.x >= -size && first.x < level.size.x && first.y >= -size &&
      first.y < level.size.y;
}

INLINE Window
window_at (float2 centre, int size)
{
  float2 first = centre - 0.5f * (size - 1);
  int2 corner = (int2) ((int) first.x, (int) first.y);

  /* A true comparison of vectors is -1. */
  corner += convert_float2 (corner) > first;
  return (Window){ corner, first - convert_float2 (corner), size };
}

/* Whether the window is on @level, with a further @before and @after pixels
 * on both axes. */
INLINE bool
window_within (Level level, Window window, int before, int after)
{
  int2 end = window.corner + window.size + after;

  return window.corner.x >= before && window.corner.y >= before &&
      end.x <= level.size.x && end.y <= level.size.y;
}

/* Whether the window's rows, and those that its gradients read, are on @level.
 * Callers branch on it into two calls with a constant `within`, so that the
 * usual case gets a loop of its own. */
INLINE bool
rows_within (Level level, Window window)
{
  return window.corner.y >= 1 &&
      window.corner.y + window.size + 2 <= level.size.y;
}

/* A CPU does not foresee a walk down a picture, and would wait for each row. */
INLINE void
prefetch_window (Level level, Window window)
{
#ifdef VARIANT_CPU
  int2 corner = window.corner;
  int bottom = MIN (corner.y + window.size + 2, level.size.y);

  for (int y = MAX (corner.y - 1, 0); y < bottom; y++) {
    __global const uchar *p = level.pixels + y * level.stride + corner.x;

    prefetch_line (p - 1);
    prefetch_line (p + window.size + 2);
  }
#endif
}

INLINE Run
lerp (Run from, Run to, Run fraction)
{
  return (to - from) * fraction + from;
}

/* 1 in the lanes, counted from @first, that are in [0, @size), else 0. */
INLINE Run
lanes_within (int first, int size)
{
  Run index = LANE_INDEX + (float) first;

  return ((index >= 0) & (index < (float) size)) ? (Run) 1 : (Run) 0;
}

INLINE Run
sample_row (__global const uchar *row, int x, float fraction)
{
  return lerp (load_run (row + x), load_run (row + x + 1), fraction);
}

/* Row @y of a strip, interpolated across. */
INLINE Run
sample_across (Level level, Window window, int strip, int y, bool within)
{
  return sample_row (level_row (level, window.corner.y + y, within),
      window.corner.x + LANES * strip, window.fraction.x);
}

/* What is kept of the last rows while going down a strip for its gradients. */
typedef struct
{
  /* The interpolation's two weights, or 0 for a pixel off the picture. */
  Run left, right;
  /* Filtered across, for the last two rows. */
  Run slope[2], smooth[2], last_value;
  /* Filtered both ways, for the row before the last. */
  Run value, gx, gy;
} Scharr;

/* [3 10 3] / 32 is this times scharr_smooth(). */
#define SCHARR_SCALE (3.0f / 32)

INLINE Run
scharr_smooth (Run a, Run b, Run c)
{
  return (10.0f / 3) * b + (a + c);
}

INLINE Scharr
scharr_start (Level level, Window window, int strip)
{
  int x = window.corner.x + LANES * strip;
  Run used = lanes_within (LANES * strip, window.size) * SCHARR_SCALE;
  Scharr s;

  s.left = used * lanes_within (x, level.size.x) * (1 - window.fraction.x);
  s.right = used * lanes_within (x + 1, level.size.x) * window.fraction.x;
  s.slope[0] = s.slope[1] = s.smooth[0] = s.smooth[1] = 0;
  s.last_value = s.value = s.gx = s.gy = 0;
  return s;
}

/* Takes in row @y + 2 and returns row @y, without a weight. The first three
 * calls for a strip only prime it. Gradients are zero off the picture. */
INLINE Cell
scharr_next (
    Scharr *s, Level level, Window window, int strip, int y, bool within)
{
  int row = window.corner.y + y + 2;
  __global const uchar *p =
      level_row (level, row, within) + (window.corner.x + LANES * strip);
  Run a = load_run (p - 1), b = load_run (p);
  Run c = load_run (p + 1), d = load_run (p + 2);
  Run slope = s->left * (c - a) + s->right * (d - b);
  Run smooth =
      s->left * scharr_smooth (a, b, c) + s->right * scharr_smooth (b, c, d);
  float inside = (within | ((uint) (row - 1) < (uint) level.size.y)) ? 1 : 0;
  Run gx = inside * scharr_smooth (s->slope[0], s->slope[1], slope);
  Run gy = inside * (smooth - s->smooth[0]);
  Cell cell = { lerp (s->value, s->last_value, window.fraction.y),
    lerp (s->gx, gx, window.fraction.y), lerp (s->gy, gy, window.fraction.y),
    0 };

  *s = (Scharr){ s->left, s->right, { s->slope[1], slope },
    { s->smooth[1], smooth }, lerp (b, c, window.fraction.x), s->last_value, gx,
    gy };
  return cell;
}
