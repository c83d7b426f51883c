/* SPDX-License-Identifier: MIT */
/* What the motion detector must find and ignore, on rendered scenes. Lengths
 * are in 320ths of the picture's width, and times in seconds. */
#include "cl/detect/detector.h"
#include "tests/support/scene.h"
#include "tests/support/support.h"

#include <math.h>

#define TEXTURE_SIZE 512
#define N_NOISES 65536
/* What changes in a scene does so at this time. */
#define CHANGE 2.5

typedef struct
{
  double from, to;
} Period;

/* It stands at @x before and after the period in which it moves to the right.
 * It is there from @appears on. */
typedef struct
{
  double appears, x, y, width, height, speed;
  Period moves;
} Actor;

typedef struct
{
  const char *name;
  Actor actor;
  /* When nothing may be reported, and when the actor alone must be. The scene
   * ends with the later of the two. */
  Period quiet, found;
  /* The deviation of the sensor's noise, and the share of the light that is
   * missing before and after the change. */
  double noise, dimmed, dimmed_later;
  /* How far the leaves in the upper half sway. */
  double wind;
  /* How far the camera shakes, how fast it pans, and how fast it zooms. */
  double shake, pan, zoom;
  /* Whether the picture is grey before and after the change, and whether what
   * was bright then need not be. */
  gboolean grey, grey_later, is_infrared;
  gboolean has_key_frames, cuts, is_plain;
} Scene;

/* Most scenes end with a walker, to show that the detector has not gone blind.
 */
#define WALKER \
  { 5.5, 60, 150, 20, 56, 40, { 5.5, 7 } }, { 0, 5.45 }, \
  { \
    6, 7 \
  }

static const Scene scenes[] = {
  { "leaves", WALKER, .noise = 1, .wind = 4 },
  { "night", WALKER, .noise = 9, .dimmed = 0.6, .dimmed_later = 0.6 },
  { "darker", WALKER, .noise = 1, .dimmed_later = 0.5 },
  { "brighter", WALKER, .noise = 1, .dimmed = 0.4, .dimmed_later = -0.4 },
  { "infrared", WALKER, .noise = 2, .grey_later = TRUE, .is_infrared = TRUE },
  { "dusk", WALKER, .noise = 1, .grey_later = TRUE, .dimmed_later = -0.2 },
  { "dawn", WALKER, .noise = 1, .grey = TRUE, .dimmed_later = 0.2 },
  { "key-frames", WALKER, .has_key_frames = TRUE },
  { "cut", WALKER, .noise = 1, .cuts = TRUE },
  { "shake", WALKER, .noise = 1, .shake = 6 },
  { "pan", WALKER, .noise = 1, .pan = 20, .zoom = 0.02 },
  { "from-the-start", { 0, 20, 150, 20, 56, 50, { 0, 3 } }, .found = { 2, 3 },
      .noise = 1 },
  { "plain-wall", { 1.25, 20, 100, 70, 70, 50, { 1, 3 } }, { 0, 1.2 }, { 2, 3 },
      .is_plain = TRUE },
  { "parks", { 1.25, 20, 150, 80, 40, 60, { 1, 3 } }, { 7, 9 }, { 1.5, 3 },
      .noise = 1 },
  { "drives-off", { 0, 20, 150, 80, 40, 35, { 2, 8 } }, { 0, 1.95 }, { 7.4, 8 },
      .noise = 1 },
  { "slow-walker", { 1.25, 100, 150, 20, 56, 2, { 1, 12 } }, { 0, 1.2 },
      { 1.5, 12 }, .noise = 1 },
};

typedef struct
{
  const Scene *scene;
  int rate, width;
  gboolean follows_camera;
} Case;

static Texture *coarse, *fine;
static float noises[N_NOISES];

