/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-cllktracker
 * @title: cllktracker
 *
 * Follows points from frame to frame by pyramidal Lucas-Kanade, and attaches
 * the tracks to each frame as a #GstClvTracksMeta. Tracks start at the
 * keypoints on the input and at points that the application adds.
 *
 * The action signals may be emitted from any thread. A PTS is that of the frame
 * described, or %GST_CLOCK_TIME_NONE for the next. Each refusal posts a
 * warning.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! clfast ! cllktracker max-tracks=200 ! cloverlay \
 *     ! videoconvert ! autovideosink
 * ]|
 */
#include "gstcllkactions.h"
#include "gst/elements/gstclvelements.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_lk_tracker_debug);
#define GST_CAT_DEFAULT gst_cl_lk_tracker_debug

enum
{
  PROP_METHOD = 1,
  PROP_WINDOW_SIZE,
  PROP_LEVELS,
  PROP_ITERATIONS,
  PROP_EPSILON,
  PROP_MIN_EIGENVALUE,
  PROP_MAX_TRACKS,
  PROP_MIN_DISTANCE,
  PROP_FB_THRESHOLD,
  PROP_PREDICT,
  N_PROPS,
};

struct _GstClLkTracker
{
  GstClvAnalyser parent;

  ClvLk *lk;
  GstClLkRequests *requests;
  /* Under the object lock. */
  GValue values[N_PROPS];
};

G_DEFINE_TYPE (GstClLkTracker, gst_cl_lk_tracker, GST_TYPE_CLV_ANALYSER)

static GParamSpec *properties[N_PROPS];

GstClLkRequests *
gst_cl_lk_tracker_get_requests (GstElement *tracker)
{
  return GST_CL_LK_TRACKER (tracker)->requests;
}

static ClvLkParams
get_params (GstClLkTracker *self)
{
  const GValue *values = self->values;

  GST_OBJECT_LOCK (self);
  ClvLkParams params = {
    .method = g_value_get_enum (&values[PROP_METHOD]),
    .window_size = g_value_get_int (&values[PROP_WINDOW_SIZE]),
    .levels = g_value_get_int (&values[PROP_LEVELS]),
    .iterations = g_value_get_int (&values[PROP_ITERATIONS]),
    .epsilon = g_value_get_double (&values[PROP_EPSILON]),
    .min_eigenvalue = g_value_get_double (&values[PROP_MIN_EIGENVALUE]),
    .max_tracks = g_value_get_int (&values[PROP_MAX_TRACKS]),
    .min_distance = g_value_get_double (&values[PROP_MIN_DISTANCE]),
    .fb_threshold = g_value_get_double (&values[PROP_FB_THRESHOLD]),
    .predict = g_value_get_enum (&values[PROP_PREDICT]),
  };
  GST_OBJECT_UNLOCK (self);
  return params;
}

static gboolean
gst_cl_lk_tracker_analyse (GstClvAnalyser *analyser, GstBuffer *buffer,
    const ClvPlane *luma, GError **error)
{
  GstClLkTracker *self = GST_CL_LK_TRACKER (analyser);
  ClvLkParams params = get_params (self);
  ClvLkInput input = { luma };
  GError *refusal = NULL;
  ClvArray keypoints;
  const GstClvMeta *meta = gst_clv_base_read_result (
      GST_CLV_BASE (self), buffer, GST_CLV_KEYPOINTS_META_API_TYPE, &keypoints);

  if (meta) {
    input.keypoints = &keypoints;
    input.transform = meta->transform;
  }
  gst_cl_lk_requests_take (self->requests, GST_BUFFER_PTS (buffer),
      GST_BASE_TRANSFORM (self)->segment.rate < 0, &input, &refusal);
  gst_cl_lk_actions_warn (GST_ELEMENT (self), refusal);

  ClvArray tracks = gst_clv_analyser_add_list (analyser, buffer,
      GST_CLV_TRACKS_META_API_TYPE,
      clv_lk_output_size (self->lk, &params, input.n_added), sizeof (ClvTrack));

  clv_lk_run (self->lk, &params, &input, &tracks);
  return TRUE;
}

static ClvFootprint
gst_cl_lk_tracker_footprint (GstClvBase *base)
{
  ClvLkParams params = get_params (GST_CL_LK_TRACKER (base));

  return clv_lk_footprint (&params, base->in_info.width, base->in_info.height);
}

static void
gst_cl_lk_tracker_open (GstClvBase *base, ClvQueue *queue)
{
  GST_CL_LK_TRACKER (base)->lk = clv_lk_new (queue);
}

static void
gst_cl_lk_tracker_reset (GstClvBase *base)
{
  clv_lk_reset (GST_CL_LK_TRACKER (base)->lk);
  gst_cl_lk_requests_reset (GST_CL_LK_TRACKER (base)->requests, FALSE);
}

static void
gst_cl_lk_tracker_close (GstClvBase *base)
{
  g_clear_pointer (&GST_CL_LK_TRACKER (base)->lk, clv_lk_free);
  gst_cl_lk_requests_reset (GST_CL_LK_TRACKER (base)->requests, TRUE);
}

