/* SPDX-License-Identifier: MIT */
/* For CPUs: a work-item makes a band of rows, in runs of sixteen pixels.
 *
 * Only the first pixel of each run, its node, is located exactly. The others
 * lie on a parabola through the nodes on both sides, bent like the two beyond
 * (Bessel's interpolation). The nodes' third and fourth differences tell how
 * far off that is. A run where it is too far, or that touches an edge of the
 * input, has each of its pixels located instead. */

#define RUN 16
/* Rows are made in chunks. A chunk's runs need five more nodes than they are.
 */
#define MAX_NODES 128
#define MAX_RUNS (MAX_NODES - 5)
#define LANES ((float16) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

/* Eight pixels of one byte mostly have their taps in a window that is sixteen
 * bytes wide and a few rows high, from which byte shuffles can pick them. That
 * is three times faster than loading each. */
#ifdef __AVX2__
#define HAS_WINDOWS(size) (TAPS == 2 && (size) == 1)
typedef char Bytes __attribute__ ((vector_size (32)));
#define as_bytes(v) __builtin_astype (v, Bytes)
#else
#define HAS_WINDOWS(size) false
#endif
#define WINDOW_WIDTH 16
#define MAX_WINDOW_ROWS 12

/* How a run is made. Larger numbers are the rows of its windows. */
enum
{
  RUN_EXACT,
  RUN_INSIDE,
};

/* Along one axis, pixel 16 t of a run is at start + t (slope + t bend). */
typedef struct
{
  float start[MAX_NODES], slope[MAX_NODES], bend[MAX_NODES];
  /* For each half of the run, @start as seen from its window. */
  float window_start[2][MAX_NODES];
} Axis;

typedef struct
{
  Axis x, y;
  int kind[MAX_NODES];
  /* In bytes from the input's first pixel. */
  int window[2][MAX_NODES];
} Runs;

/* That for sixteen runs. */
typedef struct
{
  float16 start, slope, bend;
  float16 low, high, error;
} Parabolas;

#define STORE_INTS(p, v) store_float16_private (p, as_float16 (v))

INLINE bool
any_lane (int16 condition)
{
  int8 eight = condition.lo | condition.hi;
  long2 four = as_long2 (eight.lo | eight.hi);

  return (four.x | four.y) != 0;
}

/* Offsets go through memory, from where they reach the address registers
 * faster than from the lanes of a vector. */
typedef const volatile int *Offsets;

#define LOAD(type, p, i) load_lane (__global, type, (p) + at[i])
#define LOAD_4(type, p, i) \
  LOAD (type, p, i), LOAD (type, p, i + 1), LOAD (type, p, i + 2), \
      LOAD (type, p, i + 3)
#define LOAD_8(type, p, i) LOAD_4 (type, p, i), LOAD_4 (type, p, i + 4)
#define LOAD_16(type, p) LOAD_8 (type, p, 0), LOAD_8 (type, p, 8)

INLINE uint16
load_pixels (Input in, int16 offsets, int size)
{
  int stored[RUN];
  uint pixels[RUN];

  STORE_INTS (stored, offsets);
#pragma unroll 4
  for (int i = 0; i < RUN; i++) {
    __global const uchar *p = in.data + ((Offsets) stored)[i];

    pixels[i] = size == 4
        ? load_uint (p)
        : p[0] | p[MIN (size - 1, 1)] << 8 | p[size - 1] << 16;
  }
  return as_uint16 (load_float16_private (pixels));
}

INLINE void
load_four_pixels (uint16 *pixels, Input in, int16 offsets, int size)
{
  int stored[RUN], in_word = 4 / size;
  Offsets at = stored;

  STORE_INTS (stored, offsets);
#pragma unroll
  for (int i = 0; i < 4; i++) {
    if (i % in_word == 0)
      pixels[i] = (uint16) (LOAD_16 (uint, in.data + i * size));
    else
      pixels[i] = pixels[i - 1] >> 8 * size;
  }
}

