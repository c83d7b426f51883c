/* SPDX-License-Identifier: MIT */
#include "gstclvbase.h"

#include "gstclvbufferpool.h"
#include "gstclvoutput.h"
#include "gstclvsharing.h"

#define GST_CAT_DEFAULT GST_CLV_DEBUG (self)

typedef struct
{
  /* Under the object lock. */
  GstClvContext *context;
  /* That of the last frame, for pointer positions on their way upstream. */
  ClvMapping mapping;

  /* The rest is for the streaming thread. These two last from start to stop. */
  GstClvStream *stream;
  gpointer algorithm;
  /* The negotiated formats, in plain terms. */
  GstVideoInfo in_info, out_info;
  gboolean has_history;
  GstClockTime previous_pts;
  gboolean failed, warned_interlaced;
} GstClvBasePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClvBase, gst_clv_base, GST_TYPE_CLV_ELEMENT);

#define PRIVATE(self) \
  ((GstClvBasePrivate *) gst_clv_base_get_instance_private (self))
#define PARENT_TRANSFORM GST_BASE_TRANSFORM_CLASS (gst_clv_base_parent_class)

/* Takes @error, and posts it unless the last frame failed too. */
static void
post_error (GstClvBase *self, GError *error)
{
  GstClvBasePrivate *priv = PRIVATE (self);

  if (priv->failed)
    g_error_free (error);
  else
    gst_clv_post_error (GST_ELEMENT (self), error);
  priv->failed = TRUE;
}

/* A frame with the element's present state, and pictures without memory. */
static GstClvFrame
describe_frame (GstClvBase *self)
{
  GstClvBasePrivate *priv = PRIVATE (self);
  const GstVideoInfo *in = &priv->in_info, *out = &priv->out_info;

  return (GstClvFrame){
    .element = GST_ELEMENT (self),
    .queue = priv->stream->queue,
    .algorithm = priv->algorithm,
    .settings = gst_clv_element_copy_settings (self),
    .in_info = in,
    .out_info = out,
    .in = gst_clv_frame_from_info (in, NULL),
    .out = gst_clv_frame_from_info (out, NULL),
    .mapping = { clv_transform_fit (
        in->width, in->height, 0, 0, out->width, out->height) },
    .has_history = priv->has_history,
    .previous_pts =
        priv->has_history ? priv->previous_pts : GST_CLOCK_TIME_NONE,
    .stream = priv->stream,
  };
}

static void
clear_frame (GstClvFrame *frame)
{
  gst_clv_element_free_settings (frame->element, (gpointer) frame->settings);
  clv_mapping_clear (&frame->mapping);
  gst_clear_buffer (&frame->buffer);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClvFrame, clear_frame)

static gboolean
is_interlaced (const GstClvFrame *frame)
{
  if (frame->in_info->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED)
    return GST_BUFFER_FLAG_IS_SET (
        frame->buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  return GST_VIDEO_INFO_IS_INTERLACED (frame->in_info);
}

static void
analyse (GstClvBase *self, GstClvFrame *frame, GstClvInput *input)
{
  GstClvBasePrivate *priv = PRIVATE (self);

  if (!priv->warned_interlaced && is_interlaced (frame)) {
    priv->warned_interlaced = TRUE;
    gst_clv_post_warning (frame->element,
        g_error_new_literal (CLV_ERROR, CLV_ERROR_BAD_FRAME,
            "The video is interlaced, so moving edges will mislead the "
            "analysis. "
            "Put deinterlace first."));
  }
  frame->buffer = gst_clv_output_pass_on (frame->buffer, input);
  GST_CLV_BASE_GET_CLASS (self)->analyse (frame);
}

/* Returns the memory of the output picture. */
static GstMemory *
render (GstClvBase *self, GstClvFrame *frame)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);
  GstMemory *memory =
      gst_clv_stream_alloc (frame->stream, frame->out_info->size);
  const ClvFrame in = frame->in;
  const ClvFrame out = gst_clv_frame_from_info (
      frame->out_info, gst_clv_stream_use (frame->stream, memory, TRUE).mem);

  frame->is_field = klass->renders_fields && is_interlaced (frame);
  for (gint parity = 0; parity < (frame->is_field ? 2 : 1); parity++) {
    frame->in = frame->is_field ? clv_frame_field (&in, parity) : in;
    frame->out = frame->is_field ? clv_frame_field (&out, parity) : out;

    /* An input plane of one row serves both fields. */
    frame->in.height = MAX (frame->in.height, 1);
    for (gint p = 0; p < in.format->n_planes; p++) {
      if (frame->in.planes[p].height == 0)
        frame->in.planes[p] = in.planes[p];
    }
    if (frame->out.height > 0 && !clv_queue_failed (frame->queue))
      klass->render (frame);
  }
  return memory;
}

