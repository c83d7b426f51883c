/* SPDX-License-Identifier: MIT */
/* The robust method's search on one level. It finds the position p, with a gain
 * and an offset for the exposure, that minimises
 *
 *   E(p) = sum over x of  w(x) (gain J(p + x) + offset - t(x))^2.
 *
 * The gain and offset give both windows the same weighted mean and variance, so
 * E is proportional to the misfit: 1 less the windows' correlation.
 *
 * A wide search has w = 1. A fine one discounts pixels that may belong to
 * another surface, as in Yoon and Kweon, "Adaptive support-weight approach for
 * correspondence search" (PAMI 2006), and by Tukey's biweight:
 *
 *   w(x) = (1 - |x|^2 / R^2)^3  max (1 - (t(x) - t(0))^2 / 80^2, 1/4)
 *          (1 - (r(x) / 6 sigma)^2)^2
 *
 * R is a little beyond the window's rim, r is the residual with the last
 * round's gain and offset, and sigma is its deviation. No factor goes below
 * zero. */

/* The places of the Moments among a round's sums. */
enum
{
  SUM_J,
  SUM_JJ,
  SUM_J_GX,
  SUM_J_GY,
  SUM_TJ,
  SUM_WEIGHT,
  SUM_T,
  SUM_TT,
  SUM_GX,
  SUM_GY,
  SUM_T_GX,
  SUM_T_GY,
  SUM_GX_GX,
  SUM_GX_GY,
  SUM_GY_GY,
};

#define N_SUMS 16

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

typedef enum
{
  /* The whole window, without gain or offset. It reaches furthest when the
   * brightness has not changed. */
  SEARCH_PLAIN,
  SEARCH_WIDE,
  /* Weighted: more exact, but with less reach. */
  SEARCH_FINE,
  /* The same weights, and a shape as well: see lk-affine.cl. */
  SEARCH_AFFINE,
} SearchKind;

/* What a search carries from round to round. */
typedef struct
{
  SearchKind kind;
  Moments sums;
  Fit fit;
  /* The patch's value at its centre, which is taken off all values. */
  float centre;
  /* Whether the next round's weights differ from the last one's. */
  int reweigh;
} Comparison;

INLINE float
sample_centre (Level level, Window window)
{
  Window pixel = window_at (convert_float2 (window.corner) + window.fraction +
          0.5f * (window.size - 1),
      1);

  return FIRST_LANE (lerp (sample_across (level, pixel, 0, 0, false),
      sample_across (level, pixel, 0, 1, false), pixel.fraction.y));
}

/* @bell is 1 at the centre and 0 at the end of the skirt. */
INLINE Run
favour (Run bell, Run difference)
{
  Run like =
      1 - difference * difference * (1 / (UNLIKE_LEVELS * UNLIKE_LEVELS));

  bell = MAX (bell, (Run) 0);
  return bell * bell * bell * MAX (like, (Run) UNLIKE_WEIGHT);
}

/* Keeps the window's cells, less the value at its @centre. A @fine window
 * favours pixels that are near the centre and like it. */
INLINE void
prepare (Scratch scratch, Share share, Level level, Window window, float centre,
    bool fine, bool within)
{
  float middle = 0.5f * (window.size - 1), reach = middle + BELL_SKIRT;
  float falloff = 1 / (reach * reach);

  for (int strip = share.first_strip; LANES * strip < window.size;
       strip += GROUP_SIZE) {
    Scharr scharr = scharr_start (level, window, strip);
    Run used = (scharr.left + scharr.right) * (1 / SCHARR_SCALE);
    Run dx = LANE_INDEX + (LANES * strip - middle);
    Run across = 1 - falloff * dx * dx;

    for (int y = share.top - 3; y < share.bottom; y++) {
      Cell cell = scharr_next (&scharr, level, window, strip, y, within);

      if (y < share.top)
        continue;
      cell.value -= centre;
      cell.weight =
          (within | ((uint) (window.corner.y + y) < (uint) level.size.y))
          ? used
          : (Run) 0;
      if (fine)
        cell.weight *=
            favour (across - falloff * (y - middle) * (y - middle), cell.value);
      store_cell (scratch, window.size, strip, y, cell);
    }
  }
}

