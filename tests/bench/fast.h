/* SPDX-License-Identifier: MIT */
#pragma once

#include "peer.h"

/* All corners that survive suppression. The result is their ClvKeypoints,
 * strongest first with ties in raster order. */
typedef struct
{
  PeerImage image;
  int threshold;
} FastJob;
