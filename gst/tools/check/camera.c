/* SPDX-License-Identifier: MIT */
/* Plays a camera into a filter, which reads every plane, and reports what that
 * element logs about its input. */
#include "chain.h"
#include "system.h"

#include <gst/allocators/allocators.h>
#include <string.h>

#define N_FRAMES 20
/* No camera has this width, with which frames would pass through unread. */
#define OUTPUT_WIDTH 90
#define LOG_PREFIX "input "

typedef struct
{
  GMutex lock;
  /* The element's different explanations, between semicolons. */
  GString *ways;
  gchar *layout;
} Watch;

static void
note_way (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message,
    gpointer data)
{
  const gchar *text = gst_debug_message_get (message);
  Watch *watch = data;

  if (!g_str_has_prefix (gst_debug_category_get_name (category), "cl") ||
      !text || !g_str_has_prefix (text, LOG_PREFIX))
    return;

  text += strlen (LOG_PREFIX);
  g_mutex_lock (&watch->lock);
  if (!strstr (watch->ways->str, text))
    g_string_append_printf (
        watch->ways, "%s%s", watch->ways->len > 0 ? "; then " : "", text);
  g_mutex_unlock (&watch->lock);
}

static GstPadProbeReturn
note_layout (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  if (gst_buffer_n_memory (buffer) > 0 &&
      gst_video_info_from_caps (&info, caps))
    ((Watch *) data)->layout =
        g_strdup_printf ("%s %dx%d, rows of %d bytes, %u x %s",
            gst_video_format_to_string (
                meta ? meta->format : GST_VIDEO_INFO_FORMAT (&info)),
            info.width, info.height, meta ? meta->stride[0] : info.stride[0],
            gst_buffer_n_memory (buffer),
            gst_is_dmabuf_memory (gst_buffer_peek_memory (buffer, 0))
                ? "dma-buf"
                : "host memory");
  return GST_PAD_PROBE_REMOVE;
}

static gboolean
play (const CheckCamera *settings, const gchar *io_mode, Watch *watch,
    GError **error)
{
  /* v4l2src takes the size that is nearest to the first of these caps. */
  g_autofree gchar *line = g_strdup_printf (
      "v4l2src name=camera ! video/x-raw,width=%d,height=%d;video/x-raw "
      "! clresize width=%d ! fakesink",
      settings->width, settings->height, OUTPUT_WIDTH);
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (line, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

  if (!pipeline) {
    g_prefix_error (error, "Install gstreamer1.0-plugins-good: ");
    return FALSE;
  }

  g_autoptr (GstElement) camera =
      gst_bin_get_by_name (GST_BIN (pipeline), "camera");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (camera, "src");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  g_object_set (
      camera, "device", settings->path, "num-buffers", N_FRAMES, NULL);
  gst_util_set_object_arg (G_OBJECT (camera), "io-mode", io_mode);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, note_layout, watch, NULL);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    return TRUE;

  GError *problem = check_parse_problem (message);
  if (strstr (problem->message, "not-negotiated"))
    g_prefix_error (&problem,
        "The camera offers no raw format that the elements take, so it needs "
        "a decoder or videoconvert.\n");
  g_propagate_error (error, problem);
  return FALSE;
}

static gboolean
report_mode (const CheckCamera *settings, const gchar *io_mode,
    CheckOutcome *outcome, GError **error)
{
  Watch watch = { .ways = g_string_new (NULL) };

  check_begin_step (
      outcome, "v4l2src device=%s io-mode=%s", settings->path, io_mode);
  gst_debug_add_log_function (note_way, &watch, NULL);
  gboolean played = play (settings, io_mode, &watch, error);
  gst_debug_remove_log_function_by_data (&watch);
  check_end_step ();

  if (played)
    g_print ("- `io-mode=%s` gives %s. It is %s.\n", io_mode,
        watch.layout ? watch.layout : "an unknown layout",
        watch.ways->len > 0 ? watch.ways->str
                            : "not known whether it is copied, because this "
                              "GStreamer was built without logging");
  g_string_free (watch.ways, TRUE);
  g_free (watch.layout);
  return played;
}

gboolean
check_report_camera (gconstpointer data, CheckOutcome *outcome, GError **error)
{
  const CheckCamera *settings = data;
  g_autoptr (GError) refusal = NULL;

  if (!g_getenv ("GST_DEBUG"))
    gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_set_active (TRUE);
  gst_debug_set_threshold_for_name ("cl*", GST_LEVEL_INFO);

  g_print ("### Camera `%s`\n\n", settings->path);
  if (!report_mode (settings, "auto", outcome, error))
    return FALSE;
  if (!report_mode (settings, "dmabuf", outcome, &refusal))
    g_print ("- `io-mode=dmabuf` does not work, so this camera cannot export "
             "its buffers: %s\n",
        g_strdelimit (refusal->message, "\n", ' '));
  g_print ("\n");
  return TRUE;
}
