/* SPDX-License-Identifier: MIT */
/* Filtering one pixel at a time, as GPUs of both kinds do. */

INLINE bool
any_lane (int condition)
{
  return condition;
}

/* The pixel that is @i to the right of byte @offset. */
INLINE uint
load_pixel (Input in, int offset, int i, int size)
{
  __global const uchar *p = in.data + offset + i * size;
  bool aligned = ((uint) (size_t) in.data | in.stride) % size == 0;
  uint pixel = 0;

  if (aligned && size == 4)
    return *(__global const uint *) p;
  if (aligned && size == 2)
    return *(__global const ushort *) p;
#pragma unroll
  for (int c = 0; c < size; c++)
    pixel |= (uint) p[c] << 8 * c;
  return pixel;
}

INLINE uint
load_pixels (Input in, int offset, int size)
{
  return load_pixel (in, offset, 0, size);
}

INLINE void
load_four_pixels (uint *pixels, Input in, int offset, int size)
{
#pragma unroll
  for (int i = 0; i < 4; i++)
    pixels[i] = load_pixel (in, offset, i, size);
}

/* For a position that is inside. Across a row, one product filters two bytes.
 */
INLINE uint
sample_linear (Input in, Points p, int size)
{
  int x = (int) (p.x * ONE + 0.5f), y = (int) (p.y * ONE + 0.5f);
  uint dx = x & (ONE - 1), dy = y & (ONE - 1), pixel = 0;
  int upper = (y >> FRACTION_BITS) * in.stride + (x >> FRACTION_BITS) * size;
  int lower = upper + in.stride;
  uint4 taps =
      (uint4) (load_pixel (in, upper, 0, size), load_pixel (in, lower, 0, size),
          load_pixel (in, upper, 1, size), load_pixel (in, lower, 1, size));

#pragma unroll
  for (int first = 0; first < MIN (size, 2); first++) {
    uint4 pairs = taps >> 8 * first & 0x00ff00ff;
    uint2 rows = pairs.lo * (ONE - dx) + pairs.hi * dx;

#pragma unroll
    for (int c = first; c < size; c += 2, rows >>= 16) {
      uint2 row = c + 2 < size ? rows & 0xffff : rows;

      pixel |= (row.x * (ONE - dy) + row.y * dy + ONE * ONE / 2) >>
          2 * FRACTION_BITS << 8 * c;
    }
  }
  return pixel;
}

INLINE uint
sample_inside (Input in, Points p, int size)
{
  return TAPS == 2 ? sample_linear (in, p, size) : sample_cubic (in, p, size);
}

INLINE uint
sample (const Warp *warp, Input in, Points p, int size)
{
  if (is_inside (in, p, (Points){ p.x + SLACK, p.y + SLACK }))
    return sample_inside (in, p, size);
  return sample_anywhere (in, p, warp->repeat_edges, size) &
      UINT_MAX >> (32 - 8 * size);
}
