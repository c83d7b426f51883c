/* SPDX-License-Identifier: MIT */
#include "harness.h"

#include "tests/reference/tvl1.h"

#include <math.h>

/* Frame @index of a pan by (3, 2) pixels a frame. */
static Picture *
pan (const char *format, int width, int height, int index)
{
  g_autofree Texture *texture = texture_new (128, 96, 2, 1);

  return scene_picture_new (
      format, width, height, texture, (View){ 3 * index, 2 * index });
}

static GstBuffer *
process_pan (
    GstHarness *h, const char *format, int width, int height, int index)
{
  g_autoptr (Picture) picture = pan (format, width, height, index);

  return harness_process (h, picture);
}

/* The field of such a frame in GRAY8, or NULL if it has none. */
static GBytes *
field_of_pan (GstHarness *h, int width, int height, int index)
{
  g_autoptr (GstBuffer) out = process_pan (h, "GRAY8", width, height, index);
  g_autoptr (GError) error = NULL;
  int columns, rows;
  GBytes *field = gst_clv_buffer_get_flow_bytes (out, &columns, &rows, &error);

  g_assert_no_error (error);
  g_assert_true (!field || (columns == width && rows == height));
  return field;
}

static void
assert_motion (
    GstBuffer *buffer, float x, float y, double dx, double dy, double within)
{
  GstClvFlowMeta *meta = gst_clv_buffer_get_flow_meta (buffer);
  float got_x, got_y;

  g_assert_nonnull (meta);
  g_assert_true (gst_clv_flow_meta_sample (meta, x, y, &got_x, &got_y, NULL));
  g_assert_cmpfloat (hypot (got_x - dx, got_y - dy), <, within);
}

/* Asserts that @launch gives the reference's flow for @params. */
static void
check_settings (const char *launch, ClvTvl1Params params, int width, int height)
{
  g_autoptr (GstHarness) h = harness_new ("%s", launch);
  g_autoptr (Picture) first = pan ("GRAY8", width, height, 0);
  g_autoptr (Picture) second = pan ("GRAY8", width, height, 1);
  ClvTvl1Plan plan;

  g_assert_null (field_of_pan (h, width, height, 0));
  g_autoptr (GBytes) field = field_of_pan (h, width, height, 1);
  const float *got = g_bytes_get_data (field, NULL);

  clv_tvl1_plan_init (&plan, &params, width, height);
  g_autofree float *wanted = reference_tvl1 (&plan, first, second, NULL);

  g_assert_cmpfloat (
      scene_flow_distance (got, wanted, width * height), <, 0.02);

  /* The same pair after other frames. */
  for (int i = 3; i >= 0; i--)
    g_bytes_unref (field_of_pan (h, width, height, i));
  g_autoptr (GBytes) again = field_of_pan (h, width, height, 1);
  g_assert_true (g_bytes_equal (field, again));
}

GST_START_TEST (test_presets)
{
  check_settings ("cltvl1flow", CLV_TVL1_PARAMS (CLV_TVL1_BALANCED), 64, 48);
  check_settings (
      "cltvl1flow preset=fast", CLV_TVL1_PARAMS (CLV_TVL1_FAST), 48, 64);
  check_settings ("cltvl1flow preset=accurate",
      CLV_TVL1_PARAMS (CLV_TVL1_ACCURATE), 64, 48);
  check_settings (
      "cltvl1flow preset=classic", CLV_TVL1_PARAMS (CLV_TVL1_CLASSIC), 48, 64);
}
GST_END_TEST;

/* Far too little work to converge, so that each setting shows in the result. */
#define OVERRIDES \
  "tau=0.1 lambda=0.08 theta=0.45 scale-step=0.7 levels=3 warps=2 " \
  "iterations=6 median=5 epsilon=0.15"

GST_START_TEST (test_overrides_win_in_any_order)
{
  ClvTvl1Params params = { CLV_TVL1_CLASSIC, .tau = 0.1, .lambda = 0.08,
    .theta = 0.45, .scale_step = 0.7, .levels = 3, .warps = 2, .iterations = 6,
    .median = 5, .epsilon = 0.15, .downscale = 1 };

  check_settings ("cltvl1flow preset=classic " OVERRIDES, params, 64, 48);
  check_settings ("cltvl1flow " OVERRIDES " preset=classic", params, 64, 48);
}
GST_END_TEST;

