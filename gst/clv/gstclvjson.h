/* SPDX-License-Identifier: MIT */
/* Writes results as JSON, the same in every locale. Not installed. */
#pragma once

#include "gstclvmeta.h"

/* Appends ,"@key":@time in nanoseconds, or null if it is not valid. */
void gst_clv_json_add_time (GString *json, const gchar *key, GstClockTime time);

/* Appends @value to @digits significant digits, or null if it is not finite. */
void gst_clv_json_add_number (GString *json, gdouble value, gint digits);

/* Appends the regions of interest of @buffer as "boxes", if it has any. */
void gst_clv_json_add_boxes (GString *json, GstBuffer *buffer);

/* Appends the result in @meta, under the key of its type. It waits for the
 * device. */
gboolean gst_clv_json_add_result (
    GString *json, GstClvMeta *meta, GError **error);
