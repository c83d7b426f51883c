/* SPDX-License-Identifier: MIT */
/* Draws marks into the layer, a stroke to each work-item. Sizes are in units,
 * which are about a pixel at 480p. */
#include "cl/fast/keypoint.h"

#define KEYPOINT_COLOR ((float3) (0.35f, 1, 0.45f))
#define KEYPOINT_RADIUS 1.75f
#define KEYPOINT_PEN 0.5f
/* Less than 1, so that tracks lie on top. */
#define KEYPOINT_OPACITY 0.9f
#define BACKGROUND_COLOR ((float3) (0.3f, 0.85f, 1))
#define FOREGROUND_COLOR ((float3) (1, 0.4f, 0.15f))
#define NEW_TRACK_COLOR ((float3) (0.7f, 0.7f, 0.7f))
#define MASK_COLOR ((float3) (1, 0.15f, 0.6f))
#define MASK_OPACITY 0.45f
#define LINE_PEN 0.8f
#define HEAD_RADIUS 2.3f
#define TRAIL_PEN 0.95f
#define ARROW_PEN 0.7f
#define ARROW_BARB 4.5f
/* A dark edge keeps a bright mark visible on a bright picture. */
#define HALO_WIDTH 0.9f
#define HALO_OPACITY 0.5f

/* In pixels. A longer stroke is no motion between two frames, and leaving it
 * out bounds a work-item's time. */
#define MAX_STROKE 2048
#define MAX_COORDINATE 1e5f

/* An atomic operation stalls a CPU, so it works out a run of pixels before it
 * stores any. */
#ifdef VARIANT_CPU
#define RUN 8
#define RUN_OFFSETS ((float8) (0, 1, 2, 3, 4, 5, 6, 7))
#define to_byte(x) as_uint8 (convert_int8 ((x) *255 + 0.5f))
typedef float8 Run;
typedef uint8 Words;
#else
#define RUN 1
#define RUN_OFFSETS 0.0f
#define to_byte(x) convert_uint ((x) *255 + 0.5f)
typedef float Run;
typedef uint Words;
#endif

typedef struct
{
  int2 size;
  /* In pixels. */
  float unit;
} Canvas;

/* The points within @pen of the outline that lies @hollow from a segment: a
 * line with round ends, a dot or a ring. All in pixels. The pen and the opacity
 * change from .x at @from to .y at @to. */
typedef struct
{
  float2 from, to;
  float2 pen, opacity;
  float hollow;
  uint color;
} Stroke;

INLINE float
square (float2 v)
{
  return v.x * v.x + v.y * v.y;
}

/* The layer's word at (@x, @y) from the stroke's start, or 0. @axis projects
 * onto the segment, and the halo fades by @halo_slope a pixel. */
INLINE Words
stroke_words (Stroke stroke, Run x, float y, float2 axis, float halo_slope)
{
  float2 along = stroke.to - stroke.from;
  Run t = SATURATE (Run, x * axis.x + y * axis.y);
  Run dx = x - along.x * t, dy = y - along.y * t;
  Run distance = sqrt (dx * dx + dy * dy) - stroke.hollow;
  Run pen = stroke.pen.x + (stroke.pen.y - stroke.pen.x) * t;
  Run opacity = stroke.opacity.x + (stroke.opacity.y - stroke.opacity.x) * t;
  Run cover = pen + 0.5f - MAX (distance, -distance);
  Run halo = SATURATE (Run, cover * halo_slope + 1) * opacity * HALO_OPACITY;
  Words words = to_byte (SATURATE (Run, cover) * opacity) << 24 |
      to_byte (halo) << 16 | stroke.color;

  return halo > 0.01f ? words : 0;
}

INLINE void
draw (OUT_PLANE (layer), Canvas canvas, Stroke stroke)
{
  float2 from = stroke.from, along = stroke.to - from;

  /* Written so that NaN fails. */
  if (!(square (from) < MAX_COORDINATE * MAX_COORDINATE &&
          square (along) < MAX_STROKE * MAX_STROKE))
    return;

  float halo_width = HALO_WIDTH * canvas.unit;
  float reach =
      stroke.hollow + MAX (stroke.pen.x, stroke.pen.y) + 0.5f + halo_width;
  float2 axis = along / (square (along) + 1e-6f);
  bool level = fabs (along.y) < 1;
  int top = (int) (MIN (from.y, stroke.to.y) - reach + 1);
  int bottom = (int) (MAX (from.y, stroke.to.y) + reach);

  for (int y = MAX (top, 0); y <= MIN (bottom, canvas.size.y - 1); y++) {
    /* The part of the segment that is within reach of this row. */
    float first = level ? 0 : saturate ((y - reach - from.y) / along.y);
    float last = level ? 1 : saturate ((y + reach - from.y) / along.y);
    float2 ends = from.x + along.x * (float2) (first, last);
    int left = (int) (MIN (ends.x, ends.y) - reach + 1);
    int right = (int) (MAX (ends.x, ends.y) + reach);

    right = MIN (right, canvas.size.x - 1);
    for (int x = MAX (left, 0); x <= right; x += RUN) {
      Words words = stroke_words (stroke, (float) x + RUN_OFFSETS - from.x,
          y - from.y, axis, 1 / halo_width);

      for (int i = 0; i < RUN && x + i <= right; i++) {
        uint word = ((uint *) &words)[i];

        if (word != 0)
          atomic_max (ROW (uint, layer, y) + x + i, word);
      }
    }
  }
}

