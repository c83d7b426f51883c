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
#include "gstclvelements.h"

#include "cl/tvl1/tvl1.h"

#define DEFAULTS CLV_TVL1_PARAMS (CLV_TVL1_BALANCED)

enum
{
  PROP_PRESET = 1,
  PROP_TAU,
  PROP_LAMBDA,
  PROP_THETA,
  PROP_LEVELS,
  PROP_SCALE_STEP,
  PROP_WARPS,
  PROP_ITERATIONS,
  PROP_EPSILON,
  PROP_MEDIAN,
  PROP_WARM_START,
  PROP_DOWNSCALE,
};

struct _GstClTvl1Flow
{
  GstClvAnalyser parent;

  /* Under the object lock. */
  ClvTvl1Params params;
  ClvTvl1 *tvl1;
};

G_DEFINE_TYPE (GstClTvl1Flow, gst_cl_tvl1_flow, GST_TYPE_CLV_ANALYSER);

static ClvTvl1Params
copy_params (GstClTvl1Flow *self)
{
  GST_OBJECT_LOCK (self);
  ClvTvl1Params params = self->params;
  GST_OBJECT_UNLOCK (self);

  return params;
}

static void
gst_cl_tvl1_flow_open (GstClvBase *base, ClvQueue *queue)
{
  GST_CL_TVL1_FLOW (base)->tvl1 = clv_tvl1_new (queue);
}

static void
gst_cl_tvl1_flow_close (GstClvBase *base)
{
  g_clear_pointer (&GST_CL_TVL1_FLOW (base)->tvl1, clv_tvl1_free);
}

static void
gst_cl_tvl1_flow_reset (GstClvBase *base)
{
  clv_tvl1_reset (GST_CL_TVL1_FLOW (base)->tvl1);
}

static ClvFootprint
gst_cl_tvl1_flow_footprint (GstClvBase *base)
{
  ClvTvl1Params params = copy_params (GST_CL_TVL1_FLOW (base));

  return clv_tvl1_footprint (
      &params, base->in_info.width, base->in_info.height);
}

static gboolean
gst_cl_tvl1_flow_analyse (GstClvAnalyser *analyser, GstBuffer *buffer,
    const ClvPlane *luma, GError **error)
{
  GstClTvl1Flow *self = GST_CL_TVL1_FLOW (analyser);
  ClvTvl1Params params = copy_params (self);
  ClvPlane field = clv_tvl1_field_shape (&params, luma->width, luma->height);

  if (clv_tvl1_has_previous (self->tvl1, luma->width, luma->height))
    field =
        gst_clv_analyser_add_flow (analyser, buffer, field.width, field.height);
  clv_tvl1_run (self->tvl1, &params, luma, &field);
  return TRUE;
}

