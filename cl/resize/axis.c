/* SPDX-License-Identifier: MIT */
#include "axis.h"

#include <math.h>

typedef struct
{
  ClvResizeMethod method;
  int inputs, outputs;
} Filter;

/* Inclusive, and not yet clamped to the picture. */
typedef struct
{
  int low, high;
} Support;

static Filter
filter_new (ClvResizeMethod method, int inputs, int outputs)
{
  /* Every filter passes its input through at equal size. */
  return (Filter){ inputs == outputs ? CLV_RESIZE_NEAREST : method, inputs,
    outputs };
}

static double
centre (Filter filter, int output)
{
  return (output + 0.5) * filter.inputs / filter.outputs - 0.5;
}

/* Cubic and Lanczos widen when they shrink, to keep out aliasing. */
static double
stretch (Filter filter)
{
  return filter.method == CLV_RESIZE_LINEAR
      ? 1
      : MAX (1, (double) filter.inputs / filter.outputs);
}

static Support
support (Filter filter, int output)
{
  static const int lobes[] = {
    [CLV_RESIZE_LINEAR] = 1, [CLV_RESIZE_CUBIC] = 2, [CLV_RESIZE_LANCZOS] = 3
  };

  if (filter.method == CLV_RESIZE_NEAREST) {
    /* The reciprocal is OpenCV's, and rounds differently from the ratio. */
    int index =
        (int) (output * (1 / ((double) filter.outputs / filter.inputs)));

    return (Support){ index, index };
  }
  if (filter.method == CLV_RESIZE_AREA)
    return (Support){ output * filter.inputs / filter.outputs,
      ((output + 1) * filter.inputs - 1) / filter.outputs };

  double radius = lobes[filter.method] * stretch (filter);

  return (Support){ (int) floor (centre (filter, output) - radius) + 1,
    (int) ceil (centre (filter, output) + radius) - 1 };
}

static double
sinc (double x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

/* Not normalised. @input is within the support. */
static double
weight (Filter filter, int output, int input)
{
  double x = fabs (input - centre (filter, output)) / stretch (filter);

  switch (filter.method) {
    case CLV_RESIZE_LINEAR:
      return 1 - x;
    case CLV_RESIZE_AREA:
      return MIN ((input + 1) * filter.outputs, (output + 1) * filter.inputs) -
          MAX (input * filter.outputs, output * filter.inputs);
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
clv_axis_taps (ClvResizeMethod method, int inputs, int outputs)
{
  Filter filter = filter_new (method, inputs, outputs);
  int taps = 1;

  for (int i = 0; i < outputs; i++) {
    Support range = support (filter, i);

    taps = MAX (taps, range.high - range.low + 1);
  }
  return MIN (taps, inputs);
}

int
clv_axis_box (ClvResizeMethod method, int inputs, int outputs)
{
  gboolean whole = method == CLV_RESIZE_AREA && inputs % outputs == 0;
  gboolean half = method == CLV_RESIZE_LINEAR && inputs == 2 * outputs;

  return whole || half || inputs == outputs ? inputs / outputs : 0;
}

ClvAxis
clv_axis_new (ClvResizeMethod method, int inputs, int outputs)
{
  Filter filter = filter_new (method, inputs, outputs);
  int taps = clv_axis_taps (method, inputs, outputs);
  ClvAxis axis = { taps, g_new (int, outputs),
    g_new (float, (gsize) outputs *taps) };
  double *sums = g_new0 (double, taps);

  for (int i = 0; i < outputs; i++) {
    Support range = support (filter, i);
    int first = axis.first[i] = CLAMP (range.low, 0, inputs - taps);
    double total = 0;

    /* What lies beyond an edge adds to the edge pixel's weight. */
    for (int input = range.low; input <= range.high; input++) {
      double value = weight (filter, i, input);

      sums[CLAMP (input, 0, inputs - 1) - first] += value;
      total += value;
    }
    for (int t = 0; t < taps; t++) {
      axis.weights[i * taps + t] = (float) (sums[t] / total);
      sums[t] = 0;
    }
  }
  g_free (sums);
  return axis;
}

void
clv_axis_clear (ClvAxis *axis)
{
  g_clear_pointer (&axis->first, g_free);
  g_clear_pointer (&axis->weights, g_free);
}
