/* SPDX-License-Identifier: MIT */
/* Moves the model of the background with the camera: one of the detector's
 * parts. */
#pragma once

#include "background.h"

#include "cl/camera/camera.h"
#include "cl/tracker/tracker.h"

typedef struct
{
  /*< private >*/
  ClvBackground *background;
  ClvKernel *make_thumbnails, *compare_shifts, *follow;
  ClvArray thumbnails, sums, other_model;
  ClvTracker *tracker;
  ClvCameraMotion *camera;
  /* The camera's motion that the model has not yet followed. */
  ClvMotion pending;
  /* Seconds since tracks last showed that the camera moves. */
  double since_moving;
} ClvFollower;

void clv_follower_init (
    ClvFollower *follower, ClvBackground *background, ClvProgram *program);
void clv_follower_clear (ClvFollower *follower);
void clv_follower_add_footprint (ClvFootprint *footprint, ClvGrid grid);

/* All of these come after clv_background_smooth(). */

/* Starts the model from the picture. */
void clv_follower_start_model (ClvFollower *follower);
/* Forgets the camera's motion, as after pictures that were not followed. */
void clv_follower_reset (ClvFollower *follower);
/* Tracks the picture, waits for that, and moves the model if the camera has
 * moved. Returns whether it did. */
gboolean clv_follower_run (ClvFollower *follower, double interval);

/* Its two steps on the device, with a matrix that leads from the picture to the
 * model. The first waits, and returns the shift of the picture, in its pixels,
 * that must come before that matrix for the two to match. */
ClvPoint clv_follower_search (
    ClvFollower *follower, const ClvTransform *matrix);
void clv_follower_move (ClvFollower *follower, const ClvTransform *matrix);
