/* SPDX-License-Identifier: MIT */
/* Turns formats, sizes and a method into the tables that drive the kernels,
 * which know none of the three. resize.cl describes the tables. */
#pragma once

#include "resize.h"

/* Table entries are stored in blocks of this many. */
#define CLV_RESIZE_BLOCK 32
/* The row kernel's buffers, in samples: of the input, and of each of Y, U and V
 * on their way to RGB. */
#define CLV_RESIZE_SPAN 4096
#define CLV_RESIZE_YUV_CHUNK 256

/* Everything that the tables depend on. It has no padding, so it can be
 * compared as bytes. */
typedef struct
{
  const ClvFormat *in_format, *out_format;
  int in_width, out_width;
  /* Of each plane, since a field's do not follow from the first. */
  int in_heights[CLV_MAX_PLANES], out_heights[CLV_MAX_PLANES];
  ClvBorders borders;
  ClvResizeMethod method;
  ClvVariant variant;
} ClvResizeJob;

/* The Layer of resize.cl. */
typedef struct
{
  cl_int columns, rows, x_taps, y_taps;
  cl_int left, right, top, bottom;
  cl_int width, height, steps[2];
  cl_int last, period, box_x, box_y;
} ClvResizeLayer;

/* One launch. */
typedef struct
{
  ClvResizeLayer layers[CLV_MAX_PLANES];
  ClvArray tables;
} ClvResizePass;

typedef struct
{
  ClvResizeJob job;
  /* A layer is a plane of the output, or Y, U or V when converting. */
  int n_layers;
  /* The input plane of each. */
  int sources[CLV_MAX_PLANES];
  /* Long filters take a pass for each axis, with floats in @between. */
  int n_passes;
  ClvResizePass passes[2];
  ClvPlane between[CLV_MAX_PLANES];
  /* Output samples for a work-item of the row kernel, or 0 for the quad one. */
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
