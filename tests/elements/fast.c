/* SPDX-License-Identifier: MIT */
#include "harness.h"

#include "tests/reference/fast.h"

/* Odd, so that a mask's rows are padded. */
#define WIDTH 157
#define HEIGHT 90

static Picture *
textured (const char *format, int width, int height)
{
  g_autofree Texture *texture = texture_new (320, 240, 1.5, 7);

  return scene_picture_new (format, width, height, texture, (View){ 0 });
}

/* Compares @buffer's meta with the reference for the luma of @picture, a grey
 * one in any format, and returns the count before the cap. */
static guint
assert_keypoints (
    GstBuffer *buffer, const Picture *picture, const ClvFastParams *params)
{
  int width = picture->frame.width, height = picture->frame.height;
  g_autoptr (Picture) luma = picture_new ("GRAY8", width, height);
  GstClvKeypointsMeta *meta = gst_clv_buffer_get_keypoints_meta (buffer);
  guint count, total;

  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++)
      picture_set (luma, 0, x, y, picture_get (picture, 0, x, y));
  }
  g_assert_nonnull (meta);

  g_autoptr (GArray) expected = reference_fast (luma, params, &total);
  const GstClvKeypoint *keypoints =
      gst_clv_keypoints_meta_get_keypoints (meta, &count, NULL);

  g_assert_cmpmem (keypoints, count * sizeof *keypoints, expected->data,
      expected->len * sizeof (ClvKeypoint));
  g_assert_cmpuint (gst_clv_keypoints_meta_get_total (meta, NULL), ==, total);
  return total;
}

static guint
check (GstHarness *h, const Picture *picture, const ClvFastParams *params)
{
  g_autoptr (GstBuffer) out = harness_process (h, picture);

  return assert_keypoints (out, picture, params);
}

static void
set (GstHarness *h, const char *name, const char *value)
{
  gst_util_set_object_arg (
      G_OBJECT (harness_element (h, "clfast")), name, value);
}

/* Takes @buffer and @caps, either of which may be NULL. */
static void
set_mask (GstHarness *h, GstBuffer *buffer, GstCaps *caps)
{
  g_autoptr (GstSample) sample = gst_sample_new (buffer, caps, NULL, NULL);

  g_object_set (harness_element (h, "clfast"), "mask", sample, NULL);
  gst_clear_buffer (&buffer);
  gst_clear_caps (&caps);
}

/* Sets a mask of stripes, and returns the same as a region. */
static ClvRegion
set_striped_mask (GstHarness *h, gboolean video_meta)
{
  g_autoptr (Picture) mask = video_meta
      ? picture_new_random ("GRAY8", WIDTH, HEIGHT)
      : picture_new ("GRAY8", WIDTH, HEIGHT);
  guint8 *pixels = g_malloc (WIDTH * HEIGHT);

  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    pixels[i] = (i % WIDTH + i / WIDTH) / 10 % (2 + video_meta);
    picture_set (mask, 0, i % WIDTH, i / WIDTH, pixels[i]);
  }

  GstBuffer *buffer = harness_buffer (mask);

  if (!video_meta)
    gst_buffer_remove_meta (buffer, &gst_buffer_get_video_meta (buffer)->meta);
  set_mask (h, buffer, harness_caps (mask));
  return (ClvRegion){ NULL, g_bytes_new_take (pixels, WIDTH * HEIGHT), WIDTH,
    HEIGHT };
}

