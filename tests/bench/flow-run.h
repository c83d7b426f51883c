/* SPDX-License-Identifier: MIT */
/* Our flow on a pair of pictures, set up to be timed. */
#pragma once

#include "tvl1.h"

#include "cl/tvl1/tvl1.h"
#include "tests/support/picture.h"

typedef struct
{
  ClvQueue *queue;
  ClvTvl1 *tvl1;
  ClvTvl1Params params;
  const ClvPlane *pictures[2];
  int next;
  ClvArray field;
} FlowRun;

/* Uploads the GRAY8 pictures, and runs on the first. */
void flow_run_init (FlowRun *run, ClvQueue *queue, ClvTvl1Preset preset,
    Picture *first, Picture *second);
void flow_run_clear (FlowRun *run);

/* Enqueues a run on the other picture: one frame of a stream. */
void flow_run_step (gpointer run);
/* The flow from the first picture to the second, to be freed. If @params asks
 * for a confidence, that follows. */
float *flow_run_result (FlowRun *run);

FlowJob flow_job (
    FlowPeerMethod method, const Picture *first, const Picture *second);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlowRun, flow_run_clear)
