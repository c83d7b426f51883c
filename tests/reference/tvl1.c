/* SPDX-License-Identifier: MIT */
#include "tvl1.h"

#include "match.h"
#include "sampling.h"

#include <math.h>

typedef struct
{
  int width, height;
  double values[];
} Image;

#define FOR_EACH_PIXEL(image) \
  for (int y = 0, i = 0; y < (image)->height; y++) \
    for (int x = 0; x < (image)->width; x++, i++)

/* One level's unknowns, and what a warp leaves for the iterations. Index 0 is
 * across and 1 is down; p[k] are the duals of u[k]. */
typedef struct
{
  /* The previous picture, and what is compared of it and the current one. */
  const Image *grey;
  Image *previous, *current;
  /* The outermost pixels that have no data term. */
  int border;
  Image *u[2], *p[2][2];
  Image *g[2], *r0, *smoothing[2];
} Level;

static Image *
image_new (int width, int height)
{
  Image *image = g_malloc0 (sizeof (Image) + sizeof (double) * width * height);

  image->width = width;
  image->height = height;
  return image;
}

static void
replace (Image **image, Image *with)
{
  g_free (*image);
  *image = with;
}

static double
at (const Image *image, int x, int y)
{
  return image->values[CLAMP (y, 0, image->height - 1) * image->width +
      CLAMP (x, 0, image->width - 1)];
}

static double
linear (const Image *image, double x, double y)
{
  int left = (int) floor (x), top = (int) floor (y);
  double s = x - left, t = y - top;

  return (1 - t) *
      ((1 - s) * at (image, left, top) + s * at (image, left + 1, top)) +
      t *
      ((1 - s) * at (image, left, top + 1) + s * at (image, left + 1, top + 1));
}

static double
cubic (const Image *image, double x, double y)
{
  int left = (int) floor (x) - 1, top = (int) floor (y) - 1;
  double sum = 0;

  for (int j = top; j < top + 4; j++) {
    for (int i = left; i < left + 4; i++)
      sum += catmull_rom (x - i) * catmull_rom (y - j) * at (image, i, j);
  }
  return sum;
}

static Image *
resize (const Image *in, const ClvTvl1Level *size, double factor)
{
  Image *out = image_new (size->width, size->height);

  FOR_EACH_PIXEL (out)
    out->values[i] = factor *
        linear (in, (x + 0.5) * in->width / out->width - 0.5,
            (y + 0.5) * in->height / out->height - 0.5);
  return out;
}

/* Three taps along @axis. */
static Image *
filter (const Image *in, int axis, double before, double here, double after)
{
  Image *out = image_new (in->width, in->height);

  FOR_EACH_PIXEL (out)
    out->values[i] = before * at (in, x - !axis, y - axis) +
        here * in->values[i] + after * at (in, x + !axis, y + axis);
  return out;
}

static GPtrArray *
build_pyramid (const ClvTvl1Plan *plan, const Picture *picture)
{
  GPtrArray *pyramid = g_ptr_array_new_with_free_func (g_free);
  Image *image = image_new (picture->frame.width, picture->frame.height);

  FOR_EACH_PIXEL (image)
    image->values[i] = picture_get (picture, 0, x, y);
  g_ptr_array_add (pyramid, image);

  for (int l = 1; l < plan->n_levels; l++) {
    double blur = plan->refined || l <= plan->output ? 0.25 : 0;

    image = filter (pyramid->pdata[l - 1], 0, blur, 1 - 2 * blur, blur);
    replace (&image, filter (image, 1, blur, 1 - 2 * blur, blur));
    replace (&image, resize (image, &plan->levels[l], 1));
    g_ptr_array_add (pyramid, image);
  }
  return pyramid;
}

static Image *
detail (const Image *in, ClvSurvey survey)
{
  double variance = (double) survey.noise * survey.noise;
  double blur = MIN (0.1 * variance, 0.25);
  Image *out = filter (in, 0, blur, 1 - 2 * blur, blur);

  replace (&out, filter (out, 1, blur, 1 - 2 * blur, blur));
  FOR_EACH_PIXEL (in) {
    double mean = 0, squares = 0;

    for (int n = 0; n < 25; n++) {
      double value = at (in, x + n % 5 - 2, y + n / 5 - 2);

      mean += value / 25;
      squares += value * value / 25;
    }
    out->values[i] = (survey.cut ? 0 : 6) * (out->values[i] - mean) /
        sqrt (squares - mean * mean + 1 + 49 * variance);
  }
  return out;
}

static gboolean
is_interior (const Level *level, double x, double y)
{
  double margin = level->border - 0.49;

  return x > margin && x < level->grey->width - 1 - margin && y > margin &&
      y < level->grey->height - 1 - margin;
}

