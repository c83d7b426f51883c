/* SPDX-License-Identifier: MIT */
/* Makes a grid of a conversion on a GPU, four pixels a work-item. */
#include "cl/resize/quads.cl"

/* Up to three sources that are sampled alike, and so share their weights. */
typedef struct
{
  Input x, y, z;
  int count;
  ClvConvertSource layout;
} Sources;

INLINE Input
find_input (IN_PLANE (src), ClvConvertSource source)
{
  return (Input){ src, src_offset + source.offset, src_stride };
}

INLINE float
load_sample (Input in, ClvConvertSource layout, int x, int y)
{
  uint at = in.offset + in.stride * y + layout.step * x;

  if (layout.size == 1)
    return AT (uchar, in, at);
  if (layout.size == 4)
    return AT (float, in, at);

  uint sample = AT (ushort, in, at);

  return layout.big_endian ? SWAP_BYTES (sample) : sample;
}

/* Between the sample at (@x, @y) and its three neighbours, whose shares along
 * each axis are @far. */
INLINE float
bilinear (Input in, ClvConvertSource layout, int x, int y, float2 far)
{
  float upper_left = load_sample (in, layout, x, y);
  float upper_right = load_sample (in, layout, x + 1, y);
  float lower_left = load_sample (in, layout, x, y + 1);
  float lower_right = load_sample (in, layout, x + 1, y + 1);
  float upper = upper_left + far.x * (upper_right - upper_left);
  float lower = lower_left + far.x * (lower_right - lower_left);

  return upper + far.y * (lower - upper);
}

/* With @size a constant, the four loads of each source are issued together. */
INLINE float3
filter_2x2 (Sources in, Entry column, Entry row, int size)
{
  ClvConvertSource layout = { 0, in.layout.step, size, false };
  float2 far = (float2) (WEIGHTS (float, column, 1), WEIGHTS (float, row, 1));
  int x = *column, y = *row;
  float3 value = 0;

  value.x = bilinear (in.x, layout, x, y, far);
  if (in.count > 1)
    value.y = bilinear (in.y, layout, x, y, far);
  if (in.count > 2)
    value.z = bilinear (in.z, layout, x, y, far);
  return value;
}

INLINE float3
filter_any (Sources in, const Layer *layer, Entry column, Entry row)
{
  float3 sum = 0;
  int x = *column, y = *row;

  for (int j = 0; j < layer->y_taps; j++) {
    for (int i = 0; i < layer->x_taps; i++) {
      float weight = WEIGHTS (float, column, i) * WEIGHTS (float, row, j);

      sum.x += weight * load_sample (in.x, in.layout, x + i, y + j);
      if (in.count > 1)
        sum.y += weight * load_sample (in.y, in.layout, x + i, y + j);
      if (in.count > 2)
        sum.z += weight * load_sample (in.z, in.layout, x + i, y + j);
    }
  }
  return sum;
}

/* The sources at pixel (@x, @y) of the grid. */
INLINE float3
resample (Sources in, Entry tables, const Layer *layer, int x, int y)
{
  Entry column = table_entry (tables + layer->columns, layer->x_taps, x);
  Entry row = table_entry (tables + layer->rows, layer->y_taps, y);
  bool two_taps = layer->x_taps == 2 && layer->y_taps == 2;

  if (two_taps && in.layout.size == 1)
    return filter_2x2 (in, column, row, 1);
  if (two_taps && in.layout.size == 2 && !in.layout.big_endian)
    return filter_2x2 (in, column, row, 2);
  return filter_any (in, layer, column, row);
}

INLINE uint
mix_word (const ClvConvertGrid *grid, float first, float3 rest)
{
  float4 sum = grid->constants + first * grid->shares[0] +
      rest.x * grid->shares[1] + rest.y * grid->shares[2] +
      rest.z * grid->shares[3];
  uint4 levels = convert_uint4 (clamp (sum, 0.0f, grid->max_level));

  return grid->opaque | levels.x << grid->positions[0] |
      levels.y << grid->positions[1] | levels.z << grid->positions[2] |
      levels.w << grid->positions[3];
}

