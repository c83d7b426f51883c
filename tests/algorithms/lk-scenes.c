/* SPDX-License-Identifier: MIT */
/* The searches, against known motions. */
#include "lk-setup.h"

#include "tests/support/drive.h"
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

/* The live tracks that moved by @view to within @tolerance in the last step. */
static guint
count_good (const Tracking *tracking, const Picture *picture, View view,
    double tolerance)
{
  guint good = 0;

  for (guint i = 0; i < tracking->count; i++) {
    const ClvTrack *track = &tracking->tracks[i];

    good += track->status == CLV_TRACK_TRACKED &&
        tracking_miss (track, picture, track->prev_x, track->prev_y, still,
            view) <= tolerance;
  }
  return good;
}

static void
test_shift (ClvQueue *queue)
{
  static const guint counts[] = { 1, 8, 200 };
  g_autofree Texture *texture = usual_texture (0);
  g_autoptr (Picture) first = draw (texture, 320, 240, still);
  g_autoptr (Picture) second = draw (texture, 320, 240, (View){ 3, 2 });

  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    for (int i = 0; i < 12; i++) {
      ClvLkParams params = defaults (method);

      params.levels = 1 + i / 3;

      g_autoptr (Tracking) tracking =
          start_anywhere (queue, params, first, counts[i % 3], 20);

      tracking_step (tracking, second, FALSE);
      g_assert_cmpuint (count_good (tracking, second, (View){ 3, 2 }, 0.05), ==,
          counts[i % 3]);
    }
  }
}

/* More tracks than a Mali takes in one launch. */
static void
test_many (ClvQueue *queue)
{
  g_autofree Texture *texture = usual_texture (0);
  g_autoptr (Picture) first = draw (texture, 100, 80, still);
  g_autoptr (Picture) second = draw (texture, 100, 80, (View){ 1, 1 });
  g_autoptr (Tracking) tracking =
      start_anywhere (queue, defaults (CLV_LK_ROBUST), first, 1100, 20);

  tracking_step (tracking, second, FALSE);
  g_assert_cmpuint (
      count_good (tracking, second, (View){ 1, 1 }, 0.05), ==, 1100);
}

static void
test_slow_motion (ClvQueue *queue)
{
  g_autofree Texture *texture = usual_texture (0);

  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    g_autoptr (Picture) picture = draw (texture, 120, 90, still);
    g_autoptr (Tracking) tracking =
        start_anywhere (queue, defaults (method), picture, 20, 20);
    g_autoptr (GArray) starts = tracking_snapshot (tracking);

    for (int frame = 1; frame <= 10; frame++) {
      scene_draw (picture, texture, (View){ 0.3 * frame });
      tracking_step (tracking, picture, FALSE);
    }
    g_assert_cmpuint (tracking_count (tracking, CLV_TRACK_TRACKED), ==, 20);
    for (guint i = 0; i < 20; i++) {
      g_assert_cmpfloat_with_epsilon (
          tracking->tracks[i].x - g_array_index (starts, ClvTrack, i).x, 3,
          0.1);
      g_assert_cmpuint (tracking->tracks[i].age, ==, 10);
    }
  }
}

static void
test_full_contrast (ClvQueue *queue)
{
  g_autofree Texture *texture = usual_texture (0);

  for (int i = 0; i < 320 * 240; i++) {
    int block = i / (4 * 320) * (4 * 320) + i % 320 / 4 * 4;

    texture->values[i] =
        i == block ? 255.0F * test_random_int (0, 1) : texture->values[block];
  }

  g_autoptr (Picture) first = draw (texture, 320, 240, still);
  g_autoptr (Picture) second = draw (texture, 320, 240, (View){ 3, 2 });

  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    ClvLkParams params = defaults (method);

    params.window_size = 41;

    g_autoptr (Tracking) tracking =
        start_anywhere (queue, params, first, 50, 30);

    tracking_step (tracking, second, FALSE);
    g_assert_cmpuint (
        count_good (tracking, second, (View){ 3, 2 }, 0.05), ==, 50);
  }
}

/* How many of 100 tracks follow @view from @first to @second. */
static guint
good_percent (ClvQueue *queue, ClvLkMethod method, Picture *first,
    Picture *second, View view, double tolerance)
{
  g_autoptr (Tracking) tracking =
      start_anywhere (queue, defaults (method), first, 100, 20);

  tracking_step (tracking, second, FALSE);
  return count_good (tracking, second, view, tolerance);
}

static void
test_exposure (ClvQueue *queue)
{
  g_autofree Texture *texture = usual_texture (0);
  View view = { 3.4, -1.7 };
  g_autoptr (Picture) first = draw (texture, 320, 240, still);
  g_autoptr (Picture) second = draw (texture, 320, 240, view);

  scene_expose (second, 0.6, 0);
  g_assert_cmpuint (
      good_percent (queue, CLV_LK_ROBUST, first, second, view, 0.1), >=, 98);
  g_assert_cmpuint (
      good_percent (queue, CLV_LK_CLASSIC, first, second, view, 0.1), <, 50);
}

