/* SPDX-License-Identifier: MIT */
#pragma once

#include "plane.h"
#include "staging.h"

/* Where a device's buffers come from. Freed ones wait in a bounded free list,
 * so that a steady stream stops allocating. Reference counted and thread safe.
 */
typedef struct _ClvHeap ClvHeap;

ClvHeap *clv_heap_new (ClvDevice *device, GError **error);
void clv_heap_unref (ClvHeap *heap);
/* Empties the free list. */
void clv_heap_trim (ClvHeap *heap);

/* Device memory that the host can map and that several queues use in turn. It
 * remembers its last write and the reads since, so that each access waits for
 * just those it conflicts with. Thread safe, but the caller sees to it that a
 * writer has it alone. */
typedef struct
{
  cl_mem mem;
  gsize size;
  /* Set by the writer of a list (list.h), which the host only reads. A map
   * may then end anywhere after the last record in use. */
  gsize record_size;
  /* How far a map reaches, for as long as it is held. */
  gsize mapped_size;

  /*< private >*/
  ClvHeap *heap;
  GMutex lock;
  /* The last write, and the last read of each queue since. */
  GArray *accesses;
  gboolean recycled;
  gboolean undefined;
  /* Why the contents are lost: an unmap or a map for writing failed. */
  GError *broken;
  /* What is mapped in its place on a discrete card, from the first map on. */
  ClvStaging *staging;
  gpointer mapped;
  guint n_maps;
  gboolean mapped_for_writing;
  /* Judging by the last list here, enough for the next. 0 before the first. */
  gsize expected_size;
  /* Whether the host has read the last list here, and so may read the next. */
  gboolean list_was_read;
  /* How much of the present list is in @staging once its write has ended. */
  gsize prefetched_size;
} ClvBuffer;

/* Its contents are undefined. It keeps @heap alive. */
ClvBuffer *clv_buffer_new (ClvHeap *heap, gsize size, GError **error);
void clv_buffer_free (ClvBuffer *buffer);

/* Says that the contents no longer matter, so a map need not fetch them. */
void clv_buffer_discard (ClvBuffer *buffer);

/* Blocks until the host may read, or also @write. Maps nest. */
gpointer clv_buffer_map (ClvBuffer *buffer, gboolean write, GError **error);
/* Does not block. A failure shows at the buffer's next use. */
void clv_buffer_unmap (ClvBuffer *buffer);

/* Fills @plane, a part of the buffer, which is not mapped, from the rows at
 * @data. Blocks until they have been read. Where the device's maps_copy is set,
 * this takes one copy and a map takes two. */
gboolean clv_buffer_write_rows (ClvBuffer *buffer, const ClvPlane *plane,
    gconstpointer data, gsize data_stride, GError **error);

/* For the writer of a list, after its last launch on @queue. If the list would
 * have to be downloaded and is likely to be read, enqueues that, which saves
 * the reader a round trip to the device. Does not block. */
void clv_buffer_prefetch (ClvBuffer *buffer, ClvQueue *queue);

/* Whether all work on it has ended well, so that a writer would not wait. */
gboolean clv_buffer_is_idle (ClvBuffer *buffer);
/* Whether a map keeps kernels from reading, or from writing if @write. */
gboolean clv_buffer_is_busy (ClvBuffer *buffer, gboolean write);

/* Adds to @waits, retained, the events that commands on @queue must wait for
 * before they read the buffer, or @write it. Does not block. */
gboolean clv_buffer_acquire (ClvBuffer *buffer, cl_command_queue queue,
    gboolean write, GPtrArray *waits, GError **error);
/* Records that those commands are over when @done is. It must be flushed. */
void clv_buffer_release (
    ClvBuffer *buffer, cl_command_queue queue, gboolean write, cl_event done);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvHeap, clv_heap_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvBuffer, clv_buffer_free)
