/* SPDX-License-Identifier: MIT */
/* TV-L1 optical flow, after Zach, Pock and Bischof, "A duality based approach
 * for realtime TV-L1 optical flow" (DAGM 2007). The flow u = (u1, u2) from
 * picture I0 to picture I1 minimises, summed over the pixels x,
 *
 *   E(u) = lambda |I1(x + u) - I0(x)| + |grad u1| + |grad u2|
 *
 * A warp makes the first term linear around the flow so far, as
 * rho(u) = offset + g . u, where g is the pictures' gradient. The two terms are
 * then given a flow each, u and v, tied by |u - v|² / (2 theta). An iteration
 * solves for v exactly, and takes one step of Chambolle's projection ("An
 * algorithm for total variation minimization and applications", JMIV 2004) for
 * each component of u and its dual variable p:
 *
 *   v = u + g clamp (-rho(u) / |g|², -lambda theta, lambda theta)
 *   u = v + theta div p
 *   p = (p + tau / theta grad u) / (1 + tau / theta |grad u|)
 *
 * Each level of a pyramid starts from the flow of the next smaller one.
 *
 * That is `classic`, which starts from zero. The other presets are called
 * refined. They start from matched patches (cl/match), and minimise
 *
 *   E(u) = lambda w |D1(x + u) - D0(x)| + a |du/dx| + b |du/dy|
 *
 * where D is a picture's local detail, which light does not change, and the
 * last two norms are sums over the components. terms.cl defines D and the
 * weights w, a and b. The step for p is then a plain clamp to [-a, a] across
 * and [-b, b] down, and |g|² has a `softness` added. A median follows each
 * warp, as in Wedel, Pock, Zach, Bischof and Cremers, "An improved algorithm
 * for TV-L1 optical flow" (2009). */
#include "tvl1.h"

#include "solver.h"

#include "lanes.cl.h"
#include "stages.cl.h"
#include "terms.cl.h"

/* As in lanes.cl. */
#define APRON 8

typedef struct
{
  ClvArray levels[G_N_ELEMENTS (((ClvTvl1Plan *) NULL)->levels)];
} Pyramid;

