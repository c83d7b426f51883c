/* SPDX-License-Identifier: MIT */
/* Loading and filtering one pixel at a time, as GPUs of both kinds do. */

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

#ifdef VARIANT_GPU
/* For a position that is inside. Across a row, one product filters two bytes.
 */
INLINE uint
sample_linear (Input in, Points p, int size)
{
  /* Adding 2^23 rounds a float to an integer in its low bits, several times
   * faster than a conversion. */
  uint x = as_uint (p.x * ONE + 0x1p23f) & 0x7fffff;
  uint y = as_uint (p.y * ONE + 0x1p23f) & 0x7fffff;
  uint dx = x & (ONE - 1), dy = y & (ONE - 1), pixel = 0;
  uint4 taps = load_square (in, x >> FRACTION_BITS, y >> FRACTION_BITS, size);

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
#else
/* For a position that is inside. A Mali multiplies and shifts integers at a
 * quarter of the rate at which it multiplies and adds floats. */
INLINE uint
sample_linear (Input in, Points p, int size)
{
  int column = (int) p.x, row = (int) p.y;
  float dx = p.x - column, dy = p.y - row;
  uint4 taps = load_square (in, column, row, size);
  uint pixel = 0;

#pragma unroll
  for (int c = 0; c < size; c++) {
    float4 levels = convert_float4 (taps >> 8 * c & 255);
    float2 rows = mix (levels.lo, levels.hi, dx);

    pixel |= (uint) (mix (rows.s0, rows.s1, dy) + 0.5f) << 8 * c;
  }
  return pixel;
}
#endif
