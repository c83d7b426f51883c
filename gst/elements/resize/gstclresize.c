/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clresize
 * @title: clresize
 *
 * Resizes video on an OpenCL device. It negotiates as videoscale does, adds
 * borders to keep the picture's shape, and converts to any other of its formats
 * in the same pass if downstream asks for that. Metas come out in output
 * coordinates, and a #GstClvResizeMeta leads back to the input.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc num-buffers=30 ! video/x-raw,format=NV12 ! \
 *   clresize width=640 height=640 ! video/x-raw,format=RGB ! fakesink
 * ]|
 */
#include "gstclvconvertcaps.h"

#include "cl/resize/resize.h"
#include "gst/base/gstclvfilter.h"
#include "gst/base/gstclvgeometry.h"
#include "gst/base/gstclvscalecaps.h"

typedef struct
{
  ClvResizeMethod method;
  gint width, height;
  gboolean add_borders;
  guint border_color;
} Settings;

G_DECLARE_FINAL_TYPE (GstClResize, gst_cl_resize, GST, CL_RESIZE, GstClvFilter)

struct _GstClResize
{
  GstClvFilter parent;
};

G_DEFINE_TYPE (GstClResize, gst_cl_resize, GST_TYPE_CLV_FILTER);

#define PARENT_TRANSFORM GST_BASE_TRANSFORM_CLASS (gst_cl_resize_parent_class)

/* Where the input lies in the output. */
static GstVideoRectangle
place_picture (const GstClvFrame *frame)
{
  const GstVideoInfo *in = frame->in_info, *out = frame->out_info;
  /* Borders split neither chroma samples nor the rows of the two fields. */
  gint align_x = 1 << out->finfo->w_sub[1];
  gint align_y = (GST_VIDEO_INFO_IS_INTERLACED (in) ? 2 : 1)
      << out->finfo->h_sub[1];

  if (!((const Settings *) frame->settings)->add_borders)
    return (GstVideoRectangle){ 0, 0, out->width, out->height };
  return gst_clv_geometry_letterbox (gst_clv_shape_from_info (in),
      gst_clv_shape_from_info (out), align_x, align_y);
}

static ClvResizeParams
make_params (const GstClvFrame *frame, GstVideoRectangle picture)
{
  const Settings *settings = frame->settings;
  ClvBorders borders = { picture.x, frame->out.width - picture.x - picture.w,
    picture.y, frame->out_info->height - picture.y - picture.h };

  /* Between borders the picture has an even height; the frame need not. */
  if (frame->is_field && borders.bottom > 0) {
    borders.top /= 2;
    borders.bottom = frame->out.height - borders.top - picture.h / 2;
  }
  return (ClvResizeParams){ settings->method, borders, settings->border_color,
    gst_clv_colorimetry_from_info (frame->in_info),
    gst_clv_colorimetry_from_info (frame->out_info) };
}

static void
gst_cl_resize_render (GstClvFrame *frame)
{
  GstVideoRectangle picture = place_picture (frame);
  ClvResizeParams params = make_params (frame, picture);

  frame->mapping.matrix = clv_transform_fit (frame->in_info->width,
      frame->in_info->height, picture.x, picture.y, picture.w, picture.h);
  clv_resize_run (frame->algorithm, &params, &frame->in, &frame->out);
}

static ClvFootprint
gst_cl_resize_footprint (const GstClvFrame *frame)
{
  ClvResizeParams params = make_params (frame, place_picture (frame));

  return clv_resize_footprint (&params, &frame->in, &frame->out);
}

static GstCaps *
gst_cl_resize_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  gint width, height;

  g_object_get (trans, "width", &width, "height", &height, NULL);
  g_autoptr (GstCaps) plain = gst_clv_caps_to_plain (caps);
  g_autoptr (GstCaps) scaled =
      gst_clv_scale_caps_transform (plain, direction, width, height);

  return gst_clv_convert_caps_transform (scaled, direction, filter);
}

