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

/* mali: the side of a square and of a work-group, and the most iterations for
 * which squares overlap. */
#define SQUARE 48
#define SQUARE_GROUP 16
#define SQUARE_BATCH 5
/* The work-groups that fill a Mali of 4 cores, and one of 12. */
#define FEW_GROUPS 16
#define MANY_GROUPS 48

#define JUDGE_GROUP 64
/* Roughly, for an iteration of one pixel and its share of the margins. */
#define OPERATIONS 60.0
/* The most iterations in a launch, which keeps every launch short. */
#define MAX_BATCH 32

/* How one level's iterations are cut up. */
typedef struct
{
  /* Iterations a launch. */
  int batch;
  cl_int2 tile;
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
    return (Tiling){ MAX_BATCH, { { TILE, TILE } }, 1, 1 };

  int batch = even_share (
      level->iterations, level->width * level->height <= FEW_PIXELS ? 10 : 5);
  int step = TILE - 2 * batch;

  return (Tiling){ batch, { { step, step } },
    1 + clv_div_up (MAX (level->width - TILE, 0), step),
    1 + clv_div_up (MAX (level->height - TILE, 0), step) };
}

/* Tiles of @width by @height, to which the kernel adds a margin. */
static Tiling
plain_tiling (const ClvTvl1Level *level, int batch, int width, int height)
{
  return (Tiling){ batch, { { width, height } },
    clv_div_up (level->width, width), clv_div_up (level->height, height) };
}

