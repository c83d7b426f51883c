/* SPDX-License-Identifier: MIT */
/* Steadies video. Each frame is analysed as it comes in, and rendered, in the
 * same order, when it leaves. The caller keeps the pictures in between. */
#pragma once

#include "planner.h"

#include "cl/warp/warp.h"

typedef struct
{
  /* The frame's own tracks if @has_tracks, and else its 8-bit intensity. */
  gboolean has_tracks;
  const ClvTrack *tracks;
  int n_tracks;
  ClvPlane luma;
  /* In seconds, since the previous frame. */
  double interval;
} ClvStabilizeInput;

typedef struct _ClvStabilize ClvStabilize;

ClvStabilize *clv_stabilize_new (ClvQueue *queue);
void clv_stabilize_free (ClvStabilize *stabilize);
/* Forgets all frames, but not the lens. */
void clv_stabilize_reset (ClvStabilize *stabilize);

/* Sets the lens of frames of this size. Its view is zoomed if it has a border.
 */
void clv_stabilize_set_lens (
    ClvStabilize *stabilize, const ClvLens *lens, int width, int height);

/* It waits for the tracks of this frame or of the one before. */
void clv_stabilize_analyse (ClvStabilize *stabilize,
    const ClvStabilizeParams *params, const ClvStabilizeInput *input);

/* Renders the frame after which @n_ahead have been analysed, and forgets any
 * before it. Returns the mapping from @in to @out, for the caller to clear. */
ClvMapping clv_stabilize_render (ClvStabilize *stabilize,
    const ClvStabilizeParams *params, ClvWarpMethod method, int n_ahead,
    const ClvFrame *in, const ClvFrame *out);

/* Beyond the frames. */
ClvFootprint clv_stabilize_footprint (int width, int height);
