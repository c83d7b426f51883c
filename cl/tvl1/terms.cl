/* SPDX-License-Identifier: MIT */
/* The data term of TV-L1: what is compared between the pictures, and its
 * linear form around the flow so far. */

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

__kernel void
tvl1_warp_classic (__global const float *previous,
    __global const float *current, __global const pair *flows,
    __global ClassicTerms *terms, int2 size)
{
  int y = get_global_id (1);

  if (y >= size.y)
    return;

  FOR_EACH_X (x, size.x) {
    uint index = index_of (size, x, y);
    pair flow = flows[index];
    Sample to = sample_differences (current, size,
        to_real (x + LANE_INDEX) + flow.even, (float) y + flow.odd);
    real from = load_real (
        ELEMENT (float, previous, y *picture_pitch (size) + x + APRON));
    real offset = to.value - from - to.gx * flow.even - to.gy * flow.odd;

    terms[index] = pack_classic (to.gx, to.gy, offset);
  }
}

/* The other presets compare each pixel's detail: its difference from the mean
 * of the window around it, over the window's standard deviation. A detail
 * picture is laid out as any other, but in shorts. */
#define WINDOW_RADIUS 2
#define WINDOW_SIDE (2 * WINDOW_RADIUS + 1)
/* One standard deviation counts as this many grey levels, under which a lambda
 * has about the effect that it has on an ordinary picture. */
#define DETAIL_CONTRAST 6.0f
#define DETAIL_STEPS 1024.0f

/* What is added to a window's variance, so that noise, which includes that of
 * rounding, stays far below full contrast. */
INLINE float
least_variance (float noise)
{
  return 1 + 49 * noise * noise;
}

/* Noise also draws a match towards half pixels, where interpolation calms it
 * most. Smoothing by [blur, 1 - 2 blur, blur] evens that out. */
INLINE float
noise_blur (float noise)
{
  return MIN (0.1f * noise * noise, 0.25f);
}

/* Sums along one row of a window, of pixels less mid-grey. */
typedef struct
{
  real sum, squares, smoothed;
} RowSums;

INLINE RowSums
sum_row (__global const float *picture, int2 size, int x, int y, float blur)
{
  __global const float *p = ELEMENT (float, picture,
      CLAMP (y, 0, size.y - 1) * picture_pitch (size) + x + APRON);
  real a = load_real (p - 2) - 128, b = load_real (p - 1) - 128,
       c = load_real (p) - 128, d = load_real (p + 1) - 128,
       e = load_real (p + 2) - 128;

  return (RowSums){ a + b + c + d + e, a * a + b * b + c * c + d * d + e * e,
    c + blur * (b + d - 2 * c) };
}

/* In standard deviations, from the window's rows @a to @e. */
INLINE real
detail_of (RowSums a, RowSums b, RowSums c, RowSums d, RowSums e, float noise)
{
  const float share = 1.0f / (WINDOW_SIDE * WINDOW_SIDE);
  real mean = share * (a.sum + b.sum + c.sum + d.sum + e.sum);
  real variance =
      share * (a.squares + b.squares + c.squares + d.squares + e.squares) -
      mean * mean;
  real smoothed = c.smoothed +
      noise_blur (noise) * (b.smoothed + d.smoothed - 2 * c.smoothed);

  return (smoothed - mean) *
      reciprocal (root (variance + least_variance (noise)));
}

/* Makes the detail of @previous, and after it that of @current. At a cut there
 * is none, so the flow stays at zero. @noise_share is how much of the noise is
 * left on this level. A work-item goes down BAND rows. */
__kernel void
tvl1_detail (__global const float *previous, __global const float *current,
    int2 size, __global const ClvSurvey *survey, float noise_share,
    __global narrow *details)
{
  int first = BAND * (get_global_id (1) / 2), later = get_global_id (1) % 2;
  int pitch = picture_pitch (size);
  __global const float *picture = later ? current : previous;
  float noise = noise_share * survey->noise, blur = noise_blur (noise);
  float gain = survey->cut ? 0 : DETAIL_CONTRAST * DETAIL_STEPS;

  FOR_EACH_X (column, pitch) {
    /* The aprons are read, so they need some value. */
    int x = CLAMP (column - APRON, 0, pitch_of (size) - LANES);
    RowSums a = { gain, gain, gain }, b = a, c = a, d = a;

    /* The first four steps only fill the window. */
    for (int y = first - 4; y < MIN (first + BAND, size.y); y++) {
      RowSums e = sum_row (picture, size, x, y + 2, blur);

      if (y >= first)
        details[((later * size.y + y) * pitch + column) / LANES] =
            to_narrow (to_whole (gain * detail_of (a, b, c, d, e, noise)));
      a = b;
      b = c;
      c = d;
      d = e;
    }
  }
}

/* The four shorts from @index on, for each lane. */
INLINE Four
gather_details (__global const short *from, whole index)
{
#ifdef VARIANT_CPU
#define LANE(i) load_lane (__global, ulong, from + (uint) index.s##i)
  /* In this order the shuffles stay within 128-bit halves. */
  int8 p = as_int8 ((ulong4) (LANE (0), LANE (1), LANE (4), LANE (5)));
  int8 q = as_int8 ((ulong4) (LANE (2), LANE (3), LANE (6), LANE (7)));
  int8 ab = (int16) (p, q).s028a46ce, cd = (int16) (p, q).s139b57df;

  return (Four){ to_real (ab << 16 >> 16), to_real (ab >> 16),
    to_real (cd << 16 >> 16), to_real (cd >> 16) };
#else
  __global const short *p = ELEMENT (short, from, index);

  return (Four){ p[0], p[1], p[2], p[3] };
#endif
}

