/* SPDX-License-Identifier: MIT */
#include "harness.h"

#include <math.h>

#define WIDTH 320
#define HEIGHT 240
#define CHAIN \
  "clfast threshold=8 ! cllktracker max-tracks=900 min-distance=5 ! " \
  "clcameramotion"
/* A third of the frame. */
#define OBJECT_WIDTH 184
#define OBJECT_HEIGHT 140

static View
view_at (int t)
{
  return (View){ 2.3 * t, -1.1 * t, 0.004 * t, 0.003 * t };
}

static gboolean
on_object (int t, double x, double y)
{
  return x >= 90 - 3 * t && x < 90 - 3 * t + OBJECT_WIDTH && y >= 40 + 2 * t &&
      y < 40 + 2 * t + OBJECT_HEIGHT;
}

/* A smooth background, behind a sharp object that has most of the corners. */
static Picture *
frame_new (const char *format, int t, guint32 seed)
{
  g_autofree Texture *background = texture_new (256, 256, 3, seed);
  g_autofree Texture *object = texture_new (256, 256, 1, seed + 1);
  Picture *picture =
      scene_picture_new (format, WIDTH, HEIGHT, background, view_at (t));

  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    int x = i % WIDTH, y = i / WIDTH;

    if (on_object (t, x, y))
      picture_set (picture, 0, x, y,
          (int) texture_sample (object, x + 3 * t, y - 2 * t));
  }
  return picture;
}

static GstBuffer *
process (GstHarness *h, int t, guint32 seed)
{
  g_autoptr (Picture) picture = frame_new ("GRAY8", t, seed);

  return harness_process (h, picture);
}

static GstClvCameraStatus
status_of (GstBuffer *buffer)
{
  GstClvCameraMotion motion;

  ck_assert (gst_clv_buffer_get_camera_meta (buffer));
  gst_clv_buffer_get_camera_motion (buffer, &motion);
  for (int i = 0; i < 9 && motion.status != GST_CLV_CAMERA_OK; i++)
    ck_assert (motion.matrix[i] == (i % 4 == 0) && motion.inliers == 0);
  gst_buffer_unref (buffer);
  return motion.status;
}

/* Frame @t is @scale times the size that was tracked. */
static void
check_corners (GstBuffer *buffer, int t, double scale)
{
  const Picture shape = { .frame = { NULL, WIDTH, HEIGHT } };
  const double *m =
      gst_clv_camera_meta_get_motion (gst_clv_buffer_get_camera_meta (buffer))
          ->matrix;

  for (int i = 0; i < 4; i++) {
    double x = i % 2 ? WIDTH - 1 : 0, y = i / 2 ? HEIGHT - 1 : 0;
    double u = (x + 0.5) * scale - 0.5, v = (y + 0.5) * scale - 0.5;
    double w = m[6] * u + m[7] * v + m[8];

    scene_follow (&shape, view_at (t - 1), view_at (t), &x, &y);
    g_assert_cmpfloat (
        hypot (((m[0] * u + m[1] * v + m[2]) / w + 0.5) / scale - 0.5 - x,
            ((m[3] * u + m[4] * v + m[5]) / w + 0.5) / scale - 0.5 - y),
        <, 0.15);
  }
}

static void
check_inliers (GstBuffer *buffer, int t)
{
  guint n_tracks, n_inliers, n_on_object = 0, n_listed = 0;
  g_autofree GstClvTrack *tracks =
      gst_clv_buffer_get_tracks (buffer, &n_tracks, NULL);
  g_autofree guint64 *inliers =
      gst_clv_buffer_get_camera_inliers (buffer, &n_inliers);

  for (guint i = 0; i < n_tracks; i++) {
    n_on_object += on_object (t, tracks[i].x, tracks[i].y);
    if (n_listed < n_inliers && inliers[n_listed] == tracks[i].id) {
      ck_assert_int_eq (tracks[i].status, GST_CLV_TRACK_TRACKED);
      ck_assert (tracks[i].x > tracks[i].prev_x);
      n_listed++;
    }
  }
  ck_assert_int_gt (n_on_object, n_tracks / 2);
  ck_assert_int_gt (n_inliers, 40);
  ck_assert_int_eq (n_listed, n_inliers);
}

