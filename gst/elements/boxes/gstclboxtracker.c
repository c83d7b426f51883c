/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clboxtracker
 * @title: clboxtracker
 *
 * Carries a slow detector's boxes through the frames between its runs, and
 * gives each object an id. Boxes come in as regions of interest, as
 * GstAnalytics detections, or through #GstClBoxTracker::add-boxes.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! clmotiondetect ! clboxtracker ! cloverlay ! \
 *   videoconvert ! autovideosink
 * ]|
 *
 * Since: 1.1
 */
#include "gstclboxruns.h"

#include "gst/base/gstclvanalyser.h"

#define BOXES_TYPE "a(sd(dddd))"

typedef ClvBoxesParams Settings;

/* The ways that boxes come in. */
enum
{
  FROM_METAS,
  FROM_SIGNAL,
};

G_DECLARE_FINAL_TYPE (
    GstClBoxTracker, gst_cl_box_tracker, GST, CL_BOX_TRACKER, GstClvAnalyser)

struct _GstClBoxTracker
{
  GstClvAnalyser parent;

  GstClBoxRuns *runs;
  gboolean warned_full;
};

G_DEFINE_TYPE (GstClBoxTracker, gst_cl_box_tracker, GST_TYPE_CLV_ANALYSER);

static gboolean
gst_cl_box_tracker_add_boxes (
    GstClBoxTracker *self, GstClockTime pts, GVariant *boxes)
{
  GError *refusal = NULL;
  const gchar *label;
  gdouble confidence;
  GVariantIter iter;
  ClvBox box;

  if (!boxes || !g_variant_is_of_type (boxes, G_VARIANT_TYPE (BOXES_TYPE)))
    return gst_clv_post_warning (GST_ELEMENT (self),
        g_error_new (CLV_ERROR, CLV_ERROR_SETTINGS,
            "add-boxes takes a GVariant of type " BOXES_TYPE
            ", which lists (label, "
            "confidence, (x, y, width, height)), not %s.",
            boxes ? g_variant_get_type_string (boxes) : "NULL"));

  GArray *regions = gst_clv_regions_new ();

  g_variant_iter_init (&iter, boxes);
  while (g_variant_iter_next (&iter, "(&sd(dddd))", &label, &confidence, &box.x,
      &box.y, &box.width, &box.height))
    gst_clv_regions_append (
        regions, g_quark_from_string (label), confidence, box);
  gst_cl_box_runs_add (self->runs, pts, regions, &refusal);
  return gst_clv_post_warning (GST_ELEMENT (self), refusal);
}

static void
add_run (GstClvFrame *frame, gint detector, gint age, const GArray *regions)
{
  GstClBoxTracker *self = GST_CL_BOX_TRACKER (frame->element);

  if (clv_boxes_add_run (frame->algorithm, detector, age,
          (ClvTarget *) regions->data, (gint) regions->len) ||
      self->warned_full)
    return;

  self->warned_full = TRUE;
  gst_clv_post_warning (frame->element,
      g_error_new (CLV_ERROR, CLV_ERROR_SETTINGS,
          "There are more than %d objects, and the rest are left out. Raise "
          "the "
          "detector's threshold.",
          CLV_MAX_BOXES));
}

