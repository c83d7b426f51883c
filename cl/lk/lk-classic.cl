/* SPDX-License-Identifier: MIT */
/* Plain pyramidal Lucas-Kanade: a search forward on each level, and back. */

/* A round's sums are those of measure_steps(), or the error, and from
 * PATCH_SUMS on the three of prepare(). With the largest window, a GPU's local
 * memory has room for no more than 21. */
#ifdef VARIANT_GPU
#define PATCH_SUMS 18
#define N_SUMS 21
#else
#define PATCH_SUMS 2
#define N_SUMS 8
#endif

enum
{
  STAGE_FORWARD,
  STAGE_BACK,
};

/* The places of the sums. D is the difference between the windows. */
enum
{
  SUM_D_GX,
  SUM_D_GY,
  SUM_ERROR = SUM_D_GX,
  SUM_GX_GX = PATCH_SUMS,
  SUM_GX_GY,
  SUM_GY_GY,
};

typedef struct
{
  /* The patch's sums of gx gx, gx gy and gy gy. */
  float3 g;
  /* The motion of the first estimate. The search back starts with its opposite.
   */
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
        sums[SUM_GX_GX] += cell.gx * cell.gx;
        sums[SUM_GX_GY] += cell.gx * cell.gy;
        sums[SUM_GY_GY] += cell.gy * cell.gy;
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
        sums[SUM_ERROR] += MAX (d, -d) * used;
      } else {
        sums[SUM_D_GX] += d * cell.gx;
        sums[SUM_D_GY] += d * cell.gy;
      }
      above = below;
    }
  }
}

#ifdef VARIANT_GPU

/* A large GPU waits for the track with the most rounds, so there a round serves
 * many steps. The sums of d gx and d gy are linear in the pixels: between whole
 * positions of the window they are the interpolation of the sums at those. A
 * round surveys the nearest 3 by 3, and the leader steps until it leaves them.
 */

#if MAX_WINDOW > MAX_GROUP
#error "A work-item surveys one strip."
#endif

/* The first of the whole positions around @window. */
INLINE int2
survey_corner (Window window)
{
  /* Oclgrind miscomputes the negation of a comparison of vectors. */
  return window.corner -
      (int2) (window.fraction.x < 0.5f, window.fraction.y < 0.5f);
}

INLINE float3
load_three (Level level, int x, int y, bool within)
{
  __global const uchar *p = level_row (level, y, within) + x;

  return (float3) (load_run (p), load_run (p + 1), load_run (p + 2));
}

/* Adds up d gx and d gy for each of the nine positions, row by row. */
INLINE void
survey (Scratch scratch, Share share, Level level, Window window, bool within,
    Run *sums)
{
  int2 corner = survey_corner (window);
  int strip = share.first_strip, x = corner.x + strip;
  float3 rows[3];

  if (strip >= window.size)
    return;

  rows[1] = load_three (level, x, corner.y + share.top, within);
  rows[2] = load_three (level, x, corner.y + share.top + 1, within);
  for (int y = share.top; y < share.bottom; y++) {
    Cell cell = load_cell (scratch, window.size, strip, y);

    rows[0] = rows[1];
    rows[1] = rows[2];
    rows[2] = load_three (level, x, corner.y + y + 2, within);
#pragma unroll
    for (int i = 0; i < 9; i++) {
      float3 row = rows[i / 3];
      float d = (i % 3 == 0 ? row.x : i % 3 == 1 ? row.y : row.z) - cell.value;

      sums[2 * i + SUM_D_GX] += d * cell.gx;
      sums[2 * i + SUM_D_GY] += d * cell.gy;
    }
  }
}

/* Adds up what take_steps() needs. */
INLINE void
measure_steps (Scratch scratch, Share share, SHARED const Search *s,
    bool within, Run *sums)
{
  survey (scratch, share, s->to, s->window, within, sums);
}

