/* SPDX-License-Identifier: MIT */
/* For GPUs: a work-item filters a strip, STRIP pixels of one column. So one
 * load serves several taps, and neighbouring work-items read neighbouring
 * samples. */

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

INLINE void
store_strip (const Mean *means, IN_PLANE (src), OUT_PLANE (dst),
    OUT_PLANE (dst2), int x, int top, int height, int step, int alpha_at,
    Window window)
{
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
    if (CHANNELS == 3 && alpha_at != 0) {
      __global uchar *out = ROW (uchar, dst, row);

      out[x * 4 + alpha_at] = ROW (const uchar, src, row)[x * 4 + alpha_at];
    }
  }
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
  int left = group_index (0) * GROUP_X - window.radius;
  int top = group_index (1) * GROUP_Y * STRIP - window.radius;
  int columns = GROUP_X + 2 * window.radius;
  int rows = GROUP_Y * STRIP + 2 * window.radius;

  float per_column = 1.0f / columns;

#pragma unroll 4
  for (int k = get_local_id (1) * GROUP_X + get_local_id (0);
       k < columns * rows; k += GROUP_X * GROUP_Y) {
    int j = (k + 0.5f) * per_column, i = k - j * columns;
    Pixel pixel;

    load_pixel (pixel, PLANE (src), PLANE (src2),
        fold (left + i, across) * step, fold (top + j, down),
        sample_scale (window));
#pragma unroll
    for (int c = 0; c < CHANNELS; c++)
      tile[c * AREA + j * PITCH + i] = pixel[c];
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

/* Adds @count taps, from (@dx, @dy) down, to each pixel of the @strip. With a
 * constant @count, each sample is loaded once and there is no loop to run. */
INLINE void
add_taps (Mean *means, __local const float *strip, Window window, int dx,
    int dy, const int count)
{
#pragma unroll
  for (int k = 0; k < count; k++) {
#pragma unroll
    for (int i = 0; i < STRIP; i++) {
      Pixel tap;

      tile_pixel (tap, strip + (dy * PITCH + dx) + (i + k) * PITCH);
      mean_add (&means[i], tap, nearness (window, dx, (float) dy + k));
    }
  }
}

__kernel void
bilateral (IN_PLANE (src), IN_PLANE (src2), OUT_PLANE (dst), OUT_PLANE (dst2),
    int width, int height, int step, int alpha_at, int rows, float2 across,
    float2 down, Window window)
{
  __local float tile[CHANNELS * AREA];
  __local const float *strip = tile +
      (get_local_id (1) * STRIP + window.radius) * PITCH + get_local_id (0) +
      window.radius;
  int x = get_global_id (0), top = get_global_id (1) * STRIP;
  Mean means[STRIP];

  fill_tile (tile, PLANE (src), PLANE (src2), step, across, down, window);
  if (x >= width || top >= height)
    return;

#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    Pixel centre;

    tile_pixel (centre, strip + i * PITCH);
    mean_start (&means[i], centre, 0);
  }
  for (int dx = -window.radius; dx <= window.radius; dx++) {
    int extent = window_extent (window, dx), dy = -extent;

#pragma unroll 1
    for (; dy + 4 <= extent; dy += 4)
      add_taps (means, strip, window, dx, dy, 4);
    if (dy < extent)
      add_taps (means, strip, window, dx, dy, 3);
    else
      add_taps (means, strip, window, dx, dy, 1);
  }
  store_strip (means, PLANE (src), PLANE (dst), PLANE (dst2), x, top, height,
      step, alpha_at, window);
}

#else

/* The pixel in @column that is @dy below the top of the strip. */
#define LOAD(pixel, column, dy) \
  load_pixel (pixel, PLANE (src), PLANE (src2), column, \
      fold ((float) top + (dy), down), sample_scale (window))

/* Slides down each column of taps with STRIP of them in registers. */
__kernel void
bilateral (IN_PLANE (src), IN_PLANE (src2), OUT_PLANE (dst), OUT_PLANE (dst2),
    int width, int height, int step, int alpha_at, int rows, float2 across,
    float2 down, Window window)
{
  int x = get_global_id (0), top = get_global_id (1) * STRIP;
  Mean means[STRIP];

  if (x >= width || top >= height)
    return;

#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    Pixel centre;

    LOAD (centre, fold (x, across) * step, i);
    mean_start (&means[i], centre, 0);
  }

  for (int dx = -window.radius; dx <= window.radius; dx++) {
    int column = fold (x + dx, across) * step,
        extent = window_extent (window, dx);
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

  store_strip (means, PLANE (src), PLANE (dst), PLANE (dst2), x, top, height,
      step, alpha_at, window);
}

/* Adds the taps in the row that is @y below the top of the strip. With a
 * constant @y, only the loads and sums that lie in a pixel's disc remain. */
INLINE void
add_row (Mean *means, IN_PLANE (src), IN_PLANE (src2), const int *columns,
    int top, const int y, float2 down, Window window)
{
#pragma unroll
  for (int dx = -UNROLLED_RADIUS; dx <= UNROLLED_RADIUS; dx++) {
    Pixel tap;

    LOAD (tap, columns[UNROLLED_RADIUS + dx], y);
#pragma unroll
    for (int i = 0; i < STRIP; i++) {
      int square = dx * dx + (y - i) * (y - i);

      if (square > 0 && square <= UNROLLED_RADIUS * UNROLLED_RADIUS)
        mean_add (&means[i], tap, nearness (window, dx, y - i));
    }
  }
}

#define ADD_ROW(y) \
  add_row (means, PLANE (src), PLANE (src2), columns, top, y, down, window)

#if STRIP + UNROLLED_RADIUS > 6 || UNROLLED_RADIUS > 2
#error "bilateral_unrolled() must list more rows"
#endif

/* The same for the default radius. Arithmetic bounds this filter on a Mali, and
 * in the loops above most of it goes to addresses and to weights by place. */
__kernel void
bilateral_unrolled (IN_PLANE (src), IN_PLANE (src2), OUT_PLANE (dst),
    OUT_PLANE (dst2), int width, int height, int step, int alpha_at, int rows,
    float2 across, float2 down, Window window)
{
  int x = get_global_id (0), top = get_global_id (1) * STRIP;
  int columns[2 * UNROLLED_RADIUS + 1];
  Mean means[STRIP];

  if (x >= width || top >= height)
    return;

#pragma unroll
  for (int dx = -UNROLLED_RADIUS; dx <= UNROLLED_RADIUS; dx++)
    columns[UNROLLED_RADIUS + dx] = fold (x + dx, across) * step;

#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    Pixel centre;

    LOAD (centre, columns[UNROLLED_RADIUS], i);
    mean_start (&means[i], centre, 1);
  }

  /* Mesa will not unroll a loop as long as this one would be. */
  ADD_ROW (-2);
  ADD_ROW (-1);
  ADD_ROW (0);
  ADD_ROW (1);
  ADD_ROW (2);
  ADD_ROW (3);
  ADD_ROW (4);
  ADD_ROW (5);

  store_strip (means, PLANE (src), PLANE (dst), PLANE (dst2), x, top, height,
      step, alpha_at, window);
}

#endif
