/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/clv-prelude.h>

G_BEGIN_DECLS

/**
 * GST_CLV_CONTEXT_TYPE:
 *
 * The type of the #GstContext that carries a #GstClvContext.
 */
#define GST_CLV_CONTEXT_TYPE "gst.clv.context"

#define GST_TYPE_CLV_CONTEXT (gst_clv_context_get_type ())

/**
 * GstClvContext:
 *
 * An OpenCL context and the device in it that the elements run on. A pipeline
 * makes its own unless the application sets one.
 */
GST_CLV_API
G_DECLARE_FINAL_TYPE (
    GstClvContext, gst_clv_context, GST, CLV_CONTEXT, GstObject)

/**
 * gst_clv_context_new:
 * @device: (nullable): `gpu`, `cpu`, an index or part of a name; %NULL for
 *   `GST_CLV_DEVICE`, else the first GPU, else any device
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * Blocks while the driver starts, which can take a second.
 *
 * Returns: (transfer full): a new context, or %NULL on error
 */
GST_CLV_API
GstClvContext *gst_clv_context_new (const gchar *device, GError **error);

/**
 * gst_clv_context_get_device_name:
 * @context: a #GstClvContext
 *
 * Does not block.
 *
 * Returns: the name that the driver gives the device, which belongs to @context
 */
GST_CLV_API
const gchar *gst_clv_context_get_device_name (GstClvContext *context);

/**
 * gst_clv_context_to_gst_context:
 * @context: a #GstClvContext
 *
 * Does not block. The result takes its own reference to @context.
 *
 * Packs @context for gst_element_set_context(). Elements take it up when they
 * go from READY to PAUSED.
 *
 * Returns: (transfer full): a persistent #GstContext
 */
GST_CLV_API
GstContext *gst_clv_context_to_gst_context (GstClvContext *context);

/**
 * gst_clv_context_from_gst_context:
 * @gst_context: a #GstContext, as from gst_element_get_context()
 *
 * Does not block.
 *
 * Returns: (transfer full) (nullable): the context in it, if there is one
 */
GST_CLV_API
GstClvContext *gst_clv_context_from_gst_context (GstContext *gst_context);

/**
 * gst_clv_context_new_wrapped: (skip)
 * @handle: (not nullable): the application's `cl_context`, which is retained
 * @device: (not nullable): the `cl_device_id` in it to run on
 * @error: return location for a #GST_RESOURCE_ERROR
 *
 * Does not wait for the device. The caller keeps its own reference to @handle.
 *
 * Returns: (transfer full): a new context, or %NULL on error
 */
GST_CLV_API
GstClvContext *gst_clv_context_new_wrapped (
    struct _cl_context *handle, struct _cl_device_id *device, GError **error);

/**
 * gst_clv_context_get_cl_context: (skip)
 * @context: a #GstClvContext
 *
 * Does not block.
 *
 * Returns: (transfer none) (not nullable): the `cl_context`, which lasts as
 * long as @context
 */
GST_CLV_API
struct _cl_context *gst_clv_context_get_cl_context (GstClvContext *context);

/**
 * gst_clv_context_get_cl_device: (skip)
 * @context: a #GstClvContext
 *
 * Does not block.
 *
 * Returns: (transfer none) (not nullable): the `cl_device_id`
 */
GST_CLV_API
struct _cl_device_id *gst_clv_context_get_cl_device (GstClvContext *context);

G_END_DECLS
