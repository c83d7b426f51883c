/* SPDX-License-Identifier: MIT */
/* Lists with far more room than records are fetched only in part. The layer's
 * Mali maps just the bytes that are asked for. */
#include "tests/elements/digest.h"
#include "tests/layer/layer.h"

#include "gst/clv/gstclvmeta.h"

#include <string.h>

#define ROOM 100000

static void
write_list (ClvBuffer *buffer, guint count)
{
  buffer->record_size = 0;

  ClvListHeader *list = clv_buffer_map (buffer, TRUE, NULL);
  guint64 *records = (guint64 *) (list + 1);

  list->count = count;
  for (guint i = 0; i < count; i++)
    records[i] = count + i;
  clv_buffer_unmap (buffer);
  buffer->record_size = sizeof *records;
  layer_reset_counts ();
}

/* Returns how many bytes were mapped. */
static gsize
check_list (ClvBuffer *buffer, guint count, guint n_maps)
{
  const ClvListHeader *list = clv_buffer_map (buffer, FALSE, NULL);
  const guint64 *records = (const guint64 *) (list + 1);
  gsize size = buffer->mapped_size;

  ck_assert (clv_buffer_map (buffer, FALSE, NULL) == list);
  ck_assert_int_eq (layer_count ("clEnqueueMapBuffer"), n_maps);
  ck_assert_int_eq (list->count, count);
  ck_assert_int_ge (size, clv_list_size (count, sizeof *records));
  for (guint i = 0; i < count; i++)
    g_assert_cmpuint (records[i], ==, count + i);
  clv_buffer_unmap (buffer);
  clv_buffer_unmap (buffer);
  ck_assert_int_eq (layer_count ("clEnqueueUnmapMemObject"), n_maps);
  return size;
}

static ClvBuffer *
new_list (void)
{
  layer_settings ()->mali = TRUE;
  g_autoptr (GstClvContext) context = gst_clv_context_new (NULL, NULL);

  return clv_buffer_new (
      context->heap, clv_list_size (ROOM, sizeof (guint64)), NULL);
}

GST_START_TEST (test_maps_follow_the_count)
{
  static const struct
  {
    guint count, n_maps;
    gboolean in_part;
  } steps[] = { { 10, 1, FALSE }, { 0, 1, TRUE }, { 1000, 1, TRUE },
    { 40000, 2, TRUE }, { 44000, 1, TRUE }, { ROOM, 2, FALSE }, { 5, 1, FALSE },
    { 5, 1, TRUE } };
  g_autoptr (ClvBuffer) buffer = new_list ();

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    write_list (buffer, steps[i].count);

    gsize size = check_list (buffer, steps[i].count, steps[i].n_maps);
    ck_assert_int_eq (size < buffer->size / 2, steps[i].in_part);
  }
}
GST_END_TEST;

GST_START_TEST (test_either_map_fails)
{
  g_autoptr (ClvBuffer) buffer = new_list ();
  g_autoptr (GError) error = NULL;

  write_list (buffer, 0);
  check_list (buffer, 0, 1);
  write_list (buffer, ROOM);
  layer_fail ("clEnqueueMapBuffer", __i__, CL_OUT_OF_RESOURCES);
  ck_assert (!clv_buffer_map (buffer, FALSE, &error));
  ck_assert (strstr (error->message, "clEnqueueMapBuffer failed"));
  ck_assert_int_eq (layer_count ("clEnqueueUnmapMemObject"), __i__ - 1);

  layer_fail (NULL, 0, 0);
  layer_reset_counts ();
  check_list (buffer, ROOM, 3 - __i__);
}
GST_END_TEST;

/* The second element draws the list, on the same device or on another. The
 * third case is a discrete card, where too little of it has been prefetched. */
GST_START_TEST (test_corners_after_a_blank_scene)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 640, 480);
  g_autofree char *expected = digest_expected (
      "clfast threshold=5 max-keypoints=0 ! cloverlay", picture, 12);

  if (__i__ == 2)
    layer_pose ("geforce");
  else
    layer_settings ()->twin = layer_settings ()->mali = TRUE;
  g_autoptr (GstHarness) h =
      harness_new ("clfast threshold=5 max-keypoints=0 ! cloverlay %s",
          __i__ == 1 ? "device=twin" : "");

  for (int i = 0; i < 12; i++) {
    g_autoptr (GstBuffer) blank = harness_process (h, picture);
    g_autoptr (GBytes) list = gst_clv_buffer_get_keypoints_bytes (blank, NULL);

    ck_assert_int_eq (g_bytes_get_size (list), 0);
  }

  g_autofree char *got = digest_run (h, picture, 12, NULL, NULL);
  ck_assert_msg (
      g_regex_match_simple ("keypoints=[0-9]{6}", got, 0, 0), "%s", got);
  g_assert_cmpstr (got, ==, expected);
}
GST_END_TEST;

/* Returns how many downloads the element made, and the reader in @on_reading.
 */
static guint
count_downloads (GstHarness *h, const Picture *picture, guint *on_reading)
{
  layer_reset_counts ();
  g_autoptr (GstBuffer) buffer = harness_process (h, picture);
  guint ahead = layer_count (LAYER_DOWNLOAD);

  if (on_reading) {
    g_bytes_unref (gst_clv_buffer_get_keypoints_bytes (buffer, NULL));
    *on_reading = layer_count (LAYER_DOWNLOAD) - ahead;
  }
  return ahead;
}

GST_START_TEST (test_lists_that_are_read_are_prefetched)
{
  g_autoptr (Picture) picture = picture_new_random ("GRAY8", 64, 48);
  guint ahead = 0, on_reading;

  layer_pose ("geforce");
  g_autoptr (GstHarness) h = harness_new ("clfast");

  for (int i = 0; i < 20; i++)
    ahead = count_downloads (h, picture, &on_reading);
  ck_assert_int_eq (ahead, 1);
  ck_assert_int_eq (on_reading, 0);

  for (int i = 0; i < 20; i++)
    ahead = count_downloads (h, picture, NULL);
  ck_assert_int_eq (ahead, 0);
}
GST_END_TEST;

static Suite *
lists_suite (void)
{
  Suite *suite = suite_create ("lists");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_maps_follow_the_count);
  tcase_add_loop_test (tcase, test_either_map_fails, 1, 3);
  tcase_add_loop_test (tcase, test_corners_after_a_blank_scene, 0, 3);
  tcase_add_test (tcase, test_lists_that_are_read_are_prefetched);
  return suite;
}

GST_CHECK_MAIN (lists);
