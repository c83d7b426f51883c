/* SPDX-License-Identifier: MIT */
/* For GPUs: a work-item makes quads, four samples side by side, which it can
 * store as one word. A filter too long for that takes a launch for each axis,
 * with floats between them. */

enum
{
  FROM_FLOATS = 1,
  TO_FLOATS = 2,
};

typedef struct
{
  __global const uchar *data;
  int offset, stride;
} Input;

INLINE bool
is_aligned (int offset, int stride, int size)
{
  return ((offset | stride) & (size - 1)) == 0;
}

/* Whether each tap of a quad is one aligned vector: in four-channel pixels, and
 * where the width does not change. */
INLINE bool
taps_are_words (Input in, LayerPtr layer, int4 first)
{
  return (layer->x_taps == 1 ||
             (layer->period == 4 && layer->steps.x == 4 &&
                 layer->steps.y == 4)) &&
      is_aligned (in.offset, in.stride, sizeof (Sample4)) &&
      all (first == (first.x & ~3) + (int4) (0, 1, 2, 3));
}

INLINE float4
load_quad (Input in, int y, int4 x, bool words, bool floats)
{
  __global const uchar *row = in.data + (in.offset + in.stride * y);
  __global const float *f = (__global const float *) row;
  __global const Sample *s = (__global const Sample *) row;

  if (floats)
    return words ? *(__global const float4 *) (f + x.x)
                 : (float4) (f[x.x], f[x.y], f[x.z], f[x.w]);
  return words ? convert_float4 (*(__global const Sample4 *) (s + x.x))
               : (float4) (s[x.x], s[x.y], s[x.z], s[x.w]);
}

/* Thousands of 16-bit terms would round off more than one level, so there the
 * sum carries what it has @lost (Kahan). */
INLINE void
accumulate (float4 *sum, float4 *lost, float4 weights, float4 values)
{
#if SAMPLE_SIZE == 1
  *sum += weights * values;
#else
  float4 term = weights * values + *lost, total = *sum + term;

  *lost = term - (total - *sum);
  *sum = total;
#endif
}

INLINE float4
filter_any (
    Input in, LayerPtr layer, Entry column, Entry row, bool words, bool floats)
{
  int4 x = *(__global const int4 *) column;
  float4 sum = 0, lost = 0;

  for (int i = 0; i < layer->x_taps; i++) {
    float4 weights = WEIGHTS (float4, column, i);

    for (int j = 0; j < layer->y_taps; j++)
      accumulate (&sum, &lost, weights * WEIGHTS (float, row, j),
          load_quad (in, *row + j, x, words, floats));
    x = min (x + layer->steps.xyxy, layer->last);
  }
  return sum;
}

/* Linear, and area down to half size, without the loops. */
INLINE float4
filter_2x2 (Input in, LayerPtr layer, Entry column, Entry row, bool words)
{
  int4 x = *(__global const int4 *) column;
  float lower = WEIGHTS (float, row, 1);
  float4 left = mix (load_quad (in, *row, x, words, false),
      load_quad (in, *row + 1, x, words, false), lower);

  x = min (x + layer->steps.xyxy, layer->last);
  return mix (left,
      mix (load_quad (in, *row, x, words, false),
          load_quad (in, *row + 1, x, words, false), lower),
      WEIGHTS (float4, column, 1));
}

/* Whole-number ratios: the quad's input is box_x words in each of box_y rows,
 * from sample @x of row @y, and has no weights. */
INLINE float4
filter_box (Input in, LayerPtr layer, int x, int y)
{
  int n = layer->box_x, period = layer->period;
  float4 sum = 0;

  for (int i = 0; i < 4 * n; i += 4) {
    float4 word = 0;

    for (int j = 0; j < layer->box_y; j++)
      word += load_quad (in, y + j, x + i, true, false);
    if (period == 4) {
      sum += word;
    } else if (period == 2) {
      sum += i < 2 * n ? (float4) (word.lo, 0, 0) : (float4) (0, 0, word.lo);
      sum +=
          i + 2 < 2 * n ? (float4) (word.hi, 0, 0) : (float4) (0, 0, word.hi);
    } else {
      for (int k = 0; k < 4; k++, word = word.yzwx) {
        uint4 place = as_uint4 (i + k - n * (int4) (0, 1, 2, 3));

        sum += select ((float4) 0, word.x, place < n);
      }
    }
  }
  return sum * native_recip ((float) (n * layer->box_y));
}

/* Stores the first @count samples of a quad. */
INLINE void
store_quad (__global Sample *out, Sample4 quad, int count, bool aligned)
{
  if (aligned && count >= 4) {
    *(__global Sample4 *) out = quad;
    return;
  }
  out[0] = quad.x;
  if (count > 1)
    out[1] = quad.y;
  if (count > 2)
    out[2] = quad.z;
  if (count > 3)
    out[3] = quad.w;
}

#if !CONVERT

/* Leaves the low @shift bits clear. */
INLINE Sample4
quantise (float4 value, int shift)
{
#if SAMPLE_SIZE == 1
  return convert_uchar4_sat (value + 0.5f);
#else
  return convert_ushort4_sat (value + 0.5f * (1 << shift)) &
      (ushort) (SAMPLE_MAX << shift);
#endif
}

