/* SPDX-License-Identifier: MIT */
/* What each element is tried on. */
#pragma once

#include "answers.h"

typedef struct
{
  const gchar *element;
  const gchar *properties;
  /* The elements whose results it needs, or NULL. */
  const gchar *upstream;
  /* NV12 in, and the element's choice out, if left GST_VIDEO_FORMAT_UNKNOWN. */
  GstVideoFormat format, output_format;
  /* NULL asks only for some output. */
  CheckJudge judge;
  gdouble tolerance;
  /* An object appears in the last frame. The timed frames have none. */
  gboolean has_intruder;
  /* The first frame comes with a box, as from a detector. */
  gboolean has_box;
  /* The element launches nothing, although it has a `device` property. */
  gboolean on_host;
} CheckCase;

/* The names of all the plugin's elements, each after those that it needs. */
GPtrArray *check_list_elements (void);

/* At least one CheckCase. The first is the one to time, and takes NV12. */
GArray *check_list_cases (const gchar *element);
