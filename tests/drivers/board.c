/* SPDX-License-Identifier: MIT */
/* What the elements ask of a driver that poses as a Mali. */
#include "tests/elements/camera.h"
#include "tests/elements/digest.h"
#include "tests/layer/layer.h"

#include <errno.h>
#include <gst/allocators/allocators.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>

#define WARM_UP 12

static void
pose_as_mali (void)
{
  layer_settings ()->mali = TRUE;
}

static void
assert_steady (void)
{
  ck_assert_int_eq (layer_count (LAYER_ALLOCATION), 0);
  ck_assert_int_eq (layer_count (LAYER_IMPORT), 0);
  ck_assert_int_eq (layer_count ("clBuildProgram"), 0);
  ck_assert_int_eq (layer_count ("clCreateKernel"), 0);
  ck_assert_int_eq (layer_count ("clEnqueueCopyBuffer"), 0);
  ck_assert_int_eq (layer_count ("clFinish"), 0);
}

/* Returns how many frames were uploaded after the warm-up. */
static guint
run_camera (const char *launch, CameraKind kind)
{
  g_autoptr (Picture) picture = camera_picture ("NV12", 98, 70, 64);
  g_autofree char *expected = digest_expected (launch, picture, WARM_UP);
  g_autoptr (Camera) camera = camera_new (picture, kind, 2);
  g_autoptr (GstHarness) h = harness_new ("%s", launch);

  gst_harness_add_propose_allocation_meta (h, GST_VIDEO_META_API_TYPE, NULL);
  g_autofree char *got = digest_run (h, picture, WARM_UP, camera_wrap, camera);
  g_assert_cmpstr (got, ==, expected);

  layer_reset_counts ();
  g_free (digest_run (h, picture, WARM_UP, camera_wrap, camera));
  assert_steady ();

  guint uploads = layer_count (LAYER_UPLOAD);
  g_autoptr (GstBuffer) output =
      harness_process_buffer (h, picture, camera_capture (camera, picture));
  ck_assert_int_eq (gst_is_dmabuf_memory (gst_buffer_peek_memory (output, 0)),
      !strstr (launch, "clresize"));
  return uploads;
}

GST_START_TEST (test_imports_copy_nothing)
{
  layer_settings ()->import = LAYER_IMPORT_ARM + __i__;
  for (CameraKind kind = 0; kind < CAMERA_N_KINDS; kind++) {
    ck_assert_int_eq (run_camera (ANALYSERS, kind), 0);
    ck_assert_int_eq (run_camera (ALL_FIVE, kind), 0);
  }
  ck_assert_int_eq (layer_live_objects (), 0);
}
GST_END_TEST;

GST_START_TEST (test_falls_back_to_one_copy)
{
  layer_settings ()->import = __i__;
  layer_settings ()->refuse_imports = TRUE;
  ck_assert_int_eq (run_camera ("clfast", CAMERA_NEW_FD), WARM_UP);
  ck_assert_int_eq (run_camera (ALL_FIVE, CAMERA_SHARED_FD), WARM_UP);
}
GST_END_TEST;

GST_START_TEST (test_imports_are_bounded)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 32, 32);
  guint live = 0;

  layer_settings ()->import = LAYER_IMPORT_ARM;
  harness_use_dmabufs ();
  g_autoptr (GstHarness) h = harness_new ("clfast");

  /* Every frame is a dma-buf never seen before. */
  for (int i = 0; i < 300; i++) {
    gst_buffer_unref (harness_process (h, picture));
    if (i == 100)
      live = layer_live_objects ();
  }
  ck_assert_int_eq (layer_count (LAYER_IMPORT), 300);
  ck_assert_int_le (layer_live_objects (), live + 8);
}
GST_END_TEST;

