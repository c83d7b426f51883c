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
 * one launch. A method, lk-classic.cl or the robust one of lk-follow.cl, gives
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

/* Sets where the job's search for @track starts, or that it is dropped. */
INLINE void
first_estimate (SHARED Job *job, __global const ClvTrack *track,
    __global const Point *hints, int n_hints, float16 homography,
    SettingsPointer settings)
{
  Match match = { track->position, 0, CLV_TRACK_TRACKED };
  float2 motion = track->position - track->previous;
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
    estimate += motion;

  /* An estimate that is NaN or huge, as near a homography's horizon, is
   * ignored. */
  if (squared_length (estimate) < 1e12f)
    match.position = estimate;
  job->start = track->position;
  job->motion = motion;
  job->estimate = match.position;
  job->guided = hint >= 0 || mapped.z != 0;
  job->match = match;
}

/* Waits for the leader, so that all work-items see what it has written. */
INLINE void
end_round (void)
{
#ifndef VARIANT_CPU
  barrier (GROUP_FENCE);
#endif
}

/* What the work-items of a track share, apart from the template's cells. */
typedef struct
{
  Job job;
  State state;
  float4 totals[(N_SUMS + 3) / 4];
#ifdef VARIANT_MALI
  Settings settings;
#endif
#ifndef VARIANT_CPU
  float4 partials[N_SUMS * PARTIALS_STRIDE];
#endif
} Workspace;

#ifdef VARIANT_MALI
#define SETTINGS_OF(space, argument) (&(space)->settings)
#else
#define SETTINGS_OF(space, argument) (argument)
#endif

/* On a Mali the cells follow the Workspace, and @cells is not used. */
INLINE Scratch
scratch_of (SHARED Workspace *space, SHARED void *cells)
{
#if defined(VARIANT_CPU)
  return (Scratch){ cells };
#elif defined(VARIANT_GPU)
  return (Scratch){ cells, space->partials };
#else
  return (Scratch){ (__global uint2 *) (space + 1), space->partials };
#endif
}

INLINE void
follow (SHARED Workspace *space, SHARED void *cells, const Settings *argument)
{
  do {
    SHARED Workspace *w = RELOAD (space, &space->job);
    SHARED const Search *s = &w->job.search;
    Run sums[N_SUMS];

    if (s->fresh) {
      prefetch_window (s->from, s->patch);
      prefetch_window (s->to, s->window);
    }
    measure (
        scratch_of (w, cells), SETTINGS_OF (w, argument), s, &w->state, sums);
    w = RELOAD (space, &space->job);
    total_sums (scratch_of (w, cells), sums, N_SUMS, w->totals);
    if (IS_LEADER) {
      /* A dropped track still takes one round, whose sums are not used, since
       * PoCL miscompiles barriers that may be skipped. */
      if (w->job.match.status == CLV_TRACK_DROPPED)
        w->job.stage = STAGE_DONE;
      else
        update (SETTINGS_OF (w, argument), &w->job, &w->state, w->totals);
    }
    end_round ();
  } while (space->job.stage != STAGE_DONE);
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

/* Each group updates one track of @list in place, counting from @first_track.
 * A track's first reserved word holds its place in the previous list, which is
 * also that of its anchor in @old_anchors. Those may be NULL.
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
#elif defined(VARIANT_GPU)
  __local Workspace space[1];
  __local float4 *cells = memory;
#else
  ASSERT_FITS (Workspace, MAX_WORKSPACE);
  __global Workspace *space = (__global Workspace *) (memory +
      group_index (0) * (settings.group_memory / sizeof (float4)));
  __global float4 *cells = 0;
#endif
  SHARED Job *job = &space->job;
  uint index = first_track + group_index (0);

  if (index >= list->count)
    return;

  __global ClvTrack *record = RECORDS (ClvTrack, list) + index;

  if (IS_LEADER) {
#ifdef VARIANT_MALI
    space->settings = settings;
#endif
    job->zero = 0;
    job->previous = previous;
    job->current = current;
    job->old_anchor = old_anchors && record->age > 0
        ? old_anchors + record->reserved[0] * settings.anchor_size
        : 0;
    job->new_anchor = new_anchors + index * settings.anchor_size;
    first_estimate (job, record, hints, n_hints, homography,
        SETTINGS_OF (space, &settings));
    start (SETTINGS_OF (space, &settings), job, &space->state);
  }
  end_round ();

  follow (space, cells, &settings);
  finish (SETTINGS_OF (space, &settings), job, &space->state);
  if (IS_LEADER)
    write_track (record, job);
}