static void
warp_classic (Level *level)
{
  const Image *current = level->current;
  g_autofree Image *dx = filter (current, 0, -0.5, 0, 0.5);
  g_autofree Image *dy = filter (current, 1, -0.5, 0, 0.5);

  FOR_EACH_PIXEL (current) {
    double u = level->u[0]->values[i], v = level->u[1]->values[i];
    double gx = cubic (dx, x + u, y + v), gy = cubic (dy, x + u, y + v);

    level->g[0]->values[i] = gx;
    level->g[1]->values[i] = gy;
    level->r0->values[i] = cubic (current, x + u, y + v) - gx * u - gy * v -
        level->previous->values[i];
  }
}

static double
centred (const Image *image, int x, int y, int axis)
{
  return (at (image, x + !axis, y + axis) - at (image, x - !axis, y - axis)) /
      2;
}

static void
warp_refined (Level *level)
{
  const Image *previous = level->previous, *current = level->current;
  const double h = 1e-5;

  FOR_EACH_PIXEL (current) {
    double u = level->u[0]->values[i], v = level->u[1]->values[i];
    double after = cubic (current, x + u, y + v);
    double ax = centred (previous, x, y, 0), ay = centred (previous, x, y, 1);
    double bx = (cubic (current, x + u + h, y + v) - after) / h,
           by = (cubic (current, x + u, y + v + h) - after) / h;
    double agreement = 2 * (ax * bx + ay * by) /
        (ax * ax + ay * ay + bx * bx + by * by + 1e-6);
    double weight =
        is_interior (level, x, y) && is_interior (level, x + u, y + v)
        ? 0.3 + 0.7 * MAX (agreement, 0)
        : 0;
    double gx = weight * (ax + bx) / 2, gy = weight * (ay + by) / 2;

    level->g[0]->values[i] = gx;
    level->g[1]->values[i] = gy;
    level->r0->values[i] =
        weight * (after - previous->values[i]) - gx * u - gy * v;
    for (int k = 0; k < 2; k++) {
      double step = at (level->grey, x + !k, y + k) - at (level->grey, x, y);
      double root = MAX (round (16 / hypot (1, step / 7)), 4) / 16;

      level->smoothing[k]->values[i] = root * root;
    }
  }
}

/* Returns the mean squared change. */
static double
update_flow (const ClvTvl1Plan *plan, Level *level)
{
  double limit = plan->lambda * plan->theta, sum = 0;
  int width = level->r0->width;

  FOR_EACH_PIXEL (level->r0) {
    double g[] = { level->g[0]->values[i], level->g[1]->values[i] };
    double squared = g[0] * g[0] + g[1] * g[1];
    double r = level->r0->values[i] + g[0] * level->u[0]->values[i] +
        g[1] * level->u[1]->values[i];
    double step = squared > 1e-7
        ? CLAMP (-r / (squared + plan->softness), -limit, limit)
        : 0;

    for (int k = 0; k < 2; k++) {
      const double *px = level->p[k][0]->values, *py = level->p[k][1]->values;
      double divergence =
          px[i] - (x > 0 ? px[i - 1] : 0) + py[i] - (y > 0 ? py[i - width] : 0);
      double change = step * g[k] + plan->theta * divergence;

      level->u[k]->values[i] += change;
      sum += change * change;
    }
  }
  return sum / (width * level->r0->height);
}

static void
update_duals (const ClvTvl1Plan *plan, Level *level, int k)
{
  const Image *u = level->u[k];
  double *px = level->p[k][0]->values, *py = level->p[k][1]->values;
  double rate = plan->tau / plan->theta;

  FOR_EACH_PIXEL (u) {
    double dx = at (u, x + 1, y) - u->values[i],
           dy = at (u, x, y + 1) - u->values[i];
    double damping = 1 + rate * sqrt (dx * dx + dy * dy);
    double a = level->smoothing[0]->values[i],
           b = level->smoothing[1]->values[i];

    px[i] += rate * dx;
    py[i] += rate * dy;
    px[i] = plan->refined ? CLAMP (px[i], -a, a) : px[i] / damping;
    py[i] = plan->refined ? CLAMP (py[i], -b, b) : py[i] / damping;
  }
}

static Image *
median (const Image *in, int side)
{
  Image *out = image_new (in->width, in->height);

  FOR_EACH_PIXEL (out) {
    double sorted[25] = { 0 };

    for (int n = 0; n < side * side; n++) {
      double value = at (in, x + n % side - side / 2, y + n / side - side / 2);
      int k = n;

      for (; k > 0 && sorted[k - 1] > value; k--)
        sorted[k] = sorted[k - 1];
      sorted[k] = value;
    }
    out->values[i] = sorted[side * side / 2];
  }
  return out;
}

