/* SPDX-License-Identifier: MIT */
/* Copies the frame with the flow's colours and the layer of marks over it, and
 * wipes the layer for the next frame. The layer has even sides, so that every
 * chroma sample has a whole block of it. Planes are passed by component, and
 * may repeat. */

typedef struct
{
  /* From a Paint to each component's 8-bit level. */
  float4 matrix[3];
  /* By component, in bytes: from one sample to the next, from the start of a
   * pixel, and in a row of its plane (0 if an earlier one has that plane). */
  int4 step, offset, row_size;
  int2 size;
  /* Of the second and third components. */
  int2 shift;
  int components;
  /* The offset of the alpha or padding byte, or -1. */
  int alpha_offset;
} Layout;

INLINE Paint
no_paint (void)
{
  Paint paint;

  paint.red = paint.green = paint.blue = paint.alpha = 0;
  return paint;
}

/* Still places show the picture where the usual wheel has white. The tint eases
 * in, or the noise of a still scene would stain it. */
INLINE Paint
flow_paint (Floats dx, Floats dy, Field field, float opacity)
{
  Floats x = dx * field.gain.x, y = dy * field.gain.y;
  Floats square = x * x + y * y;

  /* Written so that NaN counts as still. */
  x = square < INFINITY ? x : 0;
  y = square < INFINITY ? y : 0;

  Floats speed = saturate (sqrt (x * x + y * y));

  return wheel (direction (x, y), speed * speed * (3 - 2 * speed) * opacity);
}

INLINE Paint
paint_mix (Paint a, Paint b)
{
  return (Paint){ (a.red + b.red) * 0.5f, (a.green + b.green) * 0.5f,
    (a.blue + b.blue) * 0.5f, (a.alpha + b.alpha) * 0.5f };
}

/* @sample under @paint, plus a half, ready to be truncated. */
INLINE Floats
blend (Floats sample, Paint paint, float4 weights)
{
  Floats level = sample + 0.5f + paint.red * weights.x +
      paint.green * weights.y + paint.blue * weights.z +
      paint.alpha * (weights.w - sample);

  return MIN (level, (Floats) 255);
}

#if LANES == 8

INLINE void
copy_row (__global uchar *out, __global const uchar *in, int size)
{
  int i = 0;

  for (; i + 32 <= size; i += 32)
    store_uint8 (out + i, load_uint8 (in + i));
  for (; i < size; i++)
    out[i] = in[i];
}

/* Eight pixels of @step bytes, each in the low bytes of a lane. */
INLINE int8
load_pixels (__global const uchar *p, int step)
{
  if (step == 1)
    return convert_int8 (load_uchar8 (p));
  if (step == 2)
    return convert_int8 (load_ushort8 (p));
  if (step == 4)
    return load_int8 (p);

  /* Not load_triples(): its second load would span two fresh stores, and stall.
   */
  uchar16 head = load_uchar16 (p);
  uchar16 tail = (uchar16) (head.hi, load_uchar8 (p + 16));

  return (int8) (as_int4 (head.s0122345567889abb),
      as_int4 (tail.s45667899abccdeff));
}

INLINE void
store_pixels (__global uchar *p, int step, int8 pixels)
{
  if (step == 1) {
    store_uchar8 (p, convert_uchar8 (pixels));
  } else if (step == 2) {
    store_ushort8 (p, convert_ushort8 (pixels));
  } else if (step == 4) {
    store_int8 (p, pixels);
  } else {
    store_triples (p, pixels);
  }
}

/* Paints one component of the eight pixels from @x in a row of @width. */
INLINE void
paint_samples (__global uchar *row, int x, int width, int step, int offset,
    Paint paint, float4 weights)
{
  __global uchar *p = row + x * step;

  if (x + 8 <= width) {
    int8 pixels = load_pixels (p, step), old = pixels >> 8 * offset & 255;
    int8 new = convert_int8 (blend (convert_float8 (old), paint, weights));

    store_pixels (p, step, pixels ^ (old ^ new) << 8 * offset);
    return;
  }

  /* Lanes past the end repeat the last sample. Filling an array in a loop would
   * be plainer, but gives zeros with PoCL 3.1 on aarch64. */
  int8 at =
      MIN ((int8) (0, 1, 2, 3, 4, 5, 6, 7), (int8) (width - x - 1)) * step +
      offset;
  uchar8 old = (uchar8) (p[at.s0], p[at.s1], p[at.s2], p[at.s3], p[at.s4],
      p[at.s5], p[at.s6], p[at.s7]);
  float samples[8];

  store_float8_private (samples, blend (convert_float8 (old), paint, weights));
  for (int i = 0; i < width - x; i++)
    p[i * step + offset] = (int) samples[i];
}

