/* SPDX-License-Identifier: MIT */
#include "gstclvencoder.h"

G_DEFINE_ABSTRACT_TYPE (
    GstClvEncoder, gst_clv_encoder, GST_TYPE_BASE_TRANSFORM);

static gboolean
gst_clv_encoder_start (GstBaseTransform *trans)
{
  GST_CLV_ENCODER (trans)->frame = 0;
  return TRUE;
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
  GstClvEncoder *self = GST_CLV_ENCODER (trans);
  g_autoptr (GstCaps) kinds = direction == GST_PAD_SRC
      ? gst_pad_get_pad_template_caps (trans->sinkpad)
      : GST_CLV_ENCODER_GET_CLASS (self)->get_output (self);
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
  GstClvEncoder *self = GST_CLV_ENCODER (trans);

  return gst_structure_get (gst_caps_get_structure (in, 0), "width", G_TYPE_INT,
      &self->width, "height", G_TYPE_INT, &self->height, NULL);
}

/* Saves upstream from repacking padded frames for our sake. */
static gboolean
gst_clv_encoder_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

/* Sinks need a buffer or a gap to preroll, and a gap needs a time. */
static void
push_gap (GstBaseTransform *trans, GstBuffer *buffer)
{
  GstClockTime time = GST_BUFFER_PTS_IS_VALID (buffer) ? GST_BUFFER_PTS (buffer)
                                                       : trans->segment.start;

  gst_pad_push_event (
      trans->srcpad, gst_event_new_gap (time, GST_BUFFER_DURATION (buffer)));
}

static GstFlowReturn
gst_clv_encoder_generate_output (GstBaseTransform *trans, GstBuffer **output)
{
  GstClvEncoder *self = GST_CLV_ENCODER (trans);
  g_autoptr (GstBuffer) buffer = g_steal_pointer (&trans->queued_buf);
  GError *error = NULL;

  *output = NULL;
  if (!buffer)
    return GST_FLOW_OK;

  *output = GST_CLV_ENCODER_GET_CLASS (self)->encode (self, buffer, &error);
  self->frame++;
  if (error) {
    gst_clv_post_error (GST_ELEMENT (self), error);
    return GST_FLOW_ERROR;
  }

  if (*output) {
    GST_BUFFER_PTS (*output) = GST_BUFFER_PTS (buffer);
    GST_BUFFER_DURATION (*output) = GST_BUFFER_DURATION (buffer);
  } else {
    push_gap (trans, buffer);
  }
  return GST_FLOW_OK;
}

/* Never called. Having it keeps GstBaseTransform from passing frames through,
 * and from setting up a pool. */
static GstFlowReturn
gst_clv_encoder_transform_ip (GstBaseTransform *trans, GstBuffer *buffer)
{
  g_return_val_if_reached (GST_FLOW_ERROR);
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
  trans_class->transform_ip = gst_clv_encoder_transform_ip;

  gst_clv_element_class_add_pad (klass, GST_PAD_SINK,
      gst_caps_from_string ("video/x-raw; video/x-raw(ANY)"));
  gst_type_mark_as_plugin_api (GST_TYPE_CLV_ENCODER, 0);
}

static void
gst_clv_encoder_init (GstClvEncoder *self)
{
}
