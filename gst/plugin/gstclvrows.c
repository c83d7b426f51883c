/* SPDX-License-Identifier: MIT */
/* One core copies about 6 GB/s, which is far less than a discrete GPU takes in
 * and works through, so a large frame is shared out in bands. */
#include "gstclvrows.h"

#include <string.h>

#define MAX_BANDS 4
/* Below this, waking a thread costs more than it saves. */
#define MIN_BAND_SIZE (512 << 10)

typedef struct
{
  const GstClvRows *planes;
  gint n_planes, n_bands;
  /* The next band to copy. */
  gint next;
  GAsyncQueue *finished;
} Copy;

static void
copy_band (const GstClvRows *rows, gssize first, gssize end)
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
copy_bands (Copy *copy)
{
  gint band;

  while ((band = g_atomic_int_add (&copy->next, 1)) < copy->n_bands) {
    for (gint p = 0; p < copy->n_planes; p++) {
      const GstClvRows *rows = &copy->planes[p];

      copy_band (rows, rows->count * band / copy->n_bands,
          rows->count * (band + 1) / copy->n_bands);
    }
  }
}

static void
help (gpointer data, gpointer unused)
{
  Copy *copy = data;
  g_autoptr (GAsyncQueue) finished = g_async_queue_ref (copy->finished);

  copy_bands (copy);
  g_async_queue_push (finished, copy);
}

void
gst_clv_copy_rows (const GstClvRows *planes, gint n_planes)
{
  static GThreadPool *helpers;
  static gint cores;
  gssize size = 0;

  if (g_once_init_enter (&helpers)) {
    cores = (gint) g_get_num_processors ();
    g_once_init_leave (
        &helpers, g_thread_pool_new (help, NULL, cores, FALSE, NULL));
  }
  for (gint p = 0; p < n_planes; p++)
    size += planes[p].size * planes[p].count;

  gssize worthwhile = MIN (size / MIN_BAND_SIZE, cores);
  g_autoptr (GAsyncQueue) finished = g_async_queue_new ();
  Copy copy = { planes, n_planes, CLAMP (worthwhile, 1, MAX_BANDS), 0,
    finished };

  for (gint i = 1; i < copy.n_bands; i++)
    g_thread_pool_push (helpers, &copy, NULL);
  copy_bands (&copy);
  for (gint i = 1; i < copy.n_bands; i++)
    g_async_queue_pop (finished);
}
