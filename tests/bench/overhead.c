/* SPDX-License-Identifier: MIT */
/* The program's own OpenCL functions stand before the driver's, and keep its
 * calls out of an element's time. A few stay in, so the times
 * are upper bounds. */
#include "overhead.h"

#include "samples.h"
#include "streams.h"

#include <dlfcn.h>

#define INTERPOSED __attribute__ ((visibility ("default")))
#define TARGET_MICROSECONDS 30

static gboolean timing;
static _Thread_local double in_driver;

/* Declares `next`, the function of that name in the OpenCL loader. */
#define FIND_NEXT(name) \
  static __typeof__ (name) *next; \
  if (!next) \
  next = dlsym (RTLD_NEXT, #name)

/* These two are called too often to be timed, so they do nothing instead. */
INTERPOSED cl_int
clSetKernelArg (
    cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
  FIND_NEXT (clSetKernelArg);
  return timing ? CL_SUCCESS : next (kernel, arg_index, arg_size, arg_value);
}

INTERPOSED cl_int
clEnqueueNDRangeKernel (cl_command_queue command_queue, cl_kernel kernel,
    cl_uint work_dim, const size_t *global_work_offset,
    const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event)
{
  FIND_NEXT (clEnqueueNDRangeKernel);
  if (timing)
    return event ? clEnqueueMarkerWithWaitList (command_queue,
                       num_events_in_wait_list, event_wait_list, event)
                 : CL_SUCCESS;
  return next (command_queue, kernel, work_dim, global_work_offset,
      global_work_size, local_work_size, num_events_in_wait_list,
      event_wait_list, event);
}

#define TIMED(name, parameters, ...) \
  INTERPOSED cl_int name parameters \
  { \
    FIND_NEXT (name); \
    double start = timing ? samples_now () : 0; \
    cl_int status = next (__VA_ARGS__); \
    in_driver += timing ? samples_now () - start : 0; \
    return status; \
  }

/* The calls that submit a frame and wait for an earlier one. */
TIMED (clEnqueueMarkerWithWaitList,
    (cl_command_queue command_queue, cl_uint num_events_in_wait_list,
        const cl_event *event_wait_list, cl_event *event),
    command_queue, num_events_in_wait_list, event_wait_list, event)
TIMED (clFlush, (cl_command_queue command_queue), command_queue)
TIMED (clWaitForEvents, (cl_uint num_events, const cl_event *event_list),
    num_events, event_list)
TIMED (clReleaseEvent, (cl_event event), event)

typedef struct
{
  double entered;
  GArray *samples;
} Watch;

static GstPadProbeReturn
pass_pad (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Watch *watch = data;
  double time = 1e3 * (samples_now () - in_driver) - watch->entered;

  if (GST_PAD_IS_SINK (pad))
    watch->entered += time;
  else
    g_array_append_val (watch->samples, time);
  return GST_PAD_PROBE_OK;
}

static gboolean
watch_pad (GstElement *element, GstPad *pad, gpointer watch)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, pass_pad, watch, NULL);
  return TRUE;
}

void
bench_overhead (const BenchOptions *options)
{
  /* The first element takes the frame to the device. */
  static const StreamsJob job = {
    "clbilateral ! clresize name=clresize height=720 ! clbilateral "
    "name=clbilateral ! "
    "clfast name=clfast ! cllktracker name=cllktracker ! cltvl1flow "
    "name=cltvl1flow ! "
    "cloverlay name=cloverlay",
    "NV12", 1920, 1080
  };
  static const char *const names[] = { "clresize", "clbilateral", "clfast",
    "cllktracker", "cltvl1flow", "cloverlay" };
  g_autoptr (Streams) streams = streams_new (&job, options->context, 1);
  Watch watches[G_N_ELEMENTS (names)];

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (GstElement) element = streams_get_element (streams, names[i]);

    watches[i] = (Watch){ .samples = samples_new () };
    gst_element_foreach_pad (element, watch_pad, &watches[i]);
  }
  timing = TRUE;
  streams_run (streams, 200 * options->seconds, 1, NULL);
  timing = FALSE;

  g_print ("\n| Host time, beyond the driver | Median us a frame | Target "
           "|\n|---|--:|---|\n");
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    double time = samples_quantile (watches[i].samples, 0.5);

    g_print ("| %s | %.1f | %d %s |\n", names[i], time, TARGET_MICROSECONDS,
        time < TARGET_MICROSECONDS ? "met" : "MISSED");
    g_array_unref (watches[i].samples);
  }
}
