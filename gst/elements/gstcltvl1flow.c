/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-cltvl1flow
 * @title: cltvl1flow
 *
 * Computes dense optical flow from the previous frame to each frame by the
 * TV-L1 method, and attaches it as a #GstClvFlowMeta. The picture is untouched.
 *
 * #GstClTvl1Flow:preset trades time for accuracy. The solver's other properties
 * follow it until they are set, and override it from then on.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! cltvl1flow preset=fast ! \
 *   cloverlay ! videoconvert ! autovideosink
 * ]|
 */
#include "gst/base/gstclvanalyser.h"

#include "cl/tvl1/tvl1.h"

#define DEFAULTS CLV_TVL1_PARAMS (CLV_TVL1_BALANCED)

typedef ClvTvl1Params Settings;

G_DECLARE_FINAL_TYPE (
    GstClTvl1Flow, gst_cl_tvl1_flow, GST, CL_TVL1_FLOW, GstClvAnalyser)

struct _GstClTvl1Flow
{
  GstClvAnalyser parent;
};

G_DEFINE_TYPE (GstClTvl1Flow, gst_cl_tvl1_flow, GST_TYPE_CLV_ANALYSER);

static ClvFootprint
gst_cl_tvl1_flow_footprint (const GstClvFrame *frame)
{
  return clv_tvl1_footprint (
      frame->settings, frame->in.width, frame->in.height);
}

static void
gst_cl_tvl1_flow_analyse (GstClvFrame *frame)
{
  ClvPlane luma = gst_clv_frame_get_luma (frame);
  ClvPlane field =
      clv_tvl1_field_shape (frame->settings, luma.width, luma.height);

  if (frame->has_history)
    field.mem = gst_clv_frame_attach (frame, GST_CLV_FLOW_META_API_TYPE,
        clv_tvl1_field_size (frame->settings, luma.width, luma.height),
        field.width, field.height)
                    .mem;
  else
    clv_tvl1_reset (frame->algorithm);
  clv_tvl1_run (frame->algorithm, frame->settings, &luma, &field);
}

static const GEnumValue presets[] = {
  { CLV_TVL1_FAST, "Solve at half the size", "fast" },
  { CLV_TVL1_BALANCED, "Few iterations at the full size", "balanced" },
  { CLV_TVL1_ACCURATE, "A finer pyramid and many iterations", "accurate" },
  { CLV_TVL1_CLASSIC, "The plain method of Zach, Pock and Bischof", "classic" },
  { 0 },
};

static const GEnumValue medians[] = {
  { -1, "As the preset has it", "preset" },
  { 0, "No filter", "0" },
  { 3, "3 by 3", "3" },
  { 5, "5 by 5", "5" },
  { 0 },
};

static const GEnumValue factors[] = {
  { 1, "The full size", "1" },
  { 2, "A half", "2" },
  { 4, "A quarter", "4" },
  { 8, "An eighth", "8" },
  { 0 },
};

static void
add_properties (gpointer klass)
{
  const GstClvProperty properties[] = {
    { g_param_spec_enum ("preset", "Preset",
          "The trade of time for accuracy; properties that are set override it",
          gst_clv_register_enum ("GstClTvl1FlowPreset", presets),
          DEFAULTS.preset, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (preset) },
    { g_param_spec_double ("tau", "Tau",
          "The solver's time step; above 0.25 it may not settle (0 = preset)",
          0, 1, 0, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (tau) },
    { g_param_spec_double ("lambda", "Lambda",
          "The weight of matching the pictures; less gives smoother flow (0 = "
          "preset)",
          0, 100, 0, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (lambda) },
    { g_param_spec_double ("theta", "Theta",
          "How loosely matching and smoothing are tied; less is sharper but "
          "needs more iterations (0 = preset)",
          0, 10, 0, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (theta) },
    { g_param_spec_int ("levels", "Levels",
          "The most pyramid images, the largest included (0 = as many as the "
          "frame size allows)",
          0, CLV_TVL1_MAX_LEVELS, 0, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (levels) },
    { g_param_spec_double ("scale-step", "Scale step",
          "The size of each pyramid level over the one before, from 0.25 up (0 "
          "= preset)",
          0, CLV_TVL1_MAX_SCALE_STEP, 0, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (scale_step) },
    { g_param_spec_int ("warps", "Warps",
          "How often each level samples the picture along the flow so far (0 = "
          "preset)",
          0, 20, 0, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (warps) },
    { g_param_spec_int ("iterations", "Iterations",
          "The most iterations after each warp (0 = preset)", 0, 500, 0,
          GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (iterations) },
    { g_param_spec_double ("epsilon", "Epsilon",
          "End a warp's iterations when one changes the flow by less than this "
          "many pixels, as a root mean square (0 = never)",
          0, 100, 0, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (epsilon) },
    { g_param_spec_enum ("median", "Median",
          "The side of the median filter that removes outliers after each warp",
          gst_clv_register_enum ("GstClTvl1FlowMedian", medians),
          DEFAULTS.median, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (median) },
    { g_param_spec_boolean ("warm-start", "Warm start",
          "Start the coarsest level from the last field instead of afresh",
          DEFAULTS.warm_start, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (warm_start) },
    { g_param_spec_enum ("downscale", "Downscale",
          "Solve on a picture this many times smaller; vectors stay in the "
          "frame's pixels",
          gst_clv_register_enum ("GstClTvl1FlowDownscale", factors),
          DEFAULTS.downscale, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (downscale) },
    /**
     * GstClTvl1Flow:confidence:
     *
     * Since: 1.1
     */
    { g_param_spec_boolean ("confidence", "Confidence",
          "Add a confidence from 0 to 1 for each vector, which is low where "
          "the "
          "pixel is hidden or its match is doubtful",
          DEFAULTS.confidence, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (confidence) },
    { NULL },
  };

  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
}

static void
gst_cl_tvl1_flow_class_init (GstClTvl1FlowClass *klass)
{
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);

  GST_CLV_BASE_CLASS_SET_ALGORITHM (base_class, clv_tvl1);
  base_class->footprint = gst_cl_tvl1_flow_footprint;
  base_class->analyse = gst_cl_tvl1_flow_analyse;
  add_properties (klass);
  gst_clv_element_class_describe (klass, "cltvl1flow",
      "OpenCL TV-L1 optical flow", "Filter/Analyzer/Video",
      "Attaches the dense motion from the previous frame to each frame");
}

static void
gst_cl_tvl1_flow_init (GstClTvl1Flow *self)
{
}
