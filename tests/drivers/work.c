/* SPDX-License-Identifier: MIT */
/* Long work and compiles: how they are cut up, stopped and kept out of the way
 * of other queues. The layer's gates stand in for slowness, so a failure here
 * is often a hang. */
#include "cl/runtime/kernel.h"
#include "tests/layer/layer.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <gst/check/check.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define GROUP_X 4
#define GROUP_Y 2
#define SIDE 64

/* Each work-item adds what it knows of its place to a cell of its own. */
static const char source[] =
    "__kernel void mark (__global int *cells, int side) {\n"
    "  cells[get_global_id (1) * side + get_global_id (0)] +=\n"
    "      1 + 2 * group_index (0) + 1000 * group_index (1);\n"
    "}\n";

/* A queue with that kernel. */
typedef struct
{
  ClvQueue *queue;
  ClvProgram *program;
  ClvKernel *kernel;
  ClvArray cells;
  /* For launch(). */
  int width, n_launches;
} Stream;

static ClvDevice *device;

static ClvDevice *
open_device (void)
{
  return clv_device_new (clv_discover (NULL, NULL), NULL, NULL);
}

static Stream *
stream_new (void)
{
  static const cl_int zeros[SIDE * SIDE];
  Stream *stream = g_new0 (Stream, 1);

  if (!device)
    device = open_device ();
  stream->queue = clv_queue_new (device, FALSE, NULL);
  stream->width = SIDE;
  stream->n_launches = 1;
  clv_array_upload (stream->queue, &stream->cells, zeros, sizeof zeros);
  return stream;
}

static Stream *
build_with (Stream *stream, const char *options)
{
  stream->program =
      clv_program_new (stream->queue, CLV_SOURCES (source), "%s", options);
  stream->kernel =
      clv_program_kernel (stream->program, "mark", GROUP_X, GROUP_Y);
  return stream;
}

static gpointer
build (gpointer stream)
{
  return build_with (stream, "");
}

static gpointer
launch (gpointer data)
{
  Stream *stream = data;

  for (int i = 0; i < stream->n_launches; i++)
    clv_launch (stream->kernel, stream->width, stream->width,
        CLV_ARRAY (&stream->cells), CLV_INT (SIDE));
  return stream;
}

static void
stream_free (Stream *stream)
{
  clv_program_free (stream->program);
  clv_array_clear (stream->queue, &stream->cells);
  clv_queue_free (stream->queue);
  g_free (stream);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stream, stream_free)

static void
set_up (void)
{
  g_setenv ("GST_CLV_CACHE_DIR", "", TRUE);
}

static void
tear_down (void)
{
  g_clear_pointer (&device, clv_device_unref);
}

static void
assert_marked (Stream *stream, int times)
{
  g_autofree cl_int *cells = test_download (stream->queue, &stream->cells);

  for (int y = 0; y < stream->width; y++) {
    for (int x = 0; x < stream->width; x++)
      g_assert_cmpint (cells[y * SIDE + x], ==,
          times * (1 + 2 * (x / GROUP_X) + 1000 * (y / GROUP_Y)));
  }
}

static void
assert_interrupted (const Stream *stream)
{
  g_assert_error (stream->queue->error, CLV_ERROR, CLV_ERROR_INTERRUPTED);
}

/* Whole, in bands of rows, and in stretches of single rows. */
GST_START_TEST (test_split_launch_covers_each_item_once)
{
  static const struct
  {
    double budgets;
    guint n_parts;
  } cases[] = { { 1, 1 }, { 2, 2 }, { 4.5, 5 }, { 100, 128 }, { 1e6, 512 } };

  layer_pose ("panfrost");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Stream) stream = build (stream_new ());

    clv_kernel_set_cost (stream->kernel,
        cases[i].budgets * device->launch_budget / (SIDE * SIDE));
    launch (stream);
    ck_assert_int_eq (stream->queue->launches, cases[i].n_parts);
    assert_marked (stream, 1);
  }
}
GST_END_TEST;

GST_START_TEST (test_groups_are_split_only_with_a_cost)
{
  layer_pose ("panfrost");
  g_autoptr (Stream) stream = build (stream_new ());
  const int n_groups = SIDE / GROUP_X * SIDE / GROUP_Y;

  device->launch_budget = n_groups / 2.0;
  for (int cost = 0; cost < 2; cost++) {
    clv_kernel_set_cost (stream->kernel, cost);
    clv_launch_groups (stream->kernel, SIDE / GROUP_X, SIDE / GROUP_Y,
        CLV_ARRAY (&stream->cells), CLV_INT (SIDE));
  }
  ck_assert_int_eq (stream->queue->launches, 1 + 2);
  assert_marked (stream, 2);
}
GST_END_TEST;

