/* SPDX-License-Identifier: MIT */
/* Follows each live track into the next frame, on all levels in one launch. The
 * method provides N_SUMS, State, start(), measure(), update() and finish(). */

INLINE int
find_hint (__global const Point *hints, int count, ulong id)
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
first_estimate (__global const ClvTrack *track, __global const Point *hints,
    int n_hints, float16 homography, const Settings *settings)
{
  Match match = { track->position, 0, CLV_TRACK_TRACKED };
  int hint = find_hint (hints, n_hints, track->id);
  float3 mapped = homography.s036 * match.position.x +
      homography.s147 * match.position.y + homography.s258;
  float2 estimate = match.position;

  if (hint >= 0 && hints[hint].drop)
    match.status = CLV_TRACK_DROPPED;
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

/* The leader's changes to what is shared come between the totals and this. */
INLINE void
end_round (void)
{
#ifndef VARIANT_CPU
  barrier (CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE void
follow (Scratch scratch, const Settings *settings, SHARED Job *job,
    SHARED State *state, SHARED float4 *totals)
{
  do {
    SHARED const Search *s = &job->search;
    Run sums[N_SUMS];

    if (s->fresh) {
      prefetch_window (s->from, s->patch);
      prefetch_window (s->to, s->window);
    }
    measure (scratch, settings, s, state, sums);
    total_sums (scratch, sums, N_SUMS, totals);
    if (IS_LEADER) {
      /* A dropped track has one idle round, so that no barrier is conditional.
       */
      if (job->match.status == CLV_TRACK_DROPPED)
        job->leg = LEG_DONE;
      else
        update (settings, job, state, totals);
    }
    end_round ();
  } while (job->leg != LEG_DONE);
}

INLINE void
write_track (__global ClvTrack *record, SHARED const Job *job)
{
  record->previous = job->start;
  record->position = job->match.position;
  record->age++;
  record->error = job->match.error;
  record->status = job->match.status;
}

/* The tracks in @list are updated in place. In their first reserved word they
 * have their place in the previous list, which is that of their anchors.
 * @old_anchors may be NULL. */
__kernel void
track (__global ClvListHeader *list, __global const uchar *previous,
    __global const uchar *current, __global const uchar *old_anchors,
    __global uchar *new_anchors, __global const Point *hints, int n_hints,
    float16 homography, Settings settings, __local uint2 *local_cells)
{
#ifdef VARIANT_CPU
  Cell cells[MAX_CELLS];
  Scratch scratch = { cells };
#else
  __local float4 partials[N_SUMS * PARTIALS_STRIDE];
  Scratch scratch = { local_cells, partials };
#endif
  SHARED float4 totals[(N_SUMS + 3) / 4];
  SHARED State state;
  SHARED Job job;
  uint index = get_group_id (0);

  if (index >= list->count)
    return;

  __global ClvTrack *record = RECORDS (ClvTrack, list) + index;

  if (IS_LEADER) {
    job.previous = previous;
    job.current = current;
    job.old_anchors = old_anchors && record->age > 0
        ? old_anchors + record->reserved[0] * 2 * settings.anchor_size
        : 0;
    job.new_anchors = new_anchors + index * 2 * settings.anchor_size;
    job.start = record->position;
    job.match = first_estimate (record, hints, n_hints, homography, &settings);
    job.estimate = job.match.position;
    start (&settings, &job, &state);
  }
  end_round ();

  follow (scratch, &settings, &job, &state, totals);
  finish (&settings, &job, &state);
  if (IS_LEADER)
    write_track (record, &job);
}
