/* SPDX-License-Identifier: MIT */
/* Resizes planes of bytes on a GPU, as quads.cl describes. */
#include "cl/resize/quads.cl"

/* Whether each tap of a quad is one aligned vector: in four-channel pixels, and
 * where the width does not change. */
INLINE bool
taps_are_words (Input in, const Layer *layer, int4 first)
{
  return (layer->x_taps == 1 ||
             (layer->period == 4 && layer->steps.x == 4 &&
                 layer->steps.y == 4)) &&
      is_aligned (in.offset, in.stride, sizeof (uchar4)) &&
      all (first == (first.x & ~3) + (int4) (0, 1, 2, 3));
}

INLINE float4
load_quad (Input in, int y, int4 x, bool words, bool floats)
{
  uint4 at = as_uint4 (in.offset + in.stride * y + x * (floats ? 4 : 1));

  if (floats)
    return words ? AT (float4, in, at.x)
                 : (float4) (AT (float, in, at.x), AT (float, in, at.y),
                       AT (float, in, at.z), AT (float, in, at.w));
  return words ? convert_float4 (AT (uchar4, in, at.x))
               : (float4) (AT (uchar, in, at.x), AT (uchar, in, at.y),
                     AT (uchar, in, at.z), AT (uchar, in, at.w));
}

INLINE float4
filter_together (Input in, const Layer *layer, Entry column, Entry row,
    bool words, bool floats)
{
  int4 x = *(__global const int4 *) column;
  float4 sum = 0;

  for (int i = 0; i < layer->x_taps; i++) {
    for (int j = 0; j < layer->y_taps; j++)
      sum += WEIGHTS (float4, column, i) * WEIGHTS (float, row, j) *
          load_quad (in, *row + j, x, words, floats);
    x = min (x + layer->steps.xyxy, (int4) layer->last);
  }
  return sum;
}

#ifdef VARIANT_MALI
/* Four addresses at once take more registers than a Mali has at full occupancy,
 * so there the samples are made one after another. */
INLINE float4
filter_one_by_one (
    Input in, const Layer *layer, Entry column, Entry row, bool floats)
{
  float4 quad = 0;

#pragma nounroll
  for (int k = 0; k < 4; k++) {
    float sum = 0;

    for (int j = 0; j < layer->y_taps; j++) {
      int x = column[k];
      float weight = WEIGHTS (float, row, j);

      for (int i = 0; i < layer->x_taps; i++) {
        float value = load_quad (in, *row + j, x, false, floats).x;

        sum += WEIGHTS (float, column + k, i) * weight * value;
        x = min (x + (k & 1 ? layer->steps.y : layer->steps.x), layer->last);
      }
    }
    quad = (float4) (quad.yzw, sum);
  }
  return quad;
}
#endif

INLINE float4
filter_any (Input in, const Layer *layer, Entry column, Entry row, bool words,
    bool floats)
{
#ifdef VARIANT_MALI
  if (!words)
    return filter_one_by_one (in, layer, column, row, floats);
#endif
  return filter_together (in, layer, column, row, words, floats);
}

INLINE float4
bilinear (Input in, int y, int4 x0, int4 x1, float4 right, float lower)
{
  float4 left = mix (load_quad (in, y, x0, false, false),
      load_quad (in, y + 1, x0, false, false), lower);

  return mix (left,
      mix (load_quad (in, y, x1, false, false),
          load_quad (in, y + 1, x1, false, false), lower),
      right);
}

