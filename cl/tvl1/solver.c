/* SPDX-License-Identifier: MIT */
#include "solver.h"

#include "lanes.cl.h"
#include "solver-cpu.cl.h"
#include "solver-gpu.cl.h"
#include "solver-mali.cl.h"
#include "solver.cl.h"

/* cpu: a tile's rows in flight fit a core's second-level cache, and its margin
 * is one vector. */
#define SWEEP_WIDTH 256
#define SWEEP_HEIGHT 64
#define SWEEP_BATCH 8

/* gpu: the side of a work-group's square, and a work-item's share of it. */
#define TILE 32
#define ROWS 4
/* Up to this many pixels, a launch costs more than wide margins do. */
#define FEW_PIXELS 40000

/* mali: a work-group's pixels, and the most pixels that one group gets through
 * in about the time of a launch. */
#define PIXELS_X 16
#define PIXELS_Y 4
#define LEVEL_SIDE 16
#define SMALL_LEVEL 16384

#define JUDGE_GROUP 64
/* The most iterations in a launch, which keeps every launch short. */
#define MAX_BATCH 32

/* How one level's iterations are cut up. */
typedef struct
{
  enum
  {
    BY_TILE,
    BY_PIXEL,
    BY_LEVEL,
  } kind;
  /* Iterations a launch. */
  int batch;
  cl_int2 tile;
  /* The parts that each note their change: work-groups, or rows BY_PIXEL. */
  int columns, rows;
} Tiling;

/* The least size that cuts @total into as few parts as @most does. */
static int
even_share (int total, int most)
{
  return clv_div_up (total, clv_div_up (total, most));
}

static Tiling
overlapping_tiling (const ClvTvl1Level *level)
{
  if (level->width <= TILE && level->height <= TILE)
    return (Tiling){ BY_TILE, MAX_BATCH, { { TILE, TILE } }, 1, 1 };

  int batch = even_share (
      level->iterations, level->width * level->height <= FEW_PIXELS ? 10 : 5);
  int step = TILE - 2 * batch;

  return (Tiling){ BY_TILE, batch, { { step, step } },
    1 + clv_div_up (MAX (level->width - TILE, 0), step),
    1 + clv_div_up (MAX (level->height - TILE, 0), step) };
}

static Tiling
sweeping_tiling (const ClvTvl1Level *level)
{
  int width = clv_round_up (even_share (level->width, SWEEP_WIDTH), 8);
  int height = even_share (level->height, SWEEP_HEIGHT);

  return (Tiling){ BY_TILE, even_share (level->iterations, SWEEP_BATCH),
    { { width, height } }, clv_div_up (level->width, width),
    clv_div_up (level->height, height) };
}

static Tiling
choose_tiling (ClvVariant variant, const ClvTvl1Level *level)
{
  if (variant == CLV_VARIANT_CPU)
    return sweeping_tiling (level);
  if (variant == CLV_VARIANT_GPU)
    return overlapping_tiling (level);
  if (level->width * level->height <= SMALL_LEVEL)
    return (Tiling){ BY_LEVEL, MAX_BATCH, .columns = 1, .rows = 1 };
  return (Tiling){ BY_PIXEL, 1, .columns = 1, .rows = level->height };
}

/* Of a Progress in solver.cl that does for every level. */
static gsize
progress_size (ClvVariant variant, const ClvTvl1Plan *plan)
{
  gsize changes = 0;

  for (int i = plan->finest; i < plan->n_levels; i++) {
    Tiling tiling = choose_tiling (variant, &plan->levels[i]);

    changes =
        MAX (changes, (gsize) tiling.columns * tiling.rows * tiling.batch);
  }
  return 2 * sizeof (cl_int) + changes * sizeof (cl_float);
}

