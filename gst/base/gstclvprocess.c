/* SPDX-License-Identifier: MIT */
/* A frame's way through GstClvBase. Start reading at process_frame(). */
#include "gstclvbase-private.h"

#include "gstclvoutput.h"

#define DEFAULT_FRAME_TIME (GST_SECOND / 30)
/* The frame failed, but the element now has other kernels to try it with. */
#define FLOW_RETRY GST_FLOW_CUSTOM_ERROR

/* A frame goes through both at once, unless it is held in between. */
typedef enum
{
  STAGE_ANALYSE = 1,
  STAGE_RENDER = 2,
} Stages;

/* A buffer with its place in the stream, or an event that is held among them.
 */
typedef struct
{
  GstBuffer *buffer;
  gboolean has_history;
  GstClockTime previous_pts;
  GstEvent *event;
  gboolean is_retry;
} Item;

static GstClockTime
get_frame_time (const GstVideoInfo *info)
{
  return info->fps_n > 0
      ? gst_util_uint64_scale_int_ceil (GST_SECOND, info->fps_d, info->fps_n)
      : DEFAULT_FRAME_TIME;
}

/* A frame with the element's present state, and pictures without memory. */
static GstClvFrame
describe_frame (GstClvBase *self)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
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
    .duration = get_frame_time (in),
    .n_ahead = priv->n_held,
    .stream = priv->stream,
  };
}

static void
clear_frame (GstClvFrame *frame)
{
  gst_clv_element_free_settings (frame->element, (gpointer) frame->settings);
  clv_mapping_clear (&frame->mapping);
  gst_clear_buffer (&frame->buffer);
  g_slist_free (frame->attached);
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

/* Returns FALSE if the frame can leave as it came. */
static gboolean
take_input (GstClvBase *self, GstClvFrame *frame, GstClvInput *input)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);

  gst_clv_stream_begin (frame->stream);
  if (clv_queue_failed (frame->queue) ||
      !gst_clv_layout_parse (
          &input->layout, input->buffer, input->info, &frame->queue->error))
    return TRUE;

  /* Upstream may still pad its frames, as we allowed before passthrough. */
  if (gst_base_transform_is_passthrough (GST_BASE_TRANSFORM (self)) &&
      input->layout.is_default)
    return FALSE;
  if (klass->find_reason_to_repack)
    input->must_copy = klass->find_reason_to_repack (self, input);
  if (!klass->ignores_picture || input->must_copy) {
    gst_clv_input_open (input, frame->stream);
    frame->in = input->frame;
  }
  return TRUE;
}

static void
analyse (GstClvBase *self, GstClvFrame *frame, GstClvInput *input)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);

  if (!priv->warned_interlaced && !klass->ignores_picture &&
      is_interlaced (frame)) {
    priv->warned_interlaced = TRUE;
    gst_clv_post_warning (frame->element,
        g_error_new_literal (CLV_ERROR, CLV_ERROR_BAD_FRAME,
            "The video is interlaced, so moving edges will mislead the "
            "analysis. "
            "Put deinterlace first."));
  }
  frame->buffer = gst_clv_output_pass_on (frame->buffer, input);
  klass->analyse (frame);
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

static GstFlowReturn
submit (GstClvBase *self, GstClvFrame *frame, GstClvInput *input)
{
  GError *error = NULL;

  g_clear_pointer (&input->copy, gst_memory_unref);
  if (gst_clv_stream_submit (
          frame->stream, input->borrowed ? input->buffer : NULL, &error)) {
    gst_clv_base_get_private (self)->failed = FALSE;
    return GST_FLOW_OK;
  }
  if (gst_clv_base_fall_back (self, &error))
    return FLOW_RETRY;
  if (g_error_matches (error, CLV_ERROR, CLV_ERROR_INTERRUPTED)) {
    g_error_free (error);
    return GST_FLOW_FLUSHING;
  }

  /* The next frame may be sound. A device that has failed stays so. */
  if (g_error_matches (error, CLV_ERROR, CLV_ERROR_BAD_FRAME))
    g_clear_error (&frame->queue->error);
  gst_clv_base_post_error (self, error);
  return GST_FLOW_ERROR;
}

