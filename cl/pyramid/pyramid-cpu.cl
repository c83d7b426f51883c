/* SPDX-License-Identifier: MIT */
/* For CPUs: a work-item makes a band of rows. */

/* Fills @edge with the pixels around a run at either end of a row, mirrored.
 * If it were inlined, its arithmetic would be hoisted into the callers' loops.
 */
static __attribute__ ((noinline)) void
gather_edge (__global const uchar *row, int x, int width, uchar *edge)
{
  bool whole = x + 2 * RUN <= width;

  store_uint_private (edge + 2 * RUN, 0);
  store_ushort16_private (edge + 2, whole ? load_ushort16 (row + x) : EACH (0));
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
  Pairs left, centre, right;

  if (padded || (x > 0 && x + 2 * RUN + 2 <= width)) {
    left = load_ushort16 (row + x - 2);
    centre = load_ushort16 (row + x);
    right = load_ushort16 (row + x + 2);
  } else {
    uchar edge[2 * RUN + 4];

    gather_edge (row, x, width, edge);
    left = load_ushort16_private (edge);
    centre = load_ushort16_private (edge + 2);
    right = load_ushort16_private (edge + 4);
  }
  if (copy)
    store_ushort16 (copy + x, centre);
  return filter_across (left, centre, right);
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

/* Makes BAND rows. It goes along whole rows, two at a time, as the cache likes
 * it. */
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
      Pairs run = round_sum (binomial (rows[0], rows[1], rows[2], odd, even));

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
