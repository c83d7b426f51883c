/* SPDX-License-Identifier: MIT */
#include "copy.h"

#include "copy.cl.h"

#define BYTES_PER_ITEM 16

void
clv_copier_clear (ClvCopier *copier)
{
  g_clear_pointer (&copier->program, clv_program_free);
}

void
clv_copier_run (ClvCopier *copier, const ClvFrame *in, const ClvFrame *out)
{
  if (!copier->program) {
    copier->program = clv_program_new (copier->queue, CLV_SOURCES (copy_cl),
        "-DBYTES_PER_ITEM=%d", BYTES_PER_ITEM);
    copier->kernel = clv_program_kernel (copier->program, "copy_plane", 32, 4);
  }

  for (int p = 0; p < in->format->n_planes; p++) {
    const ClvPlane *plane = &in->planes[p];
    int row_size = plane->width * plane->pixel_size;

    clv_launch (copier->kernel, clv_div_up (row_size, BYTES_PER_ITEM),
        plane->height, CLV_IN (plane), CLV_OUT (&out->planes[p]),
        CLV_INT (row_size), CLV_INT (plane->height));
  }
}
