/* SPDX-License-Identifier: MIT */
#include "queue.h"

#include "exit.h"

void
clv_event_release (gpointer event)
{
  clReleaseEvent (event);
}

gboolean
clv_event_wait (cl_event event, GError **error)
{
  cl_int status = clWaitForEvents (1, &event);
  cl_int outcome = CL_COMPLETE;

  if (status != CL_SUCCESS &&
      status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    return clv_check (status, "clWaitForEvents", error);

  /* The event knows the cause, and not every driver reports it above. */
  if (!clv_check (clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                      sizeof outcome, &outcome, NULL),
          "clGetEventInfo", error))
    return FALSE;
  if (clv_check (outcome < 0 ? outcome : status, "Work on the device", error))
    return TRUE;
  if (error)
    (*error)->domain = CLV_SHARED_ERROR;
  return FALSE;
}

static void
timing_clear (gpointer timing)
{
  clReleaseEvent (((ClvTiming *) timing)->event);
}

static GArray *
timings_new (void)
{
  GArray *timings = g_array_new (FALSE, FALSE, sizeof (ClvTiming));

  g_array_set_clear_func (timings, timing_clear);
  return timings;
}

ClvQueue *
clv_queue_new (ClvDevice *device, gboolean profile, GError **error)
{
  cl_int status;
  cl_command_queue handle = clCreateCommandQueue (device->context, device->id,
      profile ? CL_QUEUE_PROFILING_ENABLE : 0, &status);

  if (!clv_check (status, "clCreateCommandQueue", error))
    return NULL;

  /* Pipelines are mostly started by the thread that will call exit(). */
  clv_exit_watch ();

  ClvQueue *queue = g_new0 (ClvQueue, 1);
  queue->device = clv_device_ref (device);
  queue->handle = handle;
  queue->variant = device->variant;
  queue->waits = g_ptr_array_new_with_free_func (clv_event_release);
  queue->watched = g_ptr_array_new ();
  queue->timings = profile ? timings_new () : NULL;
  return queue;
}

void
clv_queue_free (ClvQueue *queue)
{
  clFinish (queue->handle);
  g_clear_pointer (&queue->last_piece, clReleaseEvent);
  g_ptr_array_unref (queue->waits);
  g_ptr_array_unref (queue->watched);
  g_clear_pointer (&queue->timings, g_array_unref);
  clReleaseCommandQueue (queue->handle);
  clv_device_unref (queue->device);
  g_clear_error (&queue->error);
  g_free (queue);
}

gboolean
clv_queue_check (const ClvQueue *queue, GError **error)
{
  if (queue->error)
    g_propagate_error (error, g_error_copy (queue->error));
  return !queue->error;
}

gboolean
clv_queue_note (ClvQueue *queue, cl_int status, const char *call)
{
  return !queue->error && clv_check (status, call, &queue->error);
}

void
clv_queue_fail (ClvQueue *queue, GError *error)
{
  if (queue->error)
    g_error_free (error);
  else
    queue->error = error;
}

void
clv_queue_interrupt (ClvQueue *queue)
{
  ClvDevice *device = queue->device;

  g_mutex_lock (&device->programs_lock);
  g_atomic_int_set (&queue->interrupted, TRUE);
  g_cond_broadcast (&device->programs_changed);
  g_mutex_unlock (&device->programs_lock);
}

gboolean
clv_queue_may_continue (ClvQueue *queue)
{
  if (!queue->error && g_atomic_int_get (&queue->interrupted))
    g_set_error_literal (&queue->error, CLV_ERROR, CLV_ERROR_INTERRUPTED,
        "The work was interrupted.");
  return !queue->error;
}

/* The device has the piece just ended to work on while the host waits for the
 * one before, so it never stands idle. */
void
clv_queue_pace (ClvQueue *queue, double operations)
{
  if (queue->piece_operations >= queue->device->piece_budget) {
    cl_event earlier = queue->last_piece;

    queue->last_piece = clv_queue_submit (queue);
    queue->piece_operations = 0;
    if (earlier && !queue->error)
      clv_event_wait (earlier, &queue->error);
    g_clear_pointer (&earlier, clReleaseEvent);
  }
  queue->piece_operations += operations;
}

void
clv_queue_use_watched (ClvQueue *queue, gboolean in_use)
{
  if (queue->watched_in_use != in_use)
    queue->watch (queue->watch_data, in_use);
  queue->watched_in_use = in_use;
}

cl_event
clv_queue_submit (ClvQueue *queue)
{
  cl_event event = NULL;

  if (queue->error)
    return NULL;

  cl_int status = clEnqueueMarkerWithWaitList (
      queue->handle, queue->waits->len, clv_wait_list (queue->waits), &event);
  g_ptr_array_set_size (queue->waits, 0);
  if (clv_queue_note (queue, status, "clEnqueueMarkerWithWaitList") &&
      !clv_queue_note (queue, clFlush (queue->handle), "clFlush"))
    g_clear_pointer (&event, clReleaseEvent);
  return event;
}

GArray *
clv_queue_take_timings (ClvQueue *queue)
{
  GArray *timings = queue->timings;

  if (timings)
    queue->timings = timings_new ();
  return timings;
}

guint64
clv_timing_nanoseconds (const ClvTiming *timing)
{
  cl_ulong start, end;

  if (clGetEventProfilingInfo (timing->event, CL_PROFILING_COMMAND_START,
          sizeof start, &start, NULL) != CL_SUCCESS ||
      clGetEventProfilingInfo (timing->event, CL_PROFILING_COMMAND_END,
          sizeof end, &end, NULL) != CL_SUCCESS)
    return 0;
  return end - start;
}
