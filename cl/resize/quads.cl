/* SPDX-License-Identifier: MIT */
/* What the kernels for GPUs share. A work-item makes a quad, four samples side
 * by side, so that it can store whole words. A filter too long for that takes a
 * pass for each axis, with floats between them. */
#include "cl/resize/resize.cl"

typedef struct
{
  __global const uchar *data;
  int offset, stride;
} Input;

INLINE bool
is_aligned (int offset, int stride, int size)
{
  return ((offset | stride) & (size - 1)) == 0;
}

/* Offsets are unsigned, so that an address takes one 64-bit addition. */
#define AT(type, in, offset) (*(__global const type *) ((in).data + (offset)))

/* Stores the first @count samples of a quad. */
INLINE void
store_quad (__global uchar *out, uchar4 quad, int count, bool aligned)
{
  if (aligned && count >= 4) {
    *(__global uchar4 *) out = quad;
    return;
  }
  out[0] = quad.x;
  if (count > 1)
    out[1] = quad.y;
  if (count > 2)
    out[2] = quad.z;
  if (count > 3)
    out[3] = quad.w;
}
