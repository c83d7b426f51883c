/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/runtime/plane.h"

#define CLV_MAX_PLANES 3
#define CLV_MAX_SIDE 16384

typedef enum
{
  CLV_MODEL_GRAY,
  CLV_MODEL_YUV,
  CLV_MODEL_RGB,
} ClvColorModel;

/* Sample (x, y) of a component is at y * stride + x * @step + @offset bytes in
 * its plane. It has one sample per 1 << @shift_x by 1 << @shift_y pixels. */
typedef struct
{
  int plane, offset, step, shift_x, shift_y;
} ClvComponent;

typedef struct
{
  /* As GStreamer spells it. */
  const char *name;
  /* Whether every algorithm takes it. Those have 8 bits, and are grey, packed
   * RGB, or YUV with chroma of at least half the width and height. The rest are
   * for cl/resize and cl/luma alone. */
  gboolean common;
  ClvColorModel model;
  /* A sample of @sample_size bytes holds a level of @depth bits, above
   * @padding_bits that are zero. */
  int sample_size, depth, padding_bits;
  int n_planes;
  /* Y, U, V or R, G, B, then the alpha or padding byte if there is one. */
  int n_components;
  ClvComponent components[4];
  /* Whether the fourth component is alpha, rather than padding. */
  gboolean has_alpha;
  gboolean big_endian;
} ClvFormat;

/* How levels relate to colours: the shares of red and blue in luma, and whether
 * black to white spans all levels or, at 8 bits, 16 to 235. RGB has a range
 * too, though it is nearly always full. */
typedef struct
{
  double kr, kb;
  gboolean full_range;
} ClvYuvMatrix;

/* The shares that hold where a frame names none. */
#define CLV_BT601_KR 0.299
#define CLV_BT601_KB 0.114

/* A picture in device memory. In packed 4:2:2 a pixel of the plane is a
 * 4-byte pair of the picture's. */
typedef struct
{
  const ClvFormat *format;
  int width, height;
  ClvPlane planes[CLV_MAX_PLANES];
} ClvFrame;

/* Ends with an entry without a name. The formats of release 1.0 come first. */
extern const ClvFormat clv_formats[];
#define CLV_N_FIRST_FORMATS 22

/* NULL if unknown. */
const ClvFormat *clv_format_find (const char *name);

/* A frame whose planes have their sizes, but no memory, offset or stride. */
ClvFrame clv_frame_layout (const ClvFormat *format, int width, int height);

/* The even (0) or odd (1) rows of every plane. A plane of one row has no odd
 * ones, and comes back with a height of 0. */
ClvFrame clv_frame_field (const ClvFrame *frame, int parity);

/* Where offsets and strides are multiples of this, they do not change a result.
 * Pixels of four bytes work elsewhere too, but may round differently. */
static inline int
clv_format_alignment (const ClvFormat *format)
{
  return format->n_components == 4 ? 4 : format->sample_size;
}

/* The number of samples along a side of @size pixels. */
static inline int
clv_subsampled (int size, int shift)
{
  return clv_div_up (size, 1 << shift);
}
