/* SPDX-License-Identifier: MIT */
/* Which searches the robust method makes for a track, and what it concludes.
 *
 *  1. Forward: down the pyramid, widely on the coarse levels and finely on the
 *     last two. If the patch changed shape into the previous frame, the fine
 *     searches are affine, and start from that same change.
 *  2. Deform: if a plain shift fits poorly, an affine search tries to do
 * better.
 *  3. Anchor: the template is aligned with the track's anchor. That tells how
 *     far the track had drifted, and it is pulled back.
 *  4. Back: the search from the match to the previous frame must end at the
 *     start. Levels whose forward searches agreed on the match are left out.
 *
 * There are two ways to make step 1: from the top of the pyramid, or on the
 * fine levels alone from where the track's last motion predicts it. If one
 * fails, the other is tried. A prediction can settle on the wrong period of a
 * pattern, so it comes first only for a patch that deforms, where the coarse
 * levels do not fit anyway.
 *
 * All limits on how well windows fit are misfits: 1 less their correlation.
 * Compound conditions are put in variables before they are branched on. Mesa
 * otherwise keeps a flag for each in a register, all through the kernel. */

/* Above this on the coarsest level, that is searched again on plain brightness.
 */
#define RETRY_MISFIT 0.1f
/* Below this on a coarse level, the next level has nothing to add. Nor has any
 * but the finest, if the motion is also within so many pixels of the last. */
#define SKIP_MISFIT 0.05f
#define STEADY_REACH 1.0f
/* The coarsest level of the search back. A small window finds a fair match in
 * any picture, even after a cut, so the wide window there must fit too, unless
 * the match is nearly perfect. */
#define BACK_LEVEL 2
#define CONTEXT_MISFIT 0.5f
#define SURE_MISFIT 0.02f
/* A level agrees with the one before if it moves the match by no more than this
 * many of its pixels. */
#define AGREEMENT 0.5f
/* A track ends above the first. If the levels did not agree, as they do not
 * where two surfaces meet, it ends above the second. */
#define MAX_MISFIT 0.25f
#define DOUBTFUL_MISFIT 0.11f

/* A shift that fits worse than the first is tried with a shape, which is kept
 * if it leaves less than the second's share of the misfit. */
#define DEFORM_MISFIT 0.04f
#define DEFORM_SHARE 0.6f
/* A deformation's strain is the norm of its difference from the identity. Up to
 * the first a shift serves, and beyond the second it is not believed. */
#define MIN_STRAIN 0.1f
#define MAX_STRAIN 0.7f
/* The most steps for an affine search, and for any that follows a prediction.
 */
#define FEW_ITERATIONS 8

/* A predicted match must fit this well on level 1, and on level 0 within
 * SURE_MISFIT of twice the track's last misfit. */
#define PREDICTED_MISFIT 0.1f

/* An anchor fits if it is found within ANCHOR_REACH pixels, and within
 * ANCHOR_MISFIT of twice the misfit between the frames. */
#define ANCHOR_ITERATIONS 3
#define ANCHOR_REACH 1.0f
#define ANCHOR_MISFIT 0.05f
/* A frame corrects the drift by at most this many pixels, so that the motion
 * between two frames stays true. */
#define MAX_PULL 0.25f
/* An anchor that shows less drift and strain than this rests for some frames.
 */
#define CALM_DRIFT 0.15f
#define CALM_STRAIN 0.02f
#define REST_FRAMES 3
/* An anchor is renewed when it has failed more often in a row than a blurred
 * frame or two explain, or when the patch has grown or shrunk by so much. */
#define MAX_FAILURES 2
#define MAX_GROWTH 1.5f
#define MAX_SHRINKAGE 1.35f

enum
{
  STAGE_FORWARD,
  STAGE_RETRY,
  STAGE_DEFORM,
  STAGE_ANCHOR,
  STAGE_BACK,
};

typedef struct
{
  /* Of the current search. */
  Comparison comparison;
  Affine affine;

  /* Of the current attempt: whether it goes by the prediction, its pass, and
   * whether all its levels have agreed. */
  int predicted, pass, agreed;
  /* The misfit of the job's match. Its shape is the identity unless deforming.
   */
  float misfit;
  int deforming;
  Matrix deformation;

  /* Where the pyramid's attempt starts, and what it gave if it failed. */
  float2 first_estimate;
  Match failed_match;
  int attempts_left;

  /* What is kept for the next frame, and the drift that the anchor showed. */
  Anchor anchor;
  float2 drift;
  int anchor_searched, renew;
} State;

/* Passes count down to 0, and each searches the level of its number. A pyramid
 * of one level is searched twice: widely in pass 1, and finely in pass 0. */
