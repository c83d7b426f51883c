/* SPDX-License-Identifier: MIT */
/* The kernel `halve` makes one pyramid level, @dst, from @src, which is @width
 * by @height. That is either a level, and then @copy is NULL, or the picture,
 * which has no margins and becomes level 0 in @copy.
 *
 * A work-item makes BAND rows, in runs of RUN pixels. A Pairs holds two
 * neighbouring pixels in each lane, or one sum, which needs exactly 16 bits. */

#ifdef VARIANT_CPU
#define RUN 16
typedef ushort16 Pairs;
#else
#define RUN 4
typedef ushort4 Pairs;
#endif

/* The pixels under a run, and the same moved by one pair either way. */
typedef struct
{
  Pairs left, centre, right;
} Span;

INLINE Pairs
binomial (Pairs a, Pairs b, Pairs c, Pairs d, Pairs e)
{
  return a + e + (Pairs) 4 * (b + d) + (Pairs) 6 * c;
}

INLINE Pairs
filter_across (Span span)
{
  return binomial (span.left & (Pairs) 255, span.left >> 8,
      span.centre & (Pairs) 255, span.centre >> 8, span.right & (Pairs) 255);
}

INLINE Pairs
filter_down (Pairs a, Pairs b, Pairs c, Pairs d, Pairs e)
{
  return (binomial (a, b, c, d, e) + (Pairs) 128) >> 8;
}

#ifdef VARIANT_CPU

/* Out of line, or its arithmetic is hoisted into the callers' loops. */
static __attribute__ ((noinline)) void
gather_edge (__global const uchar *row, int x, int width, uchar *edge)
{
  bool whole = x + 2 * RUN <= width;

  if (whole)
    store_ushort16_private (edge + 2, load_ushort16 (row + x));
  for (int i = -2; i <= 2 * RUN && x + i < width + 2; i++) {
    if (whole && i == 0)
      i = 2 * RUN;
    edge[i + 2] = row[reflect_near (x + i, width)];
  }
}

/* Filters the run whose pixels start at @x, and copies them if there is a
 * @copy. That overruns the row, so the margins are made afterwards. */
INLINE Pairs
take_run (__global const uchar *row, __global uchar *copy, int x, int width,
    bool padded)
{
  Span span;

  if (padded || (x > 0 && x + 2 * RUN + 2 <= width)) {
    span = (Span){ load_ushort16 (row + x - 2), load_ushort16 (row + x),
      load_ushort16 (row + x + 2) };
  } else {
    uchar edge[2 * RUN + 4] = { 0 };

    gather_edge (row, x, width, edge);
    span = (Span){ load_ushort16_private (edge),
      load_ushort16_private (edge + 2), load_ushort16_private (edge + 4) };
  }
  if (copy)
    store_ushort16 (copy + x, span.centre);
  return filter_across (span);
}

static __attribute__ ((noinline)) void
reflect_margins (__global uchar *row, int width)
{
  for (int i = 0; row && width > MARGIN && i < MARGIN; i += 16) {
    store_uchar16 (row - 16 - i, load_uchar16 (row + 1 + i).sfedcba9876543210);
    store_uchar16 (
        row + width + i, load_uchar16 (row + width - 17 - i).sfedcba9876543210);
  }
  for (int i = 0; row && width <= MARGIN && i < MARGIN; i++) {
    row[-1 - i] = row[reflect101 (-1 - i, width)];
    row[width + i] = row[reflect101 (width + i, width)];
  }
}

