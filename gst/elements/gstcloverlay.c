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
#include "gstclvelements.h"

#include "cl/overlay/overlay.h"

typedef struct
{
  gboolean keypoints, tracks;
  ClvOverlayParams params;
} Settings;

static const Settings defaults = {
  .keypoints = TRUE,
  .tracks = TRUE,
  .params = { .mark_size = 1,
      .trail_length = 20,
      .flow = CLV_OVERLAY_FLOW_COLOR,
      .flow_opacity = 0.5F },
};

enum
{
  PROP_KEYPOINTS = 1,
  PROP_TRACKS,
  PROP_FLOW,
  PROP_TRAIL_LENGTH,
  PROP_MARK_SIZE,
  PROP_FLOW_RANGE,
  PROP_FLOW_OPACITY,
};

struct _GstClOverlay
{
  GstClvFilter parent;

  /* Under the object lock. */
  Settings settings;

  /* For the streaming thread. */
  ClvOverlay *overlay;
};

G_DEFINE_TYPE (GstClOverlay, gst_cl_overlay, GST_TYPE_CLV_FILTER);

static void
gst_cl_overlay_open (GstClvBase *base, ClvQueue *queue)
{
  GST_CL_OVERLAY (base)->overlay = clv_overlay_new (queue);
}

static void
gst_cl_overlay_close (GstClvBase *base)
{
  g_clear_pointer (&GST_CL_OVERLAY (base)->overlay, clv_overlay_free);
}

static void
gst_cl_overlay_reset (GstClvBase *base)
{
  clv_overlay_reset (GST_CL_OVERLAY (base)->overlay);
}

static ClvFootprint
gst_cl_overlay_footprint (GstClvBase *base)
{
  return clv_overlay_footprint (base->in_info.width, base->in_info.height);
}

/* Returns @list, filled in, or NULL if @buffer has no such meta. */
static const ClvArray *
read_list (GstClvBase *base, GstBuffer *buffer, GType api, ClvArray *list,
    ClvScaling *transform)
{
  const GstClvMeta *meta = gst_clv_base_read_result (base, buffer, api, list);

  if (!meta)
    return NULL;
  *transform = meta->transform;
  return list;
}

static void
read_flow (
    GstClvBase *base, GstBuffer *buffer, ClvPlane *flow, ClvOverlayInput *input)
{
  ClvArray field;
  const GstClvMeta *meta = gst_clv_base_read_result (
      base, buffer, GST_CLV_FLOW_META_API_TYPE, &field);

  if (!meta)
    return;
  *flow = (ClvPlane){ field.mem, 0,
    meta->result.grid_width * CLV_FLOW_PIXEL_SIZE, meta->result.grid_width,
    meta->result.grid_height, CLV_FLOW_PIXEL_SIZE };
  input->flow = flow;
  input->flow_transform = meta->transform;
  input->flow_frame_width = meta->result.width;
  input->flow_frame_height = meta->result.height;
}

static gboolean
gst_cl_overlay_filter (GstClvFilter *filter, GstBuffer *buffer,
    const ClvFrame *in, const ClvFrame *out, GError **error)
{
  GstClOverlay *self = GST_CL_OVERLAY (filter);
  GstClvBase *base = GST_CLV_BASE (filter);
  ClvOverlayInput input = { NULL };
  ClvArray keypoints, tracks;
  ClvPlane flow;

  GST_OBJECT_LOCK (self);
  Settings settings = self->settings;
  GST_OBJECT_UNLOCK (self);

  ClvOverlayParams *params = &settings.params;
  params->matrix = gst_clv_matrix_from_info (&base->in_info);

  if (settings.keypoints)
    input.keypoints = read_list (base, buffer, GST_CLV_KEYPOINTS_META_API_TYPE,
        &keypoints, &input.keypoints_transform);
  if (settings.tracks)
    input.tracks = read_list (base, buffer, GST_CLV_TRACKS_META_API_TYPE,
        &tracks, &input.tracks_transform);
  if (params->flow != CLV_OVERLAY_FLOW_NONE)
    read_flow (base, buffer, &flow, &input);
  clv_overlay_run (self->overlay, params, &input, in, out);
  return TRUE;
}

