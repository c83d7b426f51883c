/* SPDX-License-Identifier: MIT */
#include "gstclvstream.h"

#include <gst/allocators/allocators.h>

/* Memory is recycled only once its work has ended. Keeping that of the first
 * few frames makes the heap as large at once as a full queue will need it,
 * where a slow moment would otherwise cause an allocation much later. */
#define FIRST_FRAMES (CLV_FRAMES_IN_FLIGHT + 2)

typedef struct
{
  GstMemory *memory;
  gboolean write;
} Use;

typedef struct
{
  gpointer data;
  GDestroyNotify notify;
} Hold;

/* A submitted frame, with its launches' timings or with what it holds. */
typedef struct
{
  cl_event done;
  GArray *items;
} Pending;

static void
use_clear (gpointer use)
{
  gst_memory_unref (((Use *) use)->memory);
}

static void
hold_clear (gpointer data)
{
  Hold *hold = data;

  hold->notify (hold->data);
}

static GArray *
holds_new (void)
{
  GArray *holds = g_array_new (FALSE, FALSE, sizeof (Hold));

  g_array_set_clear_func (holds, hold_clear);
  return holds;
}

static Pending *
pending_new (cl_event done, GArray *items)
{
  Pending *pending = g_new (Pending, 1);

  clRetainEvent (done);
  *pending = (Pending){ done, items };
  return pending;
}

static void
pending_free (gpointer data)
{
  Pending *pending = data;

  g_clear_pointer (&pending->items, g_array_unref);
  clReleaseEvent (pending->done);
  g_free (pending);
}

/* Lets go of the oldest frame's holds, if more than @keep frames have any. */
static void
release_oldest (GstClvStream *stream, gint keep)
{
  Pending *oldest = NULL;

  g_async_queue_lock (stream->held);
  if (g_async_queue_length_unlocked (stream->held) > keep)
    oldest = g_async_queue_pop_unlocked (stream->held);
  g_async_queue_unlock (stream->held);
  if (!oldest)
    return;

  if (!clv_event_wait (oldest->done, NULL))
    clFinish (stream->queue->handle);
  pending_free (oldest);
}

/* A camera may need its buffer back before it can send the next frame, so this
 * cannot wait for one. Nor can it be an event callback: freeing a buffer runs
 * its owner's code, which must not happen on a driver's thread. */
static void
reap (gpointer stream, gpointer unused)
{
  release_oldest (stream, 0);
}

/* The queue calls this around each run of launches that read borrowed memory.
 */
static void
watch_input (gpointer data, gboolean in_use)
{
  GstClvStream *stream = data;

  for (guint i = 0; i < stream->imports->len; i++)
    (in_use ? clv_importer_acquire : clv_importer_release) (
        stream->importer, stream->imports->pdata[i]);
  g_clear_pointer (&stream->input_read, clReleaseEvent);
  if (!in_use && !stream->submitting)
    stream->input_read = clv_queue_submit (stream->queue);
}

GstClvStream *
gst_clv_stream_new (GstElement *element, GstDebugCategory *debug,
    GstClvContext *context, GError **error)
{
  gboolean profile =
      debug && gst_debug_category_get_threshold (debug) >= GST_LEVEL_DEBUG;
  ClvQueue *queue = clv_queue_new (context->device, profile, error);

  if (!queue)
    return NULL;

  GstClvStream *stream = g_new0 (GstClvStream, 1);
  stream->element = element;
  stream->debug = debug;
  stream->context = gst_object_ref (context);
  stream->queue = queue;
  stream->importer = clv_importer_new (queue);
  stream->luma = clv_luma_new (queue);
  stream->copier.queue = queue;
  stream->first_memories =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);
  stream->uses = g_array_new (FALSE, FALSE, sizeof (Use));
  g_array_set_clear_func (stream->uses, use_clear);
  stream->imports = g_ptr_array_new ();
  stream->holds = holds_new ();
  stream->held = g_async_queue_new ();
  queue->watch = watch_input;
  queue->watch_data = stream;
  return stream;
}

static void
finish_reaping (GstClvStream *stream)
{
  if (stream->reaper)
    g_thread_pool_free (g_steal_pointer (&stream->reaper), FALSE, TRUE);
}

