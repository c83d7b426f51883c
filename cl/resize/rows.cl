/* SPDX-License-Identifier: MIT */
/* What the kernels for CPUs share. A work-item makes a chunk of one output row.
 * It filters the input rows vertically into a line of floats that stays in the
 * first-level cache, and then that line horizontally, sixteen samples at a
 * time. */
#include "cl/resize/resize.cl"

/* Vectors may run over both ends of what the line holds. */
#define MARGIN 32
#define LINE_SIZE (MARGIN + CLV_RESIZE_SPAN + MARGIN)

/* The rows of the input that make one row of the output. */
typedef struct
{
  __global const uchar *data;
  int stride, taps;
  Entry entry;
} Rows;

INLINE __global const uchar *
tap_row (Rows rows, int tap)
{
  return rows.data + tap * rows.stride;
}

INLINE Rows
find_rows (IN_PLANE (src), Entry tables, const Layer *layer, int y)
{
  Entry entry = table_entry (tables + layer->rows, layer->y_taps, y);

  return (
      Rows){ ROW (const uchar, src, *entry), src_stride, layer->y_taps, entry };
}

/* A work-item's samples of row @y, and those of them that the picture covers.
 */
typedef struct
{
  int y, start, end, left, right;
} Chunk;

INLINE Chunk
find_chunk (const Layer *layer, int item, int size)
{
  int per_row = (layer->width + size - 1) / size;
  int y = item / per_row, start = item % per_row * size;
  int end = MIN (start + size, layer->width);

  if (y < layer->top || y >= layer->bottom)
    return (Chunk){ y, start, end, end, end };
  return (Chunk){ y, start, end, CLAMP (layer->left, start, end),
    CLAMP (layer->right, start, end) };
}

/* How taps lie in the line decides how wide the loads can be. */
typedef enum
{
  /* One channel: the taps of a sample are neighbours. */
  LOAD_PAIRS,
  /* Two or three: four samples come from two pixels. */
  LOAD_RUNS,
  /* Four: they are one pixel. */
  LOAD_PIXELS,
  LOAD_SINGLES,
} Loads;

/* Tap @t of eight output samples. @line is indexed by input sample. */
INLINE float8
load_tap (const float *line, Entry entry, int t, int2 steps, Loads loads)
{
  const float *taps = line + t * steps.x;

  if (loads == LOAD_SINGLES) {
    const NO_GATHER float *even = taps, *odd = line + t * steps.y;

    return (float8) (even[entry[0]], odd[entry[1]], even[entry[2]],
        odd[entry[3]], even[entry[4]], odd[entry[5]], even[entry[6]],
        odd[entry[7]]);
  }

  float8 head = (float8) (load_float4_private (taps + entry[0]),
      load_float4_private (taps + entry[4]));

  if (loads == LOAD_PIXELS)
    return head;

  int8 first = *(__global const int8 *) entry;
  float8 tail = (float8) (load_float4_private (taps + entry[3] - 3),
      load_float4_private (taps + entry[7] - 3));

  return first - first.s00004444 == (int8) (0, 1, 2, 3, 0, 1, 2, 3) ? head
                                                                    : tail;
}

/* Taps @t and @t + 1 of them, as the two halves. */
INLINE float16
load_two_taps (const float *line, Entry entry, int t, int2 steps, Loads loads)
{
  if (loads != LOAD_PAIRS)
    return (float16) (load_tap (line, entry, t, steps, loads),
        load_tap (line, entry, t + 1, steps, loads));

#define PAIR(i) load_lane (__private, ulong, line + t + entry[i])
  /* In this order the shuffles stay within 128-bit halves. */
  float8 a = as_float8 ((ulong4) (PAIR (0), PAIR (1), PAIR (4), PAIR (5)));
  float8 b = as_float8 ((ulong4) (PAIR (2), PAIR (3), PAIR (6), PAIR (7)));

  return (float16) (a.s02, b.s02, a.s46, b.s46, a.s13, b.s13, a.s57, b.s57);
}

/* Eight output samples. */
INLINE float8
filter_line (const float *line, Entry entry, int taps, int2 steps, Loads loads)
{
  if (taps == 2) {
    float16 pair = load_two_taps (line, entry, 0, steps, loads);

    return pair.lo + WEIGHTS (float8, entry, 1) * (pair.hi - pair.lo);
  }

  float8 sum = 0;

  for (int t = 0; t < taps; t += loads == LOAD_PAIRS ? 2 : 1) {
    float16 pair = load_two_taps (line, entry, t, steps, loads);

    sum += WEIGHTS (float8, entry, t) * pair.lo;
    if (loads == LOAD_PAIRS && t + 1 < taps)
      sum += WEIGHTS (float8, entry, t + 1) * pair.hi;
  }
  return sum;
}

/* Sixteen of them. */
INLINE float16
filter_sixteen (
    const float *line, Entry entry, int taps, int2 steps, Loads loads)
{
#ifdef __AVX512F__
  /* Up to a ratio of about 2, their taps lie in two registers' worth of the
   * line, and one permutation picks a tap for all. */
  if (taps == 2 && (loads == LOAD_PAIRS || loads == LOAD_PIXELS) &&
      entry[15] + steps.x - entry[0] < 32) {
    int16 lanes = *(__global const int16 *) entry - entry[0];
    float16 low = load_float16_private (line + entry[0]);
    float16 high = load_float16_private (line + entry[0] + 16);
    float16 left = __builtin_ia32_vpermi2varps512 (low, lanes, high);
    float16 right = __builtin_ia32_vpermi2varps512 (low, lanes + steps.x, high);

    return left + WEIGHTS (float16, entry, 1) * (right - left);
  }
#endif
  return (float16) (filter_line (line, entry, taps, steps, loads),
      filter_line (line, entry + 8, taps, steps, loads));
}
