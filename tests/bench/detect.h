/* SPDX-License-Identifier: MIT */
#pragma once

#include "peer.h"

#define DETECT_JOB_FRAMES 8

/* For the PeerFactory peer_detect, which shrinks the next of the BGR @frames to
 * a quarter of its sides, and gives that to MOG2. */
typedef struct
{
  PeerImage frames[DETECT_JOB_FRAMES];
} DetectJob;

/* The frames go there and back again, so that there is never a cut. */
static inline int
detect_job_frame (int run)
{
  int step = run % (2 * DETECT_JOB_FRAMES - 2);

  return MIN (step, 2 * DETECT_JOB_FRAMES - 2 - step);
}
