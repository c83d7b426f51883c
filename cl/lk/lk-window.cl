/* SPDX-License-Identifier: MIT */
/* How a window is walked. It is cut into strips of LANES columns, and a
 * work-item goes down a strip, so each row is interpolated across only once.
 *
 * On a CPU one work-item has a whole window. Elsewhere a work-group has, and
 * each item takes a few rows of one strip. All items then get the same sums,
 * and so take the same branches. */

typedef struct
{
  int width, height, levels;
  /* The fine window is the one that the robust method weights. */
  int window, fine_window, iterations;
  float epsilon, min_eigenvalue, fb_threshold;
  int predict_velocity;
  int anchor_stride, anchor_size; /* bytes */
} Settings;

#ifdef VARIANT_CPU
#define LANES 8
#define LANE_INDEX ((float8) (0, 1, 2, 3, 4, 5, 6, 7))
typedef float8 Run;
typedef float8 Sum;
#else
#define LANES 2
#define LANE_INDEX ((float2) (0, 1))
typedef float2 Run;
typedef float Sum;
#endif

/* A run of the window that is being searched for. */
typedef struct
{
  Run value, gx, gy, weight;
} Cell;

/* Four runs of a row, each one pixel to the right of the last. */
typedef struct
{
  Run a, b, c, d;
} Taps;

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
  return convert_float8 (convert_int8 (load_uchar8 (p)));
}

INLINE Taps
load_taps (__global const uchar *row, int x)
{
  return (Taps){ load_run (row + x), load_run (row + x + 1),
    load_run (row + x + 2), load_run (row + x + 3) };
}

INLINE void
store_cell (Scratch scratch, int index, Cell cell)
{
  scratch.cells[index] = cell;
}

INLINE Cell
load_cell (Scratch scratch, int index)
{
  return scratch.cells[index];
}

INLINE Sum
add_product (Sum sum, Run a, Run b)
{
  return a * b + sum;
}

