/* SPDX-License-Identifier: MIT */
#include "outcome.h"

#include <errno.h>
#include <gst/gst.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

G_DEFINE_QUARK (gst - clv - check - error, check_error)

static guint seconds_per_step;

gboolean
check_reject (GError **error, const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (
      error, g_error_new_valist (CHECK_ERROR, CHECK_WRONG, format, args));
  va_end (args);
  return FALSE;
}

void
check_begin_step (CheckOutcome *outcome, const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  g_vsnprintf (outcome->step, sizeof outcome->step, format, args);
  va_end (args);

  g_printerr (isatty (STDERR_FILENO) ? ERASE_LINE "%.75s ..." : "%s ...\n",
      outcome->step);
  alarm (seconds_per_step);
}

void
check_end_step (void)
{
  if (isatty (STDERR_FILENO))
    g_printerr (ERASE_LINE);
}

static CheckVerdict
classify (const GError *error)
{
  if (error->domain == CHECK_ERROR)
    return error->code;
  if (g_error_matches (
          error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS) ||
      g_error_matches (
          error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT))
    return CHECK_TOO_LARGE;
  return CHECK_BROKEN;
}

G_GNUC_NORETURN static void
run_child (CheckFunc func, gconstpointer data, CheckOutcome *outcome)
{
  GError *error = NULL;

  prctl (PR_SET_PDEATHSIG, SIGKILL);
  alarm (seconds_per_step);
  if (func (data, outcome, &error)) {
    outcome->verdict = CHECK_RIGHT;
  } else {
    outcome->verdict = classify (error);
    g_strlcpy (outcome->message, error->message, sizeof outcome->message);
  }
  fflush (NULL);
  _exit (0);
}

/* For a child that ended without a verdict. */
static void
explain_end (CheckOutcome *outcome, int status)
{
  gchar *text = outcome->message;
  gsize size = sizeof outcome->message;

  outcome->verdict = CHECK_BROKEN;
  if (!WIFSIGNALED (status)) {
    g_snprintf (text, size, "The driver ended the process, with status %d.",
        WEXITSTATUS (status));
  } else if (WTERMSIG (status) == SIGALRM) {
    outcome->verdict = CHECK_TOO_SLOW;
    g_snprintf (text, size,
        "It had not ended after %u s. --time-limit gives it longer.",
        seconds_per_step);
  } else {
    g_snprintf (text, size, "The process crashed: %s.",
        g_strsignal (WTERMSIG (status)));
  }
}

CheckOutcome *
check_isolate (CheckFunc func, gconstpointer data, guint time_limit)
{
  CheckOutcome *shared = mmap (NULL, sizeof *shared, PROT_READ | PROT_WRITE,
      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CheckOutcome *outcome = g_new0 (CheckOutcome, 1);
  int status = 0;

  seconds_per_step = time_limit;
  fflush (NULL);

  pid_t child = shared == MAP_FAILED ? -1 : fork ();
  if (child == 0)
    run_child (func, data, shared);

  if (child > 0 && TEMP_FAILURE_RETRY (waitpid (child, &status, 0)) == child) {
    *outcome = *shared;
    if (outcome->verdict == CHECK_NOT_RUN)
      explain_end (outcome, status);
  } else {
    outcome->verdict = CHECK_BROKEN;
    g_snprintf (outcome->message, sizeof outcome->message,
        "Cannot run a child process: %s.", g_strerror (errno));
  }

  if (shared != MAP_FAILED)
    munmap (shared, sizeof *shared);
  check_end_step ();
  return outcome;
}
