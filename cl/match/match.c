/* SPDX-License-Identifier: MIT */
/* Each level of a Gaussian pyramid is cut into cells of 4x4 pixels, and every
 * cell c looks for the whole-pixel shift s that lowers
 *
 *   E(s) = sum over x in c of hamming (C0(x), C1(x + s))
 *        + sum over the 8 neighbours n of w(c, n) min (|s - s(n)|, 6)
 *
 * C0 and C1 are the census transforms of the two pictures (Zabih and Woodfill,
 * "Non-parametric local transforms for computing visual correspondence", ECCV
 * 1994), which no change of light alters as long as it keeps the order of
 * neighbouring greys. The weight w falls with the cells' difference in grey.
 *
 * A cell tries its neighbours' shifts and scattered ones, from the coarsest
 * level to the finest and in both directions, as in Hu, Song and Li, "Efficient
 * coarse-to-fine PatchMatch for large displacement optical flow" (CVPR 2016).
 * All cells of a round read the round before, and all arithmetic is in
 * integers, so every device finds the same matches. A match is confirmed if
 * the one in the other direction leads back. The other cells are hidden or
 * wrong, and take the shift of confirmed cells around them. */
#include "match.h"

#include "cl/pyramid/pyramid.h"

#include "match-cells.cl.h"
#include "match-dense.cl.h"
#include "match-propagate.cl.h"
#include "match-survey.cl.h"

/* The coarsest level is at most this long, and is searched from nothing. */
#define COARSEST_SIDE 64
#define COARSEST_RADIUS 8
#define COARSEST_AREA ((2 * COARSEST_RADIUS + 1) * (2 * COARSEST_RADIUS + 1))
#define SCATTER_RADIUS 12
/* A cut is judged on this level if it is matched. On finer ones, noise can
 * outweigh a scene, and on coarser ones too much matches by chance. */
#define SURVEYED_LEVEL 2
#define SURVEY_GROUP 256
#define CELL_GROUP 64
/* gpu: the work-items that share one cell's search. */
#define TEAM 16
/* As in match-cells.cl. */
#define CELL_SIZE 8
#define CENSUS_ALIGNMENT 16

#define PAIR(x, y) CLV_VALUE (((cl_int2){ { (x), (y) } }))

typedef struct
{
  ClvPyramid pyramid;
  /* The matched levels, one after another. */
  ClvArray census;
} Picture;

struct _ClvMatcher
{
  ClvQueue *queue;
  ClvPyramidBuilder builder;
  ClvProgram *program;
  ClvKernel *census, *propagate, *search, *survey, *fill, *restore, *rate,
      *spread;

  ClvMatchPlan plan;
  Picture previous, current;
  /* The latest round's first. Each holds the forward cells, then the backward
   * ones. */
  ClvArray cells[2];
  ClvMatches matches;
};

/* One matched level. */
typedef struct
{
  int width, height;
  int columns, rows;
  /* Without its memory. It is at least a cell wide and high. */
  ClvPlane census;
} Grid;

static Grid
grid_of (const ClvMatchPlan *plan, int level)
{
  Grid grid = { .census.pixel_size = sizeof (cl_uint) };
  ClvPlane *census = &grid.census;

  for (int i = plan->rated; i <= level; i++) {
    grid.width = clv_div_up (plan->width, 1 << i);
    grid.height = clv_div_up (plan->height, 1 << i);
    census->offset += census->stride * census->height;
    census->width = MAX (grid.width, CLV_MATCH_CELL);
    census->height = MAX (grid.height, CLV_MATCH_CELL);
    census->stride =
        clv_round_up (census->width, CENSUS_ALIGNMENT) * census->pixel_size;
  }
  grid.columns = clv_div_up (grid.width, CLV_MATCH_CELL);
  grid.rows = clv_div_up (grid.height, CLV_MATCH_CELL);
  return grid;
}

static gsize
census_size (const ClvMatchPlan *plan)
{
  return grid_of (plan, plan->coarsest + 1).census.offset;
}

