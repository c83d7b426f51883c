/* SPDX-License-Identifier: MIT */
/* The elements on drivers that differ from PoCL, as the layer poses them. */
#include "tests/elements/camera.h"
#include "tests/elements/digest.h"
#include "tests/elements/registry.h"
#include "tests/layer/layer.h"

#include "gst/clv/gstclv-private.h"

#include <math.h>
#include <string.h>

#define EVERYTHING ALL_FIVE " ! cloverlay"
#define N_FRAMES 3

/* The device of a harness's elements, which keep it alive. */
static ClvDevice *
device_of (GstHarness *h)
{
  g_autoptr (GstContext) packed =
      gst_element_get_context (h->element, GST_CLV_CONTEXT_TYPE);
  g_autoptr (GstClvContext) context = gst_clv_context_from_gst_context (packed);

  return context->device;
}

static void
assert_no_complaint (GstHarness *h)
{
  g_autofree char *text =
      harness_pop_message (h, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);

  ck_assert_msg (!text, "%s", text);
}

/* What @launch gives with the kernels of @variant, before any pose. */
static char *
digest_with (const char *variant, const char *launch, const Picture *shape)
{
  g_setenv ("GST_CLV_VARIANT", variant, TRUE);
  char *digest = digest_expected (launch, shape, N_FRAMES);
  g_unsetenv ("GST_CLV_VARIANT");
  return digest;
}

static void
set_up (void)
{
  g_unsetenv ("GST_CLV_VARIANT");
  /* PoCL would otherwise compile every kernel again for each pose's groups and
   * offsets. */
  g_setenv ("POCL_WORK_GROUP_SPECIALIZATION", "0", TRUE);
}

GST_START_TEST (test_unusable_device_is_passed_over)
{
  static const char *const reasons[] = {
    [LAYER_FLAW_OPENCL_1_1] = "older than OpenCL 1.2",
    [LAYER_FLAW_UNAVAILABLE] = "not available",
    [LAYER_FLAW_NO_COMPILER] = "no compiler",
  };
  g_autoptr (GstClvContext) real = gst_clv_context_new (NULL, NULL);

  layer_settings ()->flaw = __i__;
  g_autoptr (GstClvContext) chosen = gst_clv_context_new (NULL, NULL);
  ck_assert (chosen->device->id == real->device->id);

  for (int by_name = 0; by_name < 2; by_name++) {
    g_autofree char *text = harness_fail_to_start (by_name
            ? "appsrc ! clfast device=flawed ! fakesink"
            : "appsrc ! clfast device=0 ! fakesink");

    ck_assert_msg (
        strstr (text, "Flawed") && strstr (text, reasons[__i__]), "%s", text);
  }
}
GST_END_TEST;

GST_START_TEST (test_variant_suits_the_device)
{
  static const char *const cases[][2] = { { "mali", "mali" },
    { "panfrost", "mali" }, { "radeon", "gpu" }, { "geforce", "gpu" },
    { "powervr", "mali" }, { "v3d", "mali" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    *layer_settings () = (LayerSettings){ 0 };
    layer_pose (cases[i][0]);

    g_autoptr (GstClvContext) context = gst_clv_context_new (NULL, NULL);
    g_assert_cmpstr (
        clv_variant_name (context->device->variant), ==, cases[i][1]);
  }
}
GST_END_TEST;

/* Some versions of Panfrost reserve local memory for all groups at once, so
 * only launches of one group may have any. A PowerVR has just 4 KB. */
GST_START_TEST (test_little_local_memory)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 320, 240);

  layer_pose ("powervr");
  for (int i = 0; i < registry_count_device_elements (); i++) {
    g_autoptr (GstHarness) h = harness_new ("%s", registry_chain (i));

    g_free (digest_run (h, picture, 2, NULL, NULL));
    assert_no_complaint (h);
    ck_assert_msg (layer_peak_local_memory () <= 4096, "%s", registry_name (i));
  }
}
GST_END_TEST;