/* Each lane of @pairs is a byte and its neighbour on the right. The result is
 * in 128ths of a level, and 128 levels too low. */
INLINE short16
filter_across (ushort16 pairs, short16 weights)
{
#ifdef __AVX2__
  return __builtin_ia32_pmaddubsw256 (
      as_bytes (weights), as_bytes (pairs ^ (ushort) 0x8080));
#else
  ushort16 both = as_ushort16 (weights), low = 255;

  return as_short16 (
             (pairs & low) * (both & low) + (pairs >> 8) * (both >> 8)) -
      (short) (128 * ONE);
#endif
}

/* @a times @b / 32768, rounded. */
INLINE short16
multiply_high (short16 a, short16 b)
{
#ifdef __AVX2__
  return __builtin_ia32_pmulhrsw256 (a, b);
#else
  return convert_short16 (
      (convert_int16 (a) * convert_int16 (b) + 0x4000) >> 15);
#endif
}

/* The weights of a pair's two bytes, in a byte each, and that of the lower row
 * in 32768ths. */
typedef struct
{
  short16 across, down;
} Weights;

INLINE Weights
find_weights (short16 x, short16 y)
{
  short16 dx = x & (short) (ONE - 1), dy = y & (short) (ONE - 1);

  return (
      Weights){ dx * (short) 255 + (short) ONE, dy << (15 - FRACTION_BITS) };
}

/* Sixteen bytes of the output, from the pairs above and below each. */
INLINE uchar16
filter_pairs (ushort16 upper, ushort16 lower, Weights weights)
{
  short16 top = filter_across (upper, weights.across);
  short16 bottom = filter_across (lower, weights.across);
  short16 sum = top + multiply_high (bottom - top, weights.down);

  return convert_uchar16 (
      (sum + (short) (128 * ONE + ONE / 2)) >> FRACTION_BITS);
}

/* The pairs for sixteen bytes of the output: for sixteen pixels of one byte,
 * eight of two, or four of more. */
INLINE ushort16
load_pairs (__global const uchar *row, const long *at, int size)
{
  if (size == 1)
    return (ushort16) (LOAD_16 (ushort, row));

  uint8 words = size == 2 ? (uint8) (LOAD_8 (uint, row, 0))
                          : as_uint8 ((ulong4) (LOAD_4 (ulong, row, 0)));
  uchar16 low = as_uchar16 (words.lo), high = as_uchar16 (words.hi);

#define PAIR_UP(order) \
  (ushort16) (as_ushort8 (low.order), as_ushort8 (high.order))
  if (size == 2)
    return PAIR_UP (s021346578a9bcedf);
  return size == 3 ? PAIR_UP (s031425258b9cadad) : PAIR_UP (s041526378c9daebf);
}

/* The lanes of @values that go with the bytes of part @i of a run. */
INLINE short16
spread (short16 values, int i, int size)
{
  short8 eight = i < (size == 2 ? 1 : 2) ? values.lo : values.hi;

  if (size == 1)
    return values;
  if (size == 2)
    return eight.s0011223344556677;
  return i % 2 == 0 ? eight.s0000111122223333 : eight.s4444555566667777;
}

/* In the line that a chunk is made in, pixels of three bytes take four. */
INLINE int
line_size (int size)
{
  return size == 3 ? 4 : size;
}

INLINE void
store_pixels (uchar *line, uint16 pixels, int size)
{
  if (size == 1)
    store_uchar16_private (line, convert_uchar16 (pixels));
  else if (size == 2)
    store_ushort16_private (line, convert_ushort16 (pixels));
  else
    STORE_INTS (line, pixels);
}