/* Goes along whole rows, two at a time, as the cache likes it. */
__kernel void
halve (IN_PLANE (src), OUT_PLANE (copy), OUT_PLANE (dst), int width, int height)
{
  int top = BAND * get_global_id (1);
  int bottom = MIN (top + BAND, (height + 1) / 2);
  int copy_end = copy ? MIN (2 * bottom, height) : 0;
  /* The last three rows, filtered across. */
  Pairs above[MAX_WIDTH / 2 / RUN][3];

  for (int i = 0; 2 * RUN * i < width; i++)
    above[i][0] = above[i][1] = above[i][2] = 0;

  for (int y = top - 2; y < bottom; y++) {
    __global const uchar *in[2];
    __global uchar *copies[2], *out = y >= top ? ROW (uchar, dst, y) : 0;

    for (int i = 0, row = 2 * y + 1; i < 2; i++, row++) {
      in[i] = ROW (const uchar, src, reflect_near (row, height));
      copies[i] = row >= 2 * top && row < copy_end ? ROW (uchar, copy, row) : 0;
    }
    for (int i = 0; 2 * RUN * i < width; i++) {
      Pairs *rows = above[i];
      Pairs odd = take_run (in[0], copies[0], 2 * RUN * i, width, !copy);
      Pairs even = take_run (in[1], copies[1], 2 * RUN * i, width, !copy);
      Pairs run = filter_down (rows[0], rows[1], rows[2], odd, even);

      if (out)
        store_uchar16 (out + RUN * i, convert_uchar16 (run));
      rows[0] = rows[2];
      rows[1] = odd;
      rows[2] = even;
    }
    reflect_margins (copies[0], width);
    reflect_margins (copies[1], width);
    reflect_margins (out, (width + 1) / 2);
  }
}

#else

INLINE ushort
load_pair (__global const uchar *row, int x, int width)
{
  return row[reflect_near (x, width)] | row[reflect_near (x + 1, width)] << 8;
}

/* The span whose pixels start at @x: by aligned words if @direct, else byte by
 * byte. */
INLINE Span
load_span (__global const uchar *row, int x, int width, bool direct)
{
  __global const ushort *pairs = (__global const ushort *) (row + x);
  ushort before = direct ? pairs[-1] : load_pair (row, x - 2, width);
  ushort after = direct ? pairs[RUN] : load_pair (row, x + 2 * RUN, width);
  Pairs centre = direct
      ? as_ushort4 (vload2 (0, (__global const uint *) pairs))
      : (Pairs) (load_pair (row, x, width), load_pair (row, x + 2, width),
            load_pair (row, x + 4, width), load_pair (row, x + 6, width));

  return (Span){ (Pairs) (before, centre.xyz), centre,
    (Pairs) (centre.yzw, after) };
}

/* Writes those of four pixels that are in the row, and wherever the margins
 * reflect them, however often. */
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
  if (width <= 2 * MARGIN + 8 || x + 4 > width) {
    store_reflected (row, x, width, quad);
    return;
  }

  int image = x <= MARGIN ? -x : 2 * width - 2 - x;

  *(__global uint *) (row + x) = quad;
  if (image - 3 < width + MARGIN) {
    for (int i = 0; i < 4; i++) {
      if (image - i >= -MARGIN && image - i < width + MARGIN)
        row[image - i] = quad >> 8 * i;
    }
  }
}

#define ROWS (2 * BAND + 3)

INLINE void
load_rows (IN_PLANE (src), int x, int top, int width, int height, bool direct,
    Pairs *pixels, Pairs *filtered)
{
#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    Span span =
        load_span (ROW (const uchar, src, reflect_near (top + i, height)), x,
            width, direct);

    pixels[i] = span.centre;
    filtered[i] = filter_across (span);
  }
}

/* All loads come before any store, so that they overlap. */
__kernel void
halve (IN_PLANE (src), OUT_PLANE (copy), OUT_PLANE (dst), int width, int height)
{
  int x = 2 * RUN * get_global_id (0), y = 2 * BAND * get_global_id (1);
  Pairs pixels[ROWS], f[ROWS];

  if (x >= width || y >= height)
    return;

  if ((src_offset | src_stride) % 4 == 0 &&
      (!copy || (x > 0 && x + 2 * RUN + 2 <= width)))
    load_rows (PLANE (src), x, y - 2, width, height, true, pixels, f);
  else
    load_rows (PLANE (src), x, y - 2, width, height, false, pixels, f);

#pragma unroll
  for (int i = 0; i < 2 * BAND; i++) {
    uint2 quads = as_uint2 (pixels[i + 2]);

    if (y + i < height && copy) {
      store_quad (ROW (uchar, copy, y + i), x, width, quads.x);
      store_quad (ROW (uchar, copy, y + i), x + 4, width, quads.y);
    }
    if (y + i < height && i % 2 == 0)
      store_quad (ROW (uchar, dst, (y + i) / 2), x / 2, (width + 1) / 2,
          as_uint (convert_uchar4 (
              filter_down (f[i], f[i + 1], f[i + 2], f[i + 3], f[i + 4]))));
  }
}

#endif
