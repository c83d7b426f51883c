/* SPDX-License-Identifier: MIT */
/* The search for a template that has also turned, grown or sheared, after Shi
 * and Tomasi, "Good features to track" (CVPR 1994). It finds the position p and
 * the 2x2 matrix S, the shape, that minimise
 *
 *   E(p, S) = sum over x of  w(x) (gain J(p + S x) + offset - t(x))^2
 *
 * with the weights w of a fine search. A step (d, D) is composed with the warp,
 * as in Baker and Matthews, "Lucas-Kanade 20 years on" (IJCV 2004):
 *
 *   p += S d,  S += S D.
 *
 * With x = (u, v), the residual's derivatives by d and by the two columns of D
 * are g, u g and v g. They depend only on the template, so the matrix of the
 * normal equations is added up once, and serves any picture and every step. */

/* A 2x2 matrix, by columns. */
typedef float4 Matrix;

#define IDENTITY ((Matrix) (1, 0, 0, 1))

/* Where the picture does not fix the shape, as along an edge, a penalty does.
 * It is the squared strain times this and the residual's variance. */
#define STIFFNESS 1.0f
/* A search ends with a step of this many times epsilon, since the step after it
 * would be far shorter. One that starts without strain also ends if its first
 * step leaves this share of the misfit: the shape is not what is wrong. */
#define AFFINE_EPSILON 30
#define STALLED_SHARE 0.85f
/* A step's length is how far it moves a pixel this far from the centre. */
#define STEP_RADIUS 4.0f

/* The factors of g in the three derivatives. */
enum
{
  BY_ONE,
  BY_U,
  BY_V,
  N_FACTORS,
};

/* Sums that only this search has. They take places that a round leaves free. */
enum
{
  SUM_SECOND_GG = SUM_J,
  SUM_U_J_GX = SUM_WEIGHT,
  SUM_U_J_GY,
  SUM_V_J_GX,
  SUM_V_J_GY,
  SUM_OUTSIDE,
};

/* The derivative c g, for one of the factors c. */
typedef struct
{
  /* Its weighted mean, and its covariances with t and with the residual. */
  float2 mean, with_t, pull;
  /* Its two normal equations: their right side, which becomes their solution,
   * and their blocks up to the diagonal. */
  float2 step;
  Matrix row[N_FACTORS];
  /* The means of c g g', and of the same with u v, u u or v v in place of c. */
  float3 gg, second_gg;
} Derivative;

typedef struct
{
  Moments sums;
  /* Each takes a round to add up, and the first n_known are there. */
  Derivative derivatives[N_FACTORS];
  int n_known;
  Matrix shape;
  /* How far the shape is from the one that STIFFNESS holds it to. */
  Matrix strain;
  /* The misfit before the first step, or negative before that is known. */
  float first_misfit;
} Affine;

INLINE float2
apply (Matrix m, float2 v)
{
  return m.xy * v.x + m.zw * v.y;
}

INLINE Matrix
multiply (Matrix a, Matrix b)
{
  return a.xyxy * b.xxzz + a.zwzw * b.yyww;
}

INLINE Matrix
transpose (Matrix m)
{
  return m.xzyw;
}

INLINE Matrix
invert (Matrix m)
{
  return (Matrix) (m.w, -m.y, -m.z, m.x) * (1 / (m.x * m.w - m.y * m.z));
}

INLINE float
squared_norm (Matrix m)
{
  return squared_length (m.xy) + squared_length (m.zw);
}

INLINE void
begin_affine (SettingsPointer settings, SHARED Search *s, SHARED Affine *affine,
    Matrix shape, Matrix strain, int iterations)
{
  affine->shape = shape;
  affine->strain = strain;
  affine->first_misfit = -1;
  s->steps_left = MIN (settings->iterations, iterations);
  s->epsilon = AFFINE_EPSILON * settings->epsilon;
}

/* Adds up the template's sums with @factor in the weights. */
INLINE void
add_factor (Scratch scratch, Share share, int size, int factor, Run *sums)
{
  float middle = 0.5f * (size - 1);

  for (int strip = share.first_strip; LANES * strip < size;
       strip += GROUP_SIZE) {
    Run u = LANE_INDEX + (LANES * strip - middle);

    for (int y = share.top; y < share.bottom; y++) {
      Cell cell = load_cell (scratch, size, strip, y);
      Run v = y - middle;
      Run second = factor == BY_ONE ? u * v : factor == BY_U ? u : v;

      cell.weight *= factor == BY_ONE ? (Run) 1 : second;
      add_template (sums, cell);
      sums[SUM_SECOND_GG] += cell.weight * cell.gx * (second * cell.gx);
      sums[SUM_SECOND_GG + 1] += cell.weight * cell.gy * (second * cell.gx);
      sums[SUM_SECOND_GG + 2] += cell.weight * cell.gy * (second * cell.gy);
    }
  }
}

