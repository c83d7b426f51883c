/* SPDX-License-Identifier: MIT */
/* Each work-item copies BYTES_PER_ITEM bytes of a row, which is one uint4. */
__kernel void
copy_plane (IN_PLANE (src), OUT_PLANE (dst), int row_size, int height)
{
  int x = BYTES_PER_ITEM * get_global_id (0), y = get_global_id (1);

  if (x >= row_size || y >= height)
    return;

  __global const uchar *in = ROW (const uchar, src, y) + x;
  __global uchar *out = ROW (uchar, dst, y) + x;
  bool aligned =
      (src_offset | src_stride | dst_offset | dst_stride) % BYTES_PER_ITEM == 0;

  if (aligned && x + BYTES_PER_ITEM <= row_size) {
    *(__global uint4 *) out = *(__global const uint4 *) in;
    return;
  }
  for (int i = 0; i < min (BYTES_PER_ITEM, row_size - x); i++)
    out[i] = in[i];
}
