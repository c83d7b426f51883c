/* SPDX-License-Identifier: MIT */
/* The types that let TV-L1's arithmetic be written once for vectors and for
 * scalars. A `real`, a `whole` and a `narrow` hold a float, an int and a short
 * for each of LANES neighbouring pixels in a row. A `pair` holds two floats for
 * each, interleaved: .even is across and .odd is down. */
#include "cl/runtime/rolled.cl"

#ifdef VARIANT_CPU

#define LANES 8
typedef float8 real;
typedef int8 whole;
typedef short8 narrow;
typedef float16 pair;
#define LANE_INDEX ((int8) (0, 1, 2, 3, 4, 5, 6, 7))
#define to_real convert_float8
#define to_whole convert_int8
#define as_real as_float8
#define as_whole as_int8
#define to_narrow convert_short8
#define load_real load_float8
#define load_narrow(p) to_real (as_short8 (load_ushort8 (p)))

/* A work-item takes a whole row. */
#define FOR_EACH_X(x, end) for (int x = 0; x < (end); x += LANES)

#define root sqrt
#define reciprocal(x) (1.0f / (x))

#else

#define LANES 1
typedef float real;
typedef int whole;
typedef short narrow;
typedef float2 pair;
#define LANE_INDEX 0
#define to_real convert_float
#define to_whole convert_int
#define as_real as_float
#define as_whole as_int
#define to_narrow convert_short
#define load_real(p) (*(p))
#define load_narrow(p) to_real (*(p))

/* A work-item takes one pixel. */
#define FOR_EACH_X(x, end) \
  const int x = get_global_id (0); \
  if (x < (end))

#define root native_sqrt
#define reciprocal native_recip

#endif

INLINE pair
make_pair (real across, real down)
{
  pair both;

  both.even = across;
  both.odd = down;
  return both;
}

/* Pixels from row to row in every private array but the pictures. */
INLINE int
pitch_of (int2 size)
{
  return (size.x + 7) & ~7;
}

/* Where the lanes that start at pixel (@x, @y) are in such an array. */
INLINE uint
index_of (int2 size, int x, int y)
{
  return (uint) (y * pitch_of (size) + x) / LANES;
}

/* The address of an element of up to 16 bytes. Working in bytes keeps the sum
 * in 32 bits, and saves a Mali a dozen instructions for each load. */
#define ELEMENT(type, array, index) \
  ((__global type *) ((__global uchar *) (array) + \
      (uint) sizeof (type) * (index)))

/* A picture is floats, with its first and last columns repeated APRON times so
 * that a window never needs clamping across. */
#define APRON 8

INLINE int
picture_pitch (int2 size)
{
  return pitch_of (size) + 2 * APRON;
}

/* What a warp leaves for the iterations. The data term of a flow (u, v) is
 * offset + gx u + gy v. The refined presets also weigh the smoothing towards
 * the next pixel across and down, by @across and @down. */
typedef struct
{
  real gx, gy, offset, across, down;
} Terms;

/* Those two weights are squares of sixteenths. They are stored in the offset's
 * last byte, and all else as these say. */
#ifdef VARIANT_CPU

typedef struct
{
  real gx, gy, offset;
} ClassicTerms;

#define pack_classic(gx, gy, offset) ((ClassicTerms){ gx, gy, offset })
#define unpack_classic(stored) \
  ((Terms){ (stored).gx, (stored).gy, (stored).offset, 1, 1 })

/* Two numbers in 16 bits each, rounded to multiples of @unit. Not every CPU
 * converts halves, and adding 1.5 * 2^23 leaves an integer in a float's low
 * bits. */
INLINE whole
pack_fixed (real low, real high, float unit)
{
  return (as_whole (low * (1 / unit) + 0x1.8p23f) & 0xffff) |
      as_int8 (as_uint8 (high * (1 / unit) + 0x1.8p23f) << 16);
}

#define unpack_low(bits, unit) (to_real ((bits) << 16 >> 16) * (unit))
#define unpack_high(bits, unit) (to_real ((bits) >> 16) * (unit))

/* A gradient only steers, and that of a detail picture stays under 128. */
#define GRADIENT_UNIT (1.0f / 256)

typedef struct
{
  whole gradient;
  real offset;
} RefinedTerms;

#define pack_refined(gx, gy, offset) \
  ((RefinedTerms){ pack_fixed (gx, gy, GRADIENT_UNIT), offset })

INLINE Terms
unpack_floats (RefinedTerms stored)
{
  return (Terms){ unpack_low (stored.gradient, GRADIENT_UNIT),
    unpack_high (stored.gradient, GRADIENT_UNIT), stored.offset, 1, 1 };
}

#else

/* Each is one vector, and so one load. A gradient only steers, so halves will
 * do, but the offset grows with the motion and needs a float. `classic` has
 * nothing to damp rounding where pixels leave the frame, and keeps floats. */
typedef float4 ClassicTerms;
typedef uint2 RefinedTerms;

#define pack_classic(gx, gy, offset) ((float4) (gx, gy, offset, 0))
#define unpack_classic(stored) \
  ((Terms){ (stored).x, (stored).y, (stored).z, (stored).w, (stored).w })

INLINE uint2
pack_halves (float4 values)
{
  uint2 bits;

  vstorea_half4 (values, 0, (half *) &bits);
  return bits;
}

INLINE float4
unpack_halves (uint2 bits)
{
  return vloada_half4 (0, (const half *) &bits);
}

INLINE RefinedTerms
pack_refined (float gx, float gy, float offset)
{
  return (uint2) (pack_halves ((float4) (gx, gy, 0, 0)).x, as_uint (offset));
}

INLINE Terms
unpack_floats (RefinedTerms stored)
{
  float4 four = (float4) (unpack_halves (stored.xx).lo, as_float (stored.y), 0);

  return unpack_classic (four);
}

#endif

INLINE Terms
unpack_refined (RefinedTerms stored)
{
  Terms terms = unpack_floats (stored);
  whole bits = as_whole (terms.offset);
  real across = to_real ((bits & 15) + 1),
       down = to_real ((bits >> 4 & 15) + 1);

  return (Terms){ terms.gx, terms.gy, as_real (bits & ~255),
    across * across * (1.0f / 256), down * down * (1.0f / 256) };
}
