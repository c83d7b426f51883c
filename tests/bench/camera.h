/* SPDX-License-Identifier: MIT */
#pragma once

#define CAMERA_JOB_FRAMES 16

/* Each run fits a homography to the next frame's pairs, round and round. The
 * result is its nine doubles. */
typedef struct
{
  /* For each pair, x and y in the previous frame and then in this one. */
  const float *pairs[CAMERA_JOB_FRAMES];
  int n_pairs[CAMERA_JOB_FRAMES];
} CameraJob;
