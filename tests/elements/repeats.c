/* SPDX-License-Identifier: MIT */
/* The same input gives the same bytes, however the work is scheduled.
 * CLV_SOAK_SECONDS asks for the full count. */
#include "digest.h"

#define N_FRAMES 3

/* Ids are never reused, so a repeat needs a restart; the context stays. */
GST_START_TEST (test_repeats_are_identical)
{
  g_autoptr (GstHarness) h = harness_new (
      "clresize width=%d ! clbilateral ! " ANALYSERS " ! cloverlay",
      test_soaking () ? 320 : 96);
  g_autoptr (Picture) picture = picture_new ("NV12", 400, 300);
  g_autoptr (GstCaps) caps = harness_caps (picture);
  g_autofree char *expected = NULL;
  GstBuffer *frames[N_FRAMES];

  for (int i = 0; i < N_FRAMES; i++) {
    digest_draw (picture, i);
    frames[i] = harness_buffer (picture);
  }

  for (int repeat = 0; repeat < (test_soaking () ? 1000 : 20); repeat++) {
    g_autoptr (GString) got = g_string_new (NULL);

    gst_element_set_state (h->element, GST_STATE_READY);
    gst_harness_play (h);
    gst_harness_push_event (h, gst_event_new_stream_start ("again"));
    gst_harness_set_src_caps (h, gst_caps_ref (caps));

    /* All go in before any is read, so that the elements overlap. */
    for (int i = 0; i < N_FRAMES; i++)
      ck_assert_int_eq (
          gst_harness_push (h, gst_buffer_ref (frames[i])), GST_FLOW_OK);
    for (int i = 0; i < N_FRAMES; i++) {
      g_autoptr (GstBuffer) output = gst_harness_pull (h);

      digest_output (got, h, output);
    }
    if (!expected)
      expected = g_strdup (got->str);
    g_assert_cmpstr (got->str, ==, expected);
  }

  digest_assert_results (expected);
  for (int i = 0; i < N_FRAMES; i++)
    gst_buffer_unref (frames[i]);
}
GST_END_TEST;

static Suite *
repeats_suite (void)
{
  Suite *suite = suite_create ("repeats");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_repeats_are_identical);
  return suite;
}

GST_CHECK_MAIN (repeats);
