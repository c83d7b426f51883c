/* SPDX-License-Identifier: MIT */
#pragma once

#include "peer.h"

typedef enum
{
  RESIZE_JOB_NEAREST,
  RESIZE_JOB_LINEAR,
  RESIZE_JOB_AREA,
} ResizeJobMethod;

/* For the PeerFactory peer_resize. The result is an image of @width by @height
 * with the input's channels, without padding. */
typedef struct
{
  PeerImage image;
  int width, height;
  ResizeJobMethod method;
} ResizeJob;
