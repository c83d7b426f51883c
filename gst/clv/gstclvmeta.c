/* SPDX-License-Identifier: MIT */
#include "gstclvmeta.h"

#include <string.h>

/* Each of our meta API types has its GstClvResultType under this key. */
#define TYPE_QUARK g_quark_from_static_string ("gst-clv-result-type")

static gboolean
meta_init (GstMeta *base, gpointer params, GstBuffer *buffer)
{
  GstClvMeta *meta = (GstClvMeta *) base;
  const GstClvResult *result = params;

  g_return_val_if_fail (result != NULL, FALSE);

  *meta = (GstClvMeta){ *base, gst_clv_result_type_find (base->info->api),
    *result, CLV_MAPPING_IDENTITY, result->width, result->height };
  if (result->memory)
    gst_memory_ref (result->memory);
  if (result->bytes)
    meta->computed = g_bytes_ref (result->bytes);
  g_mutex_init (&meta->lock);
  return TRUE;
}

static void
meta_free (GstMeta *base, GstBuffer *buffer)
{
  GstClvMeta *meta = (GstClvMeta *) base;

  g_clear_pointer (&meta->placed, g_bytes_unref);
  g_clear_pointer (&meta->computed, g_bytes_unref);
  g_clear_pointer (&meta->result.memory, gst_memory_unref);
  clv_mapping_clear (&meta->mapping);
  g_mutex_clear (&meta->lock);
}

GstClvMeta *
gst_clv_meta_add (GstBuffer *buffer, GType api, const GstClvResult *result)
{
  return (GstClvMeta *) gst_buffer_add_meta (
      buffer, gst_clv_result_type_find (api)->info, (gpointer) result);
}

void
gst_clv_meta_add_moved (GstBuffer *buffer, const GstClvMeta *meta,
    const ClvMapping *mapping, gint width, gint height)
{
  if (mapping->func && meta->type->dense)
    return;

  GstClvMeta *copy = gst_clv_meta_add (buffer, meta->type->api, &meta->result);

  copy->mapping = clv_mapping_copy (&meta->mapping);
  clv_mapping_append (&copy->mapping, mapping);
  copy->width = width;
  copy->height = height;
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
  const GstClvMeta *meta = (GstClvMeta *) base;

  if (GST_VIDEO_META_TRANSFORM_IS_SCALE (type)) {
    const GstVideoInfo *out = ((GstVideoMetaTransform *) data)->out_info;
    ClvMapping scale = { clv_transform_fit (
        meta->width, meta->height, 0, 0, out->width, out->height) };

    gst_clv_meta_add_moved (dest, meta, &scale, out->width, out->height);
    return TRUE;
  }
  if (!GST_META_TRANSFORM_IS_COPY (type) || is_packet (dest, meta))
    return FALSE;

  /* GStreamer 1.18's videoscale copies a meta after it has scaled it. */
  if (!gst_buffer_get_meta (dest, base->info->api))
    gst_clv_meta_add_moved (
        dest, meta, &CLV_MAPPING_IDENTITY, meta->width, meta->height);
  return TRUE;
}

GType
gst_clv_result_type_register (GstClvResultType *type)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR,
    GST_META_TAG_VIDEO_SIZE_STR, GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };

  if (g_once_init_enter (&type->api)) {
    g_autofree gchar *api_name = g_strconcat (type->name, "API", NULL);
    GType api = gst_meta_api_type_register (api_name, tags);

    type->info = gst_meta_register (api, type->name, sizeof (GstClvMeta),
        meta_init, meta_free, meta_transform);
    g_type_set_qdata (api, TYPE_QUARK, type);
    g_once_init_leave (&type->api, api);
  }
  return type->api;
}

const GstClvResultType *
gst_clv_result_type_find (GType api)
{
  return g_type_get_qdata (api, TYPE_QUARK);
}

/* A copy that belongs to no buffer. */
static gpointer
boxed_copy (gpointer boxed)
{
  GstClvMeta *meta = boxed, *copy = g_new0 (GstClvMeta, 1);

  copy->meta = meta->meta;
  meta_init (&copy->meta, &meta->result, NULL);
  copy->mapping = clv_mapping_copy (&meta->mapping);
  copy->width = meta->width;
  copy->height = meta->height;
  return copy;
}

static void
boxed_free (gpointer boxed)
{
  meta_free (boxed, NULL);
  g_free (boxed);
}

/* GStreamer has taken the meta's own name for a pointer type. The introspection
 * scanner is told that GstBoxedClv stands for GstClv. */
