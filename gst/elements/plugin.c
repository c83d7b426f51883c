/* SPDX-License-Identifier: MIT */
/* Loading makes no OpenCL call, so the elements list without a driver. */
#include "gstclvelements.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  const struct
  {
    const gchar *name;
    GType type;
  } elements[] = {
    { "clresize", gst_cl_resize_get_type () },
    { "clbilateral", gst_cl_bilateral_get_type () },
    { "clfast", gst_cl_fast_get_type () },
    { "cllktracker", gst_cl_lk_tracker_get_type () },
    { "cltvl1flow", gst_cl_tvl1_flow_get_type () },
    { "cloverlay", gst_cl_overlay_get_type () },
    { "clkeypointenc", gst_cl_keypoint_enc_get_type () },
    { "clflowenc", gst_cl_flow_enc_get_type () },
  };
  gboolean ok = TRUE;

  for (guint i = 0; i < G_N_ELEMENTS (elements); i++)
    ok &= gst_element_register (
        plugin, elements[i].name, GST_RANK_NONE, elements[i].type);
  return ok;
}

#define PACKAGE "gst-clvision"

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, clvision,
    "Classic computer vision on OpenCL devices", plugin_init, VERSION,
    "MIT/X11", PACKAGE, "Unknown package origin")
