/* SPDX-License-Identifier: MIT */
/* Motions of the picture as homographies, in double precision, and their fit to
 * pairs of points by least squares.
 *
 * Positions here are centred: (0, 0) is the middle of the frame, and its
 * corners are at a distance of 1. That keeps the equations well conditioned,
 * and makes every parameter about the distance that it moves a corner. */
#pragma once

#include "cl/frame/mapping.h"

typedef struct
{
  double x, y;
} ClvPoint;

/* The parameters of a motion, which are all 0 for none. Its matrix is
 *
 *   | 1 + zoom + stretch    shear - roll          shift_x |
 *   | shear + roll          1 + zoom - stretch    shift_y |
 *   | keystone_x            keystone_y            1       |
 *
 * Each model adds two parameters to the one before. */
enum
{
  CLV_MOTION_SHIFT_X,
  CLV_MOTION_SHIFT_Y,
  CLV_MOTION_ROLL,
  CLV_MOTION_ZOOM,
  CLV_MOTION_STRETCH,
  CLV_MOTION_SHEAR,
  CLV_MOTION_KEYSTONE_X,
  CLV_MOTION_KEYSTONE_Y,
  CLV_MOTION_N_PARAMS,
};

typedef struct
{
  double p[CLV_MOTION_N_PARAMS];
} ClvMotion;

typedef enum
{
  CLV_MOTION_TRANSLATION,
  CLV_MOTION_SIMILARITY,
  CLV_MOTION_AFFINE,
  CLV_MOTION_HOMOGRAPHY,
} ClvMotionModel;

/* Where a point was and where it is, and how much it counts in a fit. */
typedef struct
{
  ClvPoint from, to;
  double weight;
} ClvMatch;

/* A frame in centred coordinates. */
typedef struct
{
  /* In pixels: the frame's middle, and the distance from there to a corner. */
  ClvPoint centre;
  double radius;
  /* The bottom right corner, centred. */
  ClvPoint corner;
} ClvExtent;

ClvExtent clv_extent (double width, double height);

static inline ClvPoint
clv_extent_from_pixels (const ClvExtent *extent, ClvPoint pixel)
{
  return (ClvPoint){ (pixel.x - extent->centre.x) / extent->radius,
    (pixel.y - extent->centre.y) / extent->radius };
}

static inline ClvPoint
clv_extent_to_pixels (const ClvExtent *extent, ClvPoint point)
{
  return (ClvPoint){ point.x * extent->radius + extent->centre.x,
    point.y * extent->radius + extent->centre.y };
}

static inline ClvPoint
clv_motion_apply (const ClvMotion *motion, ClvPoint at)
{
  const double *p = motion->p;
  double zoom = 1 + p[CLV_MOTION_ZOOM];
  double scale = 1 /
      (1 + p[CLV_MOTION_KEYSTONE_X] * at.x + p[CLV_MOTION_KEYSTONE_Y] * at.y);

  return (ClvPoint){
    scale *
        (p[CLV_MOTION_SHIFT_X] + (zoom + p[CLV_MOTION_STRETCH]) * at.x +
            (p[CLV_MOTION_SHEAR] - p[CLV_MOTION_ROLL]) * at.y),
    scale *
        (p[CLV_MOTION_SHIFT_Y] + (zoom - p[CLV_MOTION_STRETCH]) * at.y +
            (p[CLV_MOTION_SHEAR] + p[CLV_MOTION_ROLL]) * at.x),
  };
}

static inline ClvPoint
clv_point_minus (ClvPoint a, ClvPoint b)
{
  return (ClvPoint){ a.x - b.x, a.y - b.y };
}

/* From where @motion takes a match's point to where it really is. */
static inline ClvPoint
clv_motion_residual (const ClvMotion *motion, const ClvMatch *match)
{
  return clv_point_minus (match->to, clv_motion_apply (motion, match->from));
}

static inline double
clv_point_square (ClvPoint point)
{
  return point.x * point.x + point.y * point.y;
}

/* @first, and then @second. */
ClvMotion clv_motion_then (const ClvMotion *first, const ClvMotion *second);
ClvMotion clv_motion_invert (const ClvMotion *motion);
/* Every parameter times @factor. */
ClvMotion clv_motion_scale (const ClvMotion *motion, double factor);
/* Every parameter plus @factor times that of @other. For small motions this is
 * nearly the same as one after the other. */
ClvMotion clv_motion_add (
    const ClvMotion *motion, double factor, const ClvMotion *other);

/* The matrix in centred coordinates. */
ClvTransform clv_motion_to_matrix (const ClvMotion *motion);
/* The matrix that does in pixels what @motion does from the
 * centred coordinates of @from to those of @to. Its last element is 1. */
ClvTransform clv_motion_to_pixels (
    const ClvMotion *motion, const ClvExtent *from, const ClvExtent *to);

/* The equations that say that a motion takes @from to @to, which are linear in
 * its parameters: @x_row . p = to.x - from.x, and @y_row . p = to.y - from.y */
void clv_motion_equations (ClvPoint from, ClvPoint to,
    double x_row[CLV_MOTION_N_PARAMS], double y_row[CLV_MOTION_N_PARAMS]);

/* Fits @model to the matches by weighted least squares, or the richest simpler
 * model that they determine. A model is determined if errors in the matches
 * reach the frame's @corner, and the other three, enlarged by no more than
 * @max_gain. Sets @model to the one that was used. Returns FALSE, and changes
 * nothing, if no match has any weight. */
gboolean clv_motion_fit (const ClvMatch *matches, int n_matches,
    ClvPoint corner, double max_gain, ClvMotionModel *model, ClvMotion *motion);
