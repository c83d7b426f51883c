/* SPDX-License-Identifier: MIT */
#include "cl/stabilize/cadence.h"
#include "cl/stabilize/planner.h"
#include "tests/support/support.h"
#include "tests/support/world.h"

#include <math.h>

#define WIDTH 640
#define HEIGHT 360

/* Sets the world up for frame @t. */
typedef void (*Script) (World *world, int t);

/* Where the output shows two points of the world, in each frame: one near the
 * middle and one near the top. */
typedef struct
{
  double middle[2], top[2];
} Seen;

static ClvStabilizeParams
default_params (int lookahead)
{
  return (ClvStabilizeParams){ CLV_STABILIZE_FOLLOW, 0.1, 0.5, lookahead, WIDTH,
    HEIGHT, WIDTH, HEIGHT, 1 };
}

static World *
street_new (void)
{
  World *world = world_new (WIDTH, HEIGHT);

  world->loss = 0.01;
  world_add_corners (
      world, (WorldBox){ -40, -40, WIDTH + 80, HEIGHT + 80 }, 400);
  return world;
}

static void
assert_no_border (
    const ClvStabilizeParams *params, const ClvWarpGeometry *geometry)
{
  for (int i = 0; i < 4 * 13; i++) {
    int side = i % 4, place = i / 4;
    double at[2] = { (side < 2 ? side : place / 12.0) * (params->out_width - 1),
      (side < 2 ? place / 12.0 : side - 2) * (params->out_height - 1) };

    clv_warp_geometry_map (geometry, TRUE, at);
    g_assert_cmpfloat_with_epsilon (
        at[0], (WIDTH - 1) / 2.0, WIDTH / 2.0 + 0.1);
    g_assert_cmpfloat_with_epsilon (
        at[1], (HEIGHT - 1) / 2.0, HEIGHT / 2.0 + 0.1);
  }
}

/* No frame may show a border. Free the result. */
static Seen *
play (
    World *world, const ClvStabilizeParams *params, Script script, int n_frames)
{
  g_autoptr (ClvPlanner) planner = clv_planner_new ();
  Seen *seen = g_new (Seen, n_frames);

  for (int t = 0; t < n_frames + params->lookahead; t++) {
    ClvWarpGeometry geometry = { 0 };
    int n, leaving = t - params->lookahead;

    if (t < n_frames) {
      script (world, t);

      const ClvTrack *tracks = world_track (world, &n);

      clv_planner_push (planner, params, tracks, n, 1 / 30.0);
      seen[t] = (Seen){ { 320, 180 }, { 200, 50 } };
      world_project (world, seen[t].middle);
      world_project (world, seen[t].top);
    }
    if (leaving >= 0) {
      clv_planner_pop (planner, params, t >= n_frames, &geometry);
      assert_no_border (params, &geometry);
      clv_warp_geometry_map (&geometry, FALSE, seen[leaving].middle);
      clv_warp_geometry_map (&geometry, FALSE, seen[leaving].top);
    }
  }
  return seen;
}

/* How far the points get, in frames @first to @last, from where they are in
 * frame @origin. */
static double
travel (const Seen *seen, int origin, int first, int last)
{
  const Seen *from = &seen[origin];
  double worst = 0;

  for (const Seen *to = seen + first; to <= seen + last; to++) {
    worst = MAX (worst,
        hypot (
            to->middle[0] - from->middle[0], to->middle[1] - from->middle[1]));
    worst = MAX (
        worst, hypot (to->top[0] - from->top[0], to->top[1] - from->top[1]));
  }
  return worst;
}

/* The longest move from one frame to the next, into frames @first to @last. */
static double
longest_step (const Seen *seen, int first, int last)
{
  double worst = 0;

  for (int t = first; t <= last; t++)
    worst = MAX (worst, travel (seen, t - 1, t, t));
  return worst;
}

static void
stand (World *world, int t)
{
}

/* It moves the picture by up to 8 pixels a frame. */
static void
tremble (World *world, int t)
{
  world->pose = world_pose (world, 6 * sin (0.7 * t) + 2 * sin (1.9 * t),
      5 * sin (0.9 * t), 0.006 * sin (0.8 * t));
}

static void
test_still (void)
{
  for (int i = 0; i < 3; i++) {
    g_autoptr (World) world = street_new ();
    ClvStabilizeParams params = default_params (i == 0 ? 15 : 0);

    params.mode = i == 2 ? CLV_STABILIZE_TRIPOD : CLV_STABILIZE_FOLLOW;

    g_autofree Seen *seen = play (world, &params, stand, 100);

    g_assert_cmpfloat (travel (seen, 0, 0, 99), <, 0.3);
    g_assert_cmpfloat (longest_step (seen, 1, 99), <, 0.15);
  }
}

