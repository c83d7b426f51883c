/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clbilateral
 * @title: clbilateral
 *
 * Smooths noise but not edges: each pixel becomes a mean of its neighbours,
 * weighted by how near they are and by how alike they look.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! clbilateral diameter=9 sigma-color=30 ! \
 *   videoconvert ! autovideosink
 * ]|
 */
#include "gst/base/gstclvfilter.h"

#include "cl/bilateral/bilateral.h"

#define MAX_SIGMA 1e6

typedef ClvBilateralParams Settings;

G_DECLARE_FINAL_TYPE (
    GstClBilateral, gst_cl_bilateral, GST, CL_BILATERAL, GstClvFilter)

struct _GstClBilateral
{
  GstClvFilter parent;
};

G_DEFINE_TYPE (GstClBilateral, gst_cl_bilateral, GST_TYPE_CLV_FILTER);

static void
gst_cl_bilateral_render (GstClvFrame *frame)
{
  clv_bilateral_run (
      frame->algorithm, frame->settings, &frame->in, &frame->out);
}

static void
gst_cl_bilateral_class_init (GstClBilateralClass *klass)
{
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);
  const GstClvProperty properties[] = {
    { g_param_spec_int ("diameter", "Diameter",
          "Width in pixels of the disc that is averaged, rounded up to an odd "
          "number from 3. Time grows with its square",
          1, CLV_BILATERAL_MAX_DIAMETER, 5, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (diameter) },
    { g_param_spec_double ("sigma-color", "Colour sigma",
          "Differences well below this many 8-bit levels, summed over the "
          "channels, are smoothed; those well above it are kept as edges",
          0, MAX_SIGMA, 25, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (sigma_color) },
    { g_param_spec_double ("sigma-space", "Space sigma",
          "Distance in pixels over which a neighbour's weight falls off", 0,
          MAX_SIGMA, 3, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (sigma_space) },
    { g_param_spec_boolean ("chroma", "Chroma",
          "In YUV, filter U and V as well as Y instead of copying them", TRUE,
          GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (chroma) },
    { NULL },
  };

  GST_CLV_BASE_CLASS_SET_ALGORITHM (base_class, clv_bilateral);
  base_class->render = gst_cl_bilateral_render;
  base_class->renders_fields = TRUE;
  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
  gst_clv_element_class_describe (klass, "clbilateral",
      "OpenCL bilateral filter", "Filter/Effect/Video",
      "Smooths noise while keeping edges");
}

static void
gst_cl_bilateral_init (GstClBilateral *self)
{
}
