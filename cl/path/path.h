/* SPDX-License-Identifier: MIT */
/* Plans a calm path for a virtual camera that looks at a part of a shaky
 * camera's frames. Frames go in and come out in order; the more are inside, the
 * further it sees ahead. It runs on the host, in centred coordinates. */
#pragma once

#include "cl/camera/motion.h"

typedef struct
{
  /* The bottom right corners of the part that is shown, when there is no
   * correction, and of the frame, which is larger both ways. */
  ClvPoint window, frame;
  /* In frames: roughly the time over which the motion is averaged. */
  double calm;
  /* How many frames make a second. */
  double rate;
} ClvPathParams;

typedef struct
{
  /* Of the picture, from the previous frame to this one. If it is not known,
   * the camera is taken to go on as it has of late. */
  ClvMotion motion;
  gboolean known;
  /* Frame periods since the previous frame: 1, unless some were dropped. */
  int periods;
} ClvPathStep;

typedef struct _ClvPath ClvPath;

ClvPath *clv_path_new (void);
void clv_path_free (ClvPath *path);

void clv_path_push (
    ClvPath *path, const ClvPathParams *params, const ClvPathStep *step);

/* Takes out the oldest frame, and returns its correction: the motion from the
 * window to the place in the frame that it should show. That place is always
 * inside the frame. @ends says that the path ends with the frames that are in;
 * otherwise it keeps room for those that are likely to follow. */
ClvMotion clv_path_pop (
    ClvPath *path, const ClvPathParams *params, gboolean ends);

/* The largest share of @correction, up to 1, that keeps the window inside. */
double clv_path_reach (
    const ClvPathParams *params, const ClvMotion *correction);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvPath, clv_path_free)
