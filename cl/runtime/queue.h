/* SPDX-License-Identifier: MIT */
#pragma once

#include "device.h"

/* How many frames a queue's owner may have unfinished on the device. */
#define CLV_FRAMES_IN_FLIGHT 2

/* An in-order command queue that belongs to one element, and is used by one
 * thread at a time.
 *
 * Failure is sticky. Functions that take a queue (or a program or kernel made
 * on one) record their first error in it, and do nothing from then on; those
 * that return an object return NULL, which the others accept. An algorithm
 * therefore returns nothing, and the queue's owner checks once for each frame.
 */
typedef struct
{
  ClvDevice *device;
  cl_command_queue handle;
  /* The device's, unless changed before any algorithm is made. */
  ClvVariant variant;

  /* Running totals. Traffic counts each argument of a launch once for reading
   * and once for writing: a model with perfect caching within a launch and
   * none between launches. */
  guint64 launches;
  guint64 traffic;
  /* Bytes in private planes and arrays, now and at most. */
  guint64 allocated;
  guint64 peak_allocated;

  /* The first failure, which other calls may set if it is NULL. */
  GError *error;
  /* Events, retained, that the next command will wait for. */
  GPtrArray *waits;

  /* Memory, as cl_mem, that somebody else is waiting to have back. @watch is
   * called with TRUE before each run of launches that take any of it as a
   * plane, and with FALSE after the run, which is before the next other launch.
   */
  GPtrArray *watched;
  void (*watch) (gpointer data, gboolean in_use);
  gpointer watch_data;

  /*< private >*/
  GArray *timings;
  gboolean watched_in_use;
  gint interrupted;
  /* The end of the last whole piece of work, and the work enqueued since. */
  cl_event last_piece;
  double piece_operations;
} ClvQueue;

/* One launch on a profiling queue. */
typedef struct
{
  const char *kernel;
  cl_event event;
} ClvTiming;

ClvQueue *clv_queue_new (ClvDevice *device, gboolean profile, GError **error);
/* Blocks until the queue is empty. */
void clv_queue_free (ClvQueue *queue);

/* Returns FALSE, with a copy of the first error, if the queue has failed. */
gboolean clv_queue_check (const ClvQueue *queue, GError **error);
/* Records the @status that @call gave; returns whether the queue is sound. */
gboolean clv_queue_note (ClvQueue *queue, cl_int status, const char *call);
/* Fails the queue with @error, which it takes. */
void clv_queue_fail (ClvQueue *queue, GError *error);

/* From any thread: makes the queue fail with CLV_ERROR_INTERRUPTED at its next
 * launch, or at once if it waits for a compile. What is enqueued still runs. */
void clv_queue_interrupt (ClvQueue *queue);
/* Fails the queue if it was interrupted, and returns whether it is sound. */
gboolean clv_queue_may_continue (ClvQueue *queue);

/* Announces a launch of so many @operations. Enqueued work cannot be taken
 * back, so this blocks while the device is two pieces of work behind. */
void clv_queue_pace (ClvQueue *queue, double operations);

/* Says whether the commands that follow use watched memory. */
void clv_queue_use_watched (ClvQueue *queue, gboolean in_use);

/* Flushes, and returns a new event that completes after all commands so far. */
cl_event clv_queue_submit (ClvQueue *queue);

/* Hands over the ClvTiming of each launch since the last call, or NULL if the
 * queue does not profile. */
GArray *clv_queue_take_timings (ClvQueue *queue);
/* How long a finished launch ran, or 0 if the driver will not say. */
guint64 clv_timing_nanoseconds (const ClvTiming *timing);

/* Blocks until @event ends, and fails if it ended in error. */
gboolean clv_event_wait (cl_event event, GError **error);
/* clReleaseEvent() as a GDestroyNotify. */
void clv_event_release (gpointer event);

static inline gboolean
clv_queue_failed (const ClvQueue *queue)
{
  return queue->error != NULL;
}

static inline const cl_event *
clv_wait_list (const GPtrArray *events)
{
  return events->len > 0 ? (const cl_event *) events->pdata : NULL;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvQueue, clv_queue_free)
