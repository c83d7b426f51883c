/* SPDX-License-Identifier: MIT */
/* Resizes planes of bytes on a CPU, as rows.cl describes. */
#include "cl/resize/rows.cl"

/* It is added to every sum, so that truncating one rounds it. */
#define ROUNDING 0.5f

INLINE float16
load_samples (__global const uchar *p)
{
  return convert_float16 (convert_int16 (load_uchar16 (p)));
}

/* Sixteen samples from @x on. */
INLINE float16
filter_rows (Rows rows, int x)
{
  float16 sum = ROUNDING;

  for (int t = 0; t < rows.taps; t++)
    sum +=
        WEIGHTS (float, rows.entry, t) * load_samples (tap_row (rows, t) + x);
  return sum;
}

/* Fills @line with the whole vectors among @count samples from @start on. */
INLINE void
filter_two_rows (float *line, Rows rows, int start, int count)
{
  __global const uchar *upper = tap_row (rows, 0) + start;
  __global const uchar *lower = tap_row (rows, 1) + start;
  float a = WEIGHTS (float, rows.entry, 0), b = WEIGHTS (float, rows.entry, 1);

  for (long i = 0; i + 16 <= count; i += 16)
    store_float16_private (line + i,
        ROUNDING + a * load_samples (upper + i) + b * load_samples (lower + i));
}

/* Fills @line with what output samples @x up to @end need, and returns the
 * input sample that it starts with. Weights add up to 1, so the rounding comes
 * through the horizontal pass unchanged. */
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
  int count = MIN (needed, layer->last + 1 - start), i = 0;

  if (rows.taps == 2) {
    filter_two_rows (line, rows, start, count);
    i = count & ~15;
  }
  for (; i < count && count >= 16; i += 16) {
    i = MIN (i, count - 16);
    store_float16_private (line + i, filter_rows (rows, start + i));
  }
#pragma nounroll
  for (; i < needed; i++) {
    line[i] = ROUNDING;
#pragma nounroll
    for (int t = 0; t < rows.taps && i < count; t++)
      line[i] += WEIGHTS (float, rows.entry, t) * tap_row (rows, t)[start + i];
  }
  return start;
}

/* Truncates and saturates. */
INLINE void
store_samples (__global uchar *out, float16 value)
{
  int16 level = convert_int16 (value);

#ifdef __AVX2__
  /* LLVM does not find the saturating packs in the portable form. */
  short16 packed = __builtin_ia32_packssdw256 (level.lo, level.hi);
  uint4 bytes = as_uint4 (__builtin_ia32_packuswb128 (packed.lo, packed.hi));

  store_uchar16 (out, as_uchar16 (bytes.xzyw));
#else
  store_uchar16 (out, convert_uchar16 (CLAMP (level, 0, 255)));
#endif
}

/* Makes @blocks whole blocks of the output. */
INLINE void
filter_blocks (__global uchar *out, const float *line, Entry entry, int blocks,
    int taps, int2 steps, Loads loads)
{
  for (; blocks > 0; blocks--, out += BLOCK, entry += BLOCK * (1 + taps)) {
#pragma unroll
    for (int i = 0; i < BLOCK; i += 16)
      store_samples (
          out + i, filter_sixteen (line, entry + i, taps, steps, loads));
  }
}

/* Each call is compiled for its constants. */
INLINE void
filter_columns (__global uchar *out, const float *line, Entry entry, int blocks,
    const Layer *layer)
{
  int taps = layer->x_taps;
  int2 steps = layer->steps;
  bool packed = steps.x == layer->period && steps.y == steps.x;

  if (steps.x == 1 && taps == 2)
    filter_blocks (out, line, entry, blocks, 2, 1, LOAD_PAIRS);
  else if (steps.x == 1)
    filter_blocks (out, line, entry, blocks, taps, 1, LOAD_PAIRS);
  else if (packed && steps.x == 4 && taps == 2)
    filter_blocks (out, line, entry, blocks, 2, 4, LOAD_PIXELS);
  else if (packed && taps == 2)
    filter_blocks (out, line, entry, blocks, 2, steps, LOAD_RUNS);
  else if (packed)
    filter_blocks (out, line, entry, blocks, taps, steps, LOAD_RUNS);
  else
    filter_blocks (out, line, entry, blocks, taps, steps, LOAD_SINGLES);
}

