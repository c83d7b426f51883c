/* SPDX-License-Identifier: MIT */
/* Makes a grid of a conversion on a CPU. Each source is picked out of its
 * pixels and resampled as rows.cl describes. The results are then mixed into
 * words, and the words are stored. All of it stays in the first-level cache. */
#include "cl/resize/rows.cl"

/* A vector may start at the last sample of a chunk. */
#define CHUNK_SIZE (CLV_CONVERT_CHUNK + 16)
#define ALIGNED __attribute__ ((aligned (64)))

/* Sixteen samples, from the pixels at @p. */
INLINE float16
load_samples (__global const uchar *p, ClvConvertSource source)
{
  uint16 pixels;

  if (source.step == 1)
    return convert_float16 (convert_int16 (load_uchar16 (p)));

  if (source.step == 2)
    pixels = convert_uint16 (load_ushort16 (p));
  else if (source.step == 3)
    pixels = as_uint16 ((int16) (load_triples (p), load_triples (p + 24)));
  else
    pixels = (uint16) (load_uint8 (p), load_uint8 (p + 32));
  if (source.big_endian)
    pixels = SWAP_BYTES (pixels);
  return convert_float16 (
      as_int16 (pixels >> 8 * source.offset & (1 << 8 * source.size) - 1));
}

/* One sample, from the pixel at @p. */
INLINE float
load_sample (__global const uchar *p, ClvConvertSource source)
{
  p += source.offset;
  if (source.size == 1)
    return p[0];
  return source.big_endian ? p[0] << 8 | p[1] : p[1] << 8 | p[0];
}

/* Filters @count samples vertically, 16 at least. The last vector overlaps the
 * one before it, so that nothing beyond the row is read. */
INLINE void
filter_vectors (
    float *line, Rows rows, ClvConvertSource source, int count, int taps)
{
  float first_weight = WEIGHTS (float, rows.entry, 0);

  for (long next = 0; next < count; next += 16) {
    long i = MIN (next, count - 16L);
    float16 sum =
        first_weight * load_samples (rows.data + i * source.step, source);

    for (int t = 1; t < taps; t++)
      sum += WEIGHTS (float, rows.entry, t) *
          load_samples (tap_row (rows, t) + i * source.step, source);
    store_float16_private (line + i, sum);
  }
}

/* Each call is compiled for its constants. */
INLINE void
filter_vectors_as (float *line, Rows rows, ClvConvertSource source, int count,
    int step, bool big_endian)
{
  source.step = step;
  source.big_endian = big_endian;
  if (rows.taps == 2 && !big_endian)
    filter_vectors (line, rows, source, count, 2);
  else
    filter_vectors (line, rows, source, count, rows.taps);
}

/* Fills @line with @count samples from @start on, filtered vertically. */
INLINE void
fill_line (
    float *line, Rows rows, ClvConvertSource source, int start, int count)
{
  rows.data += start * source.step;
  if (count < 16) {
#pragma nounroll
    for (int i = 0; i < count; i++) {
      line[i] = 0;
#pragma nounroll
      for (int t = 0; t < rows.taps; t++)
        line[i] += WEIGHTS (float, rows.entry, t) *
            load_sample (tap_row (rows, t) + i * source.step, source);
    }
  } else if (source.big_endian) {
    filter_vectors_as (line, rows, source, count, 2, true);
  } else if (source.step == 1) {
    filter_vectors_as (line, rows, source, count, 1, false);
  } else if (source.step == 2) {
    filter_vectors_as (line, rows, source, count, 2, false);
  } else if (source.step == 3) {
    filter_vectors_as (line, rows, source, count, 3, false);
  } else {
    filter_vectors_as (line, rows, source, count, 4, false);
  }
}

/* Filters @line horizontally into the whole blocks that hold @count samples. */
INLINE void
filter_blocks (float *out, const float *line, Entry entry, int count, int taps)
{
  for (; count > 0; count -= BLOCK, out += BLOCK, entry += BLOCK * (1 + taps)) {
#pragma unroll
    for (int i = 0; i < BLOCK; i += 16)
      store_float16_private (
          out + i, filter_sixteen (line, entry + i, taps, 1, LOAD_PAIRS));
  }
}

/* Resamples a source for the picture's part of @chunk. @out is indexed from the
 * chunk's start, and gets every vector that the picture touches. */
INLINE void
resample (float *out, Rows rows, ClvConvertSource source, Entry tables,
    const Layer *layer, Chunk chunk)
{
  float buffer[LINE_SIZE] ALIGNED;
  int taps = layer->x_taps, x = chunk.left & -BLOCK;
  int end = (chunk.right + BLOCK - 1) & -BLOCK;
  Entry entry = table_entry (tables + layer->columns, taps, x);
  int start = *entry;
  int count =
      *table_entry (tables + layer->columns, taps, end - 1) + taps - start;
  /* Where the width stays, the vertical filter is all there is to do. */
  bool direct =
      layer->box_x == 1 && x == chunk.left && count == chunk.right - x;

  out += x - chunk.start;
  if (direct)
    store_float16_private (out + (count & -16), 0);
  fill_line (direct ? out : buffer + MARGIN, rows, source, start, count);
  if (direct)
    return;

  if (taps == 2)
    filter_blocks (out, buffer + MARGIN - start, entry, end - x, 2);
  else
    filter_blocks (out, buffer + MARGIN - start, entry, end - x, taps);
}

