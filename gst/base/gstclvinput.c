/* SPDX-License-Identifier: MIT */
#include "gstclvinput.h"

#include <gst/allocators/allocators.h>
#include <sys/stat.h>

/* Kernels take a buffer's start to be aligned, and drivers wrap such memory
 * without a copy. Rounding down never leaves the page. */
#define HOST_ALIGNMENT 128

static gint
count_planes (const GstClvInput *input)
{
  const ClvFormat *format = input->layout.frame.format;

  return input->luma_only ? clv_luma_count_planes (format) : format->n_planes;
}

static GstMemory *
peek_memory (const GstClvInput *input, gint plane)
{
  return gst_buffer_peek_memory (
      input->buffer, input->layout.planes[plane].index);
}

/* @start is where the plane's memory begins in @mem. */
static void
bind_plane (GstClvInput *input, gint p, cl_mem mem, gsize start)
{
  const GstClvPlaneLayout *layout = &input->layout.planes[p];
  ClvPlane *plane = &input->frame.planes[p];

  plane->mem = mem;
  plane->offset = (gint) (start + layout->offset);
  plane->stride = layout->stride;
}

/* Why kernels could not address the frame where it is, or NULL. */
static const gchar *
find_obstacle (const GstClvInput *input)
{
  gint alignment = clv_format_alignment (input->layout.frame.format);

  for (gint p = 0; p < count_planes (input); p++) {
    const GstClvPlaneLayout *plane = &input->layout.planes[p];
    gsize start = peek_memory (input, p)->offset;

    if (plane->n_memories > 1)
      return "a plane spans several memories";
    if (plane->stride <= 0)
      return "it is stored bottom up";
    if (start + plane->end + plane->stride > G_MAXINT32 / 2)
      return "it lies too deep in its memory";
    if ((start + plane->offset) % alignment || plane->stride % alignment)
      return "its pixels are not aligned";
  }
  return NULL;
}

static gboolean
try_native (GstClvInput *input, GstClvStream *stream, const gchar **why)
{
  for (gint p = 0; p < count_planes (input); p++) {
    GstMemory *memory = peek_memory (input, p);

    if (!gst_clv_stream_owns (stream, memory)) {
      *why = gst_clv_memory_get_context (memory)
          ? "it belongs to another OpenCL context"
          : "it is in system memory";
      return FALSE;
    }
    if (clv_buffer_is_busy (((GstClvMemory *) memory)->buffer, FALSE)) {
      *why = "its producer still has it mapped for writing";
      return FALSE;
    }
  }

  for (gint p = 0; p < count_planes (input); p++) {
    GstMemory *memory = peek_memory (input, p);

    bind_plane (input, p, gst_clv_stream_use (stream, memory, FALSE).mem,
        memory->offset);
  }
  return TRUE;
}

static gboolean
is_dmabuf (const GstClvInput *input)
{
  for (gint p = 0; p < count_planes (input); p++) {
    if (!gst_is_dmabuf_memory (peek_memory (input, p)))
      return FALSE;
  }
  return TRUE;
}

