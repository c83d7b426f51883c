/* SPDX-License-Identifier: MIT */
/* Resizing and conversion between formats. Each component of the input is
 * resampled straight to the positions of the output's samples,
 *
 *   r (x, y) = sum over i and j of  w (x, i) w (y, j) in (i, j),
 *
 * and the colour matrix of cl/frame/color.h then mixes the components. Nothing
 * is rounded before the end. With d the distance from an input sample to the
 * output's centre, and s the ratio where it shrinks and otherwise 1, the
 * weights are these, normalised to a sum of 1:
 *
 *   linear    1 - d, for d < 1
 *   area      the length by which the two samples overlap
 *   cubic     the Catmull-Rom spline at d / s (R. Keys, "Cubic convolution
 *             interpolation for digital image processing", 1981, a = -1/2)
 *   lanczos   sinc (d / s) sinc (d / 3 s), for d < 3 s (C. Duchon, "Lanczos
 *             filtering in one and two dimensions", 1979)
 *
 * The host puts the weights in tables (axis.c, tables.c) and describes the
 * formats as data (grid.c), so a device has just two programs. The "resize"
 * kernels serve 8-bit frames that keep their format, and treat a plane as a row
 * of bytes. The "convert" kernels serve every other pair of formats. */
#include "resize.h"

#include "cl/runtime/kernel.h"
#include "plan.h"

#include <string.h>

#include "convert-quads.cl.h"
#include "convert-rows.cl.h"
#include "resize-pixels.cl.h"
#include "resize-quads.cl.h"
#include "resize-rows.cl.h"

typedef struct
{
  ClvProgram *program;
  ClvKernel *kernel;
  /* Those of resize-pixels.cl, beside the quad kernel that resizes. */
  ClvKernel *pixels, *bytes, *halve;
  /* Beside the quad kernel that converts. */
  ClvKernel *first_pass;
} Build;

struct _ClvResize
{
  ClvQueue *queue;
  /* The quad kernels, then the row kernels. Each is built when first needed. */
  Build resizing[2], converting[2];
  /* The last one used comes first. */
  ClvResizePlan plans[2];
};

/* What one launch of a kernel that resizes works on. */
typedef struct
{
  const ClvResizePass *pass;
  const ClvPlane *in, *out;
  int flags;
} Launch;

ClvResize *
clv_resize_new (ClvQueue *queue)
{
  ClvResize *resize = g_new0 (ClvResize, 1);

  resize->queue = queue;
  return resize;
}

void
clv_resize_free (ClvResize *resize)
{
  for (int i = 0; i < 2; i++) {
    clv_program_free (resize->resizing[i].program);
    clv_program_free (resize->converting[i].program);
    clv_resize_plan_clear (&resize->plans[i], resize->queue);
  }
  g_free (resize);
}

/* Equal settings give equal bytes, as a job has no padding and its matrix is
 * always computed the same way. */
static gboolean
is_same_job (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (ClvResizeJob)) == 0;
}

static const ClvResizePlan *
get_plan (ClvResize *resize, const ClvResizeJob *job)
{
  ClvResizePlan *plans = resize->plans;

  if (!is_same_job (&plans[0].job, job)) {
    ClvResizePlan other = plans[1];

    plans[1] = plans[0];
    plans[0] = other;
  }
  if (!is_same_job (&plans[0].job, job)) {
    clv_resize_plan_clear (&plans[0], resize->queue);
    clv_resize_plan_init (&plans[0], resize->queue, job);
  }
  return &plans[0];
}

/* A group of a row kernel is one work-item. PoCL would give each item of a
 * group its own line, which would push the others out of the cache. */
static ClvKernel *
get_kernel (ClvProgram *program, const char *name, gboolean rows)
{
  return clv_program_kernel (program, name, rows ? 1 : 32, rows ? 1 : 4);
}

static const Build *
get_resize_build (ClvResize *resize, gboolean rows)
{
  Build *build = &resize->resizing[rows];

  if (build->program)
    return build;

  build->program = clv_program_new (resize->queue,
      rows ? CLV_SOURCES (resize_rows_cl)
           : CLV_SOURCES (resize_quads_cl, resize_pixels_cl),
      "%s", "");
  build->kernel = get_kernel (build->program, "resize", rows);
  if (!rows)
    build->pixels = clv_program_kernel (build->program, "resize_pixels", 64, 2);
  if (!rows && resize->queue->variant == CLV_VARIANT_GPU) {
    build->bytes = clv_program_kernel (build->program, "resize_bytes", 64, 2);
    build->halve = clv_program_kernel (build->program, "halve_pixels", 64, 4);
  }
  return build;
}

