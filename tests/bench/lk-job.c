/* SPDX-License-Identifier: MIT */
#include "lk.h"

static PeerImage
grey_image (const Picture *picture)
{
  return (PeerImage){ picture_row (picture, 0, 0), picture->frame.width,
    picture->frame.height, picture->frame.planes[0].stride, 1 };
}

LkJob
lk_job (const Tracking *tracking, const Picture *first, const Picture *second,
    float **points)
{
  float *point = *points = g_new (float, 2 * tracking->count);

  for (guint i = 0; i < tracking->count; i++) {
    if (tracking->tracks[i].status <= CLV_TRACK_TRACKED) {
      *point++ = tracking->tracks[i].x;
      *point++ = tracking->tracks[i].y;
    }
  }
  return (LkJob){ grey_image (first), grey_image (second), *points,
    (int) (point - *points) / 2, tracking->params.fb_threshold };
}
