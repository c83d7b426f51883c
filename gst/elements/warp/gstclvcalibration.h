/* SPDX-License-Identifier: MIT */
/* The cameras in a calibration file of OpenCV, ROS, Kalibr or EuRoC. */
#pragma once

#include "cl/warp/lens.h"

#define CLV_MAX_CALIBRATION_SIZE (4 << 20)

/* A calibration is the bytes of one or more cameras. These fail unless at least
 * one of them can be used. */
GBytes *clv_calibration_load (const char *path, GError **error);
GBytes *clv_calibration_parse (const char *data, gsize size, GError **error);

/* Gives the camera that @which names or numbers from 0, or for NULL the first.
 * @model settles what the file leaves open, unless it is CLV_LENS_NONE, and
 * must agree with what the file says. */
gboolean clv_calibration_choose (GBytes *calibration, const char *which,
    ClvLensModel model, ClvCamera *camera, GError **error);
