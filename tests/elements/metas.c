/* SPDX-License-Identifier: MIT */
/* Metas through other elements, and after the pipeline. */
#include "digest.h"

#include <math.h>

/* The second frame of the pan, with a region and a timestamp attached. */
static GstBuffer *
run_pair (const char *launch)
{
  g_autoptr (GstHarness) h = harness_new ("%s", launch);
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");
  g_autoptr (Picture) picture = picture_new ("NV12", 128, 96);

  digest_draw (picture, 0);
  gst_buffer_unref (harness_process (h, picture));
  digest_draw (picture, 1);

  GstBuffer *buffer = harness_buffer (picture);
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 16, 8, 40, 20);
  gst_buffer_add_reference_timestamp_meta (buffer, clock, 1234, 1);
  return harness_process_buffer (h, picture, buffer);
}

static void
assert_moved (float x, float y, float from_x, float from_y, int top)
{
  g_assert_cmpfloat_with_epsilon (x, (from_x + 0.5) / 2 - 0.5, 1e-4);
  g_assert_cmpfloat_with_epsilon (y, (from_y + 0.5) / 2 - 0.5 + top, 1e-4);
}

static void
check_lists (GstBuffer *before, GstBuffer *after, int top)
{
  guint count, moved_count;
  const GstClvKeypoint *points = gst_clv_keypoints_meta_get_keypoints (
      gst_clv_buffer_get_keypoints_meta (before), &count, NULL);
  g_autofree GstClvKeypoint *moved =
      gst_clv_buffer_get_keypoints (after, &moved_count, NULL);

  ck_assert (count > 0 && moved_count == count);
  for (guint i = 0; i < count; i++) {
    assert_moved (moved[i].x, moved[i].y, points[i].x, points[i].y, top);
    ck_assert_int_eq (moved[i].score, points[i].score);
  }

  const GstClvTrack *tracks = gst_clv_tracks_meta_get_tracks (
      gst_clv_buffer_get_tracks_meta (before), &count, NULL);
  g_autofree GstClvTrack *carried =
      gst_clv_buffer_get_tracks (after, &moved_count, NULL);

  ck_assert (count > 0 && moved_count == count);
  for (guint i = 0; i < count; i++) {
    assert_moved (carried[i].x, carried[i].y, tracks[i].x, tracks[i].y, top);
    assert_moved (carried[i].prev_x, carried[i].prev_y, tracks[i].prev_x,
        tracks[i].prev_y, top);
    ck_assert (carried[i].id == tracks[i].id);
  }
}

/* The pan of (2, 1) is half that now, and the borders stand still. */
static void
check_flow (GstBuffer *buffer, int top)
{
  GstClvFlowMeta *meta = gst_clv_buffer_get_flow_meta (buffer);
  int width, height;
  const float *field =
      gst_clv_flow_meta_get_field (meta, &width, &height, NULL);

  ck_assert (width == 64 && height == 48 + 2 * top);
  for (int y = 0; y < height; y++) {
    const float *vector = field + 2 * (y * width + 30);
    float dx, dy;

    ck_assert (gst_clv_flow_meta_sample (meta, 30, (float) y, &dx, &dy, NULL));
    g_assert_cmpfloat_with_epsilon (dx, vector[0], 1e-6);
    g_assert_cmpfloat_with_epsilon (dy, vector[1], 1e-6);
    if (y < top || y >= top + 48)
      ck_assert (dx == 0 && dy == 0);
    else if (y > top + 4 && y < top + 44)
      g_assert_cmpfloat (hypot (dx - 1, dy - 0.5), <, 0.05);
  }
}

static const struct
{
  const char *launch;
  int top;
} cases[] = {
  { ANALYSERS " ! clresize width=64 height=64 ! clbilateral ! cloverlay", 8 },
  { ANALYSERS " ! clresize width=32 ! clresize width=64 height=64", 8 },
  { ANALYSERS " ! videoconvert ! video/x-raw,format=I420 ! videoscale ! "
              "capsfilter caps=video/x-raw,width=64,height=48",
      0 },
};

