/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clresize
 * @title: clresize
 *
 * Resizes video on an OpenCL device. It negotiates as videoscale does, adds
 * borders to keep the picture's shape, and converts 8-bit YUV to RGB in the
 * same pass if downstream asks for that. Metas come out in output coordinates,
 * and a #GstClvResizeMeta leads back to the input.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc num-buffers=30 ! video/x-raw,format=NV12 ! \
 *   clresize width=640 height=640 ! video/x-raw,format=RGB ! fakesink
 * ]|
 */
#include "gst/elements/gstclvelements.h"

#include "cl/resize/resize.h"
#include "gst/base/gstclvgeometry.h"
#include "gstclvscalecaps.h"

#define DEFAULT_METHOD CLV_RESIZE_LINEAR
#define DEFAULT_ADD_BORDERS TRUE
#define DEFAULT_BORDER_COLOR 0xff000000

enum
{
  PROP_METHOD = 1,
  PROP_WIDTH,
  PROP_HEIGHT,
  PROP_ADD_BORDERS,
  PROP_BORDER_COLOR,
};

struct _GstClResize
{
  GstClvFilter parent;

  /* Under the object lock. */
  ClvResizeMethod method;
  gint width, height;
  gboolean add_borders;
  guint border_color;
  /* The input's shape, and where it lay in the last output. */
  GstClvShape source;
  GstVideoRectangle shown;

  /* For the streaming thread. */
  ClvResize *resize;
  ClvResizeParams params;
  gboolean fields;
};

G_DEFINE_TYPE (GstClResize, gst_cl_resize, GST_TYPE_CLV_FILTER);

#define PARENT_TRANSFORM GST_BASE_TRANSFORM_CLASS (gst_cl_resize_parent_class)

static GstClvShape
get_shape (const GstVideoInfo *info)
{
  return (GstClvShape){ info->width, info->height, MAX (info->par_n, 1),
    info->par_d };
}

/* Fills params from the properties, and returns where the picture goes. */
static GstVideoRectangle
take_settings (GstClResize *self)
{
  const GstVideoInfo *in = &GST_CLV_BASE (self)->in_info;
  const GstVideoInfo *out = &GST_CLV_BASE (self)->out_info;
  GstVideoRectangle picture = { 0, 0, out->width, out->height };
  /* Borders split neither chroma samples nor the rows of the two fields. */
  gint align_x = 1 << out->finfo->w_sub[1];
  gint align_y = (GST_VIDEO_INFO_IS_INTERLACED (in) ? 2 : 1)
      << out->finfo->h_sub[1];

  GST_OBJECT_LOCK (self);
  self->source = get_shape (in);
  if (self->add_borders)
    picture = gst_clv_geometry_letterbox (
        self->source, get_shape (out), align_x, align_y);
  self->shown = picture;
  self->params = (ClvResizeParams){ self->method,
    { picture.x, out->width - picture.x - picture.w, picture.y,
        out->height - picture.y - picture.h },
    self->border_color, gst_clv_matrix_from_info (in) };
  GST_OBJECT_UNLOCK (self);
  return picture;
}

static void
gst_cl_resize_prepare (GstClvFilter *filter, gboolean interlaced)
{
  GST_CL_RESIZE (filter)->fields = interlaced;
  filter->picture = take_settings (GST_CL_RESIZE (filter));
}

static gboolean
gst_cl_resize_filter (GstClvFilter *filter, GstBuffer *buffer,
    const ClvFrame *in, const ClvFrame *out, GError **error)
{
  GstClResize *self = GST_CL_RESIZE (filter);
  ClvResizeParams params = self->params;
  ClvBorders *borders = &params.borders;

  /* Between borders the picture has an even height; the frame need not. */
  if (self->fields && borders->bottom > 0) {
    borders->top /= 2;
    borders->bottom = out->height - borders->top - filter->picture.h / 2;
  }
  clv_resize_run (self->resize, &params, in, out);
  return TRUE;
}

static ClvFootprint
gst_cl_resize_footprint (GstClvBase *base)
{
  ClvFrame in = gst_clv_frame_from_info (&base->in_info, NULL);
  ClvFrame out = gst_clv_frame_from_info (&base->out_info, NULL);

  take_settings (GST_CL_RESIZE (base));
  return clv_resize_footprint (&GST_CL_RESIZE (base)->params, &in, &out);
}

static void
gst_cl_resize_open (GstClvBase *base, ClvQueue *queue)
{
  GST_CL_RESIZE (base)->resize = clv_resize_new (queue);
}

static void
gst_cl_resize_close (GstClvBase *base)
{
  g_clear_pointer (&GST_CL_RESIZE (base)->resize, clv_resize_free);
}

static GstCaps *
gst_cl_resize_transform_caps (
    GstClvFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  gint width, height;

  g_object_get (filter, "width", &width, "height", &height, NULL);
  return gst_clv_scale_caps_transform (caps, direction, width, height);
}

static GstCaps *
gst_cl_resize_fixate_caps (GstClvFilter *filter, GstPadDirection direction,
    GstCaps *caps, GstCaps *othercaps)
{
  gint width, height;

  g_object_get (filter, "width", &width, "height", &height, NULL);
  return gst_clv_scale_caps_fixate (caps, othercaps, direction, width, height);
}

/* Caps that differ only in leaving square pixels unsaid pass through too. */
static gboolean
gst_cl_resize_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  GstClvBase *base = GST_CLV_BASE (trans);

  if (!PARENT_TRANSFORM->set_caps (trans, in, out))
    return FALSE;
  gst_base_transform_set_passthrough (trans,
      !gst_clv_caps_is_dmabuf (in) &&
          gst_video_info_is_equal (&base->in_info, &base->out_info));
  return TRUE;
}