/* A piece is four launches here. */
GST_START_TEST (test_long_work_stops_between_pieces)
{
  gboolean interrupt = __i__;
  g_autoptr (Stream) stream = build (stream_new ());

  clv_kernel_set_cost (
      stream->kernel, device->piece_budget / 4 / (SIDE * SIDE));
  device->launch_budget = device->piece_budget;
  stream->n_launches = 100;
  layer_pause (TRUE);
  GThread *thread = g_thread_new (NULL, launch, stream);

  layer_wait_for_count ("clWaitForEvents", 1);
  ck_assert_int_eq (layer_count ("clEnqueueNDRangeKernel"), 8);
  if (interrupt)
    clv_queue_interrupt (stream->queue);
  layer_pause (FALSE);
  g_thread_join (thread);

  ck_assert_int_eq (stream->queue->launches, interrupt ? 8 : 100);
  if (interrupt)
    assert_interrupted (stream);
  else
    assert_marked (stream, 100);
}
GST_END_TEST;

/* The other queue wants the same program, and is not interrupted. */
GST_START_TEST (test_compile_is_abandoned)
{
  Stream *stream = stream_new (), *other = stream_new ();

  layer_block ("clBuildProgram");
  GThread *thread = g_thread_new (NULL, build, stream);
  layer_wait_for_count ("clBuildProgram", 1);
  GThread *other_thread = g_thread_new (NULL, build, other);

  clv_queue_interrupt (stream->queue);
  g_thread_join (thread);
  assert_interrupted (stream);
  stream_free (stream);

  layer_block (NULL);
  g_thread_join (other_thread);
  assert_marked (launch (other), 1);
  ck_assert_int_eq (layer_count ("clBuildProgram"), 1);
  stream_free (other);
  tear_down ();
  ck_assert_int_eq (layer_live_objects (), 0);
}
GST_END_TEST;

static void
check_build_ended (void)
{
  _exit (layer_count ("clGetProgramBuildInfo") > 0 ? 0 : 1);
}

static gpointer
unblock_soon (gpointer unused)
{
  g_usleep (G_USEC_PER_SEC / 10);
  layer_block (NULL);
  return NULL;
}

/* The handler stands for a destructor that the compiler registers as it runs.
 * The build is one that fails, as the call for its log shows that it ended. */
GST_START_TEST (test_exit_waits_for_a_compile)
{
  gboolean stopped = __i__;
  pid_t child = fork ();
  int status;

  if (child == 0) {
    Stream *stream = stream_new ();

    layer_settings ()->fail_builds = "";
    layer_block ("clBuildProgram");
    GThread *thread = g_thread_new (NULL, build, stream);
    layer_wait_for_count ("clBuildProgram", 1);
    atexit (check_build_ended);
    if (stopped) {
      clv_queue_interrupt (stream->queue);
      stream_free (g_thread_join (thread));
      tear_down ();
    } else {
      g_thread_unref (thread);
    }
    g_thread_unref (g_thread_new (NULL, unblock_soon, NULL));
    exit (2);
  }
  ck_assert_int_eq (waitpid (child, &status, 0), child);
  ck_assert_int_eq (status, 0);
}
GST_END_TEST;

GST_START_TEST (test_compile_holds_up_no_other_queue)
{
  g_autoptr (Stream) compiling = stream_new ();
  g_autoptr (Stream) other = stream_new ();

  layer_block ("clBuildProgram");
  GThread *thread = g_thread_new (NULL, build, compiling);
  layer_wait_for_count ("clBuildProgram", 1);

  assert_marked (launch (build_with (other, "-DOTHER")), 1);
  layer_block (NULL);
  g_thread_join (thread);
  assert_marked (launch (compiling), 1);
}
GST_END_TEST;

/* Whichever program comes first stays in the compiler, and the other does not
 * wait for it. */
GST_START_TEST (test_programs_compile_side_by_side)
{
  g_autoptr (Stream) stream = stream_new ();

  layer_block ("clBuildProgram");
  ClvProgram *other =
      clv_program_new (stream->queue, CLV_SOURCES (source), "-DOTHER");
  stream->program = clv_program_new (stream->queue, CLV_SOURCES (source), " ");
  layer_wait_for_count ("clBuildProgram", 2);
  layer_block (NULL);

  stream->kernel =
      clv_program_kernel (stream->program, "mark", GROUP_X, GROUP_Y);
  assert_marked (launch (stream), 1);
  clv_program_free (other);
}
GST_END_TEST;

/* Fetching it would double the first start. */
GST_START_TEST (test_no_binary_is_fetched_from_pocl_unasked)
{
  g_unsetenv ("GST_CLV_CACHE_DIR");
  layer_settings ()->pocl_version = "0.1";

  stream_free (build (stream_new ()));
  ck_assert_int_eq (layer_count ("clCreateProgramWithSource"), 1);
  ck_assert_int_eq (layer_count ("clGetProgramInfo"), 0);
}
GST_END_TEST;

