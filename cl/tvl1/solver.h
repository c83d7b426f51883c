/* SPDX-License-Identifier: MIT */
/* TV-L1's iterations, and the memory that they work in. */
#pragma once

#include "plan.h"

#include "cl/runtime/kernel.h"

/* The width and height of a level or a plane, as an int2 argument. */
#define CLV_TVL1_SIZE(of) \
  CLV_VALUE (((cl_int2){ { (of)->width, (of)->height } }))

/* Starts zeroed but for @queue. Its arrays serve every level in turn, laid out
 * as lanes.cl says. */
typedef struct
{
  ClvQueue *queue;
  /* The current ones first. A step writes the second, then swaps them. */
  ClvArray flow[2], duals[2];
  ClvArray terms;

  /*< private >*/
  ClvArray progress, scratch;
  /* The kind of plan that the program is for. */
  gboolean refined;
  ClvProgram *program;
  ClvKernel *iterate, *judge;
  /* On the current level. */
  int launches;
} ClvTvl1Solver;

/* The parts of the arrays that one level takes. */
typedef struct
{
  ClvArray flow[2], duals[2];
  ClvArray terms;
} ClvTvl1State;

/* Makes room for @plan. Returns TRUE if that lost the current flow. */
gboolean clv_tvl1_solver_prepare (
    ClvTvl1Solver *solver, const ClvTvl1Plan *plan);
void clv_tvl1_solver_clear (ClvTvl1Solver *solver);
void clv_tvl1_solver_add_footprint (
    const ClvTvl1Plan *plan, ClvFootprint *footprint);

ClvTvl1State clv_tvl1_solver_state (
    const ClvTvl1Solver *solver, const ClvTvl1Level *level);
void clv_tvl1_solver_swap_flow (ClvTvl1Solver *solver);

/* Enqueues the iterations that follow a level's @warp, on the current flow and
 * terms. Warp 0 starts from duals of zero. */
void clv_tvl1_solver_iterate (ClvTvl1Solver *solver, const ClvTvl1Plan *plan,
    const ClvTvl1Level *level, int warp);
