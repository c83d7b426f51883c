/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/frame/format.h"

#define CLV_BILATERAL_MAX_DIAMETER 31

/* None of these is compiled in, so they can change on any frame for free. */
typedef struct
{
  /* The taps lie within max (@diameter / 2, 1) samples of the centre. */
  int diameter;
  /* In 8-bit levels and in samples. From 0 to infinity. */
  double sigma_color, sigma_space;
  /* Whether U and V are filtered, or copied. */
  gboolean chroma;
} ClvBilateralParams;

/* Edge-preserving smoothing for every 8-bit format. It needs no device memory
 * beyond the two frames. */
typedef struct _ClvBilateral ClvBilateral;

ClvBilateral *clv_bilateral_new (ClvQueue *queue);
void clv_bilateral_free (ClvBilateral *bilateral);

/* @in and @out have one format and size, and do not overlap. */
void clv_bilateral_run (ClvBilateral *bilateral,
    const ClvBilateralParams *params, const ClvFrame *in, const ClvFrame *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvBilateral, clv_bilateral_free)