INLINE void
sample_linear (uchar *line, Input in, Points p, int size)
{
  int16 x = convert_int16 (p.x * ONE + 0.5f),
        y = convert_int16 (p.y * ONE + 0.5f);
  Weights weights = find_weights (convert_short16 (x), convert_short16 (y));
  int offsets[RUN], count = RUN / line_size (size);

  STORE_INTS (
      offsets, (y >> FRACTION_BITS) * in.stride + (x >> FRACTION_BITS) * size);
#pragma unroll
  for (int i = 0; i < line_size (size); i++) {
    long at[RUN];

#pragma unroll
    for (int n = 0; n < count; n++)
      at[n] = ((Offsets) offsets)[i * count + n];
    store_uchar16_private (line + 16 * i,
        filter_pairs (load_pairs (in.data, at, size),
            load_pairs (in.data + in.stride, at, size),
            (Weights){ spread (weights.across, i, size),
                spread (weights.down, i, size) }));
  }
  /* Unless the picture is turned, the next row needs the line below. */
  prefetch_line (in.data + 3 * in.stride + offsets[0]);
}

/* How far each pixel of run @i is from the run's start. */
INLINE float16
progress (const Axis *axis, int i)
{
  float16 t = LANES / RUN;

  return t * (axis->slope[i] + t * axis->bend[i]);
}

#ifdef __AVX2__
/* Where each pixel is in the window of its half, in 128ths. */
INLINE short16
window_positions (const Axis *axis, int i)
{
  float16 start = (float16) ((float8) axis->window_start[0][i],
      (float8) axis->window_start[1][i]);

  return convert_short16 (convert_int16 (progress (axis, i) * ONE + start));
}

/* The pairs that @picks name in one row of the two windows. */
INLINE ushort16
pick_pairs (__global const uchar *row, const Runs *runs, int i, short16 picks)
{
  ushort16 both = (ushort16) (load_ushort8 (row + runs->window[0][i]),
      load_ushort8 (row + runs->window[1][i]));

  return as_ushort16 (
      __builtin_ia32_pshufb256 (as_bytes (both), as_bytes (picks)));
}

INLINE void
sample_windows (uchar *line, Input in, const Runs *runs, int i)
{
  short16 x = window_positions (&runs->x, i),
          y = window_positions (&runs->y, i);
  short16 picks = (x >> FRACTION_BITS) * (short) 0x0101 + (short) 0x0100;
  short16 rows_down = y >> FRACTION_BITS;
  __global const uchar *row = in.data + in.stride;
  ushort16 upper = pick_pairs (in.data, runs, i, picks);
  ushort16 lower = pick_pairs (row, runs, i, picks);

  /* Pixels that lie further down move on by a row each time. */
#pragma nounroll
  for (int n = runs->kind[i]; n > 2; n--, rows_down -= (short) 1) {
    row += in.stride;
    upper = rows_down > (short) 0 ? lower : upper;
    lower = rows_down > (short) 0 ? pick_pairs (row, runs, i, picks) : lower;
  }
  store_uchar16_private (
      line, filter_pairs (upper, lower, find_weights (x, y)));
}
#else
#define sample_windows(line, in, runs, i) ((void) 0)
#endif

/* Fits runs @i to @i + 15. @nodes starts two before the first run's. */
INLINE Parabolas
fit_parabolas (Axis *axis, const float *nodes, int i)
{
  float16 first = load_float16_private (nodes + i);
  float16 before = load_float16_private (nodes + i + 1);
  float16 start = load_float16_private (nodes + i + 2);
  float16 end = load_float16_private (nodes + i + 3);
  float16 after = load_float16_private (nodes + i + 4);
  float16 last = load_float16_private (nodes + i + 5);
  float16 bend = ((after - end) - (start - before)) * 0.25f;
  float16 third = (after - before) - 3 * (end - start);
  float16 fourth_before = third - (end - first) + 3 * (start - before);
  float16 fourth_after = (last - start) - 3 * (after - end) - third;
  float16 bulge = MAGNITUDE (bend) * 0.25f + SLACK;

  store_float16_private (axis->start + i, start);
  store_float16_private (axis->slope + i, end - start - bend);
  store_float16_private (axis->bend + i, bend);
  return (Parabolas){ start, end - start - bend, bend, MIN (start, end) - bulge,
    MAX (start, end) + bulge,
    0.008f * MAGNITUDE (third) +
        0.012f * (MAGNITUDE (fourth_before) + MAGNITUDE (fourth_after)) };
}

