/* SPDX-License-Identifier: MIT */
/* Pyramidal Lucas-Kanade tracking, after Lucas and Kanade, "An iterative image
 * registration technique with an application to stereo vision" (IJCAI 1981),
 * and Bouguet, "Pyramidal implementation of the Lucas Kanade feature tracker"
 * (Intel, 2000).
 *
 * The template t(x) is a square of the previous frame around a track, with the
 * gradient g(x). A search finds the position p in the current frame J that
 * minimises
 *
 *   E(p) = sum over x of  (J(p + x) - t(x))^2
 *
 * by Gauss-Newton steps, which solve the 2x2 system
 *
 *   (sum g g') step = - sum g (J(p + x) - t(x)).
 *
 * That reaches only a few pixels, so it runs on each level of a pyramid, from
 * the coarsest down. A search back from p then checks the result (Kalal,
 * Mikolajczyk and Matas, "Forward-backward error", ICPR 2010).
 *
 * This file has the kernel, which takes each track through all its searches in
 * one launch. A method, lk-classic.cl or lk-robust.cl with lk-follow.cl, gives
 * it N_SUMS, State, start(), measure(), update() and finish(). */

/* The index of the hint for @id among the sorted @hints, or -1. */
INLINE int
find_hint (__global const Point *hints, int count, uint2 id)
{
  int low = 0, high = count;

  while (low < high) {
    int middle = (low + high) / 2;
    uint2 other = hints[middle].id;

    if (other.y < id.y || (other.y == id.y && other.x < id.x))
      low = middle + 1;
    else
      high = middle;
  }
  return low < count && hints[low].id.x == id.x && hints[low].id.y == id.y ? low
                                                                           : -1;
}

/* Where the search for @track starts, or that it is dropped. */
INLINE Match
first_estimate (__global const ClvTrack *track, __global const Point *hints,
    int n_hints, float16 homography, const Settings *settings)
{
  Match match = { track->position, 0, CLV_TRACK_TRACKED };
  int hint = find_hint (hints, n_hints, as_uint2 (track->id));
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

  /* An estimate that is NaN or huge, as near a homography's horizon, is
   * ignored. */
  if (squared_length (estimate) < 1e12f)
    match.position = estimate;
  return match;
}

/* Waits for the leader, so that all work-items see what it has written. */
INLINE void
end_round (void)
{
#ifndef VARIANT_CPU
  barrier (GROUP_FENCE);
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
      /* A dropped track still takes one round, whose sums are not used, since
       * PoCL miscompiles barriers that may be skipped. */
      if (job->match.status == CLV_TRACK_DROPPED)
        job->stage = STAGE_DONE;
      else
        update (settings, job, state, totals);
    }
    end_round ();
  } while (job->stage != STAGE_DONE);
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

/* What the work-items of a track share, apart from the template's cells. */
typedef struct
{
#ifndef VARIANT_CPU
  float4 partials[N_SUMS * PARTIALS_STRIDE];
#endif
  float4 totals[(N_SUMS + 3) / 4];
  State state;
  Job job;
} Workspace;

/* Each group updates one track of @list in place, counting from @first_track.
 * A track's first reserved word holds its place in the previous list, which is
 * also that of its anchors in @old_anchors. Those may be NULL.
 *
 * On a GPU, @memory holds the cells. On a Mali it holds a Workspace and the
 * cells for each group, and on a CPU it is not used. */
__kernel void
track (__global ClvListHeader *list, int first_track,
    __global const uchar *previous, __global const uchar *current,
    __global const uchar *old_anchors, __global uchar *new_anchors,
    __global const Point *hints, int n_hints, float16 homography,
    Settings settings, GROUP_MEMORY float4 *memory)
{
#if defined(VARIANT_CPU)
  Workspace space[1];
  Cell cells[MAX_CELLS];
  Scratch scratch = { cells };
#elif defined(VARIANT_GPU)
  __local Workspace space[1];
  Scratch scratch = { (__local uint2 *) memory, space->partials };
#else
  ASSERT_FITS (Workspace, MAX_WORKSPACE);
  __global Workspace *space = (__global Workspace *) (memory +
      get_group_id (0) * (settings.group_memory / sizeof (float4)));
  Scratch scratch = { (__global uint2 *) (space + 1), space->partials };
#endif
  SHARED Job *job = &space->job;
  uint index = first_track + get_group_id (0);

  if (index >= list->count)
    return;

  __global ClvTrack *record = RECORDS (ClvTrack, list) + index;

  if (IS_LEADER) {
    job->previous = previous;
    job->current = current;
    job->old_anchors = old_anchors && record->age > 0
        ? old_anchors + record->reserved[0] * 2 * settings.anchor_size
        : 0;
    job->new_anchors = new_anchors + index * 2 * settings.anchor_size;
    job->start = record->position;
    job->match = first_estimate (record, hints, n_hints, homography, &settings);
    job->estimate = job->match.position;
    start (&settings, job, &space->state);
  }
  end_round ();

  follow (scratch, &settings, job, &space->state, space->totals);
  finish (&settings, job, &space->state);
  if (IS_LEADER)
    write_track (record, job);
}
