/* SPDX-License-Identifier: MIT */
/* Fits the motion of the background to tracks, on the host. The same tracks in
 * the same order always give the same result. */
#pragma once

#include "motion.h"

#include "cl/lk/track.h"

typedef enum
{
  CLV_CAMERA_OK,
  /* There is too little to go on, as on a blank frame or the first. */
  CLV_CAMERA_UNKNOWN,
  /* Nearly all tracks ended at once, though the frame has corners. */
  CLV_CAMERA_CUT,
} ClvCameraStatus;

/* What is known about a live track. */
typedef struct
{
  guint64 id;
  /* Centred. Its weight is the share of the frame that the track stands for. */
  ClvMatch match;
  /* Whether it came from the previous frame. If not, it starts where it is and
   * has no weight. */
  gboolean followed;
  /* Whether it moved with the background into this frame. */
  gboolean agrees;
  /* From 0 to 1: how steadily it has done so of late. */
  double trust;
  /* Its motion less the background's, into this frame and into the one before.
   * They are NaN where either motion is unknown. */
  ClvPoint residual, previous_residual;
} ClvCameraPoint;

typedef struct
{
  ClvCameraStatus status;
  /* The one that was used, which may be simpler than was asked for. */
  ClvMotionModel model;
  /* From the previous frame to this one, and none unless the status is OK: in
   * the centred coordinates of @extent, and in pixels. */
  ClvExtent extent;
  ClvMotion motion;
  ClvTransform matrix;
  /* Sorted by id. */
  const ClvCameraPoint *points;
  int n_points, n_agreeing;
} ClvCameraFit;

typedef struct
{
  ClvMotionModel model;
  /* Of the frame that the tracks' positions are in. */
  int width, height;
  /* Measures from where the last call saw each track, in place of the track's
   * own previous position. They differ if frames were dropped or repeated since
   * the tracker. */
  gboolean since_last_call;
  /* If the picture wobbles, fits all of it loosely in place of a part exactly.
   */
  gboolean allows_wobble;
} ClvCameraParams;

/* It remembers which tracks were background. */
typedef struct _ClvCameraMotion ClvCameraMotion;

ClvCameraMotion *clv_camera_motion_new (void);
void clv_camera_motion_free (ClvCameraMotion *camera);
/* Forgets the tracks. */
void clv_camera_motion_reset (ClvCameraMotion *camera);

/* Takes a frame's list of tracks, the ended ones included. The result is
 * @camera's, and valid until the next call. */
const ClvCameraFit *clv_camera_motion_fit (ClvCameraMotion *camera,
    const ClvCameraParams *params, const ClvTrack *tracks, int n_tracks);

/* The centred length of one pixel of a small frame. It grows with a larger one,
 * as do the errors of a homography that come from depth and from the lens. */
static inline double
clv_camera_tolerance (const ClvExtent *extent)
{
  return 1 / MIN (extent->radius, 360);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvCameraMotion, clv_camera_motion_free)