static gsize
cells_size (const Grid *grid)
{
  return (gsize) 2 * CELL_SIZE * grid->columns * grid->rows;
}

/* Whoever interpolates them reads one past the last. */
static gsize
shifts_size (const Grid *grid)
{
  return sizeof (cl_float2) *
      ((gsize) clv_round_up (grid->columns, 8) * grid->rows + 1);
}

ClvMatchPlan
clv_match_plan (int width, int height, int finest, int rounds, int tries)
{
  int coarsest = 0;

  while (clv_div_up (MAX (width, height), 1 << coarsest) > COARSEST_SIDE)
    coarsest++;
  /* Chance matches of the coarsest level need another to weed them out. */
  finest = CLAMP (finest, 0, MAX (coarsest - 1, 0));
  return (
      ClvMatchPlan){ width, height, finest, coarsest, finest, rounds, tries };
}

void
clv_match_add_footprint (const ClvMatchPlan *plan, ClvFootprint *footprint)
{
  Grid grid = grid_of (plan, plan->finest), rated = grid_of (plan, plan->rated);

  clv_footprint_add (
      footprint, 2, clv_pyramid_size (plan->width, plan->height));
  clv_footprint_add (footprint, 2, census_size (plan));
  clv_footprint_add (footprint, 2, cells_size (&rated));
  clv_footprint_add (footprint, 1, shifts_size (&grid));
  clv_footprint_add (footprint, 1, sizeof (ClvSurvey));
}

static int
team_size (const ClvMatcher *matcher)
{
  return matcher->queue->variant == CLV_VARIANT_GPU ? TEAM : 1;
}

ClvMatcher *
clv_matcher_new (ClvQueue *queue)
{
  ClvMatcher *matcher = g_new0 (ClvMatcher, 1);

  matcher->queue = matcher->builder.queue = queue;
  matcher->program = clv_program_new (queue,
      CLV_SOURCES (
          match_cells_cl, match_propagate_cl, match_survey_cl, match_dense_cl),
      "-DTEAM=%d -DCELL_GROUP=%d -DSURVEY_GROUP=%d", team_size (matcher),
      CELL_GROUP, SURVEY_GROUP);
  clv_pyramid_builder_start (&matcher->builder);
  return matcher;
}

static void
take_kernels (ClvMatcher *matcher)
{
  gboolean cpu = matcher->queue->variant == CLV_VARIANT_CPU;
  ClvProgram *program = matcher->program;

  matcher->census =
      clv_program_kernel (program, "match_census", cpu ? 1 : 16, 4);
  matcher->propagate =
      clv_program_kernel (program, "match_propagate", CELL_GROUP, 1);
  matcher->search = team_size (matcher) > 1
      ? clv_program_kernel (program, "match_search", CELL_GROUP, 1)
      : matcher->propagate;
  matcher->survey =
      clv_program_kernel (program, "match_survey", SURVEY_GROUP, 1);
  matcher->fill = clv_program_kernel (program, "match_fill", 16, 4);
  matcher->restore = clv_program_kernel (program, "match_restore", 16, 4);
  matcher->rate = clv_program_kernel (program, "match_rate", 16, 4);
  matcher->spread = clv_program_kernel (program, "match_spread", 32, 4);
}

void
clv_matcher_free (ClvMatcher *matcher)
{
  ClvArray *arrays[] = { &matcher->previous.pyramid.pixels,
    &matcher->previous.census, &matcher->current.pyramid.pixels,
    &matcher->current.census, &matcher->cells[0], &matcher->cells[1],
    &matcher->matches.shifts, &matcher->matches.survey };

  for (guint i = 0; i < G_N_ELEMENTS (arrays); i++)
    clv_array_clear (matcher->queue, arrays[i]);
  clv_pyramid_builder_clear (&matcher->builder);
  clv_program_free (matcher->program);
  g_free (matcher);
}

