/* SPDX-License-Identifier: MIT */
#include "gstclvbase.h"

#include "gstclvbufferpool.h"
#include "gstclvsharing.h"

#include <string.h>

#define GST_CAT_DEFAULT (GST_CLV_BASE_GET_CLASS (self)->debug)

enum
{
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
};

G_DEFINE_ABSTRACT_TYPE (GstClvBase, gst_clv_base, GST_TYPE_BASE_TRANSFORM);

#define PARENT_TRANSFORM GST_BASE_TRANSFORM_CLASS (gst_clv_base_parent_class)

/* Once, until a frame has gone well again. */
static void
post_error (GstClvBase *self, GError *error)
{
  if (self->failed)
    g_error_free (error);
  else
    gst_clv_post_error (GST_ELEMENT (self), error);
  self->failed = TRUE;
}

static void
set_context (GstClvBase *self, GstClvContext *context)
{
  GST_OBJECT_LOCK (self);
  gst_object_replace ((GstObject **) &self->context, (GstObject *) context);
  GST_OBJECT_UNLOCK (self);
  g_object_notify (G_OBJECT (self), "device-name");
}

/* The two share private structures, which differ between releases. Failing to
 * load instead would leave the plugin blacklisted once that is mended. */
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
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);
  GstElement *element = GST_ELEMENT (self);
  g_autofree gchar *selector = NULL;
  GError *error = NULL;

  self->failed = FALSE;
  gst_clv_rearm_errors (element);
  gst_video_info_init (&self->in_info);
  g_object_get (self, "device", &selector, NULL);

  g_autoptr (GstClvContext) context = check_library (&error)
      ? gst_clv_find_context (element, selector, self->context, &error)
      : NULL;
  self->stream = context
      ? gst_clv_stream_new (element, klass->debug, context, &error)
      : NULL;
  if (!self->stream) {
    post_error (self, error);
    return FALSE;
  }

  GST_INFO_OBJECT (self, "running the %s kernels on %s",
      clv_variant_name (context->device->variant), context->device->identity);
  set_context (self, context);
  klass->open (self, self->stream->queue);
  return TRUE;
}

static gboolean
gst_clv_base_stop (GstBaseTransform *trans)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (GST_PAD_GET_STREAM_LOCK (trans->sinkpad));
  GstClvBase *self = GST_CLV_BASE (trans);

  if (!self->stream)
    return TRUE;

  GST_CLV_BASE_GET_CLASS (self)->close (self);
  g_clear_pointer (&self->stream, gst_clv_stream_free);
  g_clear_pointer (&self->input_path, g_free);
  clv_heap_trim (self->context->heap);
  gst_clv_rearm_errors_if_running (GST_ELEMENT (self));
  return TRUE;
}

/* The context stays until NULL. A new one for each stream would be slow, and
 * each would live on in its have-context message until the bus is read. */
static GstStateChangeReturn
gst_clv_base_change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    set_context (GST_CLV_BASE (element), NULL);
  return GST_ELEMENT_CLASS (gst_clv_base_parent_class)
      ->change_state (element, transition);
}

static void
reset (GstClvBase *self)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);

  self->previous_pts = GST_CLOCK_TIME_NONE;
  if (self->stream && klass->reset)
    klass->reset (self);
}

static gboolean
check_fit (GstClvBase *self, GError **error)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);
  ClvFootprint footprint = { 0 };

  if (klass->footprint)
    footprint = klass->footprint (self);
  clv_footprint_add (&footprint, CLV_FRAMES_IN_FLIGHT + 1, self->in_info.size);
  if (!gst_base_transform_is_in_place (GST_BASE_TRANSFORM (self)))
    clv_footprint_add (
        &footprint, CLV_FRAMES_IN_FLIGHT + 1, self->out_info.size);
  return clv_device_check_fit (self->context->device, footprint, error);
}

