/* SPDX-License-Identifier: MIT */
#include "bilateral.h"

#include "bench.h"

#include "cl/bilateral/bilateral.h"

#include <math.h>

#define WIDTH 1920
#define HEIGHT 1080

typedef struct
{
  const char *format;
  int diameter;
} Settings;

typedef struct
{
  ClvBilateral *bilateral;
  ClvBilateralParams params;
  const ClvFrame *in, *out;
} Work;

static void
enqueue (gpointer data)
{
  const Work *work = data;

  clv_bilateral_run (work->bilateral, &work->params, work->in, work->out);
}

/* A pair of pixels can share its differences, its distance and its weight (a
 * multiply-add and a power); each of the two then adds to its own sums. */
static double
count_operations (int diameter, int channels)
{
  int radius = diameter / 2, taps = 0;

  for (int j = -radius; j <= radius; j++)
    taps += 2 * (int) sqrt (radius * radius - j * j) + 1;
  return (taps - 1) / 2.0 * (4 * channels + 3) * WIDTH * HEIGHT;
}

static void
run (Bench *bench, gconstpointer data)
{
  const Settings *settings = data;
  ClvQueue *queue = bench_queue (bench);
  g_autoptr (ClvBilateral) bilateral = clv_bilateral_new (queue);
  g_autoptr (Picture) in = bench_footage (settings->format, WIDTH, HEIGHT, 0);
  g_autoptr (Picture) out = picture_new (settings->format, WIDTH, HEIGHT);
  const ClvPlane *plane = &in->frame.planes[0];
  Work work = { bilateral, { settings->diameter, 25, 3, TRUE },
    picture_upload (in, queue), picture_upload (out, queue) };
  BilateralJob job = { footage_peer_image (in), work.params.diameter,
    work.params.sigma_color, work.params.sigma_space };
  Peer *peer = bench_add_peers (bench, "peer_bilateral", &job);

  bench_measure (bench, enqueue, &work,
      count_operations (settings->diameter, plane->pixel_size));
  if (peer) {
    BenchDifference off = bench_difference (bench, out, peer);

    bench_compare (bench, off.worst <= 1 && fabs (off.bias) < 0.05,
        "max %d, bias %.4f", off.worst, off.bias);
  }
}

const BenchCase bench_bilateral_cases[] = {
  { "bilateral GRAY8, diameter 5", run, &(Settings){ "GRAY8", 5 }, 3, 4 },
  { "bilateral GRAY8, diameter 9", run, &(Settings){ "GRAY8", 9 }, 2, 4 },
  { "bilateral RGB, diameter 5", run, &(Settings){ "RGB", 5 }, 3, 3 },
  { "bilateral RGB, diameter 9", run, &(Settings){ "RGB", 9 }, 2, 3 },
  { NULL },
};
