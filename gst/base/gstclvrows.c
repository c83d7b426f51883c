/* SPDX-License-Identifier: MIT */
/* One core copies about 6 GB/s, which is far less than a discrete GPU takes in
 * and works through, so a large frame is shared out in bands. */
#include "gstclvrows.h"

#include <string.h>

#define MAX_THREADS 8
/* Below this, waking a thread costs more than it saves. */
#define MIN_SHARE (256 << 10)
/* Small bands leave little to a thread that wakes late. */
#define BANDS_PER_THREAD 8
#define MAX_YIELDS 500

/* Reference counted: a helper may wake when all is done, and find no band. */
typedef struct
{
  const GstClvRows *planes;
  gint n_planes, n_bands;
  /* How many bands have been begun, and finished. */
  gint begun, finished;
  GMutex lock;
  GCond all_finished;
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

  while ((band = g_atomic_int_add (&copy->begun, 1)) < copy->n_bands) {
    for (gint p = 0; p < copy->n_planes; p++) {
      const GstClvRows *rows = &copy->planes[p];

      copy_band (rows, rows->count * band / copy->n_bands,
          rows->count * (band + 1) / copy->n_bands);
    }
    if (g_atomic_int_add (&copy->finished, 1) + 1 == copy->n_bands) {
      g_mutex_lock (&copy->lock);
      g_cond_signal (&copy->all_finished);
      g_mutex_unlock (&copy->lock);
    }
  }
}

static void
copy_clear (gpointer data)
{
  Copy *copy = data;

  g_mutex_clear (&copy->lock);
  g_cond_clear (&copy->all_finished);
}

static void
help (gpointer copy, gpointer unused)
{
  copy_bands (copy);
  g_atomic_rc_box_release_full (copy, copy_clear);
}

/* The bands that helpers are still copying normally take less time than being
 * woken would, so this yields for a while before it waits. */
static void
wait_for_bands (Copy *copy)
{
  for (gint i = 0;
       i < MAX_YIELDS && g_atomic_int_get (&copy->finished) < copy->n_bands;
       i++)
    g_thread_yield ();

  g_mutex_lock (&copy->lock);
  while (g_atomic_int_get (&copy->finished) < copy->n_bands)
    g_cond_wait (&copy->all_finished, &copy->lock);
  g_mutex_unlock (&copy->lock);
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

  gssize worthwhile = MIN (size / MIN_SHARE, cores);
  gint threads = CLAMP (worthwhile, 1, MAX_THREADS);
  Copy *copy = g_atomic_rc_box_new (Copy);

  *copy = (Copy){ planes, n_planes, threads * BANDS_PER_THREAD };
  g_mutex_init (&copy->lock);
  g_cond_init (&copy->all_finished);
  for (gint i = 1; i < threads; i++)
    g_thread_pool_push (helpers, g_atomic_rc_box_acquire (copy), NULL);
  copy_bands (copy);
  wait_for_bands (copy);
  g_atomic_rc_box_release_full (copy, copy_clear);
}
