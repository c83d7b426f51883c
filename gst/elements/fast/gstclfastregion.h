/* SPDX-License-Identifier: MIT */
/* Reads clfast's exclude and mask properties into the parts of a ClvRegion. */
#pragma once

#include "cl/fast/region.h"

#include <gst/gst.h>

typedef struct
{
  /* In unpadded rows, or NULL. */
  GBytes *pixels;
  gint width, height;
} GstClFastMask;

/* From a GstValueArray to a GBytes of ClvRectangles. */
gboolean gst_cl_fast_parse_exclude (
    const GValue *array, gpointer bytes, GError **error);
/* From a GstSample, which may be NULL, to a GstClFastMask. */
gboolean gst_cl_fast_parse_mask (
    const GValue *value, gpointer mask, GError **error);