static gboolean
gst_clv_base_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  GstClvBase *self = GST_CLV_BASE (trans);
  GstVideoInfo before = self->in_info, out_before = self->out_info;
  GError *error = NULL;

  if (!self->stream)
    return FALSE;
  if (!gst_clv_caps_parse (in, &self->in_info, &error) ||
      !gst_clv_caps_parse (out, &self->out_info, &error) ||
      !check_fit (self, &error)) {
    /* Frames in the earlier caps may follow, without another call. */
    self->in_info = before;
    self->out_info = out_before;
    post_error (self, error);
    return FALSE;
  }
  clv_importer_forget (self->stream->importer);
  if (before.finfo != self->in_info.finfo ||
      before.width != self->in_info.width ||
      before.height != self->in_info.height) {
    if (before.width > 0)
      clv_heap_trim (self->context->heap);
    reset (self);
  }
  return TRUE;
}

/* A warning, because upstream may only be asking and have a linear layout too.
 * If not, this is the reason for its "not negotiated". */
static gboolean
gst_clv_base_accept_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps)
{
  GstClvBase *self = GST_CLV_BASE (trans);
  g_autoptr (GError) error = NULL;

  if (PARENT_TRANSFORM->accept_caps (trans, direction, caps))
    return TRUE;
  if (gst_caps_is_fixed (caps) && !gst_clv_caps_check_linear (caps, &error))
    GST_ELEMENT_WARNING (self, STREAM, FORMAT, ("%s", error->message), (NULL));
  return FALSE;
}

static gboolean
gst_clv_base_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstClvBase *self = GST_CLV_BASE (trans);

  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT) {
    GST_OBJECT_LOCK (self);
    gboolean answered = gst_clv_answer_context_query (query, self->context);
    GST_OBJECT_UNLOCK (self);
    if (answered)
      return TRUE;
  } else if (GST_QUERY_IS_SERIALIZED (query) && self->stream) {
    /* Drain or allocation: a camera wants its buffers back, to free them. */
    gst_clv_stream_drain (self->stream, NULL);
    clv_importer_forget (self->stream->importer);
  }
  return PARENT_TRANSFORM->query (trans, direction, query);
}

