/* SPDX-License-Identifier: MIT */
#include "measure.h"

#include "peers.h"
#include "samples.h"

#include "tests/support/support.h"

#define TURNS 10

typedef struct
{
  void (*run) (gpointer data);
  gpointer data;
  GArray *samples;
  double spent;
} Contender;

struct _Bench
{
  const BenchOptions *options;
  ClvQueue *queue;
  Peer *peers[N_PEERS];
  void (*enqueue) (gpointer data);
  gpointer data;

  /* Median milliseconds; 0 for a peer that is not there. */
  double ours, theirs[N_PEERS];
  double launches, traffic, operations;
  GString *profile;
  char *difference;
  gboolean wrong;
};

ClvQueue *
bench_queue (Bench *bench)
{
  return bench->queue;
}

Peer *
bench_add_peers (Bench *bench, const char *symbol, gconstpointer job)
{
  const BenchOptions *options = bench->options;

  for (PeerKind kind = 0; kind < N_PEERS; kind++) {
    if (kind == PEER_OPENCV_CPU || !options->device->is_cpu ||
        options->all_peers)
      bench->peers[kind] = peers_create (kind, symbol, job);
  }
  return bench->peers[PEER_OPENCV_CPU];
}

static void
run_ours (gpointer data)
{
  Bench *bench = data;

  bench->enqueue (bench->data);
  test_finish (bench->queue);
}

/* Sums the launches of each kernel in the last run. */
static void
describe_kernels (Bench *bench, GArray *timings)
{
  for (guint i = 0; i < timings->len; i++) {
    const char *name = g_array_index (timings, ClvTiming, i).kernel;
    guint64 time = 0;
    guint count = 0;

    for (guint j = i; name && j < timings->len; j++) {
      ClvTiming *timing = &g_array_index (timings, ClvTiming, j);

      if (g_strcmp0 (timing->kernel, name) == 0) {
        time += clv_timing_nanoseconds (timing);
        count++;
        timing->kernel = NULL;
      }
    }
    if (name)
      g_string_append_printf (bench->profile, "    %-28s %4u x %10.1f us\n",
          name, count, (double) time / 1e3);
  }
}

static void
count_one_run (Bench *bench)
{
  ClvQueue *queue = bench->queue;
  GArray *earlier = clv_queue_take_timings (queue);
  guint64 launches = queue->launches, traffic = queue->traffic;

  g_clear_pointer (&earlier, g_array_unref);
  run_ours (bench);
  bench->launches = (double) (queue->launches - launches);
  bench->traffic = (double) (queue->traffic - traffic);

  g_autoptr (GArray) timings = clv_queue_take_timings (queue);
  if (timings)
    describe_kernels (bench, timings);
}

/* Each contender gets an equal share of the time, in turns, so that a machine
 * that speeds up or slows down does so for all. A slow one sits turns out. */
static void
take_turns (Contender *contenders, guint count, double milliseconds)
{
  for (int turn = 1; turn <= TURNS; turn++) {
    for (Contender *c = contenders; c < contenders + count; c++) {
      while (c->spent < milliseconds / count * turn / TURNS)
        c->spent += samples_time (c->samples, c->run, c->data);
    }
  }
}

void
bench_measure (Bench *bench, void (*enqueue) (gpointer data), gpointer data,
    double operations)
{
  Contender contenders[1 + N_PEERS] = { { run_ours, bench, samples_new () } };
  double *medians[1 + N_PEERS] = { &bench->ours };
  guint count = 1;

  bench->enqueue = enqueue;
  bench->data = data;
  bench->operations = operations;
  for (PeerKind kind = 0; kind < N_PEERS; kind++) {
    if (bench->peers[kind]) {
      medians[count] = &bench->theirs[kind];
      contenders[count++] =
          (Contender){ peers_run, bench->peers[kind], samples_new () };
    }
  }

  run_ours (bench);
  run_ours (bench);
  take_turns (contenders, count, 1e3 * bench->options->seconds);
  count_one_run (bench);

  for (guint i = 0; i < count; i++) {
    *medians[i] = samples_quantile (contenders[i].samples, 0.5);
    g_array_unref (contenders[i].samples);
  }
}

