/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/frame/format.h"

/* Gives the analysers a plane of 8-bit intensity for any frame. */
typedef struct _ClvLuma ClvLuma;

ClvLuma *clv_luma_new (ClvQueue *queue);
void clv_luma_free (ClvLuma *luma);

/* Returns the frame's own plane where it has such a one, and otherwise a
 * private one that is valid until the next call. Failure is left in the queue.
 */
ClvPlane clv_luma_extract (ClvLuma *luma, const ClvFrame *frame);

/* How many planes, from the first, that function reads. */
static inline int
clv_luma_count_planes (const ClvFormat *format)
{
  return format->model == CLV_MODEL_RGB ? format->n_planes : 1;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvLuma, clv_luma_free)
