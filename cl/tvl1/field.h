/* SPDX-License-Identifier: MIT */
/* The flow field that the solver writes: a plane of float pairs (dx, dy) whose
 * rows are not padded. Its grid covers the frame edge to edge and may be
 * coarser than the frame; the vectors are in the frame's pixels either way. */
#pragma once

#include "cl/runtime/plane.h"

#define CLV_FLOW_PIXEL_SIZE ((int) (2 * sizeof (float)))

/* A field with a confidence is followed by a float from 0 to 1 for each vector,
 * in rows that are not padded either. */
#define CLV_FLOW_CONFIDENCE_SIZE ((int) sizeof (float))

/* Whether a field of @width by @height that takes @size bytes has one. */
static inline gboolean
clv_flow_has_confidence (gsize size, int width, int height)
{
  return size > (gsize) CLV_FLOW_PIXEL_SIZE * width * height;
}

static inline ClvPlane
clv_flow_confidence_plane (const ClvPlane *field)
{
  return (ClvPlane){ field->mem, field->offset + field->stride * field->height,
    field->stride / 2, field->width, field->height, CLV_FLOW_CONFIDENCE_SIZE };
}
