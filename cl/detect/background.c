/* SPDX-License-Identifier: MIT */
/* Each pixel of the background is one Gaussian, as in Wren and others' Pfinder
 * (PAMI 1997), over three residuals of the smoothed picture I against the mean
 * B. With the gain g and the shift of colour s that the light has around it,
 *
 *   luma     (I - g B)^2
 *   chroma   |I_uv - B_uv - s|^2
 *   texture  |grad I - g grad B|^2
 *
 * A score is a residual over its variance, which is the sum of
 *
 *   what the pixel has learned, which is much for water and leaves,
 *   a floor, for noise,
 *   a share of B, of its saturation or of its gradient, for soft shadows,
 *   the doubt about g and s, and
 *   the gradient times the distance by which B may be out of place.
 *
 * The first three grow at once with the unrest: the highest mean score that
 * most of the frame has, or the factor by which its colour has faded or
 * returned, if that is above 1. So a key frame, a switch to infrared
 * or a cut raises the threshold on the frame that it happens in, and speeds up
 * the learning. A pixel differs if the sum of its scores, averaged over 3x3
 * pixels, is above a threshold.
 *
 * g, s and the unrest are medians over cells. They only predict the picture,
 * and are not fed back into B where it can be seen: that loop would be
 * unstable.
 *
 * Learning is by time constants, so it is the same at any frame rate. Under a
 * moving object it nearly stops, and under one that has stopped it is fast. */
#include "background.h"

#include "constants.h"

static gsize
cells_size (ClvGrid grid)
{
  return sizeof (float) * CLV_CELL_INDEX (grid, 4, 0, 0);
}

void
clv_background_init (
    ClvBackground *background, ClvQueue *queue, ClvProgram *program)
{
  gboolean cpu = queue->variant == CLV_VARIANT_CPU;

  *background = (ClvBackground){
    .queue = queue,
    .smooth = clv_lanes_kernel (queue, program, "detect_smooth"),
    .measure_light =
        clv_program_kernel (program, "detect_measure_light", 16, cpu ? 1 : 2),
    .spread_light = clv_lanes_kernel (queue, program, "detect_spread_light"),
    .compare = clv_lanes_kernel (queue, program, "detect_compare"),
    .decide = clv_program_kernel (program, "detect_decide", cpu ? 2 : 4, 16),
    .learn = clv_lanes_kernel (queue, program, "detect_learn"),
  };
}

void
clv_background_clear (ClvBackground *background)
{
  ClvArray *arrays[] = { &background->picture, &background->model,
    &background->bits, &background->small, &background->cells,
    &background->light, &background->residuals, &background->evidence };

  for (guint i = 0; i < G_N_ELEMENTS (arrays); i++)
    clv_array_clear (background->queue, arrays[i]);
}

void
clv_background_start (ClvBackground *background, ClvGrid grid)
{
  ClvQueue *queue = background->queue;
  gsize floats_size = clv_grid_size (grid, 3, sizeof (float));
  gsize bits_size = clv_bits_size (grid, CLV_BITS_PLANES);
  g_autofree gpointer zeros = g_malloc0 (bits_size);

  background->grid = grid;
  clv_array_ensure (queue, &background->small, clv_grid_size (grid, 3, 1));
  clv_array_ensure (queue, &background->picture, floats_size);
  clv_array_ensure (queue, &background->residuals, floats_size);
  clv_array_ensure (queue, &background->evidence, clv_grid_size (grid, 1, 2));
  clv_array_ensure (queue, &background->cells, cells_size (grid));
  clv_array_ensure (queue, &background->light, cells_size (grid));
  clv_array_ensure (queue, &background->model, clv_model_size (grid));
  clv_array_upload (queue, &background->bits, zeros, bits_size);
}

void
clv_background_add_footprint (ClvFootprint *footprint, ClvGrid grid)
{
  clv_footprint_add (footprint, 1, clv_grid_size (grid, 3, 1));
  clv_footprint_add (footprint, 2, clv_grid_size (grid, 3, sizeof (float)));
  clv_footprint_add (footprint, 1, clv_grid_size (grid, 1, 2));
  clv_footprint_add (footprint, 2, cells_size (grid));
  clv_footprint_add (footprint, 1, clv_model_size (grid));
  clv_footprint_add (footprint, 1, clv_bits_size (grid, CLV_BITS_PLANES));
}

ClvFrame
clv_background_get_input (const ClvBackground *background)
{
  ClvGrid grid = background->grid;
  ClvFrame frame =
      clv_frame_layout (clv_format_find ("Y444"), grid.width, grid.height);

  for (int p = 0; p < 3; p++) {
    frame.planes[p].mem = background->small.mem;
    frame.planes[p].offset = CLV_GRID_INDEX (grid, p, 0, 0);
    frame.planes[p].stride = grid.width;
  }
  return frame;
}

void
clv_background_smooth (ClvBackground *background)
{
  ClvGrid grid = background->grid;

  clv_launch (background->smooth,
      clv_lanes_items (background->queue, grid.width), grid.height,
      CLV_ARRAY (&background->small), CLV_ARRAY (&background->picture),
      CLV_VALUE (grid));
}

void
clv_background_compare (
    ClvBackground *background, const ClvBackgroundParams *params)
{
  const ClvQueue *queue = background->queue;
  ClvGrid grid = background->grid;

  clv_launch (background->measure_light, CLV_CELL_STRIDE,
      CLV_CELL_ROWS (grid) + 2 * CLV_CELL_MARGIN,
      CLV_ARRAY (&background->picture), CLV_ARRAY (&background->model),
      CLV_ARRAY (&background->bits), CLV_ARRAY (&background->cells),
      CLV_VALUE (grid));
  clv_launch (background->spread_light,
      clv_lanes_items (queue, CLV_CELL_COLUMNS (grid)),
      4 * CLV_CELL_ROWS (grid), CLV_ARRAY (&background->cells),
      CLV_ARRAY (&background->light), CLV_VALUE (grid));
  clv_launch (background->compare, clv_lanes_items (queue, grid.width),
      grid.height, CLV_ARRAY (&background->picture),
      CLV_ARRAY (&background->model), CLV_ARRAY (&background->light),
      CLV_ARRAY (&background->residuals), CLV_ARRAY (&background->evidence),
      CLV_VALUE (grid), CLV_FLOAT (params->moved ? 2 * SLACK : SLACK),
      CLV_FLOAT (params->alertness));
  clv_launch (background->decide, grid.width / 16, grid.height,
      CLV_ARRAY (&background->evidence), CLV_ARRAY (&background->bits),
      CLV_VALUE (grid));
}

void
clv_background_learn (ClvBackground *background,
    const ClvBackgroundParams *params, const ClvArray *mask)
{
  ClvGrid grid = background->grid;

  clv_launch (background->learn,
      clv_lanes_items (background->queue, grid.width), grid.height,
      CLV_ARRAY (&background->picture), CLV_ARRAY (&background->residuals),
      CLV_ARRAY (&background->evidence), CLV_ARRAY (&background->light),
      CLV_ARRAY (&background->bits), CLV_ARRAY (&background->model),
      CLV_ARRAY (mask), CLV_VALUE (grid), CLV_FLOAT (params->interval),
      CLV_FLOAT (params->moved ? MOVED_MEAN_TIME : MEAN_TIME));
}
