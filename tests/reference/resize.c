/* SPDX-License-Identifier: MIT */
#include "resize.h"

#include "sampling.h"

#include <math.h>

typedef struct
{
  int width, height;
  double values[];
} Samples;

static Samples *
samples_new (int width, int height)
{
  Samples *samples =
      g_malloc0 (sizeof (Samples) + sizeof (double) * width * height);

  *samples = (Samples){ width, height };
  return samples;
}

static double
lanczos3 (double x)
{
  if (x == 0)
    return 1;
  return x < 3 ? 3 * sin (G_PI * x) * sin (G_PI * x / 3) / pow (G_PI * x, 2)
               : 0;
}

/* One side of a picture, as one of its components samples it. */
typedef struct
{
  int pixels, shift;
  gboolean cosited;
} Side;

/* Where the middle of sample @i lies, with the picture's edges at 0 and 1. */
static double
position (Side side, double i)
{
  int factor = 1 << side.shift;

  return (i * factor + (side.cosited ? 0.5 : factor / 2.0)) / side.pixels;
}

/* Of input sample @s, for an output whose middle is at input sample @middle and
 * that is @ratio inputs wide. */
static double
weight (ClvResizeMethod method, int s, double middle, double ratio)
{
  double distance = fabs (s - middle);

  switch (method) {
    case CLV_RESIZE_LINEAR:
      return fmax (1 - distance, 0);
    case CLV_RESIZE_AREA:
      return fmax (fmin (s + 0.5, middle + ratio / 2) -
              fmax (s - 0.5, middle - ratio / 2),
          0);
    case CLV_RESIZE_CUBIC:
      return catmull_rom (distance / fmax (ratio, 1));
    default:
      return lanczos3 (distance / fmax (ratio, 1));
  }
}