/* Between the vectors at eight columns of two rows. */
INLINE float16
gather (__global const float2 *above, __global const float2 *below, float part,
    int8 at)
{
#define VECTORS_OF(row) \
  (float16) (row[at.s0], row[at.s1], row[at.s2], row[at.s3], row[at.s4], \
      row[at.s5], row[at.s6], row[at.s7])
  float16 top = VECTORS_OF (above);

  return top + (VECTORS_OF (below) - top) * part;
}

/* sample_field() for eight pixels from (@x, @y), within a frame of @size. */
INLINE float16
load_vectors (IN_PLANE (flow), Field field, int x, int y, int2 size)
{
  float4 map = field.to_grid;
  int2 last = field.size - 1;

  y = MIN (y, size.y - 1);
  if (map.x == 1 && map.y == 1 && map.z == 0 && map.w == 0 && x + 7 <= last.x &&
      y <= last.y)
    return load_float16 (ROW (const float2, flow, y) + x);

  int8 columns = x + (int8) (0, 1, 2, 3, 4, 5, 6, 7);
  float8 u =
      convert_float8 (MIN (columns, (int8) (size.x - 1))) * map.x + map.z;
  float v = y * map.y + map.w;
  int8 inside = (u >= -0.5f) & (u <= last.x + 0.5f);

  if (!(v >= -0.5f && v <= last.y + 0.5f))
    return 0;
  u = CLAMP (u, (float8) 0, (float8) last.x);
  v = CLAMP (v, 0.0f, (float) last.y);

  int row = (int) v;
  int8 low = convert_int8 (u), high = MIN (low + 1, (int8) last.x);
  __global const float2 *above = ROW (const float2, flow, row);
  __global const float2 *below =
      ROW (const float2, flow, MIN (row + 1, last.y));
  float16 left = gather (above, below, v - row, low);
  float16 right = gather (above, below, v - row, high);
  float8 part = u - convert_float8 (low);

  return inside.s0011223344556677
      ? left + (right - left) * part.s0011223344556677
      : 0;
}

/* The means of the pairs of sixteen pixels. */
INLINE Paint
paint_halve (Paint a, Paint b)
{
#define HALF(side) \
  (Paint) \
  { \
    (Floats) (a.red.side, b.red.side), (Floats) (a.green.side, b.green.side), \
        (Floats) (a.blue.side, b.blue.side), \
        (Floats) (a.alpha.side, b.alpha.side) \
  }
  return paint_mix (HALF (even), HALF (odd));
}

INLINE bool
is_blank (__global const uint *layer)
{
  uint8 both = load_uint8 (layer) | load_uint8 (layer + 8);
  ulong2 folded = as_ulong2 (both.lo | both.hi);

  return (folded.x | folded.y) == 0;
}

