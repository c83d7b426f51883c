/* SPDX-License-Identifier: MIT */
#include "tests/reference/tvl1.h"
#include "tests/support/scene.h"
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

/* Mean distance from the reference, in pixels. */
#define TOLERANCE 0.02

typedef struct
{
  Picture *first, *second;
  View motion;
} Pair;

static void
pair_clear (Pair *pair)
{
  picture_free (pair->first);
  picture_free (pair->second);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_clear)

static Pair
pair_of (const Texture *texture, int width, int height, View motion)
{
  Picture *first =
      scene_picture_new ("GRAY8", width, height, texture, (View){ 0 });

  return (Pair){ first,
    scene_picture_new ("GRAY8", width, height, texture, motion), motion };
}

static Pair
pair_new (int width, int height, View motion)
{
  g_autofree Texture *texture =
      texture_new (96, 80, 2, test_random_int (0, 1 << 30));

  return pair_of (texture, width, height, motion);
}

/* Runs on @picture. Returns its field as a picture of bytes, or NULL. */
static Picture *
push (ClvQueue *queue, ClvTvl1 *tvl1, const ClvTvl1Params *params,
    Picture *picture)
{
  const ClvPlane *luma = picture_upload (picture, queue)->planes;
  ClvPlane field = clv_tvl1_field_shape (params, luma->width, luma->height);
  Picture *out = NULL;

  if (clv_tvl1_has_previous (tvl1, luma->width, luma->height)) {
    /* The first and last rows are guards. */
    out = picture_new ("GRAY8", field.stride, field.height + 2);
    memset (out->data, 0xff, out->size);
    field.mem = picture_upload (out, queue)->planes[0].mem;
    field.offset = field.stride;
  }
  clv_tvl1_run (tvl1, params, luma, out ? &field : NULL);
  g_assert_no_error (queue->error);
  test_finish (queue);
  if (!out)
    return NULL;

  picture_download (out, queue);
  for (int x = 0; x < field.stride; x++)
    g_assert_cmpint (
        picture_get (out, 0, x, 0) & picture_get (out, 0, x, field.height + 1),
        ==, 0xff);
  return out;
}

static const float *
vectors (const Picture *field)
{
  return (const float *) picture_row (field, 0, 1);
}

static int
count_vectors (const Picture *field)
{
  return field->frame.width / (2 * (int) sizeof (float)) *
      (field->frame.height - 2);
}

static Picture *
flow_of (ClvQueue *queue, const ClvTvl1Params *params, const Pair *pair)
{
  g_autoptr (ClvTvl1) tvl1 = clv_tvl1_new (queue);

  g_assert_null (push (queue, tvl1, params, pair->first));
  return push (queue, tvl1, params, pair->second);
}

static gboolean
same_bytes (const Picture *a, const Picture *b)
{
  return a->size == b->size && memcmp (a->data, b->data, a->size) == 0;
}

static ClvTvl1Plan
plan_for (const ClvTvl1Params *params, const Pair *pair)
{
  ClvTvl1Plan plan;

  clv_tvl1_plan_init (
      &plan, params, pair->first->frame.width, pair->first->frame.height);
  return plan;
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

  g_assert_cmpfloat (mean, <, TOLERANCE);
}

/* The mean endpoint error over the points that stay in view. */
static double
endpoint_error (const Picture *field, const Pair *pair)
{
  const ClvFrame *frame = &pair->first->frame;
  int rows = field->frame.height - 2, columns = count_vectors (field) / rows,
      n = 0;
  double sum = 0;

  for (int i = 0; i < rows * columns; i++) {
    div_t cell = div (i, columns);
    double x = (cell.rem + 0.5) * frame->width / columns - 0.5;
    double y = (cell.quot + 0.5) * frame->height / rows - 0.5;
    double to_x = x, to_y = y;

    scene_follow (pair->first, (View){ 0 }, pair->motion, &to_x, &to_y);
    if (to_x >= 0 && to_x <= frame->width - 1 && to_y >= 0 &&
        to_y <= frame->height - 1) {
      sum += hypot (x + vectors (field)[2 * i] - to_x,
          y + vectors (field)[2 * i + 1] - to_y);
      n++;
    }
  }
  return sum / n;
}

