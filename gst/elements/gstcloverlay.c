/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-cloverlay
 * @title: cloverlay
 *
 * Draws the keypoints, tracks, camera motion and optical flow that are attached
 * to each frame. Neither the frame nor the results leave the device.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! clfast ! cllktracker ! cloverlay keypoints=false ! \
 *   videoconvert ! autovideosink
 * ]|
 */
#include "overlay/gstcloverlayboxes.h"

#include "gst/base/gstclvfilter.h"

#include "cl/overlay/overlay.h"

#include <string.h>

/* The camera's motion is drawn this many times as large as it is. */
#define MOTION_GAIN 4
#define N_CAMERA_LINES 8
/* So many digits of an id would fill the height of the frame, but each has at
 * least so many pixels. */
#define DIGITS_DOWN 45.0F
#define MIN_DIGIT 8

typedef struct
{
  gboolean mask, keypoints, tracks, camera, boxes;
  ClvOverlayParams params;
} Settings;

G_DECLARE_FINAL_TYPE (
    GstClOverlay, gst_cl_overlay, GST, CL_OVERLAY, GstClvFilter)

struct _GstClOverlay
{
  GstClvFilter parent;
  /* That the flow has no confidence to draw. */
  gboolean warned;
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

static gboolean
can_draw_flow (GstClvFrame *frame, ClvOverlayFlow style)
{
  GstClOverlay *self = GST_CL_OVERLAY (frame->element);
  const GstClvMeta *meta =
      (GstClvMeta *) gst_clv_buffer_get_flow_meta (frame->buffer);

  if (!meta || style != CLV_OVERLAY_FLOW_CONFIDENCE)
    return style != CLV_OVERLAY_FLOW_NONE;

  gboolean rated = clv_flow_has_confidence (meta->result.memory->size,
      meta->result.grid_width, meta->result.grid_height);

  if (!rated && !self->warned)
    gst_clv_post_warning (frame->element,
        g_error_new_literal (GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
            "The flow has no confidence. Set confidence=true on cltvl1flow."));
  self->warned = !rated;
  return rated;
}

/* A box that rests over the middle half of the frame, moved by the motion, and
 * a line to each corner from its resting place. */
static void
outline_motion (const GstClvCameraMotion *motion, const ClvFrame *picture,
    ClvOverlayLine lines[N_CAMERA_LINES])
{
  static const float colors[][4] = {
    [GST_CLV_CAMERA_OK] = { 1, 0.9F, 0.2F, 1 },
    [GST_CLV_CAMERA_UNKNOWN] = { 0.7F, 0.7F, 0.7F, 1 },
    [GST_CLV_CAMERA_CUT] = { 1, 0.1F, 0.1F, 1 },
  };
  ClvTransform matrix;

  memcpy (matrix.m, motion->matrix, sizeof matrix.m);
  for (gint i = 0; i < 4; i++) {
    const gdouble rest[2] = { picture->width * (i == 1 || i == 2 ? 0.75 : 0.25),
      picture->height * (i >= 2 ? 0.75 : 0.25) };
    gdouble moved[2] = { rest[0], rest[1] };

    clv_transform_apply (&matrix, moved);
    for (gint k = 0; k < 2; k++) {
      lines[4 + i].from[k] = rest[k];
      lines[4 + i].to[k] = lines[i].from[k] = lines[(i + 3) % 4].to[k] =
          rest[k] + MOTION_GAIN * (moved[k] - rest[k]);
    }
  }
  for (gint i = 0; i < N_CAMERA_LINES; i++)
    memcpy (lines[i].color, colors[motion->status], sizeof lines[i].color);
}

/* Lets @input draw the frame's mask, if there is one, as @plane. */
static void
add_mask (GstClvFrame *frame, ClvOverlayInput *input, ClvPlane *plane)
{
  GstClvDeviceResult mask =
      gst_clv_frame_use_result (frame, GST_CLV_MASK_META_API_TYPE);
  ClvScaling by = mask.scaling;

  if (!mask.data.mem)
    return;

  gfloat x = (gfloat) mask.width / mask.grid_width;
  gfloat y = (gfloat) mask.height / mask.grid_height;

  *plane = (ClvPlane){ mask.data.mem, 0, mask.grid_width, mask.grid_width,
    mask.grid_height, 1 };
  input->mask = plane;
  input->mask_transform = (ClvScaling){ by.scale_x * x, by.scale_y * y,
    by.offset_x + by.scale_x * (x - 1) / 2,
    by.offset_y + by.scale_y * (y - 1) / 2 };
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
      can_draw_flow (frame, params.flow), frame, GST_CLV_FLOW_META_API_TYPE);
  ClvPlane field = { flow.data.mem, 0, flow.grid_width * CLV_FLOW_PIXEL_SIZE,
    flow.grid_width, flow.grid_height, CLV_FLOW_PIXEL_SIZE };
  ClvPlane mask;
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
  GstClvCameraMeta *camera =
      settings->camera ? gst_clv_buffer_get_camera_meta (frame->buffer) : NULL;
  GstClvDeviceResult inliers =
      use_if (camera && input.tracks, frame, GST_CLV_CAMERA_META_API_TYPE);
  g_autoptr (GArray) lines =
      g_array_new (FALSE, FALSE, sizeof (ClvOverlayLine));

  if (camera) {
    const GstClvCameraMotion *motion = gst_clv_camera_meta_get_motion (camera);

    g_array_set_size (lines, N_CAMERA_LINES);
    outline_motion (motion, &frame->in, (ClvOverlayLine *) lines->data);
    input.background = inliers.data.mem ? &inliers.data : NULL;
    input.background_offset = sizeof *motion;
    input.n_background = (gint) motion->inliers;
  }
  if (settings->mask)
    add_mask (frame, &input, &mask);
  if (settings->boxes)
    gst_cl_overlay_outline_boxes (lines, frame->buffer,
        params.mark_size * MAX (frame->in.height / DIGITS_DOWN, MIN_DIGIT));
  input.lines = (ClvOverlayLine *) lines->data;
  input.n_lines = (gint) lines->len;
  if (!frame->has_history)
    clv_overlay_reset (frame->algorithm);
  params.matrix = gst_clv_matrix_from_info (frame->in_info);
  clv_overlay_run (frame->algorithm, &params, &input, &frame->in, &frame->out);
}

static const GEnumValue styles[] = {
  { CLV_OVERLAY_FLOW_COLOR, "Tint by direction and speed", "color" },
  { CLV_OVERLAY_FLOW_ARROWS, "A grid of arrows", "arrows" },
  { CLV_OVERLAY_FLOW_NONE, "Do not draw flow", "none" },
  { CLV_OVERLAY_FLOW_CONFIDENCE, "Tint red where the confidence is low",
      "confidence" },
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
    /**
     * GstClOverlay:camera:
     *
     * Since: 1.1
     */
    { g_param_spec_boolean ("camera", "Camera",
          "Draw the camera's motion, and colour tracks by whether they are "
          "background",
          TRUE, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (camera) },
    /**
     * GstClOverlay:mask:
     *
     * Since: 1.1
     */
    { g_param_spec_boolean ("mask", "Mask",
          "Tint the pixels where something moves", TRUE, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (mask) },
    /**
     * GstClOverlay:boxes:
     *
     * Since: 1.1
     */
    { g_param_spec_boolean ("boxes", "Boxes",
          "Draw each region of interest, with its id", TRUE,
          GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (boxes) },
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
