/* SPDX-License-Identifier: MIT */
#include "geometry.h"

#include <math.h>

/* Which cell @position is in, among @nodes that span @size pixels, and how far
 * along it. The outer cells go on without end. */
static int
find_cell (double position, int nodes, int size, double *along)
{
  double node = position * (nodes - 1) / MAX (size - 1, 1);
  int cell = node >= 1 ? (int) MIN (node, nodes - 2) : 0;

  *along = node - cell;
  return cell;
}

/* Adds the mesh's offset at @at, times @sign, to @point. */
static void
add_offset (const ClvMesh *mesh, const double at[2], int sign, double point[2])
{
  double u, v;

  if (mesh->columns == 0)
    return;

  int i = find_cell (at[0], mesh->columns, mesh->width, &u);
  int j = find_cell (at[1], mesh->rows, mesh->height, &v);
  const float (*upper)[2] = &mesh->offsets[j][i];
  const float (*lower)[2] = &mesh->offsets[j + 1][i];

  for (int c = 0; c < 2; c++)
    point[c] += sign *
        ((1 - v) * ((1 - u) * upper[0][c] + u * upper[1][c]) +
            v * ((1 - u) * lower[0][c] + u * lower[1][c]));
}

/* The mesh's offset depends on the answer, but only weakly, so putting in each
 * answer for the next converges. */
static void
view_to_output (const ClvWarpGeometry *geometry, double point[2])
{
  ClvTransform to_output = clv_transform_invert (&geometry->to_view);
  const double view[2] = { point[0], point[1] };
  double change = geometry->mesh.columns > 0 ? INFINITY : 0;

  clv_transform_apply (&to_output, point);
  for (int i = 0; i < 50 && change > 1e-7; i++) {
    double next[2] = { view[0], view[1] };

    add_offset (&geometry->mesh, point, -1, next);
    clv_transform_apply (&to_output, next);
    change = fabs (next[0] - point[0]) + fabs (next[1] - point[1]);
    point[0] = next[0];
    point[1] = next[1];
  }
}

void
clv_warp_geometry_map (gconstpointer model, gboolean inverse, double point[2])
{
  const ClvWarpGeometry *geometry = model;

  if (inverse) {
    const double output[2] = { point[0], point[1] };

    clv_transform_apply (&geometry->to_view, point);
    add_offset (&geometry->mesh, output, 1, point);
    clv_lens_distort (&geometry->lens, point);
  } else {
    clv_lens_undistort (&geometry->lens, point);
    view_to_output (geometry, point);
  }
}

ClvMapping
clv_warp_geometry_get_mapping (const ClvWarpGeometry *geometry)
{
  if (geometry->lens.model == CLV_LENS_NONE && geometry->mesh.columns == 0)
    return (ClvMapping){ clv_transform_invert (&geometry->to_view) };
  return (ClvMapping){ CLV_TRANSFORM_IDENTITY, clv_warp_geometry_map,
    g_bytes_new (geometry, sizeof *geometry) };
}
