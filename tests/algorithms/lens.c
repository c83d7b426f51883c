/* SPDX-License-Identifier: MIT */
/* The host's side of cl/warp, which is also the kernels' reference. */
#include "cl/warp/geometry.h"
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

#define WIDTH 640
#define HEIGHT 480

static ClvCamera
plain_camera (ClvLensModel model, double focal, double k1, double k2)
{
  ClvTransform matrix = { { focal, 0, 310, 0, focal, 250, 0, 0, 1 } };

  return (ClvCamera){ model, WIDTH, HEIGHT, matrix, { k1, k2 },
    CLV_TRANSFORM_IDENTITY, matrix };
}

static ClvCamera
rectified_camera (ClvLensModel model)
{
  static const double fisheye[14] = { -0.04, 0.02, -0.026, 0.008 };
  double c = cos (0.02), s = sin (0.02);
  ClvCamera camera = { model, WIDTH, HEIGHT,
    { { 440, 0, 305.5, 0, 437, 243.75, 0, 0, 1 } },
    { -0.3, 0.1, 0.001, -0.002, 0.01, 0.05, -0.02, 0.004, 0.003, -0.001, 0.002,
        0.0005, 0.02, -0.03 },
    { { c, 0, s, 0, 1, 0, -s, 0, c } },
    { { 390, 0, 322, 0, 390, 241, 0, 0, 1 } } };

  if (model == CLV_LENS_FISHEYE)
    memcpy (camera.coefficients, fisheye, sizeof fisheye);
  return camera;
}

static ClvLens
fit (ClvCamera camera, ClvView view, int width, int height)
{
  g_autoptr (GError) error = NULL;
  ClvLens lens;

  clv_camera_check (&camera, &error);
  g_assert_no_error (error);
  clv_lens_init (&lens, &camera, view, width, height, &error);
  g_assert_no_error (error);
  return lens;
}

static void
assert_point (const double point[2], double x, double y, double tolerance)
{
  g_assert_cmpfloat_with_epsilon (point[0], x, tolerance);
  g_assert_cmpfloat_with_epsilon (point[1], y, tolerance);
}

/* From the maps of OpenCV 4.6's two initUndistortRectifyMap(). */
static void
test_known_points (void)
{
  static const double points[][4] = { { 0, 0, 19.9640, 38.1239 },
    { 639, 100, 587.9070, 117.1564 }, { 200, 479, 178.0505, 476.6536 },
    { 0, 0, 22.2619, 38.1456 }, { 639, 100, 584.1911, 117.5034 },
    { 200, 479, 178.6255, 474.8440 } };

  for (int i = 0; i < 6; i++) {
    ClvCamera camera =
        rectified_camera (i < 3 ? CLV_LENS_PINHOLE : CLV_LENS_FISHEYE);

    /* At three times the size, a pixel's centre is that of the middle one. */
    for (int n = 1; n <= 3; n += 2) {
      ClvLens lens = fit (camera, CLV_VIEW_SAME, n * WIDTH, n * HEIGHT);
      double shift = (n - 1) / 2.0;
      double p[2] = { n * points[i][0] + shift, n * points[i][1] + shift };

      clv_lens_distort (&lens, p);
      assert_point (
          p, n * points[i][2] + shift, n * points[i][3] + shift, 0.001);
    }
  }
}

static void
test_shapes (void)
{
  ClvCamera camera = plain_camera (CLV_LENS_PINHOLE, 500, -0.1, 0);
  g_autoptr (GError) error = NULL;
  ClvLens lens;

  g_assert_false (
      clv_lens_init (&lens, &camera, CLV_VIEW_SAME, 1280, 720, &error));
  g_assert_nonnull (strstr (error->message, "640x480"));
  g_assert_nonnull (strstr (error->message, "1280x720"));

  camera.width = 1920;
  camera.height = 1080;
  fit (camera, CLV_VIEW_SAME, 854, 480);
  g_assert_false (
      clv_lens_init (&lens, &camera, CLV_VIEW_SAME, 1920, 1088, NULL));
  camera.width = camera.height = 0;
  fit (camera, CLV_VIEW_INSIDE, 1, 1);
  fit (camera, CLV_VIEW_WHOLE, 1, 100);
}