/* Takes the pointer's position back into the input. */
static gboolean
gst_cl_resize_src_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClResize *self = GST_CL_RESIZE (trans);
  gdouble x, y;

  if (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION ||
      !gst_structure_get (gst_event_get_structure (event), "pointer_x",
          G_TYPE_DOUBLE, &x, "pointer_y", G_TYPE_DOUBLE, &y, NULL))
    return PARENT_TRANSFORM->src_event (trans, event);

  GST_OBJECT_LOCK (self);
  if (self->shown.w > 0) {
    x = (x - self->shown.x) * self->source.width / self->shown.w;
    y = (y - self->shown.y) * self->source.height / self->shown.h;
  }
  GST_OBJECT_UNLOCK (self);

  event = gst_event_make_writable (event);
  gst_structure_set (gst_event_writable_structure (event), "pointer_x",
      G_TYPE_DOUBLE, x, "pointer_y", G_TYPE_DOUBLE, y, NULL);
  return PARENT_TRANSFORM->src_event (trans, event);
}

static void
gst_cl_resize_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClResize *self = GST_CL_RESIZE (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_METHOD)
    self->method = g_value_get_enum (value);
  else if (id == PROP_WIDTH)
    self->width = g_value_get_int (value);
  else if (id == PROP_HEIGHT)
    self->height = g_value_get_int (value);
  else if (id == PROP_ADD_BORDERS)
    self->add_borders = g_value_get_boolean (value);
  else if (id == PROP_BORDER_COLOR)
    self->border_color = g_value_get_uint (value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);

  if (id == PROP_WIDTH || id == PROP_HEIGHT)
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
}

static void
gst_cl_resize_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClResize *self = GST_CL_RESIZE (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_METHOD)
    g_value_set_enum (value, self->method);
  else if (id == PROP_WIDTH)
    g_value_set_int (value, self->width);
  else if (id == PROP_HEIGHT)
    g_value_set_int (value, self->height);
  else if (id == PROP_ADD_BORDERS)
    g_value_set_boolean (value, self->add_borders);
  else if (id == PROP_BORDER_COLOR)
    g_value_set_uint (value, self->border_color);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
install_properties (GObjectClass *object_class)
{
  static const GEnumValue methods[] = {
    { CLV_RESIZE_NEAREST, "The nearest pixel", "nearest" },
    { CLV_RESIZE_LINEAR, "Between the four nearest pixels", "linear" },
    { CLV_RESIZE_AREA, "The mean of the pixels covered", "area" },
    { CLV_RESIZE_CUBIC, "Catmull-Rom, widened when shrinking", "cubic" },
    { CLV_RESIZE_LANCZOS, "Three lobes, widened when shrinking", "lanczos" },
    { CLV_RESIZE_NEAREST, "videoscale's name for nearest",
        "nearest-neighbour" },
    { CLV_RESIZE_LINEAR, "videoscale's name for linear", "bilinear" },
    { 0 },
  };
  GType method_type = gst_clv_register_enum ("GstClResizeMethod", methods);

  g_object_class_install_property (object_class, PROP_METHOD,
      g_param_spec_enum ("method", "Method",
          "The filter (area, cubic and lanczos shrink without aliasing)",
          method_type, DEFAULT_METHOD, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_WIDTH,
      g_param_spec_int ("width", "Width",
          "Output width (0 = from the height and the picture's shape, or from "
          "the caps)",
          0, CLV_MAX_SIDE, 0, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_HEIGHT,
      g_param_spec_int ("height", "Height",
          "Output height (0 = from the width and the picture's shape, or from "
          "the caps)",
          0, CLV_MAX_SIDE, 0, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_ADD_BORDERS,
      g_param_spec_boolean ("add-borders", "Add borders",
          "Letterbox instead of stretching when the output has another shape",
          DEFAULT_ADD_BORDERS, GST_CLV_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_BORDER_COLOR,
      g_param_spec_uint ("border-color", "Border colour",
          "The colour of the borders, as 0xAARRGGBB", 0, G_MAXUINT32,
          DEFAULT_BORDER_COLOR, GST_CLV_PARAM_LIVE));
}

static void
gst_cl_resize_class_init (GstClResizeClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  object_class->set_property = gst_cl_resize_set_property;
  object_class->get_property = gst_cl_resize_get_property;
  GST_BASE_TRANSFORM_CLASS (klass)->set_caps = gst_cl_resize_set_caps;
  GST_BASE_TRANSFORM_CLASS (klass)->src_event = gst_cl_resize_src_event;
  GST_DEBUG_CATEGORY_INIT (base_class->debug, "clresize", 0, "OpenCL scaler");
  base_class->open = gst_cl_resize_open;
  base_class->close = gst_cl_resize_close;
  base_class->footprint = gst_cl_resize_footprint;
  filter_class->add_resize_meta = TRUE;
  filter_class->transform_caps = gst_cl_resize_transform_caps;
  filter_class->fixate_caps = gst_cl_resize_fixate_caps;
  filter_class->prepare = gst_cl_resize_prepare;
  filter_class->filter = gst_cl_resize_filter;

  install_properties (object_class);
  gst_clv_filter_class_add_pads (filter_class, TRUE);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL video scaler", "Filter/Converter/Video/Scaler",
      "Resizes and letterboxes video, and converts YUV to RGB on the way",
      GST_CLV_AUTHOR);
}

static void
gst_cl_resize_init (GstClResize *self)
{
  self->method = DEFAULT_METHOD;
  self->add_borders = DEFAULT_ADD_BORDERS;
  self->border_color = DEFAULT_BORDER_COLOR;
}
