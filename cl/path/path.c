/* SPDX-License-Identifier: MIT */
/* With the picture's motion M_t and the correction C_t, the output moves by
 * V_t = C_t^-1 M_t C_(t-1). Before each frame leaves, the corrections of all
 * frames that are in, and of a forecast second after them, are chosen to
 * minimise
 *
 *   sum over t of  calm^4 |V_t - V_(t-1)|^2 + pull |C_t|^2
 *                  - BARRIER sum over limits of (log (1 - u) + u)
 *
 * while those of the frames that have left are fixed. The norms are weighted
 * sums over the eight parameters, and u is the share of the room between a
 * corner of the window and an edge of the frame that C_t uses. Steady motion
 * costs nothing, so a pan is followed without lag. The barrier brakes the
 * window long before an edge, and never lets it cross.
 *
 * This is the problem of Grundmann, Kwatra and Essa ("Auto-directed video
 * stabilization with robust L1 optimal camera paths", CVPR 2011) with squares
 * for their absolute values, solved over a receding horizon. Newton's method
 * starts from the last plan, and its matrix is banded. */
#include "path.h"

#include "forecast.h"

#include "cl/camera/cholesky.h"

#include <math.h>
#include <string.h>

#define N CLV_MOTION_N_PARAMS
/* An acceleration links three frames. */
#define N_PAST 2
#define REACH (N_PAST * N)
/* Each corner of the window has two edges of the frame to stay within. */
#define N_LIMITS 8
#define N_FORECAST 10

/* The barrier's weight, and its share of that in the forecast, which may never
 * come true. */
#define BARRIER 0.6
#define FORECAST_BARRIER 0.6

/* In seconds: how far the forecast reaches. */
#define FORECAST_TIME 1.0

/* A Newton step uses at most this share of the room that is left, and the last
 * is one that needs less than that share. */
#define MAX_STEP 0.8
#define LAST_STEP 0.2
#define MAX_ITERATIONS 12
/* The first guess uses no more of the room than this. */
#define MAX_GUESS 0.995
/* With a larger roll, zoom or bend the window could turn inside out, and a
 * corner leave by an edge that the limits do not watch. */
#define MAX_PARAM 0.25

/* By parameter: the weight of all its terms, and that of its pull besides.
 * Zooming in and stretching would make room too, but show far more than a shift
 * does, so they only take out quick changes. */
static const struct
{
  double weight, pull;
} costs[N] = {
  [CLV_MOTION_SHIFT_X] = { 1, 0.6 },
  [CLV_MOTION_SHIFT_Y] = { 1, 1 },
  [CLV_MOTION_ROLL] = { 0.2, 1 },
  [CLV_MOTION_ZOOM] = { 30, 300 },
  [CLV_MOTION_STRETCH] = { 30, 2000 },
  [CLV_MOTION_SHEAR] = { 30, 2000 },
  [CLV_MOTION_KEYSTONE_X] = { 4, 50 },
  [CLV_MOTION_KEYSTONE_Y] = { 4, 50 },
};

typedef struct
{
  ClvMotion motion, correction;
  double periods;
} Node;

/* A correction c is allowed if row . c < 1 for every row. */
typedef struct
{
  double rows[N_LIMITS][N];
} Limits;

struct _ClvPath
{
  /* Of Node: @n_past frames that have left, and then those that are in. */
  GArray *nodes;
  int n_past;
  /* The corrections that were last planned for the frames of the forecast. */
  ClvMotion planned[N_FORECAST];
  ClvForecast forecast;
};

/* One planning of all nodes from @first_free on. */
typedef struct
{
  Node *nodes;
  int first_free, first_forecast, n_nodes;
  Limits limits;
  /* By parameter: the weights of the correction and of the acceleration. */
  double pull[N], inertia[N];
  ClvBand hessian;
  /* The gradient's negative, and after solving the Newton step. */
  ClvMotion *step;
} Problem;

ClvPath *
clv_path_new (void)
{
  ClvPath *path = g_new0 (ClvPath, 1);

  path->nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  return path;
}

void
clv_path_free (ClvPath *path)
{
  g_array_unref (path->nodes);
  g_free (path);
}

static double
dot (const double row[N], const ClvMotion *motion)
{
  double sum = 0;

  for (int k = 0; k < N; k++)
    sum += row[k] * motion->p[k];
  return sum;
}

/* A corner of the window is on an edge of the frame when the equation that
 * takes it to the frame's corner holds, so the limits are exactly linear. */