GST_START_TEST (test_finds_the_background)
{
  g_autoptr (GstHarness) h = harness_new (CHAIN);

  ck_assert_int_eq (
      status_of (process (h, 0, test_seed ())), GST_CLV_CAMERA_UNKNOWN);
  for (int t = 1; t < 5; t++) {
    g_autoptr (GstBuffer) buffer = process (h, t, test_seed ());
    GstClockTime previous_pts, pts;

    check_corners (buffer, t, 1);
    check_inliers (buffer, t);
    gst_clv_camera_meta_get_times (
        gst_clv_buffer_get_camera_meta (buffer), &previous_pts, &pts);
    ck_assert (pts == GST_BUFFER_PTS (buffer) &&
        previous_pts == pts - HARNESS_FRAME_TIME);
  }
}
GST_END_TEST;

GST_START_TEST (test_follows_a_resize)
{
  g_autoptr (GstHarness) h =
      harness_new (CHAIN " ! clresize width=%d", WIDTH / 2);

  gst_buffer_unref (process (h, 0, test_seed ()));

  g_autoptr (GstBuffer) buffer = process (h, 1, test_seed ());

  check_corners (buffer, 1, 0.5);
}
GST_END_TEST;

GST_START_TEST (test_statuses)
{
  g_autoptr (GstHarness) h = harness_new (CHAIN);
  g_autoptr (Picture) black = picture_new ("GRAY8", WIDTH, HEIGHT);

  ck_assert_int_eq (status_of (process (h, 0, 1)), GST_CLV_CAMERA_UNKNOWN);
  ck_assert_int_eq (status_of (process (h, 0, 5)), GST_CLV_CAMERA_CUT);
  ck_assert_int_eq (status_of (process (h, 1, 5)), GST_CLV_CAMERA_OK);
  harness_flush (h);
  ck_assert_int_eq (status_of (process (h, 2, 5)), GST_CLV_CAMERA_UNKNOWN);
  ck_assert_int_eq (
      status_of (harness_process (h, black)), GST_CLV_CAMERA_UNKNOWN);
  ck_assert_int_eq (status_of (process (h, 3, 5)), GST_CLV_CAMERA_UNKNOWN);
  ck_assert (!harness_pop_message (h, GST_MESSAGE_WARNING));
}
GST_END_TEST;

GST_START_TEST (test_warns_once_without_tracks)
{
  g_autoptr (GstHarness) h = harness_new ("clcameramotion");

  for (int t = 0; t < 2; t++)
    ck_assert_int_eq (status_of (process (h, t, 1)), GST_CLV_CAMERA_UNKNOWN);
  harness_assert_message (h, GST_MESSAGE_WARNING, "cllktracker");
}
GST_END_TEST;

/* The picture is grey, so all colour is the overlay's. */
GST_START_TEST (test_overlay)
{
  g_autoptr (GstHarness) h =
      harness_new (CHAIN " ! cloverlay keypoints=false trail-length=0");
  g_autoptr (Picture) first = frame_new ("Y444", 0, 1);
  g_autoptr (Picture) second = frame_new ("Y444", 1, 1);
  int blue[2] = { 0 }, orange[2] = { 0 };
  double x = WIDTH / 4.0, y = HEIGHT / 4.0;

  picture_free (harness_filter (h, first));

  g_autoptr (Picture) out = harness_filter (h, second);

  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    int red = picture_get (out, 2, i % WIDTH, i / WIDTH) - 128, row = i / WIDTH;

    blue[on_object (1, i % WIDTH, row)] += red < -40;
    orange[on_object (1, i % WIDTH, row)] += red > 50;
  }
  ck_assert_int_gt (blue[FALSE], 5 * blue[TRUE] + 100);
  ck_assert_int_gt (orange[TRUE], 5 * orange[FALSE] + 100);

  /* The yellow box's top left corner has moved four times as far. */
  scene_follow (out, view_at (0), view_at (1), &x, &y);
  ck_assert_int_lt (picture_get (out, 1, (int) lround (4 * x - 0.75 * WIDTH),
                        (int) lround (4 * y - 0.75 * HEIGHT)),
      70);
}
GST_END_TEST;

static Suite *
clcameramotion_suite (void)
{
  Suite *suite = suite_create ("clcameramotion");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_test (tcase, test_finds_the_background);
  tcase_add_test (tcase, test_follows_a_resize);
  tcase_add_test (tcase, test_statuses);
  tcase_add_test (tcase, test_warns_once_without_tracks);
  tcase_add_test (tcase, test_overlay);
  return suite;
}

GST_CHECK_MAIN (clcameramotion);
