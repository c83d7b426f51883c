/* SPDX-License-Identifier: MIT */
#include "tracking.h"

#include "support.h"

#include <math.h>

Tracking *
tracking_new (ClvQueue *queue)
{
  Tracking *tracking = g_new (Tracking, 1);

  *tracking = (Tracking){ CLV_LK_PARAMS_DEFAULT, CLV_FAST_PARAMS_DEFAULT,
    clv_lk_new (queue), .queue = queue, .fast = clv_fast_new (queue) };
  return tracking;
}

void
tracking_free (Tracking *tracking)
{
  clv_array_clear (tracking->queue, &tracking->keypoints);
  clv_array_clear (tracking->queue, &tracking->list);
  clv_fast_free (tracking->fast);
  clv_lk_free (tracking->lk);
  g_free (tracking->host_list);
  g_free (tracking);
}

ClvLkInput
tracking_input (Tracking *tracking, Picture *picture, gboolean detect)
{
  const ClvPlane *luma = picture_upload (picture, tracking->queue)->planes;

  if (detect) {
    int capacity =
        clv_fast_capacity (&tracking->fast_params, luma->width, luma->height);

    clv_array_ensure (tracking->queue, &tracking->keypoints,
        clv_list_size (capacity, sizeof (ClvKeypoint)));
    clv_fast_run (
        tracking->fast, &tracking->fast_params, luma, &tracking->keypoints);
    g_assert_no_error (tracking->queue->error);
  }
  return (ClvLkInput){ luma, detect ? &tracking->keypoints : NULL,
    CLV_SCALING_IDENTITY };
}

void
tracking_enqueue (Tracking *tracking, const ClvLkInput *input)
{
  clv_array_ensure (tracking->queue, &tracking->list,
      clv_lk_output_size (tracking->lk, &tracking->params, input->n_added));
  clv_lk_run (tracking->lk, &tracking->params, input, &tracking->list);
  g_assert_no_error (tracking->queue->error);
}

void
tracking_read (Tracking *tracking)
{
  g_free (tracking->host_list);
  tracking->host_list = test_download (tracking->queue, &tracking->list);
  tracking->tracks = (const ClvTrack *) (tracking->host_list + 1);
  tracking->count = tracking->host_list->count;
  g_assert_cmpuint (clv_list_size (tracking->count, sizeof (ClvTrack)), <=,
      tracking->list.size);
}

void
tracking_step (Tracking *tracking, Picture *picture, gboolean detect)
{
  ClvLkInput input = tracking_input (tracking, picture, detect);

  tracking_enqueue (tracking, &input);
  tracking_read (tracking);
}

guint
tracking_count (const Tracking *tracking, ClvTrackStatus status)
{
  guint count = 0;

  for (guint i = 0; i < tracking->count; i++)
    count += tracking->tracks[i].status == status;
  return count;
}

double
tracking_miss (const ClvTrack *track, const Picture *picture, double x,
    double y, View from, View to)
{
  scene_follow (picture, from, to, &x, &y);
  return hypot (track->x - x, track->y - y);
}

static int
by_value (gconstpointer a, gconstpointer b)
{
  double x = *(const double *) a, y = *(const double *) b;

  return (x > y) - (x < y);
}

double
tracking_median (GArray *values)
{
  g_array_sort (values, by_value);
  return values->len > 0 ? g_array_index (values, double, values->len / 2)
                         : NAN;
}

double
tracking_drift (const Tracking *tracking, const Picture *picture,
    const GArray *starts, View from, View to, guint *count)
{
  g_autoptr (GArray) misses = g_array_new (FALSE, FALSE, sizeof (double));
  const ClvTrack *track = tracking->tracks, *end = track + tracking->count;

  /* Lists keep their order. */
  for (guint i = 0; i < starts->len && track < end; i++) {
    const ClvTrack *start = &g_array_index (starts, ClvTrack, i);

    if (start->id != track->id)
      continue;
    if (track->status == CLV_TRACK_TRACKED) {
      double miss =
          tracking_miss (track, picture, start->x, start->y, from, to);

      g_array_append_val (misses, miss);
    }
    track++;
  }
  *count = misses->len;
  return tracking_median (misses);
}

GArray *
tracking_snapshot (const Tracking *tracking)
{
  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (ClvTrack)),
      tracking->tracks, tracking->count);
}
