/* SPDX-License-Identifier: MIT */
/* Copies frames on the device. It is a kernel, because older Mali drivers let
 * nothing else touch an imported dma-buf. */
#pragma once

#include "format.h"

#include "cl/runtime/kernel.h"

/* Initialise it with the queue alone. */
typedef struct
{
  ClvQueue *queue;

  /*< private >*/
  ClvProgram *program;
  ClvKernel *kernel;
} ClvCopier;

void clv_copier_clear (ClvCopier *copier);

/* @in and @out have one format and size, and any layouts. */
void clv_copier_run (
    ClvCopier *copier, const ClvFrame *in, const ClvFrame *out);
