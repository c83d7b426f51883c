/* SPDX-License-Identifier: MIT */
/* For GPUs: a work-item filters STRIP pixels of one column. It slides down each
 * column of taps with STRIP of them in registers, so that one load serves the
 * whole strip, and neighbouring work-items read neighbouring samples. Those
 * come from a tile in local memory, except on a Mali. */

INLINE void
load_pixel (Pixel pixel, IN_PLANE (src), IN_PLANE (src2), int column, int y,
    float scale)
{
  __global const uchar *first =
      src + (uint) (src_offset + column + y * src_stride);
  __global const uchar *second =
      src2 + (uint) (src2_offset + column + y * src2_stride);

#pragma unroll
  for (int c = 0; c < CHANNELS; c++)
    pixel[c] = (CHANNELS == 2 && c == 1 ? *second : first[c]) * scale;
}

#ifdef VARIANT_GPU

/* The group's pixels with a border of the largest radius, channel by channel.
 * GROUP_X by GROUP_Y work-items fill as much of it as the radius needs. */
#define MARGIN 15
#define PITCH (GROUP_X + 2 * MARGIN)
#define AREA (PITCH * (GROUP_Y * STRIP + 2 * MARGIN))

INLINE void
fill_tile (__local float *tile, IN_PLANE (src), IN_PLANE (src2), int step,
    float2 across, float2 down, Window window)
{
  int left = get_group_id (0) * GROUP_X - window.radius;
  int top = get_group_id (1) * GROUP_Y * STRIP - window.radius;
  int columns = GROUP_X + 2 * window.radius;
  int rows = GROUP_Y * STRIP + 2 * window.radius;

  for (int i = get_local_id (0); i < columns; i += GROUP_X) {
    int column = fold (left + i, across) * step;

    for (int j = get_local_id (1); j < rows; j += GROUP_Y) {
      Pixel pixel;

      load_pixel (pixel, PLANE (src), PLANE (src2), column,
          fold (top + j, down), sample_scale (window));
#pragma unroll
      for (int c = 0; c < CHANNELS; c++)
        tile[c * AREA + j * PITCH + i] = pixel[c];
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);
}

INLINE void
tile_pixel (Pixel pixel, __local const float *place)
{
#pragma unroll
  for (int c = 0; c < CHANNELS; c++)
    pixel[c] = place[c * AREA];
}

/* COLUMN (dx) is @dx from the strip, and LOAD() reads @dy below its top. */
#define COLUMN(dx) \
  (((int) get_local_id (1) * STRIP + window.radius) * PITCH + \
      (int) get_local_id (0) + window.radius + (dx))
#define LOAD(pixel, column, dy) \
  tile_pixel (pixel, tile + (column) + (dy) *PITCH)

#else

#define COLUMN(dx) (fold (x + (dx), across) * step)
#define LOAD(pixel, column, dy) \
  load_pixel (pixel, PLANE (src), PLANE (src2), column, \
      fold ((float) top + (dy), down), sample_scale (window))

#endif

__kernel void
bilateral (IN_PLANE (src), IN_PLANE (src2), OUT_PLANE (dst), OUT_PLANE (dst2),
    int width, int height, int step, int spare, int rows, float2 across,
    float2 down, Window window)
{
  int x = get_global_id (0), top = get_global_id (1) * STRIP;
  Mean means[STRIP];

#ifdef VARIANT_GPU
  __local float tile[CHANNELS * AREA];

  fill_tile (tile, PLANE (src), PLANE (src2), step, across, down, window);
#endif
  if (x >= width || top >= height)
    return;

#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    Pixel centre;

    LOAD (centre, COLUMN (0), i);
    mean_start (&means[i], centre, 0);
  }

  for (int dx = -window.radius; dx <= window.radius; dx++) {
    int column = COLUMN (dx), extent = window_extent (window, dx);
    Pixel taps[STRIP];

#pragma unroll
    for (int i = 1; i < STRIP; i++)
      LOAD (taps[i], column, i - 1 - extent);

    for (int dy = -extent; dy <= extent; dy++) {
#pragma unroll
      for (int i = 1; i < STRIP; i++) {
#pragma unroll
        for (int c = 0; c < CHANNELS; c++)
          taps[i - 1][c] = taps[i][c];
      }
      LOAD (taps[STRIP - 1], column, dy + STRIP - 1);

#pragma unroll
      for (int i = 0; i < STRIP; i++)
        mean_add (&means[i], taps[i], nearness (window, dx, dy));
    }
  }

#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    Pixel result;
    int row = top + i;

    mean_finish (result, &means[i], window);
    if (row >= height)
      break;
#pragma unroll
    for (int c = 0; c < CHANNELS; c++)
      CHANNEL_ROW (uchar, dst, c, row)[x * step] = (int) result[c];
    if (CHANNELS == 3 && spare != 0)
      ROW (uchar, dst, row)
    [x * 4 + spare] = ROW (uchar, src, row)[x * 4 + spare];
  }
}