static ClvTvl1State
state_sizes (gboolean halves, const ClvTvl1Level *level)
{
  gsize pixels = (gsize) clv_tvl1_pitch (level) * level->height;
  /* Interpolation reads one pixel past the last. */
  ClvArray flow = { NULL, (pixels + 1) * CLV_FLOW_PIXEL_SIZE };
  ClvArray records = { NULL, pixels * (halves ? 8 : 16) };

  return (ClvTvl1State){ { flow, flow }, { records, records }, records };
}

static void
build (ClvTvl1Solver *solver)
{
  static const struct
  {
    const char *source;
    int group_x, group_y;
  } variants[] = {
    [CLV_VARIANT_CPU] = { solver_cpu_cl, 1, 1 },
    [CLV_VARIANT_GPU] = { solver_gpu_cl, TILE, TILE / ROWS },
    [CLV_VARIANT_MALI] = { solver_mali_cl, PIXELS_X, PIXELS_Y },
  };
  ClvVariant variant = solver->queue->variant;

  clv_program_free (solver->program);
  solver->program = clv_program_new (solver->queue,
      CLV_SOURCES (lanes_cl, solver_cl, variants[variant].source),
      "-cl-denorms-are-zero -DSWEEP_WIDTH=%d -DSWEEP_BATCH=%d -DTILE=%d "
      "-DROWS=%d -DLEVEL_GROUP=%d -DJUDGE_GROUP=%d -DHALVES=%d",
      SWEEP_WIDTH, SWEEP_BATCH, TILE, ROWS, LEVEL_SIDE * LEVEL_SIDE,
      JUDGE_GROUP, solver->halves);
  solver->iterate = clv_program_kernel (solver->program, "tvl1_iterate",
      variants[variant].group_x, variants[variant].group_y);
  solver->judge =
      clv_program_kernel (solver->program, "tvl1_judge", JUDGE_GROUP, 1);
  if (variant == CLV_VARIANT_MALI) {
    solver->measure =
        clv_program_kernel (solver->program, "tvl1_measure", 16, 1);
    solver->iterate_small = clv_program_kernel (
        solver->program, "tvl1_iterate_small", LEVEL_SIDE, LEVEL_SIDE);
  }
}

gboolean
clv_tvl1_solver_prepare (ClvTvl1Solver *solver, const ClvTvl1Plan *plan)
{
  ClvQueue *queue = solver->queue;
  /* `classic` has nothing to damp rounding where pixels leave the frame. */
  gboolean halves = queue->variant == CLV_VARIANT_MALI && plan->refined;
  ClvTvl1State sizes = state_sizes (halves, &plan->levels[plan->finest]);
  gboolean lost = FALSE;

  if (!solver->program || solver->halves != halves) {
    solver->halves = halves;
    build (solver);
  }

  for (int i = 0; i < 2; i++) {
    lost |= clv_array_ensure (queue, &solver->flow[i], sizes.flow[i].size);
    clv_array_ensure (queue, &solver->duals[i], sizes.duals[i].size);
  }
  clv_array_ensure (queue, &solver->terms, sizes.terms.size);
  if (plan->epsilon > 0)
    clv_array_ensure (
        queue, &solver->progress, progress_size (queue->variant, plan));
  else
    clv_array_clear (queue, &solver->progress);
  return lost;
}

void
clv_tvl1_solver_clear (ClvTvl1Solver *solver)
{
  for (int i = 0; i < 2; i++) {
    clv_array_clear (solver->queue, &solver->flow[i]);
    clv_array_clear (solver->queue, &solver->duals[i]);
  }
  clv_array_clear (solver->queue, &solver->terms);
  clv_array_clear (solver->queue, &solver->progress);
  g_clear_pointer (&solver->program, clv_program_free);
}

void
clv_tvl1_solver_add_footprint (const ClvTvl1Plan *plan, ClvFootprint *footprint)
{
  ClvTvl1State sizes = state_sizes (FALSE, &plan->levels[plan->finest]);

  clv_footprint_add (footprint, 2, sizes.flow[0].size);
  clv_footprint_add (footprint, 2, sizes.duals[0].size);
  clv_footprint_add (footprint, 1, sizes.terms.size);
  for (ClvVariant variant = 0; variant < CLV_N_VARIANTS && plan->epsilon > 0;
       variant++)
    clv_footprint_add (footprint, 1, progress_size (variant, plan));
}