/* Returns the number of iterations. */
static int
solve_level (const ClvTvl1Plan *plan, const ClvTvl1Level *work, Level *level)
{
  Image **scratch[] = { &level->p[0][0], &level->p[0][1], &level->p[1][0],
    &level->p[1][1], &level->g[0], &level->g[1], &level->r0,
    &level->smoothing[0], &level->smoothing[1] };
  int count = 0;

  for (guint i = 0; i < G_N_ELEMENTS (scratch); i++)
    *scratch[i] = image_new (work->width, work->height);

  for (int w = 0; w < work->warps; w++) {
    double change = INFINITY;

    (plan->refined ? warp_refined : warp_classic) (level);
    for (int n = 0;
         n < work->iterations && change >= plan->epsilon * plan->epsilon;
         n++, count++) {
      change = update_flow (plan, level);
      update_duals (plan, level, 0);
      update_duals (plan, level, 1);
    }
    for (int k = 0; k < 2 && plan->median > 0; k++)
      replace (&level->u[k], median (level->u[k], plan->median));
  }

  for (guint i = 0; i < G_N_ELEMENTS (scratch); i++)
    g_free (*scratch[i]);
  return count;
}

/* Sets @u to the matches, at the size of the coarsest level. */
static void
start_from (
    const ReferenceMatches *matches, const ClvTvl1Plan *plan, Image *u[2])
{
  const ClvTvl1Level *size = &plan->levels[plan->n_levels - 1];
  int cell = CLV_MATCH_CELL << plan->match.finest;
  /* The level's pixels in a cell. */
  double scale[] = { (double) cell * size->width / plan->match.width,
    (double) cell * size->height / plan->match.height };

  for (int k = 0; k < 2; k++) {
    g_autofree Image *cells = image_new (clv_div_up (plan->match.width, cell),
        clv_div_up (plan->match.height, cell));
    double shift[2];

    FOR_EACH_PIXEL (cells) {
      reference_match_shift (matches, x, y, shift);
      cells->values[i] = shift[k];
    }
    replace (&u[k], image_new (size->width, size->height));
    FOR_EACH_PIXEL (u[k])
      u[k]->values[i] = scale[k] *
          linear (
              cells, (x + 0.5) / scale[0] - 0.5, (y + 0.5) / scale[1] - 0.5);
  }
}

static void
resize_flow (Image *u[2], const ClvTvl1Level *size, const ClvTvl1Level *units)
{
  replace (&u[0], resize (u[0], size, (double) units->width / u[0]->width));
  replace (&u[1], resize (u[1], size, (double) units->height / u[1]->height));
}

float *
reference_tvl1 (const ClvTvl1Plan *plan, const Picture *previous,
    const Picture *current, int *iterations)
{
  g_autoptr (GPtrArray) before = build_pyramid (plan, previous);
  g_autoptr (GPtrArray) after = build_pyramid (plan, current);
  const ClvTvl1Level *output = &plan->levels[plan->output];
  float *field = g_new (float, 2 * output->width * output->height);
  Level level = { .u = { image_new (1, 1), image_new (1, 1) } };
  g_autoptr (ReferenceMatches) matches =
      plan->refined ? reference_match (&plan->match, previous, current) : NULL;
  ClvSurvey survey =
      matches ? reference_match_survey (matches) : (ClvSurvey){ 0 };
  int count = 0;

  if (matches && !survey.cut)
    start_from (matches, plan, level.u);

  for (int l = plan->n_levels - 1; l >= plan->finest; l--) {
    const ClvTvl1Level *size = &plan->levels[l];

    level.grey = level.previous = before->pdata[l];
    level.current = after->pdata[l];
    level.border = l == plan->finest ? 2 : 1;
    resize_flow (level.u, size, size);
    if (matches) {
      ClvSurvey share = { survey.noise * clv_tvl1_noise_share (plan, l),
        survey.cut };

      g_ptr_array_add (before, level.previous = detail (level.previous, share));
      g_ptr_array_add (after, level.current = detail (level.current, share));
    }
    if (matches && l == plan->restored)
      reference_match_restore (matches, size->width, size->height,
          level.u[0]->values, level.u[1]->values);
    count += solve_level (plan, size, &level);
  }

  resize_flow (level.u, output, &plan->levels[0]);
  for (int k = 0; k < 2; k++) {
    FOR_EACH_PIXEL (level.u[k])
      field[2 * i + k] = (float) level.u[k]->values[i];
    g_free (level.u[k]);
  }
  if (iterations)
    *iterations = count;
  return field;
}
