/* SPDX-License-Identifier: MIT */
#include "lk-setup.h"

#include "tests/support/support.h"

Texture *
usual_texture (guint32 seed)
{
  return texture_new (320, 240, 2, test_seed () + seed);
}

Picture *
draw (const Texture *texture, int width, int height, View view)
{
  return scene_picture_new ("GRAY8", width, height, texture, view);
}

Tracking *
start_anywhere (ClvQueue *queue, ClvLkParams params, Picture *picture,
    guint count, int border)
{
  Tracking *tracking = tracking_new (queue);
  g_autofree ClvLkPoint *points = g_new (ClvLkPoint, count);
  ClvLkInput input = tracking_input (tracking, picture, FALSE);

  for (guint i = 0; i < count; i++)
    points[i] = (ClvLkPoint){ CLV_LK_FIRST_ADDED_ID + i,
      test_random_double (border, picture->frame.width - 1 - border),
      test_random_double (border, picture->frame.height - 1 - border) };
  input.added = points;
  input.n_added = count;
  tracking->params = params;
  tracking->params.min_distance = 0;
  tracking->params.max_tracks = (int) count;
  tracking_enqueue (tracking, &input);
  tracking_read (tracking);
  g_assert_cmpuint (tracking_count (tracking, CLV_TRACK_NEW), ==, count);
  return tracking;
}

ClvLkParams
defaults (ClvLkMethod method)
{
  ClvLkParams params = CLV_LK_PARAMS_DEFAULT;

  params.method = method;
  return params;
}