static void
remember_mapping (GstClvBase *self, const ClvMapping *mapping)
{
  GST_OBJECT_LOCK (self);
  clv_mapping_clear (&PRIVATE (self)->mapping);
  PRIVATE (self)->mapping = clv_mapping_copy (mapping);
  GST_OBJECT_UNLOCK (self);
}

/* A frame's whole way through the element. It takes @buffer. */
static GstFlowReturn
process_frame (GstClvBase *self, GstBuffer *buffer, GstBuffer **output)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);
  GstClvBasePrivate *priv = PRIVATE (self);
  g_auto (GstClvFrame) frame = describe_frame (self);
  GstClvInput input = { buffer, frame.in_info, .luma_only = !klass->render };
  g_autoptr (GstMemory) picture = NULL;
  ClvQueue *queue = frame.queue;
  GError *error = NULL;

  frame.buffer = buffer;
  frame.pts = GST_BUFFER_PTS (buffer);

  /* 1. Take the input: find its pixels, and let kernels read them. */
  gst_clv_stream_begin (frame.stream);
  if (!clv_queue_failed (queue) &&
      gst_clv_layout_parse (&input.layout, buffer, input.info, &queue->error)) {
    /* Upstream may still pad its frames, as we allowed before passthrough. */
    if (gst_base_transform_is_passthrough (GST_BASE_TRANSFORM (self)) &&
        input.layout.is_default) {
      remember_mapping (self, &frame.mapping);
      *output = g_steal_pointer (&frame.buffer);
      return GST_FLOW_OK;
    }
    if (klass->find_reason_to_repack)
      input.must_copy = klass->find_reason_to_repack (self, &input);
    gst_clv_input_open (&input, frame.stream);
    frame.in = input.frame;
  }

  /* 2. Enqueue the element's kernels, and send them off. Nothing waits. */
  if (klass->analyse && !clv_queue_failed (queue))
    analyse (self, &frame, &input);
  if (klass->render && !clv_queue_failed (queue))
    picture = render (self, &frame);
  if (input.borrowed)
    gst_clv_stream_hold_buffer (frame.stream, buffer);
  g_clear_pointer (&input.copy, gst_memory_unref);
  priv->previous_pts = frame.pts;
  if (!gst_clv_stream_submit (frame.stream, &error)) {
    /* The next frame may be sound. A device that has failed stays so. */
    if (g_error_matches (error, CLV_ERROR, CLV_ERROR_BAD_FRAME))
      g_clear_error (&queue->error);
    post_error (self, error);
    return GST_FLOW_ERROR;
  }
  priv->failed = FALSE;
  priv->has_history = TRUE;
  remember_mapping (self, &frame.mapping);

  /* 3. Attach the metas to the new picture, if there is one, and push. */
  *output = picture ? gst_clv_output_new (&frame, g_steal_pointer (&picture),
                          &input, klass->adds_resize_meta)
                    : g_steal_pointer (&frame.buffer);
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_clv_base_generate_output (GstBaseTransform *trans, GstBuffer **output)
{
  GstBuffer *buffer = g_steal_pointer (&trans->queued_buf);

  *output = NULL;
  return buffer ? process_frame (GST_CLV_BASE (trans), buffer, output)
                : GST_FLOW_OK;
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

static void
set_context (GstClvBase *self, GstClvContext *context)
{
  g_auto (GValue) name = G_VALUE_INIT;

  GST_OBJECT_LOCK (self);
  gst_object_replace (
      (GstObject **) &PRIVATE (self)->context, (GstObject *) context);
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
  GstClvBasePrivate *priv = PRIVATE (self);
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);
  GstElement *element = GST_ELEMENT (self);
  g_autofree gchar *selector = NULL;
  GError *error = NULL;

  priv->failed = priv->warned_interlaced = FALSE;
  gst_clv_rearm_errors (element);
  gst_video_info_init (&priv->in_info);
  g_object_get (self, "device", &selector, NULL);

  g_autoptr (GstClvContext) context = check_library (&error)
      ? gst_clv_find_context (element, selector, priv->context, &error)
      : NULL;
  priv->stream = context
      ? gst_clv_stream_new (element, GST_CAT_DEFAULT, context, &error)
      : NULL;
  if (!priv->stream) {
    post_error (self, error);
    return FALSE;
  }

  GST_INFO_OBJECT (self, "running the %s kernels on %s",
      clv_variant_name (context->device->variant), context->device->identity);
  set_context (self, context);
  priv->algorithm = klass->open (priv->stream->queue);
  return PARENT_TRANSFORM->start (trans);
}

