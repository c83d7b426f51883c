/* SPDX-License-Identifier: MIT */
/* Voronoi areas on a coarse raster, by the two passes of a chamfer distance
 * transform (Borgefors, "Distance transformations in digital images", 1986). */
#include "area.h"

#include <math.h>

/* The raster has about this many square cells, and no side longer. */
#define N_CELLS 600
#define MAX_SIDE 64
/* The distances to the next cell and to a diagonal one, and the furthest that
 * a track speaks for. Without that limit a bird would own the sky. */
#define STRAIGHT 3
#define DIAGONAL 4
#define MAX_DISTANCE 11

typedef struct
{
  /* To the nearest cell with matches, and that cell's index. */
  guint16 distance, owner;
} Cell;

/* It has a border of one cell, so that every inner cell has all neighbours. */
typedef struct
{
  int columns, rows, stride;
  ClvPoint corner;
  Cell cells[2 * N_CELLS];
} Raster;

static int
cell_of (const Raster *raster, ClvPoint at)
{
  double x = (at.x / raster->corner.x + 1) / 2 * raster->columns;
  double y = (at.y / raster->corner.y + 1) / 2 * raster->rows;

  return ((int) CLAMP (y, 0, raster->rows - 1) + 1) * raster->stride +
      (int) CLAMP (x, 0, raster->columns - 1) + 1;
}

static inline Cell
nearer (Cell cell, Cell neighbour, int step)
{
  neighbour.distance += step;
  return neighbour.distance < cell.distance ? neighbour : cell;
}

/* From the top left if @way is 1, and from the bottom right if it is -1. */
static void
spread (Raster *raster, int way)
{
  int up = -way * raster->stride;

  for (int j = 1; j <= raster->rows; j++) {
    Cell *cell = raster->cells +
        (way > 0 ? j * raster->stride + 1
                 : (raster->rows + 1 - j) * raster->stride + raster->columns);

    for (int i = 0; i < raster->columns; i++, cell += way) {
      Cell best = nearer (*cell, cell[up], STRAIGHT);

      best = nearer (best, cell[up - 1], DIAGONAL);
      best = nearer (best, cell[up + 1], DIAGONAL);
      *cell = nearer (best, cell[-way], STRAIGHT);
    }
  }
}

void
clv_weigh_by_area (ClvMatch *matches, int n_matches, ClvPoint corner)
{
  double columns = sqrt (N_CELLS * corner.x / corner.y);
  Raster raster = { .corner = corner };
  /* By cell: how many matches it has, and how many cells it owns. Cell 0 is in
   * the border, and owns those that are too far from any match. */
  int population[2 * N_CELLS] = { 0 }, area[2 * N_CELLS] = { 0 };

  raster.columns = (int) CLAMP (columns, 1, MAX_SIDE);
  raster.rows = (int) CLAMP (N_CELLS / columns, 1, MAX_SIDE);
  raster.stride = raster.columns + 2;
  for (int i = 0; i < raster.stride * (raster.rows + 2); i++)
    raster.cells[i].distance = MAX_DISTANCE + 1;

  for (int i = 0; i < n_matches; i++) {
    int cell = cell_of (&raster, matches[i].to);

    raster.cells[cell] = (Cell){ 0, cell };
    population[cell]++;
  }
  spread (&raster, 1);
  spread (&raster, -1);
  for (int i = 0; i < raster.stride * (raster.rows + 2); i++)
    area[raster.cells[i].owner]++;

  for (int i = 0; i < n_matches; i++) {
    int cell = cell_of (&raster, matches[i].to);

    matches[i].weight = (double) area[cell] /
        ((double) population[cell] * raster.columns * raster.rows);
  }
}
