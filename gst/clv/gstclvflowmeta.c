/* SPDX-License-Identifier: MIT */
#include "gstclvmeta.h"

#include "cl/tvl1/field.h"

/* Where a column or row of the buffer's frame falls in the field. */
typedef struct
{
  gint first, second;
  /* Both are 0 outside the picture. */
  gfloat first_weight, second_weight;
} Tap;

/* @size is the result's frame along this axis, and @grid the field. */
static Tap
find_tap (gfloat position, gfloat scale, gfloat offset, gint size, gint grid)
{
  gdouble edge = ((gdouble) position - offset) / scale + 0.5;

  if (!(edge >= 0 && edge <= size))
    return (Tap){ 0 };

  gdouble at = CLAMP (edge * grid / size - 0.5, 0, grid - 1);
  gint first = (gint) at;

  return (
      Tap){ first, MIN (first + 1, grid - 1), 1 - (at - first), at - first };
}

static Tap
find_column (const GstClvResult *result, ClvScaling by, gfloat x)
{
  return find_tap (
      x, by.scale_x, by.offset_x, result->width, result->grid_width);
}

static Tap
find_row (const GstClvResult *result, ClvScaling by, gfloat y)
{
  return find_tap (
      y, by.scale_y, by.offset_y, result->height, result->grid_height);
}

/* One of the values that @grid has @count of for each pixel. */
static inline gfloat
interpolate_value (const GstClvResult *result, const gfloat *grid, gsize count,
    Tap column, Tap row)
{
  const gfloat *top = grid + count * row.first * result->grid_width;
  const gfloat *bottom = grid + count * row.second * result->grid_width;
  gfloat left = row.first_weight * top[count * column.first] +
      row.second_weight * bottom[count * column.first];
  gfloat right = row.first_weight * top[count * column.second] +
      row.second_weight * bottom[count * column.second];

  return column.first_weight * left + column.second_weight * right;
}

static inline void
interpolate (const GstClvResult *result, ClvScaling by, const gfloat *field,
    Tap column, Tap row, gfloat vector[2])
{
  vector[0] = by.scale_x * interpolate_value (result, field, 2, column, row);
  vector[1] =
      by.scale_y * interpolate_value (result, field + 1, 2, column, row);
}

/* The vector at (@x, @y) under a matrix that turns or bends the picture, where
 * columns and rows cannot be found apart. Both of its ends are moved. */
static void
sample_under_matrix (const GstClvMeta *meta, const ClvTransform *inverse,
    const gfloat *field, gfloat x, gfloat y, gfloat vector[2])
{
  const GstClvResult *result = &meta->result;
  ClvScaling same = CLV_SCALING_IDENTITY;
  gdouble point[2] = { x, y };

  clv_transform_apply (inverse, point);
  interpolate (result, same, field,
      find_column (result, same, (gfloat) point[0]),
      find_row (result, same, (gfloat) point[1]), vector);
  if (vector[0] == 0 && vector[1] == 0)
    return;

  point[0] += vector[0];
  point[1] += vector[1];
  clv_transform_apply (&meta->mapping.matrix, point);
  vector[0] = (gfloat) (point[0] - x);
  vector[1] = (gfloat) (point[1] - y);
}

static void
place_confidence (const GstClvMeta *meta, const ClvTransform *inverse,
    const gfloat *computed, gfloat *placed)
{
  const GstClvResult *result = &meta->result;
  ClvScaling same = CLV_SCALING_IDENTITY;

  for (gint y = 0; y < meta->height; y++) {
    for (gint x = 0; x < meta->width; x++) {
      gdouble point[2] = { x, y };

      clv_transform_apply (inverse, point);
      gfloat value = interpolate_value (result, computed, 1,
          find_column (result, same, (gfloat) point[0]),
          find_row (result, same, (gfloat) point[1]));

      /* The weights can add up to a rounding error more than 1. */
      *placed++ = MIN (value, 1);
    }
  }
}

/* Gives the field at the buffer's size, followed by any confidence. */
static GBytes *
place_field (const GstClvMeta *meta, GBytes *computed)
{
  const GstClvResult *result = &meta->result;
  ClvTransform inverse = clv_transform_invert (&meta->mapping.matrix);
  ClvScaling by = CLV_SCALING_IDENTITY;
  gboolean scaled = clv_mapping_get_scaling (&meta->mapping, &by);

  if (clv_mapping_is_identity (&meta->mapping) &&
      result->grid_width == meta->width && result->grid_height == meta->height)
    return g_bytes_ref (computed);

  const gfloat *field = g_bytes_get_data (computed, NULL);
  gboolean rated = clv_flow_has_confidence (
      g_bytes_get_size (computed), result->grid_width, result->grid_height);
  gsize size = (gsize) meta->width * meta->height *
      (CLV_FLOW_PIXEL_SIZE + (rated ? CLV_FLOW_CONFIDENCE_SIZE : 0));
  gfloat *placed = g_malloc (size), *vector = placed;
  g_autofree Tap *columns = g_new (Tap, meta->width);

  for (gint x = 0; x < meta->width; x++)
    columns[x] = find_column (result, by, x);
  for (gint y = 0; y < meta->height; y++) {
    Tap row = find_row (result, by, y);

    for (gint x = 0; x < meta->width; x++, vector += 2) {
      if (scaled)
        interpolate (result, by, field, columns[x], row, vector);
      else
        sample_under_matrix (meta, &inverse, field, x, y, vector);
    }
  }
  if (rated)
    place_confidence (meta, &inverse,
        field + (gsize) 2 * result->grid_width * result->grid_height, vector);
  return g_bytes_new_take (placed, size);
}

