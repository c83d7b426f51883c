/* SPDX-License-Identifier: MIT */
#include "gstcllkrequests.h"

#include "cl/frame/format.h"

#include <math.h>
#include <string.h>

/* Bounds the memory of requests whose frames never come. */
#define MAX_WAITING 1000000

typedef enum
{
  REQUEST_POINT,
  REQUEST_HINT,
  REQUEST_HOMOGRAPHY,
} RequestKind;

typedef struct
{
  RequestKind kind;
  GstClockTime pts;
  union {
    ClvLkPoint point;
    gfloat homography[9];
  };
} Request;

struct _GstClLkRequests
{
  GMutex lock;
  /* In the order that they came. */
  GArray *waiting;
  guint64 next_id;
  /* The last frame. Before the first, its size is the largest there is. */
  GstClockTime pts;
  gboolean backwards;
  gint width, height;

  /* What was last taken. */
  GArray *added, *hints;
  gfloat homography[9];
};

GstClLkRequests *
gst_cl_lk_requests_new (void)
{
  GstClLkRequests *self = g_new0 (GstClLkRequests, 1);

  g_mutex_init (&self->lock);
  self->waiting = g_array_new (FALSE, FALSE, sizeof (Request));
  self->added = g_array_new (FALSE, FALSE, sizeof (ClvLkPoint));
  self->hints = g_array_new (FALSE, FALSE, sizeof (ClvLkPoint));
  self->next_id = CLV_LK_FIRST_ADDED_ID;
  gst_cl_lk_requests_reset (self, FALSE);
  return self;
}

void
gst_cl_lk_requests_free (GstClLkRequests *self)
{
  g_array_unref (self->waiting);
  g_array_unref (self->added);
  g_array_unref (self->hints);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
gst_cl_lk_requests_reset (GstClLkRequests *self, gboolean discard)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  self->pts = GST_CLOCK_TIME_NONE;
  self->width = self->height = CLV_MAX_SIDE;
  if (discard)
    g_array_set_size (self->waiting, 0);
}

/* Keeps the first of several refusals. Returns FALSE. */
G_GNUC_PRINTF (2, 3)
static gboolean
refuse (GError **error, const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  if (!*error)
    *error = g_error_new_valist (
        GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, format, args);
  va_end (args);
  return FALSE;
}

static gboolean
check_in_time (GstClLkRequests *self, GstClockTime pts, GError **error)
{
  if (!GST_CLOCK_TIME_IS_VALID (pts) || !GST_CLOCK_TIME_IS_VALID (self->pts) ||
      (self->backwards ? pts < self->pts : pts > self->pts))
    return TRUE;
  return refuse (error,
      "Points or estimates for PTS %" GST_TIME_FORMAT " are too late: the "
      "tracker is at %" GST_TIME_FORMAT ". Give the exact PTS of a frame that "
      "has not reached it yet.",
      GST_TIME_ARGS (pts), GST_TIME_ARGS (self->pts));
}

static gboolean
check_inside (GstClLkRequests *self, gdouble x, gdouble y, GError **error)
{
  if (x >= 0 && x <= self->width - 1 && y >= 0 && y <= self->height - 1)
    return TRUE;
  return refuse (error,
      "The point (%g, %g) is not inside the frame, so it is not tracked.", x,
      y);
}

static gboolean
enqueue (GstClLkRequests *self, const Request *request, GError **error)
{
  if (!check_in_time (self, request->pts, error))
    return FALSE;
  if (self->waiting->len >= MAX_WAITING)
    return refuse (error,
        "%d points and estimates are already waiting for their frames, so no "
        "more are taken.",
        MAX_WAITING);
  g_array_append_vals (self->waiting, request, 1);
  return TRUE;
}

void
gst_cl_lk_requests_add_points (GstClLkRequests *self, GstClockTime pts,
    const gdouble *points, gsize count, guint64 *ids, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  for (gsize i = 0; i < count; i++, points += 2) {
    Request request = { REQUEST_POINT, pts,
      .point = { self->next_id, (gfloat) points[0], (gfloat) points[1] } };
    gboolean taken = check_inside (self, points[0], points[1], error) &&
        enqueue (self, &request, error);

    ids[i] = taken ? self->next_id++ : 0;
  }
}

