/* SPDX-License-Identifier: MIT */
#include "accuracy.h"
#include "lk.h"

#include "tests/support/drive.h"

#include <math.h>

#define N_METHODS 2

static const char *const method_names[] = { "classic", "robust", "OpenCV" };

/* Points whose true motion is known, summed over pairs. */
typedef struct
{
  guint points, live, good;
  GArray *misses;
  double milliseconds;
} Score;

typedef struct
{
  Tracking *tracking;
  ClvLkInput first, second;
} PairRun;

static Tracking *
tracker_new (ClvQueue *queue, ClvLkMethod method)
{
  Tracking *tracking = tracking_new (queue);

  tracking->params.method = method;
  tracking->params.max_tracks = tracking->fast_params.max_keypoints = 1000;
  tracking->params.min_distance = 0;
  return tracking;
}

static void
score_point (Score *score, const AccuracyPair *pair, const float *from, float x,
    float y, gboolean live)
{
  const float *truth = pair->truth +
      2 * ((int) from[1] * pair->first->frame.width + (int) from[0]);
  double miss = hypotf (x - from[0] - truth[0], y - from[1] - truth[1]);

  if (fabsf (truth[0]) > ACCURACY_UNKNOWN)
    return;
  score->points++;
  score->live += live;
  score->good += live && miss <= 1;
  if (live)
    g_array_append_val (score->misses, miss);
}

static void
run_pair (gpointer data)
{
  PairRun *run = data;

  clv_lk_reset (run->tracking->lk);
  tracking_enqueue (run->tracking, &run->first);
  tracking_enqueue (run->tracking, &run->second);
  tracking_read (run->tracking);
}

static void
score_opencv (Score *score, const AccuracyPair *pair, const LkJob *job)
{
  Peer *peer = accuracy_peer ("peer_lk", job);
  gsize size;

  if (!peer)
    return;
  score->milliseconds += accuracy_time (peers_run, peer);

  const float *found = peer->result (peer, &size);

  for (int i = 0; i < job->n_points; i++, found += 3)
    score_point (
        score, pair, job->points + 2 * i, found[0], found[1], found[2] != 0);
  peer->free (peer);
}

/* Returns how many points `classic` takes to within 0.05 px of OpenCV's
 * result, without the search back. */
static guint
count_agreeing (PairRun *run, LkJob job)
{
  guint count = 0;
  gsize size;

  job.fb_threshold = run->tracking->params.fb_threshold = 0;
  run_pair (run);

  Peer *peer = accuracy_peer ("peer_lk", &job);

  if (!peer)
    return 0;

  const float *found = peer->result (peer, &size);

  for (int i = 0; i < job.n_points; i++, found += 3)
    count += hypotf (run->tracking->tracks[i].x - found[0],
                 run->tracking->tracks[i].y - found[1]) <= 0.05F;
  peer->free (peer);
  return count;
}

/* @scores has one for each method, then OpenCV's. */
static void
score_pair (ClvQueue *queue, const AccuracyPair *pair, double gain,
    Score *scores, guint *agreeing, guint *points)
{
  const ClvFrame *frame = &pair->second->frame;
  g_autoptr (Picture) second =
      picture_new ("GRAY8", frame->width, frame->height);

  picture_copy_pixels (second, pair->second);
  scene_expose (second, gain, 0);

  for (ClvLkMethod method = 0; method < N_METHODS; method++) {
    g_autoptr (Tracking) tracking = tracker_new (queue, method);
    PairRun run = { tracking, tracking_input (tracking, pair->first, TRUE),
      tracking_input (tracking, second, FALSE) };
    g_autofree float *starts = NULL;

    tracking_enqueue (tracking, &run.first);
    tracking_read (tracking);

    LkJob job = lk_job (tracking, pair->first, second, &starts);

    run_pair (&run);
    scores[method].milliseconds += accuracy_time (run_pair, &run);
    for (guint i = 0; i < tracking->count; i++) {
      const ClvTrack *track = &tracking->tracks[i];

      score_point (&scores[method], pair, starts + 2 * i, track->x, track->y,
          track->status == CLV_TRACK_TRACKED);
    }
    if (method == CLV_LK_CLASSIC) {
      score_opencv (&scores[N_METHODS], pair, &job);
      *agreeing += count_agreeing (&run, job);
      *points += job.n_points;
    }
  }
}

