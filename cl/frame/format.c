/* SPDX-License-Identifier: MIT */
#include "format.h"

/* clang-format off */
#define PLANAR(name, u, v, shift_x, shift_y) \
  { name, CLV_MODEL_YUV, 1, 8, 3, 3, \
    { { 0, 0, 1 }, { u, 0, 1, shift_x, shift_y }, { v, 0, 1, shift_x, shift_y } } }
#define SEMI_PLANAR(name, size, depth, u, v, shift_y) \
  { name, CLV_MODEL_YUV, size, depth, 2, 3, \
    { { 0, 0, size }, { 1, u, 2 * (size), 1, shift_y }, { 1, v, 2 * (size), 1, shift_y } } }
#define PACKED_422(name, y, u, v) \
  { name, CLV_MODEL_YUV, 1, 8, 1, 3, { { 0, y, 2 }, { 0, u, 4, 1 }, { 0, v, 4, 1 } } }
#define PACKED_RGB(name, size, r, g, b, a) \
  { name, CLV_MODEL_RGB, 1, 8, 1, size, \
    { { 0, r, size }, { 0, g, size }, { 0, b, size }, { 0, a, size } } }
/* clang-format on */

const ClvFormat clv_formats[] = {
  { "GRAY8", CLV_MODEL_GRAY, 1, 8, 1, 1, { { 0, 0, 1 } } },
  { "GRAY16_LE", CLV_MODEL_GRAY, 2, 16, 1, 1, { { 0, 0, 2 } } },
  SEMI_PLANAR ("NV12", 1, 8, 0, 1, 1),
  SEMI_PLANAR ("NV21", 1, 8, 1, 0, 1),
  SEMI_PLANAR ("NV16", 1, 8, 0, 1, 0),
  SEMI_PLANAR ("P010_10LE", 2, 10, 0, 2, 1),
  PLANAR ("I420", 1, 2, 1, 1),
  PLANAR ("YV12", 2, 1, 1, 1),
  PLANAR ("Y42B", 1, 2, 1, 0),
  PLANAR ("Y444", 1, 2, 0, 0),
  PACKED_422 ("YUY2", 0, 1, 3),
  PACKED_422 ("UYVY", 1, 0, 2),
  PACKED_RGB ("RGB", 3, 0, 1, 2, 0),
  PACKED_RGB ("BGR", 3, 2, 1, 0, 0),
  PACKED_RGB ("RGBA", 4, 0, 1, 2, 3),
  PACKED_RGB ("BGRA", 4, 2, 1, 0, 3),
  PACKED_RGB ("ARGB", 4, 1, 2, 3, 0),
  PACKED_RGB ("ABGR", 4, 3, 2, 1, 0),
  PACKED_RGB ("RGBx", 4, 0, 1, 2, 3),
  PACKED_RGB ("BGRx", 4, 2, 1, 0, 3),
  PACKED_RGB ("xRGB", 4, 1, 2, 3, 0),
  PACKED_RGB ("xBGR", 4, 3, 2, 1, 0),
  { NULL },
};

const ClvFormat *
clv_format_find (const char *name)
{
  for (const ClvFormat *format = clv_formats; format->name; format++) {
    if (g_strcmp0 (format->name, name) == 0)
      return format;
  }
  return NULL;
}

ClvFrame
clv_frame_layout (const ClvFormat *format, int width, int height)
{
  ClvFrame frame = { format, width, height };

  /* Where components share a plane, the last has the widest step. */
  for (int c = 0; c < format->n_components; c++) {
    const ClvComponent *component = &format->components[c];

    frame.planes[component->plane] = (ClvPlane){
      .width = clv_subsampled (width, component->shift_x),
      .height = clv_subsampled (height, component->shift_y),
      .pixel_size = component->step,
    };
  }
  return frame;
}

ClvFrame
clv_frame_field (const ClvFrame *frame, int parity)
{
  ClvFrame field = *frame;

  field.height = (frame->height + 1 - parity) / 2;
  for (int p = 0; p < frame->format->n_planes; p++) {
    ClvPlane *plane = &field.planes[p];

    plane->offset += parity * plane->stride;
    plane->stride *= 2;
    plane->height = (plane->height + 1 - parity) / 2;
  }
  return field;
}
