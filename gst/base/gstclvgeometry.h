/* SPDX-License-Identifier: MIT */
/* The sizes, borders and boxes that filters choose. Pure functions. */
#pragma once

#include "cl/frame/mapping.h"

#include <gst/video/video.h>

/* A size in pixels, and the shape of one. */
typedef struct
{
  gint width, height;
  gint par_n, par_d;
} GstClvShape;

/* Of fixed caps. Pixels are square unless they say otherwise. */
GstClvShape gst_clv_shape_from_structure (const GstStructure *structure);
GstClvShape gst_clv_shape_from_info (const GstVideoInfo *info);

/* Fixes the width, height and pixel-aspect-ratio of @to as videoscale would: it
 * keeps the display aspect ratio of @from if it can, and then its size. */
void gst_clv_geometry_fixate (GstClvShape from, GstStructure *to);

/* The same where @to has one side fixed by a property, @width or @height, and
 * the other of those is 0: it prefers square pixels, and the even size nearest
 * to the shape of @from. */
void gst_clv_geometry_fixate_side (
    GstClvShape from, gint width, gint height, GstStructure *to);

/* Where @from lies undistorted in the middle of @to. Its edges are at multiples
 * of @align_x and @align_y, or on those of @to. A side that is within a pixel
 * of the right shape was only rounded, and gets no borders. */
GstVideoRectangle gst_clv_geometry_letterbox (
    GstClvShape from, GstClvShape to, gint align_x, gint align_y);

/* Moves each side of @box to the pixel edge that is nearest to its image. A box
 * that has no image becomes empty. */
void gst_clv_geometry_move_box (
    GstVideoRectangle *box, const ClvMapping *mapping);
