/* SPDX-License-Identifier: MIT */
/* A random pipeline must give what it gives with every frame forced through
 * system memory. CLV_SOAK_SECONDS makes it go on for that long. */
#include "digest.h"
#include "recipe.h"

#include <gst/app/app.h>
#include <string.h>

#define QUICK_PIPELINES 12
#define DISTURBANCES 12
/* The frame that seeks go to, where their output is compared. */
#define SEEK_FRAME 4

typedef struct
{
  const Recipe *recipe;
  GstElement *pipeline;
  gint next_frame;
  /* A digest for each sink, in the order of the pipeline's children. */
  GPtrArray *digests;
} Run;

/* In a digest, this line and the time that it starts from head each stream. */
#define STREAM_MARK "from "

static void
feed (GstAppSrc *src, guint length, gpointer data)
{
  Run *run = data;
  int index = g_atomic_int_add (&run->next_frame, 1);

  if (index >= RECIPE_N_FRAMES) {
    gst_app_src_end_of_stream (src);
    return;
  }

  Picture *picture = run->recipe->shapes[index / RECIPE_FRAMES_PER_SHAPE];
  g_autoptr (GstCaps) caps = harness_caps (picture);

  digest_draw (picture, index);
  GstBuffer *buffer = harness_buffer (picture);
  GST_BUFFER_PTS (buffer) = index * HARNESS_FRAME_TIME;
  GST_BUFFER_DURATION (buffer) = HARNESS_FRAME_TIME;
  gst_app_src_set_caps (src, caps);
  gst_app_src_push_buffer (src, buffer);
}

static gboolean
seek (GstAppSrc *src, guint64 time, gpointer data)
{
  g_atomic_int_set (
      &((Run *) data)->next_frame, (int) (time / HARNESS_FRAME_TIME));
  return TRUE;
}

static GstPadProbeReturn
record (GstPad *pad, GstPadProbeInfo *info, gpointer text)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  if (GST_IS_EVENT (info->data) &&
      GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT) {
    const GstSegment *segment;

    gst_event_parse_segment (info->data, &segment);
    g_string_append_printf (
        text, STREAM_MARK "%" G_GUINT64_FORMAT "\n", segment->start);
  }
  /* A pad that is being stopped has lost its caps. */
  if (GST_IS_BUFFER (info->data) && caps)
    digest_frame (text, caps, info->data);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
edit (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstMapInfo map;

  info->data = gst_buffer_make_writable (info->data);
  g_assert_true (gst_buffer_map (info->data, &map, GST_MAP_READWRITE));
  for (gsize i = 0; i < map.size; i++)
    map.data[i] ^= 0x80;
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
force_system_memory (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  g_autoptr (GstBuffer) input = info->data;
  gpointer bytes;
  gsize size;

  gst_buffer_extract_dup (input, 0, gst_buffer_get_size (input), &bytes, &size);
  info->data = gst_buffer_copy_deep (input);
  gst_buffer_replace_all_memory (info->data,
      gst_memory_new_wrapped (0, bytes, size, 0, size, bytes, g_free));
  return GST_PAD_PROBE_OK;
}

/* The same change at the same frame in both runs. */
static GstPadProbeReturn
change_properties (GstPad *pad, GstPadProbeInfo *info, gpointer salt)
{
  guint frame = GST_BUFFER_PTS (info->data) / HARNESS_FRAME_TIME;

  recipe_change_properties (
      GST_PAD_PARENT (pad), GPOINTER_TO_UINT (salt) + frame / 2 * 5);
  return GST_PAD_PROBE_OK;
}

static void
add_probe (GstElement *element, const char *pad_name, GstPadProbeCallback func,
    gpointer data)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);

  gst_pad_add_probe (pad,
      GST_PAD_PROBE_TYPE_BUFFER |
          (func == record ? GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM : 0),
      func, data, NULL);
}

static void
instrument (Run *run, GstElement *element, guint index, gboolean oracle)
{
  const char *name = GST_OBJECT_NAME (gst_element_get_factory (element));

  if (GST_IS_APP_SRC (element)) {
    gst_app_src_set_callbacks (GST_APP_SRC (element),
        &(GstAppSrcCallbacks){ .need_data = feed, .seek_data = seek }, run,
        NULL);
  } else if (g_str_equal (name, "fakesink")) {
    g_ptr_array_add (run->digests, g_string_new (NULL));
    add_probe (
        element, "sink", record, run->digests->pdata[run->digests->len - 1]);
  } else if (g_str_equal (name, "identity")) {
    add_probe (element, "src", edit, NULL);
  } else if (recipe_is_ours (element)) {
    add_probe (element, "sink", change_properties, GUINT_TO_POINTER (index));
    if (oracle) {
      add_probe (element, "sink", force_system_memory, NULL);
      add_probe (element, "src", force_system_memory, NULL);
    }
  }
}

/* At the source, or it would seek once for each sink. */
static void
seek_to (Run *run, int frame)
{
  g_autoptr (GstElement) src =
      gst_bin_get_by_name (GST_BIN (run->pipeline), "src");

  gst_element_seek_simple (
      src, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, frame * HARNESS_FRAME_TIME);
}

/* GStreamer stops an element's source pad before its sink pad, and stock
 * elements turn a sticky event that arrives in between into a flow error. A
 * flush, which waits for nobody, keeps that from hiding an error of ours. */
