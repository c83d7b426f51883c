/* SPDX-License-Identifier: MIT */
/* The paths themselves are tested in tests/algorithms, on made-up tracks. */
#include "camera.h"

#include <math.h>

#define WIDTH 192
#define HEIGHT 144
#define N_FRAMES 24
/* No pixel of the scene is darker, so a border would show. */
#define DARKEST 64

static View
view_at (int t)
{
  return (View){ 3 * sin (1.1 * t), 2 * sin (1.7 * t), 0.008 * sin (1.4 * t) };
}

static Texture *
scene_texture_new (void)
{
  Texture *texture = texture_new (128, 128, 2, test_seed ());

  for (int i = 0; i < 128 * 128; i++)
    texture->values[i] = DARKEST + 8 + texture->values[i] * 0.7F;
  return texture;
}

static void
draw (Picture *picture, View view)
{
  g_autofree Texture *texture = scene_texture_new ();

  scene_draw (picture, texture, view);
}

static void
push_view (GstHarness *h, View view)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", WIDTH, HEIGHT);

  draw (picture, view);
  ck_assert_int_eq (harness_push (h, picture), GST_FLOW_OK);
}

static void
push_shaky (GstHarness *h, int first, int end)
{
  for (int t = first; t < end; t++)
    push_view (h, view_at (t));
}

/* How far @b is from the middle of its neighbours, in levels on average. */
static double
mean_jitter (const Picture *a, const Picture *b, const Picture *c)
{
  int width = a->frame.width, count = width * a->frame.height;
  double sum = 0;

  for (int i = 0; i < count; i++) {
    int x = i % width, y = i / width;

    sum += fabs ((picture_get (a, 0, x, y) + picture_get (c, 0, x, y)) / 2.0 -
        picture_get (b, 0, x, y));
  }
  return sum / count;
}

/* Pulls @count frames from frame @first on, and returns their worst jitter. */
static double
pull_frames (GstHarness *h, int first, int count)
{
  g_autoptr (GPtrArray) all =
      g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  double worst = 0;

  ck_assert_int_eq (gst_harness_buffers_in_queue (h), count);
  for (int t = 0; t < count; t++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
    Picture *picture = harness_picture (h, buffer);
    int width = picture->frame.width;

    ck_assert_uint_eq (
        GST_BUFFER_PTS (buffer), (first + t) * HARNESS_FRAME_TIME);
    for (int i = 0; i < width * picture->frame.height; i++)
      g_assert_cmpint (
          picture_get (picture, 0, i % width, i / width), >=, DARKEST);
    g_ptr_array_add (all, picture);
    if (t >= 2)
      worst = MAX (
          worst, mean_jitter (all->pdata[t - 2], all->pdata[t - 1], picture));
  }
  return worst;
}

static const char *const lines[] = { "clstabilize",
  "clstabilize mode=tripod lookahead=0",
  "clstabilize width=96 height=96 method=cubic",
  "clfast threshold=8 ! cllktracker ! clstabilize" };

GST_START_TEST (test_steadies)
{
  g_autoptr (GstHarness) h = harness_new ("%s", lines[__i__]);

  push_shaky (h, 0, N_FRAMES);
  gst_harness_push_event (h, gst_event_new_eos ());
  g_assert_cmpfloat (pull_frames (h, 0, N_FRAMES), <, 1.5);
}
GST_END_TEST;

/* A strong barrel lens, whose focal length is the frame's width. */
#define LENS "intrinsics=\"<192,192,95.5,71.5>\" distortion=\"<-0.25>\""

/* Draws the scene through that lens. */
static void
push_distorted (GstHarness *h, View view)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", WIDTH, HEIGHT);
  g_autofree Texture *texture = scene_texture_new ();

  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    int column = i % WIDTH, row = i / WIDTH;
    double x = column - 95.5, y = row - 71.5, scale = 1;

    for (int k = 0; k < 20; k++)
      scale =
          1 / (1 - 0.25 * scale * scale * (x * x + y * y) / (WIDTH * WIDTH));
    picture_set (picture, 0, column, row,
        (int) lround (texture_sample (
            texture, scale * x - view.dx, scale * y - view.dy)));
  }
  ck_assert_int_eq (harness_push (h, picture), GST_FLOW_OK);
}

/* Through a lens the edges move less than the middle, which no homography can
 * undo. `whole` would have a black border. */
GST_START_TEST (test_lens)
{
  static const char *const views[] = { "same", "inside", "whole" };
  g_autoptr (GstHarness) h = harness_new (
      "clstabilize mode=tripod lookahead=0 view=%s " LENS, views[__i__]);

  for (int t = 0; t < 8; t++)
    push_distorted (h, view_at (t));
  g_assert_cmpfloat (pull_frames (h, 0, 8), <, 1.5);
}
GST_END_TEST;

/* Their tracks say that nothing is known, so the shake stays. */
GST_START_TEST (test_uses_given_tracks)
{
  g_autoptr (GstHarness) h =
      harness_new ("cllktracker ! clstabilize lookahead=0");

  push_shaky (h, 0, 4);
  g_assert_cmpfloat (pull_frames (h, 0, 4), >, 10);
}
GST_END_TEST;

GST_START_TEST (test_still_camera_stays_still)
{
  g_autoptr (GstHarness) h = harness_new ("clstabilize lookahead=3");

  for (int t = 0; t < 10; t++)
    push_view (h, (View){ 0 });
  g_assert_cmpfloat (pull_frames (h, 0, 7), <, 0.01);
}
GST_END_TEST;

