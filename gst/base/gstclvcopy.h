/* SPDX-License-Identifier: MIT */
/* New buffers that stand in for an incoming one. */
#pragma once

#include "gst/clv/gstclv-private.h"

/* How the frame that leaves differs from the one that came. */
typedef struct
{
  GstVideoInfo *in_info, *out_info;
  /* Where all of the input lies in the output. */
  GstVideoRectangle picture;
} GstClvChange;

/* A buffer of @memory, which it takes, with the flags, times and metas of
 * @input. Metas that describe or pin the input's memory stay behind, as does
 * the crop meta if it was applied (@cropped). Others follow @change. */
GstBuffer *gst_clv_buffer_new_from (GstBuffer *input, GstMemory *memory,
    const GstClvChange *change, gboolean cropped);

/* A writable buffer with the memory and metas of @input, which it keeps from
 * going back to its pool. */
GstBuffer *gst_clv_buffer_copy_shallow (GstBuffer *input);
