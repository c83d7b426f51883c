/* SPDX-License-Identifier: MIT */
#pragma once

#include "peer.h"

/* For the PeerFactory peer_bilateral. The result is an image of the input's
 * shape, without padding. */
typedef struct
{
  PeerImage image;
  int diameter;
  double sigma_color, sigma_space;
} BilateralJob;