/* From a pan to another place, where the camera is still. */
GST_START_TEST (test_starts_again_at_a_cut)
{
  g_autoptr (GstHarness) h = harness_new ("clstabilize lookahead=8");

  for (int t = 0; t < 10; t++)
    push_view (h, (View){ 3 * t });
  for (int t = 0; t < 8; t++)
    push_view (h, (View){ 60, 70, 2 });
  pull_frames (h, 0, 10);
  gst_harness_push_event (h, gst_event_new_eos ());
  g_assert_cmpfloat (pull_frames (h, 10, 8), <, 0.01);
}
GST_END_TEST;

GST_START_TEST (test_no_border_in_wild_shake)
{
  g_autoptr (GstHarness) h =
      harness_new ("clstabilize lookahead=%d crop=0.02", 4 * __i__);

  for (int t = 0; t < 12; t++)
    push_view (
        h, (View){ 9 * sin (1.1 * t), 8 * cos (1.3 * t), 0.04 * sin (t) });
  pull_frames (h, 0, 12 - 4 * __i__);
}
GST_END_TEST;

GST_START_TEST (test_latency_and_flush)
{
  g_autoptr (GstHarness) h = harness_new ("clstabilize");
  g_autoptr (GstHarness) fresh = harness_new ("clstabilize lookahead=2");

  push_shaky (h, 0, 16);
  pull_frames (h, 0, 1);
  ck_assert_uint_eq (gst_harness_query_latency (h), 15 * HARNESS_FRAME_TIME);

  g_object_set (harness_element (h, "clstabilize"), "lookahead", 2, NULL);
  push_shaky (h, 16, 17);
  pull_frames (h, 1, 14);
  ck_assert_uint_eq (gst_harness_query_latency (h), 2 * HARNESS_FRAME_TIME);

  /* Nothing from before a flush comes out, or changes what does. */
  harness_flush (h);
  push_shaky (h, 30, 33);
  push_shaky (fresh, 30, 33);
  ck_assert_int_eq (gst_harness_buffers_in_queue (h), 1);

  g_autoptr (GstBuffer) a = gst_harness_pull (h);
  g_autoptr (GstBuffer) b = gst_harness_pull (fresh);
  g_autoptr (Picture) after = harness_picture (h, a);
  g_autoptr (Picture) expected = harness_picture (fresh, b);

  ck_assert_int_eq (picture_max_difference (after, expected), 0);
}
GST_END_TEST;

/* A box round one place of the scene stays where it is, as the picture does. */
GST_START_TEST (test_metas_follow)
{
  g_autoptr (GstHarness) h =
      harness_new ("clfast ! cltvl1flow preset=fast ! clstabilize mode=tripod "
                   "lookahead=2 crop=0.2");
  g_autoptr (Picture) picture = picture_new ("GRAY8", WIDTH, HEIGHT);

  for (int t = 0; t < 6; t++) {
    draw (picture, (View){ 2 * t, -t });

    GstBuffer *buffer = harness_buffer (picture);

    gst_buffer_add_video_region_of_interest_meta (
        buffer, "face", 76 + 2 * t, 56 - t, 40, 32);
    harness_push_buffer (h, picture, buffer);
  }
  for (int t = 0; t < 4; t++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
    GstVideoRegionOfInterestMeta *box =
        gst_buffer_get_video_region_of_interest_meta_id (buffer, 0);
    double x, y;

    ck_assert (box->x == 71 && box->y == 52 && box->w == 50 && box->h == 40);
    gst_clv_buffer_point_to_source (buffer, 95.5, 71.5, &x, &y);
    g_assert_cmpfloat (hypot (x - 95.5 - 2 * t, y - 71.5 + t), <, 0.1);
    ck_assert (gst_clv_buffer_get_keypoints_meta (buffer));
    ck_assert (!gst_clv_buffer_get_flow_meta (buffer));
  }
}
GST_END_TEST;

/* The camera would block if a buffer were kept. */
GST_START_TEST (test_camera_with_two_buffers)
{
  g_autoptr (Picture) picture = camera_picture ("NV12", WIDTH, HEIGHT, 64);
  g_autoptr (Camera) camera = camera_new (picture, CAMERA_ONE_FD, 2);
  g_autoptr (GstHarness) h = harness_new ("clstabilize");

  for (int t = 0; t < N_FRAMES; t++) {
    draw (picture, view_at (t));
    ck_assert_int_eq (
        harness_push_buffer (h, picture, camera_capture (camera, picture)),
        GST_FLOW_OK);
  }
  g_assert_cmpfloat (pull_frames (h, 0, N_FRAMES - 15), <, 1.5);
}
GST_END_TEST;

GST_START_TEST (test_lookahead_that_cannot_fit)
{
  g_autoptr (GstHarness) h = harness_new ("clstabilize lookahead=120");

  gst_harness_set_src_caps_str (
      h, "video/x-raw,format=RGBA,width=16384,height=16384,framerate=30/1");
  harness_assert_message (
      h, GST_MESSAGE_ERROR, "120 frames of 1073741824 bytes");
}
GST_END_TEST;

static Suite *
clstabilize_suite (void)
{
  Suite *suite = suite_create ("clstabilize");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_loop_test (tcase, test_steadies, 0, G_N_ELEMENTS (lines));
  tcase_add_loop_test (tcase, test_lens, 0, 3);
  tcase_add_test (tcase, test_uses_given_tracks);
  tcase_add_test (tcase, test_still_camera_stays_still);
  tcase_add_test (tcase, test_starts_again_at_a_cut);
  tcase_add_loop_test (tcase, test_no_border_in_wild_shake, 0, 2);
  tcase_add_test (tcase, test_latency_and_flush);
  tcase_add_test (tcase, test_metas_follow);
  tcase_add_test (tcase, test_camera_with_two_buffers);
  tcase_add_test (tcase, test_lookahead_that_cannot_fit);
  return suite;
}

GST_CHECK_MAIN (clstabilize);