/* The wheel's colour, lightened so that blue stands out from its halo. */
INLINE uint
bright_color (float turns)
{
  Paint hue = wheel (turns, 1);
  float3 color = (float3) (hue.red, hue.green, hue.blue);
  float white = 0.4f - 0.25f * hue.green - 0.12f * hue.red;

  return pack_color (color + (1 - color) * white);
}

__kernel void
draw_keypoints (OUT_PLANE (layer), Canvas canvas,
    __global const ClvListHeader *list, int room, float4 transform)
{
  uint i = get_global_id (0);

  if (i >= min (list->count, (uint) room))
    return;

  float2 centre =
      scale_point (transform, RECORDS (const ClvKeypoint, list)[i].position);

  draw (PLANE (layer), canvas,
      (Stroke){ centre, centre, (float2) (KEYPOINT_PEN * canvas.unit),
          (float2) KEYPOINT_OPACITY, KEYPOINT_RADIUS * canvas.unit,
          pack_color (KEYPOINT_COLOR) });
}

/* Whether @id is among @count rising ones. Each has its low word first. */
INLINE bool
is_listed (uint2 id, __global const uint2 *ids, int count)
{
  int low = 0, high = count;

  while (low < high) {
    int middle = (low + high) / 2;
    uint2 other = ids[middle];

    if (other.y < id.y || (other.y == id.y && other.x < id.x))
      low = middle + 1;
    else
      high = middle;
  }
  return low < count && ids[low].x == id.x && ids[low].y == id.y;
}

/* @n_background is negative if it is not known which tracks are background. */
INLINE uint
track_color (__global const Trail *trail, __global const uint2 *background,
    int first, int n_background)
{
  if (n_background < 0)
    return bright_color (scatter_id (trail->id) * 0x1p-32f);
  if (trail->age == 0)
    return pack_color (NEW_TRACK_COLOR);
  return pack_color (is_listed (trail->id, background + first, n_background)
          ? BACKGROUND_COLOR
          : FOREGROUND_COLOR);
}

/* Work-item (i, 0) draws the head of track i, and (i, k) the segment that ends
 * k frames back. A trail thins and fades towards its full @length. */
__kernel void
draw_tracks (OUT_PLANE (layer), Canvas canvas,
    __global const ClvListHeader *list, int room, float4 transform,
    __global const float2 *records, int length,
    __global const uint2 *background, int first, int n_background)
{
  uint i = get_global_id (0);
  int k = get_global_id (1);

  if (i >= min (list->count, (uint) room) ||
      !is_live (RECORDS (const ClvTrack, list) + i))
    return;

  __global const Trail *trail = trail_at (records, length, i);
  __global const float2 *points = trail_points (trail);

  if (k >= trail->count)
    return;

  float2 head = scale_point (transform, points[0]);
  float2 youth = 1 - (float2) (k - 1, k) / length;
  Stroke stroke = {
    scale_point (transform, points[MAX (k - 1, 0)]),
    scale_point (transform, points[k]),
    TRAIL_PEN * canvas.unit * (0.45f + 0.55f * youth),
    0.95f * youth * (2 - youth),
    0,
    track_color (trail, background, first, n_background),
  };
  float hidden = (HEAD_RADIUS - TRAIL_PEN) * canvas.unit;

  if (k == 0) {
    stroke.pen = HEAD_RADIUS * canvas.unit;
    stroke.opacity = 1;
  } else if (square (stroke.from - head) < hidden * hidden &&
      square (stroke.to - head) < hidden * hidden) {
    return;
  }
  draw (PLANE (layer), canvas, stroke);
}

typedef struct
{
  struct
  {
    float2 from, to;
    float4 color;
  } line[LINES_PER_LAUNCH];
} Lines;

