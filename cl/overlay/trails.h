/* SPDX-License-Identifier: MIT */
/* Where each track has been, kept on the device. */
#pragma once

#include "cl/runtime/kernel.h"
#include "cl/lk/track.h"

/* The trails of one list of tracks; trails.cl describes the layout. */
typedef struct
{
  ClvArray records;
  ClvArray table;
  /* Positions that a record has room for. */
  int length;
} ClvTrailSet;

/* Starts zeroed. */
typedef struct
{
  ClvTrailSet current, previous;
  /* Whether @current holds anything. Clear it to forget the trails. */
  gboolean known;
} ClvTrails;

/* Makes record i of @trails->current the latest @length positions of track i.
 * @clear and @extend are the kernels clear_words and extend_trails. */
void clv_trails_extend (ClvTrails *trails, ClvQueue *queue, ClvKernel *clear,
    ClvKernel *extend, const ClvArray *tracks, int length);

void clv_trails_clear (ClvTrails *trails, ClvQueue *queue);
