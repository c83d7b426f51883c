/* SPDX-License-Identifier: MIT */
#include "gstclvbase-private.h"

#include "cl/runtime/tuning.h"
#include "gstclvbufferpool.h"
#include "gstclvsharing.h"

#include <gst/allocators/allocators.h>

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClvBase, gst_clv_base, GST_TYPE_CLV_ELEMENT);

#define PARENT_TRANSFORM GST_BASE_TRANSFORM_CLASS (gst_clv_base_parent_class)

GstClvBasePrivate *
gst_clv_base_get_private (gpointer self)
{
  return gst_clv_base_get_instance_private (self);
}

void
gst_clv_base_post_error (GstClvBase *self, GError *error)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);

  if (priv->failed || g_error_matches (error, CLV_ERROR, CLV_ERROR_INTERRUPTED))
    g_error_free (error);
  else
    gst_clv_post_error (GST_ELEMENT (self), error);
  priv->failed = TRUE;
}

void
gst_clv_base_set_mapping (GstClvBase *self, const ClvMapping *mapping)
{
  GST_OBJECT_LOCK (self);
  clv_mapping_clear (&gst_clv_base_get_private (self)->mapping);
  gst_clv_base_get_private (self)->mapping = clv_mapping_copy (mapping);
  GST_OBJECT_UNLOCK (self);
}

static void
set_context (GstClvBase *self, GstClvContext *context)
{
  g_auto (GValue) name = G_VALUE_INIT;

  GST_OBJECT_LOCK (self);
  gst_object_replace ((GstObject **) &gst_clv_base_get_private (self)->context,
      (GstObject *) context);
  GST_OBJECT_UNLOCK (self);
  g_value_set_string (g_value_init (&name, G_TYPE_STRING),
      context ? context->device->name : NULL);
  gst_clv_element_publish (self, "device-name", &name);
}

/* The plugin and the library share private structures, which differ between
 * releases. Failing to load instead would leave the plugin blacklisted once
 * that is mended. */
static gboolean
check_library (GError **error)
{
  if (g_str_equal (gst_clv_get_version (), VERSION))
    return TRUE;

  g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT,
      "The clvision plugin is release " VERSION
      ", but libgstclv is %s. Install both from one release.",
      gst_clv_get_version ());
  return FALSE;
}

/* Starting and stopping hold the stream lock, because a pad takes serialized
 * queries in any state, and data from just before it is started. */
static gboolean
gst_clv_base_start (GstBaseTransform *trans)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (GST_PAD_GET_STREAM_LOCK (trans->sinkpad));
  GstClvBase *self = GST_CLV_BASE (trans);
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);
  GstElement *element = GST_ELEMENT (self);
  g_autofree gchar *selector = NULL;
  GError *error = NULL;

  priv->failed = priv->warned_interlaced = FALSE;
  gst_clv_rearm_errors (element);
  if (!PARENT_TRANSFORM->start (trans))
    return FALSE;
  gst_video_info_init (&priv->in_info);
  g_object_get (self, "device", &selector, NULL);

  g_autoptr (GstClvContext) context = check_library (&error)
      ? gst_clv_find_context (element, selector, priv->context, &error)
      : NULL;
  GstClvStream *stream = context
      ? gst_clv_stream_new (element, GST_CAT_DEFAULT, context, &error)
      : NULL;
  if (!stream) {
    gst_clv_base_post_error (self, error);
    PARENT_TRANSFORM->stop (trans);
    return FALSE;
  }

  GstElementFactory *factory = gst_element_get_factory (element);

  stream->queue->variant = clv_tuning_get_variant (
      context->device, factory ? GST_OBJECT_NAME (factory) : "");
  GST_INFO_OBJECT (self, "running the %s kernels on %s",
      clv_variant_name (stream->queue->variant), context->device->identity);
  set_context (self, context);
  priv->algorithm = klass->open (stream->queue);
  GST_OBJECT_LOCK (self);
  priv->stream = stream;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