GST_START_TEST (test_formats)
{
  static const char *const formats[] = { "GRAY8", "NV12", "YUY2", "BGRx" };
  g_autoptr (GstHarness) h = harness_new ("clfast");

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (Picture) in = textured (formats[i], WIDTH + i, HEIGHT - i);
    g_autoptr (GstBuffer) buffer = harness_process (h, in);
    g_autoptr (Picture) out = harness_picture (h, buffer);

    g_assert_cmpuint (
        assert_keypoints (buffer, in, &CLV_FAST_PARAMS_DEFAULT), >, 50);
    g_assert_cmpint (picture_max_difference (in, out), ==, 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_no_corners)
{
  g_autoptr (GstHarness) h = harness_new ("clfast");
  g_autoptr (Picture) black = picture_new ("GRAY8", WIDTH, HEIGHT);
  g_autoptr (Picture) tiny = picture_new_random ("GRAY8", 1, 1);

  g_assert_cmpuint (check (h, black, &CLV_FAST_PARAMS_DEFAULT), ==, 0);
  g_assert_cmpuint (check (h, tiny, &CLV_FAST_PARAMS_DEFAULT), ==, 0);
}
GST_END_TEST;

GST_START_TEST (test_properties_change_while_playing)
{
  g_autoptr (GstHarness) h = harness_new ("clfast");
  g_autoptr (Picture) in = textured ("GRAY8", WIDTH, HEIGHT);
  g_autoptr (GstBuffer) first = harness_process (h, in);

  set (h, "threshold", "9");
  set (h, "max-keypoints", "40");
  g_assert_cmpuint (
      check (h, in, &(ClvFastParams){ 9, TRUE, 40, 1, 1 }), >, 40);
  set (h, "grid-columns", "5");
  set (h, "grid-rows", "2");
  check (h, in, &(ClvFastParams){ 9, TRUE, 40, 5, 2 });
  set (h, "nonmax-suppression", "false");
  set (h, "max-keypoints", "0");
  check (h, in, &(ClvFastParams){ 9, FALSE, 0, 5, 2 });
  assert_keypoints (first, in, &CLV_FAST_PARAMS_DEFAULT);
}
GST_END_TEST;

GST_START_TEST (test_exclude)
{
  static const ClvRectangle rectangles[] = { { -5, 10, 70, 30 },
    { 100, 50, 900, 900 } };
  g_autoptr (GstHarness) h =
      harness_new ("clfast exclude=\"<<-5,10,70,30>,<100,50,900,900>>\"");
  g_autoptr (Picture) in = textured ("GRAY8", WIDTH, HEIGHT);
  g_autoptr (GBytes) bytes = g_bytes_new (rectangles, sizeof rectangles);
  g_auto (GValue) value = G_VALUE_INIT;
  ClvFastParams params = CLV_FAST_PARAMS_DEFAULT;

  params.region.exclude = bytes;

  guint outside = check (h, in, &params);

  /* What the property gives can be set again. */
  g_value_init (&value, GST_TYPE_ARRAY);
  g_object_get_property (
      G_OBJECT (harness_element (h, "clfast")), "exclude", &value);
  set (h, "exclude", "<>");
  g_assert_cmpuint (check (h, in, &CLV_FAST_PARAMS_DEFAULT), >, outside);
  g_object_set_property (
      G_OBJECT (harness_element (h, "clfast")), "exclude", &value);
  check (h, in, &params);
  g_assert_null (harness_pop_message (h, GST_MESSAGE_WARNING));
}
GST_END_TEST;

GST_START_TEST (test_malformed_rectangles)
{
  static const char *const values[] = { "<<0,0,9,9>,<1,2,3>>",
    "<<0,0,9,9>,<1,2,3,4,5>>", "<<0,0,9,9>,<1,2,-3,4>>",
    "<<0,0,9,9>,<1,2,3,-4>>", "<<0,0,9,9>,<1,2,3.5,4>>",
    "<<0,0,9,9>,<a,b,c,d>>" };
  g_autoptr (GstHarness) h = harness_new ("clfast exclude=\"<0,0,9,9>\"");
  g_autoptr (Picture) in = textured ("GRAY8", WIDTH, HEIGHT);
  g_autoptr (GBytes) kept =
      g_bytes_new (&(ClvRectangle){ 20, 20, 60, 60 }, sizeof (ClvRectangle));
  ClvFastParams params = CLV_FAST_PARAMS_DEFAULT;

  check (h, in, &params);
  harness_assert_message (h, GST_MESSAGE_WARNING, "Entry 1 is not a rectangle");

  set (h, "exclude", "<<20,20,60,60>>");
  params.region.exclude = kept;
  for (guint i = 0; i < G_N_ELEMENTS (values); i++) {
    set (h, "exclude", values[i]);
    check (h, in, &params);
    harness_assert_message (h, GST_MESSAGE_WARNING, "Entry 2");
  }
}
GST_END_TEST;

GST_START_TEST (test_mask)
{
  g_autoptr (GstHarness) h = harness_new ("clfast");
  g_autoptr (Picture) in = textured ("GRAY8", WIDTH, HEIGHT);
  ClvFastParams params = CLV_FAST_PARAMS_DEFAULT;
  guint all = check (h, in, &params);

  for (int video_meta = FALSE; video_meta <= TRUE; video_meta++) {
    params.region = set_striped_mask (h, video_meta);
    g_assert_cmpuint (check (h, in, &params), <, all);
    clv_region_clear (&params.region);
  }

  /* Each of the two properties leaves the other as it is. */
  set (h, "exclude", "<<0,0,80,50>>");
  params.region = set_striped_mask (h, FALSE);
  params.region.exclude =
      g_bytes_new (&(ClvRectangle){ 0, 0, 80, 50 }, sizeof (ClvRectangle));
  check (h, in, &params);
  set (h, "exclude", "<>");
  g_clear_pointer (&params.region.exclude, g_bytes_unref);
  check (h, in, &params);
  clv_region_clear (&params.region);

  g_object_set (harness_element (h, "clfast"), "mask", NULL, NULL);
  check (h, in, &params);
  g_assert_null (harness_pop_message (h, GST_MESSAGE_WARNING));
}
GST_END_TEST;

GST_START_TEST (test_mask_of_another_size)
{
  g_autoptr (GstHarness) h = harness_new ("clfast");
  g_autoptr (Picture) fitting = textured ("GRAY8", WIDTH, HEIGHT);
  g_autoptr (Picture) other = textured ("GRAY8", HEIGHT, WIDTH);
  ClvFastParams masked = CLV_FAST_PARAMS_DEFAULT;

  masked.region = set_striped_mask (h, FALSE);
  for (int i = 0; i < 2; i++) {
    check (h, other, &CLV_FAST_PARAMS_DEFAULT);
    check (h, other, &CLV_FAST_PARAMS_DEFAULT);
    check (h, fitting, &masked);
    harness_assert_message (
        h, GST_MESSAGE_WARNING, "157x90, but the frame is 90x157");
  }
  clv_region_clear (&masked.region);
}
GST_END_TEST;

GST_START_TEST (test_bad_masks)
{
  g_autoptr (GstHarness) h = harness_new ("clfast");
  g_autoptr (Picture) in = textured ("GRAY8", WIDTH, HEIGHT);
  g_autoptr (Picture) rgb = picture_new ("RGB", WIDTH, HEIGHT);
  const struct
  {
    GstBuffer *buffer;
    GstCaps *caps;
    const char *warning;
  } masks[] = {
    { harness_buffer (rgb), harness_caps (rgb), "needs GRAY8" },
    { harness_buffer (in), NULL, "needs GRAY8" },
    { harness_buffer (in), gst_caps_new_any (), "needs GRAY8" },
    { NULL, harness_caps (in), "no buffer" },
    { gst_buffer_new_allocate (NULL, 100, NULL), harness_caps (in),
        "mask property was not changed" },
  };
  ClvFastParams params = CLV_FAST_PARAMS_DEFAULT;

  params.region = set_striped_mask (h, FALSE);
  for (guint i = 0; i < G_N_ELEMENTS (masks); i++) {
    set_mask (h, masks[i].buffer, masks[i].caps);
    check (h, in, &params);
    harness_assert_message (h, GST_MESSAGE_WARNING, masks[i].warning);
  }
  clv_region_clear (&params.region);
}
GST_END_TEST;

static Suite *
clfast_suite (void)
{
  Suite *suite = suite_create ("clfast");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_formats);
  tcase_add_test (tcase, test_no_corners);
  tcase_add_test (tcase, test_properties_change_while_playing);
  tcase_add_test (tcase, test_exclude);
  tcase_add_test (tcase, test_malformed_rectangles);
  tcase_add_test (tcase, test_mask);
  tcase_add_test (tcase, test_mask_of_another_size);
  tcase_add_test (tcase, test_bad_masks);
  return suite;
}

GST_CHECK_MAIN (clfast);
