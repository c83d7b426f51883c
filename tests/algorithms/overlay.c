/* SPDX-License-Identifier: MIT */
#include "cl/overlay/overlay.h"
#include "tests/support/picture.h"
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

#define WIDTH 64
#define HEIGHT 48
#define BACKGROUND 40

/* An overlay, and what it is to draw next. */
typedef struct
{
  ClvQueue *queue;
  ClvOverlay *overlay;
  ClvOverlayParams params;
  ClvOverlayInput input;
  ClvArray keypoints, tracks, vectors;
  ClvPlane flow;
} Fixture;

static Fixture *
fixture_new (ClvQueue *queue)
{
  Fixture *fixture = g_new (Fixture, 1);

  *fixture = (Fixture){ queue, clv_overlay_new (queue),
    { .mark_size = 2,
        .trail_length = 4,
        .flow_range = 4,
        .flow_opacity = 1,
        .matrix = { 0.299, 0.114, TRUE } },
    { .keypoints_transform = CLV_SCALING_IDENTITY,
        .tracks_transform = CLV_SCALING_IDENTITY,
        .flow_transform = CLV_SCALING_IDENTITY } };
  return fixture;
}

static void
fixture_free (Fixture *fixture)
{
  clv_overlay_free (fixture->overlay);
  clv_array_clear (fixture->queue, &fixture->keypoints);
  clv_array_clear (fixture->queue, &fixture->tracks);
  clv_array_clear (fixture->queue, &fixture->vectors);
  g_free (fixture);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Fixture, fixture_free)

/* The list has room for more records, which would show at (0, 0) if drawn. */
static const ClvArray *
upload_list (Fixture *fixture, ClvArray *array, gconstpointer records,
    int count, gsize size)
{
  gsize total = clv_list_size (count + test_random_int (0, 40), size);
  g_autofree ClvListHeader *list = g_malloc0 (total);

  list->count = count;
  memcpy (list + 1, records, count * size);
  clv_array_upload (fixture->queue, array, list, total);
  return array;
}

static void
set_keypoints (Fixture *fixture, const ClvKeypoint *keypoints, int count)
{
  fixture->input.keypoints = upload_list (
      fixture, &fixture->keypoints, keypoints, count, sizeof *keypoints);
}

static void
set_tracks (Fixture *fixture, const ClvTrack *tracks, int count)
{
  fixture->input.tracks =
      upload_list (fixture, &fixture->tracks, tracks, count, sizeof *tracks);
}

/* The vector at (x, y) of the grid is (@dx + @spread x, @dy + @spread y). The
 * last ones repeat up to a multiple of @block. */
static void
set_padded_flow (Fixture *fixture, int columns, int rows, int block, float dx,
    float dy, float spread)
{
  int width = clv_round_up (columns, block),
      height = clv_round_up (rows, block);
  g_autofree float *vectors = g_new (float, 2 * width * height);

  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      vectors[2 * (y * width + x)] = dx + spread * MIN (x, columns - 1);
      vectors[2 * (y * width + x) + 1] = dy + spread * MIN (y, rows - 1);
    }
  }
  clv_array_upload (fixture->queue, &fixture->vectors, vectors,
      (gsize) width * height * CLV_FLOW_PIXEL_SIZE);
  fixture->flow = (ClvPlane){ fixture->vectors.mem, 0,
    width * CLV_FLOW_PIXEL_SIZE, width, height, CLV_FLOW_PIXEL_SIZE };
  fixture->input.flow = &fixture->flow;
  fixture->input.flow_frame_width = width;
  fixture->input.flow_frame_height = height;
}

static void
set_flow (
    Fixture *fixture, int width, int height, float dx, float dy, float spread)
{
  set_padded_flow (fixture, width, height, 1, dx, dy, spread);
}

static Picture *
draw_on (Fixture *fixture, Picture *in)
{
  Picture *out = picture_new_random (
      in->frame.format->name, in->frame.width, in->frame.height);

  clv_overlay_run (fixture->overlay, &fixture->params, &fixture->input,
      picture_upload (in, fixture->queue),
      picture_upload (out, fixture->queue));
  g_assert_no_error (fixture->queue->error);
  picture_download (out, fixture->queue);
  return out;
}

