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
#include "gstclvelements.h"

#include "cl/bilateral/bilateral.h"

#define MAX_SIGMA 1e6

static const ClvBilateralParams defaults = {
  .diameter = 5,
  .sigma_color = 25,
  .sigma_space = 3,
  .chroma = TRUE,
};

enum
{
  PROP_DIAMETER = 1,
  PROP_SIGMA_COLOR,
  PROP_SIGMA_SPACE,
  PROP_CHROMA,
};

struct _GstClBilateral
{
  GstClvFilter parent;

  /* Under the object lock. */
  ClvBilateralParams params;

  /* For the streaming thread. */
  ClvBilateralParams frame_params;
  ClvBilateral *bilateral;
};

G_DEFINE_TYPE (GstClBilateral, gst_cl_bilateral, GST_TYPE_CLV_FILTER);

static void
gst_cl_bilateral_open (GstClvBase *base, ClvQueue *queue)
{
  GST_CL_BILATERAL (base)->bilateral = clv_bilateral_new (queue);
}

static void
gst_cl_bilateral_close (GstClvBase *base)
{
  g_clear_pointer (&GST_CL_BILATERAL (base)->bilateral, clv_bilateral_free);
}

static void
gst_cl_bilateral_prepare (GstClvFilter *filter, gboolean interlaced)
{
  GstClBilateral *self = GST_CL_BILATERAL (filter);

  GST_OBJECT_LOCK (self);
  self->frame_params = self->params;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
gst_cl_bilateral_filter (GstClvFilter *filter, GstBuffer *buffer,
    const ClvFrame *in, const ClvFrame *out, GError **error)
{
  GstClBilateral *self = GST_CL_BILATERAL (filter);

  clv_bilateral_run (self->bilateral, &self->frame_params, in, out);
  return TRUE;
}

static void
gst_cl_bilateral_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  ClvBilateralParams *params = &GST_CL_BILATERAL (object)->params;

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_DIAMETER:
      params->diameter = g_value_get_int (value);
      break;
    case PROP_SIGMA_COLOR:
      params->sigma_color = g_value_get_double (value);
      break;
    case PROP_SIGMA_SPACE:
      params->sigma_space = g_value_get_double (value);
      break;
    case PROP_CHROMA:
      params->chroma = g_value_get_boolean (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_bilateral_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const ClvBilateralParams *params = &GST_CL_BILATERAL (object)->params;

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_DIAMETER:
      g_value_set_int (value, params->diameter);
      break;
    case PROP_SIGMA_COLOR:
      g_value_set_double (value, params->sigma_color);
      break;
    case PROP_SIGMA_SPACE:
      g_value_set_double (value, params->sigma_space);
      break;
    case PROP_CHROMA:
      g_value_set_boolean (value, params->chroma);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_bilateral_class_init (GstClBilateralClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  object_class->set_property = gst_cl_bilateral_set_property;
  object_class->get_property = gst_cl_bilateral_get_property;
  base_class->open = gst_cl_bilateral_open;
  base_class->close = gst_cl_bilateral_close;
  filter_class->prepare = gst_cl_bilateral_prepare;
  filter_class->filter = gst_cl_bilateral_filter;

  g_object_class_install_property (object_class, PROP_DIAMETER,
      g_param_spec_int ("diameter", "Diameter",
          "Width in pixels of the disc that is averaged, rounded up to an odd "
          "number from 3. Time grows with its square",
          1, CLV_BILATERAL_MAX_DIAMETER, defaults.diameter,
          GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_SIGMA_COLOR,
      g_param_spec_double ("sigma-color", "Colour sigma",
          "Differences well below this many 8-bit levels, summed over the "
          "channels, are smoothed; those well above it are kept as edges",
          0, MAX_SIGMA, defaults.sigma_color, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_SIGMA_SPACE,
      g_param_spec_double ("sigma-space", "Space sigma",
          "Distance in pixels over which a neighbour's weight falls off", 0,
          MAX_SIGMA, defaults.sigma_space, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_CHROMA,
      g_param_spec_boolean ("chroma", "Chroma",
          "In YUV, filter U and V as well as Y instead of copying them",
          defaults.chroma, GST_CLV_PARAM_LIVE));

  gst_clv_filter_class_add_pads (filter_class, FALSE);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL bilateral filter", "Filter/Effect/Video",
      "Smooths noise while keeping edges", GST_CLV_AUTHOR);
  GST_DEBUG_CATEGORY_INIT (
      base_class->debug, "clbilateral", 0, "OpenCL bilateral filter");
}

static void
gst_cl_bilateral_init (GstClBilateral *self)
{
  self->params = defaults;
}