GST_START_TEST (test_missing_integers_are_named)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 64, 48);

  layer_pose ("v3d");
  layer_settings ()->fail_builds = "";
  g_setenv ("GST_CLV_CACHE_DIR", "", TRUE);
  g_autoptr (GstHarness) h = harness_new ("clbilateral");

  ck_assert_int_eq (harness_push (h, picture), GST_FLOW_ERROR);
  harness_assert_message (h, GST_MESSAGE_ERROR, "lacks 64-bit integers");
}
GST_END_TEST;

GST_START_TEST (test_long_launch_escapes_the_watchdog)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 320, 240);
  char *digests[2];

  layer_pose ("panfrost");
  for (int small = 0; small < 2; small++) {
    layer_settings ()->compute_units = small ? 1 : 64;
    /* So many of these work-items would take a G31 about 100 ms. */
    layer_settings ()->watchdog = small ? 12000 : 0;
    digests[small] = digest_expected ("clbilateral diameter=21", picture, 1);
  }
  ck_assert_int_eq (layer_count (LAYER_KILLED), 0);
  g_assert_cmpstr (digests[1], ==, digests[0]);
  g_free (digests[0]);
  g_free (digests[1]);
}
GST_END_TEST;

/* Adds the launches that it took to @launches. */
static char *
digest_with_budget (const char *launch, double budget, guint *launches)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 140, 106);
  g_autoptr (GstHarness) h = harness_new ("%s", launch);

  device_of (h)->compute_units = 1;
  device_of (h)->launch_budget = budget;
  layer_reset_counts ();

  char *digest = digest_run (h, picture, N_FRAMES, NULL, NULL);
  *launches += layer_count ("clEnqueueNDRangeKernel");
  assert_no_complaint (h);
  return digest;
}

/* Every launch that can be split is, into single groups or a few. */
GST_START_TEST (test_splitting_changes_no_result)
{
  guint whole = 0, parts = 0;

  g_setenv ("GST_CLV_VARIANT", clv_variant_name (__i__), TRUE);
  harness_share_context ();
  for (int i = 0; i < registry_count_device_elements (); i++) {
    g_autofree char *expected =
        digest_with_budget (registry_chain (i), INFINITY, &whole);
    g_autofree char *got = digest_with_budget (registry_chain (i), 1e4, &parts);

    ck_assert_msg (g_str_equal (got, expected), "%s", registry_name (i));
  }
  harness_unshare_context ();
  ck_assert_int_gt (parts, 2 * whole);
}
GST_END_TEST;

GST_START_TEST (test_pocl_allocates_at_once)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 64, 48);

  layer_settings ()->mali = __i__;
  layer_settings ()->pocl_version = "3.1";
  g_free (digest_expected (EVERYTHING, picture, 2));
  ck_assert_int_gt (layer_count (LAYER_ALLOCATION), 0);
  ck_assert_int_eq (layer_count (LAYER_LAZY_ALLOCATION), 0);
}
GST_END_TEST;

GST_START_TEST (test_discrete_card_keeps_frames_to_itself)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 98, 70);
  g_autofree char *expected = digest_with ("gpu", EVERYTHING, picture);

  layer_pose (__i__ ? "radeon" : "geforce");
  layer_settings ()->delay = TRUE;
  g_autoptr (GstHarness) h = harness_new (EVERYTHING);
  g_autofree char *got = digest_run (h, picture, N_FRAMES, NULL, NULL);

  g_assert_cmpstr (got, ==, expected);
  ck_assert_int_eq (layer_count (LAYER_BUS_ACCESS), 0);
  g_clear_pointer (&h, harness_free);
  ck_assert_int_eq (layer_live_objects (), 0);
}
GST_END_TEST;

/* Counts the warnings, which must all be of a fall back for @cause. */
static guint
count_fallbacks (GstHarness *h, const char *cause)
{
  guint count = 0;
  char *text;

  while ((text = harness_pop_message (
              h, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING))) {
    ck_assert_msg (
        g_str_has_prefix (text, "Falling back to the mali kernels") &&
            strstr (text, cause),
        "%s", text);
    g_free (text);
    count++;
  }
  return count;
}

