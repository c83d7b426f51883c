/* SPDX-License-Identifier: MIT */
/* Pyramidal Lucas-Kanade tracking, with the life cycle of the tracks. */
#pragma once

#include "track.h"

#include "cl/fast/keypoint.h"
#include "cl/frame/scaling.h"
#include "cl/pyramid/pyramid.h"

#define CLV_LK_MIN_WINDOW 3
#define CLV_LK_MAX_WINDOW 51
#define CLV_LK_MAX_ITERATIONS 100
#define CLV_LK_MAX_TRACKS 100000

/* Tracks started from keypoints count up from 1. The caller numbers the points
 * that it adds, from here up. */
#define CLV_LK_FIRST_ADDED_ID (G_GUINT64_CONSTANT (1) << 48)

typedef enum
{
  CLV_LK_CLASSIC,
  CLV_LK_ROBUST,
} ClvLkMethod;

typedef enum
{
  CLV_LK_PREDICT_NONE,
  CLV_LK_PREDICT_VELOCITY,
} ClvLkPredict;

typedef struct
{
  ClvLkMethod method;
  int window_size;
  /* At most; only levels larger than the window are used. */
  int levels;
  int iterations;
  double epsilon;
  double min_eigenvalue;
  int max_tracks;
  /* 0 turns either off. */
  double min_distance;
  double fb_threshold;
  ClvLkPredict predict;
} ClvLkParams;

#define CLV_LK_PARAMS_DEFAULT \
  ((ClvLkParams){ .method = CLV_LK_ROBUST, \
      .window_size = 21, \
      .levels = 4, \
      .iterations = 30, \
      .epsilon = 0.01, \
      .min_eigenvalue = 1e-4, \
      .max_tracks = 500, \
      .min_distance = 10, \
      .fb_threshold = 0.5 })

/* What the caller says about the track @id in this frame. */
typedef struct
{
  guint64 id;
  float x, y;
  /* Ends the track as dropped; the position is then not an estimate. */
  guint32 drop;
  guint32 reserved;
} ClvLkPoint;

/* All but @luma are optional. Runs with @added or @hints allocate. */
typedef struct
{
  const ClvPlane *luma;
  /* A list of ClvKeypoint, strongest first, and the way into @luma's pixels. */
  const ClvArray *keypoints;
  ClvScaling transform;
  /* Tracks to start. */
  const ClvLkPoint *added;
  guint n_added;
  /* Where to start the search for live tracks, or to drop them. Sorted by id,
   * with each id once; unknown ones are ignored. */
  const ClvLkPoint *hints;
  guint n_hints;
  /* The same for tracks without a hint: 3x3, row by row, from the previous
   * frame to this one. */
  const float *homography;
} ClvLkInput;

typedef struct _ClvLk ClvLk;

ClvLk *clv_lk_new (ClvQueue *queue);
void clv_lk_free (ClvLk *lk);

/* Forgets the tracks and the previous frame, as a change of size does. Ids go
 * on counting. */
void clv_lk_reset (ClvLk *lk);

/* The bytes that the next run needs for its list. */
gsize clv_lk_output_size (
    const ClvLk *lk, const ClvLkParams *params, guint n_added);

/* Writes a list of ClvTrack to @tracks, oldest first: the tracks that were live
 * in the previous list, in its order and whether or not they end here, then the
 * added points, then the new tracks from keypoints.
 *
 * Where more than max_tracks would be live, the youngest are dropped, those
 * that came from keypoints before any that were added. */
void clv_lk_run (ClvLk *lk, const ClvLkParams *params, const ClvLkInput *input,
    const ClvArray *tracks);

ClvFootprint clv_lk_footprint (
    const ClvLkParams *params, int width, int height);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvLk, clv_lk_free)
