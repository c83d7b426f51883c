/* SPDX-License-Identifier: MIT */
/* The buffers that leave an element, and the metas that follow them there. */
#pragma once

#include "gstclvframe.h"
#include "gstclvinput.h"

/* Takes @buffer, which @input describes, and returns a writable buffer with the
 * same frame. That is the input's copy on the device if one was made, so that
 * the next element finds the frame there. */
GstBuffer *gst_clv_output_pass_on (GstBuffer *buffer, GstClvInput *input);

/* A buffer of @picture, which it takes, with the flags, times and metas of the
 * frame's input. The metas follow the frame's mapping. */
GstBuffer *gst_clv_output_new (const GstClvFrame *frame, GstMemory *picture,
    const GstClvInput *input, gboolean add_resize_meta);
