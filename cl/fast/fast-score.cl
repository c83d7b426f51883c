/* SPDX-License-Identifier: MIT */
/* FAST corners, after Rosten and Drummond, "Machine learning for high-speed
 * corner detection" (ECCV 2006), with the score of OpenCV's implementation.
 *
 * Around a pixel of value c lies a ring of 16 pixels r[k], of radius 3. An arc
 * is 9 contiguous ones. The pixel's contrast is that of its best arc, which is
 * either brighter or darker than the centre:
 *
 *   contrast = max over arcs of  max (min (r[k] - c), min (c - r[k]))
 *
 * It is a corner if contrast > threshold, and its score is then contrast - 1,
 * the largest threshold that it passes. Suppression keeps a corner only if it
 * scores higher than its 8 neighbours.
 *
 * This file makes the score map: a byte for each pixel, 0 for no corner, in
 * rows padded to whole words. A word is 32 pixels, or one uint of a bitmap. */

#define RADIUS 3
#define WORD_BITS 32

typedef struct
{
  int width, height;
  int row_words, n_words, n_bands;
} Layout;

__constant int ring_x[16] = { 0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2,
  -1 };

/* Point @k of the ring around byte @at, clockwise from the top. It is an index,
 * since a GPU would need twice the registers for a pointer. */
INLINE int
ring_point (int at, int stride, int k)
{
  return at + ring_x[(k + 12) % 16] * stride + ring_x[k];
}

INLINE int
lowest_bit (uint bits)
{
  return 31 - clz (bits & -bits);
}

/* A bit for each byte that is not 0. */
INLINE uint
nonzero_bytes (uint4 bytes)
{
  uint4 tops = (((bytes & 0x7f7f7f7fu) + 0x7f7f7f7fu) | bytes) & 0x80808080u;
  uint4 nibbles = tops * 0x00204081u >> 28;

  return nibbles.x | nibbles.y << 4 | nibbles.z << 8 | nibbles.w << 12;
}

/* Pixels are the LANES neighbours in a row that a work-item scores at once. */
#ifndef VARIANT_CPU
#define LANES 1
typedef int Pixels;
#define load_pixels(p) (*(p))
#elif defined(__clang__) && defined(__AVX2__)
#define LANES 32
typedef uchar Pixels __attribute__ ((ext_vector_type (32)));
typedef char Flags __attribute__ ((vector_size (32)));
DEFINE_UNALIGNED (Pixels)
#define load_pixels load_Pixels
#define store_pixels store_Pixels
#define nonzero_lanes(v) \
  (~(uint) __builtin_ia32_pmovmskb256 ( \
      __builtin_astype ((v) == (Pixels) 0, Flags)))
#else
#define LANES 16
typedef uchar16 Pixels;
#define load_pixels load_uchar16
#define store_pixels store_uchar16
#define nonzero_lanes(v) nonzero_bytes (as_uint4 (v))
#endif

INLINE Pixels
lower (Pixels a, Pixels b)
{
  return MIN (a, b);
}

INLINE Pixels
higher (Pixels a, Pixels b)
{
  return MAX (a, b);
}

/* @a - @b where that is positive, and at most 0 elsewhere. */
INLINE Pixels
excess (Pixels a, Pixels b)
{
#if LANES == 1
  return a - b;
#elif defined(__SPIR__)
  /* Oclgrind cannot run the instruction that the form below compiles to. */
  return sub_sat (a, b);
#else
  return higher (a, b) - b;
#endif
}

/* Positive where a corner is possible: an arc of 9 takes in north or south, and
 * east or west. */
INLINE Pixels
screen (Pixels centre, Pixels north, Pixels east, Pixels south, Pixels west,
    Pixels threshold)
{
  Pixels bright = lower (higher (north, south), higher (east, west));
  Pixels dark = higher (lower (north, south), lower (east, west));

  return excess (
      higher (excess (bright, centre), excess (centre, dark)), threshold);
}

/* The highest level that 9 contiguous points all reach. The arcs from 2k and
 * from 2k + 1 have 8 points in common. */
INLINE Pixels
brightest_arc (const Pixels *ring)
{
  Pixels two[8], four[8], best = 0;

#pragma unroll
  for (int k = 0; k < 8; k++)
    two[k] = lower (ring[2 * k + 1], ring[(2 * k + 2) % 16]);
#pragma unroll
  for (int k = 0; k < 8; k++)
    four[k] = lower (two[k], two[(k + 1) % 8]);
#pragma unroll
  for (int k = 0; k < 8; k++) {
    Pixels eight = lower (four[k], four[(k + 2) % 8]);
    Pixels ninth = higher (ring[2 * k], ring[(2 * k + 9) % 16]);

    best = higher (best, lower (eight, ninth));
  }
  return best;
}

