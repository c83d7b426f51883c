/* SPDX-License-Identifier: MIT */
/* Coarse motion between successive pictures, by matching patches. It finds
 * large motions under any light, which a variational method can then refine.
 * match.c describes the method. */
#pragma once

#include "survey.h"

#include "cl/runtime/plane.h"

/* The side of a cell, in pixels of its pyramid level. */
#define CLV_MATCH_CELL 4

typedef struct _ClvMatcher ClvMatcher;

typedef struct
{
  /* Of the pictures. */
  int width, height;
  /* The pyramid levels that are matched; level i is halved i times. */
  int finest, coarsest;
  /* The level that a flow is rated on: @finest, or a finer one, which is then
   * matched only for that. */
  int rated;
  /* How often the cells of each level look at their neighbours. At least 1. */
  int rounds;
  /* How many distant shifts a cell with a poor match tries. At most 625. */
  int tries;
} ClvMatchPlan;

/* A match for each cell of the finest level, valid until the next picture. */
typedef struct
{
  /* Float pairs (dx, dy) in cells, with rows padded to 8 of them. */
  ClvArray shifts;
  int columns, rows;
  /* The picture's size in cells. The last column and row may reach past it. */
  float width, height;
  /* One ClvSurvey. */
  ClvArray survey;
} ClvMatches;

/* A plan whose coarsest level finds motions of an eighth of the longer side.
 * A small picture is matched on a finer level than @finest. */
ClvMatchPlan clv_match_plan (
    int width, int height, int finest, int rounds, int tries);
void clv_match_add_footprint (
    const ClvMatchPlan *plan, ClvFootprint *footprint);

ClvMatcher *clv_matcher_new (ClvQueue *queue);
void clv_matcher_free (ClvMatcher *matcher);

/* Makes @luma the current picture, and the current one the previous. */
void clv_matcher_add_picture (
    ClvMatcher *matcher, const ClvMatchPlan *plan, const ClvPlane *luma);

/* Enqueues the matches from the previous picture to the current one. Both must
 * have been added with the same size and levels. */
ClvMatches clv_matcher_match (ClvMatcher *matcher);

/* Puts the matches back into @flow wherever they fit the pictures clearly
 * better. @flow covers the picture, with vectors in its own pixels. */
void clv_matcher_restore (ClvMatcher *matcher, const ClvPlane *flow);

/* Fills @confidence with a float from 0 to 1 for each vector of @field, which
 * covers the picture and has vectors in the picture's pixels. It must be the
 * last use of the matches. */
void clv_matcher_rate (
    ClvMatcher *matcher, const ClvPlane *field, const ClvPlane *confidence);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvMatcher, clv_matcher_free)
