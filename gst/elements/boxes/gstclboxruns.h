/* SPDX-License-Identifier: MIT */
/* The runs of a detector that an application has given clboxtracker, waiting to
 * be matched with a frame. Thread safe. */
#pragma once

#include "gst/base/gstclvregions.h"

typedef struct _GstClBoxRuns GstClBoxRuns;

GstClBoxRuns *gst_cl_box_runs_new (void);
void gst_cl_box_runs_free (GstClBoxRuns *self);

/* Forgets the frames, and if there were any, also the runs that wait. */
void gst_cl_box_runs_reset (GstClBoxRuns *self);

/* Takes @regions, which were found in the frame with @pts, or in the next one
 * if that is GST_CLOCK_TIME_NONE. */
gboolean gst_cl_box_runs_add (
    GstClBoxRuns *self, GstClockTime pts, GArray *regions, GError **error);

/* Notes a new frame. PTS goes down from frame to frame if @backwards. */
void gst_cl_box_runs_advance (
    GstClBoxRuns *self, GstClockTime pts, gboolean backwards, gint history);

/* The regions of the next run that is due, or NULL, and how many frames ago
 * they were found. @error tells of runs that came too late. */
GArray *gst_cl_box_runs_pop (GstClBoxRuns *self, gint *age, GError **error);