/* From -1 to 1. */
static double
look_up (const Texture *texture, double x, double y)
{
  x += 4 * TEXTURE_SIZE;
  y += 4 * TEXTURE_SIZE;

  int left = (int) x % TEXTURE_SIZE, right = (left + 1) % TEXTURE_SIZE;
  const float *top = texture->values + (int) y % TEXTURE_SIZE * TEXTURE_SIZE;
  const float *bottom =
      texture->values + ((int) y + 1) % TEXTURE_SIZE * TEXTURE_SIZE;
  double upper = top[left] + (x - (int) x) * (top[right] - top[left]);
  double lower = bottom[left] + (x - (int) x) * (bottom[right] - bottom[left]);

  return (upper + (y - (int) y) * (lower - upper)) / 127.5 - 1;
}

static double
actor_x (const Actor *actor, double t)
{
  return actor->x +
      actor->speed *
      (CLAMP (t, actor->moves.from, actor->moves.to) - actor->moves.from);
}

/* What is the same all over one frame. */
typedef struct
{
  double actor_x, scale, dx, dy, sway_x, sway_y, light;
  gboolean has_actor, is_grey, is_infrared;
  /* A codec's error, which changes with each key frame, or 0. */
  int key_frame;
} Moment;

static Moment
find_moment (const Scene *scene, double t)
{
  gboolean later = t >= CHANGE;
  double gust = scene->wind * (1 + 0.4 * sin (1.3 * t));

  return (Moment){ actor_x (&scene->actor, t), 1 + scene->zoom * t,
    scene->pan * t + scene->shake * sin (19 * t) +
        (scene->cuts && later ? 200 : 0),
    scene->shake * sin (27 * t), gust * sin (7 * t), gust * cos (4.4 * t),
    1 - (later ? scene->dimmed_later : scene->dimmed),
    t >= scene->actor.appears, later ? scene->grey_later : scene->grey,
    scene->is_infrared && later,
    scene->has_key_frames ? 1 + (int) (t / 2) : 0 };
}

static void
shade (const Scene *scene, const Moment *now, double x, double y, double yuv[3])
{
  const Actor *actor = &scene->actor;
  double u = x * now->scale + now->dx, v = y * now->scale + now->dy;

  if (now->has_actor && x >= now->actor_x && x < now->actor_x + actor->width &&
      y >= actor->y && y < actor->y + actor->height) {
    yuv[0] = 215 + 70 * look_up (coarse, 2 * (x - now->actor_x), 2 * y);
    yuv[1] = -10;
    yuv[2] = 15;
  } else if (scene->is_plain) {
    yuv[0] = 100;
    yuv[1] = yuv[2] = 0;
  } else {
    double tint = look_up (coarse, v, u);

    if (scene->wind > 0 && y < 110) {
      /* Each bough swings its own way. */
      double dx = 3 * look_up (coarse, u / 5, v / 5) * now->sway_x;

      v += 3 * look_up (coarse, u / 5 + 99, v / 5) * now->sway_y;
      u += dx;
    }

    yuv[0] = 110 + 50 * look_up (fine, u, v) +
        70 * (now->is_infrared ? tint : look_up (coarse, u, v));
    yuv[1] = 25 * tint + 8;
    /* With a red sign. */
    yuv[2] = fabs (u - 240) < 20 && fabs (v - 130) < 15 ? 70 : -20 * tint - 6;
  }
  if (now->key_frame)
    yuv[0] +=
        5 * noises[(int) x / 4 + (int) y / 4 * 80 + 5000 * now->key_frame];
}

static void
render (Picture *picture, const Scene *scene, double t)
{
  Moment now = find_moment (scene, t);
  double unit = 320.0 / picture->frame.width;

  for (int y = 0; y < picture->frame.height; y++) {
    const float *noise = noises + test_random_int (0, N_NOISES / 2);
    guint8 *rows[] = { picture_row (picture, 0, y),
      picture_row (picture, 1, y / 2), picture_row (picture, 2, y / 2) };

    for (int x = 0; x < picture->frame.width; x++) {
      double yuv[3];

      shade (scene, &now, (x + 0.5) * unit, (y + 0.5) * unit, yuv);
      for (int c = 0; c < ((x | y) % 2 ? 1 : 3); c++) {
        double level = c > 0 && now.is_grey ? 128
                                            : now.light * yuv[c] +
                (c > 0 ? 128.5 : 0.5) + scene->noise * *noise++;

        rows[c][c > 0 ? x / 2 : x] = (guint8) CLAMP (level, 0, 255);
      }
    }
  }
}

