/* SPDX-License-Identifier: MIT */
/* The Gaussian pyramid of Burt and Adelson, "The Laplacian pyramid as a compact
 * image code" (IEEE Transactions on Communications, 1983), rounded as OpenCV's
 * pyrDown() rounds it. With w = [1 4 6 4 1], and i and j from -2 to 2:
 *
 *   dst(x, y) = (sum of w[i] w[j] src(2x + i, 2y + j) + 128) >> 8
 *
 * Beyond its edges, src is mirrored without repeating the edge.
 *
 * Each variant has a kernel `halve`, which makes the level @dst from @src of
 * @width by @height. If @src is a level, @copy is NULL. Otherwise @src is the
 * picture, which has no margins, and the kernel also copies it to level 0,
 * @copy. The gpu variant makes the next two levels in the same launch.
 *
 * A level is made in runs of RUN pixels. Each 16-bit lane of a Pairs holds
 * either two neighbouring pixels or one sum, which needs all 16 bits. */

#ifdef VARIANT_CPU
#define RUN 16
typedef ushort16 Pairs;
#define EACH(n) ((Pairs) (n))
#else
#define RUN 4
/* Two lanes in each word, which GPUs handle better than shorts. */
typedef uint2 Pairs;
#define EACH(n) ((Pairs) (0x10001 * (n)))
#endif

INLINE Pairs
binomial (Pairs a, Pairs b, Pairs c, Pairs d, Pairs e)
{
  return a + e + (Pairs) 4 * (b + d) + (Pairs) 6 * c;
}

INLINE Pairs
low_bytes (Pairs pairs)
{
  return pairs & EACH (255);
}

/* Filters along a row. @centre holds the pixels under a run, and @left and
 * @right the pixels that lie one pair to either side of those. */
INLINE Pairs
filter_across (Pairs left, Pairs centre, Pairs right)
{
  return binomial (low_bytes (left), low_bytes (left >> 8), low_bytes (centre),
      low_bytes (centre >> 8), low_bytes (right));
}

INLINE Pairs
round_sum (Pairs sum)
{
  return low_bytes ((sum + EACH (128)) >> 8);
}

#ifndef VARIANT_CPU

INLINE uint
pack_run (Pairs run)
{
  run |= run >> 8;
  return (run.x & 0xffff) | run.y << 16;
}

/* Writes the four pixels of @quad from @x on, as far as they are in the row,
 * and their mirror images in the margins. A narrow row has several of those. */
static __attribute__ ((noinline)) void
store_reflected (__global uchar *row, int x, int width, uint quad)
{
  int period = max (2 * width - 2, 1);

  for (int end = min (x + 4, width); x < end; x++, quad >>= 8) {
    for (int side = -1; side <= 1; side += 2) {
      int i = side * x;

      while (i >= period - MARGIN)
        i -= period;
      for (; i < width + MARGIN; i += period) {
        if (i >= -MARGIN)
          row[i] = quad;
      }
    }
  }
}

INLINE void
store_quad (__global uchar *row, int x, int width, uint quad)
{
  if (x > MARGIN && x + 4 + MARGIN < width) {
    *(__global uint *) (row + x) = quad;
    return;
  }
  if (width <= 2 * MARGIN + 8 || x + 4 > width) {
    store_reflected (row, x, width, quad);
    return;
  }

  int image = x <= MARGIN ? -x : 2 * width - 2 - x;

  *(__global uint *) (row + x) = quad;
  for (int i = 0; i < 4; i++) {
    if (image - i >= -MARGIN && image - i < width + MARGIN)
      row[image - i] = quad >> 8 * i;
  }
}

/* The weight of the pixel that is @i from the centre. */
INLINE uint
tap_weight (int i)
{
  return i == 0 ? 6 : i % 2 ? 4 : 1;
}

#endif
