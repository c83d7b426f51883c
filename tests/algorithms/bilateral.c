/* SPDX-License-Identifier: MIT */
#include "tests/reference/bilateral.h"
#include "tests/support/support.h"

#include <float.h>
#include <math.h>

static const char *const kinds[] = { "GRAY8", "NV12", "RGB" };

static Picture *
run (ClvQueue *queue, const ClvBilateralParams *params, Picture *in)
{
  g_autoptr (ClvBilateral) bilateral = clv_bilateral_new (queue);
  Picture *out = picture_new_random (
      in->frame.format->name, in->frame.width, in->frame.height);

  clv_bilateral_run (bilateral, params, picture_upload (in, queue),
      picture_upload (out, queue));
  g_assert_no_error (queue->error);
  picture_download (out, queue);
  return out;
}

/* Returns the mean of the differences in the first component. */
static double
check (ClvQueue *queue, const ClvBilateralParams *params, Picture *in)
{
  g_autoptr (Picture) out = run (queue, params, in);
  g_autoptr (Picture) expected = reference_bilateral (in, params);
  int width = in->frame.width, height = in->frame.height;
  double sum = 0;

  g_test_message ("%s %dx%d, diameter %d, sigmas %g and %g",
      in->frame.format->name, width, height, params->diameter,
      params->sigma_color, params->sigma_space);
  g_assert_cmpint (picture_max_difference (out, expected), <=, 1);
  for (int i = 0; i < width * height; i++)
    sum += picture_get (out, 0, i % width, i / width) -
        picture_get (expected, 0, i % width, i / width);
  return sum / (width * height);
}

/* Every byte of the pixels is @left or @right, by the half that it is in. */
static Picture *
step_new (const char *format, int width, int height, int left, int right)
{
  Picture *picture = picture_new_random (format, width, height);

  for (int p = 0; p < picture->frame.format->n_planes; p++) {
    const ClvPlane *plane = &picture->frame.planes[p];

    for (int y = 0; y < plane->height; y++) {
      for (int i = 0; i < plane->width * plane->pixel_size; i++)
        picture_row (picture, p, y)[i] =
            i / plane->pixel_size < plane->width / 2 ? left : right;
    }
  }
  return picture;
}

static ClvBilateralParams
random_params (int diameter)
{
  return (ClvBilateralParams){ diameter, exp (test_random_double (2, 6.5)),
    exp (test_random_double (-0.5, 3)), TRUE };
}

static void
test_formats (ClvQueue *queue)
{
  for (const ClvFormat *format = clv_formats; format->name; format++) {
    for (int i = 0; i < (test_quick () ? 1 : 4) && format->common; i++) {
      ClvBilateralParams params =
          random_params (test_random_int (1, test_quick () ? 3 : 9));
      int height = test_random_int (1, test_quick () ? 3 : 50);
      g_autoptr (Picture) in = picture_new_random (
          format->name, test_random_int (1, test_quick () ? 20 : 290), height);

      params.chroma = i != 1;
      check (queue, &params, in);
    }
  }
}

/* Many of these pictures are smaller than the radius. */
static void
test_diameters (ClvQueue *queue)
{
  for (int diameter = CLV_BILATERAL_MAX_DIAMETER; diameter > 0;
       diameter -= test_quick () ? 99 : 1) {
    ClvBilateralParams params = random_params (diameter);
    int height = test_random_int (1, test_quick () ? 2 : 24);
    g_autoptr (Picture) in = picture_new_random (kinds[diameter % 3],
        test_random_int (1, test_quick () ? 3 : 70), height);

    check (queue, &params, in);
  }
}

static void
test_sizes (ClvQueue *queue)
{
  static const int sizes[][2] = { { 1, 1 }, { 2, 1 }, { 1, 2 }, { 64, 36 },
    { 128, 37 }, { 129, 8 }, { CLV_MAX_SIDE, 1 }, { 1, CLV_MAX_SIDE } };

  for (guint i = 0; i < (test_quick () ? 3 : G_N_ELEMENTS (sizes)); i++) {
    for (guint k = 0; k < G_N_ELEMENTS (kinds); k++) {
      ClvBilateralParams params = random_params (5);
      g_autoptr (Picture) in =
          picture_new_random (kinds[k], sizes[i][0], sizes[i][1]);

      check (queue, &params, in);
    }
  }
}

