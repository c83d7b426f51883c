/* SPDX-License-Identifier: MIT */
/* The pyramids and the searches, against the reference. */
#include "lk-setup.h"

#include "tests/reference/lk.h"
#include "tests/support/support.h"

#include <math.h>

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

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/lk/pyramid", test_pyramid);
  test_add_variants ("/lk/reference-random", test_reference_random);
  test_add_variants ("/lk/reference-sequence", test_reference_sequence);
  test_add_variants ("/lk/extremes", test_extremes);
  if (!test_quick ())
    test_add_variants ("/lk/reference-noise", test_reference_noise);
  return g_test_run ();
}
