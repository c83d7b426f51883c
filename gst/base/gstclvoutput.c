/* SPDX-License-Identifier: MIT */
#include "gstclvoutput.h"

#include "gstclvanalytics.h"
#include "gstclvgeometry.h"

/* How the frame that leaves differs from the one that came. */
typedef struct
{
  const GstVideoInfo *in, *out;
  const ClvMapping *mapping;
  /* Whether the input's crop meta has been applied. */
  gboolean cropped;
} Change;

static gboolean
has_tag (const GstMeta *meta, const gchar *tag)
{
  return gst_meta_api_type_has_tag (
      meta->info->api, g_quark_from_static_string (tag));
}

/* Metas that describe or pin the input's memory do not go with a new one. */
static gboolean
stays_behind (const GstMeta *meta, const Change *change)
{
  GType api = meta->info->api;

  return !meta->info->transform_func ||
      has_tag (meta, GST_META_TAG_MEMORY_STR) ||
      api == GST_PARENT_BUFFER_META_API_TYPE ||
      (change->cropped && api == GST_VIDEO_CROP_META_API_TYPE) ||
      (change->in->finfo != change->out->finfo &&
          has_tag (meta, GST_META_TAG_VIDEO_COLORSPACE_STR));
}

/* For the metas whose boxes cannot reach left of the frame or above it. */
static void
move_box (guint *x, guint *y, guint *width, guint *height, const Change *change)
{
  GstVideoRectangle box = { (gint) *x, (gint) *y, (gint) *width,
    (gint) *height };

  gst_clv_geometry_move_box (&box, change->mapping);
  *x = MAX (box.x, 0);
  *y = MAX (box.y, 0);
  *width = MAX (box.x + box.w, 0) - *x;
  *height = MAX (box.y + box.h, 0) - *y;
}

/* Copies @meta, and returns the copy if there is one. */
static gpointer
copy_meta (GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  GstMetaTransformCopy whole = { FALSE, 0, -1 };
  GstMeta *candidate, *newest = NULL;
  gpointer state = NULL;

  if (!meta->info->transform_func (
          output, meta, input, _gst_meta_transform_copy, &whole))
    return NULL;

  while ((candidate = gst_buffer_iterate_meta_filtered (
              output, &state, meta->info->api))) {
    if (!newest || gst_meta_compare_seqnum (candidate, newest) > 0)
      newest = candidate;
  }
  return newest;
}

/* Whether the whole input becomes the whole output, the right way up. */
static gboolean
is_plain_scale (const Change *change)
{
  ClvTransform whole = clv_transform_fit (change->in->width, change->in->height,
      0, 0, change->out->width, change->out->height);
  gboolean same = !change->mapping->func;

  for (gint i = 0; i < 9; i++)
    same &= whole.m[i] == change->mapping->matrix.m[i];
  return same;
}

/* GStreamer can only tell a meta of a plain scale. We move the metas that we
 * know through any other mapping ourselves, and leave the others behind. */
static void
move_meta (
    GstBuffer *output, GstMeta *meta, GstBuffer *input, const Change *change)
{
  GType api = meta->info->api;

  if (gst_clv_result_type_find (api)) {
    gst_clv_meta_add_moved (output, (GstClvMeta *) meta, change->mapping,
        change->out->width, change->out->height);
  } else if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    GstVideoRegionOfInterestMeta *roi = copy_meta (output, meta, input);

    move_box (&roi->x, &roi->y, &roi->w, &roi->h, change);
  } else if (api == GST_VIDEO_CROP_META_API_TYPE) {
    GstVideoCropMeta *crop = copy_meta (output, meta, input);

    move_box (&crop->x, &crop->y, &crop->width, &crop->height, change);
  } else if (is_plain_scale (change)) {
    GstVideoMetaTransform scale = { (GstVideoInfo *) change->in,
      (GstVideoInfo *) change->out };

    meta->info->transform_func (output, meta, input,
        gst_video_meta_transform_scale_get_quark (), &scale);
  } else if (gst_clv_analytics_is_meta (meta)) {
    GstMeta *copy = copy_meta (output, meta, input);

    if (copy && !gst_clv_analytics_move (copy, change->mapping))
      gst_buffer_remove_meta (output, copy);
  }
}

