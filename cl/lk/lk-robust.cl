/* SPDX-License-Identifier: MIT */
/* Lucas-Kanade on one level, with a gain and an offset between the windows,
 * and with weights that discount the pixels of another surface. */

/* A fine window's weight falls to zero this many pixels beyond its rim. */
#define BELL_SKIRT 2.5f
/* It also falls with the difference from the centre pixel, towards zero at this
 * many grey levels, but not below this factor. */
#define UNLIKE_LEVELS 80.0f
#define UNLIKE_WEIGHT 0.25f
/* A pixel with this many times the window's residual has no weight. */
#define OUTLIER_SIGMAS 6.0f

/* The weighted sums of one comparison. t is the window searched for, gx and gy
 * its gradient, and j the window where the search stands. */
typedef struct
{
  float weight, t, j, tt, jj, tj;
  float2 g, tg, jg;
  float3 gg;
} Moments;

/* What one comparison tells the next: a pixel has the residual
 * r = gain j + offset - scale t, and Tukey's weight (1 - r r)^2. */
typedef struct
{
  float gain, offset, scale;
} Fit;

INLINE float
sample_point (Level level, float2 point)
{
  Window pixel = window_at (point, 1);

  return lerp (sample_across (level, pixel, 0, 0),
      sample_across (level, pixel, 0, 1), pixel.fraction.y)
      .s0;
}

/* Keeps the window's cells, less the value at its @centre. A @fine window
 * favours pixels that are near the centre and like it. */
INLINE void
prepare (Scratch scratch, Share share, Level level, Window window, float centre,
    bool fine)
{
  float middle = 0.5f * (window.size - 1), reach = middle + BELL_SKIRT;
  float falloff = fine ? 1 / (reach * reach) : 0;
  float unlike = fine ? 1 / (UNLIKE_LEVELS * UNLIKE_LEVELS) : 0;

  for (int strip = share.first_strip; LANES * strip < window.size;
       strip += GROUP_SIZE) {
    Scharr scharr = scharr_start (level, window, strip);
    Run used = (scharr.left + scharr.right) * (1 / SCHARR_SCALE);
    Run dx = LANE_INDEX + (LANES * strip - middle);
    Run across = 1 - falloff * dx * dx;

    for (int y = share.top - 3; y < share.bottom; y++) {
      Cell cell = scharr_next (&scharr, level, window, strip, y);

      if (y >= share.top) {
        Run bell = across - falloff * (y - middle) * (y - middle);

        bell = MAX (bell, (Run) 0);
        cell.value -= centre;
        Run like = 1 - unlike * cell.value * cell.value;

        cell.weight = (uint) (window.corner.y + y) < (uint) level.size.y
            ? used * bell * bell * bell * MAX (like, (Run) UNLIKE_WEIGHT)
            : (Run) 0;
        store_cell (scratch, strip * window.size + y, cell);
      }
    }
  }
}

INLINE void
add_current (Sum *sums, Cell cell, Run j)
{
  Run wj = cell.weight * j;

  sums[0] = add_product (sums[0], cell.weight, j);
  sums[1] = add_product (sums[1], wj, j);
  sums[2] = add_product (sums[2], wj, cell.gx);
  sums[3] = add_product (sums[3], wj, cell.gy);
  sums[4] = add_product (sums[4], wj, cell.value);
}

INLINE void
add_template (Sum *sums, Cell cell)
{
  Run wt = cell.weight * cell.value;
  Run wx = cell.weight * cell.gx, wy = cell.weight * cell.gy;

  sums[5] = add_product (sums[5], cell.weight, (Run) 1);
  sums[6] = add_product (sums[6], wt, (Run) 1);
  sums[7] = add_product (sums[7], wt, cell.value);
  sums[8] = add_product (sums[8], wx, (Run) 1);
  sums[9] = add_product (sums[9], wy, (Run) 1);
  sums[10] = add_product (sums[10], wt, cell.gx);
  sums[11] = add_product (sums[11], wt, cell.gy);
  sums[12] = add_product (sums[12], wx, cell.gx);
  sums[13] = add_product (sums[13], wx, cell.gy);
  sums[14] = add_product (sums[14], wy, cell.gy);
}

/* Pixels that are off either picture have no weight. Unless @reweigh, the
 * weights are the cells' own, and only the sums with j in them are made. */
INLINE void
compare (Scratch scratch, Share share, Level level, Window window, float centre,
    Fit fit, bool reweigh, Sum *sums)
{
  int top = MAX (share.top, -window.corner.y);
  int bottom = MIN (share.bottom, level.size.y - 1 - window.corner.y);

  for (int strip = share.first_strip;
       LANES * strip < window.size && top < bottom; strip += GROUP_SIZE) {
    int x = window.corner.x + LANES * strip;
    __global const uchar *row =
        level.pixels + (window.corner.y + top) * level.stride;
    Run inside = lanes_within (x, level.size.x - 1);
    Run above = sample_row (row, x, window.fraction.x) - centre;

    for (int y = top; y < bottom; y++) {
      row += level.stride;

      Run below = sample_row (row, x, window.fraction.x) - centre;
      Run j = lerp (above, below, window.fraction.y);
      Cell cell = load_cell (scratch, strip * window.size + y);

      if (reweigh) {
        Run r = fit.gain * j + (fit.offset - fit.scale * cell.value);
        Run trust = inside - r * r;

        trust = MAX (trust, (Run) 0);
        cell.weight = cell.weight * trust * trust;
        add_template (sums, cell);
      }
      add_current (sums, cell, j);
      above = below;
    }
  }
}