/* The first and the last column or row that half of each run has taps in. */
typedef struct
{
  int16 first, last;
} Span;

INLINE Span
find_span (const Parabolas *p, int part)
{
  float t = 0.5f * part, u = t + 7.0f / RUN;
  float16 from = p->start + t * (p->slope + t * p->bend);
  float16 to = p->start + u * (p->slope + u * p->bend);
  float16 bulge = MAGNITUDE (p->bend) * 0.0625f + SLACK;

  return (Span){ convert_int16 (MIN (from, to) - bulge),
    convert_int16 (MAX (from, to) + bulge) + 1 };
}

/* Places the windows of runs @i to @i + 15. Returns how many rows they have, or
 * RUN_INSIDE where the taps do not fit. */
INLINE int16
place_windows (
    Runs *runs, int i, Input in, const Parabolas *x, const Parabolas *y)
{
  Span down[2] = { find_span (y, 0), find_span (y, 1) };
  int16 rows =
      MAX (down[0].last - down[0].first, down[1].last - down[1].first) + 1;
  int16 fits = rows <= MAX_WINDOW_ROWS;

#pragma unroll
  for (int part = 0; part < 2; part++) {
    Span across = find_span (x, part);
    int16 left = MIN (across.first, in.width - WINDOW_WIDTH);
    int16 top = MIN (down[part].first, in.height - rows);

    fits &= (across.last - left < WINDOW_WIDTH) & (left >= 0) & (top >= 0);
    STORE_INTS (runs->window[part] + i, top * in.stride + left);
    store_float16_private (runs->x.window_start[part] + i,
        (x->start - convert_float16 (left)) * ONE + 0.5f);
    store_float16_private (runs->y.window_start[part] + i,
        (y->start - convert_float16 (top)) * ONE + 0.5f);
  }
  return fits ? rows : RUN_INSIDE;
}

/* Describes @count runs of row @y, from pixel @x on. */
INLINE void
plan_runs (Runs *runs, const Warp *warp, const Layer *layer,
    __global const float2 *mesh, Input in, int x, int y, int count, int size)
{
  float nodes_x[MAX_NODES + 16], nodes_y[MAX_NODES + 16];

#pragma nounroll
  for (int i = 0; i < count + 5; i += 16) {
    Points p = locate (warp, layer, mesh, (LANES + (i - 2)) * RUN + x, y);

    store_float16_private (nodes_x + i, p.x);
    store_float16_private (nodes_y + i, p.y);
  }
#pragma nounroll
  for (int i = 0; i < count; i += 16) {
    Parabolas px = fit_parabolas (&runs->x, nodes_x, i);
    Parabolas py = fit_parabolas (&runs->y, nodes_y, i);
    int16 usable = (px.error + py.error < MAX_ERROR) &
        is_inside (
            in, (Points){ px.low, py.low }, (Points){ px.high, py.high });
    int16 kind = HAS_WINDOWS (size) ? place_windows (runs, i, in, &px, &py)
                                    : (int16) RUN_INSIDE;

    STORE_INTS (runs->kind + i, usable ? kind : RUN_EXACT);
  }
}

/* Copies @count pixels to the output, but for the bytes of each word that are
 * set in @keep. */
INLINE void
write_line (
    __global uchar *out, const uchar *line, int count, int size, uint keep)
{
  int step = size == 3 ? 8 : 32 / size, i = 0;

  for (; i + step <= count; i += step) {
    uint8 words = load_uint8_private (line + i * line_size (size));

    if (PACKED_422 && size == 4)
      words = (load_uint8 (out + i * size) & keep) | (words & ~keep);
    if (size == 3)
      store_triples (out + i * size, as_int8 (words));
    else
      store_uint8 (out + i * size, words);
  }
#pragma nounroll
  for (i *= size; i < count * size; i++) {
    if (!(keep >> 8 * (i % 4) & 1))
      out[i] = line[i / size * line_size (size) + i % size];
  }
}

