/* SPDX-License-Identifier: MIT */
/* The layout of a ClvPyramid, as clv_pyramid_level() has it. */

#define MARGIN 64

/* Rows start on a multiple of 4 bytes. In a pyramid they go on, reflected, for
 * MARGIN pixels to either side. */
typedef struct
{
  __global const uchar *pixels;
  int stride;
  int2 size;
} Level;

INLINE Level
pyramid_level (__global const uchar *pyramid, int2 size, int index)
{
  int offset = MARGIN, stride = 0;

  for (int i = 0;; i++) {
    stride = (size.x + 3 * MARGIN - 1) & -MARGIN;
    if (i == index)
      break;
    offset += stride * size.y;
    size = (size + 1) >> 1;
  }
  return (Level){ pyramid + offset, stride, size };
}

/* reflect101() without branches, so that loads can overlap. It is the same for
 * up to two reflections, and in range beyond that. */
INLINE int
reflect_near (int i, int size)
{
  i = MAX (i, -i);
  i = MIN (i, 2 * size - 2 - i);
  i = MAX (i, -i);
  return MIN (i, size - 1);
}

/* Any row, or with less arithmetic one that is known to be @within. */
INLINE __global const uchar *
level_row (Level level, int y, bool within)
{
  return level.pixels +
      (within ? y : reflect_near (y, level.size.y)) * level.stride;
}