/* Brings @m up to date with the search standing at @window. */
INLINE void
measure (Scratch scratch, Share share, Level level, Window window, float centre,
    Fit fit, bool reweigh, Moments *m)
{
  Sum sums[16];
  float4 s[4];

  clear_sums (sums, 16);
  /* Two calls, so that each loop is compiled for its own case. */
  if (reweigh)
    compare (scratch, share, level, window, centre, fit, true, sums);
  else
    compare (scratch, share, level, window, centre, fit, false, sums);
  total_sums (scratch, sums, 4, s);

  m->j = s[0].x;
  m->jj = s[0].y;
  m->jg = s[0].zw;
  m->tj = s[1].x;
  if (reweigh) {
    m->weight = s[1].y;
    m->t = s[1].z;
    m->tt = s[1].w;
    m->g = s[2].xy;
    m->tg = s[2].zw;
    m->gg = s[3].xyz;
  }
}

/* Turns sums into means, and sums of products into covariances. */
INLINE Moments
centre_moments (Moments m)
{
  float scale = 1 / MAX (m.weight, 1e-6f);
  float t = m.t * scale, j = m.j * scale;
  float2 g = m.g * scale;

  /* The variances include that of rounding, so they are never zero. */
  return (Moments){ m.weight, t, j, m.tt * scale - t * t + 0.08f,
    m.jj * scale - j * j + 0.08f, m.tj * scale - t * j, g, m.tg * scale - t * g,
    m.jg * scale - j * g, m.gg * scale - g.xxy * g.xyy };
}

typedef enum
{
  /* The whole window, without gain or offset. It reaches furthest when the
   * brightness has not changed. */
  SEARCH_PLAIN,
  SEARCH_WIDE,
  /* Weighted: more exact, but with less reach. */
  SEARCH_FINE,
} SearchKind;

/* A search of @to, from @estimate, for what is around @point in @from. */
typedef struct
{
  Level from, to;
  float2 point, estimate;
  SearchKind kind;
  int iterations;
  float epsilon;
} Search;

INLINE Match
search (Scratch scratch, const Settings *settings, Search s)
{
  bool fine = s.kind == SEARCH_FINE;
  int size = fine ? settings->fine_window : settings->window;
  float centre = sample_point (s.from, s.point);
  Share share = share_window (size);
  Match match = { s.estimate, 0, TRACK_TRACKED, 2 };
  float2 last_step = NO_STEP;
  bool was_whole = false;
  Moments sums;
  Fit fit;

  fit.gain = fit.offset = fit.scale = 0;
  prefetch_window (s.from, s.point, size);
  prefetch_window (s.to, s.estimate, size);
  prepare (scratch, share, s.from, window_at (s.point, size), centre, fine);
  if (!window_touches (s.to, s.estimate, size))
    match.status = TRACK_LEFT_FRAME;

  bool busy = match.status == TRACK_TRACKED;

  for (int i = 1; busy; i++) {
    Window window = window_at (match.position, size);
    bool whole = !fine && window_within (s.to, window, 0, 1);

    measure (scratch, share, s.to, window, centre, fit, !(whole && was_whole),
        &sums);
    was_whole = whole;

    Moments m = centre_moments (sums);
    /* Matching the contrast, unlike regression, holds far from the match. */
    float gain = sqrt (m.tt / m.jj);
    float residual = MAX (2 * (m.tt - gain * m.tj), 0.0f);
    float3 g = m.gg;
    float2 b = gain * m.jg - m.tg;

    if (s.kind == SEARCH_PLAIN) {
      g += m.g.xxy * m.g.xyy;
      b = m.jg - m.tg + (m.j - m.t) * m.g;
    } else if (fine) {
      /* What a change of gain would explain says nothing about position. */
      float2 along = m.tg / m.tt;

      g -= along.xxy * m.tg.xyy;
      b += 0.5f * residual * along;
      fit.scale = 1 / (OUTLIER_SIGMAS * sqrt (residual + 1));
      fit.gain = fit.scale * gain;
      fit.offset = fit.scale * m.t - fit.gain * m.j;
    }
    match.error = sqrt (residual);
    match.misfit = 0.5f * residual / m.tt;
    if (has_texture (g * m.weight, m.weight, settings->min_eigenvalue)) {
      busy = !take_step (
                 &match.position, newton_step (g, b), &last_step, s.epsilon) &&
          i < s.iterations;
      if (!window_touches (s.to, match.position, size))
        match.status = TRACK_LEFT_FRAME;
    } else {
      match.status = TRACK_LOW_TEXTURE;
    }
    busy = busy && match.status == TRACK_TRACKED;
  }
  return match;
}
