/* SPDX-License-Identifier: MIT */
#include "buffer.h"

#include "list.h"

#define MAX_FREE_BUFFERS 64
/* Fetching this much more of a list costs far less than a second map. */
#define LIST_SLACK (32 << 10)

struct _ClvHeap
{
  /* For maps and unmaps. Nothing on it ever waits for another queue. */
  ClvQueue *transfers;
  GMutex lock;
  /* Most recently freed first. */
  GQueue free_list;
};

typedef struct
{
  cl_event event;
  /* Only compared. Its event keeps the address from being reused. */
  cl_command_queue queue;
  gboolean write;
} Access;

static void
access_clear (gpointer access)
{
  clReleaseEvent (((Access *) access)->event);
}

static void
destroy (gpointer data)
{
  ClvBuffer *buffer = data;

  /* A prefetch may still be writing to the staging memory. */
  if (buffer->prefetched_size > 0 && buffer->accesses->len > 0)
    clWaitForEvents (1, &g_array_index (buffer->accesses, Access, 0).event);
  g_array_unref (buffer->accesses);
  g_clear_pointer (&buffer->staging, clv_staging_free);
  g_clear_pointer (&buffer->mem, clReleaseMemObject);
  g_clear_error (&buffer->broken);
  g_mutex_clear (&buffer->lock);
  g_free (buffer);
}

/* CL_COMPLETE if all work on @buffer has ended well, below that if any has
 * failed, and else above. */
static cl_int
get_status_unlocked (ClvBuffer *buffer)
{
  while (buffer->accesses->len > 0 && !buffer->broken) {
    cl_int status = CL_INVALID_EVENT;

    clGetEventInfo (g_array_index (buffer->accesses, Access, 0).event,
        CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    if (status != CL_COMPLETE)
      return status;
    g_array_remove_index (buffer->accesses, 0);
  }
  return buffer->broken ? CL_INVALID_MEM_OBJECT : CL_COMPLETE;
}

gboolean
clv_buffer_is_idle (ClvBuffer *buffer)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&buffer->lock);

  return get_status_unlocked (buffer) == CL_COMPLETE;
}

/* Takes the oldest free buffer of @size whose work has ended. A writer would
 * have to wait for any other, perhaps for another branch's slow element.
 *
 * Until a buffer of that size has been recycled, none is taken unless there are
 * more than can be in flight. That margin keeps jitter from causing allocations
 * later on. */
static ClvBuffer *
take_free (ClvHeap *heap, gsize size, cl_int *status)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&heap->lock);
  gboolean settled = FALSE;
  guint count = 0;

  for (GList *link = heap->free_list.head; link; link = link->next) {
    const ClvBuffer *buffer = link->data;

    count += buffer->size == size;
    settled |= buffer->size == size && buffer->recycled;
  }
  if (count <= CLV_FRAMES_IN_FLIGHT && !settled)
    return NULL;

  for (GList *link = heap->free_list.tail; link; link = link->prev) {
    ClvBuffer *buffer = link->data;

    if (buffer->size == size &&
        (*status = get_status_unlocked (buffer)) <= CL_COMPLETE) {
      g_queue_delete_link (&heap->free_list, link);
      buffer->recycled = TRUE;
      return buffer;
    }
  }
  return NULL;
}

static void
record_unlocked (
    ClvBuffer *buffer, cl_command_queue queue, gboolean write, cl_event done)
{
  Access access = { done, queue, write };

  /* A write has waited for everything before it, and queues run in order. */
  for (guint i = buffer->accesses->len; i-- > 0;) {
    const Access *earlier = &g_array_index (buffer->accesses, Access, i);

    if (write || (!earlier->write && earlier->queue == queue))
      g_array_remove_index (buffer->accesses, i);
  }
  clRetainEvent (done);
  g_array_append_val (buffer->accesses, access);
  if (write)
    buffer->undefined = FALSE;
}

/* Zeroed, so that row padding neither differs between runs nor shows what
 * another program left in the device's memory. */
