/* SPDX-License-Identifier: MIT */
/* The search is RANSAC with a soft score and local optimisation (Chum, Matas
 * and Kittler, "Locally optimized RANSAC", 2003). It keeps the motion M with
 * the largest support,
 *
 *   sum of w_i / (1 + |to_i - M from_i|^2 / s^2)
 *
 * The refinement is least squares, reweighted with Tukey's biweight at a scale
 * that follows the median residual. */
#include "consensus.h"

#include <math.h>

/* The search sees this many matches, drawn in proportion to their weights, so
 * its time does not grow with the tracks. */
#define N_VOTERS 160
#define MAX_TRIALS 300
/* Votes are whole numbers, so that they add up in any order. One that is over
 * NEAR_VOTE is from a voter within 1.7 s. */
#define FULL_VOTE 4096
#define NEAR_VOTE 1024
/* The accepted chance that no trial was free of outliers. */
#define RISK 0.001
/* A trial is polished if it has this share of the support of the best one. */
#define WORTH_POLISHING 0.7
/* In tolerances: s above, and the limits of the biweight's reach. */
#define SUPPORT_SCALE 0.2
#define MIN_REACH 0.25
#define MAX_REACH 2.0
/* For Gaussian errors this many median residuals are 4.7 deviations, which is
 * the biweight's usual reach. */
#define REACH_IN_MEDIANS 4
#define N_REFINEMENTS 4
/* They end early when the motion changes by less than this share of the reach.
 */
#define SETTLED 0.02
#define N_BINS 64
/* How much a fit may enlarge the matches' errors, at the frame's corners. A
 * trial has no matches to spare, and need only come near. */
#define MAX_GAIN 1.5
#define MAX_TRIAL_GAIN INFINITY

typedef struct
{
  ClvMotion motion;
  /* From 0 to 1: the support, and the share of the voters that are near. */
  double support, share;
} Hypothesis;

typedef struct
{
  ClvMatch matches[N_VOTERS];
  /* The same by coordinate. Scoring is most of the search, and in this form
   * compilers give it vector instructions. */
  float x[N_VOTERS], y[N_VOTERS], to_x[N_VOTERS], to_y[N_VOTERS];
} Voters;

/* Systematic resampling: one voter for each equal share of the weight. */
static void
draw_voters (const ClvMatch *matches, int n, Voters *voters)
{
  double total = 0, passed = matches[0].weight;

  for (int i = 0; i < n; i++)
    total += matches[i].weight;
  for (int k = 0, i = 0; k < N_VOTERS; k++) {
    while (i < n - 1 && passed < (k + 0.5) / N_VOTERS * total)
      passed += matches[++i].weight;
    voters->matches[k] = (ClvMatch){ matches[i].from, matches[i].to, 1 };
    voters->x[k] = (float) matches[i].from.x;
    voters->y[k] = (float) matches[i].from.y;
    voters->to_x[k] = (float) matches[i].to.x;
    voters->to_y[k] = (float) matches[i].to.y;
  }
}

static Hypothesis
try_fit (const ClvConsensus *consensus, const Voters *voters,
    const ClvMatch *matches, int n, double max_gain)
{
  float scale = (float) (SUPPORT_SCALE * consensus->tolerance);
  ClvMotionModel model = consensus->model;
  Hypothesis tried = { 0 };
  float m[9], votes[N_VOTERS];
  int points = 0, n_near = 0;

  if (!clv_motion_fit (
          matches, n, consensus->corner, max_gain, &model, &tried.motion))
    return tried;

  ClvTransform matrix = clv_motion_to_matrix (&tried.motion);

  for (int i = 0; i < 9; i++)
    m[i] = (float) matrix.m[i];
  for (int k = 0; k < N_VOTERS; k++) {
    float x = voters->x[k], y = voters->y[k], w = m[6] * x + m[7] * y + m[8];
    float dx = m[0] * x + m[1] * y + m[2] - w * voters->to_x[k];
    float dy = m[3] * x + m[4] * y + m[5] - w * voters->to_y[k];
    float square = scale * scale * w * w;

    votes[k] = FULL_VOTE * square / (square + dx * dx + dy * dy);
  }
  for (int k = 0; k < N_VOTERS; k++) {
    /* Written so that NaN gives nothing. */
    int vote = (int) (votes[k] > 0 ? votes[k] : 0);

    points += vote;
    n_near += vote > NEAR_VOTE;
  }
  tried.support = (double) points / (FULL_VOTE * N_VOTERS);
  tried.share = (double) n_near / N_VOTERS;
  return tried;
}