/* Writes output samples @x, the start of a block, up to @end. */
INLINE void
filter_chunk (__global uchar *out, Rows rows, Entry tables, const Layer *layer,
    int x, int end)
{
  float buffer[LINE_SIZE] __attribute__ ((aligned (64)));
  int taps = layer->x_taps, count = end - x;
  int start = fill_line (
      buffer + MARGIN, rows, tables, layer, x, (end + BLOCK - 1) & -BLOCK);
  const float *line = buffer + MARGIN - start;
  int blocks = count / BLOCK;

  filter_columns (
      out, line, table_entry (tables + layer->columns, taps, x), blocks, layer);

#pragma nounroll
  for (int i = blocks * BLOCK; i < count; i++) {
    Entry entry = table_entry (tables + layer->columns, taps, x + i);
    int step = i & 1 ? layer->steps.y : layer->steps.x;
    float sum = 0;

#pragma nounroll
    for (int t = 0; t < taps; t++)
      sum += WEIGHTS (float, entry, t) * line[*entry + t * step];
    out[i] = CLAMP ((int) sum, 0, 255);
  }
}

/* Fills samples @x up to @end of a row with copies of @pixel. */
INLINE void
fill_border (__global uchar *row, int x, int end, uint pixel, int period)
{
  /* The pattern holds whole pixels of every size, and whole vectors. */
  enum
  {
    REPEAT = 48,
    VECTOR = 16
  };
  uchar pattern[REPEAT];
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
    /* Memory limits this loop, so fetch the next output row's input early. */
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

/* Work-item @item of those that make one plane. */
INLINE void
make_chunk (IN_PLANE (src), OUT_PLANE (dst), Entry tables, const Layer *layer,
    uint border, int item, int chunk_size)
{
  Chunk chunk = find_chunk (layer, item, chunk_size);
  __global uchar *out = ROW (uchar, dst, chunk.y);
  Rows rows = find_rows (PLANE (src), tables, layer, chunk.y);
  int x = chunk.left & -BLOCK;

  if (chunk.right > chunk.left &&
      !take_shortcut (out, rows, tables, layer, chunk))
    filter_chunk (out + x, rows, tables, layer, x, chunk.right);
  fill_border (out, chunk.start, chunk.left, border, layer->period);
  fill_border (out, chunk.right, chunk.end, border, layer->period);
}

/* The work-items of the planes follow each other, up to their @ends. Those of
 * a later plane put its arguments in the place of the first's, so that all run
 * one copy of the code. */
__kernel void
resize (IN_PLANE (src), IN_PLANE (src1), IN_PLANE (src2), OUT_PLANE (dst),
    OUT_PLANE (dst1), OUT_PLANE (dst2), __global const int *tables,
    Layer layer0, Layer layer1, Layer layer2, int4 ends, uint4 borders,
    int chunk_size)
{
  int item = get_global_id (0);
  Layer layer = layer0;
  uint border = borders.s0;

  if (item >= ends.s2)
    return;

  if (item >= ends.s1) {
    src = src2, src_offset = src2_offset, src_stride = src2_stride;
    dst = dst2, dst_offset = dst2_offset, dst_stride = dst2_stride;
    layer = layer2, border = borders.s2, item -= ends.s1;
  } else if (item >= ends.s0) {
    src = src1, src_offset = src1_offset, src_stride = src1_stride;
    dst = dst1, dst_offset = dst1_offset, dst_stride = dst1_stride;
    layer = layer1, border = borders.s1, item -= ends.s0;
  }
  make_chunk (
      PLANE (src), PLANE (dst), tables, &layer, border, item, chunk_size);
}
