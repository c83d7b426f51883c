/* SPDX-License-Identifier: MIT */
#include "gstclvboxes.h"

GstClvBox *
gst_clv_buffer_get_boxes (GstBuffer *buffer, guint *count)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && count != NULL, NULL);

  GType api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  GstClvBox *boxes = g_new (GstClvBox, gst_buffer_get_n_meta (buffer, api));
  gpointer state = NULL;
  GstMeta *meta;

  for (*count = 0;
       (meta = gst_buffer_iterate_meta_filtered (buffer, &state, api));
       ++*count) {
    GstVideoRegionOfInterestMeta *roi = (GstVideoRegionOfInterestMeta *) meta;
    const GstStructure *detection =
        gst_video_region_of_interest_meta_get_param (roi, "detection");

    boxes[*count] = (GstClvBox){ roi->id,
      roi->roi_type ? g_quark_to_string (roi->roi_type) : "", 1, roi->x, roi->y,
      roi->w, roi->h };
    if (detection)
      gst_structure_get_double (
          detection, "confidence", &boxes[*count].confidence);
  }
  return boxes;
}
