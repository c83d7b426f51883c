/* SPDX-License-Identifier: MIT */
/* From the score map to the sorted, capped list, by a stable counting sort.
 * This file counts the corners; the fast-place files then write them.
 *
 * A band is BAND_WORDS consecutive words of the map. A corner's place in the
 * list follows from how many corners have a higher score, how many have the
 * same score in earlier bands, and how many have it earlier in its own band.
 *
 * With a grid, each cell's strongest corners are reserved a place, and the
 * others compete for what is left of the cap. The two classes are counted
 * apart. Without a grid, the bitmap @reserved is NULL and all corners compete.
 *
 * A work-group's size is any power of two up to MAX_GROUP. A CPU takes a band
 * with a group of one, which makes the kernel a plain serial loop. */
#include "cl/fast/keypoint.h"
#include "cl/runtime/group.cl"

#define N_BINS 256
#define BAND_PIXELS (BAND_WORDS * WORD_BITS)
/* A prefix sum over a group first adds up runs of this many work-items. */
#define SCAN_RUN 16

enum
{
  COMPETING,
  RESERVED,
};

/* The histogram of one class in one band. Band n_bands has the totals. */
INLINE __global uint *
histogram_of (__global uint *counts, Layout layout, int kind, int band)
{
  return counts + (kind * (layout.n_bands + 1) + band) * N_BINS;
}

/* Bins go from the strongest down. */
INLINE int
bin_of (uint score)
{
  return N_BINS - 1 - score;
}

INLINE void
count_one (GROUP_MEMORY uint *counter)
{
#ifdef VARIANT_CPU
  if (get_local_size (0) == 1) {
    ++*counter;
    return;
  }
#endif
  atomic_inc (counter);
}

/* The work-item's part of [0, @n), from x to before y, in the items' order. */
INLINE int2
own_range (int n)
{
  int n_items = get_local_size (0);
  int length = (n + n_items - 1) >> lowest_bit (n_items);
  int begin = get_local_id (0) * length;

  return (int2) (MIN (begin, n), MIN (begin + length, n));
}

typedef struct
{
  uint4 items[MAX_GROUP];
  uint4 runs[MAX_GROUP / SCAN_RUN];
} ScanSpace;

/* The sum of @value over the group's earlier work-items, and over all of them
 * in @total. A barrier must come before @space is used again. */
INLINE uint4
group_scan (GROUP_MEMORY ScanSpace *space, uint4 value, uint4 *total)
{
  int item = get_local_id (0), n_items = get_local_size (0);
  int n_runs = (n_items + SCAN_RUN - 1) / SCAN_RUN;

  space->items[item] = value;
  barrier (GROUP_FENCE);

  if (item < n_runs) {
    GROUP_MEMORY uint4 *run = space->items + item * SCAN_RUN;
    uint4 sum = 0;

    for (int i = 0; i < MIN (SCAN_RUN, n_items); i++) {
      uint4 next = run[i];

      run[i] = sum;
      sum += next;
    }
    space->runs[item] = sum;
  }
  barrier (GROUP_FENCE);

  uint4 before = space->items[item], sum = 0;

  for (int i = 0; i < n_runs; i++) {
    if (i == item / SCAN_RUN)
      before += sum;
    sum += space->runs[i];
  }
  *total = sum;
  return before;
}

/* Each group takes a band. It marks the corners that survive suppression and
 * the bitmap @allowed, which may be NULL, and counts them all as competing. */
__kernel void
fast_collect (__global const uchar *scores, __global const uint *allowed,
    __global uint *corners, __global uint *reserved, __global uint *counts,
    Layout layout, int suppress)
{
  int item = get_local_id (0), n_items = get_local_size (0);
  int band = get_group_id (0), margin = RADIUS * layout.row_words;
  __global uint *competing = histogram_of (counts, layout, COMPETING, band);
#ifdef VARIANT_MALI
  __global uint *histogram = competing;
#else
  __local uint histogram[N_BINS];
#endif

  for (int bin = item; bin < N_BINS; bin += n_items)
    histogram[bin] = 0;
  barrier (GROUP_FENCE);

  for (int i = item; i < BAND_WORDS; i += n_items) {
    int word = band * BAND_WORDS + i;
    __global const uchar *p = scores + word * WORD_BITS;
    uint bits = 0;

    if (word >= margin && word < layout.n_words - margin)
      bits = find_corners (p, layout.row_words * WORD_BITS, suppress);
    if (allowed && bits)
      bits &= allowed[word];
    corners[word] = bits;
    for (; bits; bits &= bits - 1)
      count_one (&histogram[bin_of (p[lowest_bit (bits)])]);
  }

#ifndef VARIANT_MALI
  barrier (GROUP_FENCE);
  for (int bin = item; bin < N_BINS; bin += n_items)
    competing[bin] = histogram[bin];
#endif
  for (int bin = item; reserved && bin < N_BINS; bin += n_items)
    histogram_of (counts, layout, RESERVED, band)[bin] = 0;
  for (int i = item; reserved && i < BAND_WORDS; i += n_items)
    reserved[band * BAND_WORDS + i] = 0;
}

