/* SPDX-License-Identifier: MIT */
/* The life cycle of tracks: starting, crowding, ending, and hints. */
#include "tests/support/support.h"
#include "tests/support/tracking.h"

#include <math.h>

/* The same as the tracker, one candidate at a time, for a still picture. */
typedef struct
{
  GArray *list;
  guint64 next_id;
} Model;

static gboolean
is_live (const ClvTrack *track)
{
  return track->status <= CLV_TRACK_TRACKED;
}

static gboolean
in_frame (const ClvTrack *track, const ClvPlane *luma)
{
  return track->x >= 0 && track->x <= luma->width - 1 && track->y >= 0 &&
      track->y <= luma->height - 1;
}

static gboolean
is_crowded (const GArray *list, const ClvTrack *track, double distance)
{
  for (guint i = 0; i < list->len; i++) {
    const ClvTrack *other = &g_array_index (list, ClvTrack, i);

    if (is_live (other) &&
        hypotf (other->x - track->x, other->y - track->y) < distance)
      return TRUE;
  }
  return FALSE;
}

static void
model_append (GArray *list, ClvTrack track, double distance)
{
  if (is_live (&track) && is_crowded (list, &track, distance))
    track.status = CLV_TRACK_CROWDED;
  g_array_append_val (list, track);
}

/* Drops the tracks that find no place, and returns the places left. */
static int
model_limit (GArray *list, int places)
{
  for (int added = 1; added >= 0; added--) {
    for (guint i = 0; i < list->len; i++) {
      ClvTrack *track = &g_array_index (list, ClvTrack, i);

      if (is_live (track) && (track->id >= CLV_LK_FIRST_ADDED_ID) == added &&
          places-- <= 0)
        track->status = CLV_TRACK_DROPPED;
    }
  }
  return places;
}

static void
model_step (Model *model, const ClvLkParams *params, const ClvLkInput *input,
    const ClvKeypoint *keypoints, guint n_keypoints)
{
  g_autoptr (GArray) old = model->list;
  GArray *list = model->list = g_array_new (FALSE, FALSE, sizeof (ClvTrack));

  for (guint i = 0; i < old->len; i++) {
    ClvTrack track = g_array_index (old, ClvTrack, i);

    if (!is_live (&track))
      continue;
    track.age++;
    track.status = CLV_TRACK_TRACKED;
    for (guint j = 0; j < input->n_hints; j++) {
      if (input->hints[j].id == track.id)
        track.status = CLV_TRACK_DROPPED;
    }
    model_append (list, track, params->min_distance);
  }
  for (guint i = 0; i < input->n_added; i++) {
    const ClvLkPoint *point = &input->added[i];
    ClvTrack track = { point->id, point->x, point->y };

    if (point->drop || !in_frame (&track, input->luma))
      track.status = point->drop ? CLV_TRACK_DROPPED : CLV_TRACK_LEFT_FRAME;
    model_append (list, track, params->min_distance);
  }

  int places = model_limit (list, params->max_tracks);

  for (guint i = 0; i < n_keypoints && places > 0; i++) {
    ClvTrack track = { model->next_id,
      keypoints[i].x * input->transform.scale_x + input->transform.offset_x,
      keypoints[i].y * input->transform.scale_y + input->transform.offset_y };

    if (in_frame (&track, input->luma) &&
        !is_crowded (list, &track, params->min_distance)) {
      g_array_append_val (list, track);
      model->next_id++;
      places--;
    }
  }
}

static void
check_against_model (const Tracking *tracking, const Model *model)
{
  g_assert_cmpuint (tracking->count, ==, model->list->len);
  for (guint i = 0; i < tracking->count; i++) {
    const ClvTrack *got = &tracking->tracks[i];
    const ClvTrack *expected = &g_array_index (model->list, ClvTrack, i);

    g_assert_cmpuint (got->id, ==, expected->id);
    g_assert_cmpuint (got->status, ==, expected->status);
    g_assert_cmpuint (got->age, ==, expected->age);
    g_assert_cmpfloat (
        hypotf (got->x - expected->x, got->y - expected->y), <, 1e-3);
    g_assert_cmpuint (got->reserved[0] | got->reserved[1], ==, 0);
  }
}