static Picture *
draw_flat (
    Fixture *fixture, const char *format, int width, int height, int level)
{
  g_autoptr (Picture) in = picture_new (format, width, height);

  memset (in->data, level, in->size);
  return draw_on (fixture, in);
}

static Picture *
draw (Fixture *fixture)
{
  return draw_flat (fixture, "GRAY8", WIDTH, HEIGHT, BACKGROUND);
}

static gboolean
is_lit (const Picture *picture, int x, int y)
{
  return picture_get (picture, 0, x, y) > BACKGROUND + 10;
}

static int
count_changed (const Picture *picture)
{
  int count = 0;

  for (int y = 0; y < picture->frame.height; y++) {
    for (int x = 0; x < picture->frame.width; x++)
      count += picture_get (picture, 0, x, y) != BACKGROUND;
  }
  return count;
}

/* Of what is brighter than the background. */
static void
assert_centroid (const Picture *picture, double x, double y)
{
  double total = 0, sum_x = 0, sum_y = 0;

  for (int j = 0; j < picture->frame.height; j++) {
    for (int i = 0; i < picture->frame.width; i++) {
      int light = picture_get (picture, 0, i, j) - BACKGROUND;

      light = MAX (light, 0);
      total += light;
      sum_x += light * i;
      sum_y += light * j;
    }
  }
  g_assert_cmpfloat_with_epsilon (sum_x / total, x, 0.08);
  g_assert_cmpfloat_with_epsilon (sum_y / total, y, 0.08);
}

static ClvTrack
moved (guint64 id, guint age, float x, float y, float dx, float dy)
{
  return (ClvTrack){ id, x, y, x - dx, y - dy, age, 0,
    age == 0 ? CLV_TRACK_NEW : CLV_TRACK_TRACKED };
}

/* Marks that overlap each other and the edges, over flow in all directions. */
static void
set_crowd (Fixture *fixture, int width, int height, int count)
{
  g_autofree ClvKeypoint *keypoints = g_new0 (ClvKeypoint, count);
  g_autofree ClvTrack *tracks = g_new (ClvTrack, count);

  for (int i = 0; i < count; i++) {
    keypoints[i].x = test_random_double (-3, width + 3);
    keypoints[i].y = test_random_double (-3, height + 3);
    double x = test_random_double (-3, width + 3);
    double y = test_random_double (-3, height + 3);
    double dx = test_random_double (-9, 9), dy = test_random_double (-9, 9);
    tracks[i] = moved (i, 1, x, y, dx, dy);
  }
  set_keypoints (fixture, keypoints, count);
  set_tracks (fixture, tracks, count);
  set_padded_flow (
      fixture, width, height, 2, -0.1F * width, -0.1F * height, 0.2F);
}

/* Component @c of an RGB colour from 0 to 1, as a level. */
static double
convert (
    const Fixture *fixture, ClvColorModel model, int c, const double rgb[3])
{
  gboolean full = fixture->params.matrix.full_range;
  double kr = fixture->params.matrix.kr, kb = fixture->params.matrix.kb;
  double y = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];

  if (model == CLV_MODEL_RGB)
    return full ? 255 * rgb[c] : 16 + 219 * rgb[c];
  if (c == 0)
    return full ? 255 * y : 16 + 219 * y;
  return 128 +
      (full ? 127.5 : 112) *
      (c == 1 ? (rgb[2] - y) / (1 - kb) : (rgb[0] - y) / (1 - kr));
}

/* What a @sample becomes, given the same drawing in RGB on black and on white,
 * which between them tell its colour and its opacity. */
static double
expected_sample (const Fixture *fixture, const Picture *in,
    const Picture *black, const Picture *white, int c, int x, int y)
{
  const ClvComponent *component = &in->frame.format->components[c];
  int count = 1 << (component->shift_x + component->shift_y);
  double rgb[3] = { 0 }, none[3] = { 0 }, through = 0;

  for (int i = 0; i < count; i++) {
    int px = (x << component->shift_x) + i % 2;
    int py = (y << component->shift_y) + i / 2;

    /* Beyond the edge, flow repeats. */
    px = MIN (px, black->frame.width - 1);
    py = MIN (py, black->frame.height - 1);
    for (int k = 0; k < 3; k++) {
      rgb[k] += picture_get (black, k, px, py) / 255.0 / count;
      through +=
          (picture_get (white, k, px, py) - picture_get (black, k, px, py)) /
          765.0 / count;
    }
  }
  return convert (fixture, in->frame.format->model, c, rgb) +
      through *
      (picture_get (in, c, x, y) -
          convert (fixture, in->frame.format->model, c, none));
}