/* Goes through a work-item's part of a cell in raster order. */
typedef struct
{
  int left, right, row_words;
  /* The next word's row, its column and how many there are to go. */
  int y, column, n_left;
  /* The current word, and its corners not yet visited. */
  int word;
  uint bits;
} Walk;

/* Cells are numbered row by row in a grid of @grid.x by @grid.y. */
INLINE Walk
walk_cell (Layout layout, int2 grid, int number)
{
  int2 size = (int2) (layout.width, layout.height);
  int2 cell = (int2) (number % grid.x, number / grid.x);
  int2 begin = (cell * size + grid - 1) / grid;
  int2 end = ((cell + 1) * size + grid - 1) / grid;
  int first = begin.x / WORD_BITS;
  int columns = (end.x - 1) / WORD_BITS - first + 1;
  int2 range = own_range (end.x > begin.x ? columns * (end.y - begin.y) : 0);
  int row = range.x / MAX (columns, 1);
  Walk walk = { begin.x, end.x, layout.row_words, begin.y + row,
    first + range.x - row * columns, range.y - range.x, 0, 0 };

  return walk;
}

/* The next corner's index in the score map, or -1 at the end. */
INLINE int
walk_next (Walk *walk, __global const uint *corners)
{
  for (; !walk->bits; walk->n_left--) {
    if (walk->n_left == 0)
      return -1;

    int x = walk->column * WORD_BITS;

    walk->word = walk->y * walk->row_words + walk->column++;
    walk->bits = corners[walk->word] & ~0u << MAX (walk->left - x, 0) &
        ~0u >> MAX (x + WORD_BITS - walk->right, 0);
    if (x + WORD_BITS >= walk->right) {
      walk->y++;
      walk->column = walk->left / WORD_BITS;
    }
  }

  int bit = lowest_bit (walk->bits);

  walk->bits &= walk->bits - 1;
  return walk->word * WORD_BITS + bit;
}

/* Visits the corners of a new @walk. The first test changes no result: PoCL 6's
 * compiler aborts if such a loop starts right after a barrier. */
#define FOR_EACH_PIXEL(pixel, walk, corners) \
  if (walk.n_left > 0) \
    while ((pixel = walk_next (&walk, corners)) >= 0)

/* What the work-items of a cell share. */
typedef struct
{
  uint histogram[N_BINS];
  ScanSpace scan;
  /* The bin in which the cell's share runs out, and how many corners of that
   * bin are still within the share. */
  int last_bin, last_places;
} CellSpace;

/* Finds the last bin and its places. It leaves them if all corners fit. */
INLINE void
find_last_bin (GROUP_MEMORY CellSpace *space, uint share)
{
  GROUP_MEMORY const uint *histogram = space->histogram;
  int2 bins = own_range (N_BINS);
  uint4 own = 0, total;

  for (int bin = bins.x; bin < bins.y; bin++)
    own.x += histogram[bin];

  uint stronger = group_scan (&space->scan, own, &total).x;

  for (int bin = bins.x; bin < bins.y; bin++) {
    if (stronger <= share && stronger + histogram[bin] > share) {
      space->last_bin = bin;
      space->last_places = share - stronger;
    }
    stronger += histogram[bin];
  }
}

/* Each group takes a cell, counting from @first_cell, and moves its @share
 * strongest corners to the reserved class. Only a Mali has @spaces. */
__kernel void
fast_reserve (__global const uchar *scores, __global const uint *corners,
    __global uint *reserved, __global uint *counts, Layout layout, int2 grid,
    int first_cell, int share, __global CellSpace *spaces)
{
#ifdef VARIANT_MALI
  ASSERT_FITS (CellSpace, CELL_SPACE);
  __global CellSpace *space = spaces + get_group_id (0);
#else
  __local CellSpace space[1];
#endif
  int cell = first_cell + get_group_id (0);
  int item = get_local_id (0), n_items = get_local_size (0), pixel;
  Walk walk = walk_cell (layout, grid, cell);
  uint4 own_ties = 0, all_ties;

  for (int bin = item; bin < N_BINS; bin += n_items)
    space->histogram[bin] = 0;
  if (item == 0)
    space->last_bin = N_BINS;
  barrier (GROUP_FENCE);

  FOR_EACH_PIXEL (pixel, walk, corners)
    count_one (&space->histogram[bin_of (scores[pixel])]);
  barrier (GROUP_FENCE);

  find_last_bin (space, share);
  barrier (GROUP_FENCE);

  walk = walk_cell (layout, grid, cell);
  FOR_EACH_PIXEL (pixel, walk, corners)
    own_ties.x += bin_of (scores[pixel]) == space->last_bin;

  int tie = group_scan (&space->scan, own_ties, &all_ties).x;

  walk = walk_cell (layout, grid, cell);
  FOR_EACH_PIXEL (pixel, walk, corners) {
    int bin = bin_of (scores[pixel]), band = walk.word / BAND_WORDS;

    if (bin < space->last_bin ||
        (bin == space->last_bin && tie++ < space->last_places)) {
      atomic_or (&reserved[walk.word], 1u << pixel % WORD_BITS);
      atomic_dec (histogram_of (counts, layout, COMPETING, band) + bin);
      atomic_inc (histogram_of (counts, layout, RESERVED, band) + bin);
    }
  }
}
