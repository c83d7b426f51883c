/* SPDX-License-Identifier: MIT */
/* The base of elements that make a new picture, which stays on the device until
 * somebody maps it. They set GstClvBaseClass.render. */
#pragma once

#include "gstclvbase.h"

#define GST_TYPE_CLV_FILTER (gst_clv_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClvFilter, gst_clv_filter, GST, CLV_FILTER, GstClvBase)

struct _GstClvFilterClass
{
  GstClvBaseClass parent_class;

  /* Optional, for an element whose output differs from its input. As those of
   * GstBaseTransform, but all caps are plain and there is no filter. */
  GstCaps *(*transform_caps) (
      GstClvFilter *filter, GstPadDirection direction, GstCaps *caps);
  GstCaps *(*fixate_caps) (GstClvFilter *filter, GstPadDirection direction,
      GstCaps *caps, GstCaps *othercaps);
};

/* A filter takes the 8-bit formats, unless it gives other plain @caps here. */
void gst_clv_filter_class_set_caps (GstClvFilterClass *klass, GstCaps *caps);
