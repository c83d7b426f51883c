/* SPDX-License-Identifier: MIT */
/* Where an output pixel lies in the input: geometry.c and lens.c once more, in
 * single precision. A CPU works on sixteen pixels of a row at once, and a GPU
 * on one, with the same code. */

#ifdef VARIANT_CPU
typedef float16 Floats;
typedef int16 Ints;
typedef uint16 Words;
#define to_floats(v) convert_float16 (v)
#define to_ints(v) convert_int16 (v)
#define to_words(v) as_uint16 (v)
#else
typedef float Floats;
typedef int Ints;
typedef uint Words;
#define to_floats(v) ((float) (v))
#define to_ints(v) ((int) (v))
#define to_words(v) ((uint) (v))
#endif

/* Large GPUs have one instruction for it, which is off by the last bit at most.
 */
#ifdef VARIANT_GPU
#define RECIPROCAL(v) native_recip (v)
#else
#define RECIPROCAL(v) (1 / (v))
#endif
#define MAGNITUDE(v) MAX (v, -(v))

#ifdef VARIANT_CPU
typedef struct
{
  Floats x, y;
} Points;
#else
/* Not a struct, with which Mesa 25.0 computes wrong positions. */
typedef float2 Points;
#endif

/* The rows of a 3x3 matrix. */
typedef struct
{
  float4 x, y, w;
} Matrix;

/* What luma and chroma share. */
typedef struct
{
  /* k1 to k3 over k4 to k6; or a fisheye's k1 to k4, and nothing. */
  float4 numerator, denominator;
  /* s1 to s4, then p1 and p2. */
  float4 prism;
  float2 tangential;
  float limit;
  int model;
  int mesh_columns, mesh_rows;
  int repeat_edges, padding;
} Warp;

/* The samples of one resolution: whole pixels, or luma, or chroma. */
typedef struct
{
  /* Each leads on from the one before. Without a mesh, @to_view is part of
   * @to_ray; without a lens, so is @to_input. */
  Matrix to_view, to_ray, to_input;
  /* The scale and the offset from the output to the mesh's columns and rows. */
  float4 to_mesh;
  int width, height, input_width, input_height;
} Layer;

typedef struct
{
  float2 offsets[MESH_ROWS * MESH_COLUMNS];
} Mesh;

/* Kernels index the mesh, which some compilers can do to an argument only by
 * copying all of it in every work-item. Unlike a write by the host, this leaves
 * the host nothing to keep until the frame is done. */
__kernel void
store_mesh (__global Mesh *stored, Mesh mesh)
{
  if (get_global_id (0) == 0)
    *stored = mesh;
}

INLINE Points
project (Matrix m, Points p)
{
  Floats scale = RECIPROCAL (m.w.x * p.x + (m.w.y * p.y + m.w.z));

  return (Points){ (m.x.x * p.x + (m.x.y * p.y + m.x.z)) * scale,
    (m.y.x * p.x + (m.y.y * p.y + m.y.z)) * scale };
}

/* The mesh's offsets at fractional columns of one fractional row. */
INLINE Points
mesh_offsets (
    const Warp *warp, __global const float2 *mesh, Floats column, float row)
{
  int top = CLAMP ((int) row, 0, warp->mesh_rows - 2);

#ifdef VARIANT_CPU
#define NODE(i) (nodes[i] + (row - top) * (nodes[i + MESH_COLUMNS] - nodes[i]))
  __global const float2 *nodes = mesh + top * MESH_COLUMNS;
  /* Each lane ends up with the line through the cell that it lies in. */
  Points offsets = { 0, 0 };

  for (int i = 0; i < warp->mesh_columns - 1; i++) {
    float2 left = NODE (i), slope = NODE (i + 1) - left;
    Floats along = column - (float) i;
    Ints reached = along >= (i == 0 ? -INFINITY : 0);

    offsets.x = reached ? left.x + along * slope.x : offsets.x;
    offsets.y = reached ? left.y + along * slope.y : offsets.y;
  }
  return offsets;
#else
  int i = CLAMP ((int) column, 0, warp->mesh_columns - 2);
  /* An offset in bytes keeps the sum in 32 bits. */
  __global const float2 *node =
      (__global const float2 *) ((__global const uchar *) mesh +
          (uint) (top * MESH_COLUMNS + i) * (uint) sizeof (float2));
  float4 upper = (float4) (node[0], node[1]);
  float4 lower = (float4) (node[MESH_COLUMNS], node[MESH_COLUMNS + 1]);
  float4 sides = upper + (row - top) * (lower - upper);
  float2 offset = sides.lo + (column - i) * (sides.hi - sides.lo);

  return (Points){ offset.x, offset.y };
#endif
}

