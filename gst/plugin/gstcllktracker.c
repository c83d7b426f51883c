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
#include "gstcllkrequests.h"
#include "gstclvelements.h"

#include <string.h>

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

G_DEFINE_TYPE (GstClLkTracker, gst_cl_lk_tracker, GST_CLV_TYPE_ANALYSER)

static GParamSpec *properties[N_PROPS];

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

/* Takes @refusal, and returns whether there was none. */
static gboolean
warn (GstClLkTracker *self, GError *refusal)
{
  if (!refusal)
    return TRUE;
  GST_ELEMENT_WARNING (
      self, LIBRARY, SETTINGS, ("%s", refusal->message), (NULL));
  g_error_free (refusal);
  return FALSE;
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
  warn (self, refusal);

  ClvArray tracks = gst_clv_analyser_add_list (analyser, buffer,
      gst_clv_tracks_meta_get_info (),
      clv_lk_output_size (self->lk, &params, input.n_added));

  return clv_lk_run (self->lk, &params, &input, &tracks, error);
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

/* A copy, since the bytes need not be aligned. */
static gdouble *
copy_doubles (GBytes *bytes, gsize *size)
{
  *size = bytes ? g_bytes_get_size (bytes) : 0;
  return *size
      ? memcpy (g_malloc (*size), g_bytes_get_data (bytes, NULL), *size)
      : NULL;
}

static guint64
gst_cl_lk_tracker_add_point (
    GstClLkTracker *self, GstClockTime pts, gdouble x, gdouble y)
{
  GError *refusal = NULL;
  guint64 id;

  gst_cl_lk_requests_add_points (
      self->requests, pts, (gdouble[]){ x, y }, 1, &id, &refusal);
  warn (self, refusal);
  return id;
}

static GBytes *
gst_cl_lk_tracker_add_points (
    GstClLkTracker *self, GstClockTime pts, GBytes *bytes)
{
  gsize size;
  g_autofree gdouble *points = copy_doubles (bytes, &size);
  gsize count = size / (2 * sizeof (gdouble));
  GError *refusal = NULL;

  if (size % (2 * sizeof (gdouble)) != 0) {
    GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS,
        ("add-points takes pairs of doubles, not %" G_GSIZE_FORMAT " bytes.",
            size),
        (NULL));
    count = 0;
  }

  guint64 *ids = g_new (guint64, count);

  gst_cl_lk_requests_add_points (
      self->requests, pts, points, count, ids, &refusal);
  warn (self, refusal);
  return g_bytes_new_take (ids, count * sizeof *ids);
}

static void
gst_cl_lk_tracker_drop_track (GstClLkTracker *self, guint64 id)
{
  GError *refusal = NULL;

  gst_cl_lk_requests_drop (self->requests, id, &refusal);
  warn (self, refusal);
}

static gboolean
gst_cl_lk_tracker_set_estimate (
    GstClLkTracker *self, GstClockTime pts, guint64 id, gdouble x, gdouble y)
{
  GError *refusal = NULL;

  gst_cl_lk_requests_set_estimate (self->requests, pts, id, x, y, &refusal);
  return warn (self, refusal);
}

static gboolean
gst_cl_lk_tracker_set_homography (
    GstClLkTracker *self, GstClockTime pts, GBytes *bytes)
{
  gsize size;
  g_autofree gdouble *matrix = copy_doubles (bytes, &size);
  GError *refusal = NULL;

  if (size != 9 * sizeof (gdouble)) {
    GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS,
        ("set-homography takes 9 doubles, not %" G_GSIZE_FORMAT " bytes.",
            size),
        (NULL));
    return FALSE;
  }
  gst_cl_lk_requests_set_homography (self->requests, pts, matrix, &refusal);
  return warn (self, refusal);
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

static GType
register_enum (const gchar *name, const GEnumValue *values)
{
  GType type = g_enum_register_static (name, values);

  gst_type_mark_as_plugin_api (type, 0);
  return type;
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
          register_enum ("GstClLkTrackerMethod", methods), defaults.method,
          GST_CLV_PARAM_LIVE);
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
      register_enum ("GstClLkTrackerPredict", predictions), defaults.predict,
      GST_CLV_PARAM_LIVE);
  g_object_class_install_properties (klass, N_PROPS, properties);
}

#define ADD_ACTION(type, name, handler, ...) \
  g_signal_new_class_handler (name, type, G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, \
      G_CALLBACK (handler), NULL, NULL, NULL, __VA_ARGS__)

static void
install_signals (GType type)
{
  /**
   * GstClLkTracker::add-point:
   *
   * Starts a track at (x, y) in the frame with this PTS.
   *
   * Returns: its id, or 0 if it is refused
   */
  ADD_ACTION (type, "add-point", gst_cl_lk_tracker_add_point, G_TYPE_UINT64, 3,
      G_TYPE_UINT64, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
  /**
   * GstClLkTracker::add-points:
   *
   * The same for (x, y) pairs of doubles, which all reach the same frame.
   *
   * Returns: a #guint64 for each pair
   */
  ADD_ACTION (type, "add-points", gst_cl_lk_tracker_add_points, G_TYPE_BYTES, 2,
      G_TYPE_UINT64, G_TYPE_BYTES);
  /**
   * GstClLkTracker::drop-track:
   *
   * Ends the track with this id on the next frame.
   */
  ADD_ACTION (type, "drop-track", gst_cl_lk_tracker_drop_track, G_TYPE_NONE, 1,
      G_TYPE_UINT64);
  /**
   * GstClLkTracker::set-estimate:
   *
   * In the frame with this PTS, searches for the track with this id from (x,
   * y).
   *
   * Returns: %FALSE if it is refused
   */
  ADD_ACTION (type, "set-estimate", gst_cl_lk_tracker_set_estimate,
      G_TYPE_BOOLEAN, 4, G_TYPE_UINT64, G_TYPE_UINT64, G_TYPE_DOUBLE,
      G_TYPE_DOUBLE);
  /**
   * GstClLkTracker::set-homography:
   *
   * The same for all other tracks: 9 doubles, row by row, that take the
   * previous frame to the one with this PTS.
   *
   * Returns: %FALSE if it is refused
   */
  ADD_ACTION (type, "set-homography", gst_cl_lk_tracker_set_homography,
      G_TYPE_BOOLEAN, 2, G_TYPE_UINT64, G_TYPE_BYTES);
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
  install_signals (G_TYPE_FROM_CLASS (klass));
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
