/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/frame/format.h"

/* A frame on the host, with a twin of the same layout on the device once it has
 * been uploaded. */
typedef struct
{
  /* Its planes have no memory before picture_upload(). */
  ClvFrame frame;
  guint8 *data;
  gsize size;

  /*< private >*/
  cl_mem mem;
} Picture;

/* Black, with planes packed as GStreamer would: rows padded to 4 bytes. */
Picture *picture_new (const char *format, int width, int height);
/* Noise in pixels and padding alike, with random offsets and strides that are
 * aligned about half the time. The last pixel is the last byte, and on a CPU
 * device the page after it is a few bytes away and traps. */
Picture *picture_new_random (const char *format, int width, int height);
void picture_free (Picture *picture);

guint8 *picture_row (const Picture *picture, int plane, int y);
/* How many samples a component has across, and down. */
int picture_columns (const Picture *picture, int component);
int picture_rows (const Picture *picture, int component);
/* Sample (x, y) of a component, at the component's own resolution. */
int picture_get (const Picture *picture, int component, int x, int y);
void picture_set (Picture *picture, int component, int x, int y, int value);
/* Copies the pixels of a picture of the same format and size. */
void picture_copy_pixels (Picture *to, const Picture *from);
/* Sets every byte of the even rows, in all planes, to 255. */
void picture_draw_stripes (Picture *picture);

/* Copies all of @picture to the device and returns its frame. Blocks. */
const ClvFrame *picture_upload (Picture *picture, ClvQueue *queue);
/* Copies it back, asserting that no byte between the pixels has changed. */
void picture_download (Picture *picture, ClvQueue *queue);

/* The largest difference between samples of two pictures of one shape. */
int picture_max_difference (const Picture *a, const Picture *b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Picture, picture_free)
