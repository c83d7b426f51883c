/* SPDX-License-Identifier: MIT */
/* The tables of the report, which go to standard output as Markdown. */
#pragma once

#include "clip.h"
#include "outcome.h"

typedef struct
{
  /* What check_report_system() found. */
  const CheckOutcome *system;
  /* The frames that are timed. */
  const CheckClip *clip;
  /* In seconds, for a step of a variant that is only a candidate. */
  guint time_limit;

  /* Markdown for the end of the report, and how many failures it tells of. */
  GString *notes;
  guint n_failures;
} CheckReport;

/* For a step that has to work. Beyond this it counts as hung. */
static inline guint
check_get_hang_limit (const CheckReport *report)
{
  return 30 * report->time_limit;
}

/* Adds what went wrong to the notes. */
void check_note_failure (CheckReport *report, const CheckOutcome *outcome);

/* Checks and times the variants of each element, and records the best. */
void check_report_elements (CheckReport *report, GPtrArray *elements);
/* Times the common jobs that end in one of @elements. */
void check_report_jobs (CheckReport *report, GPtrArray *elements);
