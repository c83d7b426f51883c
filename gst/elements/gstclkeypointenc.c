/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clkeypointenc
 * @title: clkeypointenc
 *
 * Writes the keypoints and tracks of each frame as one line of JSON.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc num-buffers=30 ! clfast ! cllktracker ! \
 *   clkeypointenc ! filesink location=tracks.jsonl
 * ]|
 */
#include "gstclvelements.h"

#include <math.h>
#include <string.h>

#define MEDIA_TYPE "application/x-ndjson"

/* No number takes more than 21 characters, so these bound the text. */
#define FRAME_SIZE 256
#define KEYPOINT_SIZE 96
#define TRACK_SIZE 256

struct _GstClKeypointEnc
{
  GstClvEncoder parent;
};

G_DEFINE_TYPE (GstClKeypointEnc, gst_cl_keypoint_enc, GST_TYPE_CLV_ENCODER);

/* Each writer returns the end of what it wrote. They are our own because printf
 * follows the locale, and at 15,000 numbers a frame takes longer than finding
 * the keypoints did. */
static inline gchar *
put (gchar *out, const gchar *text)
{
  return mempcpy (out, text, strlen (text));
}

static inline gchar *
put_uint (gchar *out, guint64 value)
{
  gchar *end = out + 1;

  for (guint64 rest = value; rest >= 10; rest /= 10)
    end++;
  for (gchar *digit = end; digit > out; value /= 10)
    *--digit = (gchar) ('0' + value % 10);
  return end;
}

/* To four decimals, without trailing zeros. */
static inline gchar *
put_float (gchar *out, gfloat value)
{
  if (!(fabsf (value) < 1e14F))
    return put (out, "null");

  /* Rounds by way of halves, since llround() is a call into libm. */
  guint64 units = (gint64) (fabs ((gdouble) value) * 20000 + 1) / 2;
  guint fraction = units % 10000;

  if (value < 0 && units > 0)
    *out++ = '-';
  out = put_uint (out, units / 10000);
  if (fraction > 0)
    *out++ = '.';
  for (; fraction > 0; fraction = fraction % 1000 * 10)
    *out++ = (gchar) ('0' + fraction / 1000);
  return out;
}

static gchar *
put_time (gchar *out, GstClockTime time)
{
  return GST_CLOCK_TIME_IS_VALID (time) ? put_uint (out, time)
                                        : put (out, "null");
}

static gchar *
put_keypoints (gchar *out, const GstClvKeypoint *keypoints, guint count)
{
  out = put (out, ",\"keypoints\":[");
  for (guint i = 0; i < count; i++) {
    if (i > 0)
      *out++ = ',';
    out = put_float (put (out, "{\"x\":"), keypoints[i].x);
    out = put_float (put (out, ",\"y\":"), keypoints[i].y);
    out = put_uint (put (out, ",\"score\":"), keypoints[i].score);
    *out++ = '}';
  }
  return put (out, "]");
}

static gchar *
put_tracks (gchar *out, const GstClvTrack *tracks, guint count)
{
  static const gchar *const statuses[] = { "new", "tracked", "left-frame",
    "low-texture", "mismatch", "crowded", "dropped" };

  out = put (out, ",\"tracks\":[");
  for (const GstClvTrack *track = tracks; track < tracks + count; track++) {
    if (track > tracks)
      *out++ = ',';
    out = put_uint (put (out, "{\"id\":"), track->id);
    out = put_float (put (out, ",\"x\":"), track->x);
    out = put_float (put (out, ",\"y\":"), track->y);
    out = put_float (put (out, ",\"prev_x\":"), track->prev_x);
    out = put_float (put (out, ",\"prev_y\":"), track->prev_y);
    out = put_uint (put (out, ",\"age\":"), track->age);
    out = put_float (put (out, ",\"error\":"), track->error);
    out = put (put (out, ",\"status\":\""), statuses[track->status]);
    out = put (out, "\"}");
  }
  return put (out, "]");
}

static GstBuffer *
gst_cl_keypoint_enc_encode (
    GstClvEncoder *encoder, GstBuffer *buffer, GError **error)
{
  GstClvKeypointsMeta *found = gst_clv_buffer_get_keypoints_meta (buffer);
  GstClvTracksMeta *followed = gst_clv_buffer_get_tracks_meta (buffer);
  const GstClvKeypoint *keypoints = NULL;
  const GstClvTrack *tracks = NULL;
  guint n_keypoints = 0, n_tracks = 0;

  if (found)
    keypoints =
        gst_clv_keypoints_meta_get_keypoints (found, &n_keypoints, error);
  if (followed && !*error)
    tracks = gst_clv_tracks_meta_get_tracks (followed, &n_tracks, error);
  if (*error)
    return NULL;

  gchar *line = g_malloc (FRAME_SIZE + (gsize) n_keypoints * KEYPOINT_SIZE +
      (gsize) n_tracks * TRACK_SIZE);
  gchar *out = put_uint (put (line, "{\"frame\":"), encoder->frame);

  out = put_time (put (out, ",\"pts\":"), GST_BUFFER_PTS (buffer));
  out = put_uint (put (out, ",\"width\":"), encoder->width);
  out = put_uint (put (out, ",\"height\":"), encoder->height);
  if (keypoints)
    out = put_keypoints (out, keypoints, n_keypoints);
  if (tracks) {
    GstClockTime previous_pts;

    gst_clv_tracks_meta_get_times (followed, &previous_pts, NULL);
    out = put_time (put (out, ",\"previous_pts\":"), previous_pts);
    out = put_tracks (out, tracks, n_tracks);
  }
  out = put (out, "}\n");
  return gst_buffer_new_wrapped (line, out - line);
}

static GstCaps *
gst_cl_keypoint_enc_get_output (GstClvEncoder *encoder)
{
  return gst_caps_new_empty_simple (MEDIA_TYPE);
}

static void
gst_cl_keypoint_enc_class_init (GstClKeypointEncClass *klass)
{
  GstClvEncoderClass *encoder_class = GST_CLV_ENCODER_CLASS (klass);

  encoder_class->get_output = gst_cl_keypoint_enc_get_output;
  encoder_class->encode = gst_cl_keypoint_enc_encode;

  gst_clv_element_class_add_pad (
      klass, GST_PAD_SRC, gst_caps_new_empty_simple (MEDIA_TYPE));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "Keypoint and track encoder", "Codec/Encoder/Metadata",
      "Writes each frame's keypoints and tracks as a line of JSON",
      GST_CLV_AUTHOR);
}

static void
gst_cl_keypoint_enc_init (GstClKeypointEnc *self)
{
}