/* Black and white noise is where an error in a weight moves a mean most. */
static void
test_accuracy (ClvQueue *queue)
{
  g_autoptr (Picture) in = picture_new_random ("GRAY8", 150, 100);

  for (int i = 0; i < 12; i++) {
    ClvBilateralParams params = { 3 + i % 3 * 2, 25 + 30 * i, 1 + i % 4 };

    for (gsize b = 0; b < in->size && i == 3; b++)
      in->data[b] = in->data[b] < 128 ? 0 : 255;

    double bias = check (queue, &params, in);

    g_assert_cmpfloat (fabs (bias), <, 0.05);
  }
}

static void
check_unchanged (ClvQueue *queue, const ClvBilateralParams *params, Picture *in)
{
  g_autoptr (Picture) out = run (queue, params, in);

  g_assert_cmpint (picture_max_difference (out, in), ==, 0);
}

static void
test_extreme_sigmas (ClvQueue *queue)
{
  for (guint k = 0; k < G_N_ELEMENTS (kinds); k++) {
    g_autoptr (Picture) in = picture_new_random (kinds[k], 11, 3);

    check_unchanged (queue, &(ClvBilateralParams){ 3, 0, DBL_MAX, TRUE }, in);
    check_unchanged (queue, &(ClvBilateralParams){ 3, DBL_MAX, 0, TRUE }, in);
    check (queue, &(ClvBilateralParams){ 3, DBL_MAX, DBL_MAX, TRUE }, in);
    check (queue, &(ClvBilateralParams){ 3, DBL_MIN, DBL_MIN, TRUE }, in);
  }
}

static void
test_flat_and_step (ClvQueue *queue)
{
  static const ClvBilateralParams settings[] = {
    { 1, 0.01, 0.01, TRUE },
    { 5, 25, 3, TRUE },
    { CLV_BILATERAL_MAX_DIAMETER, 1e4, 1e4, TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    for (guint k = 0; k < G_N_ELEMENTS (kinds); k++) {
      for (int level = 0; level <= 255; level += 51) {
        g_autoptr (Picture) flat = step_new (kinds[k], 4, 4, level, level);

        check_unchanged (queue, &settings[i], flat);
      }

      /* The rows of a step are alike, so one row is the reference for all. */
      g_autoptr (Picture) step = step_new (kinds[k], 257, 129, 30, 220);
      g_autoptr (Picture) row = step_new (kinds[k], 257, 1, 30, 220);
      g_autoptr (Picture) out = run (queue, &settings[i], step);
      g_autoptr (Picture) expected = reference_bilateral (row, &settings[i]);
      int row_size = 257 * out->frame.planes[0].pixel_size;

      g_assert_cmpint (picture_max_difference (expected, out), <=, 1);
      for (int y = 1; y < 129; y++)
        g_assert_cmpmem (picture_row (out, 0, y), row_size,
            picture_row (out, 0, 0), row_size);
    }
  }
}

/* Bytes @first, @first + @step and so on of a plane's rows are the input's. */
static void
check_copied (ClvQueue *queue, const char *format, gboolean chroma, int plane,
    int first, int step)
{
  g_autoptr (Picture) in = picture_new_random (format, 19, 2);
  g_autoptr (Picture) out =
      run (queue, &(ClvBilateralParams){ 3, 200, 3, chroma }, in);
  const ClvPlane *layout = &in->frame.planes[plane];

  for (int y = 0; y < layout->height; y++) {
    for (int i = first; i < layout->width * layout->pixel_size; i += step)
      g_assert_cmpint (
          picture_row (out, plane, y)[i], ==, picture_row (in, plane, y)[i]);
  }
}

static void
test_pass_through (ClvQueue *queue)
{
  check_copied (queue, "RGBA", TRUE, 0, 3, 4);
  check_copied (queue, "xBGR", TRUE, 0, 0, 4);
  check_copied (queue, "NV12", FALSE, 1, 0, 1);
  check_copied (queue, "I420", FALSE, 2, 0, 1);
  check_copied (queue, "UYVY", FALSE, 0, 0, 2);
  /* The twentieth Y of a row of nineteen. */
  check_copied (queue, "YUY2", TRUE, 0, 38, 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/bilateral/formats", test_formats);
  test_add_variants ("/bilateral/diameters", test_diameters);
  test_add_variants ("/bilateral/sizes", test_sizes);
  test_add_variants ("/bilateral/extreme-sigmas", test_extreme_sigmas);
  test_add_variants ("/bilateral/pass-through", test_pass_through);
  if (!test_quick ()) {
    test_add_variants ("/bilateral/accuracy", test_accuracy);
    test_add_variants ("/bilateral/flat-and-step", test_flat_and_step);
  }
  return g_test_run ();
}
