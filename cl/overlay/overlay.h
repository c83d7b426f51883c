/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/frame/format.h"
#include "cl/fast/keypoint.h"
#include "cl/frame/scaling.h"
#include "cl/lk/track.h"
#include "cl/tvl1/field.h"

#define CLV_OVERLAY_MAX_TRAIL 100

typedef enum
{
  CLV_OVERLAY_FLOW_COLOR,
  CLV_OVERLAY_FLOW_ARROWS,
  CLV_OVERLAY_FLOW_NONE,
  /* Red where the flow's confidence is low. */
  CLV_OVERLAY_FLOW_CONFIDENCE,
} ClvOverlayFlow;

/* None of these is compiled in. */
typedef struct
{
  /* Multiplies the size of the marks, which follows that of the frame. */
  float mark_size;
  /* How many frames back a trail reaches. */
  int trail_length;
  ClvOverlayFlow flow;
  /* The motion, in the frame's pixels, that gets the full colour or an arrow
   * one cell long. 0 makes it follow the frame's size. */
  float flow_range;
  /* Of the full colour, from 0 to 1. */
  float flow_opacity;
  /* Of the frames, if they are YUV or grey. */
  ClvYuvMatrix matrix;
} ClvOverlayParams;

/* A straight line between two places of the frame, in pixels. */
typedef struct
{
  float from[2], to[2];
  /* Red, green, blue and opacity, from 0 to 1. */
  float color[4];
} ClvOverlayLine;

/* The results to draw; each may be NULL. Their
 * transforms lead into the frame that is drawn on. */
typedef struct
{
  const ClvArray *keypoints;
  ClvScaling keypoints_transform;
  /* In any order, with each id once. */
  const ClvArray *tracks;
  ClvScaling tracks_transform;
  /* Colours the tracks by whether they are background, and not by their ids.
   * The background's are @n_background rising guint64s from a byte offset on.
   */
  const ClvArray *background;
  int background_offset, n_background;
  /* On the host. */
  const ClvOverlayLine *lines;
  int n_lines;
  /* For CLV_OVERLAY_FLOW_CONFIDENCE, it must be followed by a confidence. */
  const ClvPlane *flow;
  ClvScaling flow_transform;
  /* Of the frame that the flow was computed on. */
  int flow_frame_width, flow_frame_height;
  /* Bytes, of 255 where something moves. Its transform starts at its own
   * pixels. */
  const ClvPlane *mask;
  ClvScaling mask_transform;
} ClvOverlayInput;

/* Draws results on frames of every 8-bit format. */
typedef struct _ClvOverlay ClvOverlay;

ClvOverlay *clv_overlay_new (ClvQueue *queue);
void clv_overlay_free (ClvOverlay *overlay);

/* Forgets the trails. */
void clv_overlay_reset (ClvOverlay *overlay);

/* Beyond the two frames, and without the trails, whose size follows that of the
 * lists. */
ClvFootprint clv_overlay_footprint (int width, int height);

/* @in and @out have one format and size, and do not overlap. Pixels that
 * nothing is drawn on are copied exactly, and so is alpha. */
void clv_overlay_run (ClvOverlay *overlay, const ClvOverlayParams *params,
    const ClvOverlayInput *input, const ClvFrame *in, const ClvFrame *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvOverlay, clv_overlay_free)
