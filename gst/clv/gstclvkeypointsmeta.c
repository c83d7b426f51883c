/* SPDX-License-Identifier: MIT */
#include "gstclvmeta.h"

#include "cl/fast/keypoint.h"

static const GstClvField fields[] = {
  GST_CLV_FIELD (ClvKeypoint, x, GST_CLV_FIELD_X),
  GST_CLV_FIELD (ClvKeypoint, y, GST_CLV_FIELD_FLOAT),
  GST_CLV_FIELD (ClvKeypoint, score, GST_CLV_FIELD_UINT32),
  { NULL },
};

GType
gst_clv_keypoints_meta_api_get_type (void)
{
  static GstClvResultType type = { "GstClvKeypointsMeta", sizeof (ClvKeypoint),
    fields, .json_key = "keypoints" };

  return gst_clv_result_type_register (&type);
}

GType
gst_clv_keypoints_meta_get_type (void)
{
  static gsize once;

  return gst_clv_meta_register_boxed (&once, GST_CLV_KEYPOINTS_META_API_TYPE);
}

GstClvKeypointsMeta *
gst_clv_buffer_get_keypoints_meta (GstBuffer *buffer)
{
  return (GstClvKeypointsMeta *) gst_buffer_get_meta (
      buffer, GST_CLV_KEYPOINTS_META_API_TYPE);
}

const GstClvKeypoint *
gst_clv_keypoints_meta_get_keypoints (
    GstClvKeypointsMeta *meta, guint *count, GError **error)
{
  return gst_clv_meta_read_records ((GstClvMeta *) meta, count, error);
}

GBytes *
gst_clv_buffer_get_keypoints_bytes (GstBuffer *buffer, GError **error)
{
  return gst_clv_buffer_ref_records (
      buffer, GST_CLV_KEYPOINTS_META_API_TYPE, error);
}

GstClvKeypoint *
gst_clv_buffer_get_keypoints (GstBuffer *buffer, guint *count, GError **error)
{
  return gst_clv_buffer_copy_records (
      buffer, GST_CLV_KEYPOINTS_META_API_TYPE, count, error);
}

guint
gst_clv_keypoints_meta_get_total (GstClvKeypointsMeta *meta, GError **error)
{
  g_return_val_if_fail (meta != NULL, 0);

  GBytes *list = gst_clv_meta_read_computed ((GstClvMeta *) meta, error);

  gst_clv_convert_error (error);
  return list ? ((const ClvListHeader *) g_bytes_get_data (list, NULL))->total
              : 0;
}