static ClvBuffer *
allocate (ClvHeap *heap, gsize size, GError **error)
{
  ClvDevice *device = heap->transfers->device;
  static const cl_uchar zero = 0;
  cl_event done = NULL;
  cl_int status;

  if (!clv_device_check_fit (device, (ClvFootprint){ size, size }, error))
    return NULL;

  ClvBuffer *buffer = g_new0 (ClvBuffer, 1);
  buffer->size = size;
  buffer->accesses = g_array_new (FALSE, FALSE, sizeof (Access));
  g_array_set_clear_func (buffer->accesses, access_clear);
  g_mutex_init (&buffer->lock);
  /* A graphics card may keep memory with this flag on the host's side of the
   * bus, where its kernels are slow. */
  buffer->mem = clCreateBuffer (device->context,
      CL_MEM_READ_WRITE | (device->unified_memory ? CL_MEM_ALLOC_HOST_PTR : 0),
      size, NULL, &status);

  if (clv_check (status, "clCreateBuffer", error) &&
      clv_check (clEnqueueFillBuffer (heap->transfers->handle, buffer->mem,
                     &zero, 1, 0, size, 0, NULL, &done),
          "clEnqueueFillBuffer", error) &&
      clv_check (clFlush (heap->transfers->handle), "clFlush", error))
    record_unlocked (buffer, heap->transfers->handle, TRUE, done);
  else
    g_clear_pointer (&buffer, destroy);
  g_clear_pointer (&done, clReleaseEvent);
  return buffer;
}

ClvBuffer *
clv_buffer_new (ClvHeap *heap, gsize size, GError **error)
{
  cl_int status;
  ClvBuffer *buffer = take_free (heap, size, &status);

  /* Work that failed would fail whatever waits for it, in the next stream too.
   */
  if (buffer && status != CL_COMPLETE)
    g_clear_pointer (&buffer, destroy);
  if (!buffer)
    buffer = allocate (heap, size, error);
  if (!buffer)
    return NULL;

  buffer->heap = g_atomic_rc_box_acquire (heap);
  buffer->record_size = buffer->prefetched_size = 0;
  buffer->undefined = TRUE;
  return buffer;
}

void
clv_buffer_free (ClvBuffer *buffer)
{
  /* A free buffer holds no reference, or the heap would never go. */
  g_mutex_lock (&buffer->lock);
  g_autoptr (ClvHeap) heap = g_steal_pointer (&buffer->heap);
  g_mutex_unlock (&buffer->lock);

  GQueue excess = G_QUEUE_INIT;
  guint64 total = 0;

  g_mutex_lock (&heap->lock);
  g_queue_push_head (&heap->free_list, buffer);
  for (GList *link = heap->free_list.head; link; link = link->next)
    total += ((ClvBuffer *) link->data)->size;
  while (heap->free_list.length > MAX_FREE_BUFFERS ||
      total > heap->transfers->device->memory_size / 4) {
    ClvBuffer *oldest = g_queue_pop_tail (&heap->free_list);

    total -= oldest->size;
    g_queue_push_tail (&excess, oldest);
  }
  g_mutex_unlock (&heap->lock);

  g_queue_clear_full (&excess, destroy);
}

void
clv_heap_trim (ClvHeap *heap)
{
  g_mutex_lock (&heap->lock);
  GQueue all = heap->free_list;
  g_queue_init (&heap->free_list);
  g_mutex_unlock (&heap->lock);

  g_queue_clear_full (&all, destroy);
}

ClvHeap *
clv_heap_new (ClvDevice *device, GError **error)
{
  ClvQueue *transfers = clv_queue_new (device, FALSE, error);

  if (!transfers)
    return NULL;

  ClvHeap *heap = g_atomic_rc_box_new0 (ClvHeap);
  heap->transfers = transfers;
  g_mutex_init (&heap->lock);
  return heap;
}

static void
heap_clear (gpointer data)
{
  ClvHeap *heap = data;

  clFinish (heap->transfers->handle);
  clv_heap_trim (heap);
  clv_queue_free (heap->transfers);
  g_mutex_clear (&heap->lock);
}

void
clv_heap_unref (ClvHeap *heap)
{
  g_atomic_rc_box_release_full (heap, heap_clear);
}

