/* SPDX-License-Identifier: MIT */
#include "gstclvlens.h"

#include "gstclvcalibration.h"

#include <math.h>
#include <string.h>

/* With a spec for its elements, GStreamer 1.18 would turn "<1,2>" into zeros,
 * because those are not doubles. */
GParamSpec *
gst_clv_param_spec_numbers (
    const gchar *name, const gchar *nick, const gchar *blurb, GParamFlags flags)
{
  return gst_param_spec_array (name, nick, blurb, NULL, flags);
}

gboolean
gst_clv_parse_numbers (const GValue *value, const gchar *name, guint least,
    guint most, GBytes **numbers, GError **error)
{
  guint count = gst_value_array_get_size (value);
  g_autofree gdouble *values = g_new (gdouble, count);

  if (count > 0 && (count < least || count > most)) {
    g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
        "The %s property takes %s%u numbers, and was given %u.", name,
        least < most ? "up to " : "", most, count);
    return FALSE;
  }
  for (guint i = 0; i < count; i++) {
    g_auto (GValue) number = G_VALUE_INIT;

    g_value_init (&number, G_TYPE_DOUBLE);
    if (!g_value_transform (gst_value_array_get_value (value, i), &number) ||
        !isfinite (values[i] = g_value_get_double (&number))) {
      g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
          "Item %u of the %s property is not a finite number. Write the list "
          "like \"<1.5,-2,3e-4>\".",
          i + 1, name);
      return FALSE;
    }
  }
  *numbers = count > 0 ? g_bytes_new (values, count * sizeof *values) : NULL;
  return TRUE;
}

static gboolean
parse_calibration (const GValue *value, gpointer field, GError **error)
{
  const gchar *path = g_value_get_string (value);

  return !path || !*path ||
      (*(GBytes **) field = clv_calibration_load (path, error)) != NULL;
}

static gboolean
parse_camera (const GValue *value, gpointer field, GError **error)
{
  const gchar *name = g_value_get_string (value);

  if (name && *name)
    *(GBytes **) field = g_bytes_new (name, strlen (name) + 1);
  return TRUE;
}

static gboolean
parse_intrinsics (const GValue *value, gpointer field, GError **error)
{
  return gst_clv_parse_numbers (value, "intrinsics", 4, 4, field, error);
}

static gboolean
parse_distortion (const GValue *value, gpointer field, GError **error)
{
  return gst_clv_parse_numbers (
      value, "distortion", 1, CLV_MAX_COEFFICIENTS, field, error);
}

static gconstpointer
get_data (GBytes *bytes)
{
  return bytes ? g_bytes_get_data (bytes, NULL) : NULL;
}

static gboolean
find_camera (
    const GstClvLensSettings *settings, ClvCamera *camera, GError **error)
{
  const gdouble *k = get_data (settings->intrinsics);
  gsize size =
      settings->distortion ? g_bytes_get_size (settings->distortion) : 0;
  const gchar *fault = NULL;

  memset (camera, 0, sizeof *camera);
  if (settings->calibration && (k || size > 0))
    fault = "Set either calibration, or intrinsics and distortion, not both.";
  else if (!k && size > 0)
    fault = "The distortion means nothing without intrinsics. Set those to "
            "four numbers, <fx,fy,cx,cy>.";
  else if (settings->model == CLV_LENS_FISHEYE && size > 4 * sizeof (gdouble))
    fault = "A fisheye has four coefficients. Correct distortion or lens.";
  if (fault) {
    g_set_error_literal (error, CLV_ERROR, CLV_ERROR_SETTINGS, fault);
    return FALSE;
  }

  if (settings->calibration)
    return clv_calibration_choose (settings->calibration,
        get_data (settings->camera), settings->model, camera, error);
  if (!k)
    return TRUE;

  camera->model = MAX (settings->model, CLV_LENS_PINHOLE);
  camera->matrix = (ClvTransform){ { k[0], 0, k[2], 0, k[1], k[3], 0, 0, 1 } };
  camera->projection = camera->matrix;
  camera->rectification = CLV_TRANSFORM_IDENTITY;
  if (size > 0)
    memcpy (camera->coefficients, get_data (settings->distortion), size);
  return clv_camera_check (camera, error);
}

gboolean
gst_clv_lens_start (GstClvLens *lens, gpointer element, gsize offset)
{
  gpointer settings = gst_clv_element_copy_settings (element);
  GError *error = NULL;

  *lens = (GstClvLens){ 0 };
  find_camera (G_STRUCT_MEMBER_P (settings, offset), &lens->camera, &error);
  gst_clv_element_free_settings (element, settings);
  if (error)
    gst_clv_post_error (element, error);
  return !error;
}

static gboolean
is_same_camera (const ClvCamera *a, const ClvCamera *b)
{
  gsize start = offsetof (ClvCamera, matrix);

  return a->model == b->model && a->width == b->width &&
      a->height == b->height &&
      memcmp ((const guint8 *) a + start, (const guint8 *) b + start,
          sizeof *a - start) == 0;
}

/* Returns whether it has changed the lens. */
static gboolean
fit (GstClvLens *lens, const ClvCamera *camera, ClvView view,
    const GstVideoInfo *info, GError **error)
{
  if ((info->width == lens->width && info->height == lens->height &&
          view == lens->view && is_same_camera (camera, &lens->camera)) ||
      !clv_lens_init (
          &lens->lens, camera, view, info->width, info->height, error))
    return FALSE;

  lens->camera = *camera;
  lens->view = view;
  lens->width = info->width;
  lens->height = info->height;
  return TRUE;
}

