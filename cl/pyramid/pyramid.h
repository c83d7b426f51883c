/* SPDX-License-Identifier: MIT */
/* Gaussian pyramids of 8-bit pictures. Each level is the one below, smoothed by
 * [1 4 6 4 1] / 16 on both axes and halved, rounding the size up. */
#pragma once

#include "cl/runtime/kernel.h"

#define CLV_PYRAMID_MAX_LEVELS 12
/* Reflected pixels on either side of every row. */
#define CLV_PYRAMID_MARGIN 64

/* All levels in one buffer, a copy of the picture included, so that one launch
 * can use them all. Kernels find them with level.cl. */
typedef struct
{
  ClvArray pixels;
  int width, height;
  int levels;
} ClvPyramid;

/* Initialise it with the queue alone. */
typedef struct
{
  ClvQueue *queue;

  /*< private >*/
  ClvProgram *program;
  ClvKernel *halve;
} ClvPyramidBuilder;

/* Optional: has the kernel compiled while the caller waits for its own. */
void clv_pyramid_builder_start (ClvPyramidBuilder *builder);
void clv_pyramid_builder_clear (ClvPyramidBuilder *builder);

/* Makes @pyramid, which is zeroed or came from this function, from @picture.
 * Failure is left in the queue. */
void clv_pyramid_build (ClvPyramidBuilder *builder, ClvPyramid *pyramid,
    const ClvPlane *picture, int levels);

/* Level @index of @pyramid, without its margins. */
ClvPlane clv_pyramid_level (const ClvPyramid *pyramid, int index);

/* The bytes in a pyramid. There is always room for every level. */
gsize clv_pyramid_size (int width, int height);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClvPyramidBuilder, clv_pyramid_builder_clear)
