/* SPDX-License-Identifier: MIT */
/* From pictures to the camera's motion. */
#include "cl/camera/camera.h"
#include "cl/tracker/tracker.h"
#include "tests/support/scene.h"
#include "tests/support/support.h"

#include <math.h>

static const ClvCameraFit *
fit_next (ClvQueue *queue, ClvTracker *tracker, ClvCameraMotion *camera,
    Picture *picture)
{
  ClvCameraParams params = { CLV_MOTION_HOMOGRAPHY, picture->frame.width,
    picture->frame.height };
  int n;

  clv_tracker_run (tracker, &picture_upload (picture, queue)->planes[0]);

  const ClvTrack *tracks = clv_tracker_read (tracker, &n);

  return clv_camera_motion_fit (camera, &params, tracks, n);
}

static void
check_size (ClvQueue *queue, int width, int height, double sigma)
{
  g_autoptr (ClvTracker) tracker = clv_tracker_new (queue);
  g_autoptr (ClvCameraMotion) camera = clv_camera_motion_new ();
  g_autofree Texture *texture = texture_new (256, 256, sigma, test_seed ());
  g_autoptr (Picture) first =
      scene_picture_new ("GRAY8", width, height, texture, (View){ 0 });
  View view = { 3.3, -2.6, 0.005, 0.004 };
  g_autoptr (Picture) second =
      scene_picture_new ("GRAY8", width, height, texture, view);

  g_assert_cmpint (
      fit_next (queue, tracker, camera, first)->status, ==, CLV_CAMERA_UNKNOWN);

  const ClvCameraFit *fit = fit_next (queue, tracker, camera, second);

  g_assert_cmpint (fit->status, ==, CLV_CAMERA_OK);
  for (int i = 0; i < 4; i++) {
    double x = i % 2 ? width - 1 : 0, y = i / 2 ? height - 1 : 0;
    double fitted[2] = { x, y };

    scene_follow (first, (View){ 0 }, view, &x, &y);
    clv_transform_apply (&fit->matrix, fitted);
    g_assert_cmpfloat (hypot (fitted[0] - x, fitted[1] - y), <, 0.15);
  }
  g_assert_cmpuint (
      queue->allocated, <=, clv_tracker_footprint (width, height).total);

  clv_tracker_reset (tracker);
  g_assert_cmpint (
      fit_next (queue, tracker, camera, first)->status, ==, CLV_CAMERA_UNKNOWN);
}

/* It has no kernels of its own, so the device's variant is enough. The larger
 * picture is shrunk, and not by a whole factor. */
static void
test_motion (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClvQueue) queue = clv_queue_new (test_device (), FALSE, &error);

  g_assert_no_error (error);
  if (test_quick ()) {
    check_size (queue, 64, 48, 1.5);
  } else {
    check_size (queue, 320, 240, 1.5);
    check_size (queue, 801, 451, 3);
  }
  test_finish (queue);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/tracker/motion", test_motion);
  return g_test_run ();
}
