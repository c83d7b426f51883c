/* SPDX-License-Identifier: MIT */
/* A random pipeline must give what it gives with every frame forced through
 * system memory. CLV_SOAK_SECONDS makes it go on for that long. */
#include "digest.h"
#include "recipe.h"

#include <gst/app/app.h>

#define QUICK_PIPELINES 12
#define DISTURBANCES 12

typedef struct
{
  const Recipe *recipe;
  GstElement *pipeline;
  gint next_frame;
  /* A digest for each sink, in the order of the pipeline's children. */
  GPtrArray *digests;
} Run;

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

  /* A pad that is being stopped has lost them. */
  if (caps)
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

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, func, data, NULL);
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

static void
rewind_to (Run *run, GstState state)
{
  gst_element_set_state (run->pipeline, state);
  run->next_frame = 0;
}

static void
collect (Run *run, GString *text)
{
  for (guint i = 0; i < run->digests->len; i++) {
    GString *digest = run->digests->pdata[i];

    if (text) {
      ck_assert_uint_gt (digest->len, 0);
      g_string_append_printf (text, "sink %u:\n%s", i, digest->str);
    }
    g_string_truncate (digest, 0);
  }
}

/* GStreamer stops an element's source pad before its sink pad. A sticky event
 * that arrives in between fails, and the thread that pushed it reports a bare
 * flow error, with stock elements too. Ours post an error of their own. */
static gboolean
is_bare_flow_error (GstMessage *message)
{
  const GstStructure *details = NULL;
  int flow;

  gst_message_parse_error_details (message, &details);
  return details && gst_structure_get_int (details, "flow-return", &flow) &&
      flow == GST_FLOW_ERROR;
}

static void
assert_no_failure (GstBus *bus, gboolean stopped)
{
  GstMessage *message;

  while ((message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR))) {
    g_autofree char *text =
        gst_structure_to_string (gst_message_get_structure (message));

    ck_assert_msg (stopped && is_bare_flow_error (message), "%s: %s",
        GST_MESSAGE_SRC_NAME (message), text);
    gst_message_unref (message);
  }
}

/* From this thread, while the frames flow. What comes out meanwhile depends on
 * timing, so it only has to come without an error. */
static void
disturb (Run *run)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (run->pipeline);
  g_autoptr (GRand) rand = g_rand_new_with_seed (test_random_int (0, 1 << 30));

  for (int i = 0; i < DISTURBANCES; i++) {
    gboolean stopped = FALSE;

    gst_element_set_state (run->pipeline,
        g_rand_boolean (rand) ? GST_STATE_PLAYING : GST_STATE_PAUSED);
    g_usleep (g_rand_int_range (rand, 0, 5000));
    for (GList *link = GST_BIN_CHILDREN (run->pipeline); link;
         link = link->next)
      recipe_change_properties (link->data, g_rand_int (rand));
    if (g_rand_boolean (rand)) {
      seek_to (run, g_rand_int_range (rand, 0, RECIPE_N_FRAMES - 2));
    } else if (g_rand_boolean (rand)) {
      rewind_to (run, GST_STATE_READY);
      stopped = TRUE;
    }
    assert_no_failure (bus, stopped);
  }
  rewind_to (run, GST_STATE_NULL);
  collect (run, NULL);
}

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

static char *
play (const Recipe *recipe, gboolean oracle)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (recipe->launch, &error);
  g_autoptr (GPtrArray) digests = g_ptr_array_new_with_free_func (free_string);
  Run run = { recipe, pipeline, 0, digests };
  GString *text = g_string_new (NULL);
  guint index = 0;

  g_assert_no_error (error);
  harness_give_context (pipeline);
  for (GList *link = GST_BIN_CHILDREN (pipeline); link; link = link->next)
    instrument (&run, link->data, index++, oracle);

  if (!oracle)
    disturb (&run);
  harness_play_to_end (pipeline);
  seek_to (&run, 4);
  harness_play_to_end (pipeline);
  rewind_to (&run, GST_STATE_READY);
  harness_play_to_end (pipeline);
  rewind_to (&run, GST_STATE_NULL);
  collect (&run, text);
  return g_string_free (text, FALSE);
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

  for (int i = 0; i < QUICK_PIPELINES || g_get_monotonic_time () < end; i++) {
    g_autoptr (Recipe) recipe = recipe_new (!soak);

    g_print ("# %d: %s\n", i, recipe->launch);
    g_autofree char *expected = play (recipe, TRUE);
    g_autofree char *got = play (recipe, FALSE);
    assert_same_lines (got, expected);
  }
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
