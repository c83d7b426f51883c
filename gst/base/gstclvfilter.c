/* SPDX-License-Identifier: MIT */
#include "gstclvfilter.h"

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

  if (direction == GST_PAD_SRC)
    return gst_clv_caps_offer (gst_clv_caps_with_dmabuf (other), filter, NULL);
  return gst_clv_caps_filter (gst_caps_ref (other), filter);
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

static gboolean
gst_clv_filter_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  if (gst_base_transform_is_passthrough (trans))
    return PARENT_TRANSFORM->propose_allocation (trans, decide_query, query);
  return gst_clv_base_offer_pool (GST_CLV_BASE (trans), query, 0);
}

void
gst_clv_filter_class_set_caps (GstClvFilterClass *klass, GstCaps *caps)
{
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
  trans_class->propose_allocation = gst_clv_filter_propose_allocation;

  gst_clv_filter_class_set_caps (klass, gst_clv_caps_new (FALSE));
  gst_type_mark_as_plugin_api (GST_TYPE_CLV_FILTER, 0);
}

static void
gst_clv_filter_init (GstClvFilter *self)
{
}