/* Resamples the rows of @in, and returns them as columns. */
static Samples *
resize_and_transpose (
    ClvResizeMethod method, const Samples *in, Side from, Side to)
{
  Samples *out = samples_new (in->height, clv_subsampled (to.pixels, to.shift));
  double growth =
      (double) (to.pixels << from.shift) / (from.pixels << to.shift);
  double ratio = 1 / growth;
  int reach =
      method == CLV_RESIZE_NEAREST ? 0 : (int) (3 * fmax (ratio, 1)) + 2;

  for (int d = 0; d < out->height; d++) {
    double middle = method == CLV_RESIZE_NEAREST
        ? floor (d * ratio)
        : (position (to, d) - position (from, 0)) * from.pixels /
            (1 << from.shift);
    double *sums = &out->values[d * out->width], total = 0;

    for (int s = (int) middle - reach; s <= (int) middle + reach; s++) {
      double share = weight (method, s, middle, ratio);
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

/* The levels of component @c of @in, where @out has the samples of @to. */
static Samples *
resize_component (const ClvResizeParams *params, const Picture *in, int c,
    const Picture *out, const ClvComponent *to)
{
  const ClvBorders *borders = &params->borders;
  const ClvComponent *from = &in->frame.format->components[c];
  int width = out->frame.width - borders->left - borders->right;
  int height = out->frame.height - borders->top - borders->bottom;
  g_autofree Samples *source =
      samples_new (picture_columns (in, c), picture_rows (in, c));

  for (int y = 0; y < source->height; y++) {
    for (int x = 0; x < source->width; x++)
      source->values[y * source->width + x] =
          ldexp (picture_get (in, c, x, y), -in->frame.format->padding_bits);
  }

  g_autofree Samples *half = resize_and_transpose (params->method, source,
      (Side){ in->frame.width, from->shift_x, params->from.cosited_x },
      (Side){ width, to->shift_x, params->to.cosited_x });

  return resize_and_transpose (params->method, half,
      (Side){ in->frame.height, from->shift_y, params->from.cosited_y },
      (Side){ height, to->shift_y, params->to.cosited_y });
}

/* The level of a component whose value is @value: R, G, B and Y go from 0 to 1,
 * and U and V from -0.5 to 0.5. */
static double
level_of (const ClvFormat *format, gboolean full, int c, double value)
{
  gboolean chroma = format->model == CLV_MODEL_YUV && c > 0;
  double levels = pow (2, format->depth);

  if (full)
    return (levels - 1) * value + (chroma ? levels / 2 : 0);
  return levels / 256 * (chroma ? 128 + 224 * value : 16 + 219 * value);
}

/* Turns the levels of a pixel into R, G and B, and returns its luma. */
static double
decode (const ClvFormat *format, const ClvYuvMatrix *matrix, double pixel[3])
{
  double kr = matrix->kr, kb = matrix->kb;

  for (int c = 0; c < MIN (format->n_components, 3); c++) {
    double zero = level_of (format, matrix->full_range, c, 0);

    pixel[c] = (pixel[c] - zero) /
        (level_of (format, matrix->full_range, c, 1) - zero);
  }
  if (format->model == CLV_MODEL_RGB)
    return NAN;

  double luma = pixel[0];

  pixel[0] = luma + 2 * (1 - kr) * pixel[2];
  pixel[2] = luma + 2 * (1 - kb) * pixel[1];
  pixel[1] = (luma - kr * pixel[0] - kb * pixel[2]) / (1 - kr - kb);
  return luma;
}

/* The level of component @c for a colour. Grey keeps a @luma that is given. */
static double
encode (const ClvFormat *format, const ClvYuvMatrix *matrix, int c,
    const double rgb[3], double luma)
{
  double kr = matrix->kr, kb = matrix->kb;
  double y = format->model == CLV_MODEL_GRAY && !isnan (luma)
      ? luma
      : kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];
  double yuv[] = { y, (rgb[2] - y) / (2 * (1 - kb)),
    (rgb[0] - y) / (2 * (1 - kr)) };

  return level_of (format, matrix->full_range, c,
      format->model == CLV_MODEL_RGB ? rgb[c] : yuv[c]);
}

/* Rounds and saturates to the format's depth. */
static void
put (Picture *out, int c, int x, int y, double value)
{
  const ClvFormat *format = out->frame.format;
  int level = (int) floor (value + 0.5);

  picture_set (out, c, x, y,
      CLAMP (level, 0, (1 << format->depth) - 1) << format->padding_bits);
}

static void
fill_border (const ClvResizeParams *params, Picture *out, int c)
{
  guint32 color = params->border_color;
  double rgb[] = { (color >> 16 & 255) / 255.0, (color >> 8 & 255) / 255.0,
    (color & 255) / 255.0 };
  double value = c == 3
      ? color >> 24
      : encode (out->frame.format, &params->to.matrix, c, rgb, NAN);

  for (int y = 0; y < picture_rows (out, c); y++) {
    for (int x = 0; x < picture_columns (out, c); x++)
      put (out, c, x, y, value);
  }
}

/* Padding is resized like alpha as long as nothing is converted. */
static gboolean
keeps_fourth (
    const ClvResizeParams *params, const ClvFormat *from, const ClvFormat *to)
{
  return (from->has_alpha && to->has_alpha) ||
      (from == to &&
          params->from.matrix.full_range == params->to.matrix.full_range);
}

static void
fill_picture (
    const ClvResizeParams *params, const Picture *in, Picture *out, int c)
{
  const ClvFormat *from = in->frame.format, *to = out->frame.format;
  const ClvComponent *component = &to->components[c];
  Samples *sources[4] = { resize_component (params, in, 0, out, component) };
  int width = sources[0]->width;

  for (int s = 1; s < from->n_components; s++)
    sources[s] = resize_component (params, in, s, out, component);
  for (int i = 0; i < width * sources[0]->height; i++) {
    double pixel[4] = { 0 };

    for (int s = 0; s < from->n_components; s++)
      pixel[s] = sources[s]->values[i];

    double luma = decode (from, &params->from.matrix, pixel);
    double alpha = keeps_fourth (params, from, to) ? pixel[3] : 255;

    put (out, c, (params->borders.left >> component->shift_x) + i % width,
        (params->borders.top >> component->shift_y) + i / width,
        c == 3 ? alpha : encode (to, &params->to.matrix, c, pixel, luma));
  }
  for (int s = 0; s < from->n_components; s++)
    g_free (sources[s]);
}

void
reference_resize (
    const ClvResizeParams *params, const Picture *in, Picture *out)
{
  for (int c = 0; c < out->frame.format->n_components; c++) {
    fill_border (params, out, c);
    fill_picture (params, in, out, c);
  }
}