void
gst_clv_stream_free (GstClvStream *stream)
{
  finish_reaping (stream);
  g_clear_pointer (&stream->scarce_input_read, clReleaseEvent);
  g_queue_clear_full (&stream->in_flight, pending_free);
  clv_importer_free (stream->importer);
  clv_copier_clear (&stream->copier);
  clv_luma_free (stream->luma);
  clv_queue_free (stream->queue);
  g_free (stream->input_path);
  g_array_unref (stream->uses);
  g_clear_pointer (&stream->first_memories, g_ptr_array_unref);
  g_ptr_array_unref (stream->imports);
  g_array_unref (stream->holds);
  g_async_queue_unref (stream->held);
  gst_object_unref (stream->context);
  g_free (stream);
}

void
gst_clv_stream_set_variant (GstClvStream *stream, ClvVariant variant)
{
  clv_copier_clear (&stream->copier);
  clv_luma_free (stream->luma);
  g_clear_error (&stream->queue->error);
  stream->queue->variant = variant;
  stream->luma = clv_luma_new (stream->queue);
  stream->copier = (ClvCopier){ stream->queue };
}

static void
log_timings (const GstClvStream *stream, const GArray *timings)
{
  guint64 total = 0;

  for (guint i = 0; i < timings->len; i++) {
    const ClvTiming *timing = &g_array_index (timings, ClvTiming, i);
    guint64 time = clv_timing_nanoseconds (timing);

    GST_CAT_TRACE_OBJECT (stream->debug, stream->element,
        "%s: %" G_GUINT64_FORMAT " us", timing->kernel, time / GST_USECOND);
    total += time;
  }
  GST_CAT_DEBUG_OBJECT (stream->debug, stream->element,
      "device time: %" G_GUINT64_FORMAT " us in %u launches",
      total / GST_USECOND, timings->len);
}

static void
retire_frames (GstClvStream *stream, guint keep)
{
  while (stream->in_flight.length > keep) {
    Pending *frame = g_queue_pop_head (&stream->in_flight);
    GError *error = NULL;

    if (!clv_event_wait (frame->done, &error))
      clv_queue_fail (stream->queue, error);
    else if (frame->items)
      log_timings (stream, frame->items);
    pending_free (frame);
  }
}

void
gst_clv_stream_begin (GstClvStream *stream)
{
  if (stream->n_begun++ == FIRST_FRAMES)
    g_clear_pointer (&stream->first_memories, g_ptr_array_unref);
  retire_frames (stream, CLV_FRAMES_IN_FLIGHT - 1);
  /* On a busy machine the reaper falls behind, and each frame that it has yet
   * to let go of keeps its results from being recycled. */
  release_oldest (stream, CLV_FRAMES_IN_FLIGHT - 1);
}

gboolean
gst_clv_stream_drain (GstClvStream *stream, GError **error)
{
  retire_frames (stream, 0);
  finish_reaping (stream);
  return clv_queue_check (stream->queue, error);
}

GstMemory *
gst_clv_stream_alloc (GstClvStream *stream, gsize size)
{
  if (clv_queue_failed (stream->queue))
    return NULL;

  GstMemory *memory =
      gst_clv_memory_new (stream->context, size, &stream->queue->error);
  if (memory)
    g_weak_ref_set (&((GstClvMemory *) memory)->reporter, stream->element);
  if (memory && stream->first_memories)
    g_ptr_array_add (stream->first_memories, gst_memory_ref (memory));
  return memory;
}

gboolean
gst_clv_stream_owns (const GstClvStream *stream, GstMemory *memory)
{
  GstClvContext *context = gst_clv_memory_get_context (memory);

  return context && context->device->context == stream->queue->device->context;
}

ClvArray
gst_clv_stream_use (GstClvStream *stream, GstMemory *memory, gboolean write)
{
  ClvQueue *queue = stream->queue;

  if (clv_queue_failed (queue))
    return (ClvArray){ NULL };

  ClvBuffer *buffer = ((GstClvMemory *) memory)->buffer;
  Use use = { gst_memory_ref (memory), write };

  g_array_append_val (stream->uses, use);
  clv_buffer_acquire (
      buffer, queue->handle, write, queue->waits, &queue->error);
  return (ClvArray){ buffer->mem, buffer->size };
}

void
gst_clv_stream_finish_writing (GstClvStream *stream, GstMemory *memory)
{
  for (guint i = 0; i < stream->uses->len; i++) {
    Use *use = &g_array_index (stream->uses, Use, i);
    cl_event done = use->memory == memory && use->write
        ? clv_queue_submit (stream->queue)
        : NULL;

    if (done) {
      clv_buffer_release (
          ((GstClvMemory *) memory)->buffer, stream->queue->handle, TRUE, done);
      clReleaseEvent (done);
      use->write = FALSE;
    }
  }
}

