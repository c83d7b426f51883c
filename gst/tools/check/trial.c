/* SPDX-License-Identifier: MIT */
#include "trial.h"

#include "chain.h"
#include "cl/runtime/queue.h"

#include <string.h>

/* Odd, and no multiple of any tile, so that kernels take their edge paths. */
#define SMALL_WIDTH 333
#define SMALL_HEIGHT 187

/* A timing ends when it has this many frames and this duration, or the longer
 * duration alone. */
#define TIMED_FRAMES 5
#define TIMED_DURATION (200 * GST_MSECOND)
#define LONG_DURATION GST_SECOND
/* No element holds back more frames than this. */
#define MAX_HELD 256

typedef struct
{
  const CheckCase *settings;
  const CheckClip *clip;
  GstClvContext *context;
  /* One period of the clip, with the results that the element needs. */
  GPtrArray *inputs;
  CheckChain *chain;
  guint n_pushed, n_judged;
  /* Receives the samples of the last picture, unless it is NULL. */
  CheckOutcome *outcome;
} Run;

/* Where launches are noted, while the element on trial runs. */
static CheckOutcome *traced;

static void
run_clear (Run *run)
{
  g_clear_pointer (&run->chain, check_chain_free);
  g_clear_pointer (&run->inputs, g_ptr_array_unref);
  gst_clear_object (&run->context);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

static GstBuffer *
upload (GstClvContext *context, GstBuffer *frame, GError **error)
{
  gsize size = gst_buffer_get_size (frame);
  GstMemory *memory = gst_clv_memory_new (context, size, error);

  if (!memory)
    return NULL;

  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  GstMapInfo map;

  gst_buffer_append_memory (buffer, memory);
  if (!gst_buffer_map (buffer, &map, GST_MAP_WRITE)) {
    g_set_error_literal (
        error, CHECK_ERROR, CHECK_BROKEN, "Device memory cannot be mapped.");
    return NULL;
  }
  gst_buffer_extract (frame, 0, map.data, size);
  gst_buffer_unmap (buffer, &map);
  return g_steal_pointer (&buffer);
}

static gboolean
make_inputs (Run *run, gboolean on_device, GError **error)
{
  run->context = gst_clv_context_new (NULL, error);
  run->inputs =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);

  for (guint i = 0; run->context && i < CHECK_PERIOD; i++) {
    GstBuffer *frame = check_clip_get_frame (run->clip, i);

    frame = on_device ? upload (run->context, frame, error)
                      : gst_buffer_ref (frame);
    if (!frame)
      return FALSE;
    g_ptr_array_add (run->inputs, frame);
  }
  return run->context != NULL;
}

/* An intruder is seen only against a background that has been learned. */
static CheckChain *
start_chain (Run *run, const gchar *description, GstVideoFormat output_format,
    GError **error)
{
  g_autoptr (CheckChain) chain = check_chain_new (
      run->context, description, &run->clip->info, output_format, error);

  if (chain && run->clip->intruder.w > 0 &&
      !check_chain_lead_in (chain, run->inputs->pdata[0], error))
    return NULL;
  return g_steal_pointer (&chain);
}

static gboolean
attach_results (Run *run, const gchar *upstream, GError **error)
{
  g_autoptr (CheckChain) chain =
      start_chain (run, upstream, GST_VIDEO_FORMAT_UNKNOWN, error);

  for (guint i = 0; chain && i < CHECK_PERIOD; i++) {
    if (!check_chain_push (chain, run->inputs->pdata[i], i, error))
      return FALSE;
  }
  if (!chain || !check_chain_finish (chain, error))
    return FALSE;
  if (chain->outputs.length != CHECK_PERIOD)
    return check_reject (error, "%s lost frames.", upstream);

  g_ptr_array_set_size (run->inputs, 0);
  while (chain->outputs.length > 0)
    g_ptr_array_add (run->inputs, g_queue_pop_head (&chain->outputs));
  return TRUE;
}

static gboolean
push (Run *run, GError **error)
{
  guint index = run->n_pushed++;

  return check_chain_push (
      run->chain, run->inputs->pdata[index % CHECK_PERIOD], index, error);
}