/* Random keypoints, points, drops and limits. Points are whole pixels, and no
 * two are nearly the minimum distance apart, so rounding decides nothing. */
static void
random_step (ClvQueue *queue, Tracking *tracking, Model *model,
    Picture *picture, guint64 *next_added)
{
  int most = test_quick () ? 6 : 700, side = picture->frame.width;
  guint n_keypoints = test_random_int (0, 2 * most);
  gsize size = clv_list_size (n_keypoints, sizeof (ClvKeypoint));
  g_autofree ClvListHeader *header = g_malloc0 (size);
  ClvKeypoint *keypoints = (ClvKeypoint *) (header + 1);
  ClvLkPoint added[300],
      drop = { test_random_int (1, (int) model->next_id), .drop = TRUE };
  ClvLkInput input = tracking_input (tracking, picture, FALSE);
  ClvArray list = { 0 };

  header->count = n_keypoints;
  for (guint i = 0; i < n_keypoints; i++)
    keypoints[i] = (ClvKeypoint){ test_random_int (0, side / 2 + 2),
      test_random_int (0, side / 2) };
  clv_array_upload (queue, &list, header, size);

  input = (ClvLkInput){ input.luma, &list, { 2, 2, -1, 1 }, added,
    test_random_int (0, 1) * test_random_int (0, MIN (most, 300)), &drop, 1 };
  for (guint i = 0; i < input.n_added; i++)
    added[i] =
        (ClvLkPoint){ (*next_added)++, 2 * test_random_int (-1, side / 2) + 1,
          2 * test_random_int (0, side / 2) + 1, test_random_int (0, 9) == 0 };
  tracking->params.max_tracks = test_random_int (1, most);
  tracking->params.min_distance = test_random_int (0, 4) * 2.3;

  tracking_enqueue (tracking, &input);
  tracking_read (tracking);
  model_step (model, &tracking->params, &input, keypoints, n_keypoints);
  check_against_model (tracking, model);
  clv_array_clear (queue, &list);
}

static void
test_selection (ClvQueue *queue)
{
  int side = test_quick () ? 17 : 161;
  g_autoptr (Picture) picture = picture_new_random ("GRAY8", side, side);
  g_autoptr (Tracking) tracking = tracking_new (queue);
  Model model = { g_array_new (FALSE, FALSE, sizeof (ClvTrack)), 1 };
  guint64 next_added = CLV_LK_FIRST_ADDED_ID;

  tracking->params = (ClvLkParams){ CLV_LK_CLASSIC, 7, 1, 1 };
  for (int frame = 0; frame < (test_quick () ? 3 : 30); frame++) {
    if (frame % 10 == 9) {
      clv_lk_reset (tracking->lk);
      g_array_set_size (model.list, 0);
    }
    random_step (queue, tracking, &model, picture, &next_added);
  }
  g_array_unref (model.list);
}

/* Each id is new once, then listed on every frame until it ends. */
static void
check_succession (const Tracking *tracking, const GArray *before,
    const Picture *picture, guint64 *last_id)
{
  const ClvTrack *track = tracking->tracks, *end = track + tracking->count;

  for (guint i = 0; i < before->len; i++) {
    const ClvTrack *was = &g_array_index (before, ClvTrack, i);

    if (!is_live (was))
      continue;
    g_assert_true (track < end && track->id == was->id);
    g_assert_true (track->prev_x == was->x && track->prev_y == was->y);
    g_assert_cmpuint (track->status, !=, CLV_TRACK_NEW);
    g_assert_true (!is_live (track) || in_frame (track, picture->frame.planes));
    track++;
  }
  for (; track < end; track++) {
    g_assert_cmpuint (track->status, ==, CLV_TRACK_NEW);
    g_assert_cmpuint (track->id, ==, ++*last_id);
  }
}

static Tracking *
dense_tracker_new (ClvQueue *queue, ClvLkMethod method)
{
  Tracking *tracking = tracking_new (queue);

  tracking->params.method = method;
  tracking->params.max_tracks = 400;
  tracking->fast_params.threshold = 10;
  return tracking;
}

