/* SPDX-License-Identifier: MIT */
/* A drive down a street with known motion: a road between two walls, seen as by
 * the camera of the KITTI recordings, which is 1.65 m up and sees 82 degrees.
 * Patches grow and shear as they come nearer. Distances are in metres. */
#pragma once

#include "tracking.h"

/* What became of the tracks of a drive. Length and drift are of those whose
 * point stays in view for at least five more frames. */
typedef struct
{
  /* The median number of frames over which a track was followed, and the
   * same if none had ended before its point left the view. */
  double length, best_length;
  /* The median and the 90th percentile of how far a track was from its first
   * point of the street when it was last live, in pixels. */
  double drift, high_drift;
  /* Of the steps from frame to frame whose point stayed in view: the share that
   * ended as a mismatch, and the share that went on but was over 1 px off. */
  double mismatched, wrong;
} DriveScore;

/* Returns @n_frames noisy GRAY8 Pictures, taken @step apart, of a street that
 * is covered with @texture. */
GPtrArray *drive_render (
    const Texture *texture, int width, int height, double step, int n_frames);

/* Runs a new @tracking, with refill, over the @frames of drive_render(). */
DriveScore drive_score (Tracking *tracking, GPtrArray *frames, double step);
