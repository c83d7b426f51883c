/* SPDX-License-Identifier: MIT */
/* Fits a motion to matches of which many follow other motions, or none. */
#pragma once

#include "motion.h"

typedef struct
{
  /* The richest model to use, and the frame's corner as in ClvExtent. */
  ClvMotionModel model;
  ClvPoint corner;
  /* About how far a match that agrees may be from the motion. */
  double tolerance;
  /* One that is nearer than this always agrees. */
  double min_reach;
} ClvConsensus;

/* Roughly the motion that the most weight agrees with. At least one match must
 * have some weight. */
ClvMotion clv_consensus_search (
    const ClvConsensus *consensus, const ClvMatch *matches, int n_matches);

/* Improves @motion on the matches that agree with it, and sets @model to the
 * one that they determine. Returns the distance within which they agree. */
double clv_consensus_refine (const ClvConsensus *consensus,
    const ClvMatch *matches, int n_matches, ClvMotionModel *model,
    ClvMotion *motion);

/* Tukey's biweight: 1 for no @residual, and 0 from a length of @reach on. */
static inline double
clv_biweight (ClvPoint residual, double reach)
{
  double rest = 1 - clv_point_square (residual) / (reach * reach);

  return rest > 0 ? rest * rest : 0;
}