GST_START_TEST (test_one_upload_and_no_download)
{
  g_autoptr (GstHarness) h =
      harness_new ("%s", __i__ ? ALL_FIVE " ! cloverlay" : ANALYSERS);
  g_autoptr (Picture) picture = picture_new ("NV12", 64, 48);

  digest_draw (picture, 0);
  for (int i = 0; i < WARM_UP + 240; i++) {
    if (i == WARM_UP)
      layer_reset_counts ();
    gst_buffer_unref (harness_process (h, picture));
  }
  assert_steady ();
  ck_assert_int_eq (layer_count (LAYER_UPLOAD), 240);
  ck_assert_int_eq (layer_count (LAYER_DOWNLOAD), 0);

  g_autoptr (GstBuffer) output = harness_process (h, picture);
  for (int i = 0; i < 3; i++)
    g_bytes_unref (gst_clv_buffer_get_tracks_bytes (output, NULL));
  ck_assert_int_eq (layer_count (LAYER_DOWNLOAD), 1);
}
GST_END_TEST;

/* With the device stopped, an element that waited for it would hang. */
GST_START_TEST (test_never_waits_for_the_device)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 64, 48);
  g_autofree char *expected =
      digest_expected (ALL_FIVE " ! cloverlay", picture, CLV_FRAMES_IN_FLIGHT);
  g_autoptr (GstHarness) h = harness_new (ALL_FIVE " ! cloverlay");
  g_autoptr (GString) got = g_string_new (NULL);

  layer_pause (TRUE);
  for (int i = 0; i < CLV_FRAMES_IN_FLIGHT; i++) {
    digest_draw (picture, i);
    ck_assert_int_eq (harness_push (h, picture), GST_FLOW_OK);
  }
  ck_assert_int_eq (gst_harness_buffers_received (h), CLV_FRAMES_IN_FLIGHT);
  layer_pause (FALSE);

  for (int i = 0; i < CLV_FRAMES_IN_FLIGHT; i++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (h);

    digest_output (got, h, output);
  }
  g_assert_cmpstr (got->str, ==, expected);
}
GST_END_TEST;

/* The camera gets its only buffer back when the kernels end, and no sooner. */
GST_START_TEST (test_holds_a_frame_while_it_is_read)
{
  g_autoptr (Picture) picture = camera_picture ("NV12", 64, 48, 4);
  g_autoptr (Camera) camera = camera_new (picture, CAMERA_ONE_FD, 1);

  layer_settings ()->import = LAYER_IMPORT_ARM;
  g_autoptr (GstHarness) h = harness_new (ANALYSERS);

  layer_pause (TRUE);
  gst_buffer_unref (
      harness_process_buffer (h, picture, camera_capture (camera, picture)));
  ck_assert (!camera_has_free_buffer (camera));
  layer_pause (FALSE);
  gst_buffer_unref (camera_capture (camera, picture));
}
GST_END_TEST;

typedef struct
{
  GAsyncQueue *entered, *leave;
} Stall;

static void
stall_thread (gpointer data, GstMiniObject *freed)
{
  Stall *stall = data;

  g_async_queue_push (stall->entered, stall);
  g_async_queue_pop (stall->leave);
}

static void
count_freed (gpointer count, GstMiniObject *freed)
{
  g_atomic_int_inc ((int *) count);
}

/* As on a busy machine, the thread that lets go of frames stops running. */
GST_START_TEST (test_held_frames_are_bounded)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 32, 32);
  Stall stall = { g_async_queue_new (), g_async_queue_new () };
  int freed = 0;

  layer_settings ()->import = LAYER_IMPORT_ARM;
  harness_use_dmabufs ();
  GstHarness *h = harness_new ("clfast");
  GstBuffer *frame = harness_buffer (picture);

  gst_mini_object_weak_ref (GST_MINI_OBJECT (frame), stall_thread, &stall);
  layer_pause (TRUE);
  gst_buffer_unref (harness_process_buffer (h, picture, frame));
  layer_pause (FALSE);
  g_async_queue_pop (stall.entered);

  for (int pushed = 1; pushed <= 2 * WARM_UP; pushed++) {
    if (pushed == WARM_UP)
      layer_reset_counts ();
    frame = harness_buffer (picture);
    gst_mini_object_weak_ref (GST_MINI_OBJECT (frame), count_freed, &freed);
    gst_buffer_unref (harness_process_buffer (h, picture, frame));
    ck_assert_int_le (pushed - g_atomic_int_get (&freed), CLV_FRAMES_IN_FLIGHT);
  }
  ck_assert_int_eq (layer_count (LAYER_ALLOCATION), 0);

  g_async_queue_push (stall.leave, &stall);
  harness_free (h);
  ck_assert_int_eq (freed, 2 * WARM_UP);
  g_async_queue_unref (stall.entered);
  g_async_queue_unref (stall.leave);
}
GST_END_TEST;

