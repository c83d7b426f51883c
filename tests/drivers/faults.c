/* SPDX-License-Identifier: MIT */
/* Drivers that fail, and jobs that cannot fit. */
#include "tests/elements/digest.h"
#include "tests/layer/layer.h"

#include <gst/app/app.h>
#include <string.h>

#define N_FRAMES 3

typedef struct
{
  GstElement *pipeline;
  Picture *picture;
  /* The frames that came out and could be read. */
  GString *frames;
  gboolean unreadable;
  /* An accessor gave the cause, so no element has to. */
  gboolean told;
} Run;

static void
note_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Run *run)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  GstMapInfo map;

  if (run->unreadable || !gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    run->unreadable = TRUE;
    return;
  }

  g_autofree char *sum =
      g_compute_checksum_for_data (G_CHECKSUM_MD5, map.data, map.size);
  gst_buffer_unmap (buffer, &map);
  if (digest_metas (line, buffer, &error)) {
    g_string_append_printf (run->frames, "%s%s\n", sum, line->str);
  } else {
    ck_assert (strstr (error->message, "failed with CL_"));
    run->unreadable = run->told = TRUE;
  }
}

static void
run_init (Run *run, const char *chain)
{
  g_autofree char *launch =
      g_strdup_printf ("appsrc name=src format=time ! %s ! fakesink name=sink "
                       "signal-handoffs=true",
          chain);

  run->pipeline = gst_parse_launch (launch, NULL);
  run->picture = picture_new ("NV12", 64, 48);
  run->frames = g_string_new (NULL);

  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (run->pipeline), "sink");
  g_signal_connect (sink, "handoff", G_CALLBACK (note_frame), run);
}

static void
run_clear (Run *run)
{
  gst_object_unref (run->pipeline);
  picture_free (run->picture);
  g_string_free (run->frames, TRUE);
}

static void
feed (Run *run)
{
  g_autoptr (GstElement) src =
      gst_bin_get_by_name (GST_BIN (run->pipeline), "src");
  g_autoptr (GstCaps) caps = harness_caps (run->picture);

  gst_app_src_set_caps (GST_APP_SRC (src), caps);
  for (int i = 0; i < N_FRAMES; i++) {
    digest_draw (run->picture, i);
    gst_app_src_push_buffer (GST_APP_SRC (src), harness_buffer (run->picture));
  }
  gst_app_src_end_of_stream (GST_APP_SRC (src));
}

/* From NULL to the end and back. Returns the errors of our elements, a line
 * each; a source adds its own "internal data stream error" to any. */
static GPtrArray *
play (Run *run)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (run->pipeline);
  GPtrArray *errors = g_ptr_array_new_with_free_func (g_free);
  GstClockTime patience = 0;
  GstMessage *message;

  g_string_truncate (run->frames, 0);
  run->unreadable = run->told = FALSE;
  if (gst_element_set_state (run->pipeline, GST_STATE_PLAYING) !=
      GST_STATE_CHANGE_FAILURE) {
    feed (run);
    patience = GST_CLOCK_TIME_NONE;
  }

  while ((message = gst_bus_timed_pop_filtered (
              bus, patience, GST_MESSAGE_EOS | GST_MESSAGE_ERROR))) {
    g_autoptr (GError) error = NULL;

    if (g_str_has_prefix (G_OBJECT_TYPE_NAME (message->src), "GstCl")) {
      gst_message_parse_error (message, &error, NULL);
      g_ptr_array_add (errors, g_strdup (error->message));
    }
    gst_message_unref (message);
    gst_element_set_state (run->pipeline, GST_STATE_READY);
    patience = 0;
  }
  gst_element_set_state (run->pipeline, GST_STATE_NULL);
  return errors;
}

static void
check_fault (Run *run, const char *expected, const char *call, guint nth)
{
  static const cl_int statuses[] = { CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY,
    CL_MEM_OBJECT_ALLOCATION_FAILURE };
  /* From these, the first status would have the element try another variant. */
  static const char *const of_kernels[] = { "clBuildProgram", "clCreateKernel",
    "clEnqueueNDRangeKernel", NULL };
  guint first = g_strv_contains (of_kernels, call) ? 1 : 0;

  layer_reset_counts ();
  layer_fail (
      call, nth, statuses[first + nth % (G_N_ELEMENTS (statuses) - first)]);
  g_autoptr (GPtrArray) errors = play (run);

  layer_fail (NULL, 0, 0);
  ck_assert_msg (errors->len <= 1, "%s #%u: %u errors", call, nth, errors->len);
  ck_assert_msg (g_str_has_prefix (expected, run->frames->str),
      "%s #%u: a wrong frame", call, nth);
  if (errors->len == 1)
    ck_assert_msg (strstr (errors->pdata[0], "failed with CL_"), "%s #%u: %s",
        call, nth, (char *) errors->pdata[0]);
  else if (!run->told)
    ck_assert_msg (g_str_equal (run->frames->str, expected),
        "%s #%u: frames lost in silence", call, nth);
}

