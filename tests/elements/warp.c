/* SPDX-License-Identifier: MIT */
#include "harness.h"

#include "tests/reference/warp.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#define WIDTH 96
#define HEIGHT 64
#define LENS "intrinsics=\"<80,80,47.5,31.5>\" distortion=\"<-0.25,0.05>\""
/* The same, calibrated at twice the size. */
#define FILE_TEXT(distortion) \
  "<opencv_storage><dim>192 128</dim><K>160 160 95.5 63.5</K>" \
  "<D>" distortion "</D></opencv_storage>"

static const ClvCamera camera = { CLV_LENS_PINHOLE, WIDTH, HEIGHT,
  { { 80, 0, 47.5, 0, 80, 31.5, 0, 0, 1 } }, { -0.25, 0.05 },
  { { 1, 0, 0, 0, 1, 0, 0, 0, 1 } },
  { { 80, 0, 47.5, 0, 80, 31.5, 0, 0, 1 } } };

/* Smooth, and nowhere near black. */
static Picture *
waves (const char *format, int width, int height)
{
  Picture *picture = picture_new (format, width, height);

  for (int c = 0; c < picture->frame.format->n_components; c++) {
    for (int y = 0; y < picture_rows (picture, c); y++) {
      for (int x = 0; x < picture_columns (picture, c); x++)
        picture_set (picture, c, x, y,
            (int) (150 + 45 * sin (x / 5.0 + c) + 45 * cos (y / 4.0)));
    }
  }
  return picture;
}

static ClvWarpParams
lens_params (ClvView view)
{
  ClvWarpParams params = { .geometry.to_view = CLV_TRANSFORM_IDENTITY,
    .method = CLV_WARP_LINEAR,
    .border_color = 0xff000000,
    .matrix = { 0.299, 0.114, TRUE } };

  clv_lens_init (&params.geometry.lens, &camera, view, WIDTH, HEIGHT, NULL);
  return params;
}

static void
assert_warped (GstHarness *h, const Picture *in, ClvWarpParams params,
    int width, int height)
{
  g_autoptr (Picture) out = harness_filter (h, in);

  g_assert_cmpint (out->frame.width, ==, width);
  g_assert_cmpint (out->frame.height, ==, height);
  for (int c = 0; c < in->frame.format->n_components; c++) {
    for (int y = 0; y < picture_rows (out, c); y++) {
      for (int x = 0; x < picture_columns (out, c); x++) {
        double at[2];

        reference_warp_locate (&params.geometry, in, out, c, x, y, at);
        g_assert_cmpfloat_with_epsilon (picture_get (out, c, x, y),
            reference_warp_sample (&params, in, c, at), 1.6);
      }
    }
  }
}

static void
set (GstHarness *h, const char *name, const char *value)
{
  gst_util_set_object_arg (
      G_OBJECT (harness_element (h, "clwarp")), name, value);
}

static char *
write_file (const char *text)
{
  char *path;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return path;
}

GST_START_TEST (test_lens_turn_matrix)
{
  g_autoptr (GstHarness) h =
      harness_new ("clwarp border-color=0xffff8000 " LENS);
  g_autoptr (Picture) in = waves ("I420", WIDTH, HEIGHT);
  ClvWarpParams params = lens_params (CLV_VIEW_WHOLE);
  g_auto (GValue) matrix = G_VALUE_INIT;

  params.border_color = 0xffff8000;
  params.matrix.full_range = FALSE;
  set (h, "view", "whole");
  assert_warped (h, in, params, WIDTH, HEIGHT);

  /* (x, y) turns to (63 - y, x), which is then doubled and shifted. */
  params.geometry.lens = lens_params (CLV_VIEW_SAME).geometry.lens;
  params.geometry.to_view = clv_transform_invert (
      &(ClvTransform){ { 0, -2, 116, 2, 0, -5.5, 0, 0, 1 } });
  set (h, "view", "same");
  set (h, "video-direction", "90r");
  set (h, "matrix", "<2,0,-10, 0,2,-5.5, 0,0,1>");
  assert_warped (h, in, params, HEIGHT, WIDTH);
  set (h, "width", "40");
  set (h, "height", "30");
  assert_warped (h, in, params, 40, 30);

  const double expected[] = { 0, -160, 53, 160, 0, 89.5, 0, 0, 1 };

  g_object_get_property (
      G_OBJECT (harness_element (h, "clwarp")), "camera-matrix", &matrix);
  for (guint i = 0; i < 9; i++)
    g_assert_cmpfloat_with_epsilon (
        g_value_get_double (gst_value_array_get_value (&matrix, i)),
        expected[i], 1e-9);
}
GST_END_TEST;

