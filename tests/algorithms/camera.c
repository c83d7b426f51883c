/* SPDX-License-Identifier: MIT */
#include "cl/camera/camera.h"
#include "tests/support/support.h"
#include "tests/support/world.h"

#include <math.h>

#define WIDTH 640
#define HEIGHT 360
#define FRAME ((WorldBox){ 0, 0, WIDTH, HEIGHT })

/* A world, and the fit to its last frame. */
typedef struct
{
  World *world;
  ClvCameraMotion *camera;
  ClvCameraParams params;
  const ClvCameraFit *fit;
  ClvTransform truth;
} Fixture;

static Fixture *
fixture_new (void)
{
  Fixture *f = g_new (Fixture, 1);

  *f = (Fixture){ world_new (WIDTH, HEIGHT), clv_camera_motion_new (),
    { CLV_MOTION_HOMOGRAPHY, WIDTH, HEIGHT } };
  return f;
}

static void
fixture_free (Fixture *f)
{
  world_free (f->world);
  clv_camera_motion_free (f->camera);
  g_free (f);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Fixture, fixture_free)

/* Moves the camera to a random pose that @model can describe, and fits. */
static ClvCameraStatus
step (Fixture *f, ClvMotionModel model)
{
  ClvExtent extent = clv_extent (WIDTH, HEIGHT);
  ClvTransform back = clv_transform_invert (&f->world->pose);
  ClvMotion pose = { { 0 } };
  int n;

  for (int k = 0; k < 2 * ((int) model + 1); k++)
    pose.p[k] = test_random_double (-1, 1) * (k < 2 ? 0.02 : 0.004);
  f->world->pose = clv_motion_to_pixels (&pose, &extent, &extent);
  f->truth = clv_transform_then (&back, &f->world->pose);

  const ClvTrack *tracks = world_track (f->world, &n);

  f->fit = clv_camera_motion_fit (f->camera, &f->params, tracks, n);
  if (f->fit->status != CLV_CAMERA_OK) {
    g_assert_cmpmem (&f->fit->matrix, sizeof (ClvTransform),
        &CLV_TRANSFORM_IDENTITY, sizeof (ClvTransform));
    g_assert_cmpint (f->fit->n_agreeing, ==, 0);
  }
  return f->fit->status;
}

/* At the worst of the frame's corners, in pixels. */
static double
corner_error (const Fixture *f)
{
  double worst = 0;

  for (int i = 0; i < 4; i++) {
    double a[2] = { i % 2 ? WIDTH - 1 : 0, i / 2 ? HEIGHT - 1 : 0 };
    double b[2] = { a[0], a[1] };

    clv_transform_apply (&f->truth, a);
    clv_transform_apply (&f->fit->matrix, b);
    worst = MAX (worst, hypot (a[0] - b[0], a[1] - b[1]));
  }
  return worst;
}

static void
test_models (void)
{
  for (ClvMotionModel model = 0; model <= CLV_MOTION_HOMOGRAPHY; model++) {
    g_autoptr (Fixture) f = fixture_new ();

    f->params.model = model;
    f->world->noise = 0;
    world_add_corners (f->world, FRAME, 300);
    g_assert_cmpint (step (f, model), ==, CLV_CAMERA_UNKNOWN);
    g_assert_cmpint (step (f, model), ==, CLV_CAMERA_OK);
    g_assert_cmpint (f->fit->model, ==, model);
    g_assert_cmpfloat (corner_error (f), <, 0.01);

    /* A simple model stays simple when the motion is not. */
    step (f, CLV_MOTION_HOMOGRAPHY);
    for (int k = 2 * ((int) model + 1); k < CLV_MOTION_N_PARAMS; k++)
      g_assert_cmpfloat (f->fit->motion.p[k], ==, 0);
  }
}

/* From the first pair of frames on, when there is no memory to help. */
static void
test_busy_object (void)
{
  for (int round = 0; round < 20; round++) {
    g_autoptr (Fixture) f = fixture_new ();
    double speed = test_random_double (1.5, 4), way = test_random_double (0, 7);
    WorldBox box = { .width = 370, .height = 208 };

    box.x = test_random_double (30, 240);
    box.y = test_random_double (20, 130);
    f->world->noise = 0.03;
    f->world->loss = 0.02;
    world_add_corners (f->world, FRAME, 180);
    world_add_object (f->world, box, 400);
    step (f, CLV_MOTION_HOMOGRAPHY);
    for (int t = 0; t < 4; t++) {
      f->world->object.x += speed * cos (way);
      f->world->object.y += speed * sin (way);
      g_assert_cmpint (step (f, CLV_MOTION_HOMOGRAPHY), ==, CLV_CAMERA_OK);
      g_assert_cmpfloat (corner_error (f), <, 0.15);
      g_assert_cmpint (f->fit->n_agreeing, >, 70);
      g_assert_cmpint (f->fit->n_agreeing, <, 180);
    }
  }
}

