/* SPDX-License-Identifier: MIT */
/* The job of the PeerFactory `peer_flow`, whose result is a float pair for each
 * pixel. */
#pragma once

#include "peer.h"

typedef enum
{
  /* DualTVL1 with the schedule of `classic` */
  FLOW_PEER_CLASSIC,
  FLOW_PEER_DUAL_TVL1,
  FLOW_PEER_DIS_ULTRAFAST,
  FLOW_PEER_DIS_FAST,
  FLOW_PEER_DIS_MEDIUM,
  FLOW_PEER_DEEP_FLOW,
} FlowPeerMethod;

typedef struct
{
  FlowPeerMethod method;
  PeerImage first, second;
  /* Leaves out the native code, where that takes many seconds a run. */
  gboolean gpu_only;
} FlowJob;