gboolean
gst_clv_lens_update (
    GstClvLens *lens, const GstClvLensSettings *settings, GstClvFrame *frame)
{
  const GstVideoInfo *info = frame->in_info;
  GError *error = NULL, *second = NULL;
  ClvCamera camera;
  gboolean changed = find_camera (settings, &camera, &error) &&
      fit (lens, &camera, settings->view, info, &error);

  if (!error) {
    lens->warning = 0;
    return changed;
  }

  camera = lens->camera;
  if (lens->width > 0)
    changed = fit (lens, &camera, settings->view, info, &second);
  if (lens->width == 0 || second) {
    /* Frames of the right shape may yet come, so the queue stays usable. */
    error->code = CLV_ERROR_BAD_FRAME;
    clv_queue_fail (frame->queue, g_steal_pointer (&error));
  } else if (lens->warning != g_str_hash (error->message)) {
    lens->warning = g_str_hash (error->message);
    g_prefix_error (&error, "The lens was not changed: ");
    gst_clv_post_warning (frame->element, g_steal_pointer (&error));
  }
  g_clear_error (&error);
  g_clear_error (&second);
  return changed;
}

static const GEnumValue models[] = {
  { CLV_LENS_NONE, "As the calibration says; without one, pinhole", "none" },
  { CLV_LENS_PINHOLE, "OpenCV's model, with up to 14 coefficients", "pinhole" },
  { CLV_LENS_FISHEYE, "The equidistant model, with 4 coefficients", "fisheye" },
  { 0 },
};

static const GEnumValue views[] = {
  { CLV_VIEW_SAME, "The camera's matrix, or the file's projection", "same" },
  { CLV_VIEW_INSIDE, "Show no border", "inside" },
  { CLV_VIEW_WHOLE, "Lose no pixel", "whole" },
  { 0 },
};

static const GEnumValue methods[] = {
  { CLV_WARP_LINEAR, "Between the four nearest pixels", "linear" },
  { CLV_WARP_CUBIC, "Catmull-Rom, over the sixteen nearest", "cubic" },
  { 0 },
};

#define LENS_SETTING(member) \
  offset + offsetof (GstClvLensSettings, member), \
      sizeof (((GstClvLensSettings *) NULL)->member)

static void
add_camera_properties (
    gpointer klass, gsize settings_size, gsize offset, GType model_type)
{
  const GstClvProperty properties[] = {
    { g_param_spec_string ("calibration", "Calibration",
          "A calibration file of OpenCV, ROS, Kalibr or EuRoC", NULL,
          GST_CLV_PARAM_PLAYING),
        LENS_SETTING (calibration), parse_calibration, .must_parse = TRUE },
    { g_param_spec_string ("camera", "Camera",
          "Which of the file's cameras, by name or by number from 0 (NULL = "
          "the first)",
          NULL, GST_CLV_PARAM_PLAYING),
        LENS_SETTING (camera), parse_camera },
    { gst_clv_param_spec_numbers ("intrinsics", "Intrinsics",
          "Without a file, the camera as <fx,fy,cx,cy> in input pixels",
          GST_CLV_PARAM_PLAYING),
        LENS_SETTING (intrinsics), parse_intrinsics, .must_parse = TRUE },
    { gst_clv_param_spec_numbers ("distortion", "Distortion",
          "Without a file, OpenCV's coefficients, such as <k1,k2,p1,p2,k3>",
          GST_CLV_PARAM_PLAYING),
        LENS_SETTING (distortion), parse_distortion, .must_parse = TRUE },
    { g_param_spec_enum ("lens", "Lens",
          "The model that the coefficients are of", model_type, CLV_LENS_NONE,
          GST_CLV_PARAM_PLAYING),
        LENS_SETTING (model) },
    { NULL },
  };

  gst_clv_element_class_add_properties (klass, settings_size, properties);
}

void
gst_clv_lens_add_properties (
    gpointer klass, gsize settings_size, gsize offset, ClvView default_view)
{
  /* GObject initialises one class at a time. */
  static GType model_type, view_type, method_type;

  if (!model_type) {
    model_type = gst_clv_register_enum ("GstClvLensModel", models);
    view_type = gst_clv_register_enum ("GstClvView", views);
    method_type = gst_clv_register_enum ("GstClvWarpMethod", methods);
  }

  const GstClvProperty properties[] = {
    { g_param_spec_enum ("view", "View",
          "How much of the corrected picture to show", view_type, default_view,
          GST_CLV_PARAM_PLAYING),
        LENS_SETTING (view) },
    { g_param_spec_enum ("method", "Method",
          "The filter that resamples the picture", method_type, CLV_WARP_LINEAR,
          GST_CLV_PARAM_PLAYING),
        LENS_SETTING (method) },
    { g_param_spec_int ("width", "Width",
          "Output width (0 = from the height and the picture's shape, or from "
          "the caps)",
          0, CLV_MAX_SIDE, 0, GST_CLV_PARAM_LIVE),
        .renegotiates = TRUE },
    { g_param_spec_int ("height", "Height",
          "Output height (0 = from the width and the picture's shape, or from "
          "the caps)",
          0, CLV_MAX_SIDE, 0, GST_CLV_PARAM_LIVE),
        .renegotiates = TRUE },
    { NULL },
  };

  add_camera_properties (klass, settings_size, offset, model_type);
  gst_clv_element_class_add_properties (klass, settings_size, properties);
}
