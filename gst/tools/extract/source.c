/* SPDX-License-Identifier: MIT */
/* Demuxers take a file that stops short for one that has ended, and decoders
 * hide what they cannot decode, because a player should go on. A dataset must
 * not, so this file looks for the signs of damage itself. */
#include "extract.h"

#include <glib/gstdio.h>
#include <gst/video/video.h>

/* The streams of a whole file end this near to the duration in its header. */
#define DURATION_SLACK (100 * GST_MSECOND)
/* The longest header of an MP4 atom. qtdemux reads that much in hope. */
#define ATOM_HEADER_SIZE 16

/* What deinterlace takes, and what any other format is turned into. */
#define PLAIN_YUV "videoconvert ! video/x-raw,format={I420,Y42B,Y444}"
/* One frame for each frame, made of one field, so that no two times mix. */
#define DEINTERLACE "deinterlace fields=top method=linear"

typedef struct
{
  GstElement *bin;
  guint64 file_size;

  GMutex lock;
  /* The file's media type. */
  GQuark container;
  /* Whether the demuxer has read the headers, and whether they had a video. */
  gboolean has_streams, has_video;
  /* How many streams have not ended, and the latest time that any reached. */
  guint open_streams;
  GstClockTime end;
} Source;

static void
source_free (Source *source)
{
  g_mutex_clear (&source->lock);
  g_free (source);
}

#define FAIL(source, ...) \
  GST_ELEMENT_ERROR ((source)->bin, STREAM, DECODE, (__VA_ARGS__), (NULL))

static gboolean
is_container (const Source *source, const gchar *type)
{
  return source->container == g_quark_from_static_string (type);
}

/* Whether the file's own tables have sent its demuxer beyond the end. */
static gboolean
reads_beyond_end (const Source *source, guint64 offset, guint size)
{
  /* In MP4, every long read after the headers is of a sample. */
  if (is_container (source, "video/quicktime") ||
      is_container (source, "application/x-3gp"))
    return source->has_streams && size > ATOM_HEADER_SIZE &&
        offset + size > source->file_size;

  /* In AVI the index follows the frames, whose length the header gives unless
   * the file was written to a pipe. */
  return is_container (source, "video/x-msvideo") &&
      offset > source->file_size + 1 && offset < G_MAXUINT32;
}

static GstPadProbeReturn
watch_reads (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Source *source = data;

  g_mutex_lock (&source->lock);
  gboolean truncated = reads_beyond_end (source, info->offset, info->size);
  g_mutex_unlock (&source->lock);

  if (truncated)
    FAIL (source, "The file is truncated: it ends before its last frames.");
  return GST_PAD_PROBE_PASS;
}

/* Only these state their duration. For others it is a guess from the bitrate,
 * or is measured on the file as it is. */
static void
check_duration (Source *source, GstPad *pad)
{
  static const gchar *const types[] = { "video/x-matroska", "video/webm",
    "video/x-flv", "video/x-ms-asf", NULL };
  gint64 duration;

  if (g_strv_contains (types, g_quark_to_string (source->container)) &&
      gst_pad_query_duration (pad, GST_FORMAT_TIME, &duration) &&
      duration > (gint64) (source->end + DURATION_SLACK))
    FAIL (source, "The file is truncated: it ends after %.2f of %.2f seconds.",
        (gdouble) source->end / GST_SECOND, (gdouble) duration / GST_SECOND);
}

/* Sound may go on for longer than the picture, so every stream counts. */
static GstPadProbeReturn
watch_stream (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Source *source = data;
  gboolean last = FALSE;

  g_mutex_lock (&source->lock);
  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER)) {
    last = GST_EVENT_TYPE (info->data) == GST_EVENT_EOS &&
        --source->open_streams == 0;
  } else if (GST_BUFFER_PTS_IS_VALID (info->data)) {
    GstBuffer *buffer = info->data;

    source->end = MAX (source->end,
        buffer->pts +
            (GST_BUFFER_DURATION_IS_VALID (buffer) ? buffer->duration : 0));
  }
  g_mutex_unlock (&source->lock);

  if (last)
    check_duration (source, pad);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
watch_frames (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (GST_BUFFER_FLAG_IS_SET (info->data, GST_BUFFER_FLAG_CORRUPTED))
    FAIL ((Source *) data, "The file is damaged: a frame cannot be decoded.");
  return GST_PAD_PROBE_OK;
}

/* The first type is the file's. Of its streams, only pictures are decoded. */
static gboolean
should_decode (GstElement *decoder, GstPad *pad, GstCaps *caps, Source *source)
{
  const gchar *type = gst_structure_get_name (gst_caps_get_structure (caps, 0));

  g_mutex_lock (&source->lock);
  gboolean first = source->container == 0;
  if (first)
    source->container = g_quark_from_string (type);
  else
    source->has_streams = TRUE;
  g_mutex_unlock (&source->lock);

  return first ||
      ((g_str_has_prefix (type, "video/") ||
           g_str_has_prefix (type, "image/")) &&
          !g_str_equal (type, "video/x-raw"));
}

