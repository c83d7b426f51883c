/* SPDX-License-Identifier: MIT */
/* Writes the list on a GPU with fast local memory, where a work-group shares
 * out the corners of its band. */

#if BAND_WORDS != N_BINS
#error "survey_band() takes a word with each bin."
#endif

/* Each group takes four bins of one class. It replaces each band's counts with
 * the sum over the earlier bands, and writes the totals. */
__kernel void
fast_accumulate (__global uint *counts, Layout layout)
{
  __local ScanSpace space;
  __global uint4 *column =
      (__global uint4 *) histogram_of (counts, layout, get_global_id (1), 0) +
      get_global_id (0) / MAX_GROUP;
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
  /* Class * N_BINS + bin of the corner that each work-item is placing. */
  ushort keys[MAX_GROUP];
} Band;

/* Fills in @band but for its scores and keys, and returns how many corners it
 * has. */
INLINE uint
survey_band (__local Band *band, __global const uint *corners,
    __global uint *counts, Layout layout, bool grid, uint cap,
    __global ClvListHeader *list)
{
  int index = get_global_id (1), last = layout.n_bands;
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
  for (int i = range.x; grid && i < range.y; i++) {
    own_reserved += reserved[i];
    band->seen[N_BINS + i] = histogram_of (counts, layout, RESERVED, index)[i];
  }

  /* One scan serves both: x and y run over the bins, z over the words. */
  uint4 own = (uint4) (own_competing, own_reserved, own_corners, 0), total;
  uint4 before = group_scan (&band->scratch.space, own, &total);
  uint left = cap - total.y - MIN (before.x, cap - total.y);
  uint start = before.y + MIN (before.x, cap - total.y), slot = before.z;

  if (get_global_id (0) == 0 && index == 0) {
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

/* Each group writes those corners of its band that are within the cap. */
__kernel void
fast_place (__global const uchar *scores, __global const uint *corners,
    __global const uint *reserved, __global uint *counts,
    __global ClvListHeader *list, Layout layout, int cap)
{
  __local Band band;
  uint item = get_local_id (0), n_items = get_local_size (0);
  uint origin = get_global_id (1) * BAND_PIXELS;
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
