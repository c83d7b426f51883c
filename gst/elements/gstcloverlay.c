/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-cloverlay
 * @title: cloverlay
 *
 * Draws the keypoints, tracks and optical flow that are attached to each frame.
 * Neither the frame nor the results leave the device.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! clfast ! cllktracker ! cloverlay keypoints=false ! \
 *   videoconvert ! autovideosink
 * ]|
 */
#include "gst/base/gstclvfilter.h"

#include "cl/overlay/overlay.h"

typedef struct
{
  gboolean keypoints, tracks;
  ClvOverlayParams params;
} Settings;

G_DECLARE_FINAL_TYPE (
    GstClOverlay, gst_cl_overlay, GST, CL_OVERLAY, GstClvFilter)

struct _GstClOverlay
{
  GstClvFilter parent;
};

G_DEFINE_TYPE (GstClOverlay, gst_cl_overlay, GST_TYPE_CLV_FILTER);

static ClvFootprint
gst_cl_overlay_footprint (const GstClvFrame *frame)
{
  return clv_overlay_footprint (frame->in.width, frame->in.height);
}

static GstClvDeviceResult
use_if (gboolean wanted, GstClvFrame *frame, GType api)
{
  return wanted ? gst_clv_frame_use_result (frame, api)
                : (GstClvDeviceResult){ { NULL } };
}

/* An interlaced frame is drawn on whole: the results describe the frame, and
 * drawing mixes no rows of the picture. */
static void
gst_cl_overlay_render (GstClvFrame *frame)
{
  const Settings *settings = frame->settings;
  ClvOverlayParams params = settings->params;
  GstClvDeviceResult keypoints =
      use_if (settings->keypoints, frame, GST_CLV_KEYPOINTS_META_API_TYPE);
  GstClvDeviceResult tracks =
      use_if (settings->tracks, frame, GST_CLV_TRACKS_META_API_TYPE);
  GstClvDeviceResult flow = use_if (
      params.flow != CLV_OVERLAY_FLOW_NONE, frame, GST_CLV_FLOW_META_API_TYPE);
  ClvPlane field = { flow.data.mem, 0, flow.grid_width * CLV_FLOW_PIXEL_SIZE,
    flow.grid_width, flow.grid_height, CLV_FLOW_PIXEL_SIZE };
  ClvOverlayInput input = {
    .keypoints = keypoints.data.mem ? &keypoints.data : NULL,
    .keypoints_transform = keypoints.scaling,
    .tracks = tracks.data.mem ? &tracks.data : NULL,
    .tracks_transform = tracks.scaling,
    .flow = field.mem ? &field : NULL,
    .flow_transform = flow.scaling,
    .flow_frame_width = flow.width,
    .flow_frame_height = flow.height,
  };

  if (!frame->has_history)
    clv_overlay_reset (frame->algorithm);
  params.matrix = gst_clv_matrix_from_info (frame->in_info);
  clv_overlay_run (frame->algorithm, &params, &input, &frame->in, &frame->out);
}

static const GEnumValue styles[] = {
  { CLV_OVERLAY_FLOW_COLOR, "Tint by direction and speed", "color" },
  { CLV_OVERLAY_FLOW_ARROWS, "A grid of arrows", "arrows" },
  { CLV_OVERLAY_FLOW_NONE, "Do not draw flow", "none" },
  { 0 },
};

static void
add_properties (gpointer klass)
{
  const GstClvProperty properties[] = {
    { g_param_spec_boolean ("keypoints", "Keypoints",
          "Draw a ring around each keypoint", TRUE, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (keypoints) },
    { g_param_spec_boolean ("tracks", "Tracks",
          "Draw each live track as a dot with a trail", TRUE,
          GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (tracks) },
    { g_param_spec_enum ("flow", "Flow", "How to draw optical flow",
          gst_clv_register_enum ("GstClOverlayFlow", styles),
          CLV_OVERLAY_FLOW_COLOR, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.flow) },
    { g_param_spec_int ("trail-length", "Trail length",
          "How many frames back a track's trail reaches", 0,
          CLV_OVERLAY_MAX_TRAIL, 20, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.trail_length) },
    { g_param_spec_double ("mark-size", "Mark size",
          "Multiplies the size of rings, dots, lines and arrows, which follows "
          "that of the frame",
          0.25, 4, 1, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.mark_size) },
    { g_param_spec_double ("flow-range", "Flow range",
          "The motion in pixels a frame that gets the full colour or the "
          "longest arrow (0 = follow the frame's size, 4 at 480p)",
          0, CLV_MAX_SIDE, 0, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.flow_range) },
    { g_param_spec_double ("flow-opacity", "Flow opacity",
          "How much the full colour of flow hides the picture", 0, 1, 0.5,
          GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.flow_opacity) },
    { NULL },
  };

  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
}

static void
gst_cl_overlay_class_init (GstClOverlayClass *klass)
{
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);

  GST_CLV_BASE_CLASS_SET_ALGORITHM (base_class, clv_overlay);
  base_class->footprint = gst_cl_overlay_footprint;
  base_class->render = gst_cl_overlay_render;
  add_properties (klass);
  gst_clv_element_class_describe (klass, "cloverlay", "OpenCL results overlay",
      "Filter/Editor/Video",
      "Draws keypoints, tracks and optical flow on the picture");
}

static void
gst_cl_overlay_init (GstClOverlay *self)
{
}