/* A chroma sample at an odd edge also stands for pixels beyond the frame, where
 * marks go on. So they are compared with a drawing on whole blocks. */
static void
check_format (Fixture *fixture, const ClvFormat *format, int width, int height)
{
  int block = fixture->input.tracks ? 2 : 1;
  int whole_width = clv_round_up (width, block);
  int whole_height = clv_round_up (height, block);
  g_autoptr (Picture) in = picture_new_random (format->name, width, height);

  fixture->params.matrix.full_range = TRUE;
  g_autoptr (Picture) black =
      draw_flat (fixture, "RGB", whole_width, whole_height, 0);
  g_autoptr (Picture) white =
      draw_flat (fixture, "RGB", whole_width, whole_height, 255);

  fixture->params.matrix.full_range = test_random_int (0, 1);
  g_autoptr (Picture) out = draw_on (fixture, in);

  g_test_message ("%s %dx%d", format->name, width, height);
  for (int c = 0; c < format->n_components; c++) {
    for (int y = 0; y < picture_rows (in, c); y++) {
      for (int x = 0; x < picture_columns (in, c); x++) {
        double expected = c == 3
            ? picture_get (in, c, x, y)
            : expected_sample (fixture, in, black, white, c, x, y);

        /* Three roundings. */
        g_assert_cmpfloat_with_epsilon (
            picture_get (out, c, x, y), expected, c == 3 ? 0.1 : 1.6);
      }
    }
  }
}

static void
test_formats (ClvQueue *queue)
{
  g_autoptr (Fixture) fixture = fixture_new (queue);

  for (const ClvFormat *format = clv_formats; format->name; format++) {
    for (int i = 0; i < (test_quick () ? 1 : 6) && format->common; i++) {
      int width = i == 5 ? 1 : test_random_int (1, test_quick () ? 20 : 90);
      int height = i == 5 ? 1 : test_random_int (1, test_quick () ? 3 : 40);
      gboolean hd = test_random_int (0, 1);

      fixture->params.flow =
          i % 3 == 1 ? CLV_OVERLAY_FLOW_ARROWS : CLV_OVERLAY_FLOW_COLOR;
      if (i % 3 == 1) {
        /* The arrows' grid is centred, so it would move with whole blocks. */
        width = clv_round_up (width, 2);
        height = clv_round_up (height, 2);
      } else if (i % 3 == 2) {
        width |= 1;
        height |= 1;
      }
      fixture->params.flow_opacity = 0.7F;
      fixture->params.matrix.kr = hd ? 0.2126 : 0.299;
      fixture->params.matrix.kb = hd ? 0.0722 : 0.114;
      set_crowd (fixture, width, height, test_quick () ? 1 : 30);
      check_format (fixture, format, width, height);
      if (!test_quick () && format->components[1].shift_x > 0) {
        fixture->params.flow = CLV_OVERLAY_FLOW_COLOR;
        fixture->input.keypoints = fixture->input.tracks = NULL;
        set_flow (fixture, width, height, -0.1F * width, -0.1F * height, 0.2F);
        check_format (fixture, format, width, height);
      }
    }
  }
}

/* Also after a slightly smaller frame full of marks, of which nothing may stay
 * behind. */
static void
test_nothing_to_draw (ClvQueue *queue)
{
  g_autoptr (Fixture) fixture = fixture_new (queue);

  for (const ClvFormat *format = clv_formats; format->name; format++) {
    if (!format->common || (test_quick () && format->n_planes != 2))
      continue;

    g_autoptr (Picture) in = picture_new_random (format->name, 36, 6);

    set_crowd (fixture, 35, 5, 4);
    picture_free (draw_flat (fixture, format->name, 35, 5, 0));
    set_keypoints (fixture, &(ClvKeypoint){ 0 }, 0);
    set_tracks (fixture, &(ClvTrack){ 0 }, 0);
    set_flow (fixture, 35, 5, 0, 0, 0);
    for (int i = 0; i < 2; i++) {
      g_autoptr (Picture) out = draw_on (fixture, in);

      g_assert_cmpint (picture_max_difference (in, out), ==, 0);
      fixture->input.keypoints = fixture->input.tracks = NULL;
      fixture->input.flow = NULL;
    }
  }
}

