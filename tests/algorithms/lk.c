/* SPDX-License-Identifier: MIT */
/* The pyramids and the searches, against the reference and known motions. */
#include "tests/reference/lk.h"
#include "tests/support/drive.h"
#include "tests/support/support.h"
#include "tests/support/tracking.h"

#include <math.h>
#include <string.h>

static const View still;

static Texture *
usual_texture (guint32 seed)
{
  return texture_new (320, 240, 2, test_seed () + seed);
}

static Picture *
draw (const Texture *texture, int width, int height, View view)
{
  return scene_picture_new ("GRAY8", width, height, texture, view);
}

/* Starts @count tracks anywhere at least @border pixels inside @picture. */
static Tracking *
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

static ClvLkParams
defaults (ClvLkMethod method)
{
  ClvLkParams params = CLV_LK_PARAMS_DEFAULT;

  params.method = method;
  return params;
}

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
check_pyramid (ClvQueue *queue, ClvPyramidBuilder *builder, ClvPyramid *pyramid,
    int width, int height)
{
  g_autoptr (Picture) in = picture_new_random ("GRAY8", width, height);
  g_autoptr (ReferencePyramid) expected = reference_pyramid_new (in);
  int levels = test_random_int (1, test_quick () ? 3 : CLV_PYRAMID_MAX_LEVELS);

  clv_pyramid_build (
      builder, pyramid, picture_upload (in, queue)->planes, levels);

  g_autofree guint8 *data = test_download (queue, &pyramid->pixels);

  for (int i = 0; i < levels; i++) {
    ClvPlane level = clv_pyramid_level (pyramid, i);

    g_assert_cmpint (level.width, ==, expected->levels[i]->frame.width);
    g_assert_cmpint (level.height, ==, expected->levels[i]->frame.height);
    for (int y = 0; y < level.height; y++) {
      for (int x = -CLV_PYRAMID_MARGIN; x < level.width + CLV_PYRAMID_MARGIN;
           x++)
        g_assert_cmpint (data[level.offset + y * level.stride + x], ==,
            reference_pixel (expected->levels[i], x, y));
    }
  }
}

static void
test_pyramid (ClvQueue *queue)
{
  g_auto (ClvPyramidBuilder) builder = { queue };
  ClvPyramid pyramid = { 0 };

  check_pyramid (queue, &builder, &pyramid, 1, 1);
  check_pyramid (queue, &builder, &pyramid, 160, 5);
  for (int i = 0; i < (test_quick () ? 1 : 60); i++) {
    int height = test_random_int (1, test_quick () ? 9 : 80);

    check_pyramid (queue, &builder, &pyramid,
        test_random_int (1, i % 2 ? 400 : 70), height);
  }
  if (!test_quick ()) {
    check_pyramid (queue, &builder, &pyramid, CLV_MAX_SIDE, 3);
    check_pyramid (queue, &builder, &pyramid, 64, 1000);
  }
  clv_array_clear (queue, &pyramid.pixels);
}

static void
assert_finite (const Tracking *tracking)
{
  for (guint i = 0; i < tracking->count; i++) {
    const ClvTrack *track = &tracking->tracks[i];

    g_assert_true (isfinite (track->x + track->y + track->error));
  }
}

/* Whether @track has the reference's status, and if it is live its position and
 * error. */
static gboolean
is_like (const ClvTrack *track, ReferenceMatch expected)
{
  return track->status == expected.status &&
      (track->status != CLV_TRACK_TRACKED ||
          (hypot (track->x - expected.x, track->y - expected.y) < 0.02 &&
              fabs (track->error - expected.error) < 0.05));
}

/* Returns how many of @count new tracks do as the reference does. */
static guint
count_matching (ClvQueue *queue, ClvLkParams params, Picture *first,
    Picture *second, guint count)
{
  g_autoptr (Tracking) tracking =
      start_anywhere (queue, params, first, count, 0);
  g_autoptr (ReferencePyramid) from = reference_pyramid_new (first);
  g_autoptr (ReferencePyramid) to = reference_pyramid_new (second);
  guint matching = 0;

  tracking_step (tracking, second, FALSE);
  g_assert_cmpuint (tracking->count, ==, count);
  assert_finite (tracking);
  for (guint i = 0; i < count; i++) {
    const ClvTrack *track = &tracking->tracks[i];
    ReferenceTrack fresh = { track->prev_x, track->prev_y };

    matching += is_like (track, reference_lk (&params, from, to, &fresh));
  }

  /* The anchors are only read from the third frame on. */
  tracking_step (tracking, first, FALSE);
  assert_finite (tracking);
  return matching;
}

static void
test_reference_noise (ClvQueue *queue)
{
  static const int windows[] = { 7, 15, 21, 31 };
  g_autofree Texture *texture = usual_texture (0);
  g_autoptr (Picture) first = draw (texture, 320, 240, still);
  g_autoptr (Picture) second = draw (texture, 320, 240, (View){ 3, 2 });

  scene_expose (first, 1, 3);
  scene_expose (second, 1, 3);
  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    for (guint i = 0; i < G_N_ELEMENTS (windows); i++) {
      ClvLkParams params = defaults (method);

      params.window_size = windows[i];
      g_assert_cmpuint (
          count_matching (queue, params, first, second, 40), >=, 39);
    }
  }
}

static ClvLkParams
random_params (ClvLkMethod method)
{
  ClvLkParams params = defaults (method);

  params.window_size = test_random_int (
      CLV_LK_MIN_WINDOW, test_quick () ? 12 : CLV_LK_MAX_WINDOW);
  params.levels = test_random_int (1, 5);
  params.iterations = test_random_int (1, test_quick () ? 3 : 12);
  params.epsilon = test_random_int (0, 2) * 0.005;
  params.min_eigenvalue = test_random_int (0, 3) ? 1e-4 : 0.03;
  params.fb_threshold = test_random_int (0, 2) * 0.25;
  return params;
}

