/* SPDX-License-Identifier: MIT */
/* The base of elements that look at a picture and attach a meta to it. It has
 * the pad templates. */
#pragma once

#include "gstclvbase.h"

#include "cl/luma/luma.h"

typedef struct
{
  GstClvBase parent;

  /*< private >*/
  ClvLuma *luma;
  gboolean warned_interlaced;
  /* Whether downstream reads video metas; it is asked again if @ask is set. */
  gboolean video_meta_accepted;
  gint ask;
} GstClvAnalyser;

typedef struct
{
  GstClvBaseClass parent_class;

  /* Enqueues the work for a frame. @buffer is writable, and @luma is valid for
   * this call's launches only. */
  gboolean (*analyse) (GstClvAnalyser *analyser, GstBuffer *buffer,
      const ClvPlane *luma, GError **error);
} GstClvAnalyserClass;

GType gst_clv_analyser_get_type (void);
#define GST_TYPE_CLV_ANALYSER (gst_clv_analyser_get_type ())
#define GST_CLV_ANALYSER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CLV_ANALYSER, GstClvAnalyser)
#define GST_CLV_ANALYSER_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CLV_ANALYSER, GstClvAnalyserClass)
#define GST_CLV_ANALYSER_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CLV_ANALYSER, GstClvAnalyserClass)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvAnalyser, gst_object_unref)

/* Attaches a meta of type @api in place of any earlier one, with this frame's
 * and the previous frame's PTS, and returns its list of @size bytes for this
 * frame's launches to fill. It has no memory if the queue has failed. */
ClvArray gst_clv_analyser_add_list (GstClvAnalyser *analyser, GstBuffer *buffer,
    GType api, gsize size, gsize record_size);
/* The same for a flow field of @width by @height vectors. */
ClvPlane gst_clv_analyser_add_flow (
    GstClvAnalyser *analyser, GstBuffer *buffer, gint width, gint height);
