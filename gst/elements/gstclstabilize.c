/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clstabilize
 * @title: clstabilize
 *
 * Steadies live video. It tracks for itself unless its input has tracks, and
 * can undo a lens and scale the picture in the same resampling.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! clstabilize ! videoconvert ! autovideosink
 * ]|
 *
 * Since: 1.1
 */
#include "warp/gstclvlens.h"

#include "cl/stabilize/stabilize.h"
#include "gst/base/gstclvfilter.h"
#include "gst/base/gstclvscalecaps.h"

#define MAX_LOOKAHEAD 120

typedef struct
{
  ClvStabilizeParams params;
  GstClvLensSettings lens;
} Settings;

G_DECLARE_FINAL_TYPE (
    GstClStabilize, gst_cl_stabilize, GST, CL_STABILIZE, GstClvFilter)

struct _GstClStabilize
{
  GstClvFilter parent;
  GstClvLens lens;
};

G_DEFINE_TYPE (GstClStabilize, gst_cl_stabilize, GST_TYPE_CLV_FILTER);

static ClvFootprint
gst_cl_stabilize_footprint (const GstClvFrame *frame)
{
  return clv_stabilize_footprint (frame->in.width, frame->in.height);
}

static guint
gst_cl_stabilize_get_delay (gconstpointer settings)
{
  return ((const Settings *) settings)->params.lookahead;
}

static gdouble
display_aspect (const GstVideoInfo *info)
{
  return (gdouble) info->width * MAX (info->par_n, 1) / info->height /
      info->par_d;
}

static ClvStabilizeParams
make_params (const GstClvFrame *frame)
{
  ClvStabilizeParams params = ((const Settings *) frame->settings)->params;

  params.width = frame->in_info->width;
  params.height = frame->in_info->height;
  params.out_width = frame->out_info->width;
  params.out_height = frame->out_info->height;
  params.shape =
      display_aspect (frame->out_info) / display_aspect (frame->in_info);
  return params;
}

/* In seconds, since the previous frame. Played backwards, the times fall. */
static gdouble
get_interval (const GstClvFrame *frame)
{
  GstClockTimeDiff interval = GST_CLOCK_TIME_IS_VALID (frame->pts) &&
          GST_CLOCK_TIME_IS_VALID (frame->previous_pts)
      ? ABS (GST_CLOCK_DIFF (frame->previous_pts, frame->pts))
      : 0;

  if (interval == 0)
    interval = frame->duration > 0 ? (GstClockTimeDiff) frame->duration
                                   : GST_SECOND / 30;
  return (gdouble) interval / GST_SECOND;
}

static void
gst_cl_stabilize_analyse (GstClvFrame *frame)
{
  GstClvLens *lens = &GST_CL_STABILIZE (frame->element)->lens;
  const Settings *settings = frame->settings;
  ClvStabilizeParams params = make_params (frame);
  ClvStabilizeInput input = { .interval = get_interval (frame) };
  GBytes *tracks =
      gst_clv_frame_read_result (frame, GST_CLV_TRACKS_META_API_TYPE);
  gboolean new_lens = gst_clv_lens_update (lens, &settings->lens, frame);

  if (clv_queue_failed (frame->queue))
    return;
  if (!frame->has_history)
    clv_stabilize_reset (frame->algorithm);
  if (new_lens || !frame->has_history)
    clv_stabilize_set_lens (
        frame->algorithm, &lens->lens, params.width, params.height);

  if (tracks) {
    input.has_tracks = TRUE;
    input.tracks = g_bytes_get_data (tracks, NULL);
    input.n_tracks = (gint) (g_bytes_get_size (tracks) / sizeof (ClvTrack));
  } else {
    input.luma = gst_clv_frame_get_luma (frame);
  }
  clv_stabilize_analyse (frame->algorithm, &params, &input);
}

static void
gst_cl_stabilize_render (GstClvFrame *frame)
{
  const Settings *settings = frame->settings;
  ClvStabilizeParams params = make_params (frame);

  frame->mapping = clv_stabilize_render (frame->algorithm, &params,
      settings->lens.method, (gint) frame->n_ahead, &frame->in, &frame->out);
}

static gboolean
gst_cl_stabilize_start (GstBaseTransform *trans)
{
  return gst_clv_lens_start (&GST_CL_STABILIZE (trans)->lens, trans,
             offsetof (Settings, lens)) &&
      GST_BASE_TRANSFORM_CLASS (gst_cl_stabilize_parent_class)->start (trans);
}

static const GEnumValue modes[] = {
  { CLV_STABILIZE_FOLLOW, "Go along with pans", "follow" },
  { CLV_STABILIZE_TRIPOD, "Hold the view, for a camera on a pole", "tripod" },
  { 0 },
};

static void
add_properties (gpointer klass)
{
  const GstClvProperty properties[] = {
    { g_param_spec_int ("lookahead", "Lookahead",
          "How many frames to hold, to see motion coming (0 = no latency)", 0,
          MAX_LOOKAHEAD, 15, GST_CLV_PARAM_PLAYING),
        GST_CLV_SETTING (params.lookahead) },
    { g_param_spec_double ("crop", "Crop",
          "The share of the width and of the height that is given up", 0.01,
          0.5, 0.1, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.crop) },
    { g_param_spec_double ("smoothing", "Smoothing",
          "How calm the path is; a calmer one uses more of the crop", 0, 1, 0.5,
          GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.smoothing) },
    { g_param_spec_enum ("mode", "Mode",
          "Whether the view follows the camera or is held",
          gst_clv_register_enum ("GstClStabilizeMode", modes),
          CLV_STABILIZE_FOLLOW, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.mode) },
    { NULL },
  };

  gst_clv_lens_add_properties (
      klass, sizeof (Settings), offsetof (Settings, lens), CLV_VIEW_SAME);
  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
}

static void
gst_cl_stabilize_class_init (GstClStabilizeClass *klass)
{
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_BASE_TRANSFORM_CLASS (klass)->start = gst_cl_stabilize_start;
  GST_CLV_BASE_CLASS_SET_ALGORITHM (base_class, clv_stabilize);
  base_class->footprint = gst_cl_stabilize_footprint;
  base_class->get_delay = gst_cl_stabilize_get_delay;
  base_class->analyse = gst_cl_stabilize_analyse;
  base_class->render = gst_cl_stabilize_render;
  base_class->adds_resize_meta = TRUE;
  filter_class->transform_caps = gst_clv_scaler_transform_caps;
  filter_class->fixate_caps = gst_clv_scaler_fixate_caps;
  add_properties (klass);
  gst_clv_element_class_describe (klass, "clstabilize",
      "OpenCL video stabiliser", "Filter/Effect/Video", "Steadies live video");
}

static void
gst_cl_stabilize_init (GstClStabilize *self)
{
}
