/* SPDX-License-Identifier: MIT */
#include "lk.h"

#include "cl/runtime/kernel.h"

#include "level.cl.h"
#include "lk-affine.cl.h"
#include "lk-anchor.cl.h"
#include "lk-classic.cl.h"
#include "lk-follow.cl.h"
#include "lk-point.cl.h"
#include "lk-robust.cl.h"
#include "lk-search.cl.h"
#include "lk-select.cl.h"
#include "lk-track.cl.h"
#include "lk-window.cl.h"

#include <string.h>

/* On a Mali, the work-items of a track share a part of a buffer: a Workspace of
 * at most this many bytes, and the window's cells. So that the buffer stays
 * small, a launch takes at most this many tracks. */
#define MAX_WORKSPACE 2688
#define MALI_TRACKS 1024
/* The bytes before the pixels of an anchor. */
#define ANCHOR_HEADER 64

/* The Settings of lk-search.cl. */
typedef struct
{
  cl_int width, height, levels;
  cl_int window, fine_window, iterations;
  cl_float epsilon, min_eigenvalue, fb_threshold;
  cl_int predict_velocity;
  cl_int anchor_side, anchor_size, group_memory;
} Settings;

/* What one frame leaves for the next. */
typedef struct
{
  ClvPyramid pyramid;
  /* The live tracks. The header also carries the count of ids. */
  ClvArray live;
  /* A bound on their number; 0 when there is no frame. */
  int capacity;
  ClvArray anchors;
  /* The side of the anchors' windows; 0 when there are none. */
  int anchor_window;
} History;

struct _ClvLk
{
  ClvQueue *queue;
  ClvPyramidBuilder builder;
  /* By method. */
  ClvProgram *track_programs[2];
  ClvKernel *track[2];
  ClvProgram *select_program;
  ClvKernel *select;

  History previous, current;
  ClvArray grid, added, hints, workspaces;
};

/* Work-items that share a track, by method, and that share the list. The robust
 * method has many rounds on a small window, where a Mali would spend most of a
 * larger group's time on adding up its parts. */
static const int track_group[2][CLV_N_VARIANTS] = {
  [CLV_LK_CLASSIC] = { 1, 128, 64 },
  [CLV_LK_ROBUST] = { 1, 128, 16 },
};
static const int select_group[CLV_N_VARIANTS] = { 1, 256, 128 };

ClvLk *
clv_lk_new (ClvQueue *queue)
{
  ClvLk *lk = g_new0 (ClvLk, 1);

  lk->queue = queue;
  lk->builder.queue = queue;
  return lk;
}

static void
history_clear (ClvQueue *queue, History *history)
{
  clv_array_clear (queue, &history->pyramid.pixels);
  clv_array_clear (queue, &history->live);
  clv_array_clear (queue, &history->anchors);
}

void
clv_lk_free (ClvLk *lk)
{
  history_clear (lk->queue, &lk->previous);
  history_clear (lk->queue, &lk->current);
  clv_array_clear (lk->queue, &lk->grid);
  clv_array_clear (lk->queue, &lk->added);
  clv_array_clear (lk->queue, &lk->hints);
  clv_array_clear (lk->queue, &lk->workspaces);
  clv_program_free (lk->track_programs[CLV_LK_CLASSIC]);
  clv_program_free (lk->track_programs[CLV_LK_ROBUST]);
  clv_program_free (lk->select_program);
  clv_pyramid_builder_clear (&lk->builder);
  g_free (lk);
}

void
clv_lk_reset (ClvLk *lk)
{
  lk->previous.capacity = 0;
}

static int
usable_levels (const ClvLkParams *params, int width, int height)
{
  int levels = 1;

  while (levels < params->levels &&
      clv_div_up (MIN (width, height), 1 << levels) > params->window_size)
    levels++;
  return levels;
}

/* A GPU keeps four shorts for each pixel of the window. */
static int
cells_size (int window)
{
  return 4 * (int) sizeof (cl_short) * window * window;
}

static Settings
make_settings (const ClvLkParams *params, int width, int height)
{
  int window = params->window_size;
  /* The weights leave nothing of the rim of a large window. */
  int fine = MIN (window, MAX (15, window * 5 / 7));
  /* An anchor has room for the fine window to turn, and to shrink a little. */
  int anchor_side = clv_round_up (fine * 3 / 2 + 1, 8);

  return (Settings){
    .width = width,
    .height = height,
    .levels = usable_levels (params, width, height),
    .window = window,
    .fine_window = fine,
    .iterations = params->iterations,
    .epsilon = params->epsilon,
    .min_eigenvalue = params->min_eigenvalue,
    .fb_threshold = params->fb_threshold,
    .predict_velocity = params->predict == CLV_LK_PREDICT_VELOCITY,
    .anchor_side = anchor_side,
    .anchor_size = params->method == CLV_LK_ROBUST
        ? ANCHOR_HEADER + anchor_side * anchor_side
        : 0,
    .group_memory = clv_round_up (MAX_WORKSPACE + cells_size (window), 64),
  };
}

