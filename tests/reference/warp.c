/* SPDX-License-Identifier: MIT */
#include "warp.h"

#include "cl/frame/color.h"

#include <math.h>

static double
rescale (double position, int from, int to)
{
  return (position + 0.5) * to / from - 0.5;
}

void
reference_warp_locate (const ClvWarpGeometry *geometry, const Picture *in,
    const Picture *out, int component, int x, int y, double position[2])
{
  position[0] = rescale (x, picture_columns (out, component), out->frame.width);
  position[1] = rescale (y, picture_rows (out, component), out->frame.height);
  clv_warp_geometry_map (geometry, TRUE, position);
  position[0] =
      rescale (position[0], in->frame.width, picture_columns (in, component));
  position[1] =
      rescale (position[1], in->frame.height, picture_rows (in, component));
}

static double
weight (ClvWarpMethod method, double offset)
{
  double d = fabs (offset);

  if (method == CLV_WARP_LINEAR)
    return MAX (1 - d, 0);
  if (d < 1)
    return 1.5 * d * d * d - 2.5 * d * d + 1;
  return -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2;
}

double
reference_warp_sample (const ClvWarpParams *params, const Picture *in,
    int component, const double position[2])
{
  int columns = picture_columns (in, component);
  int rows = picture_rows (in, component), radius = params->method;
  guint32 border[4];
  double sum = 0;

  clv_color_from_argb (
      in->frame.format, &params->matrix, params->border_color, border);
  if (isnan (position[0]))
    return border[component];

  double x = CLAMP (position[0], -3, columns + 3);
  double y = CLAMP (position[1], -3, rows + 3);

  for (int j = (int) floor (y) + 1 - radius; j <= y + radius; j++) {
    for (int i = (int) floor (x) + 1 - radius; i <= x + radius; i++) {
      int column = CLAMP (i, 0, columns - 1), row = CLAMP (j, 0, rows - 1);
      int level = params->repeat_edges || (column == i && row == j)
          ? picture_get (in, component, column, row)
          : (int) border[component];

      sum += level * weight (params->method, i - x) *
          weight (params->method, j - y);
    }
  }
  return CLAMP (sum, 0, 255);
}
