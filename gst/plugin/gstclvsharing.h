/* SPDX-License-Identifier: MIT */
/* How elements come to share one context. */
#pragma once

#include "gst/clv/gstclv-private.h"

/* A context on the device that @selector names, or on any if it is NULL or
 * empty. Posts messages, so hold no lock. */
GstClvContext *gst_clv_find_context (
    GstElement *element, const gchar *selector, GError **error);

/* Answers @query if it asks for our type of context. */
gboolean gst_clv_answer_context_query (GstQuery *query, GstClvContext *context);
