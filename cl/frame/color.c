/* SPDX-License-Identifier: MIT */
#include "color.h"

#include <math.h>

static const ClvColorMatrix identity = { { { 1 }, { 0, 1 }, { 0, 0, 1 } } };

/* First @first, then @second. */
static ClvColorMatrix
chain (ClvColorMatrix first, ClvColorMatrix second)
{
  ClvColorMatrix both;

  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 4; column++) {
      double sum = column == 3 ? second.rows[row][3] : 0;

      for (int i = 0; i < 3; i++)
        sum += second.rows[row][i] * first.rows[i][column];
      /* Shares that cancel leave a rounding error. */
      both.rows[row][column] = fabs (sum) < 1e-12 ? 0 : sum;
    }
  }
  return both;
}

/* A component's level is @zero + @span times its value. */
typedef struct
{
  double zero, span;
} Range;

static Range
get_range (const ClvFormat *format, gboolean full, int component)
{
  gboolean chroma = format->model != CLV_MODEL_RGB && component > 0;
  int unit = 1 << (format->depth - 8);

  if (full)
    return (Range){ chroma ? 128 * unit : 0, 256 * unit - 1 };
  return (Range){ (chroma ? 128 : 16) * unit, (chroma ? 224 : 219) * unit };
}

static ClvColorMatrix
from_levels (const ClvFormat *format, gboolean full)
{
  ClvColorMatrix matrix = { 0 };

  for (int c = 0; c < MIN (format->n_components, 3); c++) {
    Range range = get_range (format, full, c);

    matrix.rows[c][c] = 1 / range.span;
    matrix.rows[c][3] = -range.zero / range.span;
  }
  return matrix;
}

static ClvColorMatrix
to_levels (const ClvFormat *format, gboolean full)
{
  ClvColorMatrix matrix = { 0 };

  for (int c = 0; c < 3; c++) {
    Range range = get_range (format, full, c);

    matrix.rows[c][c] = range.span;
    matrix.rows[c][3] = range.zero;
  }
  return matrix;
}

static ClvColorMatrix
rgb_to_yuv (const ClvYuvMatrix *yuv)
{
  double kr = yuv->kr, kb = yuv->kb, kg = 1 - kr - kb;
  double u = 2 - 2 * kb, v = 2 - 2 * kr;

  return (ClvColorMatrix){ { { kr, kg, kb }, { -kr / u, -kg / u, 0.5 },
      { 0.5, -kg / v, -kb / v } } };
}

static ClvColorMatrix
yuv_to_rgb (const ClvYuvMatrix *yuv)
{
  double kr = yuv->kr, kb = yuv->kb, kg = 1 - kr - kb;
  double u = 2 - 2 * kb, v = 2 - 2 * kr;

  return (ClvColorMatrix){ { { 1, 0, v }, { 1, -u * kb / kg, -v * kr / kg },
      { 1, u, 0 } } };
}

ClvColorMatrix
clv_color_matrix (const ClvFormat *from, const ClvYuvMatrix *from_matrix,
    const ClvFormat *to, const ClvYuvMatrix *to_matrix)
{
  gboolean keeps_luma =
      from->model == CLV_MODEL_YUV && to->model == CLV_MODEL_GRAY;
  ClvColorMatrix to_rgb =
      from->model == CLV_MODEL_RGB ? identity : yuv_to_rgb (from_matrix);
  ClvColorMatrix from_rgb =
      to->model == CLV_MODEL_RGB ? identity : rgb_to_yuv (to_matrix);

  return chain (chain (from_levels (from, from_matrix->full_range),
                    keeps_luma ? identity : chain (to_rgb, from_rgb)),
      to_levels (to, to_matrix->full_range));
}

ClvColorMatrix
clv_color_matrix_from_rgb (const ClvFormat *to, const ClvYuvMatrix *to_matrix)
{
  return clv_color_matrix (clv_format_find ("RGB"),
      &(ClvYuvMatrix){ .full_range = TRUE }, to, to_matrix);
}

void
clv_color_from_argb (const ClvFormat *format, const ClvYuvMatrix *matrix,
    guint32 argb, guint32 samples[4])
{
  ClvColorMatrix from_rgb = clv_color_matrix_from_rgb (format, matrix);

  for (int c = 0; c < 3; c++) {
    const double *row = from_rgb.rows[c];
    long level = lround (row[0] * (argb >> 16 & 255) +
        row[1] * (argb >> 8 & 255) + row[2] * (argb & 255) + row[3]);

    samples[c] = MIN (level, (1 << format->depth) - 1) << format->padding_bits;
  }
  samples[3] = argb >> 24;
}