/* r - 0.5 r^3 peaks at r^2 = 2/3, and is back at 0 at r^2 = 2. */
static void
test_fold (void)
{
  ClvLens lens = fit (plain_camera (CLV_LENS_PINHOLE, 250, -0.5, 0),
      CLV_VIEW_SAME, WIDTH, HEIGHT);
  double folded[2] = { 310 + 250 * sqrt (2), 250 }, unseen[2] = { 0, 0 };

  g_assert_cmpfloat_with_epsilon (lens.limit, 2.0 / 3, 1e-3);
  clv_lens_distort (&lens, folded);
  g_assert_true (isnan (folded[0]));
  clv_lens_undistort (&lens, unseen);
  g_assert_true (isnan (unseen[0]));
}

static ClvCamera
any_camera (int index)
{
  const ClvCamera cameras[] = {
    rectified_camera (CLV_LENS_PINHOLE),
    rectified_camera (CLV_LENS_FISHEYE),
    plain_camera (CLV_LENS_PINHOLE, 500, 0.3, 0.05),
    plain_camera (CLV_LENS_PINHOLE, 500, 0, 0),
    /* The corners of these are beyond what a view can show. */
    plain_camera (CLV_LENS_PINHOLE, 440, -0.4, 0),
    plain_camera (CLV_LENS_FISHEYE, 240, -0.04, 0),
  };

  return cameras[index];
}

#define N_WHOLE_CAMERAS 4
#define N_CAMERAS 6

/* How near the frame's outline comes to the frame's edge once @move has taken
 * it into the other frame. Negative if it crosses. */
static double
least_margin (const ClvLens *lens, void (*move) (const ClvLens *, double *))
{
  double least = INFINITY;

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x += y % (HEIGHT - 1) ? WIDTH - 1 : 1) {
      double p[2] = { x, y };

      move (lens, p);
      g_assert_false (isnan (p[0]));
      least = MIN (least, MIN (p[0], WIDTH - 1 - p[0]));
      least = MIN (least, MIN (p[1], HEIGHT - 1 - p[1]));
    }
  }
  return least;
}

static void
test_views (void)
{
  for (int i = 0; i < N_CAMERAS; i++) {
    ClvLens inside = fit (any_camera (i), CLV_VIEW_INSIDE, WIDTH, HEIGHT);
    ClvLens whole = fit (any_camera (i), CLV_VIEW_WHOLE, WIDTH, HEIGHT);
    double margin = least_margin (&inside, clv_lens_distort);

    g_assert_cmpfloat (margin, >, -0.01);
    g_assert_cmpfloat (whole.projection.m[0], <, inside.projection.m[0] + 1e-6);
    if (i >= N_WHOLE_CAMERAS)
      continue;
    g_assert_cmpfloat (margin, <, 1.5);
    g_assert_cmpfloat_with_epsilon (
        least_margin (&whole, clv_lens_undistort), 0, 0.01);
  }
}

static void
test_round_trip (void)
{
  for (int i = 0; i < N_CAMERAS; i++) {
    ClvWarpGeometry geometry = {
      fit (any_camera (i), CLV_VIEW_INSIDE, WIDTH, HEIGHT),
      { { 0.8, 0.03, 40, -0.03, 0.8, 50, 2e-5, -1e-5, 1 } },
      { 7, 5, WIDTH, HEIGHT },
    };

    for (int n = 0; n < 2 * 7 * 5; n++)
      geometry.mesh.offsets[n / 14][n / 2 % 7][n % 2] =
          (float) test_random_double (-5, 5);

    g_auto (ClvMapping) mapping = clv_warp_geometry_get_mapping (&geometry);

    for (int n = 0; n < 500; n++) {
      double x = test_random_double (-10, WIDTH + 10);
      double y = test_random_double (-10, HEIGHT + 10), p[2] = { x, y };

      clv_mapping_apply (&mapping, TRUE, p);
      clv_mapping_apply (&mapping, FALSE, p);
      assert_point (p, x, y, 1e-4);
    }
  }
}

static void
test_mesh (void)
{
  ClvWarpGeometry geometry = { .to_view = CLV_TRANSFORM_IDENTITY,
    .mesh = { 3, 2, 101, 11, { [1][2] = { 8, -4 } } } };
  double corner[2] = { 100, 10 }, between[2] = { 75, 5 };

  clv_warp_geometry_map (&geometry, TRUE, corner);
  assert_point (corner, 108, 6, 1e-9);
  clv_warp_geometry_map (&geometry, TRUE, between);
  assert_point (between, 77, 4, 1e-9);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lens/known-points", test_known_points);
  g_test_add_func ("/lens/shapes", test_shapes);
  g_test_add_func ("/lens/fold", test_fold);
  g_test_add_func ("/lens/views", test_views);
  g_test_add_func ("/lens/round-trip", test_round_trip);
  g_test_add_func ("/lens/mesh", test_mesh);
  return g_test_run ();
}
