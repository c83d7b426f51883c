/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/fast/fast.h"
#include "tests/support/picture.h"

/* The ClvKeypoints of a GRAY8 picture, and in @total their number before the
 * cap. */
GArray *reference_fast (
    const Picture *picture, const ClvFastParams *params, guint *total);
