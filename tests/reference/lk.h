/* SPDX-License-Identifier: MIT */
/* Pyramids and both tracking methods between two frames, in plain doubles. */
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
} ReferenceMatch;

/* With every level. */
ReferencePyramid *reference_pyramid_new (const Picture *picture);
void reference_pyramid_free (ReferencePyramid *pyramid);

/* Any pixel, reflected into a GRAY8 @picture. */
int reference_pixel (const Picture *picture, int x, int y);

/* Where a track that is new at (@x, @y) in @from goes in @to. */
ReferenceMatch reference_lk (const ClvLkParams *params,
    const ReferencePyramid *from, const ReferencePyramid *to, double x,
    double y);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ReferencePyramid, reference_pyramid_free)