/* The intersection of an object and the actor, over their union. */
static double
find_overlap (
    const ClvObject *object, ClvGrid grid, const Actor *actor, double t)
{
  double unit = 320.0 / grid.width, x = actor_x (actor, t);
  double width = fmin (object->right * unit, x + actor->width) -
      fmax (object->left * unit, x);
  double height = fmin (object->bottom * unit, actor->y + actor->height) -
      fmax (object->top * unit, actor->y);
  double both = fmax (width, 0) * fmax (height, 0);

  return both /
      (actor->width * actor->height - both +
          (object->right - object->left) * (object->bottom - object->top) *
              unit * unit);
}

static gboolean
is_within (Period period, double t)
{
  return t >= period.from && t < period.to;
}

static void
test_scene (gconstpointer data)
{
  const Case *test = data;
  const Scene *scene = test->scene;
  g_autoptr (ClvQueue) queue = clv_queue_new (test_device (), FALSE, NULL);
  g_autoptr (ClvDetector) detector = clv_detector_new (queue);
  g_autoptr (Picture) picture =
      picture_new ("I420", test->width, test->width * 3 / 4);
  ClvGrid grid = clv_detector_grid (test->width, picture->frame.height);
  ClvDetectorParams params = CLV_DETECTOR_PARAMS_DEFAULT;
  double end = fmax (scene->quiet.to, scene->found.to);
  ClvArray mask = { NULL };

  params.follows_camera = test->follows_camera;
  clv_array_ensure (queue, &mask, (gsize) grid.width * grid.height);
  for (int i = 0; i < end * test->rate && !g_test_failed (); i++) {
    double t = (double) i / test->rate;
    int count;

    render (picture, scene, t);
    clv_detector_run (detector, &params, picture_upload (picture, queue),
        1.0 / test->rate, &mask);

    const ClvObject *objects = clv_detector_read (detector, &count);
    double overlap = count ? find_overlap (objects, grid, &scene->actor, t) : 0;

    if ((is_within (scene->quiet, t) && count > 0) ||
        (is_within (scene->found, t) && (count != 1 || overlap < 0.6))) {
      g_test_message ("At %.2f s there are %d objects, and the first overlaps "
                      "the actor by %.2f",
          t, count, overlap);
      g_test_fail ();
    }
  }
  test_finish (queue);
  clv_array_clear (queue, &mask);
  g_assert_cmpuint (queue->allocated, <=,
      clv_detector_footprint (&params, &picture->frame).total);
}

static void
add_case (Case test)
{
  g_autofree char *path = g_strdup_printf ("/detect-scenes/%s/%d-fps/%d-wide",
      test.scene->name, test.rate, test.width);
  Case *copy = g_new (Case, 1);

  *copy = test;
  g_test_add_data_func_full (path, copy, test_scene, g_free);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_set_nonfatal_assertions ();
  coarse = texture_new (TEXTURE_SIZE, TEXTURE_SIZE, 6, test_seed ());
  fine = texture_new (TEXTURE_SIZE, TEXTURE_SIZE, 1.2, test_seed () + 1);
  for (int i = 0; i < N_NOISES; i++) {
    for (int k = 0; k < 3; k++)
      noises[i] += (float) test_random_double (-1, 1);
  }

  /* An emulator has no time for seconds of video. */
  for (guint i = 0; i < G_N_ELEMENTS (scenes) && !test_quick (); i++) {
    const Scene *scene = &scenes[i];
    gboolean is_fixed = scene->shake == 0 && scene->pan == 0;

    add_case ((Case){ scene, 5, 480, TRUE });
    add_case ((Case){ scene, 30, 192, !is_fixed });
    if (test_soaking ()) {
      add_case ((Case){ scene, 5, 192, !is_fixed });
      add_case ((Case){ scene, 30, 480, TRUE });
    }
  }
  return g_test_run ();
}