struct _ClvTvl1
{
  ClvQueue *queue;
  ClvProgram *program;
  ClvKernel *import, *export, *shrink, *resample, *detail, *warp_classic,
      *warp_refined, *median3, *median5;
  /* Only while the plan uses matches. */
  ClvMatcher *matcher;
  /* Both pictures' detail, on the level that is being solved. */
  ClvArray details;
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
  clv_array_clear (tvl1->queue, &tvl1->details);
  g_clear_pointer (&tvl1->matcher, clv_matcher_free);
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

gsize
clv_tvl1_field_size (const ClvTvl1Params *params, int width, int height)
{
  ClvPlane field = clv_tvl1_field_shape (params, width, height);

  return (gsize) field.width * field.height *
      (CLV_FLOW_PIXEL_SIZE +
          (params->confidence ? CLV_FLOW_CONFIDENCE_SIZE : 0));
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

static gsize
details_size (const ClvTvl1Level *level)
{
  return 2 * sizeof (cl_short) * picture_pitch (level) * level->height;
}

ClvFootprint
clv_tvl1_footprint (const ClvTvl1Params *params, int width, int height)
{
  ClvFootprint footprint = { 0 };
  ClvTvl1Plan plan;

  clv_tvl1_plan_init (&plan, params, width, height);
  for (int i = 0; i < plan.n_levels; i++)
    clv_footprint_add (&footprint, 2, picture_size (&plan.levels[i]));
  clv_tvl1_solver_add_footprint (&plan, &footprint);
  if (plan.matched)
    clv_match_add_footprint (&plan.match, &footprint);
  if (plan.refined)
    clv_footprint_add (&footprint, 1, details_size (&plan.levels[plan.finest]));
  clv_footprint_add (
      &footprint, 1, clv_tvl1_field_size (params, width, height));
  return footprint;
}

/* The rows that a work-item goes down in the kernels that take a band. */
static int
band (const ClvTvl1 *tvl1)
{
  return tvl1->queue->variant == CLV_VARIANT_CPU ? 8 : 4;
}

/* A kernel whose work-items take @rows each. */
static ClvKernel *
stage (ClvTvl1 *tvl1, const char *name, int rows)
{
  if (tvl1->queue->variant == CLV_VARIANT_CPU)
    return clv_program_kernel (tvl1->program, name, 1, rows > 1 ? 2 : 8);
  return clv_program_kernel (tvl1->program, name, 32, 4);
}

/* They compile while the solver waits for its own. */
static void
start_programs (ClvTvl1 *tvl1)
{
  if (!tvl1->plan.matched)
    g_clear_pointer (&tvl1->matcher, clv_matcher_free);
  else if (!tvl1->matcher)
    tvl1->matcher = clv_matcher_new (tvl1->queue);
  if (!tvl1->program)
    tvl1->program = clv_program_new (tvl1->queue,
        CLV_SOURCES (lanes_cl, stages_cl, terms_cl),
        "-cl-denorms-are-zero -DBAND=%d", band (tvl1));
}

static void
take_kernels (ClvTvl1 *tvl1)
{
  tvl1->import = stage (tvl1, "tvl1_import", 1);
  tvl1->export = clv_program_kernel (tvl1->program, "tvl1_export", 32, 4);
  tvl1->shrink = stage (tvl1, "tvl1_shrink", 1);
  tvl1->resample = stage (tvl1, "tvl1_resample", band (tvl1));
  tvl1->detail = stage (tvl1, "tvl1_detail", band (tvl1));
  tvl1->warp_classic = stage (tvl1, "tvl1_warp_classic", 1);
  tvl1->warp_refined = stage (tvl1, "tvl1_warp_refined", 1);
  tvl1->median3 = stage (tvl1, "tvl1_median3", band (tvl1));
  tvl1->median5 = stage (tvl1, "tvl1_median5", 1);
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
      a->refined == b->refined && a->matched == b->matched &&
      a->match.rated == b->match.rated;

  for (int i = 0; i < a->n_levels && same; i++)
    same = a->levels[i].width == b->levels[i].width &&
        a->levels[i].height == b->levels[i].height;
  return same;
}

static void
match_previous_again (ClvTvl1 *tvl1)
{
  const ClvTvl1Level *level = &tvl1->plan.levels[0];
  /* The current picture has not arrived yet, so its memory is free. */
  ClvPlane luma = { tvl1->current->levels[0].mem, 0, level->width, level->width,
    level->height, 1 };

  clv_launch (tvl1->export, level->width, level->height,
      CLV_ARRAY (&tvl1->previous->levels[0]), CLV_TVL1_SIZE (level),
      CLV_OUT (&luma));
  clv_matcher_add_picture (tvl1->matcher, &tvl1->plan.match, &luma);
}

/* Level 0 is the same under any parameters, so a change of them costs no field:
 * the previous pyramid is made again from it. */
static void
adopt_plan (ClvTvl1 *tvl1, const ClvTvl1Plan *plan)
{
  gboolean same = same_pyramid (plan, &tvl1->plan);

  drop_levels (tvl1, plan->n_levels);
  tvl1->plan = *plan;
  for (int i = 0; i < plan->n_levels; i++) {
    gsize size = picture_size (&plan->levels[i]);

    clv_array_ensure (tvl1->queue, &tvl1->previous->levels[i], size);
    clv_array_ensure (tvl1->queue, &tvl1->current->levels[i], size);
  }
  start_programs (tvl1);
  if (clv_tvl1_solver_prepare (&tvl1->solver, plan) || !tvl1->has_picture)
    tvl1->last_field = (ClvTvl1Level){ 0 };
  if (!tvl1->import)
    take_kernels (tvl1);
  if (plan->refined)
    clv_array_ensure (tvl1->queue, &tvl1->details,
        details_size (&plan->levels[plan->finest]));
  else
    clv_array_clear (tvl1->queue, &tvl1->details);

  if (tvl1->has_picture && !same) {
    shrink_levels (tvl1, tvl1->previous);
    if (plan->matched)
      match_previous_again (tvl1);
  }
}

/* A flow to resample. Zeroed, it stands for no motion. */
typedef struct
{
  ClvArray vectors;
  int width, height;
  /* The picture's size in its pixels, which are also its vectors' unit. */
  cl_float2 extent;
} Flow;

static Flow
solver_flow (const ClvTvl1 *tvl1, const ClvTvl1Level *level)
{
  return (Flow){ clv_tvl1_solver_state (&tvl1->solver, level).flow[0],
    level->width, level->height, { { level->width, level->height } } };
}

/* Resizes @from into @to, with vectors in the pixels of @units. */
static void
resample (ClvTvl1 *tvl1, const Flow *from, const ClvTvl1Level *units,
    const ClvArray *survey, const ClvPlane *to)
{
  int columns = to->stride / CLV_FLOW_PIXEL_SIZE;
  cl_float2 scale = { { 0, 0 } };

  if (from->width > 0)
    scale = (cl_float2){ { units->width / from->extent.s[0],
        units->height / from->extent.s[1] } };
  clv_launch (tvl1->resample, across (tvl1, columns),
      clv_div_up (to->height, band (tvl1)), CLV_ARRAY (&from->vectors),
      CLV_TVL1_SIZE (from), CLV_VALUE (from->extent), CLV_VALUE (scale),
      CLV_ARRAY (survey), CLV_OUT (to), CLV_TVL1_SIZE (to), CLV_INT (columns));
}

/* @survey is empty unless the plan is refined. */
static void
start_level (ClvTvl1 *tvl1, int index, const Flow *from, const ClvArray *survey)
{
  const ClvTvl1Plan *plan = &tvl1->plan;
  const ClvTvl1Level *level = &plan->levels[index];
  ClvTvl1State state = clv_tvl1_solver_state (&tvl1->solver, level);
  ClvArray details = { tvl1->details.mem, details_size (level) };
  ClvPlane flow = { state.flow[1].mem, 0,
    clv_tvl1_pitch (level) * CLV_FLOW_PIXEL_SIZE, level->width, level->height,
    CLV_FLOW_PIXEL_SIZE };

  resample (tvl1, from, level, survey, &flow);
  clv_tvl1_solver_swap_flow (&tvl1->solver);
  if (!plan->refined)
    return;

  if (index == plan->restored)
    clv_matcher_restore (tvl1->matcher, &flow);
  clv_launch (tvl1->detail, across (tvl1, picture_pitch (level)),
      2 * clv_div_up (level->height, band (tvl1)),
      CLV_ARRAY (&tvl1->previous->levels[index]),
      CLV_ARRAY (&tvl1->current->levels[index]), CLV_TVL1_SIZE (level),
      CLV_ARRAY (survey), CLV_FLOAT (clv_tvl1_noise_share (plan, index)),
      CLV_ARRAY (&details));
}

static void
warp (ClvTvl1 *tvl1, int index)
{
  const ClvTvl1Level *level = &tvl1->plan.levels[index];
  ClvTvl1State state = clv_tvl1_solver_state (&tvl1->solver, level);
  ClvArray details = { tvl1->details.mem, details_size (level) };
  const ClvArray *previous = &tvl1->previous->levels[index];

  if (!tvl1->plan.refined) {
    clv_launch (tvl1->warp_classic, across (tvl1, level->width), level->height,
        CLV_ARRAY (previous), CLV_ARRAY (&tvl1->current->levels[index]),
        CLV_ARRAY (&state.flow[0]), CLV_ARRAY (&state.terms),
        CLV_TVL1_SIZE (level));
    return;
  }
  /* Smaller levels cannot afford as wide a border, and need not be as exact. */
  clv_launch (tvl1->warp_refined, across (tvl1, level->width), level->height,
      CLV_ARRAY (previous), CLV_ARRAY (&details), CLV_ARRAY (&state.flow[0]),
      CLV_ARRAY (&state.terms), CLV_TVL1_SIZE (level),
      CLV_INT (index == tvl1->plan.finest ? 2 : 1));
}

static void
median (ClvTvl1 *tvl1, const ClvTvl1Level *level)
{
  ClvTvl1State state = clv_tvl1_solver_state (&tvl1->solver, level);
  gboolean small = tvl1->plan.median == 3;

  clv_launch (small ? tvl1->median3 : tvl1->median5,
      across (tvl1, 2 * clv_tvl1_pitch (level)),
      clv_div_up (level->height, small ? band (tvl1) : 1),
      CLV_ARRAY (&state.flow[0]), CLV_ARRAY (&state.flow[1]),
      CLV_TVL1_SIZE (level));
  clv_tvl1_solver_swap_flow (&tvl1->solver);
}

static void
solve (ClvTvl1 *tvl1, gboolean warm_start, const ClvPlane *field)
{
  const ClvTvl1Plan *plan = &tvl1->plan;
  ClvMatches matches = { 0 };

  if (plan->matched)
    matches = clv_matcher_match (tvl1->matcher);
  /* `classic` matches only for the sake of a confidence. */
  if (!plan->refined)
    matches = (ClvMatches){ 0 };

  Flow from = { matches.shifts, matches.columns, matches.rows,
    { { matches.width, matches.height } } };

  if (warm_start && tvl1->last_field.width > 0)
    from = solver_flow (tvl1, &tvl1->last_field);

  for (int i = plan->n_levels - 1; i >= plan->finest; i--) {
    const ClvTvl1Level *level = &plan->levels[i];

    start_level (tvl1, i, &from, &matches.survey);
    for (int j = 0; j < level->warps; j++) {
      warp (tvl1, i);
      clv_tvl1_solver_iterate (&tvl1->solver, plan, level, j);
      if (plan->median > 0)
        median (tvl1, level);
    }
    from = solver_flow (tvl1, level);
  }
  resample (tvl1, &from, &plan->levels[0], &(ClvArray){ 0 }, field);
  tvl1->last_field = plan->levels[plan->finest];
}

void
clv_tvl1_run (ClvTvl1 *tvl1, const ClvTvl1Params *params, const ClvPlane *luma,
    const ClvPlane *field)
{
  Pyramid *oldest = tvl1->previous;
  ClvTvl1Plan plan;

  tvl1->has_picture = clv_tvl1_has_previous (tvl1, luma->width, luma->height);
  tvl1->previous = tvl1->current;
  tvl1->current = oldest;
  clv_tvl1_plan_init (&plan, params, luma->width, luma->height);
  adopt_plan (tvl1, &plan);

  clv_launch (tvl1->import, across (tvl1, picture_pitch (&plan.levels[0])),
      luma->height, CLV_IN (luma), CLV_ARRAY (&tvl1->current->levels[0]),
      CLV_TVL1_SIZE (luma));
  if (plan.matched)
    clv_matcher_add_picture (tvl1->matcher, &plan.match, luma);
  shrink_levels (tvl1, tvl1->current);
  if (tvl1->has_picture)
    solve (tvl1, params->warm_start, field);
  if (tvl1->has_picture && params->confidence) {
    ClvPlane confidence = clv_flow_confidence_plane (field);

    clv_matcher_rate (tvl1->matcher, field, &confidence);
  }
  tvl1->has_picture = TRUE;
}