static void
print_pairs (ClvQueue *queue, AccuracyPair *pairs, guint n_pairs, double gain)
{
  Score scores[N_METHODS + 1] = { 0 };
  guint agreeing = 0, points = 0;

  for (int i = 0; i <= N_METHODS; i++)
    scores[i].misses = g_array_new (FALSE, FALSE, sizeof (double));
  for (guint i = 0; i < n_pairs; i++)
    score_pair (queue, &pairs[i], gain, scores, &agreeing, &points);

  for (Score *s = scores; s <= scores + N_METHODS; s++) {
    if (s->points > 0) {
      g_print ("| %s | %g | %.1f%% | %.1f%% | %.1f%% | %.3f | %.2f |",
          method_names[s - scores], gain, 100.0 * s->live / s->points,
          100.0 * s->good / s->live, 100.0 * s->good / s->points,
          tracking_median (s->misses), s->milliseconds / n_pairs);
      g_print (s == scores && agreeing > 0 ? " %.1f%% |\n" : " |\n",
          100.0 * agreeing / points);
    }
    g_array_unref (s->misses);
  }
}

static Texture *
texture_from (const Picture *picture)
{
  int width = picture->frame.width, height = picture->frame.height;
  Texture *texture =
      g_malloc (sizeof (Texture) + sizeof (float) * width * height);

  texture->width = width;
  texture->height = height;
  for (int i = 0; i < width * height; i++)
    texture->values[i] = (float) picture_get (picture, 0, i % width, i / width);
  return texture;
}

static View
view_after (View step, int frames)
{
  return (View){ frames * step.dx, frames * step.dy, frames * step.angle,
    frames * step.zoom };
}

/* Moves by @step on each of @half frames, and then back again. */
static void
print_drift (ClvQueue *queue, const Texture *texture, const char *name,
    View step, int half)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 320, 240);
  Tracking *trackers[N_METHODS];
  GArray *starts[N_METHODS];
  double drift[N_METHODS][2];
  guint survivors[N_METHODS][2];

  for (ClvLkMethod method = 0; method < N_METHODS; method++) {
    trackers[method] = tracking_new (queue);
    trackers[method]->params.method = method;
  }
  for (int frame = 0; frame <= 2 * half; frame++) {
    View view = view_after (step, MIN (frame, 2 * half - frame));
    int end = frame == 2 * half;

    scene_draw (picture, texture, view);
    scene_expose (picture, 1, 2);
    for (int i = 0; i < N_METHODS; i++) {
      tracking_step (trackers[i], picture, frame == 0);
      if (frame == 0)
        starts[i] = tracking_snapshot (trackers[i]);
      else if (end || frame == half)
        drift[i][end] = tracking_drift (trackers[i], picture, starts[i],
            (View){ 0 }, view, &survivors[i][end]);
    }
  }
  for (int i = 0; i < N_METHODS; i++) {
    g_print ("| %s | %s | %u | %u | %.3f | %u | %.3f |\n", name,
        method_names[i], starts[i]->len, survivors[i][0], drift[i][0],
        survivors[i][1], drift[i][1]);
    g_array_unref (starts[i]);
    tracking_free (trackers[i]);
  }
}

static void
print_drive (ClvQueue *queue, const Texture *texture, double step, int n_frames)
{
  g_autoptr (GPtrArray) frames =
      drive_render (texture, 1242, 375, step, n_frames);

  for (ClvLkMethod method = 0; method < N_METHODS; method++) {
    g_autoptr (Tracking) tracking = tracking_new (queue);

    tracking->params.method = method;

    DriveScore score = drive_score (tracking, frames, step);

    g_print ("| %g | %s | %g of %g | %.2f | %.2f | %.1f%% | %.2f%% |\n", step,
        method_names[method], score.length, score.best_length, score.drift,
        score.high_drift, 100 * score.mismatched, 100 * score.wrong);
  }
}

