/* SPDX-License-Identifier: MIT */
/* Solves symmetric positive definite systems by Cholesky's method, A = L L^T,
 * in time that is linear in their size if their elements lie in a band. */
#pragma once

#include <glib.h>

/* The lower triangle of a matrix that is zero more than @reach places from its
 * diagonal. Element (i, j) is at values[i * @stride + j]. A stride of @reach
 * packs the band without gaps, in size * (reach + 1) values. */
typedef struct
{
  double *values;
  int size, reach, stride;
} ClvBand;

static inline double *
clv_band_row (const ClvBand *band, int row)
{
  return band->values + row * band->stride;
}

/* Replaces A with L, whose diagonal is stored as reciprocals. Returns the size,
 * or the first row at which A is singular; the rows before that are the factor
 * of A's top left part. */
int clv_band_factor (const ClvBand *band);

/* Given L, these replace @vector with L^-1 @vector, and with A^-1 @vector. */
void clv_band_forward (const ClvBand *factor, double *vector);
void clv_band_solve (const ClvBand *factor, double *vector);