/* Component @c, which is also .s@c of the layout's vectors. */
#define PAINT(c, x, y, width, paint) \
  paint_samples (ROW (uchar, dst##c, y), x, width, layout.step.s##c, \
      layout.offset.s##c, paint, layout.matrix[c])
#define COPY(c, y) \
  copy_row (ROW (uchar, dst##c, y), ROW (const uchar, src##c, y), \
      layout.row_size.s##c)

/* Two rows a work-item: copied whole, then painted in place, 16 by 2 pixels at
 * a time, where there is something to paint. */
__kernel void
compose (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), OUT_PLANE (dst0),
    OUT_PLANE (dst1), OUT_PLANE (dst2), Layout layout, OUT_PLANE (layer),
    int has_marks, IN_PLANE (flow), Field field, float opacity)
{
  int top = 2 * get_global_id (1), width = layout.size.x;
  int rows = min (layout.size.y - top, 2);
  int chroma_rows = layout.shift.y ? min (rows, 1) : rows;
  int chroma_top = top >> layout.shift.y;
  bool colored = field.size.x > 0;

  for (int j = 0; j < rows; j++)
    COPY (0, top + j);
  for (int j = 0; j < chroma_rows; j++) {
    COPY (1, chroma_top + j);
    COPY (2, chroma_top + j);
  }

  for (int left = 0; rows > 0 && (colored || has_marks) && left < width;
       left += 16) {
    Paint paints[2][2];

    if (!colored && is_blank (ROW (uint, layer, top) + left) &&
        is_blank (ROW (uint, layer, top + 1) + left))
      continue;

    for (int i = 0; i < 4; i++) {
      int x = left + i % 2 * 8, y = top + i / 2;
      Paint paint = no_paint ();

      if (colored) {
        float16 vectors = load_vectors (PLANE (flow), field, x, y, layout.size);

        paint = flow_paint (vectors.even, vectors.odd, field, opacity);
      }
      if (has_marks) {
        paint = marks_over (load_uint8 (ROW (uint, layer, y) + x), paint);
        store_uint8 (ROW (uint, layer, y) + x, 0);
      }
      paints[i / 2][i % 2] = paint;
      if (i / 2 < rows) {
        PAINT (0, x, y, width, paint);
        if (layout.components > 1 && !layout.shift.x) {
          PAINT (1, x, y, width, paint);
          PAINT (2, x, y, width, paint);
        }
      }
    }

    for (int j = 0; layout.shift.x && j < chroma_rows; j++) {
      int other = j + layout.shift.y;
      Paint paint = paint_halve (paint_mix (paints[j][0], paints[other][0]),
          paint_mix (paints[j][1], paints[other][1]));

      PAINT (1, left / 2, chroma_top + j, (width + 1) / 2, paint);
      PAINT (2, left / 2, chroma_top + j, (width + 1) / 2, paint);
    }
  }
}

#else

/* Component @c, which is also .s@c of the layout's vectors. */
#define SAMPLE(plane, c, x, y) \
  ROW (uchar, plane##c, y)[(x) *layout.step.s##c + layout.offset.s##c]
#define PAINT(c, x, y, paint) \
  SAMPLE (dst, c, x, y) = \
      (int) blend (SAMPLE (src, c, x, y), paint, layout.matrix[c])

/* A work-item has one chroma sample and the pixels that share it. */
__kernel void
compose (IN_PLANE (src0), IN_PLANE (src1), IN_PLANE (src2), OUT_PLANE (dst0),
    OUT_PLANE (dst1), OUT_PLANE (dst2), Layout layout, OUT_PLANE (layer),
    int has_marks, IN_PLANE (flow), Field field, float opacity)
{
  int2 block = (int2) (get_global_id (0), get_global_id (1));
  int2 corner = block << layout.shift;
  int count = 1 << (layout.shift.x + layout.shift.y);
  float4 sum = 0;

  if (corner.x >= layout.size.x || corner.y >= layout.size.y)
    return;

  for (int i = 0; i < count; i++) {
    int x = corner.x + (i & 1), y = corner.y + (i >> 1);
    Paint paint = no_paint ();

    if (field.size.x > 0) {
      float2 vector = sample_field (PLANE (flow), field,
          convert_float2 (min ((int2) (x, y), layout.size - 1)));

      paint = flow_paint (vector.x, vector.y, field, opacity);
    }

    uint word = has_marks ? ROW (uint, layer, y)[x] : 0;
    if (word != 0) {
      paint = marks_over (word, paint);
      ROW (uint, layer, y)[x] = 0;
    }

    sum += (float4) (paint.red, paint.green, paint.blue, paint.alpha);
    /* A packed 4:2:2 row of odd width has one Y more, which is copied. */
    if (x >= layout.size.x)
      paint = no_paint ();
    if (x * layout.step.s0 < layout.row_size.s0 && y < layout.size.y)
      PAINT (0, x, y, paint);
  }

  if (layout.components > 1) {
    float4 mean = sum / count;
    Paint paint = { mean.x, mean.y, mean.z, mean.w };

    PAINT (1, block.x, block.y, paint);
    PAINT (2, block.x, block.y, paint);
  }
  if (layout.alpha_offset >= 0) {
    int at = 4 * block.x + layout.alpha_offset;

    ROW (uchar, dst0, block.y)[at] = ROW (const uchar, src0, block.y)[at];
  }
}

#endif
