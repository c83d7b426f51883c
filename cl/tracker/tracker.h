/* SPDX-License-Identifier: MIT */
/* The whole way from a picture to tracks on the host, for algorithms that track
 * for themselves: it shrinks the picture, finds corners spread over it, and
 * follows them. Its time hardly grows with the picture. */
#pragma once

#include "cl/frame/format.h"
#include "cl/lk/track.h"

typedef struct _ClvTracker ClvTracker;

ClvTracker *clv_tracker_new (ClvQueue *queue);
void clv_tracker_free (ClvTracker *tracker);

/* Forgets the tracks and the previous picture. */
void clv_tracker_reset (ClvTracker *tracker);

/* Starts the device on the next picture, which is 8-bit intensity. */
void clv_tracker_run (ClvTracker *tracker, const ClvPlane *luma);

/* Waits for the last run, and returns its list as clv_lk_run() describes it, in
 * the pixels of the whole picture. The caller may change the list, which is
 * valid until the next read. It is empty if the queue has failed. */
ClvTrack *clv_tracker_read (ClvTracker *tracker, int *n_tracks);

/* The size that it shrinks a picture to, as a grey frame without memory. */
ClvFrame clv_tracker_layout (int width, int height);

ClvFootprint clv_tracker_footprint (int width, int height);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvTracker, clv_tracker_free)
