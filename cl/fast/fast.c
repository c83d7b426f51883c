/* SPDX-License-Identifier: MIT */
#include "fast.h"

#include "cl/runtime/kernel.h"

#include "fast-score.cl.h"
#include "fast-select.cl.h"

/* As in the kernels. */
#define RADIUS 3
#define WORD_BITS 32
#define BAND_WORDS 256
#define N_BINS 256

/* The kernels' Layout. */
typedef struct
{
  cl_int width, height;
  cl_int row_words, n_words, n_bands;
} Layout;

typedef struct
{
  int score_x, score_y;
  /* The kernels that take a group for each band, cell, and four bins. */
  int band, cell, bins;
} Groups;

/* A CPU walks a cell in many pieces, since llvmpipe ends a work-item's loops
 * after 65535 turns. */
static const Groups variant_groups[CLV_N_VARIANTS] = {
  [CLV_VARIANT_CPU] = { 1, 16, 1, 64, 1 },
  [CLV_VARIANT_GPU] = { 32, 8, 256, 256, 256 },
  [CLV_VARIANT_MALI] = { 16, 8, 64, 64, 64 },
};

struct _ClvFast
{
  ClvQueue *queue;
  ClvProgram *program;
  ClvKernel *score, *collect, *reserve, *accumulate, *place;
  ClvArray scores, corners, reserved, counts;

  /* @allowed holds the bits of @region in a frame of @layout. */
  ClvArray allowed;
  ClvRegion region;
  Layout layout;
};

static Layout
layout_for (int width, int height)
{
  int row_words = clv_div_up (width, WORD_BITS);

  return (Layout){ width, height, row_words, row_words * height,
    clv_div_up (row_words * height, BAND_WORDS) };
}

static gsize
scores_size (const Layout *layout)
{
  return (gsize) layout->n_words * WORD_BITS;
}

static gsize
bitmap_size (const Layout *layout)
{
  return (gsize) layout->n_bands * BAND_WORDS * sizeof (cl_uint);
}

static gsize
counts_size (const Layout *layout)
{
  return (gsize) 2 * (layout->n_bands + 1) * N_BINS * sizeof (cl_uint);
}

static int
cap_of (const ClvFastParams *params)
{
  return params->max_keypoints ? params->max_keypoints : CLV_FAST_MAX_KEYPOINTS;
}

ClvFast *
clv_fast_new (ClvQueue *queue)
{
  ClvFast *fast = g_new0 (ClvFast, 1);

  fast->queue = queue;
  return fast;
}

void
clv_fast_free (ClvFast *fast)
{
  clv_program_free (fast->program);
  clv_array_clear (fast->queue, &fast->scores);
  clv_array_clear (fast->queue, &fast->corners);
  clv_array_clear (fast->queue, &fast->reserved);
  clv_array_clear (fast->queue, &fast->counts);
  clv_array_clear (fast->queue, &fast->allowed);
  clv_region_clear (&fast->region);
  g_free (fast);
}

int
clv_fast_capacity (const ClvFastParams *params, int width, int height)
{
  /* Suppression leaves at most one corner in each block of 2x2. */
  int spacing = params->nonmax_suppression ? 2 : 1;
  int columns = clv_div_up (MAX (width - 2 * RADIUS, 0), spacing);
  int rows = clv_div_up (MAX (height - 2 * RADIUS, 0), spacing);

  return MIN (cap_of (params), columns * rows);
}

ClvFootprint
clv_fast_footprint (const ClvFastParams *params, int width, int height)
{
  Layout layout = layout_for (width, height);
  int capacity = clv_fast_capacity (params, width, height);
  ClvFootprint footprint = { 0 };

  clv_footprint_add (&footprint, 1, scores_size (&layout));
  clv_footprint_add (&footprint, 3, bitmap_size (&layout));
  clv_footprint_add (&footprint, 1, counts_size (&layout));
  clv_footprint_add (
      &footprint, 1, clv_list_size (capacity, sizeof (ClvKeypoint)));
  return footprint;
}

