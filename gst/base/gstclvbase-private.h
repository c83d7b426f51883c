/* SPDX-License-Identifier: MIT */
/* What the files of GstClvBase share. gstclvbase.c has its states, caps, events
 * and queries, and gstclvprocess.c the way of its frames. */
#pragma once

#include "gstclvbase.h"

#define GST_CAT_DEFAULT GST_CLV_DEBUG (self)

typedef struct
{
  /* Under the object lock. */
  GstClvContext *context;
  /* That of the last frame, for pointer positions on their way upstream. */
  ClvMapping mapping;
  GstClockTime latency;
  /* Atomic: the quark of the last warning about refused caps. */
  gint last_refusal;

  /* The rest is for the streaming thread. These two last from start to stop,
   * and the first changes only under the object lock. */
  GstClvStream *stream;
  gpointer algorithm;
  /* The negotiated formats, in plain terms. */
  GstVideoInfo in_info, out_info;
  gboolean failed, warned_interlaced;

  /* The last frame that was analysed, if there is history. */
  gboolean has_history;
  GstClockTime previous_pts, previous_duration;
  GstSegment previous_segment;
  /* Whether a segment event has come since. */
  gboolean new_segment;

  /* Frames that wait to be rendered, and the events between them. */
  GQueue held;
  guint n_held, delay;

  /* A bit for each variant that has failed since the start, and why the first
   * did, until that has been reported. */
  guint failed_variants;
  GError *fallback_cause;
} GstClvBasePrivate;

GstClvBasePrivate *gst_clv_base_get_private (gpointer self);

/* Takes @error, and posts it unless the last frame failed too. */
void gst_clv_base_post_error (GstClvBase *self, GError *error);
/* Makes the next frame start afresh. */
void gst_clv_base_reset (GstClvBase *self, const gchar *reason);

/* Takes up the delay that the settings give, for the present caps. Fails if the
 * job then does not fit the device. */
gboolean gst_clv_base_configure (GstClvBase *self, GError **error);
/* Stores the mapping that pointer positions go back through. */
void gst_clv_base_set_mapping (GstClvBase *self, const ClvMapping *mapping);

/* If @error is one that other kernels may not have, and some are left to try,
 * clears it and opens the algorithm anew with those. Otherwise returns FALSE,
 * and leaves in @error what is to be posted. */
gboolean gst_clv_base_fall_back (GstClvBase *self, GError **error);
/* For when a frame has gone well. Warns if that took other kernels. */
void gst_clv_base_report_fallback (GstClvBase *self);

/* GstBaseTransform's generate_output(). */
GstFlowReturn gst_clv_base_generate_output (
    GstBaseTransform *trans, GstBuffer **output);
/* If frames are held, takes @event to send it after them. */
gboolean gst_clv_base_hold_event (GstClvBase *self, GstEvent *event);
/* Pushes all frames that are held, or if @drop lets go of them. */
void gst_clv_base_release_held (GstClvBase *self, gboolean drop);
