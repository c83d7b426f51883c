/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/match/match.h"
#include "tests/support/picture.h"

typedef struct _ReferenceMatches ReferenceMatches;

/* Matches two GRAY8 pictures as @plan says. */
ReferenceMatches *reference_match (
    const ClvMatchPlan *plan, const Picture *previous, const Picture *current);
void reference_matches_free (ReferenceMatches *matches);

ClvSurvey reference_match_survey (const ReferenceMatches *matches);

/* The shift (dx, dy) that cell (@column, @row) has in a ClvMatches. */
void reference_match_shift (
    const ReferenceMatches *matches, int column, int row, double shift[2]);

/* As clv_matcher_restore(), on a flow with a plane for each component. */
void reference_match_restore (const ReferenceMatches *matches, int width,
    int height, double *across, double *down);

/* As clv_matcher_rate(). The result is to be freed. */
float *reference_match_rate (
    const ReferenceMatches *matches, int width, int height, const float *field);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ReferenceMatches, reference_matches_free)
