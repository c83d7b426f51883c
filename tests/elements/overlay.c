/* SPDX-License-Identifier: MIT */
#include "harness.h"

#include <math.h>

#define WIDTH 160
#define HEIGHT 120
#define BACKGROUND 60

/* A dot that fades outwards, with one keypoint at its centre. */
static Picture *
dot_new (int centre_x, int centre_y)
{
  Picture *picture = picture_new ("GRAY8", WIDTH, HEIGHT);

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      double distance = hypot (x - centre_x, y - centre_y);

      picture_set (picture, 0, x, y,
          BACKGROUND + (int) (190 * exp (-distance * distance / 8)));
    }
  }
  return picture;
}

/* Of the pixels that differ. Empty if none does. */
static GstVideoRectangle
changed_box (const Picture *a, const Picture *b)
{
  int left = G_MAXINT, top = G_MAXINT, right = -1, bottom = -1;

  for (int y = 0; y < a->frame.height; y++) {
    for (int x = 0; x < a->frame.width; x++) {
      if (picture_get (a, 0, x, y) != picture_get (b, 0, x, y)) {
        left = MIN (left, x);
        top = MIN (top, y);
        right = MAX (right, x);
        bottom = y;
      }
    }
  }
  if (right < 0)
    return (GstVideoRectangle){ 0 };
  return (GstVideoRectangle){ left, top, right + 1 - left, bottom + 1 - top };
}

static GstVideoRectangle
draw_dot (GstHarness *h, int x, int y)
{
  g_autoptr (Picture) in = dot_new (x, y);
  g_autoptr (Picture) out = harness_filter (h, in);

  return changed_box (in, out);
}

GST_START_TEST (test_copies_frames_without_results)
{
  g_autoptr (GstHarness) h = harness_new ("cloverlay");

  for (const ClvFormat *format = clv_formats; format->name; format++) {
    if (!format->common)
      continue;

    g_autoptr (Picture) in = picture_new_random (format->name, 37, 9);
    g_autoptr (Picture) out = harness_filter (h, in);

    ck_assert_ptr_eq (out->frame.format, format);
    ck_assert_int_eq (picture_max_difference (in, out), 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_keypoints)
{
  g_autoptr (GstHarness) h = harness_new ("clfast ! cloverlay");
  GstElement *overlay = harness_element (h, "cloverlay");
  GstVideoRectangle small = draw_dot (h, 50, 40);

  ck_assert_int_eq (small.x + small.w / 2, 50);
  ck_assert_int_eq (small.y + small.h / 2, 40);

  g_object_set (overlay, "mark-size", 4.0, NULL);
  ck_assert_int_gt (draw_dot (h, 50, 40).w, 2 * small.w);

  g_object_set (overlay, "keypoints", FALSE, NULL);
  ck_assert_int_eq (draw_dot (h, 50, 40).w, 0);
}
GST_END_TEST;

GST_START_TEST (test_follows_a_resize)
{
  const char *line = "clfast ! clresize width=320 height=320 ! cloverlay %s";
  g_autoptr (GstHarness) drawing = harness_new (line, "");
  g_autoptr (GstHarness) copying = harness_new (line, "keypoints=false");
  g_autoptr (Picture) in = dot_new (50, 40);
  g_autoptr (Picture) drawn = harness_filter (drawing, in);
  g_autoptr (Picture) plain = harness_filter (copying, in);
  GstVideoRectangle box = changed_box (drawn, plain);

  /* Twice the size, below a border of 40 rows. */
  ck_assert_int_eq (box.x + box.w / 2, 101);
  ck_assert_int_eq (box.y + box.h / 2, 121);
}
GST_END_TEST;

GST_START_TEST (test_trails)
{
  g_autoptr (GstHarness) h = harness_new (
      "clfast ! cllktracker ! cloverlay keypoints=false trail-length=5");
  GstElement *overlay = harness_element (h, "cloverlay");

  for (int i = 0; i < 8; i++) {
    GstVideoRectangle box = draw_dot (h, 40 + 4 * i, 60);

    ck_assert_int_le (ABS (box.x + 2 - (40 + 4 * MAX (i - 5, 0))), 2);
    ck_assert_int_le (ABS (box.x + box.w - 3 - (40 + 4 * i)), 1);
  }

  harness_flush (h);
  int width = draw_dot (h, 72, 60).w;
  ck_assert (width > 0 && width < 8);

  g_object_set (overlay, "tracks", FALSE, NULL);
  ck_assert_int_eq (draw_dot (h, 76, 60).w, 0);
}
GST_END_TEST;

/* The second of two frames of a texture that moves to the right. */
static Picture *
draw_motion (const char *format, const char *colorimetry, const char *options)
{
  g_autoptr (GstHarness) h = harness_new ("cltvl1flow ! cloverlay %s", options);
  g_autofree Texture *texture = texture_new (WIDTH, HEIGHT, 2, 1);
  g_autoptr (Picture) in = picture_new (format, WIDTH, HEIGHT);

  harness_set_caps_with (h, in, "colorimetry", colorimetry);
  scene_draw (in, texture, (View){ 0 });
  picture_free (harness_filter (h, in));
  scene_draw (in, texture, (View){ .dx = 3, .dy = 0.1 });
  return harness_filter (h, in);
}

/* Such motion is red, to within a few degrees. */
static void
check_red (const char *format, const char *colorimetry, int a, int b, int c)
{
  g_autoptr (Picture) out =
      draw_motion (format, colorimetry, "flow-range=2 flow-opacity=1");

  ck_assert_int_le (ABS (picture_get (out, 0, 40, 30) - a), 5);
  ck_assert_int_le (ABS (picture_get (out, 1, 40, 30) - b), 5);
  ck_assert_int_le (ABS (picture_get (out, 2, 40, 30) - c), 5);
}

GST_START_TEST (test_flow_follows_the_colorimetry)
{
  check_red ("BGRx", "sRGB", 255, 5, 0);
  check_red ("NV12", "bt601", 84, 89, 238);
  check_red ("I420", "bt709", 66, 101, 238);
  check_red ("YUY2", "1:4:0:0", 79, 83, 253);
}
GST_END_TEST;

GST_START_TEST (test_flow_styles)
{
  g_autoptr (Picture) none = draw_motion ("RGB", "sRGB", "flow=none");
  g_autoptr (Picture) arrows = draw_motion ("RGB", "sRGB", "flow=arrows");
  int tinted = 0;

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      ck_assert (picture_get (none, 0, x, y) == picture_get (none, 2, x, y));
      tinted += picture_get (arrows, 0, x, y) > picture_get (arrows, 2, x, y);
    }
  }
  ck_assert_int_gt (tinted, WIDTH * HEIGHT / 20);
  ck_assert_int_lt (tinted, WIDTH * HEIGHT / 3);
}
GST_END_TEST;