INLINE void
add_current (Run *sums, Cell cell, Run j)
{
  Run wj = cell.weight * j;

  sums[SUM_J] += cell.weight * j;
  sums[SUM_JJ] += wj * j;
  sums[SUM_J_GX] += wj * cell.gx;
  sums[SUM_J_GY] += wj * cell.gy;
  sums[SUM_TJ] += wj * cell.value;
}

INLINE void
add_template (Run *sums, Cell cell)
{
  Run wt = cell.weight * cell.value;
  Run wx = cell.weight * cell.gx, wy = cell.weight * cell.gy;

  sums[SUM_WEIGHT] += cell.weight;
  sums[SUM_T] += wt;
  sums[SUM_TT] += wt * cell.value;
  sums[SUM_GX] += wx;
  sums[SUM_GY] += wy;
  sums[SUM_T_GX] += wt * cell.gx;
  sums[SUM_T_GY] += wt * cell.gy;
  sums[SUM_GX_GX] += wx * cell.gx;
  sums[SUM_GX_GY] += wx * cell.gy;
  sums[SUM_GY_GY] += wy * cell.gy;
}

/* A CPU without AVX-512 has too few registers for all the sums, and makes those
 * of the template in a pass of their own. */
#define TWO_PASSES (LANES == 8)

/* A row, interpolated across and less @centre. */
INLINE Run
sample_centred (__global const uchar *p, float fraction, float centre)
{
  return load_run (p + 1) * fraction + (load_run (p) * (1 - fraction) - centre);
}

/* With @trust, pixels lose weight by their residual, and all of it off the
 * picture. Unless @reweigh, only the sums with j in them are made. */
INLINE void
compare (Scratch scratch, Share share, Level level, Window window, float centre,
    Fit fit, bool reweigh, bool trust, Run *sums)
{
  int top = MAX (share.top, -window.corner.y);
  int bottom = MIN (share.bottom, level.size.y - 1 - window.corner.y);
  Run weights[TWO_PASSES ? MAX_WINDOW : 1];

  for (int strip = share.first_strip;
       LANES * strip < window.size && top < bottom; strip += GROUP_SIZE) {
    int x = window.corner.x + LANES * strip;
    __global const uchar *p =
        level.pixels + (window.corner.y + top) * level.stride + x;
    Run inside = lanes_within (x, level.size.x - 1);
    Run above = sample_centred (p, window.fraction.x, centre);

    for (int y = top; y < bottom; y++) {
      p += level.stride;

      Run below = sample_centred (p, window.fraction.x, centre);
      Run j = lerp (above, below, window.fraction.y);
      Cell cell = load_cell (scratch, window.size, strip, y);

      if (trust) {
        Run r = fit.gain * j + (fit.offset - fit.scale * cell.value);
        Run root = MAX (inside - r * r, (Run) 0);

        cell.weight = cell.weight * root * root;
      }
      if (reweigh && TWO_PASSES)
        weights[y] = cell.weight;
      else if (reweigh)
        add_template (sums, cell);
      add_current (sums, cell, j);
      above = below;
    }
    for (int y = top; reweigh && TWO_PASSES && y < bottom; y++) {
      Cell cell = load_cell (scratch, window.size, strip, y);

      cell.weight = weights[y];
      add_template (sums, cell);
    }
  }
}

/* Takes in the template on a search's first round. Returns its centre's value.
 */
INLINE float
take_patch (Scratch scratch, SHARED const Search *s, SHARED Comparison *c)
{
  if (!s->fresh)
    return c->centre;

  Share share = share_window (s->patch.size);
  float centre = sample_centre (s->from, s->patch);
  bool fine = c->kind >= SEARCH_FINE;

  if (IS_LEADER)
    c->centre = centre;
  if (rows_within (s->from, s->patch))
    prepare (scratch, share, s->from, s->patch, centre, fine, true);
  else
    prepare (scratch, share, s->from, s->patch, centre, fine, false);
  return centre;
}

/* The part of a round that all work-items do. */
INLINE void
measure_shift (Scratch scratch, Share share, SHARED const Search *s,
    SHARED const Comparison *c, float centre, Run *sums)
{
  /* Several calls, so that each loop is compiled for its own case. A first
   * round has no residuals yet. */
  if (!c->reweigh)
    compare (
        scratch, share, s->to, s->window, centre, c->fit, false, false, sums);
  else if (LANES > 1 && s->fresh && window_within (s->to, s->window, 0, 1))
    compare (
        scratch, share, s->to, s->window, centre, c->fit, true, false, sums);
  else
    compare (
        scratch, share, s->to, s->window, centre, c->fit, true, true, sums);
}

