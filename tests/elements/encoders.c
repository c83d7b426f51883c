/* SPDX-License-Identifier: MIT */
/* The bytes that clkeypointenc and clflowenc write for known results. */
#include "harness.h"

#include "gst/clv/gstclvmeta.h"

#include <string.h>

#define CAPS "video/x-raw,format=GRAY8,width=3,height=2,framerate=30/1"

static void
add_result (
    GstBuffer *buffer, GType api, guint count, gconstpointer data, gsize size)
{
  g_autoptr (GstClvContext) context = gst_clv_context_new (NULL, NULL);
  gsize start = api == GST_CLV_FLOW_META_API_TYPE ? 0 : sizeof (ClvListHeader);
  g_autoptr (GstMemory) memory =
      gst_clv_memory_new (context, start + size, NULL);
  GstClvResult result = { memory, 3, 2, GST_BUFFER_PTS (buffer), 0, 3, 2 };
  GstMapInfo map;

  ck_assert (gst_memory_map (memory, &map, GST_MAP_WRITE));
  memcpy (map.data, &(ClvListHeader){ count }, start);
  memcpy (map.data + start, data, size);
  gst_memory_unmap (memory, &map);
  gst_clv_meta_add (buffer, api, &result);
}

static void
check_output (GstHarness *h, GstBuffer *input, gconstpointer data, gsize size)
{
  g_autoptr (GstBuffer) output = gst_harness_push_and_pull (h, input);

  gst_check_buffer_data (output, data, size);
}

static void
check_line (GstHarness *h, GstBuffer *input, const char *line)
{
  check_output (h, input, line, strlen (line));
}

GST_START_TEST (test_camera_key)
{
  static const GstClvCameraMotion motion = {
    { 1.00012345678, 0, -2.5, 0, 1, 1024, 3.25e-7, 0, 1 }, 0, GST_CLV_CAMERA_CUT
  };
  g_autoptr (GBytes) bytes = g_bytes_new_static (&motion, sizeof motion);
  g_autoptr (GstHarness) h = harness_new ("clkeypointenc");
  GstBuffer *buffer = gst_buffer_new ();

  gst_harness_set_src_caps_str (h, CAPS);
  gst_clv_meta_add (buffer, GST_CLV_CAMERA_META_API_TYPE,
      &(GstClvResult){ NULL, 3, 2, .bytes = bytes });
  check_line (h, buffer,
      "{\"frame\":0,\"pts\":null,\"width\":3,\"height\":2,\"camera\":{"
      "\"matrix\":"
      "[1.00012346,0,-2.5,0,1,1024,3.25e-07,0,1],\"inliers\":0,\"status\":"
      "\"cut\"}}\n");
}
GST_END_TEST;

GST_START_TEST (test_json_lines)
{
  static const GstClvKeypoint keypoints[] = { { 5, 9, 41 },
    { 0.5F, 16383, 254 } };
  static const GstClvTrack tracks[] = {
    { 7, 5.25F, 9.5F, 4, 9, 1, 1.5F, GST_CLV_TRACK_TRACKED },
    { G_MAXUINT64, -0.00001F, -2.0625F, 0.99996F, 0.003F, G_MAXUINT32, 0,
        GST_CLV_TRACK_LEFT_FRAME },
  };
  g_autoptr (GstHarness) h = harness_new ("clkeypointenc");
  GstBuffer *full = gst_buffer_new (), *empty = gst_buffer_new ();

  gst_harness_set_src_caps_str (h, CAPS);
  check_line (h, gst_buffer_new (),
      "{\"frame\":0,\"pts\":null,\"width\":3,\"height\":2}\n");

  GST_BUFFER_PTS (full) = 33333333;
  add_result (
      full, GST_CLV_KEYPOINTS_META_API_TYPE, 2, keypoints, sizeof keypoints);
  add_result (full, GST_CLV_TRACKS_META_API_TYPE, 2, tracks, sizeof tracks);
  check_line (h, full,
      "{\"frame\":1,\"pts\":33333333,\"width\":3,\"height\":2,\"keypoints\":["
      "{\"x\":5,\"y\":9,\"score\":41},{\"x\":0.5,\"y\":16383,\"score\":254}],"
      "\"previous_pts\":0,\"tracks\":[{\"id\":7,\"x\":5.25,\"y\":9.5,"
      "\"prev_x\":4,\"prev_y\":9,\"age\":1,\"error\":1.5,\"status\":"
      "\"tracked\"},"
      "{\"id\":18446744073709551615,\"x\":0,\"y\":-2.0625,\"prev_x\":1,"
      "\"prev_y\":0.003,\"age\":4294967295,\"error\":0,\"status\":\"left-"
      "frame\"}]}\n");

  add_result (empty, GST_CLV_KEYPOINTS_META_API_TYPE, 0, keypoints, 0);
  check_line (h, empty,
      "{\"frame\":2,\"pts\":null,\"width\":3,\"height\":2,\"keypoints\":[]}\n");
}
GST_END_TEST;

