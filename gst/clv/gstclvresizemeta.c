/* SPDX-License-Identifier: MIT */
#include "gstclvmeta.h"

GType
gst_clv_resize_meta_api_get_type (void)
{
  static gsize once;

  return gst_clv_meta_register (&once, "GstClvResizeMeta");
}

/**
 * gst_clv_buffer_get_resize_meta:
 * @buffer: a #GstBuffer
 *
 * Returns: (transfer none) (nullable): the meta, if @buffer has one
 */
GstClvResizeMeta *
gst_clv_buffer_get_resize_meta (GstBuffer *buffer)
{
  return (GstClvResizeMeta *) gst_buffer_get_meta (
      buffer, GST_CLV_RESIZE_META_API_TYPE);
}

/**
 * gst_clv_buffer_point_to_source:
 * @buffer: a #GstBuffer; one without a #GstClvResizeMeta is its own source
 * @x: a position in the buffer's frame; the top-left pixel's centre is (0, 0)
 * @y: likewise
 * @source_x: (out): the same point in the source; outside it for a border
 * @source_y: (out): likewise
 */
void
gst_clv_buffer_point_to_source (GstBuffer *buffer, gdouble x, gdouble y,
    gdouble *source_x, gdouble *source_y)
{
  g_return_if_fail (source_x != NULL && source_y != NULL);

  GstClvResizeMeta *meta = gst_clv_buffer_get_resize_meta (buffer);
  const ClvScaling *to =
      meta ? &((GstClvMeta *) meta)->transform : &CLV_SCALING_IDENTITY;
  *source_x = (x - to->offset_x) / to->scale_x;
  *source_y = (y - to->offset_y) / to->scale_y;
}

/**
 * gst_clv_resize_meta_get_source_size:
 * @meta: a #GstClvResizeMeta
 * @width: (out): the source's width
 * @height: (out): its height
 */
void
gst_clv_resize_meta_get_source_size (
    GstClvResizeMeta *meta, gint *width, gint *height)
{
  g_return_if_fail (meta != NULL && width != NULL && height != NULL);

  *width = ((GstClvMeta *) meta)->result.width;
  *height = ((GstClvMeta *) meta)->result.height;
}
