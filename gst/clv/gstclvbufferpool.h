/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/gstclvcontext.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

#define GST_CLV_TYPE_BUFFER_POOL (gst_clv_buffer_pool_get_type ())
GST_CLV_API
G_DECLARE_FINAL_TYPE (GstClvBufferPool, gst_clv_buffer_pool, GST_CLV,
    BUFFER_POOL, GstVideoBufferPool)

GST_CLV_API
GstBufferPool *gst_clv_buffer_pool_new (GstClvContext *context);

G_END_DECLS
