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
  return gst_clv_caps_filter (direction == GST_PAD_SINK
          ? gst_caps_merge (gst_caps_ref (caps), gst_clv_caps_to_plain (caps))
          : gst_clv_caps_with_dmabuf (caps),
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

/* Returns how many buffers downstream holds. Many sinks fail the query, which
 * only means that they need nothing and accept nothing special. */
static guint
ask_downstream (GstClvBase *self)
{
  GstPad *pad = GST_BASE_TRANSFORM_SRC_PAD (self);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  guint held = 0;

  if (!caps)
    return 0;

  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  g_atomic_int_set (&PRIVATE (self)->ask, FALSE);
  gboolean answered = gst_pad_peer_query (pad, query);

  PRIVATE (self)->video_meta_accepted = gst_clv_caps_is_dmabuf (caps) ||
      (answered &&
          gst_query_find_allocation_meta (
              query, GST_VIDEO_META_API_TYPE, NULL));
  if (answered && gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &held, NULL);
  return held;
}

static gboolean
gst_clv_analyser_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  return gst_clv_base_offer_pool (
      GST_CLV_BASE (trans), query, ask_downstream (GST_CLV_BASE (trans)));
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
    ask_downstream (self);
  return PRIVATE (self)->video_meta_accepted
      ? NULL
      : "it is padded and downstream does not accept GstVideoMeta";
}

static void
gst_clv_analyser_class_init (GstClvAnalyserClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_clv_caps_new (FALSE);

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
