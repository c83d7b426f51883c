/* SPDX-License-Identifier: MIT */
/* For GPUs: a work-item filters STRIP pixels of one column. It slides down each
 * column of taps with STRIP of them in registers, so that one load serves the
 * whole strip, and neighbouring work-items read neighbouring bytes. */

INLINE Pixel
load_pixel (IN_PLANE (src), IN_PLANE (src2), int column, int y, float scale)
{
  __global const uchar *first =
      src + (uint) (src_offset + column + y * src_stride);
  __global const uchar *second =
      src2 + (uint) (src2_offset + column + y * src2_stride);
  Pixel pixel;

#pragma unroll
  for (int c = 0; c < CHANNELS; c++)
    pixel.channel[c] = (CHANNELS == 2 && c == 1 ? *second : first[c]) * scale;
  return pixel;
}

#define LOAD(column, y) \
  load_pixel (PLANE (src), PLANE (src2), column, fold (y, down), scale)

__kernel void
bilateral (IN_PLANE (src), IN_PLANE (src2), OUT_PLANE (dst), OUT_PLANE (dst2),
    int width, int height, int step, int spare, int rows, float2 across,
    float2 down, Window window)
{
  int x = get_global_id (0), top = get_global_id (1) * STRIP;
  float scale = sample_scale (window), y = top;
  Mean means[STRIP];

  if (x >= width || top >= height)
    return;

#pragma unroll
  for (int i = 0; i < STRIP; i++)
    mean_start (&means[i], LOAD (x * step, y + i), 0);

  for (int dx = -window.radius; dx <= window.radius; dx++) {
    int column = fold (x + dx, across) * step;
    float extent = window_extent (window, dx), dy = -extent;
    Pixel taps[STRIP];

#pragma unroll
    for (int i = 1; i < STRIP; i++)
      taps[i] = LOAD (column, y + dy + (i - 1));

    do {
#pragma unroll
      for (int i = 1; i < STRIP; i++)
        taps[i - 1] = taps[i];
      taps[STRIP - 1] = LOAD (column, y + dy + (STRIP - 1));

#pragma unroll
      for (int i = 0; i < STRIP; i++)
        mean_add (&means[i], taps[i], nearness (window, dx, dy));
      dy += 1;
    } while (dy <= extent);
  }

#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    Pixel result = mean_finish (&means[i], window);
    int row = top + i;

    if (row >= height)
      break;
#pragma unroll
    for (int c = 0; c < CHANNELS; c++)
      CHANNEL_ROW (uchar, dst, c, row)[x * step] = (int) result.channel[c];
    if (CHANNELS == 3 && spare != 0)
      ROW (uchar, dst, row)
    [x * 4 + spare] = ROW (uchar, src, row)[x * 4 + spare];
  }
}
