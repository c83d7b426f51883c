/* SPDX-License-Identifier: MIT */
/* Turns formats, sizes and a method into the tables and arguments that drive
 * the kernels, which know none of the three. */
#pragma once

#include "grid.h"
#include "resize.h"

/* Each of two grids may need three components. */
#define CLV_MAX_LAYERS 6

/* Everything that a plan depends on. It has no padding, so it can be compared
 * as bytes. */
typedef struct
{
  const ClvFormat *in_format, *out_format;
  /* Zero unless it @converts. */
  ClvColorMatrix colors;
  /* If not, each plane has bytes that are resampled and nothing more. */
  gboolean converts;
  ClvResizeMethod method;
  int in_width, out_width;
  /* Of each plane, since a field's do not follow from the first. */
  int in_heights[CLV_MAX_PLANES], out_heights[CLV_MAX_PLANES];
  /* Along x and y. */
  gboolean in_cosited[2], out_cosited[2];
  ClvBorders borders;
  ClvVariant variant;
  int reserved;
} ClvResizeJob;

typedef struct
{
  ClvResizeLayer layers[CLV_MAX_LAYERS];
  ClvArray tables;
} ClvResizePass;

typedef struct
{
  ClvResizeJob job;
  int n_grids;
  ClvGrid grids[CLV_MAX_GRIDS];
  /* One for each plane or, in a conversion, for each source of each grid. */
  int n_layers;
  /* Long filters take a pass for each axis, with floats in @between. */
  int n_passes;
  ClvResizePass passes[2];
  ClvPlane between[CLV_MAX_LAYERS];
  /* Output samples for a work-item of the row kernels, or 0 for the quad ones.
   */
  int chunk;
} ClvResizePlan;

ClvResizeJob clv_resize_job (const ClvResizeParams *params, const ClvFrame *in,
    const ClvFrame *out, ClvVariant variant);

/* @plan is zeroed or cleared. Failure is left in the queue. */
void clv_resize_plan_init (
    ClvResizePlan *plan, ClvQueue *queue, const ClvResizeJob *job);
void clv_resize_plan_clear (ClvResizePlan *plan, ClvQueue *queue);

/* What a plan for @job allocates. */
ClvFootprint clv_resize_plan_footprint (const ClvResizeJob *job);
