/* SPDX-License-Identifier: MIT */
/* The kernels against their reference, and what holds for any picture. */
#include "tvl1-pair.h"

#include "tests/reference/tvl1.h"
#include "tests/support/support.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Mean distance from the reference, in pixels. */
#define TOLERANCE 0.02

static ClvTvl1Plan
plan_for (const ClvTvl1Params *params, const Pair *pair)
{
  ClvTvl1Plan plan;

  clv_tvl1_plan_init (
      &plan, params, pair->first->frame.width, pair->first->frame.height);
  return plan;
}

/* How far the reference moves from @wanted when its rates change by about as
 * much as rounding changes them. That is next to nothing, except on the rare
 * picture whose flow has no stable solution, where no two implementations can
 * be expected to agree more closely. */
static double
sensitivity (ClvTvl1Plan plan, const Pair *pair, const float *wanted, int count)
{
  double most = 0;

  for (int i = 0; i < 16; i++) {
    float *rate = i % 2 ? &plan.lambda : &plan.tau;

    *rate *= 1 + 2 * FLT_EPSILON;
    g_autofree float *other =
        reference_tvl1 (&plan, pair->first, pair->second, NULL);

    most = fmax (most, scene_flow_distance (other, wanted, count));
  }
  return most;
}

static void
check_reference (
    const Picture *field, const ClvTvl1Params *params, const Pair *pair)
{
  ClvTvl1Plan plan = plan_for (params, pair);
  g_autofree float *wanted =
      reference_tvl1 (&plan, pair->first, pair->second, NULL);
  double mean =
      scene_flow_distance (vectors (field), wanted, count_vectors (field));

  if (mean < TOLERANCE)
    return;

  double unstable = sensitivity (plan, pair, wanted, count_vectors (field));

  g_test_message ("%.3f px off, where rounding moves the reference by %.3f",
      mean, unstable);
  g_assert_cmpfloat (mean, <, TOLERANCE + 2 * unstable);
}

static ClvTvl1Params
random_params (int round)
{
  ClvTvl1Params params = CLV_TVL1_PARAMS (round % 4);

  params.tau = test_random_double (0.1, 0.25);
  params.lambda = test_random_double (0.05, 0.3);
  params.theta = test_random_double (0.2, 0.5);
  params.scale_step = test_random_double (0.4, 0.8);
  params.levels = test_quick () ? 2 : test_random_int (0, 4);
  params.warps = test_quick () ? 1 : test_random_int (1, 3);
  params.iterations = test_quick () ? 2 : test_random_int (1, 40);
  params.median = (const int[]){ 3, 5, 0 }[round % 3];
  params.downscale = round % 5 == 4 ? 1 << test_random_int (1, 3) : 1;
  params.confidence = round % 3 == 0;
  return params;
}

/* One object takes them all, so sizes and parameters change under it. */
static void
test_random (ClvQueue *queue)
{
  g_autoptr (ClvTvl1) tvl1 = clv_tvl1_new (queue);

  for (int round = 0; round < (test_quick () ? 2 : 20); round++) {
    ClvTvl1Params params = random_params (round + 2);
    int most = test_quick () ? 20 : 90 * params.downscale;
    View motion = { test_random_double (-1, 1), test_random_double (-1, 1),
      0.01, 0.01 };
    int height = test_random_int (most / 5, most);
    g_auto (Pair) pair =
        pair_new (test_random_int (most / 5, most), height, motion);

    clv_tvl1_reset (tvl1);
    g_assert_null (push (queue, tvl1, &params, pair.first));
    g_autoptr (Picture) field = push (queue, tvl1, &params, pair.second);

    check_reference (field, &params, &pair);
  }
}

/* Tiny pictures, and those that take several tiles of each variant. */
static void
test_sizes (ClvQueue *queue)
{
  static const int sizes[][2] = { { 1, 1 }, { 257, 1 }, { 1, 65 }, { 2, 3 },
    { 35, 3 }, { 33, 32 }, { 531, 83 }, { 16384, 1 }, { 1, 16384 } };

  for (guint i = 0; i < (test_quick () ? 3 : G_N_ELEMENTS (sizes)); i++) {
    g_auto (Pair) pair =
        pair_new (sizes[i][0], sizes[i][1], (View){ 0.4, -0.3 });

    for (int refined = test_quick () && i > 0; refined < 2; refined++) {
      ClvTvl1Params params =
          CLV_TVL1_PARAMS (refined ? CLV_TVL1_BALANCED : CLV_TVL1_CLASSIC);

      params.levels = test_quick () ? 1 : 2;
      params.warps = 1;
      params.iterations = test_quick () ? 1 : 10;
      g_autoptr (Picture) field = flow_of (queue, &params, &pair);

      check_reference (field, &params, &pair);
    }
  }
}