gst_clv_base_stop (GstBaseTransform *trans)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (GST_PAD_GET_STREAM_LOCK (trans->sinkpad));
  GstClvBase *self = GST_CLV_BASE (trans);
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);

  if (!priv->stream)
    return TRUE;

  GST_OBJECT_LOCK (self);
  GstClvStream *stream = g_steal_pointer (&priv->stream);
  GST_OBJECT_UNLOCK (self);

  gst_clv_base_release_held (self, TRUE);
  GST_CLV_BASE_GET_CLASS (self)->close (g_steal_pointer (&priv->algorithm));
  gst_clv_stream_free (stream);
  g_clear_error (&priv->fallback_cause);
  priv->failed_variants = 0;
  clv_heap_trim (priv->context->heap);
  gst_clv_base_set_mapping (self, &CLV_MAPPING_IDENTITY);
  gst_clv_rearm_errors_if_running (GST_ELEMENT (self));
  return PARENT_TRANSFORM->stop (trans);
}

/* The context stays until NULL. A new one for each stream would be slow, and
 * each would live on in its have-context message until the bus is read. */
static GstStateChangeReturn
gst_clv_base_change_state (GstElement *element, GstStateChange transition)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (element);

  /* Stopping waits for the streaming thread, which may be in a long frame. */
  GST_OBJECT_LOCK (element);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY && priv->stream)
    clv_queue_interrupt (priv->stream->queue);
  GST_OBJECT_UNLOCK (element);

  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    set_context (GST_CLV_BASE (element), NULL);
  return GST_ELEMENT_CLASS (gst_clv_base_parent_class)
      ->change_state (element, transition);
}

void
gst_clv_base_reset (GstClvBase *self, const gchar *reason)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);

  GST_DEBUG_OBJECT (self, "starting afresh: %s", reason);
  gst_clv_base_get_private (self)->has_history = FALSE;
  if (klass->reset)
    klass->reset (self);
}

static gboolean
gst_clv_base_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  GstClvBase *self = GST_CLV_BASE (trans);
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  GstVideoInfo before = priv->in_info, out_before = priv->out_info;
  GError *error = NULL;

  GST_INFO_OBJECT (
      self, "from %" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, in, out);
  if (!priv->stream)
    return FALSE;
  if (!gst_clv_caps_parse (in, &priv->in_info, &error) ||
      !gst_clv_caps_parse (out, &priv->out_info, &error) ||
      !gst_clv_base_configure (self, &error)) {
    /* Frames in the earlier caps may follow, without another call. */
    priv->in_info = before;
    priv->out_info = out_before;
    gst_clv_base_post_error (self, error);
    return FALSE;
  }
  clv_importer_forget (priv->stream->importer);
  if (before.finfo != priv->in_info.finfo ||
      before.width != priv->in_info.width ||
      before.height != priv->in_info.height) {
    if (before.width > 0)
      clv_heap_trim (priv->context->heap);
    gst_clv_base_reset (self, "a new size or format");
  }
  return TRUE;
}

/* A warning, because upstream may only be asking and have other caps too. If
 * not, this is the reason for its "not negotiated". */
static void
explain_refusal (GstClvBase *self, const GstCaps *caps)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  g_autoptr (GstCaps) taken =
      gst_pad_get_pad_template_caps (GST_BASE_TRANSFORM_SINK_PAD (self));
  g_autoptr (GError) error = NULL;

  if (!gst_caps_is_fixed (caps) ||
      (gst_clv_caps_check_linear (caps, &error) &&
          gst_clv_caps_check_format (caps, taken, &error)))
    return;

  /* Upstream asks several times before it gives up. */
  gint reason = (gint) g_quark_from_string (error->message);

  if (g_atomic_int_get (&priv->last_refusal) != reason) {
    g_atomic_int_set (&priv->last_refusal, reason);
    gst_clv_post_warning (GST_ELEMENT (self), g_steal_pointer (&error));
  }
}

