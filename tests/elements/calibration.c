/* SPDX-License-Identifier: MIT */
/* One camera, written down as each tool writes it. */
#include "gst/elements/warp/gstclvcalibration.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define K9 "[500.5, 0., 320.25, 0., 501, 240, 0., 0., 1.]"
#define K4 "[500.5, 501, 320.25, 240]"
#define D4 "[-0.25, 1.25e-01, 0.001, -0.002]"
#define D5 "[-0.25, 1.25e-01, 0.001, -0.002, 0.]"
#define TURN "[0.8, 0, 0.6, 0, 1, 0, -0.6, 0, 0.8]"
#define P12 "[400, 0, 300, -35, 0, 400, 200, 0, 0, 0, 1, 0]"
#define MATRIX(rows, columns, data) \
  " !!opencv-matrix\n  rows: " #rows "\n  cols: " #columns \
  "\n  dt: d\n  data: " data "\n"
#define XML_VALUES \
  "<cameraMatrix type_id=\"opencv-matrix\"><rows>3</rows><cols>3</cols>\n" \
  "<data>\n 500.5 0. 320.25 0. 501 240 0. 0.\n 1.</data></cameraMatrix>\n" \
  "<cameraMatrix_std_dev><data>1 2 3 4</data></cameraMatrix_std_dev>\n"
#define KALIBR(name, camera, model) \
  name ":\n  camera_model: " camera "\n  distortion_model: " model "\n" \
       "  T_cam_imu:\n  - [1, 0]\n  - [0, 1]\n  cam_overlaps: []\n" \
       "  intrinsics: " K4 " #fu, fv\n  distortion_coeffs: " D4 "\n"

typedef struct
{
  const char *text, *which;
  /* CLV_LENS_NONE if the file leaves it open. */
  ClvLensModel model;
  int width;
  gboolean rectified;
} Sample;

/* clang-format off */
static const Sample samples[] = {
  { "%YAML:1.0\n---\nimage_width: 640\nimage_height: 480\nboard_width: 9\n"
    "camera_matrix:" MATRIX (3, 3, K9) "distortion_coefficients:" MATRIX (5, 1, D5),
    NULL, CLV_LENS_PINHOLE, 640 },
  { "%YAML:1.0\nK:" MATRIX (3, 3, K9) "D:" MATRIX (1, 4, D4)
    "project_matrix:" MATRIX (3, 3, TURN) "resolution:" MATRIX (2, 1, "[640, 480]"),
    NULL, CLV_LENS_NONE, 640 },
  { "M1: " TURN "\nD1: []\nM2: " K9 "\nD2: " D5 "\nR: " K9 "\nR2: " TURN "\nP2: " P12,
    "M2", CLV_LENS_PINHOLE, 0, TRUE },
  { "K: " K9 "\nD: " D5 "\nR: " TURN "\nk1: -0.25\n", NULL, CLV_LENS_PINHOLE },
  { "<?xml version=\"1.0\"?>\n<opencv_storage>\n<!-- M\xe4rz -->\n" XML_VALUES
    "<cameraResolution>\n 640 480</cameraResolution>\n<fisheye_model>1</fisheye_model>\n"
    "<dist_coeffs><data>-0.25 0.125 1e-3 -2e-3</data></dist_coeffs></opencv_storage>\n",
    NULL, CLV_LENS_FISHEYE, 640 },
  { "{\n\t\"camera_matrix\":{\"rows\":3,\"cols\":3,\"data\":" K9 "},\n"
    "\t\"dist\": [" D5 "]\n}\n", NULL, CLV_LENS_PINHOLE },
  { "image_width: 640\nimage_height: 480\ndistortion_model: plumb_bob\n"
    "camera_matrix:\n  data: " K9 "\ndistortion_coefficients:\n  data: " D5 "\n"
    "rectification_matrix:\n  data: " TURN "\nprojection_matrix:\n  data: " P12 "\n"
    "roi:\n  width: 0\n  height: 0\n  do_rectify: True\n",
    NULL, CLV_LENS_PINHOLE, 640, TRUE },
  { "height: 480\nwidth: 640\ndistortion_model: \"equidistant\"\nD: " D5 "\nK: " K9
    "\nR: [0, 0, 0, 0, 0, 0, 0, 0, 0]\nP: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,]\n---\n",
    NULL, CLV_LENS_FISHEYE, 640 },
  { KALIBR ("cam0", "omni", "radtan") "  resolution: &id001 [640, 480]\n"
    KALIBR ("cam1", "pinhole", "equidistant") "  resolution: *id001\n",
    "1", CLV_LENS_FISHEYE, 640 },
  { "\n" KALIBR ("cam0", "pinhole", "radial-tangential"), "cam0", CLV_LENS_PINHOLE },
  { "D:\n- [-0.25]\n- [0.125]\n- [0.001]\n- [-0.002]\n"
    "K:\n- [500.5, 0, 320.25]\n- [0, 501, 240]\n- [0, 0, 1]\ndim: [640, 480]\n",
    NULL, CLV_LENS_NONE, 640 },
};