static void
check_error (
    ClvQueue *queue, ClvTvl1Params params, const Pair *pair, double limit)
{
  g_autoptr (Picture) field = flow_of (queue, &params, pair);

  g_assert_cmpfloat (endpoint_error (field, pair), <, limit);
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

/* Scenes judge the model, which the variants share, and take long with a
 * variant that is made for the other kind of device. */
static gboolean
skip_scenes (const ClvQueue *queue)
{
  gboolean skip = queue->variant ==
      (queue->device->is_cpu ? CLV_VARIANT_GPU : CLV_VARIANT_CPU);

  if (skip)
    g_test_skip ("slow on this device");
  return skip;
}

/* Detail at every scale, as real pictures have. */
static Texture *
landscape_new (void)
{
  Texture *texture = texture_new (240, 180, 1.5, 1);
  g_autofree Texture *hills = texture_new (30, 30, 1, 2);

  for (int y = 0, i = 0; y < 180; y++) {
    for (int x = 0; x < 240; x++, i++)
      texture->values[i] =
          (texture->values[i] +
              (float) texture_sample (hills, x / 8.0, y / 6.0)) /
          2;
  }
  return texture;
}

static void
test_motions (ClvQueue *queue)
{
  if (skip_scenes (queue))
    return;

  static const View motions[] = { { 3.3, -2.6 }, { .angle = 0.04 },
    { .zoom = 0.05 }, { -16, 0 } };
  static const double limits[] = { 0.15, 0.08, 0.1, 0.1 };
  g_autofree Texture *texture = landscape_new ();

  for (guint i = 0; i < G_N_ELEMENTS (motions); i++) {
    g_auto (Pair) pair = pair_of (texture, 160, 120, motions[i]);

    /* `classic` invents matches for what leaves the picture. */
    for (int preset = 0; preset < (i < 3 ? 4 : 3); preset++)
      check_error (queue, CLV_TVL1_PARAMS (preset), &pair, limits[preset]);
  }

  g_auto (Pair) strip = pair_of (texture, 240, 24, (View){ 24, 0 });

  check_error (queue, CLV_TVL1_PARAMS (CLV_TVL1_BALANCED), &strip, 0.1);
}

/* A wall of windows, which the coarse levels cannot tell apart. */
static void
test_pan_over_pattern (ClvQueue *queue)
{
  if (skip_scenes (queue))
    return;

  g_autofree Texture *texture = landscape_new ();

  for (int y = 0, i = 0; y < 180; y++) {
    for (int x = 0; x < 240; x++, i++)
      texture->values[i] =
          (float) (60 + 0.5 * texture->values[i] + 50 * sin (x * G_PI / 10));
  }

  g_auto (Pair) pair = pair_of (texture, 160, 90, (View){ 15, -5 });

  /* The next window would be 20 pixels off. */
  for (int preset = CLV_TVL1_FAST; preset <= CLV_TVL1_BALANCED; preset++)
    check_error (queue, CLV_TVL1_PARAMS (preset), &pair, 1);
}

static void
test_exposure (ClvQueue *queue)
{
  if (skip_scenes (queue))
    return;

  static const double changes[][2] = { { 0.75, 0 }, { 1.3, 0 }, { 1, 20 } };
  g_autofree Texture *texture = landscape_new ();

  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    g_auto (Pair) pair = pair_of (texture, 160, 120, (View){ 4.5, -3, 0.01 });

    for (int y = 0; y < 120; y++) {
      guint8 *row = picture_row (pair.second, 0, y);

      for (int x = 0; x < 160; x++)
        row[x] = MIN (lrint (row[x] * changes[i][0] + changes[i][1]), 255);
    }
    for (int preset = CLV_TVL1_FAST; preset <= CLV_TVL1_ACCURATE; preset++)
      check_error (queue, CLV_TVL1_PARAMS (preset), &pair, 0.15);
  }
}

