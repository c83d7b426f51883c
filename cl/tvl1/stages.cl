/* SPDX-License-Identifier: MIT */
/* The steps of TV-L1 that resize and filter: pyramids, resampled flows and the
 * median. */
#include "cl/match/survey.h"

/* Four values in a row, or their weights. */
typedef struct
{
  real a, b, c, d;
} Four;

INLINE real
weigh (Four weights, Four values)
{
  return weights.a * values.a + weights.b * values.b + weights.c * values.c +
      weights.d * values.d;
}

/* Brings the next weight to the front, which a loop cannot do by an index. */
INLINE Four
advance (Four weights)
{
  return (Four){ weights.b, weights.c, weights.d, weights.a };
}

/* The four floats from @index on, for each lane. */
INLINE Four
gather (__global const float *from, whole index)
{
#ifdef VARIANT_CPU
  float8 p =
      (float8) (load_float4 (from + index.s0), load_float4 (from + index.s4));
  float8 q =
      (float8) (load_float4 (from + index.s1), load_float4 (from + index.s5));
  float8 r =
      (float8) (load_float4 (from + index.s2), load_float4 (from + index.s6));
  float8 s =
      (float8) (load_float4 (from + index.s3), load_float4 (from + index.s7));
  float16 pq = (float16) (p, q).s08194c5d2a3b6e7f;
  float16 rs = (float16) (r, s).s08194c5d2a3b6e7f;
  float16 low = (float16) (pq.lo, rs.lo).s018945cd23ab67ef;
  float16 high = (float16) (pq.hi, rs.hi).s018945cd23ab67ef;

  return (Four){ low.lo, low.hi, high.lo, high.hi };
#else
  __global const Four *p = (__global const Four *) ELEMENT (float, from, index);

  return (Four){ p->a, p->b, p->c, p->d };
#endif
}

/* Pixels @x to @x + 3 of row @y, or of the nearest row there is. */
INLINE Four
picture_row (__global const float *picture, int2 size, whole x, whole y)
{
  whole row = CLAMP (y, (whole) 0, (whole) (size.y - 1));

  return gather (picture, row * picture_pitch (size) + x + APRON);
}

/* The same within one row. Halving a picture, which is the usual case, has the
 * lanes two pixels apart and needs no gather. */
INLINE Four
shrunk_row (__global const float *picture, int2 size, whole x, whole y)
{
#ifdef VARIANT_CPU
  ulong4 uneven = as_ulong4 (x - x.s0 - 2 * LANE_INDEX);

  if (!(uneven.x | uneven.y | uneven.z | uneven.w)) {
    __global const float *p = picture + APRON + x.s0 +
        CLAMP (y.s0, 0, size.y - 1) * picture_pitch (size);
    float16 ab = load_float16 (p), cd = load_float16 (p + 2);

    return (Four){ ab.even, ab.odd, cd.even, cd.odd };
  }
#endif
  return picture_row (picture, size, x, y);
}

/* Where the centre of pixel @i of @to falls among @from pixels, of which the
 * @to pixels cover the first @extent. */
INLINE real
source_position (whole i, int from, float extent, int to)
{
  whole inside = CLAMP (i, (whole) 0, (whole) (to - 1));
  real position = (to_real (inside) + 0.5f) * (extent / to) - 0.5f;

  return CLAMP (position, (real) 0, (real) (from - 1));
}

__kernel void
tvl1_import (IN_PLANE (luma), __global real *picture, int2 size)
{
  int y = get_global_id (1), pitch = picture_pitch (size);

  if (y >= size.y)
    return;

  __global const uchar *in = ROW (const uchar, luma, y);

  FOR_EACH_X (column, pitch) {
    __global real *out = picture + (y * pitch + column) / LANES;
    int x = column - APRON;

#ifdef VARIANT_CPU
    if (x >= 0 && x + LANES <= size.x) {
      *out = to_real (load_uchar8 (in + x));
      continue;
    }
#endif
    for (int i = 0; i < LANES; i++)
      ((__global float *) out)[i] = in[clamp (x + i, 0, size.x - 1)];
  }
}

