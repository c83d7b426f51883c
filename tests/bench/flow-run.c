/* SPDX-License-Identifier: MIT */
#include "flow-run.h"

#include "footage.h"

#include "tests/support/support.h"

void
flow_run_init (FlowRun *run, ClvQueue *queue, ClvTvl1Preset preset,
    Picture *first, Picture *second)
{
  *run = (FlowRun){ queue, clv_tvl1_new (queue), CLV_TVL1_PARAMS (preset),
    { picture_upload (first, queue)->planes,
        picture_upload (second, queue)->planes } };
  clv_array_ensure (queue, &run->field,
      3 * sizeof (float) * first->frame.width * first->frame.height);
  flow_run_step (run);
}

void
flow_run_clear (FlowRun *run)
{
  clv_array_clear (run->queue, &run->field);
  clv_tvl1_free (run->tvl1);
}

void
flow_run_step (gpointer data)
{
  FlowRun *run = data;
  const ClvPlane *luma = run->pictures[run->next];
  ClvPlane field =
      clv_tvl1_field_shape (&run->params, luma->width, luma->height);

  field.mem = run->field.mem;
  clv_tvl1_run (run->tvl1, &run->params, luma, &field);
  run->next = !run->next;
}

float *
flow_run_result (FlowRun *run)
{
  if (run->next == 1)
    flow_run_step (run);
  return test_download (run->queue, &run->field);
}

FlowJob
flow_job (FlowPeerMethod method, const Picture *first, const Picture *second)
{
  return (FlowJob){ method, footage_peer_image (first),
    footage_peer_image (second) };
}
