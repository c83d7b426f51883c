/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/gstclvcontext.h>

G_BEGIN_DECLS

/**
 * gst_clv_memory_new:
 * @context: a #GstClvContext
 * @size: in bytes, above 0
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * Does not wait for the device. Thread safe.
 *
 * Freed memory is recycled, so calling this for every frame is cheap.
 *
 * Returns: (transfer full): memory with undefined contents, or %NULL on error
 */
GST_CLV_API
GstMemory *gst_clv_memory_new (
    GstClvContext *context, gsize size, GError **error);

/**
 * gst_clv_memory_get_context:
 * @memory: any memory
 *
 * Does not block.
 *
 * Returns: (transfer none) (nullable): the context that @memory belongs to, or
 *   %NULL if it is not on an OpenCL device
 */
GST_CLV_API
GstClvContext *gst_clv_memory_get_context (GstMemory *memory);

/**
 * gst_clv_memory_acquire: (skip)
 * @memory: memory that has a context
 * @queue: (not nullable): a `cl_command_queue` of that context
 * @access: %GST_MAP_READ, or %GST_MAP_WRITE too if @memory is writable
 * @ready: (out) (optional): a `cl_event`, to be released, that completes when
 *   the memory may be used; only other queues need it
 * @error: return location for a #GError
 *
 * Makes the commands enqueued on @queue from now on wait for the work that
 * conflicts with @access. Does not block. Keep a reference to @memory until
 * gst_clv_memory_release(). Fails while a map conflicts with @access.
 *
 * Returns: (transfer none): the `cl_mem`, in which the data starts at the
 *   memory's offset, or %NULL on error
 */
GST_CLV_API
struct _cl_mem *gst_clv_memory_acquire (GstMemory *memory,
    struct _cl_command_queue *queue, GstMapFlags access,
    struct _cl_event **ready, GError **error);

/**
 * gst_clv_memory_release: (skip)
 * @memory: memory that was acquired
 * @queue: (not nullable): the queue that it was acquired for
 * @access: the access that it was acquired for
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * Flushes @queue, and makes later users of @memory wait for the commands
 * enqueued so far. Does not block.
 *
 * Returns: %FALSE on error, after which only `clFinish()` makes @memory safe
 */
GST_CLV_API
gboolean gst_clv_memory_release (GstMemory *memory,
    struct _cl_command_queue *queue, GstMapFlags access, GError **error);

G_END_DECLS
