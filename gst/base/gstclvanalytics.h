/* SPDX-License-Identifier: MIT */
/* The detections of GstAnalytics, which came with GStreamer 1.24. */
#pragma once

#include "cl/frame/mapping.h"

#include <gst/gst.h>

/* Whether @meta is a GstAnalyticsRelationMeta. This works in every build. */
gboolean gst_clv_analytics_is_meta (const GstMeta *meta);

/* Moves the boxes and masks in that @meta through @mapping. If it returns
 * FALSE, as it does in a build without GstAnalytics, some have not moved and
 * the meta must be dropped. */
gboolean gst_clv_analytics_move (GstMeta *meta, const ClvMapping *mapping);
