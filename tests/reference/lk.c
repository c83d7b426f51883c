/* SPDX-License-Identifier: MIT */
#include "lk-search.h"

#include "sampling.h"

#include <math.h>

/* G step = -b, over a window of this total weight. */
typedef struct
{
  double xx, xy, yy, bx, by, weight;
} System;

int
reference_pixel (const Picture *picture, int x, int y)
{
  return picture_row (picture, 0,
      reflect (y, picture->frame.height))[reflect (x, picture->frame.width)];
}

static Picture *
halve (const Picture *in)
{
  static const int taps[] = { 1, 4, 6, 4, 1 };
  Picture *out = picture_new (
      "GRAY8", (in->frame.width + 1) / 2, (in->frame.height + 1) / 2);

  for (int y = 0; y < out->frame.height; y++) {
    for (int x = 0; x < out->frame.width; x++) {
      int sum = 128;

      for (int i = 0; i < 25; i++)
        sum += taps[i % 5] * taps[i / 5] *
            reference_pixel (in, 2 * x + i % 5 - 2, 2 * y + i / 5 - 2);
      picture_set (out, 0, x, y, sum / 256);
    }
  }
  return out;
}

ReferencePyramid *
reference_pyramid_new (const Picture *picture)
{
  ReferencePyramid *pyramid = g_new (ReferencePyramid, 1);

  pyramid->levels[0] =
      picture_new ("GRAY8", picture->frame.width, picture->frame.height);
  picture_copy_pixels (pyramid->levels[0], picture);
  for (int i = 1; i < CLV_PYRAMID_MAX_LEVELS; i++)
    pyramid->levels[i] = halve (pyramid->levels[i - 1]);
  return pyramid;
}

void
reference_pyramid_free (ReferencePyramid *pyramid)
{
  for (int i = 0; i < CLV_PYRAMID_MAX_LEVELS; i++)
    picture_free (pyramid->levels[i]);
  g_free (pyramid);
}

gboolean
reference_inside (const Picture *picture, double x, double y)
{
  return x >= 0 && y >= 0 && x <= picture->frame.width - 1 &&
      y <= picture->frame.height - 1;
}

/* The pixel, or with a direction (@dx, @dy) Scharr's gradient along it. */
static double
filtered (const Picture *picture, int x, int y, int dx, int dy)
{
  double sum = 0;

  if (dx == 0 && dy == 0)
    return reference_pixel (picture, x, y);
  for (int i = -1; i <= 1 && reference_inside (picture, x, y); i++)
    sum += (i == 0 ? 10 : 3) *
        (reference_pixel (picture, x + dx + i * dy, y + dy + i * dx) -
            reference_pixel (picture, x - dx + i * dy, y - dy + i * dx));
  return sum / 32;
}

static double
interpolate (const Picture *picture, double x, double y, int dx, int dy)
{
  int left = (int) floor (x), top = (int) floor (y);
  double sum = 0;

  for (int row = top; row <= top + 1; row++) {
    for (int column = left; column <= left + 1; column++)
      sum += (1 - fabs (x - column)) * (1 - fabs (y - row)) *
          filtered (picture, column, row, dx, dy);
  }
  return sum;
}

static double
square (double x)
{
  return x * x;
}

