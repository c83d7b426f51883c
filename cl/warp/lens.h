/* SPDX-License-Identifier: MIT */
/* A camera's lens, and the "view": the picture that an ideal camera in its
 * place would take, in which straight lines are straight. All of it is plain
 * data that may be copied. Points have (0, 0) at the centre of the top-left
 * pixel. */
#pragma once

#include "cl/frame/mapping.h"

#define CLV_MAX_COEFFICIENTS 14

typedef enum
{
  CLV_LENS_NONE,
  /* OpenCV's k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau x, tau y. */
  CLV_LENS_PINHOLE,
  /* Kannala and Brandt's k1, k2, k3, k4, as in cv::fisheye. */
  CLV_LENS_FISHEYE,
} ClvLensModel;

typedef enum
{
  /* The camera's own matrix, or its rectification and projection. */
  CLV_VIEW_SAME,
  /* Zoomed until every pixel of the view shows the picture. */
  CLV_VIEW_INSIDE,
  /* Zoomed until every pixel of the picture is in the view. */
  CLV_VIEW_WHOLE,
} ClvView;

/* What a calibration says. Zeroed, it is no camera at all. */
typedef struct
{
  ClvLensModel model;
  /* The size that it was made at, or 0 if that is unknown. */
  int width, height;
  /* K, the camera matrix. */
  ClvTransform matrix;
  /* Those that were not given are 0. */
  double coefficients[CLV_MAX_COEFFICIENTS];
  /* R, and the left three columns of P. Without a rectification they are the
   * identity and K. */
  ClvTransform rectification, projection;
} ClvCamera;

/* A camera fitted to frames of one size. The view has that size too. Zeroed, or
 * with CLV_LENS_NONE, it leaves every point where it is. */
typedef struct
{
  ClvLensModel model;
  double coefficients[CLV_MAX_COEFFICIENTS];
  /* The view's camera matrix. */
  ClvTransform projection;
  /* From the view to rays (x, y, 1), and from distorted rays to the picture. */
  ClvTransform to_ray, to_picture;
  /* The largest x^2 + y^2 of a ray before the model folds back on itself. */
  double limit;
} ClvLens;

/* Fails if @camera has numbers that no camera can have. */
gboolean clv_camera_check (const ClvCamera *camera, GError **error);

/* Fails, with both sizes, if @camera was calibrated on frames of another shape.
 * CLV_VIEW_INSIDE and CLV_VIEW_WHOLE take about a millisecond. */
gboolean clv_lens_init (ClvLens *lens, const ClvCamera *camera, ClvView view,
    int width, int height, GError **error);

/* Move @point from the view to the camera's picture, and back. A point beyond
 * the model's limit becomes NaN. */
void clv_lens_distort (const ClvLens *lens, double point[2]);
void clv_lens_undistort (const ClvLens *lens, double point[2]);
