/* SPDX-License-Identifier: MIT */
/* The steps of the motion detector, pixel by pixel. Pictures, models and bits
 * are laid out as cl/detect/grid.h says, so that each step can start from what
 * the device has. */
#pragma once

#include "cl/detect/background.h"
#include "cl/detect/objects.h"
#include "cl/frame/mapping.h"

typedef struct
{
  ClvGrid grid;
  float *picture, *model;
  guint32 *bits;
} ReferenceScene;

static inline gboolean
reference_bit (ClvGrid grid, const guint32 *bits, int plane, int x, int y)
{
  return (bits[CLV_BITS_INDEX (grid, plane, y) + x / 32] >> (x & 31) & 1) != 0;
}

static inline void
reference_set_bit (
    ClvGrid grid, guint32 *bits, int plane, int x, int y, gboolean value)
{
  guint32 *word = &bits[CLV_BITS_INDEX (grid, plane, y) + x / 32];

  *word = (*word & ~(1U << (x & 31))) | (guint32) (value != 0) << (x & 31);
}

/* Fills the picture from the three planes of bytes in @small. */
void reference_smooth (const ReferenceScene *scene, const guint8 *small);

/* Writes the comparison's planes of bits, and returns what learning needs from
 * it, to be freed. */
gpointer reference_compare (
    const ReferenceScene *scene, const ClvBackgroundParams *params);
void reference_learn (const ReferenceScene *scene,
    const ClvBackgroundParams *params, gconstpointer comparison);

/* Fills the model from @old, which may be NULL. */
void reference_follow (
    const ReferenceScene *scene, const float *old, const ClvTransform *matrix);

/* Writes the objects' planes of @bits, and returns an array of ClvObject in the
 * order of their regions' first pixels. @areas is from clv_zones_draw(). */
GArray *reference_objects (ClvGrid grid, guint32 *bits, const guint32 *areas,
    int n_zones, int min_area);