INLINE float
lane (float4 vector, int index)
{
  return index == 0 ? vector.x
      : index == 1  ? vector.y
      : index == 2  ? vector.z
                    : vector.w;
}

/* Fills @words from @start up to @end with the levels that @sources make. */
INLINE void
mix_words (uint *words, float sources[4][CHUNK_SIZE],
    const ClvConvertGrid *grid, int start, int end, int n_sources,
    int n_channels)
{
  for (long i = start; i < end; i += 16) {
    uint16 word = grid->opaque;

#pragma unroll
    for (int c = 0; c < 4; c++) {
      float16 sum = lane (grid->constants, c);

      if (c >= n_channels)
        continue;
#pragma unroll
      for (int s = 0; s < 4; s++) {
        if (s < n_sources)
          sum +=
              lane (grid->shares[s], c) * load_float16_private (sources[s] + i);
      }
      sum = CLAMP (sum, 0, grid->max_level);
      word |= as_uint16 (convert_int16 (sum)) << grid->positions[c];
    }
    store_float16_private (words + i, as_float16 (word));
  }
}

/* Stores the low @size bytes of sixteen words side by side. */
INLINE void
store_sixteen (__global uchar *out, uint16 words, int size)
{
  if (size == 1) {
    store_uchar16 (out, convert_uchar16 (words));
  } else if (size == 2) {
    store_ushort16 (out, convert_ushort16 (words));
  } else if (size == 3) {
    store_triples (out, as_int8 (words.lo));
    store_triples (out + 24, as_int8 (words.hi));
  } else {
    store_uint8 (out, words.lo);
    store_uint8 (out + 32, words.hi);
  }
}

INLINE void
store_vectors (
    __global uchar *out, const uint *words, int count, int position, int size)
{
  for (long next = 0; next < count; next += 16) {
    long i = MIN (next, count - 16L);

    store_sixteen (out + i * size,
        as_uint16 (load_float16_private (words + i)) >> position, size);
  }
}

/* Stores the part of @count words that belongs to @target. */
INLINE void
store_words (
    __global uchar *out, const uint *words, int count, ClvConvertTarget target)
{
  if (count < 16 || target.size != target.step) {
#pragma nounroll
    for (int byte = 0; byte < target.size; byte++) {
      for (long i = 0; i < count; i++)
        out[i * target.step + byte] = words[i] >> (target.position + 8 * byte);
    }
  } else if (target.size == 1) {
    store_vectors (out, words, count, target.position, 1);
  } else if (target.size == 2) {
    store_vectors (out, words, count, target.position, 2);
  } else if (target.size == 3) {
    store_vectors (out, words, count, 0, 3);
  } else {
    store_vectors (out, words, count, 0, 4);
  }
}

/* @first is the layer of the first source, and @rest that of the others. */
__kernel void
convert (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), IN_PLANE (src3),
    OUT_PLANE (dst0), OUT_PLANE (dst1), OUT_PLANE (dst2),
    __global const int *tables, Layer first, Layer rest, ClvConvertGrid grid,
    int chunk_size)
{
  Chunk chunk = find_chunk (&first, get_global_id (0), chunk_size);

  if (chunk.y >= first.height)
    return;

  float sources[4][CHUNK_SIZE] ALIGNED;
  uint words[CHUNK_SIZE] ALIGNED;
  int left = chunk.left - chunk.start, right = chunk.right - chunk.start;
  int count = chunk.end - chunk.start;
  __global const uchar *in[] = { src0 + src0_offset, src1 + src1_offset,
    src2 + src2_offset, src3 + src3_offset };
  int strides[] = { src0_stride, src1_stride, src2_stride, src3_stride };
  __global uchar *out[] = { ROW (uchar, dst0, chunk.y),
    ROW (uchar, dst1, chunk.y), ROW (uchar, dst2, chunk.y) };

  if (left < right) {
#pragma nounroll
    for (int s = 0; s < grid.n_sources; s++) {
      Layer layer = s == 0 ? first : rest;

      resample (sources[s],
          find_rows (in[s], 0, strides[s], tables, &layer, chunk.y),
          grid.sources[s], tables, &layer, chunk);
    }
    /* The commonest grids are compiled for their constants. */
    if (grid.n_sources == 1 && grid.n_channels == 1)
      mix_words (words, sources, &grid, left & -16, right, 1, 1);
    else if (grid.n_sources == 3 && grid.n_channels == 3)
      mix_words (words, sources, &grid, left & -16, right, 3, 3);
    else
      mix_words (words, sources, &grid, left & -16, right, grid.n_sources,
          grid.n_channels);
  }
  for (int i = 0; i < left; i++)
    words[i] = grid.border;
  for (int i = right; i < count; i++)
    words[i] = grid.border;
  for (int i = 0; i < count && grid.big_endian; i++)
    words[i] = SWAP_BYTES (words[i]);

#pragma nounroll
  for (int t = 0; t < grid.n_targets; t++) {
    ClvConvertTarget target = grid.targets[t];

    store_words (out[t] + target.offset + chunk.start * target.step, words,
        count, target);
  }
}
