/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clkeypointenc
 * @title: clkeypointenc
 *
 * Writes the keypoints, tracks, camera motion and boxes of each frame as one
 * line of JSON.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc num-buffers=30 ! clfast ! cllktracker ! \
 *   clkeypointenc ! filesink location=tracks.jsonl
 * ]|
 */
#include "gst/base/gstclvencoder.h"
#include "gst/clv/gstclvjson.h"

G_DECLARE_FINAL_TYPE (
    GstClKeypointEnc, gst_cl_keypoint_enc, GST, CL_KEYPOINT_ENC, GstClvEncoder)

struct _GstClKeypointEnc
{
  GstClvEncoder parent;
};

G_DEFINE_TYPE (GstClKeypointEnc, gst_cl_keypoint_enc, GST_TYPE_CLV_ENCODER);

static GstBuffer *
gst_cl_keypoint_enc_encode (const GstClvEncoderFrame *frame, GError **error)
{
  /* In the order that they are written in. */
  const GType results[] = { GST_CLV_KEYPOINTS_META_API_TYPE,
    GST_CLV_TRACKS_META_API_TYPE, GST_CLV_CAMERA_META_API_TYPE };
  g_autoptr (GString) line = g_string_new (NULL);

  g_string_printf (line, "{\"frame\":%" G_GUINT64_FORMAT, frame->index);
  gst_clv_json_add_time (line, "pts", GST_BUFFER_PTS (frame->buffer));
  g_string_append_printf (
      line, ",\"width\":%d,\"height\":%d", frame->width, frame->height);
  for (guint i = 0; i < G_N_ELEMENTS (results); i++) {
    GstMeta *meta = gst_buffer_get_meta (frame->buffer, results[i]);

    if (meta && !gst_clv_json_add_result (line, (GstClvMeta *) meta, error))
      return NULL;
  }
  gst_clv_json_add_boxes (line, frame->buffer);
  g_string_append (line, "}\n");

  gsize size = line->len;
  return gst_buffer_new_wrapped (
      g_string_free (g_steal_pointer (&line), FALSE), size);
}

static void
gst_cl_keypoint_enc_class_init (GstClKeypointEncClass *klass)
{
  GST_CLV_ENCODER_CLASS (klass)->encode = gst_cl_keypoint_enc_encode;
  gst_clv_element_class_add_pad (
      klass, GST_PAD_SRC, gst_caps_new_empty_simple ("application/x-ndjson"));
  gst_clv_element_class_describe (klass, "clkeypointenc",
      "Keypoint and track encoder", "Codec/Encoder/Metadata",
      "Writes each frame's keypoints and tracks as a line of JSON");
}

static void
gst_cl_keypoint_enc_init (GstClKeypointEnc *self)
{
}
