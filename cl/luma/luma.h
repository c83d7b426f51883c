/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/frame/format.h"

/* Gives the analysers a plane of 8-bit intensity for any 8-bit frame. */
typedef struct _ClvLuma ClvLuma;

ClvLuma *clv_luma_new (ClvQueue *queue);
void clv_luma_free (ClvLuma *luma);

/* Y as stored, or the rounded 0.299 R + 0.587 G + 0.114 B. That is the frame's
 * own plane where it has one, else a private one, valid until the next call.
 * Failure is left in the queue. */
ClvPlane clv_luma_extract (ClvLuma *luma, const ClvFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvLuma, clv_luma_free)
