/* SPDX-License-Identifier: MIT */
/* A frame's way: the background's homography is fitted to its tracks
 * (cl/camera), and goes to the path (cl/path) or to the tripod (tripod.c). The
 * shake that it leaves is measured as a field (shake.c), and goes to a filter
 * of its own (wobble.c). When the frame leaves, these give a matrix C and a
 * field d, and the output's pixel p shows the frame at C p + d (C p). */
#include "planner.h"

#include "blur.h"
#include "cadence.h"
#include "shake.h"
#include "tripod.h"
#include "wobble.h"

#include <math.h>

G_STATIC_ASSERT (CLV_FIELD_COLUMNS <= CLV_MESH_MAX_COLUMNS);
G_STATIC_ASSERT (CLV_FIELD_ROWS <= CLV_MESH_MAX_ROWS);

/* At full smoothing the path is averaged over this share of a second plus the
 * lookahead, of which at most MAX_SIGHT seconds count. A path that is calmer
 * than it can see ahead would run into the frame's edges. */
#define CALM 0.7
#define MAX_SIGHT 2.0

/* The frames from one cut, or change of mode, to the next. */
typedef struct
{
  /* One of the two is NULL. */
  ClvPath *path;
  ClvTripod *tripod;
  /* Of ClvMotion: the tripod's corrections, which need no frames ahead. */
  GArray *held;
  ClvWobble *wobble;
  int n_frames;
} Shot;

struct _ClvPlanner
{
  ClvCameraMotion *camera;
  ClvField shake;
  ClvCadence cadence;
  /* Between the last two frames. */
  int periods;
  /* Of Shot, oldest first. Only the last may be empty. */
  GQueue shots;

  /* How many tracks the newest frame has, or 0 if its motion is unknown. */
  int n_corners;
  /* If the newest frame looks like a cut, it waits outside the shots until that
   * is confirmed. This is its step, whose periods are 0 otherwise. */
  ClvPathStep suspect;
};

static Shot *
shot_new (ClvStabilizeMode mode)
{
  Shot *shot = g_new0 (Shot, 1);

  if (mode == CLV_STABILIZE_TRIPOD)
    shot->tripod = clv_tripod_new ();
  else
    shot->path = clv_path_new ();
  shot->held = g_array_new (FALSE, FALSE, sizeof (ClvMotion));
  shot->wobble = clv_wobble_new ();
  return shot;
}

static void
shot_free (gpointer data)
{
  Shot *shot = data;

  g_clear_pointer (&shot->path, clv_path_free);
  g_clear_pointer (&shot->tripod, clv_tripod_free);
  g_array_unref (shot->held);
  clv_wobble_free (shot->wobble);
  g_free (shot);
}

ClvPlanner *
clv_planner_new (void)
{
  ClvPlanner *planner = g_new0 (ClvPlanner, 1);

  planner->camera = clv_camera_motion_new ();
  return planner;
}

void
clv_planner_free (ClvPlanner *planner)
{
  clv_planner_reset (planner);
  clv_camera_motion_free (planner->camera);
  g_free (planner);
}

void
clv_planner_reset (ClvPlanner *planner)
{
  clv_camera_motion_reset (planner->camera);
  g_queue_clear_full (&planner->shots, shot_free);
  *planner = (ClvPlanner){ planner->camera };
}

/* Of the frame's width and height. */
static ClvPoint
kept_share (const ClvStabilizeParams *params)
{
  return (ClvPoint){ (1 - params->crop) * MIN (params->shape, 1),
    (1 - params->crop) / MAX (params->shape, 1) };
}

static ClvPathParams
path_params (const ClvPlanner *planner, const ClvStabilizeParams *params)
{
  ClvPoint frame = clv_extent (params->width, params->height).corner;
  ClvPoint kept = kept_share (params);
  double rate = planner->cadence.rate;

  return (ClvPathParams){ { kept.x * frame.x, kept.y * frame.y }, frame,
    params->smoothing * CALM *
        (rate + MIN (params->lookahead, MAX_SIGHT * rate)),
    rate };
}

/* Adds a frame to the last shot, or to a new one. Without @fit, nothing is
 * known about the frame. */
static void
add_frame (ClvPlanner *planner, const ClvStabilizeParams *params,
    ClvPathStep step, const ClvCameraFit *fit, gboolean cut)
{
  static const ClvCameraFit nothing = { CLV_CAMERA_UNKNOWN };
  ClvPathParams limits = path_params (planner, params);
  Shot *shot = g_queue_peek_tail (&planner->shots);
  gboolean tripod = params->mode == CLV_STABILIZE_TRIPOD;

  if (!shot || cut || tripod != (shot->tripod != NULL)) {
    if (shot && shot->n_frames == 0)
      shot_free (g_queue_pop_tail (&planner->shots));
    shot = shot_new (params->mode);
    g_queue_push_tail (&planner->shots, shot);
    step.known = FALSE;
  }
  if (tripod) {
    ClvMotion correction =
        clv_tripod_hold (shot->tripod, &limits, &step, fit ? fit : &nothing);

    g_array_append_val (shot->held, correction);
  } else {
    clv_path_push (shot->path, &limits, &step);
  }
  clv_wobble_push (shot->wobble, &planner->shake);
  shot->n_frames++;
}

