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

#include "cl/fast/fast.h"
#include "gst/base/gstclvanalyser.h"

typedef struct
{
  ClvFastParams params;
  GstClFastMask mask;
} Settings;

G_DECLARE_FINAL_TYPE (GstClFast, gst_cl_fast, GST, CL_FAST, GstClvAnalyser)

struct _GstClFast
{
  GstClvAnalyser parent;

  /* Whether the mask did not fit the last frame, which has been said. */
  gboolean ignoring_mask;
};

G_DEFINE_TYPE (GstClFast, gst_cl_fast, GST_TYPE_CLV_ANALYSER);

static ClvFootprint
gst_cl_fast_footprint (const GstClvFrame *frame)
{
  const Settings *settings = frame->settings;

  return clv_fast_footprint (
      &settings->params, frame->in.width, frame->in.height);
}

/* Gives @region the mask, unless that is of another size than the frame. */
static void
add_mask (
    const GstClvFrame *frame, const GstClFastMask *mask, ClvRegion *region)
{
  GstClFast *self = GST_CL_FAST (frame->element);
  ClvRegion masked = { region->exclude, mask->pixels, mask->width,
    mask->height };
  g_autoptr (GError) misfit = NULL;
  gboolean fits =
      clv_region_fits (&masked, frame->in.width, frame->in.height, &misfit);

  g_prefix_error (&misfit, "Detecting without the mask: ");
  if (fits)
    *region = masked;
  else if (!self->ignoring_mask || !frame->has_history)
    gst_clv_post_warning (frame->element, g_steal_pointer (&misfit));
  self->ignoring_mask = !fits;
}

static void
gst_cl_fast_analyse (GstClvFrame *frame)
{
  const Settings *settings = frame->settings;
  ClvFastParams params = settings->params;
  ClvPlane luma = gst_clv_frame_get_luma (frame);
  gint capacity = clv_fast_capacity (&params, luma.width, luma.height);
  ClvArray list = gst_clv_frame_attach (frame, GST_CLV_KEYPOINTS_META_API_TYPE,
      clv_list_size (capacity, sizeof (ClvKeypoint)), 0, 0);

  add_mask (frame, &settings->mask, &params.region);
  clv_fast_run (frame->algorithm, &params, &luma, &list);
}

static void
add_properties (gpointer klass)
{
  const ClvFastParams defaults = CLV_FAST_PARAMS_DEFAULT;
  const GstClvProperty properties[] = {
    { g_param_spec_int ("threshold", "Threshold",
          "How much brighter or darker than a corner its ring must be", 1, 254,
          defaults.threshold, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.threshold) },
    { g_param_spec_boolean ("nonmax-suppression", "Non-maximum suppression",
          "Keep only corners that score higher than all their neighbours",
          defaults.nonmax_suppression, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.nonmax_suppression) },
    { g_param_spec_int ("max-keypoints", "Maximum keypoints",
          "How many of the strongest corners to keep (0 = 1000000)", 0,
          CLV_FAST_MAX_KEYPOINTS, defaults.max_keypoints, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.max_keypoints) },
    { g_param_spec_int ("grid-columns", "Grid columns",
          "Columns of a grid whose cells get equal shares of max-keypoints", 1,
          CLV_FAST_MAX_GRID, defaults.grid_columns, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.grid_columns) },
    { g_param_spec_int ("grid-rows", "Grid rows",
          "Rows of a grid whose cells get equal shares of max-keypoints", 1,
          CLV_FAST_MAX_GRID, defaults.grid_rows, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (params.grid_rows) },
    { gst_param_spec_array ("exclude", "Exclude",
          "Rectangles without keypoints, as <<x,y,width,height>,...>", NULL,
          GST_CLV_PARAM_PLAYING),
        GST_CLV_SETTING (params.region.exclude), gst_cl_fast_parse_exclude },
    { g_param_spec_boxed ("mask", "Mask",
          "A GRAY8 picture of the frame's size; where it is 0 there are no "
          "keypoints",
          GST_TYPE_SAMPLE, GST_CLV_PARAM_PLAYING),
        GST_CLV_SETTING (mask), gst_cl_fast_parse_mask },
    { NULL },
  };

  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
}

static void
gst_cl_fast_class_init (GstClFastClass *klass)
{
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);

  GST_CLV_BASE_CLASS_SET_ALGORITHM (base_class, clv_fast);
  base_class->footprint = gst_cl_fast_footprint;
  base_class->analyse = gst_cl_fast_analyse;
  add_properties (klass);
  gst_clv_element_class_describe (klass, "clfast",
      "OpenCL FAST corner detector", "Filter/Analyzer/Video",
      "Attaches the strongest corners of each frame as a meta");
}

static void
gst_cl_fast_init (GstClFast *self)
{
}