/* Anti-aliasing puts a mark's centroid at its position, to a part of a pixel */
static void
test_positions (ClvQueue *queue)
{
  g_autoptr (Fixture) fixture = fixture_new (queue);
  ClvScaling transform = { 0.5F, -2, 10, 50 };

  fixture->input.keypoints_transform = fixture->input.tracks_transform =
      transform;
  for (int i = 0; i < 20; i++) {
    float x = test_random_double (0, 80), y = test_random_double (6, 20);
    ClvTrack track = moved (i, 0, x, y, 0, 0);

    fixture->input.keypoints = fixture->input.tracks = NULL;
    if (i % 2 == 0)
      set_keypoints (fixture, &(ClvKeypoint){ x, y }, 1);
    else
      set_tracks (fixture, &track, 1);

    g_autoptr (Picture) out = draw (fixture);

    assert_centroid (out, 0.5 * x + 10, -2 * y + 50);
    g_assert_cmpint (count_changed (out), <, 120);
  }
}

static void
test_marks_scale (ClvQueue *queue)
{
  g_autoptr (Fixture) fixture = fixture_new (queue);

  set_keypoints (fixture, &(ClvKeypoint){ 100, 100 }, 1);

  g_autoptr (Picture) small =
      draw_flat (fixture, "GRAY8", 854, 480, BACKGROUND);
  g_autoptr (Picture) large =
      draw_flat (fixture, "GRAY8", 1708, 960, BACKGROUND);

  g_assert_cmpfloat_with_epsilon (
      count_changed (large) / (double) count_changed (small), 4, 0.7);
}

/* Frame @age of three tracks that move right along rows 8, 24 and 40, in a new
 * order each time, beside one that has ended. Two ids share their low half. */
static Picture *
draw_race (Fixture *fixture, int age)
{
  static const guint64 ids[] = { 7, G_GUINT64_CONSTANT (1) << 48 | 7, 8 };
  ClvTrack tracks[4];

  for (int i = 0; i < 3; i++)
    tracks[(i + age) % 4] = moved (ids[i], age, 4 + 8 * age, 8 + 16 * i, 8, 0);
  tracks[(3 + age) % 4] = moved (100 + age, 3, 32, 16, 8, 0);
  tracks[(3 + age) % 4].status = CLV_TRACK_MISMATCH;
  set_tracks (fixture, tracks, 4);
  return draw (fixture);
}

/* The trails run from frame @first to frame @last, and nowhere else. */
static void
check_race (Fixture *fixture, int first, int last)
{
  g_autoptr (Picture) out = draw_race (fixture, last);

  for (int x = 0; x < WIDTH; x++) {
    for (int y = 8; y < HEIGHT; y += 16) {
      if (x >= 4 + 8 * first && x <= 4 + 8 * last)
        g_assert_true (is_lit (out, x, y));
      else if (x < 8 * first - 1 || x > 9 + 8 * last)
        g_assert_cmpint (picture_get (out, 0, x, y), ==, BACKGROUND);
      g_assert_cmpint (picture_get (out, 0, x, y - 8), ==, BACKGROUND);
    }
  }
}

static void
test_trails (ClvQueue *queue)
{
  g_autoptr (Fixture) fixture = fixture_new (queue);

  for (int age = 0; age <= 5; age++)
    check_race (fixture, MAX (age - 4, 0), age);
  /* A repeated frame adds nothing. */
  check_race (fixture, 1, 5);

  fixture->params.trail_length = 2;
  check_race (fixture, 4, 6);
  fixture->params.trail_length = CLV_OVERLAY_MAX_TRAIL;
  check_race (fixture, 4, 7);

  /* Ids that start again are other tracks, and dropped frames are bridged. */
  check_race (fixture, 0, 1);
  check_race (fixture, 0, 4);

  /* A track still knows its last step. */
  clv_overlay_reset (fixture->overlay);
  check_race (fixture, 4, 5);

  fixture->params.trail_length = 0;
  check_race (fixture, 6, 6);
}

