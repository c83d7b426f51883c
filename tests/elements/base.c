/* SPDX-License-Identifier: MIT */
/* The base classes alone: holding frames, moving results through any mapping,
 * and results on the host. */
#include "camera.h"
#include "digest.h"
#include "probe.h"

#include "cl/fast/keypoint.h"

#include <math.h>
#include <string.h>

#define WIDTH 50
#define HEIGHT 34
#define DELAY 3
#define FRAME HARNESS_FRAME_TIME

static GString *calls;

static void
note_render (GstClvFrame *frame)
{
  g_string_append_printf (calls, "%d%s+%u ", (int) (frame->pts / FRAME),
      frame->has_history ? "" : "!", frame->n_ahead);
}

static void
push_frames (
    GstHarness *h, Picture *picture, Camera *camera, int first, int end)
{
  for (int i = first; i < end; i++) {
    digest_draw (picture, i);
    ck_assert_int_eq (
        harness_push_buffer (h, picture, camera_capture (camera, picture)),
        GST_FLOW_OK);
  }
}

static void
pull_frames (GstHarness *h, Picture *picture, int first, int end)
{
  ck_assert_int_eq (gst_harness_buffers_in_queue (h), end - first);
  for (int i = first; i < end; i++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (h);
    g_autoptr (GstCaps) caps = harness_caps (picture);
    g_autoptr (GString) got = g_string_new (NULL),
                        expected = g_string_new (NULL);

    digest_draw (picture, i);
    g_autoptr (GstBuffer) input = harness_buffer (picture);

    digest_frame (got, caps, output);
    digest_frame (expected, caps, input);
    ck_assert_uint_eq (GST_BUFFER_PTS (output), i * FRAME);
    g_assert_cmpstr (got->str, ==, expected->str);
  }
}

static GstEvent *
new_ending (int kind, const Picture *picture)
{
  g_autoptr (GstCaps) caps = harness_caps (picture);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_caps_set_simple (caps, "width", G_TYPE_INT, 2 * WIDTH, NULL);
  switch (kind) {
    case 0:
      return gst_event_new_eos ();
    case 1:
      return gst_event_new_segment (&segment);
    case 2:
      return gst_event_new_segment_done (GST_FORMAT_TIME, 5 * FRAME);
    case 3:
      return gst_event_new_stream_start ("another");
    default:
      return gst_event_new_caps (caps);
  }
}

/* The camera has one buffer, so holding that would hang. */
GST_START_TEST (test_held_frames_are_drained)
{
  g_autoptr (Picture) picture =
      camera_picture ("NV12", WIDTH, HEIGHT, __i__ % 2 ? 64 : 2);
  g_autoptr (Camera) camera = camera_new (picture, CAMERA_ONE_FD, 1);
  g_autoptr (GstHarness) h = probe_filter_new (NULL, DELAY, note_render);
  g_autoptr (GString) seen = calls = g_string_new (NULL);

  push_frames (h, picture, camera, 0, 5);
  pull_frames (h, picture, 0, 5 - DELAY);
  ck_assert_uint_eq (gst_harness_query_latency (h), DELAY * FRAME);
  ck_assert (gst_harness_push_event (h, new_ending (__i__, picture)));
  pull_frames (h, picture, 5 - DELAY, 5);
  g_assert_cmpstr (seen->str, ==, "0!+3 1+3 2+2 3+1 4+0 ");
}
GST_END_TEST;

GST_START_TEST (test_held_frames_are_flushed)
{
  g_autoptr (Picture) picture = camera_picture ("GRAY8", WIDTH, HEIGHT, 4);
  g_autoptr (Camera) camera = camera_new (picture, CAMERA_ONE_FD, 1);
  g_autoptr (GstHarness) h = probe_filter_new (NULL, DELAY, note_render);
  g_autoptr (GString) seen = calls = g_string_new (NULL);

  push_frames (h, picture, camera, 0, 2);
  harness_flush (h);
  push_frames (h, picture, camera, 2, 6);
  pull_frames (h, picture, 2, 3);
  g_assert_cmpstr (seen->str, ==, "2!+3 ");
}
GST_END_TEST;

static GstPadProbeReturn
note_gap (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP)
    g_string_append (calls, "gap ");
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_events_keep_their_place)
{
  g_autoptr (Picture) picture = camera_picture ("GRAY8", WIDTH, HEIGHT, 4);
  g_autoptr (Camera) camera = camera_new (picture, CAMERA_ONE_FD, 1);
  g_autoptr (GstHarness) h = probe_filter_new (NULL, 2, note_render);
  g_autoptr (GString) seen = calls = g_string_new (NULL);

  gst_pad_add_probe (
      h->sinkpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_gap, NULL, NULL);
  push_frames (h, picture, camera, 0, 2);
  gst_harness_push_event (h, gst_event_new_gap (2 * FRAME, 0));
  push_frames (h, picture, camera, 2, 5);
  g_assert_cmpstr (seen->str, ==, "0!+2 1+2 gap 2+2 ");
}
GST_END_TEST;

GST_START_TEST (test_delay_that_cannot_fit)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 1000, 1000);
  g_autoptr (GstHarness) h = probe_filter_new (NULL, 100000000, NULL);

  ck_assert_int_eq (harness_push (h, picture), GST_FLOW_NOT_NEGOTIATED);
  harness_assert_message (
      h, GST_MESSAGE_ERROR, "100000000 frames of 1000000 bytes");
}
GST_END_TEST;

