/* SPDX-License-Identifier: MIT */
/* For CPUs: a work-item makes a chunk of one output row. It filters the input
 * rows vertically into a line of floats that stays in the first-level cache,
 * and then that line horizontally, sixteen samples at a time. */

DEFINE_UNALIGNED (float2)

/* Vectors may run over the end of what the line holds. */
#define LINE_SIZE (SPAN + 32)

#if SAMPLE_SIZE == 1
#define load_samples(p) convert_float16 (convert_int16 (load_uchar16 (p)))
#else
#define load_samples(p) convert_float16 (convert_int16 (load_ushort16 (p)))
#endif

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

/* Input sample @start goes to @line[0]. @count is 16 at least. */
INLINE void
filter_rows (float *line, Rows rows, int start, int count, int taps)
{
  float first = WEIGHTS (float, rows.entry, 0);
  float final = WEIGHTS (float, rows.entry, taps - 1);

  for (int next = 0; next < count; next += 16) {
    int i = MIN (next, count - 16);
    float16 sum = first * load_samples (tap_row (rows, 0) + start + i);

    for (int t = 1; t < taps - 1; t++)
      sum += WEIGHTS (float, rows.entry, t) *
          load_samples (tap_row (rows, t) + start + i);
    if (taps > 1)
      sum += final * load_samples (tap_row (rows, taps - 1) + start + i);
    store_float16_private (line + i, sum);
  }
}

/* Fills @line with what output samples @x up to @end need, and returns the
 * input sample that it starts with. */
INLINE int
fill_line (
    float *line, Rows rows, Entry tables, const Layer *layer, int x, int end)
{
  /* Any four samples in a row include every component. */
  Entry columns = tables + layer->columns;
  int4 low = *(__global const int4 *) table_entry (columns, layer->x_taps, x);
  int4 high =
      *(__global const int4 *) table_entry (columns, layer->x_taps, end - 4) +
      (layer->x_taps - 1) * layer->steps.xyxy;
  int start = MIN (MIN (low.x, low.y), MIN (low.z, low.w));
  int needed = MAX (MAX (high.x, high.y), MAX (high.z, high.w)) + 1 - start;
  int count = MIN (needed, layer->last + 1 - start), i = count;

  if (count < 16)
    i = 0;
  else if (rows.taps == 2)
    filter_rows (line, rows, start, count, 2);
  else
    filter_rows (line, rows, start, count, rows.taps);

#pragma nounroll
  for (; i < needed; i++) {
    line[i] = 0;
#pragma nounroll
    for (int t = 0; t < rows.taps && i < count; t++)
      line[i] += WEIGHTS (float, rows.entry, t) * tap_row (rows, t)[start + i];
  }
  return start;
}

/* How taps lie in the line decides how wide the loads can be. */
typedef enum
{
  /* Those of one sample are neighbours. */
  LOAD_PAIRS,
  /* The four samples of a pixel are. */
  LOAD_PIXELS,
  LOAD_SINGLES,
} Loads;

INLINE float8
load_pairs (const float *line, int a, int b, int c, int d)
{
  return (float8) (load_float2_private (line + a),
      load_float2_private (line + b), load_float2_private (line + c),
      load_float2_private (line + d));
}

/* Eight output samples. @line is indexed by input sample. */
INLINE float8
filter_line (const float *line, Entry entry, int taps, int2 steps, Loads loads)
{
  float8 sum = 0;

  if (loads == LOAD_PAIRS) {
    for (int t = 0; t < taps; t += 2) {
      /* In this order the shuffles stay within 128-bit halves. */
      float8 a = load_pairs (line + t, entry[0], entry[1], entry[4], entry[5]);
      float8 b = load_pairs (line + t, entry[2], entry[3], entry[6], entry[7]);

      sum += WEIGHTS (float8, entry, t) * (float8) (a.s02, b.s02, a.s46, b.s46);
      if (t + 1 < taps)
        sum += WEIGHTS (float8, entry, t + 1) *
            (float8) (a.s13, b.s13, a.s57, b.s57);
    }
  } else if (loads == LOAD_PIXELS) {
    for (int t = 0; t < taps; t++)
      sum += WEIGHTS (float8, entry, t) *
          (float8) (load_float4_private (line + 4 * t + entry[0]),
              load_float4_private (line + 4 * t + entry[4]));
  } else {
    for (int t = 0; t < taps; t++) {
      const float *even = line + t * steps.x, *odd = line + t * steps.y;

      sum += WEIGHTS (float8, entry, t) *
          (float8) (even[entry[0]], odd[entry[1]], even[entry[2]],
              odd[entry[3]], even[entry[4]], odd[entry[5]], even[entry[6]],
              odd[entry[7]]);
    }
  }
  return sum;
}

#if CONVERT
typedef float *Output;
#else
typedef __global Sample *Output;
#endif

/* Stores the first @count of 16 samples, leaving the low @shift bits clear. */
INLINE void
store_samples (Output out, float16 value, int count, int shift)
{
#if CONVERT
  store_float16_private (out, value);
#else
  int16 level = convert_int16 (value + 0.5f * (1 << shift));

  level = CLAMP (level, 0, SAMPLE_MAX);
#if SAMPLE_SIZE == 1
  if (count >= 16) {
    store_uchar16 (out, convert_uchar16 (level));
    return;
  }
#else
  level &= SAMPLE_MAX << shift;
  if (count >= 16) {
    store_ushort16 (out, convert_ushort16 (level));
    return;
  }
#endif
  int levels[16];

  store_int8_private (levels, level.lo);
  store_int8_private (levels + 8, level.hi);
#pragma nounroll
  for (int i = 0; i < count; i++)
    out[i] = levels[i];
#endif
}