static void
test_order_does_not_matter (ClvQueue *queue)
{
  int count = test_quick () ? 6 : 3000;
  g_autofree ClvTrack *tracks = g_new (ClvTrack, count);
  g_autoptr (Picture) first = NULL;

  for (int pass = 0; pass < 2; pass++) {
    g_autoptr (Fixture) fixture = fixture_new (queue);

    for (int age = 0; age < 4; age++) {
      for (int i = 0; i < count; i++) {
        int place = pass == 0 ? i : (count - 1 - i + 17 * age) % count;

        tracks[place] = moved (i * G_GUINT64_CONSTANT (0x10001000), age,
            i * 37 % 301 + age * (i % 7 - 3), i * 11 % 199 + 2 * age, i % 7 - 3,
            2);
      }
      set_tracks (fixture, tracks, count);

      g_autoptr (Picture) out = draw_flat (fixture, "NV12",
          test_quick () ? 40 : 300, test_quick () ? 20 : 200, BACKGROUND);

      if (age == 3 && pass == 0)
        first = g_steal_pointer (&out);
      else if (age == 3)
        g_assert_cmpint (picture_max_difference (first, out), ==, 0);
    }
  }
  g_assert_cmpint (count_changed (first), >, 0);
}

/* Ids differ in either word, and the list has one more before and after it.
 * There are more lines than one launch takes. */
static void
test_background_and_lines (ClvQueue *queue)
{
  static const guint64 high = G_GUINT64_CONSTANT (1) << 48;
  const guint64 list[] = { 8, 3, 7, high | 2, high | 9, high | 10 };
  const ClvTrack tracks[] = { moved (7, 1, 8, 8, 0, 0),
    moved (high | 9, 1, 28, 8, 0, 0), moved (8, 1, 48, 8, 0, 0),
    moved (high | 7, 1, 68, 8, 0, 0), moved (high | 10, 1, 88, 8, 0, 0) };
  g_autoptr (Fixture) fixture = fixture_new (queue);
  ClvOverlayLine lines[18];

  for (int i = 0; i < 18; i++)
    lines[i] = (ClvOverlayLine){ { 4 + 6 * i, 20 }, { 4 + 6 * i, 24 },
      { 0, i % 2, 1, 1 } };
  set_tracks (fixture, tracks, 5);
  clv_array_upload (queue, &fixture->vectors, list, sizeof list);
  fixture->input.background = &fixture->vectors;
  fixture->input.background_offset = sizeof list[0];
  fixture->input.n_background = 4;
  fixture->input.lines = lines;
  fixture->input.n_lines = 18;

  g_autoptr (Picture) out = draw_flat (fixture, "RGB", 112, 30, 0);

  for (int i = 0; i < 5; i++)
    g_assert_cmpint (picture_get (out, i < 2 ? 2 : 0, 8 + 20 * i, 8), ==, 255);
  for (int i = 0; i < 18; i++) {
    g_assert_cmpint (picture_get (out, 1, 4 + 6 * i, 22), ==, i % 2 * 255);
    g_assert_cmpint (picture_get (out, 2, 4 + 6 * i, 22), ==, 255);
    g_assert_cmpint (picture_get (out, 2, 7 + 6 * i, 22), ==, 0);
  }
}

/* Baker and others' wheel, as a table of its corners. */
static double
wheel (double dx, double dy, int channel)
{
  static const int steps[] = { 0, 15, 21, 25, 36, 49, 55 };
  static const int colors[][3] = { { 1, 0, 0 }, { 1, 1, 0 }, { 0, 1, 0 },
    { 0, 1, 1 }, { 0, 0, 1 }, { 1, 0, 1 }, { 1, 0, 0 } };
  double at = 55 * fmod (atan2 (dy, dx) / (2 * G_PI) + 1, 1);
  int i = 0;

  while (at > steps[i + 1])
    i++;
  return colors[i][channel] +
      (colors[i + 1][channel] - colors[i][channel]) * (at - steps[i]) /
      (steps[i + 1] - steps[i]);
}

/* A field whose grid is @coarse times coarser than its frame, seen through
 * @transform. */
