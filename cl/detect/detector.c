/* SPDX-License-Identifier: MIT */
#include "detector.h"

#include "follow.h"
#include "objects.h"

#include "background.cl.h"
#include "follow.cl.h"
#include "objects.cl.h"

#include <math.h>

#define MAX_SIDE 320
#define MIN_SIDE 32
/* The ends of the sensitivity's range multiply squared scores by this, and
 * divide them by it. */
#define MAX_ALERTNESS 3.0
/* Time between frames counts within these seconds. No frame, however late, may
 * replace the model. */
#define MIN_INTERVAL 0.001
#define MAX_INTERVAL 0.25
/* For so many seconds a new model only learns. */
#define WARM_UP 1.0

struct _ClvDetector
{
  ClvQueue *queue;
  ClvResize *resize;
  ClvProgram *program;
  ClvBackground background;
  ClvFollower follower;
  ClvObjects objects;
  gboolean has_model, was_following;
  /* Of the model, in seconds. */
  double age;
};

ClvDetector *
clv_detector_new (ClvQueue *queue)
{
  ClvDetector *detector = g_new0 (ClvDetector, 1);

  detector->queue = queue;
  detector->resize = clv_resize_new (queue);
  return detector;
}

void
clv_detector_free (ClvDetector *detector)
{
  if (detector->background.queue) {
    clv_objects_clear (&detector->objects);
    clv_follower_clear (&detector->follower);
    clv_background_clear (&detector->background);
  }
  clv_program_free (detector->program);
  clv_resize_free (detector->resize);
  g_free (detector);
}

void
clv_detector_reset (ClvDetector *detector)
{
  detector->has_model = FALSE;
}

ClvGrid
clv_detector_grid (int width, int height)
{
  double scale = fmin (1, (double) MAX_SIDE / MAX (width, height));

  return (
      ClvGrid){ 32 * (int) fmax (round (width * scale / 32), MIN_SIDE / 32.0),
    (int) fmax (round (height * scale), MIN_SIDE) };
}

/* Levels stay as they are, unless they are RGB. */
static ClvResizeParams
shrink_params (const ClvDetectorParams *params)
{
  return (ClvResizeParams){ CLV_RESIZE_AREA, .from = params->colorimetry,
    .to = params->colorimetry };
}

ClvFootprint
clv_detector_footprint (const ClvDetectorParams *params, const ClvFrame *frame)
{
  ClvGrid grid = clv_detector_grid (frame->width, frame->height);
  ClvFrame small = clv_background_get_input (&(ClvBackground){ grid });
  ClvResizeParams shrink = shrink_params (params);
  ClvFootprint footprint = clv_resize_footprint (&shrink, frame, &small);

  clv_background_add_footprint (&footprint, grid);
  clv_objects_add_footprint (&footprint, grid);
  if (params->follows_camera)
    clv_follower_add_footprint (&footprint, grid);
  return footprint;
}

ClvProgram *
clv_detect_program_new (ClvQueue *queue)
{
  return clv_program_new (
      queue, CLV_SOURCES (background_cl, follow_cl, objects_cl), "%s", "");
}

static void
build (ClvDetector *detector)
{
  ClvQueue *queue = detector->queue;
  ClvProgram *program = clv_detect_program_new (queue);

  detector->program = program;
  clv_background_init (&detector->background, queue, program);
  clv_follower_init (&detector->follower, &detector->background, program);
  clv_objects_init (&detector->objects, queue, program);
}

void
clv_detector_run (ClvDetector *detector, const ClvDetectorParams *params,
    const ClvFrame *frame, double interval, const ClvArray *mask)
{
  ClvBackground *background = &detector->background;
  ClvGrid grid = clv_detector_grid (frame->width, frame->height);
  ClvResizeParams shrink = shrink_params (params);
  ClvBackgroundParams step = { CLAMP (interval, MIN_INTERVAL, MAX_INTERVAL),
    pow (MAX_ALERTNESS, 2 * params->sensitivity - 1) };
  ClvObjectsParams wanted = { (int) ceil (
                                  params->min_size * grid.width * grid.height),
    params->zones, params->ignore };
  gboolean starts = !detector->has_model ||
      grid.width != background->grid.width ||
      grid.height != background->grid.height;

  if (!background->queue)
    build (detector);
  if (starts)
    clv_background_start (background, grid);

  ClvFrame small = clv_background_get_input (background);

  clv_resize_run (detector->resize, &shrink, frame, &small);
  clv_background_smooth (background);
  if (starts)
    clv_follower_start_model (&detector->follower);
  if (starts || !detector->was_following)
    clv_follower_reset (&detector->follower);
  if (params->follows_camera)
    step.moved = clv_follower_run (&detector->follower, step.interval);

  detector->age = starts ? 0 : detector->age + step.interval;
  if (detector->age < WARM_UP)
    step.alertness = 0;
  clv_background_compare (background, &step);
  clv_objects_run (&detector->objects, &wanted, grid, &background->bits);
  clv_background_learn (background, &step, mask);
  detector->has_model = TRUE;
  detector->was_following = params->follows_camera;
}

const ClvObject *
clv_detector_read (ClvDetector *detector, int *n_objects)
{
  return clv_objects_read (&detector->objects, n_objects);
}
