/* SPDX-License-Identifier: MIT */
#include "gstclvframe.h"

#include <string.h>

ClvPlane
gst_clv_frame_get_luma (GstClvFrame *frame)
{
  return clv_luma_extract (frame->stream->luma, &frame->in);
}

/* New device memory with a copy of @bytes. */
static GstMemory *
upload (GstClvFrame *frame, GBytes *bytes, gsize size)
{
  GstMemory *memory = bytes ? gst_clv_stream_alloc (frame->stream, size) : NULL;
  ClvBuffer *buffer = memory ? ((GstClvMemory *) memory)->buffer : NULL;
  gpointer data =
      buffer ? clv_buffer_map (buffer, TRUE, &frame->queue->error) : NULL;

  if (data) {
    memcpy (data, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
    clv_buffer_unmap (buffer);
  }
  return memory;
}

GstClvDeviceResult
gst_clv_frame_use_result (GstClvFrame *frame, GType api)
{
  GstClvMeta *meta = (GstClvMeta *) gst_buffer_get_meta (frame->buffer, api);

  if (!meta || clv_queue_failed (frame->queue))
    return (GstClvDeviceResult){ { NULL } };

  const GstClvResult *from = &meta->result;
  GstClvDeviceResult result = {
    .width = from->width, from->height, from->grid_width, from->grid_height
  };
  /* A result from another context comes by way of the host. */
  g_autoptr (GstMemory) memory =
      gst_clv_stream_owns (frame->stream, from->memory)
      ? gst_memory_ref (from->memory)
      : upload (frame, gst_clv_meta_read_computed (meta, &frame->queue->error),
            from->memory->size);

  clv_mapping_get_scaling (&meta->mapping, &result.scaling);
  result.data = gst_clv_stream_use (frame->stream, memory, FALSE);
  return result;
}

ClvArray
gst_clv_frame_attach (GstClvFrame *frame, GType api, gsize size,
    gint grid_width, gint grid_height)
{
  g_autoptr (GstMemory) memory = gst_clv_stream_alloc (frame->stream, size);
  GstClvResult result = { memory, frame->in.width, frame->in.height, frame->pts,
    frame->previous_pts, grid_width, grid_height };
  GstMeta *earlier = gst_buffer_get_meta (frame->buffer, api);

  if (earlier)
    gst_buffer_remove_meta (frame->buffer, earlier);
  if (memory)
    ((GstClvMemory *) memory)->buffer->record_size =
        gst_clv_meta_add (frame->buffer, api, &result)->type->record_size;
  return gst_clv_stream_use (frame->stream, memory, TRUE);
}
