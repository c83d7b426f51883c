/* SPDX-License-Identifier: MIT */
/* One video's pipeline. File names and the user's text only ever go into
 * properties, never into a launch line. */
#include "extract.h"

#include <gst/clv/clv.h>

#define PROGRESS_INTERVAL (200 * GST_MSECOND)

/* The picture is turned once it is small and grey, which costs least. */
#define PREPARE \
  "clresize name=resize method=area add-borders=false ! " \
  "video/x-raw,format=GRAY8 ! videoflip video-direction=auto ! " \
  "queue max-size-buffers=2 ! "
#define FLOW "cltvl1flow name=flow ! "
#define IMAGES(encoder) \
  FLOW "tee name=both " \
       "both. ! queue ! clflowenc name=x output=x ! " encoder \
       " ! multifilesink name=flow_x async=false " \
       "both. ! queue ! clflowenc name=y output=y ! " encoder \
       " ! multifilesink name=flow_y async=false"

/* 95 is the quality that OpenCV, and so denseflow, writes. */
static const gchar *const launch_lines[] = {
  [EXTRACT_JPG] = PREPARE IMAGES ("jpegenc quality=95"),
  [EXTRACT_PNG] = PREPARE IMAGES ("pngenc"),
  [EXTRACT_FLO] = PREPARE FLOW "clflowenc ! multifilesink name=flow_xy",
  [EXTRACT_TRACKS] =
      PREPARE "clfast ! cllktracker ! clkeypointenc ! filesink name=tracks",
};

typedef struct
{
  const ExtractOptions *options;
  GstElement *pipeline, *source;
  /* For the streaming thread: the frames that have been decoded. */
  guint decoded;
  /* Atomic: those that have been analysed. */
  gint frames;
} Job;

/* Sets a property of the element called @name, if this pipeline has it. */
#define SET(job, name, ...) \
  G_STMT_START \
  { \
    g_autoptr (GstElement) element = \
        gst_bin_get_by_name (GST_BIN ((job)->pipeline), name); \
    if (element) \
      g_object_set (element, __VA_ARGS__, NULL); \
  } \
  G_STMT_END

/* multifilesink reads its location as a printf format. */
static void
set_numbered_files (
    Job *job, const gchar *sink, const gchar *folder, const gchar *pattern)
{
  g_auto (GStrv) parts = g_strsplit (folder, "%", -1);
  g_autofree gchar *escaped = g_strjoinv ("%%", parts);
  g_autofree gchar *location = g_build_filename (escaped, pattern, NULL);

  SET (job, sink, "location", location);
}

static void
set_files (Job *job, const gchar *folder)
{
  gboolean png = job->options->format == EXTRACT_PNG;
  g_autofree gchar *tracks = g_build_filename (folder, "tracks.jsonl", NULL);

  set_numbered_files (
      job, "flow_x", folder, png ? "flow_x_%05d.png" : "flow_x_%05d.jpg");
  set_numbered_files (
      job, "flow_y", folder, png ? "flow_y_%05d.png" : "flow_y_%05d.jpg");
  set_numbered_files (job, "flow_xy", folder, "flow_%05d.flo");
  SET (job, "tracks", "location", tracks);
}

/* Gives each element the options that it has a property for. */
static void
set_options (const GValue *item, gpointer data)
{
  const ExtractOptions *options = data;
  GObject *element = g_value_get_object (item);
  GObjectClass *klass = G_OBJECT_GET_CLASS (element);

  if (g_object_class_find_property (klass, "device"))
    g_object_set (element, "device", options->device, NULL);
  if (g_object_class_find_property (klass, "bound"))
    g_object_set (element, "bound", options->bound, NULL);
  if (g_object_class_find_property (klass, "preset"))
    gst_util_set_object_arg (element, "preset", options->preset);
}

/* Turning a picture does not change which side is the shorter. */
static void
set_short_side (GstElement *resize, const GstCaps *caps, gint side)
{
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps))
    return;

  gboolean wide =
      (gint64) info.width * info.par_n >= (gint64) info.height * info.par_d;

  g_object_set (
      resize, "width", wide ? 0 : side, "height", wide ? side : 0, NULL);
}

static GstPadProbeReturn
watch_input (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Job *job = data;
  GstCaps *caps;

  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
    if (job->decoded++ % job->options->step != 0)
      return GST_PAD_PROBE_DROP;
    g_atomic_int_inc (&job->frames);
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS) {
    gst_event_parse_caps (info->data, &caps);
    set_short_side (GST_PAD_PARENT (pad), caps, job->options->short_side);
  }
  return GST_PAD_PROBE_OK;
}

