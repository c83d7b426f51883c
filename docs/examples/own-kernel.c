/* SPDX-License-Identifier: MIT */
/* Shares an application's cl_context with a pipeline, and runs a kernel of its
 * own on the flow where it lies: it counts the pixels that move.
 *
 *   cc own-kernel.c -DCL_TARGET_OPENCL_VERSION=120 \
 *     $(pkg-config --cflags --libs gstreamer-clv-1.0 gstreamer-app-1.0 OpenCL)
 */
#include <CL/cl.h>
#include <gst/app/app.h>
#include <gst/clv/clv.h>
#include <stdlib.h>

static const char *source =
    "__kernel void count_moving (__global float2 *flow, __global int *count) {"
    "  if (length (flow[get_global_id (0)]) > 1)"
    "    atomic_inc (count);"
    "}";

static void
check (gboolean ok, GError **error)
{
  if (!ok) {
    g_printerr ("%s\n", error && *error ? (*error)->message : "A call failed");
    exit (1);
  }
}

static void
check_bus (GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) failure =
      gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  GError *error = NULL;

  if (failure)
    gst_message_parse_error (failure, &error, NULL);
  check (failure == NULL, &error);
}

static int
count_moving (GstClvFlowMeta *meta, cl_context context, cl_command_queue queue,
    cl_kernel kernel)
{
  GError *error = NULL;
  int width, height, count = 0;
  GstMemory *memory = gst_clv_flow_meta_get_memory (meta, &width, &height);
  cl_mem counter = clCreateBuffer (
      context, CL_MEM_COPY_HOST_PTR, sizeof count, &count, NULL);
  size_t pixels = (size_t) width * height;

  /* The queue waits for the flow; this thread does not. */
  cl_mem flow =
      gst_clv_memory_acquire (memory, queue, GST_MAP_READ, NULL, &error);
  check (flow != NULL, &error);
  clSetKernelArg (kernel, 0, sizeof (cl_mem), &flow);
  clSetKernelArg (kernel, 1, sizeof (cl_mem), &counter);
  check (!clEnqueueNDRangeKernel (
             queue, kernel, 1, NULL, &pixels, NULL, 0, NULL, NULL),
      NULL);
  check (gst_clv_memory_release (memory, queue, GST_MAP_READ, &error), &error);

  check (!clEnqueueReadBuffer (
             queue, counter, CL_TRUE, 0, sizeof count, &count, 0, NULL, NULL),
      NULL);
  clReleaseMemObject (counter);
  return count;
}

/* Gives @pipeline the application's context. */
static void
share (GstElement *pipeline, cl_context context, cl_device_id device)
{
  GError *error = NULL;
  g_autoptr (GstClvContext) wrapped =
      gst_clv_context_new_wrapped (context, device, &error);

  check (wrapped != NULL, &error);
  g_autoptr (GstContext) packed = gst_clv_context_to_gst_context (wrapped);
  gst_element_set_context (pipeline, packed);
}

int
main (int argc, char **argv)
{
  GError *error = NULL;

  /* An application would have its device already. This one borrows a choice. */
  gst_init (&argc, &argv);
  g_autoptr (GstClvContext) choice = gst_clv_context_new (NULL, &error);
  check (choice != NULL, &error);
  cl_device_id device = gst_clv_context_get_cl_device (choice);

  cl_context context = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue (context, device, 0, NULL);
  cl_program program =
      clCreateProgramWithSource (context, 1, &source, NULL, NULL);
  check (!clBuildProgram (program, 1, &device, "", NULL, NULL), NULL);
  cl_kernel kernel = clCreateKernel (program, "count_moving", NULL);

  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "videotestsrc pattern=circular horizontal-speed=2 num-buffers=5 ! "
      "video/x-raw,format=GRAY8,width=320,height=240 ! cltvl1flow ! appsink "
      "name=sink sync=false max-buffers=2",
      &error);
  check (error == NULL, &error);
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  GstSample *sample;

  share (pipeline, context, device);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  while ((sample = gst_app_sink_try_pull_sample (
              GST_APP_SINK (sink), 120 * GST_SECOND))) {
    GstClvFlowMeta *meta =
        gst_clv_buffer_get_flow_meta (gst_sample_get_buffer (sample));

    if (meta)
      g_print ("%d pixels move\n", count_moving (meta, context, queue, kernel));
    gst_sample_unref (sample);
  }
  check_bus (pipeline);
  check (gst_app_sink_is_eos (GST_APP_SINK (sink)), NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  clReleaseKernel (kernel);
  clReleaseProgram (program);
  clReleaseCommandQueue (queue);
  clReleaseContext (context);
  return 0;
}