GType
gst_clv_meta_register_boxed (gsize *once, GType api)
{
  if (g_once_init_enter (once)) {
    g_autofree gchar *name = g_strconcat ("GstBoxed",
        gst_clv_result_type_find (api)->name + strlen ("Gst"), NULL);

    g_once_init_leave (
        once, g_boxed_type_register_static (name, boxed_copy, boxed_free));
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
GBytes *
gst_clv_meta_read_computed (GstClvMeta *meta, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&meta->lock);

  if (meta->computed)
    return meta->computed;

  GstMemory *memory = meta->result.memory;
  ClvBuffer *buffer = ((GstClvMemory *) memory)->buffer;
  gpointer data = clv_buffer_map (buffer, FALSE, error);

  if (data)
    meta->computed = g_bytes_new_with_free_func (
        data, buffer->mapped_size, unmap_result, gst_memory_ref (memory));
  return meta->computed;
}

/* A scaling is applied in single precision, as kernels apply it. */
static void
move_points (const ClvMapping *mapping, guint8 *first, guint count, gsize step)
{
  ClvScaling by;
  gboolean scaled = clv_mapping_get_scaling (mapping, &by);

  for (gsize i = 0; i < count; i++) {
    gfloat *point = (gfloat *) (first + i * step);
    gdouble moved[2] = { point[0], point[1] };

    if (!scaled)
      clv_mapping_apply (mapping, FALSE, moved);
    point[0] = scaled ? point[0] * by.scale_x + by.offset_x : (gfloat) moved[0];
    point[1] = scaled ? point[1] * by.scale_y + by.offset_y : (gfloat) moved[1];
  }
}

static GBytes *
place_list (const GstClvMeta *meta, GBytes *computed)
{
  const ClvListHeader *header = g_bytes_get_data (computed, NULL);
  const GstClvResultType *type = meta->type;
  gsize size = header->count * type->record_size;
  GBytes *records = g_bytes_new_from_bytes (computed, sizeof *header, size);

  if (size == 0 || clv_mapping_is_identity (&meta->mapping))
    return records;

  guint8 *copy = g_bytes_unref_to_data (records, &size);
  for (const GstClvField *field = type->fields; field->name; field++) {
    if (field->kind == GST_CLV_FIELD_X)
      move_points (&meta->mapping, copy + field->offset, header->count,
          type->record_size);
  }
  return g_bytes_new_take (copy, size);
}

GBytes *
gst_clv_meta_read (GstClvMeta *meta, GError **error)
{
  GBytes *computed = gst_clv_meta_read_computed (meta, error);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&meta->lock);

  if (computed && !meta->placed)
    meta->placed =
        (meta->type->place ? meta->type->place : place_list) (meta, computed);
  return meta->placed;
}

GBytes *
gst_clv_meta_read_dense (
    GstClvMeta *meta, gint *width, gint *height, GError **error)
{
  GBytes *bytes = meta ? gst_clv_meta_read (meta, error) : NULL;

  if (width)
    *width = meta ? meta->width : 0;
  if (height)
    *height = meta ? meta->height : 0;
  gst_clv_convert_error (error);
  return bytes;
}

gconstpointer
gst_clv_meta_read_records (GstClvMeta *meta, guint *count, GError **error)
{
  static const guint64 nothing;

  g_return_val_if_fail (meta != NULL && count != NULL, NULL);

  GBytes *bytes = gst_clv_meta_read (meta, error);

  gst_clv_convert_error (error);
  *count = bytes ? g_bytes_get_size (bytes) / meta->type->record_size : 0;
  if (*count > 0)
    return g_bytes_get_data (bytes, NULL);
  return bytes ? &nothing : NULL;
}

GBytes *
gst_clv_buffer_ref_records (GstBuffer *buffer, GType api, GError **error)
{
  GstClvMeta *meta = (GstClvMeta *) gst_buffer_get_meta (buffer, api);

  if (!meta)
    return g_bytes_new_static ("", 0);

  GBytes *records = gst_clv_meta_read (meta, error);

  gst_clv_convert_error (error);
  return records ? g_bytes_ref (records) : NULL;
}

gpointer
gst_clv_buffer_copy_records (
    GstBuffer *buffer, GType api, guint *count, GError **error)
{
  g_autoptr (GBytes) bytes = gst_clv_buffer_ref_records (buffer, api, error);
  gsize size = bytes ? g_bytes_get_size (bytes) : 0;

  *count = size / gst_clv_result_type_find (api)->record_size;
  return size ? memcpy (g_malloc (size), g_bytes_get_data (bytes, NULL), size)
              : NULL;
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

GstClvTraceMeta *
gst_clv_trace_meta_get (GstBuffer *buffer)
{
  const GstMetaInfo *info = gst_meta_get_info (GST_CLV_TRACE_META_NAME);

  return info ? (GstClvTraceMeta *) gst_buffer_get_meta (buffer, info->api)
              : NULL;
}

void
gst_clv_trace_meta_add (GstBuffer *buffer)
{
  GstClvTraceMeta *earlier = gst_clv_trace_meta_get (buffer);

  if (earlier)
    earlier->lost = TRUE;
  else
    gst_buffer_add_meta (
        buffer, gst_meta_get_info (GST_CLV_TRACE_META_NAME), NULL);
}
