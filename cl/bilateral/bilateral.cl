/* SPDX-License-Identifier: MIT */
/* The bilateral filter's arithmetic, on CHANNELS channels. A traversal follows
 * it in the program. */

typedef struct
{
  /* Four bits for each distance from the centre: how far the disc of taps
   * reaches along the other axis there. */
  uint2 extents;
  int radius;
  /* A tap weighs 2^-((color_scale * colour distance)² + space_scale * r²). */
  float color_scale;
  float space_scale;
} Window;

INLINE int
window_extent (Window window, int distance)
{
  uint index = abs (distance);
  uint eight = index < 8 ? window.extents.x : window.extents.y;

  return (int) (eight >> 4 * (index % 8)) & 15;
}

/* reflect101() without a branch or a division: the distance to the nearest
 * multiple of @period.x, whose reciprocal is @period.y. */
INLINE int
fold (float i, float2 period)
{
  const float rounder = 0x1.8p23f;
  float turns = (i * period.y + rounder) - rounder;

  return (int) fabs (i - turns * period.x);
}

/* power() is 2^((x - LOG_ONE) / LOG_UNIT), times a constant. */
#ifdef VARIANT_CPU

typedef float8 Real;

#define LOG_UNIT 0x1p23f
#define ROOT_LOG_UNIT 2896.3094f
#define LOG_ONE (127 * LOG_UNIT)
#define divide(a, b) ((a) / (b))

/* Read as a float, an integer is a power of two joined by straight lines. Two
 * such curves half an octave apart sum to within 0.75% of the true one, which
 * cannot move a mean of bytes by a whole level. The floor of 2^-63 keeps slow
 * denormals away. */
INLINE Real
power (Real x)
{
  int8 bits = convert_int8 (MAX (x, (Real) (64 * LOG_UNIT)));

  return as_float8 (bits + (1 << 22)) * M_SQRT1_2_F + as_float8 (bits);
}

INLINE Real
magnitude (Real x)
{
  return as_float8 (as_int8 (x) & INT_MAX);
}

#else

typedef float Real;

#define LOG_UNIT 1.0f
#define ROOT_LOG_UNIT 1.0f
#define LOG_ONE 0.0f
#define magnitude fabs
#define divide native_divide

INLINE Real
power (Real x)
{
#ifdef __NV_CL_C_VERSION
  /* NVIDIA's native_exp2() spends three more instructions on denormals. */
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return native_exp2 (x);
#endif
}

#endif

/* Samples times sample_scale(), which saves a multiplication in every tap.
 * Not a struct to pass and assign: in unrolled loops, Mesa 25.0 drops stores
 * that only a struct's copy reads. */
typedef Real Pixel[CHANNELS];

/* Sums differences from the centre, so that a flat picture stays exact. */
typedef struct
{
  Pixel centre;
  Pixel differences;
  Real weight;
} Mean;

INLINE float
sample_scale (Window window)
{
  return window.color_scale * ROOT_LOG_UNIT;
}

/* The logarithm of a tap's weight by its place alone. */
INLINE float
nearness (Window window, float dx, float dy)
{
  return LOG_ONE - (dx * dx + dy * dy) * (window.space_scale * LOG_UNIT);
}

INLINE void
mean_start (Mean *mean, const Pixel centre, Real weight)
{
  mean->weight = weight;
#pragma unroll
  for (int c = 0; c < CHANNELS; c++) {
    mean->centre[c] = centre[c];
    mean->differences[c] = 0;
  }
}

INLINE void
mean_add (Mean *mean, const Pixel tap, float near)
{
  Real difference[CHANNELS];

#pragma unroll
  for (int c = 0; c < CHANNELS; c++)
    difference[c] = mean->centre[c] - tap[c];

  Real distance = CHANNELS == 1 ? difference[0] : magnitude (difference[0]);

#pragma unroll
  for (int c = 1; c < CHANNELS; c++)
    distance += magnitude (difference[c]);

  Real weight = power (near - distance * distance);

  mean->weight += weight;
#pragma unroll
  for (int c = 0; c < CHANNELS; c++)
    mean->differences[c] += weight * difference[c];
}

/* In 8-bit levels plus a half, ready to be truncated. */
INLINE void
mean_finish (Pixel result, const Mean *mean, Window window)
{
  float unscale = 1 / sample_scale (window);
  Real share = divide (unscale, mean->weight);

#pragma unroll
  for (int c = 0; c < CHANNELS; c++)
    result[c] =
        (mean->centre[c] * unscale + 0.5f) - mean->differences[c] * share;
}

/* Row @y of channel @c. U and V have a plane each, which may be one memory; R,
 * G and B are adjacent bytes of the first. */
#define CHANNEL_ROW(type, name, c, y) \
  (CHANNELS == 2 && (c) == 1 ? ROW (type, name##2, y) \
                             : ROW (type, name, y) + (c))
