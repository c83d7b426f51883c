/* SPDX-License-Identifier: MIT */
/* Choosing a device, and sharing it with other elements and applications. */
#include "digest.h"

#include <glib/gstdio.h>
#include <string.h>

static GstClvContext *
get_context (GstElement *element)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CLV_CONTEXT_TYPE);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "src");
  GstContext *packed;

  ck_assert (gst_pad_query (pad, query));
  gst_query_parse_context (query, &packed);
  return gst_clv_context_from_gst_context (packed);
}

static void
assert_all_use (GstElement *pipeline, GstClvContext *expected)
{
  for (GList *link = GST_BIN_CHILDREN (pipeline); link; link = link->next) {
    g_autofree char *name = NULL;

    if (!g_str_has_prefix (GST_OBJECT_NAME (link->data), "cl"))
      continue;

    g_autoptr (GstClvContext) context = get_context (link->data);
    g_object_get (link->data, "device-name", &name, NULL);
    ck_assert (context == expected);
    g_assert_cmpstr (name, ==, gst_clv_context_get_device_name (context));
  }
}

static GstElement *
parse_two_streams (void)
{
  return gst_parse_launch (
      "appsrc ! " ALL_FIVE " ! fakesink "
      "appsrc ! clbilateral name=clsmooth ! queue ! cloverlay ! fakesink",
      NULL);
}

GST_START_TEST (test_one_context_for_a_pipeline)
{
  g_autoptr (GstElement) pipeline = parse_two_streams ();

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  g_autoptr (GstElement) one =
      gst_bin_get_by_name (GST_BIN (pipeline), "clsmooth");
  g_autoptr (GstClvContext) context = get_context (one);
  assert_all_use (pipeline, context);

  /* It lasts from one stream to the next. */
  gst_element_set_state (pipeline, GST_STATE_READY);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  assert_all_use (pipeline, context);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

static GstBusSyncReply
supply_context (GstBus *bus, GstMessage *message, gpointer packed)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_NEED_CONTEXT)
    gst_element_set_context (GST_ELEMENT (GST_MESSAGE_SRC (message)), packed);
  return GST_BUS_PASS;
}

GST_START_TEST (test_applications_context)
{
  g_autoptr (GstClvContext) context = gst_clv_context_new (NULL, NULL);
  g_autoptr (GstContext) packed = gst_clv_context_to_gst_context (context);
  g_autoptr (GstElement) pipeline = parse_two_streams ();
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  if (__i__)
    gst_bus_set_sync_handler (bus, supply_context, packed, NULL);
  else
    gst_element_set_context (pipeline, packed);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  assert_all_use (pipeline, context);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

/* Inverts @memory with a kernel of the application's own. */
static void
invert (GstMemory *memory, cl_context context, cl_device_id device)
{
  const char *source = "__kernel void invert (__global uchar *p) { "
                       "p[get_global_id (0)] ^= 255; }";
  cl_command_queue queue = clCreateCommandQueue (context, device, 0, NULL);
  cl_program program =
      clCreateProgramWithSource (context, 1, &source, NULL, NULL);
  cl_event ready;

  ck_assert_int_eq (
      clBuildProgram (program, 1, &device, "", NULL, NULL), CL_SUCCESS);
  cl_kernel kernel = clCreateKernel (program, "invert", NULL);
  cl_mem mem =
      gst_clv_memory_acquire (memory, queue, GST_MAP_READWRITE, &ready, NULL);

  ck_assert (mem);
  clSetKernelArg (kernel, 0, sizeof (cl_mem), &mem);
  ck_assert_int_eq (clEnqueueNDRangeKernel (queue, kernel, 1, NULL,
                        &memory->size, NULL, 1, &ready, NULL),
      CL_SUCCESS);
  ck_assert (gst_clv_memory_release (memory, queue, GST_MAP_READWRITE, NULL));
  clReleaseEvent (ready);
  clReleaseKernel (kernel);
  clReleaseProgram (program);
  clReleaseCommandQueue (queue);
}

GST_START_TEST (test_applications_kernel)
{
  cl_device_id device = test_device ()->id;
  cl_context handle = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  g_autoptr (GstClvContext) context =
      gst_clv_context_new_wrapped (handle, device, NULL);
  g_autoptr (GstContext) packed = gst_clv_context_to_gst_context (context);
  g_autoptr (GstHarness) h = harness_new ("clbilateral");
  g_autoptr (Picture) picture = picture_new ("GRAY8", 64, 48);

  clReleaseContext (handle);
  gst_element_set_state (h->element, GST_STATE_NULL);
  gst_element_set_context (h->element, packed);
  gst_harness_play (h);

  memset (picture->data, 55, picture->size);
  g_autoptr (GstBuffer) output = harness_process (h, picture);
  GstMemory *memory = gst_buffer_peek_memory (output, 0);

  ck_assert (gst_clv_memory_get_context (memory) == context);
  ck_assert (gst_clv_context_get_cl_context (context) == handle);
  invert (memory, handle, gst_clv_context_get_cl_device (context));
  memset (picture->data, 200, picture->size);
  gst_check_buffer_data (output, picture->data, picture->size);
}
GST_END_TEST;

static GstBuffer *
wrap_through (const Picture *picture, gpointer h)
{
  return gst_buffer_make_writable (harness_process (h, picture));
}

/* Each harness has a context of its own. */
GST_START_TEST (test_frames_and_metas_cross_contexts)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 96, 64);
  g_autofree char *expected = digest_expected (
      "clbilateral ! clfast ! cllktracker ! cloverlay", picture, 3);
  g_autoptr (GstHarness) first = harness_new ("clbilateral ! clfast");
  g_autoptr (GstHarness) second = harness_new ("cllktracker ! cloverlay");
  g_autofree char *got = digest_run (second, picture, 3, wrap_through, first);
  ck_assert (g_regex_match_simple ("tracks=[1-9]", got, 0, 0));
  g_assert_cmpstr (got, ==, expected);
}
GST_END_TEST;

