/* SPDX-License-Identifier: MIT */
/* The base of elements that look at a picture, leave it untouched, and attach
 * results to it. They set GstClvBaseClass.analyse. */
#pragma once

#include "gstclvbase.h"

#define GST_TYPE_CLV_ANALYSER (gst_clv_analyser_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClvAnalyser, gst_clv_analyser, GST, CLV_ANALYSER, GstClvBase)

struct _GstClvAnalyserClass
{
  GstClvBaseClass parent_class;
};
