/* SPDX-License-Identifier: MIT */
/* Loading one pixel at a time, as GPUs of both kinds do. */

INLINE bool
any_lane (int condition)
{
  return condition;
}

/* Whether each pixel can be loaded at once, rather than byte by byte. */
INLINE bool
is_aligned (Input in, int size)
{
  return size % 2 == 0 && ((uint) (size_t) in.data | in.stride) % size == 0;
}

INLINE uint
load_pixel (__global const uchar *p, int size, bool aligned)
{
  uint pixel = 0;

  if (aligned)
    return size == 4 ? *(__global const uint *) p
                     : *(__global const ushort *) p;
#pragma unroll
  for (int c = 0; c < size; c++)
    pixel |= (uint) p[c] << 8 * c;
  return pixel;
}

/* The pixels at @a and @b, and then those to their right. */
INLINE uint4
load_pairs (
    __global const uchar *a, __global const uchar *b, int size, bool aligned)
{
  if (aligned)
    return (uint4) (load_pixel (a, size, true), load_pixel (b, size, true),
        load_pixel (a + size, size, true), load_pixel (b + size, size, true));
  return (uint4) (load_pixel (a, size, false), load_pixel (b, size, false),
      load_pixel (a + size, size, false), load_pixel (b + size, size, false));
}

/* The linear filter's taps: top left, bottom left, top right, bottom right. */
INLINE uint4
load_square (Input in, int column, int row, int size)
{
  __global const uchar *p = in.data + (row * in.stride + column * size);

  return load_pairs (p, p + in.stride, size, is_aligned (in, size));
}

INLINE uint
load_pixels (Input in, int offset, int size)
{
  return load_pixel (in.data + offset, size, is_aligned (in, size));
}

INLINE void
load_four_pixels (uint *pixels, Input in, int offset, int size)
{
  __global const uchar *p = in.data + offset;
  uint4 four = load_pairs (p, p + 2 * size, size, is_aligned (in, size));

  pixels[0] = four.s0;
  pixels[1] = four.s2;
  pixels[2] = four.s1;
  pixels[3] = four.s3;
}