static gboolean
gst_clv_base_accept_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps)
{
  GstClvBase *self = GST_CLV_BASE (trans);

  if (PARENT_TRANSFORM->accept_caps (trans, direction, caps))
    return TRUE;
  GST_DEBUG_OBJECT (self, "refusing %" GST_PTR_FORMAT, caps);
  explain_refusal (self, caps);
  return FALSE;
}

static void
add_latency (GstClvBase *self, GstQuery *query)
{
  GstClockTime least, most;
  gboolean live;

  GST_OBJECT_LOCK (self);
  GstClockTime own = gst_clv_base_get_private (self)->latency;
  GST_OBJECT_UNLOCK (self);

  gst_query_parse_latency (query, &live, &least, &most);
  gst_query_set_latency (query, live, least + own,
      GST_CLOCK_TIME_IS_VALID (most) ? most + own : most);
}

static gboolean
states_layout (
    GstCapsFeatures *features, GstStructure *structure, gpointer data)
{
  return !gst_caps_features_contains (
             features, GST_CAPS_FEATURE_MEMORY_DMABUF) ||
      gst_structure_has_field (structure, "drm-format");
}

/* Caps from before DMA_DRM do not say how a dma-buf is laid out. Decoders for
 * desktop GPUs give tiles under them, and without an importer they gain nothing
 * anyway. So they are not offered there, though a source may still insist. */
static void
withdraw_unreadable_dmabuf (GstClvBase *self, GstQuery *query)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  GstCaps *result;

  GST_OBJECT_LOCK (self);
  gboolean unreadable = priv->stream &&
      (!clv_importer_extension (priv->stream->importer) ||
          priv->stream->queue->device->is_desktop_gpu);
  GST_OBJECT_UNLOCK (self);

  if (!unreadable)
    return;

  gst_query_parse_caps_result (query, &result);
  g_autoptr (GstCaps) caps = gst_caps_copy (result);

  gst_caps_filter_and_map_in_place (caps, states_layout, NULL);
  gst_query_set_caps_result (query, caps);
}

static gboolean
gst_clv_base_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstClvBase *self = GST_CLV_BASE (trans);
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);

  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT) {
    GST_OBJECT_LOCK (self);
    gboolean answered = gst_clv_answer_context_query (query, priv->context);
    GST_OBJECT_UNLOCK (self);
    if (answered)
      return TRUE;
  } else if (GST_QUERY_IS_SERIALIZED (query) && priv->stream) {
    /* Drain or allocation: a camera wants its buffers back, to free them. */
    gst_clv_stream_drain (priv->stream, NULL);
    clv_importer_forget (priv->stream->importer);
  }
  if (!PARENT_TRANSFORM->query (trans, direction, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY && direction == GST_PAD_SRC)
    add_latency (self, query);
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && direction == GST_PAD_SINK)
    withdraw_unreadable_dmabuf (self, query);
  return TRUE;
}

static gboolean
gst_clv_base_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClvBase *self = GST_CLV_BASE (trans);
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  GstEventType type = GST_EVENT_TYPE (event);
  GError *error = NULL;

  switch (type) {
    case GST_EVENT_STREAM_START:
    case GST_EVENT_FLUSH_STOP:
      gst_clv_base_release_held (self, type == GST_EVENT_FLUSH_STOP);
      gst_clv_base_reset (self, GST_EVENT_TYPE_NAME (event));
      break;
    case GST_EVENT_SEGMENT:
      priv->new_segment = TRUE;
      G_GNUC_FALLTHROUGH;
    case GST_EVENT_CAPS:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
      gst_clv_base_release_held (self, FALSE);
      break;
    case GST_EVENT_EOS:
      gst_clv_base_release_held (self, FALSE);
      /* The last frames have no later one to find their failure. */
      if (priv->stream && !gst_clv_stream_drain (priv->stream, &error))
        gst_clv_base_post_error (self, error);
      break;
    default:
      if (GST_EVENT_IS_SERIALIZED (event) &&
          gst_clv_base_hold_event (self, event))
        return TRUE;
  }
  return PARENT_TRANSFORM->sink_event (trans, event);
}

/* An empty GAP buffer has no picture to work on. One with a picture, such as
 * videorate's duplicates, is a frame like any other. */
