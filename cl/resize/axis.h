/* SPDX-License-Identifier: MIT */
/* The filters. A method is nothing but the weights it gives along one axis. */
#pragma once

#include "resize.h"

/* Input i covers the span from i to i + 1, and output i the span that starts at
 * (@origin + i @step) / @unit and is @step / @unit long. */
typedef struct
{
  ClvResizeMethod method;
  int inputs, outputs;
  int origin, step, unit;
} ClvAxis;

/* A side of a picture that is @pixels long and has @count samples of some
 * component, one for every 1 << @shift pixels. */
typedef struct
{
  int pixels, count, shift;
  gboolean cosited;
} ClvSampling;

ClvAxis clv_axis_between (
    ClvResizeMethod method, ClvSampling from, ClvSampling to);
ClvAxis clv_axis_identity (int size);

/* How many times the axis shrinks. */
double clv_axis_ratio (const ClvAxis *axis);
/* n if every output is the plain mean of its own n inputs, else 0. */
int clv_axis_box (const ClvAxis *axis);
/* The @taps of its filter, without making that. */
int clv_axis_taps (const ClvAxis *axis);

/* Output i is the sum over t < @taps of input @first[i] + t, weighted by
 * @weights[i * @taps + t]. All those inputs exist, and @first never falls. */
typedef struct
{
  int taps;
  int *first;
  float *weights;
} ClvFilter;

ClvFilter clv_filter_new (const ClvAxis *axis);
void clv_filter_clear (ClvFilter *filter);
