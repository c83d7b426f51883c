/* SPDX-License-Identifier: MIT */
#include "tvl1.h"

#include "solver.h"

#include "exposure.cl.h"
#include "lanes.cl.h"
#include "search.cl.h"
#include "stages.cl.h"

/* As in lanes.cl. */
#define APRON 8
#define EXPOSURE_GROUP 64
#define SEARCH_GROUP 256

typedef struct
{
  ClvArray levels[G_N_ELEMENTS (((ClvTvl1Plan *) NULL)->levels)];
} Pyramid;

struct _ClvTvl1
{
  ClvQueue *queue;
  ClvProgram *program;
  ClvKernel *import, *shrink, *resample, *warp_classic, *warp_refined, *median,
      *fit_exposure, *search;
  ClvArray exposure;
  ClvTvl1Solver solver;

  /* The last run's. */
  ClvTvl1Plan plan;
  Pyramid pyramids[2];
  Pyramid *previous, *current;
  gboolean has_picture;
  /* The size of the last field, if the solver still has it; else zeros. */
  ClvTvl1Level last_field;
};

ClvTvl1 *
clv_tvl1_new (ClvQueue *queue)
{
  ClvTvl1 *tvl1 = g_new0 (ClvTvl1, 1);

  tvl1->queue = tvl1->solver.queue = queue;
  tvl1->previous = &tvl1->pyramids[0];
  tvl1->current = &tvl1->pyramids[1];
  return tvl1;
}

static void
drop_levels (ClvTvl1 *tvl1, int first)
{
  for (int i = first; i < tvl1->plan.n_levels; i++) {
    clv_array_clear (tvl1->queue, &tvl1->previous->levels[i]);
    clv_array_clear (tvl1->queue, &tvl1->current->levels[i]);
  }
}

void
clv_tvl1_free (ClvTvl1 *tvl1)
{
  drop_levels (tvl1, 0);
  clv_tvl1_solver_clear (&tvl1->solver);
  clv_array_clear (tvl1->queue, &tvl1->exposure);
  clv_program_free (tvl1->program);
  g_free (tvl1);
}

void
clv_tvl1_reset (ClvTvl1 *tvl1)
{
  tvl1->has_picture = FALSE;
}

gboolean
clv_tvl1_has_previous (const ClvTvl1 *tvl1, int width, int height)
{
  return tvl1->has_picture && tvl1->plan.levels[0].width == width &&
      tvl1->plan.levels[0].height == height;
}

ClvPlane
clv_tvl1_field_shape (const ClvTvl1Params *params, int width, int height)
{
  int columns = clv_div_up (width, params->downscale);

  return (ClvPlane){
    .stride = columns * CLV_FLOW_PIXEL_SIZE,
    .width = columns,
    .height = clv_div_up (height, params->downscale),
    .pixel_size = CLV_FLOW_PIXEL_SIZE,
  };
}

static int
picture_pitch (const ClvTvl1Level *level)
{
  return clv_tvl1_pitch (level) + 2 * APRON;
}

static gsize
picture_size (const ClvTvl1Level *level)
{
  return sizeof (cl_float) * picture_pitch (level) * level->height;
}

ClvFootprint
clv_tvl1_footprint (const ClvTvl1Params *params, int width, int height)
{
  ClvPlane field = clv_tvl1_field_shape (params, width, height);
  ClvFootprint footprint = { 0 };
  ClvTvl1Plan plan;

  clv_tvl1_plan_init (&plan, params, width, height);
  for (int i = 0; i < plan.n_levels; i++)
    clv_footprint_add (&footprint, 2, picture_size (&plan.levels[i]));
  clv_tvl1_solver_add_footprint (&plan, &footprint);
  clv_footprint_add (&footprint, 1, sizeof (cl_float2));
  clv_footprint_add (&footprint, 1, (guint64) field.stride * field.height);
  return footprint;
}

static ClvKernel *
stage (ClvTvl1 *tvl1, const char *name)
{
  gboolean rows = tvl1->queue->variant == CLV_VARIANT_CPU;

  return clv_program_kernel (tvl1->program, name, rows ? 1 : 32, rows ? 8 : 4);
}

