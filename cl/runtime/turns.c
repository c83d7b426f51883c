/* SPDX-License-Identifier: MIT */
#include "turns.h"

/* Held for writing around a wider launch, and for reading around others. */
static GRWLock lock;
/* For each queue, the set of the names that it has launched. */
static GHashTable *launched;

static void
note_launch (ClvQueue *queue, const char *kernel)
{
  if (!launched)
    launched = g_hash_table_new_full (
        NULL, NULL, NULL, (GDestroyNotify) g_hash_table_unref);
  if (!g_hash_table_contains (launched, queue))
    g_hash_table_insert (
        launched, queue, g_hash_table_new (g_str_hash, g_str_equal));
  g_hash_table_add (g_hash_table_lookup (launched, queue), (gpointer) kernel);
}

/* Returns whether there are any. Each reports its own failures. */
static gboolean
finish_rivals (const ClvQueue *queue, const char *kernel)
{
  gboolean any = FALSE;
  GHashTableIter iter;
  gpointer other, names;

  g_hash_table_iter_init (&iter, launched);
  while (g_hash_table_iter_next (&iter, &other, &names)) {
    if (other != queue && g_hash_table_contains (names, kernel)) {
      clFinish (((ClvQueue *) other)->handle);
      any = TRUE;
    }
  }
  return any;
}

void
clv_turn_begin (ClvQueue *queue, const char *kernel, gboolean wider)
{
  if (!queue->device->is_cpu)
    return;

  if (wider) {
    g_rw_lock_writer_lock (&lock);
    note_launch (queue, kernel);
    finish_rivals (queue, kernel);
  } else {
    g_rw_lock_reader_lock (&lock);
  }
}

void
clv_turn_end (ClvQueue *queue, const char *kernel, gboolean wider)
{
  if (!queue->device->is_cpu)
    return;

  if (wider) {
    /* A rival's next launch could otherwise start first, on the old copy. */
    if (finish_rivals (queue, kernel))
      clFinish (queue->handle);
    g_rw_lock_writer_unlock (&lock);
  } else {
    g_rw_lock_reader_unlock (&lock);
  }
}

void
clv_turns_forget (const ClvQueue *queue)
{
  g_rw_lock_writer_lock (&lock);
  if (launched)
    g_hash_table_remove (launched, queue);
  g_rw_lock_writer_unlock (&lock);
}
