/* SPDX-License-Identifier: MIT */
/* Whatever is in a file, the reader gives a message, or a camera whose lens can
 * be fitted and used. */
#include "gst/elements/warp/gstclvcalibration.h"

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static void
use_camera (const ClvCamera *camera, ClvView view)
{
  double point[2] = { 10, 20 };
  ClvLens lens;

  g_assert_true (clv_camera_check (camera, NULL));
  g_assert_true (camera->model != CLV_LENS_NONE);
  if (clv_lens_init (&lens, camera, view, 640, 480, NULL)) {
    clv_lens_undistort (&lens, point);
    clv_lens_distort (&lens, point);
  }
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) calibration =
      clv_calibration_parse ((const char *) data, size, &error);
  ClvCamera camera;

  if (calibration &&
      clv_calibration_choose (calibration, size % 5 ? NULL : "1",
          (ClvLensModel) (size % 3), &camera, &error)) {
    g_assert_no_error (error);
    use_camera (&camera, size % 16 < 3 ? size % 16 : CLV_VIEW_SAME);
  } else {
    g_assert_true (g_utf8_validate (error->message, -1, NULL));
  }
  return 0;
}
