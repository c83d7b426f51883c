/* SPDX-License-Identifier: MIT */
/* The model of the background: one of the detector's parts. */
#pragma once

#include "launch.h"

#include "cl/frame/format.h"

typedef struct
{
  /* Seconds since the previous picture. */
  double interval;
  /* What all squared scores are multiplied by. */
  double alertness;
  /* Whether the model has just been moved, and so is less exact. */
  gboolean moved;
} ClvBackgroundParams;

/* Its arrays are laid out as grid.h says. */
typedef struct
{
  ClvGrid grid;
  /* Y, U and V as bytes, and smoothed as floats; the model; the bits. */
  ClvArray small, picture, model, bits;

  /*< private >*/
  ClvQueue *queue;
  ClvKernel *smooth, *measure_light, *spread_light, *compare, *decide, *learn;
  ClvArray cells, light, residuals, evidence;
} ClvBackground;

void clv_background_init (
    ClvBackground *background, ClvQueue *queue, ClvProgram *program);
void clv_background_clear (ClvBackground *background);

/* Makes room for @grid, with nothing covered. The model is left undefined. */
void clv_background_start (ClvBackground *background, ClvGrid grid);
void clv_background_add_footprint (ClvFootprint *footprint, ClvGrid grid);

/* The steps for each picture. The caller fills the Y444 frame that the first
 * returns. The comparison writes its planes of bits, and the caller then those
 * that learning reads. @mask gets CLV_BITS_MOVING as bytes of 0 and 255. */
ClvFrame clv_background_get_input (const ClvBackground *background);
void clv_background_smooth (ClvBackground *background);
void clv_background_compare (
    ClvBackground *background, const ClvBackgroundParams *params);
void clv_background_learn (ClvBackground *background,
    const ClvBackgroundParams *params, const ClvArray *mask);

static inline gsize
clv_model_size (ClvGrid grid)
{
  return sizeof (float) * CLV_MODEL_PLANES * CLV_MODEL_WIDTH (grid) *
      CLV_MODEL_HEIGHT (grid);
}