/* The totals over the window of 4 * @quads sums. */
INLINE void
total_sums (Scratch scratch, const Sum *sums, int quads, float4 *totals)
{
#pragma unroll
  for (int i = 0; i < quads; i++) {
    const Sum *s = sums + 4 * i;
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
#define MAX_SUMS (ROBUST ? 16 : 8)
/* In float4. The spare one keeps the rows in different banks. */
#define PARTIALS_STRIDE (MAX_GROUP / 4 + 1)

typedef struct
{
  /* A cell is only ever read by the work-item that wrote it. */
  __local uint4 *cells;
  __local float4 *partials, *totals;
} Scratch;

INLINE Share
share_window (int size)
{
  int strips = (size + LANES - 1) / LANES;
  int bands = max (GROUP_SIZE / strips, 1);
  int rows = (size + bands - 1) / bands;
  int band = (int) get_local_id (0) / strips;
  int strip = (int) get_local_id (0) - band * strips;

  return (Share){ band * rows < size ? strip : strips, band * rows,
    min (band * rows + rows, size) };
}

/* Adding a number below 2^23 to this leaves it in the float's low bits, which
 * is several times faster than a conversion on some GPUs. */
#define WHOLE 8388608.0f

INLINE float4
unpack (uint4 numbers, float4 unit, float zero)
{
  return as_float4 (numbers | as_uint (WHOLE)) * unit - (WHOLE + zero) * unit;
}

/* Two aligned words hold the five pixels wherever they start. */
INLINE Taps
load_taps (__global const uchar *row, int x)
{
  uint2 words = vload2 (0, (__global const uint *) (row + (x & -4)));
  uint2 bytes = as_uint2 (as_ulong (words) >> 8 * (x & 3));
  float4 p = unpack ((uint4) bytes.x >> (uint4) (0, 8, 16, 24) & 255, 1, 0);
  float last = unpack (bytes.y & 255, 1, 0).x;

  return (Taps){ p.xy, p.yz, p.zw, (float2) (p.w, last) };
}

/* Cells are stored in 16-bit fixed point, with one lane in each half of a word.
 * That halves the memory, and is far finer than the pictures' rounding. */
#define CELL_UNIT ((float4) (1.0f / 128, 1.0f / 256, 1.0f / 256, 1.0f / 16384))
#define CELL_ZERO 32768

INLINE uint4
pack (float value, float gx, float gy, float weight)
{
  float4 lane = (float4) (value, gx, gy, weight);

  return as_uint4 (lane * (1 / CELL_UNIT) + (WHOLE + CELL_ZERO)) & 0xffff;
}

INLINE void
store_cell (Scratch scratch, int index, Cell c)
{
  scratch.cells[index] = pack (c.value.x, c.gx.x, c.gy.x, c.weight.x) |
      pack (c.value.y, c.gx.y, c.gy.y, c.weight.y) << 16;
}

INLINE Cell
load_cell (Scratch scratch, int index)
{
  uint4 words = scratch.cells[index];
  float8 lanes = (float8) (unpack (words & 0xffff, CELL_UNIT, CELL_ZERO),
      unpack (words >> 16, CELL_UNIT, CELL_ZERO));

  return (Cell){ lanes.s04, lanes.s15, lanes.s26, lanes.s37 };
}

INLINE Sum
add_product (Sum sum, Run a, Run b)
{
  return a.x * b.x + (a.y * b.y + sum);
}

/* The totals over the window of 4 * @quads sums. */
INLINE void
total_sums (Scratch scratch, const Sum *sums, int quads, float4 *totals)
{
  int item = get_local_id (0);

  for (int i = 0; i < 4 * quads; i++)
    ((__local float *) (scratch.partials + i * PARTIALS_STRIDE))[item] =
        sums[i];
  barrier (CLK_LOCAL_MEM_FENCE);

  if (item < 4 * quads) {
    float4 sum = 0;

    for (int i = 0; i < MAX_GROUP / 4; i++) {
      if (4 * i < GROUP_SIZE)
        sum += scratch.partials[item * PARTIALS_STRIDE + i];
    }
    ((__local float *) scratch.totals)[item] = sum.x + sum.y + (sum.z + sum.w);
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int i = 0; i < quads; i++)
    totals[i] = scratch.totals[i];
}

#endif

/* Rusticl would copy an initialiser of zeros from constant memory, and then
 * keep the array out of registers. */
INLINE void
clear_sums (Sum *sums, int count)
{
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

/* The outcome of a search on one level. */
typedef struct
{
  float2 position;
  float error;
  uint status;
  /* Robust method: 1 less the windows' correlation. */
  float misfit;
} Match;

/* One track to follow. */
typedef struct
{
  __global const uchar *previous, *current; /* pyramids */
  float2 start;
  /* Robust method. The old ones are NULL if there are none. */
  __global const uchar *old_anchors;
  __global uchar *new_anchors;
} Job;

INLINE Level
frame_level (const Settings *settings, __global const uchar *pyramid, int index)
{
  return pyramid_level (
      pyramid, (int2) (settings->width, settings->height), index);
}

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

/* Whether the window is on @level with some pixels to spare, @before and
 * @after it on both axes. */
INLINE bool
window_within (Level level, Window window, int before, int after)
{
  int2 end = window.corner + window.size + after;

  return window.corner.x >= before && window.corner.y >= before &&
      end.x <= level.size.x && end.y <= level.size.y;
}

/* A CPU does not foresee a walk down a picture, and would wait for each row. */
INLINE void
prefetch_window (Level level, float2 centre, int size)
{
#if defined(VARIANT_CPU) && (defined(__x86_64__) || defined(__aarch64__))
  if (!window_touches (level, centre, size))
    return;

  int2 corner = window_at (centre, size).corner;
  int bottom = MIN (corner.y + size + 2, level.size.y);

  for (int y = MAX (corner.y - 1, 0); y < bottom; y++) {
    __global const uchar *p = level.pixels + y * level.stride + corner.x;

    __builtin_prefetch ((const void *) (size_t) (p - 1));
    __builtin_prefetch ((const void *) (size_t) (p + size + 2));
  }
#endif
}

INLINE Run
lerp (Run from, Run to, float fraction)
{
  return (to - from) * fraction + from;
}

/* 1 in the lanes, counted from @first, that are in [0, @size), else 0. */
INLINE Run
lanes_within (int first, int size)
{
  Run index = LANE_INDEX + (float) first;

  return index >= 0 && index < (float) size ? (Run) 1 : (Run) 0;
}

INLINE Run
sample_row (__global const uchar *row, int x, float fraction)
{
  Taps taps = load_taps (row, x);

  return lerp (taps.a, taps.b, fraction);
}

/* Row @y of a strip, interpolated across. */
INLINE Run
sample_across (Level level, Window window, int strip, int y)
{
  return sample_row (level_row (level, window.corner.y + y),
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
scharr_next (Scharr *s, Level level, Window window, int strip, int y)
{
  int row = window.corner.y + y + 2;
  Taps p =
      load_taps (level_row (level, row), window.corner.x + LANES * strip - 1);
  Run slope = s->left * (p.c - p.a) + s->right * (p.d - p.b);
  Run smooth = s->left * scharr_smooth (p.a, p.b, p.c) +
      s->right * scharr_smooth (p.b, p.c, p.d);
  float inside = (uint) (row - 1) < (uint) level.size.y ? 1 : 0;
  Run gx = inside * scharr_smooth (s->slope[0], s->slope[1], slope);
  Run gy = inside * (smooth - s->smooth[0]);
  Cell cell = { lerp (s->value, s->last_value, window.fraction.y),
    lerp (s->gx, gx, window.fraction.y), lerp (s->gy, gy, window.fraction.y) };

  *s = (Scharr){ s->left, s->right, { s->slope[1], slope },
    { s->smooth[1], smooth }, lerp (p.b, p.c, window.fraction.x), s->last_value,
    gx, gy };
  return cell;
}

/* @g is (xx, xy, yy) of a symmetric matrix. */
INLINE float
determinant (float3 g)
{
  return g.x * g.z - g.y * g.y;
}

/* Whether gradients with the sums of products @g, over @area pixels, fix a
 * position. The scale is OpenCV's. */
INLINE bool
has_texture (float3 g, float area, float min_eigenvalue)
{
  float3 a = g * (1.0f / 1024);
  float spread = sqrt ((a.x - a.z) * (a.x - a.z) + 4 * a.y * a.y);

  return a.x + a.z - spread >= 2 * area * min_eigenvalue &&
      determinant (a) >= 1e-7f;
}

/* The step that solves g step = -b. */
INLINE float2
newton_step (float3 g, float2 b)
{
  return (float2) (g.y * b.y - g.z * b.x, g.y * b.x - g.x * b.y) /
      determinant (g);
}

INLINE float
squared_length (float2 v)
{
  return v.x * v.x + v.y * v.y;
}

/* Moves @position, and returns whether the search is over: after a short step,
 * or half way between two that undo each other. */
INLINE bool
take_step (float2 *position, float2 step, float2 *last_step, float epsilon)
{
  float2 net = step + *last_step;
  bool arrived = epsilon > 0 && squared_length (step) <= epsilon * epsilon;
  bool swinging =
      epsilon > 0 && !arrived && net.x * net.x < 1e-4f && net.y * net.y < 1e-4f;

  *position += swinging ? 0.5f * step : step;
  *last_step = step;
  return arrived || swinging;
}

/* A last step that no first one can undo. */
#define NO_STEP ((float2) 1e15f)

/* The status of a track whose search forward gave @match. */
INLINE uint
forward_status (const Settings *settings, Match match)
{
  float2 p = match.position;

  return p.x >= 0 && p.x <= settings->width - 1 && p.y >= 0 &&
          p.y <= settings->height - 1
      ? match.status
      : TRACK_LEFT_FRAME;
}

/* The status of a track whose search back gave @match. */
INLINE uint
backward_status (const Settings *settings, Job job, Match match)
{
  return match.status == TRACK_TRACKED &&
          squared_length (match.position - job.start) <=
              settings->fb_threshold * settings->fb_threshold
      ? TRACK_TRACKED
      : TRACK_MISMATCH;
}
