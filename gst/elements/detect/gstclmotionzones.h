/* SPDX-License-Identifier: MIT */
/* The properties of clmotiondetect that hold named polygons. */
#pragma once

#include "cl/detect/zones.h"

#include <gst/gst.h>

typedef struct
{
  /* As zones.h has them, or NULL if there are none. */
  GBytes *polygons;
  /* Interned. */
  const gchar *names[CLV_MAX_ZONES];
  guint count;
} GstClMotionZones;

/* A GstClvProperty.parse from a GstStructure to GstClMotionZones. */
gboolean gst_cl_motion_parse_zones (
    const GValue *value, gpointer zones, GError **error);