/* The way back, for the rare frame whose settings need the picture again. */
__kernel void
tvl1_export (__global const float *picture, int2 size, OUT_PLANE (luma))
{
  int x = get_global_id (0), y = get_global_id (1);

  if (x < size.x && y < size.y)
    ROW (uchar, luma, y)[x] = picture[y * picture_pitch (size) + x + APRON];
}

/* Linear interpolation at @t of pixels smoothed by [blur, 1 - 2 blur, blur]. */
INLINE Four
shrink_weights (real t, float blur)
{
  float centre = 1 - 2 * blur;
  real s = 1.0f - t;
  real b = s * centre + t * blur, c = s * blur + t * centre;

  return (Four){ s * blur, b, c, t * blur };
}

__kernel void
tvl1_shrink (__global const float *from, int2 from_size, __global real *to,
    int2 size, float blur)
{
  int y = get_global_id (1), pitch = picture_pitch (size);

  if (y >= size.y)
    return;

  real at_y = source_position (y, from_size.y, from_size.y, size.y);
  whole top = to_whole (at_y);
  Four down = shrink_weights (at_y - to_real (top), blur);

  FOR_EACH_X (column, pitch) {
    real at_x = source_position (
        column - APRON + LANE_INDEX, from_size.x, from_size.x, size.x);
    whole left = to_whole (at_x);
    Four across = shrink_weights (at_x - to_real (left), blur);
    Four weights = down;
    real sum = 0;

    REPEAT (j, 4) {
      sum += weights.a *
          weigh (across, shrunk_row (from, from_size, left - 1, top - 1 + j));
      weights = advance (weights);
    }
    to[(y * pitch + column) / LANES] = sum;
  }
}

/* The flow at @t of the way from pixel @index to the next. Where @t is 0 the
 * next need hold no number. */
INLINE pair
flow_between (__global const float *flow, whole index, real t)
{
  Four f = gather (flow, 2 * index);

  return make_pair (t > 0.0f ? f.a + t * (f.c - f.a) : f.a,
      t > 0.0f ? f.b + t * (f.d - f.b) : f.b);
}

INLINE void
store_flow (__global float2 *out, pair flow, int room)
{
#ifdef VARIANT_CPU
  float rest[2 * LANES];

  if (room >= LANES) {
    store_float16 (out, flow);
    return;
  }
  store_float16_private (rest, flow);
  for (int i = 0; i < room; i++)
    out[i] = (float2) (rest[2 * i], rest[2 * i + 1]);
#else
  *out = flow;
#endif
}

/* Resizes a flow linearly and multiplies it by @scale. Gives zeros without
 * @from, or if there is a @survey and it found a cut. Writes @columns pixels of
 * each row. A work-item goes down BAND rows, which
 * mostly lie between the same rows of @from. */
__kernel void
tvl1_resample (__global const float *from, int2 from_size, float2 extent,
    float2 scale, __global const ClvSurvey *survey, OUT_PLANE (to), int2 size,
    int columns)
{
  int first = BAND * get_global_id (1), pitch = pitch_of (from_size);
  bool zeros = !from || (survey && survey->cut);

  FOR_EACH_X (x, columns) {
    real at_x = source_position (x + LANE_INDEX, from_size.x, extent.x, size.x);
    whole left = to_whole (at_x);
    real s = at_x - to_real (left);
    pair upper = 0, lower = 0;
    int top = -2;

    for (int y = first; y < MIN (first + BAND, size.y); y++) {
      float at_y = (y + 0.5f) * (extent.y / size.y) - 0.5f;

      at_y = CLAMP (at_y, 0.0f, (float) (from_size.y - 1));
      if (!zeros && (int) at_y != top) {
        bool next = (int) at_y == top + 1;

        top = (int) at_y;
        upper = next ? lower : flow_between (from, top * pitch + left, s);
        lower = flow_between (
            from, MIN (top + 1, from_size.y - 1) * pitch + left, s);
      }
      store_flow (ROW (float2, to, y) + x,
          make_pair (scale.x, scale.y) *
              (upper + (at_y - top) * (lower - upper)),
          columns - x);
    }
  }
}

