/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/gstclvcontext.h>

G_BEGIN_DECLS

GST_CLV_API
GstMemory *gst_clv_memory_new (
    GstClvContext *context, gsize size, GError **error);

GST_CLV_API
GstClvContext *gst_clv_memory_get_context (GstMemory *memory);

#ifndef __GI_SCANNER__
GST_CLV_API
struct _cl_mem *gst_clv_memory_acquire (GstMemory *memory,
    struct _cl_command_queue *queue, GstMapFlags access,
    struct _cl_event **ready, GError **error);

GST_CLV_API
gboolean gst_clv_memory_release (GstMemory *memory,
    struct _cl_command_queue *queue, GstMapFlags access, GError **error);
#endif

G_END_DECLS
