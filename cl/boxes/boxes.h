/* SPDX-License-Identifier: MIT */
/* Carries a detector's boxes through the frames between its runs, with ids. */
#pragma once

#include "windows.h"

#include "cl/frame/color.h"

#define CLV_BOXES_MAX_HISTORY 300
/* Each detector has objects of its own, which the runs of another leave alone.
 */
#define CLV_BOXES_DETECTORS 2

typedef struct
{
  /* How many frames ago a run of the detector may have been. A change forgets
   * all objects. */
  int history;
  /* An object ends after more frames than this without a detection. */
  int max_age;
  /* Of the frames. */
  ClvYuvMatrix matrix;
} ClvBoxesParams;

typedef struct
{
  /* In the frame's pixels. */
  ClvBox box;
  /* Only detections with the same label can be the same object. */
  guint32 label;
  /* Whatever else the detector said, or NULL. The object keeps a reference. */
  GBytes *details;
  /* Counts from 1, and is never used again. Not read in a detection. */
  int id;
} ClvTarget;

typedef struct _ClvBoxes ClvBoxes;

ClvBoxes *clv_boxes_new (ClvQueue *queue);
void clv_boxes_free (ClvBoxes *boxes);

/* Forgets the objects and the earlier frames, as a change of size does. */
void clv_boxes_reset (ClvBoxes *boxes);

/* Follows all objects into the next frame. It waits for the device. */
void clv_boxes_advance (
    ClvBoxes *boxes, const ClvBoxesParams *params, const ClvFrame *in);

/* Takes all that one run of @detector found in the frame @age frames before the
 * latest, which must be within the history and since the last reset. Boxes are
 * cut to the frame, and left out if under a pixel remains. A run that is older
 * than one already taken is ignored. Returns FALSE if there was no room for
 * some new objects. */
gboolean clv_boxes_add_run (ClvBoxes *boxes, int detector, int age,
    const ClvTarget *detections, int count);

/* Fills @objects with those that the last run confirmed, cut to the latest
 * frame and oldest first. Returns how many. Their details last until the next
 * call of another function. */
int clv_boxes_list (const ClvBoxes *boxes, ClvTarget objects[CLV_MAX_BOXES]);

ClvFootprint clv_boxes_footprint (
    const ClvBoxesParams *params, int width, int height);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvBoxes, clv_boxes_free)
