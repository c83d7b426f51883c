/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/resize/resize.h"
#include "tests/support/picture.h"

/* What clv_resize_run() should put in @out, in double precision. */
void reference_resize (
    const ClvResizeParams *params, const Picture *in, Picture *out);
