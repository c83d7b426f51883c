/* SPDX-License-Identifier: MIT */
#include "lk.h"

#include "bench.h"

#include "tests/support/support.h"

#include <math.h>

#define N_FRAMES 4

typedef struct
{
  int width, height, n_tracks;
} Shape;

typedef struct
{
  Tracking *tracking;
  Picture *pictures[N_FRAMES];
  /* Each only holds the corners of a picture, off the queue that is measured.
   */
  ClvQueue *preparing;
  Tracking *detectors[N_FRAMES];
  ClvLkInput inputs[N_FRAMES];
  guint frame;
} Clip;

static void
clip_init (Clip *clip, ClvQueue *queue, const Shape *shape, int n_frames)
{
  *clip = (Clip){ tracking_new (queue),
    .preparing = clv_queue_new (queue->device, FALSE, NULL) };
  clip->tracking->params.max_tracks = shape->n_tracks;
  for (int i = 0; i < n_frames; i++) {
    Tracking *detector = clip->detectors[i] = tracking_new (clip->preparing);

    detector->fast_params.max_keypoints =
        MAX (detector->fast_params.max_keypoints, shape->n_tracks);
    clip->pictures[i] = bench_footage ("GRAY8", shape->width, shape->height, i);
    clip->inputs[i] = tracking_input (detector, clip->pictures[i], TRUE);
  }
  test_finish (clip->preparing);
}

static void
clip_clear (Clip *clip)
{
  for (int i = 0; i < N_FRAMES; i++) {
    g_clear_pointer (&clip->pictures[i], picture_free);
    g_clear_pointer (&clip->detectors[i], tracking_free);
  }
  tracking_free (clip->tracking);
  clv_queue_free (clip->preparing);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Clip, clip_clear)

/* The least for a pyramid, and for a window with two steps on each level. */
static double
operations (const Shape *shape, int pyramids, int searches)
{
  return pyramids * 5.0 * shape->width * shape->height +
      searches * 4 * 21 * 21 * 24.0 * shape->n_tracks;
}

/* Builds both pyramids, as OpenCV does in one call. */
static void
enqueue_pair (gpointer data)
{
  Clip *clip = data;
  ClvLkInput second = { clip->inputs[1].luma };

  clv_lk_reset (clip->tracking->lk);
  tracking_enqueue (clip->tracking, &clip->inputs[0]);
  tracking_enqueue (clip->tracking, &second);
}

static Peer *
add_peers (Bench *bench, Clip *clip)
{
  g_autofree float *points = NULL;

  tracking_enqueue (clip->tracking, &clip->inputs[0]);
  tracking_read (clip->tracking);

  LkJob job =
      lk_job (clip->tracking, clip->pictures[0], clip->pictures[1], &points);

  return bench_add_peers (bench, "peer_lk", &job);
}

static void
run_classic (Bench *bench, gconstpointer shape)
{
  g_auto (Clip) clip;

  clip_init (&clip, bench_queue (bench), shape, 2);

  Tracking *tracking = clip.tracking;

  tracking->params.method = CLV_LK_CLASSIC;
  tracking->params.min_distance = tracking->params.fb_threshold = 0;

  Peer *peer = add_peers (bench, &clip);

  bench_measure (bench, enqueue_pair, &clip, operations (shape, 2, 1));
  if (!peer)
    return;

  gsize size;
  const float *theirs = peer->result (peer, &size);
  guint close = 0;

  tracking_read (tracking);
  for (guint i = 0; i < tracking->count; i++, theirs += 3) {
    const ClvTrack *track = &tracking->tracks[i];

    close += theirs[2] == 0
        ? track->status != CLV_TRACK_TRACKED
        : hypotf (track->x - theirs[0], track->y - theirs[1]) <= 0.05F;
  }
  bench_compare (bench, close >= 0.99 * tracking->count,
      "%.1f%% of %u within 0.05 px", 100.0 * close / tracking->count,
      tracking->count);
}

/* Plays the clip to and fro. */
static void
enqueue_frame (gpointer data)
{
  Clip *clip = data;
  int phase = (int) (++clip->frame % (2 * N_FRAMES - 2));

  tracking_enqueue (
      clip->tracking, &clip->inputs[MIN (phase, 2 * N_FRAMES - 2 - phase)]);
}

/* One frame of a stream with the default settings, refill included, beside
 * OpenCV's search there and back. The methods differ, so nothing is compared.
 */
static void
run_robust (Bench *bench, gconstpointer shape)
{
  g_auto (Clip) clip;

  clip_init (&clip, bench_queue (bench), shape, N_FRAMES);
  add_peers (bench, &clip);
  bench_measure (bench, enqueue_frame, &clip, operations (shape, 1, 2));
  tracking_read (clip.tracking);
  bench_compare (bench, TRUE, "another method; %u tracked",
      tracking_count (clip.tracking, CLV_TRACK_TRACKED));
}

const BenchCase bench_lk_cases[] = {
  { "lk classic 1080p 1000 points", run_classic, &(Shape){ 1920, 1080, 1000 },
      3, 12 },
  { "lk classic 1080p 100 points", run_classic, &(Shape){ 1920, 1080, 100 } },
  { "lk classic 1080p 10000 points", run_classic,
      &(Shape){ 1920, 1080, 10000 } },
  { "lk robust 1080p 500 tracks", run_robust, &(Shape){ 1920, 1080, 500 } },
  { "lk robust 720p 500 tracks", run_robust, &(Shape){ 1280, 720, 500 } },
  { NULL },
};