Window *
reference_window_new (const ClvLkParams *params, SearchKind kind,
    const Picture *picture, double x, double y)
{
  Window *window = g_new0 (Window, 1);
  int size = params->window_size;

  window->kind = kind;
  window->size =
      kind == SEARCH_FINE ? MIN (size, MAX (15, size * 5 / 7)) : size;

  double radius = (window->size - 1) / 2.0;
  double centre = interpolate (picture, x, y, 0, 0);
  Sample *s = window->samples;

  for (int row = 0; row < window->size; row++) {
    for (int column = 0; column < window->size; column++, s++) {
      double u = x + column - radius, v = y + row - radius;
      double bell =
          1 - (square (u - x) + square (v - y)) / square (radius + 2.5);
      double on_picture = MIN (u + 1, picture->frame.width - u) *
          reference_inside (picture, 0, floor (v));

      *s = (Sample){ interpolate (picture, u, v, 0, 0),
        interpolate (picture, u, v, 1, 0), interpolate (picture, u, v, 0, 1) };
      s->prior = window->kind == SEARCH_CLASSIC ? 1 : CLAMP (on_picture, 0, 1);
      if (window->kind == SEARCH_FINE)
        s->prior *= pow (MAX (bell, 0), 3) *
            MAX (1 - square ((s->t - centre) / 80), 0.25);
    }
  }
  return window;
}

static void
take_current (Window *window, const Picture *picture, double x, double y)
{
  double radius = (window->size - 1) / 2.0;
  Sample *s = window->samples;

  for (int row = 0; row < window->size; row++) {
    for (int column = 0; column < window->size; column++, s++) {
      double u = x + column - radius, v = y + row - radius;

      s->j = interpolate (picture, u, v, 0, 0);

      double r = window->gain * s->j + window->offset - s->t;

      s->weight =
          s->prior * square (MAX (1 - square (window->strictness * r), 0));
      if (window->kind != SEARCH_CLASSIC &&
          !(reference_inside (picture, u, v) &&
              reference_inside (picture, floor (u) + 1, floor (v) + 1)))
        s->weight = 0;
    }
  }
}

static Sample *
window_end (Window *window)
{
  return window->samples + window->size * window->size;
}

static void
add_equation (System *system, double weight, double gx, double gy, double d)
{
  system->xx += weight * gx * gx;
  system->xy += weight * gx * gy;
  system->yy += weight * gy * gy;
  system->bx += weight * gx * d;
  system->by += weight * gy * d;
  system->weight += weight;
}

static System
plain_system (Window *window, ReferenceMatch *match)
{
  System system = { 0 };

  match->error = 0;
  for (Sample *s = window->samples; s < window_end (window); s++) {
    add_equation (&system, s->weight, s->gx, s->gy, s->j - s->t);
    match->error += fabs (s->j - s->t) / square (window->size);
  }
  return system;
}

static Sample
weighted_mean (Window *window)
{
  Sample sum = { 0 };

  for (Sample *s = window->samples; s < window_end (window); s++) {
    sum.t += s->weight * s->t;
    sum.j += s->weight * s->j;
    sum.gx += s->weight * s->gx;
    sum.gy += s->weight * s->gy;
    sum.weight += s->weight;
  }

  double total = MAX (sum.weight, 1e-6);

  return (Sample){ sum.t / total, sum.gx / total, sum.gy / total, sum.j / total,
    .weight = total };
}

/* Compares the windows less their means, at equal contrast. A fine search also
 * takes out of the gradient what is like the template. */
static System
robust_system (Window *window, ReferenceMatch *match)
{
  Sample mean = weighted_mean (window);
  double tt = 0.08, jj = 0.08, tj = 0, tx = 0, ty = 0;
  gboolean fine = window->kind == SEARCH_FINE;
  System system = { 0 };

  for (Sample *s = window->samples; s < window_end (window); s++) {
    double share = s->weight / mean.weight, t = s->t - mean.t;

    tt += share * t * t;
    jj += share * square (s->j - mean.j);
    tj += share * t * (s->j - mean.j);
    tx += fine * share * t * s->gx;
    ty += fine * share * t * s->gy;
  }

  double gain = sqrt (tt / jj);

  for (Sample *s = window->samples; s < window_end (window); s++) {
    double t = s->t - mean.t;

    add_equation (&system, s->weight, s->gx - mean.gx - t * tx / tt,
        s->gy - mean.gy - t * ty / tt, gain * (s->j - mean.j) - t);
  }
  if (window->kind == SEARCH_PLAIN)
    system = plain_system (window, match);

  match->misfit = MAX (1 - tj / sqrt (tt * jj), 0);
  match->error = sqrt (2 * tt * match->misfit);
  window->gain = gain;
  window->offset = mean.t - gain * mean.j;
  window->strictness = fine / (6 * hypot (match->error, 1));
  return system;
}