/* @level at (@x, @y), which must lie before its last column and row. */
INLINE Run
sample_anywhere (Level level, Run x, Run y)
{
#ifdef VARIANT_CPU
  Ints column = convert_ints (x), row = convert_ints (y);
  union {
    Ints run;
    int lanes[LANES];
  } at = { row * level.stride + column };
  union {
    Shorts run;
    ushort lanes[LANES];
  } above, below;

#pragma unroll
  for (int i = 0; i < LANES; i++) {
    uint offset = at.lanes[i];

    above.lanes[i] = load_ushort (level.pixels + offset);
    below.lanes[i] = load_ushort (level.pixels + level.stride + offset);
  }

  Ints top = convert_ints (above.run), bottom = convert_ints (below.run);
  Run top_left = convert_run (top & 255), top_right = convert_run (top >> 8);
  Run bottom_left = convert_run (bottom & 255),
      bottom_right = convert_run (bottom >> 8);

  x -= convert_run (column);
  y -= convert_run (row);
#else
  int column = (int) x, row = (int) y;
  __global const uchar *p = level.pixels + (row * level.stride + column);
  Run top_left = load_run (p), top_right = load_run (p + 1);
  Run bottom_left = load_run (p + level.stride),
      bottom_right = load_run (p + level.stride + 1);

  x -= column;
  y -= row;
#endif
  return lerp (
      lerp (top_left, top_right, x), lerp (bottom_left, bottom_right, x), y);
}

/* Adds up the sums with j in them. Where the warp leaves @level, the template
 * stands in for it, so that those pixels pull nowhere. */
INLINE void
compare_warped (Scratch scratch, Share share, int size, Level level,
    float2 position, Matrix shape, float centre, Run *sums)
{
  float middle = 0.5f * (size - 1);
  float2 last_pixel = convert_float2 (level.size - 1);

  for (int strip = share.first_strip; LANES * strip < size;
       strip += GROUP_SIZE) {
    Run u = LANE_INDEX + (LANES * strip - middle);
    Run column_x = position.x + shape.x * u,
        column_y = position.y + shape.y * u;

    for (int row = share.top; row < share.bottom; row++) {
      Cell cell = load_cell (scratch, size, strip, row);
      float v = row - middle;
      Run x = column_x + shape.z * v, y = column_y + shape.w * v;
      Ints inside =
          (x >= 0) & (x < last_pixel.x) & (y >= 0) & (y < last_pixel.y);
      Run j =
          sample_anywhere (level, inside ? x : (Run) 0, inside ? y : (Run) 0);

      j = inside ? j - centre : cell.value;
      add_current (sums, cell, j);
      sums[SUM_U_J_GX] += cell.weight * j * u * cell.gx;
      sums[SUM_U_J_GY] += cell.weight * j * u * cell.gy;
      sums[SUM_V_J_GX] += cell.weight * j * v * cell.gx;
      sums[SUM_V_J_GY] += cell.weight * j * v * cell.gy;
      sums[SUM_OUTSIDE] += inside ? (Run) 0 : cell.weight;
    }
  }
}

/* The part of a round that all work-items do. */
INLINE void
measure_affine (Scratch scratch, Share share, SHARED const Search *s,
    SHARED const Affine *affine, float centre, Run *sums)
{
  int size = s->window.size;

  if (affine->n_known == BY_ONE)
    add_factor (scratch, share, size, BY_ONE, sums);
  else if (affine->n_known == BY_U)
    add_factor (scratch, share, size, BY_U, sums);
  else if (affine->n_known == BY_V)
    add_factor (scratch, share, size, BY_V, sums);
  else
    compare_warped (scratch, share, size, s->to, s->match.position,
        affine->shape, centre, sums);
}

/* Keeps the template's sums for the next factor, as means. */
INLINE void
take_factor (SHARED Affine *affine, SHARED const float4 *totals)
{
  SHARED Derivative *d = affine->derivatives + affine->n_known;

  if (affine->n_known++ == BY_ONE)
    take_template (&affine->sums, totals);

  Moments m = centre_moments (affine->sums);
  float scale = 1 / MAX (m.weight, 1e-6f);

  d->mean = total_pair (totals, SUM_GX) * scale;
  d->with_t = total_pair (totals, SUM_T_GX) * scale - m.t * d->mean;
  d->gg = total_triple (totals, SUM_GX_GX) * scale;
  d->second_gg = total_triple (totals, SUM_SECOND_GG) * scale;
}

/* Sets up the normal equations, less what a gain and an offset would explain.
 * @m has the means and covariances of the comparison. */
