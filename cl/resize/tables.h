/* SPDX-License-Identifier: MIT */
/* Lays out the weights of axes as the tables that the kernels follow, which
 * resize.cl describes. */
#pragma once

#include "arguments.h"
#include "axis.h"

#define CLV_MAX_LANES 4

/* One component within a line of samples. Its outputs come after @start of its
 * samples that are border. Offsets and steps count samples. */
typedef struct
{
  ClvAxis axis;
  int in_offset, in_step;
  int start, out_step;
} ClvLane;

/* A row or a column of @size output samples, made from @in_size, in which
 * @period lanes alternate. The picture covers those from @start up to @end. */
typedef struct
{
  int in_size, size, start, end;
  int period;
  ClvLane lanes[CLV_MAX_LANES];
} ClvLine;

/* The geometry of a layer. It has no padding, so it can be compared as bytes.
 */
typedef struct
{
  ClvLine x, y;
} ClvShape;

/* A line of @size samples with one lane, whose outputs begin at @start. */
ClvLine clv_line_new (ClvAxis axis, int size, int start);
/* The taps, and the ratio, of the lane that has most. */
int clv_line_taps (const ClvLine *line);
double clv_line_ratio (const ClvLine *line);

/* Divides @whole into two passes that each filter along one axis. */
void clv_shape_split (ClvShape whole, ClvShape *first, ClvShape *second);

/* Describes each of @shapes in @layers, and uploads their tables. */
void clv_tables_upload (ClvQueue *queue, ClvArray *tables,
    const ClvShape *shapes, ClvResizeLayer *layers, int n_layers);
/* The most bytes that this allocates. */
guint64 clv_tables_size (const ClvShape *shapes, int n_layers);