static gboolean
can_fail (const char *name)
{
  return g_str_has_prefix (name, "cl") || g_str_equal (name, LAYER_EXECUTION);
}

/* Fails each call of a clean run in turn, except those that @done has with the
 * same count. Each run is a restart of the same elements. Returns the counts.
 */
static GHashTable *
sweep (Run *run, GHashTable *done)
{
  g_ptr_array_unref (play (run));
  layer_reset_counts ();
  g_autoptr (GPtrArray) errors = play (run);
  g_autofree char *expected = g_strdup (run->frames->str);
  g_auto (GStrv) names = layer_counted_names ();
  GHashTable *counts =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  ck_assert (errors->len == 0 && *expected);
  for (guint i = 0; names[i]; i++)
    g_hash_table_insert (
        counts, g_strdup (names[i]), GUINT_TO_POINTER (layer_count (names[i])));
  for (guint i = 0; names[i]; i++) {
    gpointer count = g_hash_table_lookup (counts, names[i]);

    if (!can_fail (names[i]) ||
        (done && g_hash_table_lookup (done, names[i]) == count))
      continue;
    for (guint nth = 1; nth <= GPOINTER_TO_UINT (count); nth++)
      check_fault (run, expected, names[i], nth);
  }

  g_autoptr (GPtrArray) last = play (run);
  ck_assert_int_eq (last->len, 0);
  g_assert_cmpstr (run->frames->str, ==, expected);
  return counts;
}

static void
sweep_chain (const char *chain, gboolean with_start_up)
{
  GstClvContext *context = gst_clv_context_new (NULL, NULL);
  GstContext *packed = gst_clv_context_to_gst_context (context);
  Run run;

  /* With a context that outlives the runs, they are quick. */
  run_init (&run, chain);
  gst_element_set_context (run.pipeline, packed);
  g_autoptr (GHashTable) done = sweep (&run, NULL);
  run_clear (&run);
  gst_context_unref (packed);
  gst_object_unref (context);

  if (with_start_up) {
    run_init (&run, chain);
    g_hash_table_unref (sweep (&run, done));
    run_clear (&run);
  }
  ck_assert_int_eq (layer_live_objects (), 0);
}

GST_START_TEST (test_every_call_fails_in_turn)
{
  layer_settings ()->mali = TRUE;
  sweep_chain (registry_tiny_chain (__i__), TRUE);
}
GST_END_TEST;

/* Frames go up and down through staging memory, or are written as rectangles.
 */
GST_START_TEST (test_transfers_fail)
{
  layer_pose (__i__ ? "panfrost" : "mali");
  layer_settings ()->discrete = !__i__;
  sweep_chain ("clbilateral", FALSE);
}
GST_END_TEST;

/* The ways in that a copied frame does not take. */
GST_START_TEST (test_wrapping_and_importing_fail)
{
  layer_settings ()->mali = __i__ != LAYER_IMPORT_NONE;
  layer_settings ()->import = __i__;
  if (__i__ != LAYER_IMPORT_NONE)
    harness_use_dmabufs ();
  sweep_chain ("clfast ! clbilateral", FALSE);
}
GST_END_TEST;

GST_START_TEST (test_every_build_fails)
{
  Run run;

  layer_settings ()->fail_builds = "";
  run_init (&run,
      __i__ < registry_count_device_elements () ? registry_tiny_chain (__i__)
                                                : ALL_FIVE);
  for (int i = 0; i < (__i__ < registry_count_device_elements () ? 1 : 200);
       i++) {
    g_autoptr (GPtrArray) errors = play (&run);

    ck_assert_int_eq (errors->len, 1);
    ck_assert (strstr (errors->pdata[0], "the test layer failed this build"));
    ck_assert_int_eq (layer_live_objects (), 0);
  }
  run_clear (&run);
}
GST_END_TEST;

/* Elements stop one by one, and those upstream may still come upon the failure.
 * A pipeline that only loses an element must hear of the next one. */