BenchDifference
bench_difference (Bench *bench, Picture *ours, Peer *peer)
{
  const ClvPlane *plane = &ours->frame.planes[0];
  BenchDifference result = { 0 };
  gsize size;
  const guint8 *theirs = peer->result (peer, &size);

  picture_download (ours, bench->queue);
  for (int y = 0; y < plane->height; y++) {
    const guint8 *row = picture_row (ours, 0, y);

    for (int i = 0; i < plane->width * plane->pixel_size; i++) {
      int difference = row[i] - *theirs++;

      result.worst = MAX (result.worst, ABS (difference));
      result.bias += difference / (double) size;
    }
  }
  return result;
}

void
bench_compare (Bench *bench, gboolean within, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_free (bench->difference);
  bench->difference = g_strdup_vprintf (format, args);
  va_end (args);
  bench->wrong |= !within;
}

void
bench_print_header (const BenchOptions *options)
{
  const Floor *floor = &options->floor;

  g_print ("Device: %s\n"
           "Floors: %.1f us a launch and wait, %.1f us a further launch, "
           "%.0f GB/s, %.0f G multiply-adds/s\n"
           "Times are median ms. The ratio is against OpenCV's %s.\n\n"
           "| Case | Variant | Ours | OpenCV CPU | OpenCV OpenCL | NPP | Ratio "
           "| Target | Floor | Launches | MB moved | Peak MB | Difference |\n"
           "|---|---|--:|--:|--:|--:|--:|---|---|--:|--:|--:|---|\n",
      options->device->identity, 1e3 * floor->round_trip, 1e3 * floor->launch,
      1e-6 / floor->byte, 1e-6 / floor->operation,
      options->device->is_cpu ? "native code" : "OpenCL path");
}

static void
print_row (const Bench *bench, const BenchCase *test)
{
  gboolean cpu = bench->options->device->is_cpu;
  double ratio =
      bench->theirs[cpu ? PEER_OPENCV_CPU : PEER_OPENCV_OPENCL] / bench->ours;
  double target = cpu ? test->cpu_target : test->gpu_target;
  const char *bound;
  double floor = floor_time (&bench->options->floor, bench->launches,
      bench->traffic, bench->operations, &bound);

  g_print ("| %s | %s | %.4g ", test->name,
      clv_variant_name (bench->queue->variant), bench->ours);
  for (PeerKind kind = 0; kind < N_PEERS; kind++)
    g_print (bench->theirs[kind] > 0 ? "| %.4g " : "| ", bench->theirs[kind]);
  g_print (ratio > 0 ? "| %.2fx | " : "| | ", ratio);
  if (ratio > 0 && target > 0)
    g_print ("%gx %s ", target, ratio >= target ? "met" : "MISSED");
  g_print ("| %.3g, %s | %.0f | %.1f | %.1f | %s%s |\n%s", floor, bound,
      bench->launches, bench->traffic / 1e6,
      (double) bench->queue->peak_allocated / 1e6,
      bench->wrong ? "WRONG: " : "",
      bench->difference ? bench->difference : "unchecked", bench->profile->str);
}

gboolean
bench_run_case (const BenchOptions *options, const BenchCase *test)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClvQueue) queue =
      clv_queue_new (options->device, options->profile, &error);
  g_autoptr (GString) profile = g_string_new (NULL);
  Bench bench = { .options = options, .queue = queue, .profile = profile };

  g_assert_no_error (error);
  test->run (&bench, test->settings);
  print_row (&bench, test);

  for (PeerKind kind = 0; kind < N_PEERS; kind++) {
    if (bench.peers[kind])
      bench.peers[kind]->free (bench.peers[kind]);
  }
  g_free (bench.difference);
  return !bench.wrong;
}
