/* SPDX-License-Identifier: MIT */
#include "gstclvmeta.h"

#include "cl/lk/track.h"

G_STATIC_ASSERT ((int) GST_CLV_TRACK_DROPPED == (int) CLV_TRACK_DROPPED);

static const gchar *const statuses[] = { "new", "tracked", "left-frame",
  "low-texture", "mismatch", "crowded", "dropped" };

static const GstClvField fields[] = {
  GST_CLV_FIELD (ClvTrack, id, GST_CLV_FIELD_UINT64),
  GST_CLV_FIELD (ClvTrack, x, GST_CLV_FIELD_X),
  GST_CLV_FIELD (ClvTrack, y, GST_CLV_FIELD_FLOAT),
  GST_CLV_FIELD (ClvTrack, prev_x, GST_CLV_FIELD_X),
  GST_CLV_FIELD (ClvTrack, prev_y, GST_CLV_FIELD_FLOAT),
  GST_CLV_FIELD (ClvTrack, age, GST_CLV_FIELD_UINT32),
  GST_CLV_FIELD (ClvTrack, error, GST_CLV_FIELD_FLOAT),
  GST_CLV_FIELD (ClvTrack, status, GST_CLV_FIELD_ENUM, statuses),
  { NULL },
};

GType
gst_clv_tracks_meta_api_get_type (void)
{
  static GstClvResultType type = { "GstClvTracksMeta", sizeof (ClvTrack),
    fields, .json_key = "tracks", .json_previous_pts = TRUE };

  return gst_clv_result_type_register (&type);
}

GType
gst_clv_tracks_meta_get_type (void)
{
  static gsize once;

  return gst_clv_meta_register_boxed (&once, GST_CLV_TRACKS_META_API_TYPE);
}

GstClvTracksMeta *
gst_clv_buffer_get_tracks_meta (GstBuffer *buffer)
{
  return (GstClvTracksMeta *) gst_buffer_get_meta (
      buffer, GST_CLV_TRACKS_META_API_TYPE);
}

const GstClvTrack *
gst_clv_tracks_meta_get_tracks (
    GstClvTracksMeta *meta, guint *count, GError **error)
{
  return gst_clv_meta_read_records ((GstClvMeta *) meta, count, error);
}

GBytes *
gst_clv_buffer_get_tracks_bytes (GstBuffer *buffer, GError **error)
{
  return gst_clv_buffer_ref_records (
      buffer, GST_CLV_TRACKS_META_API_TYPE, error);
}

GstClvTrack *
gst_clv_buffer_get_tracks (GstBuffer *buffer, guint *count, GError **error)
{
  return gst_clv_buffer_copy_records (
      buffer, GST_CLV_TRACKS_META_API_TYPE, count, error);
}

void
gst_clv_tracks_meta_get_times (
    GstClvTracksMeta *meta, GstClockTime *previous_pts, GstClockTime *pts)
{
  gst_clv_meta_get_times ((GstClvMeta *) meta, previous_pts, pts);
}
