/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clfast
 * @title: clfast
 *
 * Finds FAST corners and attaches the strongest to each frame as a
 * #GstClvKeypointsMeta, strongest first and with ties in raster order.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! clfast max-keypoints=500 ! cloverlay \
 *     ! videoconvert ! autovideosink
 * ]|
 */
#include "gstclfastregion.h"
#include "gst/elements/gstclvelements.h"

#include "cl/fast/fast.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_fast_debug);
#define GST_CAT_DEFAULT gst_cl_fast_debug

enum
{
  PROP_THRESHOLD = 1,
  PROP_NONMAX_SUPPRESSION,
  PROP_MAX_KEYPOINTS,
  PROP_GRID_COLUMNS,
  PROP_GRID_ROWS,
  PROP_EXCLUDE,
  PROP_MASK,
};

struct _GstClFast
{
  GstClvAnalyser parent;

  ClvFast *fast;
  gboolean ignoring_mask;

  /* Under the object lock. */
  ClvFastParams params;
  GstSample *mask;
  /* Why a property's last value was refused. It is posted with the next frame,
   * since gst-launch sets properties before there is a bus. */
  GError *exclude_refusal, *mask_refusal;
};

G_DEFINE_TYPE (GstClFast, gst_cl_fast, GST_TYPE_CLV_ANALYSER)

static void
set_exclude (GstClFast *self, const GValue *value)
{
  ClvRegion parsed = { 0 };
  GError *error = NULL;

  gst_cl_fast_region_read_exclude (&parsed, value, &error);

  GST_OBJECT_LOCK (self);
  g_clear_error (&self->exclude_refusal);
  self->exclude_refusal = error;
  if (!error) {
    g_bytes_unref (self->params.region.exclude);
    self->params.region.exclude = parsed.exclude;
  }
  GST_OBJECT_UNLOCK (self);
}

static void
set_mask (GstClFast *self, GstSample *sample)
{
  GstSample *old = NULL;
  ClvRegion parsed = { 0 };
  GError *error = NULL;

  gst_cl_fast_region_read_mask (&parsed, sample, &error);

  GST_OBJECT_LOCK (self);
  g_clear_error (&self->mask_refusal);
  self->mask_refusal = error;
  if (!error) {
    parsed.exclude = self->params.region.exclude;
    g_bytes_unref (self->params.region.mask);
    self->params.region = parsed;
    old = self->mask;
    self->mask = sample ? gst_sample_ref (sample) : NULL;
  }
  GST_OBJECT_UNLOCK (self);

  /* Outside the lock, as this can run the application's code. */
  g_clear_pointer (&old, gst_sample_unref);
}