INLINE void
take_steps (SHARED Search *s, float3 g, SHARED const float4 *totals)
{
  SHARED const float2 *surveyed = (SHARED const float2 *) totals;
  int2 corner = survey_corner (s->window);
  int2 at = s->window.corner - corner;

  do {
    SHARED const float2 *b = surveyed + 3 * at.y + at.x;
    float2 f = s->window.fraction;

    take_step (s,
        newton_step (
            g, mix (mix (b[0], b[1], f.x), mix (b[3], b[4], f.x), f.y)));
    at = s->window.corner - corner;
  } while (s->steps_left > 0 && s->match.status == CLV_TRACK_TRACKED &&
      (uint) (at.x | at.y) < 2);
}

#else

INLINE void
measure_steps (Scratch scratch, Share share, SHARED const Search *s,
    bool within, Run *sums)
{
  compare (scratch, share, s->to, s->window, within, false, sums);
}

INLINE void
take_steps (SHARED Search *s, float3 g, SHARED const float4 *totals)
{
  take_step (s, newton_step (g, total_pair (totals, SUM_D_GX)));
}

#endif

INLINE void
measure (Scratch scratch, SettingsPointer settings, SHARED const Search *s,
    SHARED State *state, Run *sums)
{
  Share share = share_window (settings->window);

  clear_sums (sums, N_SUMS);
  if (s->fresh && rows_within (s->from, s->patch))
    prepare (scratch, share, s->from, s->patch, true, sums);
  else if (s->fresh)
    prepare (scratch, share, s->from, s->patch, false, sums);

  if (s->steps_left == 0)
    compare (scratch, share, s->to, s->window, false, true, sums);
  else if (rows_within (s->to, s->window))
    measure_steps (scratch, share, s, true, sums);
  else
    measure_steps (scratch, share, s, false, sums);
}

INLINE void
start (SettingsPointer settings, SHARED Job *job, SHARED State *state)
{
  job->stage = STAGE_FORWARD;
  job->level = settings->levels - 1;
  state->motion = job->estimate - job->start;
  begin_search (settings, job, false, settings->window);
}

/* Goes on from a search that is over. */
INLINE void
advance (SettingsPointer settings, SHARED Job *job, SHARED State *state)
{
  Match found = job->search.match;

  job->estimate = found.position * (1 << job->level);
  if (job->level > 0) {
    job->level--;
  } else if (job->stage == STAGE_BACK) {
    job->match.status = backward_status (settings, job->start, found);
    job->stage = STAGE_DONE;
  } else {
    job->match = found;
    job->match.status = forward_status (settings, found);
    job->estimate -= state->motion;
    job->stage =
        settings->fb_threshold > 0 && job->match.status == CLV_TRACK_TRACKED
        ? STAGE_BACK
        : STAGE_DONE;
    job->level = settings->levels - 1;
  }
  if (job->stage != STAGE_DONE)
    begin_search (settings, job, job->stage == STAGE_BACK, settings->window);
}

INLINE void
update (SettingsPointer settings, SHARED Job *job, SHARED State *state,
    SHARED const float4 *totals)
{
  SHARED Search *s = &job->search;
  float area = settings->window * settings->window;
  bool over = s->steps_left == 0;

  if (s->fresh) {
    s->fresh = false;
    state->g = total_triple (totals, SUM_GX_GX);
    if (s->match.status == CLV_TRACK_TRACKED &&
        !has_texture (state->g, area, settings->min_eigenvalue))
      s->match.status = CLV_TRACK_LOW_TEXTURE;
  }

  if (over) {
    s->match.error = total (totals, SUM_ERROR) / area;
  } else if (s->match.status == CLV_TRACK_TRACKED) {
    take_steps (s, state->g, totals);
    /* The error takes one more round, and only one search needs it. */
    over = s->steps_left == 0 && (job->stage == STAGE_BACK || job->level > 0);
  }
  if (over || s->match.status != CLV_TRACK_TRACKED)
    advance (settings, job, state);
}

INLINE void
finish (
    SettingsPointer settings, SHARED const Job *job, SHARED const State *state)
{
}
