/* SPDX-License-Identifier: MIT */
/* Census pictures, the cells that they are cut into, and the cost of a match.
 */
#include "cl/match/survey.h"
#include "cl/pyramid/level.cl"

#define CELL 4
#define CENSUS_ALIGNMENT 16

/* A cost counts differing bits, of 512. True matches mostly cost under this,
 * and unrelated patches about 250. */
#define POOR_COST 110
/* The cost of leaving the picture. A cell then follows its neighbours out,
 * unless it finds a good match inside. */
#define OUTSIDE_COST 130

typedef struct __attribute__ ((aligned (8)))
{
  short2 shift;
  short cost;
  /* The mean and the range of four of its pixels. */
  uchar grey, contrast;
} Cell;

/* The cells of one level, in one direction. */
typedef struct
{
  __global const Cell *cells;
  /* In cells, and the furthest that a cell's corner can lie in pixels. */
  int2 count, last;
} Grid;

/* @direction is 0 from the previous picture to the current, and 1 back. */
INLINE Grid
grid_of (__global const Cell *cells, int2 size, int direction)
{
  int2 count = (size + CELL - 1) >> 2;

  return (Grid){ cells + direction * count.x * count.y, count,
    MAX (size - CELL, (int2) 0) };
}

INLINE bool
is_within (int2 at, int2 last)
{
  return (uint) at.x <= (uint) last.x && (uint) at.y <= (uint) last.y;
}

/* The cell at @at, or the nearest one. It is read as two words, or a compiler
 * may merge fields into a load of 3 bytes, which Oclgrind cannot run. */
INLINE Cell
cell_at (Grid grid, int2 at)
{
  uint2 words = *(__global const uint2 *) (grid.cells +
      CLAMP (at.y, 0, grid.count.y - 1) * grid.count.x +
      CLAMP (at.x, 0, grid.count.x - 1));
  Cell cell;

  cell.shift = as_short2 (words.x);
  cell.cost = words.y;
  cell.grey = words.y >> 16;
  cell.contrast = words.y >> 24;
  return cell;
}

INLINE int2
shift_of (Cell cell)
{
  return convert_int2 (cell.shift);
}

/* The last cells of a row or column overlap those before them. */
INLINE int2
corner_of (Grid grid, int2 at)
{
  return MIN (CELL * at, grid.last);
}

INLINE int
manhattan (int2 step)
{
  return MAX (step.x, -step.x) + MAX (step.y, -step.y);
}

/* A step to one of the 8 neighbours: the 4 along the axes come first. */
INLINE int2
direction_of (int i)
{
  return (((int2) (0x2252, 0x0a25) >> 2 * i) & 3) - 1;
}

/* The cell of @other in which the middle of the cell at @at lands. */
INLINE Cell
counterpart (Grid other, int2 at, int2 shift)
{
  return cell_at (other, (corner_of (other, at) + shift + CELL / 2) >> 2);
}

/* Whether the cell at @at stays in the picture, and its counterpart leads back
 * to within a pixel. */
INLINE bool
is_confirmed (Grid own, Grid other, int2 at)
{
  int2 shift = shift_of (cell_at (own, at));
  int2 miss = shift + shift_of (counterpart (other, at, shift));

  return is_within (corner_of (own, at) + shift, own.last) &&
      is_within (miss + 1, (int2) 2);
}

/* A level's census codes. */
typedef struct
{
  __global const uchar *codes;
  int stride;
} Census;

#define CENSUS(plane) ((Census){ plane + plane##_offset, plane##_stride })

INLINE __global const uchar *
codes_at (Census census, int2 at)
{
  return census.codes + (uint) (at.y * census.stride + 4 * at.x);
}

#ifdef VARIANT_CPU

/* The codes of a cell's worth of pixels, two to a word. */
typedef struct
{
  ulong words[2 * CELL];
} Patch;

INLINE Patch
patch_at (Census census, int2 corner)
{
  __global const uchar *p = codes_at (census, corner);
  Patch patch;

#pragma unroll
  for (int i = 0; i < 2 * CELL; i++)
    patch.words[i] = load_ulong (p + i / 2 * census.stride + i % 2 * 8);
  return patch;
}

INLINE int
count_differences (Patch a, Patch b)
{
  int count = 0;

#pragma unroll
  for (int i = 0; i < 2 * CELL; i++)
    count += popcount (a.words[i] ^ b.words[i]);
  return count;
}

