/* SPDX-License-Identifier: MIT */
#include "windows.h"

#include "cl/runtime/kernel.h"

#include "windows.cl.h"

#include <math.h>

struct _ClvWindows
{
  ClvQueue *queue;
  ClvProgram *program;
  ClvKernel *sample;
  ClvArray device_places, device_windows;
  ClvWindowPlace places[CLV_MAX_BOXES];
  ClvWindow read[CLV_MAX_BOXES];
};

ClvWindows *
clv_windows_new (ClvQueue *queue)
{
  ClvWindows *windows = g_new0 (ClvWindows, 1);

  windows->queue = queue;
  return windows;
}

void
clv_windows_free (ClvWindows *windows)
{
  clv_program_free (windows->program);
  clv_array_clear (windows->queue, &windows->device_places);
  clv_array_clear (windows->queue, &windows->device_windows);
  g_free (windows);
}

static void
place_axis (double edge, double size, int *first, int *step)
{
  double cell = size / CLV_BOX_CELLS, unit = 1 << CLV_WINDOW_FRACTION;
  double start = edge - cell * (CLV_WINDOW_CELLS - CLV_BOX_CELLS) / 2;

  *first = (int) lrint (unit * (start + cell / CLV_CELL_SAMPLES / 2));
  *step = (int) lrint (unit * cell / CLV_CELL_SAMPLES);
}

const ClvWindow *
clv_windows_read (ClvWindows *windows, const ClvFrame *picture,
    const ClvBox *boxes, int count)
{
  ClvQueue *queue = windows->queue;
  ClvWindowPlace *places = windows->places;

  /* Even without boxes, so that the first detection does not wait for this. */
  if (!windows->program) {
    windows->program = clv_program_new (queue, CLV_SOURCES (windows_cl), " ");
    windows->sample =
        clv_program_kernel (windows->program, "sample_windows", 64, 1);
    clv_array_ensure (queue, &windows->device_places, sizeof windows->places);
    clv_array_ensure (queue, &windows->device_windows, sizeof windows->read);
  }
  if (count == 0)
    return NULL;

  for (int i = 0; i < count; i++) {
    place_axis (boxes[i].x, boxes[i].width, &places[i].x, &places[i].step_x);
    place_axis (boxes[i].y, boxes[i].height, &places[i].y, &places[i].step_y);
  }

  ClvArray used = { windows->device_windows.mem, count * sizeof (ClvWindow) };

  clv_array_write (
      queue, &windows->device_places, places, count * sizeof *places);
  clv_launch (windows->sample, CLV_WINDOW_CELLS * CLV_WINDOW_CELLS, count,
      CLV_IN (&picture->planes[0]), CLV_IN (&picture->planes[1]),
      CLV_INT (picture->width), CLV_INT (picture->height),
      CLV_ARRAY (&windows->device_places), CLV_ARRAY (&used), CLV_INT (count));
  return clv_array_read (queue, &used, windows->read, used.size) ? windows->read
                                                                 : NULL;
}
