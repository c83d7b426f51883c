/* SPDX-License-Identifier: MIT */
/* Into or out of a blurred frame, the tracker rejects nearly all of its
 * matches. Yet they scatter by only a few pixels about the true motion, so
 * their median is good to about one. After a cut they mostly scatter ten times
 * as far.
 */
#include "blur.h"

#include <math.h>

#define MIN_TRACKS 12
/* In tolerances: half of the matches must be this near to their median. */
#define MAX_SCATTER 10.0

static gint
compare (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) -
      (*(const double *) a < *(const double *) b);
}

static double
median (GArray *values)
{
  g_autoptr (GArray) sorted = g_array_copy (values);

  g_array_sort (sorted, compare);
  return g_array_index (sorted, double, sorted->len / 2);
}

gboolean
clv_blur_find_shift (const ClvTrack *tracks, int n_tracks,
    const ClvExtent *extent, ClvMotion *shift)
{
  g_autoptr (GArray) xs = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) ys = g_array_new (FALSE, FALSE, sizeof (double));
  double reach = MAX_SCATTER * clv_camera_tolerance (extent);
  guint n_near = 0;

  for (const ClvTrack *track = tracks; track < tracks + n_tracks; track++) {
    double dx = (track->x - track->prev_x) / extent->radius;
    double dy = (track->y - track->prev_y) / extent->radius;

    if ((track->status == CLV_TRACK_TRACKED ||
            track->status == CLV_TRACK_MISMATCH) &&
        fabs (dx) + fabs (dy) < 1) {
      g_array_append_val (xs, dx);
      g_array_append_val (ys, dy);
    }
  }
  if (xs->len < MIN_TRACKS)
    return FALSE;

  ClvPoint middle = { median (xs), median (ys) };

  for (guint i = 0; i < xs->len; i++)
    n_near += hypot (g_array_index (xs, double, i) - middle.x,
                  g_array_index (ys, double, i) - middle.y) < reach;
  if (n_near <= xs->len / 2)
    return FALSE;
  *shift = (ClvMotion){ { middle.x, middle.y } };
  return TRUE;
}
