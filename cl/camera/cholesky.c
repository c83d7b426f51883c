/* SPDX-License-Identifier: MIT */
#include "cholesky.h"

#include <math.h>

/* A pivot that has shrunk by this much is rounding error. */
#define SINGULAR 1e-13

static inline double
dot (const double *a, const double *b, int first, int end)
{
  double sum = 0;

  for (int k = first; k < end; k++)
    sum += a[k] * b[k];
  return sum;
}

int
clv_band_factor (const ClvBand *band)
{
  for (int i = 0; i < band->size; i++) {
    double *row = clv_band_row (band, i);
    int first = MAX (i - band->reach, 0);

    for (int j = first; j < i; j++) {
      const double *above = clv_band_row (band, j);

      row[j] = (row[j] - dot (row, above, first, j)) * above[j];
    }

    double pivot = row[i] - dot (row, row, first, i);

    if (!(pivot > SINGULAR * row[i]))
      return i;
    row[i] = 1 / sqrt (pivot);
  }
  return band->size;
}

void
clv_band_forward (const ClvBand *factor, double *vector)
{
  for (int i = 0; i < factor->size; i++) {
    const double *row = clv_band_row (factor, i);

    vector[i] -= dot (row, vector, MAX (i - factor->reach, 0), i);
    vector[i] *= row[i];
  }
}

void
clv_band_solve (const ClvBand *factor, double *vector)
{
  clv_band_forward (factor, vector);
  for (int i = factor->size - 1; i >= 0; i--) {
    const double *row = clv_band_row (factor, i);
    double solved = vector[i] *= row[i];

    for (int j = MAX (i - factor->reach, 0); j < i; j++)
      vector[j] -= row[j] * solved;
  }
}
