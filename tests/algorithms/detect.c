/* SPDX-License-Identifier: MIT */
/* Each step of the motion detector against its reference. */
#include "cl/detect/detector.h"
#include "cl/detect/follow.h"
#include "tests/reference/detect.h"
#include "tests/support/scene.h"
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

typedef struct
{
  ClvQueue *queue;
  ClvGrid grid;
  ClvProgram *program;
  ClvBackground background;
  ClvFollower follower;
  ClvObjects objects;
  ClvArray mask;
  Texture *texture;
} Rig;

static void
rig_init (Rig *rig, ClvQueue *queue, ClvGrid grid)
{
  *rig = (Rig){ queue, grid, clv_detect_program_new (queue),
    .texture = texture_new (128, 128, 2.5, test_seed ()) };
  clv_background_init (&rig->background, queue, rig->program);
  clv_follower_init (&rig->follower, &rig->background, rig->program);
  clv_objects_init (&rig->objects, queue, rig->program);
  clv_background_start (&rig->background, grid);
  clv_array_ensure (queue, &rig->mask, (gsize) grid.width * grid.height);
}

static void
rig_clear (Rig *rig)
{
  clv_objects_clear (&rig->objects);
  clv_follower_clear (&rig->follower);
  clv_background_clear (&rig->background);
  clv_program_free (rig->program);
  clv_array_clear (rig->queue, &rig->mask);
  g_free (rig->texture);
}

static ClvGrid
random_grid (void)
{
  return test_quick ()
      ? (ClvGrid){ 64, 33 }
      : (ClvGrid){ 32 * test_random_int (1, 10), test_random_int (32, 120) };
}

static ReferenceScene
download (Rig *rig)
{
  const ClvBackground *background = &rig->background;

  return (ReferenceScene){ rig->grid,
    test_download (rig->queue, &background->picture),
    test_download (rig->queue, &background->model),
    test_download (rig->queue, &background->bits) };
}

static void
clear_scene (ReferenceScene *scene)
{
  g_free (scene->picture);
  g_free (scene->model);
  g_free (scene->bits);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ReferenceScene, clear_scene)

/* Shows a noisy texture from (@dx, @dy) on in some light, with a square at
 * @object_x, and checks the smoothing. */
static void
show (Rig *rig, double dx, double dy, double light, int object_x)
{
  ClvGrid grid = rig->grid;
  gsize size = clv_grid_size (grid, 3, 1);
  g_autofree guint8 *small = g_malloc0 (size);
  ReferenceScene want = { grid, g_new0 (float, size) };

  for (int i = 0; i < 3 * grid.width * grid.height; i++) {
    int x = i % grid.width, y = i / grid.width % grid.height;
    int p = i / grid.width / grid.height;
    double level = texture_sample (rig->texture, x + dx + 40 * p, y + dy);

    level = p == 0 ? light * level : 112 + level / 8;
    if (x >= object_x && x < object_x + 14 && y > 8 && y < 26)
      level = p == 0 ? 20 + 9 * (x % 4) : 150 - y;
    level += test_random_double (-3, 3);
    small[CLV_GRID_INDEX (grid, p, x, y)] = (guint8) CLAMP (level, 0, 255);
  }
  clv_array_upload (rig->queue, &rig->background.small, small, size);
  clv_background_smooth (&rig->background);
  reference_smooth (&want, small);

  g_autofree float *got = test_download (rig->queue, &rig->background.picture);
  gsize length = sizeof (float) * 3 * grid.width * grid.height;

  g_assert_cmpmem (
      got + CLV_PADDING, length, want.picture + CLV_PADDING, length);
  clear_scene (&want);
}

/* Rounding may put a few pixels on the other side of a threshold. */
static void
assert_model (Rig *rig, const ReferenceScene *want, int allowed)
{
  g_autofree float *got = test_download (rig->queue, &rig->background.model);
  int wrong = 0;

  for (gsize i = 0; i < clv_model_size (rig->grid) / sizeof (float); i++) {
    if (!(fabsf (got[i] - want->model[i]) <
            0.02 + 0.005 * fabsf (want->model[i])) &&
        wrong++ == 0)
      g_test_message (
          "Float %zu of the model is %g, not %g", i, got[i], want->model[i]);
  }
  g_assert_cmpint (wrong, <=, allowed);
}

static int
count_differences (ClvGrid grid, const guint32 *a, const guint32 *b, int plane)
{
  int count = 0;

  for (int i = CLV_BITS_INDEX (grid, plane, 0);
       i < CLV_BITS_INDEX (grid, plane + 1, 0); i++)
    count += __builtin_popcount (a[i] ^ b[i]);
  return count;
}