static void
make_room (ClvMatcher *matcher)
{
  const ClvMatchPlan *plan = &matcher->plan;
  ClvQueue *queue = matcher->queue;
  Grid grid = grid_of (plan, plan->finest), rated = grid_of (plan, plan->rated);
  ClvMatches *matches = &matcher->matches;
  Picture *pictures[] = { &matcher->previous, &matcher->current };

  for (int i = 0; i < 2; i++) {
    clv_array_ensure (queue, &pictures[i]->pyramid.pixels,
        clv_pyramid_size (plan->width, plan->height));
    clv_array_ensure (queue, &pictures[i]->census, census_size (plan));
    clv_array_ensure (queue, &matcher->cells[i], cells_size (&rated));
  }
  clv_array_ensure (queue, &matches->shifts, shifts_size (&grid));
  clv_array_ensure (queue, &matches->survey, sizeof (ClvSurvey));
  matches->columns = grid.columns;
  matches->rows = grid.rows;
  matches->width = (float) plan->width / (CLV_MATCH_CELL << plan->finest);
  matches->height = (float) plan->height / (CLV_MATCH_CELL << plan->finest);
}

void
clv_matcher_add_picture (
    ClvMatcher *matcher, const ClvMatchPlan *plan, const ClvPlane *luma)
{
  Picture oldest = matcher->previous, *current = &matcher->current;
  gboolean cpu = matcher->queue->variant == CLV_VARIANT_CPU;
  int runs = clv_div_up (grid_of (plan, plan->rated).width, 4), rows = 0;

  if (!matcher->census)
    take_kernels (matcher);
  matcher->previous = *current;
  *current = oldest;
  matcher->plan = *plan;
  make_room (matcher);

  for (int i = plan->rated; i <= plan->coarsest; i++)
    rows += grid_of (plan, i).census.height;
  /* The noise is measured on the first two levels. */
  clv_pyramid_build (
      &matcher->builder, &current->pyramid, luma, MAX (plan->coarsest + 1, 2));
  clv_launch (matcher->census, cpu ? 1 : runs, rows,
      CLV_ARRAY (&current->pyramid.pixels), PAIR (plan->width, plan->height),
      CLV_INT (plan->rated), CLV_INT (plan->coarsest),
      CLV_ARRAY (&current->census));
}

static ClvPlane
census_of (const Picture *picture, const Grid *grid)
{
  ClvPlane plane = grid->census;

  plane.mem = picture->census.mem;
  return plane;
}

static ClvArray
cells_of (const ClvMatcher *matcher, int which, const Grid *grid)
{
  return (ClvArray){ matcher->cells[which].mem, cells_size (grid) };
}

/* Round 0 starts from the level above, or on the coarsest from nothing. */
static void
run_round (ClvMatcher *matcher, int level, int round)
{
  const ClvMatchPlan *plan = &matcher->plan;
  const Picture *previous = &matcher->previous, *current = &matcher->current;
  gboolean afresh = round == 0 && level == plan->coarsest;
  Grid grid = grid_of (plan, level),
       from_grid = grid_of (plan, level + (round == 0));
  ClvPlane census[] = { census_of (previous, &grid),
    census_of (current, &grid) };
  ClvPlane greys[] = { clv_pyramid_level (&previous->pyramid, level),
    clv_pyramid_level (&current->pyramid, level) };
  ClvArray from = afresh ? (ClvArray){ 0 } : cells_of (matcher, 0, &from_grid);
  ClvArray to = cells_of (matcher, 1, &grid), written = matcher->cells[1];
  int radius = afresh ? COARSEST_RADIUS : SCATTER_RADIUS;
  int tries = round == 0 && level > plan->finest ? plan->tries : 0;

  /* Neighbours try different shifts, so a third each misses only details. */
  if (afresh)
    tries = CLAMP (plan->tries, COARSEST_AREA / 3, COARSEST_AREA);

  ClvKernel *kernel = tries > 0 ? matcher->search : matcher->propagate;
  int team = tries > 0 ? team_size (matcher) : 1;

  clv_kernel_set_cost (kernel, 100.0 * (13 + clv_div_up (tries, team)));
  clv_launch (kernel, grid.columns * team, 2 * grid.rows, CLV_IN (&census[0]),
      CLV_IN (&census[1]), CLV_IN (&greys[0]), CLV_IN (&greys[1]),
      PAIR (grid.width, grid.height),
      PAIR (grid.census.width - CLV_MATCH_CELL,
          grid.census.height - CLV_MATCH_CELL),
      CLV_ARRAY (&from), CLV_ARRAY (&to), CLV_INT (round), CLV_INT (radius),
      CLV_INT (tries));
  matcher->cells[1] = matcher->cells[0];
  matcher->cells[0] = written;
}

