/* SPDX-License-Identifier: MIT */
/* Resamples a frame by inverse mapping (Wolberg, Digital Image Warping, 1990):
 *
 *   out (p) = sum over q of in (q) w (s.x - q.x) w (s.y - q.y)
 *   s       = distort (to_view (p) + mesh (p))
 *
 * where w is the triangle or the Catmull-Rom spline. The kernels work out s
 * from the geometry's few numbers, so there is no map to make, keep or read.
 * Each plane covers the frame edge to edge, which keeps turns and flips exact
 * at odd sizes too. */
#include "warp.h"

#include "cl/frame/color.h"
#include "cl/runtime/kernel.h"

#include <math.h>
#include <string.h>

#include "warp-cpu.cl.h"
#include "warp-gpu.cl.h"
#include "warp-locate.cl.h"
#include "warp-pixel.cl.h"
#include "warp.cl.h"

/* A work-item makes so many samples across and down, on a CPU in whole rows. */
static const struct
{
  int columns, rows, group_x, group_y;
} shapes[] = {
  [CLV_VARIANT_CPU] = { CLV_MAX_SIDE, 8, 1, 1 },
  [CLV_VARIANT_GPU] = { 4, 2, 16, 8 },
  [CLV_VARIANT_MALI] = { 4, 4, 16, 4 },
};

/* These three are described in warp-locate.cl. */
typedef struct
{
  cl_float4 rows[3];
} Matrix;

typedef struct
{
  cl_float4 numerator, denominator, prism;
  cl_float2 tangential;
  cl_float limit;
  cl_int model, mesh_columns, mesh_rows, repeat_edges, padding;
} Warp;

typedef struct
{
  Matrix to_view, to_ray, to_input;
  cl_float4 to_mesh;
  cl_int width, height, input_width, input_height;
} Layer;

/* The build options of warp.cl. */
typedef struct
{
  int taps, first_size, chroma_size;
} Options;

struct _ClvWarp
{
  ClvQueue *queue;
  Options options;
  ClvProgram *program;
  ClvKernel *warp_frame, *store_mesh;
  ClvArray mesh;
};

ClvWarp *
clv_warp_new (ClvQueue *queue)
{
  ClvWarp *warp = g_new0 (ClvWarp, 1);

  warp->queue = queue;
  return warp;
}

void
clv_warp_free (ClvWarp *warp)
{
  clv_program_free (warp->program);
  clv_array_clear (warp->queue, &warp->mesh);
  g_free (warp);
}

static void
ensure_program (ClvWarp *warp, const ClvFormat *format, ClvWarpMethod method)
{
  ClvVariant variant = warp->queue->variant;
  /* Grey is planar YUV without the chroma. */
  Options options = { method == CLV_WARP_CUBIC ? 4 : 2,
    format->components[0].step, format->model == CLV_MODEL_GRAY };

  if (format->model == CLV_MODEL_YUV)
    options.chroma_size = format->components[1].step;
  if (memcmp (&options, &warp->options, sizeof options) == 0)
    return;

  clv_program_free (warp->program);
  warp->options = options;
  warp->program = clv_program_new (warp->queue,
      variant == CLV_VARIANT_CPU
          ? CLV_SOURCES (warp_locate_cl, warp_cl, warp_cpu_cl)
          : CLV_SOURCES (warp_locate_cl, warp_cl, warp_pixel_cl, warp_gpu_cl),
      "-DTAPS=%d -DFIRST_SIZE=%d -DCHROMA_SIZE=%d -DITEM_ROWS=%d "
      "-DMESH_COLUMNS=%d -DMESH_ROWS=%d -DLENS_NONE=%d -DLENS_FISHEYE=%d",
      options.taps, options.first_size, options.chroma_size,
      shapes[variant].rows, CLV_MESH_MAX_COLUMNS, CLV_MESH_MAX_ROWS,
      CLV_LENS_NONE, CLV_LENS_FISHEYE);
  warp->warp_frame = clv_program_kernel (warp->program, "warp_frame",
      shapes[variant].group_x, shapes[variant].group_y);
  warp->store_mesh = clv_program_kernel (warp->program, "store_mesh", 1, 1);
}

/* A matrix means the same at any scale, but a float has a narrow range. A power
 * of two brings it there without rounding. */
static Matrix
to_matrix (const ClvTransform *transform)
{
  const double *m = transform->m;
  Matrix matrix = { 0 };
  int exponent = 0;

  frexp (MAX (MAX (fabs (m[6]), fabs (m[7])), fabs (m[8])), &exponent);
  for (int i = 0; i < 9; i++)
    matrix.rows[i / 3].s[i % 3] = (float) ldexp (m[i], 1 - exponent);
  return matrix;
}

