/* SPDX-License-Identifier: MIT */
#include "gstclvencoder.h"

/* What stays the same from one frame to the next. */
typedef GstClvEncoderFrame GstClvEncoderPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClvEncoder, gst_clv_encoder, GST_TYPE_CLV_ELEMENT);

#define PRIVATE(self) \
  ((GstClvEncoderPrivate *) gst_clv_encoder_get_instance_private ( \
      GST_CLV_ENCODER (self)))

static gboolean
gst_clv_encoder_start (GstBaseTransform *trans)
{
  *PRIVATE (trans) = (GstClvEncoderPrivate){ GST_ELEMENT (trans) };
  return GST_BASE_TRANSFORM_CLASS (gst_clv_encoder_parent_class)->start (trans);
}

static GstCaps *
get_output (GstBaseTransform *trans)
{
  GstClvEncoderClass *klass = GST_CLV_ENCODER_GET_CLASS (trans);

  if (!klass->get_output)
    return gst_pad_get_pad_template_caps (trans->srcpad);

  gpointer settings = gst_clv_element_copy_settings (trans);
  GstCaps *caps = gst_caps_from_string (klass->get_output (settings));

  gst_clv_element_free_settings (trans, settings);
  return caps;
}

static void
copy_shape (GstStructure *to, const GstStructure *from)
{
  static const gchar *const fields[] = { "width", "height", "framerate",
    "pixel-aspect-ratio" };

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    if (gst_structure_has_field (from, fields[i]))
      gst_structure_set_value (
          to, fields[i], gst_structure_get_value (from, fields[i]));
  }
}

/* Size and rate are the same on both sides. */
static GstCaps *
gst_clv_encoder_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) kinds = direction == GST_PAD_SRC
      ? gst_pad_get_pad_template_caps (trans->sinkpad)
      : get_output (trans);
  GstCaps *other = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstCaps *shaped = gst_caps_copy (kinds);

    for (guint k = 0; k < gst_caps_get_size (shaped); k++)
      copy_shape (
          gst_caps_get_structure (shaped, k), gst_caps_get_structure (caps, i));
    gst_caps_append (other, shaped);
  }
  return gst_clv_caps_filter (other, filter);
}

static gboolean
gst_clv_encoder_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  GST_CAT_INFO_OBJECT (GST_CLV_DEBUG (trans), trans,
      "from %" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, in, out);
  return gst_structure_get (gst_caps_get_structure (in, 0), "width", G_TYPE_INT,
      &PRIVATE (trans)->width, "height", G_TYPE_INT, &PRIVATE (trans)->height,
      NULL);
}

/* Saves upstream from repacking padded frames for our sake. */
static gboolean
gst_clv_encoder_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

GBytes *
gst_clv_encoder_read_dense (
    const GstClvEncoderFrame *frame, GstClvMeta *meta, GError **error)
{
  if (meta->width == frame->width && meta->height == frame->height)
    return gst_clv_meta_read (meta, error);

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "The result is for a %dx%d frame, but an element has made it %dx%d "
      "without telling the meta. Resize with clresize.",
      meta->width, meta->height, frame->width, frame->height);
  return NULL;
}

static GstFlowReturn
gst_clv_encoder_generate_output (GstBaseTransform *trans, GstBuffer **output)
{
  GstClvEncoderFrame frame = *PRIVATE (trans);
  g_autoptr (GstBuffer) buffer = g_steal_pointer (&trans->queued_buf);
  GError *error = NULL;

  *output = NULL;
  if (!buffer)
    return GST_FLOW_OK;

  frame.buffer = buffer;
  frame.settings = gst_clv_element_copy_settings (trans);
  *output = GST_CLV_ENCODER_GET_CLASS (trans)->encode (&frame, &error);
  gst_clv_element_free_settings (trans, (gpointer) frame.settings);
  PRIVATE (trans)->index++;
  if (error) {
    gst_clv_post_error (frame.element, error);
    return GST_FLOW_ERROR;
  }

  if (*output) {
    GST_BUFFER_PTS (*output) = GST_BUFFER_PTS (buffer);
    GST_BUFFER_DURATION (*output) = GST_BUFFER_DURATION (buffer);
  } else {
    gst_clv_element_push_gap (trans, buffer);
  }
  return GST_FLOW_OK;
}

static void
gst_clv_encoder_class_init (GstClvEncoderClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  trans_class->start = gst_clv_encoder_start;
  trans_class->transform_caps = gst_clv_encoder_transform_caps;
  trans_class->set_caps = gst_clv_encoder_set_caps;
  trans_class->propose_allocation = gst_clv_encoder_propose_allocation;
  trans_class->generate_output = gst_clv_encoder_generate_output;

  gst_clv_element_class_add_pad (klass, GST_PAD_SINK,
      gst_caps_from_string ("video/x-raw; video/x-raw(ANY)"));
  gst_type_mark_as_plugin_api (GST_TYPE_CLV_ENCODER, 0);
}

static void
gst_clv_encoder_init (GstClvEncoder *self)
{
}
