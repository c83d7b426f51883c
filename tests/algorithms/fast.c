/* SPDX-License-Identifier: MIT */
#include "tests/reference/fast.h"
#include "tests/support/scene.h"
#include "tests/support/support.h"

#include <string.h>

#define GUARD_BYTE 0xa5
#define GUARD_RECORDS 4

/* Runs @fast, and checks that it wrote nothing after the last keypoint. */
static ClvListHeader *
detect (ClvQueue *queue, ClvFast *fast, const ClvFastParams *params,
    const ClvFrame *frame)
{
  int capacity = clv_fast_capacity (params, frame->width, frame->height);
  gsize size = clv_list_size (capacity + GUARD_RECORDS, sizeof (ClvKeypoint));
  guint8 *guard = memset (g_malloc (size), GUARD_BYTE, size);
  ClvArray array = { 0 };

  clv_array_upload (queue, &array, guard, size);
  clv_fast_run (fast, params, &frame->planes[0], &array);
  g_assert_no_error (queue->error);

  ClvListHeader *list = test_download (queue, &array);
  gsize used = clv_list_size (list->count, sizeof (ClvKeypoint));

  clv_array_clear (queue, &array);
  g_assert_cmpuint (list->count, <=, capacity);
  g_assert_cmpmem ((guint8 *) list + used, size - used, guard, size - used);
  g_free (guard);
  return list;
}

static const ClvKeypoint *
keypoints_of (const ClvListHeader *list)
{
  return (const ClvKeypoint *) (list + 1);
}

/* Compares @runs runs with the reference; returns the count before the cap. */
static guint
check (ClvQueue *queue, ClvFast *fast, const ClvFastParams *params,
    Picture *picture, int runs)
{
  guint total;
  g_autoptr (GArray) expected = reference_fast (picture, params, &total);
  const ClvFrame *frame = picture_upload (picture, queue);

  g_test_message ("%dx%d, threshold %d, suppression %d, cap %d, grid %dx%d",
      frame->width, frame->height, params->threshold,
      params->nonmax_suppression, params->max_keypoints, params->grid_columns,
      params->grid_rows);
  for (int run = 0; run < runs; run++) {
    g_autofree ClvListHeader *list = detect (queue, fast, params, frame);

    g_assert_cmpuint (list->total, ==, total);
    g_assert_cmpuint (list->count, ==, expected->len);
    g_assert_cmpmem (keypoints_of (list), list->count * sizeof (ClvKeypoint),
        expected->data, expected->len * sizeof (ClvKeypoint));
  }
  return total;
}

/* Noise, noise of few levels for ties, black and white for the highest scores,
 * or a smooth texture with empty stretches. */
static Picture *
random_picture (int width, int height)
{
  Picture *picture = picture_new_random ("GRAY8", width, height);
  int kind = test_random_int (0, 3);

  if (kind == 3) {
    g_autofree Texture *texture =
        texture_new (64, 48, 2, test_random_int (0, 1000));

    scene_draw (picture, texture, (View){ 0 });
  }
  for (int y = 0; y < height && (kind == 1 || kind == 2); y++) {
    guint8 *row = picture_row (picture, 0, y);

    for (int x = 0; x < width; x++)
      row[x] = kind == 1 ? row[x] & 0xc0 : (row[x] > 127) * 255;
  }
  return picture;
}

static ClvFastParams
random_params (void)
{
  static const int caps[] = { 1, 10, 100, 2000 };
  static const int grids[] = { 1, 1, 3, 9 };
  int grid = grids[test_random_int (0, 3)];
  ClvFastParams params = { 0 };

  params.threshold = test_random_int (1, test_random_int (0, 3) ? 30 : 254);
  params.nonmax_suppression = test_random_int (0, 1);
  params.max_keypoints = test_random_int (0, caps[test_random_int (0, 3)]);
  params.grid_columns = test_random_int (1, grid);
  params.grid_rows = test_random_int (1, grid);
  return params;
}

static GBytes *
random_rectangles (int width, int height)
{
  ClvRectangle rectangles[4];

  for (guint i = 0; i < G_N_ELEMENTS (rectangles); i++) {
    rectangles[i].x = test_random_int (-10, width + 10);
    rectangles[i].y = test_random_int (-10, height + 10);
    rectangles[i].width = test_random_int (0, width);
    rectangles[i].height = i == 0 ? G_MAXINT : test_random_int (0, height);
  }
  return g_bytes_new (rectangles, test_random_int (0, 4) * sizeof *rectangles);
}

