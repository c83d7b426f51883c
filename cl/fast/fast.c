/* SPDX-License-Identifier: MIT */
#include "fast.h"

#include "cl/runtime/kernel.h"

#include "fast-place-gpu.cl.h"
#include "fast-place.cl.h"
#include "fast-score.cl.h"
#include "fast-select.cl.h"

/* As in the kernels. */
#define RADIUS 3
#define WORD_BITS 32
#define N_BINS 256

/* On a Mali, the work-items of a grid's cell share this many bytes of a buffer,
 * and a launch takes at most this many cells. */
#define CELL_SPACE 2176
#define MALI_CELLS 1024

/* The kernels' Layout. */
typedef struct
{
  cl_int width, height;
  cl_int row_words, n_words, n_bands;
} Layout;

/* How a variant shares out the work. */
typedef struct
{
  /* Work-groups: of fast_score, of fast_reserve, and of the other kernels. */
  int score_x, score_y, cell_group, group;
  int band_words;
  /* The scores that one work-item places, or 0 where a group works together. */
  int own_bins;
} Shape;

/* A CPU walks a cell with many work-items, since llvmpipe ends a work-item's
 * loops after 65535 iterations. */
static const Shape shapes[CLV_N_VARIANTS] = {
  [CLV_VARIANT_CPU] = { 1, 16, 64, 1, 1024, N_BINS },
  [CLV_VARIANT_GPU] = { 32, 8, 256, 256, 256, 0 },
  [CLV_VARIANT_MALI] = { 16, 8, 64, 64, 256, 4 },
};

struct _ClvFast
{
  ClvQueue *queue;
  const Shape *shape;
  ClvProgram *program;
  ClvKernel *score, *collect, *reserve, *accumulate, *place;
  ClvArray scores, corners, reserved, counts, cell_spaces;

  /* @allowed holds the bits of @region in a frame of @layout. */
  ClvArray allowed;
  ClvRegion region;
  Layout layout;
};

static Layout
layout_for (const Shape *shape, int width, int height)
{
  int row_words = clv_div_up (width, WORD_BITS);

  return (Layout){ width, height, row_words, row_words * height,
    clv_div_up (row_words * height, shape->band_words) };
}

static gsize
scores_size (const Layout *layout)
{
  return (gsize) layout->n_words * WORD_BITS;
}