static gboolean
judge_output (Run *run, GstBuffer *out, guint index, GError **error)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (run->chain->sink);
  g_autofree CheckPicture *before = check_picture_new (
      &run->clip->info, check_clip_get_frame (run->clip, index));
  g_autofree CheckPicture *after = NULL;
  GstVideoInfo info;

  if (gst_structure_has_name (
          gst_caps_get_structure (caps, 0), "video/x-raw")) {
    if (gst_video_info_from_caps (&info, caps))
      after = check_picture_new (&info, out);
    if (!after)
      return check_chain_check_bus (run->chain, error) &&
          check_reject (error, "The frame cannot be mapped.");
  }

  if (after && run->outcome) {
    /* From the middle rows, which have no border. */
    gsize size = 4 * (gsize) info.width * info.height;
    gsize count = MIN (size, sizeof run->outcome->samples);

    memcpy (run->outcome->samples, after->pixels + (size - count) / 2, count);
    run->outcome->n_samples = count;
  }

  CheckFrame frame = { run->clip, index, run->inputs->pdata[index], out, before,
    after, run->settings->tolerance };
  return !run->settings->judge || run->settings->judge (&frame, error);
}

/* Judges those of the first frames that have come out, and drops the rest. */
static gboolean
judge_outputs (Run *run, GError **error)
{
  while (run->chain->outputs.length > 0) {
    g_autoptr (GstBuffer) out = g_queue_pop_head (&run->chain->outputs);
    guint64 index =
        (GST_BUFFER_PTS (out) - run->chain->start) / run->chain->interval;

    if (index >= CHECK_N_VIEWS)
      continue;
    if (!judge_output (run, out, index, error)) {
      g_prefix_error (error, "Frame %u: ", (guint) index);
      return FALSE;
    }
    run->n_judged = index + 1;
  }
  return TRUE;
}

/* Reads the last thing that was computed for the frame. Boxes are on the host
 * already, and an analyser's picture is of no interest. */
static void
read_output (const CheckJob *job, GstBuffer *buffer)
{
  GstClvFlowMeta *flow = gst_clv_buffer_get_flow_meta (buffer);
  GstClvTracksMeta *tracks = gst_clv_buffer_get_tracks_meta (buffer);
  gint width, height;
  GstMapInfo map;
  guint count;

  if (flow)
    gst_clv_flow_meta_get_field (flow, &width, &height, NULL);
  else if (tracks)
    gst_clv_tracks_meta_get_tracks (tracks, &count, NULL);
  else if (job->makes_picture && gst_buffer_map (buffer, &map, GST_MAP_READ))
    gst_buffer_unmap (buffer, &map);
}

static gint
compare_times (gconstpointer a, gconstpointer b)
{
  GstClockTime first = *(GstClockTime *) a, second = *(GstClockTime *) b;

  return (first > second) - (first < second);
}

/* An element waits when it has two frames unfinished, so a push takes a frame's
 * time. The median is that of a device that nothing else disturbs. A @job's
 * outputs are read one frame late, as they would be behind a queue. */
static gboolean
measure (Run *run, const CheckJob *job, gdouble *seconds, GError **error)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (GstClockTime));
  GstClockTime total = 0;

  for (guint i = 0;
       total < (times->len < TIMED_FRAMES ? LONG_DURATION : TIMED_DURATION);
       i++) {
    GstClockTime start = gst_util_get_timestamp ();

    if (!push (run, error))
      return FALSE;
    while (run->chain->outputs.length > 1) {
      g_autoptr (GstBuffer) out = g_queue_pop_head (&run->chain->outputs);

      if (job)
        read_output (job, out);
    }

    GstClockTime time = gst_util_get_timestamp () - start;
    if (i >= CLV_FRAMES_IN_FLIGHT) {
      g_array_append_val (times, time);
      total += time;
    }
  }

  g_array_sort (times, compare_times);

  GstClockTime median = g_array_index (times, GstClockTime, times->len / 2);

  *seconds = (gdouble) median / GST_SECOND;
  return check_chain_finish (run->chain, error);
}

/* Judges the first frames, and then times the rest unless @seconds is NULL. */
static gboolean
play (Run *run, gdouble *seconds, GError **error)
{
  while (run->n_judged < CHECK_N_VIEWS &&
      run->n_pushed < (seconds ? MAX_HELD : CHECK_N_VIEWS)) {
    if (!push (run, error) || !judge_outputs (run, error))
      return FALSE;
  }
  if (!seconds &&
      (!check_chain_finish (run->chain, error) || !judge_outputs (run, error)))
    return FALSE;
  if (run->n_judged < CHECK_N_VIEWS)
    return check_reject (error, "Frame %u did not come out.", run->n_judged);
  return !seconds || measure (run, NULL, seconds, error);
}

