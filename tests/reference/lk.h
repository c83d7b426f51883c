/* SPDX-License-Identifier: MIT */
/* Pyramids and both tracking methods, in plain doubles. */
#pragma once

#include "cl/lk/lk.h"
#include "tests/support/picture.h"

typedef struct
{
  Picture *levels[CLV_PYRAMID_MAX_LEVELS];
} ReferencePyramid;

typedef struct
{
  double x, y, error;
  ClvTrackStatus status;
  /* Robust method: 1 less the windows' correlation. */
  double misfit;
  /* Affine searches: the misfit at their start, and the strain at their end. */
  double first_misfit, strain;
} ReferenceMatch;

typedef struct
{
  double xx, xy, yx, yy;
} ReferenceMatrix;

/* The right and the bottom are just outside. */
typedef struct
{
  int left, top, right, bottom;
} ReferenceBounds;

/* The Anchor of cl/lk/lk-anchor.cl, as a part of an earlier frame. */
typedef struct
{
  const Picture *picture;
  ReferenceBounds bounds;
  double x, y;
  ReferenceMatrix shape, deformation;
  double misfit;
  int failures, rest;
} ReferenceAnchor;

typedef struct
{
  /* Where it is, and its last motion. */
  double x, y, dx, dy;
  /* All zero for a new track. */
  ReferenceAnchor anchor;
} ReferenceTrack;

/* With every level. */
ReferencePyramid *reference_pyramid_new (const Picture *picture);
void reference_pyramid_free (ReferencePyramid *pyramid);

/* Any pixel, reflected into a GRAY8 @picture. */
int reference_pixel (const Picture *picture, int x, int y);

/* Where @track goes from @from to @to. It updates only the track's anchor,
 * which may refer to @from from then on. */
ReferenceMatch reference_lk (const ClvLkParams *params,
    const ReferencePyramid *from, const ReferencePyramid *to,
    ReferenceTrack *track);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ReferencePyramid, reference_pyramid_free)
