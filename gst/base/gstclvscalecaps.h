/* SPDX-License-Identifier: MIT */
/* The caps of a filter that changes the size and nothing else. In both
 * functions, @width and @height are its properties, and @direction is that of
 * the pad with @caps. */
#pragma once

#include "gstclvfilter.h"

GstCaps *gst_clv_scale_caps_transform (
    const GstCaps *caps, GstPadDirection direction, gint width, gint height);

/* Takes @othercaps. Without properties, the size is the one that downstream
 * likes best, as with videoscale. */
GstCaps *gst_clv_scale_caps_fixate (const GstCaps *caps, GstCaps *othercaps,
    GstPadDirection direction, gint width, gint height);

/* The same as hooks of a filter that has the properties width and height.
 * Scaling is not its main job, so it keeps the size if downstream allows. */
GstCaps *gst_clv_scaler_transform_caps (
    GstClvFilter *filter, GstPadDirection direction, GstCaps *caps);
GstCaps *gst_clv_scaler_fixate_caps (GstClvFilter *filter,
    GstPadDirection direction, GstCaps *caps, GstCaps *othercaps);