/* Noise with detail at every scale, as a real picture has. */
static Texture *
layered_texture (void)
{
  Texture *texture = usual_texture (0);
  g_autofree Texture *coarse = texture_new (40, 30, 2, test_seed ());

  for (int y = 0; y < 240; y++) {
    for (int x = 0; x < 320; x++)
      texture->values[y * 320 + x] = 0.4F * texture->values[y * 320 + x] +
          0.6F * (float) texture_sample (coarse, x / 8.0, y / 8.0);
  }
  return texture;
}

static void
test_large_motion (ClvQueue *queue)
{
  g_autofree Texture *texture = layered_texture ();
  View view = { 48, 36 };
  g_autoptr (Picture) first = draw (texture, 640, 480, still);
  g_autoptr (Picture) second = draw (texture, 640, 480, view);
  guint good[2];

  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    g_autoptr (Tracking) tracking = tracking_new (queue);

    tracking->params.method = method;
    tracking->params.max_tracks = 200;
    tracking->fast_params.threshold = 5;
    tracking_step (tracking, first, TRUE);
    tracking_step (tracking, second, FALSE);
    good[method] = count_good (tracking, second, view, 1);
  }
  g_assert_cmpuint (good[CLV_LK_ROBUST], >=, MAX (good[CLV_LK_CLASSIC], 40));
}

/* Vertical bars of another texture, 40 pixels in every 80, that stand still. */
static void
draw_bars (Picture *picture, const Picture *bars)
{
  for (int y = 0; y < 240; y++) {
    for (int x = 0; x < 320; x += 80)
      memcpy (
          picture_row (picture, 0, y) + x, picture_row (bars, 0, y) + x, 40);
  }
}

static void
test_occlusion (ClvQueue *queue)
{
  g_autofree Texture *texture = usual_texture (0), *other = usual_texture (1);
  g_autoptr (Picture) bars = draw (other, 320, 240, still);
  g_autoptr (Picture) first = draw (texture, 320, 240, still);
  g_autoptr (Picture) second = draw (texture, 320, 240, (View){ 2, 2 });
  guint good[2] = { 0 }, bad[2] = { 0 };

  draw_bars (first, bars);
  draw_bars (second, bars);
  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    g_autoptr (Tracking) tracking =
        start_anywhere (queue, defaults (method), first, 300, 20);

    tracking_step (tracking, second, FALSE);
    for (guint i = 0; i < tracking->count; i++) {
      const ClvTrack *t = &tracking->tracks[i];
      float motion = fmodf (t->prev_x + 0.5F, 80) < 40 ? 0 : 2;
      float miss =
          hypotf (t->x - t->prev_x - motion, t->y - t->prev_y - motion);

      (miss < 0.3F ? good : bad)[method] += t->status == CLV_TRACK_TRACKED;
    }
  }
  g_assert_cmpuint (good[CLV_LK_ROBUST], >, good[CLV_LK_CLASSIC] + 30);
  g_assert_cmpuint (bad[CLV_LK_ROBUST], <, bad[CLV_LK_CLASSIC] / 2);
}

/* Fills @drift by method, at the turn and at the end, for noisy frames that
 * move by @step for @frames and then back. */
static void
measure_drift (ClvQueue *queue, View step, int frames, double drift[2][2])
{
  g_autofree Texture *texture = usual_texture (0);
  g_autoptr (Picture) picture = draw (texture, 128, 96, still);
  Tracking *trackers[2];
  GArray *starts[2];

  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    trackers[method] =
        start_anywhere (queue, defaults (method), picture, 15, 30);
    starts[method] = tracking_snapshot (trackers[method]);
  }
  for (int frame = 1; frame <= 2 * frames; frame++) {
    int n = MIN (frame, 2 * frames - frame);
    View view = { n * step.dx, n * step.dy, n * step.angle, n * step.zoom };
    guint survivors;

    scene_draw (picture, texture, view);
    scene_expose (picture, 1, 2);
    for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
      tracking_step (trackers[method], picture, FALSE);
      drift[method][frame > frames] = tracking_drift (
          trackers[method], picture, starts[method], still, view, &survivors);
      g_assert_cmpuint (survivors, >=, 13);
    }
  }
  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    tracking_free (trackers[method]);
    g_array_unref (starts[method]);
  }
}

