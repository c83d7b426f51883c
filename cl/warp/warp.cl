/* SPDX-License-Identifier: MIT */
/* The filters that the variants share. They see a plane as pixels of one to
 * four bytes, filter every byte alike, and return a pixel in the low bytes of a
 * word.
 *
 * TAPS is 2 for the linear filter and 4 for the cubic. FIRST_SIZE is the size
 * of a pixel in the first layer and CHROMA_SIZE in the second: 1 and 1 for
 * planar YUV and grey, 1 and 2 for NV12 and its kin, 3 or 4 and 0 for RGB.
 * Packed 4:2:2 is read twice, with 2 and 4, and each time half the bytes are
 * kept. */
#include "cl/runtime/rolled.cl"

#define PACKED_422 (CHROMA_SIZE == 4)
/* How many taps lie to the left of the pixel that a position is in. */
#define REACH (TAPS / 2 - 1)
/* Where the linear filter works in integers, it rounds positions to 1/128 of a
 * pixel, so that a filtered row fits in 15 bits. */
#define FRACTION_BITS 7
#define ONE (1 << FRACTION_BITS)
/* More than rounding can move a position, in pixels. */
#define SLACK (1.0f / 64)
/* How far off a position may be that is interpolated rather than located. */
#define MAX_ERROR 0.01f

typedef struct
{
  __global const uchar *data;
  int stride, width, height;
  uint border;
  /* From @data to the first pixel. It is 0 but on a Mali, where a pointer takes
   * two registers unless it is the kernel's own argument. */
  int start;
} Input;

#ifdef VARIANT_MALI
#define START(plane) plane##_offset
#else
#define START(plane) 0
#endif

#define INPUT(plane, layer, border) \
  (Input) \
  { \
    plane + (plane##_offset - START (plane)), plane##_stride, \
        (layer).input_width, (layer).input_height, border, START (plane) \
  }

/* Each variant has its own way to fetch pixels at byte @offsets: just those, or
 * four in a row, after which a byte more may be read. */
INLINE Words load_pixels (Input in, Ints offsets, int size);
INLINE void load_four_pixels (Words *pixels, Input in, Ints offsets, int size);
INLINE bool any_lane (Ints condition);

/* The weight of a tap that is @offset from the position: a triangle, or the
 * Catmull-Rom spline. @inner says that it is one of the two nearest. */
INLINE Floats
tap_weight (Floats offset, bool inner)
{
  Floats d = MAGNITUDE (offset);

  if (TAPS == 2)
    return 1 - d;
  if (inner)
    return (1.5f * d - 2.5f) * d * d + 1;
  return ((2.5f - 0.5f * d) * d - 4) * d + 2;
}

/* The half rounds them in the end. */
INLINE void
start_sums (Floats *sums)
{
  sums[0] = sums[1] = sums[2] = sums[3] = 0.5f;
}

INLINE void
accumulate (Floats *sums, Words pixels, Floats weight, int size)
{
#pragma unroll
  for (int c = 0; c < size; c++)
    sums[c] += weight * to_floats (to_ints (pixels >> 8 * c & 255));
}

INLINE Words
round_sums (const Floats *sums, int size)
{
  Words pixels = 0;

#pragma unroll
  for (int c = 0; c < size; c++) {
    Ints level = to_ints (sums[c]);

    pixels |= to_words (CLAMP (level, 0, 255)) << 8 * c;
  }
  return pixels;
}

/* Whether every position from @low to @high has all its taps in the input, with
 * a pixel to spare on the right. False for NaN. */
INLINE Ints
is_inside (Input in, Points low, Points high)
{
  return (low.x >= REACH) & (high.x < in.width - REACH - 2) & (low.y >= REACH) &
      (high.y < in.height - REACH - 1);
}

/* For any position at all. It is several times slower than the other ways. */
INLINE Words
sample_anywhere (Input in, Points p, bool repeat_edges, int size)
{
  float before = -REACH - 1, right = in.width + REACH,
        below = in.height + REACH;
  Ints visible = repeat_edges
      ? (p.x == p.x) & (p.y == p.y)
      : (p.x > before) & (p.x < right) & (p.y > before) & (p.y < below);

  if (!any_lane (visible))
    return (Words) in.border;

  Floats x = visible ? CLAMP (p.x, before, right) : 0;
  Floats y = visible ? CLAMP (p.y, before, below) : 0;
  /* Conversion truncates, so it is given positive numbers. */
  Ints left = to_ints (x + TAPS) - TAPS - REACH;
  Ints top = to_ints (y + TAPS) - TAPS - REACH;
  Floats sums[4];

  start_sums (sums);
#if defined(VARIANT_GPU) && TAPS == 2
#pragma unroll
#else
#pragma nounroll
#endif
  for (int tap = 0; tap < ROLLED (TAPS * TAPS); tap++) {
    int i = tap % TAPS, j = tap / TAPS;
    Ints column = CLAMP (left + i, 0, in.width - 1);
    Ints row = CLAMP (top + j, 0, in.height - 1);
    Words pixels = load_pixels (in, row * in.stride + column * size, size);

    if (!repeat_edges)
      pixels = ((column == left + i) & (row == top + j)) ? pixels : in.border;
    accumulate (sums, pixels,
        tap_weight (to_floats (left + i) - x, i == 1 || i == 2) *
            tap_weight (to_floats (top + j) - y, j == 1 || j == 2),
        size);
  }
  return visible ? round_sums (sums, size) : in.border;
}

/* For positions that are inside. */
INLINE Words
sample_cubic (Input in, Points p, int size)
{
  Ints column = to_ints (p.x), row = to_ints (p.y);
  Floats dx = p.x - to_floats (column), dy = p.y - to_floats (row);
  Ints offsets = (row - 1) * in.stride + (column - 1) * size;
  Floats sums[4];

  start_sums (sums);
#pragma nounroll
  for (int j = 0; j < ROLLED (4); j++, offsets += in.stride) {
    Floats weight = tap_weight (dy - (float) (j - 1), j == 1 || j == 2);
    Words pixels[4];

    load_four_pixels (pixels, in, offsets, size);
#pragma unroll
    for (int i = 0; i < 4; i++)
      accumulate (sums, pixels[i],
          weight * tap_weight (dx - (float) (i - 1), i == 1 || i == 2), size);
  }
  return round_sums (sums, size);
}
