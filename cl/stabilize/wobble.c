/* SPDX-License-Identifier: MIT */
/* Each node of the field is smoothed over time, as in MeshFlow (Liu, Tan, Yuan,
 * Sun and Zeng, ECCV 2016). With its motion w and its correction d, what is
 * left of the motion is v_t = w_t - (d_t - d_(t-1)). The corrections of the
 * frames that are in minimise
 *
 *   sum of d_t^2 + DRAG^2 v_t^2 + CALM^4 (v_t - v_(t-1))^2
 *
 * while those of the frames that have left are fixed. All nodes share the
 * matrix, and only the first correction is needed, so one solution gives the
 * weights of a filter for them all. */
#include "wobble.h"

#include "cl/camera/cholesky.h"

#include <math.h>

/* In seconds. Wobble is quick; what is slower comes from depth, and bending the
 * picture against it would show more than it does. */
#define DRAG 0.1
#define CALM 0.06

struct _ClvWobble
{
  /* Of ClvField: w of the frames that are in. */
  GArray *motions;
  /* d and v of the frame that left last, and how many have left, up to 2. */
  ClvField correction, speed;
  int n_past;
};

ClvWobble *
clv_wobble_new (void)
{
  ClvWobble *wobble = g_new0 (ClvWobble, 1);

  wobble->motions = g_array_new (FALSE, FALSE, sizeof (ClvField));
  return wobble;
}

void
clv_wobble_free (ClvWobble *wobble)
{
  g_array_unref (wobble->motions);
  g_free (wobble);
}

void
clv_wobble_push (ClvWobble *wobble, const ClvField *motion)
{
  g_array_append_val (wobble->motions, *motion);
}

/* Adds @weight (sum of @taps[i] d_(t - i))^2 for the frames that are in. */
static void
add_square (
    const ClvBand *band, int t, const double *taps, int n_taps, double weight)
{
  for (int i = 0; i < MIN (n_taps, t + 1); i++) {
    for (int j = i; j < MIN (n_taps, t + 1); j++)
      clv_band_row (band, t - i)[t - j] += weight * taps[i] * taps[j];
  }
}

ClvField
clv_wobble_pop (ClvWobble *wobble, double rate)
{
  ClvField *motions = (ClvField *) wobble->motions->data;
  int n = (int) wobble->motions->len;
  double drag = pow (DRAG * rate, 2), inertia = pow (CALM * rate, 4);
  g_autofree double *values = g_new0 (double, 3 * n);
  /* The first row of the inverse, with two zeros before it. */
  g_autofree double *padded = g_new0 (double, n + 2);
  double *row = padded + 2;
  ClvBand band = { values, n, 2, 2 };
  ClvField correction = { { 0 } };

  for (int t = 0; t < n; t++) {
    add_square (&band, t, (double[]){ 1 }, 1, 1);
    add_square (
        &band, t, (double[]){ 1, -1 }, 2, t + wobble->n_past >= 1 ? drag : 0);
    add_square (&band, t, (double[]){ 1, -2, 1 }, 3,
        t + wobble->n_past >= 2 ? inertia : 0);
  }
  row[0] = 1;
  clv_band_factor (&band);
  clv_band_solve (&band, row);

  /* From here on the first motion starts at the last correction. */
  clv_field_mix (&motions[0], 1, 1, &wobble->correction);
  for (int t = 0; t < n; t++) {
    double of_speed =
        t + wobble->n_past >= 1 ? drag * (row[t] - row[t - 1]) : 0;
    double of_change = t + wobble->n_past >= 2
        ? inertia * (row[t] - 2 * row[t - 1] + row[t - 2])
        : 0;

    clv_field_mix (&correction, 1, of_speed + of_change, &motions[t]);
    clv_field_mix (
        &correction, 1, -of_change, t > 0 ? &motions[t - 1] : &wobble->speed);
  }

  wobble->correction = correction;
  wobble->speed = motions[0];
  clv_field_mix (&wobble->speed, 1, -1, &correction);
  wobble->n_past = MIN (wobble->n_past + 1, 2);
  g_array_remove_index (wobble->motions, 0);
  return correction;
}
