/* SPDX-License-Identifier: MIT */
/* The pixels that differ are closed, and labelled by union-find on the runs of
 * each row (He, Chao and Suzuki, IEEE TIP 2008), with the joins of all rows
 * made at once as by Playne and Hawick (IEEE TPDS 2018). What lies between them
 * is labelled too, which finds the holes.
 *
 * A region is then judged as a whole. If few of its pixels differ in texture or
 * colour it is a change of light. If few have changed of late it has stopped,
 * or is the hole that something left, and is learned. The others move. They
 * lose the rim that smoothing gave them, and the shadow along their lower edge.
 *
 * All of this is on bits and runs, some tens of kilobytes, so one work-group
 * does it in one launch. */
#include "objects.h"

#include "zones.h"

#include <stdlib.h>
#include <string.h>

/* So many objects come to the host with the list's header. */
#define USUAL_OBJECTS 64

static gsize
runs_size (ClvGrid grid)
{
  return sizeof (ClvRun) * CLV_MAX_RUNS (grid) * grid.height;
}

static gsize
list_size (ClvGrid grid)
{
  return clv_list_size (
      MAX (grid.width * grid.height / CLV_MIN_REGION, USUAL_OBJECTS),
      sizeof (ClvObject));
}

void
clv_objects_init (ClvObjects *objects, ClvQueue *queue, ClvProgram *program)
{
  *objects = (ClvObjects){ queue,
    clv_program_kernel (program, "detect_objects",
        queue->variant == CLV_VARIANT_CPU ? 1 : 256, 1) };
}

void
clv_objects_clear (ClvObjects *objects)
{
  clv_array_clear (objects->queue, &objects->runs);
  clv_array_clear (objects->queue, &objects->list);
  clv_array_clear (objects->queue, &objects->areas);
  g_bytes_unref (objects->zones);
  g_bytes_unref (objects->ignore);
  g_free (objects->host_list);
}

void
clv_objects_add_footprint (ClvFootprint *footprint, ClvGrid grid)
{
  clv_footprint_add (footprint, 1, runs_size (grid));
  clv_footprint_add (footprint, 1, list_size (grid));
  clv_footprint_add (footprint, 1, clv_bits_size (grid, 1 + CLV_MAX_ZONES));
}

/* Returns whether it was another. */
static gboolean
replace_bytes (GBytes **held, GBytes *bytes)
{
  if (*held == bytes)
    return FALSE;
  g_bytes_unref (*held);
  *held = bytes ? g_bytes_ref (bytes) : NULL;
  return TRUE;
}

static void
update_areas (ClvObjects *objects, const ClvObjectsParams *params, ClvGrid grid)
{
  gboolean changed = memcmp (&grid, &objects->grid, sizeof grid) != 0;

  changed |= replace_bytes (&objects->zones, params->zones);
  changed |= replace_bytes (&objects->ignore, params->ignore);
  if (!changed)
    return;

  g_autofree guint32 *words =
      clv_zones_draw (params->zones, params->ignore, grid, &objects->n_zones);

  objects->grid = grid;
  clv_array_upload (objects->queue, &objects->areas, words,
      clv_bits_size (grid, 1 + objects->n_zones));
}

void
clv_objects_run (ClvObjects *objects, const ClvObjectsParams *params,
    ClvGrid grid, const ClvArray *bits)
{
  update_areas (objects, params, grid);
  clv_array_ensure (objects->queue, &objects->runs, runs_size (grid));
  clv_array_ensure (objects->queue, &objects->list, list_size (grid));
  clv_launch_groups (objects->kernel, 1, 1, CLV_ARRAY (bits),
      CLV_ARRAY (&objects->areas), CLV_ARRAY (&objects->runs),
      CLV_ARRAY (&objects->list), CLV_VALUE (grid), CLV_INT (objects->n_zones),
      CLV_INT (MAX (params->min_area, 1)));
}

static int
from_the_top (const void *a, const void *b)
{
  const ClvObject *first = a, *second = b;

  if (first->top != second->top)
    return first->top - second->top;
  if (first->left != second->left)
    return first->left - second->left;
  return memcmp (a, b, sizeof *first);
}

const ClvObject *
clv_objects_read (ClvObjects *objects, int *n_objects)
{
  const ClvArray *array = &objects->list;
  ClvListHeader *list = g_realloc (objects->host_list, array->size);

  objects->host_list = list;
  *n_objects = 0;
  if (!clv_array_read (objects->queue, array, list,
          clv_list_size (USUAL_OBJECTS, sizeof (ClvObject))) ||
      (list->count > USUAL_OBJECTS &&
          !clv_array_read (objects->queue, array, list, array->size)))
    return NULL;

  *n_objects = (int) MIN (
      list->count, (guint) clv_list_room (array->size, sizeof (ClvObject)));
  qsort (list + 1, *n_objects, sizeof (ClvObject), from_the_top);
  return (const ClvObject *) (list + 1);
}