GType
gst_clv_flow_meta_api_get_type (void)
{
  static GstClvResultType type = { "GstClvFlowMeta", .place = place_field,
    .dense = TRUE };

  return gst_clv_result_type_register (&type);
}

GType
gst_clv_flow_meta_get_type (void)
{
  static gsize once;

  return gst_clv_meta_register_boxed (&once, GST_CLV_FLOW_META_API_TYPE);
}

GstClvFlowMeta *
gst_clv_buffer_get_flow_meta (GstBuffer *buffer)
{
  return (GstClvFlowMeta *) gst_buffer_get_meta (
      buffer, GST_CLV_FLOW_META_API_TYPE);
}

/* A reference to the vectors in the buffer's frame, or to their @confidence.
 * The data also lives as long as @meta. */
static GBytes *
read_part (GstClvFlowMeta *flow, gboolean confidence, gint *width, gint *height,
    GError **error)
{
  GstClvMeta *meta = (GstClvMeta *) flow;
  GBytes *both = gst_clv_meta_read_dense (meta, width, height, error);

  if (!both)
    return NULL;

  gsize vectors = (gsize) CLV_FLOW_PIXEL_SIZE * meta->width * meta->height;
  gsize rest = g_bytes_get_size (both) - vectors;

  if (!confidence)
    return g_bytes_new_from_bytes (both, 0, vectors);
  return rest > 0 ? g_bytes_new_from_bytes (both, vectors, rest) : NULL;
}

const gfloat *
gst_clv_flow_meta_get_field (
    GstClvFlowMeta *meta, gint *width, gint *height, GError **error)
{
  g_return_val_if_fail (meta != NULL, NULL);

  g_autoptr (GBytes) part = read_part (meta, FALSE, width, height, error);
  return part ? g_bytes_get_data (part, NULL) : NULL;
}

const gfloat *
gst_clv_flow_meta_get_confidence (
    GstClvFlowMeta *meta, gint *width, gint *height, GError **error)
{
  g_return_val_if_fail (meta != NULL, NULL);

  g_autoptr (GBytes) part = read_part (meta, TRUE, width, height, error);
  return part ? g_bytes_get_data (part, NULL) : NULL;
}

GBytes *
gst_clv_buffer_get_flow_bytes (
    GstBuffer *buffer, gint *width, gint *height, GError **error)
{
  return read_part (
      gst_clv_buffer_get_flow_meta (buffer), FALSE, width, height, error);
}

GBytes *
gst_clv_buffer_get_flow_confidence_bytes (
    GstBuffer *buffer, gint *width, gint *height, GError **error)
{
  return read_part (
      gst_clv_buffer_get_flow_meta (buffer), TRUE, width, height, error);
}

gboolean
gst_clv_flow_meta_sample (GstClvFlowMeta *meta, gfloat x, gfloat y, gfloat *dx,
    gfloat *dy, GError **error)
{
  GstClvMeta *self = (GstClvMeta *) meta;
  gfloat vector[2];
  ClvScaling by;

  g_return_val_if_fail (meta != NULL && dx != NULL && dy != NULL, FALSE);

  GBytes *field = gst_clv_meta_read_computed (self, error);

  gst_clv_convert_error (error);
  if (!field)
    return FALSE;

  if (clv_mapping_get_scaling (&self->mapping, &by)) {
    interpolate (&self->result, by, g_bytes_get_data (field, NULL),
        find_column (&self->result, by, x), find_row (&self->result, by, y),
        vector);
  } else {
    ClvTransform inverse = clv_transform_invert (&self->mapping.matrix);

    sample_under_matrix (
        self, &inverse, g_bytes_get_data (field, NULL), x, y, vector);
  }
  *dx = vector[0];
  *dy = vector[1];
  return TRUE;
}

GstMemory *
gst_clv_flow_meta_get_memory (GstClvFlowMeta *meta, gint *width, gint *height)
{
  g_return_val_if_fail (meta != NULL && width != NULL && height != NULL, NULL);

  const GstClvResult *result = &((GstClvMeta *) meta)->result;
  *width = result->grid_width;
  *height = result->grid_height;
  return result->memory;
}

void
gst_clv_flow_meta_get_times (
    GstClvFlowMeta *meta, GstClockTime *previous_pts, GstClockTime *pts)
{
  gst_clv_meta_get_times ((GstClvMeta *) meta, previous_pts, pts);
}