static void
settle_suspect (
    ClvPlanner *planner, const ClvStabilizeParams *params, gboolean cut)
{
  if (planner->suspect.periods > 0)
    add_frame (planner, params, planner->suspect, NULL, cut);
  planner->suspect.periods = 0;
}

/* Blur or a flash ends all tracks too, and starting again there would make the
 * picture jump. So a cut counts only between frames whose motion is known, and
 * not if far fewer corners are left. Fine texture can make a cut look @blurred,
 * but real blur changes the number of corners, or lets a few tracks through. */
static gboolean
may_be_cut (
    const ClvPlanner *planner, const ClvCameraFit *fit, gboolean blurred)
{
  int before = planner->n_corners, now = fit->n_points, n_followed = 0;

  if (fit->status != CLV_CAMERA_CUT || before == 0)
    return FALSE;
  if (!blurred)
    return now > before / 3;
  for (int i = 0; i < now; i++)
    n_followed += fit->points[i].followed;
  return ABS (now - before) < before / 4 && n_followed <= before / 50;
}

void
clv_planner_push (ClvPlanner *planner, const ClvStabilizeParams *params,
    const ClvTrack *tracks, int n_tracks, double interval)
{
  ClvCameraParams camera = { CLV_MOTION_HOMOGRAPHY, params->width,
    params->height, .since_last_call = TRUE, .allows_wobble = TRUE };
  const ClvCameraFit *fit =
      clv_camera_motion_fit (planner->camera, &camera, tracks, n_tracks);
  int periods = clv_cadence_count (&planner->cadence, interval);
  gboolean known = fit->status == CLV_CAMERA_OK;

  settle_suspect (planner, params, known);
  /* Residuals over times of different lengths cannot be compared. */
  if (known && periods == planner->periods)
    clv_shake_update (&planner->shake, fit, planner->cadence.rate);
  else
    planner->shake = (ClvField){ { 0 } };
  planner->periods = periods;

  ClvPathStep step = { fit->motion, known, periods };

  if (!known)
    step.known =
        clv_blur_find_shift (tracks, n_tracks, &fit->extent, &step.motion);
  if (may_be_cut (planner, fit, step.known))
    planner->suspect = step;
  else
    add_frame (planner, params, step, fit, FALSE);
  planner->n_corners = known ? fit->n_points : 0;
}

/* Samples @wobble at the mesh's nodes, and keeps them within the frame. */
static void
fill_mesh (ClvWarpGeometry *geometry, const ClvStabilizeParams *params,
    const ClvField *wobble)
{
  ClvExtent frame = clv_extent (params->width, params->height);
  ClvMesh *mesh = &geometry->mesh;

  *mesh = (ClvMesh){ CLV_FIELD_COLUMNS, CLV_FIELD_ROWS, params->out_width,
    params->out_height };
  for (int j = 0; j < mesh->rows; j++) {
    for (int i = 0; i < mesh->columns; i++) {
      double at[2] = { (mesh->width - 1.0) * i / (mesh->columns - 1),
        (mesh->height - 1.0) * j / (mesh->rows - 1) };

      clv_transform_apply (&geometry->to_view, at);

      ClvPoint offset = clv_field_at (wobble, frame.corner,
          clv_extent_from_pixels (&frame, (ClvPoint){ at[0], at[1] }));

      mesh->offsets[j][i][0] = CLAMP (
          offset.x * frame.radius, -0.5 - at[0], params->width - 0.5 - at[0]);
      mesh->offsets[j][i][1] = CLAMP (
          offset.y * frame.radius, -0.5 - at[1], params->height - 0.5 - at[1]);
    }
  }
}

void
clv_planner_pop (ClvPlanner *planner, const ClvStabilizeParams *params,
    gboolean last_ones, ClvWarpGeometry *geometry)
{
  Shot *shot = g_queue_peek_head (&planner->shots);

  if (shot && shot->n_frames == 0) {
    settle_suspect (planner, params, TRUE);
    shot = g_queue_peek_head (&planner->shots);
  }
  g_return_if_fail (shot && shot->n_frames > 0);

  ClvPathParams limits = path_params (planner, params);
  ClvExtent frame = clv_extent (params->width, params->height);
  gboolean ends = planner->shots.length > 1;
  ClvField wobble = clv_wobble_pop (shot->wobble, limits.rate);
  ClvMotion correction;

  if (shot->tripod) {
    /* The crop may have changed since the frame came in. */
    correction = g_array_index (shot->held, ClvMotion, 0);
    correction =
        clv_motion_scale (&correction, clv_path_reach (&limits, &correction));
    g_array_remove_index (shot->held, 0);
  } else {
    correction = clv_path_pop (shot->path, &limits, ends || last_ones);
  }
  if (--shot->n_frames == 0 && ends)
    shot_free (g_queue_pop_head (&planner->shots));

  ClvPoint kept = kept_share (params);
  ClvTransform to_window =
      clv_transform_fit (params->out_width, params->out_height,
          params->width * (1 - kept.x) / 2, params->height * (1 - kept.y) / 2,
          params->width * kept.x, params->height * kept.y);
  ClvTransform to_frame = clv_motion_to_pixels (&correction, &frame, &frame);

  geometry->to_view = clv_transform_then (&to_window, &to_frame);
  fill_mesh (geometry, params, &wobble);
}