static int
darkest (const Picture *picture)
{
  int least = 255;

  for (int y = 0; y < picture->frame.height; y++) {
    for (int x = 0; x < picture->frame.width; x++)
      least = MIN (least, picture_get (picture, 0, x, y));
  }
  return least;
}

GST_START_TEST (test_borders)
{
  static const struct
  {
    const char *properties;
    gboolean border;
  } cases[] = { { "width=288", FALSE }, { "width=100 height=100", TRUE },
    { "width=100 height=100 view=inside", FALSE }, { LENS " view=whole", TRUE },
    { LENS " view=inside width=300 height=100", FALSE },
    { "intrinsics=\"<80,80,40,30>\" distortion=\"<0.3>\" view=inside", FALSE },
    { "intrinsics=\"<80,80,40,30>\" distortion=\"<0.3>\"", TRUE } };
  g_autoptr (Picture) in = waves ("GRAY8", WIDTH, HEIGHT);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = harness_new ("clwarp %s", cases[i].properties);
    g_autoptr (Picture) out = harness_filter (h, in);

    if (cases[i].border)
      g_assert_cmpint (darkest (out), ==, 0);
    else
      g_assert_cmpint (darkest (out), >=, darkest (in));
  }
}
GST_END_TEST;

static void
push_orientation (GstHarness *h, const char *name)
{
  gst_harness_push_event (h,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, name, NULL)));
}

GST_START_TEST (test_turns_as_videoflip)
{
  static const char *const turns[][2] = { { "90r", "rotate-90" },
    { "180", "rotate-180" }, { "90l", "rotate-270" },
    { "horiz", "flip-rotate-0" }, { "ul-lr", "flip-rotate-90" },
    { "vert", "flip-rotate-180" }, { "identity", "rotate-0" },
    { "ur-ll", "flip-rotate-270" } };
  g_autoptr (GstHarness) h = harness_new ("clwarp");
  g_autoptr (GstHarness) tagged = harness_new ("clwarp video-direction=auto");
  g_autoptr (Picture) in = picture_new_random ("I420", 45, 31);
  g_autoptr (Picture) packed = picture_new ("I420", 45, 31);

  picture_copy_pixels (packed, in);
  picture_free (harness_filter (tagged, in));
  for (guint i = 0; i < G_N_ELEMENTS (turns); i++) {
    g_autoptr (GstHarness) stock =
        harness_new ("videoflip video-direction=%s", turns[i][0]);
    g_autoptr (Picture) expected = harness_filter (stock, packed);

    set (h, "video-direction", turns[i][0]);
    push_orientation (tagged, turns[i][1]);
    for (int n = 0; n < 2; n++) {
      g_autoptr (Picture) out = harness_filter (n ? tagged : h, in);

      g_assert_cmpint (out->frame.width, ==, expected->frame.width);
      g_assert_cmpint (picture_max_difference (out, expected), ==, 0);
    }
  }

  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (tagged->sinkpad, GST_EVENT_TAG, 0);
  GstTagList *tags;
  const char *name;

  gst_event_parse_tag (event, &tags);
  gst_tag_list_peek_string_index (tags, GST_TAG_IMAGE_ORIENTATION, 0, &name);
  g_assert_cmpstr (name, ==, "rotate-0");

  /* The tag ends with its stream. */
  gst_harness_push_event (tagged, gst_event_new_stream_start ("next"));

  g_autoptr (Picture) next = harness_filter (tagged, in);
  g_assert_cmpint (picture_max_difference (next, in), ==, 0);
}
GST_END_TEST;

/* Unsaid, the colorimetry would go from BT.601 to BT.709 with the height. */
GST_START_TEST (test_turn_keeps_shape_and_colours)
{
  g_autoptr (GstHarness) h = harness_new ("clwarp video-direction=90l");
  g_autoptr (Picture) in = waves ("I420", 720, 16);
  g_autoptr (GstCaps) caps = harness_caps (in);
  GstVideoInfo info;

  gst_caps_set_simple (
      caps, "pixel-aspect-ratio", GST_TYPE_FRACTION, 4, 3, NULL);
  gst_harness_set_src_caps (h, g_steal_pointer (&caps));
  picture_free (harness_filter (h, in));
  caps = gst_pad_get_current_caps (h->sinkpad);
  g_assert_true (gst_video_info_from_caps (&info, caps));
  g_assert_cmpint (info.height, ==, 720);
  g_assert_cmpint (4 * info.par_n, ==, 3 * info.par_d);
  g_assert_cmpint (info.colorimetry.matrix, ==, GST_VIDEO_COLOR_MATRIX_BT601);
}
GST_END_TEST;

