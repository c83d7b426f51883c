/* SPDX-License-Identifier: MIT */
/* For CPUs: a work-item unpacks a tile and its border into planar floats, once,
 * and then filters it a vector of pixels at a time. */

#define MAX_TAPS 709
/* The largest radius, in whole vectors. */
#define MARGIN 16
/* Floats from one channel of a tile's row to the next, and to the next row. */
#define CHANNEL_PITCH (TILE_WIDTH + 2 * MARGIN)
#define ROW_PITCH (CHANNELS * CHANNEL_PITCH)
/* As many vectors at a time as sixteen registers hold. */
#define VECTORS (CHANNELS == 1 ? 4 : CHANNELS == 2 ? 2 : 1)

typedef struct
{
  int offset;
  float near;
} Tap;

/* Lists the taps but the centre, and returns their number. */
INLINE int
list_taps (Tap *taps, Window window)
{
  int count = 0;

  for (int dy = -window.radius; dy <= window.radius; dy++) {
    int extent = window_extent (window, dy);

    for (int dx = -extent; dx <= extent; dx++) {
      taps[count] = (Tap){ dy * ROW_PITCH + dx, nearness (window, dx, dy) };
      count += dx != 0 || dy != 0;
    }
  }
  return count;
}

/* Eight pixels, each in the low bytes of a lane. Reads 8 * @step bytes. */
INLINE int8
load_words (__global const uchar *p, int step)
{
  if (CHANNELS < 3 && step == 1)
    return convert_int8 (load_uchar8 (p));
  if (CHANNELS < 3 && step == 2)
    return convert_int8 (load_ushort8 (p));
  if (CHANNELS == 3 && step == 3)
    return load_triples (p);
  return load_int8 (p);
}

/* Unpacks columns @from to @to of row @y, the first of them to @out. */
INLINE void
unpack_row (float *out, IN_PLANE (src), IN_PLANE (src2), int y, int from,
    int to, int width, float2 period, int step, float scale)
{
  for (int x = from; x < to;) {
    /* Loading eight pixels reads up to the ninth's sample, which must exist. */
    for (; x >= 0 && x < to && x + 8 < width; x += 8) {
      int8 words = load_words (ROW (const uchar, src, y) + x * step, step);

#pragma unroll
      for (int c = 0; c < CHANNELS; c++) {
        if (CHANNELS == 2 && c == 1)
          words = load_words (ROW (const uchar, src2, y) + x * step, step);
        store_float8_private (out + c * CHANNEL_PITCH + x - from,
            convert_float8 (words & 255) * scale);
        words >>= 8;
      }
    }
    for (; x < to && (x < 0 || x + 8 >= width); x++) {
#pragma unroll
      for (int c = 0; c < CHANNELS; c++)
        out[c * CHANNEL_PITCH + x - from] = scale *
            CHANNEL_ROW (const uchar, src, c, y)[fold (x, period) * step];
    }
  }
}

INLINE void
tile_pixel (Pixel pixel, const float *place)
{
#pragma unroll
  for (int c = 0; c < CHANNELS; c++)
    pixel[c] = load_floats (place + c * CHANNEL_PITCH);
}

/* A byte a channel. */
INLINE Ints
pack_words (const Pixel pixel)
{
  Ints words = 0;

#pragma unroll
  for (int c = 0; c < CHANNELS; c++)
    words |= convert_ints (pixel[c]) << 8 * c;
  return words;
}

/* Filters at least @count pixels of a tile's row. */
INLINE void
filter_row (Ints *out, const float *row, int count, const Tap *taps, int n_taps,
    Window window)
{
  for (int x = 0; x < count; x += LANES * VECTORS) {
    Mean means[VECTORS];
    Pixel pixel;

#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
      tile_pixel (pixel, row + x + LANES * v);
      mean_start (&means[v], pixel, power (LOG_ONE));
    }
    for (int t = 0; t < n_taps; t++) {
      const float *place = row + x + taps[t].offset;

#pragma unroll
      for (int v = 0; v < VECTORS; v++) {
        tile_pixel (pixel, place + LANES * v);
        mean_add (&means[v], pixel, taps[t].near);
      }
    }
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
      mean_finish (pixel, &means[v], window);
      out[x / LANES + v] = pack_words (pixel);
    }
  }
}

/* Writes eight RGB pixels; @in has their alpha or padding bytes. */
INLINE void
store_rgb (
    __global uchar *out, __global const uchar *in, int8 words, int alpha_at)
{
  if (alpha_at == 0) {
    store_triples (out, words);
  } else if (alpha_at > 0) {
    store_int8 (out, words | (load_int8 (in) & ~0xffffff));
  } else {
    store_int8 (out - 1, words << 8 | (load_int8 (in - 1) & 255));
  }
}

__kernel void
bilateral (IN_PLANE (src), IN_PLANE (src2), OUT_PLANE (dst), OUT_PLANE (dst2),
    int width, int height, int step, int alpha_at, int rows, float2 across,
    float2 down, Window window)
{
  int left = get_global_id (0) * TILE_WIDTH, top = get_global_id (1) * rows;
  int count = min (width - left, TILE_WIDTH), radius = window.radius;
  int border = (radius + 7) & -8;
  float tile[TILE_HEIGHT * ROW_PITCH] __attribute__ ((aligned (64)));
  Tap taps[MAX_TAPS];
  int n_taps = list_taps (taps, window);

  rows = min (rows, height - top);
  for (int i = 0; i < rows + 2 * radius; i++) {
    int y = fold (top - radius + i, down);
    int end =
        left + ((count + LANES * VECTORS - 1) & -LANES * VECTORS) + radius;

    unpack_row (tile + i * ROW_PITCH + MARGIN - border, PLANE (src),
        PLANE (src2), y, left - border, end, width, across, step,
        sample_scale (window));
  }

  for (int i = 0; i < rows; i++) {
    __global const uchar *in = ROW (const uchar, src, top + i) + left * step;
    __global uchar *out = ROW (uchar, dst, top + i) + left * step;
    Ints filtered[TILE_WIDTH / LANES];
    const int8 *words = (const int8 *) filtered;
    int x = 0;

    filter_row (filtered, tile + (i + radius) * ROW_PITCH + MARGIN, count, taps,
        n_taps, window);
    for (; CHANNELS == 3 && x + 8 <= count; x += 8)
      store_rgb (out + x * step, in + x * step, words[x / 8], alpha_at);
    for (; CHANNELS == 1 && step == 1 && x + 8 <= count; x += 8)
      store_uchar8 (out + x, convert_uchar8 (words[x / 8]));
    for (; x < count; x++) {
#pragma unroll
      for (int c = 0; c < CHANNELS; c++) {
        __global uchar *row = CHANNEL_ROW (uchar, dst, c, top + i);

        row[(left + x) * step] = ((const uchar *) words)[4 * x + c];
      }
      if (CHANNELS == 3 && alpha_at != 0)
        out[x * 4 + alpha_at] = in[x * 4 + alpha_at];
    }
  }
}
