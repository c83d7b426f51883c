/* SPDX-License-Identifier: MIT */
#include "harness.h"

#include <math.h>

#define NONE GST_CLOCK_TIME_NONE

/* A camera over a texture, in front of a pipeline with one tracker. */
typedef struct
{
  GstHarness *h;
  GstElement *tracker;
  Texture *texture;
  Picture *picture;
  /* The last frame's. */
  GstClvTrack *tracks;
  guint count;
} Rig;

static Rig
rig_new (const char *format, const char *launch)
{
  GstHarness *h = harness_new ("%s", launch);

  return (Rig){ h, harness_element (h, "cllktracker"),
    texture_new (320, 240, 2, test_seed ()), picture_new (format, 200, 120) };
}

/* Also asserts that every warning was expected. */
static void
rig_clear (Rig *rig)
{
  g_autofree char *warning = harness_pop_message (rig->h, GST_MESSAGE_WARNING);

  ck_assert_msg (!warning, "%s", warning);
  harness_free (rig->h);
  picture_free (rig->picture);
  g_free (rig->texture);
  g_free (rig->tracks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

/* Shows the texture moved to the right by @dx. */
static void
show (Rig *rig, double dx)
{
  scene_draw (rig->picture, rig->texture, (View){ dx });

  g_autoptr (GstBuffer) buffer = harness_process (rig->h, rig->picture);
  g_autoptr (GError) error = NULL;

  ck_assert (gst_clv_buffer_get_tracks_meta (buffer));
  g_free (rig->tracks);
  rig->tracks = gst_clv_buffer_get_tracks (buffer, &rig->count, &error);
  g_assert_no_error (error);
}

static guint
count_status (const Rig *rig, GstClvTrackStatus status)
{
  guint count = 0;

  for (guint i = 0; i < rig->count; i++)
    count += rig->tracks[i].status == status;
  return count;
}

static void
check_track (const Rig *rig, guint index, guint64 id, GstClvTrackStatus status,
    double x, double y)
{
  ck_assert_uint_lt (index, rig->count);
  ck_assert_uint_eq (rig->tracks[index].id, id);
  ck_assert_int_eq (rig->tracks[index].status, status);
  g_assert_cmpfloat_with_epsilon (rig->tracks[index].x, x, 0.05);
  g_assert_cmpfloat_with_epsilon (rig->tracks[index].y, y, 0.05);
}

static guint64
add_point (Rig *rig, GstClockTime pts, double x, double y)
{
  guint64 id;

  g_signal_emit_by_name (rig->tracker, "add-point", pts, x, y, &id);
  return id;
}

static gboolean
set_estimate (Rig *rig, GstClockTime pts, guint64 id, double x, double y)
{
  gboolean taken;

  g_signal_emit_by_name (rig->tracker, "set-estimate", pts, id, x, y, &taken);
  return taken;
}

static gboolean
set_homography (Rig *rig, GstClockTime pts, const double *matrix, gsize count)
{
  g_autoptr (GBytes) bytes = g_bytes_new (matrix, count * sizeof *matrix);
  gboolean taken;

  g_signal_emit_by_name (rig->tracker, "set-homography", pts, bytes, &taken);
  return taken;
}

static void
check_warning (Rig *rig, const char *text)
{
  harness_assert_message (rig->h, GST_MESSAGE_WARNING, text);
}

GST_START_TEST (test_follows_keypoints)
{
  g_auto (Rig) rig = rig_new ("NV12", "clfast ! cllktracker max-tracks=40");

  show (&rig, 0);
  ck_assert_uint_eq (count_status (&rig, GST_CLV_TRACK_NEW), 40);
  show (&rig, 2.5);
  ck_assert_uint_ge (count_status (&rig, GST_CLV_TRACK_TRACKED), 36);
  for (guint i = 0; i < 40; i++) {
    if (rig.tracks[i].status == GST_CLV_TRACK_TRACKED)
      g_assert_cmpfloat_with_epsilon (
          rig.tracks[i].x - rig.tracks[i].prev_x, 2.5, 0.2);
  }

  gst_util_set_object_arg (G_OBJECT (rig.tracker), "method", "classic");
  g_object_set (rig.tracker, "max-tracks", 10, "window-size", 15, NULL);
  show (&rig, 3);
  ck_assert_uint_eq (count_status (&rig, GST_CLV_TRACK_TRACKED), 10);
  ck_assert_uint_ge (count_status (&rig, GST_CLV_TRACK_DROPPED), 25);
}
GST_END_TEST;

GST_START_TEST (test_keypoints_are_scaled)
{
  g_auto (Rig) whole = rig_new ("GRAY8", "clfast ! cllktracker max-tracks=1");
  g_auto (Rig) half = rig_new ("GRAY8",
      "clfast ! videoscale ! video/x-raw,width=100,height=60 ! "
      "cllktracker max-tracks=1");

  show (&whole, 0);
  show (&half, 0);
  check_track (&half, 0, 1, GST_CLV_TRACK_NEW, whole.tracks[0].x / 2 - 0.25,
      whole.tracks[0].y / 2 - 0.25);
}
GST_END_TEST;

GST_START_TEST (test_no_track_spans_a_reset)
{
  g_auto (Rig) rig = rig_new ("GRAY8", "clfast ! cllktracker max-tracks=5");

  for (guint i = 0; i < 4; i++) {
    if (i == 1) {
      harness_flush (rig.h);
    } else if (i > 1) {
      picture_free (rig.picture);
      rig.picture = picture_new (i == 2 ? "GRAY8" : "I420", 160, 100);
    }
    show (&rig, 0);
    ck_assert_uint_eq (rig.count, 5);
    ck_assert_uint_eq (count_status (&rig, GST_CLV_TRACK_NEW), 5);
    ck_assert_uint_eq (rig.tracks[0].id, 5 * i + 1);
  }
}
GST_END_TEST;

GST_START_TEST (test_points_wait_for_their_frame)
{
  g_auto (Rig) rig = rig_new ("GRAY8", "cllktracker");
  guint64 later = add_point (&rig, 2 * HARNESS_FRAME_TIME, 120, 60);
  guint64 next = add_point (&rig, NONE, 50.5, 40);

  ck_assert (next != later && MAX (next, later) < G_GUINT64_CONSTANT (1) << 53);
  show (&rig, 0);
  check_track (&rig, 0, next, GST_CLV_TRACK_NEW, 50.5, 40);
  show (&rig, 1);
  ck_assert_uint_eq (rig.count, 1);
  show (&rig, 2);
  check_track (&rig, 0, next, GST_CLV_TRACK_TRACKED, 52.5, 40);
  check_track (&rig, 1, later, GST_CLV_TRACK_NEW, 120, 60);

  ck_assert_uint_eq (add_point (&rig, 2 * HARNESS_FRAME_TIME, 80, 80), 0);
  check_warning (&rig, "too late");
  ck_assert_uint_ne (add_point (&rig, 3 * HARNESS_FRAME_TIME - 1, 80, 80), 0);
  show (&rig, 3);
  check_warning (&rig, "too late");
  ck_assert_uint_eq (rig.count, 2);

  /* After a seek, any time can come again. */
  harness_flush (rig.h);
  ck_assert_uint_ne (add_point (&rig, 0, 80, 80), 0);
}
GST_END_TEST;

GST_START_TEST (test_bad_points_harm_no_others)
{
  static const double points[] = { 40, 40, NAN, 5, 200, 5, 5, -1, 90, 70 };
  g_auto (Rig) rig = rig_new ("GRAY8", "cllktracker");
  g_autoptr (GBytes) bytes = g_bytes_new (points, sizeof points);
  g_autoptr (GBytes) ragged = g_bytes_new (points, 20);
  g_autoptr (GBytes) result = NULL, nothing = NULL;
  /* The size of the frame is not known yet. */
  guint64 early = add_point (&rig, NONE, 500, 5);

  show (&rig, 0);
  check_warning (&rig, "not inside the frame");
  check_track (&rig, 0, early, GST_CLV_TRACK_LEFT_FRAME, 500, 5);

  g_signal_emit_by_name (rig.tracker, "add-points", NONE, ragged, &nothing);
  check_warning (&rig, "pairs of doubles");
  ck_assert_uint_eq (g_bytes_get_size (nothing), 0);
  g_signal_emit_by_name (rig.tracker, "add-points", NONE, bytes, &result);
  check_warning (&rig, "not inside the frame");

  const guint64 *ids = g_bytes_get_data (result, NULL);

  ck_assert_uint_eq (g_bytes_get_size (result), 5 * sizeof *ids);
  ck_assert_uint_eq (ids[1] | ids[2] | ids[3], 0);
  show (&rig, 0);
  ck_assert_uint_eq (rig.count, 2);
  check_track (&rig, 0, ids[0], GST_CLV_TRACK_NEW, 40, 40);
  check_track (&rig, 1, ids[4], GST_CLV_TRACK_NEW, 90, 70);
}
GST_END_TEST;

GST_START_TEST (test_added_points_outrank_refill)
{
  g_auto (Rig) rig =
      rig_new ("GRAY8", "clfast ! cllktracker max-tracks=3 min-distance=0");

  show (&rig, 0);

  guint64 id = add_point (&rig, NONE, 100, 60);

  show (&rig, 0);
  ck_assert_uint_eq (rig.count, 4);
  ck_assert_int_eq (rig.tracks[2].status, GST_CLV_TRACK_DROPPED);
  check_track (&rig, 3, id, GST_CLV_TRACK_NEW, 100, 60);
}
GST_END_TEST;

GST_START_TEST (test_drop)
{
  g_auto (Rig) rig = rig_new ("GRAY8", "cllktracker");
  guint64 first = add_point (&rig, NONE, 40, 40);
  guint64 second = add_point (&rig, NONE, 80, 40);
  guint64 unborn = add_point (&rig, HARNESS_FRAME_TIME, 120, 40);

  show (&rig, 0);
  g_signal_emit_by_name (rig.tracker, "drop-track", unborn);
  g_signal_emit_by_name (rig.tracker, "drop-track", first);
  g_signal_emit_by_name (rig.tracker, "drop-track", (guint64) 99);
  ck_assert (set_estimate (&rig, NONE, first, 41, 40));
  show (&rig, 1);
  check_track (&rig, 0, first, GST_CLV_TRACK_DROPPED, 40, 40);
  check_track (&rig, 1, second, GST_CLV_TRACK_TRACKED, 81, 40);
  check_track (&rig, 2, unborn, GST_CLV_TRACK_DROPPED, 120, 40);
  show (&rig, 2);
  ck_assert_uint_eq (rig.count, 1);
}
GST_END_TEST;

/* One level reaches a few pixels, so only an estimate finds these motions. */
GST_START_TEST (test_estimates)
{
  static const double shift[] = { -1e60, 0, -3e61, 0, -1e60, 0, 0, 0, -1e60 };
  static const double singular[] = { 1, 2, 3, 2, 4, 6, 0, 0, 1 };
  static const double infinite[] = { 1, 0, INFINITY, 0, 1, 0, 0, 0, 1 };
  g_auto (Rig) rig = rig_new ("GRAY8", "cllktracker levels=1");
  guint64 first = add_point (&rig, NONE, 30, 40);
  guint64 second = add_point (&rig, NONE, 60, 80);

  ck_assert (set_estimate (&rig, 2 * HARNESS_FRAME_TIME, second, 0, 0));
  ck_assert (set_estimate (&rig, 2 * HARNESS_FRAME_TIME, second, 111, 80));
  ck_assert (set_estimate (&rig, 2 * HARNESS_FRAME_TIME, first, 80, 41));
  ck_assert (set_homography (&rig, HARNESS_FRAME_TIME, shift, 9));
  show (&rig, 0);
  show (&rig, 30);
  show (&rig, 50);

  ck_assert (!set_estimate (&rig, NONE, first, NAN, 40));
  check_warning (&rig, "not finite");
  ck_assert (!set_estimate (&rig, 0, first, 5, 5));
  check_warning (&rig, "too late");
  ck_assert (!set_homography (&rig, NONE, singular, 9));
  check_warning (&rig, "singular");
  ck_assert (!set_homography (&rig, NONE, infinite, 9));
  check_warning (&rig, "not finite");
  ck_assert (!set_homography (&rig, NONE, shift, 6));
  check_warning (&rig, "9 doubles");
  show (&rig, 51);
  check_track (&rig, 0, first, GST_CLV_TRACK_TRACKED, 81, 40);
  check_track (&rig, 1, second, GST_CLV_TRACK_TRACKED, 111, 80);
}
GST_END_TEST;

static Suite *
cllktracker_suite (void)
{
  Suite *suite = suite_create ("cllktracker");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_follows_keypoints);
  tcase_add_test (tcase, test_keypoints_are_scaled);
  tcase_add_test (tcase, test_no_track_spans_a_reset);
  tcase_add_test (tcase, test_points_wait_for_their_frame);
  tcase_add_test (tcase, test_bad_points_harm_no_others);
  tcase_add_test (tcase, test_added_points_outrank_refill);
  tcase_add_test (tcase, test_drop);
  tcase_add_test (tcase, test_estimates);
  return suite;
}

GST_CHECK_MAIN (cllktracker);
