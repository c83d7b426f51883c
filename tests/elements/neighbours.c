/* SPDX-License-Identifier: MIT */
/* What every element owes the pipeline around it: following segments,
 * controllers and QoS, passing on allocation needs, and stopping cleanly. */
#include "digest.h"

#include <gst/controller/controller.h>
#include <string.h>

#define FRAME HARNESS_FRAME_TIME

static GstFlowReturn
push_at (GstHarness *h, GstClockTime pts)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 96, 64);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->srcpad);

  digest_draw (picture, (int) (pts / FRAME % 8));

  GstBuffer *buffer = harness_buffer (picture);

  if (!caps)
    gst_harness_set_src_caps (h, harness_caps (picture));
  GST_BUFFER_PTS (buffer) = pts;
  GST_BUFFER_DURATION (buffer) = FRAME;
  return gst_harness_push (h, buffer);
}

static GstBuffer *
process_at (GstHarness *h, GstClockTime pts)
{
  ck_assert_int_eq (push_at (h, pts), GST_FLOW_OK);
  return gst_harness_try_pull (h);
}

/* The PTS that the tracks and the flow of @taken start from. */
static GstClockTime
get_previous_pts (GstBuffer *taken)
{
  g_autoptr (GstBuffer) buffer = taken;
  GstClockTime previous_pts;
  guint count, followed = 0;
  g_autofree GstClvTrack *tracks =
      gst_clv_buffer_get_tracks (buffer, &count, NULL);

  gst_clv_tracks_meta_get_times (
      gst_clv_buffer_get_tracks_meta (buffer), &previous_pts, NULL);
  for (guint i = 0; i < count; i++)
    followed += tracks[i].status != GST_CLV_TRACK_NEW;
  ck_assert_int_eq (followed > 0, GST_CLOCK_TIME_IS_VALID (previous_pts));
  ck_assert_int_eq (
      gst_clv_buffer_get_flow_meta (buffer) != NULL, followed > 0);
  return previous_pts;
}

/* Each follows frames 0 to 2 of a segment from 0. All times are in frames. */
static const struct
{
  gdouble rate;
  guint start, time, base, next_frame;
  gboolean continues;
} segments[] = {
  /* A loop, by a segment seek and with the very same segment. */
  { 1, 0, 0, 3, 0, FALSE },
  { 1, 0, 0, 0, 0, FALSE },
  /* A jump ahead, and a turn back. */
  { 1, 50, 50, 3, 50, FALSE },
  { -1, 0, 0, 3, 1, FALSE },
  /* Another file whose timestamps happen to go on. */
  { 1, 3, 0, 3, 3, FALSE },
  /* The next part of the media, also at another speed. */
  { 1, 3, 3, 3, 3, TRUE },
  { 2, 3, 3, 3, 3, TRUE },
  /* Only a new end, and then some dropped frames. */
  { 1, 0, 0, 0, 7, TRUE },
};

GST_START_TEST (test_history_follows_segments)
{
  g_autoptr (GstHarness) h = harness_new (ANALYSERS);
  GstSegment segment;

  for (guint i = 0; i < 3; i++)
    gst_buffer_unref (process_at (h, i * FRAME));

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = segments[__i__].rate;
  segment.start = segments[__i__].start * FRAME;
  segment.stop = 100 * FRAME;
  segment.time = segments[__i__].time * FRAME;
  segment.base = segments[__i__].base * FRAME;
  ck_assert (gst_harness_push_event (h, gst_event_new_segment (&segment)));

  GstClockTime pts = segments[__i__].next_frame * FRAME;

  ck_assert_uint_eq (get_previous_pts (process_at (h, pts)),
      segments[__i__].continues ? 2 * FRAME : GST_CLOCK_TIME_NONE);
  ck_assert_uint_eq (get_previous_pts (process_at (h, pts + 3 * FRAME)), pts);
}
GST_END_TEST;

GST_START_TEST (test_rejected_frame_leaves_no_history)
{
  g_autoptr (GstHarness) h = harness_new ("cllktracker");
  GstBuffer *empty = gst_buffer_new ();
  GstClockTime previous_pts;

  gst_buffer_unref (process_at (h, 0));
  GST_BUFFER_PTS (empty) = FRAME;
  ck_assert_int_eq (gst_harness_push (h, empty), GST_FLOW_ERROR);

  g_autoptr (GstBuffer) output = process_at (h, 2 * FRAME);
  gst_clv_tracks_meta_get_times (
      gst_clv_buffer_get_tracks_meta (output), &previous_pts, NULL);
  ck_assert_uint_eq (previous_pts, 0);

  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (h->element), GST_MESSAGE_ERROR);
  g_autofree char *debug = NULL;

  gst_message_parse_error (message, NULL, &debug);
  ck_assert_msg (
      strstr (debug, "device: ") && strstr (debug, "GRAY8"), "%s", debug);
}
GST_END_TEST;

