/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/clv-prelude.h>

G_BEGIN_DECLS

/**
 * GstClvKeypoint:
 * @x: in pixels of the buffer's frame; the top-left pixel's centre is (0, 0)
 * @y: likewise
 * @score: the largest threshold at which it is still a corner
 */
typedef struct
{
  gfloat x;
  gfloat y;
  guint32 score;

  /*< private >*/
  guint32 _gst_reserved;
} GstClvKeypoint;

/**
 * GST_CLV_KEYPOINT_DTYPE:
 *
 * The layout of #GstClvKeypoint, for
 * `numpy.dtype(json.loads(GstClv.KEYPOINT_DTYPE))`.
 */
/* clang-format off */
#define GST_CLV_KEYPOINT_DTYPE "{\"names\":[\"x\",\"y\",\"score\"],\"formats\":[\"f4\",\"f4\",\"u4\"],\"itemsize\":16}"
/* clang-format on */

/**
 * GstClvKeypointsMeta:
 *
 * The corners that clfast found.
 * Any thread may read it, also after the pipeline is gone.
 */
typedef struct _GstClvKeypointsMeta GstClvKeypointsMeta;

#define GST_CLV_KEYPOINTS_META_API_TYPE (gst_clv_keypoints_meta_api_get_type ())

/**
 * gst_clv_keypoints_meta_api_get_type:
 *
 * Returns: the API type, for gst_buffer_get_meta()
 */
GST_CLV_API
GType gst_clv_keypoints_meta_api_get_type (void);

/**
 * gst_clv_keypoints_meta_get_type:
 *
 * Returns: the boxed type, whose copies belong to no buffer and are for
 *   bindings
 *
 * Since: 1.1
 */
GST_CLV_API
GType gst_clv_keypoints_meta_get_type (void);

/**
 * gst_clv_buffer_get_keypoints_meta:
 * @buffer: a #GstBuffer
 *
 * Does not block.
 *
 * Returns: (transfer none) (nullable): the meta, which belongs to @buffer, if
 * it has one
 */
GST_CLV_API
GstClvKeypointsMeta *gst_clv_buffer_get_keypoints_meta (GstBuffer *buffer);

/**
 * gst_clv_keypoints_meta_get_keypoints: (skip)
 * @meta: a #GstClvKeypointsMeta
 * @count: (out): how many there are
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first call waits for the device.
 *
 * Returns: (transfer none) (array length=count): the keypoints, strongest
 * first, valid as long as @meta; %NULL only on error
 */
GST_CLV_API
const GstClvKeypoint *gst_clv_keypoints_meta_get_keypoints (
    GstClvKeypointsMeta *meta, guint *count, GError **error);

/**
 * gst_clv_buffer_get_keypoints:
 * @buffer: a #GstBuffer
 * @count: (out): how many there are; 0 if @buffer has no such meta
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first read of the result waits for the device.
 *
 * Returns: (transfer full) (array length=count): a copy of the keypoints,
 *   for g_free(); %NULL if there are none, or on error
 */
GST_CLV_API
GstClvKeypoint *gst_clv_buffer_get_keypoints (
    GstBuffer *buffer, guint *count, GError **error);

/**
 * gst_clv_buffer_get_keypoints_bytes:
 * @buffer: a #GstBuffer
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first read of the result waits for the device.
 *
 * For bindings that would rather have one block than a list, as NumPy does.
 *
 * Returns: (transfer full): the #GstClvKeypoint records, none if @buffer has
 *   no such meta; %NULL on error
 */
GST_CLV_API
GBytes *gst_clv_buffer_get_keypoints_bytes (GstBuffer *buffer, GError **error);

/**
 * gst_clv_keypoints_meta_get_total:
 * @meta: a #GstClvKeypointsMeta
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first read of the result waits for the device.
 *
 * Returns: how many corners there were before `max-keypoints`; 0 on error
 */
GST_CLV_API
guint gst_clv_keypoints_meta_get_total (
    GstClvKeypointsMeta *meta, GError **error);

G_END_DECLS