/* A search that does not converge magnifies rounding, so a few may differ. */
static void
test_reference_random (ClvQueue *queue)
{
  g_autofree Texture *texture = usual_texture (0);
  guint rounds = test_quick () ? 1 : 24, count = test_quick () ? 2 : 8;

  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    guint matching = 0;

    for (guint i = 0; i < rounds; i++) {
      int width = test_random_int (30, test_quick () ? 40 : 150);
      int height = test_random_int (30, test_quick () ? 32 : 150);
      View view = { test_random_double (-2, 2), test_random_double (-2, 2) };
      g_autoptr (Picture) first = draw (texture, width, height, still);
      g_autoptr (Picture) second = draw (texture, width, height, view);

      scene_expose (second, 1, 2);
      matching +=
          count_matching (queue, random_params (method), first, second, count);
    }
    g_assert_cmpfloat (matching, >=, 0.98 * rounds * count);
  }
}

/* Follows @count tracks through @frames. On each, the reference starts from the
 * device's position but keeps its own anchor. Adds the steps to @counts: those
 * that differ, and those that do not. */
static void
compare_sequence (ClvQueue *queue, ClvLkParams params, GPtrArray *frames,
    guint count, guint counts[2])
{
  g_autoptr (Tracking) tracking =
      start_anywhere (queue, params, frames->pdata[0], count, 0);
  g_autoptr (GPtrArray) pyramids =
      g_ptr_array_new_with_free_func ((GDestroyNotify) reference_pyramid_free);
  g_autofree ReferenceTrack *expected = g_new0 (ReferenceTrack, count);
  g_autofree gboolean *parted = g_new0 (gboolean, count);

  g_ptr_array_add (pyramids, reference_pyramid_new (frames->pdata[0]));
  for (guint f = 1; f < frames->len; f++) {
    g_ptr_array_add (pyramids, reference_pyramid_new (frames->pdata[f]));
    tracking_step (tracking, frames->pdata[f], FALSE);
    assert_finite (tracking);
    for (guint i = 0; i < tracking->count; i++) {
      const ClvTrack *track = &tracking->tracks[i];
      guint64 index = track->id - CLV_LK_FIRST_ADDED_ID;
      ReferenceTrack *t = &expected[index];

      if (parted[index])
        continue;
      t->x = track->prev_x;
      t->y = track->prev_y;
      parted[index] = !is_like (track,
          reference_lk (
              &params, pyramids->pdata[f - 1], pyramids->pdata[f], t));
      counts[!parted[index]]++;
      t->dx = track->x - t->x;
      t->dy = track->y - t->y;
    }
  }
}

/* Anchors, deformations and predictions. The view turns and grows, slowly or
 * fast, and then shrinks again; on the way it stands still, and it jumps. */
static void
test_reference_sequence (ClvQueue *queue)
{
  static const int times[] = { 0, 1, 2, 3, 3, 3, 4, 5, 6, 8, 6, 4, 2, 0, -2,
    -4 };
  g_autofree Texture *texture = usual_texture (0);
  guint counts[2] = { 0 };

  for (int i = 0; i < (test_quick () ? 1 : 6); i++) {
    g_autoptr (GPtrArray) frames =
        g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
    ClvLkParams params = i < 2 && !test_quick ()
        ? defaults (CLV_LK_ROBUST)
        : random_params (CLV_LK_ROBUST);
    double rate = i % 2 ? 0.02 : 0.07;

    for (guint f = 0; f < (test_quick () ? 3 : G_N_ELEMENTS (times)); f++) {
      View view = { 1.3 * times[f], 0, rate * times[f], rate * times[f] };
      Picture *frame = draw (
          texture, test_quick () ? 40 : 120, test_quick () ? 32 : 96, view);

      scene_expose (frame, 1, 2);
      g_ptr_array_add (frames, frame);
    }
    compare_sequence (queue, params, frames,
        test_quick () ? 2
            : i < 2   ? 30
                      : 8,
        counts);
  }
  g_test_message ("%u steps differ, and %u do not", counts[0], counts[1]);
  g_assert_cmpuint (counts[1], >, test_quick () ? 1 : 300);
  g_assert_cmpuint (counts[0], <=, counts[1] / 50);
}

/* Pictures smaller than the window, and the ends of every range. */
static void
test_extremes (ClvQueue *queue)
{
  static const int sides[] = { 1, 2, 5, 70 };

  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    for (int i = 0; i < (test_quick () ? 1 : 16); i++) {
      int width = sides[i % 4], height = sides[i / 4];
      g_autoptr (Picture) first = picture_new_random ("GRAY8", width, height);
      g_autoptr (Picture) second = picture_new_random ("GRAY8", width, height);
      ClvLkParams params = { method,
        i % 3 == 1 ? CLV_LK_MIN_WINDOW : CLV_LK_MAX_WINDOW,
        CLV_PYRAMID_MAX_LEVELS, CLV_LK_MAX_ITERATIONS, .fb_threshold = 100 };
      g_autoptr (Tracking) tracking =
          start_anywhere (queue, params, first, 3, 0);

      tracking_step (tracking, second, FALSE);
      g_assert_cmpuint (tracking->count, ==, 3);
      assert_finite (tracking);
    }
  }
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
  test_add_variants ("/lk/pyramid", test_pyramid);
  test_add_variants ("/lk/reference-random", test_reference_random);
  test_add_variants ("/lk/reference-sequence", test_reference_sequence);
  test_add_variants ("/lk/extremes", test_extremes);
  if (!test_quick ()) {
    test_add_variants ("/lk/reference-noise", test_reference_noise);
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