/* Makes @frame the one that the next follows on from. */
static void
remember (GstClvBase *self, const GstClvFrame *frame)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);

  priv->has_history = TRUE;
  priv->previous_pts = frame->pts;
  priv->previous_duration = frame->duration;
  priv->previous_segment = GST_BASE_TRANSFORM (self)->segment;
}

/* The buffer of a frame that failed, without the results that it was given. */
static GstBuffer *
take_back (GstClvFrame *frame)
{
  for (const GSList *link = frame->attached; link; link = link->next) {
    GstMeta *meta =
        gst_buffer_get_meta (frame->buffer, GPOINTER_TO_SIZE (link->data));

    if (meta)
      gst_buffer_remove_meta (frame->buffer, meta);
  }
  return g_steal_pointer (&frame->buffer);
}

/* A frame's whole way through the element. It takes the buffer of @item, and
 * with FLOW_RETRY gives it back in @output. */
static GstFlowReturn
process_frame (GstClvBase *self, Item item, Stages stages, GstBuffer **output)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);
  g_auto (GstClvFrame) frame = describe_frame (self);
  G_GNUC_UNUSED g_autoptr (GstBuffer) original = NULL;
  g_autoptr (GstMemory) picture = NULL;
  GstClvInput input = { item.buffer, frame.in_info,
    .luma_only = !klass->render && !klass->reads_colour,
    .keep = !(stages & STAGE_RENDER) };

  frame.buffer = item.buffer;
  frame.has_history = item.has_history;
  frame.is_retry = item.is_retry;
  frame.pts = GST_BUFFER_PTS (item.buffer);
  frame.previous_pts = item.previous_pts;
  if (GST_BUFFER_DURATION_IS_VALID (item.buffer))
    frame.duration = GST_BUFFER_DURATION (item.buffer);

  /* 1. Take the input: find its pixels, and let kernels read them. */
  if (!take_input (self, &frame, &input)) {
    gst_clv_base_set_mapping (self, &frame.mapping);
    *output = g_steal_pointer (&frame.buffer);
    return GST_FLOW_OK;
  }
  /* A frame that is kept leaves its buffer before kernels have copied it. */
  if (input.keep)
    original = gst_buffer_ref (item.buffer);

  /* 2. Enqueue the element's kernels, which attach results, and send them off.
   */
  if (klass->analyse && (stages & STAGE_ANALYSE) &&
      !clv_queue_failed (frame.queue))
    analyse (self, &frame, &input);
  if (klass->render && (stages & STAGE_RENDER) &&
      !clv_queue_failed (frame.queue))
    picture = render (self, &frame);

  GstFlowReturn flow = submit (self, &frame, &input);
  if (flow == FLOW_RETRY)
    *output = take_back (&frame);
  if (flow != GST_FLOW_OK)
    return flow;
  if (stages & STAGE_ANALYSE)
    remember (self, &frame);

  /* 3. Move the metas to the new picture, if there is one, and push. */
  if (picture) {
    gst_clv_base_set_mapping (self, &frame.mapping);
    *output = gst_clv_output_new (
        &frame, g_steal_pointer (&picture), &input, klass->adds_resize_meta);
  } else {
    *output = g_steal_pointer (&frame.buffer);
  }
  return GST_FLOW_OK;
}

/* Gives @item its place after the last frame that was analysed. */
static void
follow_on (GstClvBase *self, Item *item)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);

  item->has_history = priv->has_history;
  item->previous_pts =
      priv->has_history ? priv->previous_pts : GST_CLOCK_TIME_NONE;
}

/* Analyses a frame that is held, or was, for an algorithm that is new. */
static GstFlowReturn
analyse_again (GstClvBase *self, Item *item)
{
  if (!item->buffer)
    return GST_FLOW_OK;

  follow_on (self, item);
  Item taken = *item;

  item->buffer = NULL;
  return process_frame (self, taken, STAGE_ANALYSE, &item->buffer);
}

