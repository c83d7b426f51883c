/* SPDX-License-Identifier: MIT */
/* Finds a camera's real frame rate, and its dropped frames, from timestamps.
 *
 * A sensor takes its frames at even times, while their timestamps jitter, and
 * in low light it runs slower than it says. Going by the timestamps themselves
 * would turn their jitter into that of a pan, so time is counted in whole
 * periods of the recent median interval. */
#pragma once

#define CLV_CADENCE_HISTORY 7

/* Zero it to start. */
typedef struct
{
  /* Frames a second, within limits that keep the filters sound. */
  double rate;

  /*< private >*/
  double intervals[CLV_CADENCE_HISTORY];
  int next;
} ClvCadence;

/* Takes the seconds from one frame to the next. Returns the periods, from 1. */
int clv_cadence_count (ClvCadence *cadence, double interval);
