/* SPDX-License-Identifier: MIT */
/* The searches on one level, which the tracker's references share. */
#pragma once

#include "lk.h"

typedef enum
{
  SEARCH_CLASSIC,
  /* The robust method's. */
  SEARCH_PLAIN,
  SEARCH_WIDE,
  SEARCH_FINE,
} SearchKind;

/* One pixel of a window: t and its gradient in the first picture, j in the
 * second, its weight before and after that is known. */
typedef struct
{
  double t, gx, gy, j, prior, weight;
} Sample;

typedef struct
{
  SearchKind kind;
  int size;
  Sample samples[CLV_LK_MAX_WINDOW * CLV_LK_MAX_WINDOW];
  /* t is about gain j + offset; a residual of 1 / strictness is too much. */
  double gain, offset, strictness;
} Window;

/* The template around (@x, @y) of @picture. Free with g_free. */
Window *reference_window_new (const ClvLkParams *params, SearchKind kind,
    const Picture *picture, double x, double y);

/* Searches @to for @window by shifts alone, from @match. */
ReferenceMatch reference_shift (const ClvLkParams *params, Window *window,
    const Picture *to, ReferenceMatch match, double epsilon);

/* Searches @to for a fine @window from @match and @shape, which it updates, by
 * at most @iterations steps. Only the pixels within @bounds count. A penalty
 * holds the shape to the identity if @to_identity, and else to its first value.
 */
ReferenceMatch reference_affine (const ClvLkParams *params, Window *window,
    const Picture *to, ReferenceBounds bounds, ReferenceMatch match,
    ReferenceMatrix *shape, gboolean to_identity, int iterations);

/* The coarsest level that is searched. */
int reference_top_level (
    const ClvLkParams *params, const ReferencePyramid *pyramid);
gboolean reference_inside (const Picture *picture, double x, double y);
ReferenceMatrix reference_multiply (ReferenceMatrix a, ReferenceMatrix b);

ReferenceMatch reference_lk_robust (const ClvLkParams *params,
    const ReferencePyramid *from, const ReferencePyramid *to,
    ReferenceTrack *track);