/* On PoCL, no launch starts while a binary is fetched for the cache. */
GST_START_TEST (test_no_binary_is_fetched_beside_a_running_queue)
{
  gboolean running = __i__;
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autoptr (Stream) other = build_with (stream_new (), "-DOTHER");
  g_autoptr (Stream) compiling = stream_new ();

  g_setenv ("GST_CLV_CACHE_DIR", folder, TRUE);
  layer_reset_counts ();
  /* The fetch gets no further, so the folder stays empty. */
  layer_fail ("clGetProgramInfo", 1, CL_OUT_OF_HOST_MEMORY);
  if (running)
    launch (other);
  g_thread_join (g_thread_new (NULL, build, compiling));

  ck_assert_int_eq (
      layer_count ("clGetProgramInfo"), !running || !device->pocl_version);
  ck_assert_int_eq (g_rmdir (folder), 0);
}
GST_END_TEST;

/* One stream is stuck in the kernel, and a second launches it on a wider grid.
 * That one has to wait, in any pose, but a third goes on using the kernel. */
GST_START_TEST (test_wider_launch_stalls_only_itself)
{
  layer_settings ()->mali = __i__;
  layer_settings ()->pocl_version = "3.1";
  g_autoptr (Stream) stuck = build (stream_new ());
  g_autoptr (Stream) running = build (stream_new ());

  /* Not even another context keeps them apart. */
  tear_down ();
  g_autoptr (Stream) wider = build (stream_new ());

  stuck->width = running->width = SIDE / 2;
  assert_marked (launch (running), 1);
  layer_pause (TRUE);
  launch (stuck);
  layer_pass_new_kernels ();

  layer_reset_counts ();
  GThread *thread = g_thread_new (NULL, launch, wider);
  layer_wait_for_count ("clWaitForEvents", 1);
  ck_assert_int_eq (layer_count ("clEnqueueNDRangeKernel"), 0);
  assert_marked (launch (running), 2);

  layer_pause (FALSE);
  g_thread_join (thread);
  assert_marked (wider, 1);
  assert_marked (stuck, 1);
}
GST_END_TEST;

GST_START_TEST (test_wider_launch_is_free_on_a_mended_pocl)
{
  layer_settings ()->pocl_version = "6.0";
  g_autoptr (Stream) stuck = build (stream_new ());
  g_autoptr (Stream) wider = build (stream_new ());

  stuck->width = SIDE / 2;
  layer_pause (TRUE);
  launch (stuck);
  layer_pass_new_kernels ();
  assert_marked (launch (wider), 1);
  ck_assert_int_eq (layer_count ("clWaitForEvents"), 0);
  layer_pause (FALSE);
}
GST_END_TEST;

/* The array would fit, but PoCL's compiler might then not. */
GST_START_TEST (test_memory_is_left_for_the_compiler)
{
  layer_settings ()->pocl_version = "3.1";
  g_autoptr (Stream) stream = stream_new ();
  g_autofree char *pages = NULL;
  struct rlimit before, tight;

  ck_assert (g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL));
  getrlimit (RLIMIT_AS, &before);
  tight = (struct rlimit){ g_ascii_strtoull (pages, NULL, 10) * getpagesize () +
        (64 << 20),
    before.rlim_max };
  ck_assert_int_eq (setrlimit (RLIMIT_AS, &tight), 0);
  clv_array_ensure (stream->queue, &stream->cells, 1 << 20);
  setrlimit (RLIMIT_AS, &before);
  g_assert_error (stream->queue->error, CLV_ERROR, CLV_ERROR_NO_MEMORY);
}
GST_END_TEST;

static Suite *
work_suite (void)
{
  Suite *suite = suite_create ("work");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (tcase, set_up, tear_down);
  tcase_add_test (tcase, test_split_launch_covers_each_item_once);
  tcase_add_test (tcase, test_groups_are_split_only_with_a_cost);
  tcase_add_loop_test (tcase, test_long_work_stops_between_pieces, 0, 2);
  tcase_add_test (tcase, test_compile_is_abandoned);
  tcase_add_loop_test (tcase, test_exit_waits_for_a_compile, 0, 2);
  tcase_add_test (tcase, test_compile_holds_up_no_other_queue);
  tcase_add_test (tcase, test_programs_compile_side_by_side);
  tcase_add_test (tcase, test_no_binary_is_fetched_from_pocl_unasked);
  tcase_add_loop_test (
      tcase, test_no_binary_is_fetched_beside_a_running_queue, 0, 2);
  tcase_add_loop_test (tcase, test_wider_launch_stalls_only_itself, 0, 2);
  tcase_add_test (tcase, test_wider_launch_is_free_on_a_mended_pocl);
  tcase_add_test (tcase, test_memory_is_left_for_the_compiler);
  return suite;
}

GST_CHECK_MAIN (work);
