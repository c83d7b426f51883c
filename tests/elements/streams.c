/* SPDX-License-Identifier: MIT */
/* Caps and events: changes in mid-stream, refusals, gaps and seeks. */
#include "digest.h"

#include <string.h>

static void
check_history (GstHarness *h, int width, int height, gboolean expected)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", width, height);
  GstClockTime previous_pts;
  guint count, old = 0;

  digest_draw (picture, 0);
  g_autoptr (GstBuffer) output = harness_process (h, picture);
  g_autofree GstClvTrack *tracks =
      gst_clv_buffer_get_tracks (output, &count, NULL);

  for (guint i = 0; i < count; i++)
    old += tracks[i].status != GST_CLV_TRACK_NEW;
  gst_clv_tracks_meta_get_times (
      gst_clv_buffer_get_tracks_meta (output), &previous_pts, NULL);
  ck_assert (count > 0);
  ck_assert_int_eq (old > 0, expected);
  ck_assert_int_eq (GST_CLOCK_TIME_IS_VALID (previous_pts), expected);
  ck_assert_int_eq (gst_clv_buffer_get_flow_meta (output) != NULL, expected);
}

GST_START_TEST (test_history_ends_at_changes)
{
  static const int sizes[][2] = { { 320, 240 }, { 640, 360 }, { 64, 48 } };
  g_autoptr (GstHarness) h = harness_new (ANALYSERS);

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    check_history (h, sizes[i][0], sizes[i][1], FALSE);
    check_history (h, sizes[i][0], sizes[i][1], TRUE);
  }
  harness_flush (h);
  check_history (h, 64, 48, FALSE);
  check_history (h, 64, 48, TRUE);
  gst_harness_push_event (h, gst_event_new_stream_start ("another"));
  check_history (h, 64, 48, FALSE);
}
GST_END_TEST;

static const char *const analysers[] = { "clfast", "cllktracker",
  "cltvl1flow" };

GST_START_TEST (test_analysers_warn_of_interlacing)
{
  gboolean mixed = __i__ % 2;
  g_autoptr (GstHarness) h = harness_new ("%s", analysers[__i__ / 2]);
  g_autoptr (Picture) picture = picture_new ("NV12", 64, 48);

  harness_set_caps_with (
      h, picture, "interlace-mode", mixed ? "mixed" : "interleaved");
  if (mixed) {
    gst_buffer_unref (harness_process (h, picture));
    ck_assert (!harness_pop_message (h, GST_MESSAGE_WARNING));
  }
  for (int i = 0; i < 3; i++) {
    GstBuffer *buffer = harness_buffer (picture);

    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    g_autoptr (GstBuffer) output = harness_process_buffer (h, picture, buffer);
    g_autoptr (GString) results = g_string_new (NULL);

    ck_assert (digest_metas (results, output, NULL));
    ck_assert (results->len > 0 || i == 0);
  }
  harness_assert_message (h, GST_MESSAGE_WARNING, "deinterlace");
}
GST_END_TEST;

static const char *const layouts[] = {
  "video/x-raw,format=NV12,arm-afbc=1",
  "video/x-raw,format=NV12,rfbc=1",
  "video/x-raw,format=NV12_64Z32",
  "video/x-raw(memory:DMABuf),format=DMA_DRM,drm-format=NV12:0x0801",
};

GST_START_TEST (test_refuses_tiles)
{
  g_autoptr (GstHarness) h = harness_new ("clfast");
  g_autofree char *caps =
      g_strconcat (layouts[__i__], ",width=128,height=64,framerate=25/1", NULL);

  gst_harness_set_src_caps_str (h, caps);
  ck_assert_int_eq (gst_harness_push (h, gst_harness_create_buffer (h, 20000)),
      GST_FLOW_NOT_NEGOTIATED);

  g_autofree char *text =
      harness_pop_message (h, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  ck_assert (text && strstr (text, "tiled or compressed"));
}
GST_END_TEST;

GST_START_TEST (test_goes_on_after_refused_caps)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 96, 64);
  g_autofree char *expected = digest_expected ("clbilateral", picture, 1);
  g_autoptr (GstHarness) h = harness_new ("clbilateral");

  gst_buffer_unref (harness_process (h, picture));
  gst_harness_set_src_caps_str (h,
      "video/x-raw,format=NV12,width=32,height=32,framerate=25/1,"
      "interlace-mode=fields,views=2");
  harness_assert_message (h, GST_MESSAGE_ERROR, "deinterlace");
  gst_harness_set_src_caps (h, harness_caps (picture));

  g_autofree char *got = digest_run (h, picture, 1, NULL, NULL);
  g_assert_cmpstr (got, ==, expected);
}
GST_END_TEST;

GST_START_TEST (test_gaps_and_early_eos)
{
  g_autoptr (GstHarness) h = harness_new (ALL_FIVE " ! cloverlay");
  g_autoptr (Picture) picture = picture_new ("NV12", 96, 64);
  GstBuffer *empty = gst_buffer_new (), *repeat = harness_buffer (picture);
  GstEvent *event;
  guint gaps = 0;

  gst_harness_set_src_caps (h, harness_caps (picture));
  ck_assert (gst_harness_push_event (h, gst_event_new_eos ()));
  harness_flush (h);

  GST_BUFFER_FLAG_SET (empty, GST_BUFFER_FLAG_GAP);
  GST_BUFFER_FLAG_SET (repeat, GST_BUFFER_FLAG_GAP);
  ck_assert_int_eq (harness_push_buffer (h, picture, empty), GST_FLOW_OK);
  ck_assert_int_eq (gst_harness_buffers_received (h), 0);
  while ((event = gst_harness_try_pull_event (h))) {
    gaps += GST_EVENT_TYPE (event) == GST_EVENT_GAP;
    gst_event_unref (event);
  }
  ck_assert_int_eq (gaps, 1);

  g_autoptr (GstBuffer) output = harness_process_buffer (h, picture, repeat);
  ck_assert (gst_clv_buffer_get_keypoints_meta (output));
  ck_assert (!harness_pop_message (h, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING));
}
GST_END_TEST;

static Suite *
streams_suite (void)
{
  Suite *suite = suite_create ("streams");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_test (tcase, test_history_ends_at_changes);
  tcase_add_loop_test (tcase, test_analysers_warn_of_interlacing, 0,
      2 * G_N_ELEMENTS (analysers));
  tcase_add_loop_test (tcase, test_refuses_tiles, 0, G_N_ELEMENTS (layouts));
  tcase_add_test (tcase, test_goes_on_after_refused_caps);
  tcase_add_test (tcase, test_gaps_and_early_eos);
  return suite;
}

GST_CHECK_MAIN (streams);
