/* SPDX-License-Identifier: MIT */
#include "plane.h"

#include "pocl.h"

static cl_mem
allocate (ClvQueue *queue, guint64 size, gconstpointer data)
{
  ClvFootprint footprint = { queue->allocated + size, size };
  cl_int status;

  if (clv_queue_failed (queue) ||
      !clv_device_check_fit (queue->device, footprint, &queue->error))
    return NULL;

  cl_mem_flags flags = CL_MEM_READ_WRITE | (data ? CL_MEM_COPY_HOST_PTR : 0);
  gboolean pocl = queue->device->pocl_version > 0;

  /* PoCL would otherwise allocate at the first launch, and abort on failure. */
  if (pocl && queue->device->unified_memory)
    flags |= CL_MEM_ALLOC_HOST_PTR;

  cl_mem mem = clCreateBuffer (
      queue->device->context, flags, size, (void *) data, &status);
  if (!clv_queue_note (queue, status, "clCreateBuffer"))
    return NULL;
  if (pocl && !clv_pocl_check_headroom (&queue->error)) {
    clReleaseMemObject (mem);
    return NULL;
  }

  queue->allocated += size;
  queue->peak_allocated = MAX (queue->peak_allocated, queue->allocated);
  return mem;
}

static void
release (ClvQueue *queue, cl_mem mem, guint64 size)
{
  if (mem) {
    clReleaseMemObject (mem);
    queue->allocated -= size;
  }
}

guint64
clv_plane_size (int width, int height, int pixel_size)
{
  return (guint64) height *
      clv_round_up (width * pixel_size, CLV_ROW_ALIGNMENT);
}

gboolean
clv_plane_ensure (
    ClvQueue *queue, ClvPlane *plane, int width, int height, int pixel_size)
{
  if (plane->mem && plane->width == width && plane->height == height &&
      plane->pixel_size == pixel_size)
    return FALSE;

  clv_plane_clear (queue, plane);
  *plane = (ClvPlane){
    .mem = allocate (queue, clv_plane_size (width, height, pixel_size), NULL),
    .stride = clv_round_up (width * pixel_size, CLV_ROW_ALIGNMENT),
    .width = width,
    .height = height,
    .pixel_size = pixel_size,
  };
  return TRUE;
}

void
clv_plane_clear (ClvQueue *queue, ClvPlane *plane)
{
  release (queue, plane->mem, (guint64) plane->stride * plane->height);
  *plane = (ClvPlane){ 0 };
}

gboolean
clv_array_ensure (ClvQueue *queue, ClvArray *array, gsize size)
{
  if (array->mem && array->size == size)
    return FALSE;

  clv_array_upload (queue, array, NULL, size);
  return TRUE;
}

void
clv_array_upload (
    ClvQueue *queue, ClvArray *array, gconstpointer data, gsize size)
{
  clv_array_clear (queue, array);
  *array = (ClvArray){ allocate (queue, size, data), size };
}

void
clv_array_write (
    ClvQueue *queue, const ClvArray *array, gconstpointer data, gsize size)
{
  if (!clv_queue_failed (queue))
    clv_queue_note (queue,
        clEnqueueWriteBuffer (
            queue->handle, array->mem, CL_TRUE, 0, size, data, 0, NULL, NULL),
        "clEnqueueWriteBuffer");
}

void
clv_array_clear (ClvQueue *queue, ClvArray *array)
{
  release (queue, array->mem, array->size);
  *array = (ClvArray){ 0 };
}

gboolean
clv_array_read (
    ClvQueue *queue, const ClvArray *array, gpointer data, gsize size)
{
  cl_event done = NULL;

  /* A blocking read can succeed after a kernel has failed. Its event tells. */
  if (!clv_queue_failed (queue) &&
      clv_queue_note (queue,
          clEnqueueReadBuffer (queue->handle, array->mem, CL_TRUE, 0, size,
              data, 0, NULL, &done),
          "clEnqueueReadBuffer"))
    clv_event_wait (done, &queue->error);
  g_clear_pointer (&done, clReleaseEvent);
  return !clv_queue_failed (queue);
}