ClvTvl1State
clv_tvl1_solver_state (const ClvTvl1Solver *solver, const ClvTvl1Level *level)
{
  ClvTvl1State state = state_sizes (solver->halves, level);

  for (int i = 0; i < 2; i++) {
    state.flow[i].mem = solver->flow[i].mem;
    state.duals[i].mem = solver->duals[i].mem;
  }
  state.terms.mem = solver->terms.mem;
  return state;
}

static void
swap (ClvArray arrays[2])
{
  ClvArray first = arrays[0];

  arrays[0] = arrays[1];
  arrays[1] = first;
}

void
clv_tvl1_solver_swap_flow (ClvTvl1Solver *solver)
{
  swap (solver->flow);
}

static void
launch_batch (ClvTvl1Solver *solver, const ClvTvl1Plan *plan,
    const ClvTvl1Level *level, const Tiling *tiling, int done, int count)
{
  ClvTvl1State state = clv_tvl1_solver_state (solver, level);
  cl_float rates[] = { plan->lambda * plan->theta, plan->theta,
    plan->tau / plan->theta };
  const ClvArg args[] = { CLV_ARRAY (&state.flow[0]),
    CLV_ARRAY (&state.duals[0]), CLV_ARRAY (&state.flow[1]),
    CLV_ARRAY (&state.duals[1]), CLV_ARRAY (&state.terms),
    CLV_TVL1_SIZE (level), CLV_VALUE (tiling->tile), CLV_VALUE (rates),
    CLV_ARRAY (&solver->progress), CLV_INT (done), CLV_INT (count),
    { CLV_ARG_END } };

  if (tiling->kind == BY_PIXEL)
    clv_kernel_launch (
        solver->iterate, level->width, level->height, FALSE, args);
  else
    clv_kernel_launch (
        tiling->kind == BY_LEVEL ? solver->iterate_small : solver->iterate,
        tiling->columns, tiling->rows, TRUE, args);
}

/* Decides whether the batch just enqueued was the last. */
static void
launch_judge (ClvTvl1Solver *solver, const ClvTvl1Plan *plan,
    const ClvTvl1Level *level, const Tiling *tiling, int done, int count)
{
  ClvTvl1State state = clv_tvl1_solver_state (solver, level);
  float limit = plan->epsilon * plan->epsilon * level->width * level->height;

  if (tiling->kind == BY_PIXEL)
    clv_launch (solver->measure, level->height, 1, CLV_ARRAY (&state.flow[0]),
        CLV_ARRAY (&state.flow[1]), CLV_TVL1_SIZE (level),
        CLV_ARRAY (&solver->progress), CLV_INT (done));
  clv_launch_groups (solver->judge, 1, 1, CLV_ARRAY (&solver->progress),
      CLV_INT (done), CLV_INT (count), CLV_INT (tiling->columns * tiling->rows),
      CLV_FLOAT (limit));
}

void
clv_tvl1_solver_iterate (
    ClvTvl1Solver *solver, const ClvTvl1Plan *plan, const ClvTvl1Level *level)
{
  Tiling tiling = choose_tiling (solver->queue->variant, level);

  for (int done = 0; done < level->iterations; done += tiling.batch) {
    int count = MIN (tiling.batch, level->iterations - done);

    launch_batch (solver, plan, level, &tiling, done, count);
    if (plan->epsilon > 0)
      launch_judge (solver, plan, level, &tiling, done, count);
    swap (solver->flow);
    swap (solver->duals);
  }

  /* One more launch, in case a stop has yet to reach the current state. */
  if (plan->epsilon > 0)
    launch_batch (solver, plan, level, &tiling, level->iterations, 0);
}