static GBytes *
random_mask (int width, int height)
{
  gsize size = (gsize) width * height;
  guint8 *mask = g_malloc (size);

  for (gsize i = 0; i < size; i++)
    mask[i] = test_random_int (0, 1) << test_random_int (0, 7);
  return g_bytes_new_take (mask, size);
}

/* One object throughout, and two settings on each size, so that anything left
 * from the run before shows. */
static void
test_random (ClvQueue *queue)
{
  g_autoptr (ClvFast) fast = clv_fast_new (queue);
  guint found = 0;

  for (int i = 0; i < (test_quick () ? 1 : 100); i++) {
    int width = test_random_int (7, test_quick () ? 60 : 300);
    int height = test_random_int (7, test_quick () ? 20 : 120);

    for (int j = 0; j < 2; j++) {
      g_autoptr (Picture) picture = random_picture (width, height);
      ClvFastParams params = random_params ();

      params.region = (ClvRegion){ NULL, NULL, width, height };
      if (test_random_int (0, 2) == 0)
        params.region.exclude = random_rectangles (width, height);
      if (test_random_int (0, 2) == 0)
        params.region.mask = random_mask (width, height);
      found += check (queue, fast, &params, picture, 1);
      clv_region_clear (&params.region);
    }
  }
  g_assert_cmpuint (found, >, 0);
}

/* Several bands, and cells that share words, at a size for an emulator. */
static void
test_bands_and_cells (ClvQueue *queue)
{
  g_autoptr (ClvFast) fast = clv_fast_new (queue);
  g_autoptr (Picture) picture = picture_new_random ("GRAY8", 40, 140);
  g_autoptr (GBytes) mask = random_mask (40, 140);
  ClvFastParams params = { 40, FALSE, 200, 3, 1, { NULL, mask, 40, 140 } };

  g_assert_cmpuint (check (queue, fast, &params, picture, 1), >, 200);
}

static void
test_sizes (ClvQueue *queue)
{
  static const int sizes[][2] = { { 1, 1 }, { 7, 7 }, { 38, 8 }, { 6, 40 },
    { 40, 6 }, { 2, 9 }, { 21, 9 }, { 22, 9 }, { 32, 9 }, { 35, 9 }, { 37, 9 },
    { 39, 9 }, { 64, 9 }, { 67, 9 }, { CLV_MAX_SIDE, 9 }, { 9, CLV_MAX_SIDE } };
  g_autoptr (ClvFast) fast = clv_fast_new (queue);

  for (guint i = 0; i < (test_quick () ? 3 : G_N_ELEMENTS (sizes)); i++) {
    g_autoptr (Picture) picture =
        picture_new_random ("GRAY8", sizes[i][0], sizes[i][1]);
    ClvFastParams all = { 1, FALSE, 0, 1, 1 };
    ClvFastParams wide = { 1, TRUE, 600, CLV_FAST_MAX_GRID, 2 };
    ClvFastParams tall = { 1, TRUE, 600, 2, CLV_FAST_MAX_GRID };

    check (queue, fast, &all, picture, 1);
    if (!test_quick ()) {
      check (queue, fast, &wide, picture, 1);
      check (queue, fast, &tall, picture, 1);
    }
  }
}

/* Dots of @value on black, 8 apart: each is a corner of score @value - 1. */
static void
draw_dots (Picture *picture, int left, int right, int value)
{
  for (int y = 4; y < picture->frame.height; y += 8) {
    for (int x = left + 4; x < right; x += 8)
      picture_set (picture, 0, x, y, value);
  }
}

static void
test_tied_dots (ClvQueue *queue)
{
  g_autoptr (ClvFast) fast = clv_fast_new (queue);
  g_autoptr (Picture) picture = picture_new ("GRAY8", 320, 240);
  ClvFastParams params = { 254, TRUE, 500, 1, 1 };

  draw_dots (picture, 0, 320, 255);

  const ClvFrame *frame = picture_upload (picture, queue);

  for (int run = 0; run < 20; run++) {
    g_autofree ClvListHeader *list = detect (queue, fast, &params, frame);

    g_assert_cmpuint (list->total, ==, 40 * 30);
    g_assert_cmpuint (list->count, ==, 500);
    for (int i = 0; i < 500; i++) {
      int x = 4 + i % 40 * 8, y = 4 + i / 40 * 8;
      ClvKeypoint dot = { x, y, 254 };

      g_assert_cmpmem (&keypoints_of (list)[i], sizeof dot, &dot, sizeof dot);
    }
  }
}

