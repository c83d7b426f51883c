/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/clv-prelude.h>

G_BEGIN_DECLS

/**
 * GstClvMaskMeta:
 *
 * The pixels where something moves, from clmotiondetect.
 * Any thread may read it, also after the pipeline is gone.
 *
 * Since: 1.1
 */
typedef struct _GstClvMaskMeta GstClvMaskMeta;

#define GST_CLV_MASK_META_API_TYPE (gst_clv_mask_meta_api_get_type ())

/**
 * gst_clv_mask_meta_api_get_type:
 *
 * Returns: the API type, for gst_buffer_get_meta()
 *
 * Since: 1.1
 */
GST_CLV_API
GType gst_clv_mask_meta_api_get_type (void);

/**
 * gst_clv_mask_meta_get_type:
 *
 * Returns: the boxed type, whose copies belong to no buffer and are for
 *   bindings
 *
 * Since: 1.1
 */
GST_CLV_API
GType gst_clv_mask_meta_get_type (void);

/**
 * gst_clv_buffer_get_mask_meta:
 * @buffer: a #GstBuffer
 *
 * Does not block.
 *
 * Returns: (transfer none) (nullable): the meta, which belongs to @buffer, if
 * it has one
 *
 * Since: 1.1
 */
GST_CLV_API
GstClvMaskMeta *gst_clv_buffer_get_mask_meta (GstBuffer *buffer);

/**
 * gst_clv_mask_meta_get_pixels: (skip)
 * @meta: a #GstClvMaskMeta
 * @width: (out) (optional): the width of the buffer's frame
 * @height: (out) (optional): its height
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first call waits for the device, and enlarges the mask to the frame.
 *
 * Returns: (transfer none): a byte for each pixel, 255 where something moves
 *   and 0 elsewhere, row by row without padding, valid as long as @meta; %NULL
 *   on error
 *
 * Since: 1.1
 */
GST_CLV_API
const guint8 *gst_clv_mask_meta_get_pixels (
    GstClvMaskMeta *meta, gint *width, gint *height, GError **error);

/**
 * gst_clv_mask_meta_get_memory:
 * @meta: a #GstClvMaskMeta
 * @width: (out): the width of the mask as it was computed
 * @height: (out): its height
 *
 * The mask on the device, for gst_clv_memory_acquire() with %GST_MAP_READ:
 * `uchar` row by row without padding. It covers the frame that clmotiondetect
 * saw, edge to edge. Does not block.
 *
 * Returns: (transfer none): the memory
 *
 * Since: 1.1
 */
GST_CLV_API
GstMemory *gst_clv_mask_meta_get_memory (
    GstClvMaskMeta *meta, gint *width, gint *height);

/**
 * gst_clv_buffer_get_mask_bytes:
 * @buffer: a #GstBuffer
 * @width: (out) (optional): the width of the buffer's frame
 * @height: (out) (optional): its height
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first read of the result waits for the device.
 *
 * Returns: (transfer full) (nullable): the bytes of
 *   gst_clv_mask_meta_get_pixels(); %NULL if @buffer has no mask, or on error
 *
 * Since: 1.1
 */
GST_CLV_API
GBytes *gst_clv_buffer_get_mask_bytes (
    GstBuffer *buffer, gint *width, gint *height, GError **error);

G_END_DECLS