/* Takes the lines that GST_CLV_TRACE gives: "launch", the kernel, two counts
 * and the build options. */
static void
note_launch (const gchar *line)
{
  g_auto (GStrv) fields = g_strsplit (line, "\t", -1);

  if (!traced || g_strv_length (fields) != 5)
    return;

  g_autofree gchar *entry = g_strdup_printf ("  %s: %s", fields[1], fields[4]);
  if (!strstr (traced->kernels, entry))
    g_strlcat (traced->kernels, entry, sizeof traced->kernels);
}

static gboolean
run_case (const CheckTrial *trial, const CheckCase *settings,
    const CheckClip *clip, CheckOutcome *outcome, GError **error)
{
  g_autofree gchar *description = g_strchomp (
      g_strjoin (" ", settings->element, settings->properties, NULL));
  g_autofree gchar *forced = g_strdup (g_getenv ("GST_CLV_VARIANT"));
  gboolean timed = clip == trial->large;
  g_auto (Run) run = { settings, clip,
    .outcome = outcome->n_samples == 0 ? outcome : NULL };

  traced = NULL;
  outcome->kernels[0] = '\0';
  check_begin_step (outcome, "%s, %s kernels, %s %dx%d", description,
      trial->variant ? trial->variant : "no", clip->info.finfo->name,
      clip->info.width, clip->info.height);
  if (!make_inputs (&run, TRUE, error) ||
      (settings->upstream && !attach_results (&run, settings->upstream, error)))
    return FALSE;
  if (settings->has_box) {
    GstVideoRectangle box = check_clip_get_box (clip);

    gst_buffer_add_video_region_of_interest_meta (
        run.inputs->pdata[0], "box", box.x, box.y, box.w, box.h);
  }

  /* Only the element on trial gets the variant. It reads it as it starts. */
  traced = outcome;
  if (trial->variant)
    g_setenv ("GST_CLV_VARIANT", trial->variant, TRUE);
  run.chain = start_chain (&run, description, settings->output_format, error);
  g_setenv ("GST_CLV_VARIANT", forced ? forced : "", TRUE);

  return run.chain &&
      play (&run, timed ? &outcome->seconds_per_frame : NULL, error);
}

gboolean
check_run_trial (gconstpointer data, CheckOutcome *outcome, GError **error)
{
  const CheckTrial *trial = data;
  g_autoptr (GArray) list = check_list_cases (trial->element);
  const CheckCase *cases = (CheckCase *) list->data;

  /* Replacing a variable is safe beside the driver's threads; adding is not. */
  g_setenv ("GST_CLV_VARIANT", "", FALSE);
  if (trial->trace) {
    g_setenv ("GST_CLV_TRACE", "1", TRUE);
    g_set_printerr_handler (note_launch);
  }

  for (guint i = 0; i < (trial->thorough ? list->len : 1); i++) {
    g_autoptr (CheckClip) clip = check_clip_new (
        cases[i].format ? cases[i].format : GST_VIDEO_FORMAT_NV12, SMALL_WIDTH,
        SMALL_HEIGHT, cases[i].has_intruder);

    if (!run_case (trial, &cases[i], clip, outcome, error))
      return FALSE;
  }
  return !trial->large || run_case (trial, cases, trial->large, outcome, error);
}

gboolean
check_run_job (gconstpointer data, CheckOutcome *outcome, GError **error)
{
  const CheckJob *job = data;
  g_auto (Run) run = { .clip = job->clip };

  check_begin_step (outcome, "%s", job->description);
  if (!make_inputs (&run, FALSE, error))
    return FALSE;
  run.chain = check_chain_new (run.context, job->description, &job->clip->info,
      job->output_format, error);

  while (
      run.chain && run.chain->outputs.length < 2 && run.n_pushed < MAX_HELD) {
    if (!push (&run, error))
      return FALSE;
  }
  return run.chain && measure (&run, job, &outcome->seconds_per_frame, error);
}
