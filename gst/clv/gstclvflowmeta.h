/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/clv-prelude.h>

G_BEGIN_DECLS

/**
 * GstClvFlowMeta:
 *
 * The motion from the previous frame to this one, from cltvl1flow: pixel (x, y)
 * of the previous frame is now at (x + dx, y + dy).
 * Any thread may read it, also after the pipeline is gone.
 */
typedef struct _GstClvFlowMeta GstClvFlowMeta;

#define GST_CLV_FLOW_META_API_TYPE (gst_clv_flow_meta_api_get_type ())

/**
 * gst_clv_flow_meta_api_get_type:
 *
 * Returns: the API type, for gst_buffer_get_meta()
 */
GST_CLV_API
GType gst_clv_flow_meta_api_get_type (void);

/**
 * gst_clv_flow_meta_get_type:
 *
 * Returns: the boxed type, whose copies belong to no buffer and are for
 *   bindings
 *
 * Since: 1.1
 */
GST_CLV_API
GType gst_clv_flow_meta_get_type (void);

/**
 * gst_clv_buffer_get_flow_meta:
 * @buffer: a #GstBuffer
 *
 * Does not block.
 *
 * Returns: (transfer none) (nullable): the meta, which belongs to @buffer, if
 * it has one
 */
GST_CLV_API
GstClvFlowMeta *gst_clv_buffer_get_flow_meta (GstBuffer *buffer);

/**
 * gst_clv_flow_meta_get_field: (skip)
 * @meta: a #GstClvFlowMeta
 * @width: (out) (optional): the width of the buffer's frame
 * @height: (out) (optional): its height
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first call waits for the device, and resamples the field if it was solved
 * at another size. Borders that clresize added have no motion.
 *
 * Returns: (transfer none): dx and dy for each pixel, row by row without
 *   padding, valid as long as @meta; %NULL on error
 */
GST_CLV_API
const gfloat *gst_clv_flow_meta_get_field (
    GstClvFlowMeta *meta, gint *width, gint *height, GError **error);

/**
 * gst_clv_flow_meta_get_confidence: (skip)
 * @meta: a #GstClvFlowMeta
 * @width: (out) (optional): the width of the buffer's frame
 * @height: (out) (optional): its height
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * How far to trust each vector of gst_clv_flow_meta_get_field(), from 0 to 1.
 * It is 0 at a cut, for a pixel that leaves the frame, and in borders that
 * clresize added. The first call waits for the device.
 *
 * Returns: (transfer none) (nullable): a float for each pixel, row by row
 *   without padding, valid as long as @meta; %NULL unless cltvl1flow had
 *   `confidence=true`, or on error
 *
 * Since: 1.1
 */
GST_CLV_API
const gfloat *gst_clv_flow_meta_get_confidence (
    GstClvFlowMeta *meta, gint *width, gint *height, GError **error);

/**
 * gst_clv_flow_meta_sample:
 * @meta: a #GstClvFlowMeta
 * @x: a position in the previous frame
 * @y: likewise
 * @dx: (out): its motion, interpolated bilinearly; 0 outside the picture
 * @dy: (out): likewise
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first call waits for the device.
 *
 * Returns: %FALSE on error
 */
GST_CLV_API
gboolean gst_clv_flow_meta_sample (GstClvFlowMeta *meta, gfloat x, gfloat y,
    gfloat *dx, gfloat *dy, GError **error);

/**
 * gst_clv_flow_meta_get_memory:
 * @meta: a #GstClvFlowMeta
 * @width: (out): the width of the field as it was solved
 * @height: (out): its height
 *
 * The field on the device, for gst_clv_memory_acquire() with %GST_MAP_READ:
 * `float2` row by row without padding. It covers the frame that cltvl1flow saw,
 * edge to edge, and its vectors are in that frame's pixels. With
 * `confidence=true`, a `float` for each vector follows. Does not block.
 *
 * Returns: (transfer none): the memory
 */
GST_CLV_API
GstMemory *gst_clv_flow_meta_get_memory (
    GstClvFlowMeta *meta, gint *width, gint *height);

/**
 * gst_clv_flow_meta_get_times:
 * @meta: a #GstClvFlowMeta
 * @previous_pts: (out) (optional): the PTS of the frame that the motion starts
 *   in, which is not the one just before if frames were dropped
 * @pts: (out) (optional): the PTS of the frame that it ends in
 *
 * Does not block.
 *
 * Either is %GST_CLOCK_TIME_NONE if there was no such frame or it had no PTS.
 */
GST_CLV_API
void gst_clv_flow_meta_get_times (
    GstClvFlowMeta *meta, GstClockTime *previous_pts, GstClockTime *pts);

/**
 * gst_clv_buffer_get_flow_bytes:
 * @buffer: a #GstBuffer
 * @width: (out) (optional): the width of the buffer's frame
 * @height: (out) (optional): its height
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first read of the result waits for the device.
 *
 * Returns: (transfer full) (nullable): the floats of
 *   gst_clv_flow_meta_get_field(); %NULL if @buffer has no flow, or on error
 */
GST_CLV_API
GBytes *gst_clv_buffer_get_flow_bytes (
    GstBuffer *buffer, gint *width, gint *height, GError **error);

/**
 * gst_clv_buffer_get_flow_confidence_bytes:
 * @buffer: a #GstBuffer
 * @width: (out) (optional): the width of the buffer's frame
 * @height: (out) (optional): its height
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first read of the result waits for the device.
 *
 * Returns: (transfer full) (nullable): the floats of
 *   gst_clv_flow_meta_get_confidence(); %NULL if @buffer has no flow with a
 *   confidence, or on error
 *
 * Since: 1.1
 */
GST_CLV_API
GBytes *gst_clv_buffer_get_flow_confidence_bytes (
    GstBuffer *buffer, gint *width, gint *height, GError **error);

G_END_DECLS
