/* SPDX-License-Identifier: MIT */
/* A launch costs a large GPU more than a small level does, so there one makes
 * three levels. A work-group owns a square of TILE pixels in the first, and
 * keeps each level's square in local memory with the rim that the next need. */

#define ITEM ((int) get_local_id (0))

/* The work-group's part of a level of @size. It owns a square of @side, and
 * also has some pixels @before and @after that. */
typedef struct
{
  __local uchar *pixels;
  int2 size;
  int side, before, after;
} Tile;

/* A tile is stored with this much room on either side of its square. */
#define ROOM 24
#define PITCH(side) ((side) + 2 * ROOM)
#define TILE_SPACE(side) (PITCH (side) * PITCH (side) / sizeof (uint2))

/* count_passes() of the largest tile. */
#define MAX_PASSES 8
#if GROUP_SIZE != 256 || TILE != 32
#error "MAX_PASSES is for other sizes."
#endif

INLINE int2
tile_corner (Tile tile)
{
  return tile.side * (int2) (get_group_id (0), get_group_id (1));
}

/* Where the tile keeps the level's pixel (@x, @y). */
INLINE __local uchar *
tile_pixel (Tile tile, int x, int y)
{
  int2 at = (int2) (x, y) - tile_corner (tile) + ROOM;

  return tile.pixels + at.y * PITCH (tile.side) + at.x;
}

INLINE int
count_rows (Tile tile)
{
  return tile.before + tile.side + tile.after;
}

/* The work-items stand in rows across the tile, with a run each. There are too
 * few for all its rows, so they go down it in several passes. */
INLINE int
count_runs (Tile tile)
{
  return (tile.before + RUN - 1) / RUN +
      (tile.side + tile.after + RUN - 1) / RUN;
}

INLINE int
count_passes (Tile tile)
{
  return (count_rows (tile) - 1) / (GROUP_SIZE / count_runs (tile)) + 1;
}

/* Where this work-item's run lies from the square's corner. */
INLINE int2
place_run (Tile tile, int pass)
{
  uint runs = count_runs (tile), rows = GROUP_SIZE / runs;
  int row = (uint) ITEM < rows * runs ? ITEM / runs : count_rows (tile);

  return (int2) (ITEM % runs * RUN + (-tile.before & -RUN),
      pass * rows + row - tile.before);
}

INLINE bool
is_needed (Tile tile, int2 place)
{
  int2 at = tile_corner (tile) + place;

  return place.y < tile.side + tile.after && (uint) at.x < tile.size.x &&
      (uint) at.y < tile.size.y;
}

/* Puts a run in the tile, and in @dst if there is one and the run is owned. */
INLINE void
keep_run (Tile tile, int2 place, uint quad, OUT_PLANE (dst))
{
  int2 at = tile_corner (tile) + place;

  *(__local uint *) tile_pixel (tile, at.x, at.y) = quad;
  if (dst && (uint) place.x < tile.side && (uint) place.y < tile.side)
    store_quad (ROW (uchar, dst, at.y), at.x, tile.size.x, quad);
}

/* Adds two reflected pixels to each end of the level's rows. */
INLINE void
finish_tile (Tile tile)
{
  int2 corner = tile_corner (tile);
  int y = corner.y - tile.before + ITEM;

  barrier (CLK_LOCAL_MEM_FENCE);
  if (ITEM < count_rows (tile) && (uint) y < tile.size.y) {
#pragma unroll
    for (int i = -2; i < 2; i++) {
      int x = i < 0 ? i : tile.size.x + i;

      if (x >= corner.x - tile.before && x < corner.x + tile.side + tile.after)
        *tile_pixel (tile, x, y) =
            *tile_pixel (tile, reflect_near (x, tile.size.x), y);
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);
}

INLINE uint
load_quad (IN_PLANE (src), int2 at, int width, bool words)
{
  __global const uchar *p = ROW (const uchar, src, at.y) + at.x;
  int last = width - 1 - at.x;

  return words ? *(__global const uint *) p
               : as_uint ((uchar4) (p[0], p[min (1, last)], p[min (2, last)],
                     p[min (3, last)]));
}

/* All the loads come before the first store, so that they overlap. */
INLINE void
load_tile (Tile tile, IN_PLANE (src), OUT_PLANE (copy))
{
  bool words = (src_offset | src_stride | tile.size.x) % RUN == 0;
  uint quads[MAX_PASSES];

#pragma unroll
  for (int pass = 0; pass < MAX_PASSES; pass++) {
    int2 place = place_run (tile, pass);

    quads[pass] = is_needed (tile, place)
        ? load_quad (
              PLANE (src), tile_corner (tile) + place, tile.size.x, words)
        : 0;
  }
#pragma unroll
  for (int pass = 0; pass < MAX_PASSES; pass++) {
    int2 place = place_run (tile, pass);

    if (is_needed (tile, place))
      keep_run (tile, place, quads[pass], PLANE (copy));
  }
  finish_tile (tile);
}

/* The lanes that lie between those of two neighbouring Pairs. Plain shifts and
 * ors would become an instruction that Oclgrind lacks. */
INLINE Pairs
straddle (Pairs left, Pairs right)
{
  return bitselect (left >> 16, right << 16, (Pairs) 0xffff0000);
}

/* The run over the pixels of @tile from @at. Filtering down comes first, on
 * sixteen columns of which the even and the odd ones are summed apart. */
INLINE uint
halve_run (Tile tile, int2 at)
{
  uint4 even = 0, odd = 0;

#pragma unroll
  for (int i = -2; i <= 2; i++) {
    __local const uint *p = (__local const uint *) tile_pixel (
        tile, at.x, reflect_near (at.y + i, tile.size.y));
    uint4 words = (uint4) (p[-1], *(__local const uint2 *) p, p[2]);

    even += tap_weight (i) * (words & 0x00ff00ff);
    odd += tap_weight (i) * (words >> 8 & 0x00ff00ff);
  }
  return pack_run (round_sum (
      binomial (straddle (even.xy, even.yz), straddle (odd.xy, odd.yz), even.yz,
          odd.yz, straddle (even.yz, even.zw))));
}

INLINE void
halve_tile (Tile from, Tile to, OUT_PLANE (dst))
{
  for (int pass = 0; pass < count_passes (to); pass++) {
    int2 place = place_run (to, pass);

    if (is_needed (to, place))
      keep_run (to, place, halve_run (from, 2 * (tile_corner (to) + place)),
          PLANE (dst));
  }
}

/* @second and @third are the levels above @dst, or NULL. */
__kernel void
halve (IN_PLANE (src), OUT_PLANE (copy), OUT_PLANE (dst), int width, int height,
    OUT_PLANE (second), OUT_PLANE (third))
{
  __local uint2 space0[TILE_SPACE (2 * TILE)], space1[TILE_SPACE (TILE)];
  __local uint2 space2[TILE_SPACE (TILE / 2)];
  int2 size = (int2) (width, height);
  Tile source = { (__local uchar *) space0, size, 2 * TILE, 14, 7 };
  Tile large = { (__local uchar *) space1, (size + 1) >> 1, TILE, 6, 3 };
  Tile middle = { (__local uchar *) space2, (size + 3) >> 2, TILE / 2, 2, 1 };
  Tile small = { source.pixels, (size + 7) >> 3, TILE / 4, 0, 0 };

  load_tile (source, PLANE (src), PLANE (copy));
  halve_tile (source, large, PLANE (dst));
  finish_tile (large);
  halve_tile (large, middle, PLANE (second));
  finish_tile (middle);
  halve_tile (middle, small, PLANE (third));
}