static gboolean
gst_clv_base_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClvBase *self = GST_CLV_BASE (trans);
  GError *error = NULL;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
    case GST_EVENT_FLUSH_STOP:
      reset (self);
      break;
    case GST_EVENT_EOS:
      /* The last frames have no later one to find their failure. */
      if (self->stream && !gst_clv_stream_drain (self->stream, &error))
        post_error (self, error);
      break;
    default:
      break;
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
    gst_pad_push_event (trans->srcpad,
        gst_event_new_gap (
            GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

gboolean
gst_clv_base_begin_frame (
    GstClvBase *self, GstBuffer *buffer, GstClvInput *input)
{
  GstClockTime time =
      gst_segment_to_stream_time (&GST_BASE_TRANSFORM (self)->segment,
          GST_BASE_TRANSFORM (self)->segment.format, GST_BUFFER_PTS (buffer));
  ClvQueue *queue = self->stream->queue;

  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (self), time);

  *input = (GstClvInput){ buffer, &self->in_info };
  gst_clv_stream_begin (self->stream);
  return !clv_queue_failed (queue) &&
      gst_clv_layout_parse (
          &input->layout, buffer, &self->in_info, &queue->error);
}

GstFlowReturn
gst_clv_base_end_frame (GstClvBase *self, GstClvInput *input, GError *error)
{
  if (error)
    clv_queue_fail (self->stream->queue, g_steal_pointer (&error));
  if (input->borrowed)
    gst_clv_stream_hold_buffer (self->stream, input->buffer);
  g_clear_pointer (&input->copy, gst_memory_unref);
  self->previous_pts = GST_BUFFER_PTS (input->buffer);

  if (gst_clv_stream_submit (self->stream, &error)) {
    self->failed = FALSE;
    return GST_FLOW_OK;
  }

  /* The next frame may be sound. A device that has failed stays so. */
  if (g_error_matches (error, CLV_ERROR, CLV_ERROR_BAD_FRAME))
    g_clear_error (&self->stream->queue->error);
  post_error (self, error);
  return GST_FLOW_ERROR;
}

gboolean
gst_clv_base_is_interlaced (const GstClvBase *self, GstBuffer *buffer)
{
  if (self->in_info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED)
    return GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  return GST_VIDEO_INFO_IS_INTERLACED (&self->in_info);
}

/* A result from another context comes by way of the host. */
static GstMemory *
fetch_result (GstClvStream *stream, GstMemory *foreign)
{
  g_autoptr (GstMemory) memory = gst_clv_stream_alloc (stream, foreign->size);
  ClvBuffer *from = ((GstClvMemory *) foreign)->buffer;
  GError **error = &stream->queue->error;
  gconstpointer src = memory ? clv_buffer_map (from, FALSE, error) : NULL;

  if (!src)
    return NULL;

  ClvBuffer *to = ((GstClvMemory *) memory)->buffer;
  gpointer dest = clv_buffer_map (to, TRUE, error);
  if (dest) {
    memcpy (dest, src, from->mapped_size);
    clv_buffer_unmap (to);
  }
  clv_buffer_unmap (from);
  return g_steal_pointer (&memory);
}

const GstClvMeta *
gst_clv_base_read_result (
    GstClvBase *self, GstBuffer *buffer, GType api, ClvArray *result)
{
  const GstClvMeta *meta = (GstClvMeta *) gst_buffer_get_meta (buffer, api);

  *result = (ClvArray){ NULL };
  if (!meta)
    return NULL;

  GstMemory *memory = meta->result.memory;
  g_autoptr (GstMemory) local =
      gst_clv_memory_get_context (memory)->device->context ==
          self->context->device->context
      ? gst_memory_ref (memory)
      : fetch_result (self->stream, memory);

  *result = gst_clv_stream_use (self->stream, local, FALSE);
  return result->mem ? meta : NULL;
}

gboolean
gst_clv_base_offer_pool (
    GstClvBase *self, GstQuery *query, guint held_downstream)
{
  guint count = MAX (held_downstream, 1) + CLV_FRAMES_IN_FLIGHT;
  g_autoptr (GstBufferPool) pool = NULL;
  gboolean need_pool;
  GstVideoInfo info;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!self->stream || !caps || !gst_clv_caps_parse (caps, &info, NULL))
    return FALSE;

  if (need_pool && !gst_clv_caps_is_dmabuf (caps)) {
    pool = gst_clv_buffer_pool_new (self->context, GST_ELEMENT (self));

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
gst_clv_base_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClvBase *self = GST_CLV_BASE (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_DEVICE) {
    g_free (self->device);
    self->device = g_value_dup_string (value);
  } else {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_clv_base_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClvBase *self = GST_CLV_BASE (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_DEVICE)
    g_value_set_string (value, self->device);
  else if (id == PROP_DEVICE_NAME)
    g_value_set_string (
        value, self->context ? self->context->device->name : NULL);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_clv_base_finalize (GObject *object)
{
  g_free (GST_CLV_BASE (object)->device);
  G_OBJECT_CLASS (gst_clv_base_parent_class)->finalize (object);
}

static void
gst_clv_base_class_init (GstClvBaseClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_clv_base_set_property;
  object_class->get_property = gst_clv_base_get_property;
  object_class->finalize = gst_clv_base_finalize;
  GST_ELEMENT_CLASS (klass)->change_state = gst_clv_base_change_state;
  trans_class->start = gst_clv_base_start;
  trans_class->stop = gst_clv_base_stop;
  trans_class->set_caps = gst_clv_base_set_caps;
  trans_class->accept_caps = gst_clv_base_accept_caps;
  trans_class->query = gst_clv_base_query;
  trans_class->sink_event = gst_clv_base_sink_event;
  trans_class->submit_input_buffer = gst_clv_base_submit_input_buffer;

  g_object_class_install_property (object_class, PROP_DEVICE,
      g_param_spec_string ("device", "Device",
          "The OpenCL device: gpu, cpu, an index or part of a name (NULL = "
          "the pipeline's, else GST_CLV_DEVICE, else the first GPU, else any)",
          NULL,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
              GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (object_class, PROP_DEVICE_NAME,
      g_param_spec_string ("device-name", "Device name",
          "The name of the OpenCL device in use (NULL until PAUSED)", NULL,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  gst_type_mark_as_plugin_api (GST_TYPE_CLV_BASE, 0);
}

static void
gst_clv_base_init (GstClvBase *self)
{
}
