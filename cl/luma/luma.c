/* SPDX-License-Identifier: MIT */
#include "luma.h"

#include "cl/runtime/kernel.h"

#include "luma.cl.h"

struct _ClvLuma
{
  ClvQueue *queue;
  const ClvFormat *format;
  ClvProgram *program;
  ClvKernel *kernel;
  ClvPlane plane;
};

ClvLuma *
clv_luma_new (ClvQueue *queue)
{
  ClvLuma *luma = g_new0 (ClvLuma, 1);

  luma->queue = queue;
  return luma;
}

void
clv_luma_free (ClvLuma *luma)
{
  clv_program_free (luma->program);
  clv_plane_clear (luma->queue, &luma->plane);
  g_free (luma);
}

ClvPlane
clv_luma_extract (ClvLuma *luma, const ClvFrame *frame)
{
  const ClvFormat *format = frame->format;
  const ClvComponent *components = format->components;
  gboolean rows = luma->queue->variant == CLV_VARIANT_CPU;

  if (components[0].step == 1)
    return frame->planes[0];

  if (luma->format != format) {
    luma->format = format;
    clv_program_free (luma->program);
    luma->program = clv_program_new (
        luma->queue, CLV_SOURCES (luma_cl), "-DSTEP=%d", components[0].step);
    luma->kernel =
        clv_program_kernel (luma->program, "luma", rows ? 1 : 32, rows ? 8 : 4);
  }

  cl_int4 offsets = { { components[0].offset, components[1].offset,
      components[2].offset } };

  clv_plane_ensure (luma->queue, &luma->plane, frame->width, frame->height, 1);
  clv_launch (luma->kernel, rows ? 1 : clv_div_up (frame->width, 4),
      frame->height, CLV_IN (&frame->planes[0]), CLV_OUT (&luma->plane),
      CLV_INT (frame->width), CLV_INT (frame->height), CLV_VALUE (offsets));
  return luma->plane;
}
