/* SPDX-License-Identifier: MIT */
#include "gstclv-private.h"

#define REPORTED g_quark_from_static_string ("gst-clv-reported")

void
gst_clv_convert_error (GError **location)
{
  static const GstResourceError codes[] = {
    [CLV_ERROR_NO_DEVICE] = GST_RESOURCE_ERROR_NOT_FOUND,
    [CLV_ERROR_BUILD] = GST_RESOURCE_ERROR_FAILED,
    [CLV_ERROR_DRIVER] = GST_RESOURCE_ERROR_FAILED,
    [CLV_ERROR_NO_MEMORY] = GST_RESOURCE_ERROR_NO_SPACE_LEFT,
    [CLV_ERROR_SETTINGS] = GST_RESOURCE_ERROR_SETTINGS,
    [CLV_ERROR_UNFIT] = GST_RESOURCE_ERROR_SETTINGS,
    [CLV_ERROR_INTERRUPTED] = GST_RESOURCE_ERROR_FAILED,
  };
  GError *error = location ? *location : NULL;

  if (!error ||
      (error->domain != CLV_ERROR && error->domain != CLV_SHARED_ERROR))
    return;
  if (error->code == CLV_ERROR_BAD_FRAME) {
    error->domain = GST_STREAM_ERROR;
    error->code = GST_STREAM_ERROR_FORMAT;
  } else {
    error->domain = GST_RESOURCE_ERROR;
    error->code = codes[error->code];
  }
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

/* Takes @error. The debug string has what a bug report needs: the release, the
 * device and the input. */
static void
post (GstElement *element, GstMessageType type, GError *error)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autofree gchar *input = gst_caps_to_string (caps), *device = NULL;

  if (g_object_class_find_property (
          G_OBJECT_GET_CLASS (element), "device-name"))
    g_object_get (element, "device-name", &device, NULL);
  gst_clv_convert_error (&error);
  gst_element_message_full (element, type, error->domain, error->code,
      g_strdup (error->message),
      g_strdup_printf ("gst-clvision " VERSION ", device: %s, input: %s",
          device ? device : "none", input),
      __FILE__, GST_FUNCTION, __LINE__);
  g_error_free (error);
}

gboolean
gst_clv_post_warning (GstElement *element, GError *error)
{
  if (!error)
    return TRUE;
  if (g_error_matches (error, CLV_ERROR, CLV_ERROR_SETTINGS)) {
    error->domain = GST_LIBRARY_ERROR;
    error->code = GST_LIBRARY_ERROR_SETTINGS;
  }
  post (element, GST_MESSAGE_WARNING, error);
  return FALSE;
}

void
gst_clv_post_error (GstElement *element, GError *error)
{
  g_autoptr (GstObject) pipeline = get_pipeline (element);

  if (error->domain != CLV_SHARED_ERROR ||
      g_object_replace_qdata (G_OBJECT (pipeline), REPORTED, NULL,
          GINT_TO_POINTER (TRUE), NULL, NULL)) {
    post (element, GST_MESSAGE_ERROR, error);
  } else {
    GST_WARNING_OBJECT (element, "also failed: %s", error->message);
    g_error_free (error);
  }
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