/* LANES floats of the row of flow at @start, from its float @i on. Beyond the
 * row's ends, its end pixels repeat. */
INLINE real
flow_floats (
    __global const float *flow, int start, int i, int width, bool inside)
{
#ifdef VARIANT_CPU
  __global const float *row = flow + start;

  if (inside)
    return load_real (row + i);

  int8 at = i + LANE_INDEX;

  at = 2 * CLAMP (at >> 1, (int8) 0, (int8) (width - 1)) + (at & 1);
  return (real) (row[at.s0], row[at.s1], row[at.s2], row[at.s3], row[at.s4],
      row[at.s5], row[at.s6], row[at.s7]);
#else
  return *ELEMENT (
      float, flow, start + clamp (i, i & 1, 2 * width - 2 + (i & 1)));
#endif
}

/* Whether the lanes from float @i on are @radius pixels from the row's ends.
 * Only vectors have anything to gain from that. */
INLINE bool
is_clear_of_ends (int i, int width, int radius)
{
  return LANES > 1 && i >= 2 * radius && i + LANES + 2 * radius <= 2 * width;
}

/* Three values in order. */
typedef struct
{
  real low, middle, high;
} Sorted;

INLINE real
middle_of (real a, real b, real c)
{
  return MAX (MIN (a, b), MIN (MAX (a, b), c));
}

INLINE Sorted
sort_row (__global const float *flow, int2 size, int i, int y, bool inside)
{
  int start = 2 * CLAMP (y, 0, size.y - 1) * pitch_of (size);
  real a = flow_floats (flow, start, i - 2, size.x, inside);
  real b = flow_floats (flow, start, i, size.x, inside);
  real c = flow_floats (flow, start, i + 2, size.x, inside);

  return (
      Sorted){ MIN (MIN (a, b), c), middle_of (a, b, c), MAX (MAX (a, b), c) };
}

/* The medians filter both components alike, as rows of floats. In this one, a
 * work-item goes down BAND rows and sorts each once for three medians. */
__kernel void
tvl1_median3 (__global const float *from, __global real *to, int2 size)
{
  int first = BAND * get_global_id (1), floats = 2 * pitch_of (size);

  FOR_EACH_X (i, floats) {
    bool inside = is_clear_of_ends (i, size.x, 1);
    Sorted a = sort_row (from, size, i, first - 1, inside);
    Sorted b = sort_row (from, size, i, first, inside);

    for (int y = first; y < MIN (first + BAND, size.y); y++) {
      Sorted c = sort_row (from, size, i, y + 1, inside);

      to[(y * floats + i) / LANES] = middle_of (MAX (MAX (a.low, b.low), c.low),
          middle_of (a.middle, b.middle, c.middle),
          MIN (MIN (a.high, b.high), c.high));
      a = b;
      b = c;
    }
  }
}

/* Inserts each of 25 values into a sorted list of the lower half. Where the
 * loop is unrolled, the steps that can no longer reach the median drop out. */
__kernel void
tvl1_median5 (__global const float *from, __global real *to, int2 size)
{
  int y = get_global_id (1), floats = 2 * pitch_of (size);

  if (y >= size.y)
    return;

  FOR_EACH_X (i, floats) {
    bool inside = is_clear_of_ends (i, size.x, 2);
    real sorted[13];

#pragma unroll
    for (int j = 0; j < 13; j++)
      sorted[j] = INFINITY;

#pragma unroll
    for (int k = 0; k < 25; k++) {
      int row = CLAMP (y + k / 5 - 2, 0, size.y - 1);
      real value =
          flow_floats (from, row * floats, i + 2 * (k % 5 - 2), size.x, inside);

#pragma unroll
      for (int j = 12; j > 0; j--)
        sorted[j] = MAX (MIN (sorted[j], value), sorted[j - 1]);
      sorted[0] = MIN (sorted[0], value);
    }
    to[(y * floats + i) / LANES] = sorted[12];
  }
}
