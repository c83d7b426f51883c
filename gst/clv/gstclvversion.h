/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/clv-prelude.h>

G_BEGIN_DECLS

/**
 * gst_clv_get_version:
 *
 * Does not block.
 *
 * Returns: the release of the library as a static string, such as "1.1.0"
 */
GST_CLV_API
const gchar *gst_clv_get_version (void);

G_END_DECLS
