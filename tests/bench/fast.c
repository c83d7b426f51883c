/* SPDX-License-Identifier: MIT */
#include "fast.h"

#include "bench.h"

#include "cl/fast/fast.h"
#include "cl/runtime/buffer.h"

#include <string.h>

#define WIDTH 1920
#define HEIGHT 1080
/* The test on four ring pixels, which every pixel needs. */
#define OPERATIONS_PER_PIXEL 10

typedef struct
{
  ClvQueue *queue;
  ClvFast *fast;
  ClvFastParams params;
  ClvPlane luma;
  ClvBuffer *buffer;
  /* The last run's list, mapped. */
  const ClvListHeader *list;
} Detection;

static void
release_list (Detection *d)
{
  if (d->list)
    clv_buffer_unmap (d->buffer);
  d->list = NULL;
}

/* As an element does it, and then an application that reads the meta. */
static void
detect (gpointer data)
{
  Detection *d = data;
  ClvArray array = { d->buffer->mem, d->buffer->size };
  g_autoptr (GError) error = NULL;

  release_list (d);
  clv_buffer_acquire (
      d->buffer, d->queue->handle, TRUE, d->queue->waits, &error);
  g_assert_no_error (error);
  clv_fast_run (d->fast, &d->params, &d->luma, &array);
  g_assert_no_error (d->queue->error);

  cl_event done = clv_queue_submit (d->queue);

  clv_buffer_release (d->buffer, d->queue->handle, TRUE, done);
  clReleaseEvent (done);
  d->list = clv_buffer_map (d->buffer, FALSE, &error);
  g_assert_no_error (error);
}

static void
drop_list (Detection *d)
{
  release_list (d);
  g_clear_pointer (&d->buffer, clv_buffer_free);
}

static void
detect_with_cap (Detection *d, int max_keypoints)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClvHeap) heap = clv_heap_new (d->queue->device, &error);

  g_assert_no_error (error);
  drop_list (d);
  d->params.max_keypoints = max_keypoints;
  d->buffer = clv_buffer_new (heap,
      clv_list_size (
          clv_fast_capacity (&d->params, WIDTH, HEIGHT), sizeof (ClvKeypoint)),
      &error);
  g_assert_no_error (error);
  d->buffer->record_size = sizeof (ClvKeypoint);
  detect (d);
}

static void
compare (Bench *bench, const ClvListHeader *list, Peer *peer)
{
  gsize size, our_size = list->count * sizeof (ClvKeypoint);
  gconstpointer theirs = peer->result (peer, &size);
  gboolean same = size == list->total * sizeof (ClvKeypoint) &&
      (our_size == 0 || memcmp (list + 1, theirs, our_size) == 0);

  bench_compare (bench, same, "%u of %zu corners, %s", list->count,
      size / sizeof (ClvKeypoint), same ? "identical" : "different");
}

/* @settings is the cap, or 0 for one that just holds all corners. */
static void
run (Bench *bench, gconstpointer settings)
{
  ClvQueue *queue = bench_queue (bench);
  g_autoptr (Picture) picture = bench_footage ("GRAY8", WIDTH, HEIGHT, 0);
  g_autoptr (ClvFast) fast = clv_fast_new (queue);
  Detection d = { queue, fast, CLV_FAST_PARAMS_DEFAULT,
    picture_upload (picture, queue)->planes[0] };
  FastJob job = { footage_peer_image (picture), d.params.threshold };
  Peer *peer = bench_add_peers (bench, "peer_fast", &job);

  detect_with_cap (&d, GPOINTER_TO_INT (settings));
  if (!settings)
    detect_with_cap (&d, (int) d.list->count);
  bench_measure (bench, detect, &d, OPERATIONS_PER_PIXEL * WIDTH * HEIGHT);
  if (peer)
    compare (bench, d.list, peer);
  drop_list (&d);
}

const BenchCase bench_fast_cases[] = {
  { "fast 1080p, all on the host, under a cap that just fits", run, NULL, 2.5,
      6 },
  { "fast 1080p, all on the host, without a cap", run,
      GINT_TO_POINTER (CLV_FAST_MAX_KEYPOINTS), 2.5, 6 },
  { "fast 1080p, strongest 5000 on the host", run, GINT_TO_POINTER (5000), 2.5,
      6 },
  { NULL },
};