/* Of four cells with a share of 10, the last is empty. */
static void
test_unused_share (ClvQueue *queue)
{
  g_autoptr (ClvFast) fast = clv_fast_new (queue);
  g_autoptr (Picture) picture = picture_new ("GRAY8", 160, 48);
  ClvFastParams params = { 20, TRUE, 43, 4, 1 };

  draw_dots (picture, 0, 40, 51);
  draw_dots (picture, 40, 80, 201);
  draw_dots (picture, 80, 120, 101);

  g_autofree ClvListHeader *list =
      detect (queue, fast, &params, picture_upload (picture, queue));

  g_assert_cmpuint (list->total, ==, 90);
  g_assert_cmpuint (list->count, ==, 43);
  for (int i = 0; i < 43; i++)
    g_assert_cmpuint (
        keypoints_of (list)[i].score, ==, i < 23 ? 200 : (i < 33 ? 100 : 50));
}

static void
test_repeatable (ClvQueue *queue)
{
  g_autoptr (ClvFast) fast = clv_fast_new (queue);
  g_autoptr (Picture) picture = picture_new_random ("GRAY8", 1920, 1080);
  ClvFastParams params = { 5, TRUE, 500, 1, 1 };

  g_assert_cmpuint (check (queue, fast, &params, picture, 20), >, 100000);
}

/* More corners than the largest cap, in long runs of ties. */
static void
test_limit (ClvQueue *queue)
{
  g_autoptr (ClvFast) fast = clv_fast_new (queue);
  g_autoptr (Picture) picture = picture_new ("GRAY8", 2048, 1400);
  ClvFastParams params = { 1, FALSE, 0, 1, 1 };

  for (int y = 0; y < 1400; y++) {
    for (int x = 0; x < 2048; x++)
      picture_set (picture, 0, x, y, (x % 4 * 4 + y % 4) * 17);
  }
  g_assert_cmpuint (
      check (queue, fast, &params, picture, 1), >, CLV_FAST_MAX_KEYPOINTS);
  params.grid_columns = 5;
  params.grid_rows = 4;
  check (queue, fast, &params, picture, 1);
}

static void
test_wrong_mask (ClvQueue *queue)
{
  g_autoptr (ClvFast) fast = clv_fast_new (queue);
  g_autoptr (Picture) picture = picture_new_random ("GRAY8", 20, 10);
  g_autoptr (GBytes) mask = random_mask (10, 20);
  ClvFastParams params = CLV_FAST_PARAMS_DEFAULT;

  params.region = (ClvRegion){ NULL, mask, 10, 20 };
  clv_fast_run (fast, &params, &picture_upload (picture, queue)->planes[0],
      &(ClvArray){ 0 });
  g_autoptr (GError) error = g_steal_pointer (&queue->error);
  g_assert_error (error, CLV_ERROR, CLV_ERROR_SETTINGS);
  g_assert_nonnull (strstr (error->message, "10x20, but the frame is 20x10"));

  params.region.mask = NULL;
  check (queue, fast, &params, picture, 1);
}

static void
test_budgets (ClvQueue *queue)
{
  g_autoptr (ClvFast) fast = clv_fast_new (queue);
  g_autoptr (Picture) picture = picture_new ("GRAY8", 640, 480);
  g_autoptr (GBytes) mask = random_mask (640, 480);
  ClvFastParams params = CLV_FAST_PARAMS_DEFAULT;

  params.region = (ClvRegion){ NULL, mask, 640, 480 };
  g_free (detect (queue, fast, &params, picture_upload (picture, queue)));

  ClvFootprint footprint = clv_fast_footprint (&params, 640, 480);

  g_assert_cmpuint (queue->launches, <=, 4);
  g_assert_cmpuint (queue->allocated, <, 2 * 640 * 480);
  g_assert_cmpuint (footprint.total, >=,
      queue->allocated + clv_list_size (5000, sizeof (ClvKeypoint)));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/fast/random", test_random);
  test_add_variants ("/fast/bands-and-cells", test_bands_and_cells);
  test_add_variants ("/fast/sizes", test_sizes);
  test_add_variants ("/fast/wrong-mask", test_wrong_mask);
  if (!test_quick ()) {
    test_add_variants ("/fast/tied-dots", test_tied_dots);
    test_add_variants ("/fast/unused-share", test_unused_share);
    test_add_variants ("/fast/repeatable", test_repeatable);
    test_add_variants ("/fast/limit", test_limit);
    test_add_variants ("/fast/budgets", test_budgets);
  }
  return g_test_run ();
}
