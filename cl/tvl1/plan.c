/* SPDX-License-Identifier: MIT */
#include "plan.h"

#include <math.h>

#define MIN_SIDE 8
/* A tenth of this is a motion that one level finds by itself. */
#define COARSEST_WIDTH 20
/* The search reaches an eighth of this. */
#define SEARCHED_WIDTH 48
#define N_RANKS 4

typedef struct
{
  float lambda, scale_step;
  int median;
  /* From the finest level up. The last holds for all the rest. */
  struct
  {
    int warps, iterations;
  } work[N_RANKS];
} Preset;

/* An iteration costs a quarter as much on each halved level, so the quick
 * presets do most of theirs on the small ones. */
static const Preset presets[] = {
  [CLV_TVL1_FAST] = { 0.3F, 0.5F, 3,
      { { 0, 0 }, { 2, 5 }, { 2, 10 }, { 3, 20 } } },
  [CLV_TVL1_BALANCED] = { 0.3F, 0.5F, 3,
      { { 3, 5 }, { 3, 10 }, { 4, 20 }, { 4, 20 } } },
  [CLV_TVL1_ACCURATE] = { 0.4F, 0.75F, 5,
      { { 5, 30 }, { 5, 30 }, { 5, 30 }, { 5, 30 } } },
  [CLV_TVL1_CLASSIC] = { 0.15F, 0.5F, 0,
      { { 5, 30 }, { 5, 30 }, { 5, 30 }, { 5, 30 } } },
};

/* @least keeps the solver's quotients finite. */
static float
choose (double wanted, float least, float preset)
{
  return wanted > 0 ? MAX ((float) wanted, least) : preset;
}

static ClvTvl1Level
shrink (const ClvTvl1Level *level, double step)
{
  return (ClvTvl1Level){ MAX ((int) lround (level->width * step), 1),
    MAX ((int) lround (level->height * step), 1) };
}

static void
add_levels (ClvTvl1Plan *plan, int limit, double step)
{
  while (plan->n_levels < plan->output + limit) {
    const ClvTvl1Level *last = &plan->levels[plan->n_levels - 1];
    ClvTvl1Level next = shrink (last, step);

    /* A low, wide picture needs as many levels as its width does. */
    if (MIN (next.width, next.height) < MIN_SIDE &&
        !(plan->refined && last->width > COARSEST_WIDTH))
      break;
    plan->levels[plan->n_levels++] = next;
  }
}

static int
find_searched (const ClvTvl1Plan *plan)
{
  for (int i = 0; i < plan->n_levels && plan->refined; i++) {
    if (plan->levels[i].width <= SEARCHED_WIDTH)
      return i;
  }
  return -1;
}

void
clv_tvl1_plan_init (
    ClvTvl1Plan *plan, const ClvTvl1Params *params, int width, int height)
{
  const Preset *preset = &presets[params->preset];
  float step = choose (params->scale_step, 0.25F, preset->scale_step);

  *plan = (ClvTvl1Plan){
    .tau = choose (params->tau, 1e-3F, 0.25F),
    .lambda = choose (params->lambda, 1e-3F, preset->lambda),
    .theta = choose (params->theta, 1e-3F, 0.3F),
    .epsilon = (float) params->epsilon,
    .median = params->median < 0 ? preset->median : params->median,
    .refined = params->preset != CLV_TVL1_CLASSIC,
    .output = g_bit_nth_msf (params->downscale, -1),
    .levels = { { width, height } },
  };

  for (int i = 0; i < plan->output; i++)
    plan->levels[i + 1] = shrink (&plan->levels[i], 0.5);
  plan->n_levels = plan->output + 1;
  add_levels (
      plan, params->levels > 0 ? params->levels : CLV_TVL1_MAX_LEVELS, step);

  int coarsest = plan->n_levels - 1;

  plan->searched = find_searched (plan);
  plan->finest = MIN (plan->output + (preset->work[0].warps == 0), coarsest);
  for (int i = plan->finest; i <= coarsest; i++) {
    /* The coarsest level starts from nothing, however large it is. */
    int rank =
        i == coarsest ? N_RANKS - 1 : MIN (i - plan->output, N_RANKS - 1);

    plan->levels[i].warps =
        params->warps > 0 ? params->warps : preset->work[rank].warps;
    plan->levels[i].iterations = params->iterations > 0
        ? params->iterations
        : preset->work[rank].iterations;
  }
}
