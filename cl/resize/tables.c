/* SPDX-License-Identifier: MIT */
#include "tables.h"

#include <string.h>

ClvLine
clv_line_new (ClvAxis axis, int size, int start)
{
  return (ClvLine){ axis.inputs, size, start, start + axis.outputs, 1,
    { { axis, 0, 1, start, 1 } } };
}

/* Leaves @size samples as they are. */
static ClvLine
identity_line (int size)
{
  return clv_line_new (clv_axis_identity (size), size, 0);
}

int
clv_line_taps (const ClvLine *line)
{
  int taps = 1;

  for (int i = 0; i < line->period; i++)
    taps = MAX (taps, clv_axis_taps (&line->lanes[i].axis));
  return taps;
}

double
clv_line_ratio (const ClvLine *line)
{
  double ratio = 0;

  for (int i = 0; i < line->period; i++)
    ratio = MAX (ratio, clv_axis_ratio (&line->lanes[i].axis));
  return ratio;
}

/* The vertical filter goes first, as it reads whole words, unless that leaves
 * much more between the passes. Either way it is at most twice the larger
 * frame. */
void
clv_shape_split (ClvShape whole, ClvShape *first, ClvShape *second)
{
  ClvLine x = whole.x, y = whole.y;
  int rows = y.end - y.start;

  if ((gint64) x.in_size * rows <= (gint64) 2 * x.size * y.in_size) {
    *first = (ClvShape){ identity_line (x.in_size),
      clv_line_new (y.lanes[0].axis, rows, 0) };
    *second = (ClvShape){ x,
      clv_line_new (clv_axis_identity (rows), y.size, y.start) };
  } else {
    *first = (ClvShape){ x, identity_line (y.in_size) };
    *second = (ClvShape){ identity_line (x.size), y };
    second->x.start = x.start;
    second->x.end = x.end;
    second->x.period = x.period;
    for (int i = 1; i < x.period; i++)
      second->x.lanes[i] = second->x.lanes[0];
  }
}

/* In 32-bit words. */
static int
table_size (const ClvLine *line, int taps)
{
  return clv_round_up (line->size, CLV_RESIZE_BLOCK) * (1 + taps);
}

/* Entries outside the picture repeat those at its edge, so that kernels can
 * compute whole vectors and put the border over them. */
static void
fill_lane (cl_int *table, const ClvLine *line, int taps, int index)
{
  const ClvLane *lane = &line->lanes[index];
  ClvFilter filter = clv_filter_new (&lane->axis);
  int size = clv_round_up (line->size, CLV_RESIZE_BLOCK);

  for (int i = index; i < size; i += line->period) {
    int output =
        CLAMP (i / lane->out_step - lane->start, 0, lane->axis.outputs - 1);
    cl_int *entry = table + i + i / CLV_RESIZE_BLOCK * CLV_RESIZE_BLOCK * taps;

    entry[0] = lane->in_offset + filter.first[output] * lane->in_step;
    for (int t = 0; t < filter.taps; t++)
      memcpy (&entry[(1 + t) * CLV_RESIZE_BLOCK],
          &filter.weights[output * filter.taps + t], sizeof (float));
  }
  clv_filter_clear (&filter);
}

/* Returns where the table starts. */
static int
append_table (GArray *words, const ClvLine *line, int taps)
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
line_box (const ClvLine *line)
{
  for (int i = 0; i < line->period; i++) {
    if (line->lanes[i].in_step != line->period ||
        line->lanes[i].out_step != line->period || line->period == 3)
      return 0;
  }
  return clv_axis_box (&line->lanes[0].axis);
}

static ClvResizeLayer
append_layer (GArray *words, const ClvShape *shape)
{
  const ClvLine *x = &shape->x, *y = &shape->y;
  ClvResizeLayer layer = {
    .x_taps = clv_line_taps (x),
    .y_taps = clv_line_taps (y),
    .left = x->start,
    .right = x->end,
    .top = y->start,
    .bottom = y->end,
    .width = x->size,
    .height = y->size,
    .steps = { { x->lanes[0].in_step, x->lanes[1 % x->period].in_step } },
    .last = x->in_size - 1,
    .period = x->period,
    .box_x = line_box (x),
    .box_y = line_box (y),
  };

  layer.columns = append_table (words, x, layer.x_taps);
  layer.rows = append_table (words, y, layer.y_taps);
  return layer;
}

void
clv_tables_upload (ClvQueue *queue, ClvArray *tables, const ClvShape *shapes,
    ClvResizeLayer *layers, int n_layers)
{
  g_autoptr (GArray) words = g_array_new (FALSE, TRUE, sizeof (cl_int));

  /* Neighbours of one shape, as U and V are, share their tables. */
  for (int i = 0; i < n_layers; i++)
    layers[i] =
        i > 0 && memcmp (&shapes[i], &shapes[i - 1], sizeof *shapes) == 0
        ? layers[i - 1]
        : append_layer (words, &shapes[i]);
  clv_array_upload (queue, tables, words->data, words->len * sizeof (cl_int));
}

guint64
clv_tables_size (const ClvShape *shapes, int n_layers)
{
  guint64 words = 0;

  for (int i = 0; i < n_layers; i++) {
    const ClvLine *x = &shapes[i].x, *y = &shapes[i].y;

    words +=
        table_size (x, clv_line_taps (x)) + table_size (y, clv_line_taps (y));
  }
  return words * sizeof (cl_int);
}
