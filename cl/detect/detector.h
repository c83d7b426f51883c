/* SPDX-License-Identifier: MIT */
/* Finds what moves against the background. It shrinks the picture, keeps a
 * model of the background (background.c), moves that with the camera
 * (follow.c), and makes objects of the pixels that differ (objects.c). */
#pragma once

#include "zones.h"

#include "cl/resize/resize.h"

typedef struct
{
  /* From 0 to 1. */
  double sensitivity;
  /* The smallest object, as a share of the frame's area. */
  double min_size;
  /* Whether the camera may move. If so, each run waits for the device. */
  gboolean follows_camera;
  /* Lists of polygons (zones.h), or NULL. If there are zones, an object is
   * reported only if it reaches into one. */
  GBytes *zones, *ignore;
  /* Of the frame. */
  ClvColorimetry colorimetry;
} ClvDetectorParams;

#define CLV_DETECTOR_PARAMS_DEFAULT \
  ((ClvDetectorParams){ \
      .sensitivity = 0.5, .min_size = 0.0003, .follows_camera = TRUE })

typedef struct _ClvDetector ClvDetector;

ClvDetector *clv_detector_new (ClvQueue *queue);
void clv_detector_free (ClvDetector *detector);

/* Forgets the background, as a frame with another grid does. */
void clv_detector_reset (ClvDetector *detector);

/* The grid that covers a frame, edge to edge. No side is longer than 320. */
ClvGrid clv_detector_grid (int width, int height);

/* Takes the next @frame, of any format, @interval seconds after the last. @mask
 * gets a byte for each pixel of the grid, 255 where something moves, else 0. */
void clv_detector_run (ClvDetector *detector, const ClvDetectorParams *params,
    const ClvFrame *frame, double interval, const ClvArray *mask);

/* Waits for the last run, and returns its objects from the top down. They are
 * valid until the next call. There are none if the queue has failed. */
const ClvObject *clv_detector_read (ClvDetector *detector, int *n_objects);

/* The frame needs no memory. */
ClvFootprint clv_detector_footprint (
    const ClvDetectorParams *params, const ClvFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvDetector, clv_detector_free)