/* A square moves by (-4, 3) across a background that moves by (2, 0). */
static void
test_occlusion (ClvQueue *queue)
{
  if (skip_scenes (queue))
    return;

  static const double least_right[] = { 0.9, 0.94, 0.95, 0.93 };
  const int width = 160, height = 120, corner = 40, side = 48;
  g_autofree Texture *texture = landscape_new ();
  g_auto (Pair) pair = pair_of (texture, width, height, (View){ 2, 0 });

  for (int y = corner; y < corner + side; y++) {
    for (int x = corner; x < corner + side; x++) {
      int grey = (int) texture_sample (texture, x + 130, y + 90);

      picture_set (pair.first, 0, x, y, grey);
      picture_set (pair.second, 0, x - 4, y + 3, grey);
    }
  }

  for (int preset = 0; preset < 4; preset++) {
    g_autoptr (Picture) field =
        flow_of (queue, &CLV_TVL1_PARAMS (preset), &pair);
    const float *flow = vectors (field);
    double right = 0;

    for (int i = 0; i < width * height; i++, flow += 2) {
      gboolean inside = (guint) (i % width - corner) < (guint) side &&
          (guint) (i / width - corner) < (guint) side;

      right += hypotf (flow[0] - (inside ? -4 : 2),
                   flow[1] - (inside ? 3 : 0)) < 0.5;
    }
    g_assert_cmpfloat (right / (width * height), >, least_right[preset]);
  }
}

static void
test_downscale (ClvQueue *queue)
{
  g_autofree Texture *texture = landscape_new ();
  g_auto (Pair) pair = pair_of (texture, 235, 177, (View){ 7, -5, 0.01 });
  ClvTvl1Params params = CLV_TVL1_PARAMS (CLV_TVL1_BALANCED);

  for (params.downscale = 2; params.downscale <= 8; params.downscale *= 2)
    check_error (queue, params, &pair, 0.08 * params.downscale);
}

/* One level cannot find a steady pan at once, but catches up with it. */
static void
test_warm_start (ClvQueue *queue)
{
  g_autofree Texture *texture = texture_new (96, 80, 3, 1);
  g_auto (Pair) pair = pair_of (texture, 80, 60, (View){ 3, 0 });
  g_autoptr (Picture) frame = picture_new ("GRAY8", 80, 60);
  g_autoptr (ClvTvl1) tvl1 = clv_tvl1_new (queue);
  ClvTvl1Params params = CLV_TVL1_PARAMS (CLV_TVL1_BALANCED);

  params.levels = params.warps = 1;
  params.iterations = 3;
  g_autoptr (Picture) cold = flow_of (queue, &params, &pair);
  g_assert_cmpfloat (endpoint_error (cold, &pair), >, 1);

  params.warm_start = TRUE;
  for (int i = 0; i <= 20; i++) {
    scene_draw (frame, texture, (View){ 3 * i, 0 });
    g_autoptr (Picture) field = push (queue, tvl1, &params, frame);

    if (i == 20)
      g_assert_cmpfloat (endpoint_error (field, &pair), <, 0.1);
  }

  clv_tvl1_reset (tvl1);
  g_assert_null (push (queue, tvl1, &params, pair.first));
  g_autoptr (Picture) after_reset = push (queue, tvl1, &params, pair.second);
  g_assert_true (same_bytes (cold, after_reset));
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
    params.warm_start = TRUE;
    g_autoptr (Picture) field = push (queue, tvl1, &params, frame);

    for (int j = 0; field && j < 2 * count_vectors (field); j++)
      g_assert_true (isfinite (vectors (field)[j]));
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
  g_assert_cmpuint (queue->launches - before.launches, <=, 100);
  g_assert_cmpuint (queue->traffic - before.traffic, <=, 400000000);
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
    test_add_variants ("/tvl1/motions", test_motions);
    test_add_variants ("/tvl1/pan-over-pattern", test_pan_over_pattern);
    test_add_variants ("/tvl1/exposure", test_exposure);
    test_add_variants ("/tvl1/occlusion", test_occlusion);
    test_add_variants ("/tvl1/downscale", test_downscale);
    test_add_variants ("/tvl1/warm-start", test_warm_start);
    test_add_variants (
        "/tvl1/change-between-frames", test_change_between_frames);
    test_add_variants ("/tvl1/extremes", test_extremes);
    test_add_variants ("/tvl1/budgets", test_budgets);
  }
  return g_test_run ();
}
