/* SPDX-License-Identifier: MIT */
/* The output size that the filters which scale negotiate. */
#include "harness.h"

static GstCaps *
negotiate (const char *element, const char *in, const char *allowed)
{
  g_autoptr (GstHarness) h = harness_new ("%s", element);
  g_autofree char *in_caps =
      g_strconcat ("video/x-raw,format=I420,framerate=25/1,", in, NULL);
  g_autofree char *out_caps = g_strconcat ("video/x-raw,", allowed, NULL);

  gst_harness_set_caps_str (h, in_caps, out_caps);
  return gst_pad_get_current_caps (h->sinkpad);
}

GST_START_TEST (test_negotiates_as_videoscale)
{
  static const char *const inputs[] = { "width=320,height=240",
    "width=720,height=576,pixel-aspect-ratio=64/45" };
  static const char *const outputs[] = { "width=100,height=100", "width=500",
    "height=101", "width=500,pixel-aspect-ratio=1/1",
    "height=101,pixel-aspect-ratio=1/1", "pixel-aspect-ratio=1/1",
    "width=[1,200],height=[1,200]", "width=[1,200],pixel-aspect-ratio=1/1",
    "width=[1,200],height=[190,200],pixel-aspect-ratio=1/1",
    "width=[900,1000],height=[1,200],pixel-aspect-ratio=1/1",
    "width=[1,200],pixel-aspect-ratio=[1/2,1/1]",
    "width=[1,200],height=[400,500],pixel-aspect-ratio=[1/2,1/1]",
    "width={160,640},height=100,pixel-aspect-ratio=1/1" };
  static const char *const fields[] = { "width", "height",
    "pixel-aspect-ratio" };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (outputs); i++) {
    const char *in = inputs[i % 2], *out = outputs[i / 2];
    g_autoptr (GstCaps) ours = negotiate ("clresize", in, out);
    g_autoptr (GstCaps) theirs = negotiate ("videoscale", in, out);

    for (guint f = 0; f < G_N_ELEMENTS (fields); f++) {
      g_autofree char *a = gst_value_serialize (gst_structure_get_value (
          gst_caps_get_structure (ours, 0), fields[f]));
      g_autofree char *b = gst_value_serialize (gst_structure_get_value (
          gst_caps_get_structure (theirs, 0), fields[f]));

      ck_assert_msg (g_str_equal (a, b), "%s to %s: %s is %s, not %s", in, out,
          fields[f], a, b);
    }
  }
}
GST_END_TEST;

/* No comparison here: given a height, the videoscale of GStreamer 1.26 chooses
 * widths that distort the picture if the pixels may be other than square. */
GST_START_TEST (test_width_follows_wide_pixels)
{
  static const struct
  {
    const char *in, *allowed;
    int width;
  } cases[] = {
    { "width=320,height=240", "height=101,pixel-aspect-ratio=2/1", 67 },
    { "width=720,height=576,pixel-aspect-ratio=64/45",
        "width={160,640},height=100,pixel-aspect-ratio={1/1,4/3}", 160 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstCaps) caps =
        negotiate ("clresize", cases[i].in, cases[i].allowed);
    int width = 0;

    gst_structure_get_int (gst_caps_get_structure (caps, 0), "width", &width);
    ck_assert_int_eq (width, cases[i].width);
  }
}
GST_END_TEST;

/* The later scaler lists its own output first, which has another shape. */
GST_START_TEST (test_later_scaler_does_not_choose)
{
  static const struct
  {
    const char *element;
    int width, height;
  } cases[] = {
    { "clresize width=45", 45, 80 },
    { "clwarp", 90, 160 },
    { "clwarp video-direction=90r", 160, 90 },
    { "clstabilize", 90, 160 },
    { "clstabilize width=45", 45, 80 },
  };
  g_autoptr (GstHarness) h =
      harness_new ("%s name=first ! %s", cases[__i__ / 2].element,
          __i__ % 2 ? "videoscale" : "clresize width=45 height=34");

  gst_harness_set_caps_str (h,
      "video/x-raw,format=I420,width=90,height=160,framerate=25/1",
      "video/x-raw,width=45,height=34,pixel-aspect-ratio=1/1");

  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (harness_element (h, "first")->srcpads->data);
  GstVideoInfo info;

  ck_assert (gst_video_info_from_caps (&info, caps));
  ck_assert_int_eq (info.width, cases[__i__ / 2].width);
  ck_assert_int_eq (info.height, cases[__i__ / 2].height);
  ck_assert_int_eq (info.par_n, info.par_d);
}
GST_END_TEST;

static Suite *
sizes_suite (void)
{
  Suite *suite = suite_create ("sizes");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_test (tcase, test_negotiates_as_videoscale);
  tcase_add_test (tcase, test_width_follows_wide_pixels);
  tcase_add_loop_test (tcase, test_later_scaler_does_not_choose, 0, 10);
  return suite;
}

GST_CHECK_MAIN (sizes);
