/* SPDX-License-Identifier: MIT */
/* Every step of TV-L1 but the iterations and the exposure. */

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

/* Where the centre of pixel @i of @to falls among @from pixels. */
INLINE real
source_position (whole i, int from, int to)
{
  whole inside = CLAMP (i, (whole) 0, (whole) (to - 1));
  real position = (to_real (inside) + 0.5f) * ((float) from / to) - 0.5f;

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

  real at_y = source_position (y, from_size.y, size.y);
  whole top = to_whole (at_y);
  Four down = shrink_weights (at_y - to_real (top), blur);

  FOR_EACH_X (column, pitch) {
    real at_x =
        source_position (column - APRON + LANE_INDEX, from_size.x, size.x);
    whole left = to_whole (at_x);
    Four across = shrink_weights (at_x - to_real (left), blur);
    Four weights = down;
    real sum = 0;

    REPEAT (j, 4) {
      sum += weights.a *
          weigh (across, picture_row (from, from_size, left - 1, top - 1 + j));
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

/* Resizes a flow linearly and multiplies it by @scale, or gives zeros without
 * @from. Writes @columns pixels of each row, and clears any @duals. */
__kernel void
tvl1_resample (__global const float *from, int2 from_size, float2 scale,
    OUT_PLANE (to), int2 size, int columns, __global StoredDuals *duals)
{
  int y = get_global_id (1);

  if (y >= size.y)
    return;

  real at_y = source_position (y, from_size.y, size.y);
  whole top = to_whole (at_y);
  whole bottom = MIN (top + 1, (whole) (from_size.y - 1));
  real t = at_y - to_real (top);

  FOR_EACH_X (x, columns) {
    __global float2 *out = ROW (float2, to, y) + x;
    pair flow = 0;

    if (from) {
      real at_x = source_position (x + LANE_INDEX, from_size.x, size.x);
      whole left = to_whole (at_x);
      real s = at_x - to_real (left);
      pair upper = flow_between (from, top * pitch_of (from_size) + left, s);
      pair lower = flow_between (from, bottom * pitch_of (from_size) + left, s);

      flow = make_pair (scale.x * (upper.even + t * (lower.even - upper.even)),
          scale.y * (upper.odd + t * (lower.odd - upper.odd)));
    }
    if (duals)
      duals[index_of (size, x, y)] = pack_duals (all_duals (0));

#ifdef VARIANT_CPU
    if (x + LANES <= columns) {
      store_float16 (out, flow);
    } else {
      float rest[2 * LANES];

      store_float16_private (rest, flow);
      for (int i = 0; i < columns - x; i++)
        out[i] = (float2) (rest[2 * i], rest[2 * i + 1]);
    }
#else
    *out = flow;
#endif
  }
}

/* Catmull-Rom interpolation along one axis: four taps from pixel @first on,
 * with the position @t of the way from the second to the third. */
typedef struct
{
  whole first;
  real t;
} Cubic;

INLINE Cubic
cubic_at (real position, int size)
{
  /* Further out, every tap is the edge pixel. */
  real shifted = CLAMP (position, (real) -1, (real) size) + 1.0f;
  whole next = to_whole (shifted);

  return (Cubic){ next - 2, shifted - to_real (next) };
}

INLINE real
tap_weight (Cubic cubic, int tap)
{
  real t = tap < 2 ? cubic.t : 1.0f - cubic.t;

  return tap == 1 || tap == 2 ? 1.0f + t * t * (1.5f * t - 2.5f)
                              : -0.5f * t * (1.0f - t) * (1.0f - t);
}

/* The tap's weight in the slope of the interpolating curve. */
INLINE real
tap_slope (Cubic cubic, int tap)
{
  real t = tap < 2 ? cubic.t : 1.0f - cubic.t;
  real slope = tap == 1 || tap == 2 ? t * (4.5f * t - 5.0f)
                                    : (1.0f - t) * (1.5f * t - 0.5f);

  return tap < 2 ? slope : -slope;
}

/* The weights with those of taps outside the picture moved onto its edge. */
INLINE Four
cubic_folded (Cubic cubic, int size)
{
  Four w = { tap_weight (cubic, 0), tap_weight (cubic, 1),
    tap_weight (cubic, 2), tap_weight (cubic, 3) };
  whole before = -cubic.first, after = cubic.first + 4 - size;
  real zero = 0;

  w.b += before > 0 ? w.a : zero;
  w.c += before > 1 ? w.b : zero;
  w.a = before > 0 ? zero : w.a;
  w.b = before > 1 ? zero : w.b;
  w.c += after > 0 ? w.d : zero;
  w.b += after > 1 ? w.c : zero;
  w.a += after > 2 ? w.b : zero;
  return (Four){ w.a, after > 2 ? zero : w.b, after > 1 ? zero : w.c,
    after > 0 ? zero : w.d };
}

typedef struct
{
  real value, gx, gy;
} Sample;

/* The picture and its centred differences, each interpolated. Both steps are
 * linear, so a window of 6 by 6 does without pictures of the gradient. */
INLINE Sample
sample_differences (__global const float *picture, int2 size, real x, real y)
{
  Cubic across = cubic_at (x, size.x), down = cubic_at (y, size.y);
  Four wx = cubic_folded (across, size.x), wy = cubic_folded (down, size.y);
  real sum = 0, gx = 0, gy = 0;

  /* The window a pixel to the left, and then a pixel to the right. */
  REPEAT (j, 8) {
    gx += (j < 4 ? -wy.a : wy.a) *
        weigh (wx,
            picture_row (picture, size, across.first + (j < 4 ? -1 : 1),
                down.first + j % 4));
    wy = advance (wy);
  }

  /* Each row is a tap, and is below one tap and above another. */
  REPEAT (j, 6) {
    real row = weigh (
        wx, picture_row (picture, size, across.first, down.first + j - 1));

    if (j >= 1 && j < 5)
      sum += wy.d * row;
    gy += ((j >= 2 ? wy.c : (real) 0) - (j < 4 ? wy.a : (real) 0)) * row;
    wy = advance (wy);
  }
  return (Sample){ sum, 0.5f * gx, 0.5f * gy };
}

/* The interpolated picture and its own slope. */
INLINE Sample
sample_slopes (__global const float *picture, int2 size, real x, real y)
{
  Cubic across = cubic_at (x, size.x), down = cubic_at (y, size.y);
  real t = across.t, sum = 0, gx = 0, gy = 0;

  REPEAT (j, 4) {
    Four p = picture_row (picture, size, across.first, down.first + j);
    /* The same curve in powers of t, which keeps no weights in registers. */
    real c1 = 0.5f * (p.c - p.a), c3 = 0.5f * (p.d - p.a) + 1.5f * (p.b - p.c);
    real c2 = p.c - p.b - c1 - c3;
    real value = p.b + t * (c1 + t * (c2 + t * c3));

    sum += tap_weight (down, j) * value;
    gx += tap_weight (down, j) * (c1 + t * (2.0f * c2 + 3.0f * t * c3));
    gy += tap_slope (down, j) * value;
  }
  return (Sample){ sum, gx, gy };
}

/* Pixels of the picture itself, and their centred differences. */
INLINE Sample
sample_pixels (__global const float *picture, int2 size, int x, int y)
{
  int pitch = picture_pitch (size), i = y * pitch + x + APRON;
  int up = y > 0 ? i - pitch : i, down = y < size.y - 1 ? i + pitch : i;

  return (Sample){ load_real (ELEMENT (float, picture, i)),
    0.5f *
        (load_real (ELEMENT (float, picture, i + 1)) -
            load_real (ELEMENT (float, picture, i - 1))),
    0.5f *
        (load_real (ELEMENT (float, picture, down)) -
            load_real (ELEMENT (float, picture, up))) };
}

/* The terms for a brightness error of @error at @flow. The offset has to suit
 * the gradient as it will be read back. */
INLINE StoredTerms
linearise (real error, real gx, real gy, real edge, pair flow)
{
  Terms terms = unpack_terms (pack_terms (((Terms){ gx, gy, 0, edge })));

  terms.offset = error - terms.gx * flow.even - terms.gy * flow.odd;
  return pack_terms (terms);
}

/* A slope of 20 grey levels a pixel halves the smoothing. */
#define EDGE_PER_LEVEL 0.05f

INLINE StoredTerms
refined_terms (Sample from, Sample to, whole inside, float2 exposure, pair flow)
{
  /* Motion boundaries tend to lie on the picture's edges. */
  real edge =
      1.0f + EDGE_PER_LEVEL * root (from.gx * from.gx + from.gy * from.gy);
  /* The gradient is the mean of both pictures'. A pixel that leaves the frame
   * gets none, and so just follows its neighbours. */
  real share = inside ? (real) 0.5f : (real) 0;

  return linearise (brightness_error (exposure, from.value, to.value),
      share * (to.gx + from.gx), share * (to.gy + from.gy), edge, flow);
}

#define WARP_PARAMETERS \
  __global const float *previous, __global const float *current, \
      __global const pair *flows, __global StoredTerms *terms, int2 size, \
      __global const float2 *exposure

INLINE void
warp (WARP_PARAMETERS, const bool refined)
{
  int y = get_global_id (1);

  if (y >= size.y)
    return;

  FOR_EACH_X (x, size.x) {
    uint index = index_of (size, x, y);
    pair flow = flows[index];
    real at_x = to_real (x + LANE_INDEX) + flow.even,
         at_y = (float) y + flow.odd;
    Sample to = refined ? sample_slopes (current, size, at_x, at_y)
                        : sample_differences (current, size, at_x, at_y);
    Sample from = sample_pixels (previous, size, x, y);
    whole inside = IS_INSIDE (at_x, at_y, size);

    terms[index] = refined
        ? refined_terms (from, to, inside, *exposure, flow)
        : linearise (to.value - from.value, to.gx, to.gy, 1, flow);
  }
}

/* Two kernels, so that neither pays for the other's registers. */
__kernel void
tvl1_warp_classic (WARP_PARAMETERS)
{
  warp (previous, current, flows, terms, size, exposure, false);
}

__kernel void
tvl1_warp_refined (WARP_PARAMETERS)
{
  warp (previous, current, flows, terms, size, exposure, true);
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

/* Inserts each value into a sorted list of the lower half. Where the loop is
 * unrolled, the steps that can no longer reach the median drop out. */
INLINE real
median_at (__global const float *flow, int2 size, int i, int y, const int side)
{
  const int radius = side / 2, middle = side * side / 2;
  bool inside = i >= 2 * radius && i + LANES + 2 * radius <= 2 * size.x;
  real sorted[13];

#pragma unroll
  for (int j = 0; j <= middle; j++)
    sorted[j] = INFINITY;

#pragma unroll
  for (int k = 0; k < side * side; k++) {
    int row = CLAMP (y + k / side - radius, 0, size.y - 1);
    real value = flow_floats (flow, 2 * row * pitch_of (size),
        i + 2 * (k % side - radius), size.x, inside);

#pragma unroll
    for (int j = middle; j > 0; j--)
      sorted[j] = MAX (MIN (sorted[j], value), sorted[j - 1]);
    sorted[0] = MIN (sorted[0], value);
  }
  return sorted[middle];
}

/* Filters both components alike, as a row of floats. @side is 3 or 5. */
__kernel void
tvl1_median (__global const float *from, __global real *to, int2 size, int side)
{
  int y = get_global_id (1), floats = 2 * pitch_of (size);

  if (y >= size.y)
    return;

  FOR_EACH_X (i, floats) {
    to[(y * floats + i) / LANES] = side == 3 ? median_at (from, size, i, y, 3)
                                             : median_at (from, size, i, y, 5);
  }
}
