/* SPDX-License-Identifier: MIT */
/* One element's frames on their way through the device. */
#pragma once

#include "gst/clv/gstclvmeta.h"

#include "cl/luma/luma.h"
#include "cl/runtime/import.h"

/* Used by the streaming thread alone. A frame is gst_clv_stream_begin(), then
 * any uses, holds and launches, then gst_clv_stream_submit(). Failure is left
 * in @queue, where it stays. */
typedef struct
{
  GstElement *element;
  GstDebugCategory *debug;
  GstClvContext *context;
  ClvQueue *queue;
  ClvImporter *importer;
  ClvLuma *luma;
  /* How the input was last reached, so that only a change is logged. */
  gchar *input_path;

  /*< private >*/
  GArray *uses;
  GPtrArray *imports;
  GArray *holds;
  GQueue in_flight;
  GAsyncQueue *held;
  GThreadPool *reaper;
} GstClvStream;

/* Device times are measured, and logged to @debug, if that is at DEBUG. */
GstClvStream *gst_clv_stream_new (GstElement *element, GstDebugCategory *debug,
    GstClvContext *context, GError **error);
/* Blocks until the device is done and all that was held is let go. */
void gst_clv_stream_free (GstClvStream *stream);

/* Blocks only while too many frames are unfinished. */
void gst_clv_stream_begin (GstClvStream *stream);
/* Flushes the frame's launches. If the queue has failed, waits for them. */
gboolean gst_clv_stream_submit (GstClvStream *stream, GError **error);
/* Waits for all frames and lets go of what they hold. Tells if any failed. */
gboolean gst_clv_stream_drain (GstClvStream *stream, GError **error);

/* New memory whose failures the element reports, or NULL. */
GstMemory *gst_clv_stream_alloc (GstClvStream *stream, gsize size);

/* Whether @memory is on the device, in the stream's OpenCL context. */
gboolean gst_clv_stream_owns (const GstClvStream *stream, GstMemory *memory);

/* Lets this frame's launches read, or @write, memory that the stream owns. */
ClvArray gst_clv_stream_use (
    GstClvStream *stream, GstMemory *memory, gboolean write);
/* Lets them read an import, whose reference it takes. */
void gst_clv_stream_use_import (GstClvStream *stream, ClvImport *import);
/* Calls @notify, on any thread, as soon as they have run. */
void gst_clv_stream_hold (
    GstClvStream *stream, gpointer data, GDestroyNotify notify);
/* Keeps @buffer until then, and until all else that is held has been let go: a
 * pool discards a buffer whose memory is still mapped or referenced. */
void gst_clv_stream_hold_buffer (GstClvStream *stream, GstBuffer *buffer);