static GstCaps *
gst_cl_resize_fixate_caps (GstClvFilter *filter, GstPadDirection direction,
    GstCaps *caps, GstCaps *othercaps)
{
  gint width, height;

  g_object_get (filter, "width", &width, "height", &height, NULL);
  return gst_clv_scale_caps_fixate (caps,
      gst_clv_convert_caps_fixate (caps, othercaps), direction, width, height);
}

/* Caps that differ only in leaving square pixels unsaid pass through too. */
static gboolean
gst_cl_resize_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  GstVideoInfo from, to;

  if (!PARENT_TRANSFORM->set_caps (trans, in, out))
    return FALSE;
  gst_base_transform_set_passthrough (trans,
      !gst_clv_caps_is_dmabuf (in) && gst_clv_caps_parse (in, &from, NULL) &&
          gst_clv_caps_parse (out, &to, NULL) &&
          gst_video_info_is_equal (&from, &to));
  return TRUE;
}

static const GEnumValue methods[] = {
  { CLV_RESIZE_NEAREST, "The nearest pixel", "nearest" },
  { CLV_RESIZE_LINEAR, "Between the four nearest pixels", "linear" },
  { CLV_RESIZE_AREA, "The mean of the pixels covered", "area" },
  { CLV_RESIZE_CUBIC, "Catmull-Rom, widened when shrinking", "cubic" },
  { CLV_RESIZE_LANCZOS, "Three lobes, widened when shrinking", "lanczos" },
  { CLV_RESIZE_NEAREST, "videoscale's name for nearest", "nearest-neighbour" },
  { CLV_RESIZE_LINEAR, "videoscale's name for linear", "bilinear" },
  { 0 },
};

static void
add_properties (gpointer klass)
{
  const GstClvProperty properties[] = {
    { g_param_spec_enum ("method", "Method",
          "The filter (area, cubic and lanczos shrink without aliasing)",
          gst_clv_register_enum ("GstClResizeMethod", methods),
          CLV_RESIZE_LINEAR, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (method) },
    { g_param_spec_int ("width", "Width",
          "Output width (0 = from the height and the picture's shape, or from "
          "the caps)",
          0, CLV_MAX_SIDE, 0, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (width), .renegotiates = TRUE },
    { g_param_spec_int ("height", "Height",
          "Output height (0 = from the width and the picture's shape, or from "
          "the caps)",
          0, CLV_MAX_SIDE, 0, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (height), .renegotiates = TRUE },
    { g_param_spec_boolean ("add-borders", "Add borders",
          "Letterbox instead of stretching when the output has another shape",
          TRUE, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (add_borders) },
    { g_param_spec_uint ("border-color", "Border colour",
          "The colour of the borders, as 0xAARRGGBB", 0, G_MAXUINT32,
          0xff000000, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (border_color) },
    { NULL },
  };

  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
}

static void
gst_cl_resize_class_init (GstClResizeClass *klass)
{
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_BASE_TRANSFORM_CLASS (klass)->set_caps = gst_cl_resize_set_caps;
  GST_BASE_TRANSFORM_CLASS (klass)->transform_caps =
      gst_cl_resize_transform_caps;
  GST_CLV_BASE_CLASS_SET_ALGORITHM (base_class, clv_resize);
  base_class->footprint = gst_cl_resize_footprint;
  base_class->render = gst_cl_resize_render;
  base_class->renders_fields = TRUE;
  base_class->adds_resize_meta = TRUE;
  filter_class->fixate_caps = gst_cl_resize_fixate_caps;
  gst_clv_filter_class_set_caps (filter_class, gst_clv_caps_new (TRUE));
  add_properties (klass);
  gst_clv_element_class_describe (klass, "clresize", "OpenCL video scaler",
      "Filter/Converter/Video/Scaler",
      "Resizes and letterboxes video, and converts its format on the way");
}

static void
gst_cl_resize_init (GstClResize *self)
{
}
