/* SPDX-License-Identifier: MIT */
/* Pictures with known motion. */
#pragma once

#include "picture.h"

/* A grey surface that repeats in both directions. */
typedef struct
{
  int width, height;
  float values[];
} Texture;

/* How a texture is seen: turned by @angle (radians) and enlarged by 1 + @zoom
 * about the picture's centre, then moved by (@dx, @dy). All zero shows it as it
 * is. */
typedef struct
{
  double dx, dy, angle, zoom;
} View;

/* Seeded noise, blurred by @sigma and stretched to 0-255. Free with g_free. */
Texture *texture_new (int width, int height, double sigma, guint32 seed);
/* Interpolated by Catmull-Rom, so that sub-pixel shifts are true ones. */
double texture_sample (const Texture *texture, double x, double y);

/* Draws @texture as grey into an 8-bit picture of any format. */
void scene_draw (Picture *picture, const Texture *texture, View view);

/* The same into a new picture_new_random(). */
Picture *scene_picture_new (const char *format, int width, int height,
    const Texture *texture, View view);
/* Multiplies a GRAY8 @picture by @gain, and adds noise of deviation @sigma. */
void scene_expose (Picture *picture, double gain, double sigma);

/* Moves a point of @picture as drawn with @from to where it is with @to. */
void scene_follow (
    const Picture *picture, View from, View to, double *x, double *y);

/* The mean distance between two fields of @count (dx, dy) vectors. */
double scene_flow_distance (const float *a, const float *b, int count);
