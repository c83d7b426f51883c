/* SPDX-License-Identifier: MIT */
#include "recipe.h"

#include "registry.h"

#include <string.h>

/* A sink that waited in PAUSED for the others would block the allocation query
 * that follows a change of caps, with stock elements too. */
#define SINK "fakesink async=false"

/* videocrop refuses NV16, and videoscale fails on a tiny YUY2. */
#define SAFE_FORMATS \
  "videoconvert dither=none ! video/x-raw,format={GRAY8,NV12,I420,RGB,BGRA}"

#define PICK(array) ((array)[test_random_int (0, G_N_ELEMENTS (array) - 1)])

static const char *
pick_format (gboolean few)
{
  static const char *const common[] = { "GRAY8", "NV12" };
  static const char *const all[] = { "GRAY8", "NV12", "NV21", "NV16", "I420",
    "YV12", "Y42B", "Y444", "YUY2", "UYVY", "RGB", "BGR", "RGBA", "BGRA",
    "ARGB", "ABGR", "RGBx", "BGRx", "xRGB", "xBGR" };

  return few && test_random_int (0, 9) ? PICK (common) : PICK (all);
}

static int
pick_side (void)
{
  return test_random_int (0, 4) ? test_random_int (24, 90)
                                : test_random_int (1, 4);
}

/* Given one row, videoconvert reads memory that it has not written. Given two,
 * it puts some of the previous frame into 4:2:0. */
static int
pick_height (void)
{
  int side = pick_side ();

  return MAX (side, 3);
}

static void
append_stock (GString *line, gboolean few_formats)
{
  guint id = line->len;

  switch (test_random_int (0, 6)) {
    case 0:
      g_string_append (line, "queue");
      break;
    case 1:
      g_string_append_printf (line,
          "tee name=t%u ! queue ! identity ! clfast ! " SINK " t%u. ! queue",
          id, id);
      break;
    case 2:
      g_string_append_printf (line,
          "videoconvert dither=none ! video/x-raw,format=%s",
          pick_format (few_formats));
      break;
    case 3:
    case 4:
      /* Large enough to crop, and even: videoscale reads its rows' padding. */
      g_string_append_printf (line,
          SAFE_FORMATS " ! videoscale add-borders=false ! video/x-raw,width=%d",
          2 * test_random_int (8, 40));
      g_string_append_printf (line, ",height=%d%s", 2 * test_random_int (8, 40),
          id % 2 ? " ! videocrop left=2 top=4 right=4" : "");
      break;
    case 5:
      g_string_append (line, "videorate");
      break;
    default:
      g_string_append (line, "identity");
      break;
  }
}

/* Any element of the registry, sometimes with keypoints or tracks to work on.
 */
static void
append_ours (GString *line)
{
  static const char *const before[] = { "", "", "", "clfast ! ",
    "clfast ! cllktracker ! " };
  const char *name = registry_name (
      test_random_int (0, registry_count_device_elements () - 1));
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_make (name, NULL));
  GObjectClass *klass = G_OBJECT_GET_CLASS (element);

  g_string_append_printf (line, "%s%s", PICK (before), name);
  if (g_object_class_find_property (klass, "lookahead"))
    g_string_append_printf (line, " lookahead=%d", test_random_int (0, 3));
  if (g_object_class_find_property (klass, "width")) {
    int width = pick_side ();

    g_string_append_printf (
        line, " width=%d height=%d ! videoconvert", width, pick_height ());
  }
}

/* Whether every row starts at a multiple of 4 bytes. */
static gboolean
is_aligned (const Picture *picture)
{
  for (int p = 0; p < picture->frame.format->n_planes; p++) {
    const ClvPlane *plane = &picture->frame.planes[p];

    if (plane->offset % 4 || plane->stride % 4)
      return FALSE;
  }
  return TRUE;
}

Recipe *
recipe_new (gboolean few_formats)
{
  Recipe *recipe = g_new (Recipe, 1);
  GString *line =
      g_string_new ("appsrc name=src format=time stream-type=seekable");

  for (int i = test_random_int (3, 9); i > 0; i--) {
    g_string_append (line, " ! ");
    if (test_random_int (0, 9) < 4)
      append_stock (line, few_formats);
    else
      append_ours (line);
  }
  g_string_append (line, " ! " SINK);
  recipe->launch = g_string_free (line, FALSE);

  for (int i = 0; i < RECIPE_N_SHAPES; i++) {
    const char *format = pick_format (few_formats);
    int width = pick_side ();
    int height = pick_height ();
    Picture *shape = picture_new_random (format, width, height);

    /* videoconvert takes rows to be aligned, and crashes on some that are not.
     */
    if (strstr (recipe->launch, "videoconvert") && !is_aligned (shape)) {
      picture_free (shape);
      shape = picture_new (format, width, height);
    }
    recipe->shapes[i] = shape;
  }
  return recipe;
}

void
recipe_free (Recipe *recipe)
{
  for (int i = 0; i < RECIPE_N_SHAPES; i++)
    picture_free (recipe->shapes[i]);
  g_free (recipe->launch);
  g_free (recipe);
}

static const char *
factory_name (GstElement *element)
{
  return GST_OBJECT_NAME (gst_element_get_factory (element));
}

gboolean
recipe_is_ours (GstElement *element)
{
  return g_str_has_prefix (factory_name (element), "cl");
}

void
recipe_change_properties (GstElement *element, guint choice)
{
  static const struct
  {
    const char *element, *name, *values[3];
  } properties[] = {
    { "clresize", "method", { "linear", "area", "lanczos" } },
    { "clresize", "add-borders", { "true", "false", "true" } },
    { "clwarp", "video-direction", { "identity", "90r", "horiz" } },
    { "clwarp", "intrinsics", { "<>", "<40,40,20,20>", "<9,9,50,0>" } },
    { "clwarp", "lens", { "none", "fisheye", "fisheye" } },
    { "clwarp", "view", { "same", "inside", "whole" } },
    { "clmotiondetect", "camera-motion", { "auto", "none", "auto" } },
    { "clmotiondetect", "zones",
        { "z", "z, a=<0,0,1,0,1,1>", "z, b=<0,0,0,1,1,1>" } },
    { "clbilateral", "diameter", { "1", "5", "13" } },
    { "clbilateral", "sigma-color", { "1", "25", "500" } },
    { "clfast", "threshold", { "1", "20", "254" } },
    { "clfast", "max-keypoints", { "1", "50", "0" } },
    { "cllktracker", "max-tracks", { "1", "30", "500" } },
    { "cllktracker", "levels", { "1", "2", "4" } },
    { "cllktracker", "min-distance", { "0", "3", "10" } },
    { "cltvl1flow", "preset", { "fast", "balanced", "classic" } },
    { "cltvl1flow", "downscale", { "1", "2", "8" } },
    { "cltvl1flow", "confidence", { "true", "false", "true" } },
    { "cltvl1flow", "warm-start", { "true", "false", "true" } },
    { "clcameramotion", "model", { "translation", "affine", "homography" } },
    { "clstabilize", "mode", { "follow", "tripod", "follow" } },
    { "clstabilize", "crop", { "0.01", "0.1", "0.5" } },
    { "cloverlay", "flow", { "color", "arrows", "none" } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (properties); i++) {
    if (g_str_equal (properties[i].element, factory_name (element))) {
      gst_util_set_object_arg (G_OBJECT (element), properties[i].name,
          properties[i].values[choice % 3]);
      choice /= 3;
    }
  }
}
