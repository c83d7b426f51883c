/* SPDX-License-Identifier: MIT */
/* For GPUs: aligned pixels of four bytes, with two taps on each axis. There the
 * quad kernel would spend its time on conversions and on deciding what to do.
 * A work-item makes four pixels, one below the other. */

#ifdef VARIANT_MALI
/* A Mali converts bytes faster than it shifts them. */
#define unpack(pixel) convert_float4 (as_uchar4 (pixel))
#define pack(value) as_uint (convert_uchar4 ((value) + 0.5f))
#else
/* A float with this exponent counts in 256ths, so a byte put in bits 8 to 15 is
 * its own value plus 32768, without a conversion. */
#define BIASED_ZERO 0x47000000u

INLINE float4
unpack (uint pixel)
{
  uint4 bytes = (uint4) (pixel << 8, pixel, pixel >> 8, pixel >> 16);

  return as_float4 (bytes & 0xff00 | BIASED_ZERO);
}

INLINE uint
pack (float4 biased)
{
  uint4 bytes = as_uint4 (biased + 0.5f) & 0xff00;

  return bytes.x >> 8 | bytes.y | bytes.z << 8 | bytes.w << 16;
}
#endif

/* mix() may be computed in a form that does not cancel the bias exactly. */
INLINE float4
blend (float4 a, float4 b, float share)
{
  return a + share * (b - a);
}

INLINE uint
filter_pixel (
    __global const uchar *src, uint at, uint stride, float right, float lower)
{
  __global const uint *top = (__global const uint *) (src + at);
  __global const uint *bottom = (__global const uint *) (src + (at + stride));

  return pack (blend (blend (unpack (top[0]), unpack (top[1]), right),
      blend (unpack (bottom[0]), unpack (bottom[1]), right), lower));
}

__kernel void
resize_pixels (IN_PLANE (src), OUT_PLANE (dst), __global const int *tables,
    Layer layer, uint border)
{
  int x = 4 * get_global_id (0), y = 4 * get_global_id (1);

  if (x >= layer.width || y >= layer.height)
    return;

  /* Entries for the border, and for rows beyond the last, are valid too. */
  Entry column = table_entry (tables + layer.columns, 2, x);
  Entry row = table_entry (tables + layer.rows, 2, y);
  uint4 at = as_uint4 (
      src_offset + *column + src_stride * *(__global const int4 *) row);
  float right = WEIGHTS (float, column, 1);
  float4 lower = WEIGHTS (float4, row, 1);
  int4 ys = y + (int4) (0, 1, 2, 3);
  uint4 pixels = border;

  if (x >= layer.left && x < layer.right && ys.w >= layer.top &&
      y < layer.bottom)
    pixels = select (pixels,
        (uint4) (filter_pixel (src, at.x, src_stride, right, lower.x),
            filter_pixel (src, at.y, src_stride, right, lower.y),
            filter_pixel (src, at.z, src_stride, right, lower.z),
            filter_pixel (src, at.w, src_stride, right, lower.w)),
        ys >= layer.top & ys < layer.bottom);

#pragma unroll
  for (int i = 0; i < 4; i++, pixels = pixels.yzwx) {
    if (y + i < layer.height)
      ROW (uint, dst, y + i)[x / 4] = pixels.x;
  }
}
