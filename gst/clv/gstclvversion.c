/* SPDX-License-Identifier: MIT */
#include "gstclvversion.h"

const gchar *
gst_clv_get_version (void)
{
  return VERSION;
}
