/* SPDX-License-Identifier: MIT */
/* The kernel `halve` makes one pyramid level, @dst, from @src, which is @width
 * by @height. That is either a level, and then @copy is NULL, or the picture,
 * which has no margins and becomes level 0 in @copy. The gpu variant also
 * makes the next two levels.
 *
 * It is made in runs of RUN pixels. A Pairs holds two
 * neighbouring pixels in each lane, or one sum, which needs exactly 16 bits. */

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

/* Takes the pixels under a run, and the same moved by one pair either way. */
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

#ifdef VARIANT_CPU

/* Out of line, or its arithmetic is hoisted into the callers' loops. */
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

#else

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

INLINE uint
pack_run (Pairs run)
{
  run |= run >> 8;
  return (run.x & 0xffff) | run.y << 16;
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

/* Of the pixel @i from the centre. */
INLINE uint
tap_weight (int i)
{
  return i == 0 ? 6 : i % 2 ? 4 : 1;
}

/* Makes the run over the pixels from (@x, @y), and gives two rows of those. */
INLINE Pairs
make_run (IN_PLANE (src), int x, int y, int width, int height, bool direct,
    Pairs *even, Pairs *odd)
{
  Pairs sum = 0;

  /* Unrolled, the loads overlap. Mesa leaves a loop of this form rolled, which
   * a Mali needs to stay within 32 registers. */
#pragma unroll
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

/* Returns the run over the pixels from (@x, @y), and writes it if it is @owned.
 * The branch is outside all five rows, so that their loads overlap. */
INLINE uint
halve_run (IN_PLANE (src), OUT_PLANE (copy), OUT_PLANE (dst), int x, int y,
    int width, int height, bool owned)
{
  Pairs run, even = 0, odd = 0;

  if ((src_offset | src_stride) % 8 == 0 &&
      (!copy || (x > 0 && x + 2 * RUN + 2 <= width)))
    run = make_run (PLANE (src), x, y, width, height, true, &even, &odd);
  else
    run = make_run (PLANE (src), x, y, width, height, false, &even, &odd);

  uint quad = pack_run (run);

  if (owned)
    store_quad (ROW (uchar, dst, y / 2), x / 2, (width + 1) / 2, quad);
  if (!owned || !copy)
    return quad;

  for (int i = 0; i < 4; i++) {
    Pairs pixels = i < 2 ? even : odd;

    if (y + i / 2 < height)
      store_quad (ROW (uchar, copy, y + i / 2), x + i % 2 * 4, width,
          i % 2 ? pixels.y : pixels.x);
  }
  return quad;
}

#ifdef VARIANT_MALI

__kernel void
halve (IN_PLANE (src), OUT_PLANE (copy), OUT_PLANE (dst), int width, int height)
{
  int x = 2 * RUN * get_global_id (0), y = 2 * get_global_id (1);

  if (x < width && y < height)
    halve_run (
        PLANE (src), PLANE (copy), PLANE (dst), x, y, width, height, true);
}

#else

/* A launch costs a large GPU more than a small level does, so there one makes
 * three levels. A work-group owns a square of TILE pixels in the first, and
 * keeps it in local memory with the rim that the other two need. */

#define ITEM ((int) get_local_id (0))
/* Room for a rim of 6 pixels before the square and 3 after it, in whole runs.
 */
#define BEFORE 8
#define PITCH (BEFORE + TILE + RUN)

/* The work-group's part of a level of @size. It owns a square of @side, and
 * also has some pixels @before and @after that. */
typedef struct
{
  __local uchar *pixels;
  int2 size;
  int side, before, after;
} Tile;

INLINE int2
tile_corner (Tile tile)
{
  return tile.side * (int2) (get_group_id (0), get_group_id (1));
}

/* Takes the level's coordinates. */
INLINE __local uchar *
tile_pixel (Tile tile, int x, int y)
{
  int2 at = (int2) (x, y) - tile_corner (tile) + BEFORE;

  return tile.pixels + at.y * PITCH + at.x;
}

INLINE bool
on_level (Tile tile, int2 at)
{
  return at.x >= 0 && at.y >= 0 && at.x < tile.size.x && at.y < tile.size.y;
}

/* The pixel @at in the level above @tile. */
INLINE uint
halve_pixel (Tile tile, int2 at)
{
  uint sum = 128;

#pragma unroll
  for (int i = 0; i < 25; i++) {
    int dx = i % 5 - 2, dy = i / 5 - 2;

    sum += tap_weight (dx) * tap_weight (dy) *
        *tile_pixel (tile, reflect_near (2 * at.x + dx, tile.size.x),
            reflect_near (2 * at.y + dy, tile.size.y));
  }
  return sum >> 8;
}

INLINE void
halve_tile (Tile from, Tile to)
{
  int span = to.before + to.side + to.after;

  for (int i = ITEM; i < span * span; i += GROUP_SIZE) {
    int2 at = tile_corner (to) - to.before + (int2) (i % span, i / span);

    if (on_level (to, at))
      *tile_pixel (to, at.x, at.y) = halve_pixel (from, at);
  }
}

/* Writes the tile's square, if there is a @dst. */
INLINE void
store_tile (Tile tile, OUT_PLANE (dst))
{
  int runs = tile.side / RUN;
  int2 at = tile_corner (tile) + (int2) (ITEM % runs * RUN, ITEM / runs);

  if (dst && ITEM < runs * tile.side && on_level (tile, at))
    store_quad (ROW (uchar, dst, at.y), at.x, tile.size.x,
        *(__local uint *) tile_pixel (tile, at.x, at.y));
}

/* @second and @third are the levels above @dst, or NULL. */
__kernel void
halve (IN_PLANE (src), OUT_PLANE (copy), OUT_PLANE (dst), int width, int height,
    OUT_PLANE (second), OUT_PLANE (third))
{
  __local uint words[3][PITCH * PITCH / RUN];
  int2 size = (int2) (width, height);
  Tile large = { (__local uchar *) words[0], (size + 1) >> 1, TILE, 6, 3 };
  Tile middle = { (__local uchar *) words[1], (size + 3) >> 2, TILE / 2, 2, 1 };
  Tile small = { (__local uchar *) words[2], (size + 7) >> 3, TILE / 4, 0, 0 };
  int runs = PITCH / RUN, rows = large.before + TILE + large.after;

  for (int i = ITEM; i < runs * rows; i += GROUP_SIZE) {
    int2 place = (int2) (i % runs * RUN - BEFORE, i / runs - large.before);
    int2 at = tile_corner (large) + place;

    if (on_level (large, at))
      *(__local uint *) tile_pixel (large, at.x, at.y) =
          halve_run (PLANE (src), PLANE (copy), PLANE (dst), 2 * at.x, 2 * at.y,
              width, height, (uint) place.x < TILE && (uint) place.y < TILE);
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  halve_tile (large, middle);
  barrier (CLK_LOCAL_MEM_FENCE);
  halve_tile (middle, small);
  barrier (CLK_LOCAL_MEM_FENCE);
  store_tile (middle, PLANE (second));
  store_tile (small, PLANE (third));
}

#endif
#endif
