/* SPDX-License-Identifier: MIT */
/* The record that the tracker lists, for host code and kernels. */
#pragma once

#include "cl/runtime/list.h"

typedef enum
{
  CLV_TRACK_NEW,
  CLV_TRACK_TRACKED,
  CLV_TRACK_LEFT_FRAME,
  CLV_TRACK_LOW_TEXTURE,
  CLV_TRACK_MISMATCH,
  CLV_TRACK_CROWDED,
  CLV_TRACK_DROPPED,
} ClvTrackStatus;

typedef struct
{
  guint64 id;
  CLV_POINT (position, x, y);
  CLV_POINT (previous, prev_x, prev_y);
  guint32 age;
  float error;
  guint32 status;
  guint32 reserved[3];
} ClvTrack;