/* Oblong pictures show swapped axes, and other frames between show state that
 * was not cleared. */
static void
test_repeats (ClvQueue *queue)
{
  for (int i = 0; i < 4; i++) {
    ClvTvl1Params params =
        CLV_TVL1_PARAMS (i < 2 ? CLV_TVL1_CLASSIC : CLV_TVL1_BALANCED);
    int width = i % 2 ? 64 : 48, height = i % 2 ? 48 : 64;
    g_auto (Pair) pair = pair_new (width, height, (View){ 3, 2 });
    g_auto (Pair) other = pair_new (width, height, (View){ -4, 1 });
    Picture *frames[] = { pair.first, pair.second, other.first, other.second,
      pair.first, pair.second };
    g_autoptr (GPtrArray) fields =
        g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
    g_autoptr (ClvTvl1) tvl1 = clv_tvl1_new (queue);

    g_assert_null (push (queue, tvl1, &params, frames[0]));
    for (guint j = 1; j < G_N_ELEMENTS (frames); j++)
      g_ptr_array_add (fields, push (queue, tvl1, &params, frames[j]));
    check_reference (fields->pdata[0], &params, &pair);
    g_assert_true (same_bytes (fields->pdata[0], fields->pdata[4]));
  }
}

/* Wherever in a batch the stop falls, it gives the very bytes of a run with
 * that many iterations. */
static void
check_stops (ClvQueue *queue, int width, int height, int iterations)
{
  g_auto (Pair) pair = pair_new (width, height, (View){ 0.8, 0.5 });
  ClvTvl1Params params = CLV_TVL1_PARAMS (CLV_TVL1_CLASSIC);
  int fewest = iterations, most = 0;

  params.levels = params.warps = 1;
  params.iterations = iterations;
  for (int i = 0; i < 12; i += test_quick () ? 11 : 1) {
    ClvTvl1Params exact = params;

    params.epsilon = pow (0.5, i);
    ClvTvl1Plan plan = plan_for (&params, &pair);
    g_free (reference_tvl1 (&plan, pair.first, pair.second, &exact.iterations));
    fewest = MIN (fewest, exact.iterations);
    most = MAX (most, exact.iterations);

    /* Rounding can tip a close call either way. */
    g_autoptr (Picture) stopped = flow_of (queue, &params, &pair);
    gboolean found = FALSE;
    int expected = exact.iterations;

    exact.epsilon = 0;
    for (int j = 0; j < (expected > 8 ? 3 : 1) && !found; j++) {
      exact.iterations = MIN (expected + (j == 2 ? -1 : j), iterations);
      g_autoptr (Picture) counted = flow_of (queue, &exact, &pair);

      found = same_bytes (stopped, counted);
    }
    g_assert_true (found);
  }
  g_assert_cmpint (fewest, ==, 1);
  g_assert_cmpint (most, ==, iterations);
}

/* The least that reaches the mali variant's kernels for large levels. */
static void
check_large_stop (ClvQueue *queue)
{
  g_auto (Pair) pair = pair_new (129, 128, (View){ 0.8, 0.5 });
  ClvTvl1Params params = { CLV_TVL1_FAST, .levels = 1, .warps = 1,
    .iterations = 1, .epsilon = 1, .downscale = 1 };
  g_autoptr (Picture) field = flow_of (queue, &params, &pair);

  check_reference (field, &params, &pair);
}

static void
test_early_stop (ClvQueue *queue)
{
  if (test_quick ()) {
    check_stops (queue, 34, 3, 3);
    if (queue->variant == CLV_VARIANT_MALI)
      check_large_stop (queue);
    return;
  }

  g_auto (Pair) pair = pair_new (70, 50, (View){ 2, -1 });
  ClvTvl1Params params = CLV_TVL1_PARAMS (CLV_TVL1_CLASSIC);

  check_stops (queue, 40, 30, 36);
  check_stops (queue, 259, 67, 20);

  params.epsilon = 0.01;
  g_autoptr (Picture) field = flow_of (queue, &params, &pair);
  g_autoptr (Picture) again = flow_of (queue, &params, &pair);

  check_reference (field, &params, &pair);
  g_assert_true (same_bytes (field, again));
}

static void
test_change_between_frames (ClvQueue *queue)
{
  g_auto (Pair) pair = pair_new (70, 50, (View){ 2, 1 });
  g_autoptr (ClvTvl1) tvl1 = clv_tvl1_new (queue);

  for (int round = 0; round < 10; round++) {
    ClvTvl1Params before = random_params (round + 1),
                  after = random_params (round);
    g_autoptr (Picture) backwards = push (queue, tvl1, &before, pair.first);
    g_autoptr (Picture) field = push (queue, tvl1, &after, pair.second);
    g_autoptr (Picture) wanted = flow_of (queue, &after, &pair);

    g_assert_cmpint (backwards != NULL, ==, round > 0);
    g_assert_true (same_bytes (field, wanted));
  }
}