static void
gst_cl_box_tracker_analyse (GstClvFrame *frame)
{
  GstClBoxTracker *self = GST_CL_BOX_TRACKER (frame->element);
  ClvBoxesParams params = *(const Settings *) frame->settings;
  g_autoptr (GArray) attached = gst_clv_regions_new ();
  ClvTarget objects[CLV_MAX_BOXES];
  GError *late = NULL;
  GArray *run;
  gint age;

  if (!frame->has_history)
    clv_boxes_reset (frame->algorithm);
  params.matrix = gst_clv_matrix_from_info (frame->in_info);
  clv_boxes_advance (frame->algorithm, &params, &frame->in);
  /* The frame may be tried again with other kernels, and needs its boxes then.
   */
  if (clv_queue_failed (frame->queue))
    return;

  gst_cl_box_runs_advance (self->runs, frame->pts,
      GST_BASE_TRANSFORM (self)->segment.rate < 0, params.history);
  gst_clv_regions_take (attached, frame->buffer);
  while ((run = gst_cl_box_runs_pop (self->runs, &age, &late))) {
    add_run (frame, FROM_SIGNAL, age, run);
    g_array_unref (run);
  }
  /* A mask shows that clmotiondetect has run, even if it found nothing. */
  if (attached->len > 0 || gst_clv_buffer_get_mask_meta (frame->buffer))
    add_run (frame, FROM_METAS, 0, attached);
  gst_clv_post_warning (frame->element, late);

  for (gint i = 0, count = clv_boxes_list (frame->algorithm, objects);
       i < count; i++)
    gst_clv_region_attach (frame->buffer, &objects[i]);
}

static ClvFootprint
gst_cl_box_tracker_footprint (const GstClvFrame *frame)
{
  return clv_boxes_footprint (
      frame->settings, frame->in.width, frame->in.height);
}

static void
gst_cl_box_tracker_reset (GstClvBase *base)
{
  gst_cl_box_runs_reset (GST_CL_BOX_TRACKER (base)->runs);
}

static gboolean
gst_cl_box_tracker_stop (GstBaseTransform *trans)
{
  gst_cl_box_runs_reset (GST_CL_BOX_TRACKER (trans)->runs);
  GST_CL_BOX_TRACKER (trans)->warned_full = FALSE;
  return GST_BASE_TRANSFORM_CLASS (gst_cl_box_tracker_parent_class)
      ->stop (trans);
}

static void
gst_cl_box_tracker_finalize (GObject *object)
{
  gst_cl_box_runs_free (GST_CL_BOX_TRACKER (object)->runs);
  G_OBJECT_CLASS (gst_cl_box_tracker_parent_class)->finalize (object);
}

static void
gst_cl_box_tracker_class_init (GstClBoxTrackerClass *klass)
{
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);
  const GstClvProperty properties[] = {
    { g_param_spec_int ("history", "History",
          "How many frames ago the boxes of add-boxes may have been found", 0,
          CLV_BOXES_MAX_HISTORY, 30, GST_CLV_PARAM_READY),
        GST_CLV_SETTING (history) },
    { g_param_spec_int ("max-age", "Maximum age",
          "An object ends after more frames than this without a detection", 0,
          G_MAXINT, 60, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (max_age) },
    { NULL },
  };

  G_OBJECT_CLASS (klass)->finalize = gst_cl_box_tracker_finalize;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_box_tracker_stop;
  GST_CLV_BASE_CLASS_SET_ALGORITHM (base_class, clv_boxes);
  base_class->footprint = gst_cl_box_tracker_footprint;
  base_class->analyse = gst_cl_box_tracker_analyse;
  base_class->reset = gst_cl_box_tracker_reset;
  base_class->reads_colour = TRUE;
  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
  gst_clv_element_class_describe (klass, "clboxtracker", "OpenCL box tracker",
      "Filter/Analyzer/Video",
      "Follows a detector's boxes between its runs, and gives them ids");

  /**
   * GstClBoxTracker::add-boxes:
   * @pts: the frame's PTS, or %GST_CLOCK_TIME_NONE for the next frame
   * @boxes: of type `a(sd(dddd))`: label, confidence, and x, y, width and
   *   height
   *
   * Gives all that one run of a detector found in a frame. Any thread may emit
   * it.
   *
   * Returns: %FALSE, after a warning on the bus, if it is refused
   */
  g_signal_new_class_handler ("add-boxes", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
      G_CALLBACK (gst_cl_box_tracker_add_boxes), NULL, NULL, NULL,
      G_TYPE_BOOLEAN, 2, G_TYPE_UINT64, G_TYPE_VARIANT);
}

static void
gst_cl_box_tracker_init (GstClBoxTracker *self)
{
  self->runs = gst_cl_box_runs_new ();
}
