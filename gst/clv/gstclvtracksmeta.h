/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/clv-prelude.h>

G_BEGIN_DECLS

/**
 * GstClvTrackStatus:
 * @GST_CLV_TRACK_NEW: it starts in this frame
 * @GST_CLV_TRACK_TRACKED: it was followed from the previous frame
 * @GST_CLV_TRACK_LEFT_FRAME: it ended by leaving the picture
 * @GST_CLV_TRACK_LOW_TEXTURE: it ended because its window is too plain
 * @GST_CLV_TRACK_MISMATCH: it ended because the match did not hold
 * @GST_CLV_TRACK_CROWDED: it ended within `min-distance` of an older one
 * @GST_CLV_TRACK_DROPPED: the application ended it, or `max-tracks` did
 *
 * A track that has ended is listed once, in the frame where it did. Any status
 * above %GST_CLV_TRACK_TRACKED means that; later releases may add reasons.
 */
typedef enum
{
  GST_CLV_TRACK_NEW,
  GST_CLV_TRACK_TRACKED,
  GST_CLV_TRACK_LEFT_FRAME,
  GST_CLV_TRACK_LOW_TEXTURE,
  GST_CLV_TRACK_MISMATCH,
  GST_CLV_TRACK_CROWDED,
  GST_CLV_TRACK_DROPPED,
} GstClvTrackStatus;

/**
 * GstClvTrack:
 * @id: never used for another track of the same stream
 * @x: in pixels of the buffer's frame; the top-left pixel's centre is (0, 0)
 * @y: likewise
 * @prev_x: where it was in the previous frame; @x if it is new
 * @prev_y: likewise
 * @age: frames since it was new
 * @error: how much its window differs between the frames, in grey levels
 * @status: a #GstClvTrackStatus
 */
typedef struct
{
  guint64 id;
  gfloat x;
  gfloat y;
  gfloat prev_x;
  gfloat prev_y;
  guint32 age;
  gfloat error;
  GstClvTrackStatus status;

  /*< private >*/
  guint32 _gst_reserved[3];
} GstClvTrack;

/**
 * GST_CLV_TRACK_DTYPE:
 *
 * The layout of #GstClvTrack, for
 * `numpy.dtype(json.loads(GstClv.TRACK_DTYPE))`.
 */
/* clang-format off */
#define GST_CLV_TRACK_DTYPE "{\"names\":[\"id\",\"x\",\"y\",\"prev_x\",\"prev_y\",\"age\",\"error\",\"status\"],\"formats\":[\"u8\",\"f4\",\"f4\",\"f4\",\"f4\",\"u4\",\"f4\",\"u4\"],\"itemsize\":48}"
/* clang-format on */

/**
 * GstClvTracksMeta:
 *
 * The tracks that cllktracker follows.
 * Any thread may read it, also after the pipeline is gone.
 */
typedef struct _GstClvTracksMeta GstClvTracksMeta;

#define GST_CLV_TRACKS_META_API_TYPE (gst_clv_tracks_meta_api_get_type ())

/**
 * gst_clv_tracks_meta_api_get_type:
 *
 * Returns: the API type, for gst_buffer_get_meta()
 */
GST_CLV_API
GType gst_clv_tracks_meta_api_get_type (void);

/**
 * gst_clv_tracks_meta_get_type:
 *
 * Returns: the boxed type, whose copies belong to no buffer and are for
 *   bindings
 *
 * Since: 1.1
 */
GST_CLV_API
GType gst_clv_tracks_meta_get_type (void);

/**
 * gst_clv_buffer_get_tracks_meta:
 * @buffer: a #GstBuffer
 *
 * Does not block.
 *
 * Returns: (transfer none) (nullable): the meta, which belongs to @buffer, if
 * it has one
 */
GST_CLV_API
GstClvTracksMeta *gst_clv_buffer_get_tracks_meta (GstBuffer *buffer);

/**
 * gst_clv_tracks_meta_get_tracks: (skip)
 * @meta: a #GstClvTracksMeta
 * @count: (out): how many there are
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first call waits for the device.
 *
 * Returns: (transfer none) (array length=count): the tracks, ended ones too,
 *   valid as long as @meta; %NULL only on error
 */
GST_CLV_API
const GstClvTrack *gst_clv_tracks_meta_get_tracks (
    GstClvTracksMeta *meta, guint *count, GError **error);

/**
 * gst_clv_buffer_get_tracks:
 * @buffer: a #GstBuffer
 * @count: (out): how many there are; 0 if @buffer has no such meta
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first read of the result waits for the device.
 *
 * Returns: (transfer full) (array length=count): a copy of the tracks,
 *   for g_free(); %NULL if there are none, or on error
 */
GST_CLV_API
GstClvTrack *gst_clv_buffer_get_tracks (
    GstBuffer *buffer, guint *count, GError **error);

/**
 * gst_clv_buffer_get_tracks_bytes:
 * @buffer: a #GstBuffer
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * The first read of the result waits for the device.
 *
 * For bindings that would rather have one block than a list, as NumPy does.
 *
 * Returns: (transfer full): the #GstClvTrack records, none if @buffer has
 *   no such meta; %NULL on error
 */
GST_CLV_API
GBytes *gst_clv_buffer_get_tracks_bytes (GstBuffer *buffer, GError **error);

/**
 * gst_clv_tracks_meta_get_times:
 * @meta: a #GstClvTracksMeta
 * @previous_pts: (out) (optional): the PTS of the frame that the motion starts
 *   in, which is not the one just before if frames were dropped
 * @pts: (out) (optional): the PTS of the frame that it ends in
 *
 * Does not block.
 *
 * Either is %GST_CLOCK_TIME_NONE if there was no such frame or it had no PTS.
 */
GST_CLV_API
void gst_clv_tracks_meta_get_times (
    GstClvTracksMeta *meta, GstClockTime *previous_pts, GstClockTime *pts);

G_END_DECLS