static gboolean
has_texture (System g, double min_eigenvalue)
{
  double smaller = (g.xx + g.yy - hypot (g.xx - g.yy, 2 * g.xy)) / 2;

  return smaller / 1024 >= min_eigenvalue * g.weight &&
      (g.xx * g.yy - g.xy * g.xy) / square (1024) >= 1e-7;
}

static gboolean
touches (const Picture *picture, ReferenceMatch at, int size)
{
  double x = at.x - (size - 1) / 2.0, y = at.y - (size - 1) / 2.0;

  return x >= -size && y >= -size && x < picture->frame.width &&
      y < picture->frame.height;
}

ReferenceMatch
reference_shift (const ClvLkParams *params, Window *window, const Picture *to,
    ReferenceMatch match, double epsilon)
{
  gboolean classic = window->kind == SEARCH_CLASSIC, done = FALSE;
  double last_x = INFINITY, last_y = INFINITY;

  match = (ReferenceMatch){ match.x, match.y, 0, CLV_TRACK_LEFT_FRAME, 2 };
  for (int i = 1; touches (to, match, window->size); i++) {
    if (done && !classic)
      break;
    take_current (window, to, match.x, match.y);

    System g = (classic ? plain_system : robust_system) (window, &match);
    double det = g.xx * g.yy - g.xy * g.xy;

    if (!has_texture (g, params->min_eigenvalue)) {
      match.status = CLV_TRACK_LOW_TEXTURE;
      return match;
    }
    if (done)
      break;

    double dx = (g.xy * g.by - g.yy * g.bx) / det;
    double dy = (g.xy * g.bx - g.xx * g.by) / det;
    /* How much of the last step this one takes back. */
    double back =
        -(dx * last_x + dy * last_y) / (square (last_x) + square (last_y));

    if (!classic && back > 0) {
      back = MIN (back, 1);
      dx += back * back / (1 + back) * last_x;
      dy += back * back / (1 + back) * last_y;
    }

    gboolean arrived = epsilon > 0 && hypot (dx, dy) <= epsilon;
    gboolean swinging = epsilon > 0 && !arrived && fabs (dx + last_x) < 0.01 &&
        fabs (dy + last_y) < 0.01;

    match.x += swinging ? dx / 2 : dx;
    match.y += swinging ? dy / 2 : dy;
    last_x = dx;
    last_y = dy;
    done = arrived || swinging || i == params->iterations;
  }
  if (touches (to, match, window->size))
    match.status = CLV_TRACK_TRACKED;
  return match;
}

/* The unknowns of an affine step: the shift, then the shape's two columns. */
#define N_UNKNOWNS 6

/* Returns the share of the window's weight that is within @bounds. Elsewhere
 * the template stands in. */
static double
take_warped (Window *window, const Picture *picture, ReferenceBounds bounds,
    ReferenceMatch at, ReferenceMatrix shape)
{
  double radius = (window->size - 1) / 2.0, seen = 0, all = 1e-9;
  Sample *s = window->samples;

  for (int row = 0; row < window->size; row++) {
    for (int column = 0; column < window->size; column++, s++) {
      double u = column - radius, v = row - radius;
      double x = at.x + shape.xx * u + shape.xy * v;
      double y = at.y + shape.yx * u + shape.yy * v;
      gboolean within = x >= bounds.left && x < bounds.right - 1 &&
          y >= bounds.top && y < bounds.bottom - 1;

      s->j = within ? interpolate (picture, x, y, 0, 0) : s->t;
      s->weight = s->prior;
      seen += within * s->weight;
      all += s->weight;
    }
  }
  return seen / all;
}