/* process_frame(), as often as it takes to find kernels that run. Each new
 * algorithm first has to see the frames that wait to be rendered. */
static GstFlowReturn
process (GstClvBase *self, Item item, Stages stages, GstBuffer **output)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  GstBuffer *result = NULL;
  GstFlowReturn flow = process_frame (self, item, stages, &result);

  item.is_retry = TRUE;
  while (flow == FLOW_RETRY) {
    if (result)
      item.buffer = g_steal_pointer (&result);

    flow = stages & STAGE_ANALYSE ? GST_FLOW_OK : analyse_again (self, &item);
    for (GList *l = priv->held.head; l && flow == GST_FLOW_OK; l = l->next)
      flow = analyse_again (self, l->data);

    if (flow == GST_FLOW_OK && (stages & STAGE_ANALYSE))
      follow_on (self, &item);
    if (flow == GST_FLOW_OK) {
      flow = process_frame (self, item, stages, &result);
    } else if (flow != FLOW_RETRY) {
      gst_clear_buffer (&item.buffer);
      gst_clv_base_release_held (self, TRUE);
    }
  }
  if (flow == GST_FLOW_OK)
    gst_clv_base_report_fallback (self);
  *output = result;
  return flow;
}

/* Whether a frame at @pts in the present segment follows on from the previous
 * frame, which came in another. It does if it is the next in the media's time,
 * or if the segment has only changed its ends. */
static gboolean
continues (GstClvBase *self, GstClockTime pts)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  const GstSegment *from = &priv->previous_segment,
                   *to = &GST_BASE_TRANSFORM (self)->segment;
  guint64 before =
      gst_segment_to_stream_time (from, from->format, priv->previous_pts);
  guint64 now = gst_segment_to_stream_time (to, to->format, pts);

  if (!GST_CLOCK_TIME_IS_VALID (before) || !GST_CLOCK_TIME_IS_VALID (now))
    return gst_segment_is_equal (from, to);

  GstClockTimeDiff step =
      GST_CLOCK_DIFF (before, now) * (to->rate < 0 ? -1 : 1);
  gboolean same_timeline = gst_segment_to_stream_time (
                               to, to->format, priv->previous_pts) == before &&
      gst_segment_to_running_time (to, to->format, priv->previous_pts) ==
          gst_segment_to_running_time (from, from->format, priv->previous_pts);

  return (from->rate < 0) == (to->rate < 0) && step > 0 &&
      (same_timeline || (GstClockTime) step <= priv->previous_duration * 3 / 2);
}

static guint
get_delay (GstClvBase *self)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);

  if (!klass->get_delay)
    return 0;

  gpointer settings = gst_clv_element_copy_settings (self);
  guint delay = klass->get_delay (settings);

  gst_clv_element_free_settings (self, settings);
  return delay;
}

gboolean
gst_clv_base_configure (GstClvBase *self, GError **error)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  g_auto (GstClvFrame) frame = describe_frame (self);
  guint delay = get_delay (self);
  ClvFootprint footprint =
      klass->footprint ? klass->footprint (&frame) : (ClvFootprint){ 0 };

  clv_footprint_add (
      &footprint, delay + CLV_FRAMES_IN_FLIGHT + 1, frame.in_info->size);
  if (klass->render)
    clv_footprint_add (
        &footprint, CLV_FRAMES_IN_FLIGHT + 1, frame.out_info->size);
  if (!clv_device_check_fit (frame.queue->device, footprint, error)) {
    if (delay > 0)
      g_prefix_error (error,
          "Holding %u frames of %" G_GSIZE_FORMAT
          " bytes each does not fit; hold fewer. ",
          delay, frame.in_info->size);
    return FALSE;
  }

  GST_OBJECT_LOCK (self);
  gboolean changed = priv->latency != delay * frame.duration;
  priv->latency = delay * frame.duration;
  GST_OBJECT_UNLOCK (self);

  priv->delay = delay;
  if (changed)
    gst_element_post_message (
        frame.element, gst_message_new_latency (GST_OBJECT (self)));
  return TRUE;
}

