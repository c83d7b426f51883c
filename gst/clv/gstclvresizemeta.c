/* SPDX-License-Identifier: MIT */
#include "gstclvmeta.h"

static gboolean
trace_init (GstMeta *meta, gpointer earlier, GstBuffer *buffer)
{
  ((GstClvTraceMeta *) meta)->lost =
      earlier && ((GstClvTraceMeta *) earlier)->lost;
  return TRUE;
}

static gboolean
trace_transform (GstBuffer *dest, GstMeta *meta, GstBuffer *buffer, GQuark type,
    gpointer data)
{
  if (!gst_clv_trace_meta_get (dest))
    gst_buffer_add_meta (dest, meta->info, meta);
  return TRUE;
}

GType
gst_clv_resize_meta_api_get_type (void)
{
  static GstClvResultType type = { "GstClvResizeMeta" };
  static const gchar *no_tags[] = { NULL };
  static const GstMetaInfo *trace;

  if (g_once_init_enter (&trace))
    g_once_init_leave (&trace,
        gst_meta_register (
            gst_meta_api_type_register (GST_CLV_TRACE_META_NAME "API", no_tags),
            GST_CLV_TRACE_META_NAME, sizeof (GstClvTraceMeta), trace_init, NULL,
            trace_transform));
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

gboolean
gst_clv_buffer_source_is_lost (GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), TRUE);

  const GstClvTraceMeta *trace = gst_clv_trace_meta_get (buffer);

  return trace && (trace->lost || !gst_clv_buffer_get_resize_meta (buffer));
}

gboolean
gst_clv_buffer_box_to_source (GstBuffer *buffer, gdouble x, gdouble y,
    gdouble width, gdouble height, gdouble *source_x, gdouble *source_y,
    gdouble *source_width, gdouble *source_height)
{
  g_return_val_if_fail (source_x != NULL && source_y != NULL, FALSE);
  g_return_val_if_fail (source_width != NULL && source_height != NULL, FALSE);

  const GstClvMeta *meta =
      (GstClvMeta *) gst_clv_buffer_get_resize_meta (buffer);
  gdouble edges[4] = { x, y, x + width, y + height };

  *source_x = *source_y = *source_width = *source_height = 0;
  if (gst_clv_buffer_source_is_lost (buffer))
    return FALSE;
  if (meta && !clv_mapping_apply_box (&meta->mapping, TRUE, edges))
    return TRUE;

  for (gint i = 0; meta && i < 4; i++)
    edges[i] =
        CLAMP (edges[i], 0, i % 2 ? meta->result.height : meta->result.width);
  *source_x = edges[0];
  *source_y = edges[1];
  *source_width = edges[2] - edges[0];
  *source_height = edges[3] - edges[1];
  return TRUE;
}

void
gst_clv_resize_meta_get_source_size (
    GstClvResizeMeta *meta, gint *width, gint *height)
{
  g_return_if_fail (meta != NULL && width != NULL && height != NULL);

  *width = ((GstClvMeta *) meta)->result.width;
  *height = ((GstClvMeta *) meta)->result.height;
}
