/* SPDX-License-Identifier: MIT */
/* Draws results over a frame. The flow gives each pixel a tint, and the marks
 * a colour and an opacity, which are laid over the picture in that order by
 * Porter and Duff's "over" ("Compositing digital images", 1984):
 *
 *   out = colour * opacity + under * (1 - opacity)
 *
 * The tint's hue is the flow's direction on the colour wheel of Baker and
 * others ("A database and evaluation methodology for optical flow", 2011). A
 * mark is a stroke with a pen of radius r, and covers a pixel at a distance d
 * from its middle by clamp (r + 1/2 - d, 0, 1). Strokes are drawn into a layer
 * (marks.cl), and one pass blends it all (compose.cl). A chroma sample that
 * several pixels share is blended with the mean of their paint. */
#include "overlay.h"

#include "cl/frame/color.h"
#include "cl/frame/mapping.h"
#include "trails.h"

#include "compose.cl.h"
#include "marks.cl.h"
#include "paint.cl.h"
#include "trails.cl.h"

#include <math.h>
#include <string.h>

/* A frame whose sides have this geometric mean, as 854x480 has, gets marks with
 * a unit of one pixel. */
#define UNIT_SIDE 640.0F
/* In pixels: thinner lines break up, and thicker ones take long to draw. */
#define MIN_UNIT 0.75F
#define MAX_UNIT 16.0F
/* In units: the side of an arrow's cell, and the default range of the flow. */
#define ARROW_SPACING 18
#define FLOW_RANGE 4
/* Lines are passed by value, and arguments may take 1024 bytes in all. */
#define LINES_PER_LAUNCH 16

struct _ClvOverlay
{
  ClvQueue *queue;
  ClvProgram *marks_program, *compose_program;
  ClvKernel *clear, *extend_trails;
  ClvKernel *draw_keypoints, *draw_tracks, *draw_arrows, *draw_lines;
  ClvKernel *draw_mask, *show_doubt, *compose;
  /* All zero between runs. */
  ClvPlane layer;
  /* A flow whose colours show a confidence. */
  ClvPlane doubt;
  ClvTrails trails;
};

/* As in marks.cl, paint.cl and compose.cl. */
typedef struct
{
  cl_int2 size;
  cl_float unit;
} Canvas;

typedef struct
{
  cl_float4 to_grid;
  cl_float2 gain;
  cl_int2 size;
} Field;

typedef struct
{
  cl_float4 matrix[3];
  cl_int4 step, offset, row_size;
  cl_int2 size, shift;
  cl_int components, alpha_offset;
} Layout;

ClvOverlay *
clv_overlay_new (ClvQueue *queue)
{
  ClvOverlay *overlay = g_new0 (ClvOverlay, 1);

  overlay->queue = queue;
  return overlay;
}

void
clv_overlay_free (ClvOverlay *overlay)
{
  clv_program_free (overlay->marks_program);
  clv_program_free (overlay->compose_program);
  clv_plane_clear (overlay->queue, &overlay->layer);
  clv_plane_clear (overlay->queue, &overlay->doubt);
  clv_trails_clear (&overlay->trails, overlay->queue);
  g_free (overlay);
}

void
clv_overlay_reset (ClvOverlay *overlay)
{
  overlay->trails.known = FALSE;
}

ClvFootprint
clv_overlay_footprint (int width, int height)
{
  guint64 size = clv_plane_size (
      clv_round_up (width, 2), clv_round_up (height, 2), sizeof (cl_uint));

  return (ClvFootprint){ size, size };
}

static void
build (ClvOverlay *overlay)
{
  gboolean cpu = overlay->queue->variant == CLV_VARIANT_CPU;
  ClvProgram *marks = clv_program_new (overlay->queue,
      CLV_SOURCES (paint_cl, trails_cl, marks_cl),
      "-DLANES=1 -DLINES_PER_LAUNCH=%d -DOVER_HALF=%sf", LINES_PER_LAUNCH,
      G_STRINGIFY (CLV_MASK_OVER_HALF));

  overlay->marks_program = marks;
  overlay->compose_program = clv_program_new (overlay->queue,
      CLV_SOURCES (paint_cl, compose_cl), "-DLANES=%d", cpu ? 8 : 1);

  overlay->clear = clv_program_kernel (marks, "clear_words", 256, 1);
  overlay->extend_trails = clv_program_kernel (marks, "extend_trails", 32, 1);
  overlay->draw_keypoints = clv_program_kernel (marks, "draw_keypoints", 32, 1);
  overlay->draw_tracks = clv_program_kernel (marks, "draw_tracks", 32, 1);
  overlay->draw_mask = clv_program_kernel (marks, "draw_mask", 32, 2);
  overlay->draw_arrows = clv_program_kernel (marks, "draw_arrows", 32, 1);
  overlay->show_doubt = clv_program_kernel (marks, "show_doubt", 32, 1);
  overlay->draw_lines =
      clv_program_kernel (marks, "draw_lines", LINES_PER_LAUNCH, 1);
  overlay->compose = clv_program_kernel (
      overlay->compose_program, "compose", cpu ? 1 : 32, cpu ? 1 : 4);
}

