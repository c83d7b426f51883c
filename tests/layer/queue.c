/* SPDX-License-Identifier: MIT */
/* Commands and their events: late ones, held ones and failed ones. */
#include "state.h"

#define MAX_DELAY_US 2000
/* One command in this many is delayed. */
#define DELAY_ODDS 8

static GPtrArray *held;
static gboolean holding, refusing_new_kernel;

static void
open_gate (gpointer gate)
{
  next->clSetUserEventStatus (gate, CL_COMPLETE);
  next->clReleaseEvent (gate);
}

static void
open_gate_later (gpointer gate, gpointer unused)
{
  g_usleep (g_random_int_range (0, MAX_DELAY_US));
  open_gate (gate);
}

void
layer_pause (gboolean paused)
{
  LOCKED;

  g_clear_pointer (&held, g_ptr_array_unref);
  held = paused ? g_ptr_array_new_with_free_func (open_gate) : NULL;
  holding = paused;
}

void
layer_pass_new_kernels (void)
{
  LOCKED;

  holding = FALSE;
}

Waits
begin_command (cl_command_queue queue, cl_uint count, const cl_event *events,
    gboolean is_kernel)
{
  Waits waits = { count };
  LOCKED;

  g_assert_cmpuint (count, <, MAX_WAITS);
  for (cl_uint i = 0; i < count; i++) {
    const Object *event = find_unlocked (events[i]);

    if (!event)
      VIOLATION ("waiting for an event that is not alive");
    find_unlocked (queue)->failed |= event->failed;
    waits.events[i] = events[i];
  }

  gboolean hold = holding && is_kernel;
  if (hold || (settings.delay && g_random_int_range (0, DELAY_ODDS) == 0)) {
    cl_context context;

    next->clGetCommandQueueInfo (
        queue, CL_QUEUE_CONTEXT, sizeof (cl_context), &context, NULL);
    cl_event gate = next->clCreateUserEvent (context, NULL);
    waits.events[waits.count++] = gate;
    if (hold)
      g_ptr_array_add (held, gate);
    else
      waits.gate = gate;
  }
  return waits;
}

cl_int
end_command (
    cl_command_queue queue, Waits *waits, cl_int status, cl_event *event)
{
  static GThreadPool *timers;
  gboolean has_event = status == CL_SUCCESS && event;

  if (has_event)
    track (*event);

  LOCKED;
  if (has_event)
    find_unlocked (*event)->failed = find_unlocked (queue)->failed;
  if (waits->gate) {
    if (!timers)
      timers = g_thread_pool_new (open_gate_later, NULL, 4, FALSE, NULL);
    g_thread_pool_push (timers, waits->gate, NULL);
  }
  return status;
}

static cl_command_queue
create_queue (cl_context context, cl_device_id device,
    cl_command_queue_properties properties, cl_int *status)
{
  ENTER_CREATE ("clCreateCommandQueue", status);
  return track (next->clCreateCommandQueue (
      context, real_device (device), properties, status));
}

void
layer_refuse_new_kernel (void)
{
  LOCKED;

  refusing_new_kernel = TRUE;
}

static gboolean
is_refused (cl_kernel kernel)
{
  LOCKED;
  Object *state = find_unlocked (kernel);
  gboolean refused = refusing_new_kernel && !state->launched;

  refusing_new_kernel &= !refused;
  state->launched = TRUE;
  return refused;
}

/* Returns whether the kernel is to run. */
static gboolean
check_launch (cl_command_queue queue, cl_kernel kernel, gboolean fails)
{
  LOCKED;
  Object *state = find_unlocked (queue);

  for (int i = 0; i < MAX_ARGS; i++)
    check_kernel_access_unlocked (find_unlocked (kernel)->args[i]);
  state->failed |= fails;
  return !state->failed;
}

static cl_int
enqueue_kernel (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
    const size_t *offset, const size_t *size, const size_t *group,
    cl_uint n_events, const cl_event *events, cl_event *event)
{
  ENTER ("clEnqueueNDRangeKernel");
  if (is_refused (kernel))
    return CL_OUT_OF_RESOURCES;

  gboolean survives = check_limits (kernel, dimensions, size, group);
  Waits waits = begin_command (queue, n_events, events, TRUE);
  cl_int status =
      check_launch (queue, kernel, count_call (LAYER_EXECUTION)) && survives
      ? next->clEnqueueNDRangeKernel (queue, kernel, dimensions, offset, size,
            group, WAIT_LIST (waits), event)
      : next->clEnqueueMarkerWithWaitList (queue, WAIT_LIST (waits), event);

  return end_command (queue, &waits, status, event);
}

static cl_int
enqueue_marker (cl_command_queue queue, cl_uint n_events,
    const cl_event *events, cl_event *event)
{
  ENTER ("clEnqueueMarkerWithWaitList");

  Waits waits = begin_command (queue, n_events, events, FALSE);
  return end_command (queue, &waits,
      next->clEnqueueMarkerWithWaitList (queue, WAIT_LIST (waits), event),
      event);
}

static cl_int
enqueue_barrier (cl_command_queue queue, cl_uint n_events,
    const cl_event *events, cl_event *event)
{
  ENTER ("clEnqueueBarrierWithWaitList");

  Waits waits = begin_command (queue, n_events, events, FALSE);
  return end_command (queue, &waits,
      next->clEnqueueBarrierWithWaitList (queue, WAIT_LIST (waits), event),
      event);
}

static gboolean
has_failed (cl_event event)
{
  LOCKED;
  const Object *object = find_unlocked (event);

  return object && object->failed;
}

static cl_int
wait_for_events (cl_uint n_events, const cl_event *events)
{
  ENTER ("clWaitForEvents");

  cl_int status = next->clWaitForEvents (n_events, events);
  for (cl_uint i = 0; i < n_events; i++) {
    if (has_failed (events[i]))
      status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return status;
}

static cl_int
get_event_info (cl_event event, cl_event_info name, size_t room, void *value,
    size_t *size_ret)
{
  ENTER ("clGetEventInfo");

  cl_int status = next->clGetEventInfo (event, name, room, value, size_ret);
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && value &&
      *(cl_int *) value == CL_COMPLETE && has_failed (event))
    *(cl_int *) value = CL_OUT_OF_RESOURCES;
  return status;
}

static cl_int
flush (cl_command_queue queue)
{
  ENTER ("clFlush");
  return next->clFlush (queue);
}

static cl_int
finish (cl_command_queue queue)
{
  cl_int status = next->clFinish (queue);

  ENTER ("clFinish");
  return status;
}

void
install_queue (cl_icd_dispatch *table)
{
  table->clCreateCommandQueue = create_queue;
  table->clEnqueueNDRangeKernel = enqueue_kernel;
  table->clEnqueueMarkerWithWaitList = enqueue_marker;
  table->clEnqueueBarrierWithWaitList = enqueue_barrier;
  table->clWaitForEvents = wait_for_events;
  table->clGetEventInfo = get_event_info;
  table->clFlush = flush;
  table->clFinish = finish;
}