/* The columns that leave the frame are red, and the middle is hardly touched.
 * Without a confidence nothing is, and the element says why. */
GST_START_TEST (test_confidence)
{
  g_autoptr (GstHarness) h = harness_new (
      "cltvl1flow confidence=true ! cloverlay flow=confidence flow-opacity=1");
  g_autofree Texture *texture = texture_new (WIDTH, HEIGHT, 2, 1);
  g_autoptr (Picture) in = picture_new ("RGB", WIDTH, HEIGHT);

  for (int i = 0; i < 4; i++) {
    g_object_set (harness_element (h, "cltvl1flow"), "confidence", i < 2, NULL);
    scene_draw (in, texture, (View){ .dx = 3 * i });
    g_autoptr (Picture) out = harness_filter (h, in);

    if (i != 1) {
      ck_assert_int_eq (picture_max_difference (in, out), 0);
      continue;
    }
    ck_assert_int_eq (picture_get (out, 0, WIDTH - 1, 30), 255);
    ck_assert_int_eq (picture_get (out, 1, WIDTH - 1, 30), 0);
    ck_assert_int_le (
        picture_get (out, 0, 40, 30) - picture_get (out, 1, 40, 30), 10);
  }
  harness_assert_message (h, GST_MESSAGE_WARNING, "confidence=true");
}
GST_END_TEST;

static Suite *
cloverlay_suite (void)
{
  Suite *suite = suite_create ("cloverlay");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_copies_frames_without_results);
  tcase_add_test (tcase, test_keypoints);
  tcase_add_test (tcase, test_follows_a_resize);
  tcase_add_test (tcase, test_trails);
  tcase_add_test (tcase, test_flow_follows_the_colorimetry);
  tcase_add_test (tcase, test_flow_styles);
  tcase_add_test (tcase, test_confidence);
  return suite;
}

GST_CHECK_MAIN (cloverlay);