GST_START_TEST (test_metas_follow)
{
  g_autoptr (GstHarness) plain = harness_new ("clfast");
  g_autoptr (GstHarness) h = harness_new ("clfast ! clwarp view=whole " LENS);
  g_autoptr (Picture) in = picture_new_random ("GRAY8", WIDTH, HEIGHT);
  g_autoptr (GstBuffer) before = harness_process (plain, in);
  GstBuffer *buffer = harness_buffer (in);
  ClvLens lens = lens_params (CLV_VIEW_WHOLE).geometry.lens;
  guint count, moved_count;

  gst_buffer_add_video_region_of_interest_meta (
      buffer, "all", 0, 0, WIDTH, HEIGHT);

  g_autoptr (GstBuffer) after = harness_process_buffer (h, in, buffer);
  g_autofree GstClvKeypoint *points =
      gst_clv_buffer_get_keypoints (before, &count, NULL);
  g_autofree GstClvKeypoint *moved =
      gst_clv_buffer_get_keypoints (after, &moved_count, NULL);

  g_assert_cmpuint (count, >, 20);
  g_assert_cmpuint (moved_count, ==, count);
  for (guint i = 0; i < count; i++) {
    double p[2] = { points[i].x, points[i].y }, x, y;

    clv_lens_undistort (&lens, p);
    g_assert_cmpfloat (hypot (moved[i].x - p[0], moved[i].y - p[1]), <, 1e-3);
    gst_clv_buffer_point_to_source (after, moved[i].x, moved[i].y, &x, &y);
    g_assert_cmpfloat (hypot (x - points[i].x, y - points[i].y), <, 1e-3);
  }
  g_assert_cmpuint (
      gst_buffer_get_video_region_of_interest_meta_id (after, 0)->w, ==, WIDTH);
}
GST_END_TEST;

GST_START_TEST (test_bad_settings_at_start)
{
  static const char *const cases[][2] = {
    { "calibration=/nonexistent.yaml", "/nonexistent.yaml" },
    { "intrinsics=\"<1,2,3>\"", "takes 4 numbers" },
    { "intrinsics=\"<0,2,3,4>\"", "above 0" },
    { "intrinsics=\"<1,2,3,four>\"", "Item 4" },
    { "distortion=\"<0.1>\"", "without intrinsics" },
    { "intrinsics=\"<1,2,3,4>\" distortion=\"<1,2,3,4,5>\" lens=fisheye",
        "four" },
    { "matrix=\"<1,2,3,2,4,6,0,0,1>\"", "no inverse" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *launch =
        g_strdup_printf ("videotestsrc ! clwarp %s ! fakesink", cases[i][0]);
    g_autofree char *message = harness_fail_to_start (launch);

    fail_unless (strstr (message, cases[i][1]), "%s", message);
  }
}
GST_END_TEST;

GST_START_TEST (test_file_while_playing)
{
  g_autofree char *good = write_file (FILE_TEXT ("-0.25 0.05 0 0 0"));
  g_autofree char *bad = write_file (FILE_TEXT ("nan 0 0 0 0"));
  g_autofree char *ambiguous = write_file (FILE_TEXT ("0 0 0 0"));
  g_autoptr (GstHarness) h = harness_new ("clwarp calibration=%s", good);
  g_autoptr (Picture) in = waves ("GRAY8", WIDTH, HEIGHT);
  g_autoptr (Picture) square = waves ("GRAY8", HEIGHT, HEIGHT);
  ClvWarpParams params = lens_params (CLV_VIEW_SAME);

  assert_warped (h, in, params, WIDTH, HEIGHT);
  for (int i = 0; i < 2; i++) {
    set (h, "calibration", i ? ambiguous : bad);
    assert_warped (h, in, params, WIDTH, HEIGHT);
    assert_warped (h, in, params, WIDTH, HEIGHT);
    harness_assert_message (h, GST_MESSAGE_WARNING, i ? "lens=" : "finite");
  }

  set (h, "lens", "pinhole");
  params.geometry.lens = (ClvLens){ CLV_LENS_NONE };
  assert_warped (h, in, params, WIDTH, HEIGHT);

  g_assert_cmpint (harness_push (h, square), ==, GST_FLOW_ERROR);
  harness_assert_message (
      h, GST_MESSAGE_ERROR, "192x128, and the video, at 64x64");
  g_remove (good);
  g_remove (bad);
  g_remove (ambiguous);
}
GST_END_TEST;

static Suite *
warp_suite (void)
{
  Suite *suite = suite_create ("warp");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_test (tcase, test_lens_turn_matrix);
  tcase_add_test (tcase, test_borders);
  tcase_add_test (tcase, test_turns_as_videoflip);
  tcase_add_test (tcase, test_turn_keeps_shape_and_colours);
  tcase_add_test (tcase, test_metas_follow);
  tcase_add_test (tcase, test_bad_settings_at_start);
  tcase_add_test (tcase, test_file_while_playing);
  return suite;
}

GST_CHECK_MAIN (warp);