/* Returns how many pixels move. */
static int
check_step (Rig *rig, const ClvBackgroundParams *params)
{
  ClvBackground *background = &rig->background;
  ClvGrid grid = rig->grid;
  g_auto (ReferenceScene) want = download (rig);
  g_autofree gpointer comparison = reference_compare (&want, params);
  int moving = 0;

  clv_background_compare (background, params);
  clv_objects_run (
      &rig->objects, &(ClvObjectsParams){ 0 }, grid, &background->bits);
  clv_background_learn (background, params, &rig->mask);

  guint32 *bits = test_download (rig->queue, &background->bits);
  g_autofree guint8 *mask = test_download (rig->queue, &rig->mask);

  for (int plane = 0; plane <= CLV_BITS_SHADED; plane++)
    g_assert_cmpint (count_differences (grid, bits, want.bits, plane), <=, 2);
  g_free (want.bits);
  want.bits = bits;
  reference_learn (&want, params, comparison);
  assert_model (rig, &want, 2);

  for (int i = 0; i < grid.width * grid.height; i++) {
    gboolean moves = reference_bit (
        grid, bits, CLV_BITS_MOVING, i % grid.width, i / grid.width);

    g_assert_cmpint (mask[i], ==, moves ? 255 : 0);
    moving += moves;
  }
  return moving;
}

static void
test_model (ClvQueue *queue)
{
  for (int round = 0; round < (test_quick () ? 1 : 3); round++) {
    int moving = 0;
    Rig rig;

    rig_init (&rig, queue, random_grid ());
    for (int t = 0; t < (test_quick () ? 4 : 16); t++) {
      ClvBackgroundParams params = { test_random_double (0.2, 0.25),
        test_random_double (0.7, 2), t % 3 == 1 };

      /* The object comes, moves and stops, and the light changes meanwhile. */
      show (&rig, 0, 0, t < 5 ? 0.8 : 1, t < 3 ? -20 : 2 * MIN (t, 7));
      if (t == 0)
        clv_follower_start_model (&rig.follower);
      moving += check_step (&rig, &params);
    }
    g_assert_cmpint (moving, >, 50);
    rig_clear (&rig);
  }
}

static void
test_follow (ClvQueue *queue)
{
  ClvBackgroundParams params = { 0.25, 1 };
  Rig rig;

  rig_init (
      &rig, queue, test_quick () ? (ClvGrid){ 64, 40 } : (ClvGrid){ 160, 121 });
  show (&rig, 0, 0, 1, -20);
  clv_follower_start_model (&rig.follower);

  g_auto (ReferenceScene) first = download (&rig);

  reference_follow (&first, NULL, &CLV_TRANSFORM_IDENTITY);
  assert_model (&rig, &first, 0);
  check_step (&rig, &params);

  /* The search makes up what the matrix lacks, in another light too. */
  for (int i = 0; i < (test_quick () ? 1 : 6); i++) {
    double dx = test_random_double (4, 12), dy = test_random_double (-12, 12);

    show (&rig, dx + 3, dy - 2, 0.8, -20);

    ClvPoint shift = clv_follower_search (
        &rig.follower, &(ClvTransform){ { 1, 0, 3, 0, 1, -2, 0, 0, 1 } });

    g_assert_cmpfloat (hypot (shift.x - dx, shift.y - dy), <, 1);
  }

  for (int i = 0; i < (test_quick () ? 1 : 4); i++) {
    ClvTransform matrix = { { test_random_double (0.9, 1.1), 0.03,
        test_random_double (-20, 20), -0.02, test_random_double (0.9, 1.1),
        test_random_double (-20, 20), 1e-4, -2e-4, 1 } };
    g_auto (ReferenceScene) want = download (&rig);
    g_autofree float *old = test_download (queue, &rig.background.model);

    clv_follower_move (&rig.follower, &matrix);
    reference_follow (&want, old, &matrix);
    assert_model (&rig, &want, 3 * CLV_MODEL_PLANES);
    check_step (&rig, &params);
  }
  rig_clear (&rig);
}

/* Scatters boxes of up to @size, some of them frames with a hole. */
static void
scatter (ClvGrid grid, guint32 *bits, int plane, int count, int size)
{
  for (int i = 0; i < count; i++) {
    int width = test_random_int (1, size), height = test_random_int (1, size);
    int left = test_random_int (1 - width, grid.width - 1);
    int top = test_random_int (1 - height, grid.height - 1);
    int wall = test_random_int (1, 8);

    for (int y = MAX (top, 0); y < MIN (top + height, grid.height); y++) {
      for (int x = MAX (left, 0); x < MIN (left + width, grid.width); x++) {
        if (MIN (x - left, left + width - 1 - x) < wall ||
            MIN (y - top, top + height - 1 - y) < wall)
          reference_set_bit (grid, bits, plane, x, y, TRUE);
      }
    }
  }
}

static GBytes *
random_triangles (int count)
{
  ClvVertex vertices[4 * CLV_MAX_ZONES];

  for (int i = 0; i < 4 * count; i++)
    vertices[i] = i % 4 == 3
        ? CLV_POLYGON_END
        : (ClvVertex){ test_random_double (0, 1), test_random_double (0, 1) };
  return count ? g_bytes_new (vertices, sizeof *vertices * 4 * count) : NULL;
}

