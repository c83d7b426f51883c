/* SPDX-License-Identifier: MIT */
#include "gstclvmeta.h"

#include <string.h>

static gboolean
meta_init (GstMeta *base, gpointer params, GstBuffer *buffer)
{
  GstClvMeta *meta = (GstClvMeta *) base;
  const GstClvResult *result = params;

  g_return_val_if_fail (result != NULL, FALSE);

  meta->result = *result;
  if (result->memory)
    gst_memory_ref (result->memory);
  meta->transform = CLV_SCALING_IDENTITY;
  meta->width = result->width;
  meta->height = result->height;
  meta->mapped = meta->placed = NULL;
  g_mutex_init (&meta->lock);
  return TRUE;
}

static void
meta_free (GstMeta *base, GstBuffer *buffer)
{
  GstClvMeta *meta = (GstClvMeta *) base;

  g_clear_pointer (&meta->placed, g_bytes_unref);
  g_clear_pointer (&meta->mapped, g_bytes_unref);
  g_clear_pointer (&meta->result.memory, gst_memory_unref);
  g_mutex_clear (&meta->lock);
}

/* Video encoders copy our metas to their packets, where a few kilobytes in a
 * queue would each pin a flow field. No raw frame has under a byte a pixel. */
static gboolean
is_packet (GstBuffer *buffer, const GstClvMeta *meta)
{
  gsize size = gst_buffer_get_size (buffer);

  return size > 0 && size < (gsize) meta->width * meta->height;
}

static gboolean
meta_transform (GstBuffer *dest, GstMeta *base, GstBuffer *buffer, GQuark type,
    gpointer data)
{
  GstClvMeta *meta = (GstClvMeta *) base;
  gboolean scale = GST_VIDEO_META_TRANSFORM_IS_SCALE (type);

  if (!scale && (!GST_META_TRANSFORM_IS_COPY (type) || is_packet (dest, meta)))
    return FALSE;
  /* GStreamer 1.18's videoscale copies a meta after it has scaled it. */
  if (!scale && gst_buffer_get_meta (dest, base->info->api))
    return TRUE;

  GstClvMeta *copy =
      (GstClvMeta *) gst_buffer_add_meta (dest, base->info, &meta->result);
  if (!copy)
    return FALSE;

  copy->transform = meta->transform;
  copy->width = meta->width;
  copy->height = meta->height;
  if (scale) {
    const GstVideoInfo *out = ((GstVideoMetaTransform *) data)->out_info;
    GstVideoRectangle whole = { 0, 0, out->width, out->height };

    gst_clv_meta_move (copy, &whole, out->width, out->height);
  }
  return TRUE;
}

GType
gst_clv_meta_register (gsize *once, const gchar *name)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR,
    GST_META_TAG_VIDEO_SIZE_STR, GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };

  if (g_once_init_enter (once)) {
    g_autofree gchar *api_name = g_strconcat (name, "API", NULL);
    GType api = gst_meta_api_type_register (api_name, tags);

    g_type_set_qdata (api, GST_CLV_META_INFO_QUARK,
        (gpointer) gst_meta_register (api, name, sizeof (GstClvMeta), meta_init,
            meta_free, meta_transform));
    g_once_init_leave (once, api);
  }
  return *once;
}

static void
unmap_result (gpointer memory)
{
  clv_buffer_unmap (((GstClvMemory *) memory)->buffer);
  gst_memory_unref (memory);
}

/* Maps nest, so copies of a meta that are read together share one download. */
static GBytes *
map_result (const GstClvMeta *meta, GError **error)
{
  GstMemory *memory = meta->result.memory;
  ClvBuffer *buffer = ((GstClvMemory *) memory)->buffer;
  GError *cause = NULL;
  gpointer data = clv_buffer_map (buffer, FALSE, &cause);

  if (!data) {
    gst_clv_propagate_error (error, cause);
    return NULL;
  }
  return g_bytes_new_with_free_func (
      data, buffer->mapped_size, unmap_result, gst_memory_ref (memory));
}

GBytes *
gst_clv_meta_read (GstClvMeta *meta, GstClvPlaceFunc place, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&meta->lock);

  if (!meta->mapped)
    meta->mapped = map_result (meta, error);
  if (!meta->mapped || !place)
    return meta->mapped;

  if (!meta->placed)
    meta->placed = place (meta, meta->mapped);
  return meta->placed;
}

gboolean
gst_clv_meta_has_moved (const GstClvMeta *meta)
{
  const ClvScaling *to = &meta->transform;

  return to->scale_x != 1 || to->scale_y != 1 || to->offset_x != 0 ||
      to->offset_y != 0 || meta->width != meta->result.width ||
      meta->height != meta->result.height;
}

GBytes *
gst_clv_meta_place_list (const GstClvMeta *meta, GBytes *mapped,
    gsize record_size, gsize points_offset, guint n_points)
{
  const ClvListHeader *header = g_bytes_get_data (mapped, NULL);
  const ClvScaling *to = &meta->transform;
  gsize size = header->count * record_size;
  GBytes *records = g_bytes_new_from_bytes (mapped, sizeof *header, size);

  if (!gst_clv_meta_has_moved (meta))
    return records;

  guint8 *copy = g_bytes_unref_to_data (records, &size);
  for (gsize at = 0; at < size; at += record_size) {
    gfloat *point = (gfloat *) (copy + at + points_offset);

    for (guint i = 0; i < n_points; i++, point += 2) {
      point[0] = point[0] * to->scale_x + to->offset_x;
      point[1] = point[1] * to->scale_y + to->offset_y;
    }
  }
  return g_bytes_new_take (copy, size);
}

gconstpointer
gst_clv_peek_records (GBytes *bytes, gsize record_size, guint *count)
{
  static const guint64 nothing;

  *count = bytes ? g_bytes_get_size (bytes) / record_size : 0;
  if (*count > 0)
    return g_bytes_get_data (bytes, NULL);
  return bytes ? &nothing : NULL;
}

gpointer
gst_clv_copy_records (GBytes *bytes, gsize record_size, guint *count)
{
  gconstpointer records = gst_clv_peek_records (bytes, record_size, count);
  gsize size = *count * record_size;

  return size > 0 ? memcpy (g_malloc (size), records, size) : NULL;
}

GBytes *
gst_clv_meta_ref_records (
    GstClvMeta *meta, GstClvPlaceFunc place, GError **error)
{
  if (!meta)
    return g_bytes_new_static ("", 0);

  GBytes *records = gst_clv_meta_read (meta, place, error);
  return records ? g_bytes_ref (records) : NULL;
}

void
gst_clv_meta_get_times (
    const GstClvMeta *meta, GstClockTime *previous_pts, GstClockTime *pts)
{
  g_return_if_fail (meta != NULL);

  if (previous_pts)
    *previous_pts = meta->result.previous_pts;
  if (pts)
    *pts = meta->result.pts;
}
