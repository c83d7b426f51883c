/* SPDX-License-Identifier: MIT */
/* Reads tracks from a camera, or from any other source.
 *
 *   cc tracks.c \
 *     $(pkg-config --cflags --libs gstreamer-clv-1.0 gstreamer-app-1.0)
 *   ./a.out
 *   ./a.out 'filesrc location=in.mp4 ! queue ! decodebin'
 */
#include <gst/app/app.h>
#include <gst/clv/clv.h>

/* We never look at pixels. Saying that any row padding will do lets a camera's
 * buffers through without a copy. */
static GstPadProbeReturn
accept_padding (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static GstFlowReturn
print_tracks (GstAppSink *sink, gpointer data)
{
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
  g_autoptr (GError) error = NULL;
  guint count, followed = 0;
  gdouble dx = 0, dy = 0;

  if (!sample)
    return GST_FLOW_FLUSHING;

  /* This waits for the device. */
  const GstClvTrack *tracks = gst_clv_tracks_meta_get_tracks (
      gst_clv_buffer_get_tracks_meta (gst_sample_get_buffer (sample)), &count,
      &error);
  if (!tracks) {
    g_printerr ("%s\n", error->message);
    return GST_FLOW_ERROR;
  }

  for (guint i = 0; i < count; i++) {
    if (tracks[i].status == GST_CLV_TRACK_TRACKED) {
      dx += tracks[i].x - tracks[i].prev_x;
      dy += tracks[i].y - tracks[i].prev_y;
      followed++;
    }
  }
  g_print ("%u tracks moved by (%.1f, %.1f)\n", followed,
      dx / MAX (followed, 1), dy / MAX (followed, 1));
  return GST_FLOW_OK;
}

/* Returns the error that ended the stream, or NULL. */
static GError *
wait_for_end (GstBus *bus)
{
  for (;;) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE,
            GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
    g_autoptr (GError) error = NULL;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      gst_message_parse_error (message, &error, NULL);
    if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_WARNING)
      return g_steal_pointer (&error);

    /* A short sound file gives this warning, and then nothing more. */
    gst_message_parse_warning (message, &error, NULL);
    if (g_error_matches (error, GST_PARSE_ERROR, GST_PARSE_ERROR_DELAYED_LINK))
      return g_error_new_literal (GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
          "The source has no video stream.");
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  g_autofree gchar *launch = g_strconcat (argc > 1 ? argv[1] : "v4l2src",
      " ! clfast ! cllktracker ! appsink name=sink sync=false", NULL);
  g_autoptr (GstElement) pipeline = gst_parse_launch (launch, &error);
  if (error) {
    g_printerr ("%s\n", error->message);
    return 1;
  }

  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, accept_padding, NULL, NULL);
  gst_app_sink_set_callbacks (GST_APP_SINK (sink),
      &(GstAppSinkCallbacks){ .new_sample = print_tracks }, NULL, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  error = wait_for_end (bus);
  if (error)
    g_printerr ("%s\n", error->message);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return error != NULL;
}