static void
gst_cl_fast_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClFast *self = GST_CL_FAST (object);

  if (id == PROP_EXCLUDE) {
    set_exclude (self, value);
    return;
  }
  if (id == PROP_MASK) {
    set_mask (self, g_value_get_boxed (value));
    return;
  }

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_THRESHOLD:
      self->params.threshold = g_value_get_int (value);
      break;
    case PROP_NONMAX_SUPPRESSION:
      self->params.nonmax_suppression = g_value_get_boolean (value);
      break;
    case PROP_MAX_KEYPOINTS:
      self->params.max_keypoints = g_value_get_int (value);
      break;
    case PROP_GRID_COLUMNS:
      self->params.grid_columns = g_value_get_int (value);
      break;
    case PROP_GRID_ROWS:
      self->params.grid_rows = g_value_get_int (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_fast_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClFast *self = GST_CL_FAST (object);

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_THRESHOLD:
      g_value_set_int (value, self->params.threshold);
      break;
    case PROP_NONMAX_SUPPRESSION:
      g_value_set_boolean (value, self->params.nonmax_suppression);
      break;
    case PROP_MAX_KEYPOINTS:
      g_value_set_int (value, self->params.max_keypoints);
      break;
    case PROP_GRID_COLUMNS:
      g_value_set_int (value, self->params.grid_columns);
      break;
    case PROP_GRID_ROWS:
      g_value_set_int (value, self->params.grid_rows);
      break;
    case PROP_EXCLUDE:
      gst_cl_fast_region_write_exclude (&self->params.region, value);
      break;
    case PROP_MASK:
      g_value_set_boxed (value, self->mask);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_fast_open (GstClvBase *base, ClvQueue *queue)
{
  GST_CL_FAST (base)->fast = clv_fast_new (queue);
  GST_CL_FAST (base)->ignoring_mask = FALSE;
}

static void
gst_cl_fast_close (GstClvBase *base)
{
  g_clear_pointer (&GST_CL_FAST (base)->fast, clv_fast_free);
}

static ClvFootprint
gst_cl_fast_footprint (GstClvBase *base)
{
  GST_OBJECT_LOCK (base);
  ClvFootprint footprint = clv_fast_footprint (
      &GST_CL_FAST (base)->params, base->in_info.width, base->in_info.height);
  GST_OBJECT_UNLOCK (base);
  return footprint;
}

static void
warn (GstClFast *self, const gchar *outcome, const GError *cause)
{
  if (cause)
    GST_ELEMENT_WARNING (
        self, LIBRARY, SETTINGS, ("%s: %s", outcome, cause->message), (NULL));
}

/* The settings for one frame, with a region that the caller clears. */
static ClvFastParams
take_params (GstClFast *self, const ClvPlane *luma)
{
  g_autoptr (GError) misfit = NULL;

  GST_OBJECT_LOCK (self);
  g_autoptr (GError) exclude = g_steal_pointer (&self->exclude_refusal);
  g_autoptr (GError) mask = g_steal_pointer (&self->mask_refusal);
  ClvFastParams params = self->params;

  params.region = (ClvRegion){ 0 };
  clv_region_copy (&params.region, &self->params.region);
  GST_OBJECT_UNLOCK (self);

  warn (self, "The exclude property was not changed", exclude);
  warn (self, "The mask property was not changed", mask);
  if (!clv_region_fits (&params.region, luma->width, luma->height, &misfit))
    g_clear_pointer (&params.region.mask, g_bytes_unref);
  if (!self->ignoring_mask)
    warn (self, "Detecting without the mask", misfit);
  self->ignoring_mask = misfit != NULL;
  return params;
}

static gboolean
gst_cl_fast_analyse (GstClvAnalyser *analyser, GstBuffer *buffer,
    const ClvPlane *luma, GError **error)
{
  GstClFast *self = GST_CL_FAST (analyser);
  ClvFastParams params = take_params (self, luma);
  gint capacity = clv_fast_capacity (&params, luma->width, luma->height);
  ClvArray list = gst_clv_analyser_add_list (analyser, buffer,
      GST_CLV_KEYPOINTS_META_API_TYPE,
      clv_list_size (capacity, sizeof (ClvKeypoint)), sizeof (ClvKeypoint));
  clv_fast_run (self->fast, &params, luma, &list);

  clv_region_clear (&params.region);
  return TRUE;
}

static void
gst_cl_fast_finalize (GObject *object)
{
  GstClFast *self = GST_CL_FAST (object);

  clv_region_clear (&self->params.region);
  g_clear_pointer (&self->mask, gst_sample_unref);
  g_clear_error (&self->exclude_refusal);
  g_clear_error (&self->mask_refusal);
  G_OBJECT_CLASS (gst_cl_fast_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  const ClvFastParams defaults = CLV_FAST_PARAMS_DEFAULT;

  g_object_class_install_property (klass, PROP_THRESHOLD,
      g_param_spec_int ("threshold", "Threshold",
          "How much brighter or darker than a corner its ring must be", 1, 254,
          defaults.threshold, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_NONMAX_SUPPRESSION,
      g_param_spec_boolean ("nonmax-suppression", "Non-maximum suppression",
          "Keep only corners that score higher than all their neighbours",
          defaults.nonmax_suppression, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_MAX_KEYPOINTS,
      g_param_spec_int ("max-keypoints", "Maximum keypoints",
          "How many of the strongest corners to keep (0 = 1000000)", 0,
          CLV_FAST_MAX_KEYPOINTS, defaults.max_keypoints, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_GRID_COLUMNS,
      g_param_spec_int ("grid-columns", "Grid columns",
          "Columns of a grid whose cells get equal shares of max-keypoints", 1,
          CLV_FAST_MAX_GRID, defaults.grid_columns, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_GRID_ROWS,
      g_param_spec_int ("grid-rows", "Grid rows",
          "Rows of a grid whose cells get equal shares of max-keypoints", 1,
          CLV_FAST_MAX_GRID, defaults.grid_rows, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_EXCLUDE,
      gst_param_spec_array ("exclude", "Exclude",
          "Rectangles without keypoints, as <<x,y,width,height>,...>", NULL,
          GST_CLV_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_MASK,
      g_param_spec_boxed ("mask", "Mask",
          "A GRAY8 picture of the frame's size; where it is 0 there are no "
          "keypoints",
          GST_TYPE_SAMPLE, GST_CLV_PARAM_PLAYING));
}

static void
gst_cl_fast_class_init (GstClFastClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_cl_fast_debug, "clfast", 0, "FAST corners");
  object_class->set_property = gst_cl_fast_set_property;
  object_class->get_property = gst_cl_fast_get_property;
  object_class->finalize = gst_cl_fast_finalize;
  base_class->debug = gst_cl_fast_debug;
  base_class->open = gst_cl_fast_open;
  base_class->close = gst_cl_fast_close;
  base_class->footprint = gst_cl_fast_footprint;
  GST_CLV_ANALYSER_CLASS (klass)->analyse = gst_cl_fast_analyse;
  install_properties (object_class);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL FAST corner detector", "Filter/Analyzer/Video",
      "Attaches the strongest corners of each frame as a meta", GST_CLV_AUTHOR);
}

static void
gst_cl_fast_init (GstClFast *self)
{
  self->params = CLV_FAST_PARAMS_DEFAULT;
}
