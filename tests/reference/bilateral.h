/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/bilateral/bilateral.h"
#include "tests/support/picture.h"

/* Returns @in filtered in double precision. The sigmas are above 0. */
Picture *reference_bilateral (
    const Picture *in, const ClvBilateralParams *params);
