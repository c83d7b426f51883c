/* SPDX-License-Identifier: MIT */
#include "gstclvanalyser.h"

typedef struct
{
  /* Whether downstream reads video metas. It is asked again if @ask is set. */
  gboolean video_meta_accepted;
  gint ask;
} GstClvAnalyserPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClvAnalyser, gst_clv_analyser, GST_TYPE_CLV_BASE);

#define PRIVATE(self) \
  ((GstClvAnalyserPrivate *) gst_clv_analyser_get_instance_private ( \
      GST_CLV_ANALYSER (self)))
#define PARENT_TRANSFORM \
  GST_BASE_TRANSFORM_CLASS (gst_clv_analyser_parent_class)

/* The caps stay as they are if they can. A linear dma-buf can be mapped, so it
 * may also go on under plain caps. */
static GstCaps *
gst_clv_analyser_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  if (direction == GST_PAD_SRC)
    return gst_clv_caps_offer (gst_clv_caps_with_dmabuf (caps), filter, NULL);
  return gst_clv_caps_filter (
      gst_caps_merge (gst_caps_ref (caps), gst_clv_caps_to_plain (caps)),
      filter);
}

static gboolean
gst_clv_analyser_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  g_atomic_int_set (&PRIVATE (trans)->ask, TRUE);
  return PARENT_TRANSFORM->set_caps (trans, in, out);
}

static gboolean
gst_clv_analyser_src_event (GstBaseTransform *trans, GstEvent *event)
{
  /* A flush may have cut the last query short. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE ||
      GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    g_atomic_int_set (&PRIVATE (trans)->ask, TRUE);
  return PARENT_TRANSFORM->src_event (trans, event);
}

/* Returns downstream's answer to an allocation query, which is empty if it gave
 * none. Many sinks do not, which only means that they need nothing special. */
static GstQuery *
ask_downstream (GstBaseTransform *trans, gboolean need_pool)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (trans->srcpad);
  GstQuery *query = gst_query_new_allocation (caps, need_pool);

  if (!caps)
    return query;

  g_atomic_int_set (&PRIVATE (trans)->ask, FALSE);
  if (!gst_pad_peer_query (trans->srcpad, query))
    gst_query_take (&query, gst_query_new_allocation (caps, need_pool));
  PRIVATE (trans)->video_meta_accepted = gst_clv_caps_is_dmabuf (caps) ||
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return query;
}

static void
copy_pools (GstQuery *to, GstQuery *from)
{
  for (guint i = 0; i < gst_query_get_n_allocation_pools (from); i++) {
    g_autoptr (GstBufferPool) pool = NULL;
    guint size, least, most;

    gst_query_parse_nth_allocation_pool (from, i, &pool, &size, &least, &most);
    gst_query_add_allocation_pool (to, pool, size, least, most);
  }
  for (guint i = 0; i < gst_query_get_n_allocation_params (from); i++) {
    g_autoptr (GstAllocator) allocator = NULL;
    GstAllocationParams params;

    gst_query_parse_nth_allocation_param (from, i, &allocator, &params);
    gst_query_add_allocation_param (to, allocator, &params);
  }
}

/* Not the crop meta: we would analyse a picture that downstream does not show.
 */
static void
copy_metas (GstQuery *to, GstQuery *from)
{
  for (guint i = 0; i < gst_query_get_n_allocation_metas (from); i++) {
    const GstStructure *params;
    GType api = gst_query_parse_nth_allocation_meta (from, i, &params);

    if (api != GST_VIDEO_CROP_META_API_TYPE &&
        !gst_query_find_allocation_meta (to, api, NULL))
      gst_query_add_allocation_meta (to, api, params);
  }
}

/* Upstream's buffers go on downstream, so it hears of our pool first and then
 * of all that downstream offers and accepts. */
static gboolean
gst_clv_analyser_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (trans->srcpad);
  gboolean need_pool;
  guint held = 0;
  GstCaps *in;

  gst_query_parse_allocation (query, &in, &need_pool);

  /* Downstream's pools are for its own caps, which may be spelt otherwise. */
  gboolean same_caps = in && out && gst_caps_is_equal (in, out);
  g_autoptr (GstQuery) answer = ask_downstream (trans, need_pool && same_caps);

  if (gst_query_get_n_allocation_pools (answer) > 0)
    gst_query_parse_nth_allocation_pool (answer, 0, NULL, NULL, &held, NULL);
  if (!gst_clv_base_offer_pool (GST_CLV_BASE (trans), query, held))
    return FALSE;
  if (same_caps)
    copy_pools (query, answer);
  copy_metas (query, answer);
  return TRUE;
}

static const gchar *
find_reason_to_repack (GstClvBase *self, const GstClvInput *input)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (input->buffer);

  if (meta && meta->format != GST_VIDEO_INFO_FORMAT (input->info)) {
    g_autoptr (GstCaps) caps =
        gst_pad_get_current_caps (GST_BASE_TRANSFORM_SRC_PAD (self));

    if (caps && !gst_clv_caps_is_dmabuf (caps))
      return "its video meta is DMA_DRM and downstream's caps are not";
  }
  if (input->layout.is_default)
    return NULL;

  if (g_atomic_int_get (&PRIVATE (self)->ask))
    gst_query_unref (ask_downstream (GST_BASE_TRANSFORM (self), FALSE));
  return PRIVATE (self)->video_meta_accepted
      ? NULL
      : "it is padded and downstream does not accept GstVideoMeta";
}

static void
gst_clv_analyser_class_init (GstClvAnalyserClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_clv_caps_new (TRUE);

  trans_class->transform_caps = gst_clv_analyser_transform_caps;
  trans_class->set_caps = gst_clv_analyser_set_caps;
  trans_class->src_event = gst_clv_analyser_src_event;
  trans_class->propose_allocation = gst_clv_analyser_propose_allocation;
  GST_CLV_BASE_CLASS (klass)->find_reason_to_repack = find_reason_to_repack;

  gst_clv_element_class_add_pad (
      klass, GST_PAD_SINK, gst_clv_caps_with_dmabuf (caps));
  gst_clv_element_class_add_pad (
      klass, GST_PAD_SRC, gst_clv_caps_with_dmabuf (caps));
  gst_type_mark_as_plugin_api (GST_TYPE_CLV_ANALYSER, 0);
}

static void
gst_clv_analyser_init (GstClvAnalyser *self)
{
}
