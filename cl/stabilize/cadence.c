/* SPDX-License-Identifier: MIT */
#include "cadence.h"

#include <glib.h>
#include <math.h>

#define MIN_RATE 10
#define MAX_RATE 240
#define MAX_PERIODS 30
/* The rate changes only by more than this factor, so that jitter leaves the
 * filters as they are. */
#define MIN_CHANGE 1.15

static double
median (const double values[CLV_CADENCE_HISTORY])
{
  double lowest = INFINITY;

  for (int i = 0; i < CLV_CADENCE_HISTORY; i++) {
    int n_up_to = 0;

    for (int j = 0; j < CLV_CADENCE_HISTORY; j++)
      n_up_to += values[j] <= values[i];
    if (n_up_to > CLV_CADENCE_HISTORY / 2)
      lowest = MIN (lowest, values[i]);
  }
  return lowest;
}

int
clv_cadence_count (ClvCadence *cadence, double interval)
{
  interval = MAX (interval, 1e-6);
  /* The first interval stands for all before it. */
  for (int i = 0; i < (cadence->rate > 0 ? 1 : CLV_CADENCE_HISTORY); i++) {
    cadence->intervals[cadence->next] = interval;
    cadence->next = (cadence->next + 1) % CLV_CADENCE_HISTORY;
  }

  double period = median (cadence->intervals);
  double rate = CLAMP (1 / period, MIN_RATE, MAX_RATE);

  if (rate > cadence->rate * MIN_CHANGE || rate < cadence->rate / MIN_CHANGE)
    cadence->rate = rate;
  return (int) CLAMP (round (interval / period), 1, MAX_PERIODS);
}
