/* SPDX-License-Identifier: MIT */
/* Reports on the machine, as functions for check_isolate(). */
#pragma once

#include "outcome.h"

/* Prints the platforms, their devices and what is wrong with the installation.
 * Fails as an element would if no device can be used, and otherwise gives the
 * device's identity and default variant. */
gboolean check_report_system (
    gconstpointer unused, CheckOutcome *outcome, GError **error);

typedef struct
{
  const gchar *path;
  /* The size to ask for. */
  gint width, height;
} CheckCamera;

/* Prints how the frames of a CheckCamera get to the kernels. */
gboolean check_report_camera (
    gconstpointer data, CheckOutcome *outcome, GError **error);