static const Build *
get_convert_build (ClvResize *resize, gboolean rows)
{
  Build *build = &resize->converting[rows];

  if (build->program)
    return build;

  build->program = clv_program_new (resize->queue,
      CLV_SOURCES (rows ? convert_rows_cl : convert_quads_cl), "%s", "");
  build->kernel = get_kernel (build->program, "convert", rows);
  if (!rows)
    build->first_pass = get_kernel (build->program, "filter_to_floats", FALSE);
  return build;
}

/* A pixel of the border for each plane of bytes. */
static cl_uint4
border_pixels (const ClvFrame *out, const guint32 samples[4])
{
  const ClvFormat *format = out->format;
  cl_uint4 pixels = { { 0 } };

  for (int c = 0; c < format->n_components; c++) {
    const ClvComponent *component = &format->components[c];
    int size = out->planes[component->plane].pixel_size;

    for (int byte = component->offset; byte < size; byte += component->step)
      pixels.s[component->plane] |= samples[c] << 8 * byte;
  }
  return pixels;
}

/* A row kernel has a work-item for each chunk of each row, all in the first
 * dimension. A quad kernel has rows in the second. */
static int
layer_items (const ClvResizePlan *plan, const ClvResizeLayer *layer)
{
  return plan->chunk > 0
      ? layer->height * clv_div_up (layer->width, plan->chunk)
      : layer->height;
}

static void
launch_planes (ClvResize *resize, const ClvResizePlan *plan,
    const Launch *launch, cl_uint4 borders)
{
  const ClvResizeLayer *layers = launch->pass->layers;
  const ClvPlane *in = launch->in, *out = launch->out;
  gboolean rows = plan->chunk > 0;
  cl_int4 ends = { { 0 } };
  int items = 0, width = 0;

  for (int i = 0; i < CLV_MAX_PLANES; i++) {
    items += layer_items (plan, &layers[i]);
    ends.s[i] = items;
    width = MAX (width, layers[i].width);
  }
  clv_launch (get_resize_build (resize, rows)->kernel,
      rows ? items : clv_div_up (width, 4), rows ? 1 : items, CLV_IN (&in[0]),
      CLV_IN (&in[1]), CLV_IN (&in[2]), CLV_OUT (&out[0]), CLV_OUT (&out[1]),
      CLV_OUT (&out[2]), CLV_ARRAY (&launch->pass->tables),
      CLV_VALUE (layers[0]), CLV_VALUE (layers[1]), CLV_VALUE (layers[2]),
      CLV_VALUE (ends), CLV_VALUE (borders),
      CLV_INT (rows ? plan->chunk : launch->flags));
}

static gboolean
is_aligned (const ClvPlane *plane, int size)
{
  return (plane->offset | plane->stride) % size == 0;
}

/* Returns whether one of the kernels of resize-pixels.cl suits the job. */
static gboolean
launch_two_taps (ClvResize *resize, const ClvResizePlan *plan,
    const Launch *launch, cl_uint border)
{
  const ClvResizeJob *job = &plan->job;
  const ClvPlane *in = launch->in, *out = launch->out;
  const ClvArray *tables = &launch->pass->tables;
  ClvResizeLayer layer = launch->pass->layers[0];

  if (plan->chunk > 0 || plan->n_passes > 1 || plan->n_layers > 1 ||
      job->method == CLV_RESIZE_CUBIC || job->method == CLV_RESIZE_LANCZOS ||
      layer.x_taps != 2 || layer.y_taps != 2)
    return FALSE;

  const Build *build = get_resize_build (resize, FALSE);
  gboolean words = job->in_format->n_components == 4 && is_aligned (in, 4) &&
      is_aligned (out, 4);
  gboolean plain = job->variant == CLV_VARIANT_GPU &&
      layer.right - layer.left == layer.width &&
      layer.bottom - layer.top == layer.height;

  if (plain && words && layer.box_x == 2 && layer.box_y == 2 &&
      out->width % 2 == 0 && is_aligned (in, 16) && is_aligned (out, 8))
    clv_launch (build->halve, out->width / 2, out->height, CLV_IN (in),
        CLV_OUT (out), CLV_INT (out->width / 2), CLV_INT (out->height));
  else if (words)
    clv_launch (build->pixels, out->width, clv_div_up (out->height, 4),
        CLV_IN (in), CLV_OUT (out), CLV_ARRAY (tables), CLV_VALUE (layer),
        CLV_VALUE (border));
  else if (plain)
    clv_launch (build->bytes, clv_div_up (layer.width, 4),
        clv_div_up (out->height, 2), CLV_IN (in), CLV_OUT (out),
        CLV_ARRAY (tables), CLV_VALUE (layer));
  return words || plain;
}

