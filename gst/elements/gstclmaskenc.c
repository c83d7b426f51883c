/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clmaskenc
 * @title: clmaskenc
 *
 * Turns the mask of clmotiondetect into grey video of the frame's size, which
 * is 255 where something moves. A frame without a mask gives a black one.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! clmotiondetect ! clmaskenc ! \
 *   videoconvert ! autovideosink
 * ]|
 *
 * Since: 1.1
 */
#include "gst/base/gstclvencoder.h"

#include <string.h>

G_DECLARE_FINAL_TYPE (
    GstClMaskEnc, gst_cl_mask_enc, GST, CL_MASK_ENC, GstClvEncoder)

struct _GstClMaskEnc
{
  GstClvEncoder parent;
};

G_DEFINE_TYPE (GstClMaskEnc, gst_cl_mask_enc, GST_TYPE_CLV_ENCODER);

static GstBuffer *
gst_cl_mask_enc_encode (const GstClvEncoderFrame *frame, GError **error)
{
  GstClvMeta *meta =
      (GstClvMeta *) gst_clv_buffer_get_mask_meta (frame->buffer);
  GBytes *bytes = meta ? gst_clv_encoder_read_dense (frame, meta, error) : NULL;
  gsize width = frame->width, stride = GST_ROUND_UP_4 (width);

  if (meta && !bytes)
    return NULL;
  if (!meta && frame->index == 0)
    gst_clv_post_warning (frame->element,
        g_error_new_literal (GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
            "The frames have no mask. Put clmotiondetect before this element, "
            "and after any that crops, flips or undistorts."));

  const guint8 *mask = bytes ? g_bytes_get_data (bytes, NULL) : NULL;
  guint8 *pixels = g_malloc0 (stride * frame->height);

  for (gint y = 0; mask && y < frame->height; y++)
    memcpy (pixels + y * stride, mask + y * width, width);
  return gst_buffer_new_wrapped (pixels, stride * frame->height);
}

static void
gst_cl_mask_enc_class_init (GstClMaskEncClass *klass)
{
  GST_CLV_ENCODER_CLASS (klass)->encode = gst_cl_mask_enc_encode;
  gst_clv_element_class_add_pad (
      klass, GST_PAD_SRC, gst_caps_from_string ("video/x-raw, format=GRAY8"));
  gst_clv_element_class_describe (klass, "clmaskenc", "Motion mask encoder",
      "Codec/Encoder/Metadata", "Writes the mask of what moves as grey video");
}

static void
gst_cl_mask_enc_init (GstClMaskEnc *self)
{
}
