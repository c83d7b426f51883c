/* SPDX-License-Identifier: MIT */
/* For large GPUs: a work-item makes one word of each plane, or one
 * pixel of three bytes, and locates every sample for itself. Neighbours then
 * read neighbouring bytes, and there is no map to load. */

/* For a position that is inside. Across a row, one product filters two bytes.
 */
INLINE uint
sample_linear (Input in, Points p, int size)
{
  int x = (int) (p.x * ONE + 0.5f), y = (int) (p.y * ONE + 0.5f);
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

INLINE uint
sample (const Warp *warp, Input in, Points p, int size)
{
  if (is_inside (in, p, (Points){ p.x + SLACK, p.y + SLACK }))
    return TAPS == 2 ? sample_linear (in, p, size) : sample_cubic (in, p, size);
  return sample_anywhere (in, p, warp->repeat_edges, size) &
      UINT_MAX >> (32 - 8 * size);
}

/* Word @x of row @y, from each of @count planes that share their positions. */
INLINE uint2
warp_word (const Warp *warp, const Layer *layer, __global const float2 *mesh,
    Input first, Input second, int count, int x, int y, int size)
{
  int pixels = 4 / size;
  uint2 words = 0;

#pragma unroll
  for (int i = 0; i < pixels; i++) {
    Points p = locate (warp, layer, mesh, x * pixels + i, y);

    words.x |= sample (warp, first, p, size) << 8 * size * i;
    if (count == 2)
      words.y |= sample (warp, second, p, size) << 8 * size * i;
  }
  return words;
}

/* How many bytes of a row belong to word @x: none or fewer if it is beyond. */
INLINE int
word_size (const Layer *layer, int x, int y, int size)
{
  int whole = 4 / size * size;

  return y < layer->height ? MIN (layer->width * size - x * whole, whole) : 0;
}

INLINE void
store_word (__global uchar *p, uint word, int count)
{
  if (count == 4 && (size_t) p % 4 == 0) {
    *(__global uint *) p = word;
    return;
  }
  for (int i = 0; i < count; i++)
    p[i] = word >> 8 * i;
}

__kernel void
warp_frame (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), OUT_PLANE (dst0),
    OUT_PLANE (dst1), OUT_PLANE (dst2), __global const float2 *mesh, Warp warp,
    Layer first, Layer chroma, uint4 borders, uint luma_bytes)
{
  int x = get_global_id (0), y = get_global_id (1);
  int count = word_size (&first, x, y, FIRST_SIZE);

  if (count > 0) {
    Input in = INPUT (src0, first, borders.s0);
    uint word = warp_word (&warp, &first, mesh, in, in, 1, x, y, FIRST_SIZE).x;

#if PACKED_422
    in = INPUT (src0, chroma, borders.s0);
    word = (word & luma_bytes) |
        (warp_word (&warp, &chroma, mesh, in, in, 1, x, y, 4).x & ~luma_bytes);
#endif
    store_word (
        ROW (uchar, dst0, y) + x * (FIRST_SIZE == 3 ? 3 : 4), word, count);
  }

#if CHROMA_SIZE == 1 || CHROMA_SIZE == 2
  count = word_size (&chroma, x, y, CHROMA_SIZE);
  if (count <= 0)
    return;

  uint2 words =
      warp_word (&warp, &chroma, mesh, INPUT (src1, chroma, borders.s1),
          INPUT (src2, chroma, borders.s2), 2 / CHROMA_SIZE, x, y, CHROMA_SIZE);

  store_word (ROW (uchar, dst1, y) + 4 * x, words.x, count);
  if (CHROMA_SIZE == 1)
    store_word (ROW (uchar, dst2, y) + 4 * x, words.y, count);
#endif
}