GST_START_TEST (test_metas_follow_scaling)
{
  const GType apis[] = { GST_CLV_KEYPOINTS_META_API_TYPE,
    GST_CLV_TRACKS_META_API_TYPE, GST_CLV_FLOW_META_API_TYPE,
    GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE,
    GST_REFERENCE_TIMESTAMP_META_API_TYPE };
  g_autoptr (GstBuffer) before = run_pair (ANALYSERS);
  g_autoptr (GstBuffer) after = run_pair (cases[__i__].launch);
  int top = cases[__i__].top;

  /* GStreamer 1.18's videoscale doubles a region by itself. */
  gboolean doubles = !GST_CHECK_VERSION (1, 20, 0) &&
      strstr (cases[__i__].launch, "videoscale");

  for (guint i = 0; i < G_N_ELEMENTS (apis); i++)
    ck_assert_msg (gst_buffer_get_n_meta (after, apis[i]) ==
            1U +
                (doubles &&
                    apis[i] == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
        "%s", g_type_name (apis[i]));
  check_lists (before, after, top);
  check_flow (after, top);
  if (doubles)
    return;

  GstVideoRegionOfInterestMeta *roi =
      gst_buffer_get_video_region_of_interest_meta (after);
  ck_assert (roi->x == 8 && roi->y == 4U + top && roi->w == 20 && roi->h == 10);
}
GST_END_TEST;

GST_START_TEST (test_growing_leaves_one_meta)
{
  g_autoptr (GstBuffer) buffer =
      run_pair ("cltvl1flow ! videoscale ! capsfilter "
                "caps=video/x-raw,width=256,height=192");
  int width, height;
  g_autoptr (GBytes) flow =
      gst_clv_buffer_get_flow_bytes (buffer, &width, &height, NULL);

  ck_assert_int_eq (
      gst_buffer_get_n_meta (buffer, GST_CLV_FLOW_META_API_TYPE), 1);
  ck_assert (flow && width == 256 && height == 192);
}
GST_END_TEST;

GST_START_TEST (test_resize_meta_leads_to_the_source)
{
  g_autoptr (GstBuffer) buffer =
      run_pair ("clresize width=32 ! clresize width=64 height=64 ! clfast");
  GstClvResizeMeta *meta = gst_clv_buffer_get_resize_meta (buffer);
  int width, height;
  double x, y;

  ck_assert_int_eq (
      gst_buffer_get_n_meta (buffer, GST_CLV_RESIZE_META_API_TYPE), 1);
  gst_clv_resize_meta_get_source_size (meta, &width, &height);
  ck_assert (width == 128 && height == 96);
  gst_clv_buffer_point_to_source (buffer, -0.5, 7.5, &x, &y);
  ck_assert (x == -0.5 && y == -0.5);
  gst_clv_buffer_point_to_source (buffer, 63.5, 55.5, &x, &y);
  ck_assert (x == 127.5 && y == 95.5);
}
GST_END_TEST;

GST_START_TEST (test_packets_hold_no_results)
{
  g_autoptr (GstBuffer) packet = run_pair (ANALYSERS " ! jpegenc quality=30");

  ck_assert (!gst_clv_buffer_get_keypoints_meta (packet));
  ck_assert (!gst_clv_buffer_get_flow_meta (packet));
  ck_assert (!gst_clv_buffer_get_tracks_meta (packet));
}
GST_END_TEST;

GST_START_TEST (test_accessors)
{
  g_autoptr (GstBuffer) buffer =
      run_pair ("clfast ! clfast max-keypoints=3 ! cltvl1flow downscale=2");
  g_autoptr (GstBuffer) bare = gst_buffer_new ();
  GstClvKeypointsMeta *keypoints = gst_clv_buffer_get_keypoints_meta (buffer);
  GstClvFlowMeta *flow = gst_clv_buffer_get_flow_meta (buffer);
  GstClockTime previous_pts, pts;
  int width, height;
  guint count;
  float dx, dy;

  ck_assert_int_eq (
      gst_buffer_get_n_meta (buffer, GST_CLV_KEYPOINTS_META_API_TYPE), 1);
  ck_assert (gst_clv_keypoints_meta_get_keypoints (keypoints, &count, NULL) &&
      count == 3);
  ck_assert (gst_clv_keypoints_meta_get_total (keypoints, NULL) > 3);

  gst_clv_flow_meta_get_times (flow, &previous_pts, &pts);
  ck_assert (previous_pts == 0 && pts == HARNESS_FRAME_TIME);
  GstMemory *memory = gst_clv_flow_meta_get_memory (flow, &width, &height);
  ck_assert (width == 64 && height == 48 && memory->size == 64UL * 48 * 8);
  ck_assert (gst_clv_flow_meta_get_field (flow, &width, &height, NULL));
  ck_assert (width == 128 && height == 96);
  ck_assert (gst_clv_flow_meta_sample (flow, 60.3F, 40.7F, &dx, &dy, NULL));
  g_assert_cmpfloat (hypotf (dx - 2, dy - 1), <, 0.2);
  ck_assert (gst_clv_flow_meta_sample (flow, NAN, 1e30F, &dx, &dy, NULL));
  ck_assert (dx == 0 && dy == 0);

  ck_assert (!gst_clv_buffer_get_tracks (bare, &count, NULL) && count == 0);
  ck_assert (!gst_clv_buffer_get_flow_bytes (bare, &width, &height, NULL) &&
      width == 0);
}
GST_END_TEST;

static gpointer
read_everything (gpointer buffer)
{
  g_autoptr (GstCaps) caps =
      gst_caps_from_string ("video/x-raw,format=NV12,width=48,height=36");
  g_autoptr (GstBuffer) copy = gst_buffer_copy (buffer);
  GString *text = g_string_new (NULL);

  digest_frame (text, caps, buffer);
  digest_frame (text, caps, copy);
  return g_string_free (text, FALSE);
}

/* run_pair() has torn its pipeline down before anything is read. */
GST_START_TEST (test_reading_outlives_the_pipeline)
{
  g_autoptr (GstBuffer) alone = run_pair (ALL_FIVE);
  g_autoptr (GstBuffer) shared = run_pair (ALL_FIVE);
  g_autofree char *expected = read_everything (alone);
  GThread *threads[8];

  digest_assert_results (expected);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("reader", read_everything, shared);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++) {
    g_autofree char *got = g_thread_join (threads[i]);

    g_assert_cmpstr (got, ==, expected);
  }
}
GST_END_TEST;

static Suite *
metas_suite (void)
{
  Suite *suite = suite_create ("metas");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (
      tcase, test_metas_follow_scaling, 0, G_N_ELEMENTS (cases));
  tcase_add_test (tcase, test_growing_leaves_one_meta);
  tcase_add_test (tcase, test_resize_meta_leads_to_the_source);
  tcase_add_test (tcase, test_packets_hold_no_results);
  tcase_add_test (tcase, test_accessors);
  tcase_add_test (tcase, test_reading_outlives_the_pipeline);
  return suite;
}

GST_CHECK_MAIN (metas);
