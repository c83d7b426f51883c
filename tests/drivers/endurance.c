/* SPDX-License-Identifier: MIT */
/* Nothing grows and nothing drifts. CLV_SOAK_SECONDS asks for the full counts,
 * and for a look at the heap too. */
#include "tests/elements/digest.h"
#include "tests/layer/layer.h"

#include <malloc.h>

/* What the heap may gain in the second half: a byte a frame would show. */
#define HEAP_SLACK (256 << 10)
/* Events of the frames in flight come and go. */
#define OBJECT_SLACK 16

#define SMALL_CHAIN \
  "clresize width=32 ! clbilateral ! clfast ! " \
  "cllktracker levels=2 max-tracks=8 ! " \
  "cltvl1flow levels=1 warps=1 iterations=1"

typedef struct
{
  guint objects;
  gsize heap;
} Usage;

static Usage
measure (const char *when)
{
  struct mallinfo2 heap = mallinfo2 ();
  Usage usage = { layer_live_objects (), heap.uordblks + heap.hblkhd };

  g_print ("# %s: %u OpenCL objects, %" G_GSIZE_FORMAT " KiB of heap\n", when,
      usage.objects, usage.heap >> 10);
  return usage;
}

static void
assert_flat (Usage halfway)
{
  Usage end = measure ("at the end");

  ck_assert_int_gt (layer_count ("clEnqueueNDRangeKernel"), 0);
  ck_assert_int_le (end.objects, halfway.objects + OBJECT_SLACK);
  if (test_soaking ())
    ck_assert_int_le (end.heap, halfway.heap + HEAP_SLACK);
}

GST_START_TEST (test_many_frames)
{
  int count = test_soaking () ? 1000000 : 2000;
  g_autoptr (GstHarness) h = harness_new (SMALL_CHAIN);
  g_autoptr (Picture) picture = picture_new ("GRAY8", 40, 40);
  g_autoptr (GString) text = g_string_new (NULL);
  Usage halfway = { 0 };

  digest_draw (picture, 0);
  for (int i = 0; i < count; i++) {
    g_autoptr (GstBuffer) output = harness_process (h, picture);

    if (i % 16 == 0)
      g_assert_true (digest_metas (g_string_truncate (text, 0), output, NULL));
    if (i == count / 2)
      halfway = measure ("frames, halfway");
  }
  assert_flat (halfway);
}
GST_END_TEST;

GST_START_TEST (test_many_starts)
{
  int count = test_soaking () ? 1000 : 200;
  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "videotestsrc num-buffers=3 ! "
      "video/x-raw,format=GRAY8,width=40,height=40 ! " SMALL_CHAIN
      " ! clkeypointenc ! fakesink",
      NULL);
  Usage halfway = { 0 };

  /* The full run also makes a new context for each start. */
  if (!test_soaking () || __i__)
    harness_share_context ();
  harness_give_context (pipeline);
  for (int i = 0; i < count; i++) {
    harness_play_to_end (pipeline);
    gst_element_set_state (pipeline, GST_STATE_NULL);
    if (i == count / 2)
      halfway = measure ("starts, halfway");
  }
  ck_assert_int_eq (layer_live_objects (), halfway.objects);
  assert_flat (halfway);
  harness_unshare_context ();
}
GST_END_TEST;

static Suite *
endurance_suite (void)
{
  Suite *suite = suite_create ("endurance");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_many_frames);
  tcase_add_loop_test (tcase, test_many_starts, 0, test_soaking () ? 2 : 1);
  return suite;
}

GST_CHECK_MAIN (endurance);