static void
survey (ClvMatcher *matcher, int level)
{
  const ClvMatchPlan *plan = &matcher->plan;
  Grid grid = grid_of (plan, level);
  ClvArray cells = cells_of (matcher, 0, &grid);

  clv_launch_groups (matcher->survey, 1, 1, CLV_ARRAY (&cells),
      PAIR (grid.width, grid.height),
      CLV_ARRAY (&matcher->previous.pyramid.pixels),
      CLV_ARRAY (&matcher->current.pyramid.pixels),
      PAIR (plan->width, plan->height), CLV_ARRAY (&matcher->matches.survey));
}

ClvMatches
clv_matcher_match (ClvMatcher *matcher)
{
  const ClvMatchPlan *plan = &matcher->plan;
  Grid grid = grid_of (plan, plan->finest);
  ClvPlane previous = census_of (&matcher->previous, &grid),
           current = census_of (&matcher->current, &grid);

  for (int level = plan->coarsest; level >= plan->finest; level--) {
    /* The coarsest level's first round has no neighbours to learn from. */
    for (int i = 0; i < plan->rounds + (level == plan->coarsest); i++)
      run_round (matcher, level, i);
    if (level == CLAMP (SURVEYED_LEVEL, plan->finest, plan->coarsest))
      survey (matcher, level);
  }
  clv_kernel_set_cost (matcher->fill, 3000);
  clv_launch (matcher->fill, grid.columns, grid.rows, CLV_IN (&previous),
      CLV_IN (&current), CLV_ARRAY (&matcher->cells[0]),
      PAIR (grid.width, grid.height), CLV_ARRAY (&matcher->matches.shifts));
  return matcher->matches;
}

/* The arguments that match-dense.cl calls MATCHES. */
#define MATCHES(matcher, grid, level) \
  CLV_ARRAY (&(matcher)->cells[0]), PAIR ((grid).width, (grid).height), \
      CLV_INT (level), PAIR ((matcher)->plan.width, (matcher)->plan.height), \
      CLV_ARRAY (&(matcher)->matches.survey)

void
clv_matcher_restore (ClvMatcher *matcher, const ClvPlane *flow)
{
  Grid grid = grid_of (&matcher->plan, matcher->plan.finest);
  ClvPlane previous = census_of (&matcher->previous, &grid),
           current = census_of (&matcher->current, &grid);

  clv_launch (matcher->restore, grid.columns, grid.rows,
      MATCHES (matcher, grid, matcher->plan.finest), CLV_IN (&previous),
      CLV_IN (&current), CLV_OUT (flow), PAIR (flow->width, flow->height));
}

void
clv_matcher_rate (
    ClvMatcher *matcher, const ClvPlane *field, const ClvPlane *confidence)
{
  const ClvMatchPlan *plan = &matcher->plan;
  Grid grid = grid_of (plan, plan->rated);
  /* The cells of the round before last are no longer needed. */
  const ClvArray *ratings = &matcher->cells[1];

  for (int level = plan->finest - 1; level >= plan->rated; level--) {
    for (int i = 0; i < plan->rounds; i++)
      run_round (matcher, level, i);
  }
  clv_launch (matcher->rate, grid.columns, grid.rows,
      MATCHES (matcher, grid, plan->rated), CLV_IN (field),
      PAIR (field->width, field->height), CLV_ARRAY (ratings));
  clv_launch (matcher->spread, field->width, field->height,
      MATCHES (matcher, grid, plan->rated), CLV_IN (field),
      PAIR (field->width, field->height), CLV_ARRAY (ratings),
      CLV_OUT (confidence));
}
