/* SPDX-License-Identifier: MIT */
#include "cl/path/forecast.h"
#include "cl/path/path.h"
#include "tests/support/support.h"

#include <math.h>

#define N_FRAMES 300
/* In pixels: the frame's radius, and the room on either side of the window. */
#define RADIUS 367.0
#define ROOM 32.0

/* Where the picture is along x in each frame, in pixels. */
typedef struct
{
  double x[N_FRAMES];
} Course;

static ClvPathParams
default_params (int lookahead)
{
  ClvPoint frame = clv_extent (640, 360).corner;

  return (ClvPathParams){ { 0.9 * frame.x, 0.9 * frame.y }, frame,
    0.35 * (30 + lookahead), 30 };
}

/* Frames whose @in is NaN are dropped, and are NaN in the result too. */
static Course
steady (const Course *in, int lookahead)
{
  g_autoptr (ClvPath) path = clv_path_new ();
  ClvPathParams params = default_params (lookahead);
  Course out = *in;
  int last = 0, next_out = 0, n_inside = 0;

  for (int t = 0; t < N_FRAMES || n_inside > 0; t++) {
    if (t < N_FRAMES && !isnan (in->x[t])) {
      ClvPathStep step = { { { (in->x[t] - in->x[last]) / RADIUS } }, t > 0,
        MAX (t - last, 1) };

      clv_path_push (path, &params, &step);
      last = t;
      n_inside++;
    }
    if (n_inside > lookahead || t >= N_FRAMES) {
      while (isnan (in->x[next_out]))
        next_out++;
      out.x[next_out++] -=
          RADIUS * clv_path_pop (path, &params, FALSE).p[CLV_MOTION_SHIFT_X];
      n_inside--;
    }
  }
  return out;
}

/* The largest acceleration from frame @first on. */
static double
worst_jerk (const Course *course, int first)
{
  double worst = 0;

  for (int t = first; t < N_FRAMES - 2; t++)
    worst = fmax (
        worst, fabs (course->x[t] - 2 * course->x[t + 1] + course->x[t + 2]));
  return worst;
}

static double
shake (int t)
{
  return 3 * sin (0.45 * t) + 1.5 * sin (1.3 * t);
}

static void
test_still_and_shaky (void)
{
  Course still = { { 0 } }, shaky;

  for (int t = 0; t < N_FRAMES; t++)
    shaky.x[t] = shake (t);
  for (int lookahead = 0; lookahead <= 15; lookahead += 15) {
    Course out = steady (&still, lookahead);

    for (int t = 0; t < N_FRAMES; t++)
      g_assert_cmpfloat_with_epsilon (out.x[t], 0, 1e-9);
    out = steady (&shaky, lookahead);
    g_assert_cmpfloat (worst_jerk (&out, 60), <,
        worst_jerk (&shaky, 60) * (lookahead ? 0.02 : 0.1));
  }
}

/* A walk, in a pan of two pixels a frame. */
static void
test_forecast (void)
{
  ClvForecast forecast = { 0 };
  ClvMotion next[10];

  for (int t = 0; t < 200; t++)
    clv_forecast_learn (&forecast, &(ClvMotion){ { 2 + shake (t) } }, 1, 30);
  clv_forecast_predict (&forecast, next, 10);
  for (int t = 0; t < 10; t++) {
    g_assert_cmpfloat_with_epsilon (
        next[t].p[CLV_MOTION_SHIFT_X], 2 + shake (200 + t), 0.8);
    g_assert_cmpfloat (next[t].p[CLV_MOTION_SHIFT_Y], ==, 0);
  }
}

/* Eight pixels a frame would use up the room in four frames. */
static void
test_pan (void)
{
  Course in;
  double x = 0;

  for (int t = 0; t < N_FRAMES; t++) {
    double speed =
        CLAMP ((t - 70) / 20.0, 0, 1) - CLAMP ((t - 220) / 20.0, 0, 1);

    x += 8 * speed;
    in.x[t] = x + shake (t);
  }

  Course ahead = steady (&in, 15), live = steady (&in, 0);

  g_assert_cmpfloat (worst_jerk (&ahead, 0), <, 0.45);
  for (int t = 0; t < N_FRAMES; t++)
    g_assert_cmpfloat (fabs (in.x[t] - ahead.x[t]), <, 0.75 * ROOM);
  /* Without lookahead it is caught out, but not for long. */
  for (int t = 110; t < 220; t++)
    g_assert_cmpfloat (fabs (in.x[t] - live.x[t]), <, 0.9 * ROOM);
  /* Once the pan is under way, neither lags. */
  for (int t = 190; t < 200; t++) {
    g_assert_cmpfloat_with_epsilon (ahead.x[t], in.x[t] - shake (t), 3);
    g_assert_cmpfloat_with_epsilon (live.x[t], in.x[t] - shake (t), 8);
  }
}

/* In a pan, the picture must make up the way of the frames that are missing. */
static void
test_dropped_frames (void)
{
  Course in;

  for (int t = 0; t < N_FRAMES; t++)
    in.x[t] = t % 20 > 16 ? NAN : 5 * t + shake (t);

  Course out = steady (&in, 15);

  for (int t = 60; t < 260; t += 20)
    g_assert_cmpfloat_with_epsilon (out.x[t] - out.x[t - 4], 4 * 5, 0.5);
}

/* Whatever the camera does, and however the settings change. */
static void
test_stays_inside (void)
{
  for (int round = 0; round < 30; round++) {
    g_autoptr (ClvPath) path = clv_path_new ();
    int lookahead = round == 0 ? 120 : test_random_int (0, 20);
    ClvPathParams params = default_params (lookahead);
    double violence = exp (test_random_double (-6, 0));

    for (int t = 0; t < lookahead + 40; t++) {
      ClvPathStep step = { .known = test_random_int (0, 9) > 0 };

      step.periods = test_random_int (0, 9) > 0 ? 1 : test_random_int (2, 30);
      for (int k = 0; k < CLV_MOTION_N_PARAMS; k++)
        step.motion.p[k] =
            violence * test_random_double (-1, 1) * (k < 2 ? 1 : 0.2);
      if (t % 25 == 0) {
        double kept = test_random_double (0.5, 0.99);

        params.window =
            (ClvPoint){ kept * params.frame.x, kept * params.frame.y };
        params.calm = test_random_double (0, 50);
      }
      clv_path_push (path, &params, &step);
      if (t < lookahead)
        continue;

      ClvMotion correction =
          clv_path_pop (path, &params, test_random_int (0, 9) == 0);

      for (int i = 0; i < 4; i++) {
        ClvPoint corner = clv_motion_apply (&correction,
            (ClvPoint){ params.window.x * (i % 2 ? 1 : -1),
                params.window.y * (i / 2 ? 1 : -1) });

        g_assert_cmpfloat (fabs (corner.x), <=, params.frame.x + 1e-9);
        g_assert_cmpfloat (fabs (corner.y), <=, params.frame.y + 1e-9);
      }
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/path/still-and-shaky", test_still_and_shaky);
  g_test_add_func ("/path/forecast", test_forecast);
  g_test_add_func ("/path/pan", test_pan);
  g_test_add_func ("/path/dropped-frames", test_dropped_frames);
  g_test_add_func ("/path/stays-inside", test_stays_inside);
  return g_test_run ();
}
