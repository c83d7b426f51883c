/* SPDX-License-Identifier: MIT */
/* Flow against the known motion of rendered scenes. */
#include "tvl1-pair.h"

#include "tests/support/support.h"

#include <math.h>
#include <string.h>

static void
check_error (
    ClvQueue *queue, ClvTvl1Params params, const Pair *pair, double limit)
{
  g_autoptr (Picture) field = flow_of (queue, &params, pair);

  g_assert_cmpfloat (endpoint_error (field, pair), <, limit);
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

/* Multiplies the second picture by a gain that goes from @left to @right across
 * it, with a gamma before that and an offset after it. */
typedef struct
{
  double left, right, gamma, offset;
} Light;

static void
test_light (ClvQueue *queue)
{
  if (skip_scenes (queue))
    return;

  static const Light changes[] = { { 0.75, 0.75, 1, 0 }, { 1.3, 1.3, 1, 0 },
    { 1, 1, 1, 20 }, { 0.2, 0.2, 1, 0 }, { 0.3, 1.3, 1, 0 },
    { 1, 1, 0.45, 0 } };
  g_autofree Texture *texture = landscape_new ();

  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    g_auto (Pair) pair = pair_of (texture, 160, 120, (View){ 4.5, -3, 0.01 });
    Light light = changes[i];

    for (int y = 0; y < 120; y++) {
      guint8 *row = picture_row (pair.second, 0, y);

      for (int x = 0; x < 160; x++) {
        double gain = light.left + (light.right - light.left) * x / 160;
        double grey = 255 * pow (row[x] / 255.0, light.gamma);

        row[x] = MIN (lrint (grey * gain + light.offset), 255);
      }
    }
    for (int preset = CLV_TVL1_FAST; preset <= CLV_TVL1_ACCURATE; preset++)
      check_error (queue, CLV_TVL1_PARAMS (preset), &pair, 0.15);
  }
}

/* A soft texture under sensor noise, still and in motion. */
static void
test_noise (ClvQueue *queue)
{
  if (skip_scenes (queue))
    return;

  g_autofree Texture *texture = texture_new (320, 240, 6, test_seed ());

  for (int moving = 0; moving < 2; moving++) {
    g_auto (Pair) pair =
        pair_of (texture, 320, 240, (View){ 2.25 * moving, -1.4 * moving });

    scene_expose (pair.first, 1, 3);
    scene_expose (pair.second, 1, 3);
    for (int preset = CLV_TVL1_FAST; preset <= CLV_TVL1_ACCURATE; preset++)
      check_error (
          queue, CLV_TVL1_PARAMS (preset), &pair, moving ? 0.15 : 0.08);
  }
}

static void
check_nothing (ClvQueue *queue, ClvTvl1 *tvl1, const ClvTvl1Params *params,
    Picture *picture)
{
  g_autoptr (Picture) field = push (queue, tvl1, params, picture);

  for (int i = 0; i < 3 * count_vectors (field); i++)
    g_assert_cmpfloat (vectors (field)[i], ==, 0);
}

/* Each kind of cut gives zeros without confidence, even from a warm start, and
 * the flow is back on the next frame. */
static void
test_cuts (ClvQueue *queue)
{
  if (skip_scenes (queue))
    return;

  g_auto (Pair) pair = pair_new (160, 120, (View){ 3, 2 });
  g_auto (Pair) other = pair_new (160, 120, (View){ 0 });
  g_autoptr (Picture) black = picture_new ("GRAY8", 160, 120);
  g_autoptr (Picture) dark = picture_new ("GRAY8", 160, 120);

  scene_expose (other.second, 0.02, 0);
  memset (dark->data, 16, dark->size);
  scene_expose (dark, 1, 2);
  for (int preset = CLV_TVL1_FAST; preset <= CLV_TVL1_ACCURATE; preset++) {
    Picture *cuts[] = { black, other.second, black, other.first, dark,
      other.first, pair.first };
    g_autoptr (ClvTvl1) tvl1 = clv_tvl1_new (queue);
    ClvTvl1Params params = CLV_TVL1_PARAMS (preset);

    params.confidence = TRUE;
    params.warm_start = preset == CLV_TVL1_BALANCED;
    g_assert_null (push (queue, tvl1, &params, pair.first));
    picture_free (push (queue, tvl1, &params, pair.second));
    for (guint i = 0; i < G_N_ELEMENTS (cuts); i++)
      check_nothing (queue, tvl1, &params, cuts[i]);
    g_autoptr (Picture) field = push (queue, tvl1, &params, pair.second);

    g_assert_cmpfloat (endpoint_error (field, &pair), <, 0.15);
  }
}

/* Draws a square of @side with its own texture at (@left, @top). */
static void
draw_square (
    Picture *picture, const Texture *texture, int left, int top, int side)
{
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x++)
      picture_set (picture, 0, left + x, top + y,
          (int) texture_sample (texture, x + 170, y + 130));
  }
}

/* The share of the square's pixels whose flow is within 1 px of (@dx, @dy), and
 * their mean @confidence. */
static double
share_right (const Picture *field, int width, int left, int top, int side,
    View motion, double *confidence)
{
  double right = 0;

  *confidence = 0;
  for (int n = 0; n < side * side; n++) {
    int i = (top + n / side) * width + left + n % side;

    right += hypot (vectors (field)[2 * i] - motion.dx,
                 vectors (field)[2 * i + 1] - motion.dy) < 1;
    *confidence += confidences (field)[i] / (side * side);
  }
  return right / (side * side);
}

