/* SPDX-License-Identifier: MIT */
#include "gstclvmeta.h"

#include <math.h>
#include <string.h>

/* A mask on its way from its grid into the buffer's frame. */
typedef struct
{
  const GstClvMeta *meta;
  const guint8 *computed;
  guint8 *placed;
  ClvMapping from_grid;
  ClvTransform to_grid;
} Placement;

/* Whether the mask is over half at a point of the grid, which gives its
 * outlines no steps. */
static gboolean
is_marked (const Placement *placement, const gdouble point[2])
{
  gint width = placement->meta->result.grid_width;
  gint height = placement->meta->result.grid_height;

  if (!(point[0] >= -0.5 && point[0] <= width - 0.5 && point[1] >= -0.5 &&
          point[1] <= height - 0.5))
    return FALSE;

  gdouble x = MAX (point[0], 0), y = MAX (point[1], 0);
  gint column = (gint) x, row = (gint) y;
  const guint8 *top = placement->computed + (gsize) row * width + column;
  const guint8 *bottom = row < height - 1 ? top + width : top;
  gint next = column < width - 1;
  gdouble left = top[0] + (y - row) * (bottom[0] - top[0]);
  gdouble right = top[next] + (y - row) * (bottom[next] - top[next]);

  return left + (x - column) * (right - left) > CLV_MASK_OVER_HALF;
}

/* Marks the frame's pixels that are near a run of the grid's. */
static void
place_run (const Placement *placement, gint row, gint start, gint end)
{
  const GstClvMeta *meta = placement->meta;
  gdouble box[4] = { start - 0.5, row - 0.5, end + 0.5, row + 1.5 };

  if (!clv_mapping_apply_box (&placement->from_grid, FALSE, box))
    return;

  gint left = (gint) CLAMP (box[0], 0, meta->width);
  gint right = (gint) ceil (CLAMP (box[2], 0, meta->width));
  gint bottom = (gint) ceil (CLAMP (box[3], 0, meta->height));

  for (gint y = (gint) CLAMP (box[1], 0, meta->height); y < bottom; y++) {
    guint8 *pixels = placement->placed + (gsize) y * meta->width;

    for (gint x = left; x < right; x++) {
      gdouble point[2] = { x, y };

      if (pixels[x])
        continue;
      clv_transform_apply (&placement->to_grid, point);
      pixels[x] = is_marked (placement, point) ? 255 : 0;
    }
  }
}

/* Its time follows the area that moves, which is mostly small. */
static GBytes *
place_mask (const GstClvMeta *meta, GBytes *computed)
{
  const GstClvResult *result = &meta->result;
  gsize size = (gsize) meta->width * meta->height;
  ClvTransform to_result = clv_transform_fit (result->grid_width,
      result->grid_height, 0, 0, result->width, result->height);
  Placement placement = { meta, g_bytes_get_data (computed, NULL),
    g_malloc0 (size),
    { clv_transform_then (&to_result, &meta->mapping.matrix) } };

  placement.to_grid = clv_transform_invert (&placement.from_grid.matrix);
  for (gint y = 0; y < result->grid_height; y++) {
    const guint8 *row = placement.computed + (gsize) y * result->grid_width;

    for (gint x = 0; x < result->grid_width; x++) {
      gint start = x;

      while (x < result->grid_width && row[x])
        x++;
      if (x > start)
        place_run (&placement, y, start, x);
    }
  }
  return g_bytes_new_take (placement.placed, size);
}

GType
gst_clv_mask_meta_api_get_type (void)
{
  static GstClvResultType type = { "GstClvMaskMeta", .place = place_mask,
    .dense = TRUE };

  return gst_clv_result_type_register (&type);
}

GType
gst_clv_mask_meta_get_type (void)
{
  static gsize once;

  return gst_clv_meta_register_boxed (&once, GST_CLV_MASK_META_API_TYPE);
}

GstClvMaskMeta *
gst_clv_buffer_get_mask_meta (GstBuffer *buffer)
{
  return (GstClvMaskMeta *) gst_buffer_get_meta (
      buffer, GST_CLV_MASK_META_API_TYPE);
}

const guint8 *
gst_clv_mask_meta_get_pixels (
    GstClvMaskMeta *meta, gint *width, gint *height, GError **error)
{
  g_return_val_if_fail (meta != NULL, NULL);

  GBytes *mask =
      gst_clv_meta_read_dense ((GstClvMeta *) meta, width, height, error);

  return mask ? g_bytes_get_data (mask, NULL) : NULL;
}

GBytes *
gst_clv_buffer_get_mask_bytes (
    GstBuffer *buffer, gint *width, gint *height, GError **error)
{
  GBytes *mask = gst_clv_meta_read_dense (
      (GstClvMeta *) gst_clv_buffer_get_mask_meta (buffer), width, height,
      error);

  return mask ? g_bytes_ref (mask) : NULL;
}

GstMemory *
gst_clv_mask_meta_get_memory (GstClvMaskMeta *meta, gint *width, gint *height)
{
  g_return_val_if_fail (meta != NULL && width != NULL && height != NULL, NULL);

  const GstClvResult *result = &((GstClvMeta *) meta)->result;

  *width = result->grid_width;
  *height = result->grid_height;
  return result->memory;
}
