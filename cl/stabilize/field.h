/* SPDX-License-Identifier: MIT */
/* A smooth field of small vectors over the frame, for the motion that a
 * homography leaves. All is in centred coordinates; @corner is the frame's. */
#pragma once

#include "cl/camera/motion.h"

#define CLV_FIELD_COLUMNS 9
#define CLV_FIELD_ROWS 7
#define CLV_FIELD_NODES (CLV_FIELD_COLUMNS * CLV_FIELD_ROWS)

/* The vectors at the nodes of a grid from corner to corner, row by row. They
 * are bilinear in between. */
typedef struct
{
  double x[CLV_FIELD_NODES], y[CLV_FIELD_NODES];
} ClvField;

ClvPoint clv_field_at (const ClvField *field, ClvPoint corner, ClvPoint at);

/* The field that takes the matches' points to where they are, as nearly as a
 * smooth one can. Weights are shares of the frame. It fades to zero where there
 * are no matches. */
ClvField clv_field_fit (
    const ClvMatch *matches, int n_matches, ClvPoint corner);

/* Replaces @field with @keep times itself, plus @factor times @other. */
void clv_field_mix (
    ClvField *field, double keep, double factor, const ClvField *other);
