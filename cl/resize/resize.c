/* SPDX-License-Identifier: MIT */
#include "resize.h"

#include "cl/runtime/kernel.h"
#include "plan.h"

#include <math.h>
#include <string.h>

#include "resize-pixels.cl.h"
#include "resize-quads.cl.h"
#include "resize-rows.cl.h"
#include "resize.cl.h"

/* The flags of resize-quads.cl. */
enum
{
  FROM_FLOATS = 1,
  TO_FLOATS = 2,
};

typedef enum
{
  TASK_BYTES,
  TASK_SHORTS,
  TASK_CONVERT,
  N_TASKS,
} Task;

typedef struct
{
  ClvProgram *program;
  ClvKernel *kernel;
  /* Those of resize-pixels.cl, beside the quad kernel for bytes. */
  ClvKernel *pixels, *bytes, *halve;
} Build;

struct _ClvResize
{
  ClvQueue *queue;
  /* Each is built when first needed. */
  Build rows[N_TASKS], quads[N_TASKS];
  /* The last one used comes first. */
  ClvResizePlan plans[2];
};

/* What one launch works on. */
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
  for (int task = 0; task < N_TASKS; task++) {
    clv_program_free (resize->rows[task].program);
    clv_program_free (resize->quads[task].program);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (resize->plans); i++)
    clv_resize_plan_clear (&resize->plans[i], resize->queue);
  g_free (resize);
}

static const ClvResizePlan *
get_plan (ClvResize *resize, const ClvResizeJob *job)
{
  ClvResizePlan *plans = resize->plans;

  if (memcmp (&plans[0].job, job, sizeof *job) != 0) {
    ClvResizePlan other = plans[1];

    plans[1] = plans[0];
    plans[0] = other;
  }
  if (memcmp (&plans[0].job, job, sizeof *job) != 0) {
    clv_resize_plan_clear (&plans[0], resize->queue);
    clv_resize_plan_init (&plans[0], resize->queue, job);
  }
  return &plans[0];
}

static const Build *
get_build (ClvResize *resize, gboolean rows, Task task)
{
  Build *build = rows ? &resize->rows[task] : &resize->quads[task];
  gboolean pixels = !rows && task == TASK_BYTES;

  if (build->program)
    return build;

  build->program = clv_program_new (resize->queue,
      CLV_SOURCES (resize_cl, rows ? resize_rows_cl : resize_quads_cl,
          pixels ? resize_pixels_cl : NULL),
      "-DSAMPLE_SIZE=%d -DCONVERT=%d -DBLOCK=%d -DSPAN=%d -DYUV_CHUNK=%d",
      task == TASK_SHORTS ? 2 : 1, task == TASK_CONVERT, CLV_RESIZE_BLOCK,
      CLV_RESIZE_SPAN, CLV_RESIZE_YUV_CHUNK);
  /* PoCL gives each work-item of a group its own line, which would push the
   * others out of the cache. */
  build->kernel = clv_program_kernel (build->program,
      task == TASK_CONVERT ? "resize_to_rgb" : "resize", rows ? 1 : 32,
      rows ? 1 : 4);
  if (pixels)
    build->pixels = clv_program_kernel (build->program, "resize_pixels", 64, 2);
  if (pixels && resize->queue->variant == CLV_VARIANT_GPU) {
    build->bytes = clv_program_kernel (build->program, "resize_bytes", 64, 2);
    build->halve = clv_program_kernel (build->program, "halve_pixels", 64, 4);
  }
  return build;
}

/* The components of the border in @format, as they are stored. */
static void
border_components (
    const ClvResizeParams *params, const ClvFormat *format, guint32 values[4])
{
  guint32 argb = params->border_color;

  values[0] = argb >> 16 & 255;
  values[1] = argb >> 8 & 255;
  values[2] = argb & 255;
  values[3] = argb >> 24;
  if (format->model == CLV_MODEL_RGB)
    return;

  double kr = params->matrix.kr, kb = params->matrix.kb;
  double r = values[0] / 255.0, g = values[1] / 255.0, b = values[2] / 255.0;
  double y = kr * r + (1 - kr - kb) * g + kb * b;
  double yuv[] = { y, (b - y) / (2 - 2 * kb), (r - y) / (2 - 2 * kr) };
  int unit = 1 << (format->depth - 8), top = 256 * unit - 1;

  for (int c = 0; c < 3; c++) {
    int zero = c > 0 ? 128 : params->matrix.full_range ? 0 : 16;
    int range = params->matrix.full_range ? top : (c > 0 ? 224 : 219) * unit;

    values[c] = MIN (lround (zero * unit + range * yuv[c]), top)
        << (8 * format->sample_size - format->depth);
  }
}

/* A pixel of the border for each plane, as its bytes. */
static cl_uint4
border_pixels (const ClvResizeParams *params, const ClvFrame *out)
{
  const ClvFormat *format = out->format;
  cl_uint4 pixels = { { 0 } };
  guint32 values[4];

  border_components (params, format, values);
  for (int c = 0; c < format->n_components; c++) {
    const ClvComponent *component = &format->components[c];
    int size = out->planes[component->plane].pixel_size;

    for (int byte = component->offset; byte < size; byte += component->step)
      pixels.s[component->plane] |= values[c] << 8 * byte;
  }
  return pixels;
}