/* Asking for a confidence changes no vector, and not asking costs no launch. */
static void
test_confidence_is_extra (ClvQueue *queue)
{
  g_auto (Pair) pair = pair_new (260, 24, (View){ 2, 1 });

  for (int preset = CLV_TVL1_FAST; preset < 4; preset += 3) {
    ClvTvl1Params params = CLV_TVL1_PARAMS (preset);

    params.warps = params.iterations = 2;
    guint64 start = queue->launches;
    g_autoptr (Picture) plain = flow_of (queue, &params, &pair);
    guint64 launches = queue->launches - start;

    params.confidence = TRUE;
    g_autoptr (Picture) rated = flow_of (queue, &params, &pair);

    g_assert_cmpuint (queue->launches - start, >, 2 * launches);
    g_assert_cmpmem (vectors (plain), 260 * 24 * CLV_FLOW_PIXEL_SIZE,
        vectors (rated), 260 * 24 * CLV_FLOW_PIXEL_SIZE);
    g_assert_cmpfloat (confidences (rated)[12 * 260 + 130], >, 0.8);
  }
}

/* Noise, cuts and flat frames, at both ends of every range. */
static void
test_extremes (ClvQueue *queue)
{
  g_autoptr (ClvTvl1) tvl1 = clv_tvl1_new (queue);

  for (int i = 0; i < 64; i++) {
    g_autoptr (Picture) frame = picture_new_random ("GRAY8", 27, 21);
    ClvTvl1Params params =
        CLV_TVL1_PARAMS (i & 1 ? CLV_TVL1_CLASSIC : CLV_TVL1_BALANCED);

    if (i % 5 > 1)
      memset (frame->data, i % 5 == 4 ? 255 : 0, frame->size);
    params.tau = i & 2 ? 1 : G_MINFLOAT;
    params.lambda = i & 4 ? 100 : G_MINFLOAT;
    params.theta = i & 8 ? 10 : G_MINFLOAT;
    params.scale_step = i & 16 ? CLV_TVL1_MAX_SCALE_STEP : G_MINFLOAT;
    params.epsilon = i & 32 ? 100 : 0;
    params.warps = 2;
    params.warm_start = params.confidence = TRUE;
    g_autoptr (Picture) field = push (queue, tvl1, &params, frame);

    for (int j = 0; field && j < 2 * count_vectors (field); j++)
      g_assert_true (isfinite (vectors (field)[j]));
    for (int j = 0; field && j < count_vectors (field); j++)
      g_assert_true (
          confidences (field)[j] >= 0 && confidences (field)[j] <= 1);
  }
}

/* Launches and traffic are what decide on a Mali. */
static void
test_budgets (ClvQueue *queue)
{
  ClvTvl1Params params = CLV_TVL1_PARAMS (CLV_TVL1_FAST);
  g_autoptr (Picture) frame = picture_new ("GRAY8", 1280, 720);
  g_autoptr (ClvTvl1) tvl1 = clv_tvl1_new (queue);

  g_assert_null (push (queue, tvl1, &params, frame));
  ClvQueue before = *queue;

  picture_free (push (queue, tvl1, &params, frame));
  g_assert_cmpuint (queue->peak_allocated, ==, before.allocated);
  g_assert_cmpuint (queue->allocated + 1280 * 720 * 8, <=,
      clv_tvl1_footprint (&params, 1280, 720).total);
  if (queue->variant != CLV_VARIANT_MALI)
    return;

  g_test_message ("%d launches, %.0f MB",
      (int) (queue->launches - before.launches),
      (double) (queue->traffic - before.traffic) / 1e6);
  g_assert_cmpuint (queue->launches - before.launches, <=, 50);
  g_assert_cmpuint (queue->traffic - before.traffic, <=, 120000000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/tvl1/random", test_random);
  test_add_variants ("/tvl1/sizes", test_sizes);
  test_add_variants ("/tvl1/early-stop", test_early_stop);
  if (!test_quick ()) {
    test_add_variants ("/tvl1/repeats", test_repeats);
    test_add_variants (
        "/tvl1/change-between-frames", test_change_between_frames);
    test_add_variants ("/tvl1/confidence-is-extra", test_confidence_is_extra);
    test_add_variants ("/tvl1/extremes", test_extremes);
    test_add_variants ("/tvl1/budgets", test_budgets);
  }
  return g_test_run ();
}
