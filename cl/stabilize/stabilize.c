/* SPDX-License-Identifier: MIT */
/* Corners are followed from frame to frame (cl/tracker), and taken through the
 * lens. From them the host plans a matrix and a mesh for each frame
 * (planner.c), and one resampling applies the lens, the matrix and the mesh
 * (cl/warp). */
#include "stabilize.h"

#include "cl/tracker/tracker.h"

/* With this lookahead or more, a frame's tracks are read only when the next
 * frame comes, so that the host and the device work at the same time. The path
 * sees one frame less for it. */
#define MIN_OVERLAP_LOOKAHEAD 8
/* The points on each side of a view that are tried for a border. */
#define N_PROBES 32

struct _ClvStabilize
{
  ClvTracker *tracker;
  ClvPlanner *planner;
  ClvWarp *warp;
  ClvLens lens;
  /* Of ClvTrack: a frame's tracks without distortion. */
  GArray *tracks;

  /* How many frames are in the planner. */
  int n_planned;
  /* Whether one more is with the tracker, and its interval. */
  gboolean tracking;
  double interval;
  /* Whether the last frame had tracks of its own. */
  gboolean had_tracks;
  /* Whether the next tracks have other ids or another lens than the last. */
  gboolean incomparable;
};

ClvStabilize *
clv_stabilize_new (ClvQueue *queue)
{
  ClvStabilize *stabilize = g_new (ClvStabilize, 1);

  *stabilize = (ClvStabilize){ clv_tracker_new (queue), clv_planner_new (),
    clv_warp_new (queue),
    .tracks = g_array_new (FALSE, FALSE, sizeof (ClvTrack)) };
  return stabilize;
}

void
clv_stabilize_free (ClvStabilize *stabilize)
{
  clv_tracker_free (stabilize->tracker);
  clv_planner_free (stabilize->planner);
  clv_warp_free (stabilize->warp);
  g_array_unref (stabilize->tracks);
  g_free (stabilize);
}

void
clv_stabilize_reset (ClvStabilize *stabilize)
{
  clv_tracker_reset (stabilize->tracker);
  clv_planner_reset (stabilize->planner);
  g_array_set_size (stabilize->tracks, 0);
  stabilize->n_planned = 0;
  stabilize->tracking = FALSE;
}

ClvFootprint
clv_stabilize_footprint (int width, int height)
{
  return clv_tracker_footprint (width, height);
}

/* @lens, with the middle @share of its view filling all of it. */
static ClvLens
zoom_view (const ClvLens *lens, int width, int height, double share)
{
  ClvTransform shrink =
      clv_transform_fit (width, height, width * (1 - share) / 2,
          height * (1 - share) / 2, width * share, height * share);
  ClvTransform enlarge = clv_transform_invert (&shrink);
  ClvLens zoomed = *lens;

  zoomed.to_ray = clv_transform_then (&shrink, &lens->to_ray);
  zoomed.projection = clv_transform_then (&lens->projection, &enlarge);
  return zoomed;
}

static gboolean
has_border (const ClvLens *lens, int width, int height)
{
  for (int i = 0; i < 4 * (N_PROBES + 1); i++) {
    int side = i % 4, probe = i / 4;
    double along = (double) probe / N_PROBES;
    double at[2] = { (side < 2 ? side : along) * (width - 1),
      (side < 2 ? along : side - 2) * (height - 1) };

    clv_lens_distort (lens, at);
    if (!(at[0] >= -0.5 && at[0] <= width - 0.5 && at[1] >= -0.5 &&
            at[1] <= height - 0.5))
      return TRUE;
  }
  return FALSE;
}

void
clv_stabilize_set_lens (
    ClvStabilize *stabilize, const ClvLens *lens, int width, int height)
{
  double share = 1;

  stabilize->lens = *lens;
  while (share > 0.01 && has_border (&stabilize->lens, width, height)) {
    share *= 0.995;
    stabilize->lens = zoom_view (lens, width, height, share);
  }
  stabilize->incomparable = TRUE;
}

static void
undistort (const ClvLens *lens, float *x, float *y)
{
  double point[2] = { *x, *y };

  clv_lens_undistort (lens, point);
  *x = (float) point[0];
  *y = (float) point[1];
}

static void
plan (ClvStabilize *stabilize, const ClvStabilizeParams *params,
    const ClvTrack *tracks, int n_tracks)
{
  GArray *list = stabilize->tracks;

  /* An empty list makes the planner forget the tracks that it knows. */
  if (stabilize->incomparable && list->len > 0)
    n_tracks = 0;
  stabilize->incomparable = FALSE;
  g_array_set_size (list, n_tracks);
  for (int i = 0; i < n_tracks; i++) {
    ClvTrack *track = &g_array_index (list, ClvTrack, i);

    *track = tracks[i];
    undistort (&stabilize->lens, &track->x, &track->y);
    undistort (&stabilize->lens, &track->prev_x, &track->prev_y);
  }
  clv_planner_push (stabilize->planner, params, (ClvTrack *) list->data,
      n_tracks, stabilize->interval);
  stabilize->n_planned++;
}

/* Plans the frame that is with the tracker, if any. Meanwhile the device works
 * on the @next picture, unless that is NULL. */
static void
advance_tracker (ClvStabilize *stabilize, const ClvStabilizeParams *params,
    const ClvPlane *next)
{
  int n_tracks = 0;
  const ClvTrack *tracks = stabilize->tracking
      ? clv_tracker_read (stabilize->tracker, &n_tracks)
      : NULL;

  if (next)
    clv_tracker_run (stabilize->tracker, next);
  if (stabilize->tracking)
    plan (stabilize, params, tracks, n_tracks);
  stabilize->tracking = next != NULL;
}

void
clv_stabilize_analyse (ClvStabilize *stabilize,
    const ClvStabilizeParams *params, const ClvStabilizeInput *input)
{
  advance_tracker (stabilize, params, input->has_tracks ? NULL : &input->luma);
  stabilize->interval = input->interval;
  stabilize->incomparable |= input->has_tracks != stabilize->had_tracks;
  stabilize->had_tracks = input->has_tracks;
  if (input->has_tracks) {
    clv_tracker_reset (stabilize->tracker);
    plan (stabilize, params, input->tracks, input->n_tracks);
  }
}

ClvMapping
clv_stabilize_render (ClvStabilize *stabilize, const ClvStabilizeParams *params,
    ClvWarpMethod method, int n_ahead, const ClvFrame *in, const ClvFrame *out)
{
  /* No border shows, so its colour does not matter. */
  ClvWarpParams warp = { { stabilize->lens }, method, .repeat_edges = TRUE };

  if (n_ahead < MIN_OVERLAP_LOOKAHEAD)
    advance_tracker (stabilize, params, NULL);
  for (; stabilize->n_planned + stabilize->tracking > n_ahead;
       stabilize->n_planned--)
    clv_planner_pop (stabilize->planner, params, n_ahead < params->lookahead,
        &warp.geometry);
  clv_warp_run (stabilize->warp, &warp, in, out);
  return clv_warp_geometry_get_mapping (&warp.geometry);
}
