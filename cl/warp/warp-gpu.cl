/* SPDX-License-Identifier: MIT */
/* For GPUs of both kinds: a work-item makes a block of each plane, four samples
 * wide and ITEM_ROWS high. It locates the block's corners and interpolates
 * between them, which is far less work than locating every sample. The block's
 * middle tells how far off that is, and a block where it is too far has each of
 * its samples located after all. */

#define BLOCK 4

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
  bool is_smooth, is_inside;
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
  REPEAT (i, 5) {
    x = (float4) (x.s123, p.x);
    y = (float4) (y.s123, p.y);
    p = locate (warp, layer, mesh, at.x + (BLOCK - 1) * (i < 4 ? i & 1 : 0.5f),
        at.y + (ITEM_ROWS - 1) * (i < 4 ? i >> 1 : 0.5f));
  }

  float4 quarters = 0.25f;
  float error = fabs (dot (x, quarters) - p.x) + fabs (dot (y, quarters) - p.y);
  /* Two strong bends can cancel in the middle, but they also twist the block.
   */
  float4 signs = (float4) (1, -1, -1, 1) / ((BLOCK - 1) * (ITEM_ROWS - 1));
  float twist = fabs (dot (x, signs)) + fabs (dot (y, signs));
  Points low = { least (x) - SLACK, least (y) - SLACK };
  Points high = { SLACK - least (-x), SLACK - least (-y) };

  return (Corners){ x, y, error < MAX_ERROR && twist < 2 * MAX_ERROR,
    is_inside (in, low, high) };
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
    *words = as_uint (convert_uchar4 (pixels));
  } else if (size == 2) {
    vstore2 (as_uint2 (convert_ushort4 (pixels)), 0, words);
  } else if (size == 3) {
    vstore3 (
        pixels.s012 >> (uint3) (0, 8, 16) | pixels.s123 << (uint3) (24, 16, 8),
        0, words);
  } else if ((size_t) p % 16 == 0) {
    *(__global uint4 *) p = pixels;
  } else {
    vstore4 (pixels, 0, words);
  }
}

/* Sample @i of row @j. */
INLINE Points
interpolate (Corners c, int i, int j)
{
  float2 x = mix (c.x.lo, c.x.hi, j * (1.0f / (ITEM_ROWS - 1)));
  float2 y = mix (c.y.lo, c.y.hi, j * (1.0f / (ITEM_ROWS - 1)));

  return (Points){ mix (x.s0, x.s1, i * (1.0f / (BLOCK - 1))),
    mix (y.s0, y.s1, i * (1.0f / (BLOCK - 1))) };
}

/* Row @j of a block that is smooth and inside. */
INLINE uint4
sample_row (Input in, Corners c, int j, int size)
{
  uint4 pixels = 0;

#if TAPS == 2
#pragma unroll
#else
#pragma nounroll
#endif
  for (int i = 0; i < (TAPS == 2 ? BLOCK : ROLLED (BLOCK)); i++) {
    Points p = interpolate (c, i, j);

    pixels = (uint4) (pixels.s123,
        TAPS == 2 ? sample_linear (in, p, size) : sample_cubic (in, p, size));
  }
  return pixels;
}

/* Makes as much of the block at @at as lies in the plane. */
INLINE void
fill_block (Output out, const Warp *warp, const Layer *layer,
    __global const float2 *mesh, Input in, int2 at, Corners c, int size,
    uint keep)
{
  int columns = min (layer->width - at.x, BLOCK);
  int rows = min (layer->height - at.y, ITEM_ROWS);
  __global uchar *row = out.data + (at.y * out.stride + at.x * size);

#ifdef VARIANT_GPU
  if (c.is_smooth && c.is_inside && columns == BLOCK && rows == ITEM_ROWS) {
    /* A store would hold up the loads after it. A Mali lacks the registers. */
    uint4 pixels[ITEM_ROWS];

#pragma unroll
    for (int j = 0; j < ITEM_ROWS; j++)
      pixels[j] = sample_row (in, c, j, size);
#pragma unroll
    for (int j = 0; j < ITEM_ROWS; j++)
      store_row (row + j * out.stride, pixels[j], size, keep);
    return;
  }
#else
  /* Mesa leaves a loop of this form rolled, which saves it registers. */
  if (c.is_smooth && c.is_inside && columns == BLOCK) {
    for (int y = at.y; y < at.y + rows; y++, row += out.stride)
      store_row (row, sample_row (in, c, y - at.y, size), size, keep);
    return;
  }
#endif
#pragma nounroll
  for (int j = 0; j < rows; j++, row += out.stride) {
#pragma nounroll
    for (int i = 0; i < columns; i++) {
      Points p = c.is_smooth ? interpolate (c, i, j)
                             : locate (warp, layer, mesh, at.x + i, at.y + j);

      store_pixel (row + i * size,
          sample_anywhere (in, p, warp->repeat_edges, size), size, keep);
    }
  }
}

__kernel void
warp_frame (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), OUT_PLANE (dst0),
    OUT_PLANE (dst1), OUT_PLANE (dst2), __global const float2 *mesh, Warp warp,
    Layer first, Layer chroma, uint4 borders, uint luma_bytes)
{
  int2 at = (int2) (BLOCK * get_global_id (0), ITEM_ROWS * get_global_id (1));
  Input in = INPUT (src0, first, borders.s0);

  if (at.x >= first.width || at.y >= first.height)
    return;

  Corners corners = locate_corners (&warp, &first, mesh, in, at);

  fill_block (OUTPUT (dst0), &warp, &first, mesh, in, at, corners, FIRST_SIZE,
      PACKED_422 ? ~luma_bytes : 0);

#if CHROMA_SIZE > 0
  if (at.x >= chroma.width || at.y >= chroma.height)
    return;

  Output out = PACKED_422 ? OUTPUT (dst0) : OUTPUT (dst1);

  in = PACKED_422 ? INPUT (src0, chroma, borders.s0)
                  : INPUT (src1, chroma, borders.s1);
  corners = locate_corners (&warp, &chroma, mesh, in, at);
#pragma nounroll
  for (int plane = 0; plane < (CHROMA_SIZE == 1 ? ROLLED (2) : 1); plane++) {
    fill_block (out, &warp, &chroma, mesh, in, at, corners, CHROMA_SIZE,
        PACKED_422 ? luma_bytes : 0);
    in = INPUT (src2, chroma, borders.s2);
    out = OUTPUT (dst2);
  }
#endif
}
