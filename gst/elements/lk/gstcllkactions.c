/* SPDX-License-Identifier: MIT */
#include "gstcllkactions.h"

#include "gst/clv/gstclv-private.h"

#include <string.h>

/* A copy, since the bytes need not be aligned. */
static gdouble *
copy_doubles (GBytes *bytes, gsize *size)
{
  *size = bytes ? g_bytes_get_size (bytes) : 0;
  return *size
      ? memcpy (g_malloc (*size), g_bytes_get_data (bytes, NULL), *size)
      : NULL;
}

static guint64
add_point (GstElement *self, GstClockTime pts, gdouble x, gdouble y)
{
  GError *refusal = NULL;
  guint64 id;

  gst_cl_lk_requests_add_points (gst_cl_lk_tracker_get_requests (self), pts,
      (gdouble[]){ x, y }, 1, &id, &refusal);
  gst_clv_post_warning (self, refusal);
  return id;
}

static GBytes *
add_points (GstElement *self, GstClockTime pts, GBytes *bytes)
{
  gsize size;
  g_autofree gdouble *points = copy_doubles (bytes, &size);
  gsize count = size / (2 * sizeof (gdouble));
  GError *refusal = NULL;

  if (size % (2 * sizeof (gdouble)) != 0) {
    gst_clv_post_warning (self,
        g_error_new (CLV_ERROR, CLV_ERROR_SETTINGS,
            "add-points takes pairs of doubles, not %" G_GSIZE_FORMAT " bytes.",
            size));
    count = 0;
  }

  guint64 *ids = g_new (guint64, count);

  gst_cl_lk_requests_add_points (
      gst_cl_lk_tracker_get_requests (self), pts, points, count, ids, &refusal);
  gst_clv_post_warning (self, refusal);
  return g_bytes_new_take (ids, count * sizeof *ids);
}

static void
drop_track (GstElement *self, guint64 id)
{
  GError *refusal = NULL;

  gst_cl_lk_requests_drop (gst_cl_lk_tracker_get_requests (self), id, &refusal);
  gst_clv_post_warning (self, refusal);
}

static gboolean
set_estimate (
    GstElement *self, GstClockTime pts, guint64 id, gdouble x, gdouble y)
{
  GError *refusal = NULL;

  gst_cl_lk_requests_set_estimate (
      gst_cl_lk_tracker_get_requests (self), pts, id, x, y, &refusal);
  return gst_clv_post_warning (self, refusal);
}

static gboolean
set_homography (GstElement *self, GstClockTime pts, GBytes *bytes)
{
  gsize size;
  g_autofree gdouble *matrix = copy_doubles (bytes, &size);
  GError *refusal = NULL;

  if (size != 9 * sizeof (gdouble)) {
    gst_clv_post_warning (self,
        g_error_new (CLV_ERROR, CLV_ERROR_SETTINGS,
            "set-homography takes 9 doubles, not %" G_GSIZE_FORMAT " bytes.",
            size));
    return FALSE;
  }
  gst_cl_lk_requests_set_homography (
      gst_cl_lk_tracker_get_requests (self), pts, matrix, &refusal);
  return gst_clv_post_warning (self, refusal);
}

#define ADD_ACTION(type, name, handler, ...) \
  g_signal_new_class_handler (name, type, G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, \
      G_CALLBACK (handler), NULL, NULL, NULL, __VA_ARGS__)

void
gst_cl_lk_actions_install (GType type)
{
  /**
   * GstClLkTracker::add-point:
   * @pts: the frame's PTS, or %GST_CLOCK_TIME_NONE for the next frame
   * @x: the point's column in that frame
   * @y: its row
   *
   * Starts a track at a point.
   *
   * Returns: its id, or 0 if it is refused
   */
  ADD_ACTION (type, "add-point", add_point, G_TYPE_UINT64, 3, G_TYPE_UINT64,
      G_TYPE_DOUBLE, G_TYPE_DOUBLE);
  /**
   * GstClLkTracker::add-points:
   * @pts: the frame's PTS, or %GST_CLOCK_TIME_NONE for the next frame
   * @points: (x, y) pairs of doubles
   *
   * Starts a track at each point. They all reach the same frame.
   *
   * Returns: a #guint64 id for each pair
   */
  ADD_ACTION (type, "add-points", add_points, G_TYPE_BYTES, 2, G_TYPE_UINT64,
      G_TYPE_BYTES);
  /**
   * GstClLkTracker::drop-track:
   * @id: the track's id
   *
   * Ends a track on the next frame.
   */
  ADD_ACTION (type, "drop-track", drop_track, G_TYPE_NONE, 1, G_TYPE_UINT64);
  /**
   * GstClLkTracker::set-estimate:
   * @pts: the frame's PTS, or %GST_CLOCK_TIME_NONE for the next frame
   * @id: the track's id
   * @x: the column at which the track is expected
   * @y: the row
   *
   * Says where the search for one track starts in a frame.
   *
   * Returns: %FALSE if it is refused
   */
  ADD_ACTION (type, "set-estimate", set_estimate, G_TYPE_BOOLEAN, 4,
      G_TYPE_UINT64, G_TYPE_UINT64, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
  /**
   * GstClLkTracker::set-homography:
   * @pts: the frame's PTS, or %GST_CLOCK_TIME_NONE for the next frame
   * @matrix: 9 doubles, row by row, that take the previous frame to that one
   *
   * Says where the searches start for all tracks that have no estimate.
   *
   * Returns: %FALSE if it is refused
   */
  ADD_ACTION (type, "set-homography", set_homography, G_TYPE_BOOLEAN, 2,
      G_TYPE_UINT64, G_TYPE_BYTES);
}
