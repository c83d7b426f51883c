/* SPDX-License-Identifier: MIT */
#include "detect.h"

#include "cl/detect/constants.h"

#include <math.h>
#include <stdlib.h>

#define MODEL(plane, x, y) \
  scene->model[CLV_MODEL_INDEX (scene->grid, plane, x, y)]
#define PICTURE(plane, x, y) \
  scene->picture[CLV_GRID_INDEX (scene->grid, plane, x, y)]
#define COLUMN(x) CLAMP (x, 0, scene->grid.width - 1)
#define ROW(y) CLAMP (y, 0, scene->grid.height - 1)
/* The loops declare x and y. */
#define FOR_EACH_PIXEL() \
  for (int y = 0; y < scene->grid.height; y++) \
    for (int x = 0; x < scene->grid.width; x++)

/* The gain less 1, the shifts of U and V, and the unrest. */
typedef struct
{
  double v[4];
} Light;

typedef struct
{
  Light light;
  /* Of luma, chroma and texture, squared. */
  double residuals[3];
  int evidence;
  gboolean is_new_edge;
} Pixel;

static double
square (double x)
{
  return x * x;
}

void
reference_smooth (const ReferenceScene *scene, const guint8 *small)
{
  for (int p = 0; p < 3; p++) {
    FOR_EACH_PIXEL () {
      int sum = 0;

      for (int i = 0; i < 9; i++)
        sum += (1 + (i % 3 == 1)) * (1 + (i / 3 == 1)) *
            small[CLV_GRID_INDEX (
                scene->grid, p, COLUMN (x + i % 3 - 1), ROW (y + i / 3 - 1))];
      PICTURE (p, x, y) = (float) sum / 16;
    }
  }
}

static double
find_saturation (const ReferenceScene *scene, int x, int y)
{
  return square (MODEL (CLV_MEAN_U, x, y) - 128) +
      square (MODEL (CLV_MEAN_V, x, y) - 128);
}

static double
find_change (const ReferenceScene *scene, int c, int x, int y)
{
  return PICTURE (c, x, y) - MODEL (CLV_MEAN_Y + c, x, y);
}

static gboolean
is_measured (const ReferenceScene *scene, int x, int y)
{
  return x == COLUMN (x) && y >= 0 && y < scene->grid.height - 1 &&
      !reference_bit (scene->grid, scene->bits, CLV_BITS_COVERED, x, y);
}

#define FOR_MEASURED() \
  for (int y = top; y < top + CLV_CELL; y += 2) \
    for (int x = left; x < left + CLV_CELL; x++) \
      if (is_measured (scene, x, y))

static double
measure_unrest (
    const ReferenceScene *scene, int left, int top, double n, double gain)
{
  double luma = 0, chroma = 0, texture = 0, now[2] = { 0 }, before[2] = { 0 };

  FOR_MEASURED () {
    double mean = MODEL (CLV_MEAN_Y, x, y),
           change = find_change (scene, 0, x, y);

    luma += square (change - gain * mean) /
        (MODEL (CLV_LUMA_VARIANCE, x, y) + square (LUMA_NOISE) +
            square (LUMA_SHARE * mean));
    chroma += (square (find_change (scene, 1, x, y)) +
                  square (find_change (scene, 2, x, y))) /
        (MODEL (CLV_CHROMA_VARIANCE, x, y) + square (CHROMA_NOISE) +
            square (CHROMA_SHARE) * find_saturation (scene, x, y));
    texture += square (find_change (scene, 0, x, y + 1) - change) /
        (MODEL (CLV_TEXTURE_VARIANCE, x, y) + square (TEXTURE_NOISE) +
            square (SLACK * (MODEL (CLV_MEAN_Y, x, y + 1) - mean)));
    for (int c = 0; c < 2; c++) {
      now[c] += (PICTURE (1 + c, x, y) - 128) / n;
      before[c] += (MODEL (CLV_MEAN_U + c, x, y) - 128) / n;
    }
  }

  double fading = (square (now[0]) + square (now[1]) + COLOURLESS) /
      (square (before[0]) + square (before[1]) + COLOURLESS);

  return fmax (
      fmax (luma, fmax (chroma, texture)) / n, fading + 1 / fading - 2);
}