/* A square that moves further than its own size, over a still background, is
 * found in most of six directions. What it comes to hide has no match, and so
 * no confidence. */
static void
test_small_fast_object (ClvQueue *queue)
{
  if (skip_scenes (queue))
    return;

  g_autofree Texture *background = texture_new (272, 160, 2, 3);
  g_autofree Texture *texture = landscape_new ();
  ClvTvl1Params params = CLV_TVL1_PARAMS (CLV_TVL1_ACCURATE);
  const View still = { 0 };
  double confidence;
  int found = 0;

  params.confidence = TRUE;
  params.warps = 2;
  for (int i = 0; i < 6; i++) {
    g_auto (Pair) pair = pair_of (background, 272, 160, still);
    int x = 70 + i, y = 60 + i;
    int dx = (int) (46 * cos (i + 0.3)), dy = (int) (46 * sin (i + 0.3));

    draw_square (pair.first, texture, x, y, 36);
    draw_square (pair.second, texture, x + dx, y + dy, 36);
    g_autoptr (Picture) field = flow_of (queue, &params, &pair);

    found += share_right (field, 272, x + 6, y + 6, 24, (View){ dx, dy },
                 &confidence) > 0.5;
    share_right (field, 272, x + dx + 8, y + dy + 8, 20, still, &confidence);
    g_assert_cmpfloat (confidence, <, 0.5);
    g_assert_cmpfloat (
        share_right (field, 272, 190, 50, 60, still, &confidence), ==, 1);
    g_assert_cmpfloat (confidence, >, 0.9);
  }
  g_assert_cmpint (found, >=, 4);
}

/* An object before a plain and noisy wall matches in few places, and must not
 * pass for a cut. */
static void
test_plain_wall (ClvQueue *queue)
{
  if (skip_scenes (queue))
    return;

  g_autofree Texture *texture = landscape_new ();
  g_auto (Pair) pair = { picture_new ("GRAY8", 256, 192),
    picture_new ("GRAY8", 256, 192), { 6, 3 } };
  ClvTvl1Params params = CLV_TVL1_PARAMS (CLV_TVL1_BALANCED);
  double confidence;

  for (int i = 0; i < 2; i++) {
    Picture *picture = i ? pair.second : pair.first;

    memset (picture->data, 100, picture->size);
    draw_square (picture, texture, 100 + 6 * i, 80 + 3 * i, 36);
    scene_expose (picture, 1, 3);
  }
  params.confidence = TRUE;
  g_autoptr (Picture) field = flow_of (queue, &params, &pair);

  g_assert_cmpfloat (
      share_right (field, 256, 100, 80, 36, pair.motion, &confidence), >, 0.9);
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

  draw_square (pair.first, texture, corner, corner, side);
  draw_square (pair.second, texture, corner - 4, corner + 3, side);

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

/* A few iterations cannot settle a steady pan at once, but catch up with it. */
static void
check_warm_start (ClvQueue *queue, ClvTvl1Preset preset, double speed)
{
  g_autofree Texture *texture = texture_new (96, 80, 3, 1);
  g_auto (Pair) pair = pair_of (texture, 80, 60, (View){ speed, 0 });
  g_autoptr (Picture) frame = picture_new ("GRAY8", 80, 60);
  g_autoptr (ClvTvl1) tvl1 = clv_tvl1_new (queue);
  ClvTvl1Params params = CLV_TVL1_PARAMS (preset);
  double error = INFINITY;

  params.levels = params.warps = 1;
  params.iterations = 3;
  g_autoptr (Picture) cold = flow_of (queue, &params, &pair);

  params.warm_start = TRUE;
  for (int i = 0; i <= 20; i++) {
    scene_draw (frame, texture, (View){ speed * i, 0 });
    g_autoptr (Picture) field = push (queue, tvl1, &params, frame);

    error = field ? endpoint_error (field, &pair) : error;
  }
  g_assert_cmpfloat (error, <, 0.1);
  g_assert_cmpfloat (error, <, endpoint_error (cold, &pair) / 2);

  clv_tvl1_reset (tvl1);
  g_assert_null (push (queue, tvl1, &params, pair.first));
  g_autoptr (Picture) after_reset = push (queue, tvl1, &params, pair.second);
  g_assert_true (same_bytes (cold, after_reset));
}

static void
test_warm_start (ClvQueue *queue)
{
  check_warm_start (queue, CLV_TVL1_BALANCED, 2.4);
  check_warm_start (queue, CLV_TVL1_CLASSIC, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  if (!test_quick ()) {
    test_add_variants ("/tvl1/motions", test_motions);
    test_add_variants ("/tvl1/pan-over-pattern", test_pan_over_pattern);
    test_add_variants ("/tvl1/light", test_light);
    test_add_variants ("/tvl1/noise", test_noise);
    test_add_variants ("/tvl1/cuts", test_cuts);
    test_add_variants ("/tvl1/small-fast-object", test_small_fast_object);
    test_add_variants ("/tvl1/plain-wall", test_plain_wall);
    test_add_variants ("/tvl1/occlusion", test_occlusion);
    test_add_variants ("/tvl1/downscale", test_downscale);
    test_add_variants ("/tvl1/warm-start", test_warm_start);
  }
  return g_test_run ();
}