/* Makes @count pixels of row @y at @out, from pixel @x on. */
INLINE void
warp_chunk (__global uchar *out, const Warp *warp, const Layer *layer,
    __global const float2 *mesh, Input in, int x, int y, int count, int size,
    uint keep)
{
  uchar line[MAX_RUNS * RUN * 4] __attribute__ ((aligned (64)));
  Runs runs __attribute__ ((aligned (64)));
  int n_runs = (count + RUN - 1) / RUN;

  plan_runs (&runs, warp, layer, mesh, in, x, y, n_runs, size);
#pragma nounroll
  for (int i = 0; i < n_runs; i++) {
    uchar *pixels = line + i * RUN * line_size (size);

    prefetch_line (out + i * RUN * size);
    if (HAS_WINDOWS (size) && runs.kind[i] > RUN_INSIDE) {
      sample_windows (pixels, in, &runs, i);
    } else if (runs.kind[i] == RUN_INSIDE) {
      Points p = { runs.x.start[i] + progress (&runs.x, i),
        runs.y.start[i] + progress (&runs.y, i) };

      if (TAPS == 2)
        sample_linear (pixels, in, p, size);
      else
        store_pixels (pixels, sample_cubic (in, p, size), size);
    } else {
      Points p = locate (warp, layer, mesh, LANES + (x + i * RUN), y);

      store_pixels (
          pixels, sample_anywhere (in, p, warp->repeat_edges, size), size);
    }
  }
  write_line (out, line, count, size, keep);
}

/* Makes this work-item's share of the rows of a plane. */
INLINE void
warp_band (OUT_PLANE (dst), const Warp *warp, const Layer *layer,
    __global const float2 *mesh, Input in, int bands, int size, uint keep)
{
  int band = get_global_id (1), end = (band + 1) * layer->height / bands;

  for (int y = band * layer->height / bands; y < end; y++) {
    for (int x = 0; x < layer->width; x += MAX_RUNS * RUN)
      warp_chunk (ROW (uchar, dst, y) + x * size, warp, layer, mesh, in, x, y,
          MIN (layer->width - x, MAX_RUNS * RUN), size, keep);
  }
}

__kernel void
warp_frame (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), OUT_PLANE (dst0),
    OUT_PLANE (dst1), OUT_PLANE (dst2), __global const float2 *mesh, Warp warp,
    Layer first, Layer chroma, uint4 borders, uint luma_bytes)
{
  int bands = (first.height + ITEM_ROWS - 1) / ITEM_ROWS;
  Input in = INPUT (src0, first, borders.s0);

#if CHROMA_SIZE == 1
  /* The three planes share one copy of the code. */
#define OF_PLANE(name, part) \
  (p == 0 ? name##0##part : p == 1 ? name##1##part : name##2##part)
#pragma nounroll
  for (int p = 0; p < 3; p++) {
    Layer layer = p == 0 ? first : chroma;

    if (layer.height == 0)
      return;
    in = (Input){ OF_PLANE (src, ) + OF_PLANE (src, _offset),
      OF_PLANE (src, _stride), layer.input_width, layer.input_height,
      OF_PLANE (borders.s, ) };
    warp_band (OF_PLANE (dst, ), OF_PLANE (dst, _offset),
        OF_PLANE (dst, _stride), &warp, &layer, mesh, in, bands, 1, 0);
  }
#else
  warp_band (PLANE (dst0), &warp, &first, mesh, in, bands, FIRST_SIZE, 0);
#if PACKED_422
  warp_band (PLANE (dst0), &warp, &chroma, mesh,
      INPUT (src0, chroma, borders.s0), bands, 4, luma_bytes);
#elif CHROMA_SIZE == 2
  warp_band (PLANE (dst1), &warp, &chroma, mesh,
      INPUT (src1, chroma, borders.s1), bands, 2, 0);
#endif
#endif
}
