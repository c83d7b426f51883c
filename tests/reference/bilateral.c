/* SPDX-License-Identifier: MIT */
#include "bilateral.h"

#include "sampling.h"

#include <math.h>
#include <stdlib.h>

/* Components @first to @first + @count - 1 of a picture. */
typedef struct
{
  const Picture *picture;
  int first, count;
  int width, height;
} Channels;

static int
sample (const Channels *in, int channel, int x, int y)
{
  return picture_get (in->picture, in->first + channel, reflect (x, in->width),
      reflect (y, in->height));
}

static double
gaussian (double x, double sigma)
{
  return exp (-0.5 * (x / sigma) * (x / sigma));
}

static void
filter_pixel (Picture *out, const Channels *in,
    const ClvBilateralParams *params, int x, int y)
{
  int radius = MAX (params->diameter / 2, 1);
  double sums[3] = { 0 }, total = 0;

  for (int j = -radius; j <= radius; j++) {
    for (int i = -radius; i <= radius; i++) {
      int tap[3], distance = 0;

      if (i * i + j * j > radius * radius)
        continue;
      for (int c = 0; c < in->count; c++) {
        tap[c] = sample (in, c, x + i, y + j);
        distance += abs (tap[c] - sample (in, c, x, y));
      }

      double weight = gaussian (sqrt (i * i + j * j), params->sigma_space) *
          gaussian (distance, params->sigma_color);

      total += weight;
      for (int c = 0; c < in->count; c++)
        sums[c] += weight * tap[c];
    }
  }
  for (int c = 0; c < in->count; c++)
    picture_set (out, in->first + c, x, y, (int) lround (sums[c] / total));
}

static void
filter (Picture *out, const Picture *in, const ClvBilateralParams *params,
    int first, int count)
{
  Channels channels = { in, first, count, picture_columns (in, first),
    picture_rows (in, first) };

  for (int y = 0; y < channels.height; y++) {
    for (int x = 0; x < channels.width; x++)
      filter_pixel (out, &channels, params, x, y);
  }
}

Picture *
reference_bilateral (const Picture *in, const ClvBilateralParams *params)
{
  const ClvFormat *format = in->frame.format;
  Picture *out = picture_new (format->name, in->frame.width, in->frame.height);

  picture_copy_pixels (out, in);
  filter (out, in, params, 0, format->model == CLV_MODEL_RGB ? 3 : 1);
  if (format->model == CLV_MODEL_YUV && params->chroma)
    filter (out, in, params, 1, 2);
  return out;
}
