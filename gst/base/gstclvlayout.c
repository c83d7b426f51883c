/* SPDX-License-Identifier: MIT */
#include "gstclvlayout.h"

#include "gstclvrows.h"

#define REMEDY " Fix the element or application that made it."

/* The caps give the size of the picture. A crop meta of that size says where in
 * a larger frame it is; any other is a hint for display, and left alone. */
static const GstVideoCropMeta *
find_crop (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  if (crop && crop->width == (guint) info->width &&
      crop->height == (guint) info->height)
    return crop;
  return NULL;
}

static gboolean
check_video_meta (const GstVideoMeta *meta, const GstVideoCropMeta *crop,
    const GstVideoInfo *info, GError **error)
{
  guint64 right = (guint64) info->width + (crop ? crop->x : 0);
  guint64 bottom = (guint64) info->height + (crop ? crop->y : 0);
  /* Under DMA_DRM caps the meta may have that format, which we do not know. */
  const ClvFormat *format =
      clv_format_find (gst_video_format_to_string (meta->format));

  if ((!format || meta->format == GST_VIDEO_INFO_FORMAT (info)) &&
      meta->n_planes >= GST_VIDEO_INFO_N_PLANES (info) &&
      meta->width >= right && meta->height >= bottom)
    return TRUE;

  g_set_error (error, CLV_ERROR, CLV_ERROR_BAD_FRAME,
      "The buffer's video meta (%s, %ux%u, %u planes) does not hold the "
      "picture in the caps (%s, %dx%d)." REMEDY,
      gst_video_format_to_string (meta->format), meta->width, meta->height,
      meta->n_planes, GST_VIDEO_INFO_NAME (info), info->width, info->height);
  return FALSE;
}

/* Where the crop starts in a plane, rounded down to whole samples. */
static gint64
crop_offset (const GstVideoCropMeta *crop, const ClvFormat *format, gint plane,
    gint stride)
{
  gint64 offset = 0;

  for (gint c = 0; crop && c < format->n_components; c++) {
    const ClvComponent *component = &format->components[c];

    if (component->plane == plane)
      offset = (gint64) (crop->y >> component->shift_y) * stride +
          (gint64) (crop->x >> component->shift_x) * component->step;
  }
  return offset;
}

static gboolean
locate_plane (GstClvPlaneLayout *layout, GstBuffer *buffer,
    const ClvPlane *plane, gint64 offset, gint stride)
{
  gint64 row_size = (gint64) plane->width * plane->pixel_size;
  gint64 rows = (gint64) stride * (plane->height - 1);
  gint64 start = offset + MIN (rows, 0), size = ABS (rows) + row_size;
  gsize skip;

  if (start < 0 || (plane->height > 1 && ABS ((gint64) stride) < row_size) ||
      (guint64) (start + size) > gst_buffer_get_size (buffer) ||
      !gst_buffer_find_memory (
          buffer, start, size, &layout->index, &layout->n_memories, &skip))
    return FALSE;

  layout->offset = skip + (offset - start);
  layout->stride = stride;
  layout->end = skip + size;
  return TRUE;
}

gboolean
gst_clv_layout_parse (GstClvLayout *layout, GstBuffer *buffer,
    const GstVideoInfo *info, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop = meta ? find_crop (buffer, info) : NULL;
  gsize size = gst_buffer_get_size (buffer);

  if (meta && !check_video_meta (meta, crop, info, error))
    return FALSE;

  layout->frame = gst_clv_frame_from_info (info, NULL);
  layout->cropped = crop != NULL;
  layout->is_default = meta ? size == info->size : size >= info->size;

  for (gint p = 0; p < layout->frame.format->n_planes; p++) {
    gsize start = meta ? meta->offset[p] : info->offset[p];
    gint stride = meta ? meta->stride[p] : info->stride[p];
    gint64 offset = (gint64) MIN (start, size) +
        crop_offset (crop, layout->frame.format, p, stride);

    if (start > size ||
        !locate_plane (&layout->planes[p], buffer, &layout->frame.planes[p],
            offset, stride)) {
      g_set_error (error, CLV_ERROR, CLV_ERROR_BAD_FRAME,
          "Plane %d of a %dx%d %s frame, at offset %" G_GSIZE_FORMAT
          " with stride %d, does not fit its buffer of %" G_GSIZE_FORMAT
          " bytes." REMEDY,
          p, info->width, info->height, GST_VIDEO_INFO_NAME (info), start,
          stride, size);
      return FALSE;
    }
    layout->is_default &=
        (gsize) offset == info->offset[p] && stride == info->stride[p];
  }
  return TRUE;
}

static void
unmap_planes (GstMapInfo *maps, gint n_planes)
{
  for (gint p = 0; p < n_planes; p++) {
    gst_memory_unmap (maps[p].memory, &maps[p]);
    gst_memory_unref (maps[p].memory);
  }
}

static gboolean
map_planes (const GstClvLayout *layout, GstBuffer *buffer, gint n_planes,
    GstMapInfo *maps, GError **error)
{
  for (gint p = 0; p < n_planes; p++) {
    const GstClvPlaneLayout *plane = &layout->planes[p];

    /* Not gst_buffer_map_range(), which may merge the buffer's memories. */
    GstMemory *memory = gst_buffer_get_memory_range (
        buffer, plane->index, (gint) plane->n_memories);
    if (!memory || !gst_memory_make_mapped (memory, &maps[p], GST_MAP_READ)) {
      g_set_error_literal (error, CLV_ERROR, CLV_ERROR_DRIVER,
          "The frame cannot be mapped for reading. Ask the source for "
          "unprotected frames in system memory.");
      unmap_planes (maps, p);
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
gst_clv_layout_copy (const GstClvLayout *layout, GstBuffer *buffer,
    gint n_planes, const GstVideoInfo *info, guint8 *dest, GError **error)
{
  GstMapInfo maps[CLV_MAX_PLANES];
  GstClvRows rows[CLV_MAX_PLANES] = { 0 };

  if (!map_planes (layout, buffer, n_planes, maps, error))
    return FALSE;

  for (gint p = 0; p < n_planes; p++) {
    const GstClvPlaneLayout *plane = &layout->planes[p];
    const ClvPlane *size = &layout->frame.planes[p];

    rows[p] = (GstClvRows){ maps[p].data + plane->offset, plane->stride,
      dest + info->offset[p], info->stride[p], size->width * size->pixel_size,
      size->height };
  }
  gst_clv_copy_rows (rows, n_planes);
  unmap_planes (maps, n_planes);
  return TRUE;
}

gboolean
gst_clv_layout_is_top_down (const GstClvLayout *layout)
{
  for (gint p = 0; p < layout->frame.format->n_planes; p++) {
    const ClvPlane *size = &layout->frame.planes[p];

    if (layout->planes[p].stride < size->width * size->pixel_size)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_clv_layout_write (const GstClvLayout *layout, GstBuffer *buffer,
    gint n_planes, ClvBuffer *dest, GError **error)
{
  GstMapInfo maps[CLV_MAX_PLANES];
  gboolean written = TRUE;

  if (!map_planes (layout, buffer, n_planes, maps, error))
    return FALSE;

  for (gint p = 0; p < n_planes && written; p++)
    written = clv_buffer_write_rows (dest, &layout->frame.planes[p],
        maps[p].data + layout->planes[p].offset, layout->planes[p].stride,
        error);
  unmap_planes (maps, n_planes);
  return written;
}