/* A memfd has no fence, so this stands in for one that never signals. A signal
 * interrupts every other wait for it. */
static gboolean producer_hangs;

/* By another name, as glibc declares poll() never to read its array. */
__attribute__ ((visibility ("default"))) int poll_fence (
    struct pollfd *fds, nfds_t nfds, int timeout) __asm__("poll");

int
poll_fence (struct pollfd *fds, nfds_t nfds, int timeout)
{
  static guint waits;
  struct timespec limit = { timeout / 1000, timeout % 1000 * 1000000L };
  struct stat info;

  if (nfds != 1 || fstat (fds->fd, &info) != 0 || !S_ISREG (info.st_mode) ||
      !producer_hangs)
    return ppoll (fds, nfds, timeout < 0 ? NULL : &limit, NULL);
  errno = EINTR;
  return waits++ % 2 == 0 ? -1 : 0;
}

GST_START_TEST (test_unfinished_frame_is_not_read)
{
  g_autoptr (Picture) picture = camera_picture ("NV12", 64, 48, 4);
  g_autoptr (Camera) camera = camera_new (picture, CAMERA_ONE_FD, 1);

  layer_settings ()->import = LAYER_IMPORT_ARM + __i__;
  g_autoptr (GstHarness) h = harness_new (ANALYSERS);

  gst_buffer_unref (
      harness_process_buffer (h, picture, camera_capture (camera, picture)));
  GstBuffer *frame = camera_capture (camera, picture);
  producer_hangs = TRUE;
  GstFlowReturn flow = gst_harness_push (h, frame);
  producer_hangs = FALSE;

  ck_assert_int_eq (flow, GST_FLOW_ERROR);
  ck_assert_int_eq (gst_harness_buffers_in_queue (h), 0);
  g_autofree char *text = harness_pop_message (h, GST_MESSAGE_ERROR);
  ck_assert_msg (text && strstr (text, "did not finish writing"), "%s", text);
  ck_assert (!harness_pop_message (h, GST_MESSAGE_ERROR));
  gst_buffer_unref (camera_capture (camera, picture));
}
GST_END_TEST;

GST_START_TEST (test_changes_compile_nothing)
{
  static const char *const changes[][3] = { { "clresize", "width", "80" },
    { "clbilateral", "diameter", "9" }, { "clbilateral", "sigma-color", "60" },
    { "clfast", "threshold", "7" }, { "clfast", "max-keypoints", "40" },
    { "cllktracker", "max-tracks", "20" }, { "cllktracker", "levels", "2" },
    { "cllktracker", "iterations", "5" },
    { "cllktracker", "min-distance", "4" }, { "cltvl1flow", "lambda", "0.2" },
    { "cltvl1flow", "iterations", "7" }, { "cltvl1flow", "downscale", "2" } };

  layer_settings ()->mali = __i__;
  g_autoptr (GstHarness) h = harness_new (ALL_FIVE " ! cloverlay");
  g_autoptr (Picture) first = picture_new ("NV12", 130, 100);

  g_free (digest_run (h, first, 2, NULL, NULL));
  layer_reset_counts ();
  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    g_autoptr (Picture) picture = picture_new ("NV12", 134 + 6 * (int) i, 102);

    gst_util_set_object_arg (G_OBJECT (harness_element (h, changes[i][0])),
        changes[i][1], changes[i][2]);
    g_free (digest_run (h, picture, 2, NULL, NULL));
    ck_assert_msg (layer_count ("clBuildProgram") == 0, "%s", changes[i][1]);
  }
}
GST_END_TEST;

