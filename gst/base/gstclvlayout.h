/* SPDX-License-Identifier: MIT */
/* Where the pixels of a frame lie in a GstBuffer. */
#pragma once

#include "gstclvcaps.h"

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
  /* Sizes only. */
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
