/* SPDX-License-Identifier: MIT */
/* One element's frames on their way through the device. */
#pragma once

#include "gst/clv/gstclvmeta.h"

#include "cl/frame/copy.h"
#include "cl/luma/luma.h"
#include "cl/runtime/import.h"

/* Used by the streaming thread alone. A frame is gst_clv_stream_begin(), then
 * any uses and launches, then gst_clv_stream_submit(). Failure is left
 * in @queue, where it stays. */
typedef struct
{
  GstElement *element;
  GstDebugCategory *debug;
  GstClvContext *context;
  ClvQueue *queue;
  ClvImporter *importer;
  ClvLuma *luma;
  ClvCopier copier;
  /* How the input was last reached, so that only a change is logged. */
  gchar *input_path;

  /*< private >*/
  GArray *uses;
  /* What the first frames have allocated, and how many frames have begun. */
  GPtrArray *first_memories;
  guint n_begun;
  GPtrArray *imports;
  GArray *holds;
  GQueue in_flight;
  GAsyncQueue *held;
  GThreadPool *reaper;
  /* Ends after this frame's last launch that reads borrowed memory, if others
   * follow that. */
  cl_event input_read;
  /* The same for the last frame, if gst_clv_stream_return_input() has to wait.
   */
  cl_event scarce_input_read;
  gboolean submitting, behind;
} GstClvStream;

/* Device times are measured, and logged to @debug, if that is at DEBUG. */
GstClvStream *gst_clv_stream_new (GstElement *element, GstDebugCategory *debug,
    GstClvContext *context, GError **error);
/* Blocks until the device is done and all that was held is let go. */
void gst_clv_stream_free (GstClvStream *stream);

/* Has the stream go on with other kernels, after a failure that left nothing
 * wrong but the kernels. The algorithms on its queue must have been freed. */
void gst_clv_stream_set_variant (GstClvStream *stream, ClvVariant variant);

/* Blocks only while too many frames are unfinished. */
void gst_clv_stream_begin (GstClvStream *stream);
/* Flushes the frame's launches. If the queue has failed, waits for them. A
 * @borrowed buffer is kept until the last launch that reads it has run. */
gboolean gst_clv_stream_submit (
    GstClvStream *stream, GstBuffer *borrowed, GError **error);
/* For when the frame has been pushed. If the device has fallen behind a source
 * that has only a few buffers, waits until the last of them has been read, so
 * that the element never holds one while it is given the next. */
void gst_clv_stream_return_input (GstClvStream *stream);
/* Waits for all frames and lets go of what they hold. Tells if any failed. */
gboolean gst_clv_stream_drain (GstClvStream *stream, GError **error);

/* New memory whose failures the element reports, or NULL. */
GstMemory *gst_clv_stream_alloc (GstClvStream *stream, gsize size);

/* Whether @memory is on the device, in the stream's OpenCL context. */
gboolean gst_clv_stream_owns (const GstClvStream *stream, GstMemory *memory);

/* Lets this frame's launches read, or @write, memory that the stream owns. */
ClvArray gst_clv_stream_use (
    GstClvStream *stream, GstMemory *memory, gboolean write);
/* If this frame's launches write @memory, says that those enqueued so far are
 * the last to do so, after which it may be mapped. */
void gst_clv_stream_finish_writing (GstClvStream *stream, GstMemory *memory);
/* Lets this frame's launches read an import, whose reference it takes. */
void gst_clv_stream_use_import (GstClvStream *stream, ClvImport *import);
/* Lets them read @mem, which belongs to somebody else. Calls @notify with
 * @data, on any thread, as soon as the last launch that takes it has run. */
void gst_clv_stream_borrow (
    GstClvStream *stream, cl_mem mem, gpointer data, GDestroyNotify notify);
