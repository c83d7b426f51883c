/* SPDX-License-Identifier: MIT */
/**
 * SECTION:gstclvcontext
 * @title: GstClvContext
 * @short_description: The OpenCL context that the elements share
 *
 * The elements of a pipeline find or make one by themselves. An application
 * needs this type only to share a context between pipelines, or with kernels of
 * its own. All functions are thread safe.
 */
#include "gstclv-private.h"

G_DEFINE_TYPE (GstClvContext, gst_clv_context, GST_TYPE_OBJECT);

static void
gst_clv_context_finalize (GObject *object)
{
  clv_heap_unref (GST_CLV_CONTEXT (object)->heap);
  clv_device_unref (GST_CLV_CONTEXT (object)->device);
  G_OBJECT_CLASS (gst_clv_context_parent_class)->finalize (object);
}

static void
gst_clv_context_class_init (GstClvContextClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_clv_context_finalize;
}

static void
gst_clv_context_init (GstClvContext *context)
{
}

static GstClvContext *
open_device (cl_device_id id, cl_context handle, GError **error)
{
  g_autoptr (ClvDevice) device = clv_device_new (id, handle, error);
  ClvHeap *heap = device ? clv_heap_new (device, error) : NULL;

  if (!heap) {
    gst_clv_convert_error (error);
    return NULL;
  }

  GstClvContext *context = g_object_new (GST_TYPE_CLV_CONTEXT, NULL);
  context->device = g_steal_pointer (&device);
  context->heap = heap;
  return gst_object_ref_sink (context);
}

GstClvContext *
gst_clv_context_new (const gchar *device, GError **error)
{
  cl_device_id id = clv_discover (device, error);

  if (!id) {
    gst_clv_convert_error (error);
    return NULL;
  }
  return open_device (id, NULL, error);
}

GstClvContext *
gst_clv_context_new_wrapped (
    cl_context handle, cl_device_id device, GError **error)
{
  g_return_val_if_fail (handle != NULL && device != NULL, NULL);

  return open_device (device, handle, error);
}

const gchar *
gst_clv_context_get_device_name (GstClvContext *context)
{
  g_return_val_if_fail (GST_IS_CLV_CONTEXT (context), NULL);

  return context->device->name;
}

cl_context
gst_clv_context_get_cl_context (GstClvContext *context)
{
  g_return_val_if_fail (GST_IS_CLV_CONTEXT (context), NULL);

  return context->device->context;
}

cl_device_id
gst_clv_context_get_cl_device (GstClvContext *context)
{
  g_return_val_if_fail (GST_IS_CLV_CONTEXT (context), NULL);

  return context->device->id;
}

GstContext *
gst_clv_context_to_gst_context (GstClvContext *context)
{
  g_return_val_if_fail (GST_IS_CLV_CONTEXT (context), NULL);

  return gst_clv_context_pack (context, TRUE);
}

GstClvContext *
gst_clv_context_from_gst_context (GstContext *gst_context)
{
  GstClvContext *context = NULL;

  g_return_val_if_fail (GST_IS_CONTEXT (gst_context), NULL);

  gst_structure_get (gst_context_get_structure (gst_context), "context",
      GST_TYPE_CLV_CONTEXT, &context, NULL);
  return context;
}
