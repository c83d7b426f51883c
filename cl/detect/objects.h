/* SPDX-License-Identifier: MIT */
/* Makes objects of the pixels that differ: one of the detector's parts. */
#pragma once

#include "launch.h"

typedef struct
{
  /* The fewest pixels that an object is reported with. */
  int min_area;
  /* Lists of polygons (zones.h), or NULL. If there are zones, an object is
   * reported only if it reaches into one. */
  GBytes *zones, *ignore;
} ClvObjectsParams;

typedef struct
{
  /*< private >*/
  ClvQueue *queue;
  ClvKernel *kernel;
  ClvArray runs, list, areas;
  /* What @areas was drawn from. */
  ClvGrid grid;
  GBytes *zones, *ignore;
  int n_zones;
  ClvListHeader *host_list;
} ClvObjects;

void clv_objects_init (
    ClvObjects *objects, ClvQueue *queue, ClvProgram *program);
void clv_objects_clear (ClvObjects *objects);
void clv_objects_add_footprint (ClvFootprint *footprint, ClvGrid grid);

/* Reads the comparison's planes of @bits, and writes the objects' planes. */
void clv_objects_run (ClvObjects *objects, const ClvObjectsParams *params,
    ClvGrid grid, const ClvArray *bits);

/* Waits for the last run, and returns its objects from the top down. They are
 * valid until the next call. There are none if the queue has failed. */
const ClvObject *clv_objects_read (ClvObjects *objects, int *n_objects);