static Limits
find_limits (const ClvPathParams *params)
{
  Limits limits;

  for (int i = 0; i < 4; i++) {
    double right = i % 2 ? 1 : -1, down = i / 2 ? 1 : -1;
    ClvPoint from = { right * params->window.x, down * params->window.y };
    ClvPoint to = { right * params->frame.x, down * params->frame.y };
    double *x_row = limits.rows[2 * i], *y_row = limits.rows[2 * i + 1];

    clv_motion_equations (from, to, x_row, y_row);
    for (int k = 0; k < N; k++) {
      x_row[k] /= to.x - from.x;
      y_row[k] /= to.y - from.y;
    }
  }
  return limits;
}

/* How much of the room @correction uses, at its worst corner. */
static double
room_used (const Limits *limits, const ClvMotion *correction)
{
  double used = 0;

  for (int i = 0; i < N_LIMITS; i++)
    used = MAX (used, dot (limits->rows[i], correction));
  return used;
}

double
clv_path_reach (const ClvPathParams *params, const ClvMotion *correction)
{
  Limits limits = find_limits (params);
  double used = MAX (room_used (&limits, correction), 1);

  for (int k = CLV_MOTION_ROLL; k < N; k++)
    used = MAX (used, fabs (correction->p[k]) / MAX_PARAM);
  return 1 / used;
}

void
clv_path_push (
    ClvPath *path, const ClvPathParams *params, const ClvPathStep *step)
{
  Node node = { step->motion, path->planned[0], step->periods };

  if (!step->known)
    node.motion = clv_motion_scale (&path->forecast.trend, step->periods);
  if (path->nodes->len > 0)
    clv_forecast_learn (
        &path->forecast, &node.motion, step->periods, params->rate);
  g_array_append_val (path->nodes, node);
}

/* Appends the likely future, in ever longer steps. */
static void
add_forecast (ClvPath *path, const ClvPathParams *params)
{
  int extra = MAX ((int) (FORECAST_TIME * params->rate) - N_FORECAST, 0);
  g_autofree ClvMotion *motions = g_new (ClvMotion, N_FORECAST + extra);

  clv_forecast_predict (&path->forecast, motions, N_FORECAST + extra);
  for (int i = 1, t = 0; i <= N_FORECAST; i++) {
    int end = i + extra * i * i / (N_FORECAST * N_FORECAST);
    Node node = { .correction = path->planned[i - 1], end - t };

    for (; t < end; t++)
      node.motion = clv_motion_add (&node.motion, 1, &motions[t]);
    g_array_append_val (path->nodes, node);
  }
}

static double *
hessian_at (
    const Problem *problem, int node, int k, int other_node, int other_k)
{
  return clv_band_row (
             &problem->hessian, (node - problem->first_free) * N + k) +
      (other_node - problem->first_free) * N + other_k;
}

/* The pull towards no correction, and the barrier before the frame's edges. */
static void
add_position (Problem *problem, int t)
{
  const Node *node = &problem->nodes[t];
  double *step = problem->step[t - problem->first_free].p;
  double time = node->periods;
  double barrier =
      time * BARRIER * (t < problem->first_forecast ? 1 : FORECAST_BARRIER);

  for (int k = 0; k < N; k++) {
    *hessian_at (problem, t, k, t, k) += time * problem->pull[k];
    step[k] -= time * problem->pull[k] * node->correction.p[k];
  }
  for (int i = 0; i < N_LIMITS; i++) {
    const double *row = problem->limits.rows[i];
    double nearness = 1 / (1 - dot (row, &node->correction));
    double force = barrier * (nearness - 1);
    double curvature = barrier * nearness * nearness;

    for (int k = 0; k < N; k++) {
      double *hessian = hessian_at (problem, t, k, t, 0);

      step[k] -= force * row[k];
      for (int j = 0; j <= k; j++)
        hessian[j] += curvature * row[k] * row[j];
    }
  }
}

/* The output's motion in a period, on the way into node @t. */
static ClvMotion
output_speed (const Node *nodes, int t)
{
  ClvMotion back = clv_motion_invert (&nodes[t].correction);
  ClvMotion motion =
      clv_motion_then (&nodes[t - 1].correction, &nodes[t].motion);

  motion = clv_motion_then (&motion, &back);
  return clv_motion_scale (&motion, 1 / nodes[t].periods);
}

/* The cost of the output's @change of speed at node t - 1. The change is exact,
 * while its derivatives are those of small motions, which add. */
