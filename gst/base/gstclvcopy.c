/* SPDX-License-Identifier: MIT */
#include "gstclvcopy.h"

#include <math.h>

static gboolean
has_tag (const GstMeta *meta, const gchar *tag)
{
  return gst_meta_api_type_has_tag (
      meta->info->api, g_quark_from_static_string (tag));
}

static gboolean
is_ours (GType api)
{
  return api == GST_CLV_KEYPOINTS_META_API_TYPE ||
      api == GST_CLV_TRACKS_META_API_TYPE ||
      api == GST_CLV_FLOW_META_API_TYPE || api == GST_CLV_RESIZE_META_API_TYPE;
}

static gboolean
stays_behind (const GstMeta *meta, const GstClvChange *change, gboolean cropped)
{
  GType api = meta->info->api;

  return !meta->info->transform_func ||
      has_tag (meta, GST_META_TAG_MEMORY_STR) ||
      api == GST_PARENT_BUFFER_META_API_TYPE ||
      (cropped && api == GST_VIDEO_CROP_META_API_TYPE) ||
      (change->in_info->finfo != change->out_info->finfo &&
          has_tag (meta, GST_META_TAG_VIDEO_COLORSPACE_STR));
}

/* Moves both ends of a span from a side of @from pixels to @size pixels that
 * begin at @origin, each to the nearest pixel edge. */
static void
move_span (guint *start, guint *length, gint from, gint origin, gint size)
{
  gdouble scale = (gdouble) size / from;
  gdouble first = round (*start * scale);

  *length = (guint) (round (((gdouble) *start + *length) * scale) - first);
  *start = (guint) first + origin;
}

static void
move_box (
    guint *x, guint *y, guint *width, guint *height, const GstClvChange *change)
{
  const GstVideoRectangle *picture = &change->picture;

  move_span (x, width, change->in_info->width, picture->x, picture->w);
  move_span (y, height, change->in_info->height, picture->y, picture->h);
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

/* GStreamer's scale transform knows nothing of borders, so the metas that we
 * know are moved here, and others survive only where there are none. */
static void
move_meta (GstBuffer *output, GstMeta *meta, GstBuffer *input,
    const GstClvChange *change)
{
  const GstVideoInfo *out = change->out_info;
  GType api = meta->info->api;

  if (is_ours (api)) {
    gst_clv_meta_move (copy_meta (output, meta, input), &change->picture,
        out->width, out->height);
  } else if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    GstVideoRegionOfInterestMeta *roi = copy_meta (output, meta, input);

    move_box (&roi->x, &roi->y, &roi->w, &roi->h, change);
  } else if (api == GST_VIDEO_CROP_META_API_TYPE) {
    GstVideoCropMeta *crop = copy_meta (output, meta, input);

    move_box (&crop->x, &crop->y, &crop->width, &crop->height, change);
  } else if (change->picture.w == out->width &&
      change->picture.h == out->height) {
    GstVideoMetaTransform scale = { change->in_info, change->out_info };

    meta->info->transform_func (output, meta, input,
        gst_video_meta_transform_scale_get_quark (), &scale);
  }
}

GstBuffer *
gst_clv_buffer_new_from (GstBuffer *input, GstMemory *memory,
    const GstClvChange *change, gboolean cropped)
{
  const GstVideoInfo *in = change->in_info, *out = change->out_info;
  gboolean moves = out->width != in->width || out->height != in->height ||
      change->picture.w != in->width || change->picture.h != in->height;
  GstBuffer *output = gst_buffer_new ();
  gpointer state = NULL;
  GstMeta *meta;

  gst_buffer_copy_into (
      output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);

  while ((meta = gst_buffer_iterate_meta (input, &state))) {
    if (stays_behind (meta, change, cropped))
      continue;
    if (moves && has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR))
      move_meta (output, meta, input, change);
    else
      copy_meta (output, meta, input);
  }
  /* Last, or our metas would take a smaller frame for an encoded one. */
  gst_buffer_append_memory (output, memory);
  return output;
}

/* Some GStreamer versions free a buffer's metas before its memory. The parent
 * then reaches its pool while the memory is still shared, and is thrown away:
 * a camera would lose a buffer on every frame. A pool is told when a buffer
 * dies, so this one, which keeps nothing, lets go of the memory first. */
G_DECLARE_FINAL_TYPE (
    GstClvShellPool, gst_clv_shell_pool, GST, CLV_SHELL_POOL, GstBufferPool)

struct _GstClvShellPool
{
  GstBufferPool parent;
};

G_DEFINE_TYPE (GstClvShellPool, gst_clv_shell_pool, GST_TYPE_BUFFER_POOL);

static GstFlowReturn
shell_acquire (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  *buffer = gst_buffer_new ();
  return GST_FLOW_OK;
}

static void
shell_release (GstBufferPool *pool, GstBuffer *buffer)
{
  gst_buffer_remove_all_memory (buffer);
  gst_buffer_unref (buffer);
}

static void
gst_clv_shell_pool_class_init (GstClvShellPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  pool_class->acquire_buffer = shell_acquire;
  pool_class->reset_buffer = NULL;
  pool_class->release_buffer = shell_release;
}

static void
gst_clv_shell_pool_init (GstClvShellPool *self)
{
  GST_OBJECT_FLAG_SET (self, GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

GstBuffer *
gst_clv_buffer_copy_shallow (GstBuffer *input)
{
  static GstBufferPool *shells;
  GstBuffer *output = NULL;

  if (g_once_init_enter (&shells))
    g_once_init_leave (&shells,
        gst_object_ref_sink (
            g_object_new (gst_clv_shell_pool_get_type (), NULL)));

  gst_buffer_pool_acquire_buffer (shells, &output, NULL);
  gst_buffer_copy_into (output, input, GST_BUFFER_COPY_ALL, 0, -1);
  gst_buffer_add_parent_buffer_meta (output, input);
  return output;
}
