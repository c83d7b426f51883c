/* SPDX-License-Identifier: MIT */
/* The background is taken to be what covers the most of the view, and what has
 * been background before. Its motion M is the one that has the most weight
 * agreeing with it (consensus.c), where a track's weight is
 *
 *   w = area * (DISTRUSTED + trust^2)
 *
 * The area is the share of the frame that is nearest to the track (area.c), so
 * a small object full of corners cannot outvote a plain wall. The trust is a
 * running mean of whether the track agreed, so a lorry that comes to fill the
 * view does not take over either.
 *
 * Under a rolling shutter a strict fit would take one band of the picture for
 * the background. There the residuals change from frame to frame, which those
 * of a moving object hardly do, so if the caller allows for wobble, the
 * distance within which a track agrees grows with that unrest. */
#include "camera.h"

#include "area.h"
#include "consensus.h"

#include <math.h>
#include <stdlib.h>

/* The weight that is left without any trust. It lets a wrong choice end: what
 * covers about nine tenths of the view wins in any case. */
#define DISTRUSTED 0.1
#define FIRST_TRUST 0.25
/* The share of the trust, and of the unrest, that each frame replaces. */
#define MEMORY_RATE 0.2
/* So few tracks agree by chance, or so small a share of those there were. */
#define MIN_AGREEING 3
#define MIN_SURVIVING 0.06
/* No tracker follows a roll, a zoom or a bend of this size. */
#define MAX_CHANGE 0.4
/* A frame with fewer tracks than this has no corners to speak of. */
#define MIN_CORNERS 12
/* The most that a track adds to the unrest, in tolerances, and within how many
 * times the unrest a track agrees. */
#define MAX_UNREST 1.5
#define UNREST_REACH 6.0

struct _ClvCameraMotion
{
  /* Of ClvCameraPoint, in this frame and the one before. */
  GArray *points, *previous;
  ClvCameraFit fit;
  /* By how much residuals have changed from frame to frame. */
  double unrest;
};

ClvCameraMotion *
clv_camera_motion_new (void)
{
  ClvCameraMotion *camera = g_new0 (ClvCameraMotion, 1);

  camera->points = g_array_new (FALSE, FALSE, sizeof (ClvCameraPoint));
  camera->previous = g_array_new (FALSE, FALSE, sizeof (ClvCameraPoint));
  return camera;
}

void
clv_camera_motion_free (ClvCameraMotion *camera)
{
  g_array_unref (camera->points);
  g_array_unref (camera->previous);
  g_free (camera);
}

void
clv_camera_motion_reset (ClvCameraMotion *camera)
{
  g_array_set_size (camera->points, 0);
  camera->unrest = 0;
}

static int
by_id (gconstpointer a, gconstpointer b)
{
  const ClvCameraPoint *first = a, *second = b;

  return (first->id > second->id) - (first->id < second->id);
}

/* Lists the live tracks by id. Returns how many of the previous frame's tracks
 * were looked for in this one. */
static int
list_points (ClvCameraMotion *camera, const ClvTrack *tracks, int n_tracks)
{
  const ClvExtent *extent = &camera->fit.extent;
  int n_live = 0, n_sought = 0;
  gboolean sorted = TRUE;

  g_array_set_size (camera->points, n_tracks);
  for (const ClvTrack *track = tracks; track < tracks + n_tracks; track++) {
    ClvCameraPoint *point = (ClvCameraPoint *) camera->points->data + n_live;
    gboolean followed = track->status == CLV_TRACK_TRACKED;
    ClvPoint to = { track->x, track->y };
    ClvPoint from = followed ? (ClvPoint){ track->prev_x, track->prev_y } : to;

    /* The others were ended by choice, and say nothing about the picture. */
    n_sought += track->status != CLV_TRACK_NEW &&
        track->status != CLV_TRACK_CROWDED &&
        track->status != CLV_TRACK_DROPPED;
    if ((!followed && track->status != CLV_TRACK_NEW) ||
        !isfinite (from.x + from.y + to.x + to.y))
      continue;

    *point = (ClvCameraPoint){ track->id,
      { clv_extent_from_pixels (extent, from),
          clv_extent_from_pixels (extent, to) },
      .followed = followed, .trust = FIRST_TRUST, .residual = { NAN, NAN },
      .previous_residual = { NAN, NAN } };
    sorted &= n_live == 0 || point[-1].id < point->id;
    n_live++;
  }
  g_array_set_size (camera->points, n_live);
  if (!sorted)
    g_array_sort (camera->points, by_id);
  return n_sought;
}

/* Hands on what the previous frame knew about each track. */
static void
recall_points (ClvCameraMotion *camera, gboolean since_last_call)
{
  const ClvCameraPoint *old = (ClvCameraPoint *) camera->previous->data;
  guint n_old = camera->previous->len;

  for (guint i = 0, j = 0; i < camera->points->len; i++) {
    ClvCameraPoint *point = (ClvCameraPoint *) camera->points->data + i;

    while (j < n_old && old[j].id < point->id)
      j++;

    gboolean known = j < n_old && old[j].id == point->id;

    if (known) {
      point->previous_residual = old[j].residual;
      point->trust = old[j].trust;
    }
    if (since_last_call) {
      point->followed = known;
      point->match.from = point->followed ? old[j].match.to : point->match.to;
    }
  }
}

