/* SPDX-License-Identifier: MIT */
#include "gstclvfilter.h"

#include "gstclvcopy.h"

G_DEFINE_ABSTRACT_TYPE (GstClvFilter, gst_clv_filter, GST_TYPE_CLV_BASE);

#define PARENT_TRANSFORM GST_BASE_TRANSFORM_CLASS (gst_clv_filter_parent_class)

static GstCaps *
gst_clv_filter_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (trans);
  g_autoptr (GstCaps) plain = gst_clv_caps_to_plain (caps);
  g_autoptr (GstCaps) other = klass->transform_caps
      ? klass->transform_caps (GST_CLV_FILTER (trans), direction, plain)
      : gst_caps_ref (plain);

  return gst_clv_caps_filter (direction == GST_PAD_SRC
          ? gst_clv_caps_with_dmabuf (other)
          : gst_caps_ref (other),
      filter);
}

static GstCaps *
gst_clv_filter_fixate_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *othercaps)
{
  GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (trans);
  g_autoptr (GstCaps) plain = gst_clv_caps_to_plain (caps);

  if (!klass->fixate_caps)
    return PARENT_TRANSFORM->fixate_caps (trans, direction, caps, othercaps);
  return klass->fixate_caps (
      GST_CLV_FILTER (trans), direction, plain, othercaps);
}

/* The output is device memory in the default layout, whatever downstream has
 * to offer. The context recycles it, so no pool's size can run short. */
static gboolean
gst_clv_filter_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  return TRUE;
}

static gboolean
gst_clv_filter_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  if (gst_base_transform_is_passthrough (trans))
    return PARENT_TRANSFORM->propose_allocation (trans, decide_query, query);
  return gst_clv_base_offer_pool (GST_CLV_BASE (trans), query, 0);
}

static void
filter_frame (GstClvFilter *self, const GstClvInput *input, const ClvFrame *out,
    gboolean interlaced, GError **error)
{
  GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (self);

  if (!interlaced) {
    klass->filter (self, input->buffer, &input->frame, out, error);
    return;
  }
  for (gint parity = 0; parity < 2; parity++) {
    ClvFrame from = clv_frame_field (&input->frame, parity);
    ClvFrame to = clv_frame_field (out, parity);

    /* A plane of one row serves both fields. */
    from.height = MAX (from.height, 1);
    for (gint p = 0; p < from.format->n_planes; p++) {
      if (from.planes[p].height == 0)
        from.planes[p] = input->frame.planes[p];
    }
    if (to.height > 0 &&
        !klass->filter (self, input->buffer, &from, &to, error))
      return;
  }
}

static GstBuffer *
make_output (GstClvFilter *self, const GstClvInput *input, GstMemory *memory)
{
  GstClvBase *base = GST_CLV_BASE (self);
  GstClvChange change = { &base->in_info, &base->out_info, self->picture };
  GstBuffer *output = gst_clv_buffer_new_from (
      input->buffer, memory, &change, input->layout.cropped);

  if (GST_CLV_FILTER_GET_CLASS (self)->add_resize_meta &&
      !gst_clv_buffer_get_resize_meta (output)) {
    GstClvResult source = { NULL, base->in_info.width, base->in_info.height };
    GstClvMeta *meta =
        gst_clv_meta_add (output, GST_CLV_RESIZE_META_API_TYPE, &source);

    gst_clv_meta_move (
        meta, &self->picture, base->out_info.width, base->out_info.height);
  }
  return output;
}

static GstFlowReturn
process (GstClvFilter *self, GstBuffer *buffer, GstBuffer **output)
{
  GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (self);
  GstClvBase *base = GST_CLV_BASE (self);
  GstVideoInfo *info = &base->out_info;
  gboolean interlaced =
      !klass->whole_frames && gst_clv_base_is_interlaced (base, buffer);
  GError *error = NULL;
  GstClvInput input;

  if (gst_clv_base_begin_frame (base, buffer, &input))
    gst_clv_input_open (&input, base->stream, &base->input_path);

  g_autoptr (GstMemory) memory =
      gst_clv_stream_alloc (base->stream, info->size);
  ClvFrame out = gst_clv_frame_from_info (
      info, gst_clv_stream_use (base->stream, memory, TRUE).mem);

  if (!clv_queue_failed (base->stream->queue)) {
    self->picture = (GstVideoRectangle){ 0, 0, info->width, info->height };
    if (klass->prepare)
      klass->prepare (self, interlaced);
    filter_frame (self, &input, &out, interlaced, &error);
  }

  GstFlowReturn flow = gst_clv_base_end_frame (base, &input, error);
  if (flow == GST_FLOW_OK)
    *output = make_output (self, &input, g_steal_pointer (&memory));
  return flow;
}

/* Upstream may still pad its frames, as we allowed before we passed them on. */
static gboolean
can_pass (GstBaseTransform *trans, GstBuffer *buffer)
{
  GstClvLayout layout;

  return gst_base_transform_is_passthrough (trans) &&
      gst_clv_layout_parse (
          &layout, buffer, &GST_CLV_BASE (trans)->in_info, NULL) &&
      layout.is_default;
}

static GstFlowReturn
gst_clv_filter_generate_output (GstBaseTransform *trans, GstBuffer **output)
{
  g_autoptr (GstBuffer) buffer = g_steal_pointer (&trans->queued_buf);

  *output = NULL;
  if (buffer && !can_pass (trans, buffer))
    return process (GST_CLV_FILTER (trans), buffer, output);

  *output = g_steal_pointer (&buffer);
  return GST_FLOW_OK;
}

/* Never called. Having it tells GstBaseTransform that we are not in place. */
static GstFlowReturn
gst_clv_filter_transform (
    GstBaseTransform *trans, GstBuffer *in, GstBuffer *out)
{
  g_return_val_if_reached (GST_FLOW_ERROR);
}

void
gst_clv_filter_class_add_pads (GstClvFilterClass *klass, gboolean deep)
{
  GstCaps *caps = gst_clv_caps_new (deep);

  gst_clv_element_class_add_pad (
      klass, GST_PAD_SINK, gst_clv_caps_with_dmabuf (caps));
  gst_clv_element_class_add_pad (klass, GST_PAD_SRC, caps);
}

static void
gst_clv_filter_class_init (GstClvFilterClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  trans_class->transform_caps = gst_clv_filter_transform_caps;
  trans_class->fixate_caps = gst_clv_filter_fixate_caps;
  trans_class->decide_allocation = gst_clv_filter_decide_allocation;
  trans_class->propose_allocation = gst_clv_filter_propose_allocation;
  trans_class->generate_output = gst_clv_filter_generate_output;
  trans_class->transform = gst_clv_filter_transform;

  gst_type_mark_as_plugin_api (GST_TYPE_CLV_FILTER, 0);
}

static void
gst_clv_filter_init (GstClvFilter *self)
{
}