#else

/* A Mali has no registers for the codes, so a patch only points to them. */
typedef Census Patch;

INLINE Patch
patch_at (Census census, int2 corner)
{
  return (Patch){ codes_at (census, corner), census.stride };
}

INLINE int
count_differences (Patch a, Patch b)
{
  int count = 0;

  for (uint row = 0; row < CELL * (uint) a.stride; row += a.stride) {
    uint4 bits = popcount (vload4 (0, (__global const uint *) (a.codes + row)) ^
        vload4 (0, (__global const uint *) (b.codes + row)));

    count += bits.x + bits.y + bits.z + bits.w;
  }
  return count;
}

#endif

/* The Hamming distance between @patch and the one at @corner of @other. */
INLINE int
match_cost (Patch patch, Census other, int2 corner, int2 last)
{
  return is_within (corner, last)
      ? count_differences (patch, patch_at (other, corner))
      : OUTSIDE_COST;
}

/* greys_at() gives RUN pixels from @dx on, where @p is a multiple of 4 pixels
 * into its row and @dx is from -2 to 2. */
#ifdef VARIANT_CPU

#define RUN 16
typedef uchar16 Greys;
typedef uint16 Codes;
#define as_greys as_uchar16
#define to_codes convert_uint16
#define greys_at(p, dx) load_uchar16 ((p) + (dx))

#else

#define RUN 4
typedef uchar4 Greys;
typedef uint4 Codes;
#define as_greys as_uchar4
#define to_codes convert_uint4

/* A Mali would read unaligned pixels one by one. */
INLINE Greys
greys_at (__global const uchar *p, const int dx)
{
  uchar16 around = as_uchar16 (vload3 (0, (__global const uint *) p - 1).xyzz);

  return dx == -2 ? around.s2345
      : dx == -1  ? around.s3456
      : dx == 0   ? around.s4567
      : dx == 1   ? around.s5678
                  : around.s6789;
}

#endif

/* Two bits for each of the 8 pixels at a distance of @radius: whether it is
 * brighter than the centre, and whether it is darker. A tie is then half way
 * between those, so a burnt-out patch favours no match over another. */
INLINE Codes
compare_ring (Level level, int x, int y, const int radius)
{
  Greys centre = greys_at (
      level.pixels + reflect101 (y, level.size.y) * level.stride + x, 0);
  Greys brighter = 0, darker = 0;

  /* Mesa leaves a loop of this form rolled, which saves it registers. */
  for (int row = y - radius; row <= y + radius; row += radius) {
    __global const uchar *p =
        level.pixels + reflect101 (row, level.size.y) * level.stride + x;

#pragma unroll
    for (int dx = -radius; dx <= radius; dx += radius) {
      if (dx != 0 || row != y) {
        /* Oclgrind gets it wrong if a comparison gives the lowest bit. */
        Greys greys = greys_at (p, dx), top = 128;

        brighter = brighter / (Greys) 2 + (as_greys (greys > centre) & top);
        darker = darker / (Greys) 2 + (as_greys (greys < centre) & top);
      }
    }
  }
  return to_codes (brighter) + 256 * to_codes (darker);
}

/* Transforms the levels from @finest to @coarsest, whose rows follow one
 * another in the launch. On a CPU a work-item takes a whole row. */
__kernel void
match_census (__global const uchar *pyramid, int2 size, int finest,
    int coarsest, __global Codes *census)
{
  int y = get_global_id (1), offset = 0, index = finest, pitch;
  int2 padded;

  for (;; index++) {
    if (index > coarsest)
      return;
    padded = max (pyramid_level (pyramid, size, index).size, (int2) CELL);
    pitch = (padded.x + CENSUS_ALIGNMENT - 1) & -CENSUS_ALIGNMENT;
    if (y < padded.y)
      break;
    y -= padded.y;
    offset += pitch * padded.y;
  }

  Level level = pyramid_level (pyramid, size, index);

  for (int x = RUN * get_global_id (0); x < padded.x; x += RUN) {
    census[(offset + y * pitch + x) / RUN] =
        compare_ring (level, x, y, 1) + 65536 * compare_ring (level, x, y, 2);
    if (RUN == 4)
      break;
  }
}