INLINE Points
distort_pinhole (const Warp *warp, Points p, Floats r2)
{
  float4 n = warp->numerator, d = warp->denominator, s = warp->prism;
  float2 t = warp->tangential;
  Floats radial = (1 + r2 * (n.x + r2 * (n.y + r2 * n.z))) *
      RECIPROCAL (1 + r2 * (d.x + r2 * (d.y + r2 * d.z)));
  Floats scale = radial + 2 * t.x * p.y + 2 * t.y * p.x;

  return (Points){ p.x * scale + r2 * (t.y + s.x + r2 * s.y),
    p.y * scale + r2 * (t.x + s.z + r2 * s.w) };
}

/* atan (r) / r for r^2 up to 1, within 2e-8: formula 4.4.49 of Abramowitz and
 * Stegun. The built-in is several times slower. */
INLINE Floats
atan_ratio (Floats r2)
{
  Floats sum = 0.0028662257f * r2 - 0.0161657367f;

  sum = sum * r2 + 0.0429096138f;
  sum = sum * r2 - 0.0752896400f;
  sum = sum * r2 + 0.1065626393f;
  sum = sum * r2 - 0.1420889944f;
  sum = sum * r2 + 0.1999355085f;
  sum = sum * r2 - 0.3333314528f;
  return sum * r2 + 1;
}

INLINE Points
distort_fisheye (const Warp *warp, Points p, Floats r2)
{
  float4 k = warp->numerator;
  /* Beyond 45 degrees, atan (r) is a right angle less atan (1 / r). */
  Floats inverse = rsqrt (MAX (r2, 1.0f)), inverse2 = inverse * inverse;
  Floats ratio = atan_ratio (MIN (r2, inverse2));

  ratio = r2 > 1 ? M_PI_2_F * inverse - ratio * inverse2 : ratio;

  Floats a2 = ratio * ratio * r2;
  Floats scale = ratio * (1 + a2 * (k.x + a2 * (k.y + a2 * (k.z + a2 * k.w))));

  return (Points){ p.x * scale, p.y * scale };
}

/* Where the output's samples (@x, @y) lie in the input. Beyond the lens's
 * limit, x is NaN. */
INLINE Points
locate (const Warp *warp, const Layer *layer, __global const float2 *mesh,
    Floats x, float y)
{
  Points p = { x, (Floats) y };

  if (warp->mesh_columns > 0) {
    float4 to_mesh = layer->to_mesh;
    Points offsets = mesh_offsets (
        warp, mesh, x * to_mesh.x + to_mesh.z, y * to_mesh.y + to_mesh.w);

    p = project (layer->to_view, p);
    p = (Points){ p.x + offsets.x, p.y + offsets.y };
  }
  p = project (layer->to_ray, p);
  if (warp->model == LENS_NONE)
    return p;

  Floats r2 = p.x * p.x + p.y * p.y;

  if (warp->model == LENS_FISHEYE)
    p = distort_fisheye (warp, p, r2);
  else
    p = distort_pinhole (warp, p, r2);
  p = project (layer->to_input, p);
  p.x = r2 <= warp->limit ? p.x : NAN;
  return p;
}