/* decodebin drops an element's errors until it has plugged it in, by when a
 * demuxer's own thread may have failed, and then nothing ends the stream. It
 * plugs under the stream lock of its typefind, so the first read waits for
 * that.
 */
static GstPadProbeReturn
wait_until_plugged (GstPad *pad, GstPadProbeInfo *info, gpointer decoder)
{
  g_autoptr (GstPad) ghost = gst_element_get_static_pad (decoder, "sink");
  g_autoptr (GstPad) typefind =
      gst_ghost_pad_get_target (GST_GHOST_PAD (ghost));

  GST_PAD_STREAM_LOCK (typefind);
  GST_PAD_STREAM_UNLOCK (typefind);
  return GST_PAD_PROBE_REMOVE;
}

static void
expose_errors (GstBin *decoder, GstElement *element, gpointer data)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (element, "sink");

  if (sink)
    gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BLOCK,
        wait_until_plugged, decoder, NULL);
  if (GST_IS_VIDEO_DECODER (element))
    gst_video_decoder_set_max_errors (GST_VIDEO_DECODER (element), 0);
}

/* What leads from frames with @caps to progressive ones that clresize takes. A
 * stream that turns interlaced later still meets deinterlace. */
static const gchar *
choose_chain (GstCaps *caps)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("clresize");
  const gchar *mode = gst_structure_get_string (
      gst_caps_get_structure (caps, 0), "interlace-mode");

  if ((mode && !g_str_equal (mode, "progressive")) ||
      !gst_element_factory_can_sink_any_caps (factory, caps))
    return PLAIN_YUV " ! " DEINTERLACE;
  return DEINTERLACE;
}

static void
add_stream (GstElement *decoder, GstPad *pad, Source *source)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);
  g_autoptr (GstCaps) caps =
      current ? gst_caps_ref (current) : gst_pad_query_caps (pad, NULL);
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&source->lock);
  gboolean wanted = !source->has_video && gst_caps_get_size (caps) > 0 &&
      gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw");
  source->has_video |= wanted;
  source->open_streams++;
  g_mutex_unlock (&source->lock);

  GstElement *chain = gst_parse_bin_from_description_full (
      wanted ? choose_chain (caps) : "fakesink async=false", TRUE, NULL,
      GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!chain) {
    FAIL (source, "%s. Install GStreamer's base and good plugins.",
        error->message);
    return;
  }

  g_autoptr (GstPad) sink = gst_element_get_static_pad (chain, "sink");

  gst_bin_add (GST_BIN (source->bin), chain);
  gst_pad_add_probe (pad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      watch_stream, source, NULL);
  if (wanted) {
    g_autoptr (GstPad) ghost = gst_element_get_static_pad (source->bin, "src");
    g_autoptr (GstPad) src = gst_element_get_static_pad (chain, "src");

    gst_pad_add_probe (
        pad, GST_PAD_PROBE_TYPE_BUFFER, watch_frames, source, NULL);
    gst_ghost_pad_set_target (GST_GHOST_PAD (ghost), src);
  }
  gst_element_sync_state_with_parent (chain);
  gst_pad_link_full (pad, sink, GST_PAD_LINK_CHECK_NOTHING);
}

static void
name_missing_decoder (
    GstElement *decoder, GstPad *pad, GstCaps *caps, Source *source)
{
  FAIL (source,
      "GStreamer has no plugin that reads %s. Install its libav and bad "
      "plugins.",
      gst_structure_get_name (gst_caps_get_structure (caps, 0)));
}

static void
check_for_video (GstElement *decoder, Source *source)
{
  if (!source->has_video)
    FAIL (source, "The file has no video.");
}

GstElement *
extract_source_new (const gchar *video, GError **error)
{
  GstElement *bin =
      gst_parse_bin_from_description_full ("filesrc name=file ! decodebin "
                                           "name=decoder",
          FALSE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

  if (!bin)
    return NULL;

  g_autoptr (GstElement) file = gst_bin_get_by_name (GST_BIN (bin), "file");
  g_autoptr (GstElement) decoder =
      gst_bin_get_by_name (GST_BIN (bin), "decoder");
  g_autoptr (GstPad) bytes = gst_element_get_static_pad (file, "src");
  Source *source = g_new0 (Source, 1);
  GStatBuf status;

  source->bin = bin;
  source->file_size = g_stat (video, &status) == 0 ? status.st_size : 0;
  g_mutex_init (&source->lock);
  g_object_set_data_full (
      G_OBJECT (bin), "source", source, (GDestroyNotify) source_free);

  g_object_set (file, "location", video, NULL);
  gst_pad_add_probe (bytes, GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BLOCK,
      watch_reads, source, NULL);
  g_object_connect (decoder, "signal::autoplug-continue", should_decode, source,
      "signal::element-added", expose_errors, NULL, "signal::unknown-type",
      name_missing_decoder, source, "signal::pad-added", add_stream, source,
      "signal::no-more-pads", check_for_video, source, NULL);
  gst_element_add_pad (bin, gst_ghost_pad_new_no_target ("src", GST_PAD_SRC));
  return bin;
}
