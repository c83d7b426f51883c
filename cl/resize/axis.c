/* SPDX-License-Identifier: MIT */
#include "axis.h"

#include <math.h>

/* Inclusive, and not yet clamped to the picture. */
typedef struct
{
  int low, high;
} Support;

/* How far the first sample's span starts before the picture, in half pixels. */
static int
overhang (ClvSampling sampling)
{
  return sampling.cosited ? (1 << sampling.shift) - 1 : 0;
}

ClvAxis
clv_axis_between (ClvResizeMethod method, ClvSampling from, ClvSampling to)
{
  ClvAxis axis = { method, from.count, to.count,
    .origin = overhang (from) * to.pixels - overhang (to) * from.pixels,
    .step = 2 * from.pixels << to.shift, .unit = 2 * to.pixels << from.shift };

  /* Every filter passes its input through where the samples coincide. */
  if (axis.step == axis.unit && axis.origin == 0)
    axis.method = CLV_RESIZE_NEAREST;
  return axis;
}

ClvAxis
clv_axis_identity (int size)
{
  return (ClvAxis){ CLV_RESIZE_NEAREST, size, size, 0, 1, 1 };
}

double
clv_axis_ratio (const ClvAxis *axis)
{
  return (double) axis->step / axis->unit;
}

/* Where @output starts, times the axis's unit. */
static double
edge (const ClvAxis *axis, int output)
{
  return axis->origin + (double) output * axis->step;
}

/* The middle of @output, with the middle of each input at its index. */
static double
centre (const ClvAxis *axis, int output)
{
  return (edge (axis, output) + 0.5 * axis->step) / axis->unit - 0.5;
}

/* Cubic and Lanczos widen when they shrink, to keep out aliasing. */
static double
stretch (const ClvAxis *axis)
{
  return axis->method == CLV_RESIZE_LINEAR ? 1 : MAX (1, clv_axis_ratio (axis));
}

static Support
support (const ClvAxis *axis, int output)
{
  static const int lobes[] = {
    [CLV_RESIZE_LINEAR] = 1, [CLV_RESIZE_CUBIC] = 2, [CLV_RESIZE_LANCZOS] = 3
  };

  if (axis->method == CLV_RESIZE_NEAREST) {
    /* The reciprocal is OpenCV's, and rounds differently from the ratio. */
    int index = (int) (output * (1 / ((double) axis->unit / axis->step)));

    return (Support){ index, index };
  }
  if (axis->method == CLV_RESIZE_AREA)
    return (Support){ (int) floor (edge (axis, output) / axis->unit),
      (int) ceil (edge (axis, output + 1) / axis->unit) - 1 };

  double radius = lobes[axis->method] * stretch (axis);

  return (Support){ (int) floor (centre (axis, output) - radius) + 1,
    (int) ceil (centre (axis, output) + radius) - 1 };
}

static double
sinc (double x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

/* Not normalised. @input is within the support. */
static double
weight (const ClvAxis *axis, int output, int input)
{
  double x = fabs (input - centre (axis, output)) / stretch (axis);

  switch (axis->method) {
    case CLV_RESIZE_LINEAR:
      return 1 - x;
    case CLV_RESIZE_AREA:
      return fmin ((input + 1.0) * axis->unit, edge (axis, output + 1)) -
          fmax ((double) input * axis->unit, edge (axis, output));
    case CLV_RESIZE_CUBIC:
      return x < 1 ? (1.5 * x - 2.5) * x * x + 1
                   : ((2.5 - 0.5 * x) * x - 4) * x + 2;
    case CLV_RESIZE_LANCZOS:
      return sinc (x) * sinc (x / 3);
    default:
      return 1;
  }
}

int
clv_axis_taps (const ClvAxis *axis)
{
  int taps = 1;

  for (int i = 0; i < axis->outputs; i++) {
    Support range = support (axis, i);

    taps = MAX (taps, range.high - range.low + 1);
  }
  return MIN (taps, axis->inputs);
}

int
clv_axis_box (const ClvAxis *axis)
{
  int n = axis->step / axis->unit;

  if (axis->origin != 0 || axis->step % axis->unit != 0 ||
      n * axis->outputs > axis->inputs)
    return 0;
  return n == 1 || axis->method == CLV_RESIZE_AREA ||
          (axis->method == CLV_RESIZE_LINEAR && n == 2)
      ? n
      : 0;
}

ClvFilter
clv_filter_new (const ClvAxis *axis)
{
  int taps = clv_axis_taps (axis);
  gsize n_weights = (gsize) axis->outputs * taps;
  ClvFilter filter = { taps, g_new (int, axis->outputs),
    g_new (float, n_weights) };
  double *sums = g_new0 (double, taps);

  for (int i = 0; i < axis->outputs; i++) {
    Support range = support (axis, i);
    int first = filter.first[i] = CLAMP (range.low, 0, axis->inputs - taps);
    double total = 0;

    /* What lies beyond an edge adds to the edge pixel's weight. */
    for (int input = range.low; input <= range.high; input++) {
      double value = weight (axis, i, input);

      sums[CLAMP (input, 0, axis->inputs - 1) - first] += value;
      total += value;
    }
    for (int t = 0; t < taps; t++) {
      filter.weights[i * taps + t] = (float) (sums[t] / total);
      sums[t] = 0;
    }
  }
  g_free (sums);
  return filter;
}

void
clv_filter_clear (ClvFilter *filter)
{
  g_clear_pointer (&filter->first, g_free);
  g_clear_pointer (&filter->weights, g_free);
}
