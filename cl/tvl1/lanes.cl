/* SPDX-License-Identifier: MIT */
/* The types that let TV-L1's arithmetic be written once. A `real` is one value
 * for each of LANES neighbouring pixels in a row, and a `pair` is two values
 * for each, interleaved: .even is across and .odd is down. */

#ifdef VARIANT_CPU

#define LANES 8
typedef float8 real;
typedef int8 whole;
typedef float16 pair;
#define LANE_INDEX ((int8) (0, 1, 2, 3, 4, 5, 6, 7))
#define to_real convert_float8
#define to_whole convert_int8
#define load_real load_float8

/* A work-item takes a whole row. */
#define FOR_EACH_X(x, end) for (int x = 0; x < (end); x += LANES)

#define root sqrt
#define reciprocal(x) (1.0f / (x))

#else

#define LANES 1
typedef float real;
typedef int whole;
typedef float2 pair;
#define LANE_INDEX 0
#define to_real convert_float
#define to_whole convert_int
#define load_real(p) (*(p))

/* A work-item takes one pixel. */
#define FOR_EACH_X(x, end) \
  const int x = get_global_id (0); \
  if (x < (end))

#define root native_sqrt
#define reciprocal native_recip

#endif

/* A short loop around loads. Unrolled, it would have a Mali do them all at
 * once, and pay for the registers with half of its threads. Mesa unrolls it in
 * spite of the pragma unless the count is hidden: no launch has a third
 * dimension. */
#ifdef VARIANT_MALI
#define REPEAT(i, count) \
  _Pragma ("nounroll") for (int i = 0; i < (count) * (int) get_num_groups (2); \
                            i++)
#else
#define REPEAT(i, count) _Pragma ("unroll") for (int i = 0; i < (count); i++)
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
 * in 32 bits, and spares a Mali a dozen instructions for each load. */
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

/* Whether a position is within a picture. The bounds are just off the half
 * pixel, where a halved whole shift lands and rounding would decide. */
#define IS_INSIDE(at_x, at_y, size) \
  ((at_x) > -0.49f && (at_x) < (size).x - 0.51f && (at_y) > -0.49f && \
      (at_y) < (size).y - 0.51f)

/* The dual variables of the flow (u, v), each along x and along y. */
typedef struct
{
  real ux, vx, uy, vy;
} Duals;

/* Mesa's compiler aborts on a structure that is initialised with constants. */
INLINE Duals
all_duals (real value)
{
  return (Duals){ value, value, value, value };
}

/* What a warp leaves for the iterations. The brightness error of a flow (u, v)
 * is offset + gx u + gy v, and smoothing is divided by @edge. */
typedef struct
{
  real gx, gy, offset, edge;
} Terms;

#ifdef VARIANT_CPU

typedef Duals StoredDuals;
typedef Terms StoredTerms;

#define pack_duals(p) (p)
#define unpack_duals(stored) (stored)
#define pack_terms(terms) (terms)
#define unpack_terms(stored) (stored)

#else

/* Each is one vector, and so one load. */
#if HALVES

/* Duals lie within [-1, 1] and a gradient only steers, so halves will do. The
 * flow and the offset grow with the motion, and need floats. The offset can
 * spare its last byte for the edge, which is from 1 to 10. */
typedef uint2 StoredDuals, StoredTerms;

#define EDGE_STEPS 25.0f

INLINE uint2
pack_four (float4 values)
{
  uint2 bits;

  vstorea_half4 (values, 0, (half *) &bits);
  return bits;
}

INLINE float4
unpack_four (uint2 bits)
{
  return vloada_half4 (0, (const half *) &bits);
}

INLINE StoredTerms
pack_terms (Terms terms)
{
  uint gradient = pack_four ((float4) (terms.gx, terms.gy, 0, 0)).x;
  uint edge = (uint) ((terms.edge - 1) * EDGE_STEPS + 0.5f);

  return (uint2) (gradient, ((as_uint (terms.offset) + 128) & ~255) | edge);
}

INLINE Terms
unpack_terms (StoredTerms stored)
{
  float4 gradient = unpack_four (stored.xx);

  return (Terms){ gradient.x, gradient.y, as_float (stored.y & ~255),
    1 + (stored.y & 255) * (1 / EDGE_STEPS) };
}

#else

typedef float4 StoredDuals, StoredTerms;

#define pack_four(values) (values)
#define unpack_four(stored) (stored)

INLINE StoredTerms
pack_terms (Terms terms)
{
  return (float4) (terms.gx, terms.gy, terms.offset, terms.edge);
}

INLINE Terms
unpack_terms (StoredTerms stored)
{
  return (Terms){ stored.x, stored.y, stored.z, stored.w };
}

#endif

INLINE StoredDuals
pack_duals (Duals p)
{
  return pack_four ((float4) (p.ux, p.vx, p.uy, p.vy));
}

INLINE Duals
unpack_duals (StoredDuals stored)
{
  float4 p = unpack_four (stored);

  return (Duals){ p.x, p.y, p.z, p.w };
}

#endif