static GstFlowReturn
gst_clv_base_submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *buffer)
{
  if (!GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) ||
      gst_buffer_get_size (buffer) > 0)
    return PARENT_TRANSFORM->submit_input_buffer (trans, is_discont, buffer);

  if (GST_BUFFER_PTS_IS_VALID (buffer))
    gst_clv_base_sink_event (trans,
        gst_event_new_gap (
            GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

/* Takes the pointer's position, which is measured from the frame's edge, back
 * into the input. */
static gboolean
gst_clv_base_src_event (GstBaseTransform *trans, GstEvent *event)
{
  gdouble x, y;

  if (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION ||
      !gst_structure_get (gst_event_get_structure (event), "pointer_x",
          G_TYPE_DOUBLE, &x, "pointer_y", G_TYPE_DOUBLE, &y, NULL))
    return PARENT_TRANSFORM->src_event (trans, event);

  gdouble point[2] = { x - 0.5, y - 0.5 };

  GST_OBJECT_LOCK (trans);
  clv_mapping_apply (&gst_clv_base_get_private (trans)->mapping, TRUE, point);
  GST_OBJECT_UNLOCK (trans);

  event = gst_event_make_writable (event);
  gst_structure_set (gst_event_writable_structure (event), "pointer_x",
      G_TYPE_DOUBLE, point[0] + 0.5, "pointer_y", G_TYPE_DOUBLE, point[1] + 0.5,
      NULL);
  return PARENT_TRANSFORM->src_event (trans, event);
}

gboolean
gst_clv_base_offer_pool (
    GstClvBase *self, GstQuery *query, guint held_downstream)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  guint count = MAX (held_downstream, 1) + CLV_FRAMES_IN_FLIGHT;
  g_autoptr (GstBufferPool) pool = NULL;
  gboolean need_pool;
  GstVideoInfo info;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!priv->stream || !caps || !gst_clv_caps_parse (caps, &info, NULL))
    return FALSE;

  if (need_pool && !gst_clv_caps_is_dmabuf (caps)) {
    pool = gst_clv_buffer_pool_new (priv->context, GST_ELEMENT (self));

    GstStructure *config = gst_buffer_pool_get_config (pool);
    gst_buffer_pool_config_set_params (config, caps, info.size, count, 0);
    if (!gst_buffer_pool_set_config (pool, config))
      return FALSE;
  }
  gst_query_add_allocation_pool (query, pool, info.size, count, 0);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static void
gst_clv_base_class_init (GstClvBaseClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  const GstClvProperty properties[] = {
    { g_param_spec_string ("device", "Device",
        "The OpenCL device: gpu, cpu, an index or part of a name (NULL = "
        "the pipeline's, else GST_CLV_DEVICE, else the first GPU, else any)",
        NULL, GST_CLV_PARAM_READY) },
    { g_param_spec_string ("device-name", "Device name",
        "The name of the OpenCL device in use (NULL until PAUSED)", NULL,
        G_PARAM_READABLE | G_PARAM_STATIC_STRINGS) },
    { NULL },
  };

  GST_ELEMENT_CLASS (klass)->change_state = gst_clv_base_change_state;
  trans_class->start = gst_clv_base_start;
  trans_class->stop = gst_clv_base_stop;
  trans_class->set_caps = gst_clv_base_set_caps;
  trans_class->accept_caps = gst_clv_base_accept_caps;
  trans_class->query = gst_clv_base_query;
  trans_class->sink_event = gst_clv_base_sink_event;
  trans_class->src_event = gst_clv_base_src_event;
  trans_class->submit_input_buffer = gst_clv_base_submit_input_buffer;
  trans_class->generate_output = gst_clv_base_generate_output;
  gst_clv_element_class_add_properties (klass, 0, properties);
  gst_type_mark_as_plugin_api (GST_TYPE_CLV_BASE, 0);
}

static void
gst_clv_base_init (GstClvBase *self)
{
  gst_clv_base_get_private (self)->mapping = CLV_MAPPING_IDENTITY;
}
