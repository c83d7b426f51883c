/* SPDX-License-Identifier: MIT */
/* Which format whole pipelines settle on, and what they say if there is none.
 */
#include "harness.h"

#include <string.h>

static GstElement *
pipeline_new (const char *format, const char *chain)
{
  g_autofree char *launch = g_strdup_printf (
      "videotestsrc num-buffers=1 ! video/x-raw,width=32,height=24%s%s ! %s ! "
      "fakesink name=sink",
      format ? ",format=" : "", format ? format : "", chain);
  GstElement *pipeline =
      gst_parse_launch_full (launch, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);

  ck_assert_msg (pipeline != NULL, "%s does not link", launch);
  harness_give_context (pipeline);
  return pipeline;
}

/* The format that reaches the element called @name. */
static char *
negotiate (const char *format, const char *chain, const char *name)
{
  g_autoptr (GstElement) pipeline = pipeline_new (format, chain);
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), name);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  ck_assert_msg (gst_element_get_state (pipeline, NULL, NULL,
                     GST_CLOCK_TIME_NONE) == GST_STATE_CHANGE_SUCCESS,
      "%s ! %s does not run", format, chain);

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  return g_strdup (
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"));
}

/* A format that release 1.0 did not take must not reach an application that it
 * did not reach then. The capsfilter stands for that release's pad template. */
GST_START_TEST (test_old_pipelines_keep_their_format)
{
  static const char *const sources[] = { NULL, "I420_10LE", "GRAY16_LE", "NV24",
    "GBR" };
  static const char *const chains[] = { "clfast", "queue ! clbilateral",
    "clresize width=16 ! clfast" };

  for (guint s = 0; s < G_N_ELEMENTS (sources); s++) {
    g_autofree char *before = negotiate (sources[s],
        "videoconvert ! "
        "video/x-raw,format={GRAY8,NV12,NV21,NV16,I420,YV12,Y42B,"
        "Y444,YUY2,UYVY,RGB,BGR,RGBA,BGRA,ARGB,ABGR,RGBx,BGRx,xRGB,xBGR}",
        "sink");

    for (guint c = 0; c < G_N_ELEMENTS (chains); c++) {
      g_autofree char *chain = g_strconcat ("videoconvert ! ", chains[c], NULL);
      g_autofree char *now = negotiate (sources[s], chain, "sink");

      ck_assert_msg (sources[s] ? g_str_equal (now, before)
                                : clv_format_find (now)->common,
          "%s ! %s gives %s, not %s", sources[s], chain, now, before);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_choice_of_format)
{
  static const char *const cases[][3] = {
    { "I420_10LE", "clfast", "I420_10LE" },
    { "GRAY16_LE", "queue ! clfast ! cllktracker", "GRAY16_LE" },
    { "I420_10LE", "clresize width=16", "I420_10LE" },
    { "I420_10LE", "clresize ! clfast", "I420" },
    { "I422_10LE", "clresize ! clbilateral", "Y42B" },
    { "P010_10LE", "clresize ! clbilateral", "NV12" },
    { "GRAY16_LE", "clresize ! clbilateral", "GRAY8" },
    { "GRAY16_LE", "videoconvert ! clresize width=16", "GRAY16_LE" },
    { "NV12", "clresize ! video/x-raw,format={I420,BGRx}", "BGRx" },
    { "BGRA", "clresize ! video/x-raw,format={GRAY8,I420,RGB,RGBA}", "RGBA" },
    { "RGB", "clresize ! video/x-raw,format={GRAY8,NV12}", "NV12" },
    { "I420", "clresize ! video/x-raw,format={P010_10LE,NV12}", "NV12" },
    { "RGB", "videoconvert ! clfast ! video/x-raw,format=GRAY16_LE",
        "GRAY16_LE" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *format = negotiate (cases[i][0], cases[i][1], "sink");

    ck_assert_msg (g_str_equal (format, cases[i][2]), "%s ! %s gives %s",
        cases[i][0], cases[i][1], format);
  }
}
GST_END_TEST;

/* Deep frames, and planar RGB, have the corners of their 8-bit grey. */
GST_START_TEST (test_analysers_take_every_format)
{
  g_autoptr (GstHarness) h = harness_new ("clfast threshold=40");
  g_autoptr (Picture) grey = picture_new_random ("GRAY8", 40, 30);
  g_autoptr (GstBuffer) buffer = harness_process (h, grey);
  g_autoptr (GBytes) expected =
      gst_clv_buffer_get_keypoints_bytes (buffer, NULL);

  ck_assert_uint_gt (g_bytes_get_size (expected), 0);
  for (const ClvFormat *format = clv_formats; format->name; format++) {
    if (gst_video_format_from_string (format->name) == GST_VIDEO_FORMAT_UNKNOWN)
      continue;

    g_autoptr (Picture) in = picture_new_random (format->name, 40, 30);
    int levels = 1 << format->depth;
    double scale =
        format->model == CLV_MODEL_YUV ? levels / 256.0 : (levels - 1) / 255.0;

    for (int i = 0; i < 40 * 30 * (format->model == CLV_MODEL_RGB ? 3 : 1); i++)
      picture_set (in, i / 1200, i % 40, i / 40 % 30,
          (int) (scale * picture_get (grey, 0, i % 40, i / 40 % 30))
              << format->padding_bits);

    g_autoptr (GstBuffer) out = harness_process (h, in);
    g_autoptr (GBytes) found = gst_clv_buffer_get_keypoints_bytes (out, NULL);

    ck_assert_msg (g_bytes_equal (found, expected), "%s", format->name);
  }
}
GST_END_TEST;

GST_START_TEST (test_names_a_refused_format)
{
  static const char *const cases[][3] = {
    { "clbilateral", "I420_10LE",
        "I420_10LE, which this element cannot take. Put clresize" },
    { "clresize", "RGB16",
        "RGB16, which this element cannot take. Put videoconvert" },
    { "clfast", "A420",
        "A420, which this element cannot take. Put videoconvert" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = harness_new ("%s", cases[i][0]);
    g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format",
        G_TYPE_STRING, cases[i][1], "width", G_TYPE_INT, 32, "height",
        G_TYPE_INT, 24, "framerate", GST_TYPE_FRACTION, 25, 1, NULL);

    for (int attempt = 0; attempt < 2; attempt++)
      ck_assert (!gst_pad_peer_query_accept_caps (h->srcpad, caps));
    harness_assert_message (h, GST_MESSAGE_WARNING, cases[i][2]);
  }
}
GST_END_TEST;

static Suite *
formats_suite (void)
{
  Suite *suite = suite_create ("formats");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_test (tcase, test_old_pipelines_keep_their_format);
  tcase_add_test (tcase, test_choice_of_format);
  tcase_add_test (tcase, test_analysers_take_every_format);
  tcase_add_test (tcase, test_names_a_refused_format);
  return suite;
}

GST_CHECK_MAIN (formats);
