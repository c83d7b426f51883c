/* SPDX-License-Identifier: MIT */
/* Keeps the model on the scene while the camera moves. A matrix, by rows, leads
 * from the picture to the model as it was. */
#include "cl/detect/lanes.cl"

INLINE float2
project (float16 m, float2 at)
{
  return (m.s03 * at.x + m.s14 * at.y + m.s25) /
      (m.s6 * at.x + m.s7 * at.y + m.s8);
}

/* Whether the model has pixels from @before before @at to @after after it. */
INLINE bool
is_in_model (ClvGrid grid, float2 at, int before, int after)
{
  return at.x >= before - CLV_MODEL_MARGIN &&
      at.y >= before - CLV_MODEL_MARGIN &&
      at.x < grid.width + CLV_MODEL_MARGIN - after &&
      at.y < grid.height + CLV_MODEL_MARGIN - after;
}

/* The pixel before a point of the model, without a call to floor(). */
INLINE int2
round_down (float2 at)
{
  return (int2) ((int) (at.x + CLV_MODEL_MARGIN),
             (int) (at.y + CLV_MODEL_MARGIN)) -
      CLV_MODEL_MARGIN;
}

INLINE float
sum_square (__global const float *p, int stride)
{
  return (p[0] + p[1]) + (p[stride] + p[stride + 1]);
}

/* Pixels of a thumbnail: their gradient, and 1 where that is known. */
typedef struct
{
  Floats x, y, known;
} Gradients;

/* The two thumbnails, in their order in memory. */
enum
{
  SEEN,
  MODELLED,
};

#define THUMB_INDEX(plane, x, y) \
  ((CLV_THUMB_ROWS (grid) * (plane) + (y)) * CLV_THUMB_STRIDE + (x))

/* A CPU has a plane for each of the three, and a GPU one vector for all. */
#ifdef VARIANT_CPU

INLINE void
store_gradient (__global float *thumbs, ClvGrid grid, int which, int x, int y,
    float3 gradient)
{
  thumbs[THUMB_INDEX (3 * which, x, y)] = gradient.x;
  thumbs[THUMB_INDEX (3 * which + 1, x, y)] = gradient.y;
  thumbs[THUMB_INDEX (3 * which + 2, x, y)] = gradient.z;
}

INLINE Gradients
load_gradients (
    __global const float *thumbs, ClvGrid grid, int which, int x, int y)
{
  return (Gradients){ load_floats (thumbs + THUMB_INDEX (3 * which, x, y)),
    load_floats (thumbs + THUMB_INDEX (3 * which + 1, x, y)),
    load_floats (thumbs + THUMB_INDEX (3 * which + 2, x, y)) };
}

#else

INLINE void
store_gradient (__global float *thumbs, ClvGrid grid, int which, int x, int y,
    float3 gradient)
{
  *AT (float4, thumbs, THUMB_INDEX (which, x, y)) = (float4) (gradient, 0);
}

INLINE Gradients
load_gradients (
    __global const float *thumbs, ClvGrid grid, int which, int x, int y)
{
  float4 pixel = *AT (float4, thumbs, THUMB_INDEX (which, x, y));

  return (Gradients){ pixel.x, pixel.y, pixel.z };
}

#endif

#define GRADIENT_STEP CLV_THUMB_SCALE

INLINE float3
find_gradient (__global const float *p, int stride)
{
  return (float3) (sum_square (p + GRADIENT_STEP, stride) -
          sum_square (p - GRADIENT_STEP, stride),
      sum_square (p + GRADIENT_STEP * stride, stride) -
          sum_square (p - GRADIENT_STEP * stride, stride),
      1);
}

/* The model's thumbnail starts CLV_SEARCH_REACH before the picture's. */
__kernel void
detect_make_thumbnails (__global const float *picture,
    __global const float *model, __global float *thumbs, ClvGrid grid,
    float16 matrix)
{
  int x = get_global_id (0), y = get_global_id (1);

  if (x >= CLV_THUMB_STRIDE || y >= CLV_THUMB_ROWS (grid))
    return;

  int2 pixel = (int2) (x, y) * CLV_THUMB_SCALE + 1;
  float2 at = project (matrix,
      convert_float2 (pixel - CLV_SEARCH_REACH * CLV_THUMB_SCALE) + 0.5f);
  float3 seen = 0, known = 0;

  if (x > 0 && y > 0 && pixel.x + GRADIENT_STEP + 1 < grid.width &&
      pixel.y + GRADIENT_STEP + 1 < grid.height)
    seen = find_gradient (
        picture + CLV_GRID_INDEX (grid, 0, pixel.x, pixel.y), grid.width);
  if (is_in_model (grid, at, GRADIENT_STEP, GRADIENT_STEP + 2)) {
    pixel = round_down (at);
    if (model[CLV_MODEL_INDEX (grid, CLV_AGE, pixel.x, pixel.y)] > 0)
      known = find_gradient (
          model + CLV_MODEL_INDEX (grid, CLV_MEAN_Y, pixel.x, pixel.y),
          CLV_MODEL_WIDTH (grid));
  }
  store_gradient (thumbs, grid, SEEN, x, y, seen);
  store_gradient (thumbs, grid, MODELLED, x, y, known);
}