static void
write_array (GstClvFrame *frame, ClvArray array, gconstpointer data, gsize size)
{
  ClvQueue *queue = frame->queue;

  g_assert_cmpint (
      clEnqueueWriteBuffer (queue->handle, array.mem, CL_TRUE, 0, size, data,
          queue->waits->len, clv_wait_list (queue->waits), NULL),
      ==, CL_SUCCESS);
}

/* A keypoint at (10, 4), flow of (2, 1) everywhere, and a box that the host
 * makes of the keypoint within the same frame. */
static void
attach_results (GstClvFrame *frame)
{
  const struct
  {
    ClvListHeader header;
    ClvKeypoint keypoint;
  } list = { { 1 }, { 10, 4, 77 } };
  const float flow[2] = { 2, 1 };

  write_array (frame,
      gst_clv_frame_attach (
          frame, GST_CLV_KEYPOINTS_META_API_TYPE, sizeof list, 0, 0),
      &list, sizeof list);
  write_array (frame,
      gst_clv_frame_attach (
          frame, GST_CLV_FLOW_META_API_TYPE, sizeof flow, 1, 1),
      flow, sizeof flow);

  const ClvKeypoint *read = g_bytes_get_data (
      gst_clv_frame_read_result (frame, GST_CLV_KEYPOINTS_META_API_TYPE), NULL);

  gst_buffer_add_video_region_of_interest_meta (
      frame->buffer, "corner", (guint) read->x, (guint) read->y, 6, 2);
}

/* Moves each row to the right by a tenth of its y squared. */
static void
bend (gconstpointer model, gboolean inverse, double point[2])
{
  point[0] +=
      (inverse ? -1 : 1) * *(const double *) model * point[1] * point[1];
}

static void
bend_picture (GstClvFrame *frame)
{
  static const double tenth = 0.1;

  frame->mapping.func = bend;
  frame->mapping.model = g_bytes_new_static (&tenth, sizeof tenth);
}

static void
swap_axes (GstClvFrame *frame)
{
  frame->mapping.matrix = (ClvTransform){ { 0, 1, 0, 1, 0, 0, 0, 0, 1 } };
}

static const struct
{
  ProbeHook render;
  float x, y;
  guint box[4];
  gboolean has_flow;
} mappings[] = {
  { swap_axes, 4, 10, { 4, 10, 2, 6 }, TRUE },
  { bend_picture, 11.6F, 4, { 11, 4, 8, 2 }, FALSE },
};

static ClvKeypoint seen_on_device;

static void
read_on_device (GstClvFrame *frame)
{
  GstClvDeviceResult result =
      gst_clv_frame_use_result (frame, GST_CLV_KEYPOINTS_META_API_TYPE);
  ClvQueue *queue = frame->queue;

  ck_assert (result.scaling.scale_x == 1 && result.scaling.offset_x == 0);
  g_assert_cmpint (
      clEnqueueReadBuffer (queue->handle, result.data.mem, CL_TRUE,
          sizeof (ClvListHeader), sizeof seen_on_device, &seen_on_device,
          queue->waits->len, clv_wait_list (queue->waits), NULL),
      ==, CL_SUCCESS);
}

GST_START_TEST (test_results_follow_any_mapping)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 32, 32);
  g_autoptr (GstHarness) h =
      probe_filter_new (attach_results, 0, mappings[__i__].render);
  g_autoptr (GstBuffer) output = harness_process (h, picture);
  guint count;
  g_autofree GstClvKeypoint *keypoint =
      gst_clv_buffer_get_keypoints (output, &count, NULL);
  const GstVideoRegionOfInterestMeta *box =
      gst_buffer_get_video_region_of_interest_meta_id (output, 0);
  GstClvFlowMeta *flow = gst_clv_buffer_get_flow_meta (output);
  gdouble x, y;

  ck_assert (count == 1 && keypoint->score == 77);
  g_assert_cmpfloat_with_epsilon (keypoint->x, mappings[__i__].x, 1e-5);
  g_assert_cmpfloat_with_epsilon (keypoint->y, mappings[__i__].y, 1e-5);
  g_assert_cmpmem (((guint[]){ box->x, box->y, box->w, box->h }), 16,
      mappings[__i__].box, 16);
  gst_clv_buffer_point_to_source (output, keypoint->x, keypoint->y, &x, &y);
  ck_assert (fabs (x - 10) < 1e-5 && fabs (y - 4) < 1e-5);

  ck_assert_int_eq (flow != NULL, mappings[__i__].has_flow);
  if (flow) {
    const gfloat *field = gst_clv_flow_meta_get_field (flow, NULL, NULL, NULL);
    gfloat dx, dy;

    ck_assert (gst_clv_flow_meta_sample (flow, 7, 3, &dx, &dy, NULL));
    ck_assert (dx == 1 && dy == 2 && field[70] == 1 && field[71] == 2);
  }

  g_autoptr (GstHarness) next = probe_analyser_new (read_on_device);

  gst_buffer_unref (
      harness_process_buffer (next, picture, gst_buffer_copy (output)));
  ck_assert (
      seen_on_device.x == keypoint->x && seen_on_device.y == keypoint->y);
}
GST_END_TEST;

static Suite *
base_suite (void)
{
  Suite *suite = suite_create ("base");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_loop_test (tcase, test_held_frames_are_drained, 0, 5);
  tcase_add_test (tcase, test_held_frames_are_flushed);
  tcase_add_test (tcase, test_events_keep_their_place);
  tcase_add_test (tcase, test_delay_that_cannot_fit);
  tcase_add_loop_test (
      tcase, test_results_follow_any_mapping, 0, G_N_ELEMENTS (mappings));
  return suite;
}

GST_CHECK_MAIN (base);
