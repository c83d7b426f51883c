/* SPDX-License-Identifier: MIT */
#include "chain.h"

#include "outcome.h"

#include <string.h>

#define LEAD_IN (2 * GST_SECOND)

GError *
check_parse_problem (GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *debug = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, &debug);
  else
    gst_message_parse_warning (message, &error, &debug);

  /* The first line only tells where in the source it was posted. */
  const gchar *details = debug ? strchr (debug, '\n') : NULL;
  return g_error_new (error->domain, error->code, "%s%s", error->message,
      details ? details : "");
}

gboolean
check_chain_check_bus (CheckChain *chain, GError **error)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (
      chain->bus, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);

  if (message)
    g_propagate_error (error, check_parse_problem (message));
  return !message;
}

/* Fails, unless a step has @succeeded and left nothing on the bus. */
static gboolean
check_step (
    CheckChain *chain, gboolean succeeded, const gchar *what, GError **error)
{
  if (!check_chain_check_bus (chain, error))
    return FALSE;
  if (!succeeded)
    g_set_error (error, CHECK_ERROR, CHECK_BROKEN, "It refused %s.", what);
  return succeeded;
}

static GstFlowReturn
collect (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  g_queue_push_tail (gst_pad_get_element_private (pad), buffer);
  return GST_FLOW_OK;
}

static GstPad *
make_sink (GstVideoFormat format, GQueue *outputs)
{
  g_autoptr (GstCaps) caps = format == GST_VIDEO_FORMAT_UNKNOWN
      ? gst_caps_new_any ()
      : gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
            gst_video_format_to_string (format), NULL);
  g_autoptr (GstPadTemplate) template = gst_object_ref_sink (
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  GstPad *pad = gst_pad_new_from_template (template, "sink");

  gst_pad_set_element_private (pad, outputs);
  gst_pad_set_chain_function (pad, collect);
  return gst_object_ref_sink (pad);
}

static gboolean
start (CheckChain *chain, const GstVideoInfo *info)
{
  g_autoptr (GstPad) first = gst_element_get_static_pad (chain->bin, "sink");
  g_autoptr (GstPad) last = gst_element_get_static_pad (chain->bin, "src");
  g_autoptr (GstCaps) caps = gst_video_info_to_caps ((GstVideoInfo *) info);
  GstPad *source = chain->source;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  return gst_pad_link (source, first) == GST_PAD_LINK_OK &&
      gst_pad_link (last, chain->sink) == GST_PAD_LINK_OK &&
      gst_pad_set_active (chain->sink, TRUE) &&
      gst_pad_set_active (source, TRUE) &&
      gst_element_set_state (chain->bin, GST_STATE_PLAYING) !=
      GST_STATE_CHANGE_FAILURE &&
      gst_pad_push_event (source, gst_event_new_stream_start ("check")) &&
      gst_pad_push_event (source, gst_event_new_caps (caps)) &&
      gst_pad_push_event (source, gst_event_new_segment (&segment));
}

CheckChain *
check_chain_new (GstClvContext *context, const gchar *description,
    const GstVideoInfo *info, GstVideoFormat output_format, GError **error)
{
  GstElement *bin = gst_parse_bin_from_description_full (
      description, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

  if (!bin)
    return NULL;

  g_autoptr (GstContext) packed = gst_clv_context_to_gst_context (context);
  g_autoptr (CheckChain) chain = g_new0 (CheckChain, 1);

  chain->bin = gst_object_ref_sink (bin);
  chain->interval = GST_SECOND / info->fps_n;
  chain->bus = gst_bus_new ();
  chain->source = gst_object_ref_sink (gst_pad_new ("src", GST_PAD_SRC));
  chain->sink = make_sink (output_format, &chain->outputs);
  gst_element_set_bus (bin, chain->bus);
  gst_element_set_context (bin, packed);

  if (!check_step (chain, start (chain, info), "to start", error))
    return NULL;
  return g_steal_pointer (&chain);
}

void
check_chain_free (CheckChain *chain)
{
  gst_element_set_state (chain->bin, GST_STATE_NULL);
  g_queue_clear_full (&chain->outputs, (GDestroyNotify) gst_mini_object_unref);
  gst_bus_set_flushing (chain->bus, TRUE);
  gst_object_unref (chain->bin);
  gst_object_unref (chain->bus);
  gst_object_unref (chain->source);
  gst_object_unref (chain->sink);
  g_free (chain);
}

gboolean
check_chain_push (
    CheckChain *chain, GstBuffer *buffer, guint index, GError **error)
{
  GstBuffer *copy = gst_buffer_copy (buffer);

  GST_BUFFER_PTS (copy) = chain->start + index * chain->interval;
  GST_BUFFER_DURATION (copy) = chain->interval;
  GST_BUFFER_FLAG_UNSET (copy, GST_BUFFER_FLAG_DISCONT);
  return check_step (chain, gst_pad_push (chain->source, copy) == GST_FLOW_OK,
      "a frame", error);
}

gboolean
check_chain_lead_in (CheckChain *chain, GstBuffer *buffer, GError **error)
{
  for (; chain->start < LEAD_IN; chain->start += chain->interval) {
    if (!check_chain_push (chain, buffer, 0, error))
      return FALSE;
  }
  g_queue_clear_full (&chain->outputs, (GDestroyNotify) gst_mini_object_unref);
  return TRUE;
}

gboolean
check_chain_finish (CheckChain *chain, GError **error)
{
  return check_step (chain,
      gst_pad_push_event (chain->source, gst_event_new_eos ()), "to end",
      error);
}