/* For one shift and one band: by how much the two gradients differ, and how
 * large they are. */
__kernel void
detect_compare_shifts (
    __global const float *thumbs, __global float2 *sums, ClvGrid grid)
{
  int shift = get_global_id (0), band = get_global_id (1);
  int dx = shift % CLV_SEARCH_SIDE, dy = shift / CLV_SEARCH_SIDE;
  Floats difference = 0, size = 0;

  if (dy >= CLV_SEARCH_SIDE || band >= CLV_SEARCH_BANDS)
    return;

  for (int y = band; y < grid.height / CLV_THUMB_SCALE; y += CLV_SEARCH_BANDS) {
    for (int x = 0; x < grid.width / CLV_THUMB_SCALE; x += LANES) {
      Gradients seen = load_gradients (thumbs, grid, SEEN, x, y);
      Gradients known = load_gradients (thumbs, grid, MODELLED, x + dx, y + dy);
      Floats weight = seen.known * known.known;

      difference += weight * magnitude (seen.x - known.x);
      difference += weight * magnitude (seen.y - known.y);
      size += weight * (magnitude (seen.x) + magnitude (known.x));
      size += weight * (magnitude (seen.y) + magnitude (known.y));
    }
  }
  sums[shift * CLV_SEARCH_BANDS + band] =
      (float2) (sum_lanes (difference), sum_lanes (size));
}

INLINE float4
catmull_rom (float t)
{
  return (((float4) (-0.5f, 1.5f, -1.5f, 0.5f) * t +
              (float4) (1, -2.5f, 2, -0.5f)) *
                 t +
             (float4) (-0.5f, 0, 0.5f, 0)) *
      t +
      (float4) (0, 1, 0, 0);
}

INLINE float4
load_four (__global const float *array, int i)
{
  return load_square (array, i, 2);
}

INLINE float
weigh (float4 values, float4 weights)
{
  float4 products = values * weights;

  return (products.x + products.z) + (products.y + products.w);
}

/* Copies one pixel of the model from a point of the old one, unless that has
 * never been seen. The intensity is interpolated by a cubic, because it would
 * soon be blurred. Ages mix as their reciprocals, which are like variances. */
INLINE bool
resample (__global const float *old, __global float *model, int pixel,
    ClvGrid grid, float2 at)
{
  int stride = CLV_MODEL_WIDTH (grid), size = stride * CLV_MODEL_HEIGHT (grid);
  int2 corner = round_down (at);
  float2 t = at - (float2) (corner.x, corner.y);
  float4 linear = (float4) (1 - t.x, t.x, 1 - t.x, t.x) *
      (float4) (1 - t.y, 1 - t.y, t.y, t.y);
  int i = CLV_MODEL_INDEX (grid, 0, corner.x, corner.y);
  float age = 1 /
          weigh (1 / (load_square (old, i + CLV_AGE * size, stride) + UNSEEN),
              linear) -
      UNSEEN;

  if (age < UNSEEN)
    return false;

  float4 down = catmull_rom (t.y);
  float mean = weigh (down.x * load_four (old, i - stride - 1) +
          down.y * load_four (old, i - 1) +
          down.z * load_four (old, i + stride - 1) +
          down.w * load_four (old, i + 2 * stride - 1),
      catmull_rom (t.x));

  *AT (float, model, pixel + CLV_MEAN_Y * size) = MAX (mean, 0.0f);
  REPEAT (k, CLV_AGE - CLV_MEAN_U) {
    int plane = (CLV_MEAN_U + k) * size;

    *AT (float, model, pixel + plane) =
        weigh (load_square (old, i + plane, stride), linear);
  }
  *AT (float, model, pixel + CLV_AGE * size) = age;
  return true;
}

/* Makes a new model, with its margin. What the @old one, which may be NULL, has
 * not seen starts from the nearest pixel of the picture. */
__kernel void
detect_follow (__global const float *picture, __global const float *old,
    __global float *model, ClvGrid grid, float16 matrix)
{
  int y = (int) get_global_id (1) - CLV_MODEL_MARGIN;
  int size = CLV_MODEL_WIDTH (grid) * CLV_MODEL_HEIGHT (grid);

  if (y >= grid.height + CLV_MODEL_MARGIN)
    return;

  FOR_SINGLE_COLUMNS (column, CLV_MODEL_WIDTH (grid)) {
    int x = column - CLV_MODEL_MARGIN;
    int pixel = CLV_MODEL_INDEX (grid, 0, x, y);
    float2 at = project (matrix, (float2) (x, y));
    bool is_seen = old && is_in_model (grid, at, 1, 3) &&
        resample (old, model, pixel, grid, at);

    for (int plane = 0; !is_seen && plane < CLV_MODEL_PLANES; plane++) {
      *AT (float, model, pixel + plane * size) = plane > CLV_RECENT_Y
          ? 0
          : *AT (float, picture,
                CLV_GRID_INDEX (grid, plane % CLV_RECENT_Y,
                    CLAMP (x, 0, grid.width - 1),
                    CLAMP (y, 0, grid.height - 1)));
    }
  }
}
