/* SPDX-License-Identifier: MIT */
/* Copies pixels on the host. */
#pragma once

#include <glib.h>

typedef struct
{
  const guint8 *src;
  gssize src_stride;
  guint8 *dest;
  gssize dest_stride;
  /* Bytes in a row, and rows. */
  gssize size, count;
} GstClvRows;

/* Zeroes the padding of the copy. Returns when all is done. */
void gst_clv_copy_rows (const GstClvRows *planes, gint n_planes);
