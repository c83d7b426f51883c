/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clwarp
 * @title: clwarp
 *
 * Resamples video once through a lens, a turn and a matrix, in that order, on
 * an OpenCL device. Points and boxes in metas follow the picture, and a
 * #GstClvResizeMeta leads back to the input.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc num-buffers=30 ! \
 *   clwarp intrinsics="<250,250,160,120>" distortion="<-0.3,0.1>" ! fakesink
 * ]|
 *
 * Since: 1.1
 */
#include "gstclvlens.h"
#include "gstclvorientation.h"

#include "cl/warp/warp.h"
#include "gst/base/gstclvfilter.h"
#include "gst/base/gstclvgeometry.h"
#include "gst/base/gstclvscalecaps.h"

#include <math.h>

typedef struct
{
  GstClvLensSettings lens;
  GstVideoOrientationMethod direction;
  GBytes *matrix;
  guint border_color;
} Settings;

G_DECLARE_FINAL_TYPE (GstClWarp, gst_cl_warp, GST, CL_WARP, GstClvFilter)

/* Only the streaming thread uses these. */
struct _GstClWarp
{
  GstClvFilter parent;
  GstClvLens lens;
  GstClvOrientation tags;
  /* What camera-matrix says. All zeros for no camera. */
  ClvTransform camera_matrix;
};

G_DEFINE_TYPE_WITH_CODE (GstClWarp, gst_cl_warp, GST_TYPE_CLV_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL));

#define PARENT_TRANSFORM GST_BASE_TRANSFORM_CLASS (gst_cl_warp_parent_class)

static GstClvShape
turn_shape (GstClvShape shape, GstVideoOrientationMethod turn)
{
  if (!gst_clv_turn_swaps_sides (turn))
    return shape;
  return (GstClvShape){ shape.height, shape.width, shape.par_d, shape.par_n };
}

/* Scales the turned view to the output, keeping its shape: between borders, or
 * if @fill with two sides cut off. Sets *@covers if no border is left. */
static ClvTransform
fit_view (
    GstClvShape view, const GstVideoInfo *out, gboolean fill, gboolean *covers)
{
  GstVideoRectangle box =
      gst_clv_geometry_letterbox (view, gst_clv_shape_from_info (out),
          1 << out->finfo->w_sub[1], 1 << out->finfo->h_sub[1]);
  gdouble zoom =
      MAX ((gdouble) out->width / box.w, (gdouble) out->height / box.h);

  *covers = fill || zoom == 1;
  if (!fill)
    return clv_transform_fit (
        view.width, view.height, box.x, box.y, box.w, box.h);
  return clv_transform_fit (view.width, view.height,
      (out->width - zoom * box.w) / 2, (out->height - zoom * box.h) / 2,
      zoom * box.w, zoom * box.h);
}

static void
publish_camera_matrix (GstClWarp *self, ClvTransform matrix)
{
  g_auto (GValue) list = G_VALUE_INIT;
  gboolean changed = FALSE;

  for (gint i = 0; i < 9; i++)
    changed |= matrix.m[i] != self->camera_matrix.m[i];
  if (!changed)
    return;

  self->camera_matrix = matrix;
  g_value_init (&list, GST_TYPE_ARRAY);
  for (gint i = 0; i < 9 && self->lens.lens.model != CLV_LENS_NONE; i++) {
    GValue number = G_VALUE_INIT;

    g_value_set_double (g_value_init (&number, G_TYPE_DOUBLE), matrix.m[i]);
    gst_value_array_append_and_take_value (&list, &number);
  }
  gst_clv_element_publish (self, "camera-matrix", &list);
}

static void
gst_cl_warp_render (GstClvFrame *frame)
{
  GstClWarp *self = GST_CL_WARP (frame->element);
  const Settings *settings = frame->settings;
  GstVideoOrientationMethod turn =
      gst_clv_orientation_resolve (&self->tags, settings->direction);
  GstClvShape view = gst_clv_shape_from_info (frame->in_info);
  gboolean inside = settings->lens.view == CLV_VIEW_INSIDE, covers = FALSE;
  ClvTransform turned = gst_clv_turn_get_matrix (turn, view.width, view.height);
  ClvTransform placed = settings->matrix
      ? *(const ClvTransform *) g_bytes_get_data (settings->matrix, NULL)
      : fit_view (turn_shape (view, turn), frame->out_info, inside, &covers);
  ClvTransform to_output = clv_transform_then (&turned, &placed);

  gst_clv_lens_update (&self->lens, &settings->lens, frame);

  const ClvLens *lens = &self->lens.lens;
  ClvWarpParams params = {
    .geometry = { *lens, clv_transform_invert (&to_output) },
    .method = settings->lens.method,
    /* Where no border can show, none may tint the outermost pixels. */
    .repeat_edges = covers && (inside || lens->model == CLV_LENS_NONE),
    .border_color = settings->border_color,
    .matrix = gst_clv_matrix_from_info (frame->in_info),
  };

  clv_warp_run (frame->algorithm, &params, &frame->in, &frame->out);
  frame->mapping = clv_warp_geometry_get_mapping (&params.geometry);
  publish_camera_matrix (
      self, clv_transform_then (&lens->projection, &to_output));
}

