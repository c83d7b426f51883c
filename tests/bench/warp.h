/* SPDX-License-Identifier: MIT */
#pragma once

#include "peer.h"

typedef enum
{
  WARP_JOB_MATRIX,
  WARP_JOB_PINHOLE,
  WARP_JOB_FISHEYE,
} WarpJobKind;

/* For the PeerFactory peer_warp, which filters linearly over a black border.
 * The result has the size and the channels of @image, without padding. */
typedef struct
{
  PeerImage image;
  WarpJobKind kind;
  /* By rows: from the input to the output, or the camera matrix. */
  double matrix[9];
  double coefficients[5];
  /* For peers that cannot make a lens's map: the input's x for every output
   * pixel, and then its y for every one. */
  const float *map;
} WarpJob;
