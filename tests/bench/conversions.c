/* SPDX-License-Identifier: MIT */
#include "pipelines.h"

#include "samples.h"
#include "streams.h"

#include <gst/video/video.h>

#define ROUNDS 5
/* Enough frames on their way to keep every thread and the device busy. */
#define WINDOW 4
#define TARGET 2

#define OURS "clresize"
/* On every core, as we are. */
#define STOCK "videoconvert n-threads=0 ! videoscale n-threads=0"

static const struct
{
  const char *from, *to;
  int width, height;
} cases[] = {
  { "NV12", "RGB", 1280, 720 },
  { "NV12", "RGBP", 640, 360 },
  { "I420", "BGRx", 1280, 720 },
  { "YUY2", "NV12", 1280, 720 },
  { "BGRx", "I420", 1280, 720 },
  { "BGRx", "RGB", 1280, 720 },
  { "RGB", "GRAY8", 1280, 720 },
  { "GRAY8", "RGB", 1280, 720 },
  { "I420_10LE", "I420", 1280, 720 },
  { "I420_10LE", "I420", 1920, 1080 },
  { "P010_10LE", "RGB", 1280, 720 },
  { "I422_10LE", "NV12", 1280, 720 },
  { "GRAY16_LE", "GRAY8", 1280, 720 },
};

static Streams *
start (const BenchOptions *options, const char *elements, guint index)
{
  g_autofree char *launch =
      g_strdup_printf ("%s ! video/x-raw,format=%s,width=%d,height=%d",
          elements, cases[index].to, cases[index].width, cases[index].height);
  StreamsJob job = { launch, cases[index].from, 1920, 1080, TRUE };

  return streams_new (&job, options->context, 1);
}

static void
run_case (const BenchOptions *options, guint index)
{
  g_autoptr (Streams) ours = start (options, OURS, index);
  g_autoptr (Streams) stock = start (options, STOCK, index);
  g_autoptr (GArray) our_rates = samples_new ();
  g_autoptr (GArray) stock_rates = samples_new ();
  double milliseconds = 1e3 * options->seconds / ROUNDS;

  for (int i = 0; i < ROUNDS; i++) {
    double rate = streams_run (ours, milliseconds, WINDOW, NULL);

    g_array_append_val (our_rates, rate);
    rate = streams_run (stock, milliseconds, WINDOW, NULL);
    g_array_append_val (stock_rates, rate);
  }

  double rate = samples_quantile (our_rates, 0.5);
  double stock_rate = samples_quantile (stock_rates, 0.5);

  g_print ("| %s to %s, %dx%d | %.0f | %.0f | %.2fx | %dx %s |\n",
      cases[index].from, cases[index].to, cases[index].width,
      cases[index].height, rate, stock_rate, rate / stock_rate, TARGET,
      rate >= TARGET * stock_rate ? "met" : "MISSED");
}

void
bench_conversions (const BenchOptions *options)
{
  g_print (
      "\n| Frames/s, from 1080p in system memory | clresize | videoconvert "
      "! videoscale | Ratio | Target |\n|---|--:|--:|--:|---|\n");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    if (gst_video_format_from_string (cases[i].to) != GST_VIDEO_FORMAT_UNKNOWN)
      run_case (options, i);
  }
}