GST_START_TEST (test_properties_read_back)
{
  g_autoptr (GstHarness) h = harness_new (
      "cltvl1flow " OVERRIDES " preset=fast warm-start=true downscale=4");
  double tau, lambda, theta, step, epsilon;
  int levels, warps, iterations, median, preset, warm, downscale;

  g_object_get (harness_element (h, "cltvl1flow"), "tau", &tau, "lambda",
      &lambda, "theta", &theta, "scale-step", &step, "epsilon", &epsilon,
      "levels", &levels, "warps", &warps, "iterations", &iterations, "median",
      &median, "preset", &preset, "warm-start", &warm, "downscale", &downscale,
      NULL);
  g_assert_true (tau == 0.1 && lambda == 0.08 && theta == 0.45 && step == 0.7 &&
      epsilon == 0.15);
  g_assert_true (levels == 3 && warps == 2 && iterations == 6 && median == 5);
  g_assert_true (preset == CLV_TVL1_FAST && warm && downscale == 4);
}
GST_END_TEST;

/* Each change of format is also a reset. */
GST_START_TEST (test_formats)
{
  static const char *const formats[] = { "NV12", "Y444", "UYVY", "RGB",
    "BGRx" };
  g_autoptr (GstHarness) h = harness_new ("cltvl1flow");

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (GstBuffer) first = process_pan (h, formats[i], 75, 53, 0);
    g_autoptr (Picture) in = pan (formats[i], 75, 53, 1);
    g_autoptr (GstBuffer) second = harness_process (h, in);
    g_autoptr (Picture) out = harness_picture (h, second);

    g_assert_null (gst_clv_buffer_get_flow_meta (first));
    assert_motion (second, 37, 26, 3, 2, 0.05);
    g_assert_cmpint (picture_max_difference (in, out), ==, 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_no_flow_spans_a_break)
{
  static const int sizes[][2] = { { 96, 72 }, { 72, 96 }, { 1, 1 },
    { 64, 48 } };
  g_autoptr (GstHarness) h = harness_new ("cltvl1flow warm-start=true");

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_assert_null (field_of_pan (h, sizes[i][0], sizes[i][1], 0));
    g_autoptr (GBytes) before = field_of_pan (h, sizes[i][0], sizes[i][1], 1);

    harness_flush (h);
    g_assert_null (field_of_pan (h, sizes[i][0], sizes[i][1], 0));
    g_autoptr (GBytes) after = field_of_pan (h, sizes[i][0], sizes[i][1], 1);

    g_assert_true (g_bytes_equal (before, after));
  }
}
GST_END_TEST;

/* There is no flow across a cut, nor between blank frames. */
GST_START_TEST (test_black_frames)
{
  static const gboolean lit[] = { FALSE, FALSE, TRUE, TRUE, FALSE, TRUE };
  g_autoptr (GstHarness) h = harness_new ("cltvl1flow");
  g_autoptr (Picture) black = picture_new ("GRAY8", 64, 48);

  for (guint i = 0; i < G_N_ELEMENTS (lit); i++) {
    g_autoptr (GstBuffer) out = lit[i] ? process_pan (h, "GRAY8", 64, 48, i)
                                       : harness_process (h, black);

    if (i == 0)
      g_assert_null (gst_clv_buffer_get_flow_meta (out));
    else if (lit[i] == lit[i - 1])
      assert_motion (out, 32, 24, 3 * lit[i], 2 * lit[i], 0.05);
    else
      assert_motion (out, 32, 24, 0, 0, 1e-9);
  }
}
GST_END_TEST;

