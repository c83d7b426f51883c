/* SPDX-License-Identifier: MIT */
/* clv-bench: times each algorithm alone, from enqueue to finish, and then
 * whole pipelines. */
#include "footage.h"
#include "measure.h"
#include "overhead.h"
#include "peers.h"
#include "pipelines.h"

#include <gst/clv/clv.h>
#include <stdlib.h>
#include <string.h>

static const BenchCase *const tables[] = {
  bench_resize_cases,
  bench_bilateral_cases,
  bench_fast_cases,
  bench_lk_cases,
  bench_camera_cases,
  bench_tvl1_cases,
  bench_warp_cases,
  bench_detect_cases,
  NULL,
};

static gboolean
is_wanted (const char *name, char **words)
{
  for (char **word = words; *word; word++) {
    if (strstr (name, *word))
      return TRUE;
  }
  return !*words;
}

static gboolean
run_cases (const BenchOptions *options, char **words)
{
  gboolean right = TRUE;

  for (const BenchCase *const *table = tables; *table; table++) {
    for (const BenchCase *test = *table; test->name; test++) {
      if (is_wanted (test->name, words))
        right &= bench_run_case (options, test);
    }
  }
  return right;
}

static GstContext *
share_device (const ClvDevice *device)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClvContext) context =
      gst_clv_context_new_wrapped (device->context, device->id, &error);

  g_assert_no_error (error);
  return gst_clv_context_to_gst_context (context);
}

int
main (int argc, char **argv)
{
  BenchOptions options = { .seconds = 1 };
  gboolean no_peers = FALSE;
  const char *footage = g_getenv ("CLV_FOOTAGE");
  const GOptionEntry entries[] = {
    { "footage", 0, 0, G_OPTION_ARG_FILENAME, &footage,
        "The video to work on (default: $CLV_FOOTAGE)", "FILE" },
    { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &options.seconds,
        "How long to measure each case (default: 1)", "S" },
    { "no-peers", 0, 0, G_OPTION_ARG_NONE, &no_peers, "Time only our code" },
    { "all-peers", 0, 0, G_OPTION_ARG_NONE, &options.all_peers,
        "Time OpenCV's OpenCL path on a CPU device too" },
    { "profile", 0, 0, G_OPTION_ARG_NONE, &options.profile,
        "List each kernel's device time" },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("[WORD...]");
  g_autoptr (GError) error = NULL;
  /* Some OpenCL loaders cut OCL_ICD_FILENAMES short as they read it, and a
   * child that inherited that would run on another device. */
  g_auto (GStrv) environment = g_get_environ ();
  cl_device_id id = NULL;

  gst_init (NULL, NULL);
  g_option_context_set_summary (context,
      "Runs the cases whose names contain any of the words, or all of them.\n"
      "The words pipelines, boxes, conversions, stabilize, overhead, start-up\n"
      "and growth name tables of their own. The last goes up to 8K, and runs\n"
      "only when named. With ./run bench, --variants repeats all of it for\n"
      "each kernel variant.");
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error) ||
      !(id = clv_discover (NULL, &error)) ||
      !(options.device = clv_device_new (id, NULL, &error)) || !footage ||
      !(options.seconds > 0)) {
    g_printerr ("%s\n",
        error ? error->message : "Give --footage, and --seconds above 0.");
    return EXIT_FAILURE;
  }

  footage_load (footage);
  if (!no_peers)
    peers_load (options.device);

  g_autoptr (ClvQueue) queue = clv_queue_new (options.device, FALSE, &error);
  g_assert_no_error (error);
  options.floor = floor_measure (queue);
  options.context = share_device (options.device);
  bench_print_header (&options);

  gboolean right = run_cases (&options, argv + 1);
  if (is_wanted ("pipelines", argv + 1))
    bench_pipelines (&options);
  if (is_wanted ("boxes", argv + 1))
    bench_boxes (&options);
  if (is_wanted ("conversions", argv + 1))
    bench_conversions (&options);
  if (is_wanted ("stabilize", argv + 1))
    bench_stabilize (&options, !no_peers);
  if (is_wanted ("overhead", argv + 1))
    bench_overhead (&options);
  if (is_wanted ("start-up", argv + 1))
    bench_start_up (environment);
  if (argv[1] && is_wanted ("growth", argv + 1))
    bench_growth (&options);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