/* Linear, and area down to half size, without the loops over taps. */
INLINE float4
filter_2x2 (Input in, const Layer *layer, Entry column, Entry row)
{
  int4 x = *(__global const int4 *) column;
  float4 right = WEIGHTS (float4, column, 1);
  float lower = WEIGHTS (float, row, 1);
  int y = *row;

#ifdef VARIANT_MALI
  /* To save registers, the samples are made one after another, and each takes
   * the place of its weight. */
#pragma nounroll
  for (int k = 0; k < 4; k++, x = x.yzwx) {
    int next =
        min (x.x + (k & 1 ? layer->steps.y : layer->steps.x), layer->last);

    right = (float4) (right.yzw, bilinear (in, y, x.x, next, right.x, lower).x);
  }
  return right;
#else
  return bilinear (
      in, y, x, min (x + layer->steps.xyxy, (int4) layer->last), right, lower);
#endif
}

/* Whole-number ratios: the quad's input is box_x words in each of box_y rows,
 * from sample @x of row @y, and has no weights. */
INLINE float4
filter_box (Input in, const Layer *layer, int x, int y)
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

        sum += select ((float4) 0, word.x, place < (uint) n);
      }
    }
  }
  return sum * native_recip ((float) (n * layer->box_y));
}

/* A box's mean may be a half exactly. The extra rounds it up whether it was
 * summed by words or by weights, which depends on alignment. */
INLINE uchar4
quantise (float4 value)
{
  return convert_uchar4_sat (value + 0.501f);
}

INLINE float4
add_border (float4 value, const Layer *layer, uint pixel, int x, bool whole)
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
filter_quad (Input in, Entry tables, const Layer *layer, int x, int y,
    bool whole, int flags)
{
  int box_start = (x - layer->left) * layer->box_x;

  if (flags == 0 && whole && layer->box_x * layer->box_y > 1 &&
      is_aligned (in.offset | box_start, in.stride, 4))
    return filter_box (in, layer, box_start, (y - layer->top) * layer->box_y);

  Entry column = table_entry (tables + layer->columns, layer->x_taps, x);
  Entry row = table_entry (tables + layer->rows, layer->y_taps, y);

  if (flags == 0 && layer->x_taps == 2 && layer->y_taps == 2)
    return filter_2x2 (in, layer, column, row);
  return filter_any (in, layer, column, row,
      taps_are_words (in, layer, *(__global const int4 *) column),
      flags & CLV_RESIZE_FROM_FLOATS);
}

INLINE void
make_quad (Input in, OUT_PLANE (dst), Entry tables, const Layer *layer, int y,
    uint border, int flags)
{
  int x = 4 * get_global_id (0);

  if (x >= layer->width || y >= layer->height)
    return;

  bool outside = y < layer->top || y >= layer->bottom;
  bool whole = !outside && x >= layer->left && x + 4 <= layer->right;
  float4 value = 0;

  if (!outside)
    value = filter_quad (in, tables, layer, x, y, whole, flags);
  if (!whole)
    value = add_border (value, layer, border, x, outside);

  if (flags & CLV_RESIZE_TO_FLOATS)
    ROW (float4, dst, y)[x / 4] = value;
  else
    store_quad (ROW (uchar, dst, y) + x, quantise (value), layer->width - x,
        is_aligned (dst_offset, dst_stride, sizeof (uchar4)));
}

/* The layers lie one below the other in the range, up to their @ends. A copy of
 * the code for each leaves its layer in the GPU's uniform storage, which costs
 * neither loads nor registers. */
__kernel void
resize (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), OUT_PLANE (dst0),
    OUT_PLANE (dst1), OUT_PLANE (dst2), __global const int *restrict tables,
    Layer layer0, Layer layer1, Layer layer2, int4 ends, uint4 borders,
    int flags)
{
  int y = get_global_id (1);

  if (y < ends.s0)
    make_quad ((Input){ PLANE (src0) }, PLANE (dst0), tables, &layer0, y,
        borders.s0, flags);
  else if (y < ends.s1)
    make_quad ((Input){ PLANE (src1) }, PLANE (dst1), tables, &layer1,
        y - ends.s0, borders.s1, flags);
  else
    make_quad ((Input){ PLANE (src2) }, PLANE (dst2), tables, &layer2,
        y - ends.s1, borders.s2, flags);
}