static void
build (ClvTvl1 *tvl1)
{
  clv_program_free (tvl1->program);
  tvl1->program = clv_program_new (tvl1->queue,
      CLV_SOURCES (lanes_cl, exposure_cl, search_cl, stages_cl),
      "-cl-denorms-are-zero -DEXPOSURE_GROUP=%d -DHALVES=%d", EXPOSURE_GROUP,
      tvl1->solver.halves);
  tvl1->fit_exposure =
      clv_program_kernel (tvl1->program, "tvl1_exposure", EXPOSURE_GROUP, 1);
  tvl1->search =
      clv_program_kernel (tvl1->program, "tvl1_search", SEARCH_GROUP, 1);
  clv_array_ensure (tvl1->queue, &tvl1->exposure, sizeof (cl_float2));
  tvl1->import = stage (tvl1, "tvl1_import");
  tvl1->shrink = stage (tvl1, "tvl1_shrink");
  tvl1->resample = stage (tvl1, "tvl1_resample");
  tvl1->warp_classic = stage (tvl1, "tvl1_warp_classic");
  tvl1->warp_refined = stage (tvl1, "tvl1_warp_refined");
  tvl1->median = stage (tvl1, "tvl1_median");
}

/* Work-items for a row of @columns, as FOR_EACH_X in lanes.cl shares it out. */
static int
across (const ClvTvl1 *tvl1, int columns)
{
  return tvl1->queue->variant == CLV_VARIANT_CPU ? 1 : columns;
}

static void
shrink_levels (ClvTvl1 *tvl1, Pyramid *pyramid)
{
  const ClvTvl1Plan *plan = &tvl1->plan;

  for (int i = 1; i < plan->n_levels; i++) {
    const ClvTvl1Level *level = &plan->levels[i];
    gboolean blur = plan->refined || i <= plan->output;

    clv_launch (tvl1->shrink, across (tvl1, picture_pitch (level)),
        level->height, CLV_ARRAY (&pyramid->levels[i - 1]),
        CLV_TVL1_SIZE (level - 1), CLV_ARRAY (&pyramid->levels[i]),
        CLV_TVL1_SIZE (level), CLV_FLOAT (blur ? 0.25F : 0));
  }
}

static gboolean
same_pyramid (const ClvTvl1Plan *a, const ClvTvl1Plan *b)
{
  gboolean same = a->n_levels == b->n_levels && a->output == b->output &&
      a->refined == b->refined;

  for (int i = 0; i < a->n_levels && same; i++)
    same = a->levels[i].width == b->levels[i].width &&
        a->levels[i].height == b->levels[i].height;
  return same;
}

/* Level 0 is the same under any parameters, so a change of them costs no field:
 * the previous pyramid is made again from it. */
static void
adopt_plan (ClvTvl1 *tvl1, const ClvTvl1Plan *plan)
{
  gboolean same = same_pyramid (plan, &tvl1->plan);
  gboolean halves = tvl1->solver.halves;

  drop_levels (tvl1, plan->n_levels);
  tvl1->plan = *plan;
  for (int i = 0; i < plan->n_levels; i++) {
    gsize size = picture_size (&plan->levels[i]);

    clv_array_ensure (tvl1->queue, &tvl1->previous->levels[i], size);
    clv_array_ensure (tvl1->queue, &tvl1->current->levels[i], size);
  }
  if (clv_tvl1_solver_prepare (&tvl1->solver, plan) || !tvl1->has_picture)
    tvl1->last_field = (ClvTvl1Level){ 0 };
  if (!tvl1->program || tvl1->solver.halves != halves)
    build (tvl1);
  if (tvl1->has_picture && !same)
    shrink_levels (tvl1, tvl1->previous);
}

/* Resizes the solver's flow, which is that of @from, into @to, with vectors in
 * the pixels of @units. An empty @from gives zeros. */
static void
resample (ClvTvl1 *tvl1, const ClvTvl1Level *from, const ClvTvl1Level *units,
    const ClvPlane *to, const ClvArray *duals)
{
  int columns = to->stride / CLV_FLOW_PIXEL_SIZE;
  ClvArray flow = { 0 };
  cl_float2 scale = { { 0, 0 } };

  if (from->width > 0) {
    flow = clv_tvl1_solver_state (&tvl1->solver, from).flow[0];
    scale = (cl_float2){ { (float) units->width / from->width,
        (float) units->height / from->height } };
  }
  clv_launch (tvl1->resample, across (tvl1, columns), to->height,
      CLV_ARRAY (&flow), CLV_TVL1_SIZE (from), CLV_VALUE (scale), CLV_OUT (to),
      CLV_TVL1_SIZE (to), CLV_INT (columns), CLV_ARRAY (duals));
}

static void
start_level (ClvTvl1 *tvl1, const ClvTvl1Level *level, const ClvTvl1Level *from)
{
  ClvTvl1State state = clv_tvl1_solver_state (&tvl1->solver, level);
  ClvPlane flow = { state.flow[1].mem, 0,
    clv_tvl1_pitch (level) * CLV_FLOW_PIXEL_SIZE, level->width, level->height,
    CLV_FLOW_PIXEL_SIZE };

  resample (tvl1, from, level, &flow, &state.duals[0]);
  clv_tvl1_solver_swap_flow (&tvl1->solver);
}

