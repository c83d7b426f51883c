/* SPDX-License-Identifier: MIT */
/* What following tracks and selecting them have in common. */
#include "cl/lk/track.h"

/* A ClvLkPoint. Kernels hold an id as its low and its high word, since some
 * GPUs have no 64-bit integers. */
typedef struct
{
  uint2 id;
  float2 position;
  uint drop;
  uint reserved;
} Point;

INLINE bool
in_frame (float2 point, float2 last_pixel)
{
  return point.x >= 0 && point.x <= last_pixel.x && point.y >= 0 &&
      point.y <= last_pixel.y;
}

INLINE float
squared_length (float2 v)
{
  return v.x * v.x + v.y * v.y;
}