void
clv_buffer_discard (ClvBuffer *buffer)
{
  g_mutex_lock (&buffer->lock);
  buffer->undefined = TRUE;
  g_mutex_unlock (&buffer->lock);
}

gboolean
clv_buffer_acquire (ClvBuffer *buffer, cl_command_queue queue, gboolean write,
    GPtrArray *waits, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&buffer->lock);

  if (buffer->broken) {
    g_set_error_literal (
        error, CLV_SHARED_ERROR, buffer->broken->code, buffer->broken->message);
    return FALSE;
  }

  if (write)
    buffer->prefetched_size = 0;
  for (guint i = 0; i < buffer->accesses->len; i++) {
    const Access *access = &g_array_index (buffer->accesses, Access, i);

    if ((write || access->write) && access->queue != queue &&
        !g_ptr_array_find (waits, access->event, NULL)) {
      clRetainEvent (access->event);
      g_ptr_array_add (waits, access->event);
    }
  }
  return TRUE;
}

void
clv_buffer_release (
    ClvBuffer *buffer, cl_command_queue queue, gboolean write, cl_event done)
{
  g_mutex_lock (&buffer->lock);
  record_unlocked (buffer, queue, write, done);
  g_mutex_unlock (&buffer->lock);
}

gboolean
clv_buffer_is_busy (ClvBuffer *buffer, gboolean write)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&buffer->lock);

  return buffer->n_maps > 0 && (write || buffer->mapped_for_writing);
}

/* The host waits, not the transfer queue, which all streams share; and it does
 * so without the lock, so that other elements can go on enqueuing reads. */
