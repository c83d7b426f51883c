/* SPDX-License-Identifier: MIT */
#include "gstclvframe.h"

#include <string.h>

ClvPlane
gst_clv_frame_get_luma (GstClvFrame *frame)
{
  return clv_luma_extract (frame->stream->luma, &frame->in);
}

/* New device memory of at least @size, with a copy of @bytes that @header goes
 * before unless it is NULL. */
static GstMemory *
upload (
    GstClvFrame *frame, const ClvListHeader *header, GBytes *bytes, gsize size)
{
  gsize start = header ? sizeof *header : 0, length = 0;
  gconstpointer from = bytes ? g_bytes_get_data (bytes, &length) : NULL;
  GstMemory *memory =
      gst_clv_stream_alloc (frame->stream, MAX (size, start + length));
  ClvBuffer *buffer = memory ? ((GstClvMemory *) memory)->buffer : NULL;
  guint8 *to =
      buffer ? clv_buffer_map (buffer, TRUE, &frame->queue->error) : NULL;

  if (to && header)
    memcpy (to, header, start);
  if (to && from)
    memcpy (to + start, from, length);
  if (to)
    clv_buffer_unmap (buffer);
  return memory;
}

GstClvDeviceResult
gst_clv_frame_use_result (GstClvFrame *frame, GType api)
{
  GstClvMeta *meta = (GstClvMeta *) gst_buffer_get_meta (frame->buffer, api);

  if (!meta || clv_queue_failed (frame->queue))
    return (GstClvDeviceResult){ { NULL } };

  const GstClvResult *from = &meta->result;
  gsize size = from->memory ? from->memory->size : 0;
  GstClvDeviceResult result = { .scaling = CLV_SCALING_IDENTITY,
    from->width,
    from->height,
    from->grid_width,
    from->grid_height };
  g_autoptr (GstMemory) memory = NULL;

  if (!clv_mapping_get_scaling (&meta->mapping, &result.scaling)) {
    GBytes *placed = gst_clv_frame_read_result (frame, api);
    gsize record_size = meta->type->record_size;
    ClvListHeader header = {
      placed && record_size ? g_bytes_get_size (placed) / record_size : 0
    };

    memory = upload (frame, record_size ? &header : NULL, placed, size);
    result.width = result.grid_width = meta->width;
    result.height = result.grid_height = meta->height;
  } else if (from->memory &&
      gst_clv_stream_owns (frame->stream, from->memory)) {
    memory = gst_memory_ref (from->memory);
  } else {
    /* It is on the host, or comes from another context by way of the host. */
    memory = upload (frame, NULL,
        gst_clv_meta_read_computed (meta, &frame->queue->error), size);
  }
  result.data = gst_clv_stream_use (frame->stream, memory, FALSE);
  return result;
}

GBytes *
gst_clv_frame_read_result (GstClvFrame *frame, GType api)
{
  GstClvMeta *meta = (GstClvMeta *) gst_buffer_get_meta (frame->buffer, api);

  if (meta)
    gst_clv_stream_finish_writing (frame->stream, meta->result.memory);
  if (!meta || clv_queue_failed (frame->queue))
    return NULL;
  return gst_clv_meta_read (meta, &frame->queue->error);
}

/* Fills in what @result says about the frame, and attaches it. */
static GstClvMeta *
attach (GstClvFrame *frame, GType api, GstClvResult result)
{
  GstMeta *earlier = gst_buffer_get_meta (frame->buffer, api);

  if (earlier)
    gst_buffer_remove_meta (frame->buffer, earlier);
  frame->attached = g_slist_prepend (frame->attached, GSIZE_TO_POINTER (api));
  result.width = frame->in_info->width;
  result.height = frame->in_info->height;
  result.pts = frame->pts;
  result.previous_pts = frame->previous_pts;
  return gst_clv_meta_add (frame->buffer, api, &result);
}

ClvArray
gst_clv_frame_attach (GstClvFrame *frame, GType api, gsize size,
    gint grid_width, gint grid_height)
{
  g_autoptr (GstMemory) memory = gst_clv_stream_alloc (frame->stream, size);
  GstClvResult result = { memory, .grid_width = grid_width, grid_height };

  if (memory)
    ((GstClvMemory *) memory)->buffer->record_size =
        attach (frame, api, result)->type->record_size;
  return gst_clv_stream_use (frame->stream, memory, TRUE);
}

void
gst_clv_frame_attach_bytes (GstClvFrame *frame, GType api, GBytes *bytes)
{
  attach (frame, api, (GstClvResult){ .bytes = bytes });
  g_bytes_unref (bytes);
}
