/* SPDX-License-Identifier: MIT */
/* The result is a GstClvCameraMotion, and then the ids of its inliers. */
#include "gstclvjson.h"

#include "cl/camera/camera.h"

#include <math.h>
#include <string.h>

G_STATIC_ASSERT ((int) GST_CLV_CAMERA_CUT == (int) CLV_CAMERA_CUT);

/* The points along each side of the grid that a moved motion is fitted to. */
#define GRID 5

/* The homography that is nearest to @matrix as seen through the meta's mapping.
 * It is exact if that mapping is a matrix too. */
static ClvTransform
move_matrix (const GstClvMeta *meta, const ClvTransform *matrix)
{
  ClvExtent extent = clv_extent (meta->width, meta->height);
  ClvMotionModel model = CLV_MOTION_HOMOGRAPHY;
  ClvMotion motion = { { 0 } };
  ClvMatch matches[GRID * GRID];
  int n = 0;

  for (int i = 0; i < GRID * GRID; i++) {
    int column = i % GRID, row = i / GRID;
    ClvPoint from = { (column + 0.5) * meta->width / GRID,
      (row + 0.5) * meta->height / GRID };
    double to[2] = { from.x, from.y };

    clv_mapping_apply (&meta->mapping, TRUE, to);
    clv_transform_apply (matrix, to);
    clv_mapping_apply (&meta->mapping, FALSE, to);
    if (isfinite (to[0] + to[1]))
      matches[n++] = (ClvMatch){ clv_extent_from_pixels (&extent, from),
        clv_extent_from_pixels (&extent, (ClvPoint){ to[0], to[1] }), 1 };
  }
  clv_motion_fit (matches, n, extent.corner, 10, &model, &motion);
  return clv_motion_to_pixels (&motion, &extent, &extent);
}

static GBytes *
place (const GstClvMeta *meta, GBytes *computed)
{
  gsize size;
  const GstClvCameraMotion *motion = g_bytes_get_data (computed, &size);
  ClvTransform matrix;

  if (motion->status != GST_CLV_CAMERA_OK ||
      clv_mapping_is_identity (&meta->mapping))
    return g_bytes_ref (computed);

  GstClvCameraMotion *moved = memcpy (g_malloc (size), motion, size);

  memcpy (matrix.m, motion->matrix, sizeof matrix.m);
  matrix = move_matrix (meta, &matrix);
  memcpy (moved->matrix, matrix.m, sizeof matrix.m);
  return g_bytes_new_take (moved, size);
}

static void
write_json (GString *json, GBytes *placed)
{
  static const gchar *const statuses[] = { "ok", "unknown", "cut" };
  const GstClvCameraMotion *motion = g_bytes_get_data (placed, NULL);

  for (int i = 0; i < 9; i++) {
    g_string_append (json, i == 0 ? "{\"matrix\":[" : ",");
    gst_clv_json_add_number (json, motion->matrix[i], 9);
  }
  g_string_append_printf (json, "],\"inliers\":%u,\"status\":\"%s\"}",
      motion->inliers, statuses[motion->status]);
}

GType
gst_clv_camera_meta_api_get_type (void)
{
  static GstClvResultType type = { "GstClvCameraMeta", .place = place,
    .json_key = "camera", .write_json = write_json };

  return gst_clv_result_type_register (&type);
}

GType
gst_clv_camera_meta_get_type (void)
{
  static gsize once;

  return gst_clv_meta_register_boxed (&once, GST_CLV_CAMERA_META_API_TYPE);
}

GstClvCameraMeta *
gst_clv_buffer_get_camera_meta (GstBuffer *buffer)
{
  return (GstClvCameraMeta *) gst_buffer_get_meta (
      buffer, GST_CLV_CAMERA_META_API_TYPE);
}

const GstClvCameraMotion *
gst_clv_camera_meta_get_motion (GstClvCameraMeta *meta)
{
  g_return_val_if_fail (meta != NULL, NULL);

  return g_bytes_get_data (gst_clv_meta_read ((GstClvMeta *) meta, NULL), NULL);
}

const guint64 *
gst_clv_camera_meta_get_inliers (GstClvCameraMeta *meta, guint *count)
{
  g_return_val_if_fail (meta != NULL && count != NULL, NULL);

  const GstClvCameraMotion *motion = gst_clv_camera_meta_get_motion (meta);

  *count = motion->inliers;
  return (const guint64 *) (motion + 1);
}

void
gst_clv_camera_meta_get_times (
    GstClvCameraMeta *meta, GstClockTime *previous_pts, GstClockTime *pts)
{
  gst_clv_meta_get_times ((GstClvMeta *) meta, previous_pts, pts);
}

void
gst_clv_buffer_get_camera_motion (GstBuffer *buffer, GstClvCameraMotion *motion)
{
  static const GstClvCameraMotion unknown = { { 1, 0, 0, 0, 1, 0, 0, 0, 1 }, 0,
    GST_CLV_CAMERA_UNKNOWN };
  GstClvCameraMeta *meta = gst_clv_buffer_get_camera_meta (buffer);

  g_return_if_fail (motion != NULL);

  *motion = meta ? *gst_clv_camera_meta_get_motion (meta) : unknown;
}

guint64 *
gst_clv_buffer_get_camera_inliers (GstBuffer *buffer, guint *count)
{
  GstClvCameraMeta *meta = gst_clv_buffer_get_camera_meta (buffer);

  g_return_val_if_fail (count != NULL, NULL);

  *count = 0;

  const guint64 *ids =
      meta ? gst_clv_camera_meta_get_inliers (meta, count) : NULL;

  return ids && *count > 0
      ? memcpy (g_new (guint64, *count), ids, *count * sizeof *ids)
      : NULL;
}
