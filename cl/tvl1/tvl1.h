/* SPDX-License-Identifier: MIT */
#pragma once

#include "field.h"

#include "cl/runtime/plane.h"

/* Dense optical flow between successive pictures, by TV-L1. */
typedef struct _ClvTvl1 ClvTvl1;

typedef enum
{
  CLV_TVL1_FAST,
  CLV_TVL1_BALANCED,
  CLV_TVL1_ACCURATE,
  CLV_TVL1_CLASSIC,
} ClvTvl1Preset;

/* Enough to take 16384 pixels down to 8 by the largest step. */
#define CLV_TVL1_MAX_LEVELS 80
#define CLV_TVL1_MAX_SCALE_STEP 0.9

typedef struct
{
  ClvTvl1Preset preset;
  /* 0 leaves each of these to the preset. */
  double tau, lambda, theta, scale_step;
  int levels, warps, iterations;
  /* 0, 3 or 5, or -1 for the preset's. */
  int median;

  /* 0 never stops early. */
  double epsilon;
  gboolean warm_start;
  /* 1, 2, 4 or 8 */
  int downscale;
  /* Whether each vector gets a confidence. */
  gboolean confidence;
} ClvTvl1Params;

/* @which preset, with nothing overridden. */
#define CLV_TVL1_PARAMS(which) \
  ((ClvTvl1Params){ .preset = (which), .median = -1, .downscale = 1 })

ClvTvl1 *clv_tvl1_new (ClvQueue *queue);
void clv_tvl1_free (ClvTvl1 *tvl1);

/* Forgets the previous picture and the last field. */
void clv_tvl1_reset (ClvTvl1 *tvl1);

/* Whether a run on a picture of this size would have one to compare it with. */
gboolean clv_tvl1_has_previous (const ClvTvl1 *tvl1, int width, int height);

/* The field for pictures of this size: a plane that lacks only its memory. */
ClvPlane clv_tvl1_field_shape (
    const ClvTvl1Params *params, int width, int height);

/* The bytes in such a field, with its confidence if it has one. */
gsize clv_tvl1_field_size (const ClvTvl1Params *params, int width, int height);

/* Enqueues the flow from the previous picture to @luma, and keeps @luma as the
 * next run's previous picture. @field has the shape above, at an offset that is
 * a multiple of 8, and room for any confidence after it, as field.h says.
 * Without a previous picture it is not used, and may be NULL. */
void clv_tvl1_run (ClvTvl1 *tvl1, const ClvTvl1Params *params,
    const ClvPlane *luma, const ClvPlane *field);

/* What a run needs with the variant that needs most, one field included. */
ClvFootprint clv_tvl1_footprint (
    const ClvTvl1Params *params, int width, int height);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvTvl1, clv_tvl1_free)