static void
pass_by (World *world, int t)
{
  tremble (world, t);
  world->object.x += 7;
}

/* It covers two thirds of the view, and has most of the corners. */
static void
test_lorry (void)
{
  g_autoptr (World) world = street_new ();
  ClvStabilizeParams params = default_params (15);

  world_add_object (world, (WorldBox){ -1100, 90, 800, 240 }, 600);

  g_autofree Seen *seen = play (world, &params, pass_by, 260);

  g_assert_cmpfloat (travel (seen, 40, 40, 240), <, 1.5);
}

/* The object stays where it is in the frame. */
static void
drive (World *world, int t)
{
  double dx = 6 * sin (0.7 * t) + 2 * sin (1.9 * t), dy = 5 * sin (0.9 * t);

  world->pose = world_pose (world, dx, dy, 0);
  world->object.x = -dx;
  world->object.y = 250 - dy;
}

static void
test_bonnet (void)
{
  g_autoptr (World) world = street_new ();
  ClvStabilizeParams params = default_params (15);

  world_add_object (world, (WorldBox){ 0, 250, WIDTH, 110 }, 200);

  g_autofree Seen *seen = play (world, &params, drive, 120);

  g_assert_cmpfloat (longest_step (seen, 40, 100), <, 0.4);
}

static void
wobble (World *world, int t)
{
  tremble (world, t);
  world->bulge = 1.5 * sin (1.7 * t);
}

/* No homography can straighten a bulge. Its middle moves by over a pixel a
 * frame against the top. */
static void
test_rolling_shutter (void)
{
  g_autoptr (World) world = street_new ();
  ClvStabilizeParams params = default_params (15);
  g_autofree Seen *seen = play (world, &params, wobble, 100);

  g_assert_cmpfloat (longest_step (seen, 40, 80), <, 0.5);
}

/* The camera is still after the cut at frame 60, and was in a fast pan. */
static void
cut_pan (World *world, int t)
{
  world->pose = world_pose (world, t < 60 ? 4 * t - 240 : 0, 0, 0);
  world->loss = t == 60 ? 1 : 0.01;
}

static void
test_cut (void)
{
  for (int lookahead = 0; lookahead <= 15; lookahead += 15) {
    g_autoptr (World) world = street_new ();
    ClvStabilizeParams params = default_params (lookahead);
    g_autofree Seen *seen = play (world, &params, cut_pan, 100);

    g_assert_cmpfloat (travel (seen, 60, 60, 99), <, 0.3);
    g_assert_cmpfloat_with_epsilon (
        seen[59].middle[0] - seen[58].middle[0], 4 / 0.9, 0.2);
  }
}

/* A pan goes on through three black frames, and through a ruined one, which
 * has corners but ends all tracks twice. */
static void
blink (World *world, int t)
{
  world->pose = world_pose (
      world, 2 * t - 120 + 8 * sin (G_PI * t / 5) * (t < 40 || t > 100), 0, 0);
  world->dark = t >= 55 && t < 58;
  world->loss = t == 75 || t == 76 ? 1 : 0.01;
}

/* The ruined frame comes at the turn of a swing, where the correction is
 * largest. */
static void
flash_in_swing (World *world, int t)
{
  world->pose = world_pose (world, 12 * cos (0.3 * (t - 60)), 0, 0);
  world->loss = t == 60 || t == 61 ? 1 : 0.01;
}

static void
test_black_and_ruined (void)
{
  g_autoptr (World) world = street_new ();
  g_autoptr (World) other = street_new ();
  ClvStabilizeParams params = default_params (15);
  g_autofree Seen *pan = play (world, &params, blink, 130);
  g_autofree Seen *swing = play (other, &params, flash_in_swing, 100);

  for (int t = 50; t < 85; t++)
    g_assert_cmpfloat_with_epsilon (
        pan[t].middle[0] - pan[t - 1].middle[0], 2 / 0.9, 0.5);
  g_assert_cmpfloat (longest_step (swing, 40, 80), <, 1.2);
}

/* Two frames are blurred. Tracks end on the way in and out, near their places,
 * but go on from the one to the other. */
static void
blur (World *world, int t)
{
  tremble (world, t);
  world->loss = t == 60 || t == 62 ? 1 : 0.01;
  world->faint = t == 60 || t == 61;
  world->scatter = 4;
}

static void
test_blurred (void)
{
  for (int i = 0; i < 3; i++) {
    g_autoptr (World) world = street_new ();
    ClvStabilizeParams params = default_params (i == 0 ? 15 : 0);

    params.mode = i == 2 ? CLV_STABILIZE_TRIPOD : CLV_STABILIZE_FOLLOW;

    g_autofree Seen *seen = play (world, &params, blur, 100);

    g_assert_cmpfloat (longest_step (seen, 55, 70), <, 2.5);
    if (i == 2)
      g_assert_cmpfloat (travel (seen, 0, 70, 99), <, 0.5);
  }
}

