/* SPDX-License-Identifier: MIT */
#pragma once

#include "motion.h"

/* Sets the weight of each match to the share of the frame that it stands for:
 * roughly the places nearer to it than to any other, but none that are far from
 * all. @corner is the frame's, as in ClvExtent. */
void clv_weigh_by_area (ClvMatch *matches, int n_matches, ClvPoint corner);