/* Makes the property take each of @values in turn, one for each frame. */
static void
control (
    GstElement *element, const char *name, const gdouble *values, guint count)
{
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();

  for (guint i = 0; i < count; i++)
    gst_timed_value_control_source_set (
        GST_TIMED_VALUE_CONTROL_SOURCE (source), i * FRAME, values[i]);
  ck_assert (gst_object_add_control_binding (GST_OBJECT (element),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (element), name, source)));
}

GST_START_TEST (test_controlled_width_leaves_passthrough)
{
  static const gdouble widths[] = { 96, 48, 96, 96, 144 };
  g_autoptr (GstHarness) h = harness_new ("clresize");

  control (
      harness_element (h, "clresize"), "width", widths, G_N_ELEMENTS (widths));
  for (guint i = 0; i < G_N_ELEMENTS (widths); i++) {
    g_autoptr (GstBuffer) output = process_at (h, i * FRAME);
    g_autoptr (Picture) picture = harness_picture (h, output);

    ck_assert_int_eq (picture->frame.width, (int) widths[i]);
  }
}
GST_END_TEST;

static gdouble
get_number (GstElement *element, GParamSpec *spec)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (
      G_OBJECT (element), spec->name, g_value_init (&value, G_TYPE_DOUBLE));
  return g_value_get_double (&value);
}

/* A value near @now that @spec allows, or @now if it is no number. */
static gdouble
pick_other_value (GParamSpec *spec, gdouble now)
{
  if (G_IS_PARAM_SPEC_INT (spec))
    return now + (now + 2 <= G_PARAM_SPEC_INT (spec)->maximum ? 2 : -2);
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    return now + MIN (0.5, (G_PARAM_SPEC_DOUBLE (spec)->maximum - now) / 2);
  return now;
}

static char *
digest_frames (GstHarness *h, guint first, guint end)
{
  GString *text = g_string_new (NULL);

  for (guint i = first; i < end; i++) {
    g_autoptr (GstBuffer) output = process_at (h, i * FRAME);
    g_autoptr (GBytes) bytes = NULL;
    gpointer data;
    gsize size;

    if (!output)
      continue;
    gst_buffer_extract_dup (
        output, 0, gst_buffer_get_size (output), &data, &size);
    bytes = g_bytes_new_take (data, size);
    g_string_append_printf (text, "%08x", g_bytes_hash (bytes));
    ck_assert (digest_metas (text, output, NULL));
  }
  return g_string_free (text, FALSE);
}

/* A controller's value applies to the very frame that it is for, as one does
 * that the application sets just before. */
GST_START_TEST (test_controlled_properties)
{
  g_autoptr (GstHarness) controlled =
      harness_new ("%s", registry_chain (__i__));
  g_autoptr (GstHarness) by_hand = harness_new ("%s", registry_chain (__i__));
  GstElement *element = harness_element (controlled, "tested");
  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &n_specs);

  g_free (digest_frames (by_hand, 0, 1));
  for (GParamSpec **spec = specs; spec < specs + n_specs; spec++) {
    if (!((*spec)->flags & GST_PARAM_CONTROLLABLE) ||
        (!G_IS_PARAM_SPEC_INT (*spec) && !G_IS_PARAM_SPEC_DOUBLE (*spec)))
      continue;

    gdouble values[2] = { get_number (element, *spec) };
    g_auto (GValue) value = G_VALUE_INIT;

    values[1] = pick_other_value (*spec, values[0]);
    control (element, (*spec)->name, values, 2);
    g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), values[1]);
    g_object_set_property (
        G_OBJECT (harness_element (by_hand, "tested")), (*spec)->name, &value);
  }
  g_free (digest_frames (controlled, 0, 1));

  g_autofree char *expected = digest_frames (by_hand, 1, 3);
  g_autofree char *got = digest_frames (controlled, 1, 3);

  ck_assert (*expected);
  g_assert_cmpstr (got, ==, expected);
  for (GParamSpec **spec = specs; spec < specs + n_specs; spec++) {
    if (G_IS_PARAM_SPEC_INT (*spec) || G_IS_PARAM_SPEC_DOUBLE (*spec))
      g_assert_cmpfloat (get_number (element, *spec), ==,
          get_number (harness_element (by_hand, "tested"), *spec));
  }
}
GST_END_TEST;