static Tiling
choose_tiling (ClvVariant variant, const ClvTvl1Level *level)
{
  if (variant == CLV_VARIANT_GPU)
    return overlapping_tiling (level);
  if (variant == CLV_VARIANT_CPU)
    return plain_tiling (level, even_share (level->iterations, SWEEP_BATCH),
        clv_round_up (even_share (level->width, SWEEP_WIDTH), 8),
        even_share (level->height, SWEEP_HEIGHT));
  if (level->width <= SQUARE && level->height <= SQUARE)
    return plain_tiling (level, MAX_BATCH, SQUARE, SQUARE);

  int batch = even_share (level->iterations, SQUARE_BATCH);

  return plain_tiling (level, batch, SQUARE - 2 * batch, SQUARE - 2 * batch);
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

/* As StoredDuals in solver.cl. */
static gsize
duals_size (gboolean refined)
{
  return refined ? 8 : 16;
}

static ClvTvl1State
state_sizes (ClvVariant variant, gboolean refined, const ClvTvl1Level *level)
{
  gsize pixels = (gsize) clv_tvl1_pitch (level) * level->height;
  /* Interpolation reads one pixel past the last. */
  ClvArray flow = { NULL, (pixels + 1) * CLV_FLOW_PIXEL_SIZE };
  ClvArray duals = { NULL, pixels * duals_size (refined) };
  ClvArray terms = { NULL,
    variant == CLV_VARIANT_CPU && !refined ? pixels * 12 : duals.size };

  return (ClvTvl1State){ { flow, flow }, { duals, duals }, terms };
}

/* The work-groups of the mali variant. */
static int
count_groups (const Tiling *tiling)
{
  int tiles = tiling->columns * tiling->rows;

  return MIN (tiles, CLAMP (tiles / 4, FEW_GROUPS, MANY_GROUPS));
}

/* Of a Scratch in solver-mali.cl for each of @groups. */
static gsize
scratch_size (gboolean refined, int groups)
{
  gsize pixel = CLV_FLOW_PIXEL_SIZE + duals_size (refined);

  return groups *
      (pixel * SQUARE * SQUARE +
          sizeof (cl_float) * SQUARE_GROUP * SQUARE_GROUP);
}

static gsize
largest_scratch_size (const ClvTvl1Plan *plan)
{
  int groups = 0;

  for (int i = plan->finest; i < plan->n_levels; i++) {
    Tiling tiling = choose_tiling (CLV_VARIANT_MALI, &plan->levels[i]);

    groups = MAX (groups, count_groups (&tiling));
  }
  return scratch_size (plan->refined, groups);
}

static void
build (ClvTvl1Solver *solver)
{
  static const struct
  {
    const char *source;
    int tile, group_x, group_y;
  } variants[] = {
    [CLV_VARIANT_CPU] = { solver_cpu_cl, SWEEP_WIDTH, 1, 1 },
    [CLV_VARIANT_GPU] = { solver_gpu_cl, TILE, TILE, TILE / ROWS },
    [CLV_VARIANT_MALI] = { solver_mali_cl, SQUARE, SQUARE_GROUP, SQUARE_GROUP },
  };
  ClvVariant variant = solver->queue->variant;

  clv_program_free (solver->program);
  solver->program = clv_program_new (solver->queue,
      CLV_SOURCES (lanes_cl, solver_cl, variants[variant].source),
      "-cl-denorms-are-zero -DTILE=%d -DSWEEP_BATCH=%d -DROWS=%d "
      "-DTILE_GROUP=%d -DJUDGE_GROUP=%d -DREFINED=%d",
      variants[variant].tile, SWEEP_BATCH, ROWS, SQUARE_GROUP * SQUARE_GROUP,
      JUDGE_GROUP, solver->refined);
  solver->iterate = clv_program_kernel (solver->program, "tvl1_iterate",
      variants[variant].group_x, variants[variant].group_y);
  solver->judge =
      clv_program_kernel (solver->program, "tvl1_judge", JUDGE_GROUP, 1);
}

gboolean
clv_tvl1_solver_prepare (ClvTvl1Solver *solver, const ClvTvl1Plan *plan)
{
  ClvQueue *queue = solver->queue;
  ClvTvl1State sizes =
      state_sizes (queue->variant, plan->refined, &plan->levels[plan->finest]);
  gboolean lost = FALSE;

  if (!solver->program || solver->refined != plan->refined) {
    solver->refined = plan->refined;
    build (solver);
  }

  for (int i = 0; i < 2; i++) {
    lost |= clv_array_ensure (queue, &solver->flow[i], sizes.flow[i].size);
    clv_array_ensure (queue, &solver->duals[i], sizes.duals[i].size);
  }
  clv_array_ensure (queue, &solver->terms, sizes.terms.size);
  if (queue->variant == CLV_VARIANT_MALI)
    clv_array_ensure (queue, &solver->scratch, largest_scratch_size (plan));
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
  clv_array_clear (solver->queue, &solver->scratch);
  g_clear_pointer (&solver->program, clv_program_free);
}

void
clv_tvl1_solver_add_footprint (const ClvTvl1Plan *plan, ClvFootprint *footprint)
{
  ClvFootprint most = *footprint;

  for (ClvVariant variant = 0; variant < CLV_N_VARIANTS; variant++) {
    ClvTvl1State sizes =
        state_sizes (variant, plan->refined, &plan->levels[plan->finest]);
    ClvFootprint with = *footprint;

    clv_footprint_add (&with, 2, sizes.flow[0].size);
    clv_footprint_add (&with, 2, sizes.duals[0].size);
    clv_footprint_add (&with, 1, sizes.terms.size);
    if (variant == CLV_VARIANT_MALI)
      clv_footprint_add (&with, 1, largest_scratch_size (plan));
    if (plan->epsilon > 0)
      clv_footprint_add (&with, 1, progress_size (variant, plan));
    most.total = MAX (most.total, with.total);
    most.largest = MAX (most.largest, with.largest);
  }
  *footprint = most;
}

ClvTvl1State
clv_tvl1_solver_state (const ClvTvl1Solver *solver, const ClvTvl1Level *level)
{
  ClvTvl1State state =
      state_sizes (solver->queue->variant, solver->refined, level);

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
    const ClvTvl1Level *level, const Tiling *tiling, int done, int count,
    gboolean ends_level)
{
  ClvTvl1State state = clv_tvl1_solver_state (solver, level);
  cl_float rates[] = { plan->lambda * plan->theta, plan->theta,
    plan->tau / plan->theta, plan->softness };
  cl_int stage[] = { solver->launches++, done, count };
  cl_int2 tiles = { { tiling->columns, tiling->rows } };
  gboolean mali = solver->queue->variant == CLV_VARIANT_MALI;
  int groups = mali ? count_groups (tiling) : tiling->columns * tiling->rows;
  ClvArray scratch = { solver->scratch.mem,
    scratch_size (solver->refined, groups) };
  /* Nothing reads a level's last duals, unless a stop sends it backwards. */
  ClvArray duals_out =
      ends_level && plan->epsilon <= 0 ? (ClvArray){ 0 } : state.duals[1];
  /* Only the mali variant takes the arguments from the scratch memory on. */
  const ClvArg args[] = { CLV_ARRAY (&state.flow[0]),
    CLV_ARRAY (&state.duals[0]), CLV_ARRAY (&state.flow[1]),
    CLV_ARRAY (&duals_out), CLV_ARRAY (&state.terms), CLV_TVL1_SIZE (level),
    CLV_VALUE (tiling->tile), CLV_VALUE (tiles), CLV_VALUE (rates),
    CLV_ARRAY (&solver->progress), CLV_VALUE (stage),
    { mali ? CLV_ARG_ARRAY : CLV_ARG_END, &scratch }, CLV_INT (groups),
    { CLV_ARG_END } };

  clv_kernel_set_cost (solver->iterate,
      OPERATIONS * tiling->batch * level->width * level->height / groups);
  clv_kernel_launch (solver->iterate, mali ? groups : tiling->columns,
      mali ? 1 : tiling->rows, TRUE, args);
}

/* Decides whether the batch just enqueued was the last. */
static void
launch_judge (ClvTvl1Solver *solver, const ClvTvl1Plan *plan,
    const ClvTvl1Level *level, const Tiling *tiling, int done, int count)
{
  float limit = plan->epsilon * plan->epsilon * level->width * level->height;

  clv_launch_groups (solver->judge, 1, 1, CLV_ARRAY (&solver->progress),
      CLV_INT (done), CLV_INT (count), CLV_INT (tiling->columns * tiling->rows),
      CLV_FLOAT (limit));
}

void
clv_tvl1_solver_iterate (ClvTvl1Solver *solver, const ClvTvl1Plan *plan,
    const ClvTvl1Level *level, int warp)
{
  Tiling tiling = choose_tiling (solver->queue->variant, level);

  if (warp == 0)
    solver->launches = 0;
  for (int done = 0; done < level->iterations; done += tiling.batch) {
    int count = MIN (tiling.batch, level->iterations - done);

    launch_batch (solver, plan, level, &tiling, done, count,
        warp == level->warps - 1 && done + count == level->iterations);
    if (plan->epsilon > 0)
      launch_judge (solver, plan, level, &tiling, done, count);
    swap (solver->flow);
    swap (solver->duals);
  }

  /* One more launch, in case a stop has yet to reach the current state. */
  if (plan->epsilon > 0)
    launch_batch (solver, plan, level, &tiling, level->iterations, 0, TRUE);
}
