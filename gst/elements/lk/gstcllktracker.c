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

#include "gst/base/gstclvanalyser.h"

typedef ClvLkParams Settings;

G_DECLARE_FINAL_TYPE (
    GstClLkTracker, gst_cl_lk_tracker, GST, CL_LK_TRACKER, GstClvAnalyser)

struct _GstClLkTracker
{
  GstClvAnalyser parent;

  GstClLkRequests *requests;
};

G_DEFINE_TYPE (GstClLkTracker, gst_cl_lk_tracker, GST_TYPE_CLV_ANALYSER);

GstClLkRequests *
gst_cl_lk_tracker_get_requests (GstElement *tracker)
{
  return GST_CL_LK_TRACKER (tracker)->requests;
}

static void
gst_cl_lk_tracker_analyse (GstClvFrame *frame)
{
  ClvLk *lk = frame->algorithm;
  ClvPlane luma = gst_clv_frame_get_luma (frame);
  GstClvDeviceResult keypoints =
      gst_clv_frame_use_result (frame, GST_CLV_KEYPOINTS_META_API_TYPE);
  ClvLkInput input = { &luma, keypoints.data.mem ? &keypoints.data : NULL,
    keypoints.scaling };
  GError *refusal = NULL;

  if (!frame->has_history)
    clv_lk_reset (lk);
  gst_cl_lk_requests_take (GST_CL_LK_TRACKER (frame->element)->requests,
      frame->pts, GST_BASE_TRANSFORM (frame->element)->segment.rate < 0,
      frame->is_retry, &input, &refusal);
  gst_clv_post_warning (frame->element, refusal);

  ClvArray tracks = gst_clv_frame_attach (frame, GST_CLV_TRACKS_META_API_TYPE,
      clv_lk_output_size (lk, frame->settings, input.n_added), 0, 0);

  clv_lk_run (lk, frame->settings, &input, &tracks);
}

static ClvFootprint
gst_cl_lk_tracker_footprint (const GstClvFrame *frame)
{
  return clv_lk_footprint (frame->settings, frame->in.width, frame->in.height);
}

static void
gst_cl_lk_tracker_reset (GstClvBase *base)
{
  gst_cl_lk_requests_reset (GST_CL_LK_TRACKER (base)->requests, FALSE);
}

static gboolean
gst_cl_lk_tracker_stop (GstBaseTransform *trans)
{
  gst_cl_lk_requests_reset (GST_CL_LK_TRACKER (trans)->requests, TRUE);
  return GST_BASE_TRANSFORM_CLASS (gst_cl_lk_tracker_parent_class)
      ->stop (trans);
}

static void
gst_cl_lk_tracker_finalize (GObject *object)
{
  gst_cl_lk_requests_free (GST_CL_LK_TRACKER (object)->requests);
  G_OBJECT_CLASS (gst_cl_lk_tracker_parent_class)->finalize (object);
}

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

static void
add_properties (gpointer klass)
{
  const ClvLkParams defaults = CLV_LK_PARAMS_DEFAULT;
  const GstClvProperty properties[] = {
    { g_param_spec_enum ("method", "Method", "How windows are matched",
          gst_clv_register_enum ("GstClLkTrackerMethod", methods),
          defaults.method, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (method) },
    { g_param_spec_int ("window-size", "Window size",
          "The side of the square that is matched, in pixels",
          CLV_LK_MIN_WINDOW, CLV_LK_MAX_WINDOW, defaults.window_size,
          GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (window_size) },
    { g_param_spec_int ("levels", "Levels",
          "Pyramid images, the full-size one included; each doubles the reach",
          1, CLV_PYRAMID_MAX_LEVELS, defaults.levels, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (levels) },
    { g_param_spec_int ("iterations", "Iterations",
          "The most steps on each level", 1, CLV_LK_MAX_ITERATIONS,
          defaults.iterations, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (iterations) },
    { g_param_spec_double ("epsilon", "Epsilon",
          "A step this short, in pixels, ends the search (0 = run all "
          "iterations)",
          0, 10, defaults.epsilon, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (epsilon) },
    { g_param_spec_double ("min-eigenvalue", "Minimum eigenvalue",
          "A track with less texture than this ends, on OpenCV's scale", 0, 100,
          defaults.min_eigenvalue, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (min_eigenvalue) },
    { g_param_spec_int ("max-tracks", "Maximum tracks",
          "Live tracks, refilled from the strongest keypoints on each frame", 1,
          CLV_LK_MAX_TRACKS, defaults.max_tracks, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (max_tracks) },
    { g_param_spec_double ("min-distance", "Minimum distance",
          "Between tracks, in pixels; the older one stays (0 = off)", 0,
          CLV_MAX_SIDE, defaults.min_distance, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (min_distance) },
    { g_param_spec_double ("fb-threshold", "Forward-backward threshold",
          "A track ends if searching back misses by more pixels than this (0 = "
          "off)",
          0, CLV_MAX_SIDE, defaults.fb_threshold, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (fb_threshold) },
    { g_param_spec_enum ("predict", "Prediction",
          "Where a search starts if the application gives no estimate",
          gst_clv_register_enum ("GstClLkTrackerPredict", predictions),
          defaults.predict, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (predict) },
    { NULL },
  };

  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
}

static void
gst_cl_lk_tracker_class_init (GstClLkTrackerClass *klass)
{
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_cl_lk_tracker_finalize;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_lk_tracker_stop;
  GST_CLV_BASE_CLASS_SET_ALGORITHM (base_class, clv_lk);
  base_class->footprint = gst_cl_lk_tracker_footprint;
  base_class->analyse = gst_cl_lk_tracker_analyse;
  base_class->reset = gst_cl_lk_tracker_reset;
  add_properties (klass);
  gst_cl_lk_actions_install (G_TYPE_FROM_CLASS (klass));
  gst_clv_element_class_describe (klass, "cllktracker",
      "OpenCL Lucas-Kanade tracker", "Filter/Analyzer/Video",
      "Follows keypoints from frame to frame");
}

static void
gst_cl_lk_tracker_init (GstClLkTracker *self)
{
  self->requests = gst_cl_lk_requests_new ();
}
