/* SPDX-License-Identifier: MIT */
#include "windows.h"

#include <math.h>

/* The pixel that sample @index of a window falls in, along one axis. */
static int
find_pixel (double edge, double size, int index, int side)
{
  double step = size / CLV_BOX_CELLS / CLV_CELL_SAMPLES;
  double at = edge + size / 2 +
      (index + 0.5 - CLV_WINDOW_CELLS * CLV_CELL_SAMPLES / 2.0) * step;

  return (int) CLAMP (floor (at + 1e-9), 0, side - 1);
}

ClvWindow
reference_window (const Picture *picture, ClvBox box)
{
  int n = CLV_CELL_SAMPLES;
  ClvWindow window;

  for (int c = 0; c < 3; c++) {
    for (int cell = 0; cell < CLV_WINDOW_CELLS * CLV_WINDOW_CELLS; cell++) {
      int column = cell % CLV_WINDOW_CELLS, row = cell / CLV_WINDOW_CELLS;
      double sum = 0;

      for (int i = 0; i < n * n; i++) {
        int x = find_pixel (
            box.x, box.width, column * n + i % n, picture->frame.width);
        int y = find_pixel (
            box.y, box.height, row * n + i / n, picture->frame.height);

        sum += picture_get (picture, c, c ? x / 2 : x, c ? y / 2 : y);
      }
      window.cells[c][row][column] = (unsigned char) lround (sum / (n * n));
    }
  }
  return window;
}