/* Reading past the end of a descriptor is a signal, not an error. */
static gboolean
check_descriptors (const GstClvInput *input, GError **error)
{
  for (gint p = 0; p < input->layout.frame.format->n_planes; p++) {
    GstMemory *memory = peek_memory (input, p);
    gsize end =
        memory->offset + MIN (input->layout.planes[p].end, memory->size);
    struct stat info;

    if (gst_is_fd_memory (memory) &&
        fstat (gst_fd_memory_get_fd (memory), &info) == 0 && info.st_size > 0 &&
        (gsize) info.st_size < end) {
      g_set_error (error, CLV_ERROR, CLV_ERROR_BAD_FRAME,
          "Plane %d ends at byte %" G_GSIZE_FORMAT " of a dma-buf that has "
          "%" G_GSIZE_FORMAT ". Fix the element or application that made it.",
          p, end, (gsize) info.st_size);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
try_import (GstClvInput *input, GstClvStream *stream, GError **refusal)
{
  ClvImport *imports[CLV_MAX_PLANES];
  gint count;

  for (count = 0; count < count_planes (input); count++) {
    GstMemory *memory = peek_memory (input, count);

    imports[count] = clv_importer_get (stream->importer,
        gst_dmabuf_memory_get_fd (memory), memory->maxsize, refusal);
    if (!imports[count])
      break;
  }

  gboolean all = count == count_planes (input);
  for (gint p = 0; p < count; p++) {
    if (all) {
      bind_plane (input, p, imports[p]->mem, peek_memory (input, p)->offset);
      gst_clv_stream_use_import (stream, imports[p]);
    } else {
      clv_import_unref (imports[p]);
    }
  }
  return all;
}

typedef struct
{
  GstMapInfo map;
  cl_mem mem;
} Wrap;

static void
wrap_free (gpointer data)
{
  Wrap *wrap = data;

  g_clear_pointer (&wrap->mem, clReleaseMemObject);
  gst_memory_unmap (wrap->map.memory, &wrap->map);
  gst_memory_unref (wrap->map.memory);
  g_free (wrap);
}

/* Not cached: a driver may keep a copy of what it wraps. */
static cl_mem
wrap_memory (GstClvStream *stream, GstMemory *memory, gsize *start)
{
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_READ))
    return NULL;

  Wrap *wrap = g_new (Wrap, 1);
  *start = (guintptr) map.data % HOST_ALIGNMENT;
  wrap->map = map;
  wrap->mem = clCreateBuffer (stream->queue->device->context,
      CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, *start + map.size,
      map.data - *start, NULL);
  gst_memory_ref (memory);
  gst_clv_stream_borrow (stream, wrap->mem, wrap, wrap_free);
  return wrap->mem;
}

static gboolean
try_wrap (GstClvInput *input, GstClvStream *stream)
{
  gint alignment = clv_format_alignment (input->layout.frame.format);
  cl_mem mem = NULL;
  gsize start = 0;

  for (gint p = 0; p < count_planes (input); p++) {
    if (p == 0 || peek_memory (input, p) != peek_memory (input, p - 1))
      mem = wrap_memory (stream, peek_memory (input, p), &start);
    if (!mem || (start + input->layout.planes[p].offset) % alignment)
      return FALSE;
    bind_plane (input, p, mem, start);
  }
  return TRUE;
}

static void
upload (const GstClvInput *input, gint n_planes, ClvQueue *queue, ClvBuffer *to)
{
  if (queue->device->maps_copy && gst_clv_layout_is_top_down (&input->layout)) {
    gst_clv_layout_write (
        &input->layout, input->buffer, n_planes, to, &queue->error);
    return;
  }

  guint8 *data = clv_buffer_map (to, TRUE, &queue->error);
  if (data) {
    gst_clv_layout_copy (&input->layout, input->buffer, n_planes, input->info,
        data, &queue->error);
    clv_buffer_unmap (to);
  }
}

/* Unless it is to stand in for the frame, a copy has only what kernels read. */
static void
copy_frame (GstClvInput *input, GstClvStream *stream, gboolean stand_in)
{
  const GstVideoInfo *info = input->info;
  gint n_planes =
      stand_in ? input->layout.frame.format->n_planes : count_planes (input);
  gboolean whole = n_planes == input->layout.frame.format->n_planes;
  g_autoptr (GstMemory) memory =
      gst_clv_stream_alloc (stream, whole ? info->size : info->offset[1]);

  if (!memory)
    return;

  upload (input, n_planes, stream->queue, ((GstClvMemory *) memory)->buffer);
  input->frame = gst_clv_frame_from_info (
      info, gst_clv_stream_use (stream, memory, FALSE).mem);
  if (stand_in)
    input->copy = g_steal_pointer (&memory);
}

/* Gives a frame that kernels read in place memory that can be held. Device
 * memory is simply shared: a pool replaces a buffer whose memory is. */
static void
keep_frame (GstClvInput *input, GstClvStream *stream)
{
  if (!input->borrowed && input->layout.is_default &&
      gst_buffer_n_memory (input->buffer) == 1) {
    input->copy = gst_buffer_get_memory (input->buffer, 0);
    return;
  }

  input->copy = gst_clv_stream_alloc (stream, input->info->size);

  ClvFrame own = gst_clv_frame_from_info (
      input->info, gst_clv_stream_use (stream, input->copy, TRUE).mem);

  clv_copier_run (&stream->copier, &input->frame, &own);
  input->frame = own;
}

static void
log_path (GstClvStream *stream, const gchar *how, const gchar *why)
{
  gchar **last = &stream->input_path;

  if (*last && g_str_has_prefix (*last, how) && g_str_has_suffix (*last, why))
    return;

  g_free (*last);
  *last = g_strconcat (how, ": ", why, NULL);
  GST_CAT_INFO_OBJECT (stream->debug, stream->element, "input %s", *last);
}

void
gst_clv_input_open (GstClvInput *input, GstClvStream *stream)
{
  g_autoptr (GError) refusal = NULL;
  const gchar *why =
      input->must_copy ? input->must_copy : find_obstacle (input);
  gboolean addressable = !why, dmabuf = is_dmabuf (input);

  input->frame = input->layout.frame;
  if (clv_queue_failed (stream->queue) ||
      !check_descriptors (input, &stream->queue->error))
    return;

  if (addressable && try_native (input, stream, &why)) {
    log_path (stream, "used in place", "it is on the device");
  } else if (addressable && dmabuf && try_import (input, stream, &refusal)) {
    input->borrowed = TRUE;
    log_path (stream, "imported without a copy",
        clv_importer_extension (stream->importer));
  } else if (addressable && !input->keep && stream->queue->device->is_cpu &&
      try_wrap (input, stream)) {
    input->borrowed = TRUE;
    log_path (stream, "wrapped without a copy", "the device is the CPU");
  } else {
    /* Downstream may have a use for a dma-buf, if we have none. */
    copy_frame (input, stream, input->must_copy || input->keep || !dmabuf);
    log_path (stream, "copied", refusal ? refusal->message : why);
  }
  if (input->keep && !input->copy)
    keep_frame (input, stream);
}