static void
test_pan_and_cut (ClvQueue *queue)
{
  g_autofree Texture *texture = texture_new (320, 240, 2, test_seed ());
  g_autofree Texture *other = texture_new (320, 240, 2, test_seed () + 1);
  g_autoptr (Picture) picture = picture_new ("GRAY8", 320, 240);

  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    g_autoptr (Tracking) tracking = dense_tracker_new (queue, method);
    guint64 last_id = 0;
    guint left = 0;

    tracking->params.min_distance = 6;
    for (int frame = 0; frame <= 5; frame++) {
      g_autoptr (GArray) before = tracking_snapshot (tracking);

      scene_draw (picture, frame < 5 ? texture : other, (View){ 8 * frame });
      tracking_step (tracking, picture, TRUE);
      check_succession (tracking, before, picture, &last_id);

      guint tracked = tracking_count (tracking, CLV_TRACK_TRACKED);

      g_assert_cmpuint (
          tracked + tracking_count (tracking, CLV_TRACK_NEW), ==, 400);
      if (frame == 5)
        g_assert_cmpuint (tracked, <, 400 / 20);
      else if (frame > 0)
        g_assert_cmpuint (tracked, >, 350);
      left += frame < 5 ? tracking_count (tracking, CLV_TRACK_LEFT_FRAME) : 0;
    }
    g_assert_cmpuint (left, >, 5);
  }
}

static void
test_black_frames (ClvQueue *queue)
{
  static const gboolean lit[] = { FALSE, FALSE, TRUE, TRUE, FALSE, TRUE };
  g_autofree Texture *texture = texture_new (320, 240, 2, test_seed ());
  g_autoptr (Picture) picture = picture_new ("GRAY8", 320, 240);
  g_autoptr (Picture) black = picture_new ("GRAY8", 320, 240);

  scene_draw (picture, texture, (View){ 0 });
  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    g_autoptr (Tracking) tracking = dense_tracker_new (queue, method);

    for (guint i = 0; i < G_N_ELEMENTS (lit); i++) {
      tracking_step (tracking, lit[i] ? picture : black, TRUE);
      g_assert_cmpuint (
          tracking_count (tracking, CLV_TRACK_NEW) > 150, ==, i == 2 || i == 5);
      g_assert_cmpuint (
          tracking_count (tracking, CLV_TRACK_TRACKED) > 0, ==, i == 3);
    }
  }
}

/* One level reaches a few pixels, so only an estimate finds these motions. */
static void
test_estimates (ClvQueue *queue)
{
  static const float homography[] = { 2, 0, 60, 0, 2, 0, 0, 0, 2 };
  static const float horizon[] = { 1, 0, 0, 0, 1, 0, 0, 0, 1e-30F };
  static const float xs[] = { 0, 30, 60, 60 };
  g_autofree Texture *texture = texture_new (320, 240, 2, test_seed ());
  g_autoptr (Picture) picture = picture_new ("GRAY8", 200, 80);
  ClvLkPoint points[] = { { CLV_LK_FIRST_ADDED_ID, 30, 25 },
    { CLV_LK_FIRST_ADDED_ID + 1, 60, 50 } };
  ClvLkPoint hints[] = { { 7, NAN, NAN }, { points[1].id, 119, 51 } };

  for (ClvLkMethod method = 0; method <= CLV_LK_ROBUST; method++) {
    g_autoptr (Tracking) tracking = dense_tracker_new (queue, method);

    tracking->params.levels = 1;
    tracking->params.predict = CLV_LK_PREDICT_VELOCITY;
    for (int frame = 0; frame < 4; frame++) {
      scene_draw (picture, texture, (View){ xs[frame] });

      ClvLkInput input = tracking_input (tracking, picture, FALSE);

      input = (ClvLkInput){ input.luma, .added = points,
        .n_added = frame == 0 ? 2 : 0, .hints = hints,
        .n_hints = frame == 2 ? 2 : 0,
        .homography = frame == 1 ? homography
            : frame == 3         ? horizon
                                 : NULL };
      tracking_enqueue (tracking, &input);
      tracking_read (tracking);
      g_assert_cmpuint (tracking->count, ==, 2);
      for (int i = 0; i < 2; i++) {
        g_assert_true (is_live (&tracking->tracks[i]));
        g_assert_cmpfloat_with_epsilon (
            tracking->tracks[i].x, points[i].x + xs[frame], 0.05);
      }
    }
  }
}

