/* SPDX-License-Identifier: MIT */
/* Describes a conversion between two formats as grids, which is all that the
 * kernels learn of either format. */
#pragma once

#include "arguments.h"
#include "cl/frame/color.h"

/* Three components of at most 16 bits, or four of 8, need no more. */
#define CLV_MAX_GRIDS 2

typedef struct
{
  /* For the kernel, with no border yet. */
  ClvConvertGrid arguments;
  /* The output's component that is the first channel. The rest follow it. */
  int first_channel;
  /* The input's component for each source. All but the first have the same
   * subsampling. */
  int source_components[4];
  /* The output's plane for each target. */
  int target_planes[3];
} ClvGrid;

/* Fills @grids, and returns how many there are. */
int clv_grids_describe (ClvGrid grids[CLV_MAX_GRIDS], const ClvFormat *from,
    const ClvFormat *to, const ClvColorMatrix *colors);

/* The word that holds a sample for each component of @format. */
guint32 clv_grid_pack (
    const ClvGrid *grid, const ClvFormat *format, const guint32 samples[4]);