INLINE void
set_equations (SHARED Affine *affine, Moments m, Contrast contrast,
    float stiffness, SHARED const float4 *totals)
{
  SHARED Derivative *d = affine->derivatives;
  float scale = 1 / MAX (m.weight, 1e-6f);

#pragma unroll
  for (int i = 0; i < N_FACTORS; i++) {
    float2 jg = total_pair (totals,
        i == BY_ONE     ? SUM_J_GX
            : i == BY_U ? SUM_U_J_GX
                        : SUM_V_J_GX);
    float2 strain = i == BY_ONE ? (float2) 0
        : i == BY_U             ? affine->strain.xy
                                : affine->strain.zw;

    d[i].pull = contrast.gain * (jg * scale - m.j * d[i].mean) -
        (1 - contrast.misfit) * d[i].with_t;
    d[i].step = -d[i].pull - stiffness * strain;
#pragma unroll
    for (int k = 0; k <= i; k++) {
      float3 gg = k == BY_ONE ? d[i].gg : d[k == i ? i : BY_ONE].second_gg;

      d[i].row[k] = gg.xyyz - d[i].mean.xyxy * d[k].mean.xxyy -
          d[i].with_t.xyxy * d[k].with_t.xxyy * (1 / m.tt);
    }
    d[i].row[i] += (i == BY_ONE ? 0 : stiffness) * IDENTITY;
  }
}

/* Gaussian elimination on blocks of 2x2, which leaves the solution in `step`
 * and the inverses of the pivots on the diagonal. */
INLINE void
solve_equations (SHARED Derivative *d)
{
#pragma unroll
  for (int k = 0; k < N_FACTORS; k++) {
    d[k].row[k] = invert (d[k].row[k]);
#pragma unroll
    for (int i = k + 1; i < N_FACTORS; i++) {
      Matrix ratio = multiply (d[i].row[k], d[k].row[k]);

      d[i].step -= apply (ratio, d[k].step);
#pragma unroll
      for (int j = k + 1; j <= i; j++)
        d[i].row[j] -= multiply (ratio, transpose (d[j].row[k]));
    }
  }
#pragma unroll
  for (int k = N_FACTORS - 1; k >= 0; k--) {
#pragma unroll
    for (int i = k + 1; i < N_FACTORS; i++)
      d[k].step -= apply (transpose (d[i].row[k]), d[i].step);
    d[k].step = apply (d[k].row[k], d[k].step);
  }
}

/* Takes the step that solve_equations() has left, from the misfit @before. The
 * search's misfit becomes what that step should leave, which saves a round. */
INLINE void
take_affine_step (
    SHARED Search *s, SHARED Affine *affine, float before, float variance)
{
  SHARED const Derivative *d = affine->derivatives;
  Matrix shape_step = (Matrix) (d[BY_U].step, d[BY_V].step);
  float2 change = d[BY_ONE].step * d[BY_ONE].pull +
      shape_step.xy * d[BY_U].pull + shape_step.zw * d[BY_V].pull;
  float after = MAX (before + 0.5f * (change.x + change.y) / variance, 0.0f);
  float length = squared_length (d[BY_ONE].step) +
      STEP_RADIUS * STEP_RADIUS * squared_norm (shape_step);
  bool stalled = s->epsilon > 0 && squared_norm (affine->strain) == 0 &&
      after > STALLED_SHARE * before;
  bool over = stalled || length < s->epsilon * s->epsilon;

  /* The length is NaN if the equations were singular. */
  if (!(length < 1e4f)) {
    s->match.status = CLV_TRACK_MISMATCH;
    return;
  }
  s->misfit = after;
  s->match.error = sqrt (2 * variance * after);
  s->steps_left = over ? 0 : s->steps_left - 1;
  move_window (s, s->match.position + apply (affine->shape, d[BY_ONE].step),
      s->window.size);
  affine->shape += multiply (affine->shape, shape_step);
  affine->strain += shape_step;
  if (affine->first_misfit < 0)
    affine->first_misfit = before;
}

/* Takes in the totals of a round: the template's at first, then a step's. */
INLINE void
step_affine (SettingsPointer settings, SHARED Search *s, SHARED Affine *affine,
    SHARED const float4 *totals)
{
  if (affine->n_known < N_FACTORS) {
    take_factor (affine, totals);
    return;
  }
  take_current (&affine->sums, totals);

  Moments m = centre_moments (affine->sums);
  Contrast contrast = match_contrast (m);
  float seen = 1 - total (totals, SUM_OUTSIDE) / MAX (m.weight, 1e-6f);
  float misfit = contrast.misfit / MAX (seen, 0.5f);

  set_equations (
      affine, m, contrast, STIFFNESS * (2 * m.tt * misfit + 1), totals);
  if (seen < 0.5f) {
    s->match.status = CLV_TRACK_MISMATCH;
  } else if (!has_texture (affine->derivatives->row[0].xyw * m.weight, m.weight,
                 settings->min_eigenvalue)) {
    s->match.status = CLV_TRACK_LOW_TEXTURE;
  } else {
    solve_equations (affine->derivatives);
    take_affine_step (s, affine, misfit, m.tt);
  }
}