/* Takes @bits, and returns the number of objects. */
static int
check_objects (Rig *rig, const ClvObjectsParams *params, guint32 *bits)
{
  ClvGrid grid = rig->grid;
  ClvArray *array = &rig->background.bits;
  int n_zones, count;

  clv_array_upload (rig->queue, array, bits, array->size);
  clv_objects_run (&rig->objects, params, grid, array);

  g_autofree guint32 *areas =
      clv_zones_draw (params->zones, params->ignore, grid, &n_zones);
  g_autoptr (GArray) want =
      reference_objects (grid, bits, areas, n_zones, params->min_area);
  g_autofree guint32 *got = test_download (rig->queue, array);
  const ClvObject *objects = clv_objects_read (&rig->objects, &count);

  for (int plane = CLV_BITS_MOVING; plane <= CLV_BITS_STOPPED; plane++)
    g_assert_cmpint (count_differences (grid, got, bits, plane), ==, 0);
  g_assert_cmpint (count, ==, want->len);
  for (int i = 0; i < count; i++) {
    int matches = 0;

    for (int k = 0; k < count; k++)
      matches += !memcmp (
          &objects[k], &g_array_index (want, ClvObject, i), sizeof *objects);
    g_assert_cmpint (matches, ==, 1);
    g_assert_true (i == 0 || objects[i - 1].top <= objects[i].top);
  }
  g_free (bits);
  return count;
}

static void
test_objects (ClvQueue *queue)
{
  int total = 0;

  for (int round = 0; round < (test_quick () ? 3 : 30); round++) {
    g_autoptr (GBytes) zones =
        random_triangles (round % 3 == 2 ? MIN (2 * round, CLV_MAX_ZONES) : 0);
    g_autoptr (GBytes) ignore = random_triangles (round % 4 == 1 ? 2 : 0);
    ClvObjectsParams params = { test_random_int (0, 60), zones, ignore };
    ClvGrid grid = random_grid ();
    guint32 *bits = g_malloc0 (clv_bits_size (grid, CLV_BITS_PLANES));
    int area = grid.width * grid.height;
    Rig rig;

    rig_init (&rig, queue, grid);
    scatter (grid, bits, CLV_BITS_DIFFERS, 1 + area / 2500, 60);
    scatter (grid, bits, CLV_BITS_DIFFERS, area / 300, 1 + round % 12);
    for (int plane = CLV_BITS_STRIKING; plane <= CLV_BITS_SHADED; plane++)
      scatter (grid, bits, plane, area / 150, 16);
    total += check_objects (&rig, &params, bits);
    rig_clear (&rig);
  }
  g_assert_cmpint (total, >, 0);
}

/* The most runs that a row can have, and more objects than usually come back.
 */
static void
test_crowd (ClvQueue *queue)
{
  ClvGrid grid = { test_quick () ? 64 : 320, 72 };
  guint32 *bits = g_malloc0 (clv_bits_size (grid, CLV_BITS_PLANES));
  Rig rig;

  rig_init (&rig, queue, grid);
  for (int i = 0; i < grid.width * grid.height; i++) {
    int x = i % grid.width, y = i / grid.width;

    for (int plane = CLV_BITS_DIFFERS; plane <= CLV_BITS_CHANGING; plane++)
      reference_set_bit (grid, bits, plane, x, y,
          y < 60 ? x % 12 < 6 && y % 12 < 6 : x % 6 == 0);
  }
  g_assert_cmpint (check_objects (&rig, &(ClvObjectsParams){ 0 }, bits), >=,
      5 * (grid.width / 12));
  rig_clear (&rig);
}

static void
test_zones (void)
{
  /* A triangle, and a U whose gap is not inside. */
  const ClvVertex vertices[] = { { 0, 0 }, { 1, 0 }, { 0, 0.5 },
    CLV_POLYGON_END, { 0, 0 }, { 0.25, 0 }, { 0.25, 0.5 }, { 0.75, 0.5 },
    { 0.75, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 }, CLV_POLYGON_END };
  g_autoptr (GBytes) polygons = g_bytes_new (vertices, sizeof vertices);
  ClvGrid grid = { 64, 64 };
  int n_zones;
  g_autofree guint32 *bits =
      clv_zones_draw (polygons, polygons, grid, &n_zones);

  g_assert_cmpint (n_zones, ==, 2);
  for (int i = 0; i < 64 * 64; i++) {
    int x = i % 64, y = i / 64;
    gboolean in_triangle = x + 0.5 + 2 * (y + 0.5) < 64;
    gboolean in_u = x < 16 || x >= 48 || y >= 32;

    g_assert_cmpint (
        reference_bit (grid, bits, 0, x, y), ==, !in_triangle && !in_u);
    g_assert_cmpint (reference_bit (grid, bits, 1, x, y), ==, in_triangle);
    g_assert_cmpint (reference_bit (grid, bits, 2, x, y), ==, in_u);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/detect/model", test_model);
  test_add_variants ("/detect/follow", test_follow);
  test_add_variants ("/detect/objects", test_objects);
  test_add_variants ("/detect/crowd", test_crowd);
  g_test_add_func ("/detect/zones", test_zones);
  return g_test_run ();
}
