/* SPDX-License-Identifier: MIT */
/* An alpha-beta filter follows the camera's course. The motion x that is left
 * is shake, which repeats with every step of a walk or swing of a pole. It is
 * continued by linear prediction,
 *
 *   x_t = a_1 x_(t-1) + ... + a_ORDER x_(t-ORDER)
 *
 * with coefficients that are fitted to its history by least squares (Makhoul,
 * "Linear prediction: a tutorial review", 1975). */
#include "forecast.h"

#include "cl/camera/cholesky.h"

#include <math.h>
#include <string.h>

/* In seconds: how long the course is remembered. */
#define COURSE_TIME 2.5

#define ORDER 30
/* Both keep the prediction modest: the weight of small coefficients, in
 * samples, and the share of it that is left after each further period. */
#define RIDGE 2
#define DAMPING 0.99

/* The gains are those of a straight line through the last n frames. */
static void
follow_course (
    ClvForecast *forecast, const ClvMotion *motion, int periods, double rate)
{
  forecast->age = MIN (forecast->age + periods, COURSE_TIME * rate);

  double n = MAX (forecast->age / periods, 1) + 1;
  ClvMotion off = clv_motion_add (&forecast->offset, 1, motion);

  off = clv_motion_add (&off, -periods, &forecast->trend);
  forecast->trend =
      clv_motion_add (&forecast->trend, 6 / (n * (n + 1)) / periods, &off);
  forecast->offset =
      clv_motion_scale (&off, 1 - 2 * (2 * n - 1) / (n * (n + 1)));
}

void
clv_forecast_learn (
    ClvForecast *forecast, const ClvMotion *motion, int periods, double rate)
{
  int added = MIN (periods, CLV_FORECAST_HISTORY);
  int kept = MIN (forecast->length, CLV_FORECAST_HISTORY - added);

  follow_course (forecast, motion, periods, rate);
  for (int k = 0; k < CLV_FORECAST_N_SHAKING; k++) {
    double *history = forecast->history[k];

    memmove (
        history, history + forecast->length - kept, kept * sizeof *history);
    for (int t = kept; t < kept + added; t++)
      history[t] = motion->p[k] / periods;
  }
  forecast->length = kept + added;
}

/* @x has @n values, and ORDER zeros before them. Returns FALSE if they are all
 * zero. */
static gboolean
fit_predictor (const double *x, int n, double coefficients[ORDER])
{
  /* The sums of x_(t-i) x_(t-j) over t. Each diagonal loses one term a step. */
  double sums[ORDER + 1][ORDER + 1];
  ClvBand normal = { &sums[1][1], ORDER, ORDER, ORDER + 1 };

  for (int i = 0; i <= ORDER; i++) {
    sums[i][0] = 0;
    for (int t = 0; t < n; t++)
      sums[i][0] += x[t - i] * x[t];
    for (int j = 1; j <= i; j++)
      sums[i][j] = sums[i - 1][j - 1] - x[n - i] * x[n - j];
  }
  for (int i = 1; i <= ORDER; i++) {
    sums[i][i] += RIDGE * sums[0][0] / n;
    coefficients[i - 1] = sums[i][0];
  }
  if (clv_band_factor (&normal) < ORDER)
    return FALSE;
  clv_band_solve (&normal, coefficients);

  double damping = 1;

  for (int i = 0; i < ORDER; i++)
    coefficients[i] *= damping *= DAMPING;
  return TRUE;
}

void
clv_forecast_predict (
    const ClvForecast *forecast, ClvMotion *motions, int count)
{
  int n = forecast->length;
  g_autofree double *padded = g_new0 (double, ORDER + n + count);
  double *x = padded + ORDER;

  for (int t = 0; t < count; t++)
    motions[t] = forecast->trend;
  for (int k = 0; k < CLV_FORECAST_N_SHAKING && n > 0; k++) {
    double coefficients[ORDER], largest = 0;

    for (int t = 0; t < n; t++) {
      x[t] = forecast->history[k][t] - forecast->trend.p[k];
      largest = MAX (largest, fabs (x[t]));
    }
    if (!fit_predictor (x, n, coefficients))
      continue;
    for (int t = n; t < n + count; t++) {
      double sum = 0;

      for (int i = 0; i < ORDER; i++)
        sum += coefficients[i] * x[t - 1 - i];
      /* Nothing makes the fitted filter stable. */
      x[t] = CLAMP (sum, -largest, largest);
      motions[t - n].p[k] += x[t];
    }
  }
}
