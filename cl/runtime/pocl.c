/* SPDX-License-Identifier: MIT */
#include "pocl.h"

#include "exit.h"

#include <sys/mman.h>

/* The first version that gives back the right copy of a kernel. */
#define MENDED_VERSION 6
/* LLVM aborts when it runs out of memory, and takes up to this much. */
#define COMPILER_MEMORY (256 << 20)

/* The users of one kernel's machine code. It lasts as long as the process. */
typedef struct
{
  /* Held while one of them enqueues, and while a launch runs alone. */
  GMutex lock;
  GPtrArray *users;
} Code;

struct _ClvPoclKernel
{
  ClvQueue *queue;
  Code *code;
  /* Its entry in launchers. Only compared. */
  GThread *launcher;
  /* Whether the launch being enqueued may load a copy, and runs alone. */
  gboolean loads, alone;

  /* Written under the code's lock, for the other users. */
  cl_event last_launch;
  /* The longest side of any launch so far. */
  size_t widest;
  /* Whether a launch after the first may have loaded a copy. */
  gboolean reloaded;
};

static GMutex lock;
/* For each kernel that has been launched, the thread that first did so. */
static GSList *launchers;

static Code *
find_code (const char *identity)
{
  static GHashTable *all;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!all)
    all = g_hash_table_new (g_str_hash, g_str_equal);

  Code *code = g_hash_table_lookup (all, identity);
  if (!code) {
    code = g_new0 (Code, 1);
    g_mutex_init (&code->lock);
    code->users = g_ptr_array_new ();
    g_hash_table_insert (all, g_strdup (identity), code);
  }
  return code;
}

ClvPoclKernel *
clv_pocl_kernel_new (ClvQueue *queue, const char *identity)
{
  ClvPoclKernel *kernel = g_new0 (ClvPoclKernel, 1);

  kernel->queue = queue;
  kernel->code = find_code (identity);
  g_mutex_lock (&kernel->code->lock);
  g_ptr_array_add (kernel->code->users, kernel);
  g_mutex_unlock (&kernel->code->lock);
  return kernel;
}

void
clv_pocl_kernel_free (ClvPoclKernel *kernel)
{
  if (kernel->last_launch)
    clWaitForEvents (1, &kernel->last_launch);
  g_mutex_lock (&kernel->code->lock);
  g_ptr_array_remove_fast (kernel->code->users, kernel);
  g_mutex_unlock (&kernel->code->lock);
  g_clear_pointer (&kernel->last_launch, clReleaseEvent);

  g_mutex_lock (&lock);
  launchers = g_slist_remove (launchers, kernel->launcher);
  g_mutex_unlock (&lock);
  g_free (kernel);
}

/* Work that ended in error has ended too, and its own queue reports it. */
static void
wait_for_all (ClvQueue *queue, GPtrArray *events)
{
  for (guint i = 0; i < events->len; i++) {
    cl_int status = clWaitForEvents (1, (cl_event *) &events->pdata[i]);

    if (status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
      clv_queue_note (queue, status, "clWaitForEvents");
  }
}

/* The last launches of the other queues that could be running another copy than
 * the launch of @kernel that is to come. Users that have only ever asked for
 * one and the same width share a copy, whichever of them loads it. */
static GPtrArray *
list_conflicts_unlocked (const ClvPoclKernel *kernel, size_t first_width)
{
  GPtrArray *events = g_ptr_array_new_with_free_func (clv_event_release);

  for (guint i = 0; i < kernel->code->users->len; i++) {
    const ClvPoclKernel *other = kernel->code->users->pdata[i];

    if (other->queue != kernel->queue && other->last_launch &&
        (other->reloaded || other->widest != first_width)) {
      clRetainEvent (other->last_launch);
      g_ptr_array_add (events, other->last_launch);
    }
  }
  return events;
}

/* Most of the waiting is done with the lock released: for the launches that
 * conflict, and for this queue's earlier work. Other users are then held up by
 * little more than the one launch. */
static void
wait_until_alone_unlocked (ClvPoclKernel *kernel, size_t first_width)
{
  g_autoptr (GPtrArray) early = list_conflicts_unlocked (kernel, first_width);

  kernel->alone = early->len > 0;
  if (!kernel->alone)
    return;

  g_mutex_unlock (&kernel->code->lock);
  cl_event own_work = clv_queue_submit (kernel->queue);
  if (own_work)
    g_ptr_array_add (early, own_work);
  wait_for_all (kernel->queue, early);
  g_mutex_lock (&kernel->code->lock);

  g_autoptr (GPtrArray) late = list_conflicts_unlocked (kernel, first_width);
  wait_for_all (kernel->queue, late);
}

gboolean
clv_pocl_begin_launch (
    ClvPoclKernel *kernel, const size_t offset[2], const size_t size[2])
{
  ClvQueue *queue = kernel->queue;
  size_t width = MAX (size[0], size[1]);
  gboolean has_offset = offset[0] > 0 || offset[1] > 0;
  gboolean first = kernel->widest == 0 && !has_offset;

  if (!kernel->launcher) {
    kernel->launcher = g_thread_self ();
    g_mutex_lock (&lock);
    launchers = g_slist_prepend (launchers, kernel->launcher);
    g_mutex_unlock (&lock);
  }

  kernel->loads = has_offset || width > kernel->widest;
  kernel->alone = FALSE;
  g_mutex_lock (&kernel->code->lock);
  if (!kernel->loads)
    return TRUE;

  if (queue->device->pocl_version < MENDED_VERSION)
    wait_until_alone_unlocked (kernel, first ? width : 0);
  if (clv_queue_failed (queue) || !clv_exit_hold (&queue->error)) {
    g_mutex_unlock (&kernel->code->lock);
    return FALSE;
  }
  kernel->reloaded |= !first;
  if (!has_offset)
    kernel->widest = width;
  return TRUE;
}

static void
release_exit (cl_event launch, cl_int status, void *unused)
{
  clv_exit_release ();
}

void
clv_pocl_end_launch (ClvPoclKernel *kernel, cl_event launch)
{
  if (kernel->loads &&
      (!launch ||
          clSetEventCallback (launch, CL_COMPLETE, release_exit, NULL) !=
              CL_SUCCESS))
    clv_exit_release ();

  if (launch && kernel->queue->device->pocl_version < MENDED_VERSION) {
    GError *error = NULL;

    clRetainEvent (launch);
    g_clear_pointer (&kernel->last_launch, clReleaseEvent);
    kernel->last_launch = launch;
    if (kernel->alone && !clv_event_wait (launch, &error))
      clv_queue_fail (kernel->queue, error);
  }
  g_mutex_unlock (&kernel->code->lock);
}

gboolean
clv_pocl_is_used_beside (const GThread *thread)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (const GSList *link = launchers; link; link = link->next) {
    if (link->data != thread)
      return TRUE;
  }
  return FALSE;
}

/* Pages that are never touched cost nothing, but count against the limits. */
gboolean
clv_pocl_check_headroom (GError **error)
{
  gpointer probe = mmap (NULL, COMPILER_MEMORY, PROT_READ | PROT_WRITE,
      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (probe == MAP_FAILED)
    return clv_check (CL_OUT_OF_HOST_MEMORY, "An allocation", error);
  munmap (probe, COMPILER_MEMORY);
  return TRUE;
}
