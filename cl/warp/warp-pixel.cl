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
  return size % 2 == 0 &&
      ((uint) (size_t) in.data | in.start | in.stride) % size == 0;
}

/* The byte that is @step after the one at @offset. A Mali adds them in 32 bits,
 * and other GPUs for free as they load. */
INLINE __global const uchar *
byte_at (Input in, int offset, int step)
{
#ifdef VARIANT_MALI
  return in.data + (uint) (in.start + offset + step);
#else
  return in.data + offset + step;
#endif
}

INLINE uint
load_pixel (Input in, int offset, int step, int size, bool aligned)
{
  __global const uchar *p = byte_at (in, offset, step);
  uint pixel = 0;

  if (aligned)
    return size == 4 ? *(__global const uint *) p
                     : *(__global const ushort *) p;
#pragma unroll
  for (int c = 0; c < size; c++)
    pixel |= (uint) *byte_at (in, offset, step + c) << 8 * c;
  return pixel;
}

/* The pixels at @offset and @step after it, and then those to their right. */
INLINE uint4
load_pairs (Input in, int offset, int step, int size)
{
  if (is_aligned (in, size))
    return (uint4) (load_pixel (in, offset, 0, size, true),
        load_pixel (in, offset + step, 0, size, true),
        load_pixel (in, offset, size, size, true),
        load_pixel (in, offset + step, size, size, true));
  return (uint4) (load_pixel (in, offset, 0, size, false),
      load_pixel (in, offset + step, 0, size, false),
      load_pixel (in, offset, size, size, false),
      load_pixel (in, offset + step, size, size, false));
}

/* The linear filter's taps: top left, bottom left, top right, bottom right. */
INLINE uint4
load_square (Input in, int column, int row, int size)
{
  return load_pairs (in, row * in.stride + column * size, in.stride, size);
}

INLINE uint
load_pixels (Input in, int offset, int size)
{
  return load_pixel (in, offset, 0, size, is_aligned (in, size));
}

INLINE void
load_four_pixels (uint *pixels, Input in, int offset, int size)
{
  uint4 four = load_pairs (in, offset, 2 * size, size);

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
