/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/warp/warp.h"
#include "tests/support/picture.h"

/* Where sample (@x, @y) of a component of @out lies among those of @in. */
void reference_warp_locate (const ClvWarpGeometry *geometry, const Picture *in,
    const Picture *out, int component, int x, int y, double position[2]);

/* The component's level at @position, not yet rounded. */
double reference_warp_sample (const ClvWarpParams *params, const Picture *in,
    int component, const double position[2]);