static void
gst_cl_lk_tracker_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  g_value_copy (value, &GST_CL_LK_TRACKER (object)->values[id]);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_lk_tracker_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  g_value_copy (&GST_CL_LK_TRACKER (object)->values[id], value);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_lk_tracker_finalize (GObject *object)
{
  gst_cl_lk_requests_free (GST_CL_LK_TRACKER (object)->requests);
  G_OBJECT_CLASS (gst_cl_lk_tracker_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue methods[] = {
    { CLV_LK_CLASSIC, "Plain pyramidal Lucas-Kanade", "classic" },
    { CLV_LK_ROBUST, "Withstands exposure changes, motion boundaries and drift",
        "robust" },
    { 0 },
  };
  static const GEnumValue predictions[] = {
    { CLV_LK_PREDICT_NONE, "At the track's last position", "none" },
    { CLV_LK_PREDICT_VELOCITY, "Where its last motion leads", "velocity" },
    { 0 },
  };
  ClvLkParams defaults = CLV_LK_PARAMS_DEFAULT;

  properties[PROP_METHOD] =
      g_param_spec_enum ("method", "Method", "How windows are matched",
          gst_clv_register_enum ("GstClLkTrackerMethod", methods),
          defaults.method, GST_CLV_PARAM_LIVE);
  properties[PROP_WINDOW_SIZE] = g_param_spec_int ("window-size", "Window size",
      "The side of the square that is matched, in pixels", CLV_LK_MIN_WINDOW,
      CLV_LK_MAX_WINDOW, defaults.window_size, GST_CLV_PARAM_LIVE);
  properties[PROP_LEVELS] = g_param_spec_int ("levels", "Levels",
      "Pyramid images, the full-size one included; each doubles the reach", 1,
      CLV_PYRAMID_MAX_LEVELS, defaults.levels, GST_CLV_PARAM_LIVE);
  properties[PROP_ITERATIONS] = g_param_spec_int ("iterations", "Iterations",
      "The most steps on each level", 1, CLV_LK_MAX_ITERATIONS,
      defaults.iterations, GST_CLV_PARAM_LIVE);
  properties[PROP_EPSILON] = g_param_spec_double ("epsilon", "Epsilon",
      "A step this short, in pixels, ends the search (0 = run all iterations)",
      0, 10, defaults.epsilon, GST_CLV_PARAM_LIVE);
  properties[PROP_MIN_EIGENVALUE] =
      g_param_spec_double ("min-eigenvalue", "Minimum eigenvalue",
          "A track with less texture than this ends, on OpenCV's scale", 0, 100,
          defaults.min_eigenvalue, GST_CLV_PARAM_LIVE);
  properties[PROP_MAX_TRACKS] =
      g_param_spec_int ("max-tracks", "Maximum tracks",
          "Live tracks, refilled from the strongest keypoints on each frame", 1,
          CLV_LK_MAX_TRACKS, defaults.max_tracks, GST_CLV_PARAM_LIVE);
  properties[PROP_MIN_DISTANCE] =
      g_param_spec_double ("min-distance", "Minimum distance",
          "Between tracks, in pixels; the older one stays (0 = off)", 0,
          CLV_MAX_SIDE, defaults.min_distance, GST_CLV_PARAM_LIVE);
  properties[PROP_FB_THRESHOLD] =
      g_param_spec_double ("fb-threshold", "Forward-backward threshold",
          "A track ends if searching back misses by more pixels than this (0 = "
          "off)",
          0, CLV_MAX_SIDE, defaults.fb_threshold, GST_CLV_PARAM_LIVE);
  properties[PROP_PREDICT] = g_param_spec_enum ("predict", "Prediction",
      "Where a search starts if the application gives no estimate",
      gst_clv_register_enum ("GstClLkTrackerPredict", predictions),
      defaults.predict, GST_CLV_PARAM_LIVE);
  g_object_class_install_properties (klass, N_PROPS, properties);
}

static void
gst_cl_lk_tracker_class_init (GstClLkTrackerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      gst_cl_lk_tracker_debug, "cllktracker", 0, "Lucas-Kanade tracker");
  object_class->set_property = gst_cl_lk_tracker_set_property;
  object_class->get_property = gst_cl_lk_tracker_get_property;
  object_class->finalize = gst_cl_lk_tracker_finalize;
  base_class->debug = gst_cl_lk_tracker_debug;
  base_class->open = gst_cl_lk_tracker_open;
  base_class->close = gst_cl_lk_tracker_close;
  base_class->reset = gst_cl_lk_tracker_reset;
  base_class->footprint = gst_cl_lk_tracker_footprint;
  GST_CLV_ANALYSER_CLASS (klass)->analyse = gst_cl_lk_tracker_analyse;

  install_properties (object_class);
  gst_cl_lk_actions_install (G_TYPE_FROM_CLASS (klass));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL Lucas-Kanade tracker", "Filter/Analyzer/Video",
      "Follows keypoints from frame to frame", GST_CLV_AUTHOR);
}

static void
gst_cl_lk_tracker_init (GstClLkTracker *self)
{
  self->requests = gst_cl_lk_requests_new ();
  for (guint id = 1; id < N_PROPS; id++)
    g_param_value_set_default (properties[id],
        g_value_init (&self->values[id], properties[id]->value_type));
}
