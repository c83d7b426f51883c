/* SPDX-License-Identifier: MIT */
#include "mapping.h"

#include <math.h>

/* A lens bends a box's sides, so each is mapped at this many places. */
#define SIDE_SAMPLES 32

ClvTransform
clv_transform_fit (int from_width, int from_height, double x, double y,
    double width, double height)
{
  double scale_x = width / from_width, scale_y = height / from_height;

  /* It is the pixels' edges that scale, half a pixel from their centres. */
  return (ClvTransform){ { scale_x, 0, 0.5 * scale_x - 0.5 + x, 0, scale_y,
      0.5 * scale_y - 0.5 + y, 0, 0, 1 } };
}

ClvTransform
clv_transform_then (const ClvTransform *first, const ClvTransform *second)
{
  ClvTransform product = { { 0 } };

  for (int i = 0; i < 9; i++) {
    for (int k = 0; k < 3; k++)
      product.m[i] += second->m[i / 3 * 3 + k] * first->m[3 * k + i % 3];
  }
  return product;
}

ClvTransform
clv_transform_invert (const ClvTransform *transform)
{
  const double *m = transform->m;
  ClvTransform inverse = { { m[4] * m[8] - m[5] * m[7],
      m[2] * m[7] - m[1] * m[8], m[1] * m[5] - m[2] * m[4],
      m[5] * m[6] - m[3] * m[8], m[0] * m[8] - m[2] * m[6],
      m[2] * m[3] - m[0] * m[5], m[3] * m[7] - m[4] * m[6],
      m[1] * m[6] - m[0] * m[7], m[0] * m[4] - m[1] * m[3] } };
  double determinant =
      m[0] * inverse.m[0] + m[1] * inverse.m[3] + m[2] * inverse.m[6];

  for (int i = 0; i < 9; i++)
    inverse.m[i] /= determinant;
  return inverse;
}

void
clv_transform_apply (const ClvTransform *transform, double point[2])
{
  const double *m = transform->m;
  double x = point[0], y = point[1], w = m[6] * x + m[7] * y + m[8];

  point[0] = (m[0] * x + m[1] * y + m[2]) / w;
  point[1] = (m[3] * x + m[4] * y + m[5]) / w;
}

ClvMapping
clv_mapping_copy (const ClvMapping *mapping)
{
  if (mapping->model)
    g_bytes_ref (mapping->model);
  return *mapping;
}

void
clv_mapping_clear (ClvMapping *mapping)
{
  g_clear_pointer (&mapping->model, g_bytes_unref);
  *mapping = CLV_MAPPING_IDENTITY;
}

/* The model of two mappings in a row is an array of both. */
static void
map_pair (gconstpointer model, gboolean inverse, double point[2])
{
  const ClvMapping *pair = model;

  clv_mapping_apply (&pair[inverse ? 1 : 0], inverse, point);
  clv_mapping_apply (&pair[inverse ? 0 : 1], inverse, point);
}

static void
free_pair (gpointer pair)
{
  clv_mapping_clear (pair);
  clv_mapping_clear ((ClvMapping *) pair + 1);
  g_free (pair);
}

void
clv_mapping_append (ClvMapping *mapping, const ClvMapping *next)
{
  if (!next->func) {
    mapping->matrix = clv_transform_then (&mapping->matrix, &next->matrix);
    return;
  }

  ClvMapping *pair = g_new (ClvMapping, 2);

  pair[0] = *mapping;
  pair[1] = clv_mapping_copy (next);
  *mapping = (ClvMapping){ CLV_TRANSFORM_IDENTITY, map_pair,
    g_bytes_new_with_free_func (pair, 2 * sizeof *pair, free_pair, pair) };
}

void
clv_mapping_apply (const ClvMapping *mapping, gboolean inverse, double point[2])
{
  if (inverse) {
    ClvTransform back = clv_transform_invert (&mapping->matrix);

    clv_transform_apply (&back, point);
  }
  if (mapping->func)
    mapping->func (g_bytes_get_data (mapping->model, NULL), inverse, point);
  if (!inverse)
    clv_transform_apply (&mapping->matrix, point);
}

gboolean
clv_mapping_apply_box (
    const ClvMapping *mapping, gboolean inverse, double box[4])
{
  const double corners[5][2] = { { box[0], box[1] }, { box[2], box[1] },
    { box[2], box[3] }, { box[0], box[3] }, { box[0], box[1] } };
  int samples = mapping->func ? SIDE_SAMPLES : 1;

  box[0] = box[1] = INFINITY;
  box[2] = box[3] = -INFINITY;
  for (int i = 0; i < 4 * samples; i++) {
    const double *from = corners[i / samples], *to = corners[i / samples + 1];
    double along = (double) (i % samples) / samples, point[2];

    for (int k = 0; k < 2; k++)
      point[k] = from[k] + along * (to[k] - from[k]) - 0.5;
    clv_mapping_apply (mapping, inverse, point);
    /* fmin() and fmax() pass over NaN. */
    for (int k = 0; k < 2; k++) {
      box[k] = fmin (box[k], point[k] + 0.5);
      box[k + 2] = fmax (box[k + 2], point[k] + 0.5);
    }
  }
  return box[0] <= box[2] && box[1] <= box[3];
}

gboolean
clv_mapping_get_scaling (const ClvMapping *mapping, ClvScaling *scaling)
{
  const double *m = mapping->matrix.m;

  if (mapping->func || m[1] != 0 || m[3] != 0 || m[6] != 0 || m[7] != 0)
    return FALSE;
  *scaling = (ClvScaling){ m[0] / m[8], m[4] / m[8], m[2] / m[8], m[5] / m[8] };
  return TRUE;
}

gboolean
clv_mapping_is_identity (const ClvMapping *mapping)
{
  ClvScaling by;

  return clv_mapping_get_scaling (mapping, &by) && by.scale_x == 1 &&
      by.scale_y == 1 && by.offset_x == 0 && by.offset_y == 0;
}
