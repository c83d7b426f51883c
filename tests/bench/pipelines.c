/* SPDX-License-Identifier: MIT */
#include "pipelines.h"

#include "samples.h"
#include "streams.h"

#include <malloc.h>
#include <string.h>

#define DETECTOR "clmotiondetect camera-motion=none"
/* On every core, as we are. */
#define VIDEOSCALE "videoscale n-threads=0 ! video/x-raw,width=1280,height=720"
#define TURNS 5
/* Fewer latencies have no 99th percentile; a slow job gets more turns for it.
 */
#define MIN_LATENCIES 101
#define MAX_EXTRA_TURNS 75
/* Enough frames on their way to keep every thread and the device busy. */
#define WINDOW 4

typedef struct
{
  const char *name;
  StreamsJob job;
  /* Frames a second. */
  double cpu_target, gpu_target;
  /* What it should be at least as fast as, if anything, and how many of us. */
  const char *rival;
  guint streams;
} PipelineCase;

static const PipelineCase cases[] = {
  { "clresize, GRAY8 to 720p, against videoscale",
      { "clresize height=720", "GRAY8", 1920, 1080, TRUE },
      .rival = VIDEOSCALE },
  { "clresize, RGBA to 720p, against videoscale",
      { "clresize height=720", "RGBA", 1920, 1080, TRUE },
      .rival = VIDEOSCALE },
  { TRACKER ", NV12", { TRACKER, "NV12", 1920, 1080 }, 200, 2000 },
  { "the same into clkeypointenc",
      { TRACKER " ! queue max-size-time=0 ! clkeypointenc", "NV12", 1920, 1080,
          TRUE } },
  { "eight streams of it, against one", { TRACKER, "NV12", 1920, 1080 },
      .rival = TRACKER, .streams = 8 },
  { "one stream of it, from our pool",
      { TRACKER, "NV12", 1920, 1080, .pooled = TRUE } },
  { "eight streams of it, from our pool",
      { TRACKER, "NV12", 1920, 1080, .pooled = TRUE }, 0, 12000, .streams = 8 },
  { DETECTOR ", NV12", { DETECTOR, "NV12", 1920, 1080 } },
  { "the same from our pool", { DETECTOR, "NV12", 1920, 1080, .pooled = TRUE },
      0, 4000 },
  { "all five, NV12 to 720p", { ALL_FIVE, "NV12", 1920, 1080 }, 0, 250 },
};

static void
add_rate (GArray *rates, Streams *streams, double milliseconds)
{
  double rate = streams ? streams_run (streams, milliseconds, WINDOW, NULL) : 0;

  g_array_append_val (rates, rate);
}

static void
run_case (const BenchOptions *options, const PipelineCase *test)
{
  StreamsJob rival_job = test->job;
  g_autoptr (GArray) rates = samples_new ();
  g_autoptr (GArray) rival_rates = samples_new ();
  g_autoptr (GArray) latencies = samples_new ();
  double turn = 1e3 * options->seconds / TURNS;

  rival_job.launch = test->rival;
  g_autoptr (Streams) ours =
      streams_new (&test->job, options->context, MAX (test->streams, 1));
  g_autoptr (Streams) rival =
      test->rival ? streams_new (&rival_job, options->context, 1) : NULL;

  for (int i = 0; i < TURNS; i++) {
    add_rate (rates, ours, turn);
    add_rate (rival_rates, rival, turn);
    streams_run (ours, turn, 1, latencies);
  }
  for (int i = 0; i < MAX_EXTRA_TURNS && latencies->len < MIN_LATENCIES; i++)
    streams_run (ours, turn, 1, latencies);

  double rate = samples_quantile (rates, 0.5);
  double target = options->device->is_cpu ? test->cpu_target : test->gpu_target;

  if (rival)
    target = samples_quantile (rival_rates, 0.5);
  g_print ("| %s | %.0f | ", test->name, rate);
  if (target > 0)
    g_print ("%.0f %s ", target, rate >= target ? "met" : "MISSED");
  g_print ("| %.3g | ", samples_quantile (latencies, 0.5));
  g_print (latencies->len < MIN_LATENCIES ? "|\n" : "%.3g |\n",
      samples_quantile (latencies, 0.99));
}

void
bench_pipelines (const BenchOptions *options)
{
  g_print ("\n| Pipeline, from 1080p frames | Frames/s | Target | "
           "Median latency, ms | 99th percentile |\n|---|--:|---|--:|--:|\n");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    run_case (options, &cases[i]);
}

static double
resident_bytes (void)
{
  g_autofree char *status = NULL;

  malloc_trim (0);
  g_assert_true (
      g_file_get_contents ("/proc/self/status", &status, NULL, NULL));
  return 1024 *
      g_ascii_strtod (strstr (status, "VmRSS:") + strlen ("VmRSS:"), NULL);
}

void
bench_growth (const BenchOptions *options)
{
  static const int sizes[][2] = { { 640, 480 }, { 1920, 1080 }, { 3840, 2160 },
    { 7680, 4320 } };
  static const char *const elements[] = { "clresize", "clbilateral", "clfast",
    TRACKER, "cltvl1flow" };

  g_print ("\n| GRAY8: ns, and resident bytes, a pixel | 480p | 1080p | 4K | "
           "8K |\n|---|--:|--:|--:|--:|\n");
  for (guint e = 0; e < G_N_ELEMENTS (elements); e++) {
    g_print ("| %s |", elements[e]);
    for (guint s = 0; s < G_N_ELEMENTS (sizes); s++) {
      double pixels = (double) sizes[s][0] * sizes[s][1];
      g_autofree char *launch = e == 0
          ? g_strdup_printf ("clresize width=%d", sizes[s][0] * 2 / 3)
          : g_strdup (elements[e]);
      StreamsJob job = { launch, "GRAY8", sizes[s][0], sizes[s][1], e < 2 };

      /* The first run takes what compiling and loading the kernels costs. */
      if (s == 0)
        streams_free (streams_new (&job, options->context, 1));

      double before = resident_bytes ();
      g_autoptr (Streams) streams = streams_new (&job, options->context, 1);
      double rate = streams_run (streams, 300 * options->seconds, WINDOW, NULL);

      g_print (" %.3g, %.0f |", 1e9 / rate / pixels,
          (resident_bytes () - before) / pixels);
    }
    g_print ("\n");
  }
}
