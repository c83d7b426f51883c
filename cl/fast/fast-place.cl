/* SPDX-License-Identifier: MIT */
/* Writes the list with work-items that share nothing, for CPUs and Malis. Each
 * owns OWN_BINS scores in one band, and goes through the band in order. */

/* Each work-item takes four bins of one class. It replaces each band's counts
 * with the sum over the earlier bands, and writes the totals. */
__kernel void
fast_accumulate (__global uint *counts, Layout layout)
{
  __global uint4 *column =
      (__global uint4 *) histogram_of (counts, layout, get_global_id (1), 0) +
      get_global_id (0);
  uint4 before = 0;

  for (int band = 0; band < layout.n_bands; band++, column += N_BINS / 4) {
    uint4 count = *column;

    *column = before;
    before += count;
  }
  *column = before;
}

/* The sum of a @histogram's first @n_bins, which is a multiple of 4. */
INLINE uint
sum_bins (__global const uint *histogram, int n_bins)
{
  uint4 sum = 0;

  for (int i = 0; i < n_bins / 4; i++)
    sum += ((__global const uint4 *) histogram)[i];
  return sum.x + sum.y + sum.z + sum.w;
}

/* For each of a work-item's bins: the place in the list of the band's next
 * corner, and how many more competing corners have a place. */
typedef struct
{
  uint next[OWN_BINS], room[OWN_BINS];
} Cursors;

/* Sets the @cursors of the bins from @first_bin on to the start of @band.
 * Returns whether any corner of those bins may still have a place. */
INLINE bool
start_cursors (Cursors *cursors, __global uint *counts, Layout layout, int band,
    int first_bin, bool grid, uint cap)
{
  __global const uint *competing =
      histogram_of (counts, layout, COMPETING, layout.n_bands);
  __global const uint *reserved =
      histogram_of (counts, layout, RESERVED, layout.n_bands);
  uint open = cap - sum_bins (reserved, grid ? N_BINS : 0);
  uint stronger = sum_bins (competing, first_bin), taken = MIN (stronger, open);
  uint start = taken + sum_bins (reserved, grid ? first_bin : 0);
  bool any_left = false;

  open -= taken;
  for (int i = 0, bin = first_bin; i < OWN_BINS; i++, bin++) {
    uint room = MIN (competing[bin], open);
    uint earlier = histogram_of (counts, layout, COMPETING, band)[bin];

    earlier = MIN (earlier, room);
    cursors->room[i] = room - earlier;
    cursors->next[i] = start + earlier;
    start += room;
    open -= room;
    if (grid) {
      cursors->next[i] += histogram_of (counts, layout, RESERVED, band)[bin];
      start += reserved[bin];
    }
    any_left |= cursors->next[i] < start;
  }
  return any_left;
}

__kernel void
fast_place (__global const uchar *scores, __global const uint *corners,
    __global const uint *reserved, __global uint *counts,
    __global ClvListHeader *list, Layout layout, int cap)
{
  int first_bin = OWN_BINS * get_global_id (0), band = get_global_id (1);
  int first_word = band * BAND_WORDS, end_word = first_word + BAND_WORDS;
  uint stride = layout.row_words * WORD_BITS;
  Cursors cursors;

  if (first_bin == 0 && band == 0) {
    uint total = 0;

    for (int kind = COMPETING; kind <= (reserved ? RESERVED : COMPETING);
         kind++)
      total += sum_bins (
          histogram_of (counts, layout, kind, layout.n_bands), N_BINS);
    *list = (ClvListHeader){ MIN (total, (uint) cap), total, { 0, 0 } };
  }
  if (!start_cursors (
          &cursors, counts, layout, band, first_bin, reserved != 0, cap))
    return;

  /* In a loop of their own, a CPU's cache misses overlap. */
  for (int word = first_word; word < end_word; word++)
    prefetch_line (scores + (corners[word] ? word * WORD_BITS : 0));

  for (int word = first_word; word < end_word; word++) {
    for (uint bits = corners[word]; bits; bits &= bits - 1) {
      uint pixel = word * WORD_BITS + lowest_bit (bits), score = scores[pixel];
      uint own = bin_of (score) - first_bin;
      bool competes = !reserved || !(reserved[word] & bits & -bits);

      if (own >= OWN_BINS || (competes && cursors.room[own] == 0))
        continue;

      float2 position = (float2) (pixel % stride, pixel / stride);

      cursors.room[own] -= competes;
      RECORDS (uint4, list)
      [cursors.next[own]++] = (uint4) (as_uint2 (position), score, 0);
    }
  }
}
