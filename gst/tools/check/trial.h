/* SPDX-License-Identifier: MIT */
/* The runs of elements, as functions for check_isolate(). */
#pragma once

#include "cases.h"
#include "outcome.h"

typedef struct
{
  const gchar *element;
  /* The name of a variant, or NULL for an element that has no kernels. */
  const gchar *variant;
  /* All the element's cases, and not only its first. */
  gboolean thorough;
  /* Notes the kernels that are launched, which spoils the time. */
  gboolean trace;
  /* NV12 frames on which to judge and time the first case too, or NULL. */
  const CheckClip *large;
} CheckTrial;

/* Judges and times one variant of one element. @data is a CheckTrial. The time
 * is the element's alone, on frames that are on the device already. */
gboolean check_run_trial (
    gconstpointer data, CheckOutcome *outcome, GError **error);

typedef struct
{
  const gchar *description;
  gboolean makes_picture;
  GstVideoFormat output_format;
  const CheckClip *clip;
} CheckJob;

/* Times a CheckJob as an application would run it: with the variants in use,
 * frames that come from system memory, and results that are read. */
gboolean check_run_job (
    gconstpointer data, CheckOutcome *outcome, GError **error);
