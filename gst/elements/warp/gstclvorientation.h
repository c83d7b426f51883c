/* SPDX-License-Identifier: MIT */
/* Quarter turns and flips, and the tag that asks for them. */
#pragma once

#include "cl/frame/mapping.h"

#include <gst/video/video.h>

/* What the tags so far have said. Zeroed, they have said nothing. */
typedef struct
{
  /* A stream's own tag outranks a global one, but ends with the stream. */
  gboolean has_stream_tag;
  GstVideoOrientationMethod stream, global;
} GstClvOrientation;

/* Follows a downstream @event. */
void gst_clv_orientation_watch (GstClvOrientation *tags, GstEvent *event);
/* Takes @event, and returns it with any orientation tag saying "upright". */
GstEvent *gst_clv_orientation_reset_tag (GstEvent *event);

/* The turn or flip that the video-direction @direction comes to. */
GstVideoOrientationMethod gst_clv_orientation_resolve (
    const GstClvOrientation *tags, GstVideoOrientationMethod direction);

/* Whether rows become columns, and the matrix for a frame of that size. */
gboolean gst_clv_turn_swaps_sides (GstVideoOrientationMethod turn);
ClvTransform gst_clv_turn_get_matrix (
    GstVideoOrientationMethod turn, gint width, gint height);