void
gst_clv_stream_use_import (GstClvStream *stream, ClvImport *import)
{
  gst_clv_stream_borrow (
      stream, import->mem, import, (GDestroyNotify) clv_import_unref);
  if (!g_ptr_array_find (stream->imports, import, NULL))
    g_ptr_array_add (stream->imports, import);
}

void
gst_clv_stream_borrow (
    GstClvStream *stream, cl_mem mem, gpointer data, GDestroyNotify notify)
{
  Hold hold = { data, notify };

  if (mem)
    g_ptr_array_add (stream->queue->watched, mem);
  g_array_append_val (stream->holds, hold);
}

/* Whether the source of @buffer cannot make another while we hold this one. */
static gboolean
is_scarce (GstBuffer *buffer)
{
  const GstParentBufferMeta *parent =
      gst_buffer_get_parent_buffer_meta (buffer);
  guint most = 0;

  if (buffer->pool) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (buffer->pool);

    gst_structure_get_uint (config, "max-buffers", &most);
  }
  return most > 0 ||
      gst_is_dmabuf_memory (gst_buffer_peek_memory (buffer, 0)) ||
      (parent && is_scarce (parent->buffer));
}

/* Whether the device has ever still been at one frame when the next came. */
static gboolean
is_behind (GstClvStream *stream)
{
  const Pending *last = g_queue_peek_tail (&stream->in_flight);
  cl_int state = CL_COMPLETE;

  if (last && !stream->behind)
    clGetEventInfo (last->done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
        &state, NULL);
  stream->behind |= state > CL_COMPLETE;
  return stream->behind;
}

void
gst_clv_stream_return_input (GstClvStream *stream)
{
  if (!stream->scarce_input_read)
    return;

  /* A failure shows when the frame is retired. */
  clv_event_wait (stream->scarce_input_read, NULL);
  g_clear_pointer (&stream->scarce_input_read, clReleaseEvent);
  release_oldest (stream, 0);
}

static void
record_frame (GstClvStream *stream, GstBuffer *borrowed, cl_event done)
{
  cl_event read = stream->input_read ? stream->input_read : done;

  if (borrowed && is_scarce (borrowed) && is_behind (stream)) {
    g_clear_pointer (&stream->scarce_input_read, clReleaseEvent);
    clRetainEvent (read);
    stream->scarce_input_read = read;
  }
  for (guint i = 0; i < stream->uses->len; i++) {
    const Use *use = &g_array_index (stream->uses, Use, i);

    clv_buffer_release (((GstClvMemory *) use->memory)->buffer,
        stream->queue->handle, use->write, done);
  }
  g_queue_push_tail (&stream->in_flight,
      pending_new (done, clv_queue_take_timings (stream->queue)));

  if (stream->holds->len > 0) {
    if (!stream->reaper)
      stream->reaper = g_thread_pool_new (reap, NULL, 1, TRUE, NULL);
    g_async_queue_push (stream->held, pending_new (read, stream->holds));
    g_thread_pool_push (stream->reaper, stream, NULL);
    stream->holds = holds_new ();
  }
}

gboolean
gst_clv_stream_submit (
    GstClvStream *stream, GstBuffer *borrowed, GError **error)
{
  /* The buffer goes last, since a pool discards one whose memory is mapped. */
  if (borrowed)
    gst_clv_stream_borrow (stream, NULL, gst_buffer_ref (borrowed),
        (GDestroyNotify) gst_mini_object_unref);

  stream->submitting = TRUE;
  clv_queue_use_watched (stream->queue, FALSE);
  stream->submitting = FALSE;
  g_ptr_array_set_size (stream->queue->watched, 0);
  g_ptr_array_set_size (stream->imports, 0);
  for (guint i = 0; i < stream->uses->len; i++) {
    const Use *use = &g_array_index (stream->uses, Use, i);

    if (use->write)
      clv_buffer_prefetch (
          ((GstClvMemory *) use->memory)->buffer, stream->queue);
  }

  cl_event done = clv_queue_submit (stream->queue);
  if (done) {
    record_frame (stream, borrowed, done);
    clReleaseEvent (done);
  } else {
    /* No event stands for the launches that did go out. */
    clFinish (stream->queue->handle);
    g_array_set_size (stream->holds, 0);
  }
  g_clear_pointer (&stream->input_read, clReleaseEvent);
  g_array_set_size (stream->uses, 0);
  return clv_queue_check (stream->queue, error);
}
