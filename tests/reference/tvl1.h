/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/tvl1/plan.h"
#include "tests/support/picture.h"

/* The flow between two GRAY8 pictures as @plan has it computed, from cold:
 * (dx, dy) for each pixel of the output level, to be freed. @iterations, unless
 * NULL, gets the number done in all. */
float *reference_tvl1 (const ClvTvl1Plan *plan, const Picture *previous,
    const Picture *current, int *iterations);
