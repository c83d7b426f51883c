/* SPDX-License-Identifier: MIT */
/* Kernels that are bound by one thing each. */

__kernel void
copy (__global const uint4 *in, __global uint4 *out, int count)
{
  int first = get_global_id (0) * count;

  for (int i = first; i < first + count; i++)
    out[i] = in[i];
}

/* 64 independent multiply-adds a round. */
__kernel void
compute (__global float *out, int rounds, float factor)
{
  float16 a = get_global_id (0) +
      (float16) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  float16 b = a + 16, c = a + 32, d = a + 48;

  for (int i = 0; i < rounds; i++) {
    a = a * factor + factor;
    b = b * factor + factor;
    c = c * factor + factor;
    d = d * factor + factor;
  }
  a += b + c + d;
  float8 sum = a.lo + a.hi;
  out[get_global_id (0)] = dot (sum.lo, sum.hi);
}
