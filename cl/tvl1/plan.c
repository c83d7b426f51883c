/* SPDX-License-Identifier: MIT */
#include "plan.h"

#include <math.h>

#define MIN_SIDE 8
/* Matches are good to a pixel of a level of about a quarter of the size, so
 * none below this share of it is solved. */
#define SMALLEST_SCALE 0.23
#define N_RANKS 4

typedef struct
{
  float lambda, scale_step;
  int median;
  /* How often the field's size is halved for matching, and the effort. */
  int matched, rounds, tries;
  /* From the finest level up. The last holds for all the rest. */
  struct
  {
    int warps, iterations;
  } work[N_RANKS];
} Preset;

/* An iteration costs a quarter as much on each halved level, so the quick
 * presets do most of theirs on the small ones. */
static const Preset presets[] = {
  [CLV_TVL1_FAST] = { 0.35F, 0.5F, 3, 2, 2, 0,
      { { 0, 0 }, { 1, 8 }, { 3, 15 }, { 3, 15 } } },
  [CLV_TVL1_BALANCED] = { 0.35F, 0.5F, 3, 1, 2, 200,
      { { 2, 5 }, { 3, 10 }, { 4, 15 }, { 4, 15 } } },
  [CLV_TVL1_ACCURATE] = { 0.35F, 0.7F, 3, 1, 4, 625,
      { { 5, 30 }, { 5, 30 }, { 5, 30 }, { 5, 30 } } },
  [CLV_TVL1_CLASSIC] = { 0.15F, 0.5F, 0, 1, 2, 100,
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
add_levels (ClvTvl1Plan *plan, int limit, double step, double smallest_scale)
{
  for (int i = 1; i < limit && pow (step, i) >= smallest_scale; i++) {
    ClvTvl1Level next = shrink (&plan->levels[plan->n_levels - 1], step);

    if (MIN (next.width, next.height) < MIN_SIDE)
      break;
    plan->levels[plan->n_levels++] = next;
  }
}

/* Matches are restored on the smallest solved level that has about half the
 * field's size. A confidence needs matches at half that size, too. */
static void
add_matching (ClvTvl1Plan *plan, const Preset *preset, gboolean confidence)
{
  int index = plan->finest;

  plan->match = clv_match_plan (plan->levels[0].width, plan->levels[0].height,
      plan->output + preset->matched, preset->rounds, preset->tries);
  if (confidence)
    plan->match.rated = MIN (plan->match.finest, plan->output + 1);
  while (index + 1 < plan->n_levels &&
      plan->levels[index + 1].width >= 0.45 * plan->levels[plan->output].width)
    index++;
  plan->restored = index;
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
    .softness = params->preset == CLV_TVL1_CLASSIC ? 0 : 0.5F,
    .median = params->median < 0 ? preset->median : params->median,
    .refined = params->preset != CLV_TVL1_CLASSIC,
    .output = g_bit_nth_msf (params->downscale, -1),
    .levels = { { width, height } },
  };

  for (int i = 0; i < plan->output; i++)
    plan->levels[i + 1] = shrink (&plan->levels[i], 0.5);
  plan->n_levels = plan->output + 1;
  /* The last field is further from the truth than matches are. */
  add_levels (plan, params->levels > 0 ? params->levels : CLV_TVL1_MAX_LEVELS,
      step, plan->refined && !params->warm_start ? SMALLEST_SCALE : 0);

  int coarsest = plan->n_levels - 1;

  plan->finest = MIN (plan->output + (preset->work[0].warps == 0), coarsest);
  plan->matched = plan->refined || params->confidence;
  if (plan->matched)
    add_matching (plan, preset, params->confidence);
  for (int i = plan->finest; i <= coarsest; i++) {
    /* The coarsest level has the most to do, however large it is. */
    int rank =
        i == coarsest ? N_RANKS - 1 : MIN (i - plan->output, N_RANKS - 1);

    plan->levels[i].warps =
        params->warps > 0 ? params->warps : preset->work[rank].warps;
    plan->levels[i].iterations = params->iterations > 0
        ? params->iterations
        : preset->work[rank].iterations;
  }
}

float
clv_tvl1_noise_share (const ClvTvl1Plan *plan, int index)
{
  return sqrtf ((float) plan->levels[index].width / plan->levels[0].width);
}
