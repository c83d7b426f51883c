/* SPDX-License-Identifier: MIT */
/* Plain pyramidal Lucas-Kanade: a search forward on each level, and back. */

#define N_SUMS 8

enum
{
  LEG_FORWARD,
  LEG_BACK,
};

typedef struct
{
  /* The patch's sums of gx gx, gx gy and gy gy. */
  float3 g;
  /* The first estimate's. The search back starts with its opposite. */
  float2 motion;
} State;

/* Keeps the window's cells, and adds up gx gx, gx gy and gy gy. */
INLINE void
prepare (Scratch scratch, Share share, Level level, Window window, bool within,
    Run *sums)
{
  for (int strip = share.first_strip; LANES * strip < window.size;
       strip += GROUP_SIZE) {
    Scharr scharr = scharr_start (level, window, strip);

    for (int y = share.top - 3; y < share.bottom; y++) {
      Cell cell = scharr_next (&scharr, level, window, strip, y, within);

      if (y >= share.top) {
        store_cell (scratch, window.size, strip, y, cell);
        sums[0] += cell.gx * cell.gx;
        sums[1] += cell.gx * cell.gy;
        sums[2] += cell.gy * cell.gy;
      }
    }
  }
}

/* Adds up d gx and d gy, or |d| for the @error, where d is @level less the
 * cells. */
INLINE void
compare (Scratch scratch, Share share, Level level, Window window, bool within,
    bool error, Run *sums)
{
  for (int strip = share.first_strip; LANES * strip < window.size;
       strip += GROUP_SIZE) {
    Run used = lanes_within (LANES * strip, window.size);
    Run above = sample_across (level, window, strip, share.top, within);

    for (int y = share.top; y < share.bottom; y++) {
      Run below = sample_across (level, window, strip, y + 1, within);
      Cell cell = load_cell (scratch, window.size, strip, y);
      Run d = lerp (above, below, window.fraction.y) - cell.value;

      if (error) {
        sums[2] += MAX (d, -d) * used;
      } else {
        sums[0] += d * cell.gx;
        sums[1] += d * cell.gy;
      }
      above = below;
    }
  }
}

INLINE void
measure (Scratch scratch, const Settings *settings, SHARED const Search *s,
    SHARED State *state, Run *sums)
{
  Share share = share_window (settings->window);

  clear_sums (sums, N_SUMS);
  if (s->fresh && rows_within (s->from, s->patch))
    prepare (scratch, share, s->from, s->patch, true, sums + 4);
  else if (s->fresh)
    prepare (scratch, share, s->from, s->patch, false, sums + 4);

  if (s->steps_left == 0)
    compare (scratch, share, s->to, s->window, false, true, sums);
  else if (rows_within (s->to, s->window))
    compare (scratch, share, s->to, s->window, true, false, sums);
  else
    compare (scratch, share, s->to, s->window, false, false, sums);
}

INLINE void
start (const Settings *settings, SHARED Job *job, SHARED State *state)
{
  job->leg = LEG_FORWARD;
  job->level = settings->levels - 1;
  state->motion = job->estimate - job->start;
  begin_search (settings, job, false, settings->window);
}

/* Goes on from a search that is over. */
INLINE void
advance (const Settings *settings, SHARED Job *job, SHARED State *state)
{
  Match found = job->search.match;

  job->estimate = found.position * (1 << job->level);
  if (job->level > 0) {
    job->level--;
  } else if (job->leg == LEG_BACK) {
    job->match.status = backward_status (settings, job->start, found);
    job->leg = LEG_DONE;
  } else {
    job->match = found;
    job->match.status = forward_status (settings, found);
    job->estimate -= state->motion;
    job->leg = settings->fb_threshold > 0 && job->match.status == TRACK_TRACKED
        ? LEG_BACK
        : LEG_DONE;
    job->level = settings->levels - 1;
  }
  if (job->leg != LEG_DONE)
    begin_search (settings, job, job->leg == LEG_BACK, settings->window);
}

INLINE void
update (const Settings *settings, SHARED Job *job, SHARED State *state,
    SHARED const float4 *totals)
{
  SHARED Search *s = &job->search;
  float area = settings->window * settings->window;
  bool over = s->steps_left == 0;

  if (s->fresh) {
    s->fresh = false;
    state->g = totals[1].xyz;
    if (s->match.status == TRACK_TRACKED &&
        !has_texture (state->g, area, settings->min_eigenvalue))
      s->match.status = TRACK_LOW_TEXTURE;
  }

  if (over) {
    s->match.error = totals[0].z / area;
  } else if (s->match.status == TRACK_TRACKED) {
    take_step (s, newton_step (state->g, totals[0].xy));
    /* The error takes one more round, and only one search needs it. */
    over = s->steps_left == 0 && (job->leg == LEG_BACK || job->level > 0);
  }
  if (over || s->match.status != TRACK_TRACKED)
    advance (settings, job, state);
}

INLINE void
finish (
    const Settings *settings, SHARED const Job *job, SHARED const State *state)
{
}