GST_START_TEST (test_stopping_repeats_no_error)
{
  gboolean whole = __i__;
  g_autoptr (Picture) picture = picture_new ("GRAY8", 64, 48);
  g_autoptr (GstHarness) h = harness_new ("clbilateral ! clfast");
  GstMapInfo map;

  layer_reset_counts ();
  layer_fail (LAYER_EXECUTION, 1, CL_OUT_OF_RESOURCES);
  g_autoptr (GstBuffer) output = harness_process (h, picture);
  GstMemory *memory = gst_buffer_peek_memory (output, 0);

  ck_assert (!gst_memory_map (memory, &map, GST_MAP_READ));
  harness_assert_message (h, GST_MESSAGE_ERROR, "Work on the device failed");

  gst_element_set_state (
      whole ? h->element : harness_element (h, "clfast"), GST_STATE_READY);
  ck_assert (!gst_memory_map (memory, &map, GST_MAP_READ));
  g_autofree char *again = harness_pop_message (h, GST_MESSAGE_ERROR);
  ck_assert_int_eq (again == NULL, whole);
  gst_element_set_state (h->element, GST_STATE_PLAYING);
}
GST_END_TEST;

GST_START_TEST (test_too_large_for_the_device)
{
  layer_settings ()->memory_size = 64 << 20;
  g_autoptr (GstHarness) h = harness_new ("%s", registry_chain (__i__));

  gst_harness_set_src_caps_str (
      h, "video/x-raw,format=RGBA,width=16384,height=16384,framerate=0/1");
  ck_assert_int_eq (
      gst_harness_push (h, gst_buffer_new ()), GST_FLOW_NOT_NEGOTIATED);

  g_autofree char *text = harness_pop_message (h, GST_MESSAGE_ERROR);
  ck_assert_msg (
      g_regex_match_simple ("needs [0-9.]+.GiB .* has 16\\.0.MiB", text, 0, 0),
      "%s", text);
  ck_assert (!harness_pop_message (h, GST_MESSAGE_ERROR));
  ck_assert_int_eq (layer_count (LAYER_ALLOCATION), 0);
}
GST_END_TEST;

GST_START_TEST (test_empty_platform_first)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 64, 48);
  g_autofree char *expected = digest_expected ("clfast", picture, 1);
  guint queries = layer_count ("clGetDeviceIDs");

  layer_settings ()->empty_platform = TRUE;
  layer_reset_counts ();
  g_autofree char *got = digest_expected ("clfast", picture, 1);
  g_assert_cmpstr (got, ==, expected);
  ck_assert_int_gt (layer_count ("clGetDeviceIDs"), queries);
}
GST_END_TEST;

GST_START_TEST (test_two_devices)
{
  static const char launch[] =
      "clbilateral ! clfast device=twin ! cllktracker device=twin ! cloverlay";
  g_autoptr (Picture) picture = picture_new ("NV12", 64, 48);
  g_autofree char *expected = digest_expected (
      "clbilateral ! clfast ! cllktracker ! cloverlay", picture, 3);
  g_autofree char *asked = NULL, *other = NULL;

  layer_settings ()->twin = TRUE;
  layer_reset_counts ();
  g_autoptr (GstHarness) h = harness_new (launch);
  g_autofree char *got = digest_run (h, picture, 3, NULL, NULL);

  g_assert_cmpstr (got, ==, expected);
  g_object_get (harness_element (h, "clfast"), "device-name", &asked, NULL);
  g_object_get (
      harness_element (h, "clbilateral"), "device-name", &other, NULL);
  g_assert_cmpstr (asked, ==, "Twin");
  g_assert_cmpstr (other, !=, "Twin");
  ck_assert_int_eq (layer_count ("clCreateContext"), 2);
}
GST_END_TEST;

static Suite *
faults_suite (void)
{
  Suite *suite = suite_create ("faults");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (tcase, test_every_call_fails_in_turn, 0,
      registry_count_device_elements ());
  tcase_add_loop_test (tcase, test_transfers_fail, 0, 2);
  tcase_add_loop_test (tcase, test_wrapping_and_importing_fail, 0, 4);
  tcase_add_loop_test (
      tcase, test_every_build_fails, 0, registry_count_device_elements () + 1);
  tcase_add_loop_test (tcase, test_stopping_repeats_no_error, 0, 2);
  tcase_add_loop_test (tcase, test_too_large_for_the_device, 0,
      registry_count_device_elements ());
  tcase_add_test (tcase, test_empty_platform_first);
  tcase_add_test (tcase, test_two_devices);
  return suite;
}

GST_CHECK_MAIN (faults);
