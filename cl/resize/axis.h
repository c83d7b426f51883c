/* SPDX-License-Identifier: MIT */
/* The filters. A method is nothing but the weights it gives along one axis. */
#pragma once

#include "resize.h"

/* Output i is the sum over t < @taps of input @first[i] + t, weighted by
 * @weights[i * @taps + t]. All those inputs exist, and @first never falls. */
typedef struct
{
  int taps;
  int *first;
  float *weights;
} ClvAxis;

ClvAxis clv_axis_new (ClvResizeMethod method, int inputs, int outputs);
void clv_axis_clear (ClvAxis *axis);

/* The @taps of that axis, without making it. */
int clv_axis_taps (ClvResizeMethod method, int inputs, int outputs);

/* n if every output is the plain mean of its own n inputs, else 0. */
int clv_axis_box (ClvResizeMethod method, int inputs, int outputs);