static gboolean
wait_for_device (ClvBuffer *buffer, gboolean write, GError **error)
{
  g_autoptr (GPtrArray) waits =
      g_ptr_array_new_with_free_func (clv_event_release);

  if (!clv_buffer_acquire (buffer, NULL, write, waits, error))
    return FALSE;
  for (guint i = 0; i < waits->len; i++) {
    if (!clv_event_wait (waits->pdata[i], error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
map_staging_unlocked (ClvBuffer *buffer, gboolean fetch, GError **error)
{
  ClvQueue *transfers = buffer->heap->transfers;

  if (!buffer->staging)
    buffer->staging = clv_staging_new (transfers, buffer->size, error);
  if (!buffer->staging)
    return FALSE;

  buffer->mapped = buffer->staging->data;
  return !fetch || buffer->mapped_size <= buffer->prefetched_size ||
      clv_check (clEnqueueReadBuffer (transfers->handle, buffer->mem, CL_TRUE,
                     0, buffer->mapped_size, buffer->mapped, 0, NULL, NULL),
          "clEnqueueReadBuffer", error);
}

static gboolean
map_unlocked (ClvBuffer *buffer, gboolean write, gsize size, GError **error)
{
  const ClvQueue *transfers = buffer->heap->transfers;
  gboolean fetch = !write || !buffer->undefined;
  cl_map_flags flags = CL_MAP_WRITE_INVALIDATE_REGION;
  cl_int status;

  buffer->mapped_size = size;
  buffer->mapped_for_writing = write;
  if (!transfers->device->unified_memory)
    return map_staging_unlocked (buffer, fetch, error);

  if (fetch)
    flags = CL_MAP_READ | (write ? CL_MAP_WRITE : 0);
  buffer->mapped = clEnqueueMapBuffer (transfers->handle, buffer->mem, CL_TRUE,
      flags, 0, size, 0, NULL, NULL, &status);
  return clv_check (status, "clEnqueueMapBuffer", error);
}

static void
unmap_unlocked (ClvBuffer *buffer)
{
  cl_command_queue transfers = buffer->heap->transfers->handle;
  cl_event done = NULL;

  if (!buffer->staging)
    clv_check (clEnqueueUnmapMemObject (
                   transfers, buffer->mem, buffer->mapped, 0, NULL, &done),
        "clEnqueueUnmapMemObject", &buffer->broken);
  else if (buffer->mapped_for_writing)
    clv_check (clEnqueueWriteBuffer (transfers, buffer->mem, CL_FALSE, 0,
                   buffer->mapped_size, buffer->mapped, 0, NULL, &done),
        "clEnqueueWriteBuffer", &buffer->broken);
  if (!done)
    return;

  clv_check (clFlush (transfers), "clFlush", &buffer->broken);
  record_unlocked (buffer, transfers, buffer->mapped_for_writing, done);
  clReleaseEvent (done);
}

void
clv_buffer_prefetch (ClvBuffer *buffer, ClvQueue *queue)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&buffer->lock);

  if (buffer->record_size && buffer->list_was_read && buffer->staging &&
      !clv_queue_failed (queue) &&
      clv_queue_note (queue,
          clEnqueueReadBuffer (queue->handle, buffer->mem, CL_FALSE, 0,
              buffer->expected_size, buffer->staging->data, 0, NULL, NULL),
          "clEnqueueReadBuffer"))
    buffer->prefetched_size = buffer->expected_size;
  buffer->list_was_read = FALSE;
}

/* A list can have room for many times its records. Asking for their count would
 * cost a round trip, so this guesses, and maps again if that fell short. */
static gboolean
map_list_unlocked (ClvBuffer *buffer, GError **error)
{
  gsize guess = buffer->expected_size ? buffer->expected_size : buffer->size;

  if (!map_unlocked (buffer, FALSE, guess, error))
    return FALSE;

  const ClvListHeader *header = buffer->mapped;
  gsize used = clv_list_size (header->count, buffer->record_size);

  buffer->list_was_read = TRUE;
  buffer->expected_size = MIN (used + used / 8 + LIST_SLACK, buffer->size);
  if (used <= guess)
    return TRUE;

  unmap_unlocked (buffer);
  return map_unlocked (buffer, FALSE, used, error);
}

static gpointer
map (ClvBuffer *buffer, gboolean write, GError **error)
{
  if (!wait_for_device (buffer, write, error))
    return NULL;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&buffer->lock);

  if (buffer->n_maps == 0) {
    if (buffer->record_size
            ? !map_list_unlocked (buffer, error)
            : !map_unlocked (buffer, write, buffer->size, error))
      return NULL;
  } else if (write && !buffer->mapped_for_writing) {
    g_set_error_literal (error, CLV_ERROR, CLV_ERROR_BAD_FRAME,
        "The memory is mapped for reading. Unmap it before writing.");
    return NULL;
  }

  buffer->n_maps++;
  return buffer->mapped;
}

gpointer
clv_buffer_map (ClvBuffer *buffer, gboolean write, GError **error)
{
  GError *cause = NULL;
  gpointer data = map (buffer, write, &cause);

  if (data)
    return data;

  /* Some producers push a frame that they could not map. */
  g_mutex_lock (&buffer->lock);
  if (write && buffer->n_maps == 0 && !buffer->broken) {
    buffer->broken = g_error_copy (cause);
    cause->domain = CLV_SHARED_ERROR;
  }
  g_mutex_unlock (&buffer->lock);
  g_propagate_error (error, cause);
  return NULL;
}

void
clv_buffer_unmap (ClvBuffer *buffer)
{
  g_mutex_lock (&buffer->lock);
  if (--buffer->n_maps == 0)
    unmap_unlocked (buffer);
  g_mutex_unlock (&buffer->lock);
}

gboolean
clv_buffer_write_rows (ClvBuffer *buffer, const ClvPlane *plane,
    gconstpointer data, gsize data_stride, GError **error)
{
  cl_command_queue transfers = buffer->heap->transfers->handle;
  const size_t origin[3] = { plane->offset }, data_origin[3] = { 0 };
  const size_t region[3] = { (size_t) plane->width * plane->pixel_size,
    plane->height, 1 };
  cl_event done;

  if (!wait_for_device (buffer, TRUE, error) ||
      !clv_check (clEnqueueWriteBufferRect (transfers, buffer->mem, CL_TRUE,
                      origin, data_origin, region, plane->stride, 0,
                      data_stride, 0, data, 0, NULL, &done),
          "clEnqueueWriteBufferRect", error))
    return FALSE;

  clv_buffer_release (buffer, transfers, TRUE, done);
  clReleaseEvent (done);
  return TRUE;
}
