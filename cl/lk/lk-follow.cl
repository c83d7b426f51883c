/* SPDX-License-Identifier: MIT */
/* The robust method's searches for one track. */

/* Misfits above which the coarsest level is searched again, a track ends, and
 * the view is no longer that of an anchor. The last is on top of twice the
 * misfit with the previous frame. */
#define RETRY_MISFIT 0.1f
#define MAX_MISFIT 0.25f
#define ANCHOR_MISFIT 0.05f
/* The coarsest level of the search back. */
#define BACK_LEVEL 2
/* A small window finds a fair match in any picture, even after a cut. So where
 * that level's misfit is above the first, the match must be below the second.
 */
#define CONTEXT_MISFIT 0.5f
#define SURE_MISFIT 0.02f
/* An anchor that holds is found at once, and near by. It corrects a track
 * gradually, so that the motion between two frames stays true. */
#define ANCHOR_ITERATIONS 3
#define ANCHOR_REACH 1.5f
#define ANCHOR_PULL 0.25f

/* An anchor is the pixels around a track in an earlier frame, after the track's
 * position among them, which is negative if there is none. Matching it keeps
 * errors from adding up frame by frame.
 *
 * A track has two. The first is never replaced, as a view often comes back. The
 * second stands in while it does not, and is renewed as the view changes. */
typedef struct
{
  Level level;
  float2 position;
} Anchor;

/* Without a stored one, the previous frame serves. */
INLINE Anchor
load_anchor (const Settings *settings, SHARED const Job *job, int index)
{
  Anchor anchor = { frame_level (settings, job->previous, 0), job->start };

  if (job->old_anchors) {
    __global const uchar *record =
        job->old_anchors + index * settings->anchor_size;
    float2 position = *(__global const float2 *) record;
    int2 size = (int2) (settings->anchor_stride, settings->fine_window + 3);

    if (position.x >= 0)
      anchor = (Anchor){ { record + sizeof (float2), size.x, size }, position };
  }
  return anchor;
}

/* Stores none unless @wanted and wholly on the picture. */
INLINE void
store_anchor (
    const Settings *settings, SHARED const Job *job, int index, bool wanted)
{
  Anchor anchor = load_anchor (settings, job, index);
  __global uchar *record = job->new_anchors + index * settings->anchor_size;
  Window window = window_at (anchor.position, settings->fine_window);
  int2 first = window.corner - 1;
  int side = settings->fine_window + 3, stride = settings->anchor_stride;

  wanted = wanted && window_within (anchor.level, window, 1, 2);
  first.x &= -4;
  if (get_local_id (0) == 0)
    *(__global float2 *) record =
        wanted ? anchor.position - convert_float2 (first) : (float2) -1;

  for (int y = get_local_id (0); wanted && y < side; y += GROUP_SIZE) {
    __global const uchar *from =
        anchor.level.pixels + (first.y + y) * anchor.level.stride + first.x;
    __global uchar *to = record + sizeof (float2) + y * stride;

    for (int x = 0; x < stride; x += 4)
      *(__global uint *) (to + x) = *(__global const uint *) (from + x);
  }
}

/* The searches, in order. */
enum
{
  STAGE_FORWARD,
  STAGE_RETRY,
  STAGE_BACK,
  STAGE_FIRST_ANCHOR,
  STAGE_SECOND_ANCHOR,
};

/* Passes count down to 0, and each searches the level of its number. A pyramid
 * of one level is searched twice: widely in pass 1, and finely in pass 0. */
INLINE int
first_pass (const Settings *settings)
{
  return MAX (settings->levels - 1, 1);
}

INLINE int
first_pass_back (const Settings *settings)
{
  return MIN (first_pass (settings), BACK_LEVEL);
}

INLINE void
begin_stage (const Settings *settings, SHARED Job *job, SHARED State *state)
{
  SHARED Search *s = &job->search;
  bool back = job->stage == STAGE_BACK;
  bool fine = state->pass <= 1 && state->pass < first_pass (settings);
  int size = fine ? settings->fine_window : settings->window;

  job->level = MIN (state->pass, settings->levels - 1);
  begin_search (settings, job, back, size);
  begin_weights (state,
      job->stage == STAGE_RETRY ? SEARCH_PLAIN
          : fine                ? SEARCH_FINE
                                : SEARCH_WIDE);

  /* Only the searches that give the position need to be exact. */
  if (state->pass > 0 || back)
    s->epsilon *= 10;
  if (job->stage >= STAGE_FIRST_ANCHOR) {
    Anchor anchor =
        load_anchor (settings, job, job->stage - STAGE_FIRST_ANCHOR);

    s->from = anchor.level;
    s->patch = window_at (anchor.position, size);
    s->steps_left = MIN (s->steps_left, ANCHOR_ITERATIONS);
  }
}

