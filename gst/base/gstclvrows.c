/* SPDX-License-Identifier: MIT */
/* One core copies about 6 GB/s, which is far less than a discrete GPU takes in
 * and works through, so a large frame is shared out in bands. */
#include "gstclvrows.h"

#include "cl/runtime/parallel.h"

#include <string.h>

/* Below this, waking a thread costs more than it saves. */
#define MIN_SHARE (256 << 10)
/* Small bands leave little to a thread that wakes late. */
#define BANDS_PER_SHARE 6

typedef struct
{
  const GstClvRows *planes;
  gint n_planes, n_bands;
} Copy;

static void
copy_rows (const GstClvRows *rows, gssize first, gssize end)
{
  gssize padding = rows->dest_stride - rows->size;

  if (padding == 0 && rows->src_stride == rows->size) {
    memcpy (rows->dest + first * rows->size, rows->src + first * rows->size,
        (end - first) * rows->size);
    return;
  }
  for (gssize y = first; y < end; y++) {
    guint8 *row = rows->dest + y * rows->dest_stride;

    memset (mempcpy (row, rows->src + y * rows->src_stride, rows->size), 0,
        padding);
  }
}

static void
copy_band (gpointer data, gint band)
{
  const Copy *copy = data;

  for (gint p = 0; p < copy->n_planes; p++) {
    const GstClvRows *rows = &copy->planes[p];

    copy_rows (rows, rows->count * band / copy->n_bands,
        rows->count * (band + 1) / copy->n_bands);
  }
}

void
gst_clv_copy_rows (const GstClvRows *planes, gint n_planes)
{
  gssize size = 0;

  for (gint p = 0; p < n_planes; p++)
    size += planes[p].size * planes[p].count;

  gint shares = (gint) MAX (size / MIN_SHARE, 1);
  Copy copy = { planes, n_planes, shares * BANDS_PER_SHARE };

  clv_parallel_for (copy.n_bands, shares, copy_band, &copy);
}
