/* SPDX-License-Identifier: MIT */
#include "gstclvmeta.h"

GType
gst_clv_resize_meta_api_get_type (void)
{
  static GstClvResultType type = { "GstClvResizeMeta" };

  return gst_clv_result_type_register (&type);
}

GType
gst_clv_resize_meta_get_type (void)
{
  static gsize once;

  return gst_clv_meta_register_boxed (&once, GST_CLV_RESIZE_META_API_TYPE);
}

GstClvResizeMeta *
gst_clv_buffer_get_resize_meta (GstBuffer *buffer)
{
  return (GstClvResizeMeta *) gst_buffer_get_meta (
      buffer, GST_CLV_RESIZE_META_API_TYPE);
}

void
gst_clv_buffer_point_to_source (GstBuffer *buffer, gdouble x, gdouble y,
    gdouble *source_x, gdouble *source_y)
{
  g_return_if_fail (source_x != NULL && source_y != NULL);

  GstClvResizeMeta *meta = gst_clv_buffer_get_resize_meta (buffer);
  gdouble point[2] = { x, y };

  if (meta)
    clv_mapping_apply (&((GstClvMeta *) meta)->mapping, TRUE, point);
  *source_x = point[0];
  *source_y = point[1];
}

void
gst_clv_resize_meta_get_source_size (
    GstClvResizeMeta *meta, gint *width, gint *height)
{
  g_return_if_fail (meta != NULL && width != NULL && height != NULL);

  *width = ((GstClvMeta *) meta)->result.width;
  *height = ((GstClvMeta *) meta)->result.height;
}
