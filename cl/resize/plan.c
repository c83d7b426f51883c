/* SPDX-License-Identifier: MIT */
#include "plan.h"

#include "axis.h"

#include <string.h>

#define MAX_LANES 4
/* Up to here a block's input fits the row kernel's buffer, whatever the filter
 * and format. */
#define MAX_ROW_RATIO 24
/* Beyond this many taps a sample, the quad kernel is faster in two passes. */
#define MAX_QUAD_TAPS 16

/* One component along one axis: @inputs of it become @outputs, which come after
 * @start of border. Offsets and steps count samples. */
typedef struct
{
  int inputs, in_offset, in_step;
  int outputs, start, out_step;
} Lane;

/* A row or a column of @size output samples, in which @period lanes take turns.
 * The picture covers those from @start up to @end. */
typedef struct
{
  ClvResizeMethod method;
  int in_size, size, start, end;
  int period;
  Lane lanes[MAX_LANES];
} Line;

typedef struct
{
  Line x, y;
} Shape;

typedef struct
{
  int n_layers, n_passes;
  Shape shapes[2][CLV_MAX_PLANES];
} Route;

ClvResizeJob
clv_resize_job (const ClvResizeParams *params, const ClvFrame *in,
    const ClvFrame *out, ClvVariant variant)
{
  ClvResizeJob job = { in->format, out->format, in->width, out->width,
    .borders = params->borders, .method = params->method, .variant = variant };

  for (int p = 0; p < in->format->n_planes; p++)
    job.in_heights[p] = in->planes[p].height;
  for (int p = 0; p < out->format->n_planes; p++)
    job.out_heights[p] = out->planes[p].height;
  return job;
}

static gboolean
converts (const ClvResizeJob *job)
{
  return job->in_format != job->out_format;
}

static int
source_plane (const ClvResizeJob *job, int layer)
{
  return converts (job) ? job->in_format->components[layer].plane : layer;
}

static Line
plain_line (ClvResizeMethod method, int inputs, int size, int start, int end)
{
  return (Line){ method, inputs, size, start, end, 1,
    { { inputs, 0, 1, end - start, start, 1 } } };
}

/* Leaves @size samples as they are. */
static Line
identity_line (int size)
{
  return plain_line (CLV_RESIZE_NEAREST, size, size, 0, size);
}

static Lane
component_lane (const ClvResizeJob *job, const ClvComponent *component)
{
  int unit = job->in_format->sample_size;
  int shift = converts (job) ? 0 : component->shift_x;
  int start = job->borders.left >> shift;
  int end = clv_subsampled (job->out_width - job->borders.right, shift);

  return (Lane){ clv_subsampled (job->in_width, component->shift_x),
    component->offset / unit, component->step / unit, end - start, start,
    converts (job) ? 1 : component->step / unit };
}

static Shape
layer_shape (const ClvResizeJob *job, int layer)
{
  const ClvFormat *format = job->in_format;
  int plane = source_plane (job, layer), shift_y = 0;
  ClvPlane in = clv_frame_layout (format, job->in_width, 1).planes[plane];
  Line x = { job->method, in.width * in.pixel_size / format->sample_size };

  for (int c = 0; c < format->n_components; c++) {
    const ClvComponent *component = &format->components[c];

    if (converts (job) ? c != layer : component->plane != layer)
      continue;

    Lane lane = component_lane (job, component);
    int shift_x = converts (job) ? 0 : component->shift_x;

    for (int i = lane.in_offset % lane.out_step; i < MAX_LANES;
         i += lane.out_step)
      x.lanes[i] = lane;
    /* Where components share a plane, the last has the widest step. */
    x.period = lane.out_step;
    x.size = clv_subsampled (job->out_width, shift_x) * x.period;
    x.start = lane.start * x.period;
    x.end = x.start + lane.outputs * x.period;
    shift_y = converts (job) ? 0 : component->shift_y;
  }

  int height = job->out_heights[converts (job) ? 0 : layer];
  int end = clv_subsampled (job->out_heights[0] - job->borders.bottom, shift_y);

  return (Shape){ x,
    plain_line (job->method, job->in_heights[plane], height,
        job->borders.top >> shift_y, MIN (end, height)) };
}