/* The score, or 0 for no corner. It overwrites @ring.
 *
 * Only one kind of arc needs to be looked for. A dark arc has a point in every
 * pair of opposite points, whereas a bright arc has both points of some pair.
 * If every pair has a dark point, all values are negated, which turns a dark
 * arc into a bright one. */
INLINE Pixels
corner_score (Pixels centre, Pixels *ring, Pixels threshold)
{
  Pixels dark = 0;

#pragma unroll
  for (int k = 0; k < 8; k++)
    dark = higher (dark, lower (ring[k], ring[k + 8]));

  Pixels negate = dark < centre ? (Pixels) 255 : (Pixels) 0;

#pragma unroll
  for (int k = 0; k < 16; k++)
    ring[k] ^= negate;

  Pixels contrast = excess (brightest_arc (ring), centre ^ negate);

  return contrast > threshold ? contrast - (Pixels) 1 : (Pixels) 0;
}

INLINE Pixels
score_at (__global const uchar *p, int at, int stride, Pixels threshold)
{
  Pixels ring[16];

#pragma unroll
  for (int k = 0; k < 16; k++)
    ring[k] = load_pixels (p + ring_point (at, stride, k));
  return corner_score (load_pixels (p + at), ring, threshold);
}

/* By how much the scores at @p exceed all of their neighbours'. */
INLINE Pixels
prominence (__global const uchar *p, int stride)
{
  Pixels neighbour = higher (load_pixels (p - 1), load_pixels (p + 1));

#pragma unroll
  for (int dx = -1; dx <= 1; dx++) {
    neighbour = higher (neighbour, load_pixels (p - stride + dx));
    neighbour = higher (neighbour, load_pixels (p + stride + dx));
  }
  return excess (load_pixels (p), neighbour);
}

#ifdef VARIANT_CPU

/* Scores the pixels of @row in [@begin, @end), which are at most 32 vectors.
 * The last vector is moved back to end at @end. All are screened before any is
 * scored, since a branch after each screening could not be predicted. */
INLINE void
score_span (__global const uchar *row, int stride, __global uchar *out,
    int begin, int end, Pixels threshold)
{
  uint possible = 0, bit = 1;

  for (int start = begin; start < end; start += LANES, bit <<= 1) {
    int x = MIN (start, end - LANES);
    __global const uchar *p = row + x;
    Pixels passed = screen (load_pixels (p), load_pixels (p - RADIUS * stride),
        load_pixels (p + RADIUS), load_pixels (p + RADIUS * stride),
        load_pixels (p - RADIUS), threshold);

    possible |= nonzero_lanes (passed) ? bit : 0;
    store_pixels (out + x, 0);
  }
  for (; possible; possible &= possible - 1) {
    int start = begin + lowest_bit (possible) * LANES;
    int x = MIN (start, end - LANES);

    store_pixels (out + x, score_at (row + x, 0, stride, threshold));
  }
}

/* For rows too short for a vector. */
INLINE uchar
score_one (__global const uchar *p, int stride, Pixels threshold)
{
  Pixels ring[16];

#pragma unroll
  for (int k = 0; k < 16; k++)
    ring[k] = (Pixels) p[ring_point (0, stride, k)];
  return corner_score ((Pixels) *p, ring, threshold).s0;
}

/* Each work-item takes a row. */
__kernel void
fast_score (
    IN_PLANE (src), __global uchar *scores, Layout layout, int threshold)
{
  int y = get_global_id (1), stride = layout.row_words * WORD_BITS;

  if (y >= layout.height)
    return;

  __global const uchar *in = ROW (const uchar, src, y);
  __global uchar *out = scores + y * stride;
  Pixels limit = (Pixels) (uchar) threshold;
  bool inside = y >= RADIUS && y < layout.height - RADIUS;
  int end = inside ? layout.width - RADIUS : 0;

  store_pixels (out, 0);
  for (int x = MAX (end, 0) & -LANES; x < stride; x += LANES)
    store_pixels (out + x, 0);

  if (end - RADIUS < LANES) {
    for (int x = RADIUS; x < end; x++)
      out[x] = score_one (in + x, src_stride, limit);
    return;
  }
  for (int x = RADIUS; x < end; x += 32 * LANES)
    score_span (in, src_stride, out, x, MIN (x + 32 * LANES, end), limit);
}

