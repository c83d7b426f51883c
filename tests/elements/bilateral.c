/* SPDX-License-Identifier: MIT */
#include "harness.h"

#include "tests/reference/bilateral.h"

static void
check_frame (GstHarness *h, const char *format, ClvBilateralParams params)
{
  int height = test_random_int (8, 24);
  g_autoptr (Picture) in =
      picture_new_random (format, test_random_int (20, 70), height);
  g_autoptr (Picture) out = harness_filter (h, in);
  g_autoptr (Picture) expected = reference_bilateral (in, &params);

  ck_assert_str_eq (out->frame.format->name, format);
  ck_assert_int_le (picture_max_difference (expected, out), 1);
}

GST_START_TEST (test_defaults_in_every_format)
{
  g_autoptr (GstHarness) h = harness_new ("clbilateral");

  for (const ClvFormat *format = clv_formats; format->name; format++) {
    if (format->common)
      check_frame (h, format->name, (ClvBilateralParams){ 5, 25, 3, TRUE });
  }
}
GST_END_TEST;

GST_START_TEST (test_properties_change_while_playing)
{
  static const ClvBilateralParams settings[] = {
    { 1, 80, 1, TRUE },
    { 31, 1e6, 1e6, TRUE },
    { 8, 60, 2, FALSE },
  };
  g_autoptr (GstHarness) h = harness_new ("clbilateral");
  GstElement *element = harness_element (h, "clbilateral");

  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    ClvBilateralParams read;

    g_object_set (element, "diameter", settings[i].diameter, "sigma-color",
        settings[i].sigma_color, "sigma-space", settings[i].sigma_space,
        "chroma", settings[i].chroma, NULL);
    g_object_get (element, "diameter", &read.diameter, "sigma-color",
        &read.sigma_color, "sigma-space", &read.sigma_space, "chroma",
        &read.chroma, NULL);
    check_frame (h, "NV12", settings[i]);
    check_frame (h, "I420", read);
  }
}
GST_END_TEST;

/* Filters a frame whose even rows are white and whose odd rows are black, in
 * every plane, and returns by how much that changed it. */
static int
blur_stripes (const char *format, int height, const char *mode, guint flags)
{
  g_autoptr (GstHarness) h = harness_new ("clbilateral sigma-color=1000");
  g_autoptr (Picture) in = picture_new (format, 18, height);

  picture_draw_stripes (in);
  harness_set_caps_with (h, in, "interlace-mode", mode);

  GstBuffer *input = harness_buffer (in);
  GST_BUFFER_FLAG_SET (input, flags);

  g_autoptr (GstBuffer) output = harness_process_buffer (h, in, input);
  g_autoptr (Picture) out = harness_picture (h, output);
  return picture_max_difference (in, out);
}

GST_START_TEST (test_fields_stay_apart)
{
  static const char *const formats[] = { "GRAY8", "NV12", "I420", "UYVY" };
  static const int heights[] = { 1, 2, 7, 16 };

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    for (guint i = 0; i < G_N_ELEMENTS (heights); i++)
      ck_assert_int_eq (
          blur_stripes (formats[f], heights[i], "interleaved", 0), 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_mixed_goes_by_the_buffer)
{
  ck_assert_int_eq (
      blur_stripes ("NV12", 16, "mixed", GST_VIDEO_BUFFER_FLAG_INTERLACED), 0);
  ck_assert_int_gt (blur_stripes ("NV12", 16, "mixed", 0), 100);
}
GST_END_TEST;

static Suite *
clbilateral_suite (void)
{
  Suite *suite = suite_create ("clbilateral");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_defaults_in_every_format);
  tcase_add_test (tcase, test_properties_change_while_playing);
  tcase_add_test (tcase, test_fields_stay_apart);
  tcase_add_test (tcase, test_mixed_goes_by_the_buffer);
  return suite;
}

GST_CHECK_MAIN (clbilateral);