/* Takes a new @buffer as far as it can go now. */
static GstFlowReturn
receive (GstClvBase *self, GstBuffer *buffer, GstBuffer **output)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  GError *error = NULL;

  if (get_delay (self) != priv->delay &&
      !gst_clv_base_configure (self, &error)) {
    gst_clv_base_post_error (self, error);
    gst_buffer_unref (buffer);
    return GST_FLOW_ERROR;
  }
  if (priv->new_segment && priv->has_history &&
      !continues (self, GST_BUFFER_PTS (buffer))) {
    gst_clv_base_release_held (self, FALSE);
    gst_clv_base_reset (self, "a segment that does not continue the last");
  }
  priv->new_segment = FALSE;

  Item item = { buffer };

  follow_on (self, &item);
  if (priv->delay == 0 && priv->n_held == 0)
    return process (self, item, STAGE_ANALYSE | STAGE_RENDER, output);

  GstFlowReturn flow = process (self, item, STAGE_ANALYSE, &item.buffer);
  if (flow == GST_FLOW_OK) {
    g_queue_push_tail (&priv->held, g_slice_dup (Item, &item));
    priv->n_held++;
  }
  return flow;
}

/* Sends the events that are due, and renders the oldest frame if more than
 * @keep are held. */
static GstFlowReturn
release_oldest (GstClvBase *self, guint keep, GstBuffer **output)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  Item *oldest;

  while ((oldest = g_queue_peek_head (&priv->held)) &&
      (oldest->event || priv->n_held > keep)) {
    Item item = *oldest;

    g_slice_free (Item, g_queue_pop_head (&priv->held));
    if (item.buffer) {
      priv->n_held--;
      return process (self, item, STAGE_RENDER, output);
    }
    gst_pad_push_event (GST_BASE_TRANSFORM_SRC_PAD (self), item.event);
  }
  return GST_FLOW_OK;
}

/* GstBaseTransform calls this for a new buffer, pushes what it gives, and calls
 * it again until it gives nothing. */
GstFlowReturn
gst_clv_base_generate_output (GstBaseTransform *trans, GstBuffer **output)
{
  GstClvBase *self = GST_CLV_BASE (trans);
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  GstFlowReturn flow = GST_FLOW_OK;

  *output = NULL;
  if (trans->queued_buf)
    flow = receive (self, g_steal_pointer (&trans->queued_buf), output);
  if (flow == GST_FLOW_OK && !*output)
    flow = release_oldest (self, priv->delay, output);
  if (flow == GST_FLOW_OK && !*output)
    gst_clv_stream_return_input (priv->stream);
  return flow;
}

gboolean
gst_clv_base_hold_event (GstClvBase *self, GstEvent *event)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);

  if (priv->n_held > 0)
    g_queue_push_tail (
        &priv->held, g_slice_dup (Item, &(Item){ .event = event }));
  return priv->n_held > 0;
}

void
gst_clv_base_release_held (GstClvBase *self, gboolean drop)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  GstPad *pad = GST_BASE_TRANSFORM_SRC_PAD (self);
  Item *item;

  while (!drop && priv->held.length > 0) {
    GstBuffer *output = NULL;

    drop = release_oldest (self, 0, &output) != GST_FLOW_OK ||
        (output && gst_pad_push (pad, output) != GST_FLOW_OK);
  }
  while ((item = g_queue_pop_head (&priv->held))) {
    /* Tags and the like outlast the frames that they came with. */
    if (item->event && GST_EVENT_IS_STICKY (item->event))
      gst_pad_store_sticky_event (pad, item->event);
    gst_clear_event (&item->event);
    gst_clear_buffer (&item->buffer);
    g_slice_free (Item, item);
  }
  priv->n_held = 0;
}
