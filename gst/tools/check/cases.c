/* SPDX-License-Identifier: MIT */
#include "cases.h"

#include <string.h>

#define FORMAT(name) GST_VIDEO_FORMAT_##name

#define CORNERS "clfast"
#define FEW_CORNERS "clfast max-keypoints=20"
#define FLOW "cltvl1flow preset=fast"
#define LENS "intrinsics=<900,900,170,90> distortion=<-0.2,0.05>"
#define ALL_RESULTS CORNERS " ! cllktracker ! " FLOW

/* Interpolation misses the scene's sharpest peaks by nearly this many levels,
 * and the nearest pixel of a doubled frame its steepest slopes by the second.
 * The third leaves room for a filter that smooths or sharpens. */
#define INTERPOLATED 10
#define NEAREST 17
#define FILTERED 32
/* In pixels. */
#define TRACKED 0.2
#define FLOWED 0.4
#define BOXED 2
#define OUTLINED 5

/* An element's rows take it through each of its kernels, and through the
 * formats of cameras and decoders so that those are in the cache afterwards. */
/* clang-format off */
static const CheckCase cases[] = {
  { "clresize", "width=640 height=640", NULL, FORMAT (NV12), FORMAT (RGB), check_judge_scene, INTERPOLATED },
  { "clresize", "width=200", .judge = check_judge_scene, INTERPOLATED },
  { "clresize", "width=200", NULL, FORMAT (I420), .judge = check_judge_scene, INTERPOLATED },
  { "clresize", "width=200", NULL, FORMAT (YUY2), .judge = check_judge_scene, INTERPOLATED },
  { "clresize", "width=200", NULL, FORMAT (RGBA), .judge = check_judge_scene, INTERPOLATED },
  { "clresize", "width=666 method=nearest", .judge = check_judge_scene, NEAREST },
  { "clresize", "width=200 method=area", .judge = check_judge_scene, INTERPOLATED },
  { "clresize", "width=400 method=cubic", .judge = check_judge_scene, INTERPOLATED },
  { "clresize", "width=400 method=lanczos", .judge = check_judge_scene, INTERPOLATED },

  { "clwarp", LENS, .judge = check_judge_scene, INTERPOLATED },
  { "clwarp", LENS " method=cubic view=whole", NULL, FORMAT (I420), .judge = check_judge_scene, INTERPOLATED },
  { "clwarp", "video-direction=90r", NULL, FORMAT (YUY2), .judge = check_judge_scene, INTERPOLATED },

  { "clbilateral", "", .judge = check_judge_bilateral, 1.5 },
  { "clbilateral", "", NULL, FORMAT (YUY2), .judge = check_judge_bilateral, 1.5 },
  { "clbilateral", "diameter=7", .judge = check_judge_wide_bilateral, 1.5 },
  { "clbilateral", "", NULL, FORMAT (RGBA), .judge = check_judge_bilateral, 1.5 },

  { "clfast", "", .judge = check_judge_results },
  { "clfast", "max-keypoints=50", NULL, FORMAT (YUY2), .judge = check_judge_results },

  { "cllktracker", "", CORNERS, .judge = check_judge_results, TRACKED },
  { "cllktracker", "max-tracks=100", CORNERS, .judge = check_judge_results, TRACKED },
  { "cllktracker", "max-tracks=100 method=classic", CORNERS, FORMAT (RGBA), .judge = check_judge_results, TRACKED },

  { "clcameramotion", "", CORNERS " ! cllktracker", .judge = check_judge_results, TRACKED, .on_host = TRUE },

  { "clstabilize", "", .judge = check_judge_scene, INTERPOLATED },
  { "clstabilize", "mode=tripod lookahead=0 crop=0.2", .judge = check_judge_steady, INTERPOLATED },

  { "cltvl1flow", "preset=fast", .judge = check_judge_results, FLOWED },
  { "cltvl1flow", "preset=balanced", .judge = check_judge_results, FLOWED },
  { "cltvl1flow", "preset=accurate downscale=2", .judge = check_judge_results, FLOWED },
  { "cltvl1flow", "preset=classic downscale=2", .judge = check_judge_results, FLOWED },

  { "clmotiondetect", "", .judge = check_judge_detected, OUTLINED, .has_intruder = TRUE },
  { "clboxtracker", "", .judge = check_judge_followed, BOXED, .has_box = TRUE },

  { "cloverlay", "keypoints=false", FEW_CORNERS " ! cllktracker max-tracks=20", .judge = check_judge_marks },
  { "cloverlay", "", FEW_CORNERS, FORMAT (I420), .judge = check_judge_marks },
  { "cloverlay", "flow-range=3", FLOW, .judge = check_judge_tint, 8 },
  { "cloverlay", "flow=arrows", FLOW, .judge = check_judge_drawing },

  { "clkeypointenc", "", CORNERS, .judge = check_judge_json },
  { "clflowenc", "", FLOW, .judge = check_judge_flo, FLOWED },
  { "clmaskenc", "", "clmotiondetect", .judge = check_judge_mask, OUTLINED, .has_intruder = TRUE },
};
/* clang-format on */

/* An element without a row is held to what is true of its class. */
static CheckCase
make_case (const gchar *element)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (element);
  const gchar *klass =
      gst_element_factory_get_metadata (factory, GST_ELEMENT_METADATA_KLASS);
  CheckCase made = { element, "", ALL_RESULTS };

  if (strstr (klass, "Analyzer")) {
    made.judge = check_judge_results;
    made.tolerance = FLOWED;
  } else if (strstr (klass, "Filter")) {
    made.judge = check_judge_scene;
    made.tolerance = FILTERED;
  }
  return made;
}

GArray *
check_list_cases (const gchar *element)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (CheckCase));

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    if (g_str_equal (cases[i].element, element))
      g_array_append_val (list, cases[i]);
  }
  if (list->len == 0) {
    CheckCase made = make_case (element);

    g_array_append_val (list, made);
  }
  return list;
}

static gint
find_first_row (const gchar *element)
{
  guint row = 0;

  while (
      row < G_N_ELEMENTS (cases) && !g_str_equal (cases[row].element, element))
    row++;
  return (gint) row;
}

static gint
compare_elements (gconstpointer a, gconstpointer b)
{
  const gchar *first = *(gchar **) a, *second = *(gchar **) b;
  gint order = find_first_row (first) - find_first_row (second);

  return order != 0 ? order : strcmp (first, second);
}

GPtrArray *
check_list_elements (void)
{
  GList *features =
      gst_registry_get_feature_list_by_plugin (gst_registry_get (), "clvision");
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (GList *link = features; link; link = link->next) {
    if (GST_IS_ELEMENT_FACTORY (link->data))
      g_ptr_array_add (names, gst_object_get_name (link->data));
  }
  gst_plugin_feature_list_free (features);
  g_ptr_array_sort (names, compare_elements);
  return names;
}
