/* SPDX-License-Identifier: MIT */
#include "format.h"

/* Samples: their bytes, depth and padding bits. Subsampling: the two shifts. */
#define BITS_8 1, 8, 0
#define LOW_BITS(depth) 2, depth, 0
#define HIGH_BITS(depth) 2, depth, 16 - (depth)
#define S444 0, 0
#define S422 1, 0
#define S420 1, 1
#define S411 2, 0

/* clang-format off */
#define SIZE_OF(size, ...) (size)
#define GRAY(samples) \
  CLV_MODEL_GRAY, samples, 1, 1, { { 0, 0, SIZE_OF (samples) } }
/* The numbers are the planes of the components. */
#define PLANAR(model, samples, subsampling, first, second, third) \
  CLV_MODEL_##model, samples, 3, 3, \
    { { first, 0, SIZE_OF (samples) }, \
      { second, 0, SIZE_OF (samples), subsampling }, \
      { third, 0, SIZE_OF (samples), subsampling } }
/* In the rest they are the components' offsets in a pixel, in bytes. */
#define SEMI_PLANAR(samples, subsampling, u, v) \
  CLV_MODEL_YUV, samples, 2, 3, \
    { { 0, 0, SIZE_OF (samples) }, \
      { 1, u, 2 * SIZE_OF (samples), subsampling }, \
      { 1, v, 2 * SIZE_OF (samples), subsampling } }
#define PACKED_422(y, u, v) \
  CLV_MODEL_YUV, BITS_8, 1, 3, { { 0, y, 2 }, { 0, u, 4, S422 }, { 0, v, 4, S422 } }
#define PACKED(model, size, first, second, third, fourth) \
  CLV_MODEL_##model, BITS_8, 1, size, \
    { { 0, first, size }, { 0, second, size }, { 0, third, size }, { 0, fourth, size } }
/* clang-format on */

const ClvFormat clv_formats[] = {
  { "GRAY8", TRUE, GRAY (BITS_8) },
  { "GRAY16_LE", FALSE, GRAY (LOW_BITS (16)) },
  { "NV12", TRUE, SEMI_PLANAR (BITS_8, S420, 0, 1) },
  { "NV21", TRUE, SEMI_PLANAR (BITS_8, S420, 1, 0) },
  { "NV16", TRUE, SEMI_PLANAR (BITS_8, S422, 0, 1) },
  { "P010_10LE", FALSE, SEMI_PLANAR (HIGH_BITS (10), S420, 0, 2) },
  { "I420", TRUE, PLANAR (YUV, BITS_8, S420, 0, 1, 2) },
  { "YV12", TRUE, PLANAR (YUV, BITS_8, S420, 0, 2, 1) },
  { "Y42B", TRUE, PLANAR (YUV, BITS_8, S422, 0, 1, 2) },
  { "Y444", TRUE, PLANAR (YUV, BITS_8, S444, 0, 1, 2) },
  { "YUY2", TRUE, PACKED_422 (0, 1, 3) },
  { "UYVY", TRUE, PACKED_422 (1, 0, 2) },
  { "RGB", TRUE, PACKED (RGB, 3, 0, 1, 2, 0) },
  { "BGR", TRUE, PACKED (RGB, 3, 2, 1, 0, 0) },
  { "RGBA", TRUE, PACKED (RGB, 4, 0, 1, 2, 3), .has_alpha = TRUE },
  { "BGRA", TRUE, PACKED (RGB, 4, 2, 1, 0, 3), .has_alpha = TRUE },
  { "ARGB", TRUE, PACKED (RGB, 4, 1, 2, 3, 0), .has_alpha = TRUE },
  { "ABGR", TRUE, PACKED (RGB, 4, 3, 2, 1, 0), .has_alpha = TRUE },
  { "RGBx", TRUE, PACKED (RGB, 4, 0, 1, 2, 3) },
  { "BGRx", TRUE, PACKED (RGB, 4, 2, 1, 0, 3) },
  { "xRGB", TRUE, PACKED (RGB, 4, 1, 2, 3, 0) },
  { "xBGR", TRUE, PACKED (RGB, 4, 3, 2, 1, 0) },
  /* Those from here on came after release 1.0. */
  { "NV61", TRUE, SEMI_PLANAR (BITS_8, S422, 1, 0) },
  { "NV24", TRUE, SEMI_PLANAR (BITS_8, S444, 0, 1) },
  { "YVYU", TRUE, PACKED_422 (0, 3, 1) },
  { "VYUY", TRUE, PACKED_422 (1, 2, 0) },
  { "Y41B", FALSE, PLANAR (YUV, BITS_8, S411, 0, 1, 2) },
  { "v308", FALSE, PACKED (YUV, 3, 0, 1, 2, 0) },
  { "IYU2", FALSE, PACKED (YUV, 3, 1, 0, 2, 0) },
  { "AYUV", FALSE, PACKED (YUV, 4, 1, 2, 3, 0), .has_alpha = TRUE },
  { "VUYA", FALSE, PACKED (YUV, 4, 2, 1, 0, 3), .has_alpha = TRUE },
  { "RGBP", FALSE, PLANAR (RGB, BITS_8, S444, 0, 1, 2) },
  { "BGRP", FALSE, PLANAR (RGB, BITS_8, S444, 2, 1, 0) },
  { "GBR", FALSE, PLANAR (RGB, BITS_8, S444, 2, 0, 1) },
  { "GBR_10LE", FALSE, PLANAR (RGB, LOW_BITS (10), S444, 2, 0, 1) },
  { "GBR_12LE", FALSE, PLANAR (RGB, LOW_BITS (12), S444, 2, 0, 1) },
  { "I420_10LE", FALSE, PLANAR (YUV, LOW_BITS (10), S420, 0, 1, 2) },
  { "I422_10LE", FALSE, PLANAR (YUV, LOW_BITS (10), S422, 0, 1, 2) },
  { "Y444_10LE", FALSE, PLANAR (YUV, LOW_BITS (10), S444, 0, 1, 2) },
  { "I420_12LE", FALSE, PLANAR (YUV, LOW_BITS (12), S420, 0, 1, 2) },
  { "I422_12LE", FALSE, PLANAR (YUV, LOW_BITS (12), S422, 0, 1, 2) },
  { "Y444_12LE", FALSE, PLANAR (YUV, LOW_BITS (12), S444, 0, 1, 2) },
  { "Y444_16LE", FALSE, PLANAR (YUV, LOW_BITS (16), S444, 0, 1, 2) },
  { "P012_LE", FALSE, SEMI_PLANAR (HIGH_BITS (12), S420, 0, 2) },
  { "P016_LE", FALSE, SEMI_PLANAR (HIGH_BITS (16), S420, 0, 2) },
  { "GRAY10_LE16", FALSE, GRAY (LOW_BITS (10)) },
  { "GRAY16_BE", FALSE, GRAY (LOW_BITS (16)), .big_endian = TRUE },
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
