/* SPDX-License-Identifier: MIT */
#include "gstclv-private.h"

#define REPORTED g_quark_from_static_string ("gst-clv-reported")

void
gst_clv_propagate_error (GError **dest, GError *error)
{
  static const GstResourceError codes[] = {
    [CLV_ERROR_NO_DEVICE] = GST_RESOURCE_ERROR_NOT_FOUND,
    [CLV_ERROR_BUILD] = GST_RESOURCE_ERROR_FAILED,
    [CLV_ERROR_DRIVER] = GST_RESOURCE_ERROR_FAILED,
    [CLV_ERROR_NO_MEMORY] = GST_RESOURCE_ERROR_NO_SPACE_LEFT,
    [CLV_ERROR_SETTINGS] = GST_RESOURCE_ERROR_SETTINGS,
    [CLV_ERROR_UNFIT] = GST_RESOURCE_ERROR_SETTINGS,
  };

  if (g_error_matches (error, CLV_ERROR, CLV_ERROR_BAD_FRAME)) {
    error->domain = GST_STREAM_ERROR;
    error->code = GST_STREAM_ERROR_FORMAT;
  } else if (error->domain == CLV_ERROR) {
    error->domain = GST_RESOURCE_ERROR;
    error->code = codes[error->code];
  }
  g_propagate_error (dest, error);
}

static GstObject *
get_pipeline (GstElement *element)
{
  GstObject *top = gst_object_ref (element), *parent;

  while ((parent = gst_object_get_parent (top))) {
    gst_object_unref (top);
    top = parent;
  }
  return top;
}

void
gst_clv_post_error (GstElement *element, GError *error)
{
  g_autoptr (GstObject) pipeline = get_pipeline (element);
  g_autoptr (GError) converted = NULL;

  gst_clv_propagate_error (&converted, error);

  gboolean of_device = converted->domain == GST_RESOURCE_ERROR &&
      (converted->code == GST_RESOURCE_ERROR_FAILED ||
          converted->code == GST_RESOURCE_ERROR_NO_SPACE_LEFT);

  if (of_device &&
      !g_object_replace_qdata (G_OBJECT (pipeline), REPORTED, NULL,
          GINT_TO_POINTER (TRUE), NULL, NULL)) {
    GST_WARNING_OBJECT (element, "also failed: %s", converted->message);
    return;
  }
  gst_element_message_full (element, GST_MESSAGE_ERROR, converted->domain,
      converted->code, g_strdup (converted->message), NULL, __FILE__,
      GST_FUNCTION, __LINE__);
}

void
gst_clv_report_error (GWeakRef *reporter, GError *error)
{
  g_autoptr (GstElement) element = g_weak_ref_get (reporter);

  if (element) {
    gst_clv_post_error (element, error);
  } else {
    GST_ERROR ("%s", error->message);
    g_error_free (error);
  }
}

void
gst_clv_rearm_errors (GstElement *element)
{
  g_autoptr (GstObject) pipeline = get_pipeline (element);

  g_object_set_qdata (G_OBJECT (pipeline), REPORTED, NULL);
}

void
gst_clv_rearm_errors_if_running (GstElement *element)
{
  g_autoptr (GstObject) pipeline = get_pipeline (element);

  GST_OBJECT_LOCK (pipeline);
  gboolean running = GST_STATE_TARGET (pipeline) >= GST_STATE_PAUSED;
  GST_OBJECT_UNLOCK (pipeline);

  if (running)
    gst_clv_rearm_errors (element);
}
