/* SPDX-License-Identifier: MIT */
/* It has no kernels of its own, but chains cl/resize, cl/fast and cl/lk. */
#include "tracker.h"

#include "cl/fast/fast.h"
#include "cl/frame/mapping.h"
#include "cl/lk/lk.h"
#include "cl/resize/resize.h"

#include <math.h>

/* A picture is shrunk by the smallest whole factor that leaves no more pixels
 * than this, so 720p, 1080p and 2160p all become 640x360. */
#define MAX_PIXELS (640 * 480)
#define MAX_TRACKS 400
/* Tracks keep so far apart that this many would fill the picture as a grid. */
#define N_PLACES 900
#define MIN_SPACING 6

static const ClvResizeParams shrink_params = { CLV_RESIZE_AREA };
/* Faint corners count too, and the grid keeps them, so that plain parts of the
 * picture have tracks beside busy ones. */
static const ClvFastParams corner_params = { .threshold = 10,
  .nonmax_suppression = TRUE,
  .max_keypoints = 1500,
  .grid_columns = 8,
  .grid_rows = 6 };

struct _ClvTracker
{
  ClvQueue *queue;
  ClvResize *resize;
  ClvFast *fast;
  ClvLk *lk;
  ClvPlane small;
  ClvArray corners, tracks;
  /* From the picture that is tracked to the whole one. */
  ClvTransform enlarge;
  ClvListHeader *list;
};

ClvTracker *
clv_tracker_new (ClvQueue *queue)
{
  ClvTracker *tracker = g_new (ClvTracker, 1);

  *tracker = (ClvTracker){ queue, clv_resize_new (queue), clv_fast_new (queue),
    clv_lk_new (queue) };
  return tracker;
}

void
clv_tracker_free (ClvTracker *tracker)
{
  clv_resize_free (tracker->resize);
  clv_fast_free (tracker->fast);
  clv_lk_free (tracker->lk);
  clv_plane_clear (tracker->queue, &tracker->small);
  clv_array_clear (tracker->queue, &tracker->corners);
  clv_array_clear (tracker->queue, &tracker->tracks);
  g_free (tracker->list);
  g_free (tracker);
}

void
clv_tracker_reset (ClvTracker *tracker)
{
  clv_lk_reset (tracker->lk);
}

static ClvFrame
grey_layout (int width, int height)
{
  return clv_frame_layout (clv_format_find ("GRAY8"), width, height);
}

ClvFrame
clv_tracker_layout (int width, int height)
{
  int factor = (int) ceil (sqrt ((double) width * height / MAX_PIXELS));

  return grey_layout (clv_div_up (width, factor), clv_div_up (height, factor));
}

static ClvLkParams
track_params (const ClvFrame *small)
{
  ClvLkParams params = CLV_LK_PARAMS_DEFAULT;
  double spacing = sqrt ((double) small->width * small->height / N_PLACES);

  params.max_tracks = MAX_TRACKS;
  params.min_distance = MAX (spacing, MIN_SPACING);
  return params;
}

static gsize
corners_size (const ClvFrame *small)
{
  return clv_list_size (
      clv_fast_capacity (&corner_params, small->width, small->height),
      sizeof (ClvKeypoint));
}

ClvFootprint
clv_tracker_footprint (int width, int height)
{
  ClvFrame whole = grey_layout (width, height),
           small = clv_tracker_layout (width, height);
  ClvLkParams params = track_params (&small);
  const ClvFootprint parts[] = {
    clv_resize_footprint (&shrink_params, &whole, &small),
    clv_fast_footprint (&corner_params, small.width, small.height),
    clv_lk_footprint (&params, small.width, small.height),
  };
  ClvFootprint sum = { 0 };

  clv_footprint_add (&sum, 1, clv_plane_size (small.width, small.height, 1));
  for (guint i = 0; i < G_N_ELEMENTS (parts); i++) {
    sum.total += parts[i].total;
    sum.largest = MAX (sum.largest, parts[i].largest);
  }
  return sum;
}

void
clv_tracker_run (ClvTracker *tracker, const ClvPlane *luma)
{
  ClvQueue *queue = tracker->queue;
  ClvFrame whole = grey_layout (luma->width, luma->height);
  ClvFrame small = clv_tracker_layout (luma->width, luma->height);
  ClvLkParams params = track_params (&small);
  ClvLkInput input = { &small.planes[0], &tracker->corners,
    CLV_SCALING_IDENTITY };

  whole.planes[0] = small.planes[0] = *luma;
  if (small.width < whole.width || small.height < whole.height) {
    clv_plane_ensure (queue, &tracker->small, small.width, small.height, 1);
    small.planes[0] = tracker->small;
    clv_resize_run (tracker->resize, &shrink_params, &whole, &small);
  }
  tracker->enlarge = clv_transform_fit (
      small.width, small.height, 0, 0, whole.width, whole.height);

  clv_array_ensure (queue, &tracker->corners, corners_size (&small));
  clv_array_ensure (
      queue, &tracker->tracks, clv_lk_output_size (tracker->lk, &params, 0));
  clv_fast_run (tracker->fast, &corner_params, input.luma, &tracker->corners);
  clv_lk_run (tracker->lk, &params, &input, &tracker->tracks);
  clv_queue_note (queue, clFlush (queue->handle), "clFlush");
}

static void
enlarge (const ClvTracker *tracker, float *x, float *y)
{
  double point[2] = { *x, *y };

  clv_transform_apply (&tracker->enlarge, point);
  *x = point[0];
  *y = point[1];
}

ClvTrack *
clv_tracker_read (ClvTracker *tracker, int *n_tracks)
{
  ClvQueue *queue = tracker->queue;
  gsize size = tracker->tracks.size;

  *n_tracks = 0;
  if (clv_queue_failed (queue))
    return NULL;
  tracker->list = g_realloc (tracker->list, size);
  if (!clv_array_read (queue, &tracker->tracks, tracker->list, size))
    return NULL;

  ClvTrack *tracks = (ClvTrack *) (tracker->list + 1);

  *n_tracks = (int) MIN (
      tracker->list->count, (guint) clv_list_room (size, sizeof *tracks));
  for (int i = 0; i < *n_tracks; i++) {
    enlarge (tracker, &tracks[i].x, &tracks[i].y);
    enlarge (tracker, &tracks[i].prev_x, &tracks[i].prev_y);
  }
  return tracks;
}