/* It comes to cover three quarters of the view. */
static void
test_lorry (void)
{
  g_autoptr (Fixture) f = fixture_new ();

  world_add_corners (f->world, FRAME, 400);
  world_add_object (f->world, (WorldBox){ -900, 70, 900, 270 }, 800);
  step (f, CLV_MOTION_SIMILARITY);
  for (int t = 0; t < 250; t++) {
    f->world->object.x += 6;
    step (f, CLV_MOTION_SIMILARITY);
    g_assert_cmpfloat (corner_error (f), <, 0.7);
  }
}

static void
test_simpler_models (void)
{
  static const struct
  {
    WorldBox box;
    int count;
    ClvMotionModel least, most;
  } cases[] = {
    { { 300, 160, 30, 30 }, 100, CLV_MOTION_TRANSLATION,
        CLV_MOTION_SIMILARITY },
    { { 300, 160, 8, 8 }, 20, CLV_MOTION_TRANSLATION, CLV_MOTION_TRANSLATION },
    { { 20, 180, 600, 0 }, 100, CLV_MOTION_SIMILARITY, CLV_MOTION_SIMILARITY },
    { { 20, 20, 600, 320 }, 4, CLV_MOTION_TRANSLATION, CLV_MOTION_AFFINE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Fixture) f = fixture_new ();

    world_add_corners (f->world, cases[i].box, cases[i].count);
    step (f, CLV_MOTION_TRANSLATION);
    g_assert_cmpint (step (f, CLV_MOTION_TRANSLATION), ==, CLV_CAMERA_OK);
    g_assert_cmpint (f->fit->model, >=, cases[i].least);
    g_assert_cmpint (f->fit->model, <=, cases[i].most);
    g_assert_cmpfloat (corner_error (f), <, 0.4);
  }
}

static void
test_statuses (void)
{
  g_autoptr (Fixture) f = fixture_new ();

  world_add_corners (f->world, FRAME, 300);
  g_assert_cmpint (step (f, 0), ==, CLV_CAMERA_UNKNOWN);
  f->world->loss = 0.99;
  g_assert_cmpint (step (f, 0), ==, CLV_CAMERA_CUT);
  f->world->loss = 0.7;
  g_assert_cmpint (step (f, 0), ==, CLV_CAMERA_OK);

  /* Neither going into the dark nor coming out of it is a cut. */
  for (int t = 0; t < 3; t++) {
    f->world->dark = t < 2;
    g_assert_cmpint (step (f, 0), ==, CLV_CAMERA_UNKNOWN);
  }

  /* Tracks that survive but agree on nothing. */
  f->world->loss = 0;
  f->world->noise = 20;
  g_assert_cmpint (step (f, 0), ==, CLV_CAMERA_UNKNOWN);
}

static void
test_dropped_frames (void)
{
  g_autoptr (Fixture) f = fixture_new ();
  int n;

  f->params.since_last_call = TRUE;
  f->world->loss = 0.1;
  world_add_corners (f->world, FRAME, 300);
  step (f, CLV_MOTION_HOMOGRAPHY);

  ClvTransform seen = f->world->pose;

  f->world->pose = world_pose (f->world, 9, -7, 0);
  world_track (f->world, &n);
  f->world->pose = seen;
  step (f, CLV_MOTION_HOMOGRAPHY);
  g_assert_cmpfloat (corner_error (f), <, 0.15);
}

/* Also with tracks at places that no tracker gives. */
static void
test_repeatable (void)
{
  static const float wild[] = { NAN, INFINITY, -3e38F, 5e9F };
  g_autoptr (Fixture) f = fixture_new ();
  g_autoptr (ClvCameraMotion) other = clv_camera_motion_new ();
  int n;

  world_add_corners (f->world, FRAME, 300);
  world_add_object (f->world, (WorldBox){ 100, 100, 200, 200 }, 300);
  for (int t = 0; t < 10; t++) {
    f->world->object.x += 2;
    f->world->pose = world_pose (f->world, 3 * t, 0, 0);

    ClvTrack *tracks = (ClvTrack *) world_track (f->world, &n);

    for (guint i = 0; i < G_N_ELEMENTS (wild); i++)
      tracks[i].x = tracks[10 + i].prev_y = wild[i];

    const ClvCameraFit *a =
        clv_camera_motion_fit (f->camera, &f->params, tracks, n);
    const ClvCameraFit *b =
        clv_camera_motion_fit (other, &f->params, tracks, n);

    g_assert_cmpmem (
        &a->matrix, sizeof a->matrix, &b->matrix, sizeof b->matrix);
    g_assert_cmpfloat_with_epsilon (a->matrix.m[2], t > 0 ? 3 : 0, 0.15);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/camera/models", test_models);
  g_test_add_func ("/camera/busy-object", test_busy_object);
  g_test_add_func ("/camera/lorry", test_lorry);
  g_test_add_func ("/camera/simpler-models", test_simpler_models);
  g_test_add_func ("/camera/statuses", test_statuses);
  g_test_add_func ("/camera/dropped-frames", test_dropped_frames);
  g_test_add_func ("/camera/repeatable", test_repeatable);
  return g_test_run ();
}