/* Each text, and a part of the message for it. */
static const char *const faults[][2] = {
  { "", "empty" },
  { "\xef\xbb\xbf \r\n", "empty" },
  { "Dear diary", "no camera_matrix" },
  { "K: [1, 2\nD: {", "line 2" },
  { "<opencv_storage>\n" XML_VALUES, "opencv_storage" },
  { "\xff\xfe\x01", "Correct the file" },
  { "K: " K9, "no distortion" },
  { "K: [1, 2, 3]\nD: " D5, "K holds 3 numbers" },
  { "K: [0, 0, 0, 0, 0, 0, 0, 0, 0]\nD: " D5, "all zeros" },
  { "K: [500, 0, 0, 0, 500, 0, 320, 240, 1]\nD: " D5, "camera matrix must" },
  { "K: [-500, 500, 320, 240]\nD: " D5, "above 0" },
  { "K: " K9 "\nD: [0.1, .nan, 0, 0, 0]", "\".nan\"" },
  { "K: " K9 "\nD: [0.1, NaN, 0, 0, 0]", "\"NaN\"" },
  { "K: " K9 "\nD: [0.1, 1e999, 0, 0, 0]", "finite" },
  { "K: " K9 "\nD: [0.1, 1e99, 0, 0, 0]", "finite" },
  { "K: " K9 "\nD: -0,25 0,1 0 0 0", "\"-0,25\"" },
  { "K: " K9 "\nD: [1, 2, 3, 4, 5, 6]", "D holds 6 numbers" },
  { "K: " K9 "\nD:" MATRIX (1, 8, D5), "cols 8, but holds 5" },
  { "K: " K9 "\nD: " D5 "\nK: [1, 1, 1, 1]", "contradicts" },
  { "K: " K9 "\nD: " D5 "\ndim: [640, 480]\nwidth: 320\nheight: 240", "contradicts" },
  { "K: " K9 "\nD: " D5 "\nimage_width: 640", "width and height" },
  { "K: " K9 "\nD: " D4 "\nfisheye_model: 1\ndistortion_model: radtan", "contradicts" },
  { "K: " K9 "\nD: [1, 2, 3, 4, 5]\ndistortion_model: equidistant", "fisheye" },
  { "K: " K9 "\nD: " D5 "\nR: " K9 "\nP: " P12, "rotation" },
  { "K: " K9 "\nD: " D5 "\ndim: [640, 480]\nroi: {width: 64, height: 48}", "roi" },
  { "a: 1\n*b : 2\n", "line 2 has a key" },
  { "K: &a [*a]\nD: " D5, "\"*\"" },
  { KALIBR ("cam0", "omni", "radtan"), "\"omni\"" },
  { KALIBR ("cam0", "pinhole", "fov"), "\"fov\"" },
};
/* clang-format on */

static void
assert_error (const GError *error, const char *part)
{
  g_assert_nonnull (error);
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
  if (!strstr (error->message, part))
    g_error ("\"%s\" lacks \"%s\"", error->message, part);
}