INLINE int
first_pass (SettingsPointer settings)
{
  return MAX (settings->levels - 1, 1);
}

INLINE int
first_pass_back (SettingsPointer settings)
{
  return MIN (first_pass (settings), BACK_LEVEL);
}

INLINE bool
strains_beyond (Matrix deformation, float strain)
{
  return squared_norm (deformation - IDENTITY) > strain * strain;
}

/* Starts the search of the job's stage and pass. Those for a deformation and
 * for the anchor keep the template of the forward search on level 0. */
INLINE void
begin_stage (SettingsPointer settings, SHARED Job *job, SHARED State *state)
{
  SHARED Search *s = &job->search;
  bool back = job->stage == STAGE_BACK;
  bool fine = state->pass <= 1 && state->pass < first_pass (settings);
  bool affine = job->stage == STAGE_DEFORM || (fine && state->deforming);
  bool rough = state->pass > 0 || back;
  int size = fine ? settings->fine_window : settings->window;

  if (job->stage == STAGE_ANCHOR) {
    s->to = anchor_level (settings, job->old_anchor);
    move_window (s, state->anchor.position, size);
    state->comparison.kind = SEARCH_AFFINE;
    begin_affine (
        settings, s, &state->affine, state->anchor.shape, 0, ANCHOR_ITERATIONS);
    return;
  }
  if (job->stage != STAGE_DEFORM) {
    job->level = MIN (state->pass, settings->levels - 1);
    begin_search (settings, job, back, size);
    begin_weights (&state->comparison,
        job->stage == STAGE_RETRY ? SEARCH_PLAIN
            : fine                ? SEARCH_FINE
                                  : SEARCH_WIDE);
    state->affine.n_known = 0;
    /* Only the search that gives the position needs to be exact. */
    if (rough)
      s->epsilon *= 10;
    if (state->predicted)
      s->steps_left = MIN (s->steps_left, FEW_ITERATIONS);
  }
  if (affine) {
    Matrix shape = back ? invert (state->deformation) : state->deformation;

    state->comparison.kind = SEARCH_AFFINE;
    begin_affine (
        settings, s, &state->affine, shape, shape - IDENTITY, FEW_ITERATIONS);
  }
}

/* The track's deformation into the previous frame, as far as it is known. */
INLINE Matrix
last_deformation (SHARED const Job *job)
{
  __global const Anchor *old = job->old_anchor;

  return old ? old->deformation : IDENTITY;
}

INLINE void
begin_attempt (SettingsPointer settings, SHARED Job *job, SHARED State *state,
    bool predicted)
{
  state->attempts_left--;
  state->predicted = state->agreed = predicted;
  state->pass =
      predicted ? MIN (1, first_pass (settings) - 1) : first_pass (settings);
  state->deforming = strains_beyond (last_deformation (job), MIN_STRAIN);
  state->deformation = state->deforming ? last_deformation (job) : IDENTITY;
  job->stage = STAGE_FORWARD;
  /* Where the view grows, the motion grows with it. */
  job->estimate = predicted
      ? job->start + apply (state->deformation, job->motion)
      : state->first_estimate;
}

/* Takes in what a search on a coarse pass @found, with which @misfit. */
INLINE void
descend (SettingsPointer settings, SHARED Job *job, SHARED State *state,
    Match found, float misfit)
{
  int pass = state->pass;
  bool lost = found.status != CLV_TRACK_TRACKED || misfit > PREDICTED_MISFIT;
  bool retry = job->stage == STAGE_FORWARD && pass == first_pass (settings) &&
      misfit > RETRY_MISFIT;

  if (job->stage == STAGE_BACK) {
    if (pass == first_pass_back (settings) && misfit > CONTEXT_MISFIT &&
        state->misfit > SURE_MISFIT)
      job->match.status = CLV_TRACK_MISMATCH;
  } else if (state->predicted) {
    if (lost)
      job->match.status = CLV_TRACK_MISMATCH;
  } else if (retry) {
    job->match.position = found.position;
    state->misfit = misfit;
    job->stage = STAGE_RETRY;
    return;
  } else {
    if (job->stage == STAGE_RETRY && misfit >= state->misfit) {
      found.position = job->match.position;
      misfit = state->misfit;
    }
    if (pass >= first_pass_back (settings))
      state->agreed = misfit < CONTEXT_MISFIT;
    /* A new track skips nothing, as it has no second attempt. */
    if (pass > 1 && misfit < SKIP_MISFIT && job->old_anchor)
      pass = squared_length (found.position - job->start - job->motion) <
              STEADY_REACH * STEADY_REACH
          ? 1
          : pass - 1;
    job->stage = STAGE_FORWARD;
  }
  job->estimate = found.position;
  state->pass = pass - 1;
}