static void
check_colors (Fixture *fixture, int coarse, ClvScaling transform)
{
  int columns = 40 / coarse, rows = 24 / coarse;

  set_flow (fixture, columns, rows, -5, -3, 0.25F * coarse);
  fixture->input.flow_frame_width = 40;
  fixture->input.flow_frame_height = 24;
  fixture->input.flow_transform = transform;

  g_autoptr (Picture) out = draw_flat (fixture, "RGB", 43, 26, 0);

  for (int i = 0; i < 43 * 26; i++) {
    int x = i % 43, y = i / 43;
    double u = ((x - transform.offset_x) / transform.scale_x + 0.5) / coarse;
    double v = ((y - transform.offset_y) / transform.scale_y + 0.5) / coarse;
    double dx = (CLAMP (u - 0.5, 0, columns - 1) * 0.25 * coarse - 5) *
        transform.scale_x;
    double dy =
        (CLAMP (v - 0.5, 0, rows - 1) * 0.25 * coarse - 3) * transform.scale_y;
    double speed = fmin (hypot (dx, dy) / fixture->params.flow_range, 1);

    if (u < 0 || u > columns || v < 0 || v > rows)
      speed = 0;
    /* A quarter of a degree is 2.5 levels on the wheel's steepest side. */
    for (int c = 0; c < 3; c++)
      g_assert_cmpfloat_with_epsilon (picture_get (out, c, x, y),
          255 * wheel (dx, dy, c) * speed * speed * (3 - 2 * speed), 3);
  }
}

static void
test_flow_colors (ClvQueue *queue)
{
  g_autoptr (Fixture) fixture = fixture_new (queue);

  check_colors (fixture, 1, CLV_SCALING_IDENTITY);
  check_colors (fixture, 4, CLV_SCALING_IDENTITY);
  check_colors (fixture, 1, (ClvScaling){ 0.5F, 0.75F, 9.75F, 3.25F });
  check_colors (fixture, 2, (ClvScaling){ -2, 1, 60, 0 });
}

/* A frame of one cell has one arrow through its middle, with barbs in front. */
static void
test_arrows (ClvQueue *queue)
{
  static const int ways[][2] = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } };
  g_autoptr (Fixture) fixture = fixture_new (queue);

  fixture->params.flow = CLV_OVERLAY_FLOW_ARROWS;
  for (guint i = 0; i < G_N_ELEMENTS (ways); i++) {
    int dx = ways[i][0], dy = ways[i][1];

    set_flow (fixture, 32, 32, 9 * dx, 9 * dy, 0);

    g_autoptr (Picture) out = draw_flat (fixture, "GRAY8", 32, 32, BACKGROUND);

    for (int t = -10; t <= 10; t++)
      g_assert_true (is_lit (out, 16 + t * dx, 16 + t * dy));
    g_assert_true (
        is_lit (out, 16 + 7 * dx + 2 * ABS (dy), 16 + 7 * dy + 2 * ABS (dx)));
    g_assert_false (
        is_lit (out, 16 - 7 * dx + 2 * ABS (dy), 16 - 7 * dy + 2 * ABS (dx)));
  }
}

static void
test_wild_values (ClvQueue *queue)
{
  static const float values[] = { NAN, INFINITY, -3e38F, 5e9F, -7e4F };
  g_autoptr (Fixture) fixture = fixture_new (queue);

  for (guint i = 0; i < G_N_ELEMENTS (values); i++) {
    ClvTrack track = moved (1, i + 1, values[i], 5, 1, 0);

    set_keypoints (fixture, &(ClvKeypoint){ 5, values[i] }, 1);
    set_tracks (fixture, &track, 1);
    set_flow (fixture, 16, 8, values[i % 3], 1, 0);
    fixture->params.flow = i / 3;

    g_autoptr (Picture) out = draw_flat (fixture, "GRAY8", 16, 8, BACKGROUND);

    g_assert_cmpint (count_changed (out), ==, 0);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/overlay/formats", test_formats);
  test_add_variants ("/overlay/nothing-to-draw", test_nothing_to_draw);
  test_add_variants ("/overlay/order", test_order_does_not_matter);
  test_add_variants (
      "/overlay/background-and-lines", test_background_and_lines);
  test_add_variants ("/overlay/flow-colors", test_flow_colors);
  test_add_variants ("/overlay/arrows", test_arrows);
  test_add_variants ("/overlay/wild-values", test_wild_values);
  if (!test_quick ()) {
    test_add_variants ("/overlay/positions", test_positions);
    test_add_variants ("/overlay/marks-scale", test_marks_scale);
    test_add_variants ("/overlay/trails", test_trails);
  }
  return g_test_run ();
}
