/* SPDX-License-Identifier: MIT */
/* For a Mali: a work-item makes a run, straight from global memory. */

/* Twelve pixels, from two before @x. They are read by aligned words if @direct,
 * else one by one. Here and below, plain shifts and ors would become an
 * instruction that Oclgrind lacks. */
INLINE uint3
load_pixels (__global const uchar *row, int x, int width, bool direct)
{
  uint3 words = 0;

  if (direct) {
    __global const ushort *pairs = (__global const ushort *) (row + x);
    uint2 centre = *(__global const uint2 *) pairs;

    return (uint3) (pairs[-1], centre >> 16) |
        (uint3) (centre, pairs[RUN]) << 16;
  }

  for (int i = min (x + 2 * RUN, width + 1); i >= x - 2; i--) {
    words = rotate (words, (uint3) 8);
    words = bitselect (
        words, (uint3) (row[reflect_near (i, width)], words.xy), (uint3) 255);
  }
  return words;
}

/* Makes the run over the source pixels from (@x, @y) on. Those of row @y are
 * returned in @even, and those of the next row in @odd, for the copy. */
INLINE Pairs
make_run (IN_PLANE (src), int x, int y, int width, int height, bool direct,
    Pairs *even, Pairs *odd)
{
  Pairs sum = 0;

  /* Mesa leaves a loop of this form rolled, which keeps it within 32 registers.
   */
  for (int row = y - 2; row <= y + 2; row++) {
    int i = row - y;
    uint3 words = load_pixels (
        ROW (const uchar, src, reflect_near (row, height)), x, width, direct);
    Pairs centre =
        bitselect (words.xy >> 16, words.yz << 16, (Pairs) 0xffff0000);

    sum += tap_weight (i) * filter_across (words.xy, centre, words.yz);
    if (i == 0)
      *even = centre;
    if (i == 1)
      *odd = centre;
  }
  return round_sum (sum);
}

__kernel void
halve (IN_PLANE (src), OUT_PLANE (copy), OUT_PLANE (dst), int width, int height)
{
  int x = 2 * RUN * get_global_id (0), y = 2 * get_global_id (1);
  Pairs run, even = 0, odd = 0;

  if (x >= width || y >= height)
    return;

  if ((src_offset | src_stride) % 8 == 0 &&
      (!copy || (x > 0 && x + 2 * RUN + 2 <= width)))
    run = make_run (PLANE (src), x, y, width, height, true, &even, &odd);
  else
    run = make_run (PLANE (src), x, y, width, height, false, &even, &odd);

  store_quad (ROW (uchar, dst, y / 2), x / 2, (width + 1) / 2, pack_run (run));
  if (!copy)
    return;

  for (int i = 0; i < 4; i++) {
    Pairs pixels = i < 2 ? even : odd;

    if (y + i / 2 < height)
      store_quad (ROW (uchar, copy, y + i / 2), x + i % 2 * 4, width,
          i % 2 ? pixels.y : pixels.x);
  }
}
