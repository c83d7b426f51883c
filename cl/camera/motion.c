/* SPDX-License-Identifier: MIT */
#include "motion.h"

#include "cholesky.h"

#include <math.h>
#include <string.h>

#define N CLV_MOTION_N_PARAMS

ClvExtent
clv_extent (double width, double height)
{
  double radius = hypot (width, height) / 2;

  return (ClvExtent){ { (width - 1) / 2, (height - 1) / 2 }, radius,
    { width / 2 / radius, height / 2 / radius } };
}

ClvTransform
clv_motion_to_matrix (const ClvMotion *motion)
{
  const double *p = motion->p;
  double zoom = 1 + p[CLV_MOTION_ZOOM], roll = p[CLV_MOTION_ROLL];
  double stretch = p[CLV_MOTION_STRETCH], shear = p[CLV_MOTION_SHEAR];

  return (ClvTransform){ { zoom + stretch, shear - roll, p[CLV_MOTION_SHIFT_X],
      shear + roll, zoom - stretch, p[CLV_MOTION_SHIFT_Y],
      p[CLV_MOTION_KEYSTONE_X], p[CLV_MOTION_KEYSTONE_Y], 1 } };
}

static ClvMotion
from_matrix (ClvTransform matrix)
{
  const double *m = matrix.m;
  double scale = 1 / m[8];

  return (ClvMotion){ {
      [CLV_MOTION_SHIFT_X] = scale * m[2],
      [CLV_MOTION_SHIFT_Y] = scale * m[5],
      [CLV_MOTION_ROLL] = scale * (m[3] - m[1]) / 2,
      [CLV_MOTION_ZOOM] = scale * (m[0] + m[4]) / 2 - 1,
      [CLV_MOTION_STRETCH] = scale * (m[0] - m[4]) / 2,
      [CLV_MOTION_SHEAR] = scale * (m[3] + m[1]) / 2,
      [CLV_MOTION_KEYSTONE_X] = scale * m[6],
      [CLV_MOTION_KEYSTONE_Y] = scale * m[7],
  } };
}

ClvMotion
clv_motion_then (const ClvMotion *first, const ClvMotion *second)
{
  ClvTransform a = clv_motion_to_matrix (first),
               b = clv_motion_to_matrix (second);

  return from_matrix (clv_transform_then (&a, &b));
}

ClvMotion
clv_motion_invert (const ClvMotion *motion)
{
  ClvTransform matrix = clv_motion_to_matrix (motion);

  return from_matrix (clv_transform_invert (&matrix));
}

ClvMotion
clv_motion_scale (const ClvMotion *motion, double factor)
{
  ClvMotion scaled;

  for (int k = 0; k < N; k++)
    scaled.p[k] = motion->p[k] * factor;
  return scaled;
}

ClvMotion
clv_motion_add (const ClvMotion *motion, double factor, const ClvMotion *other)
{
  ClvMotion sum;

  for (int k = 0; k < N; k++)
    sum.p[k] = motion->p[k] + factor * other->p[k];
  return sum;
}

ClvTransform
clv_motion_to_pixels (
    const ClvMotion *motion, const ClvExtent *from, const ClvExtent *to)
{
  ClvTransform centre = { { 1, 0, -from->centre.x, 0, 1, -from->centre.y, 0, 0,
      from->radius } };
  ClvTransform restore = { { to->radius, 0, to->centre.x, 0, to->radius,
      to->centre.y, 0, 0, 1 } };
  ClvTransform matrix = clv_motion_to_matrix (motion);

  matrix = clv_transform_then (&centre, &matrix);
  matrix = clv_transform_then (&matrix, &restore);
  for (int i = 0; i < 9; i++)
    matrix.m[i] /= matrix.m[8];
  return matrix;
}

void
clv_motion_equations (
    ClvPoint from, ClvPoint to, double x_row[N], double y_row[N])
{
  double x = from.x, y = from.y;

  memcpy (x_row, (double[N]){ 1, 0, -y, x, x, y, -to.x * x, -to.x * y },
      N * sizeof (double));
  memcpy (y_row, (double[N]){ 0, 1, x, y, -y, x, -to.y * x, -to.y * y },
      N * sizeof (double));
}

/* Weighted sums of the products of x, y and 1, where a point was. */
typedef struct
{
  double xx, xy, yy, x, y, one;
} Moments;

static inline void
add_moments (Moments *sums, ClvPoint at, double weight)
{
  double x = weight * at.x, y = weight * at.y;

  sums->xx += x * at.x;
  sums->xy += x * at.y;
  sums->yy += y * at.y;
  sums->x += x;
  sums->y += y;
  sums->one += weight;
}

