/* SPDX-License-Identifier: MIT */
#pragma once

#include "lens.h"

#define CLV_MESH_MAX_COLUMNS 9
#define CLV_MESH_MAX_ROWS 7

/* Small offsets at nodes that are spread evenly over the output, from the
 * centre of its first pixel to that of its last. They are bilinear between the
 * nodes, and go on in straight lines beyond them. */
typedef struct
{
  /* At least 2 each, or 0 for no mesh. */
  int columns, rows;
  /* The size of the output. */
  int width, height;
  float offsets[CLV_MESH_MAX_ROWS][CLV_MESH_MAX_COLUMNS][2];
} ClvMesh;

/* Output pixel p shows the input at distort (to_view (p) + mesh (p)). It is
 * plain data, so a copy can be the model of a ClvMapping. */
typedef struct
{
  ClvLens lens;
  /* From the output to the lens's view, or to the input if there is no lens. */
  ClvTransform to_view;
  /* In pixels of the view. */
  ClvMesh mesh;
} ClvWarpGeometry;

/* A ClvMapFunc, whose model is a ClvWarpGeometry. It moves @point from the
 * input to the output, or back if @inverse. */
void clv_warp_geometry_map (
    gconstpointer model, gboolean inverse, double point[2]);

/* The same as a new mapping, which is a plain matrix if it can be. */
ClvMapping clv_warp_geometry_get_mapping (const ClvWarpGeometry *geometry);
