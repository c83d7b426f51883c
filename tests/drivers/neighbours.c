/* SPDX-License-Identifier: MIT */
/* One branch's slowness or failure is not another's. */
#include "tests/elements/digest.h"
#include "tests/layer/layer.h"

/* Frames whose reader is stalled are freed, more than enough to be recycled.
 * The other branch would hang if it were given one of them to write. */
GST_START_TEST (test_busy_memory_is_not_handed_out)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 64, 48);
  g_autoptr (GstHarness) fast = harness_new ("clbilateral");
  g_autoptr (GstHarness) slow = harness_new ("clfast ! clbilateral");

  for (int i = 0; i < 6; i++) {
    picture_free (harness_filter (fast, picture));
    picture_free (harness_filter (slow, picture));
  }
  layer_pause (TRUE);
  for (int i = 0; i < CLV_FRAMES_IN_FLIGHT; i++)
    gst_buffer_unref (harness_process (slow, picture));
  layer_pass_new_kernels ();
  for (int i = 0; i < 12; i++) {
    g_autoptr (Picture) output = harness_filter (fast, picture);

    ck_assert_int_eq (
        picture_get (output, 0, 5, 5), picture_get (picture, 0, 5, 5));
  }
  layer_pause (FALSE);
}
GST_END_TEST;

/* A live source would hang in its map if the pool gave it such memory again. */
GST_START_TEST (test_pool_gives_no_busy_memory)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 64, 48);
  g_autoptr (GstHarness) h = harness_new ("clfast");
  g_autoptr (GstCaps) caps = harness_caps (picture);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;
  GstBuffer *buffer;
  guint count;

  gst_buffer_unref (harness_process (h, picture));
  ck_assert (gst_pad_peer_query (h->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, &count, NULL);
  ck_assert (gst_buffer_pool_set_active (pool, TRUE));

  layer_pause (TRUE);
  for (guint i = 0; i <= 2 * count; i++) {
    ck_assert_int_eq (
        gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
    ck_assert_uint_eq (
        gst_buffer_memset (buffer, 0, 0, picture->size), picture->size);
    gst_buffer_unref (
        i == 0 ? harness_process_buffer (h, picture, buffer) : buffer);
  }
  layer_pause (FALSE);
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

GST_START_TEST (test_unrelated_errors_are_both_posted)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 64, 48);
  g_autoptr (GstHarness) h = harness_new (
      "tee name=t ! clbilateral t. ! clfast ! fakesink async=false");
  GstPad *second = harness_element (h, "clfast")->sinkpads->data;

  gst_buffer_unref (harness_process (h, picture));
  layer_reset_counts ();
  layer_fail ("clEnqueueNDRangeKernel", 1, CL_OUT_OF_RESOURCES);
  ck_assert_int_eq (harness_push (h, picture), GST_FLOW_ERROR);
  harness_assert_message (h, GST_MESSAGE_ERROR, "clEnqueueNDRangeKernel");

  layer_reset_counts ();
  layer_fail ("clSetKernelArg", 1, CL_OUT_OF_HOST_MEMORY);
  ck_assert_int_eq (
      gst_pad_chain (second, harness_buffer (picture)), GST_FLOW_ERROR);
  harness_assert_message (h, GST_MESSAGE_ERROR, "clSetKernelArg");
}
GST_END_TEST;

static void
share_a_mali (void)
{
  layer_settings ()->mali = TRUE;
  harness_share_context ();
}

static Suite *
neighbours_suite (void)
{
  Suite *suite = suite_create ("neighbours");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (tcase, share_a_mali, harness_unshare_context);
  tcase_add_test (tcase, test_busy_memory_is_not_handed_out);
  tcase_add_test (tcase, test_pool_gives_no_busy_memory);
  tcase_add_test (tcase, test_unrelated_errors_are_both_posted);
  return suite;
}

GST_CHECK_MAIN (neighbours);
