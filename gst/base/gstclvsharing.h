/* SPDX-License-Identifier: MIT */
/* How elements come to share one context. */
#pragma once

#include "gst/clv/gstclv-private.h"

/* A context on the device that @selector names, or on any if it is NULL or
 * empty. @earlier is the one it had last, or NULL. Posts messages. */
GstClvContext *gst_clv_find_context (GstElement *element, const gchar *selector,
    GstClvContext *earlier, GError **error);

/* Answers @query if it asks for our type of context. */
gboolean gst_clv_answer_context_query (GstQuery *query, GstClvContext *context);