static int
line_taps (const Line *line)
{
  int taps = 1;

  for (int i = 0; i < line->period; i++) {
    const Lane *lane = &line->lanes[i];

    taps =
        MAX (taps, clv_axis_taps (line->method, lane->inputs, lane->outputs));
  }
  return taps;
}

/* How many times the line shrinks, in the lane that shrinks most. */
static double
line_ratio (const Line *line)
{
  double ratio = 0;

  for (int i = 0; i < line->period; i++) {
    const Lane *lane = &line->lanes[i];

    ratio = MAX (ratio, (double) lane->inputs / lane->outputs);
  }
  return ratio;
}

/* The row kernel is separable within one launch, and only its buffer limits it.
 * The quad kernel's work is the product of the two axes' taps. */
static gboolean
needs_two_passes (const Shape *shape, ClvVariant variant)
{
  if (variant == CLV_VARIANT_CPU)
    return MAX (line_ratio (&shape->x), line_ratio (&shape->y)) > MAX_ROW_RATIO;

  int x_taps = line_taps (&shape->x), y_taps = line_taps (&shape->y);
  gboolean small_box = shape->x.method == CLV_RESIZE_AREA &&
      MAX (x_taps, y_taps) <= MAX_QUAD_TAPS;

  /* Boxes do not overlap, so a second pass would save them no loads. */
  return x_taps * y_taps > MAX_QUAD_TAPS && !small_box;
}

/* Columns go first, as they are read in whole words, unless that leaves much
 * more between the passes. Either way it is at most twice the larger frame. */
static void
split (Shape whole, Shape *first, Shape *second)
{
  Line x = whole.x, y = whole.y;
  int rows = y.end - y.start;

  if ((gint64) x.in_size * rows <= (gint64) 2 * x.size * y.in_size) {
    *first = (Shape){ identity_line (x.in_size),
      plain_line (y.method, y.in_size, rows, 0, rows) };
    *second = (Shape){ x, plain_line (y.method, rows, y.size, y.start, y.end) };
  } else {
    *first = (Shape){ x, identity_line (y.in_size) };
    *second = (Shape){ identity_line (x.size), y };
    second->x.start = x.start;
    second->x.end = x.end;
    second->x.period = x.period;
    for (int i = 1; i < x.period; i++)
      second->x.lanes[i] = second->x.lanes[0];
  }
}

static Route
find_route (const ClvResizeJob *job)
{
  Route route = { converts (job) ? 3 : job->in_format->n_planes, 1 };

  /* The odd field of two rows has no chroma. */
  if (!converts (job) && job->out_heights[1] == 0)
    route.n_layers = 1;
  for (int i = 0; i < route.n_layers; i++) {
    route.shapes[0][i] = layer_shape (job, i);
    if (needs_two_passes (&route.shapes[0][i], job->variant))
      route.n_passes = 2;
  }
  if (route.n_passes == 1)
    return route;

  Route whole = route;

  whole.n_passes = 1;
  for (int i = 0; i < route.n_layers; i++) {
    Shape *first = &route.shapes[0][i];

    split (*first, first, &route.shapes[1][i]);
    /* Only ratios up to 4 leave more than a plane can hold, and one pass is
     * bearable for those. */
    if (clv_plane_size (first->x.size, first->y.size, sizeof (float)) >
        G_MAXINT)
      return whole;
  }
  return route;
}

/* In 32-bit words. */
static int
table_size (const Line *line, int taps)
{
  return clv_round_up (line->size, CLV_RESIZE_BLOCK) * (1 + taps);
}

/* Entries outside the picture repeat those at its edge, so that kernels can
 * compute whole vectors and put the border over them. */
static void
fill_lane (cl_int *table, const Line *line, int taps, int index)
{
  const Lane *lane = &line->lanes[index];
  ClvAxis axis = clv_axis_new (line->method, lane->inputs, lane->outputs);
  int size = clv_round_up (line->size, CLV_RESIZE_BLOCK);

  for (int i = index; i < size; i += line->period) {
    int output = CLAMP (i / lane->out_step - lane->start, 0, lane->outputs - 1);
    cl_int *entry = table + i + i / CLV_RESIZE_BLOCK * CLV_RESIZE_BLOCK * taps;

    entry[0] = lane->in_offset + axis.first[output] * lane->in_step;
    for (int t = 0; t < axis.taps; t++)
      memcpy (&entry[(1 + t) * CLV_RESIZE_BLOCK],
          &axis.weights[output * axis.taps + t], sizeof (float));
  }
  clv_axis_clear (&axis);
}

