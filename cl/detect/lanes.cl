/* SPDX-License-Identifier: MIT */
/* Lets a kernel be written once for a run of LANES pixels of a row. On a CPU
 * that is a vector, and a work-item walks along a row; elsewhere it is one
 * pixel, and one work-item. Conditions are for ?: and the logical operators. */
#include "cl/detect/constants.h"
#include "cl/detect/grid.h"
#include "cl/runtime/rolled.cl"

#ifdef VARIANT_CPU

#define LANES 16
typedef float16 Floats;
typedef int16 Ints;
#define LANE_NUMBERS \
  ((int16) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define FOR_COLUMNS(x, width) for (int x = 0; x < (width); x += LANES)
/* The same for work that no vector can do. */
#define FOR_SINGLE_COLUMNS(x, width) for (int x = 0; x < (width); x++)

#define to_floats convert_float16
#define to_ints convert_int16
#define load_floats load_float16
#define store_floats store_float16
#define load_bytes(p) __builtin_convertvector(load_uchar16 (p), int16)
#define store_bytes(p, v) store_uchar16 (p, __builtin_convertvector(v, uchar16))
#define load_shorts(p) __builtin_convertvector(load_ushort16 (p), int16)
#define store_shorts(p, v) \
  store_ushort16 (p, __builtin_convertvector(v, ushort16))

INLINE float
sum_lanes (float16 lanes)
{
  float8 eight = lanes.lo + lanes.hi;
  float4 four = eight.lo + eight.hi;

  return (four.x + four.z) + (four.y + four.w);
}

/* A bit for each lane in which @condition holds. */
INLINE uint
lanes_to_bits (int16 condition)
{
  int16 bits = condition & (int16) 1 << LANE_NUMBERS;
  int8 eight = bits.lo | bits.hi;
  int4 four = eight.lo | eight.hi;

  return four.x | four.y | four.z | four.w;
}

#else

#define LANES 1
typedef float Floats;
typedef int Ints;
#define LANE_NUMBERS 0
#define FOR_COLUMNS(x, width) \
  const int x = get_global_id (0); \
  if (x < (width))
#define FOR_SINGLE_COLUMNS FOR_COLUMNS

#define to_floats convert_float
#define to_ints convert_int
#define load_floats(p) (*(p))
#define store_floats(p, v) (*(p) = (v))
#define load_bytes(p) ((int) *(p))
#define store_bytes(p, v) (*(p) = (uchar) (v))
#define load_shorts(p) ((int) *(p))
#define store_shorts(p, v) (*(p) = (ushort) (v))
#define sum_lanes(lanes) (lanes)
#define lanes_to_bits(condition) ((uint) (condition))

#endif

/* The address of an element. Working in bytes keeps the sum in 32 bits, and
 * saves a Mali a dozen instructions and a register for each load. */
#ifdef VARIANT_MALI
#define AT(type, array, index) \
  ((__global type *) ((__global uchar *) (array) + \
      (uint) sizeof (type) * (uint) (index)))
#else
#define AT(type, array, index) ((__global type *) (array) + (index))
#endif

/* The float at @i and the next, and then the two that are a row below. */
INLINE float4
load_square (__global const float *array, int i, int stride)
{
#ifdef VARIANT_MALI
  return (float4) (*AT (float, array, i), *AT (float, array, i + 1),
      *AT (float, array, i + stride), *AT (float, array, i + stride + 1));
#else
  /* From one pointer, a CPU's compiler sees that they lie side by side. */
  __global const float *p = array + i;

  return (float4) (p[0], p[1], p[stride], p[stride + 1]);
#endif
}

/* A Mali takes a dozen instructions to guard against the extremes of the range,
 * which these divisors never reach. */
#ifdef VARIANT_MALI
#define quotient native_divide
#else
#define quotient(a, b) ((a) / (b))
#endif

INLINE Floats
square (Floats x)
{
  return x * x;
}

INLINE Floats
magnitude (Floats x)
{
  return MAX (x, -x);
}

/* The condition that the bits from column @x on are set in a plane of bits. */
INLINE Ints
test_bits (__global const uint *bits, ClvGrid grid, int plane, int x, int y)
{
  uint word =
      *AT (uint, bits, CLV_BITS_INDEX (grid, plane, y) + (x >> 5)) >> (x & 31);

  return ((Ints) as_int (word) >> LANE_NUMBERS & 1) != 0;
}
