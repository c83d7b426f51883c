/* SPDX-License-Identifier: MIT */
/* For small GPUs, where arithmetic decides: a work-item makes a block of 4x4
 * samples of each plane. It locates the block's corners and interpolates
 * between them, which takes a third of the work of locating all sixteen. The
 * block's middle tells how far off that is. A block where it is too far, or
 * that touches an edge of the input, has each of its samples located. */

#define BLOCK 4
#define LAST (BLOCK - 1)

typedef struct
{
  __global uchar *data;
  int stride;
} Output;

#define OUTPUT(plane) \
  (Output) \
  { \
    plane + plane##_offset, plane##_stride \
  }

typedef struct
{
  /* Top left, top right, bottom left and bottom right. */
  float4 x, y;
  bool is_simple;
} Corners;

INLINE float
least (float4 v)
{
  return min (min (v.s0, v.s1), min (v.s2, v.s3));
}

INLINE Corners
locate_corners (const Warp *warp, const Layer *layer,
    __global const float2 *mesh, Input in, int2 at)
{
  float4 x = 0, y = 0;
  Points p = { x.s0, y.s0 };

  /* The corners shift through the lanes, and the middle comes last. */
#pragma nounroll
  for (int i = 0; i < 5; i++) {
    x = (float4) (x.s123, p.x);
    y = (float4) (y.s123, p.y);
    p = locate (warp, layer, mesh, at.x + LAST * (i < 4 ? i % 2 : 0.5f),
        at.y + LAST * (i < 4 ? i / 2 : 0.5f));
  }

  float4 quarters = 0.25f;
  float error = fabs (dot (x, quarters) - p.x) + fabs (dot (y, quarters) - p.y);
  Points low = { least (x) - SLACK, least (y) - SLACK };
  Points high = { SLACK - least (-x), SLACK - least (-y) };

  return (Corners){ x, y, error < MAX_ERROR && is_inside (in, low, high) };
}

/* Stores the bytes of @pixel that are not set in @keep. */
INLINE void
store_pixel (__global uchar *p, uint pixel, int size, uint keep)
{
#pragma unroll
  for (int c = 0; c < size; c++) {
    if (!(keep >> 8 * c & 1))
      p[c] = pixel >> 8 * c;
  }
}

/* The same for a row of a block, in whole words if it can. */
INLINE void
store_row (__global uchar *p, uint4 pixels, int size, uint keep)
{
  __global uint *words = (__global uint *) p;

  if (PACKED_422 || (size_t) p % 4 != 0) {
    store_pixel (p, pixels.s0, size, keep);
    store_pixel (p + size, pixels.s1, size, keep);
    store_pixel (p + 2 * size, pixels.s2, size, keep);
    store_pixel (p + 3 * size, pixels.s3, size, keep);
  } else if (size == 1) {
    *words = pixels.s0 | pixels.s1 << 8 | pixels.s2 << 16 | pixels.s3 << 24;
  } else if (size == 2) {
    vstore2 (pixels.even | pixels.odd << 16, 0, words);
  } else if (size == 3) {
    vstore3 (
        pixels.s012 >> (uint3) (0, 8, 16) | pixels.s123 << (uint3) (24, 16, 8),
        0, words);
  } else {
    vstore4 (pixels, 0, words);
  }
}

/* Four samples that are inside, from @p on in steps of @step. */
INLINE uint4
sample_row (Input in, float2 p, float2 step, int size)
{
  uint4 pixels = 0;

#if TAPS == 2
#pragma unroll
#else
#pragma nounroll
#endif
  for (int i = 0; i < BLOCK; i++) {
    Points at = { p.x + i * step.x, p.y + i * step.y };

    pixels = (uint4) (pixels.s123, sample_inside (in, at, size));
  }
  return pixels;
}

/* This work-item's block in each of @count planes that share their positions.
 */
INLINE void
warp_block (const Warp *warp, const Layer *layer, __global const float2 *mesh,
    const Input *in, const Output *out, int count, int size, uint keep)
{
  int2 at = BLOCK * (int2) (get_global_id (0), get_global_id (1));
  int columns = min (layer->width - at.x, BLOCK);
  int rows = min (layer->height - at.y, BLOCK);

  if (columns <= 0 || rows <= 0)
    return;

  Corners c = locate_corners (warp, layer, mesh, in[0], at);

#pragma nounroll
  for (int j = 0; j < rows; j++) {
#define START(n) (out[n].data + (at.y + j) * out[n].stride + at.x * size)
    if (c.is_simple && columns == BLOCK) {
      float2 x = mix (c.x.lo, c.x.hi, j * (1.0f / LAST));
      float2 y = mix (c.y.lo, c.y.hi, j * (1.0f / LAST));
      float2 left = (float2) (x.s0, y.s0), right = (float2) (x.s1, y.s1);

#pragma unroll
      for (int n = 0; n < count; n++)
        store_row (START (n),
            sample_row (in[n], left, (right - left) * (1.0f / LAST), size),
            size, keep);
      continue;
    }
#pragma nounroll
    for (int i = 0; i < columns; i++) {
      Points p = locate (warp, layer, mesh, at.x + i, at.y + j);

#pragma unroll
      for (int n = 0; n < count; n++)
        store_pixel (START (n) + i * size,
            sample_anywhere (in[n], p, warp->repeat_edges, size), size, keep);
    }
  }
}

__kernel void
warp_frame (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), OUT_PLANE (dst0),
    OUT_PLANE (dst1), OUT_PLANE (dst2), __global const float2 *mesh, Warp warp,
    Layer first, Layer chroma, uint4 borders, uint luma_bytes)
{
  const Input in[] = { INPUT (src0, first, borders.s0),
    INPUT (src1, chroma, borders.s1), INPUT (src2, chroma, borders.s2),
    INPUT (src0, chroma, borders.s0) };
  const Output out[] = { OUTPUT (dst0), OUTPUT (dst1), OUTPUT (dst2) };

  warp_block (&warp, &first, mesh, in, out, 1, FIRST_SIZE,
      PACKED_422 ? ~luma_bytes : 0);
#if PACKED_422
  warp_block (&warp, &chroma, mesh, in + 3, out, 1, 4, luma_bytes);
#elif CHROMA_SIZE > 0
  warp_block (
      &warp, &chroma, mesh, in + 1, out + 1, 2 / CHROMA_SIZE, CHROMA_SIZE, 0);
#endif
}