/* The derivative of pixel @i by unknown @k. */
static double
derivative (const Window *window, int i, int k)
{
  const Sample *s = &window->samples[i];
  int place = k < 4 ? i % window->size : i / window->size;

  return (k % 2 ? s->gy : s->gx) *
      (k < 2 ? 1 : place - (window->size - 1) / 2.0);
}

/* Fills the normal @equations, whose last column is their right side, with
 * what is left of the derivatives beside a constant and the template. Returns
 * the template's variance. */
static double
affine_system (Window *window, double equations[N_UNKNOWNS][N_UNKNOWNS + 1])
{
  Sample mean = weighted_mean (window);
  double means[N_UNKNOWNS] = { 0 }, with_t[N_UNKNOWNS] = { 0 }, tt = 0.08;

  for (int i = 0; i < window->size * window->size; i++) {
    double share = window->samples[i].weight / mean.weight;
    double t = window->samples[i].t - mean.t;

    tt += share * t * t;
    for (int k = 0; k < N_UNKNOWNS; k++) {
      means[k] += share * derivative (window, i, k);
      with_t[k] += share * derivative (window, i, k) * t;
    }
  }
  for (int i = 0; i < window->size * window->size; i++) {
    const Sample *s = &window->samples[i];
    double t = s->t - mean.t, row[N_UNKNOWNS + 1];

    for (int k = 0; k < N_UNKNOWNS; k++)
      row[k] = derivative (window, i, k) - means[k] - t * with_t[k] / tt;
    row[N_UNKNOWNS] = t - window->gain * (s->j - mean.j);
    for (int k = 0; k < N_UNKNOWNS; k++) {
      for (int l = 0; l <= N_UNKNOWNS; l++)
        equations[k][l] += s->weight / mean.weight * row[k] * row[l];
    }
  }
  return tt;
}

/* Solves the @equations for @step, with a penalty on the sum of the shape's
 * @strain and its step. Returns by how much the mean square should fall. */
static double
solve (double equations[N_UNKNOWNS][N_UNKNOWNS + 1], double stiffness,
    const double *strain, double *step)
{
  double right[N_UNKNOWNS], fall = 0;

  for (int k = 0; k < N_UNKNOWNS; k++) {
    right[k] = equations[k][N_UNKNOWNS];
    equations[k][k] += k < 2 ? 0 : stiffness;
    equations[k][N_UNKNOWNS] -= k < 2 ? 0 : stiffness * strain[k - 2];
  }
  for (int k = 0; k < N_UNKNOWNS; k++) {
    for (int i = 0; i < N_UNKNOWNS; i++) {
      double ratio = i == k ? 0 : equations[i][k] / equations[k][k];

      for (int l = 0; l <= N_UNKNOWNS; l++)
        equations[i][l] -= ratio * equations[k][l];
    }
  }
  for (int k = 0; k < N_UNKNOWNS; k++) {
    step[k] = equations[k][N_UNKNOWNS] / equations[k][k];
    fall += step[k] * right[k];
  }
  return fall;
}

static double
norm (const double *four)
{
  return hypot (hypot (four[0], four[1]), hypot (four[2], four[3]));
}

ReferenceMatrix
reference_multiply (ReferenceMatrix a, ReferenceMatrix b)
{
  return (ReferenceMatrix){ a.xx * b.xx + a.xy * b.yx,
    a.xx * b.xy + a.xy * b.yy, a.yx * b.xx + a.yy * b.yx,
    a.yx * b.xy + a.yy * b.yy };
}