/* For each byte of an RGB pixel, its shares of Y, U and V and a constant. */
static cl_float16
rgb_matrix (const ClvYuvMatrix *matrix, const ClvFormat *format)
{
  double kr = matrix->kr, kb = matrix->kb, kg = 1 - kr - kb;
  double black = matrix->full_range ? 0 : 16;
  double luma = matrix->full_range ? 1 : 255.0 / 219;
  double chroma = matrix->full_range ? 1 : 255.0 / 224;
  double red = chroma * (2 - 2 * kr), blue = chroma * (2 - 2 * kb);
  const double shares[3][2] = { { 0, red }, { -blue * kb / kg, -red * kr / kg },
    { blue, 0 } };
  cl_float16 result = { { [3] = 255, [7] = 255, [11] = 255, [15] = 255 } };

  for (int c = 0; c < 3; c++) {
    cl_float *row = &result.s[4 * format->components[c].offset];

    row[0] = (float) luma;
    row[1] = (float) shares[c][0];
    row[2] = (float) shares[c][1];
    row[3] = (float) (-luma * black - 128 * (shares[c][0] + shares[c][1]));
  }
  return result;
}

/* How many work-items a layer takes in the dimension that layers share. */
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
  const ClvFormat *format = plan->job.in_format;
  const ClvResizeLayer *layers = launch->pass->layers;
  const ClvPlane *in = launch->in, *out = launch->out;
  gboolean rows = plan->chunk > 0;
  Task task = format->sample_size == 1 ? TASK_BYTES : TASK_SHORTS;
  cl_int4 ends = { { 0 } };
  int items = 0, width = 0;

  for (int i = 0; i < CLV_MAX_PLANES; i++) {
    items += layer_items (plan, &layers[i]);
    ends.s[i] = items;
    width = MAX (width, layers[i].width);
  }
  clv_launch (get_build (resize, rows, task)->kernel,
      rows ? items : clv_div_up (width, 4), rows ? 1 : items, CLV_IN (&in[0]),
      CLV_IN (&in[1]), CLV_IN (&in[2]), CLV_OUT (&out[0]), CLV_OUT (&out[1]),
      CLV_OUT (&out[2]), CLV_ARRAY (&launch->pass->tables),
      CLV_VALUE (layers[0]), CLV_VALUE (layers[1]), CLV_VALUE (layers[2]),
      CLV_VALUE (ends), CLV_VALUE (borders),
      CLV_INT (8 * format->sample_size - format->depth),
      CLV_INT (rows ? plan->chunk : launch->flags));
}

static void
launch_to_rgb (ClvResize *resize, const ClvResizePlan *plan,
    const Launch *launch, cl_uint border, const ClvYuvMatrix *yuv)
{
  cl_float16 matrix = rgb_matrix (yuv, plan->job.out_format);
  const ClvResizeLayer *layers = launch->pass->layers;
  const ClvPlane *in = launch->in;
  gboolean rows = plan->chunk > 0;

  clv_launch (get_build (resize, rows, TASK_CONVERT)->kernel,
      rows ? layer_items (plan, layers) : clv_div_up (layers->width, 4),
      rows ? 1 : layers->height, CLV_IN (&in[0]), CLV_IN (&in[1]),
      CLV_IN (&in[2]), CLV_OUT (launch->out), CLV_ARRAY (&launch->pass->tables),
      CLV_VALUE (layers[0]), CLV_VALUE (layers[1]), CLV_VALUE (layers[2]),
      CLV_VALUE (matrix), CLV_VALUE (border), CLV_INT (launch->out->pixel_size),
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
      job->in_format->sample_size > 1 || job->method == CLV_RESIZE_CUBIC ||
      job->method == CLV_RESIZE_LANCZOS || layer.x_taps != 2 ||
      layer.y_taps != 2)
    return FALSE;

  const Build *build = get_build (resize, FALSE, TASK_BYTES);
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

void
clv_resize_run (ClvResize *resize, const ClvResizeParams *params,
    const ClvFrame *in, const ClvFrame *out)
{
  ClvResizeJob job = clv_resize_job (params, in, out, resize->queue->variant);
  const ClvResizePlan *plan = get_plan (resize, &job);
  cl_uint4 borders = border_pixels (params, out);
  ClvPlane sources[CLV_MAX_PLANES] = { 0 };
  Launch last = { &plan->passes[0], sources, out->planes, 0 };

  for (int i = 0; i < plan->n_layers; i++)
    sources[i] = in->planes[plan->sources[i]];

  if (plan->n_passes == 2) {
    Launch first = { &plan->passes[0], sources, plan->between, TO_FLOATS };

    launch_planes (resize, plan, &first, borders);
    last =
        (Launch){ &plan->passes[1], plan->between, out->planes, FROM_FLOATS };
  }
  if (in->format != out->format)
    launch_to_rgb (resize, plan, &last, borders.s[0], &params->matrix);
  else if (!launch_two_taps (resize, plan, &last, borders.s[0]))
    launch_planes (resize, plan, &last, borders);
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