/* NaN if the cell has too little background. */
static Light
measure_cell (const ReferenceScene *scene, int column, int row)
{
  int left = column * CLV_CELL - CLV_CELL / 2;
  int top = row * CLV_CELL - CLV_CELL / 2;
  double n = 0, total = 0, changes[3] = { 0 };

  FOR_MEASURED () {
    n++;
    total += MODEL (CLV_MEAN_Y, x, y) + 1;
    for (int c = 0; c < 3; c++)
      changes[c] += find_change (scene, c, x, y);
  }
  if (4 * n < CLV_CELL * CLV_CELL)
    return (Light){ { NAN, NAN, NAN, NAN } };
  return (Light){ { changes[0] / total, changes[1] / n, changes[2] / n,
      measure_unrest (scene, left, top, n, changes[0] / total) } };
}

static int
ascending (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) -
      (*(const double *) a < *(const double *) b);
}

static Light *
find_light (const ReferenceScene *scene)
{
  int columns = CLV_CELL_COLUMNS (scene->grid);
  int rows = CLV_CELL_ROWS (scene->grid), count = columns * rows;
  g_autofree Light *cells = g_new0 (Light, count);
  Light *medians = g_new0 (Light, count);

  for (int i = 0; i < count; i++)
    cells[i] = measure_cell (scene, i % columns, i / columns);
  for (int i = 0; i < count; i++) {
    for (int k = 0; k < 4; k++) {
      double values[25];
      int n = 0;

      for (int j = 0; j < 25; j++) {
        int x = i % columns + 2 * (j % 5 - 2),
            y = i / columns + 2 * (j / 5 - 2);

        if (k == 3 || x < 0 || y < 0 || x >= columns || y >= rows ||
            isnan (cells[y * columns + x].v[k])) {
          x = (2 * (j % 5) + 1) * columns / 10;
          y = (2 * (j / 5) + 1) * rows / 10;
        }
        if (!isnan (cells[y * columns + x].v[k]))
          values[n++] = cells[y * columns + x].v[k];
      }
      qsort (values, n, sizeof *values, ascending);
      medians[i].v[k] = n > 0 ? values[n / 2] : 0;
    }
  }
  return medians;
}

static Light
light_at (const ReferenceScene *scene, const Light *cells, int x, int y)
{
  int columns = CLV_CELL_COLUMNS (scene->grid);
  double across = (x % CLV_CELL + 0.5) / CLV_CELL;
  double down = (y % CLV_CELL + 0.5) / CLV_CELL;
  Light light = { { 0 } };

  for (int i = 0; i < 4; i++) {
    const Light *cell =
        &cells[(y / CLV_CELL + i / 2) * columns + x / CLV_CELL + i % 2];

    for (int k = 0; k < 4; k++)
      light.v[k] += (i % 2 ? across : 1 - across) * (i / 2 ? down : 1 - down) *
          cell->v[k];
  }
  light.v[3] = fmax (light.v[3], 1);
  return light;
}

/* The squared gradient of @a times the picture plus @b times the mean. */
static double
steepness (const ReferenceScene *scene, int c, double a, double b, int x, int y)
{
  const int xs[] = { COLUMN (x + 1), COLUMN (x - 1), x, x };
  const int ys[] = { y, y, ROW (y + 1), ROW (y - 1) };
  double v[4];

  for (int i = 0; i < 4; i++)
    v[i] = a * PICTURE (c, xs[i], ys[i]) + b * MODEL (c, xs[i], ys[i]);
  return (square (v[0] - v[1]) + square (v[2] - v[3])) / 4;
}

static gboolean
is_shaded (const ReferenceScene *scene, int x, int y)
{
  double ratio = PICTURE (0, x, y) / (MODEL (CLV_MEAN_Y, x, y) + 1), tint = 0;

  for (int c = 1; c < 3; c++)
    tint += square (PICTURE (c, x, y) - 128 - ratio * (MODEL (c, x, y) - 128));
  return PICTURE (0, x, y) < MODEL (CLV_MEAN_Y, x, y) + 1 &&
      tint < square (SHADOW_TINT) &&
      PICTURE (0, x, y) <
      PICTURE (0, x, y + 2 == ROW (y + 2) ? y + 2 : y) + SHADOW_RISE;
}

