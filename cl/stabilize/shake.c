/* SPDX-License-Identifier: MIT */
/* A track's residual r is its motion less the homography's. What comes from
 * depth, or from an object that moves steadily, changes only slowly, and
 * differs from one track to the next, so a field that was fitted to r would
 * flicker as tracks come and go. The shake is in
 *
 *   a = r (this frame) - r (previous frame)
 *
 * A smooth field is fitted to the a of all tracks, with Cauchy's weights, and
 * summed over time with a leak. */
#include "shake.h"

#include "cl/camera/consensus.h"

#include <math.h>

/* In tolerances: a track with a longer residual is on something that moves, and
 * one whose a is this far from the others' counts half. */
#define MAX_RESIDUAL 4.0
#define MISS 0.3
/* The weight of a track that never agrees with the background. It may just be
 * near. */
#define DISTRUSTED 0.4
/* In seconds: the time constant of the leak. */
#define MEMORY 0.15

/* Lists a for every track that has one, as a match. */
static int
list_changes (const ClvCameraFit *fit, ClvMatch *changes)
{
  double reach = MAX_RESIDUAL * clv_camera_tolerance (&fit->extent);
  int n = 0;

  for (int i = 0; i < fit->n_points; i++) {
    const ClvCameraPoint *point = &fit->points[i];
    ClvPoint at = point->match.to;
    ClvPoint change =
        clv_point_minus (point->residual, point->previous_residual);
    double weight = clv_biweight (point->previous_residual, reach) *
        (DISTRUSTED + point->trust) / (DISTRUSTED + 1) / fit->n_points;

    if (weight > 0 && clv_point_square (change) < 1)
      changes[n++] =
          (ClvMatch){ at, { at.x + change.x, at.y + change.y }, weight };
  }
  return n;
}

static ClvField
fit_changes (const ClvMatch *changes, int n, const ClvExtent *extent)
{
  g_autofree ClvMatch *weighted = g_new (ClvMatch, n);
  double scale = MISS * clv_camera_tolerance (extent);
  ClvField field = { { 0 } };

  for (int pass = 0; pass < 2; pass++) {
    for (int i = 0; i < n; i++) {
      ClvPoint from = changes[i].from, to = changes[i].to;
      ClvPoint fitted = clv_field_at (&field, extent->corner, from);
      ClvPoint miss = { to.x - from.x - fitted.x, to.y - from.y - fitted.y };

      weighted[i] = changes[i];
      weighted[i].weight /= 1 + clv_point_square (miss) / (scale * scale);
    }
    field = clv_field_fit (weighted, n, extent->corner);
  }
  return field;
}

void
clv_shake_update (ClvField *shake, const ClvCameraFit *fit, double rate)
{
  g_autofree ClvMatch *changes = g_new (ClvMatch, fit->n_points);
  int n = list_changes (fit, changes);
  ClvField change = fit_changes (changes, n, &fit->extent);

  clv_field_mix (shake, exp (-1 / (MEMORY * rate)), 1, &change);
}
