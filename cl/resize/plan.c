/* SPDX-License-Identifier: MIT */
#include "plan.h"

#include "tables.h"

/* Up to here a block's input fits the row kernels' buffer, whatever the filter
 * and format. */
#define MAX_ROW_RATIO 24
/* Beyond this many taps a sample, the quad kernels are faster in two passes. */
#define MAX_QUAD_TAPS 16

typedef struct
{
  int n_grids, n_layers, n_passes;
  ClvGrid grids[CLV_MAX_GRIDS];
  ClvShape shapes[2][CLV_MAX_LAYERS];
} Route;

static gboolean
needs_conversion (
    const ClvResizeParams *params, const ClvFormat *in, const ClvFormat *out)
{
  const ClvYuvMatrix *from = &params->from.matrix, *to = &params->to.matrix;

  return in != out || in->sample_size > 1 ||
      from->full_range != to->full_range ||
      (in->model == CLV_MODEL_YUV &&
          (from->kr != to->kr || from->kb != to->kb));
}

ClvResizeJob
clv_resize_job (const ClvResizeParams *params, const ClvFrame *in,
    const ClvFrame *out, ClvVariant variant)
{
  ClvResizeJob job = {
    .in_format = in->format,
    .out_format = out->format,
    .converts = needs_conversion (params, in->format, out->format),
    .method = params->method,
    .in_width = in->width,
    .out_width = out->width,
    .in_cosited = { params->from.cosited_x, params->from.cosited_y },
    .out_cosited = { params->to.cosited_x, params->to.cosited_y },
    .borders = params->borders,
    .variant = variant,
  };

  if (job.converts)
    job.colors = clv_color_matrix (
        in->format, &params->from.matrix, out->format, &params->to.matrix);
  for (int p = 0; p < in->format->n_planes; p++)
    job.in_heights[p] = in->planes[p].height;
  for (int p = 0; p < out->format->n_planes; p++)
    job.out_heights[p] = out->planes[p].height;
  return job;
}

/* Takes a component of the input to the samples of one of the output, as if
 * each had a plane to itself. */
static ClvShape
component_shape (
    const ClvResizeJob *job, const ClvComponent *from, const ClvComponent *to)
{
  const ClvBorders *borders = &job->borders;
  int width = job->out_width - borders->left - borders->right;
  int height = job->out_heights[0] - borders->top - borders->bottom;
  int left = borders->left >> to->shift_x, top = borders->top >> to->shift_y;
  int rows = job->out_heights[to->plane];
  ClvSampling in_x = { job->in_width,
    clv_subsampled (job->in_width, from->shift_x), from->shift_x,
    job->in_cosited[0] };
  ClvSampling in_y = { job->in_heights[0], job->in_heights[from->plane],
    from->shift_y, job->in_cosited[1] };
  ClvSampling out_x = { width, clv_subsampled (width, to->shift_x), to->shift_x,
    job->out_cosited[0] };
  /* A field may lack the last row of chroma. */
  ClvSampling out_y = { height,
    CLAMP (clv_subsampled (height, to->shift_y), 1, MAX (rows - top, 1)),
    to->shift_y, job->out_cosited[1] };

  return (ClvShape){
    clv_line_new (clv_axis_between (job->method, in_x, out_x),
        clv_subsampled (job->out_width, to->shift_x), left),
    clv_line_new (clv_axis_between (job->method, in_y, out_y), rows, top),
  };
}

/* A plane of bytes, with a lane for each of its components. */
static ClvShape
plane_shape (const ClvResizeJob *job, int plane)
{
  const ClvFormat *format = job->in_format;
  ClvShape shape = { 0 };

  for (int c = 0; c < format->n_components; c++) {
    const ClvComponent *component = &format->components[c];
    int step = component->step;

    if (component->plane != plane)
      continue;

    ClvShape alone = component_shape (job, component, component);

    for (int i = component->offset; i < CLV_MAX_LANES; i += step)
      shape.x.lanes[i] = (ClvLane){ alone.x.lanes[0].axis, component->offset,
        step, alone.x.start, step };
    /* Where components share a plane, the last has the widest step. */
    shape.x.period = step;
    shape.x.in_size = alone.x.in_size * step;
    shape.x.size = alone.x.size * step;
    shape.x.start = alone.x.start * step;
    shape.x.end = alone.x.end * step;
    shape.y = alone.y;
  }
  return shape;
}

static ClvShape
source_shape (const ClvResizeJob *job, const ClvGrid *grid, int source)
{
  const ClvComponent *to = &job->out_format->components[grid->first_channel];
  ClvShape shape = component_shape (
      job, &job->in_format->components[grid->source_components[source]], to);
  ClvPlane plane =
      clv_frame_layout (job->out_format, job->out_width, 1).planes[to->plane];

  /* A packed 4:2:2 row of odd width ends with a Y that belongs to no pixel. It
   * repeats the one before, so that no byte is left as it was. */
  shape.x.size = plane.width * plane.pixel_size / to->step;
  if (job->borders.right == 0)
    shape.x.end = shape.x.size;
  return shape;
}

