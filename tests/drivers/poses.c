/* SPDX-License-Identifier: MIT */
/* The elements on drivers that differ from PoCL, as the layer poses them. */
#include "tests/elements/digest.h"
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
  g_autoptr (GstHarness) h = harness_new (
      "clresize width=300 ! clbilateral ! clfast ! cllktracker ! cloverlay");

  g_free (digest_run (h, picture, 2, NULL, NULL));
  assert_no_complaint (h);
  ck_assert_int_le (layer_peak_local_memory (), 4096);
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

/* Every launch that can be split is, into single groups or a few. */
GST_START_TEST (test_splitting_changes_no_result)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 200, 150);
  char *digests[2];
  guint launches[2];

  g_setenv ("GST_CLV_VARIANT", clv_variant_name (__i__), TRUE);
  for (int split = 0; split < 2; split++) {
    g_autoptr (GstHarness) h = harness_new (
        "clresize width=140 ! clbilateral ! " ANALYSERS " ! cloverlay");

    device_of (h)->compute_units = 1;
    device_of (h)->launch_budget = split ? 2e4 : INFINITY;
    layer_reset_counts ();
    digests[split] = digest_run (h, picture, 2, NULL, NULL);
    launches[split] = layer_count ("clEnqueueNDRangeKernel");
    assert_no_complaint (h);
  }
  digest_assert_results (digests[0]);
  g_assert_cmpstr (digests[1], ==, digests[0]);
  ck_assert_int_gt (launches[1], 2 * launches[0]);
  g_free (digests[0]);
  g_free (digests[1]);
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
  return suite;
}

GST_CHECK_MAIN (poses);
