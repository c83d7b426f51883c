/* SPDX-License-Identifier: MIT */
/* Makes up the tracks that a camera with known motion would give, without any
 * pictures. Its random numbers are the test's. */
#pragma once

#include "cl/frame/mapping.h"
#include "cl/lk/track.h"

/* In the world: left, top, width and height. */
typedef struct
{
  double x, y, width, height;
} WorldBox;

typedef struct
{
  int width, height;
  /* From the world to the frame. It starts as the identity. */
  ClvTransform pose;
  /* A rolling shutter: the middle row is this far to the right of the pose. */
  double bulge;
  /* An object that hides the background, and takes its corners along. */
  WorldBox object;
  /* The deviation of a position, in pixels. */
  double noise;
  /* For each track and frame: the chance that it is lost, and starts again. */
  double loss;
  /* The deviation of the last position of a track that is lost. */
  double scatter;
  /* Whether nothing can be seen, or only three fifths of the corners. */
  gboolean dark, faint;

  /* Of ClvTrack: the last frame's list. */
  GArray *tracks;

  /*< private >*/
  GArray *corners;
  guint64 last_id;
} World;

World *world_new (int width, int height);
void world_free (World *world);

/* Scatters @count corners over a part of the background, or over the object. */
void world_add_corners (World *world, WorldBox box, int count);
void world_add_object (World *world, WorldBox box, int count);

/* Where the frame shows a point of the world. */
void world_project (const World *world, double point[2]);

/* Makes the next frame's list. Tracks start at whole pixels. */
const ClvTrack *world_track (World *world, int *n_tracks);

/* The transform that turns by @angle about the frame's middle, and shifts. */
ClvTransform world_pose (
    const World *world, double dx, double dy, double angle);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (World, world_free)