/* The interpolated detail and its own slope. */
INLINE Sample
sample_slopes (__global const short *details, int2 size, real x, real y)
{
  Cubic across = cubic_at (x, size.x), down = cubic_at (y, size.y);
  real t = across.t, sum = 0, gx = 0, gy = 0;

  REPEAT (j, 4) {
    whole row = CLAMP (down.first + j, (whole) 0, (whole) (size.y - 1));
    Four p = gather_details (
        details, row * picture_pitch (size) + across.first + APRON);

    /* The aprons of a detail picture do not repeat its edge, and a position
     * that counts reaches one pixel into them. */
    p.a = across.first < 0 ? p.b : p.a;
    p.d = across.first > size.x - 4 ? p.c : p.d;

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

/* Whole pixels of a detail picture, with their centred differences. */
INLINE Sample
sample_pixels (__global const short *details, int here, int above, int below)
{
  real left = load_narrow (ELEMENT (short, details, here - 1));
  real right = load_narrow (ELEMENT (short, details, here + 1));
  real up = load_narrow (ELEMENT (short, details, above));
  real down = load_narrow (ELEMENT (short, details, below));

  return (Sample){ load_narrow (ELEMENT (short, details, here)),
    0.5f * (right - left), 0.5f * (down - up) };
}

/* Whether a position is clear of the @border outermost pixels, whose windows
 * show the picture's edge as a detail that never moves. The bounds are just off
 * the half pixel, where a halved match lands and rounding would decide. */
INLINE whole
is_interior (real x, real y, int2 size, int border)
{
  float margin = border - 0.49f;

  return x > margin && x < size.x - 1 - margin && y > margin &&
      y < size.y - 1 - margin;
}

/* The weight of a pixel's data term, from 0.3 to 1. It is low where the two
 * gradients differ, as they do where the pixel is hidden, burnt out in one
 * picture, or only noise. */
INLINE real
agreement (Sample from, Sample to)
{
  real product = from.gx * to.gx + from.gy * to.gy;
  real squares =
      from.gx * from.gx + from.gy * from.gy + to.gx * to.gx + to.gy * to.gy;

  return 0.3f + 1.4f * MAX (product, (real) 0) * reciprocal (squares + 1.0f);
}

/* Motion boundaries tend to lie on the picture's edges, so the smoothing from
 * one pixel to the next is weighted by 1 / (1 + (step / 7)²) for their step in
 * grey. Gives that as the four bits that unpack_refined() reads. */
INLINE whole
smoothing_bits (__global const float *picture, int here, int next)
{
  real step = load_real (ELEMENT (float, picture, next)) -
      load_real (ELEMENT (float, picture, here));

  /* Stopping at 4 sixteenths keeps single pixels from breaking loose. */
  return to_whole (
      MAX (16 * 7 * reciprocal (root (49 + step * step)), (real) 4) - 0.5f);
}

/* The terms for a data term of @error at @flow. The offset has to suit the
 * gradient as it will be read back. */
INLINE RefinedTerms
linearise (real error, real gx, real gy, whole smoothing, pair flow)
{
  Terms read = unpack_floats (pack_refined (gx, gy, error));
  real offset = error - read.gx * flow.even - read.gy * flow.odd;

  return pack_refined (
      gx, gy, as_real (((as_whole (offset) + 128) & ~255) | smoothing));
}

__kernel void
tvl1_warp_refined (__global const float *previous,
    __global const short *details, __global const pair *flows,
    __global RefinedTerms *terms, int2 size, int border)
{
  int y = get_global_id (1), pitch = picture_pitch (size);

  if (y >= size.y)
    return;

  FOR_EACH_X (x, size.x) {
    uint index = index_of (size, x, y);
    pair flow = flows[index];
    real at_x = to_real (x + LANE_INDEX) + flow.even,
         at_y = (float) y + flow.odd;
    whole counts = is_interior (to_real (x + LANE_INDEX), y, size, border) &&
        is_interior (at_x, at_y, size, border);
    Sample to = sample_slopes (details + pitch * size.y, size, at_x, at_y);
    int here = y * pitch + x + APRON, above = y > 0 ? here - pitch : here,
        below = y < size.y - 1 ? here + pitch : here;
    Sample from = sample_pixels (details, here, above, below);
    whole smoothing = smoothing_bits (previous, here, here + 1) |
        smoothing_bits (previous, here, below) << 4;
    /* A pixel without a data term just follows its neighbours. */
    real weight = counts ? agreement (from, to) * (1 / DETAIL_STEPS) : (real) 0;

    /* The mean of both gradients holds over a longer step than either. */
    terms[index] = linearise (weight * (to.value - from.value),
        0.5f * weight * (to.gx + from.gx), 0.5f * weight * (to.gy + from.gy),
        smoothing, flow);
  }
}
