/* SPDX-License-Identifier: MIT */
#include "samples.h"

#include <gst/gst.h>

double
samples_now (void)
{
  return (double) gst_util_get_timestamp () / GST_MSECOND;
}

GArray *
samples_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (double));
}

double
samples_time (GArray *samples, void (*run) (gpointer), gpointer data)
{
  double start = samples_now ();

  run (data);
  double time = samples_now () - start;
  g_array_append_val (samples, time);
  return time;
}

static int
compare (gconstpointer a, gconstpointer b)
{
  double first = *(const double *) a, second = *(const double *) b;

  return (first > second) - (first < second);
}

double
samples_quantile (GArray *samples, double fraction)
{
  g_array_sort (samples, compare);
  return g_array_index (samples, double,
      MIN ((guint) (fraction * samples->len), samples->len - 1));
}

double
samples_median_of (guint count, void (*run) (gpointer), gpointer data)
{
  g_autoptr (GArray) samples = samples_new ();

  for (guint i = 0; i < count; i++)
    samples_time (samples, run, data);
  return samples_quantile (samples, 0.5);
}
