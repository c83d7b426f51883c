/* SPDX-License-Identifier: MIT */
/* What the parameters come to for one size of picture. */
#pragma once

#include "tvl1.h"

typedef struct
{
  int width, height;
  /* The work done on it; none where it is only a step to the next. */
  int warps, iterations;
} ClvTvl1Level;

typedef struct
{
  float tau, lambda, theta, epsilon;
  int median;
  /* Whether the model has what every preset but `classic` adds to it. */
  gboolean refined;

  /* Level 0 is the frame. The field has the size of level @output, and levels
   * from @finest on are solved. */
  int n_levels, output, finest;
  /* The level to search for a shift of the whole picture, or -1. */
  int searched;
  ClvTvl1Level levels[CLV_TVL1_MAX_LEVELS + 3];
} ClvTvl1Plan;

void clv_tvl1_plan_init (
    ClvTvl1Plan *plan, const ClvTvl1Params *params, int width, int height);

/* Pixels from one row of a level to the next, as pitch_of() in lanes.cl. */
static inline int
clv_tvl1_pitch (const ClvTvl1Level *level)
{
  return clv_round_up (level->width, 8);
}