static Pixel
compare_pixel (const ReferenceScene *scene, const ClvBackgroundParams *params,
    Light light, int x, int y)
{
  double slack = params->moved ? 2 * SLACK : SLACK, alert = params->alertness;
  double gain = light.v[0], unrest = 1 + UNREST_WEIGHT * (light.v[3] - 1);
  double luma = PICTURE (0, x, y), mean = MODEL (CLV_MEAN_Y, x, y);
  double change = luma - (1 + gain) * mean,
         saturation = find_saturation (scene, x, y), chroma_doubt = 0;
  double edge = steepness (scene, 0, 0, 1, x, y);
  double share = LUMA_SHARE * (change < 0 && luma > SOFT_SHADOW * mean ? 2 : 1);
  Pixel pixel = { light,
    { square (change), 0, steepness (scene, 0, 1, -1 - gain, x, y) } };

  for (int c = 1; c < 3; c++) {
    pixel.residuals[1] +=
        square (PICTURE (c, x, y) - MODEL (c, x, y) - light.v[c]);

    chroma_doubt += square (LIGHT_DOUBT * light.v[c]) +
        square (slack) * steepness (scene, c, 0, 1, x, y);
  }

  double noise = square (slack) * edge +
      unrest * (MODEL (CLV_LUMA_VARIANCE, x, y) + square (LUMA_NOISE));
  double luma_score = pixel.residuals[0] /
      (noise + unrest * square (share * mean) +
          square (LIGHT_DOUBT * gain * mean));
  double chroma_score = pixel.residuals[1] /
      (unrest *
              (MODEL (CLV_CHROMA_VARIANCE, x, y) + square (CHROMA_NOISE) +
                  square (CHROMA_SHARE) * saturation) +
          square (LIGHT_DOUBT * gain) * (saturation + square (LIGHT_TINT)) +
          chroma_doubt);
  double texture_score = pixel.residuals[2] /
      (unrest * (MODEL (CLV_TEXTURE_VARIANCE, x, y) + square (TEXTURE_NOISE)) +
          square (TEXTURE_SHARE + slack / 2 + LIGHT_DOUBT * fabs (gain)) *
              edge);

  gboolean has_edge =
      alert * (texture_score + STRIKING_LUMA_SHARE * luma_score) >
      STRIKING_TEXTURE;

  pixel.is_new_edge = has_edge && steepness (scene, 0, 1, 0, x, y) > edge;
  if (MODEL (CLV_AGE, x, y) >= MIN_AGE)
    pixel.evidence = (int) fmin (MAX_EVIDENCE,
        alert * (luma_score + chroma_score + texture_score) * EVIDENCE_UNIT /
            DIFFERING);
  reference_set_bit (scene->grid, scene->bits, CLV_BITS_STRIKING, x, y,
      has_edge || alert * chroma_score > STRIKING_CHROMA);
  reference_set_bit (scene->grid, scene->bits, CLV_BITS_CHANGING, x, y,
      alert * square (luma - MODEL (CLV_RECENT_Y, x, y)) > CHANGING * noise);
  reference_set_bit (
      scene->grid, scene->bits, CLV_BITS_SHADED, x, y, is_shaded (scene, x, y));
  return pixel;
}

gpointer
reference_compare (
    const ReferenceScene *scene, const ClvBackgroundParams *params)
{
  int width = scene->grid.width;
  g_autofree Light *cells = find_light (scene);
  Pixel *pixels = g_new0 (Pixel, (gsize) width * scene->grid.height);

  FOR_EACH_PIXEL ()
    pixels[y * width + x] =
        compare_pixel (scene, params, light_at (scene, cells, x, y), x, y);
  FOR_EACH_PIXEL () {
    int sum = 0;

    for (int i = 0; i < 9; i++)
      sum +=
          pixels[ROW (y + i / 3 - 1) * width + COLUMN (x + i % 3 - 1)].evidence;
    reference_set_bit (scene->grid, scene->bits, CLV_BITS_DIFFERS, x, y,
        sum > 9 * EVIDENCE_UNIT);
  }
  return pixels;
}

