/* SPDX-License-Identifier: MIT */
/* clv-accuracy: reads image pairs with true flow, laid out as Middlebury's or
 * with KITTI's kind of flow file. */
#include "accuracy.h"

#include "footage.h"
#include "peers.h"
#include "samples.h"

#include "tests/support/support.h"

#include <gst/gst.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

Peer *
accuracy_peer (const char *symbol, gconstpointer job)
{
  return peers_create (PEER_OPENCV_CPU, symbol, job);
}

double
accuracy_time (void (*run) (gpointer data), gpointer data)
{
  double once = samples_median_of (1, run, data);

  return once > 200 ? once : samples_median_of (5, run, data);
}

static Picture *
read_grey (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GPtrArray) frames = footage_decode (path, 1);
  const Picture *rgb = frames->pdata[0];

  return footage_convert (
      rgb, "GRAY8", rgb->frame.width, rgb->frame.height, 0, 0);
}

static float *
read_flo (const char *path, const ClvFrame *frame)
{
  gsize size, vectors = 2 * sizeof (float) * frame->width * frame->height;
  g_autofree char *data = NULL;

  if (!g_file_get_contents (path, &data, &size, NULL) || size != 12 + vectors ||
      memcmp (data, "PIEH", 4) != 0 ||
      GST_READ_UINT32_LE (data + 4) != (guint) frame->width)
    return NULL;
  return memcpy (g_malloc (vectors), data + 12, vectors);
}

/* 16-bit RGB: 32768 + 64 dx, 32768 + 64 dy, and whether those are known. */
static float *
read_kitti (const char *path, const ClvFrame *frame)
{
  png_image image = { .version = PNG_IMAGE_VERSION };
  int n = frame->width * frame->height;
  g_autofree guint16 *rgb = g_new (guint16, 3 * n);
  gboolean valid = png_image_begin_read_from_file (&image, path) &&
      image.format == PNG_FORMAT_LINEAR_RGB &&
      image.width == (guint) frame->width &&
      image.height == (guint) frame->height &&
      png_image_finish_read (&image, NULL, rgb, 0, NULL);
  float *truth = valid ? g_new (float, 2 * n) : NULL;

  png_image_free (&image);
  for (int i = 0; valid && i < 2 * n; i++) {
    const guint16 *pixel = rgb + i / 2 * 3;

    truth[i] = pixel[2] ? (pixel[i % 2] - 32768) / 64.0F : 2 * ACCURACY_UNKNOWN;
  }
  return truth;
}

/* Folders without true flow are passed over. */
static void
read_pair (const char *root, const char *name, GArray *pairs)
{
  static const char *const layouts[][3] = {
    { "frame10.png", "frame11.png", "flow10.flo" },
    { "previous.png", "current.png", "flow.png" },
  };
  g_autofree char *folder = g_build_filename (root, name, NULL);
  g_autofree char *png = g_build_filename (folder, layouts[1][2], NULL);
  gboolean kitti = g_file_test (png, G_FILE_TEST_EXISTS);
  const char *const *files = layouts[kitti];
  g_autofree char *flow = g_build_filename (folder, files[2], NULL);

  if (!g_file_test (flow, G_FILE_TEST_EXISTS))
    return;

  AccuracyPair pair = { g_strdup (name), read_grey (folder, files[0]),
    read_grey (folder, files[1]), .kitti = kitti };
  const ClvFrame *first = &pair.first->frame, *second = &pair.second->frame;

  pair.truth = (kitti ? read_kitti : read_flo) (flow, first);
  if (!pair.truth || first->width != second->width ||
      first->height != second->height) {
    g_printerr ("%s: %s, %s and %s must be whole and of one size.\n", folder,
        files[0], files[1], files[2]);
    exit (EXIT_FAILURE);
  }
  g_array_append_val (pairs, pair);
}

static int
by_name (gconstpointer a, gconstpointer b)
{
  return strcmp (
      ((const AccuracyPair *) a)->name, ((const AccuracyPair *) b)->name);
}

int
main (int argc, char **argv)
{
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (AccuracyPair));
  g_autoptr (GDir) dir = argc > 1 ? g_dir_open (argv[1], 0, NULL) : NULL;
  const char *only = argc > 2 ? argv[2] : NULL;
  gboolean quick = argc > 3 && g_str_equal (argv[3], "--quick");
  const char *name;

  gst_init (NULL, NULL);
  while (dir && (name = g_dir_read_name (dir)))
    read_pair (argv[1], name, pairs);
  if (pairs->len == 0 ||
      (only && !g_str_equal (only, "flow") && !g_str_equal (only, "tracks"))) {
    g_printerr ("Usage: clv-accuracy DIR [flow [--quick]|tracks]\nDIR holds "
                "folders with "
                "frame10.png, frame11.png and flow10.flo, or with "
                "previous.png, current.png and flow.png.\n");
    return EXIT_FAILURE;
  }
  g_array_sort (pairs, by_name);

  g_autoptr (GError) error = NULL;
  g_autoptr (ClvQueue) queue = clv_queue_new (test_device (), FALSE, &error);

  g_assert_no_error (error);
  peers_load (queue->device);
  if (g_strcmp0 (only, "tracks") != 0)
    accuracy_flow (queue, (AccuracyPair *) pairs->data, pairs->len, quick);
  /* The tracks' targets are for Middlebury's pairs. */
  if (only ? g_str_equal (only, "tracks")
           : !g_array_index (pairs, AccuracyPair, 0).kitti)
    accuracy_tracks (queue, (AccuracyPair *) pairs->data, pairs->len);
  return EXIT_SUCCESS;
}
