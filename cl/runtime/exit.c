/* SPDX-License-Identifier: MIT */
#include "exit.h"

#include "error.h"

#include <sys/syscall.h>
#include <unistd.h>

/* A driver that hangs must not keep the process from ending. */
#define LONGEST_WAIT (20 * G_TIME_SPAN_SECOND)

/* What C++ runtimes use for the destructors of thread-local variables. */
extern int __cxa_thread_atexit_impl (
    void (*func) (void *), void *data, void *module) __attribute__ ((weak));
extern void *__dso_handle;

static GMutex lock;
static GCond released;
static guint holds;
static gboolean exiting;
/* A child of fork() inherits the count, but not the threads behind it. */
static gint holding_process;

static void
wait_for_compiles (void *unused)
{
  gint64 deadline = g_get_monotonic_time () + LONGEST_WAIT;

  if (g_atomic_int_get (&holding_process) != getpid ())
    return;

  g_mutex_lock (&lock);
  exiting = TRUE;
  while (holds > 0 && g_cond_wait_until (&released, &lock, deadline))
    continue;
  g_mutex_unlock (&lock);
}

/* atexit() would be too late: handlers run newest first, and LLVM registers
 * destructors while it compiles. Those of the exiting thread precede them all.
 */
void
clv_exit_watch (void)
{
  static gboolean watching;

  if (syscall (SYS_gettid) == getpid () && !watching &&
      __cxa_thread_atexit_impl)
    watching =
        __cxa_thread_atexit_impl (wait_for_compiles, NULL, &__dso_handle) == 0;
}

gboolean
clv_exit_hold (GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (exiting) {
    g_set_error_literal (
        error, CLV_ERROR, CLV_ERROR_INTERRUPTED, "The process is exiting.");
    return FALSE;
  }
  g_atomic_int_set (&holding_process, getpid ());
  holds++;
  return TRUE;
}

void
clv_exit_release (void)
{
  g_mutex_lock (&lock);
  holds--;
  g_cond_broadcast (&released);
  g_mutex_unlock (&lock);
}

gboolean
clv_exit_has_begun (void)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return exiting;
}
