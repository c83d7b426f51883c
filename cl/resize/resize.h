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

/* What the samples of a frame mean. Along an axis where chroma is cosited, a
 * sample lies on the first of its pixels; otherwise it lies in their middle. */
typedef struct
{
  ClvYuvMatrix matrix;
  gboolean cosited_x, cosited_y;
} ClvColorimetry;

typedef struct
{
  ClvResizeMethod method;
  ClvBorders borders;
  guint32 border_color; /* ARGB */
  ClvColorimetry from, to;
} ClvResizeParams;

typedef struct _ClvResize ClvResize;

ClvResize *clv_resize_new (ClvQueue *queue);
void clv_resize_free (ClvResize *resize);

/* Fills @out from @in. Both may have any format and size. Two geometries may
 * alternate, as fields do, without allocating. */
void clv_resize_run (ClvResize *resize, const ClvResizeParams *params,
    const ClvFrame *in, const ClvFrame *out);

/* The frames need no memory: clv_frame_layout() will do. */
ClvFootprint clv_resize_footprint (
    const ClvResizeParams *params, const ClvFrame *in, const ClvFrame *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvResize, clv_resize_free)