static void
gst_cl_overlay_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  Settings *settings = &GST_CL_OVERLAY (object)->settings;

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_KEYPOINTS:
      settings->keypoints = g_value_get_boolean (value);
      break;
    case PROP_TRACKS:
      settings->tracks = g_value_get_boolean (value);
      break;
    case PROP_FLOW:
      settings->params.flow = g_value_get_enum (value);
      break;
    case PROP_TRAIL_LENGTH:
      settings->params.trail_length = g_value_get_int (value);
      break;
    case PROP_MARK_SIZE:
      settings->params.mark_size = g_value_get_double (value);
      break;
    case PROP_FLOW_RANGE:
      settings->params.flow_range = g_value_get_double (value);
      break;
    case PROP_FLOW_OPACITY:
      settings->params.flow_opacity = g_value_get_double (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_overlay_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const Settings *settings = &GST_CL_OVERLAY (object)->settings;

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_KEYPOINTS:
      g_value_set_boolean (value, settings->keypoints);
      break;
    case PROP_TRACKS:
      g_value_set_boolean (value, settings->tracks);
      break;
    case PROP_FLOW:
      g_value_set_enum (value, settings->params.flow);
      break;
    case PROP_TRAIL_LENGTH:
      g_value_set_int (value, settings->params.trail_length);
      break;
    case PROP_MARK_SIZE:
      g_value_set_double (value, settings->params.mark_size);
      break;
    case PROP_FLOW_RANGE:
      g_value_set_double (value, settings->params.flow_range);
      break;
    case PROP_FLOW_OPACITY:
      g_value_set_double (value, settings->params.flow_opacity);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
install_properties (GObjectClass *object_class)
{
  static const GEnumValue styles[] = {
    { CLV_OVERLAY_FLOW_COLOR, "Tint by direction and speed", "color" },
    { CLV_OVERLAY_FLOW_ARROWS, "A grid of arrows", "arrows" },
    { CLV_OVERLAY_FLOW_NONE, "Do not draw flow", "none" },
    { 0 },
  };
  GType style_type = gst_clv_register_enum ("GstClOverlayFlow", styles);
  const ClvOverlayParams *params = &defaults.params;

  g_object_class_install_property (object_class, PROP_KEYPOINTS,
      g_param_spec_boolean ("keypoints", "Keypoints",
          "Draw a ring around each keypoint", defaults.keypoints,
          GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_TRACKS,
      g_param_spec_boolean ("tracks", "Tracks",
          "Draw each live track as a dot with a trail", defaults.tracks,
          GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_FLOW,
      g_param_spec_enum ("flow", "Flow", "How to draw optical flow", style_type,
          params->flow, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_TRAIL_LENGTH,
      g_param_spec_int ("trail-length", "Trail length",
          "How many frames back a track's trail reaches", 0,
          CLV_OVERLAY_MAX_TRAIL, params->trail_length, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_MARK_SIZE,
      g_param_spec_double ("mark-size", "Mark size",
          "Multiplies the size of rings, dots, lines and arrows, which follows "
          "that of the frame",
          0.25, 4, params->mark_size, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_FLOW_RANGE,
      g_param_spec_double ("flow-range", "Flow range",
          "The motion in pixels a frame that gets the full colour or the "
          "longest arrow (0 = follow the frame's size, 4 at 480p)",
          0, CLV_MAX_SIDE, params->flow_range, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_FLOW_OPACITY,
      g_param_spec_double ("flow-opacity", "Flow opacity",
          "How much the full colour of flow hides the picture", 0, 1,
          params->flow_opacity, GST_CLV_PARAM_LIVE));
}

static void
gst_cl_overlay_class_init (GstClOverlayClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  object_class->set_property = gst_cl_overlay_set_property;
  object_class->get_property = gst_cl_overlay_get_property;
  base_class->open = gst_cl_overlay_open;
  base_class->close = gst_cl_overlay_close;
  base_class->reset = gst_cl_overlay_reset;
  base_class->footprint = gst_cl_overlay_footprint;
  /* Results describe the frame, and drawing mixes no rows of the picture. */
  filter_class->whole_frames = TRUE;
  filter_class->filter = gst_cl_overlay_filter;

  install_properties (object_class);
  gst_clv_filter_class_add_pads (filter_class, FALSE);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL results overlay", "Filter/Editor/Video",
      "Draws keypoints, tracks and optical flow on the picture",
      GST_CLV_AUTHOR);
  GST_DEBUG_CATEGORY_INIT (
      base_class->debug, "cloverlay", 0, "OpenCL results overlay");
}

static void
gst_cl_overlay_init (GstClOverlay *self)
{
  self->settings = defaults;
}
