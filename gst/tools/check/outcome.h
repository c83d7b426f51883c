/* SPDX-License-Identifier: MIT */
/* Whatever touches OpenCL runs in a child process, so that a driver that
 * crashes or hangs spoils one line of the report and not the rest. */
#pragma once

#include "cl/runtime/device.h"

#define CHECK_ERROR (check_error_quark ())
GQuark check_error_quark (void);

/* Also the codes of CHECK_ERROR. */
typedef enum
{
  CHECK_NOT_RUN,
  CHECK_RIGHT,
  /* These two only rule out a variant. */
  CHECK_TOO_LARGE,
  CHECK_TOO_SLOW,
  /* These fail the check. */
  CHECK_WRONG,
  CHECK_BROKEN,
} CheckVerdict;

/* What a child reports. It is shared memory, and so holds no pointers. */
typedef struct
{
  CheckVerdict verdict;
  /* What the child was doing last, and what went wrong with it. */
  gchar step[256];
  gchar message[16384];
  /* A line for each kernel that it launched in that step, if it was traced. */
  gchar kernels[8192];

  /* Of the device. */
  gchar identity[512];
  ClvVariant default_variant;

  gdouble seconds_per_frame;
  /* The start of a picture that an element made, to compare variants by. */
  gsize n_samples;
  guint8 samples[1 << 18];
} CheckOutcome;

typedef gboolean (*CheckFunc) (
    gconstpointer data, CheckOutcome *outcome, GError **error);

/* Runs @func in a child, which has @time_limit seconds for each step. The
 * caller must have started no threads. Free the result with g_free(). */
CheckOutcome *check_isolate (
    CheckFunc func, gconstpointer data, guint time_limit);

/* For the child: shows the next step on standard error, and starts its time. */
void check_begin_step (CheckOutcome *outcome, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);
/* Clears the step from a terminal, before more of the report is printed. */
void check_end_step (void);

/* Sets @error to a wrong answer, and returns FALSE. */
gboolean check_reject (GError **error, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);
