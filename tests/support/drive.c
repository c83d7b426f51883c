/* SPDX-License-Identifier: MIT */
#include "drive.h"

#include <math.h>

#define CAMERA_HEIGHT 1.65
#define LEFT_WALL 5.0
#define RIGHT_WALL 7.0
/* A pixel covers one texel at the first distance. Haze hides all beyond the
 * second, where the texture would alias. */
#define SHARP_DISTANCE 16.0
#define HAZE_DISTANCE 50.0
#define MAX_SAMPLES 12
#define NOISE 2.0
#define MIN_CHANCE 5

typedef struct
{
  double focal, centre_x, centre_y, z;
} Camera;

/* From the camera's start: to the right, down and forward. */
typedef struct
{
  double x, y, z;
} Place;

/* The car weaves and bounces, which shifts the picture. */
static Camera
camera_at (const ClvFrame *frame, double z)
{
  double focal = 0.58 * frame->width;

  return (Camera){ focal, 0.5 * frame->width + 0.03 * focal * sin (z / 6),
    0.45 * frame->height + 0.004 * focal * sin (1.3 * z), z };
}

/* What the point (@x, @y) of the picture shows. */
static Place
cast_ray (const Camera *camera, double x, double y)
{
  double right = (x - camera->centre_x) / camera->focal;
  double down = (y - camera->centre_y) / camera->focal;
  double nearness =
      MAX (MAX (right / RIGHT_WALL, -right / LEFT_WALL), down / CAMERA_HEIGHT);
  double depth = 1 / MAX (nearness, 1e-3);

  return (Place){ right * depth, down * depth, camera->z + depth };
}

/* The grey of a pixel: the mean of samples along the axis on which the surface
 * recedes. The texture runs down one wall, over the road and up the other. */
static double
shade (const Camera *camera, const Texture *texture, int x, int y)
{
  Place place = cast_ray (camera, x, y);
  gboolean road = place.y > CAMERA_HEIGHT - 1e-6;
  double depth = place.z - camera->z, sum = 0;
  double texels = camera->focal / SHARP_DISTANCE;
  double length = depth * depth / (road ? CAMERA_HEIGHT : fabs (place.x));
  int count = (int) MIN (ceil (length / SHARP_DISTANCE), MAX_SAMPLES);
  double clarity = CLAMP (2 - 2 * depth / HAZE_DISTANCE, 0, 1);

  for (int i = 0; i < count && clarity > 0; i++) {
    double offset = (i + 0.5) / count - 0.5;

    place = cast_ray (camera, x + !road * offset, y + road * offset);
    sum += texture_sample (texture, place.z * texels,
        (place.x + copysign (CAMERA_HEIGHT - place.y, place.x)) * texels);
  }
  return clarity * sum / count + (1 - clarity) * 128;
}

GPtrArray *
drive_render (
    const Texture *texture, int width, int height, double step, int n_frames)
{
  GPtrArray *frames =
      g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);

  for (int i = 0; i < n_frames; i++) {
    Picture *picture = picture_new ("GRAY8", width, height);
    Camera camera = camera_at (&picture->frame, i * step);

    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        long grey = lrint (shade (&camera, texture, x, y));

        picture_row (picture, 0, y)[x] = CLAMP (grey, 0, 255);
      }
    }
    scene_expose (picture, 1, NOISE);
    g_ptr_array_add (frames, picture);
  }
  return frames;
}

/* How far @track is from @place, or NaN if that is out of view. */
static double
miss (const ClvFrame *frame, double z, Place place, const ClvTrack *track)
{
  Camera camera = camera_at (frame, z);
  double x = camera.centre_x + camera.focal * place.x / (place.z - z);
  double y = camera.centre_y + camera.focal * place.y / (place.z - z);

  return x >= 0 && x <= frame->width - 1 && y >= 0 && y <= frame->height - 1
      ? hypot (track->x - x, track->y - y)
      : NAN;
}

typedef struct
{
  Place start;
  /* The frames for which its point stays in view, up to the end of the drive.
   */
  double chance, length, drift;
} Life;

/* Fills in the medians of @score. Only tracks that were followed can drift. */
static void
summarise (DriveScore *score, const GArray *lives)
{
  g_autoptr (GArray) lengths = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) chances = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) drifts = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < lives->len; i++) {
    const Life *life = &g_array_index (lives, Life, i);

    if (life->chance < MIN_CHANCE)
      continue;
    g_array_append_val (lengths, life->length);
    g_array_append_val (chances, life->chance);
    if (life->length > 0)
      g_array_append_val (drifts, life->drift);
  }
  score->length = tracking_median (lengths);
  score->best_length = tracking_median (chances);
  score->drift = tracking_median (drifts);
  score->high_drift = drifts->len > 0
      ? g_array_index (drifts, double, drifts->len * 9 / 10)
      : NAN;
}

DriveScore
drive_score (Tracking *tracking, GPtrArray *frames, double step)
{
  /* By id. */
  g_autoptr (GArray) lives = g_array_new (FALSE, FALSE, sizeof (Life));
  guint steps = 0, mismatched = 0, wrong = 0;

  for (guint i = 0; i < frames->len; i++) {
    Picture *picture = frames->pdata[i];
    const ClvFrame *frame = &picture->frame;
    Camera camera = camera_at (frame, i * step);
    Camera before = camera_at (frame, i * step - step);

    tracking_step (tracking, picture, TRUE);
    for (guint j = 0; j < tracking->count; j++) {
      const ClvTrack *track = &tracking->tracks[j];
      Life fresh = { cast_ray (&camera, track->x, track->y) };
      double off = miss (frame, camera.z,
          cast_ray (&before, track->prev_x, track->prev_y), track);

      if (track->status == CLV_TRACK_NEW) {
        while (i + fresh.chance + 1 < frames->len &&
            !isnan (miss (
                frame, (i + fresh.chance + 1) * step, fresh.start, track)))
          fresh.chance++;
        g_array_append_val (lives, fresh);
      }
      if (track->status == CLV_TRACK_NEW || isnan (off))
        continue;

      steps++;
      mismatched += track->status == CLV_TRACK_MISMATCH;
      wrong += track->status == CLV_TRACK_TRACKED && off > 1;
      if (track->status == CLV_TRACK_TRACKED) {
        Life *life = &g_array_index (lives, Life, track->id - 1);
        double drift = miss (frame, camera.z, life->start, track);

        life->length++;
        life->drift = isnan (drift) ? life->drift : drift;
      }
    }
  }

  DriveScore score = { .mismatched = (double) mismatched / steps,
    .wrong = (double) wrong / steps };

  summarise (&score, lives);
  return score;
}