static float
natural_unit (const ClvFrame *frame)
{
  return sqrtf ((float) frame->width * frame->height) / UNIT_SIDE;
}

static Field
place_field (const ClvOverlayParams *params, const ClvOverlayInput *input,
    const ClvFrame *frame)
{
  const ClvScaling *to_frame = &input->flow_transform;
  const ClvPlane *flow = input->flow;
  float range = params->flow_range > 0
      ? params->flow_range
      : FLOW_RANGE * fmaxf (natural_unit (frame), MIN_UNIT);
  float density_x = (float) flow->width / input->flow_frame_width;
  float density_y = (float) flow->height / input->flow_frame_height;

  return (Field){
    { { density_x / to_frame->scale_x, density_y / to_frame->scale_y,
        (0.5F - to_frame->offset_x / to_frame->scale_x) * density_x - 0.5F,
        (0.5F - to_frame->offset_y / to_frame->scale_y) * density_y - 0.5F } },
    { { to_frame->scale_x / range, to_frame->scale_y / range } },
    { { flow->width, flow->height } },
  };
}

static void
draw_arrows (ClvOverlay *overlay, Canvas canvas, const ClvFrame *frame,
    const ClvPlane *flow, Field field)
{
  float spacing = ARROW_SPACING * canvas.unit;
  int columns = MAX (1, (int) (frame->width / spacing));
  int rows = MAX (1, (int) (frame->height / spacing));
  ClvScaling grid = { spacing, spacing,
    (frame->width - 1 - (columns - 1) * spacing) / 2,
    (frame->height - 1 - (rows - 1) * spacing) / 2 };

  clv_launch (overlay->draw_arrows, 3 * columns, rows,
      CLV_OUT (&overlay->layer), CLV_VALUE (canvas), CLV_IN (flow),
      CLV_VALUE (field), CLV_INT (columns), CLV_VALUE (grid));
}

static void
draw_lines (ClvOverlay *overlay, Canvas canvas, const ClvOverlayInput *input)
{
  for (int first = 0; first < input->n_lines; first += LINES_PER_LAUNCH) {
    ClvOverlayLine lines[LINES_PER_LAUNCH] = { 0 };
    int count = MIN (input->n_lines - first, LINES_PER_LAUNCH);

    memcpy (lines, input->lines + first, count * sizeof *lines);
    clv_launch (overlay->draw_lines, count, 1, CLV_OUT (&overlay->layer),
        CLV_VALUE (canvas), CLV_VALUE (lines), CLV_INT (count));
  }
}

static void
draw_marks (ClvOverlay *overlay, const ClvOverlayParams *params,
    const ClvOverlayInput *input, const ClvFrame *frame)
{
  const ClvComponent *chroma = &frame->format->components[1];
  ClvPlane *layer = &overlay->layer;
  float unit = fmaxf (natural_unit (frame), MIN_UNIT) * params->mark_size;
  /* Exactly the pixels that compose reads and wipes. */
  Canvas canvas = {
    { { clv_round_up (frame->width, 1 << chroma->shift_x),
        clv_round_up (frame->height, 1 << chroma->shift_y) } },
    CLAMP (unit, MIN_UNIT, MAX_UNIT),
  };

  if (clv_plane_ensure (overlay->queue, layer, clv_round_up (frame->width, 2),
          clv_round_up (frame->height, 2), sizeof (cl_uint))) {
    ClvArray whole = { layer->mem, (gsize) layer->stride * layer->height };
    int words = (int) (whole.size / sizeof (cl_uint));

    clv_launch (overlay->clear, words, 1, CLV_ARRAY (&whole), CLV_INT (words));
  }

  /* It comes first, as it overwrites the layer. */
  if (input->mask) {
    cl_int2 size = { { input->mask->width, input->mask->height } };

    clv_launch (overlay->draw_mask, size.s[0] + 1, size.s[1] + 1,
        CLV_OUT (layer), CLV_VALUE (canvas), CLV_IN (input->mask),
        CLV_VALUE (size), CLV_VALUE (input->mask_transform));
  }

  if (input->flow && params->flow == CLV_OVERLAY_FLOW_ARROWS)
    draw_arrows (overlay, canvas, frame, input->flow,
        place_field (params, input, frame));

  draw_lines (overlay, canvas, input);

  if (input->keypoints) {
    int room = clv_list_room (input->keypoints->size, sizeof (ClvKeypoint));

    clv_launch (overlay->draw_keypoints, room, 1, CLV_OUT (layer),
        CLV_VALUE (canvas), CLV_ARRAY (input->keypoints), CLV_INT (room),
        CLV_VALUE (input->keypoints_transform));
  }

  if (input->tracks) {
    int room = clv_list_room (input->tracks->size, sizeof (ClvTrack));
    int length = params->trail_length + 1;

    clv_trails_extend (&overlay->trails, overlay->queue, overlay->clear,
        overlay->extend_trails, input->tracks, length);
    clv_launch (overlay->draw_tracks, room, length, CLV_OUT (layer),
        CLV_VALUE (canvas), CLV_ARRAY (input->tracks), CLV_INT (room),
        CLV_VALUE (input->tracks_transform),
        CLV_ARRAY (&overlay->trails.current.records), CLV_INT (length),
        CLV_ARRAY (input->background ? input->background : &(ClvArray){ 0 }),
        CLV_INT (input->background_offset / sizeof (cl_uint2)),
        CLV_INT (input->background ? input->n_background : -1));
  }
}