INLINE void
filter_columns (Output out, const float *line, Entry tables, const Layer *layer,
    int x, int end, int shift, int taps, Loads loads)
{
  for (; x < end; x += 16, out += 16) {
    Entry entry = table_entry (tables + layer->columns, taps, x);

    store_samples (out,
        (float16) (filter_line (line, entry, taps, layer->steps, loads),
            filter_line (line, entry + 8, taps, layer->steps, loads)),
        end - x, shift);
  }
}

/* Writes output samples @x, a multiple of 16, up to @end. Each call below is
 * compiled for its constants. */
INLINE void
filter_chunk (Output out, float *buffer, Rows rows, Entry tables,
    const Layer *layer, int x, int end, int shift)
{
  const float *line =
      buffer - fill_line (buffer, rows, tables, layer, x, (end + 15) & ~15);
  int taps = layer->x_taps;
  bool pairs = layer->steps.x == 1;
  bool pixels = !CONVERT && SAMPLE_SIZE == 1 && layer->steps.x == 4 &&
      layer->steps.y == 4;

  if (pairs && taps == 2)
    filter_columns (out, line, tables, layer, x, end, shift, 2, LOAD_PAIRS);
  else if (pairs)
    filter_columns (out, line, tables, layer, x, end, shift, taps, LOAD_PAIRS);
  else if (pixels && taps == 2)
    filter_columns (out, line, tables, layer, x, end, shift, 2, LOAD_PIXELS);
  else if (pixels)
    filter_columns (out, line, tables, layer, x, end, shift, taps, LOAD_PIXELS);
  else
    filter_columns (
        out, line, tables, layer, x, end, shift, taps, LOAD_SINGLES);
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
/* The even and the odd pixels among 32 bytes, added up. */
INLINE ushort16
add_neighbours (__global const uchar *p, int period)
{
  ushort16 pairs = load_ushort16 (p);

  if (period == 1)
    return (pairs & (ushort) 255) + (pairs >> 8);

  uchar16 even, odd;

  if (period == 2) {
    even = as_uchar16 (pairs.even);
    odd = as_uchar16 (pairs.odd);
  } else {
    even = as_uchar16 (as_uint8 (pairs).even);
    odd = as_uchar16 (as_uint8 (pairs).odd);
  }
  return convert_ushort16 (even) + convert_ushort16 (odd);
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
  }
}
#endif

/* The layers follow each other in the range, up to their @ends. */
__kernel void
resize (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), OUT_PLANE (dst0),
    OUT_PLANE (dst1), OUT_PLANE (dst2), __global const int *tables, int4 ends,
    uint4 borders, int shift, int chunk_size)
{
  int item = get_global_id (0);
  int index = (item >= ends.s0) + (item >= ends.s1);

  if (item >= ends.s2)
    return;

  Layer layer = ((LayerPtr) tables)[index];
  Chunk chunk = find_chunk (&layer,
      item -
          (index == 0          ? 0
                  : index == 1 ? ends.s0
                               : ends.s1),
      chunk_size);
  __global Sample *out = (__global Sample *) (PICK (index, dst, ) +
      PICK (index, dst, _offset) + PICK (index, dst, _stride) * chunk.y);
  Rows rows = find_rows (PICK (index, src, ), PICK (index, src, _offset),
      PICK (index, src, _stride), tables, &layer, chunk.y);
  int count = chunk.right - chunk.left, x = chunk.left & ~15;
  float line[LINE_SIZE] __attribute__ ((aligned (64)));

#if SAMPLE_SIZE == 1
  shift = 0;
  if (layer.box_x == 2 && layer.box_y == 2 && count >= 16)
    halve (out + chunk.left, rows, 2 * (chunk.left - layer.left), count,
        layer.period);
  else
#endif
      if (count > 0)
    filter_chunk (out + x, line, rows, tables, &layer, x, chunk.right, shift);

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
    uchar16 low = as_uchar16 (pixels.lo), high = as_uchar16 (pixels.hi);

    store_uchar16 (out, (uchar16) (low.s01245689, low.sacde, high.s0124));
    store_uchar8 (out + 16, high.s5689acde);
  }
}

__kernel void
resize_to_rgb (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2),
    OUT_PLANE (dst), __global const int *tables, float16 matrix, uint border,
    int pixel_size, int chunk_size)
{
  Layer layer = *(LayerPtr) tables;
  Chunk chunk = find_chunk (&layer, get_global_id (0), chunk_size);

  if (chunk.y >= layer.height)
    return;

  __global uchar *out = ROW (uchar, dst, chunk.y);
  int x = chunk.left & ~15;
  int count = chunk.left < chunk.right ? chunk.right - x : 0;
  float line[LINE_SIZE] __attribute__ ((aligned (64)));
  float yuv[3][YUV_CHUNK] __attribute__ ((aligned (64)));

#pragma nounroll
  for (int c = 0; c < 3 && count > 0; c++) {
    layer = ((LayerPtr) tables)[c];
    filter_chunk (yuv[c], line,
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
