/* SPDX-License-Identifier: MIT */
/* What the library shares with the plugin, which is built and shipped with it.
 * Not installed. */
#pragma once

#include "clv.h"

#include "cl/runtime/buffer.h"
#include "cl/fast/keypoint.h"
#include "cl/frame/scaling.h"
#include "cl/lk/track.h"
#include "cl/tvl1/field.h"

struct _GstClvContext
{
  GstObject parent;
  ClvDevice *device;
  ClvHeap *heap;
  /* Made for an element that named a device other than the default, and so only
   * for those that name it too. */
  gboolean on_request;
};

/* One that is not @persistent is let go on the way to NULL. */
static inline GstContext *
gst_clv_context_pack (GstClvContext *context, gboolean persistent)
{
  GstContext *packed = gst_context_new (GST_CLV_CONTEXT_TYPE, persistent);

  gst_structure_set (gst_context_writable_structure (packed), "context",
      GST_TYPE_CLV_CONTEXT, context, NULL);
  return packed;
}

typedef struct
{
  GstMemory memory;
  GstClvContext *context;
  /* The topmost parent's, if this memory is a share. */
  ClvBuffer *buffer;
  /* The element that posts the error when a map fails, which a map cannot. */
  GWeakRef reporter;
} GstClvMemory;

/* What an element worked out from one frame. It never changes. */
typedef struct
{
  /* In a layout of results.h. The resize meta has none. */
  GstMemory *memory;
  /* The frame that it came from, and the one before. */
  gint width, height;
  GstClockTime pts, previous_pts;
  /* The size of a flow field. */
  gint grid_width, grid_height;
} GstClvResult;

/* All our metas are this. */
typedef struct
{
  GstMeta meta;
  GstClvResult result;
  /* From the result's frame into the buffer's, which has this size. */
  ClvScaling transform;
  gint width, height;

  GMutex lock;
  /* The result as mapped, and as moved into the buffer's frame. */
  GBytes *mapped, *placed;
} GstClvMeta;

/* Each of our meta API types has its GstMetaInfo under this key. */
#define GST_CLV_META_INFO_QUARK g_quark_from_static_string ("gst-clv-meta-info")

/* The meta takes its own reference to the result's memory. */
static inline GstClvMeta *
gst_clv_meta_add (GstBuffer *buffer, GType api, GstClvResult *result)
{
  return (GstClvMeta *) gst_buffer_add_meta (
      buffer, g_type_get_qdata (api, GST_CLV_META_INFO_QUARK), result);
}

/* Moves a meta that nobody has read yet into a frame of @width by @height, in
 * which all of the present frame fills @picture. */
static inline void
gst_clv_meta_move (
    GstClvMeta *meta, const GstVideoRectangle *picture, gint width, gint height)
{
  ClvScaling *to = &meta->transform;
  gdouble scale_x = (gdouble) picture->w / meta->width;
  gdouble scale_y = (gdouble) picture->h / meta->height;

  /* It is the pixels' edges that scale, half a pixel from their centres. */
  to->offset_x = (to->offset_x + 0.5) * scale_x - 0.5 + picture->x;
  to->offset_y = (to->offset_y + 0.5) * scale_y - 0.5 + picture->y;
  to->scale_x *= scale_x;
  to->scale_y *= scale_y;
  meta->width = width;
  meta->height = height;
}

/* Converts an error of the OpenCL layer to a domain of GStreamer's, and hands
 * it on as g_propagate_error() does. */
void gst_clv_propagate_error (GError **dest, GError *error);

/* Posts @error, which it takes, on @element's bus. A failure of the device
 * spreads to all that wait for it, so a pipeline hears only of the first. */
void gst_clv_post_error (GstElement *element, GError *error);
/* The same for the element behind @reporter, if it is still there. */
void gst_clv_report_error (GWeakRef *reporter, GError *error);
/* Lets @element's pipeline hear of a failure of the device again. */
void gst_clv_rearm_errors (GstElement *element);
/* The same, unless the pipeline is stopping: elements further upstream can then
 * still come upon the failure that it has heard of. */
void gst_clv_rearm_errors_if_running (GstElement *element);