static void
add_acceleration (Problem *problem, int t, const ClvMotion *change)
{
  double early = problem->nodes[t - 1].periods,
         late = problem->nodes[t].periods;
  const double slopes[3] = { -1 / early, 1 / early + 1 / late, -1 / late };
  int first = MAX (problem->first_free - (t - 2), 0);

  for (int k = 0; k < N; k++) {
    double weight = problem->inertia[k] * 2 / (early + late);

    for (int i = first; i < 3; i++) {
      problem->step[t - 2 + i - problem->first_free].p[k] -=
          weight * slopes[i] * change->p[k];
      for (int j = first; j <= i; j++)
        *hessian_at (problem, t - 2 + i, k, t - 2 + j, k) +=
            weight * slopes[i] * slopes[j];
    }
  }
}

/* Takes one step of Newton's method, or as much of it as stays well within the
 * limits. Returns whether that has settled the path. */
static gboolean
improve (Problem *problem)
{
  Node *nodes = problem->nodes;
  int n_free = problem->n_nodes - problem->first_free;
  ClvMotion before = { { 0 } };
  double share = 1, longest = 0;

  memset (
      problem->hessian.values, 0, n_free * N * (REACH + 1) * sizeof (double));
  memset (problem->step, 0, n_free * sizeof (ClvMotion));
  for (int t = problem->first_free; t < problem->n_nodes; t++)
    add_position (problem, t);
  for (int t = 1; t < problem->n_nodes; t++) {
    ClvMotion speed = output_speed (nodes, t);
    ClvMotion change = clv_motion_add (&speed, -1, &before);

    if (t >= 2)
      add_acceleration (problem, t, &change);
    before = speed;
  }
  if (clv_band_factor (&problem->hessian) < problem->hessian.size)
    return TRUE;
  clv_band_solve (&problem->hessian, (double *) problem->step);

  for (int t = 0; t < n_free; t++) {
    for (int i = 0; i < N_LIMITS; i++) {
      const double *row = problem->limits.rows[i];
      double move = dot (row, &problem->step[t]);
      double room = 1 - dot (row, &nodes[problem->first_free + t].correction);

      if (!isfinite (move))
        return TRUE;
      if (move * share > MAX_STEP * room)
        share = MAX_STEP * room / move;
      longest = MAX (longest, fabs (move) / room);
    }
  }
  for (int t = 0; t < n_free; t++) {
    Node *node = &nodes[problem->first_free + t];

    node->correction =
        clv_motion_add (&node->correction, share, &problem->step[t]);
  }
  return longest < LAST_STEP;
}

static void
set_weights (Problem *problem, const ClvPathParams *params)
{
  double margin_x = params->frame.x - params->window.x;
  double margin_y = params->frame.y - params->window.y;

  for (int k = 0; k < N; k++) {
    double weight = costs[k].weight / (margin_x * margin_y);

    problem->pull[k] = weight * costs[k].pull;
    problem->inertia[k] = weight * pow (params->calm, 4);
  }
}

static void
plan (ClvPath *path, const ClvPathParams *params, int n_frames)
{
  int n_free = (int) path->nodes->len - path->n_past;
  g_autofree double *hessian = g_new (double, n_free *N *(REACH + 1));
  g_autofree ClvMotion *step = g_new (ClvMotion, n_free);
  Problem problem = { (Node *) path->nodes->data, path->n_past, n_frames,
    (int) path->nodes->len, find_limits (params),
    .hessian = { hessian, n_free * N, REACH, REACH }, .step = step };

  set_weights (&problem, params);
  /* The last plan is the first guess, but the window may have grown since. */
  for (int t = problem.first_free; t < problem.n_nodes; t++) {
    ClvMotion *guess = &problem.nodes[t].correction;
    double used = room_used (&problem.limits, guess);

    if (used > MAX_GUESS)
      *guess = clv_motion_scale (guess, MAX_GUESS / used);
  }
  for (int i = 0; i < MAX_ITERATIONS; i++) {
    if (improve (&problem))
      break;
  }
}

ClvMotion
clv_path_pop (ClvPath *path, const ClvPathParams *params, gboolean ends)
{
  int n_frames = (int) path->nodes->len;

  g_return_val_if_fail (n_frames > path->n_past, (ClvMotion){ { 0 } });
  if (!ends)
    add_forecast (path, params);
  plan (path, params, n_frames);

  Node *nodes = (Node *) path->nodes->data;
  ClvMotion correction = nodes[path->n_past].correction;

  correction =
      clv_motion_scale (&correction, clv_path_reach (params, &correction));
  nodes[path->n_past].correction = correction;
  for (int i = 0; i < N_FORECAST && !ends; i++)
    path->planned[i] = nodes[n_frames + i].correction;
  g_array_set_size (path->nodes, n_frames);
  if (path->n_past == N_PAST)
    g_array_remove_index (path->nodes, 0);
  else
    path->n_past++;
  return correction;
}
