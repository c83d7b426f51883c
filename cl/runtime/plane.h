/* SPDX-License-Identifier: MIT */
#pragma once

#include "queue.h"

/* A rectangle of pixels in device memory, within 2 GiB of the buffer's start.
 * The buffer starts on a 16-byte boundary at least; @offset and @stride of
 * somebody else's plane are multiples of the sample size and nothing more.
 *
 * A kernel may read such a plane from its first pixel to its last, row padding
 * included, but may write only pixels. */
typedef struct
{
  cl_mem mem;
  int offset, stride; /* bytes */
  int width, height;
  int pixel_size; /* bytes */
} ClvPlane;

/* A whole buffer, as a table or a list. */
typedef struct
{
  cl_mem mem;
  gsize size;
} ClvArray;

/* Rows of private planes start on a multiple of this many bytes, and kernels
 * may write their padding. */
#define CLV_ROW_ALIGNMENT 64

/* Makes @plane, which is zeroed or came from this function, a private plane of
 * the given shape. Returns TRUE if it allocated, leaving undefined contents. */
gboolean clv_plane_ensure (
    ClvQueue *queue, ClvPlane *plane, int width, int height, int pixel_size);
void clv_plane_clear (ClvQueue *queue, ClvPlane *plane);
/* What clv_plane_ensure() allocates, in bytes. */
guint64 clv_plane_size (int width, int height, int pixel_size);

/* The same for arrays. */
gboolean clv_array_ensure (ClvQueue *queue, ClvArray *array, gsize size);
void clv_array_clear (ClvQueue *queue, ClvArray *array);
/* Replaces @array with a new one that holds a copy of @data. Launches already
 * enqueued keep the old one. Allocates, so it is not for every frame. */
void clv_array_upload (
    ClvQueue *queue, ClvArray *array, gconstpointer data, gsize size);

/* Waits for the queue, and copies the first @size bytes of @array to @data.
 * Returns whether the queue is sound. */
gboolean clv_array_read (
    ClvQueue *queue, const ClvArray *array, gpointer data, gsize size);

/* Waits for the queue, and copies @size bytes of @data to the start of @array.
 */
void clv_array_write (
    ClvQueue *queue, const ClvArray *array, gconstpointer data, gsize size);

static inline int
clv_div_up (int value, int divisor)
{
  return (value + divisor - 1) / divisor;
}

static inline int
clv_round_up (int value, int multiple)
{
  return clv_div_up (value, multiple) * multiple;
}
