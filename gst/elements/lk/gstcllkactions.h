/* SPDX-License-Identifier: MIT */
/* The action signals of cllktracker. */
#pragma once

#include "gstcllkrequests.h"

void gst_cl_lk_actions_install (GType type);

/* Provided by the element. */
GstClLkRequests *gst_cl_lk_tracker_get_requests (GstElement *tracker);
