/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/clv-prelude.h>

G_BEGIN_DECLS

/**
 * GstClvCameraStatus:
 * @GST_CLV_CAMERA_OK: the motion was found
 * @GST_CLV_CAMERA_UNKNOWN: there was too little to go on, as on a blank frame
 *   or the first
 * @GST_CLV_CAMERA_CUT: nearly all tracks ended at once, though the frame has
 *   corners
 *
 * Since: 1.1
 */
typedef enum
{
  GST_CLV_CAMERA_OK,
  GST_CLV_CAMERA_UNKNOWN,
  GST_CLV_CAMERA_CUT,
} GstClvCameraStatus;

/**
 * GstClvCameraMotion:
 * @matrix: row by row. It takes the column (x, y, 1) of a point of the
 *   background from the previous frame to this one, in pixels of the buffer's
 *   frame. Its last element is 1. It is the identity unless @status is
 *   %GST_CLV_CAMERA_OK.
 * @inliers: how many tracks agree with it
 * @status: a #GstClvCameraStatus
 *
 * Since: 1.1
 */
typedef struct
{
  gdouble matrix[9];
  guint inliers;
  GstClvCameraStatus status;

  /*< private >*/
  guint64 _gst_reserved[2];
} GstClvCameraMotion;

/**
 * GstClvCameraMeta:
 *
 * The motion of the background that clcameramotion found. It is on the host, so
 * no function here blocks or fails. Any thread may read it, also after the
 * pipeline is gone.
 *
 * Since: 1.1
 */
typedef struct _GstClvCameraMeta GstClvCameraMeta;

#define GST_CLV_CAMERA_META_API_TYPE (gst_clv_camera_meta_api_get_type ())

/**
 * gst_clv_camera_meta_api_get_type:
 *
 * Returns: the API type, for gst_buffer_get_meta()
 *
 * Since: 1.1
 */
GST_CLV_API
GType gst_clv_camera_meta_api_get_type (void);

/**
 * gst_clv_camera_meta_get_type:
 *
 * Returns: the boxed type, whose copies belong to no buffer and are for
 *   bindings
 *
 * Since: 1.1
 */
GST_CLV_API
GType gst_clv_camera_meta_get_type (void);

/**
 * gst_clv_buffer_get_camera_meta:
 * @buffer: a #GstBuffer
 *
 * Returns: (transfer none) (nullable): the meta, which belongs to @buffer, if
 * it has one
 *
 * Since: 1.1
 */
GST_CLV_API
GstClvCameraMeta *gst_clv_buffer_get_camera_meta (GstBuffer *buffer);

/**
 * gst_clv_camera_meta_get_motion: (skip)
 * @meta: a #GstClvCameraMeta
 *
 * Returns: (transfer none): the motion, valid as long as @meta
 *
 * Since: 1.1
 */
GST_CLV_API
const GstClvCameraMotion *gst_clv_camera_meta_get_motion (
    GstClvCameraMeta *meta);

/**
 * gst_clv_camera_meta_get_inliers: (skip)
 * @meta: a #GstClvCameraMeta
 * @count: (out): how many there are
 *
 * Returns: (transfer none) (array length=count): the ids of the tracks that
 *   agree with the motion, in rising order, valid as long as @meta
 *
 * Since: 1.1
 */
GST_CLV_API
const guint64 *gst_clv_camera_meta_get_inliers (
    GstClvCameraMeta *meta, guint *count);

/**
 * gst_clv_camera_meta_get_times:
 * @meta: a #GstClvCameraMeta
 * @previous_pts: (out) (optional): the PTS of the frame that the motion starts
 *   in, which is that of the tracks
 * @pts: (out) (optional): the PTS of the frame that it ends in
 *
 * Either is %GST_CLOCK_TIME_NONE if there was no such frame or it had no PTS.
 *
 * Since: 1.1
 */
GST_CLV_API
void gst_clv_camera_meta_get_times (
    GstClvCameraMeta *meta, GstClockTime *previous_pts, GstClockTime *pts);

/**
 * gst_clv_buffer_get_camera_motion:
 * @buffer: a #GstBuffer
 * @motion: (out caller-allocates): a copy of the motion. Its status is
 *   %GST_CLV_CAMERA_UNKNOWN if @buffer has no such meta.
 *
 * Since: 1.1
 */
GST_CLV_API
void gst_clv_buffer_get_camera_motion (
    GstBuffer *buffer, GstClvCameraMotion *motion);

/**
 * gst_clv_buffer_get_camera_inliers:
 * @buffer: a #GstBuffer
 * @count: (out): how many there are; 0 if @buffer has no such meta
 *
 * Returns: (transfer full) (array length=count): a copy of the ids of the
 * tracks that agree with the motion, in rising order, for g_free(); %NULL if
 * there are none
 *
 * Since: 1.1
 */
GST_CLV_API
guint64 *gst_clv_buffer_get_camera_inliers (GstBuffer *buffer, guint *count);

G_END_DECLS