static void
resize_planes (ClvResize *resize, const ClvResizePlan *plan, const ClvFrame *in,
    const ClvFrame *out, cl_uint4 borders)
{
  Launch last = { &plan->passes[0], in->planes, out->planes, 0 };

  if (plan->n_passes == 2) {
    Launch first = { &plan->passes[0], in->planes, plan->between,
      CLV_RESIZE_TO_FLOATS };

    launch_planes (resize, plan, &first, borders);
    last = (Launch){ &plan->passes[1], plan->between, out->planes,
      CLV_RESIZE_FROM_FLOATS };
  }
  if (!launch_two_taps (resize, plan, &last, borders.s[0]))
    launch_planes (resize, plan, &last, borders);
}

/* Makes the components of one grid, whose layers start at @first_layer. */
static void
convert_grid (ClvResize *resize, const ClvResizePlan *plan, const ClvGrid *grid,
    int first_layer, const ClvFrame *in, const ClvFrame *out, guint32 border)
{
  gboolean rows = plan->chunk > 0;
  const Build *build = get_convert_build (resize, rows);
  const ClvResizePass *pass = &plan->passes[plan->n_passes - 1];
  const ClvResizeLayer *layers = &pass->layers[first_layer];
  ClvConvertGrid arguments = grid->arguments;
  ClvPlane sources[4] = { 0 }, targets[3] = { 0 };

  arguments.border = border;
  for (int i = 0; i < arguments.n_targets; i++)
    targets[i] = out->planes[grid->target_planes[i]];
  for (int i = 0; i < arguments.n_sources; i++) {
    const ClvPlane *between = &plan->between[first_layer + i];

    sources[i] =
        in->planes[in->format->components[grid->source_components[i]].plane];
    if (plan->n_passes == 1)
      continue;

    clv_launch (build->first_pass, between->width, between->height,
        CLV_IN (&sources[i]), CLV_OUT (between),
        CLV_ARRAY (&plan->passes[0].tables),
        CLV_VALUE (plan->passes[0].layers[first_layer + i]),
        CLV_VALUE (arguments.sources[i]));
    sources[i] = *between;
    arguments.sources[i] =
        (ClvConvertSource){ 0, sizeof (float), sizeof (float) };
  }
  clv_launch (build->kernel,
      rows ? layer_items (plan, layers) : clv_div_up (layers->width, 4),
      rows ? 1 : layers->height, CLV_IN (&sources[0]), CLV_IN (&sources[1]),
      CLV_IN (&sources[2]), CLV_IN (&sources[3]), CLV_OUT (&targets[0]),
      CLV_OUT (&targets[1]), CLV_OUT (&targets[2]), CLV_ARRAY (&pass->tables),
      CLV_VALUE (layers[0]), CLV_VALUE (layers[arguments.n_sources - 1]),
      CLV_VALUE (arguments), CLV_INT (plan->chunk));
}

void
clv_resize_run (ClvResize *resize, const ClvResizeParams *params,
    const ClvFrame *in, const ClvFrame *out)
{
  ClvResizeJob job = clv_resize_job (params, in, out, resize->queue->variant);
  const ClvResizePlan *plan = get_plan (resize, &job);
  const ClvBorders *sides = &params->borders;
  guint32 border[4] = { 0 };

  if (sides->left + sides->right + sides->top + sides->bottom > 0)
    clv_color_from_argb (
        out->format, &params->to.matrix, params->border_color, border);
  if (!job.converts)
    resize_planes (resize, plan, in, out, border_pixels (out, border));
  for (int g = 0, first_layer = 0; g < plan->n_grids; g++) {
    const ClvGrid *grid = &plan->grids[g];

    convert_grid (resize, plan, grid, first_layer, in, out,
        clv_grid_pack (grid, out->format, border));
    first_layer += grid->arguments.n_sources;
  }
}

ClvFootprint
clv_resize_footprint (
    const ClvResizeParams *params, const ClvFrame *in, const ClvFrame *out)
{
  ClvFootprint footprint = { 0 };
  guint64 frame_size = 0;

  for (ClvVariant variant = 0; variant < CLV_N_VARIANTS; variant++) {
    ClvResizeJob job = clv_resize_job (params, in, out, variant);
    ClvFootprint plan = clv_resize_plan_footprint (&job);

    if (plan.total > footprint.total)
      footprint = plan;
  }
  for (int p = 0; p < out->format->n_planes; p++) {
    const ClvPlane *plane = &out->planes[p];

    frame_size +=
        clv_plane_size (plane->width, plane->height, plane->pixel_size);
  }
  clv_footprint_add (&footprint, 1, frame_size);
  return footprint;
}