/* Stores the part that belongs to @target of the words of the pixels from
 * (@x, @y) on. Only the first @count of the four pixels exist. */
INLINE void
store_words (OUT_PLANE (dst), ClvConvertTarget target, uint4 words, int x,
    int y, int count)
{
  __global uchar *out = ROW (uchar, dst, y) + (target.offset + x * target.step);
  bool aligned = is_aligned (dst_offset, dst_stride, 4);

  words >>= target.position;
  if (target.size != target.step) {
    for (; count > 0; count--, out += target.step, words = words.yzwx)
      *out = words.x;
    return;
  }

  /* Close the gaps between the pixels' bytes. */
  if (target.size == 1)
    words.x = as_uint (convert_uchar4 (words));
  else if (target.size == 2)
    words.xy = as_uint2 (convert_ushort4 (words));
  else if (target.size == 3)
    words.xyz = (words.xyz & 0xffffff) >> (uint3) (0, 8, 16) |
        words.yzw << (uint3) (24, 16, 8);
  for (int bytes = target.size * count; bytes > 0; bytes -= 4, out += 4) {
    store_quad (out, as_uchar4 (words.x), bytes, aligned);
    words = words.yzwx;
  }
}

/* @first is the layer of the first source, and @rest that of the others. */
__kernel void
convert (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), IN_PLANE (src3),
    OUT_PLANE (dst0), OUT_PLANE (dst1), OUT_PLANE (dst2),
    __global const int *restrict tables, Layer first, Layer rest,
    ClvConvertGrid grid, int unused_chunk_size)
{
  int x = 4 * get_global_id (0), y = get_global_id (1);

  if (x >= first.width || y >= first.height)
    return;

  Input src = find_input (PLANE (src0), grid.sources[0]);
  Sources alone = { src, src, src, 1, grid.sources[0] };
  Sources others = { find_input (PLANE (src1), grid.sources[1]),
    find_input (PLANE (src2), grid.sources[2]),
    find_input (PLANE (src3), grid.sources[3]), grid.n_sources - 1,
    grid.sources[1] };
  uint4 words = grid.border;

  /* One pixel at a time keeps a Mali within the registers that it has at full
   * occupancy. Each word enters at the end and moves up. */
#pragma nounroll
  for (int i = x; i < x + 4 && y >= first.top && y < first.bottom; i++) {
    uint word = grid.border;

    if (i >= first.left && i < first.right)
      word = mix_word (&grid, resample (alone, tables, &first, i, y).x,
          others.count > 0 ? resample (others, tables, &rest, i, y) : 0);
    words = (uint4) (words.yzw, word);
  }
  if (grid.big_endian)
    words = SWAP_BYTES (words);

  int count = min (first.width - x, 4);

  store_words (PLANE (dst0), grid.targets[0], words, x, y, count);
  if (grid.n_targets > 1)
    store_words (PLANE (dst1), grid.targets[1], words, x, y, count);
  if (grid.n_targets > 2)
    store_words (PLANE (dst2), grid.targets[2], words, x, y, count);
}

/* The first of two passes over a source, one sample a work-item. Thousands of
 * 16-bit terms would round off more than a level, so the sum carries what each
 * addition has lost (Kahan's summation). */
__kernel void
filter_to_floats (IN_PLANE (src), OUT_PLANE (dst),
    __global const int *restrict tables, Layer layer, ClvConvertSource source)
{
  int x = get_global_id (0), y = get_global_id (1);

  if (x >= layer.width || y >= layer.height)
    return;

  Input in = find_input (PLANE (src), source);
  Entry column = table_entry (tables + layer.columns, layer.x_taps, x);
  Entry row = table_entry (tables + layer.rows, layer.y_taps, y);
  float sum = 0, lost = 0;

  for (int j = 0; j < layer.y_taps; j++) {
    for (int i = 0; i < layer.x_taps; i++) {
      float term = lost +
          WEIGHTS (float, column, i) * WEIGHTS (float, row, j) *
              load_sample (in, source, *column + i, *row + j);
      float total = sum + term;

      lost = term - (total - sum);
      sum = total;
    }
  }
  ROW (float, dst, y)[x] = sum;
}
