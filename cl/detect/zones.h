/* SPDX-License-Identifier: MIT */
/* Polygons to watch and to ignore, and their pixels. */
#pragma once

#include "grid.h"

#define CLV_MAX_ZONES 32

/* In shares of the frame's width and height. */
typedef struct
{
  double x, y;
} ClvVertex;

/* A list of polygons is a GBytes of ClvVertex, with this after each polygon. */
#define CLV_POLYGON_END ((ClvVertex){ -1, -1 })

/* Draws planes of bits for @grid: first the pixels outside all of @ignore, then
 * those inside each of @zones, whose number it sets. Either list may be NULL. A
 * pixel is inside if its centre is, by the even-odd rule. Free with g_free. */
guint32 *clv_zones_draw (
    GBytes *zones, GBytes *ignore, ClvGrid grid, int *n_zones);
