/* SPDX-License-Identifier: MIT */
/* A list whose length only the device knows: a header, then records. C and
 * OpenCL C both compile this file, and those that declare records. */
#pragma once

#ifdef __OPENCL_VERSION__
typedef uint guint32;
/* The low word first. Not every device has 64-bit integers. */
typedef uint2 guint64;
/* Two floats: a vector to kernels, and a pair of fields to the host. */
#define CLV_POINT(vector, x, y) float2 vector
#else
#include <glib.h>
#define CLV_POINT(vector, x, y) float x, y
#endif

typedef struct
{
  guint32 count;
  /* How many records there would be without a cap, if the writer has one. */
  guint32 total;
  guint32 reserved[2];
} ClvListHeader;

#ifndef __OPENCL_VERSION__
static inline gsize
clv_list_size (gsize capacity, gsize record_size)
{
  return sizeof (ClvListHeader) + capacity * record_size;
}

/* How many records a list of @size bytes has room for. */
static inline int
clv_list_room (gsize size, gsize record_size)
{
  return (int) ((size - sizeof (ClvListHeader)) / record_size);
}
#endif
