/* SPDX-License-Identifier: MIT */
/* What the host tells the kernels of this folder, for both to compile. */
#pragma once

#ifdef __OPENCL_VERSION__
#define cl_int2 int2
#define cl_uint uint
#define cl_float4 float4
#else
#include "cl/runtime/plane.h"
#endif

/* Table entries are stored in blocks of this many. */
#define CLV_RESIZE_BLOCK 32
/* The buffers of the CPU's kernels, in samples: for a row of the input, and for
 * each resampled component that waits to be converted. */
#define CLV_RESIZE_SPAN 4096
#define CLV_CONVERT_CHUNK 1024

/* The flags of the launches of a filter that takes two passes. */
enum
{
  CLV_RESIZE_FROM_FLOATS = 1,
  CLV_RESIZE_TO_FLOATS = 2,
};

/* How a rectangle of samples is resampled: a whole plane or, in a conversion,
 * one component. Horizontal measures count samples. */
typedef struct
{
  /* Where the table of each axis starts, and the weights in an entry. */
  int columns, rows, x_taps, y_taps;
  /* The picture, within the border; @right and @bottom are outside it. */
  int left, right, top, bottom;
  int width, height;
  /* From tap to tap in the input, for even and for odd output samples. */
  cl_int2 steps;
  /* The last sample of an input row. Only taps of weight 0 point beyond it. */
  int last;
  /* Samples in a pixel. */
  int period;
  /* n if every pixel is the plain mean of its own n along the axis, else 0. */
  int box_x, box_y;
} ClvResizeLayer;

/* A component of the input. Its sample x has @size bytes, which start
 * @offset + x @step bytes into a row. Samples of 4 bytes are floats. */
typedef struct
{
  int offset, step, size, big_endian;
} ClvConvertSource;

/* A part of the output. Its @size bytes for pixel x go @offset + x @step bytes
 * into a row, and come from bit @position and up of the pixel's word. */
typedef struct
{
  int offset, step, size, position;
} ClvConvertTarget;

/* A grid is up to four components of the output that have the same subsampling
 * and together fit a word of 32 bits: R, G, B and A, or Y alone, or U and V.
 * They are its channels. For each pixel of the grid a kernel resamples the
 * sources, mixes them into a level for each channel, packs those into a word,
 * and stores that word's parts in the targets. */
typedef struct
{
  /* The levels are @constants plus the sum of each source times its shares,
   * truncated and limited to @max_level. */
  cl_float4 constants, shares[4];
  float max_level;
  int n_sources, n_channels, n_targets;
  /* Of the channels in the word, in bits. */
  int positions[4];
  /* The bits that every word of the picture has, as an opaque alpha does. */
  cl_uint opaque;
  /* The word of the border. */
  cl_uint border;
  /* Whether the halves of a word have their two bytes swapped when stored. */
  int big_endian;
  int reserved;
  ClvConvertSource sources[4];
  ClvConvertTarget targets[3];
} ClvConvertGrid;