static void
fit_exposure (ClvTvl1 *tvl1, int index)
{
  const ClvTvl1Level *level = &tvl1->plan.levels[index];
  ClvTvl1State state = clv_tvl1_solver_state (&tvl1->solver, level);

  clv_launch_groups (tvl1->fit_exposure, 1, 1,
      CLV_ARRAY (&tvl1->previous->levels[index]),
      CLV_ARRAY (&tvl1->current->levels[index]), CLV_ARRAY (&state.flow[0]),
      CLV_TVL1_SIZE (level), CLV_ARRAY (&tvl1->exposure),
      CLV_INT (index == tvl1->plan.n_levels - 1));
}

static void
warp (ClvTvl1 *tvl1, int index)
{
  const ClvTvl1Level *level = &tvl1->plan.levels[index];
  ClvTvl1State state = clv_tvl1_solver_state (&tvl1->solver, level);
  ClvArray *previous = &tvl1->previous->levels[index];
  ClvArray *current = &tvl1->current->levels[index];

  clv_launch (tvl1->plan.refined ? tvl1->warp_refined : tvl1->warp_classic,
      across (tvl1, level->width), level->height, CLV_ARRAY (previous),
      CLV_ARRAY (current), CLV_ARRAY (&state.flow[0]), CLV_ARRAY (&state.terms),
      CLV_TVL1_SIZE (level), CLV_ARRAY (&tvl1->exposure));
}

static void
median (ClvTvl1 *tvl1, const ClvTvl1Level *level)
{
  ClvTvl1State state = clv_tvl1_solver_state (&tvl1->solver, level);

  clv_launch (tvl1->median, across (tvl1, 2 * clv_tvl1_pitch (level)),
      level->height, CLV_ARRAY (&state.flow[0]), CLV_ARRAY (&state.flow[1]),
      CLV_TVL1_SIZE (level), CLV_INT (tvl1->plan.median));
  clv_tvl1_solver_swap_flow (&tvl1->solver);
}

/* Leaves the flow to start from in the solver, and returns its size. */
static ClvTvl1Level
first_guess (ClvTvl1 *tvl1, gboolean warm_start)
{
  int index = tvl1->plan.searched;
  ClvTvl1Level pixel = { 1, 1 };
  ClvTvl1State state = clv_tvl1_solver_state (&tvl1->solver, &pixel);

  if (warm_start && tvl1->last_field.width > 0)
    return tvl1->last_field;
  if (index < 0)
    return (ClvTvl1Level){ 0 };

  clv_launch_groups (tvl1->search, 1, 1,
      CLV_ARRAY (&tvl1->previous->levels[index]),
      CLV_ARRAY (&tvl1->current->levels[index]),
      CLV_TVL1_SIZE (&tvl1->plan.levels[index]), CLV_ARRAY (&state.flow[0]));
  return pixel;
}

static void
solve (ClvTvl1 *tvl1, gboolean warm_start, const ClvPlane *field)
{
  const ClvTvl1Plan *plan = &tvl1->plan;
  ClvTvl1Level from = first_guess (tvl1, warm_start);

  for (int i = plan->n_levels - 1; i >= plan->finest; i--) {
    const ClvTvl1Level *level = &plan->levels[i];

    start_level (tvl1, level, &from);
    if (plan->refined)
      fit_exposure (tvl1, i);
    for (int j = 0; j < level->warps; j++) {
      warp (tvl1, i);
      clv_tvl1_solver_iterate (&tvl1->solver, plan, level);
      if (plan->median > 0)
        median (tvl1, level);
    }
    from = *level;
  }
  resample (tvl1, &from, &plan->levels[0], field, &(ClvArray){ 0 });
  tvl1->last_field = from;
}

void
clv_tvl1_run (ClvTvl1 *tvl1, const ClvTvl1Params *params, const ClvPlane *luma,
    const ClvPlane *field)
{
  Pyramid *spare = tvl1->previous;
  ClvTvl1Plan plan;

  tvl1->has_picture = clv_tvl1_has_previous (tvl1, luma->width, luma->height);
  tvl1->previous = tvl1->current;
  tvl1->current = spare;
  clv_tvl1_plan_init (&plan, params, luma->width, luma->height);
  adopt_plan (tvl1, &plan);

  clv_launch (tvl1->import, across (tvl1, picture_pitch (&plan.levels[0])),
      luma->height, CLV_IN (luma), CLV_ARRAY (&tvl1->current->levels[0]),
      CLV_TVL1_SIZE (luma));
  shrink_levels (tvl1, tvl1->current);
  if (tvl1->has_picture)
    solve (tvl1, params->warm_start, field);
  tvl1->has_picture = TRUE;
}
