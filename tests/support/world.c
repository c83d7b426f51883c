/* SPDX-License-Identifier: MIT */
#include "world.h"

#include "support.h"

#include <math.h>

typedef struct
{
  /* In the world, or from the object's top left. */
  double x, y;
  gboolean on_object;
  /* Its track, if the id is not 0, and how far from the corner that started. */
  ClvTrack track;
  double offset[2];
} Corner;

World *
world_new (int width, int height)
{
  World *world = g_new (World, 1);

  *world = (World){ width, height, CLV_TRANSFORM_IDENTITY, .noise = 0.05,
    .scatter = 50, .tracks = g_array_new (FALSE, FALSE, sizeof (ClvTrack)),
    .corners = g_array_new (FALSE, FALSE, sizeof (Corner)) };
  return world;
}

void
world_free (World *world)
{
  g_array_unref (world->tracks);
  g_array_unref (world->corners);
  g_free (world);
}

static void
add_corners (World *world, WorldBox box, int count, gboolean on_object)
{
  for (int i = 0; i < count; i++) {
    Corner corner = { .on_object = on_object };

    corner.x = box.x + test_random_double (0, box.width);
    corner.y = box.y + test_random_double (0, box.height);
    g_array_append_val (world->corners, corner);
  }
}

void
world_add_corners (World *world, WorldBox box, int count)
{
  add_corners (world, box, count, FALSE);
}

void
world_add_object (World *world, WorldBox box, int count)
{
  world->object = box;
  add_corners (world, (WorldBox){ 0, 0, box.width, box.height }, count, TRUE);
}

void
world_project (const World *world, double point[2])
{
  clv_transform_apply (&world->pose, point);
  if (world->bulge != 0)
    point[0] += world->bulge * sin (G_PI * point[1] / world->height);
}

/* Whether @corner is in sight, and where. */
static gboolean
locate (const World *world, const Corner *corner, double at[2])
{
  const WorldBox *box = &world->object;

  at[0] = corner->x + (corner->on_object ? box->x : 0);
  at[1] = corner->y + (corner->on_object ? box->y : 0);

  gboolean hidden = !corner->on_object && at[0] > box->x && at[1] > box->y &&
      at[0] < box->x + box->width && at[1] < box->y + box->height;

  world_project (world, at);
  return !hidden && !world->dark && at[0] >= 0 && at[1] >= 0 &&
      at[0] <= world->width - 1 && at[1] <= world->height - 1;
}

static double
jitter (double deviation)
{
  return sqrt (3) * deviation * test_random_double (-1, 1);
}

const ClvTrack *
world_track (World *world, int *n_tracks)
{
  g_array_set_size (world->tracks, 0);
  for (guint i = 0; i < world->corners->len; i++) {
    Corner *corner = &g_array_index (world->corners, Corner, i);
    ClvTrack *track = &corner->track;
    double at[2];
    gboolean visible =
        locate (world, corner, at) && (!world->faint || i % 5 < 3);

    if (track->id != 0) {
      gboolean found = visible && test_random_double (0, 1) >= world->loss;

      track->prev_x = track->x;
      track->prev_y = track->y;
      track->x = at[0] + corner->offset[0] +
          jitter (found ? world->noise : world->scatter);
      track->y = at[1] + corner->offset[1] +
          jitter (found ? world->noise : world->scatter);
      track->age++;
      track->status = found ? CLV_TRACK_TRACKED : CLV_TRACK_MISMATCH;
      g_array_append_val (world->tracks, *track);
      track->id = found ? track->id : 0;
    }
    if (track->id == 0 && visible) {
      double x = round (at[0]), y = round (at[1]);

      *track = (ClvTrack){ ++world->last_id, x, y, x, y };
      corner->offset[0] = x - at[0];
      corner->offset[1] = y - at[1];
      g_array_append_val (world->tracks, *track);
    }
  }
  *n_tracks = (int) world->tracks->len;
  return (ClvTrack *) world->tracks->data;
}

ClvTransform
world_pose (const World *world, double dx, double dy, double angle)
{
  double x = (world->width - 1) / 2.0, y = (world->height - 1) / 2.0;
  double c = cos (angle), s = sin (angle);

  return (ClvTransform){ { c, -s, x - c * x + s * y + dx, s, c,
      y - s * x - c * y + dy, 0, 0, 1 } };
}
