/* SPDX-License-Identifier: MIT */
/* What the detector's parts share on the host. */
#pragma once

#include "grid.h"

#include "cl/runtime/kernel.h"

/* The one program that has the kernels of all of them. */
ClvProgram *clv_detect_program_new (ClvQueue *queue);

/* The bytes of @n_planes that CLV_GRID_INDEX() finds. */
static inline gsize
clv_grid_size (ClvGrid grid, int n_planes, gsize sample_size)
{
  return (CLV_GRID_INDEX (grid, n_planes, 0, 0) + CLV_PADDING) * sample_size;
}

static inline gsize
clv_bits_size (ClvGrid grid, int n_planes)
{
  return sizeof (guint32) * CLV_BITS_INDEX (grid, n_planes, 0);
}

/* A kernel that is written with FOR_COLUMNS(). */
static inline ClvKernel *
clv_lanes_kernel (const ClvQueue *queue, ClvProgram *program, const char *name)
{
  gboolean rows = queue->variant == CLV_VARIANT_CPU;

  return clv_program_kernel (program, name, rows ? 1 : 32, rows ? 8 : 4);
}

/* How many work-items such a kernel needs for a row of @width. */
static inline int
clv_lanes_items (const ClvQueue *queue, int width)
{
  return queue->variant == CLV_VARIANT_CPU ? 1 : width;
}