static void
learn_pixel (const ReferenceScene *scene, const ClvBackgroundParams *params,
    const Pixel *pixel, int x, int y)
{
  static const double noises[] = { LUMA_NOISE, CHROMA_NOISE, TEXTURE_NOISE };
  double dt = params->interval;
  gboolean inner = MIN (x, scene->grid.width - 1 - x) >= FRAME_EDGE &&
      MIN (y, scene->grid.height - 1 - y) >= FRAME_EDGE;
  float age = MODEL (CLV_AGE, x, y) + (inner ? (float) dt : 0);
  double young_rate = 2 * dt / (age + 2 * dt), hidden_rate = 0;
  double light_rate = fmin (0.5,
      pixel->light.v[3] * dt / (params->moved ? MOVED_MEAN_TIME : MEAN_TIME));
  double mean_rate = fmax (young_rate, light_rate);
  double variance_rate = fmax (young_rate, dt / VARIANCE_TIME);

  if (reference_bit (scene->grid, scene->bits, CLV_BITS_STOPPED, x, y)) {
    mean_rate = dt / STOPPED_MEAN_TIME;
    variance_rate = 0;
  } else if (age >= MIN_AGE &&
      reference_bit (scene->grid, scene->bits, CLV_BITS_COVERED, x, y)) {
    mean_rate = dt / COVERED_MEAN_TIME;
    variance_rate = dt / COVERED_VARIANCE_TIME;
    hidden_rate = light_rate;
  }

  for (int c = 0; c < 3; c++) {
    float *mean = &MODEL (CLV_MEAN_Y + c, x, y);
    float *variance = &MODEL (CLV_LUMA_VARIANCE + c, x, y);
    double limit = age < MIN_AGE
        ? INFINITY
        : MAX_SURPRISE * (*variance + square (noises[c]));

    *mean += mean_rate * (PICTURE (c, x, y) - *mean) +
        hidden_rate * pixel->light.v[c] * (c == 0 ? *mean : 1);
    *variance +=
        variance_rate * (fmin (pixel->residuals[c], limit) - *variance);
  }
  MODEL (CLV_RECENT_Y, x, y) += dt /
      (dt + (pixel->is_new_edge ? RECENT_EDGE_TIME : RECENT_TIME)) *
      (PICTURE (0, x, y) - MODEL (CLV_RECENT_Y, x, y));
  MODEL (CLV_AGE, x, y) = fminf (age, 2 * VARIANCE_TIME);
}

void
reference_learn (const ReferenceScene *scene, const ClvBackgroundParams *params,
    gconstpointer comparison)
{
  const Pixel *pixel = comparison;

  FOR_EACH_PIXEL ()
    learn_pixel (scene, params, pixel++, x, y);
}

static double
catmull_rom (double distance)
{
  double d = fabs (distance);

  return d < 1 ? (1.5 * d - 2.5) * d * d + 1
               : ((2.5 - 0.5 * d) * d - 4) * d + 2;
}

/* Returns whether the point has been seen. */
static gboolean
resample (ClvGrid grid, const float *old, const double at[2], double *values)
{
  if (!(fmin (at[0], at[1]) >= 1 - CLV_MODEL_MARGIN &&
          fmax (at[0] - grid.width, at[1] - grid.height) <
              CLV_MODEL_MARGIN - 3))
    return FALSE;

  for (int i = 0; i < 16; i++) {
    int x = (int) floor (at[0]) + i % 4 - 1,
        y = (int) floor (at[1]) + i / 4 - 1;
    double cubic = catmull_rom (at[0] - x) * catmull_rom (at[1] - y);
    double linear =
        fmax (1 - fabs (at[0] - x), 0) * fmax (1 - fabs (at[1] - y), 0);

    for (int p = 0; p < CLV_MODEL_PLANES; p++) {
      double value = old[CLV_MODEL_INDEX (grid, p, x, y)];

      values[p] += (p == CLV_MEAN_Y ? cubic : linear) *
          (p == CLV_AGE ? 1 / (value + UNSEEN) : value);
    }
  }
  values[CLV_MEAN_Y] = fmax (values[CLV_MEAN_Y], 0);
  values[CLV_AGE] = 1 / values[CLV_AGE] - UNSEEN;
  return values[CLV_AGE] >= UNSEEN;
}

void
reference_follow (
    const ReferenceScene *scene, const float *old, const ClvTransform *matrix)
{
  int width = CLV_MODEL_WIDTH (scene->grid);

  for (int i = 0; i < width * CLV_MODEL_HEIGHT (scene->grid); i++) {
    int x = i % width - CLV_MODEL_MARGIN, y = i / width - CLV_MODEL_MARGIN;
    double at[2] = { x, y }, values[CLV_MODEL_PLANES] = { 0 };

    clv_transform_apply (matrix, at);

    gboolean seen = old && resample (scene->grid, old, at, values);

    for (int p = 0; p < CLV_MODEL_PLANES; p++)
      MODEL (p, x, y) = seen ? (float) values[p] : 0;
    for (int p = 0; p <= CLV_RECENT_Y && !seen; p++)
      MODEL (p, x, y) =
          PICTURE (p == CLV_RECENT_Y ? 0 : p, COLUMN (x), ROW (y));
  }
}