static void
build (ClvFast *fast)
{
  const Groups *groups = &variant_groups[fast->queue->variant];
  ClvProgram *program = clv_program_new (fast->queue,
      CLV_SOURCES (fast_score_cl, fast_select_cl), "-DMAX_GROUP=%d",
      MAX (groups->score_x * groups->score_y, groups->cell));

  fast->program = program;
  fast->score = clv_program_kernel (
      program, "fast_score", groups->score_x, groups->score_y);
  fast->collect = clv_program_kernel (program, "fast_collect", groups->band, 1);
  fast->reserve = clv_program_kernel (program, "fast_reserve", groups->cell, 1);
  fast->accumulate =
      clv_program_kernel (program, "fast_accumulate", groups->bins, 1);
  fast->place = clv_program_kernel (program, "fast_place", groups->band, 1);
}

static void
prepare (ClvFast *fast, const ClvRegion *region, int width, int height)
{
  ClvQueue *queue = fast->queue;
  const Layout *layout = &fast->layout;

  if (layout->width == width && layout->height == height &&
      fast->region.exclude == region->exclude &&
      fast->region.mask == region->mask)
    return;

  fast->layout = layout_for (width, height);
  clv_array_ensure (queue, &fast->scores, scores_size (layout));
  clv_array_ensure (queue, &fast->corners, bitmap_size (layout));
  clv_array_ensure (queue, &fast->reserved, bitmap_size (layout));
  clv_array_ensure (queue, &fast->counts, counts_size (layout));

  clv_region_copy (&fast->region, region);
  clv_array_clear (queue, &fast->allowed);
  if (region->exclude || region->mask) {
    g_autofree guint32 *bits = clv_region_to_bits (region, width, height);

    clv_array_upload (
        queue, &fast->allowed, bits, layout->n_words * sizeof *bits);
  }
}

void
clv_fast_run (ClvFast *fast, const ClvFastParams *params, const ClvPlane *luma,
    const ClvArray *keypoints)
{
  if (clv_queue_failed (fast->queue) ||
      !clv_region_fits (
          &params->region, luma->width, luma->height, &fast->queue->error))
    return;
  if (!fast->program)
    build (fast);
  prepare (fast, &params->region, luma->width, luma->height);

  Layout layout = fast->layout;
  gboolean by_rows = fast->queue->variant == CLV_VARIANT_CPU;
  int n_cells = params->grid_columns * params->grid_rows;
  int share = n_cells > 1 ? cap_of (params) / n_cells : 0;
  const ClvArray *reserved = share > 0 ? &fast->reserved : &(ClvArray){ 0 };

  clv_launch (fast->score, by_rows ? 1 : layout.row_words * WORD_BITS / 4,
      layout.height, CLV_IN (luma), CLV_ARRAY (&fast->scores),
      CLV_VALUE (layout), CLV_INT (params->threshold));
  clv_launch_groups (fast->collect, layout.n_bands, 1,
      CLV_ARRAY (&fast->scores), CLV_ARRAY (&fast->allowed),
      CLV_ARRAY (&fast->corners), CLV_ARRAY (reserved),
      CLV_ARRAY (&fast->counts), CLV_VALUE (layout),
      CLV_INT (params->nonmax_suppression));
  if (share > 0)
    clv_launch_groups (fast->reserve, params->grid_columns, params->grid_rows,
        CLV_ARRAY (&fast->scores), CLV_ARRAY (&fast->corners),
        CLV_ARRAY (reserved), CLV_ARRAY (&fast->counts), CLV_VALUE (layout),
        CLV_INT (share));
  clv_launch_groups (fast->accumulate, N_BINS / 4, share > 0 ? 2 : 1,
      CLV_ARRAY (&fast->counts), CLV_VALUE (layout));
  clv_launch_groups (fast->place, layout.n_bands, 1, CLV_ARRAY (&fast->scores),
      CLV_ARRAY (&fast->corners), CLV_ARRAY (reserved),
      CLV_ARRAY (&fast->counts), CLV_ARRAY (keypoints), CLV_VALUE (layout),
      CLV_INT (cap_of (params)));
}