static gsize
anchors_size (const Settings *settings, int n_tracks)
{
  return (gsize) n_tracks * settings->anchor_size;
}

static gsize
workspaces_size (const Settings *settings, int n_tracks)
{
  return (gsize) MIN (n_tracks, MALI_TRACKS) * settings->group_memory;
}

/* A power of two. */
static int
grid_buckets (int n_tracks)
{
  return 2 << g_bit_storage (n_tracks);
}

/* The buckets' heads, then a link for each track. */
static gsize
grid_size (int n_tracks)
{
  return (grid_buckets (n_tracks) + (gsize) n_tracks) * sizeof (cl_int);
}

static int
list_capacity (int n_previous, const ClvLkParams *params, guint n_added)
{
  /* Rounded, so that lists can be recycled while points are being added. */
  return MAX (n_previous, params->max_tracks) + params->max_tracks +
      clv_round_up ((int) n_added, 256);
}

gsize
clv_lk_output_size (const ClvLk *lk, const ClvLkParams *params, guint n_added)
{
  return clv_list_size (list_capacity (lk->previous.capacity, params, n_added),
      sizeof (ClvTrack));
}

ClvFootprint
clv_lk_footprint (const ClvLkParams *params, int width, int height)
{
  Settings settings = make_settings (params, width, height);
  int capacity = list_capacity (0, params, 0);
  ClvFootprint footprint = { 0 };

  clv_footprint_add (&footprint, 2, clv_pyramid_size (width, height));
  clv_footprint_add (
      &footprint, 2, clv_list_size (params->max_tracks, sizeof (ClvTrack)));
  clv_footprint_add (
      &footprint, 2, anchors_size (&settings, params->max_tracks));
  clv_footprint_add (
      &footprint, 1, workspaces_size (&settings, params->max_tracks));
  clv_footprint_add (&footprint, 1, grid_size (capacity));
  clv_footprint_add (
      &footprint, 1, clv_list_size (capacity, sizeof (ClvTrack)));
  return footprint;
}

static void
ensure_kernels (ClvLk *lk, ClvLkMethod method)
{
  ClvQueue *queue = lk->queue;
  gboolean robust = method == CLV_LK_ROBUST;

  clv_pyramid_builder_start (&lk->builder);
  if (!lk->track_programs[method])
    lk->track_programs[method] = clv_program_new (queue,
        robust ? CLV_SOURCES (level_cl, lk_point_cl, lk_window_cl, lk_search_cl,
                     lk_robust_cl, lk_affine_cl, lk_anchor_cl, lk_follow_cl,
                     lk_track_cl)
               : CLV_SOURCES (level_cl, lk_point_cl, lk_window_cl, lk_search_cl,
                     lk_classic_cl, lk_track_cl),
        "-DMAX_WINDOW=%d -DMAX_WORKSPACE=%d -DANCHOR_HEADER=%d "
        "-DMAX_GROUP=%d%s",
        CLV_LK_MAX_WINDOW, MAX_WORKSPACE, ANCHOR_HEADER,
        track_group[method][queue->variant], robust ? " -DROBUST" : "");
  if (!lk->select_program) {
    lk->select_program = clv_program_new (queue,
        CLV_SOURCES (lk_point_cl, lk_select_cl),
        "-DMAX_GROUP=%d -DFIRST_ADDED_HIGH_WORD=%u",
        select_group[queue->variant], (guint) (CLV_LK_FIRST_ADDED_ID >> 32));
    lk->select = clv_program_kernel (
        lk->select_program, "select_tracks", select_group[queue->variant], 1);
  }
  if (!lk->track[method])
    lk->track[method] = clv_program_kernel (lk->track_programs[method], "track",
        track_group[method][queue->variant], 1);
}

static void
upload_points (ClvLk *lk, ClvArray *array, const ClvLkPoint *points, guint n)
{
  if (n > 0)
    clv_array_upload (lk->queue, array, points, n * sizeof *points);
  else
    clv_array_clear (lk->queue, array);
}

/* The operations for a track that is searched on every level, there and back.
 * Most searches end early, unless epsilon is 0. */
