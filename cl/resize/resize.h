/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/frame/format.h"

/* The first four have the numbers of their likes in videoscale. */
typedef enum
{
  CLV_RESIZE_NEAREST,
  CLV_RESIZE_LINEAR,
  CLV_RESIZE_CUBIC,
  CLV_RESIZE_LANCZOS,
  CLV_RESIZE_AREA,
} ClvResizeMethod;

/* Pixels on each side of the output that the picture does not cover. They leave
 * at least one, and its edges lie between chroma samples. */
typedef struct
{
  int left, right, top, bottom;
} ClvBorders;

typedef struct
{
  ClvResizeMethod method;
  ClvBorders borders;
  guint32 border_color; /* ARGB */
  /* Of the input, unless that is RGB. Grey has only luma. */
  ClvYuvMatrix matrix;
} ClvResizeParams;

typedef struct _ClvResize ClvResize;

ClvResize *clv_resize_new (ClvQueue *queue);
void clv_resize_free (ClvResize *resize);

/* Fills @out. It has the format of @in, or is RGB where @in is 8-bit YUV. Two
 * geometries may take turns, as fields do, without allocating. */
void clv_resize_run (ClvResize *resize, const ClvResizeParams *params,
    const ClvFrame *in, const ClvFrame *out);

/* The frames need no memory: clv_frame_layout() will do. */
ClvFootprint clv_resize_footprint (
    const ClvResizeParams *params, const ClvFrame *in, const ClvFrame *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvResize, clv_resize_free)