INLINE void
take_current (SHARED Moments *m, SHARED const float4 *totals)
{
  m->j = total (totals, SUM_J);
  m->jj = total (totals, SUM_JJ);
  m->jg = total_pair (totals, SUM_J_GX);
  m->tj = total (totals, SUM_TJ);
}

INLINE void
take_template (SHARED Moments *m, SHARED const float4 *totals)
{
  m->weight = total (totals, SUM_WEIGHT);
  m->t = total (totals, SUM_T);
  m->tt = total (totals, SUM_TT);
  m->g = total_pair (totals, SUM_GX);
  m->tg = total_pair (totals, SUM_T_GX);
  m->gg = total_triple (totals, SUM_GX_GX);
}

/* Turns sums into means, and sums of products into covariances. */
INLINE Moments
centre_moments (Moments m)
{
  float scale = 1 / MAX (m.weight, 1e-6f);
  float t = m.t * scale, j = m.j * scale;
  float2 g = m.g * scale;
  float tt = m.tt * scale - t * t, jj = m.jj * scale - j * j;

  /* The variances include that of 8-bit rounding, so they are never zero. */
  return (Moments){ m.weight, t, j, MAX (tt, 0.0f) + 0.08f,
    MAX (jj, 0.0f) + 0.08f, m.tj * scale - t * j, g, m.tg * scale - t * g,
    m.jg * scale - j * g, m.gg * scale - g.xxy * g.xyy };
}

typedef struct
{
  /* What gives j the contrast of t, and 1 less their correlation. */
  float gain, misfit;
} Contrast;

/* Matching the contrast, unlike regression, holds far from the match. */
INLINE Contrast
match_contrast (Moments m)
{
  float gain = sqrt (m.tt / m.jj);

  return (Contrast){ gain, MAX (1 - gain * m.tj / m.tt, 0.0f) };
}

INLINE void
begin_weights (SHARED Comparison *c, SearchKind kind)
{
  c->kind = kind;
  c->fit.gain = c->fit.offset = c->fit.scale = 0;
  c->reweigh = true;
}

/* The smoothed gradient understates fine texture, so there the steps overshoot
 * and alternate. A @step that turns back on the @last one is shortened to where
 * the secant through the two puts the solution. */
INLINE float2
damp (float2 step, float2 last)
{
  float back = -(step.x * last.x + step.y * last.y) / squared_length (last);

  back = back > 0 ? MIN (back, 1.0f) : 0;
  return step + back * back / (1 + back) * last;
}

/* Takes a step, given the totals of a round. */
INLINE void
step_shift (SettingsPointer settings, SHARED Search *s, SHARED Comparison *c,
    SHARED const float4 *totals)
{
  take_current (&c->sums, totals);
  if (c->reweigh)
    take_template (&c->sums, totals);

  Moments m = centre_moments (c->sums);
  Contrast contrast = match_contrast (m);
  float gain = contrast.gain, residual = 2 * m.tt * contrast.misfit;
  float3 g = m.gg;
  float2 b = gain * m.jg - m.tg;
  bool was_whole = window_within (s->to, s->window, 0, 1);

  if (c->kind == SEARCH_PLAIN) {
    g += m.g.xxy * m.g.xyy;
    b = m.jg - m.tg + (m.j - m.t) * m.g;
  } else if (c->kind == SEARCH_FINE) {
    /* What a change of gain would explain says nothing about position. */
    float2 along = m.tg / m.tt;
    float scale = 1 / (OUTLIER_SIGMAS * sqrt (residual + 1));

    g -= along.xxy * m.tg.xyy;
    b += contrast.misfit * m.tg;
    c->fit = (Fit){ scale * gain, scale * (m.t - gain * m.j), scale };
  }
  s->match.error = sqrt (residual);
  s->misfit = contrast.misfit;

  if (has_texture (g * m.weight, m.weight, settings->min_eigenvalue))
    take_step (s, damp (newton_step (g, b), s->last_step));
  else
    s->match.status = CLV_TRACK_LOW_TEXTURE;
  c->reweigh = c->kind == SEARCH_FINE || !was_whole ||
      !window_within (s->to, s->window, 0, 1);
}
