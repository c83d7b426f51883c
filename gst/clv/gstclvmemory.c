/* SPDX-License-Identifier: MIT */
/**
 * SECTION:gstclvmemory
 * @title: GstClvMemory
 * @short_description: Memory on an OpenCL device
 *
 * Mapping it gives bytes, as with any memory, after waiting for the kernels
 * that it depends on. Kernels reach it without a copy or a wait on the host,
 * between gst_clv_memory_acquire() and gst_clv_memory_release().
 */
#include "gstclv-private.h"

#include <string.h>

#define MEMORY_TYPE "ClvMemory"

G_DECLARE_FINAL_TYPE (
    GstClvAllocator, gst_clv_allocator, GST, CLV_ALLOCATOR, GstAllocator)

struct _GstClvAllocator
{
  GstAllocator parent;
};

G_DEFINE_TYPE (GstClvAllocator, gst_clv_allocator, GST_TYPE_ALLOCATOR);

static GstClvMemory *
wrap_buffer (GstClvContext *context, ClvBuffer *buffer, GstMemory *parent,
    gsize offset, gsize size)
{
  static GstAllocator *allocator;
  GstClvMemory *self = g_new0 (GstClvMemory, 1);

  if (g_once_init_enter (&allocator)) {
    GstAllocator *created = gst_object_ref_sink (
        g_object_new (gst_clv_allocator_get_type (), NULL));

    GST_OBJECT_FLAG_SET (created, GST_OBJECT_FLAG_MAY_BE_LEAKED);
    g_once_init_leave (&allocator, created);
  }

  gst_memory_init (&self->memory, parent ? GST_MEMORY_FLAG_READONLY : 0,
      allocator, parent, buffer->size, 0, offset, size);
  self->context = gst_object_ref (context);
  self->buffer = buffer;
  g_weak_ref_init (&self->reporter, NULL);
  return self;
}

static void
memory_free (GstAllocator *allocator, GstMemory *memory)
{
  GstClvMemory *self = (GstClvMemory *) memory;

  if (!memory->parent)
    clv_buffer_free (self->buffer);
  g_weak_ref_clear (&self->reporter);
  gst_object_unref (self->context);
  g_free (self);
}

static GstMemory *
get_root (GstMemory *memory)
{
  return memory->parent ? memory->parent : memory;
}

static gpointer
memory_map (GstMemory *memory, gsize maxsize, GstMapFlags flags)
{
  GstClvMemory *self = (GstClvMemory *) get_root (memory);
  GError *error = NULL;
  gpointer data = clv_buffer_map (self->buffer, flags & GST_MAP_WRITE, &error);

  if (!data)
    gst_clv_report_error (&self->reporter, error);
  return data;
}

static void
memory_unmap (GstMemory *memory)
{
  clv_buffer_unmap (((GstClvMemory *) memory)->buffer);
}

/* Whoever asks for a copy is about to write to it on the CPU, so it goes to
 * system memory. This works while the producer still has the memory mapped. */
static GstMemory *
memory_copy (GstMemory *memory, gssize offset, gssize size)
{
  const guint8 *data = memory_map (memory, memory->maxsize, GST_MAP_READ);

  if (!data)
    return NULL;
  if (size == -1)
    size = MAX ((gssize) memory->size - offset, 0);

  gpointer copy = g_malloc (size + 1);
  memcpy (copy, data + memory->offset + offset, size);
  memory_unmap (memory);
  return gst_memory_new_wrapped (0, copy, size, 0, size, copy, g_free);
}

static GstMemory *
memory_share (GstMemory *memory, gssize offset, gssize size)
{
  GstClvMemory *self = (GstClvMemory *) memory;

  return GST_MEMORY_CAST (wrap_buffer (self->context, self->buffer,
      get_root (memory), memory->offset + offset,
      size == -1 ? memory->size - offset : (gsize) size));
}

static void
gst_clv_allocator_class_init (GstClvAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->free = memory_free;
}

static void
gst_clv_allocator_init (GstClvAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = MEMORY_TYPE;
  allocator->mem_map = memory_map;
  allocator->mem_unmap = memory_unmap;
  allocator->mem_copy = memory_copy;
  allocator->mem_share = memory_share;
  GST_OBJECT_FLAG_SET (self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

GstMemory *
gst_clv_memory_new (GstClvContext *context, gsize size, GError **error)
{
  g_return_val_if_fail (GST_IS_CLV_CONTEXT (context) && size > 0, NULL);

  ClvBuffer *buffer = clv_buffer_new (context->heap, size, error);
  if (!buffer) {
    gst_clv_convert_error (error);
    return NULL;
  }
  return GST_MEMORY_CAST (wrap_buffer (context, buffer, NULL, 0, size));
}

GstClvContext *
gst_clv_memory_get_context (GstMemory *memory)
{
  g_return_val_if_fail (memory != NULL, NULL);

  if (!GST_IS_CLV_ALLOCATOR (memory->allocator))
    return NULL;
  return ((GstClvMemory *) memory)->context;
}

cl_mem
gst_clv_memory_acquire (GstMemory *memory, cl_command_queue queue,
    GstMapFlags access, cl_event *ready, GError **error)
{
  gboolean write = (access & GST_MAP_WRITE) != 0;

  g_return_val_if_fail (gst_clv_memory_get_context (memory), NULL);
  g_return_val_if_fail (!write || gst_memory_is_writable (memory), NULL);

  ClvBuffer *buffer = ((GstClvMemory *) memory)->buffer;
  g_autoptr (GPtrArray) waits =
      g_ptr_array_new_with_free_func (clv_event_release);

  if (clv_buffer_is_busy (buffer, write)) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_BUSY,
        "The memory is mapped. Unmap it, or copy it if a decoder holds it.");
    return NULL;
  }
  if (!clv_buffer_acquire (buffer, NULL, write, waits, error) ||
      !clv_check (clEnqueueBarrierWithWaitList (
                      queue, waits->len, clv_wait_list (waits), ready),
          "clEnqueueBarrierWithWaitList", error)) {
    gst_clv_convert_error (error);
    return NULL;
  }
  return buffer->mem;
}

gboolean
gst_clv_memory_release (GstMemory *memory, cl_command_queue queue,
    GstMapFlags access, GError **error)
{
  cl_event done = NULL;

  g_return_val_if_fail (gst_clv_memory_get_context (memory), FALSE);

  gboolean ok = clv_check (clEnqueueMarkerWithWaitList (queue, 0, NULL, &done),
                    "clEnqueueMarkerWithWaitList", error) &&
      clv_check (clFlush (queue), "clFlush", error);

  if (ok)
    clv_buffer_release (
        ((GstClvMemory *) memory)->buffer, queue, access & GST_MAP_WRITE, done);
  else
    gst_clv_convert_error (error);
  g_clear_pointer (&done, clReleaseEvent);
  return ok;
}
