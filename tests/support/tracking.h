/* SPDX-License-Identifier: MIT */
/* The detector and the tracker in a row, with the results on the host. */
#pragma once

#include "scene.h"

#include "cl/fast/fast.h"
#include "cl/lk/lk.h"

typedef struct
{
  /* The defaults at first; change them at any time. */
  ClvLkParams params;
  ClvFastParams fast_params;
  ClvLk *lk;
  /* The list of the last tracking_read(). */
  const ClvTrack *tracks;
  guint count;

  /*< private >*/
  ClvQueue *queue;
  ClvFast *fast;
  ClvArray keypoints, list;
  ClvListHeader *host_list;
} Tracking;

Tracking *tracking_new (ClvQueue *queue);
void tracking_free (Tracking *tracking);

/* The input for a GRAY8 @picture, which it uploads. With @detect it has the
 * picture's corners, until the next such call. */
ClvLkInput tracking_input (
    Tracking *tracking, Picture *picture, gboolean detect);
/* Does not wait. */
void tracking_enqueue (Tracking *tracking, const ClvLkInput *input);
void tracking_read (Tracking *tracking);
/* All three. */
void tracking_step (Tracking *tracking, Picture *picture, gboolean detect);

/* How many tracks in the list have @status. */
guint tracking_count (const Tracking *tracking, ClvTrackStatus status);

/* How far @track is from where the point (@x, @y) of @from went in @to. */
double tracking_miss (const ClvTrack *track, const Picture *picture, double x,
    double y, View from, View to);

/* Of an array of doubles, which it sorts. NaN if it is empty. */
double tracking_median (GArray *values);

/* The median distance from the truth of the tracks in the list that @starts,
 * the list of the frame with the view @from, began. Counts them in @count. */
double tracking_drift (const Tracking *tracking, const Picture *picture,
    const GArray *starts, View from, View to, guint *count);
/* A copy of the list. */
GArray *tracking_snapshot (const Tracking *tracking);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tracking, tracking_free)