static gpointer
run_all_five (gpointer shape)
{
  char *digest = digest_expected (ALL_FIVE, shape, 6);

  digest_assert_results (digest);
  return digest;
}

GST_START_TEST (test_pipelines_side_by_side)
{
  g_autoptr (Picture) shape = picture_new ("NV12", 96, 64);
  GThread *threads[4];

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("pipeline", run_all_five, shape);

  g_autofree char *expected = run_all_five (shape);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++) {
    g_autofree char *got = g_thread_join (threads[i]);

    g_assert_cmpstr (got, ==, expected);
  }
}
GST_END_TEST;

/* Each stream's first frame widens the grid of kernels that are running. */
GST_START_TEST (test_streams_of_different_sizes)
{
  g_autoptr (GString) launch = g_string_new (NULL);

  for (int i = 1; i <= 4; i++)
    g_string_append_printf (launch,
        "videotestsrc num-buffers=2 ! "
        "video/x-raw,format=GRAY8,width=%d,height=%d ! clbilateral ! " ANALYSERS
        " ! fakesink async=false ",
        80 * i, 60 * i);

  g_autoptr (GstElement) pipeline = gst_parse_launch_full (
      launch->str, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);

  ck_assert (pipeline);
  harness_play_to_end (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

GST_START_TEST (test_choosing_a_device)
{
  g_autoptr (GstClvContext) first = gst_clv_context_new ("0", NULL);
  const char *name = gst_clv_context_get_device_name (first);
  g_autofree char *part = g_ascii_strup (name + 1, -1);
  g_autoptr (GstClvContext) named = gst_clv_context_new (part, NULL);

  ck_assert (gst_clv_context_get_cl_device (named) ==
      gst_clv_context_get_cl_device (first));
}
GST_END_TEST;

GST_START_TEST (test_unknown_device)
{
  g_autofree char *text =
      harness_fail_to_start ("appsrc ! clfast device=100%snonesuch ! fakesink");

  ck_assert (strstr (text, "\"100%snonesuch\""));
  ck_assert (strstr (text, "0: ") && strstr (text, test_device ()->name));
}
GST_END_TEST;

static const char *library_version = VERSION;

/* Stands before the library's own. */
const gchar *
gst_clv_get_version (void)
{
  return library_version;
}

GST_START_TEST (test_library_of_another_release)
{
  library_version = "0.9";
  g_autofree char *text =
      harness_fail_to_start ("appsrc ! " ALL_FIVE " ! fakesink");

  library_version = VERSION;
  ck_assert_msg (strstr (text, "libgstclv is 0.9"), "%s", text);
}
GST_END_TEST;

GST_START_TEST (test_no_driver)
{
  g_autofree char *empty = g_dir_make_tmp (NULL, NULL);

  g_setenv ("OCL_ICD_VENDORS", empty, TRUE);
  g_unsetenv ("OCL_ICD_FILENAMES");
  g_autofree char *text =
      harness_fail_to_start ("appsrc ! " ALL_FIVE " ! cloverlay ! fakesink");

  g_rmdir (empty);
  ck_assert_msg (
      strstr (text, "pocl-opencl-icd") && strstr (text, "RUSTICL_ENABLE"), "%s",
      text);
}
GST_END_TEST;

static Suite *
context_suite (void)
{
  Suite *suite = suite_create ("context");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_one_context_for_a_pipeline);
  tcase_add_loop_test (tcase, test_applications_context, 0, 2);
  tcase_add_test (tcase, test_applications_kernel);
  tcase_add_test (tcase, test_frames_and_metas_cross_contexts);
  tcase_add_test (tcase, test_pipelines_side_by_side);
  tcase_add_loop_test (tcase, test_streams_of_different_sizes, 0, 4);
  tcase_add_test (tcase, test_choosing_a_device);
  tcase_add_test (tcase, test_unknown_device);
  tcase_add_test (tcase, test_library_of_another_release);
  tcase_add_test (tcase, test_no_driver);
  return suite;
}

GST_CHECK_MAIN (context);