static Warp
describe_warp (const ClvWarpParams *params)
{
  const ClvLens *lens = &params->geometry.lens;
  const double *k = lens->coefficients;
  Warp warp = {
    .numerator = { { k[0], k[1], k[4] } },
    .denominator = { { k[5], k[6], k[7] } },
    .prism = { { k[8], k[9], k[10], k[11] } },
    .tangential = { { k[2], k[3] } },
    .limit = lens->limit,
    .model = lens->model,
    .mesh_columns = params->geometry.mesh.columns,
    .mesh_rows = params->geometry.mesh.rows,
    .repeat_edges = params->repeat_edges,
  };

  if (lens->model == CLV_LENS_FISHEYE)
    warp.numerator = (cl_float4){ { k[0], k[1], k[2], k[3] } };
  return warp;
}

/* The geometry in the samples of @component, rather than in pixels. */
static Layer
describe_layer (const ClvWarpGeometry *geometry, const ClvFrame *in,
    const ClvFrame *out, const ClvComponent *component)
{
  const ClvMesh *mesh = &geometry->mesh;
  Layer layer = {
    .width = clv_subsampled (out->width, component->shift_x),
    .height = clv_subsampled (out->height, component->shift_y),
    .input_width = clv_subsampled (in->width, component->shift_x),
    .input_height = clv_subsampled (in->height, component->shift_y),
  };
  ClvTransform path = clv_transform_fit (
      layer.width, layer.height, 0, 0, out->width, out->height);
  ClvTransform to_samples = clv_transform_fit (
      in->width, in->height, 0, 0, layer.input_width, layer.input_height);
  double across = (mesh->columns - 1.0) / MAX (mesh->width - 1, 1);
  double down = (mesh->rows - 1.0) / MAX (mesh->height - 1, 1);

  layer.to_mesh = (cl_float4){ { path.m[0] * across, path.m[4] * down,
      path.m[2] * across, path.m[5] * down } };

  /* Matrices are multiplied up for as long as nothing comes between them. */
  path = clv_transform_then (&path, &geometry->to_view);
  if (mesh->columns > 0) {
    layer.to_view = to_matrix (&path);
    path = CLV_TRANSFORM_IDENTITY;
  }
  if (geometry->lens.model == CLV_LENS_NONE) {
    path = clv_transform_then (&path, &to_samples);
  } else {
    path = clv_transform_then (&path, &geometry->lens.to_ray);
    to_samples = clv_transform_then (&geometry->lens.to_picture, &to_samples);
    layer.to_input = to_matrix (&to_samples);
  }
  layer.to_ray = to_matrix (&path);
  return layer;
}

/* A pixel of the border for each plane. */
static cl_uint4
describe_border (const ClvWarpParams *params, const ClvFormat *format)
{
  cl_uint4 pixels = { { 0 } };
  guint32 samples[4];

  clv_color_from_argb (format, &params->matrix, params->border_color, samples);
  for (int c = 0; c < format->n_components; c++)
    pixels.s[format->components[c].plane] |= samples[c]
        << 8 * format->components[c].offset;
  return pixels;
}

void
clv_warp_run (ClvWarp *warp, const ClvWarpParams *params, const ClvFrame *in,
    const ClvFrame *out)
{
  const ClvWarpGeometry *geometry = &params->geometry;
  const ClvFormat *format = in->format;
  const ClvComponent *components = format->components;
  const ClvPlane *from = in->planes, *to = out->planes;
  Warp shared = describe_warp (params);
  Layer first = describe_layer (geometry, in, out, components), chroma = { 0 };
  cl_uint4 borders = describe_border (params, format);
  cl_uint luma_bytes = 0x00ff00ffu << 8 * (components[0].offset % 2);

  if (format->model == CLV_MODEL_YUV)
    chroma = describe_layer (geometry, in, out, &components[1]);
  /* Packed 4:2:2 of an odd width has one more sample of luma. */
  first.width = to->width * to->pixel_size / components[0].step;

  ensure_program (warp, format, params->method);
  if (geometry->mesh.columns > 0) {
    clv_array_ensure (warp->queue, &warp->mesh, sizeof geometry->mesh.offsets);
    clv_launch (warp->store_mesh, 1, 1, CLV_ARRAY (&warp->mesh),
        CLV_VALUE (geometry->mesh.offsets));
  }

  int columns = MIN (shapes[warp->queue->variant].columns, out->width);
  int rows = shapes[warp->queue->variant].rows;
  int taps = warp->options.taps * warp->options.taps;

  clv_kernel_set_cost (warp->warp_frame,
      columns * rows * (50.0 + 4 * taps * format->n_components));
  clv_launch (warp->warp_frame, clv_div_up (out->width, columns),
      clv_div_up (out->height, rows), CLV_IN (&from[0]), CLV_IN (&from[1]),
      CLV_IN (&from[2]), CLV_OUT (&to[0]), CLV_OUT (&to[1]), CLV_OUT (&to[2]),
      CLV_ARRAY (&warp->mesh), CLV_VALUE (shared), CLV_VALUE (first),
      CLV_VALUE (chroma), CLV_VALUE (borders), CLV_VALUE (luma_bytes));
}