INLINE void
go_back (SettingsPointer settings, SHARED Job *job, SHARED State *state)
{
  /* The search back would compare the same windows, and stay where it is. */
  bool sure = state->agreed && state->misfit < SURE_MISFIT &&
      settings->fb_threshold >= AGREEMENT;
  bool needless = sure || settings->fb_threshold == 0;

  job->stage = needless ? STAGE_DONE : STAGE_BACK;
  job->estimate = job->start;
  state->pass = state->agreed ? 0 : first_pass_back (settings);
}

/* Judges the job's match, and goes on to the anchor or back. */
INLINE void
end_forward (SettingsPointer settings, SHARED Job *job, SHARED State *state)
{
  float limit = state->agreed ? MAX_MISFIT : DOUBTFUL_MISFIT;
  bool anchor_due = job->old_anchor && !state->anchor_searched &&
      (state->anchor.rest < 0 || state->deforming);

  if (job->match.status == CLV_TRACK_TRACKED && state->misfit > limit)
    job->match.status = CLV_TRACK_MISMATCH;
  job->match.status = forward_status (settings, job->match);

  if (anchor_due)
    job->stage = STAGE_ANCHOR;
  else
    go_back (settings, job, state);
}

/* Takes in what the forward search on level 0 @found. */
INLINE void
take_match (SettingsPointer settings, SHARED Job *job, SHARED State *state,
    Match found, float misfit)
{
  job->match = found;
  state->misfit = misfit;
  if (state->deforming)
    state->deformation = state->affine.shape;

  bool unlikely = strains_beyond (state->deformation, MAX_STRAIN) ||
      (state->predicted && misfit > 2 * state->anchor.misfit + SURE_MISFIT);
  bool poor_shift = !state->deforming && found.status == CLV_TRACK_TRACKED &&
      misfit > DEFORM_MISFIT;

  if (unlikely)
    job->match.status = forward_status (
        settings, (Match){ found.position, 0, CLV_TRACK_MISMATCH });
  else if (poor_shift)
    job->stage = STAGE_DEFORM;
  else
    end_forward (settings, job, state);
}

/* Takes in what the search for a deformation @found. */
INLINE void
take_deformation (SettingsPointer settings, SHARED Job *job,
    SHARED State *state, Match found, float misfit)
{
  if (found.status == CLV_TRACK_TRACKED &&
      !strains_beyond (state->affine.shape, MAX_STRAIN) &&
      misfit < DEFORM_SHARE * state->affine.first_misfit) {
    job->match = found;
    state->misfit = misfit;
    state->deformation = state->affine.shape;
    state->deforming = true;
  }
  end_forward (settings, job, state);
}

/* Whether an anchor with @shape is still of about the patch's size. */
INLINE bool
is_in_scale (Matrix shape)
{
  float across = squared_length (shape.xy), down = squared_length (shape.zw);

  return MIN (across, down) > 1 / (MAX_GROWTH * MAX_GROWTH) &&
      MAX (across, down) < MAX_SHRINKAGE * MAX_SHRINKAGE;
}

/* Takes in where in the anchor the template was @found. The template is of the
 * previous frame, and so are the drift and the shape that this gives. */
INLINE void
take_anchor (SettingsPointer settings, SHARED Job *job, SHARED State *state,
    Match found, float misfit)
{
  SHARED Anchor *anchor = &state->anchor;
  Matrix to_frame = invert (state->affine.shape);
  float2 drift = apply (to_frame, found.position - anchor->position);
  bool fits = found.status == CLV_TRACK_TRACKED &&
      squared_length (drift) < ANCHOR_REACH * ANCHOR_REACH &&
      misfit < 2 * state->misfit + ANCHOR_MISFIT;
  bool rigid = squared_norm (state->affine.strain) < CALM_STRAIN * CALM_STRAIN;
  bool calm = fits && rigid && squared_length (drift) < CALM_DRIFT * CALM_DRIFT;

  if (fits) {
    /* A deformation that the searches between frames missed shows here. */
    anchor->deformation = multiply (to_frame, anchor->shape);
    anchor->shape = state->affine.shape;
    state->drift = drift;
  }
  anchor->failures = fits ? 0 : anchor->failures + 1;
  anchor->rest = calm ? REST_FRAMES : 0;
  state->renew =
      anchor->failures > MAX_FAILURES || !is_in_scale (anchor->shape);
  state->anchor_searched = true;
  go_back (settings, job, state);
}

