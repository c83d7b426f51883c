/* SPDX-License-Identifier: MIT */
/* Makes a grid of a conversion on a GPU, four pixels a work-item. */
#include "cl/resize/quads.cl"

/* A grid's first source, or its others, which are sampled alike and so share
 * their weights. */
typedef struct
{
  /* Their offsets lead to the first row that the work-item needs. */
  Input x, y, z;
  /* @y is in use if this is above 2, and @z if it is above 3. */
  int n_sources;
  ClvConvertSource layout;
  int x_taps, y_taps;
  /* Where the tables have the entry of the work-item's row, and that of column
   * x less x words. Offsets in bytes take fewer registers than pointers. */
  uint row, columns;
} Sources;

INLINE int
first_tap (Entry tables, uint entry)
{
  return *(Entry) ((__global const uchar *) tables + entry);
}

INLINE float
weight_at (Entry tables, uint entry, uint tap)
{
  return as_float (first_tap (tables, entry + 4 * BLOCK * (1 + tap)));
}

INLINE Input
find_input (IN_PLANE (src), ClvConvertSource source, int y)
{
  return (
      Input){ src, src_offset + source.offset + src_stride * y, src_stride };
}

/* The sample that is @at bytes after the input's offset. */
INLINE float
load_sample (Input in, ClvConvertSource layout, uint at)
{
  if (layout.size == 1)
    return AT (uchar, in, in.offset + at);
  if (layout.size == 4)
    return AT (float, in, in.offset + at);

  uint sample = AT (ushort, in, in.offset + at);

  return layout.big_endian ? SWAP_BYTES (sample) : sample;
}

/* Between the sample at @at and the next in its row, whose share is @right. */
INLINE float
between (Input in, ClvConvertSource layout, uint at, float right)
{
  float left = load_sample (in, layout, at);

  return left + right * (load_sample (in, layout, at + layout.step) - left);
}

INLINE float
bilinear (Input in, ClvConvertSource layout, uint at, float right, float lower)
{
  float upper = between (in, layout, at, right);

  return upper + lower * (between (in, layout, at + in.stride, right) - upper);
}

/* One or two sources at column @x, with two taps on each axis. With @size a
 * constant, the four loads of each are issued together. */
INLINE float4
filter_2x2 (Sources in, Entry tables, int x, int size)
{
  ClvConvertSource layout = { 0, in.layout.step, size, false };
  float right = weight_at (tables, in.columns + 4 * x, 1);
  float lower = weight_at (tables, in.row, 1);
  uint at = first_tap (tables, in.columns + 4 * x) * layout.step;

  return (float4) (bilinear (in.x, layout, at, right, lower),
      in.n_sources > 2 ? bilinear (in.y, layout, at, right, lower) : 0, 0, 0);
}

/* The plain mean of a box of bytes, which needs no weights. */
INLINE float
filter_box (Sources in, Entry tables, int x)
{
  uint row =
      in.x.offset + first_tap (tables, in.columns + 4 * x) * in.layout.step;
  uint sum = 0, length = in.x_taps * in.layout.step;

  for (int j = 0; j < in.y_taps; j++, row += in.x.stride) {
    for (uint at = row; at < row + length; at += in.layout.step)
      sum += AT (uchar, in.x, at);
  }
  return (float) sum / (in.x_taps * in.y_taps);
}

INLINE float4
filter_any (Sources in, Entry tables, int x)
{
  float4 sum = 0;

  for (int i = 0; i < in.x_taps; i++) {
    uint at = (first_tap (tables, in.columns + 4 * x) + i) * in.layout.step;
    float across = weight_at (tables, in.columns + 4 * x, i);

    for (int j = 0; j < in.y_taps; j++) {
      float weight = across * weight_at (tables, in.row, j);

      sum.x += weight * load_sample (in.x, in.layout, at + j * in.x.stride);
      if (in.n_sources > 2)
        sum.y += weight * load_sample (in.y, in.layout, at + j * in.y.stride);
      if (in.n_sources > 3)
        sum.z += weight * load_sample (in.z, in.layout, at + j * in.z.stride);
    }
  }
  return sum;
}

INLINE float4
resample (Sources in, Entry tables, int x)
{
  /* With && in place of &, Mesa would keep each branch's flag in a register. */
  int size = in.layout.size *
      ((in.x_taps == 2) & (in.y_taps == 2) & (in.n_sources <= 3) &
          !in.layout.big_endian);

  if (size == 1)
    return filter_2x2 (in, tables, x, 1);
  if (size == 2)
    return filter_2x2 (in, tables, x, 2);
  return filter_any (in, tables, x);
}

/* Whether filter_box() suits the first source, and is the quickest way. */
INLINE bool
is_box (const Layer *layer, const ClvConvertGrid *grid)
{
  return (layer->box_x == layer->x_taps) & (layer->box_y == layer->y_taps) &
      (layer->box_x * layer->box_y > 4) & (grid->sources[0].size == 1);
}

INLINE uint
mix_word (const ClvConvertGrid *grid, float first, float4 rest)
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

  uint row = 4 * (first.rows + entry_index (first.y_taps, y));
  Input src =
      find_input (PLANE (src0), grid.sources[0], first_tap (tables, row));
  Sources alone = { src, src, src, 1, grid.sources[0], first.x_taps,
    first.y_taps, row,
    4 * (first.columns + entry_index (first.x_taps, x) - x) };

  row = 4 * (rest.rows + entry_index (rest.y_taps, y));
  Sources others = { find_input (PLANE (src1), grid.sources[1],
                         first_tap (tables, row)),
    find_input (PLANE (src2), grid.sources[2], first_tap (tables, row)),
    find_input (PLANE (src3), grid.sources[3], first_tap (tables, row)),
    grid.n_sources, grid.sources[1], rest.x_taps, rest.y_taps, row,
    4 * (rest.columns + entry_index (rest.x_taps, x) - x) };
  uint4 words = grid.border;

  /* One pixel at a time, from the right, keeps a Mali within the registers that
   * it has at full occupancy. */
  if (y >= first.top && y < first.bottom) {
    for (int i = min (x + 4, first.right) - 1; i >= x; i--) {
      float4 values = grid.n_sources > 1 ? resample (others, tables, i) : 0;
      uint word = mix_word (&grid,
          is_box (&first, &grid) ? filter_box (alone, tables, i)
                                 : resample (alone, tables, i).x,
          values);

      words = (uint4) (i < first.left ? grid.border : word, words.xyz);
    }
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

  Entry column = table_entry (tables + layer.columns, layer.x_taps, x);
  Entry row = table_entry (tables + layer.rows, layer.y_taps, y);
  Input in = find_input (PLANE (src), source, *row);
  float sum = 0, lost = 0;

  for (int j = 0; j < layer.y_taps; j++) {
    for (int i = 0; i < layer.x_taps; i++) {
      float term = lost +
          WEIGHTS (float, column, i) * WEIGHTS (float, row, j) *
              load_sample (
                  in, source, (*column + i) * source.step + j * in.stride);
      float total = sum + term;

      lost = term - (total - sum);
      sum = total;
    }
  }
  ROW (float, dst, y)[x] = sum;
}
