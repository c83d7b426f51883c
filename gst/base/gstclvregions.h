/* SPDX-License-Identifier: MIT */
/* Boxes as GStreamer's own metas: regions of interest, and also GstAnalytics
 * detections where the plugin is built with them. */
#pragma once

#include "gst/clv/gstclv-private.h"

#include "cl/boxes/boxes.h"

/* A ClvTarget's label is a GQuark here, and its details are the parameters of a
 * region of interest. This makes an array of them that frees those. */
GArray *gst_clv_regions_new (void);
/* Appends a detection whose only parameter is its confidence. */
void gst_clv_regions_append (
    GArray *regions, GQuark label, gdouble confidence, ClvBox box);

/* Appends the regions of interest of @buffer and removes them from it. If it
 * has none, appends its GstAnalytics detections, which stay. */
void gst_clv_regions_take (GArray *regions, GstBuffer *buffer);

/* Attaches @object, whose box lies within the frame, rounded to whole pixels.
 * An id of 0 means that it has none. */
void gst_clv_region_attach (GstBuffer *buffer, const ClvTarget *object);
