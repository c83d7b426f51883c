/* SPDX-License-Identifier: MIT */
#include "scene.h"

#include "support.h"

#include <math.h>

static int
wrap (int i, int size)
{
  return (i % size + size) % size;
}

static float
texel (const Texture *texture, int x, int y)
{
  return texture->values[wrap (y, texture->height) * texture->width +
      wrap (x, texture->width)];
}

static Texture *
texture_alloc (int width, int height)
{
  Texture *texture =
      g_malloc0 (sizeof (Texture) + sizeof (float) * width * height);

  texture->width = width;
  texture->height = height;
  return texture;
}

/* Along one axis, and not normalised. */
static Texture *
blur (const Texture *in, double sigma, int step_x, int step_y)
{
  Texture *out = texture_alloc (in->width, in->height);
  int radius = (int) ceil (3 * sigma);

  for (int i = -radius; i <= radius; i++) {
    float weight = (float) exp (-i * i / (2 * sigma * sigma));

    for (int y = 0; y < in->height; y++) {
      for (int x = 0; x < in->width; x++)
        out->values[y * in->width + x] +=
            weight * texel (in, x + i * step_x, y + i * step_y);
    }
  }
  return out;
}

Texture *
texture_new (int width, int height, double sigma, guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autofree Texture *noise = texture_alloc (width, height);
  float low = G_MAXFLOAT, high = 0;

  for (int i = 0; i < width * height; i++)
    noise->values[i] = (float) g_rand_double (rand);

  g_autofree Texture *across = blur (noise, sigma, 1, 0);
  Texture *texture = blur (across, sigma, 0, 1);

  for (int i = 0; i < width * height; i++) {
    low = MIN (low, texture->values[i]);
    high = MAX (high, texture->values[i]);
  }
  for (int i = 0; i < width * height; i++)
    texture->values[i] =
        255 * (texture->values[i] - low) / MAX (high - low, 1e-6F);
  return texture;
}

static double
catmull_rom (const double v[4], double t)
{
  double cubic = 3 * (v[1] - v[2]) + v[3] - v[0];
  double square = 2 * v[0] - 5 * v[1] + 4 * v[2] - v[3];

  return v[1] + 0.5 * t * (v[2] - v[0] + t * (square + t * cubic));
}

double
texture_sample (const Texture *texture, double x, double y)
{
  int left = (int) floor (x), top = (int) floor (y);
  double rows[4];

  if (left == x && top == y)
    return texel (texture, left, top);

  for (int j = 0; j < 4; j++) {
    double values[4];

    for (int i = 0; i < 4; i++)
      values[i] = texel (texture, left + i - 1, top + j - 1);
    rows[j] = catmull_rom (values, x - left);
  }
  return catmull_rom (rows, y - top);
}

static void
turn (const ClvFrame *frame, double angle, double scale, double *x, double *y)
{
  double centre_x = (frame->width - 1) / 2.0;
  double centre_y = (frame->height - 1) / 2.0;
  double u = *x - centre_x, v = *y - centre_y;

  *x = centre_x + scale * (u * cos (angle) - v * sin (angle));
  *y = centre_y + scale * (u * sin (angle) + v * cos (angle));
}

static void
to_texture (const ClvFrame *frame, View view, double *x, double *y)
{
  *x -= view.dx;
  *y -= view.dy;
  turn (frame, -view.angle, 1 / (1 + view.zoom), x, y);
}

void
scene_follow (const Picture *picture, View from, View to, double *x, double *y)
{
  to_texture (&picture->frame, from, x, y);
  turn (&picture->frame, to.angle, 1 + to.zoom, x, y);
  *x += to.dx;
  *y += to.dy;
}

void
scene_draw (Picture *picture, const Texture *texture, View view)
{
  const ClvFormat *format = picture->frame.format;

  for (int y = 0; y < picture->frame.height; y++) {
    for (int x = 0; x < picture->frame.width; x++) {
      double u = x, v = y;

      to_texture (&picture->frame, view, &u, &v);
      int grey = (int) lrint (texture_sample (texture, u, v));

      for (int c = 0; c < format->n_components; c++) {
        const ClvComponent *component = &format->components[c];
        int value = CLAMP (grey, 0, 255);

        if (c == 3)
          value = 255;
        else if (c > 0 && format->model == CLV_MODEL_YUV)
          value = 128;
        picture_set (picture, c, x >> component->shift_x,
            y >> component->shift_y, value);
      }
    }
  }
}

Picture *
scene_picture_new (const char *format, int width, int height,
    const Texture *texture, View view)
{
  Picture *picture = picture_new_random (format, width, height);

  scene_draw (picture, texture, view);
  return picture;
}

void
scene_expose (Picture *picture, double gain, double sigma)
{
  for (int y = 0; y < picture->frame.height; y++) {
    guint8 *row = picture_row (picture, 0, y);

    for (int x = 0; x < picture->frame.width; x++) {
      double noise = test_random_double (-1, 1) + test_random_double (-1, 1);
      long value = lrint (gain * row[x] + sqrt (1.5) * sigma * noise);

      row[x] = CLAMP (value, 0, 255);
    }
  }
}

double
scene_flow_distance (const float *a, const float *b, int count)
{
  double sum = 0;

  for (int i = 0; i < 2 * count; i += 2)
    sum += hypotf (a[i] - b[i], a[i + 1] - b[i + 1]);
  return sum / count;
}
