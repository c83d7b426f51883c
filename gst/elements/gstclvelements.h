/* SPDX-License-Identifier: MIT */
#pragma once

#include "gst/base/gstclvanalyser.h"
#include "gst/base/gstclvencoder.h"
#include "gst/base/gstclvfilter.h"

G_DECLARE_FINAL_TYPE (GstClResize, gst_cl_resize, GST, CL_RESIZE, GstClvFilter)
G_DECLARE_FINAL_TYPE (
    GstClBilateral, gst_cl_bilateral, GST, CL_BILATERAL, GstClvFilter)
G_DECLARE_FINAL_TYPE (
    GstClOverlay, gst_cl_overlay, GST, CL_OVERLAY, GstClvFilter)
G_DECLARE_FINAL_TYPE (GstClFast, gst_cl_fast, GST, CL_FAST, GstClvAnalyser)
G_DECLARE_FINAL_TYPE (
    GstClLkTracker, gst_cl_lk_tracker, GST, CL_LK_TRACKER, GstClvAnalyser)
G_DECLARE_FINAL_TYPE (
    GstClTvl1Flow, gst_cl_tvl1_flow, GST, CL_TVL1_FLOW, GstClvAnalyser)
G_DECLARE_FINAL_TYPE (
    GstClKeypointEnc, gst_cl_keypoint_enc, GST, CL_KEYPOINT_ENC, GstClvEncoder)
G_DECLARE_FINAL_TYPE (
    GstClFlowEnc, gst_cl_flow_enc, GST, CL_FLOW_ENC, GstClvEncoder)

#define GST_CLV_AUTHOR "The gst-clvision authors"

/* The flags of a property that takes effect from the next frame, and of one
 * that a controller can drive as well. */
#define GST_CLV_PARAM_PLAYING \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CLV_PARAM_LIVE (GST_CLV_PARAM_PLAYING | GST_PARAM_CONTROLLABLE)

static inline GType
gst_clv_register_enum (const gchar *name, const GEnumValue *values)
{
  GType type = g_enum_register_static (name, values);

  gst_type_mark_as_plugin_api (type, 0);
  return type;
}
