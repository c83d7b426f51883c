/* SPDX-License-Identifier: MIT */
/* Intensity of packed pixels of STEP bytes. @offsets are those of R, G and B in
 * a pixel, or that of Y when STEP is 2. */

#if STEP == 2
#define INTENSITY(y, u, v) (y)
#else
/* BT.601's weights in 15 bits, rounded as OpenCV has them. */
#define INTENSITY(r, g, b) \
  ((9798 * (r) + 19235 * (g) + 3735 * (b) + 16384) >> 15)
#endif

INLINE uint
pixel_intensity (__global const uchar *pixel, int4 offsets)
{
  return INTENSITY (pixel[offsets.x], pixel[offsets.y], pixel[offsets.z]);
}

#ifdef VARIANT_CPU

/* Eight pixels, each in the low bytes of a lane. */
INLINE uint8
load_pixels (__global const uchar *p)
{
#if STEP == 2
  return convert_uint8 (load_ushort8 (p));
#elif STEP == 3
  return as_uint8 (load_triples (p));
#else
  return load_uint8 (p);
#endif
}

__kernel void
luma (IN_PLANE (src), OUT_PLANE (dst), int width, int height, int4 offsets)
{
  int y = get_global_id (1), x = 0;

  if (y >= height)
    return;

  __global const uchar *in = ROW (const uchar, src, y);
  __global uchar *out = ROW (uchar, dst, y);
  uint4 shifts = as_uint4 (offsets * 8);

  for (; x + 8 <= width; x += 8) {
    uint8 pixels = load_pixels (in + x * STEP);

    store_uchar8 (out + x,
        convert_uchar8 (INTENSITY (pixels >> shifts.x & 255,
            pixels >> shifts.y & 255, pixels >> shifts.z & 255)));
  }
  for (; x < width; x++)
    out[x] = pixel_intensity (in + x * STEP, offsets);
}

#else

/* Four pixels a work-item; the last may write into the row's padding. */
__kernel void
luma (IN_PLANE (src), OUT_PLANE (dst), int width, int height, int4 offsets)
{
  int x = 4 * get_global_id (0), y = get_global_id (1);

  if (x >= width || y >= height)
    return;

  __global const uchar *in = ROW (const uchar, src, y);
  uint packed = 0;

  for (int i = 0; i < 4; i++)
    packed |= pixel_intensity (in + min (x + i, width - 1) * STEP, offsets)
        << 8 * i;
  ROW (uint, dst, y)[x / 4] = packed;
}

#endif
