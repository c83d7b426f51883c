/* SPDX-License-Identifier: MIT */
#include "gst/base/gstclvgeometry.h"

#include <gst/check/check.h>

#define ANY_WIDTH "width=[1,16384],"
#define ANY_HEIGHT "height=[1,16384],"
#define SQUARE "pixel-aspect-ratio=1/1"

/* clang-format off */
#define HD { 1920, 1080, 1, 1 }
#define PAL { 720, 576, 16, 15 }

static const struct
{
  GstClvShape from;
  const char *allowed;
  /* The properties. */
  gint width, height;
  GstClvShape expected;
} fixations[] = {
  { PAL, ANY_WIDTH ANY_HEIGHT, 0, 0, PAL },
  { PAL, ANY_WIDTH ANY_HEIGHT SQUARE, 0, 0, { 768, 576, 1, 1 } },
  { HD, ANY_WIDTH ANY_HEIGHT "pixel-aspect-ratio=4/3", 0, 0,
    { 1440, 1080, 4, 3 } },
  { PAL, "width=[1,720]," ANY_HEIGHT SQUARE, 0, 0, { 720, 540, 1, 1 } },
  { HD, "width=640,height=640", 0, 0, { 640, 640, 16, 9 } },
  { HD, "width=640,height=640," SQUARE, 0, 0, { 640, 640, 1, 1 } },
  { HD, "width=640," ANY_HEIGHT, 0, 0, { 640, 1080, 3, 1 } },
  { HD, "width=500," ANY_HEIGHT SQUARE, 0, 0, { 500, 281, 1, 1 } },
  { HD, "width={320,800},height=360," SQUARE, 0, 0, { 800, 360, 1, 1 } },
  { { 16384, 1, G_MAXINT, 1 }, "width=1,height=16384", 0, 0,
    { 1, 16384, G_MAXINT, 1 } },
  { HD, "width=640," ANY_HEIGHT, 640, 0, { 640, 360, 1, 1 } },
  { HD, "width=500," ANY_HEIGHT, 500, 0, { 500, 282, 1, 1 } },
  { HD, "width=1," ANY_HEIGHT, 1, 0, { 1, 2, 1, 1 } },
  { HD, ANY_WIDTH "height=480", 0, 480, { 854, 480, 1, 1 } },
  { HD, ANY_WIDTH "height=16384", 0, 16384, { 16384, 16384, 1, 1 } },
  { HD, "width=640,height=640", 640, 0, { 640, 640, 1, 1 } },
  { PAL, "width=640," ANY_HEIGHT, 640, 0, { 640, 480, 1, 1 } },
};

static const struct
{
  GstClvShape from, to;
  gint align_x, align_y;
  GstVideoRectangle expected;
} letterboxes[] = {
  { HD, { 1280, 720, 1, 1 }, 2, 2, { 0, 0, 1280, 720 } },
  { HD, { 640, 640, 1, 1 }, 2, 2, { 0, 140, 640, 360 } },
  { HD, { 640, 640, 16, 9 }, 2, 2, { 0, 0, 640, 640 } },
  { HD, { 300, 300, 1, 1 }, 1, 1, { 0, 65, 300, 169 } },
  { HD, { 300, 300, 1, 1 }, 2, 2, { 0, 66, 300, 168 } },
  { HD, { 300, 301, 1, 1 }, 2, 4, { 0, 64, 300, 168 } },
  { HD, { 500, 282, 1, 1 }, 1, 1, { 0, 0, 500, 282 } },
  { HD, { 499, 280, 1, 1 }, 1, 1, { 0, 0, 499, 280 } },
  { PAL, HD, 2, 2, { 240, 0, 1440, 1080 } },
  { { 16384, 1, 1, 1 }, { 9, 9, 1, 1 }, 2, 2, { 0, 2, 9, 2 } },
  { { 1, 16384, 1, 1 }, { 3, 3, 1, 1 }, 4, 4, { 0, 0, 3, 3 } },
};
/* clang-format on */

GST_START_TEST (test_fixate)
{
  g_autofree char *text =
      g_strconcat ("video/x-raw,", fixations[__i__].allowed, NULL);

  if (g_str_has_suffix (text, ","))
    text[strlen (text) - 1] = '\0';

  g_autoptr (GstStructure) to = gst_structure_from_string (text, NULL);
  gint width = fixations[__i__].width, height = fixations[__i__].height;
  GstClvShape expected = fixations[__i__].expected;

  if (width > 0 || height > 0)
    gst_clv_geometry_fixate_side (fixations[__i__].from, width, height, to);
  else
    gst_clv_geometry_fixate (fixations[__i__].from, to);

  GstClvShape shape = gst_clv_shape_from_structure (to);

  g_assert_cmpint (shape.width, ==, expected.width);
  g_assert_cmpint (shape.height, ==, expected.height);
  g_assert_cmpint (shape.par_n, ==, expected.par_n);
  g_assert_cmpint (shape.par_d, ==, expected.par_d);
}
GST_END_TEST;

GST_START_TEST (test_letterbox)
{
  GstVideoRectangle expected = letterboxes[__i__].expected;
  GstVideoRectangle picture = gst_clv_geometry_letterbox (
      letterboxes[__i__].from, letterboxes[__i__].to,
      letterboxes[__i__].align_x, letterboxes[__i__].align_y);

  g_assert_cmpint (picture.x, ==, expected.x);
  g_assert_cmpint (picture.y, ==, expected.y);
  g_assert_cmpint (picture.w, ==, expected.w);
  g_assert_cmpint (picture.h, ==, expected.h);
}
GST_END_TEST;

static Suite *
geometry_suite (void)
{
  Suite *suite = suite_create ("geometry");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (tcase, test_fixate, 0, G_N_ELEMENTS (fixations));
  tcase_add_loop_test (tcase, test_letterbox, 0, G_N_ELEMENTS (letterboxes));
  return suite;
}

GST_CHECK_MAIN (geometry);
