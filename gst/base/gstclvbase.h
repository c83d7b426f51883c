/* SPDX-License-Identifier: MIT */
/* What all elements that run kernels share: the device, the context, the queue,
 * and the only places where errors are posted. Elements derive from
 * GstClvFilter or GstClvAnalyser. */
#pragma once

#include "gstclvinput.h"

#include <gst/base/gstbasetransform.h>

typedef struct
{
  GstBaseTransform parent;

  /* For the streaming thread, from open() to close(). */
  GstClvStream *stream;
  /* The negotiated formats, in plain terms. */
  GstVideoInfo in_info, out_info;

  /*< private >*/
  /* Under the object lock. */
  gchar *device;
  GstClvContext *context;
  /* For the streaming thread. */
  gchar *input_path;
  GstClockTime previous_pts;
  gboolean failed;
} GstClvBase;

/* All of these run on the streaming thread, or while there is none. */
typedef struct
{
  GstBaseTransformClass parent_class;

  /* Required: the element's own, named after it. */
  GstDebugCategory *debug;

  /* Makes the algorithm on @queue, and frees it. */
  void (*open) (GstClvBase *base, ClvQueue *queue);
  void (*close) (GstClvBase *base);
  /* Optional. Forgets earlier frames: after a flush, at a new stream, and when
   * the size or the format changes. */
  void (*reset) (GstClvBase *base);
  /* Optional. What the algorithm will need beyond the frames, for in_info and
   * out_info. A job that does not fit is refused at negotiation. */
  ClvFootprint (*footprint) (GstClvBase *base);
} GstClvBaseClass;

GType gst_clv_base_get_type (void);
#define GST_TYPE_CLV_BASE (gst_clv_base_get_type ())
#define GST_CLV_BASE(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CLV_BASE, GstClvBase)
#define GST_CLV_BASE_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CLV_BASE, GstClvBaseClass)
#define GST_CLV_BASE_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CLV_BASE, GstClvBaseClass)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvBase, gst_object_unref)

/* Lets this frame's launches read the result in @buffer's meta of type @api,
 * and returns the meta for its transform and sizes. Without such a meta, or if
 * the queue has failed, returns NULL and leaves @result without memory. */
const GstClvMeta *gst_clv_base_read_result (
    GstClvBase *base, GstBuffer *buffer, GType api, ClvArray *result);

/* The rest is for the two direct subclasses. */

/* Starts a frame by finding its layout. On FALSE, go on to end it. */
gboolean gst_clv_base_begin_frame (
    GstClvBase *base, GstBuffer *buffer, GstClvInput *input);
/* Submits it, or posts the queue's error or else @error, which it takes. */
GstFlowReturn gst_clv_base_end_frame (
    GstClvBase *base, GstClvInput *input, GError *error);

gboolean gst_clv_base_is_interlaced (const GstClvBase *base, GstBuffer *buffer);

/* Answers an allocation query with our pool and the video meta, asking for
 * enough buffers that @held_downstream of them can be away. */
gboolean gst_clv_base_offer_pool (
    GstClvBase *base, GstQuery *query, guint held_downstream);
