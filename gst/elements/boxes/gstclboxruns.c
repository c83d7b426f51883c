/* SPDX-License-Identifier: MIT */
#include "gstclboxruns.h"

/* Bounds the memory of runs whose frames never come. */
#define MAX_WAITING 10000

typedef struct
{
  GstClockTime pts;
  GArray *regions;
} Run;

struct _GstClBoxRuns
{
  GMutex lock;
  /* In the order that they came. */
  GQueue waiting;
  /* The PTS of each frame of the history, the latest first. */
  GArray *times;
  gboolean backwards;
};

static void
run_free (gpointer run)
{
  g_array_unref (((Run *) run)->regions);
  g_free (run);
}

GstClBoxRuns *
gst_cl_box_runs_new (void)
{
  GstClBoxRuns *self = g_new0 (GstClBoxRuns, 1);

  g_mutex_init (&self->lock);
  self->times = g_array_new (FALSE, FALSE, sizeof (GstClockTime));
  return self;
}

void
gst_cl_box_runs_free (GstClBoxRuns *self)
{
  g_queue_clear_full (&self->waiting, run_free);
  g_array_unref (self->times);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
gst_cl_box_runs_reset (GstClBoxRuns *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  if (self->times->len > 0)
    g_queue_clear_full (&self->waiting, run_free);
  g_array_set_size (self->times, 0);
}

gboolean
gst_cl_box_runs_add (
    GstClBoxRuns *self, GstClockTime pts, GArray *regions, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  Run *run = g_new (Run, 1);

  *run = (Run){ pts, regions };
  if (self->waiting.length < MAX_WAITING) {
    g_queue_push_tail (&self->waiting, run);
    return TRUE;
  }
  run_free (run);
  g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
      "%d runs of the detector are already waiting for their frames, so no "
      "more "
      "are taken. Give the PTS of a frame that reaches clboxtracker.",
      MAX_WAITING);
  return FALSE;
}

void
gst_cl_box_runs_advance (
    GstClBoxRuns *self, GstClockTime pts, gboolean backwards, gint history)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  g_array_prepend_val (self->times, pts);
  g_array_set_size (self->times, MIN (self->times->len, (guint) history + 1));
  self->backwards = backwards;
}

/* How many frames ago the frame with @pts was, or the first after it if it was
 * dropped. That is -1 if it is still to come, and beyond the history if it is
 * too long ago. */
static gint
find_age (const GstClBoxRuns *self, GstClockTime pts)
{
  const GstClockTime *times = (GstClockTime *) self->times->data;
  guint age;

  if (!GST_CLOCK_TIME_IS_VALID (pts) || !GST_CLOCK_TIME_IS_VALID (times[0]))
    return 0;
  for (age = 0; age < self->times->len && times[age] != pts; age++) {
    if (self->backwards ? pts < times[age] : pts > times[age])
      return (gint) age - 1;
  }
  return (gint) age;
}

GArray *
gst_cl_box_runs_pop (GstClBoxRuns *self, gint *age, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  GArray *regions = NULL;

  for (GList *link = self->waiting.head, *next; link && !regions; link = next) {
    Run *run = link->data;

    next = link->next;
    *age = find_age (self, run->pts);
    if (*age < 0)
      continue;

    if (*age < (gint) self->times->len)
      regions = g_array_ref (run->regions);
    else if (!*error)
      g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
          "The boxes for PTS %" GST_TIME_FORMAT
          " are too late: the tracker has "
          "only the last %u frames. Raise the history property.",
          GST_TIME_ARGS (run->pts), self->times->len);
    g_queue_delete_link (&self->waiting, link);
    run_free (run);
  }
  return regions;
}
