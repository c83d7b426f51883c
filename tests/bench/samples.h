/* SPDX-License-Identifier: MIT */
/* Clocks and order statistics. Times are in milliseconds. */
#pragma once

#include <glib.h>

double samples_now (void);

/* An array of double. */
GArray *samples_new (void);
/* Calls @run once and adds how long it took, which it returns. */
double samples_time (GArray *samples, void (*run) (gpointer), gpointer data);
/* The value that @fraction of the samples lie below; sorts them. */
double samples_quantile (GArray *samples, double fraction);
/* The median of @count calls of @run. */
double samples_median_of (guint count, void (*run) (gpointer), gpointer data);