/* Returns where the table starts. */
static int
append_table (GArray *words, const Line *line, int taps)
{
  int offset = (int) words->len;

  g_array_set_size (words, offset + table_size (line, taps));
  for (int i = 0; i < line->period; i++)
    fill_lane (&g_array_index (words, cl_int, offset), line, taps, i);
  return offset;
}

/* The whole-number ratio of a line whose pixels have 1, 2 or 4 samples side by
 * side, in the input as in the output. 0 for any other. */
static int
line_box (const Line *line)
{
  const Lane *lane = &line->lanes[0];

  for (int i = 0; i < line->period; i++) {
    if (line->lanes[i].in_step != line->period ||
        line->lanes[i].out_step != line->period || line->period == 3)
      return 0;
  }
  return clv_axis_box (line->method, lane->inputs, lane->outputs);
}

static ClvResizeLayer
append_layer (GArray *words, const Shape *shape)
{
  const Line *x = &shape->x, *y = &shape->y;
  ClvResizeLayer layer = {
    .x_taps = line_taps (x),
    .y_taps = line_taps (y),
    .left = x->start,
    .right = x->end,
    .top = y->start,
    .bottom = y->end,
    .width = x->size,
    .height = y->size,
    .steps = { x->lanes[0].in_step, x->lanes[1 % x->period].in_step },
    .last = x->in_size - 1,
    .period = x->period,
    .box_x = line_box (x),
    .box_y = line_box (y),
  };

  layer.columns = append_table (words, x, layer.x_taps);
  layer.rows = append_table (words, y, layer.y_taps);
  return layer;
}

static void
pass_init (
    ClvResizePass *pass, ClvQueue *queue, const Shape *shapes, int n_layers)
{
  g_autoptr (GArray) words = g_array_new (FALSE, TRUE, sizeof (cl_int));

  for (int i = 0; i < n_layers; i++)
    pass->layers[i] = append_layer (words, &shapes[i]);
  clv_array_upload (
      queue, &pass->tables, words->data, words->len * sizeof (cl_int));
}

/* The most output samples whose input fits the row kernel's buffer, evened out
 * over the row. */
static int
chunk_size (const ClvResizeJob *job, const Route *route)
{
  int chunk = converts (job) ? CLV_RESIZE_YUV_CHUNK : CLV_RESIZE_SPAN;
  int width = route->shapes[0][0].x.size;

  for (int i = 0; i < route->n_layers; i++) {
    const Line *x = &route->shapes[0][i].x;
    const Lane *lane = &x->lanes[0];
    /* A chunk may start and end inside a pixel. */
    double margin = (line_taps (x) + 2 * line_ratio (x) + 2) * MAX_LANES;
    double growth = line_ratio (x) * lane->in_step / lane->out_step;

    chunk = (int) MIN (chunk, (CLV_RESIZE_SPAN - margin) / growth);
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
  plan->n_layers = route.n_layers;
  plan->n_passes = route.n_passes;
  for (int i = 0; i < route.n_passes; i++)
    pass_init (&plan->passes[i], queue, route.shapes[i], route.n_layers);
  for (int i = 0; i < route.n_layers; i++) {
    const Shape *first = &route.shapes[0][i];

    plan->sources[i] = source_plane (job, i);
    if (route.n_passes == 2)
      clv_plane_ensure (queue, &plan->between[i], first->x.size, first->y.size,
          sizeof (float));
  }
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

  for (int pass = 0; pass < route.n_passes; pass++) {
    guint64 words = 0;

    for (int i = 0; i < route.n_layers; i++) {
      const Line *x = &route.shapes[pass][i].x, *y = &route.shapes[pass][i].y;

      words += table_size (x, line_taps (x)) + table_size (y, line_taps (y));
      if (pass + 1 < route.n_passes)
        clv_footprint_add (
            &footprint, 1, clv_plane_size (x->size, y->size, sizeof (float)));
    }
    clv_footprint_add (&footprint, 1, words * sizeof (cl_int));
  }
  return footprint;
}
