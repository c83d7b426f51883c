/* SPDX-License-Identifier: MIT */
/* The fit is host code, so its time is the same with any device and variant. */
#include "camera.h"

#include "bench.h"

#include "cl/camera/camera.h"
#include "tests/support/world.h"

#include <math.h>

#define WIDTH 1920
#define HEIGHT 1080
#define N_TRACKS 500

typedef struct
{
  ClvCameraMotion *camera;
  /* For each frame: its ClvTracks, the same as pairs, and the true motion. */
  GArray *tracks[CAMERA_JOB_FRAMES], *pairs[CAMERA_JOB_FRAMES];
  ClvTransform truth[CAMERA_JOB_FRAMES];
  int next;
  const ClvCameraFit *fit;
} Fitting;

static void
fit_next (gpointer data)
{
  Fitting *f = data;
  const GArray *tracks = f->tracks[f->next];

  f->fit = clv_camera_motion_fit (f->camera,
      &(ClvCameraParams){ CLV_MOTION_HOMOGRAPHY, WIDTH, HEIGHT },
      (ClvTrack *) tracks->data, (int) tracks->len);
  f->next = (f->next + 1) % CAMERA_JOB_FRAMES;
}

/* A shaking camera, and an object on a ninth of the frame with @n_moving of the
 * tracks. */
static CameraJob
make_frames (Fitting *f, int n_moving)
{
  g_autoptr (World) world = world_new (WIDTH, HEIGHT);
  CameraJob job;
  int n;

  world_add_corners (world, (WorldBox){ 20, 20, WIDTH - 40, HEIGHT - 40 },
      (N_TRACKS - n_moving) * 9 / 8);
  world_add_object (
      world, (WorldBox){ 400, 400, WIDTH / 3.0, HEIGHT / 3.0 }, n_moving);
  world_track (world, &n);
  for (int t = 0; t < CAMERA_JOB_FRAMES; t++) {
    ClvTransform back = clv_transform_invert (&world->pose);

    world->pose =
        world_pose (world, 9 * sin (t), 7 * sin (2 * t), 0.005 * sin (3 * t));
    world->object.x += 10;
    world_track (world, &n);
    f->truth[t] = clv_transform_then (&back, &world->pose);
    f->tracks[t] = g_array_copy (world->tracks);
    f->pairs[t] = g_array_new (FALSE, FALSE, sizeof (float[4]));
    for (int i = 0; i < n; i++) {
      const ClvTrack *track = &g_array_index (f->tracks[t], ClvTrack, i);
      const float pair[4] = { track->prev_x, track->prev_y, track->x,
        track->y };

      if (track->status == CLV_TRACK_TRACKED)
        g_array_append_vals (f->pairs[t], pair, 1);
    }
    job.pairs[t] = (float *) f->pairs[t]->data;
    job.n_pairs[t] = (int) f->pairs[t]->len;
  }
  return job;
}

static double
corner_error (const ClvTransform *a, const ClvTransform *b)
{
  double worst = 0;

  for (int i = 0; i < 4; i++) {
    double p[2] = { i % 2 ? WIDTH : 0, i / 2 ? HEIGHT : 0 },
           q[2] = { p[0], p[1] };

    clv_transform_apply (a, p);
    clv_transform_apply (b, q);
    worst = MAX (worst, hypot (p[0] - q[0], p[1] - q[1]));
  }
  return worst;
}

static void
run (Bench *bench, gconstpointer n_moving)
{
  g_autoptr (ClvCameraMotion) camera = clv_camera_motion_new ();
  Fitting f = { camera };
  CameraJob job = make_frames (&f, GPOINTER_TO_INT (n_moving));
  double worst = 0;

  for (int t = 0; t < CAMERA_JOB_FRAMES; t++) {
    fit_next (&f);
    worst = MAX (worst, corner_error (&f.fit->matrix, &f.truth[t]));
  }
  bench_compare (
      bench, worst < 0.15, "corners within %.2f px of the truth", worst);
  bench_add_peers (bench, "peer_camera", &job);
  bench_measure (bench, fit_next, &f, 0);
  for (int t = 0; t < CAMERA_JOB_FRAMES; t++) {
    g_array_unref (f.tracks[t]);
    g_array_unref (f.pairs[t]);
  }
}

const BenchCase bench_camera_cases[] = {
  { "camera motion, 500 tracks, a tenth on an object", run,
      GINT_TO_POINTER (50), 3 },
  { "camera motion, 500 tracks, two fifths on an object", run,
      GINT_TO_POINTER (200), 3 },
  { NULL },
};
