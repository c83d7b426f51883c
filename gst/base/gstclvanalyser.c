/* SPDX-License-Identifier: MIT */
#include "gstclvanalyser.h"

#include "gstclvcopy.h"

#define GST_CAT_DEFAULT (GST_CLV_BASE_GET_CLASS (self)->debug)

G_DEFINE_ABSTRACT_TYPE (GstClvAnalyser, gst_clv_analyser, GST_TYPE_CLV_BASE);

#define PARENT_TRANSFORM \
  GST_BASE_TRANSFORM_CLASS (gst_clv_analyser_parent_class)

static gboolean
gst_clv_analyser_stop (GstBaseTransform *trans)
{
  GstClvAnalyser *self = GST_CLV_ANALYSER (trans);

  g_clear_pointer (&self->luma, clv_luma_free);
  self->warned_interlaced = FALSE;
  return PARENT_TRANSFORM->stop (trans);
}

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
  g_atomic_int_set (&GST_CLV_ANALYSER (trans)->ask, TRUE);
  return PARENT_TRANSFORM->set_caps (trans, in, out);
}

static gboolean
gst_clv_analyser_src_event (GstBaseTransform *trans, GstEvent *event)
{
  /* A flush may have cut the last query short. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE ||
      GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    g_atomic_int_set (&GST_CLV_ANALYSER (trans)->ask, TRUE);
  return PARENT_TRANSFORM->src_event (trans, event);
}

/* Returns how many buffers downstream holds. Many sinks fail the query, which
 * only means that they need nothing and accept nothing special. */
static guint
ask_downstream (GstClvAnalyser *self)
{
  GstPad *pad = GST_BASE_TRANSFORM_SRC_PAD (self);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  guint held = 0;

  if (!caps)
    return 0;

  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  g_atomic_int_set (&self->ask, FALSE);
  gboolean answered = gst_pad_peer_query (pad, query);

  self->video_meta_accepted = gst_clv_caps_is_dmabuf (caps) ||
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
      GST_CLV_BASE (trans), query, ask_downstream (GST_CLV_ANALYSER (trans)));
}

/* Why downstream could not read the frame as it is, or NULL. */
static const gchar *
find_reason_to_repack (GstClvAnalyser *self, const GstClvInput *input)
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

  if (g_atomic_int_get (&self->ask))
    ask_downstream (self);
  return self->video_meta_accepted
      ? NULL
      : "it is padded and downstream does not accept GstVideoMeta";
}

/* The buffer to push: the copy if one was made, so that the next element finds
 * the frame on the device. */
static GstBuffer *
make_output (GstClvAnalyser *self, GstClvInput *input)
{
  GstVideoInfo *info = &GST_CLV_BASE (self)->in_info;
  GstClvChange none = { info, info, { 0, 0, info->width, info->height } };

  if (input->copy)
    return gst_clv_buffer_new_from (input->buffer,
        g_steal_pointer (&input->copy), &none, input->layout.cropped);
  if (!gst_buffer_is_writable (input->buffer))
    return gst_clv_buffer_copy_shallow (input->buffer);
  return input->buffer;
}

static void
analyse (GstClvAnalyser *self, GstBuffer *buffer, const ClvFrame *frame,
    GError **error)
{
  if (!self->warned_interlaced &&
      gst_clv_base_is_interlaced (GST_CLV_BASE (self), buffer)) {
    self->warned_interlaced = TRUE;
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
        ("The video is interlaced, so moving edges will mislead the analysis. "
         "Put deinterlace first."),
        (NULL));
  }

  if (!self->luma)
    self->luma = clv_luma_new (GST_CLV_BASE (self)->stream->queue);

  ClvPlane luma = clv_luma_extract (self->luma, frame);
  GST_CLV_ANALYSER_GET_CLASS (self)->analyse (self, buffer, &luma, error);
}

static GstFlowReturn
gst_clv_analyser_generate_output (GstBaseTransform *trans, GstBuffer **output)
{
  GstClvAnalyser *self = GST_CLV_ANALYSER (trans);
  GstClvBase *base = GST_CLV_BASE (trans);
  GstBuffer *buffer = g_steal_pointer (&trans->queued_buf);
  GError *error = NULL;
  GstClvInput input;

  *output = NULL;
  if (!buffer)
    return GST_FLOW_OK;

  if (gst_clv_base_begin_frame (base, buffer, &input)) {
    input.luma_only = TRUE;
    input.must_copy = find_reason_to_repack (self, &input);
    gst_clv_input_open (&input, base->stream, &base->input_path);
  }
  if (!clv_queue_failed (base->stream->queue)) {
    *output = make_output (self, &input);
    analyse (self, *output, &input.frame, &error);
  }

  GstFlowReturn flow = gst_clv_base_end_frame (base, &input, error);
  if (*output != buffer)
    gst_buffer_unref (buffer);
  if (flow != GST_FLOW_OK)
    gst_clear_buffer (output);
  return flow;
}

/* Never called. Having it tells GstBaseTransform that we work in place. */
static GstFlowReturn
gst_clv_analyser_transform_ip (GstBaseTransform *trans, GstBuffer *buffer)
{
  g_return_val_if_reached (GST_FLOW_ERROR);
}

static ClvArray
add_result (GstClvAnalyser *self, GstBuffer *buffer, GType api, gsize size,
    gsize record_size, gint grid_width, gint grid_height)
{
  GstClvBase *base = GST_CLV_BASE (self);
  g_autoptr (GstMemory) memory = gst_clv_stream_alloc (base->stream, size);
  GstClvResult result = { memory, base->in_info.width, base->in_info.height,
    GST_BUFFER_PTS (buffer), base->previous_pts, grid_width, grid_height };
  GstMeta *earlier = gst_buffer_get_meta (buffer, api);

  if (earlier)
    gst_buffer_remove_meta (buffer, earlier);
  if (memory) {
    ((GstClvMemory *) memory)->buffer->record_size = record_size;
    gst_clv_meta_add (buffer, api, &result);
  }
  return gst_clv_stream_use (base->stream, memory, TRUE);
}

ClvArray
gst_clv_analyser_add_list (GstClvAnalyser *self, GstBuffer *buffer, GType api,
    gsize size, gsize record_size)
{
  return add_result (self, buffer, api, size, record_size, 0, 0);
}

ClvPlane
gst_clv_analyser_add_flow (
    GstClvAnalyser *self, GstBuffer *buffer, gint width, gint height)
{
  gint stride = width * CLV_FLOW_PIXEL_SIZE;
  ClvArray field = add_result (self, buffer, GST_CLV_FLOW_META_API_TYPE,
      (gsize) stride * height, 0, width, height);

  return (ClvPlane){ field.mem, 0, stride, width, height, CLV_FLOW_PIXEL_SIZE };
}

static void
gst_clv_analyser_class_init (GstClvAnalyserClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_clv_caps_new (FALSE);

  trans_class->stop = gst_clv_analyser_stop;
  trans_class->transform_caps = gst_clv_analyser_transform_caps;
  trans_class->set_caps = gst_clv_analyser_set_caps;
  trans_class->src_event = gst_clv_analyser_src_event;
  trans_class->propose_allocation = gst_clv_analyser_propose_allocation;
  trans_class->generate_output = gst_clv_analyser_generate_output;
  trans_class->transform_ip = gst_clv_analyser_transform_ip;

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