static void
assert_sample (const Sample *sample, const char *data, gsize size)
{
  static const double k[9] = { 500.5, 0, 320.25, 0, 501, 240, 0, 0, 1 };
  static const double d[14] = { -0.25, 0.125, 0.001, -0.002 };
  static const double p[9] = { 400, 0, 300, 0, 400, 200, 0, 0, 1 };
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) file = clv_calibration_parse (data, size, &error);
  ClvLensModel given = sample->model ? CLV_LENS_NONE : CLV_LENS_FISHEYE;
  ClvCamera camera;

  g_assert_no_error (error);
  clv_calibration_choose (file, sample->which, given, &camera, &error);
  g_assert_no_error (error);
  g_assert_cmpint (camera.model, ==, MAX (sample->model, given));
  g_assert_cmpint (camera.width, ==, sample->width);
  g_assert_cmpint (camera.height, ==, sample->width * 3 / 4);
  g_assert_cmpmem (camera.matrix.m, sizeof k, k, sizeof k);
  g_assert_cmpmem (camera.coefficients, sizeof d, d, sizeof d);
  g_assert_cmpmem (
      camera.projection.m, sizeof p, sample->rectified ? p : k, sizeof p);
  g_assert_cmpfloat (
      camera.rectification.m[2], ==, sample->rectified ? 0.6 : 0);
}

static void
test_samples (void)
{
  for (const Sample *s = samples; s < samples + G_N_ELEMENTS (samples); s++) {
    g_auto (GStrv) lines = g_strsplit (s->text, "\n", -1);
    g_autofree char *crlf = g_strjoinv ("\r\n", lines);
    g_autofree char *marked = g_strconcat ("\xef\xbb\xbf", crlf, NULL);
    gsize size;
    g_autofree char *wide =
        g_convert (crlf, -1, "UTF-16", "ISO-8859-1", NULL, &size, NULL);

    assert_sample (s, s->text, strlen (s->text));
    assert_sample (s, marked, strlen (marked));
    assert_sample (s, wide, size);
  }
}

static void
assert_refused (const char *text, const char *part)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (clv_calibration_parse (text, strlen (text), &error));
  assert_error (error, part);
}

static void
test_faults (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (faults); i++)
    assert_refused (faults[i][0], faults[i][1]);
}

static void
test_excess (void)
{
  static const char *const pieces[] = { "[", "{a: ", "- ", "<a>", "a:\n" };

  for (guint i = 0; i < G_N_ELEMENTS (pieces); i++) {
    g_autoptr (GString) text = g_string_new (NULL);

    while (text->len < 400000)
      g_string_append (text, pieces[i]);
    assert_refused (text->str, "nested too deeply, or has too many");
  }
}

static void
assert_not_chosen (const Sample *sample, const char *which, ClvLensModel model,
    const char *part)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) file =
      clv_calibration_parse (sample->text, strlen (sample->text), NULL);
  ClvCamera camera;

  g_assert_false (clv_calibration_choose (file, which, model, &camera, &error));
  assert_error (error, part);
}

static void
test_choice (void)
{
  assert_not_chosen (&samples[0], NULL, CLV_LENS_FISHEYE, "of a pinhole lens");
  assert_not_chosen (&samples[1], NULL, CLV_LENS_NONE, "lens=fisheye");
  assert_not_chosen (&samples[8], NULL, CLV_LENS_NONE, "\"omni\"");
  assert_not_chosen (&samples[8], "2", CLV_LENS_NONE, "0 (cam0) or 1 (cam1)");
}

static void
assert_not_loaded (const char *path, const char *part)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (clv_calibration_load (path, &error));
  assert_error (error, part);
  assert_error (error, path);
}

static void
test_files (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "100%s.yaml", NULL);

  assert_not_loaded (path, "Check the path");
  assert_not_loaded (folder, "not a regular file");
  g_assert_cmpint (mkfifo (path, 0600), ==, 0);
  assert_not_loaded (path, "not a regular file");
  g_remove (path);

  g_assert_true (g_file_set_contents (path, "", 0, NULL));
  assert_not_loaded (path, "empty");
  g_assert_cmpint (truncate (path, CLV_MAX_CALIBRATION_SIZE + 1), ==, 0);
  assert_not_loaded (path, "4 MB");
  g_remove (path);
  g_rmdir (folder);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/calibration/samples", test_samples);
  g_test_add_func ("/calibration/faults", test_faults);
  g_test_add_func ("/calibration/excess", test_excess);
  g_test_add_func ("/calibration/choice", test_choice);
  g_test_add_func ("/calibration/files", test_files);
  return g_test_run ();
}