/* The path makes no room for frames that will never come. */
static void
test_end (void)
{
  g_autoptr (World) world = street_new ();
  ClvStabilizeParams params = default_params (15);
  g_autofree Seen *seen = play (world, &params, tremble, 100);

  g_assert_cmpfloat (longest_step (seen, 80, 99), <, 0.5);
}

/* Every ten seconds it is dark for one, while the pole goes on swaying. */
static void
sway (World *world, int t)
{
  tremble (world, t);
  world->dark = t % 300 >= 270;
}

/* Adding up the motions would be off by pixels after every darkness. The soak
 * test runs for three hours of video. */
static void
test_tripod_does_not_creep (void)
{
  g_autoptr (World) world = street_new ();
  ClvStabilizeParams params = default_params (0);
  int n_frames = test_soaking () ? 324000 : test_quick () ? 600 : 2400;

  params.mode = CLV_STABILIZE_TRIPOD;

  g_autofree Seen *seen = play (world, &params, sway, n_frames);

  for (int t = 0; t < n_frames; t += 300)
    g_assert_cmpfloat (travel (seen, 0, t, t + 269), <, 0.5);
}

/* A gust of half a second, and later somebody turns the camera for good. */
static void
knock (World *world, int t)
{
  tremble (world, t);
  world->pose.m[2] += t >= 30 && t < 45 ? 40 : t >= 100 ? -38 : 0;
}

static void
test_tripod_gives_way (void)
{
  g_autoptr (World) world = street_new ();
  ClvStabilizeParams params = default_params (0);

  params.mode = CLV_STABILIZE_TRIPOD;

  g_autofree Seen *seen = play (world, &params, knock, 400);

  g_assert_cmpfloat (travel (seen, 0, 50, 99), <, 0.5);
  g_assert_cmpfloat (travel (seen, 300, 300, 399), <, 1);
}

static void
rage (World *world, int t)
{
  double dx = test_random_double (-60, 60), dy = test_random_double (-60, 60);

  world->pose = world_pose (world, dx, dy, test_random_double (-0.1, 0.1));
  world->bulge = test_random_double (-3, 3);
  world->dark = test_random_int (0, 9) == 0;
  world->loss = test_random_int (0, 5) == 0 ? 1 : 0.1;
}

static void
test_never_a_border (void)
{
  for (int round = 0; round < 16; round++) {
    g_autoptr (World) world = street_new ();
    ClvStabilizeParams params =
        default_params (round % 4 ? test_random_int (0, 50) : 0);

    params.mode = round % 3 == 0 ? CLV_STABILIZE_TRIPOD : CLV_STABILIZE_FOLLOW;
    params.crop = round < 2 ? 0.01 : test_random_double (0.01, 0.5);
    params.smoothing = test_random_double (0, 1);
    params.shape = exp (test_random_double (-1, 1));
    params.out_width = test_random_int (1, 2000);
    params.out_height = test_random_int (1, 2000);
    g_free (play (world, &params, rage, 40));
  }
}

/* Timestamps that jitter by a tenth of a period, with gaps, at two rates. */
static void
test_cadence (void)
{
  ClvCadence cadence = { 0 };

  for (int t = 0; t < 200; t++) {
    double rate = t < 100 ? 60 : 20;
    int periods = t % 10 == 9 ? 1 + t % 4 : 1;
    int counted = clv_cadence_count (
        &cadence, (periods + test_random_double (-0.1, 0.1)) / rate);

    if (t % 100 >= 5) {
      g_assert_cmpint (ABS (counted - periods), <=, periods / 3);
      g_assert_cmpfloat_with_epsilon (cadence.rate, rate, 0.3 * rate);
    }
  }
  g_assert_cmpint (clv_cadence_count (&cadence, 0), ==, 1);
  g_assert_cmpint (clv_cadence_count (&cadence, 1e9), <, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/planner/cadence", test_cadence);
  g_test_add_func ("/planner/still", test_still);
  g_test_add_func ("/planner/lorry", test_lorry);
  g_test_add_func ("/planner/bonnet", test_bonnet);
  g_test_add_func ("/planner/rolling-shutter", test_rolling_shutter);
  g_test_add_func ("/planner/blurred", test_blurred);
  g_test_add_func ("/planner/end", test_end);
  g_test_add_func ("/planner/cut", test_cut);
  g_test_add_func ("/planner/black-and-ruined", test_black_and_ruined);
  g_test_add_func (
      "/planner/tripod/does-not-creep", test_tripod_does_not_creep);
  g_test_add_func ("/planner/tripod/gives-way", test_tripod_gives_way);
  g_test_add_func ("/planner/never-a-border", test_never_a_border);
  return g_test_run ();
}
