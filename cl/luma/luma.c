/* SPDX-License-Identifier: MIT */
/* The intensity that the analysers work on:
 *
 *   Y as stored, for grey and YUV
 *   0.299 R + 0.587 G + 0.114 B, for RGB (ITU-R BT.601)
 *
 * Deeper levels are scaled to 8 bits within their range, as cl/frame/color.h
 * describes. Packed pixels have a kernel here that rounds as OpenCV's cvtColor
 * does, so that corners are the same as there. The other formats are converted
 * by cl/resize. */
#include "luma.h"

#include "cl/resize/resize.h"
#include "cl/runtime/kernel.h"

#include "luma.cl.h"

struct _ClvLuma
{
  ClvQueue *queue;
  const ClvFormat *format;
  ClvProgram *program;
  ClvKernel *kernel;
  ClvResize *converter;
  ClvPlane plane;
};

ClvLuma *
clv_luma_new (ClvQueue *queue)
{
  ClvLuma *luma = g_new0 (ClvLuma, 1);

  luma->queue = queue;
  luma->converter = clv_resize_new (queue);
  return luma;
}

void
clv_luma_free (ClvLuma *luma)
{
  clv_program_free (luma->program);
  clv_resize_free (luma->converter);
  clv_plane_clear (luma->queue, &luma->plane);
  g_free (luma);
}

static void
unpack (ClvLuma *luma, const ClvFrame *frame)
{
  const ClvFormat *format = frame->format;
  const ClvComponent *components = format->components;
  gboolean rows = luma->queue->variant == CLV_VARIANT_CPU;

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

  clv_launch (luma->kernel, rows ? 1 : clv_div_up (frame->width, 4),
      frame->height, CLV_IN (&frame->planes[0]), CLV_OUT (&luma->plane),
      CLV_INT (frame->width), CLV_INT (frame->height), CLV_VALUE (offsets));
}

/* Frames come without their range, so it is the usual one. The other would
 * differ by a level at most. */
static void
convert (ClvLuma *luma, const ClvFrame *frame)
{
  ClvColorimetry bt601 = { { CLV_BT601_KR, CLV_BT601_KB,
      .full_range = frame->format->model != CLV_MODEL_YUV } };
  ClvResizeParams params = { CLV_RESIZE_NEAREST, .from = bt601, .to = bt601 };
  ClvFrame grey = { clv_format_find ("GRAY8"), frame->width, frame->height,
    { luma->plane } };

  clv_resize_run (luma->converter, &params, frame, &grey);
}

ClvPlane
clv_luma_extract (ClvLuma *luma, const ClvFrame *frame)
{
  const ClvFormat *format = frame->format;

  if (format->model != CLV_MODEL_RGB && format->components[0].step == 1)
    return frame->planes[0];

  clv_plane_ensure (luma->queue, &luma->plane, frame->width, frame->height, 1);
  if (format->common)
    unpack (luma, frame);
  else
    convert (luma, frame);
  return luma->plane;
}