/* Finds the motion, and marks the points that agree with it. */
static void
find_background (ClvCameraMotion *camera, ClvMotionModel model)
{
  ClvCameraFit *fit = &camera->fit;
  ClvConsensus consensus = { model, fit->extent.corner,
    clv_camera_tolerance (&fit->extent), UNREST_REACH * camera->unrest };
  g_autofree ClvCameraPoint **points = g_new (ClvCameraPoint *, fit->n_points);
  g_autofree ClvMatch *matches = g_new (ClvMatch, fit->n_points);
  int n = 0;

  for (int i = 0; i < fit->n_points; i++) {
    ClvCameraPoint *point = (ClvCameraPoint *) camera->points->data + i;

    if (point->followed) {
      points[n] = point;
      matches[n++] = point->match;
    }
  }
  if (n < MIN_AGREEING)
    return;

  clv_weigh_by_area (matches, n, consensus.corner);
  for (int i = 0; i < n; i++) {
    points[i]->match.weight = matches[i].weight;
    matches[i].weight *= DISTRUSTED + points[i]->trust * points[i]->trust;
  }
  fit->motion = clv_consensus_search (&consensus, matches, n);

  double reach =
      clv_consensus_refine (&consensus, matches, n, &fit->model, &fit->motion);

  for (int i = 0; i < n; i++) {
    points[i]->agrees =
        clv_biweight (clv_motion_residual (&fit->motion, matches + i), reach) >
        0;
    fit->n_agreeing += points[i]->agrees;
  }
}

static ClvCameraStatus
judge (const ClvCameraFit *fit, int n_sought)
{
  gboolean plausible = TRUE;

  for (int k = 0; k < CLV_MOTION_N_PARAMS; k++)
    plausible &=
        fabs (fit->motion.p[k]) < (k <= CLV_MOTION_SHIFT_Y ? 2 : MAX_CHANGE);
  if (plausible &&
      fit->n_agreeing >= MAX (MIN_AGREEING, MIN_SURVIVING * n_sought))
    return CLV_CAMERA_OK;

  int n_followed = 0;

  for (int i = 0; i < fit->n_points; i++)
    n_followed += fit->points[i].followed;
  return n_sought >= MIN_CORNERS && n_followed < n_sought / 4 &&
          fit->n_points - n_followed >= MIN_CORNERS
      ? CLV_CAMERA_CUT
      : CLV_CAMERA_UNKNOWN;
}

/* Takes what the next frame needs from a fit that is OK. */
static void
remember (ClvCameraMotion *camera, const ClvCameraParams *params)
{
  const ClvCameraFit *fit = &camera->fit;
  double tolerance = clv_camera_tolerance (&fit->extent), unrest = 0;
  double near = tolerance + UNREST_REACH * camera->unrest;

  for (int i = 0; i < fit->n_points; i++) {
    ClvCameraPoint *point = (ClvCameraPoint *) camera->points->data + i;

    if (!point->followed)
      continue;
    point->trust += MEMORY_RATE * (point->agrees - point->trust);
    point->residual = clv_motion_residual (&fit->motion, &point->match);

    double change = sqrt (clv_point_square (
        clv_point_minus (point->residual, point->previous_residual)));

    if (params->allows_wobble && isfinite (change) &&
        clv_point_square (point->residual) < near * near)
      unrest += point->match.weight * MIN (change, MAX_UNREST * tolerance);
  }
  camera->unrest += MEMORY_RATE * (unrest - camera->unrest);
}

const ClvCameraFit *
clv_camera_motion_fit (ClvCameraMotion *camera, const ClvCameraParams *params,
    const ClvTrack *tracks, int n_tracks)
{
  ClvCameraFit *fit = &camera->fit;
  GArray *oldest = camera->previous;

  camera->previous = camera->points;
  camera->points = oldest;
  *fit = (ClvCameraFit){ .extent = clv_extent (params->width, params->height) };

  int n_sought = list_points (camera, tracks, n_tracks);
  ClvCameraPoint *points = (ClvCameraPoint *) camera->points->data;

  fit->points = points;
  fit->n_points = (int) camera->points->len;
  recall_points (camera, params->since_last_call);
  find_background (camera, params->model);
  fit->status = judge (
      fit, params->since_last_call ? (int) camera->previous->len : n_sought);

  if (fit->status == CLV_CAMERA_OK) {
    remember (camera, params);
    fit->matrix =
        clv_motion_to_pixels (&fit->motion, &fit->extent, &fit->extent);
  } else {
    for (int i = 0; i < fit->n_points; i++)
      points[i].agrees = FALSE;
    fit->n_agreeing = 0;
    fit->model = CLV_MOTION_TRANSLATION;
    fit->motion = (ClvMotion){ { 0 } };
    fit->matrix = CLV_TRANSFORM_IDENTITY;
  }
  return fit;
}
