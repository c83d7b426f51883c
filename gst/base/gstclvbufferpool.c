/* SPDX-License-Identifier: MIT */
#include "gstclvbufferpool.h"

struct _GstClvBufferPool
{
  GstVideoBufferPool parent;

  GstClvContext *context;
  GWeakRef reporter;
  GstVideoInfo info;
  gboolean add_video_meta;
};

G_DEFINE_TYPE (
    GstClvBufferPool, gst_clv_buffer_pool, GST_TYPE_VIDEO_BUFFER_POOL);

#define PARENT_POOL GST_BUFFER_POOL_CLASS (gst_clv_buffer_pool_parent_class)

/* The parent checks the configuration and settles the alignment in it. */
static gboolean
gst_clv_buffer_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstClvBufferPool *self = GST_CLV_BUFFER_POOL (pool);
  GstVideoAlignment alignment;
  GstCaps *caps;
  guint size;

  if (!PARENT_POOL->set_config (pool, config) ||
      !gst_buffer_pool_config_get_params (config, &caps, &size, NULL, NULL) ||
      !gst_video_info_from_caps (&self->info, caps))
    return FALSE;

  self->add_video_meta = gst_buffer_pool_config_has_option (
      config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (self->add_video_meta &&
      gst_buffer_pool_config_has_option (
          config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT) &&
      gst_buffer_pool_config_get_video_alignment (config, &alignment) &&
      !gst_video_info_align (&self->info, &alignment))
    return FALSE;

  self->info.size = MAX (self->info.size, size);
  return TRUE;
}

static GstMemory *
new_memory (GstClvBufferPool *self)
{
  g_autoptr (GstElement) reporter = g_weak_ref_get (&self->reporter);
  GError *error = NULL;
  GstMemory *memory =
      gst_clv_memory_new (self->context, self->info.size, &error);

  if (memory)
    g_weak_ref_set (&((GstClvMemory *) memory)->reporter, reporter);
  else
    gst_clv_report_error (&self->reporter, error);
  return memory;
}

static GstFlowReturn
gst_clv_buffer_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstClvBufferPool *self = GST_CLV_BUFFER_POOL (pool);
  GstVideoInfo *info = &self->info;
  GstMemory *memory = new_memory (self);

  if (!memory)
    return GST_FLOW_ERROR;

  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (*buffer, memory);
  if (self->add_video_meta)
    gst_buffer_add_video_meta_full (*buffer, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_INFO_FORMAT (info), info->width, info->height,
        GST_VIDEO_INFO_N_PLANES (info), info->offset, info->stride);
  return GST_FLOW_OK;
}

/* GstBufferPool would leak the buffers that it made before one failed. */
static gboolean
gst_clv_buffer_pool_start (GstBufferPool *pool)
{
  if (PARENT_POOL->start (pool))
    return TRUE;
  PARENT_POOL->stop (pool);
  return FALSE;
}

/* A buffer comes back as soon as its readers are enqueued. If they have yet to
 * run, it gets other memory, or a live source would wait for a slow element. */
static GstFlowReturn
gst_clv_buffer_pool_acquire_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstFlowReturn flow = PARENT_POOL->acquire_buffer (pool, buffer, params);

  if (flow != GST_FLOW_OK)
    return flow;

  ClvBuffer *old =
      ((GstClvMemory *) gst_buffer_peek_memory (*buffer, 0))->buffer;

  if (clv_buffer_is_idle (old)) {
    /* The next writer then does not download the last frame. */
    clv_buffer_discard (old);
    return GST_FLOW_OK;
  }

  GstMemory *memory = new_memory (GST_CLV_BUFFER_POOL (pool));

  if (!memory) {
    PARENT_POOL->release_buffer (pool, g_steal_pointer (buffer));
    return GST_FLOW_ERROR;
  }
  gst_buffer_replace_all_memory (*buffer, memory);
  GST_BUFFER_FLAG_UNSET (*buffer, GST_BUFFER_FLAG_TAG_MEMORY);
  return GST_FLOW_OK;
}

static void
gst_clv_buffer_pool_finalize (GObject *object)
{
  GstClvBufferPool *self = GST_CLV_BUFFER_POOL (object);

  g_weak_ref_clear (&self->reporter);
  gst_clear_object (&self->context);
  G_OBJECT_CLASS (gst_clv_buffer_pool_parent_class)->finalize (object);
}

static void
gst_clv_buffer_pool_class_init (GstClvBufferPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_clv_buffer_pool_finalize;
  pool_class->set_config = gst_clv_buffer_pool_set_config;
  pool_class->start = gst_clv_buffer_pool_start;
  pool_class->alloc_buffer = gst_clv_buffer_pool_alloc_buffer;
  pool_class->acquire_buffer = gst_clv_buffer_pool_acquire_buffer;
}

static void
gst_clv_buffer_pool_init (GstClvBufferPool *self)
{
  g_weak_ref_init (&self->reporter, NULL);
}

GstBufferPool *
gst_clv_buffer_pool_new (GstClvContext *context, GstElement *reporter)
{
  GstClvBufferPool *self = g_object_new (gst_clv_buffer_pool_get_type (), NULL);

  self->context = gst_object_ref (context);
  g_weak_ref_set (&self->reporter, reporter);
  return gst_object_ref_sink (self);
}
