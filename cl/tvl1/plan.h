/* SPDX-License-Identifier: MIT */
/* What the parameters come to for one size of picture. */
#pragma once

#include "tvl1.h"

#include "cl/match/match.h"

typedef struct
{
  int width, height;
  /* The work done on it; none where it is only a step to the next. */
  int warps, iterations;
} ClvTvl1Level;

typedef struct
{
  float tau, lambda, theta, epsilon;
  /* In (grey levels a pixel)², as tvl1.c uses it. */
  float softness;
  int median;
  /* Whether the model has what every preset but `classic` adds to it. */
  gboolean refined;

  /* Level 0 is the frame. The field has the size of level @output, and levels
   * from @finest on are solved. */
  int n_levels, output, finest;
  /* Whether patches are matched, to start from or for a confidence, and how. */
  gboolean matched;
  ClvMatchPlan match;
  /* The level at whose start the matches that smaller levels lost are put back.
   */
  int restored;
  ClvTvl1Level levels[CLV_TVL1_MAX_LEVELS + 3];
} ClvTvl1Plan;

void clv_tvl1_plan_init (
    ClvTvl1Plan *plan, const ClvTvl1Params *params, int width, int height);

/* How much of the frame's noise counts on level @index. White noise falls with
 * the scale, but an error there is also worth more of the frame's pixels. */
float clv_tvl1_noise_share (const ClvTvl1Plan *plan, int index);

/* Pixels from one row of a level to the next, as pitch_of() in lanes.cl. */
static inline int
clv_tvl1_pitch (const ClvTvl1Level *level)
{
  return clv_round_up (level->width, 8);
}
