/* SPDX-License-Identifier: MIT */
/* Buffers, maps and the two import extensions, with their rules enforced. */
#include "state.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define GARBAGE 0xA5
#define KHR_HANDLE_DMA_BUF 0x2067

typedef struct
{
  gpointer data;
  gsize size;
  gboolean write;
} Mapping;

/* From the address that a map returned to the driver's. */
static GHashTable *mappings;

static cl_mem
create_buffer (cl_context context, cl_mem_flags flags, size_t size, void *host,
    cl_int *status)
{
  ENTER_CREATE ("clCreateBuffer", status);
  /* On a Mali, memory that is wrapped is copied. */
  if (!(flags & CL_MEM_USE_HOST_PTR) || settings.mali)
    count_call (LAYER_ALLOCATION);
  if (!(flags &
          (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
    count_call (LAYER_LAZY_ALLOCATION);

  cl_mem mem =
      track (next->clCreateBuffer (context, flags, size, host, status));
  LOCKED;

  if (mem)
    find_unlocked (mem)->in_host_memory =
        (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) != 0;
  return mem;
}

static void
unmap_import (cl_mem mem, void *data)
{
  g_autofree Mapping *mapping = data;

  munmap (mapping->data, mapping->size);
}

static cl_mem
import_fd (cl_context context, int fd, size_t size, cl_int *status)
{
  struct stat info;

  count_call (LAYER_IMPORT);
  if (settings.refuse_imports)
    return refuse (CL_INVALID_OPERATION, status);
  if (fstat (fd, &info) != 0 || size > (size_t) info.st_size)
    return refuse (CL_INVALID_BUFFER_SIZE, status);

  Mapping *mapping = g_new (Mapping, 1);
  *mapping = (Mapping){ mmap (NULL, size, PROT_READ, MAP_SHARED, fd, 0), size };
  cl_mem mem = track (next->clCreateBuffer (context,
      CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, size, mapping->data, status));
  next->clSetMemObjectDestructorCallback (mem, unmap_import, mapping);

  LOCKED;
  find_unlocked (mem)->import = settings.import;
  find_unlocked (mem)->fd = fd;
  return mem;
}

static cl_mem
import_memory_arm (cl_context context, cl_mem_flags flags,
    const cl_import_properties_arm *properties, void *fd, size_t size,
    cl_int *status)
{
  gboolean consistent = FALSE, dma_buf = FALSE;

  ENTER_CREATE ("clImportMemoryARM", status);
  for (; properties && properties[0]; properties += 2) {
    if (properties[0] == CL_IMPORT_TYPE_ARM)
      dma_buf = properties[1] == CL_IMPORT_TYPE_DMA_BUF_ARM;
    else if (properties[0] ==
            CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM &&
        settings.import == LAYER_IMPORT_ARM)
      consistent = properties[1] == CL_TRUE;
    else
      return refuse (CL_INVALID_PROPERTY, status);
  }
  if (!dma_buf || (!consistent && settings.import == LAYER_IMPORT_ARM))
    VIOLATION ("an import that is not a dma-buf consistent with the host");
  return import_fd (context, *(int *) fd, size, status);
}

static cl_mem
create_buffer_with_properties (cl_context context,
    const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
    void *host, cl_int *status)
{
  ENTER_CREATE ("clCreateBufferWithProperties", status);
  if (settings.import != LAYER_IMPORT_KHR || !properties ||
      properties[0] != KHR_HANDLE_DMA_BUF || properties[2] != 0 || host)
    return refuse (CL_INVALID_PROPERTY, status);

  cl_mem mem = import_fd (context, (int) properties[1], size, status);
  if (mem)
    close ((int) properties[1]);
  return mem;
}

static cl_int
hand_over (cl_uint count, const cl_mem *mems, gboolean acquire)
{
  LOCKED;

  for (cl_uint i = 0; i < count; i++) {
    Object *object = find_unlocked (mems[i]);

    if (object->import != LAYER_IMPORT_KHR || object->acquired == acquire)
      VIOLATION ("external memory acquired or released out of turn");
    object->acquired = acquire;
  }
  return CL_SUCCESS;
}

static cl_int
acquire_external (cl_command_queue queue, cl_uint count, const cl_mem *mems,
    cl_uint n_events, const cl_event *events, cl_event *event)
{
  ENTER ("clEnqueueAcquireExternalMemObjectsKHR");
  return hand_over (count, mems, TRUE);
}

static cl_int
release_external (cl_command_queue queue, cl_uint count, const cl_mem *mems,
    cl_uint n_events, const cl_event *events, cl_event *event)
{
  ENTER ("clEnqueueReleaseExternalMemObjectsKHR");
  return hand_over (count, mems, FALSE);
}

gpointer
find_import_function (const char *name)
{
  if (settings.import == LAYER_IMPORT_KHR) {
    if (g_str_equal (name, "clEnqueueAcquireExternalMemObjectsKHR"))
      return acquire_external;
    if (g_str_equal (name, "clEnqueueReleaseExternalMemObjectsKHR"))
      return release_external;
  } else if (settings.import && g_str_equal (name, "clImportMemoryARM")) {
    return import_memory_arm;
  }
  return NULL;
}

static void
check_descriptor (const Object *object)
{
  if (object && object->import && object->import != LAYER_IMPORT_KHR &&
      fcntl (object->fd, F_GETFD) < 0)
    VIOLATION ("an import's descriptor was closed before its release");
}

void
check_kernel_access_unlocked (cl_mem mem)
{
  const Object *object = find_unlocked (mem);

  check_descriptor (object);
  if (object && object->in_host_memory && settings.discrete)
    count_unlocked (LAYER_BUS_ACCESS);
  if (object && object->write_maps > 0)
    VIOLATION ("a kernel on a buffer that is mapped for writing");
  if (object && object->import == LAYER_IMPORT_KHR && !object->acquired)
    VIOLATION ("a kernel on external memory that was not acquired");
}

static cl_int
release_mem (cl_mem mem)
{
  {
    LOCKED;
    check_descriptor (find_unlocked (mem));
  }
  release (mem);
  return next->clReleaseMemObject (mem);
}

static gboolean
is_import (cl_mem mem)
{
  LOCKED;

  return find_unlocked (mem)->import != LAYER_IMPORT_NONE;
}

static void *
map_buffer (cl_command_queue queue, cl_mem mem, cl_bool blocking,
    cl_map_flags flags, size_t offset, size_t size, cl_uint n_events,
    const cl_event *events, cl_event *event, cl_int *status)
{
  gboolean write = flags != CL_MAP_READ;

  ENTER_CREATE ("clEnqueueMapBuffer", status);
  if (is_import (mem))
    return refuse (CL_INVALID_OPERATION, status);
  if (write)
    count_call (LAYER_UPLOAD);
  if (flags != CL_MAP_WRITE_INVALIDATE_REGION)
    count_call (LAYER_DOWNLOAD);

  Mapping mapping = { next->clEnqueueMapBuffer (queue, mem, CL_TRUE, flags,
                          offset, size, n_events, events, event, status),
    size, write };
  gpointer data = mapping.data;

  if (!data)
    return NULL;
  if (event)
    track (*event);
  if (settings.mali && flags == CL_MAP_WRITE_INVALIDATE_REGION)
    data = memset (g_malloc (size), GARBAGE, size);
  else if (settings.mali)
    data = memcpy (g_malloc (size), data, size);

  LOCKED;
  find_unlocked (mem)->write_maps += write;
  g_hash_table_insert (
      mappings, data, memcpy (g_new (Mapping, 1), &mapping, sizeof mapping));
  return data;
}

/* Returns the driver's address. */
static gpointer
end_mapping (cl_mem mem, gpointer data)
{
  LOCKED;
  g_autofree Mapping *mapping = g_hash_table_lookup (mappings, data);

  if (!mapping)
    VIOLATION ("unmapping what is not mapped");
  g_hash_table_remove (mappings, data);
  find_unlocked (mem)->write_maps -= mapping->write;
  if (data != mapping->data) {
    if (mapping->write)
      memcpy (mapping->data, data, mapping->size);
    g_free (data);
  }
  return mapping->data;
}

static cl_int
unmap_buffer (cl_command_queue queue, cl_mem mem, void *data, cl_uint n_events,
    const cl_event *events, cl_event *event)
{
  /* A mapping lasts until its unmap runs, so transfers before that in the queue
   * may still use it. Here it ends at once. */
  if (settings.discrete)
    next->clFinish (queue);
  data = end_mapping (mem, data);

  /* The driver keeps a buffer alive while it is mapped, so one that is to fail
   * is unmapped all the same. */
  cl_int injected = count_call ("clEnqueueUnmapMemObject");
  Waits waits = begin_command (queue, n_events, events, FALSE);
  cl_int status = next->clEnqueueUnmapMemObject (
      queue, mem, data, WAIT_LIST (waits), injected ? NULL : event);

  return end_command (queue, &waits, injected ? injected : status, event);
}

static cl_int
fill_buffer (cl_command_queue queue, cl_mem mem, const void *pattern,
    size_t pattern_size, size_t offset, size_t size, cl_uint n_events,
    const cl_event *events, cl_event *event)
{
  ENTER ("clEnqueueFillBuffer");
  if (is_import (mem))
    return CL_INVALID_OPERATION;

  Waits waits = begin_command (queue, n_events, events, FALSE);
  return end_command (queue, &waits,
      next->clEnqueueFillBuffer (queue, mem, pattern, pattern_size, offset,
          size, WAIT_LIST (waits), event),
      event);
}

static cl_int
read_buffer (cl_command_queue queue, cl_mem mem, cl_bool blocking,
    size_t offset, size_t size, void *data, cl_uint n_events,
    const cl_event *events, cl_event *event)
{
  ENTER ("clEnqueueReadBuffer");
  if (is_import (mem))
    return CL_INVALID_OPERATION;
  count_call (LAYER_DOWNLOAD);

  /* Not delayed: it may block before the delay could end. */
  return end_command (queue, &(Waits){ 0 },
      next->clEnqueueReadBuffer (
          queue, mem, blocking, offset, size, data, n_events, events, event),
      event);
}

static cl_int
write_buffer (cl_command_queue queue, cl_mem mem, cl_bool blocking,
    size_t offset, size_t size, const void *data, cl_uint n_events,
    const cl_event *events, cl_event *event)
{
  ENTER ("clEnqueueWriteBuffer");
  if (is_import (mem))
    return CL_INVALID_OPERATION;
  count_call (LAYER_UPLOAD);

  /* Never blocking here, so that a delay can end. */
  cl_event done = NULL;
  Waits waits = begin_command (queue, n_events, events, FALSE);
  cl_int status = next->clEnqueueWriteBuffer (
      queue, mem, CL_FALSE, offset, size, data, WAIT_LIST (waits), &done);

  if (event)
    *event = done;
  end_command (queue, &waits, status, event);
  if (done && blocking)
    next->clWaitForEvents (1, &done);
  if (done && !event)
    next->clReleaseEvent (done);
  return status;
}

static cl_int
write_buffer_rect (cl_command_queue queue, cl_mem mem, cl_bool blocking,
    const size_t *origin, const size_t *host_origin, const size_t *region,
    size_t row_pitch, size_t slice_pitch, size_t host_row_pitch,
    size_t host_slice_pitch, const void *data, cl_uint n_events,
    const cl_event *events, cl_event *event)
{
  ENTER ("clEnqueueWriteBufferRect");
  if (is_import (mem))
    return CL_INVALID_OPERATION;
  count_call (LAYER_UPLOAD);

  return end_command (queue, &(Waits){ 0 },
      next->clEnqueueWriteBufferRect (queue, mem, blocking, origin, host_origin,
          region, row_pitch, slice_pitch, host_row_pitch, host_slice_pitch,
          data, n_events, events, event),
      event);
}

static cl_int
copy_buffer (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
    size_t to_offset, size_t size, cl_uint n_events, const cl_event *events,
    cl_event *event)
{
  ENTER ("clEnqueueCopyBuffer");
  if (is_import (from) || is_import (to))
    return CL_INVALID_OPERATION;

  Waits waits = begin_command (queue, n_events, events, FALSE);
  return end_command (queue, &waits,
      next->clEnqueueCopyBuffer (queue, from, to, from_offset, to_offset, size,
          WAIT_LIST (waits), event),
      event);
}

void
install_memory (cl_icd_dispatch *table)
{
  mappings = g_hash_table_new (NULL, NULL);
  table->clCreateBuffer = create_buffer;
  table->clCreateBufferWithProperties = create_buffer_with_properties;
  table->clReleaseMemObject = release_mem;
  table->clEnqueueMapBuffer = map_buffer;
  table->clEnqueueUnmapMemObject = unmap_buffer;
  table->clEnqueueFillBuffer = fill_buffer;
  table->clEnqueueReadBuffer = read_buffer;
  table->clEnqueueWriteBuffer = write_buffer;
  table->clEnqueueWriteBufferRect = write_buffer_rect;
  table->clEnqueueCopyBuffer = copy_buffer;
}