INLINE float4
add_border (float4 value, LayerPtr layer, uint pixel, int x, bool whole)
{
  int4 xs = x + (int4) (0, 1, 2, 3);
  int period = layer->period;
  float4 border = (float4) (border_sample (pixel, period, xs.x),
      border_sample (pixel, period, xs.y), border_sample (pixel, period, xs.z),
      border_sample (pixel, period, xs.w));

  return whole ? border
               : select (value, border, xs < layer->left | xs >= layer->right);
}

/* @whole says that all of the quad is picture. */
INLINE float4
filter_quad (
    Input in, Entry tables, LayerPtr layer, int x, int y, bool whole, int flags)
{
  int box_start = (x - layer->left) * layer->box_x;

  if (SAMPLE_SIZE == 1 && flags == 0 && whole &&
      layer->box_x * layer->box_y > 1 &&
      is_aligned (in.offset | box_start, in.stride, 4))
    return filter_box (in, layer, box_start, (y - layer->top) * layer->box_y);

  Entry column = table_entry (tables + layer->columns, layer->x_taps, x);
  Entry row = table_entry (tables + layer->rows, layer->y_taps, y);
  bool words = taps_are_words (in, layer, *(__global const int4 *) column);

  if (flags != 0 || layer->x_taps != 2 || layer->y_taps != 2)
    return filter_any (in, layer, column, row, words, flags & FROM_FLOATS);
  return words ? filter_2x2 (in, layer, column, row, true)
               : filter_2x2 (in, layer, column, row, false);
}

/* The layers lie one below the other in the range, up to their @ends. */
__kernel void
resize (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), OUT_PLANE (dst0),
    OUT_PLANE (dst1), OUT_PLANE (dst2), __global const int *restrict tables,
    int4 ends, uint4 borders, int shift, int flags)
{
  int x = 4 * get_global_id (0), item = get_global_id (1);
  int index = (item >= ends.s0) + (item >= ends.s1);
  int y = item - (index == 0 ? 0 : index == 1 ? ends.s0 : ends.s1);
  LayerPtr layer = (LayerPtr) tables + index;

  if (item >= ends.s2 || x >= layer->width)
    return;

  Input in = { PICK (index, src, ), PICK (index, src, _offset),
    PICK (index, src, _stride) };
  bool outside = y < layer->top || y >= layer->bottom;
  bool whole = !outside && x >= layer->left && x + 4 <= layer->right;
  float4 value = 0;

  if (!outside)
    value = filter_quad (in, tables, layer, x, y, whole, flags);
  if (!whole)
    value = add_border (value, layer, PICK (index, borders.s, ), x, outside);

  __global uchar *dst = PICK (index, dst, );
  int dst_offset = PICK (index, dst, _offset);
  int dst_stride = PICK (index, dst, _stride);

  if (flags & TO_FLOATS)
    ROW (float4, dst, y)[x / 4] = value;
  else
    store_quad (ROW (Sample, dst, y) + x, quantise (value, shift),
        layer->width - x,
        is_aligned (dst_offset, dst_stride, sizeof (Sample4)));
}

#else

INLINE float4
filter_component (Input in, Entry tables, int index, int x, int y, bool floats)
{
  LayerPtr layer = (LayerPtr) tables + index;

  return filter_any (in, layer,
      table_entry (tables + layer->columns, layer->x_taps, x),
      table_entry (tables + layer->rows, layer->y_taps, y), false, floats);
}

INLINE uint4
rgb_byte (float4 shares, float4 luma, float4 u, float4 v)
{
  return convert_uint4 (clamp (RGB_BYTE (shares, luma, u, v), 0.0f, 255.0f));
}

/* Stores the first @count of four pixels, each in the low bytes of a lane. */
INLINE void
store_pixels (
    __global uchar *out, uint4 pixels, int size, int count, bool aligned)
{
  if (size == 3)
    pixels.xyz = (pixels.xyz & 0xffffff) >> (uint3) (0, 8, 16) |
        pixels.yzw << (uint3) (24, 16, 8);
  for (int bytes = size * min (count, 4); bytes > 0; bytes -= 4, out += 4) {
    store_quad (out, as_uchar4 (pixels.x), bytes, aligned);
    pixels = pixels.yzwx;
  }
}

/* Four pixels a work-item. */
__kernel void
resize_to_rgb (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2),
    OUT_PLANE (dst), __global const int *restrict tables, float16 matrix,
    uint border, int pixel_size, int flags)
{
  int x = 4 * get_global_id (0), y = get_global_id (1);
  LayerPtr layer = (LayerPtr) tables;
  uint4 pixels = border;

  if (x >= layer->width || y >= layer->height)
    return;

  if (y >= layer->top && y < layer->bottom) {
    float4 luma =
        filter_component ((Input){ PLANE (src0) }, tables, 0, x, y, flags);
    float4 u =
        filter_component ((Input){ PLANE (src1) }, tables, 1, x, y, flags);
    float4 v =
        filter_component ((Input){ PLANE (src2) }, tables, 2, x, y, flags);
    int4 xs = x + (int4) (0, 1, 2, 3);

    pixels = select (pixels,
        rgb_byte (matrix.s0123, luma, u, v) |
            rgb_byte (matrix.s4567, luma, u, v) << 8 |
            rgb_byte (matrix.s89ab, luma, u, v) << 16 |
            rgb_byte (matrix.scdef, luma, u, v) << 24,
        xs >= layer->left & xs < layer->right);
  }
  store_pixels (ROW (uchar, dst, y) + x * pixel_size, pixels, pixel_size,
      layer->width - x, is_aligned (dst_offset, dst_stride, 4));
}

#endif
