/* SPDX-License-Identifier: MIT */
/* What the device can do at best, from trivial kernels. In milliseconds. */
#pragma once

#include "cl/runtime/queue.h"

typedef struct
{
  /* One launch and a wait for it; each further launch. */
  double round_trip, launch;
  /* Reading or writing one cached byte; one multiply-add. */
  double byte, operation;
} Floor;

Floor floor_measure (ClvQueue *queue);

/* The least time for a job, if launches, memory and arithmetic overlap
 * perfectly. Sets @bound to the one that decides. */
double floor_time (const Floor *floor, double launches, double bytes,
    double operations, const char **bound);
