/* SPDX-License-Identifier: MIT */
/* Where the pixels of a frame lie in a GstBuffer. */
#pragma once

#include "gstclvcaps.h"

#include "cl/runtime/buffer.h"

typedef struct
{
  /* The memories that it spans, and its first pixel from the first's start. */
  guint index, n_memories;
  gsize offset;
  /* Negative if it is stored bottom up. */
  gint stride;
  /* Up to the end of its last byte, from the first memory's start. */
  gsize end;
} GstClvPlaneLayout;

typedef struct
{
  /* Without memory, and laid out as the caps say. */
  ClvFrame frame;
  GstClvPlaneLayout planes[CLV_MAX_PLANES];
  /* Whether a crop meta was applied. */
  gboolean cropped;
  /* Whether a reader that knows only the caps finds the pixels. */
  gboolean is_default;
} GstClvLayout;

/* Follows the video and crop metas, and fails if any pixel would lie outside
 * @buffer. */
gboolean gst_clv_layout_parse (GstClvLayout *layout, GstBuffer *buffer,
    const GstVideoInfo *info, GError **error);

/* Copies the first @n_planes planes to @dest, laid out as @info says. */
gboolean gst_clv_layout_copy (const GstClvLayout *layout, GstBuffer *buffer,
    gint n_planes, const GstVideoInfo *info, guint8 *dest, GError **error);

/* Whether each row of every plane lies after the one before. */
gboolean gst_clv_layout_is_top_down (const GstClvLayout *layout);
/* For such a frame, the same copy by the driver, which leaves padding alone. */
gboolean gst_clv_layout_write (const GstClvLayout *layout, GstBuffer *buffer,
    gint n_planes, ClvBuffer *dest, GError **error);