GST_START_TEST (test_settings_change_while_playing)
{
  static const char *const presets[] = { "classic", "accurate", "fast" };
  g_autoptr (GstHarness) h = harness_new ("cltvl1flow");
  GObject *element = G_OBJECT (harness_element (h, "cltvl1flow"));

  g_assert_null (field_of_pan (h, 125, 93, 0));
  for (int i = 1; i <= 3; i++) {
    int factor = 8 >> i, columns, rows;
    GstClockTime previous, now;

    gst_util_set_object_arg (element, "preset", presets[i - 1]);
    g_object_set (element, "downscale", factor, NULL);
    g_autoptr (GstBuffer) out = process_pan (h, "GRAY8", 125, 93, i);
    GstClvFlowMeta *meta = gst_clv_buffer_get_flow_meta (out);

    assert_motion (out, 62, 46, 3, 2, 0.2 * factor);
    gst_clv_flow_meta_get_memory (meta, &columns, &rows);
    g_assert_cmpint (columns, ==, clv_div_up (125, factor));
    g_assert_cmpint (rows, ==, clv_div_up (93, factor));
    gst_clv_flow_meta_get_times (meta, &previous, &now);
    g_assert_cmpuint (previous, ==, (i - 1) * HARNESS_FRAME_TIME);
    g_assert_cmpuint (now, ==, i * HARNESS_FRAME_TIME);
  }
}
GST_END_TEST;

static const float *
confidence_of (GstBuffer *buffer, int width, int height)
{
  int columns, rows;
  g_autoptr (GBytes) vectors =
      gst_clv_buffer_get_flow_bytes (buffer, NULL, NULL, NULL);
  const float *confidence = gst_clv_flow_meta_get_confidence (
      gst_clv_buffer_get_flow_meta (buffer), &columns, &rows, NULL);

  g_assert_true (columns == width && rows == height);
  g_assert_cmpuint (g_bytes_get_size (vectors), ==, 8UL * width * height);
  return confidence;
}

/* It can be switched while playing. The pan takes the last columns out. */
GST_START_TEST (test_confidence)
{
  g_autoptr (GstHarness) h = harness_new ("cltvl1flow");

  g_assert_null (field_of_pan (h, 96, 72, 0));
  for (int i = 1; i <= 3; i++) {
    g_object_set (
        harness_element (h, "cltvl1flow"), "confidence", i == 2, NULL);
    g_autoptr (GstBuffer) out = process_pan (h, "GRAY8", 96, 72, i);
    const float *confidence = confidence_of (out, 96, 72);

    assert_motion (out, 48, 36, 3, 2, 0.05);
    g_assert_cmpint (confidence != NULL, ==, i == 2);
    if (confidence)
      g_assert_true (
          confidence[36 * 96 + 48] > 0.8 && confidence[36 * 96 + 95] == 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_confidence_follows_a_resize)
{
  g_autoptr (GstHarness) h = harness_new (
      "cltvl1flow confidence=true downscale=2 ! clresize width=48 height=48");

  gst_buffer_unref (process_pan (h, "GRAY8", 96, 72, 0));
  g_autoptr (GstBuffer) out = process_pan (h, "GRAY8", 96, 72, 1);
  const float *confidence = confidence_of (out, 48, 48);

  assert_motion (out, 24, 24, 1.5, 1, 0.1);
  /* The middle, a border, and a column that leaves. */
  g_assert_cmpfloat (confidence[24 * 48 + 24], >, 0.8);
  g_assert_cmpfloat (confidence[5 * 48 + 24], ==, 0);
  g_assert_cmpfloat (confidence[24 * 48 + 47], ==, 0);
}
GST_END_TEST;

static Suite *
tvl1_suite (void)
{
  Suite *suite = suite_create ("cltvl1flow");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_presets);
  tcase_add_test (tcase, test_overrides_win_in_any_order);
  tcase_add_test (tcase, test_properties_read_back);
  tcase_add_test (tcase, test_formats);
  tcase_add_test (tcase, test_no_flow_spans_a_break);
  tcase_add_test (tcase, test_black_frames);
  tcase_add_test (tcase, test_settings_change_while_playing);
  tcase_add_test (tcase, test_confidence);
  tcase_add_test (tcase, test_confidence_follows_a_resize);
  return suite;
}

GST_CHECK_MAIN (tvl1);
