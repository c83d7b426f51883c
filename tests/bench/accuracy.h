/* SPDX-License-Identifier: MIT */
/* Errors against known flow, for our methods beside OpenCV's. */
#pragma once

#include "peers.h"

#include "tests/support/picture.h"

/* Above this, a true vector is unknown. */
#define ACCURACY_UNKNOWN 1e9F

typedef struct
{
  char *name;
  /* GRAY8 */
  Picture *first, *second;
  /* (dx, dy) for each pixel of @first, row by row. */
  float *truth;
  /* Whether it came in KITTI's form, and is scored by outliers as KITTI is. */
  gboolean kitti;
} AccuracyPair;

/* Each prints its Markdown tables. @quick leaves out the disturbed pairs and
 * the confidence. */
void accuracy_flow (
    ClvQueue *queue, AccuracyPair *pairs, guint n_pairs, gboolean quick);
void accuracy_tracks (ClvQueue *queue, AccuracyPair *pairs, guint n_pairs);

/* OpenCV's native code, set up for @job by the PeerFactory @symbol and run
 * once, or NULL without OpenCV. The caller frees it. */
Peer *accuracy_peer (const char *symbol, gconstpointer job);

/* The median time of a few calls of @run, in milliseconds. */
double accuracy_time (void (*run) (gpointer data), gpointer data);
