/* SPDX-License-Identifier: MIT */
#pragma once

#include "peer.h"

/* Tracks points from one picture to the next with a window of 21 on 4 levels,
 * and 30 iterations or an epsilon of 0.01. The result is (x, y, kept) as floats
 * for each point. */
typedef struct
{
  PeerImage first, second;
  /* (x, y) */
  const float *points;
  int n_points;
  /* 0 for no search back. */
  float fb_threshold;
} LkJob;

#ifndef __cplusplus
#include "tests/support/tracking.h"

/* The job of taking the live tracks of @tracking from @first to @second. Its
 * points are in @points, to be freed. */
LkJob lk_job (const Tracking *tracking, const Picture *first,
    const Picture *second, float **points);
#endif
