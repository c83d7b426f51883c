/* SPDX-License-Identifier: MIT */
#include "tests/reference/match.h"
#include "tests/support/scene.h"
#include "tests/support/support.h"

#include <math.h>

/* Matching is in integers, so only the last step to floats may differ. */
#define TOLERANCE 1e-4

static void
check_matches (
    ClvQueue *queue, const ClvMatches *matches, const ReferenceMatches *wanted)
{
  g_autofree ClvSurvey *survey = test_download (queue, &matches->survey);
  g_autofree float *shifts = test_download (queue, &matches->shifts);
  ClvSurvey wanted_survey = reference_match_survey (wanted);
  double shift[2];

  g_assert_cmpint (survey->cut, ==, wanted_survey.cut);
  g_assert_cmpfloat_with_epsilon (
      survey->noise, wanted_survey.noise, TOLERANCE);
  for (int y = 0; y < matches->rows; y++) {
    const float *row = shifts + 2 * y * clv_round_up (matches->columns, 8);

    for (int x = 0; x < matches->columns; x++) {
      reference_match_shift (wanted, x, y, shift);
      g_assert_cmpfloat_with_epsilon (row[2 * x], shift[0], TOLERANCE);
      g_assert_cmpfloat_with_epsilon (row[2 * x + 1], shift[1], TOLERANCE);
    }
  }
}

/* Restores and then rates a flow that is @motion give or take a few pixels. */
static void
check_dense (ClvQueue *queue, ClvMatcher *matcher,
    const ReferenceMatches *wanted, int width, int height, View motion)
{
  int n = width * height;
  g_autofree float *values = g_new0 (float, 3 * n);
  g_autofree double *across = g_new (double, n), *down = g_new (double, n);
  ClvArray array = { 0 };

  for (int i = 0; i < n; i++) {
    across[i] = values[2 * i] = (float) (motion.dx + test_random_int (-4, 4));
    down[i] = values[2 * i + 1] = (float) motion.dy;
  }
  clv_array_upload (queue, &array, values, 3 * n * sizeof (float));

  ClvPlane flow = { array.mem, 0, 8 * width, width, height, 8 };
  ClvPlane confidence = { array.mem, 8 * n, 4 * width, width, height, 4 };

  clv_matcher_restore (matcher, &flow);
  clv_matcher_rate (matcher, &flow, &confidence);
  reference_match_restore (wanted, width, height, across, down);

  g_autofree float *got = test_download (queue, &array);
  g_autofree float *rated = reference_match_rate (wanted, width, height, got);

  for (int i = 0; i < n; i++) {
    g_assert_cmpfloat_with_epsilon (got[2 * i], across[i], 10 * TOLERANCE);
    g_assert_cmpfloat_with_epsilon (got[2 * i + 1], down[i], 10 * TOLERANCE);
    g_assert_cmpfloat_with_epsilon (got[2 * n + i], rated[i], 10 * TOLERANCE);
  }
  clv_array_clear (queue, &array);
}

/* A texture that moves, with noise, and in every fourth pair a cut. */
static void
check_pair (
    ClvQueue *queue, ClvMatcher *matcher, int width, int height, int round)
{
  ClvMatchPlan plan = clv_match_plan (width, height, test_random_int (0, 2),
      test_random_int (1, test_quick () ? 1 : 4), test_random_int (0, 40));
  View motion = { test_random_double (-0.1, 0.1) * MIN (width, 200),
    test_random_double (-0.1, 0.1) * MIN (height, 200), 0.03, 0.03 };
  g_autofree Texture *texture =
      texture_new (96, 80, 2, test_random_int (0, 999));
  g_autoptr (Picture) first =
      scene_picture_new ("GRAY8", width, height, texture, (View){ 0 });
  g_autoptr (Picture) second = round % 4 == 3
      ? picture_new_random ("GRAY8", width, height)
      : scene_picture_new ("GRAY8", width, height, texture, motion);

  plan.rated = MAX (plan.finest - round % 2, 0);
  scene_expose (second, 1.5, round % 3 * 4);
  clv_matcher_add_picture (
      matcher, &plan, picture_upload (first, queue)->planes);
  clv_matcher_add_picture (
      matcher, &plan, picture_upload (second, queue)->planes);

  ClvMatches matches = clv_matcher_match (matcher);
  g_autoptr (ReferenceMatches) wanted = reference_match (&plan, first, second);

  check_matches (queue, &matches, wanted);
  check_dense (queue, matcher, wanted, clv_div_up (width, 1 + round % 3),
      clv_div_up (height, 1 + round % 3), motion);
}

/* One object takes them all, so sizes change under it. */
static void
test_random (ClvQueue *queue)
{
  static const int sizes[][2] = { { 270, 9 }, { 1, 1 }, { 3, 17 }, { 8, 8 },
    { 530, 290 }, { 16384, 1 }, { 2, 4001 } };
  g_autoptr (ClvMatcher) matcher = clv_matcher_new (queue);

  for (int i = 0; i < (test_quick () ? 3 : (int) G_N_ELEMENTS (sizes)); i++)
    check_pair (queue, matcher, sizes[i][0], sizes[i][1], i);
  for (int i = 0; i < (test_quick () ? 0 : 8); i++) {
    int width = test_random_int (1, 300);

    check_pair (queue, matcher, width, test_random_int (1, 150), i);
  }
}

/* The estimate finds noise, and does not take fine detail for it. */
static void
test_noise (ClvQueue *queue)
{
  static const double cases[][4] = {
    /* The texture's blur, the noise, and the least and most estimate. */
    { 6, 0, 0, 0.2 },
    { 1.2, 0, 0, 0.2 },
    { 6, 3, 2.3, 3.3 },
    { 6, 8, 7, 9 },
  };
  g_autoptr (ClvMatcher) matcher = clv_matcher_new (queue);
  ClvMatchPlan plan = clv_match_plan (160, 120, 2, 1, 0);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree Texture *texture = texture_new (160, 120, cases[i][0], 1);

    for (int j = 0; j < 2; j++) {
      g_autoptr (Picture) picture =
          scene_picture_new ("GRAY8", 160, 120, texture, (View){ 0 });

      scene_expose (picture, 1, cases[i][1]);
      clv_matcher_add_picture (
          matcher, &plan, picture_upload (picture, queue)->planes);
      test_finish (queue);
    }
    ClvMatches matches = clv_matcher_match (matcher);
    g_autofree ClvSurvey *survey = test_download (queue, &matches.survey);

    g_assert_false (survey->cut);
    g_assert_cmpfloat (survey->noise, >=, cases[i][2]);
    g_assert_cmpfloat (survey->noise, <=, cases[i][3]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/match/random", test_random);
  if (!test_quick ())
    test_add_variants ("/match/noise", test_noise);
  return g_test_run ();
}