gboolean
gst_cl_lk_requests_drop (GstClLkRequests *self, guint64 id, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  Request drop = { REQUEST_HINT, GST_CLOCK_TIME_NONE,
    .point = { id, .drop = TRUE } };

  /* A point that has not started yet ends on its own frame. */
  for (guint i = 0; id >= CLV_LK_FIRST_ADDED_ID && i < self->waiting->len;
       i++) {
    Request *request = &g_array_index (self->waiting, Request, i);

    if (request->kind == REQUEST_POINT && request->point.id == id) {
      request->point.drop = TRUE;
      return TRUE;
    }
  }
  return enqueue (self, &drop, error);
}

gboolean
gst_cl_lk_requests_set_estimate (GstClLkRequests *self, GstClockTime pts,
    guint64 id, gdouble x, gdouble y, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  Request request = { REQUEST_HINT, pts,
    .point = { id, (gfloat) x, (gfloat) y } };

  if (!isfinite (request.point.x) || !isfinite (request.point.y))
    return refuse (error,
        "The estimate (%g, %g) for track %" G_GUINT64_FORMAT
        " is not finite, so it is ignored.",
        x, y, id);
  return enqueue (self, &request, error);
}

gboolean
gst_cl_lk_requests_set_homography (GstClLkRequests *self, GstClockTime pts,
    const gdouble matrix[9], GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  Request request = { REQUEST_HOMOGRAPHY, pts };
  const gfloat *h = request.homography;
  gdouble largest = 0, determinant = 0, magnitude = 0;

  /* Its scale is free, and this one keeps it within a float's range. */
  for (gint i = 0; i < 9; i++)
    largest = fmax (largest, fabs (matrix[i]));
  for (gint i = 0; i < 9; i++)
    request.homography[i] = (gfloat) (matrix[i] / largest);
  for (gint i = 0; i < 3; i++) {
    gdouble term = h[i] *
        ((gdouble) h[3 + (i + 1) % 3] * h[6 + (i + 2) % 3] -
            (gdouble) h[3 + (i + 2) % 3] * h[6 + (i + 1) % 3]);

    determinant += term;
    magnitude += fabs (term);
  }

  /* With fused multiply-adds, terms that cancel leave a trace. */
  if (!(fabs (determinant) > 1e-12 * magnitude))
    return refuse (
        error, "The homography is singular or not finite, so it is ignored.");
  return enqueue (self, &request, error);
}

static gint
by_id (gconstpointer a, gconstpointer b)
{
  guint64 first = ((const ClvLkPoint *) a)->id;
  guint64 second = ((const ClvLkPoint *) b)->id;

  return (first > second) - (first < second);
}

/* Leaves one hint for each track: a drop if there is one, else the last. */
static void
merge_hints (GArray *hints)
{
  ClvLkPoint *points = (ClvLkPoint *) hints->data;
  guint kept = 0;

  g_array_sort (hints, by_id);
  for (guint i = 0; i < hints->len; i++) {
    if (kept == 0 || points[kept - 1].id != points[i].id)
      points[kept++] = points[i];
    else if (!points[kept - 1].drop)
      points[kept - 1] = points[i];
  }
  g_array_set_size (hints, kept);
}

static void
take_one (GstClLkRequests *self, const Request *request, ClvLkInput *input,
    GError **error)
{
  if (request->kind == REQUEST_HOMOGRAPHY) {
    input->homography =
        memcpy (self->homography, request->homography, sizeof self->homography);
  } else if (request->kind == REQUEST_HINT) {
    g_array_append_val (self->hints, request->point);
  } else {
    /* It has an id by now, so the tracker lists it as having left the frame. */
    check_inside (self, request->point.x, request->point.y, error);
    g_array_append_val (self->added, request->point);
  }
}

void
gst_cl_lk_requests_take (GstClLkRequests *self, GstClockTime pts,
    gboolean backwards, gboolean again, ClvLkInput *input, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  Request *waiting = (Request *) self->waiting->data;
  guint kept = 0;

  self->pts = pts;
  self->backwards = backwards;
  self->width = input->luma->width;
  self->height = input->luma->height;
  if (!again)
    g_array_set_size (self->added, 0);
  g_array_set_size (self->hints, 0);

  for (guint i = 0; i < self->waiting->len; i++) {
    if (!GST_CLOCK_TIME_IS_VALID (waiting[i].pts) || waiting[i].pts == pts)
      take_one (self, &waiting[i], input, error);
    else if (check_in_time (self, waiting[i].pts, error))
      waiting[kept++] = waiting[i];
  }
  g_array_set_size (self->waiting, kept);
  merge_hints (self->hints);

  input->added = (const ClvLkPoint *) self->added->data;
  input->n_added = self->added->len;
  input->hints = (const ClvLkPoint *) self->hints->data;
  input->n_hints = self->hints->len;
}
