/* SPDX-License-Identifier: MIT */
/* Turns the tracks of shaky frames into the warps that steady them, on the
 * host. Frames go in and come out in order; the caller chooses how far it looks
 * ahead by how many it leaves inside. */
#pragma once

#include "cl/lk/track.h"
#include "cl/warp/geometry.h"

typedef enum
{
  CLV_STABILIZE_FOLLOW,
  CLV_STABILIZE_TRIPOD,
} ClvStabilizeMode;

/* The sizes change only after a reset. */
typedef struct
{
  ClvStabilizeMode mode;
  /* The share of the width and of the height that is given up. */
  double crop;
  /* From 0 to 1. */
  double smoothing;
  /* How many frames the caller leaves inside. */
  int lookahead;
  /* Of the frames that come in, and of those that go out. */
  int width, height, out_width, out_height;
  /* The output's display aspect ratio over the input's. If it is not 1, more is
   * given up at two sides, so that nothing is stretched. */
  double shape;
} ClvStabilizeParams;

typedef struct _ClvPlanner ClvPlanner;

ClvPlanner *clv_planner_new (void);
void clv_planner_free (ClvPlanner *planner);
/* Forgets all frames and tracks. */
void clv_planner_reset (ClvPlanner *planner);

/* Takes in a frame by its list of tracks, which are in the frame's pixels and
 * without distortion, and by the seconds since the last. */
void clv_planner_push (ClvPlanner *planner, const ClvStabilizeParams *params,
    const ClvTrack *tracks, int n_tracks, double interval);

/* Takes out the oldest frame, and sets the matrix and the mesh of @geometry.
 * They lead from every pixel of the output to a place within the frame.
 * @last_ones says that no frames will follow those that are inside. */
void clv_planner_pop (ClvPlanner *planner, const ClvStabilizeParams *params,
    gboolean last_ones, ClvWarpGeometry *geometry);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvPlanner, clv_planner_free)
