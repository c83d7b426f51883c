/* SPDX-License-Identifier: MIT */
#pragma once

#include "peer.h"

#define BOXES_JOB_FRAMES 10
#define BOXES_JOB_COUNT 20

/* A run starts from the boxes in the first frame, and follows them to the last.
 */
typedef struct
{
  PeerImage frames[BOXES_JOB_FRAMES];
  /* x, y, width and height. */
  int boxes[BOXES_JOB_COUNT][4];
} BoxesJob;