/* Takes @memory. */
static GstBuffer *
replace_picture (GstBuffer *input, GstMemory *memory, const Change *change)
{
  gboolean moves = change->out->width != change->in->width ||
      change->out->height != change->in->height ||
      !clv_mapping_is_identity (change->mapping);
  GstBuffer *output = gst_buffer_new ();
  gpointer state = NULL;
  GstMeta *meta;

  gst_buffer_copy_into (
      output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);

  while ((meta = gst_buffer_iterate_meta (input, &state))) {
    if (stays_behind (meta, change))
      continue;
    if (moves &&
        (has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR) ||
            gst_clv_analytics_is_meta (meta)))
      move_meta (output, meta, input, change);
    else
      copy_meta (output, meta, input);
  }
  /* This comes last, because our metas refuse to be copied to a buffer that is
   * too small for their frame. */
  gst_buffer_append_memory (output, memory);
  return output;
}

GstBuffer *
gst_clv_output_new (const GstClvFrame *frame, GstMemory *picture,
    const GstClvInput *input, gboolean add_resize_meta)
{
  Change change = { frame->in_info, frame->out_info, &frame->mapping,
    input->layout.cropped };
  GstBuffer *output = replace_picture (frame->buffer, picture, &change);

  if (add_resize_meta && !gst_clv_buffer_get_resize_meta (output)) {
    GstClvResult source = { NULL, change.in->width, change.in->height };
    GstClvMeta *meta =
        gst_clv_meta_add (output, GST_CLV_RESIZE_META_API_TYPE, &source);

    meta->mapping = clv_mapping_copy (change.mapping);
    meta->width = change.out->width;
    meta->height = change.out->height;
    gst_clv_trace_meta_add (output);
  }
  return output;
}

/* A buffer that is not writable is passed on as a proxy: a new buffer that
 * shares its memory, and holds it as a parent so that its pool cannot reuse it.
 *
 * Some GStreamer versions free a buffer's metas before its memory. The parent
 * would then reach its pool while the proxy still shares the memory, and a pool
 * throws such a buffer away: a camera would lose one on every frame. Only a
 * pool is told before a buffer is freed, so proxies come from this one, which
 * takes the memory out first. It stores no buffers. */
G_DECLARE_FINAL_TYPE (
    GstClvProxyPool, gst_clv_proxy_pool, GST, CLV_PROXY_POOL, GstBufferPool)

struct _GstClvProxyPool
{
  GstBufferPool parent;
};

G_DEFINE_TYPE (GstClvProxyPool, gst_clv_proxy_pool, GST_TYPE_BUFFER_POOL);

static GstFlowReturn
proxy_acquire (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  *buffer = gst_buffer_new ();
  return GST_FLOW_OK;
}

static void
proxy_release (GstBufferPool *pool, GstBuffer *buffer)
{
  gst_buffer_remove_all_memory (buffer);
  gst_buffer_unref (buffer);
}

static void
gst_clv_proxy_pool_class_init (GstClvProxyPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  pool_class->acquire_buffer = proxy_acquire;
  pool_class->reset_buffer = NULL;
  pool_class->release_buffer = proxy_release;
}

static void
gst_clv_proxy_pool_init (GstClvProxyPool *self)
{
  GST_OBJECT_FLAG_SET (self, GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

GstBuffer *
gst_clv_output_pass_on (GstBuffer *buffer, GstClvInput *input)
{
  static GstBufferPool *proxies;
  GstBuffer *output = NULL;

  if (!input->copy && gst_buffer_is_writable (buffer))
    return buffer;
  if (g_once_init_enter (&proxies))
    g_once_init_leave (&proxies,
        gst_object_ref_sink (
            g_object_new (gst_clv_proxy_pool_get_type (), NULL)));

  if (input->copy) {
    output = replace_picture (buffer, g_steal_pointer (&input->copy),
        &(Change){ input->info, input->info, &CLV_MAPPING_IDENTITY,
            input->layout.cropped });
  } else {
    gst_buffer_pool_acquire_buffer (proxies, &output, NULL);
    gst_buffer_copy_into (output, buffer, GST_BUFFER_COPY_ALL, 0, -1);
    gst_buffer_add_parent_buffer_meta (output, buffer);
  }
  gst_buffer_unref (buffer);
  return output;
}