static const float field[] = { -20, 1, 20, 2, 0, 3, -99, 4, 99, 5, 10, -10 };

static GstBuffer *
buffer_with_flow (void)
{
  GstBuffer *buffer = gst_buffer_new ();

  add_result (buffer, GST_CLV_FLOW_META_API_TYPE, 0, field, sizeof field);
  return buffer;
}

GST_START_TEST (test_flo)
{
  g_autoptr (GstHarness) h = harness_new ("clflowenc");
  struct
  {
    float tag;
    gint32 width, height;
    float vectors[G_N_ELEMENTS (field)];
  } file = { 202021.25F, 3, 2 };
  GstEventType last = GST_EVENT_UNKNOWN;
  GstEvent *event;

  gst_harness_set_src_caps_str (h, CAPS);
  ck_assert_int_eq (gst_harness_push (h, gst_buffer_new ()), GST_FLOW_OK);
  ck_assert_int_eq (gst_harness_buffers_received (h), 0);
  while ((event = gst_harness_try_pull_event (h))) {
    last = GST_EVENT_TYPE (event);
    gst_event_unref (event);
  }
  ck_assert_int_eq (last, GST_EVENT_GAP);

  memcpy (file.vectors, field, sizeof field);
  check_output (h, buffer_with_flow (), &file, sizeof file);
}
GST_END_TEST;

GST_START_TEST (test_components)
{
  static const char *const settings[] = { "output=x", "output=y bound=10" };
  static const guint8 rows[][8] = { { 0, 255, 128, 0, 0, 255, 191, 0 },
    { 140, 153, 166, 0, 179, 191, 0, 0 } };
  g_autoptr (GstHarness) h = harness_new ("clflowenc %s", settings[__i__]);
  g_autoptr (GstCaps) expected = gst_caps_from_string (CAPS);

  gst_harness_set_src_caps_str (h, CAPS);
  check_output (h, buffer_with_flow (), rows[__i__], sizeof rows[0]);

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  ck_assert (gst_caps_is_equal (caps, expected));
}
GST_END_TEST;

GST_START_TEST (test_confidence)
{
  static const float rated[18] = { [12] = 0, 1, 0.5F, 0.001F, 0.999F, 0.25F };
  static const guint8 rows[] = { 0, 255, 128, 0, 0, 255, 64, 0 };
  g_autoptr (GstHarness) h = harness_new ("clflowenc output=confidence");
  GstBuffer *buffer = gst_buffer_new ();

  gst_harness_set_src_caps_str (h, CAPS);
  add_result (buffer, GST_CLV_FLOW_META_API_TYPE, 0, rated, sizeof rated);
  check_output (h, buffer, rows, sizeof rows);

  ck_assert_int_eq (gst_harness_push (h, buffer_with_flow ()), GST_FLOW_ERROR);
  harness_assert_message (h, GST_MESSAGE_ERROR, "confidence=true");
}
GST_END_TEST;

GST_START_TEST (test_size_is_asked_of_upstream)
{
  g_autoptr (GstHarness) h =
      harness_new ("clresize ! cltvl1flow ! clflowenc output=x");
  g_autoptr (Picture) picture = picture_new ("I420", 128, 96);

  gst_harness_set_sink_caps_str (h, "video/x-raw,width=64,height=48");
  harness_push (h, picture);
  g_autoptr (GstBuffer) output = harness_process (h, picture);
  ck_assert_int_eq (gst_buffer_get_size (output), 64L * 48);
}
GST_END_TEST;

GST_START_TEST (test_warns_without_flow)
{
  g_autoptr (GstHarness) h = harness_new ("clflowenc");

  gst_harness_set_src_caps_str (h, CAPS);
  for (int i = 0; i < 4; i++)
    ck_assert_int_eq (gst_harness_push (h, gst_buffer_new ()), GST_FLOW_OK);
  harness_assert_message (h, GST_MESSAGE_WARNING, "cltvl1flow");
}
GST_END_TEST;

static Suite *
encoders_suite (void)
{
  Suite *suite = suite_create ("encoders");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_json_lines);
  tcase_add_test (tcase, test_camera_key);
  tcase_add_test (tcase, test_flo);
  tcase_add_loop_test (tcase, test_components, 0, 2);
  tcase_add_test (tcase, test_confidence);
  tcase_add_test (tcase, test_size_is_asked_of_upstream);
  tcase_add_test (tcase, test_warns_without_flow);
  return suite;
}

GST_CHECK_MAIN (encoders);
