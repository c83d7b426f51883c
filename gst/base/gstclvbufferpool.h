/* SPDX-License-Identifier: MIT */
/* Video frames on the device. The elements offer this pool upstream: a frame
 * that is written straight into one of its buffers need not be copied. */
#pragma once

#include "gst/clv/gstclv-private.h"

G_DECLARE_FINAL_TYPE (GstClvBufferPool, gst_clv_buffer_pool, GST,
    CLV_BUFFER_POOL, GstVideoBufferPool)

/* @reporter posts the errors of its allocations and of their maps. */
GstBufferPool *gst_clv_buffer_pool_new (
    GstClvContext *context, GstElement *reporter);
