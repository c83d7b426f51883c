/* SPDX-License-Identifier: MIT */
/* OpenCL has no call that pins host memory. The drivers' guides have one map a
 * buffer with CL_MEM_ALLOC_HOST_PTR instead, and leave it mapped. */
#include "staging.h"

ClvStaging *
clv_staging_new (const ClvQueue *queue, gsize size, GError **error)
{
  cl_int status;
  cl_mem mem = clCreateBuffer (queue->device->context,
      CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, NULL, &status);

  if (!clv_check (status, "clCreateBuffer", error))
    return NULL;

  gpointer data = clEnqueueMapBuffer (queue->handle, mem, CL_TRUE,
      CL_MAP_WRITE_INVALIDATE_REGION, 0, size, 0, NULL, NULL, &status);
  if (!clv_check (status, "clEnqueueMapBuffer", error)) {
    clReleaseMemObject (mem);
    return NULL;
  }

  ClvStaging *staging = g_new (ClvStaging, 1);
  *staging = (ClvStaging){ data, queue->handle, mem };
  return staging;
}

void
clv_staging_free (ClvStaging *staging)
{
  clEnqueueUnmapMemObject (
      staging->queue, staging->mem, staging->data, 0, NULL, NULL);
  clFlush (staging->queue);
  clReleaseMemObject (staging->mem);
  g_free (staging);
}
