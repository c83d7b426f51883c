/* SPDX-License-Identifier: MIT */
#include "parallel.h"

#define MAX_THREADS 8
#define MAX_YIELDS 500

/* Reference counted: a helper may wake when all is done, and find no part. */
typedef struct
{
  ClvPartFunc func;
  gpointer data;
  int n_parts;
  /* How many parts have been begun, and finished. */
  gint begun, finished;
  GMutex lock;
  GCond all_finished;
} Job;

static void
do_parts (Job *job)
{
  int part;

  while ((part = g_atomic_int_add (&job->begun, 1)) < job->n_parts) {
    job->func (job->data, part);
    if (g_atomic_int_add (&job->finished, 1) + 1 == job->n_parts) {
      g_mutex_lock (&job->lock);
      g_cond_signal (&job->all_finished);
      g_mutex_unlock (&job->lock);
    }
  }
}

static void
job_clear (gpointer data)
{
  Job *job = data;

  g_mutex_clear (&job->lock);
  g_cond_clear (&job->all_finished);
}

static void
help (gpointer job, gpointer unused)
{
  do_parts (job);
  g_atomic_rc_box_release_full (job, job_clear);
}

/* The parts that helpers are still at normally take less time than being woken
 * would, so this yields for a while before it waits. */
static void
wait_for_parts (Job *job)
{
  for (int i = 0;
       i < MAX_YIELDS && g_atomic_int_get (&job->finished) < job->n_parts; i++)
    g_thread_yield ();

  g_mutex_lock (&job->lock);
  while (g_atomic_int_get (&job->finished) < job->n_parts)
    g_cond_wait (&job->all_finished, &job->lock);
  g_mutex_unlock (&job->lock);
}

void
clv_parallel_for (int n_parts, int n_threads, ClvPartFunc func, gpointer data)
{
  static GThreadPool *helpers;
  static int cores;

  if (g_once_init_enter (&helpers)) {
    cores = (int) g_get_num_processors ();
    g_once_init_leave (
        &helpers, g_thread_pool_new (help, NULL, cores, FALSE, NULL));
  }

  Job *job = g_atomic_rc_box_new (Job);

  *job = (Job){ func, data, n_parts };
  g_mutex_init (&job->lock);
  g_cond_init (&job->all_finished);
  for (int i = 1; i < n_threads && i < cores && i < MAX_THREADS; i++)
    g_thread_pool_push (helpers, g_atomic_rc_box_acquire (job), NULL);
  do_parts (job);
  wait_for_parts (job);
  g_atomic_rc_box_release_full (job, job_clear);
}