/* With frames that are copied, and with frames that have to be acquired. */
GST_START_TEST (test_failed_build_falls_back)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 98, 70);
  g_autofree char *expected = digest_with ("mali", EVERYTHING, picture);

  layer_pose ("geforce");
  layer_settings ()->fail_builds = "VARIANT_GPU";
  layer_settings ()->import = __i__ ? LAYER_IMPORT_KHR : LAYER_IMPORT_NONE;
  if (__i__)
    harness_use_dmabufs ();
  g_autoptr (GstHarness) h = harness_new (EVERYTHING);
  g_autofree char *got = digest_run (h, picture, N_FRAMES, NULL, NULL);

  g_assert_cmpstr (got, ==, expected);
  ck_assert_int_eq (count_fallbacks (h, "the test layer failed this build"), 6);
  g_clear_pointer (&h, harness_free);
  ck_assert_int_eq (layer_live_objects (), 0);
}
GST_END_TEST;

/* The gpu kernels are too large in their groups, or in their local memory. */
GST_START_TEST (test_large_kernel_falls_back)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 98, 70);
  g_autofree char *expected = digest_with ("mali", "clbilateral", picture);

  layer_pose (__i__ ? "powervr" : "adreno");
  if (__i__)
    g_setenv ("GST_CLV_VARIANT", "gpu", TRUE);
  g_autoptr (GstHarness) h = harness_new ("clbilateral");
  g_autofree char *got = digest_run (h, picture, N_FRAMES, NULL, NULL);

  g_assert_cmpstr (got, ==, expected);
  ck_assert_int_eq (
      count_fallbacks (h, __i__ ? "bytes of local memory" : "in a group"), 1);
}
GST_END_TEST;

/* A kernel that only the second frame needs is refused. That frame then starts
 * afresh, and must not keep the field that was never computed. */
GST_START_TEST (test_refused_launch_falls_back)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 98, 70);

  layer_pose ("geforce");
  layer_settings ()->import = LAYER_IMPORT_KHR;
  harness_use_dmabufs ();
  g_autoptr (GstHarness) h = harness_new ("cltvl1flow");

  for (int i = 0; i < 3; i++) {
    digest_draw (picture, i);
    if (i == 1)
      layer_refuse_new_kernel ();
    g_autoptr (GstBuffer) output = harness_process (h, picture);

    ck_assert_int_eq (gst_clv_buffer_get_flow_meta (output) != NULL, i == 2);
  }
  ck_assert_int_eq (count_fallbacks (h, "CL_OUT_OF_RESOURCES"), 1);
}
GST_END_TEST;

/* A new kernel is refused with @refused_at frames held, unless that is -1. */
static char *
digest_held_frames (int refused_at)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 160, 120);
  g_autoptr (GstHarness) h = harness_new ("clstabilize lookahead=3");
  GString *text = g_string_new (NULL);

  for (int i = 0; i < 6; i++) {
    digest_draw (picture, i);
    if (i == refused_at)
      layer_refuse_new_kernel ();
    ck_assert_int_eq (harness_push (h, picture), GST_FLOW_OK);
  }
  gst_harness_push_event (h, gst_event_new_eos ());
  ck_assert_int_eq (gst_harness_buffers_in_queue (h), 6);
  for (int i = 0; i < 6; i++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (h);

    digest_output (text, h, output);
  }
  ck_assert_int_eq (
      count_fallbacks (h, "CL_OUT_OF_RESOURCES"), refused_at >= 0);
  return g_string_free (text, FALSE);
}

/* While the second frame is analysed, and while the first is rendered. The new
 * kernels see all frames again, so nothing is left of the old ones. */
GST_START_TEST (test_held_frames_outlast_a_fallback)
{
  layer_pose ("geforce");
  g_autofree char *got = digest_held_frames (__i__ ? 3 : 1);

  g_setenv ("GST_CLV_VARIANT", "mali", TRUE);
  g_autofree char *expected = digest_held_frames (-1);
  g_assert_cmpstr (got, ==, expected);
}
GST_END_TEST;