__kernel void
draw_lines (OUT_PLANE (layer), Canvas canvas, Lines lines, int count)
{
  int i = get_global_id (0);

  if (i < count)
    draw (PLANE (layer), canvas,
        (Stroke){ lines.line[i].from, lines.line[i].to,
            (float2) (LINE_PEN * canvas.unit), (float2) lines.line[i].color.w,
            0, pack_color (lines.line[i].color.xyz) });
}

/* Work-item (3 i + part, j) draws the shaft or a barb of the arrow in cell
 * (i, j) of a grid. @grid takes a cell to its centre. */
__kernel void
draw_arrows (OUT_PLANE (layer), Canvas canvas, IN_PLANE (flow), Field field,
    int columns, float4 grid)
{
  int2 cell = (int2) (get_global_id (0) / 3, get_global_id (1));
  int part = get_global_id (0) % 3;

  if (cell.x >= columns)
    return;

  float2 centre = scale_point (grid, convert_float2 (cell));
  float2 vector = sample_field (PLANE (flow), field, centre) * field.gain;
  float speed = sqrt (square (vector));
  float length = MIN (speed, 1.0f) * (grid.x - 2 * canvas.unit);

  if (!(speed < INFINITY && length > canvas.unit))
    return;

  /* Arrows fade in as they grow, so that noise does not make them flicker. */
  float opacity = saturate ((length / canvas.unit - 1) / 3);
  float2 ahead = vector / speed, aside = (float2) (-ahead.y, ahead.x);
  float2 tip = centre + 0.5f * length * ahead;
  float barb = MIN (ARROW_BARB * canvas.unit, 0.5f * length);
  float2 back = part == 0
      ? length * ahead
      : barb * (0.87f * ahead + (part == 1 ? 0.5f : -0.5f) * aside);

  draw (PLANE (layer), canvas,
      (Stroke){ tip, tip - back, (float2) (ARROW_PEN * canvas.unit),
          (float2) opacity, 0, bright_color (direction (ahead.x, ahead.y)) });
}

/* Turns a lack of confidence into a motion to the right, whose tint is red. */
__kernel void
show_doubt (IN_PLANE (confidence), OUT_PLANE (flow), int width)
{
  int x = get_global_id (0), y = get_global_id (1);

  if (x >= width)
    return;

  float doubt = 1 - ROW (const float, confidence, y)[x];

  ROW (float2, flow, y)[x] = (float2) (doubt, 0);
}

/* Two neighbours in a row of the mask, whose edge repeats. */
INLINE float2
read_pair (IN_PLANE (mask), int2 size, int x, int y)
{
  __global const uchar *row = ROW (const uchar, mask, CLAMP (y, 0, size.y - 1));

  return (float2) (row[MAX (x, 0)], row[MIN (x + 1, size.x - 1)]);
}

/* The first pixel of the canvas at or after a point of the mask. */
INLINE int2
find_pixel (Canvas canvas, float4 transform, int2 size, int2 point)
{
  float2 at = clamp (
      convert_float2 (point), (float2) -0.5f, convert_float2 (size) - 0.5f);

  return convert_int2 (clamp (ceil (scale_point (transform, at)), (float2) 0,
      convert_float2 (canvas.size)));
}

/* Tints where the mask, interpolated bilinearly, is over half. A work-item has
 * the pixels between the centres of four of the mask's. */
__kernel void
draw_mask (OUT_PLANE (layer), Canvas canvas, IN_PLANE (mask), int2 size,
    float4 transform)
{
  int2 corner = (int2) (get_global_id (0), get_global_id (1)) - 1;

  if (corner.x >= size.x || corner.y >= size.y)
    return;

  float2 top = read_pair (PLANE (mask), size, corner.x, corner.y);
  float2 bottom = read_pair (PLANE (mask), size, corner.x, corner.y + 1);

  if (top.x + top.y + bottom.x + bottom.y == 0)
    return;

  /* A flip exchanges the two. */
  int2 from = find_pixel (canvas, transform, size, corner);
  int2 to = find_pixel (canvas, transform, size, corner + 1);
  uint word = (uint) (MASK_OPACITY * 255) << 24 | pack_color (MASK_COLOR);

  for (int y = MIN (from.y, to.y); y < MAX (from.y, to.y); y++) {
    float2 row =
        top + ((y - transform.w) / transform.y - corner.y) * (bottom - top);

    for (int x = MIN (from.x, to.x); x < MAX (from.x, to.x); x++) {
      float across = (x - transform.z) / transform.x - corner.x;

      if (row.x + across * (row.y - row.x) > OVER_HALF)
        ROW (uint, layer, y)[x] = word;
    }
  }
}
