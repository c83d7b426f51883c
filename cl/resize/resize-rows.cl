/* SPDX-License-Identifier: MIT */
/* For CPUs: a work-item makes a chunk of one output row. It filters the input
 * rows vertically into a line of floats that stays in the first-level cache,
 * and then that line horizontally, sixteen samples at a time. */

/* Vectors may run over both ends of what the line holds. */
#define MARGIN 32
#define LINE_SIZE (MARGIN + SPAN + MARGIN)

#if SAMPLE_SIZE == 1
#define load_samples(p) convert_float16 (convert_int16 (load_uchar16 (p)))
#else
#define load_samples(p) convert_float16 (convert_int16 (load_ushort16 (p)))
#endif

/* The one of three numbered parameters that goes with layer @index. */
#define PICK(index, name, suffix) \
  ((index) == 0          ? name##0##suffix \
          : (index) == 1 ? name##1##suffix \
                         : name##2##suffix)

/* The rows of the input that make one row of the output. */
typedef struct
{
  __global const uchar *data;
  int stride, taps;
  Entry entry;
} Rows;

INLINE __global const Sample *
tap_row (Rows rows, int tap)
{
  return (__global const Sample *) (rows.data + tap * rows.stride);
}

INLINE Rows
find_rows (IN_PLANE (src), Entry tables, const Layer *layer, int y)
{
  Entry entry = table_entry (tables + layer->rows, layer->y_taps, y);

  return (
      Rows){ ROW (const uchar, src, *entry), src_stride, layer->y_taps, entry };
}

/* Sixteen samples from @x on, plus @bias. */
INLINE float16
filter_rows (Rows rows, int x, float bias)
{
  float16 sum = bias;

  for (int t = 0; t < rows.taps; t++)
    sum +=
        WEIGHTS (float, rows.entry, t) * load_samples (tap_row (rows, t) + x);
  return sum;
}

/* Fills @line with the whole vectors among @count samples from @start on. */
INLINE void
filter_two_rows (float *line, Rows rows, int start, int count, float bias)
{
  __global const Sample *upper = tap_row (rows, 0) + start;
  __global const Sample *lower = tap_row (rows, 1) + start;
  float a = WEIGHTS (float, rows.entry, 0), b = WEIGHTS (float, rows.entry, 1);

  for (long i = 0; i + 16 <= count; i += 16)
    store_float16_private (line + i,
        bias + a * load_samples (upper + i) + b * load_samples (lower + i));
}

/* Fills @line with what output samples @x up to @end need, and returns the
 * input sample that it starts with. Weights add up to 1, so @bias comes through
 * the horizontal pass unchanged. */
INLINE int
fill_line (float *line, Rows rows, Entry tables, const Layer *layer, int x,
    int end, float bias)
{
  /* Any four samples in a row include every component. */
  Entry columns = tables + layer->columns;
  int4 low = *(__global const int4 *) table_entry (columns, layer->x_taps, x);
  int4 high =
      *(__global const int4 *) table_entry (columns, layer->x_taps, end - 4) +
      (layer->x_taps - 1) * layer->steps.xyxy;
  int start = MIN (MIN (low.x, low.y), MIN (low.z, low.w));
  int needed = MAX (MAX (high.x, high.y), MAX (high.z, high.w)) + 1 - start;
  int count = MIN (needed, layer->last + 1 - start), i = 0;

  if (rows.taps == 2) {
    filter_two_rows (line, rows, start, count, bias);
    i = count & ~15;
  }
  for (; i < count && count >= 16; i += 16) {
    i = MIN (i, count - 16);
    store_float16_private (line + i, filter_rows (rows, start + i, bias));
  }
#pragma nounroll
  for (; i < needed; i++) {
    line[i] = bias;
#pragma nounroll
    for (int t = 0; t < rows.taps && i < count; t++)
      line[i] += WEIGHTS (float, rows.entry, t) * tap_row (rows, t)[start + i];
  }
  return start;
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

#define PAIR(i) \
  ((const NO_GATHER Unaligned_ulong *) (line + t + entry[i]))->value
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

/* store_samples() truncates and saturates, and keeps the bits in @mask. */
#if CONVERT
typedef float Output;
#define OUTPUT_SPACE __private
#define store_samples(out, value, mask) store_float16_private (out, value)
#else
typedef Sample Output;
#define OUTPUT_SPACE __global

INLINE void
store_samples (__global Sample *out, float16 value, ushort mask)
{
  int16 level = convert_int16 (value);

#if SAMPLE_SIZE == 1 && defined(__AVX2__)
  /* LLVM does not find the saturating packs in the portable form. */
  short16 packed = __builtin_ia32_packssdw256 (level.lo, level.hi);
  uint4 bytes = as_uint4 (__builtin_ia32_packuswb128 (packed.lo, packed.hi));

  store_uchar16 (out, as_uchar16 (bytes.xzyw));
#elif SAMPLE_SIZE == 1
  store_uchar16 (out, convert_uchar16 (CLAMP (level, 0, 255)));
#else
  store_ushort16 (out, convert_ushort16 (CLAMP (level, 0, 65535)) & mask);
#endif
}
#endif

/* Makes @blocks whole blocks of the output. */
INLINE void
filter_blocks (OUTPUT_SPACE Output *out, const float *line, Entry entry,
    int blocks, ushort mask, int taps, int2 steps, Loads loads)
{
  for (; blocks > 0; blocks--, out += BLOCK, entry += BLOCK * (1 + taps)) {
#pragma unroll
    for (int i = 0; i < BLOCK; i += 16)
      store_samples (
          out + i, filter_sixteen (line, entry + i, taps, steps, loads), mask);
  }
}

/* Each call is compiled for its constants. */
INLINE void
filter_columns (OUTPUT_SPACE Output *out, const float *line, Entry entry,
    int blocks, ushort mask, const Layer *layer)
{
  int taps = layer->x_taps;
  int2 steps = layer->steps;
  bool packed = !CONVERT && steps.x == layer->period && steps.y == steps.x;

  if (steps.x == 1 && taps == 2)
    filter_blocks (out, line, entry, blocks, mask, 2, 1, LOAD_PAIRS);
  else if (steps.x == 1)
    filter_blocks (out, line, entry, blocks, mask, taps, 1, LOAD_PAIRS);
  else if (SAMPLE_SIZE == 1 && packed && steps.x == 4 && taps == 2)
    filter_blocks (out, line, entry, blocks, mask, 2, 4, LOAD_PIXELS);
  else if (packed && taps == 2)
    filter_blocks (out, line, entry, blocks, mask, 2, steps, LOAD_RUNS);
  else if (packed)
    filter_blocks (out, line, entry, blocks, mask, taps, steps, LOAD_RUNS);
  else
    filter_blocks (out, line, entry, blocks, mask, taps, steps, LOAD_SINGLES);
}

/* Writes output samples @x, the start of a block, up to @end. It rounds them
 * to leave the low @shift bits clear, unless they are floats. */
INLINE void
filter_chunk (OUTPUT_SPACE Output *out, Rows rows, Entry tables,
    const Layer *layer, int x, int end, int shift)
{
  float buffer[LINE_SIZE] __attribute__ ((aligned (64)));
  int taps = layer->x_taps, count = end - x;
  int start = fill_line (buffer + MARGIN, rows, tables, layer, x,
      (end + BLOCK - 1) & -BLOCK, CONVERT ? 0 : 0.5f * (1 << shift));
  const float *line = buffer + MARGIN - start;
  int blocks = (CONVERT ? count + BLOCK - 1 : count) / BLOCK;
  ushort mask = SAMPLE_MAX << shift;

  filter_columns (out, line, table_entry (tables + layer->columns, taps, x),
      blocks, mask, layer);

#if !CONVERT
#pragma nounroll
  for (int i = blocks * BLOCK; i < count; i++) {
    Entry entry = table_entry (tables + layer->columns, taps, x + i);
    int step = i & 1 ? layer->steps.y : layer->steps.x;
    float sum = 0;

#pragma nounroll
    for (int t = 0; t < taps; t++)
      sum += WEIGHTS (float, entry, t) * line[*entry + t * step];
    out[i] = CLAMP ((int) sum, 0, SAMPLE_MAX) & mask;
  }
#endif
}

/* Fills samples @x up to @end of a row with copies of @pixel. */
INLINE void
fill_border (__global Sample *row, int x, int end, uint pixel, int period)
{
  /* Whole pixels of every size, and a vector more. */
  enum
  {
    REPEAT = 48,
    VECTOR = 16 / SAMPLE_SIZE
  };
  Sample pattern[REPEAT];
  int count = MIN (end - x, REPEAT);

#pragma nounroll
  for (int i = 0; i < count; i++)
    pattern[i] = border_sample (pixel, period, x + i);
  for (; x + REPEAT <= end; x += REPEAT) {
    for (int i = 0; i < REPEAT; i += VECTOR)
      store_uchar16 (row + x + i, load_uchar16_private (pattern + i));
  }
#pragma nounroll
  for (int i = 0; x + i < end; i++)
    row[x + i] = pattern[i];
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

#if !CONVERT

#if SAMPLE_SIZE == 1
/* Reorders bytes so that those to be added are neighbours. */
INLINE ushort8
pair_up (uchar16 bytes, int period)
{
  if (period == 2)
    bytes = bytes.s021346578a9bcedf;
  if (period == 4)
    bytes = bytes.s041526378c9daebf;
  return as_ushort8 (bytes);
}

/* The even pixels among 32 bytes plus the odd ones. */
INLINE ushort16
add_neighbours (__global const uchar *p, int period)
{
  ushort16 both = load_ushort16 (p);
  ushort16 pairs = (ushort16) (pair_up (as_uchar16 (both.lo), period),
      pair_up (as_uchar16 (both.hi), period));

  return (pairs & (ushort) 255) + (pairs >> 8);
}

/* Half size in integers, without tables. @count is 16 at least. */
INLINE void
halve (__global uchar *out, Rows rows, int start, int count, int period)
{
  __global const uchar *upper = tap_row (rows, 0) + start;
  __global const uchar *lower = tap_row (rows, 1) + start;

  for (int next = 0; next < count; next += 16) {
    int i = MIN (next, count - 16);
    ushort16 sum = add_neighbours (upper + 2 * i, period) +
        add_neighbours (lower + 2 * i, period);

    store_uchar16 (out + i, convert_uchar16 ((sum + (ushort) 2) >> 2));
    /* It waits for memory, so it asks for the next row's input now. */
    prefetch_line (upper + 2 * i + 2 * rows.stride);
    prefetch_line (lower + 2 * i + 2 * rows.stride);
  }
}

/* With one tap on each axis there is nothing to compute. */
INLINE void
copy_samples (__global uchar *out, __global const uchar *in, Entry columns,
    int x, int end)
{
  while (x < end) {
    Entry entry = table_entry (columns, 1, x);

    if (x % BLOCK != 0 || x + BLOCK > end) {
      out[x++] = in[*entry];
      continue;
    }
#pragma unroll
    for (int i = 0; i < BLOCK; i++)
      out[x + i] = in[entry[i]];
    x += BLOCK;
  }
}

/* Makes the picture's part of @chunk if that needs no floats. */
INLINE bool
take_shortcut (__global uchar *row, Rows rows, Entry tables, const Layer *layer,
    Chunk chunk)
{
  int start = 2 * (chunk.left - layer->left), count = chunk.right - chunk.left;

  if (layer->x_taps == 1 && layer->y_taps == 1)
    copy_samples (row, tap_row (rows, 0), tables + layer->columns, chunk.left,
        chunk.right);
  else if (layer->box_x != 2 || layer->box_y != 2 || count < 16)
    return false;
  else if (layer->period == 1)
    halve (row + chunk.left, rows, start, count, 1);
  else if (layer->period == 2)
    halve (row + chunk.left, rows, start, count, 2);
  else
    halve (row + chunk.left, rows, start, count, 4);
  return true;
}
#else
#define take_shortcut(row, rows, tables, layer, chunk) false
#endif

/* The layers follow each other in the range, up to their @ends. */
__kernel void
resize (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), OUT_PLANE (dst0),
    OUT_PLANE (dst1), OUT_PLANE (dst2), __global const int *tables,
    Layer layer0, Layer layer1, Layer layer2, int4 ends, uint4 borders,
    int shift, int chunk_size)
{
  int item = get_global_id (0);
  int index = (item >= ends.s0) + (item >= ends.s1);

  if (item >= ends.s2)
    return;

  Layer layer = PICK (index, layer, );
  int4 starts = (int4) (0, ends.s012);
  Chunk chunk =
      find_chunk (&layer, item - PICK (index, starts.s, ), chunk_size);
  __global Sample *out = (__global Sample *) (PICK (index, dst, ) +
      PICK (index, dst, _offset) + PICK (index, dst, _stride) * chunk.y);
  Rows rows = find_rows (PICK (index, src, ), PICK (index, src, _offset),
      PICK (index, src, _stride), tables, &layer, chunk.y);
  int count = chunk.right - chunk.left, x = chunk.left & -BLOCK;

  if (count > 0 && !take_shortcut (out, rows, tables, &layer, chunk))
    filter_chunk (out + x, rows, tables, &layer, x, chunk.right,
        SAMPLE_SIZE == 1 ? 0 : shift);

  uint border = PICK (index, borders.s, );

  fill_border (out, chunk.start, chunk.left, border, layer.period);
  fill_border (out, chunk.right, chunk.end, border, layer.period);
}

#else

INLINE uint8
rgb_byte (float4 shares, float8 luma, float8 u, float8 v)
{
  int8 level = convert_int8 (RGB_BYTE (shares, luma, u, v));

  return as_uint8 (CLAMP (level, 0, 255));
}

/* Stores the first @count of eight pixels, each in the low bytes of a lane. */
INLINE void
store_pixels (__global uchar *out, uint8 pixels, int size, int count)
{
  if (count < 8) {
    uchar bytes[32];

    store_uint8_private (bytes, pixels);
#pragma nounroll
    for (int i = 0; i < count * size; i++)
      out[i] = bytes[i / size * 4 + i % size];
  } else if (size == 4) {
    store_uint8 (out, pixels);
  } else {
    store_triples (out, as_int8 (pixels));
  }
}

__kernel void
resize_to_rgb (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2),
    OUT_PLANE (dst), __global const int *tables, Layer layer0, Layer layer1,
    Layer layer2, float16 matrix, uint border, int pixel_size, int chunk_size)
{
  Layer layer = layer0;
  Chunk chunk = find_chunk (&layer, get_global_id (0), chunk_size);

  if (chunk.y >= layer.height)
    return;

  __global uchar *out = ROW (uchar, dst, chunk.y);
  int x = chunk.left & -BLOCK;
  int count = chunk.left < chunk.right ? chunk.right - x : 0;
  float yuv[3][YUV_CHUNK] __attribute__ ((aligned (64)));

#pragma nounroll
  for (int c = 0; c < 3 && count > 0; c++) {
    layer = PICK (c, layer, );
    filter_chunk (yuv[c],
        find_rows (PICK (c, src, ), PICK (c, src, _offset),
            PICK (c, src, _stride), tables, &layer, chunk.y),
        tables, &layer, x, chunk.right, 0);
  }
  for (int i = 0; i < count; i += 8) {
    float8 luma = load_float8_private (yuv[0] + i);
    float8 u = load_float8_private (yuv[1] + i);
    float8 v = load_float8_private (yuv[2] + i);

    store_pixels (out + (x + i) * pixel_size,
        rgb_byte (matrix.s0123, luma, u, v) |
            rgb_byte (matrix.s4567, luma, u, v) << 8 |
            rgb_byte (matrix.s89ab, luma, u, v) << 16 |
            rgb_byte (matrix.scdef, luma, u, v) << 24,
        pixel_size, count - i);
  }
  fill_border (out, chunk.start * pixel_size, chunk.left * pixel_size, border,
      pixel_size);
  fill_border (out, chunk.right * pixel_size, chunk.end * pixel_size, border,
      pixel_size);
}

#endif
