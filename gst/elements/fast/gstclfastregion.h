/* SPDX-License-Identifier: MIT */
/* Between clfast's exclude and mask properties and the parts of a ClvRegion. */
#pragma once

#include "cl/fast/region.h"

#include <gst/gst.h>

/* Sets the rectangles of @region, which has none, from a GstValueArray. */
gboolean gst_cl_fast_region_read_exclude (
    ClvRegion *region, const GValue *array, GError **error);
/* Appends them to a GstValueArray. */
void gst_cl_fast_region_write_exclude (const ClvRegion *region, GValue *array);

/* Sets the mask of @region, which has none, to a copy of @sample's pixels.
 * @sample may be NULL. */
gboolean gst_cl_fast_region_read_mask (
    ClvRegion *region, GstSample *sample, GError **error);
