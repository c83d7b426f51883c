/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/frame/format.h"
#include "geometry.h"

/* They have the numbers of their likes in ClvResizeMethod. */
typedef enum
{
  CLV_WARP_LINEAR = 1,
  CLV_WARP_CUBIC,
} ClvWarpMethod;

typedef struct
{
  ClvWarpGeometry geometry;
  ClvWarpMethod method;
  /* Whether the input's edge pixels repeat without end. If not, it lies on the
   * border colour, as with OpenCV's BORDER_CONSTANT. What is beyond the lens's
   * limit has that colour either way. */
  gboolean repeat_edges;
  guint32 border_color; /* ARGB */
  /* For the border colour, unless the frames are RGB. */
  ClvYuvMatrix matrix;
} ClvWarpParams;

typedef struct _ClvWarp ClvWarp;

ClvWarp *clv_warp_new (ClvQueue *queue);
void clv_warp_free (ClvWarp *warp);

/* Fills @out, which has the 8-bit format of @in and any size. It takes one
 * launch, and one more for a mesh. The geometry may change on every frame at no
 * cost, and needs no device memory but that of one mesh. */
void clv_warp_run (ClvWarp *warp, const ClvWarpParams *params,
    const ClvFrame *in, const ClvFrame *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvWarp, clv_warp_free)