static GstVideoOrientationMethod
get_direction (gpointer self)
{
  GstVideoOrientationMethod direction;

  g_object_get (self, "video-direction", &direction, NULL);
  return direction;
}

static GstVideoOrientationMethod
get_turn (gpointer self)
{
  return gst_clv_orientation_resolve (
      &GST_CL_WARP (self)->tags, get_direction (self));
}

/* The size is chosen as if the input had come already turned. */
static GstCaps *
gst_cl_warp_fixate_caps (GstClvFilter *filter, GstPadDirection direction,
    GstCaps *caps, GstCaps *othercaps)
{
  GstClvShape shape = turn_shape (
      gst_clv_shape_from_structure (gst_caps_get_structure (caps, 0)),
      get_turn (filter));
  GstVideoInfo info;
  /* This spells out the colorimetry, which unsaid follows from the height. */
  g_autoptr (GstCaps) turned = gst_video_info_from_caps (&info, caps)
      ? gst_video_info_to_caps (&info)
      : gst_caps_copy (caps);

  gst_caps_set_simple (turned, "width", G_TYPE_INT, shape.width, "height",
      G_TYPE_INT, shape.height, "pixel-aspect-ratio", GST_TYPE_FRACTION,
      shape.par_n, shape.par_d, NULL);
  return gst_clv_scaler_fixate_caps (filter, direction, turned, othercaps);
}

static gboolean
gst_cl_warp_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstVideoOrientationMethod before = get_turn (trans);

  gst_clv_orientation_watch (&GST_CL_WARP (trans)->tags, event);
  if (get_turn (trans) != before)
    gst_base_transform_reconfigure_src (trans);
  /* Or else a player would turn the picture a second time. */
  if (get_direction (trans) == GST_VIDEO_ORIENTATION_AUTO)
    event = gst_clv_orientation_reset_tag (event);
  return PARENT_TRANSFORM->sink_event (trans, event);
}

static gboolean
gst_cl_warp_start (GstBaseTransform *trans)
{
  GstClWarp *self = GST_CL_WARP (trans);

  self->tags = (GstClvOrientation){ 0 };
  return gst_clv_lens_start (&self->lens, self, offsetof (Settings, lens)) &&
      PARENT_TRANSFORM->start (trans);
}

static gboolean
parse_matrix (const GValue *value, gpointer field, GError **error)
{
  g_autoptr (GBytes) numbers = NULL;

  if (!gst_clv_parse_numbers (value, "matrix", 9, 9, &numbers, error))
    return FALSE;
  for (gint i = 0; numbers && i < 9; i++) {
    if (!isfinite (
            clv_transform_invert (g_bytes_get_data (numbers, NULL)).m[i])) {
      g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
          "The matrix has no inverse. Give nine numbers, row by row.");
      return FALSE;
    }
  }
  *(GBytes **) field = g_steal_pointer (&numbers);
  return TRUE;
}

static void
add_properties (gpointer klass)
{
  const GstClvProperty properties[] = {
    { g_param_spec_enum ("video-direction", "Video direction",
          "A quarter turn or a flip (auto = as the orientation tag says)",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_IDENTITY,
          GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (direction), .renegotiates = TRUE },
    { gst_clv_param_spec_numbers ("matrix", "Matrix",
          "Nine numbers by rows, from the corrected and turned input to the "
          "output (empty = scale it to the output)",
          GST_CLV_PARAM_PLAYING),
        GST_CLV_SETTING (matrix), parse_matrix, .must_parse = TRUE },
    { g_param_spec_uint ("border-color", "Border colour",
          "The colour around the picture, as 0xAARRGGBB", 0, G_MAXUINT32,
          0xff000000, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (border_color) },
    { gst_clv_param_spec_numbers ("camera-matrix", "Camera matrix",
        "The output's camera matrix by rows (empty until a frame has come "
        "through a lens)",
        G_PARAM_READABLE | G_PARAM_STATIC_STRINGS) },
    { NULL },
  };

  gst_clv_lens_add_properties (
      klass, sizeof (Settings), offsetof (Settings, lens), CLV_VIEW_SAME);
  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
}

static void
gst_cl_warp_class_init (GstClWarpClass *klass)
{
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);

  GST_BASE_TRANSFORM_CLASS (klass)->start = gst_cl_warp_start;
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cl_warp_sink_event;
  GST_CLV_BASE_CLASS_SET_ALGORITHM (base_class, clv_warp);
  base_class->render = gst_cl_warp_render;
  base_class->adds_resize_meta = TRUE;
  GST_CLV_FILTER_CLASS (klass)->transform_caps = gst_clv_scaler_transform_caps;
  GST_CLV_FILTER_CLASS (klass)->fixate_caps = gst_cl_warp_fixate_caps;
  add_properties (klass);
  gst_clv_element_class_describe (klass, "clwarp", "OpenCL video warp",
      "Filter/Effect/Converter/Video",
      "Corrects a lens, turns, and applies a matrix, in one resampling");
}

static void
gst_cl_warp_init (GstClWarp *self)
{
}