GST_START_TEST (test_qos_drops_late_frames)
{
  g_autoptr (GstHarness) h =
      harness_new ("%s qos=true", registry_chain (__i__));

  g_free (digest_frames (h, 0, 2));
  gst_harness_push_upstream_event (
      h, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 5 * FRAME / 2, FRAME));
  ck_assert (!process_at (h, 2 * FRAME));

  g_autoptr (GstMessage) report =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (h->element), GST_MESSAGE_QOS);
  g_autoptr (GstBuffer) output = process_at (h, 9 * FRAME);
  GstClvTracksMeta *tracks = gst_clv_buffer_get_tracks_meta (output);
  GstClockTime previous_pts = FRAME;

  ck_assert_str_eq (GST_MESSAGE_SRC_NAME (report), "tested");
  ck_assert_uint_eq (GST_BUFFER_PTS (output), 9 * FRAME);
  if (tracks && g_str_equal (registry_name (__i__), "cllktracker"))
    gst_clv_tracks_meta_get_times (tracks, &previous_pts, NULL);
  ck_assert_uint_eq (previous_pts, FRAME);
}
GST_END_TEST;

static GstPadProbeReturn
offer_allocation (GstPad *pad, GstPadProbeInfo *info, gpointer pool)
{
  GstQuery *query = info->data;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;

  gst_query_add_allocation_pool (query, pool, 96 * 64, 5, 8);
  gst_query_add_allocation_param (
      query, NULL, &(GstAllocationParams){ .align = 63 });
  gst_query_add_allocation_meta (
      query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
  gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (test_analysers_pass_on_allocation_needs)
{
  g_autoptr (GstHarness) h = harness_new (ANALYSERS);
  g_autoptr (GstBufferPool) theirs = gst_video_buffer_pool_new ();
  g_autoptr (GstBufferPool) first = NULL, last = NULL;
  GstAllocationParams params;
  guint least, most;

  gst_pad_add_probe (h->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      offer_allocation, theirs, NULL);
  gst_buffer_unref (process_at (h, 0));

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  ck_assert (gst_pad_peer_query (h->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &first, NULL, &least, NULL);
  ck_assert_str_eq (G_OBJECT_TYPE_NAME (first), "GstClvBufferPool");
  ck_assert_uint_gt (least, 5);
  gst_query_parse_nth_allocation_pool (query,
      gst_query_get_n_allocation_pools (query) - 1, &last, NULL, &least, &most);
  ck_assert (last == theirs && least == 5 && most == 8);
  gst_query_parse_nth_allocation_param (query, 0, NULL, &params);
  ck_assert_uint_eq (params.align, 63);
  ck_assert (gst_query_find_allocation_meta (
      query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL));
  ck_assert (
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  ck_assert (!gst_query_find_allocation_meta (
      query, GST_VIDEO_CROP_META_API_TYPE, NULL));
}
GST_END_TEST;

/* The moment during a stop when only the source pad has stopped. */
GST_START_TEST (test_event_during_a_stop_is_no_error)
{
  g_autoptr (GstHarness) h = harness_new ("%s", registry_chain (__i__));
  GstSegment segment;

  g_free (digest_frames (h, 0, 2));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_set_active (harness_element (h, "tested")->srcpads->data, FALSE);
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  ck_assert_int_eq (push_at (h, 2 * FRAME), GST_FLOW_FLUSHING);
  ck_assert (!harness_pop_message (h, GST_MESSAGE_ERROR));
}
GST_END_TEST;

static Suite *
neighbours_suite (void)
{
  Suite *suite = suite_create ("neighbours");
  TCase *tcase = tcase_create ("general");
  int n_elements = registry_count_elements ();

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_loop_test (
      tcase, test_history_follows_segments, 0, G_N_ELEMENTS (segments));
  tcase_add_test (tcase, test_rejected_frame_leaves_no_history);
  tcase_add_test (tcase, test_controlled_width_leaves_passthrough);
  tcase_add_loop_test (tcase, test_controlled_properties, 0, n_elements);
  tcase_add_loop_test (tcase, test_qos_drops_late_frames, 0, n_elements);
  tcase_add_test (tcase, test_analysers_pass_on_allocation_needs);
  tcase_add_loop_test (
      tcase, test_event_during_a_stop_is_no_error, 0, n_elements);
  return suite;
}

GST_CHECK_MAIN (neighbours);
