/* SPDX-License-Identifier: MIT */
/* What GstClvBase does when its kernels fail to build, or need more than the
 * device has: it tries the other variants. */
#include "gstclvbase-private.h"

/* The first asks least of a device. */
static const ClvVariant preferences[] = { CLV_VARIANT_MALI, CLV_VARIANT_GPU,
  CLV_VARIANT_CPU };

static void
switch_variant (GstClvBase *self, ClvVariant variant)
{
  GstClvBaseClass *klass = GST_CLV_BASE_GET_CLASS (self);
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);

  GST_INFO_OBJECT (self, "trying the %s kernels", clv_variant_name (variant));
  klass->close (priv->algorithm);
  gst_clv_stream_set_variant (priv->stream, variant);
  priv->algorithm = klass->open (priv->stream->queue);
  gst_clv_base_reset (self, "other kernels");
}

gboolean
gst_clv_base_fall_back (GstClvBase *self, GError **error)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);
  const ClvQueue *queue = priv->stream->queue;

  if (!g_error_matches (*error, CLV_ERROR, CLV_ERROR_UNFIT) &&
      !g_error_matches (*error, CLV_ERROR, CLV_ERROR_BUILD))
    return FALSE;

  priv->failed_variants |= 1u << queue->variant;
  if (!priv->fallback_cause) {
    priv->fallback_cause = g_error_copy (*error);
    g_prefix_error (&priv->fallback_cause, "The %s kernels failed. ",
        clv_variant_name (queue->variant));
  }
  g_clear_error (error);

  for (guint i = 0; i < G_N_ELEMENTS (preferences); i++) {
    if (!(priv->failed_variants & 1u << preferences[i]) &&
        clv_device_fits_variant (queue->device, preferences[i])) {
      switch_variant (self, preferences[i]);
      return TRUE;
    }
  }

  g_propagate_prefixed_error (error, g_steal_pointer (&priv->fallback_cause),
      "No variant of the kernels runs on this device. Update the OpenCL "
      "driver, or choose another device. ");
  return FALSE;
}

void
gst_clv_base_report_fallback (GstClvBase *self)
{
  GstClvBasePrivate *priv = gst_clv_base_get_private (self);

  g_prefix_error (&priv->fallback_cause,
      "Falling back to the %s kernels, which may be slower. ",
      clv_variant_name (priv->stream->queue->variant));
  gst_clv_post_warning (
      GST_ELEMENT (self), g_steal_pointer (&priv->fallback_cause));
}