static gsize
bitmap_size (const Shape *shape, const Layout *layout)
{
  return (gsize) layout->n_bands * shape->band_words * sizeof (cl_uint);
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

static int
cells_of (const ClvFastParams *params)
{
  return params->grid_columns * params->grid_rows;
}

/* The corners that each cell may reserve; 0 if the grid has no effect. */
static int
share_of (const ClvFastParams *params)
{
  return cells_of (params) > 1 ? cap_of (params) / cells_of (params) : 0;
}

static gsize
cell_spaces_size (const ClvFastParams *params)
{
  return share_of (params) > 0
      ? (gsize) MIN (cells_of (params), MALI_CELLS) * CELL_SPACE
      : 0;
}

ClvFast *
clv_fast_new (ClvQueue *queue)
{
  ClvFast *fast = g_new0 (ClvFast, 1);

  fast->queue = queue;
  fast->shape = &shapes[queue->variant];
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
  clv_array_clear (fast->queue, &fast->cell_spaces);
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
  /* The variant is not known here. A CPU's wide bands make the largest bitmaps,
   * and a Mali's narrow ones the most histograms. */
  const Shape *widest = &shapes[CLV_VARIANT_CPU];
  Layout wide = layout_for (widest, width, height);
  Layout layout = layout_for (&shapes[CLV_VARIANT_MALI], width, height);
  int capacity = clv_fast_capacity (params, width, height);
  ClvFootprint footprint = { 0 };

  clv_footprint_add (&footprint, 1, scores_size (&layout));
  clv_footprint_add (&footprint, 3, bitmap_size (widest, &wide));
  clv_footprint_add (&footprint, 1, counts_size (&layout));
  clv_footprint_add (&footprint, 1, cell_spaces_size (params));
  clv_footprint_add (
      &footprint, 1, clv_list_size (capacity, sizeof (ClvKeypoint)));
  return footprint;
}

static void
build (ClvFast *fast)
{
  const Shape *shape = fast->shape;
  ClvProgram *program = clv_program_new (fast->queue,
      CLV_SOURCES (fast_score_cl, fast_select_cl,
          shape->own_bins > 0 ? fast_place_cl : fast_place_gpu_cl),
      "-DMAX_GROUP=%d -DBAND_WORDS=%d -DOWN_BINS=%d -DCELL_SPACE=%d",
      shape->cell_group, shape->band_words, shape->own_bins, CELL_SPACE);

  fast->program = program;
  fast->score = clv_program_kernel (
      program, "fast_score", shape->score_x, shape->score_y);
  fast->collect = clv_program_kernel (program, "fast_collect", shape->group, 1);
  fast->reserve =
      clv_program_kernel (program, "fast_reserve", shape->cell_group, 1);
  fast->accumulate =
      clv_program_kernel (program, "fast_accumulate", shape->group, 1);
  fast->place = clv_program_kernel (program, "fast_place", shape->group, 1);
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

  fast->layout = layout_for (fast->shape, width, height);
  clv_array_ensure (queue, &fast->scores, scores_size (layout));
  clv_array_ensure (queue, &fast->corners, bitmap_size (fast->shape, layout));
  clv_array_ensure (queue, &fast->reserved, bitmap_size (fast->shape, layout));
  clv_array_ensure (queue, &fast->counts, counts_size (layout));

  clv_region_copy (&fast->region, region);
  clv_array_clear (queue, &fast->allowed);
  if (region->exclude || region->mask) {
    g_autofree guint32 *bits = clv_region_to_bits (region, width, height);

    clv_array_upload (
        queue, &fast->allowed, bits, layout->n_words * sizeof *bits);
  }
}

static void
reserve_shares (ClvFast *fast, const ClvFastParams *params)
{
  gboolean mali = fast->queue->variant == CLV_VARIANT_MALI;
  int n_cells = cells_of (params), batch = mali ? MALI_CELLS : n_cells;
  cl_int2 grid = { { params->grid_columns, params->grid_rows } };

  if (mali)
    clv_array_ensure (
        fast->queue, &fast->cell_spaces, cell_spaces_size (params));
  for (int first = 0; first < n_cells; first += batch)
    clv_launch_groups (fast->reserve, MIN (n_cells - first, batch), 1,
        CLV_ARRAY (&fast->scores), CLV_ARRAY (&fast->corners),
        CLV_ARRAY (&fast->reserved), CLV_ARRAY (&fast->counts),
        CLV_VALUE (fast->layout), CLV_VALUE (grid), CLV_INT (first),
        CLV_INT (share_of (params)), CLV_ARRAY (&fast->cell_spaces));
}

static void
place_corners (
    ClvFast *fast, const ClvArray *reserved, int cap, const ClvArray *keypoints)
{
  int own_bins = fast->shape->own_bins, group = fast->shape->group;
  int n_bands = fast->layout.n_bands, n_classes = reserved->mem ? 2 : 1;

  /* Where a group works together, it stands in for one work-item. */
  clv_launch (fast->accumulate, N_BINS / 4 * (own_bins > 0 ? 1 : group),
      n_classes, CLV_ARRAY (&fast->counts), CLV_VALUE (fast->layout));
  clv_launch (fast->place, own_bins > 0 ? N_BINS / own_bins : group, n_bands,
      CLV_ARRAY (&fast->scores), CLV_ARRAY (&fast->corners),
      CLV_ARRAY (reserved), CLV_ARRAY (&fast->counts), CLV_ARRAY (keypoints),
      CLV_VALUE (fast->layout), CLV_INT (cap));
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
  gboolean grid = share_of (params) > 0;
  const ClvArray *reserved = grid ? &fast->reserved : &(ClvArray){ 0 };

  clv_launch (fast->score, by_rows ? 1 : layout.row_words * WORD_BITS / 4,
      layout.height, CLV_IN (luma), CLV_ARRAY (&fast->scores),
      CLV_VALUE (layout), CLV_INT (params->threshold));
  clv_launch_groups (fast->collect, layout.n_bands, 1,
      CLV_ARRAY (&fast->scores), CLV_ARRAY (&fast->allowed),
      CLV_ARRAY (&fast->corners), CLV_ARRAY (reserved),
      CLV_ARRAY (&fast->counts), CLV_VALUE (layout),
      CLV_INT (params->nonmax_suppression));
  if (grid)
    reserve_shares (fast, params);
  place_corners (fast, reserved, cap_of (params), keypoints);
}
