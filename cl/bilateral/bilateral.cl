/* SPDX-License-Identifier: MIT */
/* The bilateral filter's arithmetic, on CHANNELS channels. The file after it in
 * the program, bilateral-cpu.cl or bilateral-gpu.cl, walks over the picture. */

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
  float periods = (i * period.y + rounder) - rounder;

  return (int) fabs (i - periods * period.x);
}

/* power() is 2^((x - LOG_ONE) / LOG_UNIT), times a constant. */
#ifdef VARIANT_CPU

/* A vector fills a register. */
#ifdef __AVX512F__
#define LANES 16
#define VECTOR(name) name##16
#define load_floats load_float16_private
#else
#define LANES 8
#define VECTOR(name) name##8
#define load_floats load_float8_private
#endif

typedef VECTOR (float) Floats;
typedef VECTOR (int) Ints;
#define as_floats VECTOR (as_float)
#define as_ints VECTOR (as_int)
#define convert_ints VECTOR (convert_int)

#define LOG_UNIT 0x1p23f
#define ROOT_LOG_UNIT 2896.3094f
#define LOG_ONE (127 * LOG_UNIT)
#define divide(a, b) ((a) / (b))

/* If the bits of an integer n are read as a float, the result approximates
 * 2^(n / 2^23 - 127) by straight lines between the powers of two. The sum of
 * two such curves half an octave apart is within 0.75% of the true one, which
 * cannot move a mean of bytes by a whole level. The result is kept above 2^-63,
 * since denormals are slow. */
INLINE Floats
power (Floats x)
{
  Ints bits = convert_ints (MAX (x, (Floats) (64 * LOG_UNIT)));

  return as_floats (bits + (1 << 22)) * M_SQRT1_2_F + as_floats (bits);
}

INLINE Floats
magnitude (Floats x)
{
  return as_floats (as_ints (x) & INT_MAX);
}

#else

typedef float Floats;

#define LOG_UNIT 1.0f
#define ROOT_LOG_UNIT 1.0f
#define LOG_ONE 0.0f
#define magnitude fabs
#define divide native_divide

INLINE Floats
power (Floats x)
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

/* A pixel's samples are held multiplied by sample_scale(), which saves a
 * multiplication in every tap. It is an array because, in unrolled loops, Mesa
 * 25.0 drops stores to a struct that is only read by being copied. */
typedef Floats Pixel[CHANNELS];

/* A weighted mean in the making. It sums the taps' differences from the centre
 * and not the taps, so that a flat picture stays exact. */
typedef struct
{
  Pixel centre;
  Pixel differences;
  Floats weight;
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
mean_start (Mean *mean, const Pixel centre, Floats weight)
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
  Floats difference[CHANNELS];

#pragma unroll
  for (int c = 0; c < CHANNELS; c++)
    difference[c] = mean->centre[c] - tap[c];

  Floats distance = CHANNELS == 1 ? difference[0] : magnitude (difference[0]);

#pragma unroll
  for (int c = 1; c < CHANNELS; c++)
    distance += magnitude (difference[c]);

  Floats weight = power (near - distance * distance);

  mean->weight += weight;
#pragma unroll
  for (int c = 0; c < CHANNELS; c++)
    mean->differences[c] += weight * difference[c];
}

/* Gives the mean in 8-bit levels plus a half, so that truncating it rounds. */
INLINE void
mean_finish (Pixel result, const Mean *mean, Window window)
{
  float unscale = 1 / sample_scale (window);
  Floats share = divide (unscale, mean->weight);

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