/* Rows that take red, green and blue, from 0 to 1, and a 1 to the levels of the
 * components. */
static void
fill_matrix (
    cl_float4 rows[3], const ClvOverlayParams *params, const ClvFormat *format)
{
  ClvColorMatrix matrix = clv_color_matrix_from_rgb (format, &params->matrix);

  for (int c = 0; c < 3; c++) {
    for (int i = 0; i < 4; i++)
      rows[c].s[i] = (float) (matrix.rows[c][i] * (i < 3 ? 255 : 1));
  }
}

static Layout
describe (const ClvOverlayParams *params, const ClvFrame *frame)
{
  const ClvFormat *format = frame->format;
  const ClvComponent *components = format->components;
  Layout layout = {
    .size = { { frame->width, frame->height } },
    .shift = { { components[1].shift_x, components[1].shift_y } },
    .components = MIN (format->n_components, 3),
    .alpha_offset = format->n_components == 4 ? components[3].offset : -1,
  };

  fill_matrix (layout.matrix, params, format);
  for (int c = 0; c < layout.components; c++) {
    const ClvPlane *plane = &frame->planes[components[c].plane];

    layout.step.s[c] = components[c].step;
    layout.offset.s[c] = components[c].offset;
    if (c == 0 || components[c].plane != components[c - 1].plane)
      layout.row_size.s[c] = plane->width * plane->pixel_size;
  }
  return layout;
}

static const ClvPlane *
plane_of (const ClvFrame *frame, int component)
{
  return &frame->planes[frame->format->components[component].plane];
}

/* Gives the flow to tint by, and its place in @field, or a plane without
 * memory.
 */
static ClvPlane
choose_tint (ClvOverlay *overlay, const ClvOverlayParams *params,
    const ClvOverlayInput *input, const ClvFrame *frame, Field *field)
{
  if (!input->flow || params->flow == CLV_OVERLAY_FLOW_ARROWS ||
      params->flow == CLV_OVERLAY_FLOW_NONE)
    return (ClvPlane){ 0 };

  *field = place_field (params, input, frame);
  if (params->flow == CLV_OVERLAY_FLOW_COLOR)
    return *input->flow;

  ClvPlane confidence = clv_flow_confidence_plane (input->flow);

  clv_plane_ensure (overlay->queue, &overlay->doubt, confidence.width,
      confidence.height, CLV_FLOW_PIXEL_SIZE);
  clv_launch (overlay->show_doubt, confidence.width, confidence.height,
      CLV_IN (&confidence), CLV_OUT (&overlay->doubt),
      CLV_INT (confidence.width));
  field->gain = (cl_float2){ { 1, 1 } };
  return overlay->doubt;
}

void
clv_overlay_run (ClvOverlay *overlay, const ClvOverlayParams *params,
    const ClvOverlayInput *input, const ClvFrame *in, const ClvFrame *out)
{
  g_return_if_fail (in->format->common);

  gboolean has_marks = input->mask || input->keypoints || input->tracks ||
      input->n_lines > 0 ||
      (input->flow && params->flow == CLV_OVERLAY_FLOW_ARROWS);
  Field field = { 0 };
  Layout layout = describe (params, in);
  int columns = clv_subsampled (in->width, layout.shift.s[0]);
  int rows = clv_subsampled (in->height, layout.shift.s[1]);

  if (overlay->queue->variant == CLV_VARIANT_CPU) {
    columns = 1;
    rows = clv_div_up (in->height, 2);
  }
  if (!overlay->marks_program)
    build (overlay);
  if (has_marks)
    draw_marks (overlay, params, input, in);

  ClvPlane tint = choose_tint (overlay, params, input, in, &field);

  clv_launch (overlay->compose, columns, rows, CLV_IN (plane_of (in, 0)),
      CLV_IN (plane_of (in, 1)), CLV_IN (plane_of (in, 2)),
      CLV_OUT (plane_of (out, 0)), CLV_OUT (plane_of (out, 1)),
      CLV_OUT (plane_of (out, 2)), CLV_VALUE (layout), CLV_IN (&overlay->layer),
      CLV_INT (has_marks), CLV_IN (&tint), CLV_VALUE (field),
      CLV_FLOAT (params->flow_opacity));
}
