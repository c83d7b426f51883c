/* SPDX-License-Identifier: MIT */
/* When a camera gets its buffer back from an element whose work is slow. */
#include "tests/elements/camera.h"
#include "tests/elements/probe.h"
#include "tests/layer/layer.h"

static gint resumed;

/* Reads the input once. Then comes other work, which on the first frame stalls.
 */
static void
read_then_work (GstClvFrame *frame)
{
  ClvFrame copies[2] = { frame->in, frame->in };

  for (int i = 0; i < 2; i++) {
    copies[i].planes[0] = (ClvPlane){ 0 };
    clv_plane_ensure (
        frame->queue, copies[i].planes, frame->in.width, frame->in.height, 1);
  }
  clv_copier_run (&frame->stream->copier, &frame->in, &copies[0]);
  if (!frame->has_history)
    layer_pause (TRUE);
  clv_copier_run (&frame->stream->copier, &copies[0], &copies[1]);
  layer_pass_new_kernels ();
  for (int i = 0; i < 2; i++)
    clv_plane_clear (frame->queue, copies[i].planes);
}

static gpointer
resume_soon (gpointer unused)
{
  g_usleep (100000);
  g_atomic_int_set (&resumed, TRUE);
  layer_pause (FALSE);
  return NULL;
}

GST_START_TEST (test_input_goes_back_after_its_last_reader)
{
  g_autoptr (Picture) picture = camera_picture ("GRAY8", 50, 34, 4);
  g_autoptr (Camera) camera = camera_new (picture, CAMERA_ONE_FD, 1);

  layer_settings ()->mali = __i__ != LAYER_IMPORT_NONE;
  layer_settings ()->import = __i__;
  g_autoptr (GstHarness) h = probe_analyser_new (read_then_work);

  /* The second capture would hang if the buffer waited for all of the work. */
  gst_buffer_unref (
      harness_process_buffer (h, picture, camera_capture (camera, picture)));
  GstBuffer *second = camera_capture (camera, picture);
  GThread *resumer = g_thread_new ("resume", resume_soon, NULL);

  /* A busy element does not ask for the next frame while it holds one unread.
   */
  gst_buffer_unref (harness_process_buffer (h, picture, second));
  ck_assert (g_atomic_int_get (&resumed) || camera_has_free_buffer (camera));
  g_thread_join (resumer);
}
GST_END_TEST;

static Suite *
inputs_suite (void)
{
  Suite *suite = suite_create ("inputs");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (tcase, test_input_goes_back_after_its_last_reader, 0,
      LAYER_IMPORT_KHR + 1);
  return suite;
}

GST_CHECK_MAIN (inputs);