/* The odd field of two rows has no chroma, and gets no layers for it. */
static void
add_layers (Route *route, const ClvResizeJob *job)
{
  const ClvFormat *format = job->out_format;
  ClvShape *shapes = route->shapes[0];

  if (!job->converts) {
    for (int p = 0; p < format->n_planes && job->out_heights[p] > 0; p++)
      shapes[route->n_layers++] = plane_shape (job, p);
    return;
  }
  route->n_grids =
      clv_grids_describe (route->grids, job->in_format, format, &job->colors);
  if (job->out_heights[format->n_planes - 1] == 0)
    route->n_grids = 1;
  for (int g = 0; g < route->n_grids; g++) {
    for (int i = 0; i < route->grids[g].arguments.n_sources; i++)
      shapes[route->n_layers++] = source_shape (job, &route->grids[g], i);
  }
}

/* The row kernels are separable within one launch, and only their buffer limits
 * them. The quad kernels' work is the product of the two axes' taps. */
static gboolean
needs_two_passes (const ClvResizeJob *job, const ClvShape *shape)
{
  if (job->variant == CLV_VARIANT_CPU)
    return MAX (clv_line_ratio (&shape->x), clv_line_ratio (&shape->y)) >
        MAX_ROW_RATIO;

  int x_taps = clv_line_taps (&shape->x), y_taps = clv_line_taps (&shape->y);
  gboolean small_box =
      job->method == CLV_RESIZE_AREA && MAX (x_taps, y_taps) <= MAX_QUAD_TAPS;

  /* Boxes do not overlap, so a second pass would save them no loads. */
  return x_taps * y_taps > MAX_QUAD_TAPS && !small_box;
}

static Route
find_route (const ClvResizeJob *job)
{
  Route whole = { .n_passes = 1 };
  gboolean two_passes = FALSE;

  add_layers (&whole, job);
  for (int i = 0; i < whole.n_layers; i++)
    two_passes |= needs_two_passes (job, &whole.shapes[0][i]);
  if (!two_passes)
    return whole;

  Route route = whole;

  route.n_passes = 2;
  for (int i = 0; i < route.n_layers; i++) {
    ClvShape *first = &route.shapes[0][i];

    clv_shape_split (*first, first, &route.shapes[1][i]);
    /* Only ratios up to 4 leave more than a plane can hold, and one pass is
     * bearable for those. */
    if (clv_plane_size (first->x.size, first->y.size, sizeof (float)) >
        G_MAXINT)
      return whole;
  }
  return route;
}

/* The most output samples whose input fits the row kernels' buffer, evened out
 * over the row. */
static int
chunk_size (const ClvResizeJob *job, const Route *route)
{
  int chunk = job->converts ? CLV_CONVERT_CHUNK : CLV_RESIZE_SPAN;
  int width = route->shapes[0][0].x.size;

  for (int i = 0; i < route->n_layers; i++) {
    const ClvLine *x = &route->shapes[0][i].x;
    double ratio = clv_line_ratio (x);
    /* A chunk may start and end inside a pixel. */
    double margin = (clv_line_taps (x) + 2 * ratio + 2) * CLV_MAX_LANES;

    chunk = (int) MIN (chunk, (CLV_RESIZE_SPAN - margin) / ratio);
  }
  chunk = MAX (chunk - chunk % CLV_RESIZE_BLOCK, CLV_RESIZE_BLOCK);
  return clv_round_up (
      clv_div_up (width, clv_div_up (width, chunk)), CLV_RESIZE_BLOCK);
}

void
clv_resize_plan_init (
    ClvResizePlan *plan, ClvQueue *queue, const ClvResizeJob *job)
{
  Route route = find_route (job);

  plan->job = *job;
  plan->n_grids = route.n_grids;
  plan->n_layers = route.n_layers;
  plan->n_passes = route.n_passes;
  for (int g = 0; g < route.n_grids; g++)
    plan->grids[g] = route.grids[g];
  for (int i = 0; i < route.n_passes; i++)
    clv_tables_upload (queue, &plan->passes[i].tables, route.shapes[i],
        plan->passes[i].layers, route.n_layers);
  for (int i = 0; i < route.n_layers && route.n_passes == 2; i++)
    clv_plane_ensure (queue, &plan->between[i], route.shapes[0][i].x.size,
        route.shapes[0][i].y.size, sizeof (float));
  if (job->variant == CLV_VARIANT_CPU && route.n_passes == 1)
    plan->chunk = chunk_size (job, &route);
}

void
clv_resize_plan_clear (ClvResizePlan *plan, ClvQueue *queue)
{
  for (int i = 0; i < plan->n_passes; i++)
    clv_array_clear (queue, &plan->passes[i].tables);
  for (int i = 0; i < plan->n_layers; i++)
    clv_plane_clear (queue, &plan->between[i]);
  *plan = (ClvResizePlan){ 0 };
}

ClvFootprint
clv_resize_plan_footprint (const ClvResizeJob *job)
{
  Route route = find_route (job);
  ClvFootprint footprint = { 0 };

  for (int i = 0; i < route.n_passes; i++)
    clv_footprint_add (
        &footprint, 1, clv_tables_size (route.shapes[i], route.n_layers));
  for (int i = 0; i < route.n_layers && route.n_passes == 2; i++)
    clv_footprint_add (&footprint, 1,
        clv_plane_size (route.shapes[0][i].x.size, route.shapes[0][i].y.size,
            sizeof (float)));
  return footprint;
}
