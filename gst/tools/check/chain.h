/* SPDX-License-Identifier: MIT */
/* Elements that are fed by hand, on the caller's thread. That needs no plugin
 * but ours, which is all that a small image may have. */
#pragma once

#include <gst/clv/clv.h>
#include <gst/video/video.h>

typedef struct
{
  GstElement *bin;
  GstBus *bus;
  GstPad *source, *sink;
  /* The buffers that have come out, for the caller to take. */
  GQueue outputs;
  /* The timestamp of frame 0, and the time from one frame to the next. */
  GstClockTime start, interval;
} CheckChain;

/* Starts the elements of @description on frames of @info. They put out
 * @output_format, unless that is GST_VIDEO_FORMAT_UNKNOWN. */
CheckChain *check_chain_new (GstClvContext *context, const gchar *description,
    const GstVideoInfo *info, GstVideoFormat output_format, GError **error);
void check_chain_free (CheckChain *chain);

/* Pushes a copy of @buffer as frame @index. */
gboolean check_chain_push (
    CheckChain *chain, GstBuffer *buffer, guint index, GError **error);
/* Shows @buffer for some seconds before frame 0, and drops what comes out. */
gboolean check_chain_lead_in (
    CheckChain *chain, GstBuffer *buffer, GError **error);
/* Ends the stream, which brings out the frames that are held. */
gboolean check_chain_finish (CheckChain *chain, GError **error);

/* Fails with the first error on the bus. A warning counts too: an element gives
 * one when it cannot run the variant that it was asked for. */
gboolean check_chain_check_bus (CheckChain *chain, GError **error);

/* The error of an error or warning message, with its details. */
GError *check_parse_problem (GstMessage *message);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CheckChain, check_chain_free)
