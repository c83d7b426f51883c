/* SPDX-License-Identifier: MIT */
/* A coarse picture of a box and its surroundings, for host code and kernels. */
#pragma once

/* The box is the middle CLV_BOX_CELLS cells of a window on each axis. */
#define CLV_BOX_CELLS 16
#define CLV_WINDOW_CELLS 32
/* A cell is the mean of this many pixels on each axis, evenly spread over it.
 */
#define CLV_CELL_SAMPLES 3
/* Positions have this many bits after the point. */
#define CLV_WINDOW_FRACTION 12

/* Where a window's first sample lies in the picture, and the step to the next.
 */
typedef struct
{
  int x, y, step_x, step_y;
} ClvWindowPlace;

typedef struct
{
  /* Y, U and V, each by rows. */
  unsigned char cells[3][CLV_WINDOW_CELLS][CLV_WINDOW_CELLS];
} ClvWindow;