typedef struct
{
  Picture *picture;
  GstBuffer *buffer;
} Outcome;

static Outcome
run_with_groups (gsize limit)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 200, 150);

  layer_settings ()->group_limit = limit;
  g_autoptr (GstHarness) h =
      harness_new ("clresize width=120 ! clbilateral ! " ANALYSERS
                   " ! cloverlay tracks=false flow=none");

  digest_draw (picture, 0);
  gst_buffer_unref (harness_process (h, picture));
  digest_draw (picture, 1);

  GstBuffer *buffer = harness_process (h, picture);
  return (Outcome){ harness_picture (h, buffer), buffer };
}

static void
assert_same_motion (GstBuffer *a, GstBuffer *b)
{
  guint count, other_count;
  g_autofree GstClvTrack *tracks = gst_clv_buffer_get_tracks (a, &count, NULL);
  g_autofree GstClvTrack *others =
      gst_clv_buffer_get_tracks (b, &other_count, NULL);

  ck_assert (count > 0 && count == other_count);
  for (guint i = 0; i < count; i++) {
    ck_assert (
        tracks[i].id == others[i].id && tracks[i].status == others[i].status);
    g_assert_cmpfloat (
        hypotf (tracks[i].x - others[i].x, tracks[i].y - others[i].y), <, 0.05);
  }

  int width, height;
  const float *field = gst_clv_flow_meta_get_field (
      gst_clv_buffer_get_flow_meta (a), &width, &height, NULL);
  const float *other = gst_clv_flow_meta_get_field (
      gst_clv_buffer_get_flow_meta (b), NULL, NULL, NULL);

  g_assert_cmpfloat (
      scene_flow_distance (field, other, width * height), <, 0.02);
}

GST_START_TEST (test_small_work_groups)
{
  Outcome outcomes[] = { run_with_groups (0),
    run_with_groups (__i__ ? 16 : 64) };

  ck_assert_int_eq (
      picture_max_difference (outcomes[0].picture, outcomes[1].picture), 0);
  assert_same_motion (outcomes[0].buffer, outcomes[1].buffer);
  for (int i = 0; i < 2; i++) {
    picture_free (outcomes[i].picture);
    gst_buffer_unref (outcomes[i].buffer);
  }
}
GST_END_TEST;

GST_START_TEST (test_launch_budget)
{
  g_autoptr (GstHarness) h = harness_new ("clfast ! cllktracker");
  g_autoptr (Picture) picture = picture_new ("NV12", 1280, 720);

  for (int i = 0; i < 3; i++) {
    layer_reset_counts ();
    gst_buffer_unref (harness_process (h, picture));
  }
  ck_assert_int_gt (layer_count ("clEnqueueNDRangeKernel"), 0);
  ck_assert_int_le (layer_count ("clEnqueueNDRangeKernel"), 12);
}
GST_END_TEST;

static Suite *
board_suite (void)
{
  Suite *suite = suite_create ("board");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (tcase, pose_as_mali, NULL);
  tcase_add_loop_test (tcase, test_imports_copy_nothing, 0, 3);
  tcase_add_loop_test (tcase, test_falls_back_to_one_copy, 0, 4);
  tcase_add_test (tcase, test_imports_are_bounded);
  tcase_add_loop_test (tcase, test_one_upload_and_no_download, 0, 2);
  tcase_add_test (tcase, test_never_waits_for_the_device);
  tcase_add_test (tcase, test_holds_a_frame_while_it_is_read);
  tcase_add_test (tcase, test_held_frames_are_bounded);
  tcase_add_loop_test (tcase, test_unfinished_frame_is_not_read, 0, 3);
  tcase_add_loop_test (tcase, test_changes_compile_nothing, 0, 2);
  tcase_add_loop_test (tcase, test_small_work_groups, 0, 2);
  tcase_add_test (tcase, test_launch_budget);
  return suite;
}

GST_CHECK_MAIN (board);