static void
gst_cl_tvl1_flow_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  ClvTvl1Params *params = &GST_CL_TVL1_FLOW (object)->params;

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_PRESET:
      params->preset = g_value_get_enum (value);
      break;
    case PROP_TAU:
      params->tau = g_value_get_double (value);
      break;
    case PROP_LAMBDA:
      params->lambda = g_value_get_double (value);
      break;
    case PROP_THETA:
      params->theta = g_value_get_double (value);
      break;
    case PROP_LEVELS:
      params->levels = g_value_get_int (value);
      break;
    case PROP_SCALE_STEP:
      params->scale_step = g_value_get_double (value);
      break;
    case PROP_WARPS:
      params->warps = g_value_get_int (value);
      break;
    case PROP_ITERATIONS:
      params->iterations = g_value_get_int (value);
      break;
    case PROP_EPSILON:
      params->epsilon = g_value_get_double (value);
      break;
    case PROP_MEDIAN:
      params->median = g_value_get_enum (value);
      break;
    case PROP_WARM_START:
      params->warm_start = g_value_get_boolean (value);
      break;
    case PROP_DOWNSCALE:
      params->downscale = g_value_get_enum (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_tvl1_flow_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  ClvTvl1Params params = copy_params (GST_CL_TVL1_FLOW (object));

  switch (id) {
    case PROP_PRESET:
      g_value_set_enum (value, params.preset);
      break;
    case PROP_TAU:
      g_value_set_double (value, params.tau);
      break;
    case PROP_LAMBDA:
      g_value_set_double (value, params.lambda);
      break;
    case PROP_THETA:
      g_value_set_double (value, params.theta);
      break;
    case PROP_LEVELS:
      g_value_set_int (value, params.levels);
      break;
    case PROP_SCALE_STEP:
      g_value_set_double (value, params.scale_step);
      break;
    case PROP_WARPS:
      g_value_set_int (value, params.warps);
      break;
    case PROP_ITERATIONS:
      g_value_set_int (value, params.iterations);
      break;
    case PROP_EPSILON:
      g_value_set_double (value, params.epsilon);
      break;
    case PROP_MEDIAN:
      g_value_set_enum (value, params.median);
      break;
    case PROP_WARM_START:
      g_value_set_boolean (value, params.warm_start);
      break;
    case PROP_DOWNSCALE:
      g_value_set_enum (value, params.downscale);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
install_choices (GObjectClass *klass)
{
  static const GEnumValue presets[] = {
    { CLV_TVL1_FAST, "Solve at half the size", "fast" },
    { CLV_TVL1_BALANCED, "Few iterations at the full size", "balanced" },
    { CLV_TVL1_ACCURATE, "A finer pyramid and many iterations", "accurate" },
    { CLV_TVL1_CLASSIC, "The plain method of Zach, Pock and Bischof",
        "classic" },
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
  GType preset = gst_clv_register_enum ("GstClTvl1FlowPreset", presets);
  GType median = gst_clv_register_enum ("GstClTvl1FlowMedian", medians);
  GType factor = gst_clv_register_enum ("GstClTvl1FlowDownscale", factors);

  g_object_class_install_property (klass, PROP_PRESET,
      g_param_spec_enum ("preset", "Preset",
          "The trade of time for accuracy; properties that are set override it",
          preset, DEFAULTS.preset, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_MEDIAN,
      g_param_spec_enum ("median", "Median",
          "The side of the median filter that removes outliers after each warp",
          median, DEFAULTS.median, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_DOWNSCALE,
      g_param_spec_enum ("downscale", "Downscale",
          "Solve on a picture this many times smaller; vectors stay in the "
          "frame's pixels",
          factor, DEFAULTS.downscale, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_WARM_START,
      g_param_spec_boolean ("warm-start", "Warm start",
          "Start the coarsest level from the last field instead of afresh",
          DEFAULTS.warm_start, GST_CLV_PARAM_LIVE));
}

static void
install_numbers (GObjectClass *klass)
{
  g_object_class_install_property (klass, PROP_TAU,
      g_param_spec_double ("tau", "Tau",
          "The solver's time step; above 0.25 it may not settle (0 = preset)",
          0, 1, 0, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_LAMBDA,
      g_param_spec_double ("lambda", "Lambda",
          "The weight of matching brightness; less gives smoother flow (0 = "
          "preset)",
          0, 100, 0, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_THETA,
      g_param_spec_double ("theta", "Theta",
          "How loosely matching and smoothing are tied; less is sharper but "
          "needs more iterations (0 = preset)",
          0, 10, 0, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_LEVELS,
      g_param_spec_int ("levels", "Levels",
          "The most pyramid images, the largest included (0 = as many as the "
          "frame size allows)",
          0, CLV_TVL1_MAX_LEVELS, 0, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_SCALE_STEP,
      g_param_spec_double ("scale-step", "Scale step",
          "The size of each pyramid level over the one before, from 0.25 up (0 "
          "= preset)",
          0, CLV_TVL1_MAX_SCALE_STEP, 0, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_WARPS,
      g_param_spec_int ("warps", "Warps",
          "How often each level samples the picture along the flow so far (0 = "
          "preset)",
          0, 20, 0, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_ITERATIONS,
      g_param_spec_int ("iterations", "Iterations",
          "The most iterations after each warp (0 = preset)", 0, 500, 0,
          GST_CLV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_EPSILON,
      g_param_spec_double ("epsilon", "Epsilon",
          "End a warp's iterations when one changes the flow by less than this "
          "many pixels, as a root mean square (0 = never)",
          0, 100, 0, GST_CLV_PARAM_LIVE));
}

static void
gst_cl_tvl1_flow_class_init (GstClTvl1FlowClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);

  base_class->open = gst_cl_tvl1_flow_open;
  base_class->close = gst_cl_tvl1_flow_close;
  base_class->reset = gst_cl_tvl1_flow_reset;
  base_class->footprint = gst_cl_tvl1_flow_footprint;
  GST_CLV_ANALYSER_CLASS (klass)->analyse = gst_cl_tvl1_flow_analyse;
  GST_DEBUG_CATEGORY_INIT (
      base_class->debug, "cltvl1flow", 0, "TV-L1 optical flow");

  object_class->set_property = gst_cl_tvl1_flow_set_property;
  object_class->get_property = gst_cl_tvl1_flow_get_property;
  install_choices (object_class);
  install_numbers (object_class);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL TV-L1 optical flow", "Filter/Analyzer/Video",
      "Attaches the dense motion from the previous frame to each frame",
      GST_CLV_AUTHOR);
}

static void
gst_cl_tvl1_flow_init (GstClTvl1Flow *self)
{
  self->params = DEFAULTS;
}