/* Goes on from a search that is over. */
INLINE void
advance (SettingsPointer settings, SHARED Job *job, SHARED State *state)
{
  Match found = job->search.match;
  float misfit = job->search.misfit, scale = 1 << job->level;
  /* A prediction is expected to be off, and has rougher searches. */
  float reach = AGREEMENT * (state->predicted ? 2 : scale);

  bool checked =
      job->stage == STAGE_FORWARD && (!state->predicted || state->pass == 0);

  found.position *= scale;
  if (checked &&
      squared_length (found.position - job->estimate) > reach * reach)
    state->agreed = false;

  if (state->pass > 0) {
    descend (settings, job, state, found, misfit);
  } else if (job->stage == STAGE_FORWARD) {
    take_match (settings, job, state, found, misfit);
  } else if (job->stage == STAGE_DEFORM) {
    take_deformation (settings, job, state, found, misfit);
  } else if (job->stage == STAGE_ANCHOR) {
    take_anchor (settings, job, state, found, misfit);
  } else {
    job->match.status = misfit > MAX_MISFIT
        ? CLV_TRACK_MISMATCH
        : backward_status (settings, job->start, found);
    job->stage = STAGE_DONE;
  }
}

/* Makes the other attempt, or ends the track as the pyramid's attempt did. */
INLINE void
fail_attempt (SettingsPointer settings, SHARED Job *job, SHARED State *state)
{
  if (!state->predicted)
    state->failed_match = job->match;
  if (state->attempts_left > 0) {
    job->match.status = CLV_TRACK_TRACKED;
    begin_attempt (settings, job, state, !state->predicted);
  } else {
    job->match = state->failed_match;
    job->stage = STAGE_DONE;
  }
}

INLINE void
pull_to_anchor (SettingsPointer settings, SHARED Job *job, SHARED State *state)
{
  float2 pull = -apply (state->deformation, state->drift);

  job->match.position +=
      pull * (MAX_PULL / MAX (sqrt (squared_length (pull)), MAX_PULL));
  job->match.status = forward_status (settings, job->match);
}

INLINE void
start (SettingsPointer settings, SHARED Job *job, SHARED State *state)
{
  __global const Anchor *old = job->old_anchor;

  if (old)
    state->anchor = *old;
  state->anchor.rest = old ? old->rest - 1 : 0;
  state->anchor.deformation = IDENTITY;
  state->drift = 0;
  state->anchor_searched = false;
  state->renew = !old;

  state->first_estimate = job->estimate;
  state->attempts_left = old ? 2 : 1;
  begin_attempt (settings, job, state,
      !job->guided && strains_beyond (last_deformation (job), MIN_STRAIN));
  begin_stage (settings, job, state);
}

INLINE void
measure (Scratch scratch, SettingsPointer settings, SHARED const Search *s,
    SHARED State *state, Run *sums)
{
  float centre = take_patch (scratch, s, &state->comparison);
  Share share = share_window (s->window.size);

  clear_sums (sums, N_SUMS);
  if (state->comparison.kind == SEARCH_AFFINE)
    measure_affine (scratch, share, s, &state->affine, centre, sums);
  else
    measure_shift (scratch, share, s, &state->comparison, centre, sums);
}

INLINE void
update (SettingsPointer settings, SHARED Job *job, SHARED State *state,
    SHARED const float4 *totals)
{
  SHARED Search *s = &job->search;

  s->fresh = false;
  if (s->match.status == CLV_TRACK_TRACKED) {
    if (state->comparison.kind == SEARCH_AFFINE)
      step_affine (settings, s, &state->affine, totals);
    else
      step_shift (settings, s, &state->comparison, totals);
  }

  bool searching = s->match.status == CLV_TRACK_TRACKED && s->steps_left > 0;

  if (searching)
    return;

  advance (RELOAD (settings, job), RELOAD (job, job), RELOAD (state, job));
  if (job->match.status != CLV_TRACK_TRACKED)
    fail_attempt (settings, job, state);
  else if (job->stage == STAGE_DONE)
    pull_to_anchor (settings, job, state);
  if (job->stage != STAGE_DONE)
    begin_stage (
        RELOAD (settings, job), RELOAD (job, job), RELOAD (state, job));
}

/* Brings the anchor's shape up to this frame, and stores it. */
INLINE void
finish (
    SettingsPointer settings, SHARED const Job *job, SHARED const State *state)
{
  if (job->match.status != CLV_TRACK_TRACKED)
    return;

  Anchor anchor = state->anchor;

  if (state->renew) {
    anchor.position = job->start - state->drift;
    anchor.shape = IDENTITY;
    anchor.failures = 0;
  }
  anchor.shape = multiply (anchor.shape, invert (state->deformation));
  if (state->deforming)
    anchor.deformation = state->deformation;
  anchor.misfit = state->misfit;
  store_anchor (settings, job, anchor, state->renew);
}