static gboolean
build (Job *job, const gchar *video, const gchar *folder, GError **error)
{
  job->pipeline = gst_parse_launch_full (launch_lines[job->options->format],
      NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  job->source = job->pipeline ? extract_source_new (video, error) : NULL;
  if (!job->source) {
    g_prefix_error (error,
        "Install the clvision plugin and GStreamer's base and good plugins: ");
    return FALSE;
  }

  GstBin *bin = GST_BIN (job->pipeline);
  g_autoptr (GstIterator) elements = gst_bin_iterate_elements (bin);
  g_autoptr (GstElement) resize = gst_bin_get_by_name (bin, "resize");
  g_autoptr (GstPad) input = gst_element_get_static_pad (resize, "sink");

  gst_iterator_foreach (elements, set_options, (gpointer) job->options);
  set_files (job, folder);
  gst_pad_add_probe (input,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      watch_input, job, NULL);
  gst_bin_add (bin, job->source);
  gst_element_link (job->source, resize);
  /* Without a clock, nothing waits for a frame's time. */
  gst_pipeline_use_clock (GST_PIPELINE (job->pipeline), NULL);
  return TRUE;
}

static gdouble
get_share (const Job *job)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (job->source, "src");
  gint64 position, duration;

  if (!gst_pad_query_position (pad, GST_FORMAT_TIME, &position) ||
      !gst_pad_query_duration (pad, GST_FORMAT_TIME, &duration) ||
      duration <= 0)
    return -1;
  return CLAMP ((gdouble) position / (gdouble) duration, 0, 1);
}

/* What the source warns of is damage. Other warnings leave the results right.
 */
static void
handle_warning (const Job *job, GstMessage *message, GError **error)
{
  g_autoptr (GError) warning = NULL;

  gst_message_parse_warning (message, &warning, NULL);
  if (gst_object_has_as_ancestor (message->src, GST_OBJECT (job->source)))
    g_propagate_error (error, g_steal_pointer (&warning));
  else
    g_printerr ("%s: %s\n", GST_MESSAGE_SRC_NAME (message), warning->message);
}

/* Returns whether the stream has ended. */
static gboolean
handle_message (
    const Job *job, GstMessage *message, GstContext **context, GError **error)
{
  g_autoptr (GstContext) offered = NULL;

  switch (GST_MESSAGE_TYPE (message)) {
    case GST_MESSAGE_ERROR:
      gst_message_parse_error (message, error, NULL);
      break;
    case GST_MESSAGE_WARNING:
      handle_warning (job, message, error);
      break;
    case GST_MESSAGE_HAVE_CONTEXT:
      gst_message_parse_have_context (message, &offered);
      if (gst_context_has_context_type (offered, GST_CLV_CONTEXT_TYPE))
        gst_context_replace (context, offered);
      break;
    default:
      break;
  }
  return GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
}

static GError *
play (
    Job *job, GstContext **context, ExtractProgressFunc progress, gpointer data)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (job->pipeline);
  gboolean ended = FALSE;
  GError *error = NULL;

  if (*context)
    gst_element_set_context (job->pipeline, *context);
  /* An element that cannot start says why on the bus. */
  gst_element_set_state (job->pipeline, GST_STATE_PLAYING);
  while (!ended && !error) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (bus, PROGRESS_INTERVAL,
            GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING |
                GST_MESSAGE_HAVE_CONTEXT);

    if (message)
      ended = handle_message (job, message, context, &error);
    else if (!progress (g_atomic_int_get (&job->frames), get_share (job), data))
      error =
          g_error_new_literal (G_FILE_ERROR, G_FILE_ERROR_INTR, "Interrupted.");
  }
  gst_element_set_state (job->pipeline, GST_STATE_NULL);
  return error;
}

guint
extract_run (const ExtractOptions *options, const gchar *video,
    const gchar *folder, GstContext **context, ExtractProgressFunc progress,
    gpointer data, GError **error)
{
  Job job = { options };
  gint needed = options->format == EXTRACT_TRACKS ? 1 : 2;
  GError *failure = NULL;

  if (build (&job, video, folder, &failure))
    failure = play (&job, context, progress, data);
  gst_clear_object (&job.pipeline);

  if (!failure && job.frames < needed)
    failure = g_error_new (GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
        "Too few frames: %d, where %d are needed.", job.frames, needed);
  if (!failure)
    return job.frames;

  /* The device may be what failed, so the next video opens it again. */
  g_clear_pointer (context, gst_context_unref);
  g_propagate_error (error, failure);
  return 0;
}