static gboolean
gst_clv_base_stop (GstBaseTransform *trans)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (GST_PAD_GET_STREAM_LOCK (trans->sinkpad));
  GstClvBase *self = GST_CLV_BASE (trans);
  GstClvBasePrivate *priv = PRIVATE (self);

  if (!priv->stream)
    return TRUE;

  GST_CLV_BASE_GET_CLASS (self)->close (g_steal_pointer (&priv->algorithm));
  g_clear_pointer (&priv->stream, gst_clv_stream_free);
  clv_heap_trim (priv->context->heap);
  remember_mapping (self, &CLV_MAPPING_IDENTITY);
  gst_clv_rearm_errors_if_running (GST_ELEMENT (self));
  return PARENT_TRANSFORM->stop (trans);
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
reset (GstClvBase *self, const gchar *reason)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);

  GST_DEBUG_OBJECT (self, "starting afresh: %s", reason);
  PRIVATE (self)->has_history = FALSE;
  if (klass->reset)
    klass->reset (self);
}

static gboolean
check_fit (GstClvBase *self, GError **error)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);
  g_auto (GstClvFrame) frame = describe_frame (self);
  ClvFootprint footprint = { 0 };

  if (klass->footprint)
    footprint = klass->footprint (&frame);
  clv_footprint_add (&footprint, CLV_FRAMES_IN_FLIGHT + 1, frame.in_info->size);
  if (klass->render)
    clv_footprint_add (
        &footprint, CLV_FRAMES_IN_FLIGHT + 1, frame.out_info->size);
  return clv_device_check_fit (frame.queue->device, footprint, error);
}

static gboolean
gst_clv_base_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  GstClvBase *self = GST_CLV_BASE (trans);
  GstClvBasePrivate *priv = PRIVATE (self);
  GstVideoInfo before = priv->in_info, out_before = priv->out_info;
  GError *error = NULL;

  GST_INFO_OBJECT (
      self, "from %" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, in, out);
  if (!priv->stream)
    return FALSE;
  if (!gst_clv_caps_parse (in, &priv->in_info, &error) ||
      !gst_clv_caps_parse (out, &priv->out_info, &error) ||
      !check_fit (self, &error)) {
    /* Frames in the earlier caps may follow, without another call. */
    priv->in_info = before;
    priv->out_info = out_before;
    post_error (self, error);
    return FALSE;
  }
  clv_importer_forget (priv->stream->importer);
  if (before.finfo != priv->in_info.finfo ||
      before.width != priv->in_info.width ||
      before.height != priv->in_info.height) {
    if (before.width > 0)
      clv_heap_trim (priv->context->heap);
    reset (self, "a new size or format");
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
  GError *error = NULL;

  if (PARENT_TRANSFORM->accept_caps (trans, direction, caps))
    return TRUE;
  GST_DEBUG_OBJECT (self, "refusing %" GST_PTR_FORMAT, caps);
  if (gst_caps_is_fixed (caps) && !gst_clv_caps_check_linear (caps, &error))
    gst_clv_post_warning (GST_ELEMENT (self), error);
  return FALSE;
}

static gboolean
gst_clv_base_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstClvBase *self = GST_CLV_BASE (trans);
  GstClvBasePrivate *priv = PRIVATE (self);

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
  return PARENT_TRANSFORM->query (trans, direction, query);
}

static gboolean
gst_clv_base_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClvBase *self = GST_CLV_BASE (trans);
  GstClvBasePrivate *priv = PRIVATE (self);
  GError *error = NULL;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
    case GST_EVENT_FLUSH_STOP:
      reset (self, GST_EVENT_TYPE_NAME (event));
      break;
    case GST_EVENT_EOS:
      /* The last frames have no later one to find their failure. */
      if (priv->stream && !gst_clv_stream_drain (priv->stream, &error))
        post_error (self, error);
      break;
    default:
      break;
  }
  return PARENT_TRANSFORM->sink_event (trans, event);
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
  clv_mapping_apply (&PRIVATE (GST_CLV_BASE (trans))->mapping, TRUE, point);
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
  GstClvBasePrivate *priv = PRIVATE (self);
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
  PRIVATE (self)->mapping = CLV_MAPPING_IDENTITY;
}
