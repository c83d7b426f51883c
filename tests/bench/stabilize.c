/* SPDX-License-Identifier: MIT */
/* The whole of clstabilize, beside ffmpeg's two stabilisers. */
#include "pipelines.h"

#include "samples.h"
#include "streams.h"

#include <glib/gstdio.h>
#include <stdio.h>

#define WIDTH 1920
#define HEIGHT 1080
/* A peer runs on a long and a short file, and the difference leaves out its
 * start. */
#define MANY_FRAMES 16
#define FEW_FRAMES 2
#define WINDOW 4
#define CPU_TARGET_RATIO 12
#define GPU_TARGET_RATE 1500

/* The pictures that Streams send, in their order. */
static void
write_frames (const char *path)
{
  FILE *file = fopen (path, "wb");

  g_assert_nonnull (file);
  for (int t = 0; t < MANY_FRAMES; t++) {
    g_autoptr (Picture) picture =
        bench_footage ("I420", WIDTH, HEIGHT, streams_picture_index (t));

    g_assert_cmpuint (fwrite (picture->data, picture->size, 1, file), ==, 1);
  }
  g_assert_cmpint (fclose (file), ==, 0);
}

/* In milliseconds, or 0 without ffmpeg or the filter. */
static double
time_ffmpeg (const char *folder, const char *filter, int n_frames)
{
  g_autofree char *line = g_strdup_printf (
      "ffmpeg -v error -f rawvideo -pixel_format yuv420p -video_size %dx%d "
      "-i in.yuv -vf trim=end_frame=%d,%s -f null -",
      WIDTH, HEIGHT, n_frames, filter);
  g_auto (GStrv) command = g_strsplit (line, " ", -1);
  double start = samples_now ();
  int status;

  if (!g_spawn_sync (folder, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
          NULL, NULL, &status, NULL) ||
      status != 0)
    return 0;
  return samples_now () - start;
}

/* In milliseconds a frame. The long run is last, since a second pass needs all
 * that the first has written. */
static double
time_filter (const char *folder, const char *filter)
{
  double few = time_ffmpeg (folder, filter, FEW_FRAMES);

  return (time_ffmpeg (folder, filter, MANY_FRAMES) - few) /
      (MANY_FRAMES - FEW_FRAMES);
}

static void
time_peers (double *vid_stab, double *deshake)
{
  g_autofree char *folder = g_dir_make_tmp ("clv-bench-XXXXXX", NULL);
  g_autofree char *frames = g_build_filename (folder, "in.yuv", NULL);
  g_autofree char *motions = g_build_filename (folder, "transforms.trf", NULL);

  write_frames (frames);
  /* The first start loads ffmpeg from the disk. */
  time_ffmpeg (folder, "null", 1);
  *vid_stab = time_filter (folder, "vidstabdetect");
  *vid_stab +=
      time_filter (folder, "vidstabtransform=optzoom=0:zoom=11:smoothing=15");
  *deshake = time_filter (folder, "deshake");
  g_remove (frames);
  g_remove (motions);
  g_rmdir (folder);
}

void
bench_stabilize (const BenchOptions *options, gboolean with_peers)
{
  double vid_stab = 0, deshake = 0;

  if (with_peers)
    time_peers (&vid_stab, &deshake);
  g_print (
      "\n| From 1080p I420 in system memory, ms a frame | Ours | vid.stab, "
      "both passes | deshake | Ratio to vid.stab | Target |\n"
      "|---|--:|--:|--:|--:|---|\n");
  for (int lookahead = 15; lookahead >= 0; lookahead -= 15) {
    g_autofree char *launch =
        g_strdup_printf ("clstabilize lookahead=%d", lookahead);
    StreamsJob job = { launch, "I420", WIDTH, HEIGHT, TRUE, lookahead };
    g_autoptr (Streams) streams = streams_new (&job, options->context, 1);
    double rate = streams_run (streams, 1e3 * options->seconds, WINDOW, NULL);
    double ratio = vid_stab * rate / 1e3;

    g_print ("| %s | %.3g ", launch, 1e3 / rate);
    g_print (ratio > 0 ? "| %.3g | %.3g | %.1fx " : "| | | ", vid_stab, deshake,
        ratio);
    if (!options->device->is_cpu)
      g_print ("| %d frames/s %s |\n", GPU_TARGET_RATE,
          rate >= GPU_TARGET_RATE ? "met" : "MISSED");
    else
      g_print (ratio > 0 ? "| %dx %s |\n" : "| |\n", CPU_TARGET_RATIO,
          ratio >= CPU_TARGET_RATIO ? "met" : "MISSED");
  }
}