static double
track_cost (const Settings *settings)
{
  double rounds = 2 + settings->iterations / (settings->epsilon > 0 ? 8.0 : 1);

  return 2 * settings->levels * rounds * 20 * settings->window *
      settings->window;
}

/* Moves the previous frame's live tracks into this one, in place. */
static void
follow_tracks (
    ClvLk *lk, ClvLkMethod method, Settings settings, const ClvLkInput *input)
{
  static const ClvArray none;
  const History *previous = &lk->previous;
  gboolean anchored = previous->anchor_window == settings.fine_window;
  /* All zero stands for none. */
  cl_float16 homography = { { 0 } };
  int batch = previous->capacity;
  ClvArg memory = { CLV_ARG_VALUE, NULL, cells_size (settings.window) };

  if (lk->queue->variant == CLV_VARIANT_MALI) {
    clv_array_ensure (lk->queue, &lk->workspaces,
        workspaces_size (&settings, previous->capacity));
    memory = (ClvArg) CLV_ARRAY (&lk->workspaces);
    batch = MALI_TRACKS;
  }
  if (input->homography)
    memcpy (homography.s, input->homography, 9 * sizeof (float));
  settings.levels = MIN (settings.levels, previous->pyramid.levels);

  upload_points (lk, &lk->hints, input->hints, input->n_hints);
  clv_kernel_set_cost (lk->track[method], track_cost (&settings));
  for (int first = 0; first < previous->capacity; first += batch)
    clv_launch_groups (lk->track[method],
        MIN (previous->capacity - first, batch), 1, CLV_ARRAY (&previous->live),
        CLV_INT (first), CLV_ARRAY (&previous->pyramid.pixels),
        CLV_ARRAY (&lk->current.pyramid.pixels),
        CLV_ARRAY (anchored ? &previous->anchors : &none),
        CLV_ARRAY (&lk->current.anchors), CLV_ARRAY (&lk->hints),
        CLV_INT (input->n_hints), CLV_VALUE (homography), CLV_VALUE (settings),
        memory);
  lk->current.anchor_window =
      method == CLV_LK_ROBUST ? settings.fine_window : 0;
}

static void
select_tracks (ClvLk *lk, const ClvLkParams *params, const ClvLkInput *input,
    const ClvArray *tracks)
{
  static const ClvArray none;
  int capacity = list_capacity (lk->previous.capacity, params, input->n_added);
  cl_float2 last_pixel = { { input->luma->width - 1,
      input->luma->height - 1 } };

  if (lk->grid.size < grid_size (capacity))
    clv_array_ensure (lk->queue, &lk->grid, grid_size (capacity));
  clv_array_ensure (lk->queue, &lk->current.live,
      clv_list_size (params->max_tracks, sizeof (ClvTrack)));
  upload_points (lk, &lk->added, input->added, input->n_added);

  clv_launch_groups (lk->select, 1, 1, CLV_ARRAY (&lk->previous.live),
      CLV_INT (lk->previous.capacity), CLV_ARRAY (&lk->added),
      CLV_INT (input->n_added),
      CLV_ARRAY (input->keypoints ? input->keypoints : &none),
      CLV_VALUE (input->transform), CLV_ARRAY (tracks),
      CLV_ARRAY (&lk->current.live), CLV_ARRAY (&lk->grid),
      CLV_INT (grid_buckets (capacity)), CLV_VALUE (last_pixel),
      CLV_INT (params->max_tracks), CLV_FLOAT (params->min_distance));
  lk->current.capacity = params->max_tracks;
}

void
clv_lk_run (ClvLk *lk, const ClvLkParams *params, const ClvLkInput *input,
    const ClvArray *tracks)
{
  const ClvPlane *luma = input->luma;
  Settings settings = make_settings (params, luma->width, luma->height);
  History previous = lk->previous;

  if (previous.pyramid.width != luma->width ||
      previous.pyramid.height != luma->height)
    clv_lk_reset (lk);

  ensure_kernels (lk, params->method);
  clv_pyramid_build (&lk->builder, &lk->current.pyramid, luma, settings.levels);
  if (settings.anchor_size > 0)
    clv_array_ensure (lk->queue, &lk->current.anchors,
        anchors_size (
            &settings, MAX (lk->previous.capacity, params->max_tracks)));

  lk->current.anchor_window = 0;
  if (lk->previous.capacity > 0)
    follow_tracks (lk, params->method, settings, input);
  select_tracks (lk, params, input, tracks);

  lk->previous = lk->current;
  lk->current = previous;
}