GST_START_TEST (test_added_point_outlasts_a_fallback)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 98, 70);
  guint64 id;
  guint count;

  layer_pose ("geforce");
  layer_settings ()->fail_builds = "VARIANT_GPU";
  g_autoptr (GstHarness) h = harness_new ("cllktracker");

  g_signal_emit_by_name (harness_element (h, "cllktracker"), "add-point",
      GST_CLOCK_TIME_NONE, 40.0, 30.0, &id);
  g_autoptr (GstBuffer) output = harness_process (h, picture);
  g_autofree GstClvTrack *tracks =
      gst_clv_buffer_get_tracks (output, &count, NULL);

  ck_assert (count == 1 && tracks[0].id == id);
}
GST_END_TEST;

GST_START_TEST (test_rusticl_uploads_without_a_map)
{
  static const char *const formats[] = { "NV12", "I420", "YUY2", "RGB" };
  g_autoptr (Picture) picture = camera_picture (formats[__i__], 97, 71, 64);
  g_autofree char *expected = digest_with ("mali", "clfast", picture);

  layer_pose ("panfrost");
  g_autoptr (GstHarness) h = harness_new ("clfast");

  layer_reset_counts ();
  gst_buffer_unref (harness_process (h, picture));
  ck_assert_int_eq (layer_count ("clEnqueueMapBuffer"), 0);
  ck_assert_int_eq (
      layer_count (LAYER_UPLOAD), picture->frame.format->n_planes);

  g_autofree char *got = digest_run (h, picture, N_FRAMES, NULL, NULL);
  g_assert_cmpstr (got, ==, expected);
}
GST_END_TEST;

/* Only a board's decoders give rows under caps that do not state a layout. */
GST_START_TEST (test_dmabuf_is_offered_where_it_can_be_read)
{
  gboolean imports = __i__ & 1, board = __i__ & 2;
  g_autoptr (GstCaps) legacy =
      gst_caps_from_string ("video/x-raw(memory:DMABuf),format=NV12");

  layer_pose (board ? "mali" : "radeon");
  layer_settings ()->import = imports ? LAYER_IMPORT_KHR : LAYER_IMPORT_NONE;
  for (int i = 0; i < registry_count_device_elements (); i++) {
    g_autoptr (GstHarness) h = harness_new ("%s", registry_chain (i));
    g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (h->srcpad, NULL);

    ck_assert (!gst_caps_is_empty (offered));
    ck_assert_int_eq (
        gst_caps_can_intersect (offered, legacy), imports && board);
  }
}
GST_END_TEST;

static Suite *
poses_suite (void)
{
  Suite *suite = suite_create ("poses");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (tcase, set_up, NULL);
  tcase_add_loop_test (tcase, test_unusable_device_is_passed_over,
      LAYER_FLAW_OPENCL_1_1, LAYER_FLAW_NO_COMPILER + 1);
  tcase_add_test (tcase, test_variant_suits_the_device);
  tcase_add_test (tcase, test_little_local_memory);
  tcase_add_test (tcase, test_missing_integers_are_named);
  tcase_add_test (tcase, test_long_launch_escapes_the_watchdog);
  tcase_add_loop_test (
      tcase, test_splitting_changes_no_result, 0, CLV_N_VARIANTS);
  tcase_add_loop_test (tcase, test_pocl_allocates_at_once, 0, 2);
  tcase_add_loop_test (tcase, test_discrete_card_keeps_frames_to_itself, 0, 2);
  tcase_add_loop_test (tcase, test_failed_build_falls_back, 0, 2);
  tcase_add_loop_test (tcase, test_large_kernel_falls_back, 0, 2);
  tcase_add_test (tcase, test_refused_launch_falls_back);
  tcase_add_loop_test (tcase, test_held_frames_outlast_a_fallback, 0, 2);
  tcase_add_test (tcase, test_added_point_outlasts_a_fallback);
  tcase_add_loop_test (tcase, test_rusticl_uploads_without_a_map, 0, 4);
  tcase_add_loop_test (
      tcase, test_dmabuf_is_offered_where_it_can_be_read, 0, 4);
  return suite;
}

GST_CHECK_MAIN (poses);
