/* SPDX-License-Identifier: MIT */
#include "cl/tvl1/plan.h"

static void
test_footprint (void)
{
  for (int preset = 0; preset < 4; preset++) {
    for (guint64 height = 240; height <= 4320; height += 240) {
      guint64 width = height * 16 / 9;

      g_assert_cmpuint (
          clv_tvl1_footprint (&CLV_TVL1_PARAMS (preset), width, height).total,
          <, 100 * width * height);
    }
  }
}

/* The reference follows a plan too, so the plan is checked by itself. */
static void
test_plan (void)
{
  static const int sizes[][2] = { { 584, 388 }, { 292, 194 }, { 146, 97 },
    { 73, 49 }, { 37, 25 }, { 19, 13 } };
  ClvTvl1Params params = CLV_TVL1_PARAMS (CLV_TVL1_CLASSIC);
  ClvTvl1Plan plan;

  clv_tvl1_plan_init (&plan, &params, 584, 388);
  g_assert_true (
      plan.tau == 0.25F && plan.lambda == 0.15F && plan.theta == 0.3F);
  g_assert_true (plan.epsilon == 0 && plan.median == 0 && !plan.refined &&
      plan.finest == 0);
  g_assert_cmpint (plan.n_levels, ==, G_N_ELEMENTS (sizes));
  for (int i = 0; i < plan.n_levels; i++) {
    ClvTvl1Level wanted = { sizes[i][0], sizes[i][1], 5, 30 };

    g_assert_cmpmem (&plan.levels[i], sizeof wanted, &wanted, sizeof wanted);
  }

  params = (ClvTvl1Params){ CLV_TVL1_FAST, 0.1, 0.2, 0.4, 0.8, 3, 7, 9, 0, 0.5,
    FALSE, 4 };
  clv_tvl1_plan_init (&plan, &params, 401, 200);
  g_assert_true (plan.tau == 0.1F && plan.lambda == 0.2F && plan.theta == 0.4F);
  g_assert_true (plan.epsilon == 0.5F && plan.median == 0);
  g_assert_true (plan.output == 2 && plan.finest == 3 && plan.n_levels == 5);
  g_assert_cmpmem (&plan.levels[3], sizeof (ClvTvl1Level),
      (&(ClvTvl1Level){ 81, 40, 7, 9 }), sizeof (ClvTvl1Level));

  params.levels = 0;
  params.scale_step = CLV_TVL1_MAX_SCALE_STEP;
  params.downscale = 1;
  clv_tvl1_plan_init (&plan, &params, 16384, 16384);
  g_assert_cmpint (plan.levels[plan.n_levels - 1].width, ==, 4164);
  g_assert_true (plan.match.finest == 2 && plan.match.coarsest == 8);
  g_assert_cmpint (plan.restored, ==, 7);

  /* A start from the last field takes every level there is. */
  params.warm_start = TRUE;
  clv_tvl1_plan_init (&plan, &params, 16384, 16384);
  g_assert_cmpint (plan.levels[plan.n_levels - 1].width, ==, 8);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/tvl1/plan", test_plan);
  g_test_add_func ("/tvl1/footprint", test_footprint);
  return g_test_run ();
}