/* The bits of the corners in the word of the score map at @p. Skipping empty
 * words would cost more in mispredicted branches than it saves. */
INLINE uint
find_corners (__global const uchar *p, int stride, bool suppress)
{
  uint corners = 0;

#pragma unroll
  for (int x = 0; x < WORD_BITS; x += LANES) {
    Pixels kept = suppress ? prominence (p + x, stride) : load_pixels (p + x);

    corners |= nonzero_lanes (kept) << x;
  }
  return corners;
}

#else

INLINE int4
load_four (__global const uchar *p, bool aligned)
{
  return convert_int4 (aligned ? *(__global const uchar4 *) p : vload4 (0, p));
}

/* A bit for each of the four pixels at @p that may be a corner. */
INLINE uint
screen_four (__global const uchar *p, int stride, bool aligned, int threshold)
{
  int4 c = load_four (p, aligned);
  int4 n = load_four (p - RADIUS * stride, aligned);
  int4 s = load_four (p + RADIUS * stride, aligned);
  int4 e = (int4) (c.w, load_four (p + 4, aligned).xyz);
  int4 w = (int4) (load_four (p - 4, aligned).yzw, c.x);

  return (screen (c.x, n.x, e.x, s.x, w.x, threshold) > 0) |
      (screen (c.y, n.y, e.y, s.y, w.y, threshold) > 0) << 1 |
      (screen (c.z, n.z, e.z, s.z, w.z, threshold) > 0) << 2 |
      (screen (c.w, n.w, e.w, s.w, w.w, threshold) > 0) << 3;
}

/* Clears the scores of the four pixels from (@x, @y), and returns a bit for
 * each of them that may be a corner. */
INLINE uint
clear_and_screen (IN_PLANE (src), __global uchar *scores, Layout layout, int x,
    int y, int threshold)
{
  int stride = layout.row_words * WORD_BITS, end = layout.width - RADIUS;

  if (x < stride && y < layout.height)
    *(__global uint *) (scores + y * stride + x) = 0;
  if (x >= end || y < RADIUS || y >= layout.height - RADIUS)
    return 0;

  __global const uchar *p = ROW (const uchar, src, y) + x;
  uint possible = (src_offset | src_stride) % 4 == 0
      ? screen_four (p, src_stride, true, threshold)
      : screen_four (p, src_stride, false, threshold);

  return possible & (x == 0 ? 1 << RADIUS : 15) & ((1 << min (end - x, 4)) - 1);
}

INLINE void
score_pixel (IN_PLANE (src), __global uchar *scores, Layout layout, int x,
    int y, int threshold)
{
  scores[y * layout.row_words * WORD_BITS + x] =
      score_at (src, src_offset + y * src_stride + x, src_stride, threshold);
}

/* Each work-item screens four pixels, of which few pass. With fast local memory
 * the group pools those and shares them out again, which keeps all lanes of a
 * warp busy. On a Mali each work-item scores its own. */
__kernel void
fast_score (
    IN_PLANE (src), __global uchar *scores, Layout layout, int threshold)
{
  int x = 4 * get_global_id (0), y = get_global_id (1);
  uint possible =
      clear_and_screen (PLANE (src), scores, layout, x, y, threshold);

#ifdef VARIANT_MALI
  for (; possible; possible &= possible - 1)
    score_pixel (
        PLANE (src), scores, layout, x + lowest_bit (possible), y, threshold);
#else
  __local uint pool[4 * MAX_GROUP], pooled;
  int item = get_local_id (1) * get_local_size (0) + get_local_id (0);
  int n_items = get_local_size (0) * get_local_size (1);

  if (item == 0)
    pooled = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  if (possible) {
    uint slot = atomic_add (&pooled, popcount (possible));

    for (; possible; possible &= possible - 1)
      pool[slot++] = y << 16 | (x + lowest_bit (possible));
  }
  barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  for (uint i = item; i < pooled; i += n_items)
    score_pixel (PLANE (src), scores, layout, pool[i] & 0xffff, pool[i] >> 16,
        threshold);
#endif
}

/* The bits of the corners in the word of the score map at @p. */
INLINE uint
find_corners (__global const uchar *p, int stride, bool suppress)
{
  __global const uint4 *halves = (__global const uint4 *) p;
  uint corners = nonzero_bytes (halves[0]) | nonzero_bytes (halves[1]) << 16;

  for (uint left = suppress ? corners : 0; left; left &= left - 1) {
    if (prominence (p + lowest_bit (left), stride) <= 0)
      corners ^= left & -left;
  }
  return corners;
}

#endif