/* Sums over eight directions. */
static void
print_jumps (ClvQueue *queue, const AccuracyPair *pair, int length)
{
  const ClvFrame *frame = &pair->first->frame;
  g_autofree Texture *texture = texture_from (pair->first);
  g_autoptr (Picture) moved =
      picture_new ("GRAY8", frame->width, frame->height);
  guint good[N_METHODS] = { 0 }, live[N_METHODS] = { 0 };

  for (int turn = 0; turn < 8; turn++) {
    View view = { round (length * cos (turn * G_PI_4)),
      round (length * sin (turn * G_PI_4)) };

    scene_draw (moved, texture, view);
    scene_expose (moved, 1, 2);
    for (ClvLkMethod method = 0; method < N_METHODS; method++) {
      g_autoptr (Tracking) tracking = tracker_new (queue, method);

      tracking_step (tracking, pair->first, TRUE);
      tracking_step (tracking, moved, FALSE);
      live[method] += tracking_count (tracking, CLV_TRACK_TRACKED);
      for (guint i = 0; i < tracking->count; i++) {
        const ClvTrack *track = &tracking->tracks[i];

        good[method] += track->status == CLV_TRACK_TRACKED &&
            tracking_miss (track, moved, track->prev_x, track->prev_y,
                (View){ 0 }, view) <= 1;
      }
    }
  }
  g_print ("| %s | %u | %u | %u | %u |\n", pair->name, good[0],
      live[0] - good[0], good[1], live[1] - good[1]);
}

void
accuracy_tracks (ClvQueue *queue, AccuracyPair *pairs, guint n_pairs)
{
  g_autofree Texture *texture = texture_from (pairs[0].first);

  g_print (
      "\nTracks from the 1000 strongest corners of each pair, with the "
      "forward-backward check. Errors are in pixels, times in ms a pair.\n\n| "
      "Method | Brightness | Live | Live ones within 1 px | All points live "
      "and within 1 px | Median error | Time | Within 0.05 px of OpenCV, "
      "unchecked |\n|---|--:|--:|--:|--:|--:|--:|--:|\n");
  print_pairs (queue, pairs, n_pairs, 1);
  print_pairs (queue, pairs, n_pairs, 0.75);

  g_print ("\nMedian drift in pixels over noisy frames of %s, there and "
           "back.\n\n| Motion | Method | Tracks | Live at the turn | Drift | "
           "Live at the end | Drift |\n|---|---|--:|--:|--:|--:|--:|\n",
      pairs[0].name);
  print_drift (queue, texture, "pan of 140 px in 150 frames",
      (View){ -0.853, -0.379 }, 150);
  print_drift (queue, texture, "rotation by 43 degrees in 150",
      (View){ .angle = 0.005 }, 150);
  print_drift (
      queue, texture, "zoom to 1.45 in 150", (View){ .zoom = 0.003 }, 150);
  print_drift (queue, texture, "45 degrees and zoom to 1.3 in 30",
      (View){ .angle = G_PI / 120, .zoom = 0.01 }, 30);

  g_print ("\nA rendered drive of 1242x375 down a street that is covered with "
           "%s. Length, in frames, and drift, in pixels, are of the tracks "
           "whose point stays in view for five frames. Wrong steps are over 1 "
           "px off.\n\n| Metres a frame | Method | Median length, of the most "
           "possible | Median drift | 90th percentile | Steps that end as a "
           "mismatch | Wrong steps |\n|--:|---|--:|--:|--:|--:|--:|\n",
      pairs[0].name);
  print_drive (queue, texture, 1, 24);
  print_drive (queue, texture, 0.33, 45);

  g_print ("\nLive tracks after jumps of 60 px in eight directions; good ones "
           "are within 1 px.\n\n| Picture | classic, good | classic, bad | "
           "robust, good | robust, bad |\n|---|--:|--:|--:|--:|\n");
  for (guint i = 0; i < n_pairs; i++)
    print_jumps (queue, &pairs[i], 60);
}
