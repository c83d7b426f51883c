/* SPDX-License-Identifier: MIT */
#pragma once

#include "keypoint.h"
#include "region.h"

#include "cl/runtime/plane.h"

#define CLV_FAST_MAX_KEYPOINTS 1000000
#define CLV_FAST_MAX_GRID 256

/* Finds FAST 9-of-16 corners, and lists the strongest. */
typedef struct _ClvFast ClvFast;

typedef struct
{
  /* 1 to 254. */
  int threshold;
  gboolean nonmax_suppression;
  /* 0 means CLV_FAST_MAX_KEYPOINTS. */
  int max_keypoints;
  /* 1 to CLV_FAST_MAX_GRID. Pixel x is in column x * columns / width. Each cell
   * keeps its strongest max_keypoints / cells, rounded down, and the strongest
   * of the others fill the list. */
  int grid_columns, grid_rows;
  /* Applies after suppression and before the cap. */
  ClvRegion region;
} ClvFastParams;

#define CLV_FAST_PARAMS_DEFAULT \
  ((ClvFastParams){ .threshold = 20, \
      .nonmax_suppression = TRUE, \
      .max_keypoints = 5000, \
      .grid_columns = 1, \
      .grid_rows = 1 })

ClvFast *clv_fast_new (ClvQueue *queue);
void clv_fast_free (ClvFast *fast);

/* The most keypoints that a frame of this size can give. */
int clv_fast_capacity (const ClvFastParams *params, int width, int height);

ClvFootprint clv_fast_footprint (
    const ClvFastParams *params, int width, int height);

/* Writes a ClvListHeader and the ClvKeypoints of @luma, strongest first with
 * ties in raster order, into @keypoints, which must have room for
 * clv_fast_capacity() of them. Allocates when the size or the region changes.
 * A mask of another size fails the queue. */
void clv_fast_run (ClvFast *fast, const ClvFastParams *params,
    const ClvPlane *luma, const ClvArray *keypoints);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvFast, clv_fast_free)