/* A dropped track stays where it was, with or without a past. */
static void
test_drop (ClvQueue *queue)
{
  g_autofree Texture *texture = texture_new (320, 240, 2, test_seed ());
  g_autoptr (Picture) picture = picture_new ("GRAY8", 160, 120);
  g_autoptr (Tracking) tracking = dense_tracker_new (queue, CLV_LK_ROBUST);

  for (int frame = 0; frame < 3; frame++) {
    scene_draw (picture, texture, (View){ 0.5 * frame });

    ClvLkInput input = tracking_input (tracking, picture, frame == 0);
    ClvLkPoint drop = { frame, .drop = TRUE };

    input.hints = &drop;
    input.n_hints = 1;
    tracking_enqueue (tracking, &input);
    tracking_read (tracking);
    g_assert_cmpuint (
        tracking_count (tracking, CLV_TRACK_DROPPED), ==, frame > 0);
    g_assert_cmpuint (tracking->tracks->status, ==,
        frame > 0 ? CLV_TRACK_DROPPED : CLV_TRACK_NEW);
    g_assert_true (tracking->tracks->x == tracking->tracks->prev_x);
  }
}

/* Returns a checksum of all lists, while every setting changes. */
static char *
run_changing_settings (ClvQueue *queue, const Texture *texture)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA1);
  g_autoptr (Picture) picture = picture_new ("GRAY8", 160, 120);
  g_autoptr (Tracking) tracking = dense_tracker_new (queue, CLV_LK_ROBUST);
  guint64 last_id = 0;

  for (int frame = 0; frame < 14; frame++) {
    g_autoptr (GArray) before = tracking_snapshot (tracking);

    tracking->params.method = frame % 5 == 3 ? CLV_LK_CLASSIC : CLV_LK_ROBUST;
    tracking->params.window_size = 15 + 8 * (frame / 4);
    tracking->params.levels = 1 + frame % 3;
    tracking->params.max_tracks = frame % 6 < 3 ? 40 : 30;
    scene_draw (picture, texture, (View){ 0.6 * frame });
    tracking_step (tracking, picture, TRUE);
    check_succession (tracking, before, picture, &last_id);
    if (frame > 0)
      g_assert_cmpuint (tracking_count (tracking, CLV_TRACK_TRACKED), >=, 27);
    g_checksum_update (checksum, (const guchar *) tracking->tracks,
        tracking->count * sizeof (ClvTrack));
  }
  return g_strdup (g_checksum_get_string (checksum));
}

static void
test_changes_repeat (ClvQueue *queue)
{
  g_autofree Texture *texture = texture_new (320, 240, 2, test_seed ());
  g_autofree char *first = run_changing_settings (queue, texture);
  g_autofree char *second = run_changing_settings (queue, texture);

  g_assert_cmpstr (first, ==, second);
}

static void
test_budgets (ClvQueue *queue)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 1280, 720);
  g_autoptr (Tracking) tracking = tracking_new (queue);
  ClvFootprint footprint = clv_lk_footprint (&tracking->params, 1280, 720);

  tracking_step (tracking, picture, FALSE);
  tracking_step (tracking, picture, FALSE);
  /* Only a Mali takes all of it. */
  g_assert_cmpuint (queue->allocated, <=, footprint.total);
  if (queue->variant == CLV_VARIANT_MALI)
    g_assert_cmpuint (queue->allocated, ==, footprint.total);

  guint64 launches = queue->launches;

  tracking_step (tracking, picture, FALSE);
  g_assert_cmpuint (queue->launches - launches, <=, 8);
  g_assert_cmpuint (queue->peak_allocated, ==, queue->allocated);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/lk-tracks/selection", test_selection);
  if (!test_quick ()) {
    test_add_variants ("/lk-tracks/pan-and-cut", test_pan_and_cut);
    test_add_variants ("/lk-tracks/black-frames", test_black_frames);
    test_add_variants ("/lk-tracks/estimates", test_estimates);
    test_add_variants ("/lk-tracks/drop", test_drop);
    test_add_variants ("/lk-tracks/changes-repeat", test_changes_repeat);
    test_add_variants ("/lk-tracks/budgets", test_budgets);
  }
  return g_test_run ();
}
