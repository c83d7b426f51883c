/* SPDX-License-Identifier: MIT */
/* Work-item (i, j) makes cell i of window j from an NV12 picture. Samples
 * beyond the picture repeat its edge. */
#include "cl/boxes/window.h"

__kernel void
sample_windows (IN_PLANE (luma), IN_PLANE (chroma), int width, int height,
    __global const ClvWindowPlace *places, __global ClvWindow *windows,
    int count)
{
  int column = get_global_id (0) % CLV_WINDOW_CELLS;
  int row = get_global_id (0) / CLV_WINDOW_CELLS, index = get_global_id (1);

  if (row >= CLV_WINDOW_CELLS || index >= count)
    return;

  ClvWindowPlace place = places[index];
  int n = CLV_CELL_SAMPLES * CLV_CELL_SAMPLES;
  int sum_y = n / 2, sum_u = n / 2, sum_v = n / 2;

  for (int j = 0; j < CLV_CELL_SAMPLES; j++) {
    int y = (place.y + (row * CLV_CELL_SAMPLES + j) * place.step_y) >>
        CLV_WINDOW_FRACTION;

    y = CLAMP (y, 0, height - 1);
    for (int i = 0; i < CLV_CELL_SAMPLES; i++) {
      int x = (place.x + (column * CLV_CELL_SAMPLES + i) * place.step_x) >>
          CLV_WINDOW_FRACTION;

      x = CLAMP (x, 0, width - 1);
      uchar2 uv = ROW (const uchar2, chroma, y / 2)[x / 2];

      sum_y += ROW (const uchar, luma, y)[x];
      sum_u += uv.x;
      sum_v += uv.y;
    }
  }
  windows[index].cells[0][row][column] = sum_y / n;
  windows[index].cells[1][row][column] = sum_u / n;
  windows[index].cells[2][row][column] = sum_v / n;
}
