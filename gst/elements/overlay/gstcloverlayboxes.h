/* SPDX-License-Identifier: MIT */
/* Turns a frame's regions of interest into lines for cloverlay to draw. */
#pragma once

#include "cl/overlay/overlay.h"

#include <gst/gst.h>

/* Appends a ClvOverlayLine for each side of each box, and for each stroke of
 * its id, whose digits are @digit_height pixels high. */
void gst_cl_overlay_outline_boxes (
    GArray *lines, GstBuffer *buffer, gfloat digit_height);
