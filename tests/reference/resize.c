/* SPDX-License-Identifier: MIT */
#include "resize.h"

#include "sampling.h"

#include <math.h>

typedef struct
{
  int width, height;
  double values[];
} Grid;

static Grid *
grid_new (int width, int height)
{
  Grid *grid = g_malloc0 (sizeof (Grid) + sizeof (double) * width * height);

  *grid = (Grid){ width, height };
  return grid;
}

static double
lanczos3 (double x)
{
  if (x == 0)
    return 1;
  return x < 3 ? 3 * sin (G_PI * x) * sin (G_PI * x / 3) / pow (G_PI * x, 2)
               : 0;
}

/* Of source pixel @s among @from, for destination pixel @d among @to. */
static double
weight (ClvResizeMethod method, int s, int from, int d, int to)
{
  double ratio = (double) from / to;
  double distance = fabs (s - ((d + 0.5) * ratio - 0.5));

  switch (method) {
    case CLV_RESIZE_NEAREST:
      return s == fmin (floor (d * (1 / ((double) to / from))), from - 1);
    case CLV_RESIZE_LINEAR:
      return fmax (1 - distance, 0);
    case CLV_RESIZE_AREA:
      return fmax (fmin (s + 1, (d + 1) * ratio) - fmax (s, d * ratio), 0);
    case CLV_RESIZE_CUBIC:
      return catmull_rom (distance / fmax (ratio, 1));
    default:
      return lanczos3 (distance / fmax (ratio, 1));
  }
}

/* Resizes the rows of @in to @size, and returns them as columns. */
static Grid *
resize_and_transpose (ClvResizeMethod method, const Grid *in, int size)
{
  Grid *out = grid_new (in->height, size);
  double ratio = (double) in->width / size;
  int reach = (int) (3 * fmax (ratio, 1)) + 2;

  for (int d = 0; d < size; d++) {
    int middle = (int) ((d + 0.5) * ratio);
    double *sums = &out->values[d * out->width], total = 0;

    for (int s = middle - reach; s <= middle + reach; s++) {
      double share = weight (method, s, in->width, d, size);
      int x = CLAMP (s, 0, in->width - 1);

      total += share;
      for (int y = 0; y < in->height && share != 0; y++)
        sums[y] += share * in->values[y * in->width + x];
    }
    for (int y = 0; y < in->height; y++)
      sums[y] /= total;
  }
  return out;
}

static Grid *
resize_component (
    ClvResizeMethod method, const Picture *in, int c, int width, int height)
{
  Grid *source = grid_new (picture_columns (in, c), picture_rows (in, c));

  for (int y = 0; y < source->height; y++) {
    for (int x = 0; x < source->width; x++)
      source->values[y * source->width + x] = picture_get (in, c, x, y);
  }

  Grid *half = resize_and_transpose (method, source, width);
  Grid *result = resize_and_transpose (method, half, height);

  g_free (source);
  g_free (half);
  return result;
}

/* Rounds and saturates to the format's depth. */
static void
put (Picture *out, int c, int x, int y, double value)
{
  const ClvFormat *format = out->frame.format;
  int unit = 1 << (8 * format->sample_size - format->depth);
  int level = (int) floor (value / unit + 0.5);

  picture_set (out, c, x, y, unit * CLAMP (level, 0, (1 << format->depth) - 1));
}

static double
border_value (const ClvResizeParams *params, const ClvFormat *format, int c)
{
  guint32 color = params->border_color;
  double rgba[] = { color >> 16 & 255, color >> 8 & 255, color & 255,
    color >> 24 };

  if (format->model == CLV_MODEL_RGB)
    return rgba[c];

  double kr = params->matrix.kr, kb = params->matrix.kb;
  double y = (kr * rgba[0] + (1 - kr - kb) * rgba[1] + kb * rgba[2]) / 255;
  double yuv[] = { y, (rgba[2] / 255 - y) / (2 * (1 - kb)),
    (rgba[0] / 255 - y) / (2 * (1 - kr)) };
  double scale = format->sample_size == 1 ? 1 : 256;

  if (!params->matrix.full_range)
    return scale * (c == 0 ? 16 + 219 * y : 128 + 224 * yuv[c]);
  return scale *
      ((c == 0 ? 0 : 128) + (256 - pow (2, 8 - format->depth)) * yuv[c]);
}

static void
fill_border (const ClvResizeParams *params, Picture *out, int c)
{
  double value = border_value (params, out->frame.format, c);

  for (int y = 0; y < picture_rows (out, c); y++) {
    for (int x = 0; x < picture_columns (out, c); x++)
      put (out, c, x, y, value);
  }
}

static void
put_rgb (const ClvYuvMatrix *matrix, Picture *out, int x, int y, double luma,
    double u, double v)
{
  double kr = matrix->kr, kb = matrix->kb;
  double chroma_range = matrix->full_range ? 255 : 224;
  double grey = matrix->full_range ? luma / 255 : (luma - 16) / 219;
  double red = grey + 2 * (1 - kr) * (v - 128) / chroma_range;
  double blue = grey + 2 * (1 - kb) * (u - 128) / chroma_range;

  put (out, 0, x, y, 255 * red);
  put (out, 1, x, y, 255 * (grey - kr * red - kb * blue) / (1 - kr - kb));
  put (out, 2, x, y, 255 * blue);
  if (out->frame.format->n_components == 4)
    put (out, 3, x, y, 255);
}

static void
convert (const ClvResizeParams *params, const Picture *in, Picture *out,
    int width, int height)
{
  ClvResizeMethod method = params->method;
  Grid *luma = resize_component (method, in, 0, width, height);
  Grid *u = resize_component (method, in, 1, width, height);
  Grid *v = resize_component (method, in, 2, width, height);

  for (int i = 0; i < width * height; i++)
    put_rgb (&params->matrix, out, params->borders.left + i % width,
        params->borders.top + i / width, luma->values[i], u->values[i],
        v->values[i]);
  g_free (luma);
  g_free (u);
  g_free (v);
}

void
reference_resize (
    const ClvResizeParams *params, const Picture *in, Picture *out)
{
  const ClvFormat *format = out->frame.format;
  const ClvBorders *borders = &params->borders;
  int width = out->frame.width - borders->left - borders->right;
  int height = out->frame.height - borders->top - borders->bottom;

  for (int c = 0; c < format->n_components; c++)
    fill_border (params, out, c);
  if (format != in->frame.format) {
    convert (params, in, out, width, height);
    return;
  }

  for (int c = 0; c < format->n_components; c++) {
    int shift_x = format->components[c].shift_x;
    int shift_y = format->components[c].shift_y;
    Grid *grid = resize_component (params->method, in, c,
        clv_subsampled (width, shift_x), clv_subsampled (height, shift_y));

    for (int i = 0; i < grid->width * grid->height; i++)
      put (out, c, (borders->left >> shift_x) + i % grid->width,
          (borders->top >> shift_y) + i / grid->width, grid->values[i]);
    g_free (grid);
  }
}