ReferenceMatch
reference_affine (const ClvLkParams *params, Window *window, const Picture *to,
    ReferenceBounds bounds, ReferenceMatch match, ReferenceMatrix *shape,
    gboolean to_identity, int iterations)
{
  double strain[4] = { to_identity * (shape->xx - 1), to_identity * shape->yx,
    to_identity * shape->xy, to_identity * (shape->yy - 1) };
  gboolean done = FALSE;

  match = (ReferenceMatch){ match.x, match.y, 0, CLV_TRACK_LEFT_FRAME, 2 };
  for (int i = 1; !done && touches (to, match, window->size); i++) {
    double equations[N_UNKNOWNS][N_UNKNOWNS + 1] = { { 0 } }, step[N_UNKNOWNS];
    double seen = take_warped (window, to, bounds, match, *shape);
    ReferenceMatch now;
    System shift = robust_system (window, &now);
    double before = now.misfit / MAX (seen, 0.5);
    double tt = affine_system (window, equations);
    double fall = solve (equations, 2 * tt * before + 1, strain, step);
    double length = hypot (hypot (step[0], step[1]), 4 * norm (step + 2));

    if (seen >= 0.5 && !has_texture (shift, params->min_eigenvalue))
      match.status = CLV_TRACK_LOW_TEXTURE;
    else if (seen < 0.5 || !(length < 100))
      match.status = CLV_TRACK_MISMATCH;
    if (match.status != CLV_TRACK_LEFT_FRAME)
      return match;

    match.misfit = MAX (before - fall / (2 * tt), 0);
    match.error = sqrt (2 * tt * match.misfit);
    match.first_misfit = i == 1 ? before : match.first_misfit;
    done = i == MIN (iterations, params->iterations) ||
        length < 30 * params->epsilon ||
        (params->epsilon > 0 && norm (strain) == 0 &&
            match.misfit > 0.85 * before);
    match.x += shape->xx * step[0] + shape->xy * step[1];
    match.y += shape->yx * step[0] + shape->yy * step[1];
    *shape = reference_multiply (*shape,
        (ReferenceMatrix){ 1 + step[2], step[4], step[3], 1 + step[5] });
    for (int k = 0; k < 4; k++)
      strain[k] += step[2 + k];
    match.strain = norm (strain);
  }
  if (touches (to, match, window->size))
    match.status = CLV_TRACK_TRACKED;
  return match;
}

int
reference_top_level (const ClvLkParams *params, const ReferencePyramid *pyramid)
{
  int top = 0;

  while (top + 1 < params->levels &&
      pyramid->levels[top + 1]->frame.width > params->window_size &&
      pyramid->levels[top + 1]->frame.height > params->window_size)
    top++;
  return top;
}

static ReferenceMatch
descend_classic (const ClvLkParams *params, const ReferencePyramid *from,
    const ReferencePyramid *to, double x, double y)
{
  ReferenceMatch match = { x, y };

  for (int level = reference_top_level (params, from); level >= 0; level--) {
    double scale = 1 << level;
    g_autofree Window *window = reference_window_new (
        params, SEARCH_CLASSIC, from->levels[level], x / scale, y / scale);

    match = reference_shift (params, window, to->levels[level],
        (ReferenceMatch){ match.x / scale, match.y / scale }, params->epsilon);
    match.x *= scale;
    match.y *= scale;
  }
  return match;
}

ReferenceMatch
reference_lk (const ClvLkParams *params, const ReferencePyramid *from,
    const ReferencePyramid *to, ReferenceTrack *track)
{
  if (params->method == CLV_LK_ROBUST)
    return reference_lk_robust (params, from, to, track);

  ReferenceMatch match = descend_classic (params, from, to, track->x, track->y);

  if (!reference_inside (to->levels[0], match.x, match.y))
    match.status = CLV_TRACK_LEFT_FRAME;
  if (match.status != CLV_TRACK_TRACKED || params->fb_threshold == 0)
    return match;

  ReferenceMatch back = descend_classic (params, to, from, match.x, match.y);

  if (back.status != CLV_TRACK_TRACKED ||
      hypot (back.x - track->x, back.y - track->y) > params->fb_threshold)
    match.status = CLV_TRACK_MISMATCH;
  return match;
}
