/* SPDX-License-Identifier: MIT */
/* Loading makes no OpenCL call, so the elements list without a driver. */
#include <gst/gst.h>

/* Registers the element whose type @prefix_get_type() gives. */
#define REGISTER(name, prefix) \
  extern GType prefix##_get_type (void); \
  ok &= gst_element_register (plugin, name, GST_RANK_NONE, prefix##_get_type ())

static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean ok = TRUE;

  REGISTER ("clresize", gst_cl_resize);
  REGISTER ("clwarp", gst_cl_warp);
  REGISTER ("clbilateral", gst_cl_bilateral);
  REGISTER ("clstabilize", gst_cl_stabilize);
  REGISTER ("clfast", gst_cl_fast);
  REGISTER ("cllktracker", gst_cl_lk_tracker);
  REGISTER ("clcameramotion", gst_cl_camera_motion);
  REGISTER ("cltvl1flow", gst_cl_tvl1_flow);
  REGISTER ("clmotiondetect", gst_cl_motion_detect);
  REGISTER ("clboxtracker", gst_cl_box_tracker);
  REGISTER ("cloverlay", gst_cl_overlay);
  REGISTER ("clkeypointenc", gst_cl_keypoint_enc);
  REGISTER ("clflowenc", gst_cl_flow_enc);
  REGISTER ("clmaskenc", gst_cl_mask_enc);
  return ok;
}

#define PACKAGE "gst-clvision"

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, clvision,
    "Classic computer vision on OpenCL devices", plugin_init, VERSION,
    "MIT/X11", PACKAGE_NAME, PACKAGE_ORIGIN)