static void
rewind_to (Run *run, GstState state)
{
  g_autoptr (GstElement) src =
      gst_bin_get_by_name (GST_BIN (run->pipeline), "src");

  gst_pad_push_event (GST_BASE_SRC_PAD (src), gst_event_new_flush_start ());
  gst_element_set_state (run->pipeline, GST_STATE_READY);

  g_autoptr (GstMessage) failure =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (run->pipeline), GST_MESSAGE_ERROR);
  ck_assert_msg (!failure, "%s",
      failure ? gst_structure_to_string (gst_message_get_structure (failure))
              : "");
  gst_element_set_state (run->pipeline, state);
  run->next_frame = 0;
}

/* Returns the sinks' digests so far, and starts new ones. */
static GStrv
collect (Run *run)
{
  GStrv texts = g_new0 (char *, run->digests->len + 1);

  for (guint i = 0; i < run->digests->len; i++) {
    texts[i] = g_strdup (((GString *) run->digests->pdata[i])->str);
    g_string_truncate (run->digests->pdata[i], 0);
  }
  return texts;
}

/* Pauses, plays, seeks and stops from this thread while the frames flow. With
 * @at_random it also changes properties and seeks anywhere, so that what comes
 * out depends on timing. */
static void
disturb (Run *run, gboolean at_random)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (test_random_int (0, 1 << 30));

  for (int i = 0; i < DISTURBANCES; i++) {
    gst_element_set_state (run->pipeline,
        g_rand_boolean (rand) ? GST_STATE_PLAYING : GST_STATE_PAUSED);
    g_usleep (g_rand_int_range (rand, 0, at_random ? 5000 : 20000));
    for (GList *link = GST_BIN_CHILDREN (run->pipeline); link && at_random;
         link = link->next)
      recipe_change_properties (link->data, g_rand_int (rand));
    if (g_rand_boolean (rand))
      seek_to (run,
          at_random ? g_rand_int_range (rand, 0, RECIPE_N_FRAMES - 2)
                    : SEEK_FRAME);
    else if (g_rand_boolean (rand))
      rewind_to (run, GST_STATE_READY);
  }
  rewind_to (run, GST_STATE_NULL);
}

/* Each stream that was cut short must be the start of a whole one in @expected.
 * Returns how many were compared that had a frame. Tracks' ids go on counting
 * after a seek, so with a tracker only streams from the first frame are. */
static guint
compare_cut_streams (
    const Recipe *recipe, const char *got, const char *expected)
{
  g_auto (GStrv) streams = g_strsplit (got, STREAM_MARK, -1);
  gboolean tracked = strstr (recipe->launch, "cllktracker") != NULL;
  guint count = 0;

  for (char **stream = streams; *stream; stream++) {
    g_autofree char *text = g_strconcat (STREAM_MARK, *stream, NULL);

    if (**stream == 0 || (tracked && **stream != '0'))
      continue;
    ck_assert_msg (
        strstr (expected, text), "no whole stream starts as\n%s", text);
    count += strchr (*stream, '\n')[1] != 0;
  }
  return count;
}

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

/* Returns the digests of three whole streams. Unless it is the oracle, the
 * pipeline is disturbed first, and what it gave meanwhile is put in @cut. */
static GStrv
play (const Recipe *recipe, gboolean oracle, GStrv *cut)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (recipe->launch, &error);
  g_autoptr (GPtrArray) digests = g_ptr_array_new_with_free_func (free_string);
  Run run = { recipe, pipeline, 0, digests };
  guint index = 0;

  g_assert_no_error (error);
  harness_give_context (pipeline);
  for (GList *link = GST_BIN_CHILDREN (pipeline); link; link = link->next)
    instrument (&run, link->data, index++, oracle);

  if (!oracle) {
    disturb (&run, TRUE);
    g_strfreev (collect (&run));
    disturb (&run, FALSE);
    *cut = collect (&run);
  }
  harness_play_to_end (pipeline);
  seek_to (&run, SEEK_FRAME);
  harness_play_to_end (pipeline);
  rewind_to (&run, GST_STATE_READY);
  harness_play_to_end (pipeline);
  rewind_to (&run, GST_STATE_NULL);
  return collect (&run);
}

static void
assert_same_lines (const char *got, const char *expected)
{
  g_auto (GStrv) ours = g_strsplit (got, "\n", -1);
  g_auto (GStrv) theirs = g_strsplit (expected, "\n", -1);

  for (guint i = 0; ours[i] || theirs[i]; i++)
    ck_assert_msg (g_strcmp0 (ours[i], theirs[i]) == 0, "line %u is %s, not %s",
        i, GST_STR_NULL (ours[i]), GST_STR_NULL (theirs[i]));
}

GST_START_TEST (test_random_pipelines)
{
  const char *soak = g_getenv ("CLV_SOAK_SECONDS");
  gint64 end = g_get_monotonic_time () +
      (soak ? g_ascii_strtoll (soak, NULL, 10) * G_USEC_PER_SEC : 0);
  guint n_cut = 0;

  for (int i = 0; i < QUICK_PIPELINES || g_get_monotonic_time () < end; i++) {
    g_autoptr (Recipe) recipe = recipe_new (!soak);

    g_print ("# %d: %s\n", i, recipe->launch);
    g_auto (GStrv) cut = NULL;
    g_auto (GStrv) expected = play (recipe, TRUE, NULL);
    g_auto (GStrv) got = play (recipe, FALSE, &cut);

    for (guint sink = 0; expected[sink]; sink++) {
      ck_assert (strchr (expected[sink], ':'));
      assert_same_lines (got[sink], expected[sink]);
      n_cut += compare_cut_streams (recipe, cut[sink], expected[sink]);
    }
  }
  g_print ("# %u streams that were cut short agreed too\n", n_cut);
}
GST_END_TEST;

static Suite *
random_suite (void)
{
  Suite *suite = suite_create ("random");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_test (tcase, test_random_pipelines);
  return suite;
}

GST_CHECK_MAIN (random);
