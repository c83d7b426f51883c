/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/clv-prelude.h>

G_BEGIN_DECLS

/**
 * GstClvResizeMeta:
 *
 * Leads from a frame that clresize changed back to the source: the frame that
 * entered the first clresize.
 */
typedef struct _GstClvResizeMeta GstClvResizeMeta;

#define GST_CLV_RESIZE_META_API_TYPE (gst_clv_resize_meta_api_get_type ())

/**
 * gst_clv_resize_meta_api_get_type:
 *
 * Returns: the API type, for gst_buffer_get_meta()
 */
GST_CLV_API
GType gst_clv_resize_meta_api_get_type (void);

/**
 * gst_clv_resize_meta_get_type:
 *
 * Returns: the boxed type, whose copies belong to no buffer and are for
 *   bindings
 *
 * Since: 1.1
 */
GST_CLV_API
GType gst_clv_resize_meta_get_type (void);

/**
 * gst_clv_buffer_get_resize_meta:
 * @buffer: a #GstBuffer
 *
 * Does not block.
 *
 * Returns: (transfer none) (nullable): the meta, which belongs to @buffer, if
 * it has one
 */
GST_CLV_API
GstClvResizeMeta *gst_clv_buffer_get_resize_meta (GstBuffer *buffer);

/**
 * gst_clv_buffer_point_to_source:
 * @buffer: a #GstBuffer; one without a #GstClvResizeMeta is its own source
 * @x: a position in the buffer's frame; the top-left pixel's centre is (0, 0)
 * @y: likewise
 * @source_x: (out): the same point in the source; outside it for a border
 * @source_y: (out): likewise
 *
 * The result means nothing if gst_clv_buffer_source_is_lost(). Does not block.
 */
GST_CLV_API
void gst_clv_buffer_point_to_source (GstBuffer *buffer, gdouble x, gdouble y,
    gdouble *source_x, gdouble *source_y);

/**
 * gst_clv_buffer_box_to_source:
 * @buffer: a #GstBuffer; one that was never resized leaves the box as it is
 * @x: the box's left edge in the buffer's frame, whose own left edge is 0
 * @y: its top edge, likewise
 * @width: its width
 * @height: its height
 * @source_x: (out): the left edge of the box in the source
 * @source_y: (out): its top edge
 * @source_width: (out): its width, which is 0 if the box lies in a side border
 * @source_height: (out): its height, likewise
 *
 * Maps a box, such as a detector's, and cuts it to the source's frame. Does not
 * block.
 *
 * Returns: %FALSE, with an empty box, if gst_clv_buffer_source_is_lost()
 *
 * Since: 1.1
 */
GST_CLV_API
gboolean gst_clv_buffer_box_to_source (GstBuffer *buffer, gdouble x, gdouble y,
    gdouble width, gdouble height, gdouble *source_x, gdouble *source_y,
    gdouble *source_width, gdouble *source_height);

/**
 * gst_clv_buffer_source_is_lost:
 * @buffer: a #GstBuffer
 *
 * Does not block.
 *
 * Returns: whether the frame was resized, and then went through an element
 * that the #GstClvResizeMeta cannot follow, such as videoflip or videocrop
 *
 * Since: 1.1
 */
GST_CLV_API
gboolean gst_clv_buffer_source_is_lost (GstBuffer *buffer);

/**
 * gst_clv_resize_meta_get_source_size:
 * @meta: a #GstClvResizeMeta
 * @width: (out): the source's width
 * @height: (out): its height
 *
 * Does not block.
 */
GST_CLV_API
void gst_clv_resize_meta_get_source_size (
    GstClvResizeMeta *meta, gint *width, gint *height);

G_END_DECLS