/* Takes in what an anchor's search @found. */
INLINE void
pull_to_anchor (
    const Settings *settings, SHARED Job *job, SHARED State *state, Match found)
{
  float2 shift = found.position - job->match.position;
  float distance = sqrt (squared_length (shift));

  if (found.status != CLV_TRACK_TRACKED || distance > ANCHOR_REACH ||
      state->misfit > 2 * state->match_misfit + ANCHOR_MISFIT) {
    job->stage =
        job->stage == STAGE_FIRST_ANCHOR ? STAGE_SECOND_ANCHOR : STAGE_DONE;
    return;
  }
  job->match.position += shift * (ANCHOR_PULL / MAX (distance, ANCHOR_PULL));
  job->match.status = forward_status (settings, job->match);
  state->second_holds = job->stage == STAGE_SECOND_ANCHOR;
  job->stage = STAGE_DONE;
}

/* Takes in what a search on a coarse pass @found. */
INLINE void
descend (
    const Settings *settings, SHARED Job *job, SHARED State *state, Match found)
{
  if (job->stage == STAGE_FORWARD && state->pass == first_pass (settings) &&
      state->misfit > RETRY_MISFIT) {
    job->match.position = found.position;
    state->match_misfit = state->misfit;
    job->stage = STAGE_RETRY;
    return;
  }
  if (job->stage == STAGE_BACK && state->pass == first_pass_back (settings) &&
      state->misfit > CONTEXT_MISFIT && state->match_misfit > SURE_MISFIT)
    job->match.status = CLV_TRACK_MISMATCH;

  bool worse =
      job->stage == STAGE_RETRY && state->misfit >= state->match_misfit;

  job->estimate = worse ? job->match.position : found.position;
  job->stage = job->stage == STAGE_BACK ? STAGE_BACK : STAGE_FORWARD;
  state->pass--;
}

/* Takes in what the last search of a stage between the frames @found. */
INLINE void
end_stage (
    const Settings *settings, SHARED Job *job, SHARED State *state, Match found)
{
  bool forward = job->stage == STAGE_FORWARD;

  if (found.status == CLV_TRACK_TRACKED && state->misfit > MAX_MISFIT)
    found.status = CLV_TRACK_MISMATCH;
  if (forward) {
    job->match = found;
    state->match_misfit = state->misfit;
  }
  job->match.status = forward ? forward_status (settings, found)
                              : backward_status (settings, job->start, found);

  if (forward && settings->fb_threshold > 0) {
    /* The coarse levels lead away from a false start, and a true one need not
     * be found a second time. */
    job->stage = STAGE_BACK;
    job->estimate = job->start;
    state->pass = first_pass_back (settings);
  } else {
    job->stage = job->old_anchors ? STAGE_FIRST_ANCHOR : STAGE_DONE;
    job->estimate = job->match.position;
  }
}

INLINE void
start (const Settings *settings, SHARED Job *job, SHARED State *state)
{
  job->stage = STAGE_FORWARD;
  state->pass = first_pass (settings);
  state->second_holds = false;
  begin_stage (settings, job, state);
}

INLINE void
update (const Settings *settings, SHARED Job *job, SHARED State *state,
    SHARED const float4 *totals)
{
  SHARED Search *s = &job->search;

  s->fresh = false;
  if (s->match.status == CLV_TRACK_TRACKED)
    step_search (settings, s, state, totals);
  if (s->match.status == CLV_TRACK_TRACKED && s->steps_left > 0)
    return;

  Match found = s->match;

  found.position *= 1 << job->level;
  if (job->stage >= STAGE_FIRST_ANCHOR)
    pull_to_anchor (settings, job, state, found);
  else if (state->pass > 0)
    descend (settings, job, state, found);
  else
    end_stage (settings, job, state, found);

  if (job->match.status != CLV_TRACK_TRACKED)
    job->stage = STAGE_DONE;
  if (job->stage != STAGE_DONE)
    begin_stage (settings, job, state);
}

INLINE void
finish (
    const Settings *settings, SHARED const Job *job, SHARED const State *state)
{
  for (int i = 0; i < 2; i++)
    store_anchor (settings, job, i, i == 0 || state->second_holds);
}