/* Fits again to the voters near @start, if that finds more support. */
static Hypothesis
polish (const ClvConsensus *consensus, const Voters *voters, Hypothesis start)
{
  ClvMatch near[N_VOTERS];

  for (int k = 0; k < N_VOTERS; k++) {
    near[k] = voters->matches[k];
    near[k].weight = clv_biweight (
        clv_motion_residual (&start.motion, near + k), consensus->tolerance);
  }

  Hypothesis next = try_fit (consensus, voters, near, N_VOTERS, MAX_GAIN);

  return next.support > start.support ? next : start;
}

/* A linear congruential generator, since seeding a GRand takes longer than the
 * whole search. */
static int
next_voter (guint32 *state)
{
  *state = *state * 1664525 + 1013904223;
  return (int) ((*state >> 16) * N_VOTERS >> 16);
}

ClvMotion
clv_consensus_search (
    const ClvConsensus *consensus, const ClvMatch *matches, int n_matches)
{
  int sample_size = (int) consensus->model + 1;
  Voters voters;
  ClvMatch sample[CLV_MOTION_HOMOGRAPHY + 1];
  Hypothesis best = { 0 };
  double best_unpolished = 0, needed = MAX_TRIALS;
  guint32 state = 1;

  draw_voters (matches, n_matches, &voters);
  for (int trial = 0; trial < MIN (needed, MAX_TRIALS); trial++) {
    for (int k = 0; k < sample_size; k++)
      sample[k] = voters.matches[next_voter (&state)];

    Hypothesis tried =
        try_fit (consensus, &voters, sample, sample_size, MAX_TRIAL_GAIN);

    if (!(tried.support > WORTH_POLISHING * best_unpolished))
      continue;
    best_unpolished = MAX (best_unpolished, tried.support);
    tried = polish (consensus, &voters, tried);
    if (tried.support > best.support) {
      best = tried;
      needed = log (RISK) / log1p (-0.99 * pow (best.share, sample_size));
    }
  }
  return best.motion;
}

/* The weighted median of the residuals that are shorter than @reach. */
static double
median_residual (
    const ClvMatch *matches, const ClvPoint *residuals, int n, double reach)
{
  double bins[N_BINS] = { 0 }, total = 0, passed = 0;
  int bin = 0;

  for (int i = 0; i < n; i++) {
    double at = sqrt (clv_point_square (residuals[i])) * (N_BINS / reach);

    if (at < N_BINS) {
      bins[(int) at] += matches[i].weight;
      total += matches[i].weight;
    }
  }
  while (bin < N_BINS && passed < total / 2)
    passed += bins[bin++];
  return bin * reach / N_BINS;
}

double
clv_consensus_refine (const ClvConsensus *consensus, const ClvMatch *matches,
    int n_matches, ClvMotionModel *model, ClvMotion *motion)
{
  g_autofree ClvMatch *weighted = g_new (ClvMatch, n_matches);
  g_autofree ClvPoint *residuals = g_new (ClvPoint, n_matches);
  double tolerance = consensus->tolerance, reach = tolerance;

  for (int pass = 0; pass < N_REFINEMENTS; pass++) {
    for (int i = 0; i < n_matches; i++)
      residuals[i] = clv_motion_residual (motion, matches + i);
    reach = REACH_IN_MEDIANS *
        median_residual (matches, residuals, n_matches, reach);
    reach = CLAMP (reach, MIN_REACH * tolerance, MAX_REACH * tolerance);
    reach = MAX (reach, consensus->min_reach);

    for (int i = 0; i < n_matches; i++) {
      weighted[i] = matches[i];
      weighted[i].weight *= clv_biweight (residuals[i], reach);
    }

    ClvMotion before = *motion;
    double change = 0;

    *model = consensus->model;
    clv_motion_fit (
        weighted, n_matches, consensus->corner, MAX_GAIN, model, motion);
    for (int k = 0; k < CLV_MOTION_N_PARAMS; k++)
      change = MAX (change, fabs (motion->p[k] - before.p[k]));
    if (change < SETTLED * reach)
      break;
  }
  return reach;
}