/* The normal equations of clv_motion_equations(), as a lower triangle. They
 * are gathered from moments, which takes a quarter of the arithmetic of adding
 * up the rows' products. Returns the sum of the squared weights. */
static double
normal_equations (
    const ClvMatch *matches, int n, double normal[N][N], double right[N])
{
  /* Weighted further by nothing, to.x, to.y and the square of the distance. */
  Moments s = { 0 }, u = { 0 }, v = { 0 }, r = { 0 };
  double squared_weights = 0;

  memset (right, 0, N * sizeof (double));
  for (const ClvMatch *match = matches; match < matches + n; match++) {
    ClvPoint from = match->from, to = match->to;
    double weight = match->weight;
    double dx = weight * (to.x - from.x), dy = weight * (to.y - from.y);
    double outward = to.x * dx + to.y * dy;

    if (weight == 0)
      continue;
    squared_weights += weight * weight;
    add_moments (&s, from, weight);
    add_moments (&u, from, weight * to.x);
    add_moments (&v, from, weight * to.y);
    add_moments (&r, from, weight * clv_point_square (to));
    right[CLV_MOTION_SHIFT_X] += dx;
    right[CLV_MOTION_SHIFT_Y] += dy;
    right[CLV_MOTION_ROLL] += from.x * dy - from.y * dx;
    right[CLV_MOTION_ZOOM] += from.x * dx + from.y * dy;
    right[CLV_MOTION_STRETCH] += from.x * dx - from.y * dy;
    right[CLV_MOTION_SHEAR] += from.y * dx + from.x * dy;
    right[CLV_MOTION_KEYSTONE_X] -= from.x * outward;
    right[CLV_MOTION_KEYSTONE_Y] -= from.y * outward;
  }

  double sum = s.xx + s.yy, difference = s.xx - s.yy;
  const double lower[N][N] = {
    { s.one },
    { 0, s.one },
    { -s.y, s.x, sum },
    { s.x, s.y, 0, sum },
    { s.x, -s.y, -2 * s.xy, difference, sum },
    { s.y, s.x, difference, 2 * s.xy, 0, sum },
    { -u.x, -v.x, u.xy - v.xx, -u.xx - v.xy, v.xy - u.xx, -u.xy - v.xx, r.xx },
    { -u.y, -v.y, u.yy - v.xy, -u.xy - v.yy, v.yy - u.xy, -u.yy - v.xy, r.xy,
        r.yy },
  };

  memcpy (normal, lower, sizeof lower);
  return squared_weights;
}

/* How many of the parameters are determined. With the factor L of the normal
 * equations, the variance at a point whose equation is e is |L^-1 e|^2 times
 * that of a match of weight 1. Its first terms are that of a simpler model. */
static int
count_determined (const ClvBand *factor, ClvPoint corner, double max_variance)
{
  int count = factor->size;

  for (int i = 0; i < 4; i++) {
    ClvPoint at = { i % 2 ? corner.x : -corner.x,
      i / 2 ? corner.y : -corner.y };
    double x_row[N], y_row[N], variance = 0;

    clv_motion_equations (at, at, x_row, y_row);
    clv_band_forward (factor, x_row);
    clv_band_forward (factor, y_row);
    for (int k = 0; k < count; k++) {
      variance += (x_row[k] * x_row[k] + y_row[k] * y_row[k]) / 2;
      if (!(variance <= max_variance))
        count = k;
    }
  }
  return count;
}

gboolean
clv_motion_fit (const ClvMatch *matches, int n_matches, ClvPoint corner,
    double max_gain, ClvMotionModel *model, ClvMotion *motion)
{
  double normal[N][N], right[N];
  double squared_weights = normal_equations (matches, n_matches, normal, right);
  double typical_weight = squared_weights / normal[0][0];
  ClvBand band = { normal[0], 2 * ((int) *model + 1), N - 1, N };

  if (!(squared_weights > 0))
    return FALSE;
  band.size = clv_band_factor (&band);

  int determined = isinf (max_gain)
      ? band.size
      : count_determined (&band, corner, max_gain * max_gain / typical_weight);

  *model = MAX (determined / 2, 1) - 1;
  band.size = 2 * ((int) *model + 1);
  clv_band_solve (&band, right);
  *motion = (ClvMotion){ { 0 } };
  memcpy (motion->p, right, band.size * sizeof (double));
  return TRUE;
}
