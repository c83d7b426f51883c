/* SPDX-License-Identifier: MIT */
/* Makes an incoming frame readable by kernels, in the cheapest way there is. */
#pragma once

#include "gstclvlayout.h"
#include "gstclvstream.h"

typedef struct
{
  /* Set by the caller. */
  GstBuffer *buffer;
  const GstVideoInfo *info;
  GstClvLayout layout;
  /* Kernels will read only the first plane. */
  gboolean luma_only;
  /* Why it must be copied whole, if it must. */
  const gchar *must_copy;
  /* The element will hold the frame, so it needs a @copy in any case. */
  gboolean keep;

  ClvFrame frame;
  /* Kernels read @buffer behind its owner's back, so it must be held. */
  gboolean borrowed;
  /* The whole frame in the default layout, if it was copied and the copy can
   * stand in for it. The caller's to unref. */
  GstMemory *copy;
} GstClvInput;

/* Failure is left in the stream's queue. */
void gst_clv_input_open (GstClvInput *input, GstClvStream *stream);
