/* SPDX-License-Identifier: MIT */
/* What an application has asked of cllktracker, waiting for its frame. Thread
 * safe. A PTS of GST_CLOCK_TIME_NONE means the next frame. */
#pragma once

#include "cl/lk/lk.h"

#include <gst/gst.h>

typedef struct _GstClLkRequests GstClLkRequests;

GstClLkRequests *gst_cl_lk_requests_new (void);
void gst_cl_lk_requests_free (GstClLkRequests *self);

/* Forgets the last frame, so that nothing is late, and with @discard also all
 * that is waiting. */
void gst_cl_lk_requests_reset (GstClLkRequests *self, gboolean discard);

/* Fills @ids for @count (x, y) pairs. A refused point gets 0, and the first
 * such sets @error. */
void gst_cl_lk_requests_add_points (GstClLkRequests *self, GstClockTime pts,
    const gdouble *points, gsize count, guint64 *ids, GError **error);
gboolean gst_cl_lk_requests_drop (
    GstClLkRequests *self, guint64 id, GError **error);
gboolean gst_cl_lk_requests_set_estimate (GstClLkRequests *self,
    GstClockTime pts, guint64 id, gdouble x, gdouble y, GError **error);
gboolean gst_cl_lk_requests_set_homography (GstClLkRequests *self,
    GstClockTime pts, const gdouble matrix[9], GError **error);

/* Moves what is due into @input, whose luma is set, until the next call. @error
 * tells of requests that turn out to be impossible; the others stand. PTS goes
 * down from frame to frame if @backwards. If the frame is the last one
 * @again, the points that it added stay. */
void gst_cl_lk_requests_take (GstClLkRequests *self, GstClockTime pts,
    gboolean backwards, gboolean again, ClvLkInput *input, GError **error);
