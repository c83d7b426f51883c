/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clflowenc
 * @title: clflowenc
 *
 * Writes each flow field as a Middlebury .flo file, or one of its components or
 * its confidence as grey video. A frame without flow, such as the first, gives
 * a gap.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball num-buffers=30 ! cltvl1flow ! \
 *   clflowenc ! multifilesink location=%05d.flo
 * ]|
 */
#include "gst/base/gstclvencoder.h"

#include "cl/tvl1/field.h"

#include <string.h>

#define MEDIA_TYPE "image/x-middlebury-flow"
#define GREY_CAPS "video/x-raw, format=GRAY8"
#define HEADER_SIZE 12

/* A .flo file is little-endian, and the field is written as it is. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

typedef enum
{
  OUTPUT_FLO,
  OUTPUT_X,
  OUTPUT_Y,
  OUTPUT_CONFIDENCE,
} Output;

typedef struct
{
  Output output;
  gdouble bound;
} Settings;

G_DECLARE_FINAL_TYPE (
    GstClFlowEnc, gst_cl_flow_enc, GST, CL_FLOW_ENC, GstClvEncoder)

struct _GstClFlowEnc
{
  GstClvEncoder parent;
};

G_DEFINE_TYPE (GstClFlowEnc, gst_cl_flow_enc, GST_TYPE_CLV_ENCODER);

static GstBuffer *
encode_flo (const gfloat *field, gint width, gint height)
{
  gsize size = (gsize) CLV_FLOW_PIXEL_SIZE * width * height;
  guint8 *file = g_malloc (HEADER_SIZE + size);

  GST_WRITE_UINT32_LE (file, GST_MAKE_FOURCC ('P', 'I', 'E', 'H'));
  GST_WRITE_UINT32_LE (file + 4, width);
  GST_WRITE_UINT32_LE (file + 8, height);
  memcpy (file + HEADER_SIZE, field, size);
  return gst_buffer_new_wrapped (file, HEADER_SIZE + size);
}

/* Writes every @step'th of @values as value * @scale + @offset, rounded down.
 */
static GstBuffer *
encode_grey (const gfloat *values, gint step, gint width, gint height,
    gfloat scale, gfloat offset)
{
  gsize stride = GST_ROUND_UP_4 (width);
  guint8 *pixels = g_malloc0 (stride * height);

  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++, values += step) {
      gfloat level = *values * scale + offset;

      pixels[y * stride + x] = level > 0 ? (guint8) MIN (level, 255) : 0;
    }
  }
  return gst_buffer_new_wrapped (pixels, stride * height);
}

static GstBuffer *
gst_cl_flow_enc_encode (const GstClvEncoderFrame *frame, GError **error)
{
  const Settings *settings = frame->settings;
  GstClvMeta *meta =
      (GstClvMeta *) gst_clv_buffer_get_flow_meta (frame->buffer);
  GBytes *bytes = meta ? gst_clv_encoder_read_dense (frame, meta, error) : NULL;

  if (!meta && frame->index == 1)
    gst_clv_post_warning (frame->element,
        g_error_new_literal (GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
            "The frames have no flow. Put cltvl1flow before this element, and "
            "after any that crops or flips."));
  if (!bytes)
    return NULL;

  gint width = meta->width, height = meta->height;
  const gfloat *field = g_bytes_get_data (bytes, NULL);

  if (settings->output == OUTPUT_FLO)
    return encode_flo (field, width, height);
  if (settings->output != OUTPUT_CONFIDENCE)
    return encode_grey (field + (settings->output == OUTPUT_Y), 2, width,
        height, (gfloat) (127.5 / settings->bound), 128);
  if (clv_flow_has_confidence (g_bytes_get_size (bytes), width, height))
    return encode_grey (
        field + (gsize) 2 * width * height, 1, width, height, 255, 0.5F);

  g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "The flow has no confidence. Set confidence=true on cltvl1flow.");
  return NULL;
}

static const gchar *
gst_cl_flow_enc_get_output (gconstpointer settings)
{
  return ((const Settings *) settings)->output == OUTPUT_FLO ? MEDIA_TYPE
                                                             : GREY_CAPS;
}

static const GEnumValue outputs[] = {
  { OUTPUT_FLO, "Middlebury .flo files", "flo" },
  { OUTPUT_X, "The horizontal component as GRAY8 video", "x" },
  { OUTPUT_Y, "The vertical component as GRAY8 video", "y" },
  { OUTPUT_CONFIDENCE, "The confidence as GRAY8 video", "confidence" },
  { 0 },
};

static void
gst_cl_flow_enc_class_init (GstClFlowEncClass *klass)
{
  const GstClvProperty properties[] = {
    { g_param_spec_enum ("output", "Output", "What to write for each field",
          gst_clv_register_enum ("GstClFlowEncOutput", outputs), OUTPUT_FLO,
          GST_CLV_PARAM_READY),
        GST_CLV_SETTING (output) },
    { g_param_spec_double ("bound", "Bound",
          "For the x and y outputs: motions from -bound to +bound pixels "
          "become grey levels 0 to 255",
          0.001, CLV_MAX_SIDE, 20, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (bound) },
    { NULL },
  };

  GST_CLV_ENCODER_CLASS (klass)->get_output = gst_cl_flow_enc_get_output;
  GST_CLV_ENCODER_CLASS (klass)->encode = gst_cl_flow_enc_encode;
  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
  gst_clv_element_class_add_pad (
      klass, GST_PAD_SRC, gst_caps_from_string (MEDIA_TYPE "; " GREY_CAPS));
  gst_clv_element_class_describe (klass, "clflowenc", "Optical flow encoder",
      "Codec/Encoder/Metadata",
      "Writes flow fields as Middlebury .flo files or as grey video");
}

static void
gst_cl_flow_enc_init (GstClFlowEnc *self)
{
}
