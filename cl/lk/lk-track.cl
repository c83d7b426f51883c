/* SPDX-License-Identifier: MIT */
/* Follows each live track into the next frame, on all levels in one launch. */

/* A ClvLkPoint. */
typedef struct
{
  ulong id;
  float2 position;
  uint drop;
  uint reserved;
} Hint;

INLINE int
find_hint (__global const Hint *hints, int count, ulong id)
{
  int low = 0, high = count;

  while (low < high) {
    int middle = (low + high) / 2;

    if (hints[middle].id < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low < count && hints[low].id == id ? low : -1;
}

/* Where the search for @track starts, or that it is dropped. */
INLINE Match
first_estimate (__global const Track *track, __global const Hint *hints,
    int n_hints, float16 homography, const Settings *settings)
{
  Match match = { track->position, 0, TRACK_TRACKED };
  int hint = find_hint (hints, n_hints, track->id);
  float3 mapped = homography.s036 * match.position.x +
      homography.s147 * match.position.y + homography.s258;
  float2 estimate = match.position;

  if (hint >= 0 && hints[hint].drop)
    match.status = TRACK_DROPPED;
  else if (hint >= 0)
    estimate = hints[hint].position;
  else if (mapped.z != 0)
    estimate = mapped.xy / mapped.z;
  else if (settings->predict_velocity)
    estimate += track->position - track->previous;

  /* Not so for NaN, nor near a homography's horizon. */
  if (squared_length (estimate) < 1e12f)
    match.position = estimate;
  return match;
}

/* The tracks in @list are updated in place. In their first reserved word they
 * have their place in the previous list, which is that of their anchors.
 * @old_anchors may be NULL. */
__kernel void
track (__global ListHeader *list, __global const uchar *previous,
    __global const uchar *current, __global const uchar *old_anchors,
    __global uchar *new_anchors, __global const Hint *hints, int n_hints,
    float16 homography, Settings arguments, __local uint4 *local_cells)
{
#ifdef VARIANT_CPU
  Cell cells[MAX_CELLS];
  Scratch scratch = { cells };
#else
  __local float4 partials[MAX_SUMS * PARTIALS_STRIDE], totals[MAX_SUMS / 4];
  Scratch scratch = { local_cells, partials, totals };
#endif
  const Settings *settings = &arguments;
  uint index = get_group_id (0);

  if (index >= list->count)
    return;

  __global Track *record = RECORDS (Track, list) + index;
  Job job = { previous, current, record->position,
    old_anchors && record->age > 0
        ? old_anchors + record->reserved[0] * 2 * settings->anchor_size
        : 0,
    new_anchors + index * 2 * settings->anchor_size };
  Match match = first_estimate (record, hints, n_hints, homography, settings);

#ifndef VARIANT_CPU
  barrier (CLK_GLOBAL_MEM_FENCE);
#endif
  match = follow (scratch, settings, job, match);
  if (get_local_id (0) == 0) {
    record->previous = job.start;
    record->position = match.position;
    record->age++;
    record->error = match.error;
    record->status = match.status;
  }
}
