/* SPDX-License-Identifier: MIT */
/* Where a point of one frame lies in another. Coordinates are in pixels, with
 * (0, 0) at the centre of the top-left one. */
#pragma once

#include "scaling.h"

#include <glib.h>

/* A 3x3 matrix, by rows, that acts on the column (x, y, 1). */
typedef struct
{
  double m[9];
} ClvTransform;

#define CLV_TRANSFORM_IDENTITY ((ClvTransform){ { 1, 0, 0, 0, 1, 0, 0, 0, 1 } })

/* Takes all of a frame of @from_width by @from_height, edge to edge, to the
 * rectangle whose left and top edges are @x and @y pixels into another. */
ClvTransform clv_transform_fit (int from_width, int from_height, double x,
    double y, double width, double height);

/* The product that applies @first and then @second. */
ClvTransform clv_transform_then (
    const ClvTransform *first, const ClvTransform *second);
/* It is not finite if @transform is singular. */
ClvTransform clv_transform_invert (const ClvTransform *transform);
void clv_transform_apply (const ClvTransform *transform, double point[2]);

/* Moves @point through a model that is no matrix, such as a lens, or back if
 * @inverse. A point that has no image becomes NaN. */
typedef void (*ClvMapFunc) (
    gconstpointer model, gboolean inverse, double point[2]);

/* @func, if there is one, and then @matrix. It owns a reference to @model,
 * whose data @func is given. */
typedef struct
{
  ClvTransform matrix;
  ClvMapFunc func;
  GBytes *model;
} ClvMapping;

#define CLV_MAPPING_IDENTITY ((ClvMapping){ CLV_TRANSFORM_IDENTITY })

ClvMapping clv_mapping_copy (const ClvMapping *mapping);
void clv_mapping_clear (ClvMapping *mapping);

/* Makes @mapping go on through @next. */
void clv_mapping_append (ClvMapping *mapping, const ClvMapping *next);

void clv_mapping_apply (
    const ClvMapping *mapping, gboolean inverse, double point[2]);
/* Replaces a box with the smallest that holds its image. @box is its left, top,
 * right and bottom edges, with 0 at the frame's edge. Returns FALSE if no part
 * of its outline has an image. */
gboolean clv_mapping_apply_box (
    const ClvMapping *mapping, gboolean inverse, double box[4]);

gboolean clv_mapping_is_identity (const ClvMapping *mapping);
/* Whether it only scales and shifts along the axes, and if so by how much. */
gboolean clv_mapping_get_scaling (
    const ClvMapping *mapping, ClvScaling *scaling);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClvMapping, clv_mapping_clear)

/* A mask of 0 and 255 that is mapped to another size marks the pixels where it
 * interpolates to more than this. A whole row can lie at exactly half, and a
 * device's rounding must not decide it. */
#define CLV_MASK_OVER_HALF 127.6
