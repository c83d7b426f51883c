/* SPDX-License-Identifier: MIT */
/* From the score map to the sorted, capped list, by a stable counting sort.
 *
 * A band is BAND_WORDS consecutive words of the map. A corner's place in the
 * list follows from how many corners have a higher score, how many have the
 * same in earlier bands, and how many earlier in its own band.
 *
 * With a grid, the corners within their cell's share are reserved, and the
 * others compete for what is left of the cap. The two classes are counted
 * apart. Without one, the bitmap @reserved is NULL and all corners compete.
 *
 * Groups are any power of two up to MAX_GROUP. A CPU takes a band with a group
 * of one, which makes these kernels plain serial loops. */
#include "cl/fast/keypoint.h"

#define N_BINS 256
#define BAND_WORDS N_BINS
#define BAND_PIXELS (BAND_WORDS * WORD_BITS)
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
count_one (__local uint *counter)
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
group_scan (__local ScanSpace *space, uint4 value, uint4 *total)
{
  int item = get_local_id (0), n_items = get_local_size (0);
  int n_runs = (n_items + SCAN_RUN - 1) / SCAN_RUN;

  space->items[item] = value;
  barrier (CLK_LOCAL_MEM_FENCE);

  if (item < n_runs) {
    __local uint4 *run = space->items + item * SCAN_RUN;
    uint4 sum = 0;

    for (int i = 0; i < MIN (SCAN_RUN, n_items); i++) {
      uint4 next = run[i];

      run[i] = sum;
      sum += next;
    }
    space->runs[item] = sum;
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  uint4 before = space->items[item], sum = 0;

  for (int i = 0; i < n_runs; i++) {
    if (i == item / SCAN_RUN)
      before += sum;
    sum += space->runs[i];
  }
  *total = sum;
  return before;
}

/* A band a group: marks the corners that survive suppression and the bitmap
 * @allowed, which may be NULL, and counts them all as competing. */
__kernel void
fast_collect (__global const uchar *scores, __global const uint *allowed,
    __global uint *corners, __global uint *reserved, __global uint *counts,
    Layout layout, int suppress)
{
  __local uint histogram[N_BINS];
  int item = get_local_id (0), n_items = get_local_size (0);
  int band = get_group_id (0), margin = RADIUS * layout.row_words;

  for (int bin = item; bin < N_BINS; bin += n_items)
    histogram[bin] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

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
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int bin = item; bin < N_BINS; bin += n_items)
    histogram_of (counts, layout, COMPETING, band)[bin] = histogram[bin];
  for (int i = item; reserved && i < N_BINS; i += n_items) {
    histogram_of (counts, layout, RESERVED, band)[i] = 0;
    reserved[band * BAND_WORDS + i] = 0;
  }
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

INLINE Walk
walk_own_cell (Layout layout)
{
  int2 size = (int2) (layout.width, layout.height);
  int2 cell = (int2) (get_group_id (0), get_group_id (1));
  int2 grid = (int2) (get_num_groups (0), get_num_groups (1));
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

/* Sets @cut to the bin in which @share runs out and how many of that bin fit,
 * and leaves it if all corners fit. */
INLINE void
find_cut (__local const uint *histogram, __local ScanSpace *space, uint share,
    __local int2 *cut)
{
  int2 bins = own_range (N_BINS);
  uint4 own = 0, total;

  for (int bin = bins.x; bin < bins.y; bin++)
    own.x += histogram[bin];

  uint stronger = group_scan (space, own, &total).x;

  for (int bin = bins.x; bin < bins.y; bin++) {
    if (stronger <= share && stronger + histogram[bin] > share)
      *cut = (int2) (bin, share - stronger);
    stronger += histogram[bin];
  }
}

/* A cell a group: moves its @share strongest corners to the reserved class. */
__kernel void
fast_reserve (__global const uchar *scores, __global const uint *corners,
    __global uint *reserved, __global uint *counts, Layout layout, int share)
{
  __local uint histogram[N_BINS];
  __local ScanSpace space;
  __local int2 cut;
  int item = get_local_id (0), n_items = get_local_size (0), pixel;
  Walk walk = walk_own_cell (layout);
  uint4 own_ties = 0, all_ties;

  for (int bin = item; bin < N_BINS; bin += n_items)
    histogram[bin] = 0;
  if (item == 0)
    cut = (int2) (N_BINS, 0);
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_EACH_PIXEL (pixel, walk, corners)
    count_one (&histogram[bin_of (scores[pixel])]);
  barrier (CLK_LOCAL_MEM_FENCE);

  find_cut (histogram, &space, share, &cut);
  barrier (CLK_LOCAL_MEM_FENCE);

  walk = walk_own_cell (layout);
  FOR_EACH_PIXEL (pixel, walk, corners)
    own_ties.x += bin_of (scores[pixel]) == cut.x;

  int tie = group_scan (&space, own_ties, &all_ties).x;

  walk = walk_own_cell (layout);
  FOR_EACH_PIXEL (pixel, walk, corners) {
    int bin = bin_of (scores[pixel]), band = walk.word / BAND_WORDS;

    if (bin < cut.x || (bin == cut.x && tie++ < cut.y)) {
      atomic_or (&reserved[walk.word], 1u << pixel % WORD_BITS);
      atomic_dec (histogram_of (counts, layout, COMPETING, band) + bin);
      atomic_inc (histogram_of (counts, layout, RESERVED, band) + bin);
    }
  }
}

/* Four bins of one class a group: replaces each band's counts with the sum over
 * the earlier bands, and writes the totals. */
__kernel void
fast_accumulate (__global uint *counts, Layout layout)
{
  __local ScanSpace space;
  __global uint4 *column =
      (__global uint4 *) histogram_of (counts, layout, get_group_id (1), 0) +
      get_group_id (0);
  int2 bands = own_range (layout.n_bands);
  uint4 own = 0, total;

  for (int band = bands.x; band < bands.y; band++)
    own += column[band * (N_BINS / 4)];

  uint4 before = group_scan (&space, own, &total);

  for (int band = bands.x; band < bands.y; band++) {
    uint4 count = column[band * (N_BINS / 4)];

    column[band * (N_BINS / 4)] = before;
    before += count;
  }
  if (get_local_id (0) == 0)
    column[layout.n_bands * (N_BINS / 4)] = total;
}

/* What a group knows about its band. */
typedef struct
{
  /* Its corners in raster order, as offsets in the score map from its start. */
  ushort offsets[BAND_PIXELS];
  /* Their scores take the scan's place, to stay within 32 KiB. */
  union {
    ScanSpace space;
    uchar scores[BAND_PIXELS];
  } scratch;
  /* For each bin: where it starts in the list, how many competing corners it
   * has room for, and how many of each class have gone by in the frame. */
  uint start[N_BINS], room[N_BINS], seen[2 * N_BINS];
  /* Class * N_BINS + bin, for the corners being placed, one a work-item. */
  ushort keys[MAX_GROUP];
} Band;

/* Fills in @band but for its scores and keys, and returns how many corners it
 * has. */
INLINE uint
survey_band (__local Band *band, __global const uint *corners,
    __global uint *counts, Layout layout, bool grid, uint cap,
    __global ClvListHeader *list)
{
  int index = get_group_id (0), last = layout.n_bands;
  __global const uint *words = corners + index * BAND_WORDS;
  __global const uint *competing =
      histogram_of (counts, layout, COMPETING, last);
  __global const uint *reserved = histogram_of (counts, layout, RESERVED, last);
  int2 range = own_range (N_BINS);
  uint own_competing = 0, own_reserved = 0, own_corners = 0;

  for (int i = range.x; i < range.y; i++) {
    own_competing += competing[i];
    own_corners += popcount (words[i]);
    band->seen[i] = histogram_of (counts, layout, COMPETING, index)[i];
    band->seen[N_BINS + i] = 0;
  }
  /* As part of the loop above, these become masked loads, which are very slow
   * on pages that were never written. */
  for (int i = range.x; grid && i < range.y; i++) {
    own_reserved += reserved[i];
    band->seen[N_BINS + i] = histogram_of (counts, layout, RESERVED, index)[i];
  }

  /* One scan serves both: x and y run over the bins, z over the words. */
  uint4 own = (uint4) (own_competing, own_reserved, own_corners, 0), total;
  uint4 before = group_scan (&band->scratch.space, own, &total);
  uint left = cap - total.y - MIN (before.x, cap - total.y);
  uint start = before.y + MIN (before.x, cap - total.y), slot = before.z;

  if (get_global_id (0) == 0) {
    list->total = total.x + total.y;
    list->count = MIN (total.x + total.y, cap);
    list->reserved[0] = list->reserved[1] = 0;
  }
  for (int bin = range.x; bin < range.y; bin++) {
    uint room = MIN (competing[bin], left);

    band->start[bin] = start;
    band->room[bin] = room;
    start += room + (grid ? reserved[bin] : 0);
    left -= room;
  }
  for (int i = range.x; i < range.y; i++) {
    for (uint bits = words[i]; bits; bits &= bits - 1)
      band->offsets[slot++] = i * WORD_BITS + lowest_bit (bits);
  }
  return total.z;
}

/* The place in the list of the work-item's corner, or -1 if it has none. */
INLINE int
find_place (__local const Band *band, int key)
{
  int bin = key % N_BINS;
  uint competing = band->seen[bin], reserved = band->seen[N_BINS + bin];
  uint room = band->room[bin];

  if (key == bin && competing >= room)
    return -1;

  for (int i = 0; i < (int) get_local_id (0); i++) {
    competing += band->keys[i] == bin;
    reserved += band->keys[i] == N_BINS + bin;
  }
  if (key == bin && competing >= room)
    return -1;
  return band->start[bin] + reserved + MIN (competing, room);
}

/* A band a group: writes those of its corners that are within the cap. */
__kernel void
fast_place (__global const uchar *scores, __global const uint *corners,
    __global const uint *reserved, __global uint *counts,
    __global ClvListHeader *list, Layout layout, int cap)
{
  __local Band band;
  uint item = get_local_id (0), n_items = get_local_size (0);
  uint origin = get_group_id (0) * BAND_PIXELS;
  uint stride = layout.row_words * WORD_BITS;
  uint n_corners =
      survey_band (&band, corners, counts, layout, reserved != 0, cap, list);

  barrier (CLK_LOCAL_MEM_FENCE);

  /* In a loop of their own, the cache misses overlap. */
  for (uint i = item; i < n_corners; i += n_items)
    band.scratch.scores[i] = scores[origin + band.offsets[i]];

  for (uint first = 0; first < n_corners; first += n_items) {
    bool active = first + item < n_corners;
    uint pixel = origin, score = 0, key = 0;

    if (active) {
      pixel += band.offsets[first + item];
      score = band.scratch.scores[first + item];
      key = bin_of (score);
      if (reserved && reserved[pixel / WORD_BITS] >> pixel % WORD_BITS & 1)
        key += N_BINS;
      band.keys[item] = key;
    }
    barrier (CLK_LOCAL_MEM_FENCE);

    int place = active ? find_place (&band, key) : -1;

    if (place >= 0) {
      float2 position = (float2) (pixel % stride, pixel / stride);

      RECORDS (uint4, list)[place] = (uint4) (as_uint2 (position), score, 0);
    }
    barrier (CLK_LOCAL_MEM_FENCE);

    if (active)
      count_one (&band.seen[key]);
  }
}
