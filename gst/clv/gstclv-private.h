/* SPDX-License-Identifier: MIT */
/* What the library shares with the plugin, which is built and shipped with it.
 * Not installed. */
#pragma once

#include "clv.h"

#include "cl/runtime/buffer.h"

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

/* Moves *@error, if there is one and it is from the OpenCL layer, into a domain
 * of GStreamer's. Public functions do so before they return. */
void gst_clv_convert_error (GError **error);

/* Posts @error, which it takes, on @element's bus. A pipeline hears only of the
 * first CLV_SHARED_ERROR, since such a failure spreads to all that wait for it.
 */
void gst_clv_post_error (GstElement *element, GError *error);
/* Posts @error, which it takes and which may be NULL, as a warning. Returns
 * whether there was none. */
gboolean gst_clv_post_warning (GstElement *element, GError *error);
/* Posts an error for the element behind @reporter, if it is still there. */
void gst_clv_report_error (GWeakRef *reporter, GError *error);
/* Lets @element's pipeline hear of a failure of the device again. */
void gst_clv_rearm_errors (GstElement *element);
/* The same, unless the pipeline is stopping: elements further upstream can then
 * still come upon the failure that it has heard of. */
void gst_clv_rearm_errors_if_running (GstElement *element);
