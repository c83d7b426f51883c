/* SPDX-License-Identifier: MIT */
/* The tables that all the kernels of this folder follow. For each axis they say
 * which inputs make each output sample, and with what weights. So one program
 * serves every method, size and order of components. */
#include "cl/resize/arguments.h"

#define BLOCK CLV_RESIZE_BLOCK

typedef ClvResizeLayer Layer;

/* An entry is the index of its first tap, then a weight for each tap. Its words
 * are BLOCK apart, so that those of neighbouring entries load as a vector. */
typedef __global const int *Entry;

/* Where the entry of output @index starts in its table. */
INLINE uint
entry_index (int taps, uint index)
{
  return index + index / BLOCK * BLOCK * taps;
}

INLINE Entry
table_entry (Entry table, int taps, uint index)
{
  return table + entry_index (taps, index);
}

#define WEIGHTS(type, entry, tap) \
  (*(__global const type *) ((entry) + BLOCK * (1 + (tap))))

/* Byte @x of a row that repeats a @pixel of @period bytes. */
INLINE uint
border_sample (uint pixel, int period, uint x)
{
  uint index = period == 3 ? x % 3 : x & (period - 1);

  return pixel >> 8 * index & 255;
}

/* Swaps the two bytes in each half of a uint, or of each uint in a vector. */
#define SWAP_BYTES(words) \
  (((words) &0x00ff00ff) << 8 | ((words) >> 8 & 0x00ff00ff))