static void
test_drift (ClvQueue *queue)
{
  static const View changes[] = { { .angle = 0.02 }, { .zoom = 0.01 } };
  double drift[2][2];

  measure_drift (queue, (View){ 0.13, -0.07 }, 150, drift);
  g_assert_cmpfloat (drift[CLV_LK_ROBUST][0], <, 0.1);
  g_assert_cmpfloat (drift[CLV_LK_ROBUST][1], <, 0.1);

  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    measure_drift (queue, changes[i], 30, drift);
    g_test_message ("%.3f px at the turn, %.3f px at the end",
        drift[CLV_LK_ROBUST][0], drift[CLV_LK_ROBUST][1]);
    g_assert_cmpfloat (drift[CLV_LK_ROBUST][0], <=, drift[CLV_LK_CLASSIC][0]);
    g_assert_cmpfloat (drift[CLV_LK_ROBUST][1], <, 0.1);
  }
}

/* With shifts alone, tracks would drift by over a pixel. */
static void
test_turn_and_grow (ClvQueue *queue)
{
  g_autofree Texture *texture = usual_texture (0);
  g_autoptr (Picture) picture = draw (texture, 160, 160, still);
  g_autoptr (Tracking) tracking =
      start_anywhere (queue, defaults (CLV_LK_ROBUST), picture, 40, 42);
  g_autoptr (GArray) starts = tracking_snapshot (tracking);
  View view;
  guint survivors;

  for (int frame = 1; frame <= 30; frame++) {
    view = (View){ .angle = frame * 1.5 * G_PI / 180, .zoom = frame * 0.01 };
    scene_draw (picture, texture, view);
    scene_expose (picture, 1, 2);
    tracking_step (tracking, picture, FALSE);
  }
  g_assert_cmpfloat (
      tracking_drift (tracking, picture, starts, still, view, &survivors), <,
      0.25);
  g_assert_cmpuint (survivors, ==, 40);
}

/* Near patches grow by a third from one frame to the next. */
static void
test_drive (ClvQueue *queue)
{
  g_autofree Texture *texture = layered_texture ();
  g_autoptr (GPtrArray) frames = drive_render (texture, 480, 144, 1, 12);
  DriveScore scores[2];

  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    g_autoptr (Tracking) tracking = tracking_new (queue);
    DriveScore *score = &scores[method];

    tracking->params.method = method;
    tracking->params.max_tracks = 100;
    tracking->fast_params.threshold = 10;
    *score = drive_score (tracking, frames, 1);
    g_test_message ("length %g, drift %.2f px, %.1f%% mismatched, %.1f%% wrong",
        score->length, score->drift, 100 * score->mismatched,
        100 * score->wrong);
  }
  g_assert_cmpfloat (scores[CLV_LK_ROBUST].mismatched, <, 0.025);
  g_assert_cmpfloat (scores[CLV_LK_ROBUST].wrong, <, 0.015);
  g_assert_cmpfloat (scores[CLV_LK_ROBUST].drift, <, 0.5);
  g_assert_cmpfloat (
      scores[CLV_LK_ROBUST].length, >=, scores[CLV_LK_CLASSIC].length);
}

/* A facade of windows 7 px apart. When the camera jerks by that much, a search
 * from where the last motion leads would fit nearly as well as the right one.
 */
static void
test_pattern (ClvQueue *queue)
{
  static const int xs[] = { 0, 1, 2, 10, 11 };
  g_autofree Texture *texture = texture_new (320, 240, 12, test_seed ());

  for (int i = 0; i < 320 * 240; i++)
    texture->values[i] = 0.5F * texture->values[i] +
        100.0F * (i % 320 % 7 < 3 && i / 320 % 9 < 4);

  g_autoptr (Picture) picture = draw (texture, 320, 240, still);
  g_autoptr (Tracking) tracking =
      start_anywhere (queue, defaults (CLV_LK_ROBUST), picture, 50, 40);

  for (guint i = 1; i < G_N_ELEMENTS (xs); i++) {
    scene_draw (picture, texture, (View){ xs[i] });
    tracking_step (tracking, picture, FALSE);
    g_assert_cmpuint (
        count_good (tracking, picture, (View){ xs[i] - xs[i - 1] }, 0.1), ==,
        50);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  if (!test_quick ()) {
    test_add_variants ("/lk/shift", test_shift);
    test_add_variants ("/lk/many", test_many);
    test_add_variants ("/lk/slow-motion", test_slow_motion);
    test_add_variants ("/lk/full-contrast", test_full_contrast);
    test_add_variants ("/lk/exposure", test_exposure);
    test_add_variants ("/lk/large-motion", test_large_motion);
    test_add_variants ("/lk/occlusion", test_occlusion);
    test_add_variants ("/lk/drift", test_drift);
    test_add_variants ("/lk/turn-and-grow", test_turn_and_grow);
    test_add_variants ("/lk/drive", test_drive);
    test_add_variants ("/lk/pattern", test_pattern);
  }
  return g_test_run ();
}
