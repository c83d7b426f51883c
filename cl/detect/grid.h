/* SPDX-License-Identifier: MIT */
/* How the detector's data lies in memory. C and OpenCL C both compile this. */
#pragma once

#include "cl/runtime/list.h"

/* The detector works on a small copy of the picture. Its width is a multiple of
 * 32, so that rows are whole vectors and whole words of bits. */
typedef struct
{
  int width, height;
} ClvGrid;

/* The planes of floats that make up the model of the background. */
enum
{
  CLV_MEAN_Y,
  CLV_MEAN_U,
  CLV_MEAN_V,
  /* A short memory of the intensity, objects included. */
  CLV_RECENT_Y,
  /* The mean squares of the three residuals. */
  CLV_LUMA_VARIANCE,
  CLV_CHROMA_VARIANCE,
  CLV_TEXTURE_VARIANCE,
  /* For how many seconds the pixel has been seen. */
  CLV_AGE,
  CLV_MODEL_PLANES,
};

/* The model reaches this far beyond the picture, so that it remembers what a
 * shaking camera keeps losing from sight. */
#define CLV_MODEL_MARGIN 32
#define CLV_MODEL_WIDTH(grid) ((grid).width + 2 * CLV_MODEL_MARGIN)
#define CLV_MODEL_HEIGHT(grid) ((grid).height + 2 * CLV_MODEL_MARGIN)
#define CLV_MODEL_INDEX(grid, plane, x, y) \
  (CLV_MODEL_WIDTH (grid) * CLV_MODEL_HEIGHT (grid) * (plane) + \
      (((y) + CLV_MODEL_MARGIN) * CLV_MODEL_WIDTH (grid) + (x) + \
          CLV_MODEL_MARGIN))

/* Other planes have the grid's size and follow each other. Before the first and
 * after the last is padding, which a vector may read but does not use. */
#define CLV_PADDING 64
#define CLV_GRID_INDEX(grid, plane, x, y) \
  ((grid).width * (grid).height * (plane) + \
      (CLV_PADDING + (y) * (grid).width + (x)))

/* Planes with a bit for each pixel. Bit 0 of a word is the leftmost. */
enum
{
  /* What the background's comparison finds. The pixel differs from the model;
   * it differs as no change of light would; it has changed of late; it is dark
   * as a shadow would be. */
  CLV_BITS_DIFFERS,
  CLV_BITS_STRIKING,
  CLV_BITS_CHANGING,
  CLV_BITS_SHADED,
  /* What the objects make of that. The pixel is reported as moving; it is in or
   * beside an object; that object has stopped. */
  CLV_BITS_MOVING,
  CLV_BITS_COVERED,
  CLV_BITS_STOPPED,
  /* The steps between. */
  CLV_BITS_SCRATCH,
  CLV_BITS_PLANES = CLV_BITS_SCRATCH + 8,
};

#define CLV_BITS_INDEX(grid, plane, y) \
  (((grid).height * (plane) + (y)) * ((grid).width >> 5))

/* The light is measured in square cells, whose centres lie on multiples of
 * their side. There are four planes of them, with a margin of empty cells. */
#define CLV_CELL_BITS 4
#define CLV_CELL (1 << CLV_CELL_BITS)
#define CLV_CELL_MARGIN 4
#define CLV_CELL_COLUMNS(grid) (((grid).width >> CLV_CELL_BITS) + 1)
#define CLV_CELL_ROWS(grid) \
  ((((grid).height + CLV_CELL - 1) >> CLV_CELL_BITS) + 1)
#define CLV_CELL_STRIDE 48
#define CLV_CELL_INDEX(grid, plane, x, y) \
  (((CLV_CELL_ROWS (grid) + 2 * CLV_CELL_MARGIN) * (plane) + (y) + \
       CLV_CELL_MARGIN) * \
          CLV_CELL_STRIDE + \
      (x) + CLV_CELL_MARGIN)

/* The search for a lost camera compares thumbnails of a quarter of the size, at
 * shifts of up to CLV_SEARCH_REACH of their pixels. Each shift's cost is summed
 * in bands of rows. */
#define CLV_THUMB_SCALE 4
#define CLV_SEARCH_REACH 8
#define CLV_SEARCH_SIDE (2 * CLV_SEARCH_REACH + 1)
#define CLV_SEARCH_BANDS 16
#define CLV_THUMB_STRIDE 96
#define CLV_THUMB_ROWS(grid) \
  ((grid).height / CLV_THUMB_SCALE + 2 * CLV_SEARCH_REACH)

/* An object, in pixels of the grid. The right and bottom are just outside. */
typedef struct
{
  int left, top, right, bottom;
  int area;
  /* Bit i is set if it reaches into zone i. */
  guint32 zones;
} ClvObject;

/* A stretch of a row whose pixels are all inside objects or all outside. Runs
 * of the two kinds take turns, and the first, which may be empty, is outside.
 * Runs that touch form a region, whose sums are kept in its first run. */
typedef struct
{
  int start, end;
  /* A run of the same region that comes earlier, or itself. */
  int parent;
  /* The first run of the outermost region that it lies in, or -1. */
  int owner;
  int area, n_striking, n_changing, last_row;
  int touches_edge;
  ClvObject object;
} ClvRun;

/* Gaps of up to twice this many pixels are closed, which bounds the runs. */
#define CLV_CLOSING 2
#define CLV_MAX_RUNS(grid) ((grid).width / (CLV_CLOSING + 1) + 4)
/* Fewer pixels than this are noise, whatever the caller's smallest size. */
#define CLV_MIN_REGION 30
