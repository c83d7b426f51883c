/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clflowenc
 * @title: clflowenc
 *
 * Writes each flow field as a Middlebury .flo file, or one of its components as
 * grey video. A frame without flow, such as the first, gives a gap.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball num-buffers=30 ! cltvl1flow ! \
 *   clflowenc ! multifilesink location=%05d.flo
 * ]|
 */
#include "gstclvelements.h"

#include <string.h>

#define MEDIA_TYPE "image/x-middlebury-flow"
#define GREY_CAPS "video/x-raw, format=GRAY8"
#define HEADER_SIZE 12
#define DEFAULT_BOUND 20.0

/* A .flo file is little-endian, and the field is written as it is. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

typedef enum
{
  OUTPUT_FLO,
  OUTPUT_X,
  OUTPUT_Y,
} Output;

enum
{
  PROP_OUTPUT = 1,
  PROP_BOUND,
};

struct _GstClFlowEnc
{
  GstClvEncoder parent;

  /* Under the object lock. */
  Output output;
  gdouble bound;
  /* What the caps were chosen for. */
  Output running;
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

/* @values are every second float. */
static GstBuffer *
encode_component (const gfloat *values, gint width, gint height, gdouble bound)
{
  gsize stride = GST_ROUND_UP_4 (width);
  guint8 *pixels = g_malloc0 (stride * height);
  gfloat scale = (gfloat) (127.5 / bound);

  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++, values += 2) {
      gfloat level = *values * scale + 128;

      pixels[y * stride + x] = level > 0 ? (guint8) MIN (level, 255) : 0;
    }
  }
  return gst_buffer_new_wrapped (pixels, stride * height);
}

static GstBuffer *
gst_cl_flow_enc_encode (
    GstClvEncoder *encoder, GstBuffer *buffer, GError **error)
{
  GstClFlowEnc *self = GST_CL_FLOW_ENC (encoder);
  gint width, height;
  g_autoptr (GBytes) bytes =
      gst_clv_buffer_get_flow_bytes (buffer, &width, &height, error);

  if (!bytes && !*error && encoder->frame == 1)
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
        ("The frames have no flow. Put cltvl1flow before this element, and "
         "after any that crops or flips."),
        (NULL));
  if (!bytes)
    return NULL;
  if (width != encoder->width || height != encoder->height) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The flow is for a %dx%d frame, but an element has made it %dx%d "
        "without telling the meta. Resize with clresize.",
        width, height, encoder->width, encoder->height);
    return NULL;
  }

  const gfloat *field = g_bytes_get_data (bytes, NULL);
  gdouble bound;

  if (self->running == OUTPUT_FLO)
    return encode_flo (field, width, height);
  g_object_get (self, "bound", &bound, NULL);
  return encode_component (
      field + (self->running == OUTPUT_Y), width, height, bound);
}

static GstCaps *
gst_cl_flow_enc_get_output (GstClvEncoder *encoder)
{
  GST_OBJECT_LOCK (encoder);
  Output output = GST_CL_FLOW_ENC (encoder)->running;
  GST_OBJECT_UNLOCK (encoder);

  return gst_caps_from_string (output == OUTPUT_FLO ? MEDIA_TYPE : GREY_CAPS);
}

static gboolean
gst_cl_flow_enc_start (GstBaseTransform *trans)
{
  GstClFlowEnc *self = GST_CL_FLOW_ENC (trans);

  GST_OBJECT_LOCK (self);
  self->running = self->output;
  GST_OBJECT_UNLOCK (self);
  return GST_BASE_TRANSFORM_CLASS (gst_cl_flow_enc_parent_class)->start (trans);
}

static void
gst_cl_flow_enc_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClFlowEnc *self = GST_CL_FLOW_ENC (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_OUTPUT)
    self->output = g_value_get_enum (value);
  else if (id == PROP_BOUND)
    self->bound = g_value_get_double (value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);

  /* Linking asks for caps before the element starts. */
  if (GST_STATE (self) <= GST_STATE_READY &&
      GST_STATE_NEXT (self) <= GST_STATE_READY)
    self->running = self->output;
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_flow_enc_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClFlowEnc *self = GST_CL_FLOW_ENC (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_OUTPUT)
    g_value_set_enum (value, self->output);
  else if (id == PROP_BOUND)
    g_value_set_double (value, self->bound);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_flow_enc_class_init (GstClFlowEncClass *klass)
{
  static const GEnumValue outputs[] = {
    { OUTPUT_FLO, "Middlebury .flo files", "flo" },
    { OUTPUT_X, "The horizontal component as GRAY8 video", "x" },
    { OUTPUT_Y, "The vertical component as GRAY8 video", "y" },
    { 0 },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstClvEncoderClass *encoder_class = GST_CLV_ENCODER_CLASS (klass);
  GType output_type = gst_clv_register_enum ("GstClFlowEncOutput", outputs);

  object_class->set_property = gst_cl_flow_enc_set_property;
  object_class->get_property = gst_cl_flow_enc_get_property;
  GST_BASE_TRANSFORM_CLASS (klass)->start = gst_cl_flow_enc_start;
  encoder_class->get_output = gst_cl_flow_enc_get_output;
  encoder_class->encode = gst_cl_flow_enc_encode;

  g_object_class_install_property (object_class, PROP_OUTPUT,
      g_param_spec_enum ("output", "Output", "What to write for each field",
          output_type, OUTPUT_FLO,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
              GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (object_class, PROP_BOUND,
      g_param_spec_double ("bound", "Bound",
          "For the x and y outputs: motions from -bound to +bound pixels "
          "become grey levels 0 to 255",
          0.001, CLV_MAX_SIDE, DEFAULT_BOUND, GST_CLV_PARAM_PLAYING));

  gst_clv_element_class_add_pad (
      klass, GST_PAD_SRC, gst_caps_from_string (MEDIA_TYPE "; " GREY_CAPS));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "Optical flow encoder", "Codec/Encoder/Metadata",
      "Writes flow fields as Middlebury .flo files or as grey video",
      GST_CLV_AUTHOR);
}

static void
gst_cl_flow_enc_init (GstClFlowEnc *self)
{
  self->bound = DEFAULT_BOUND;
}
