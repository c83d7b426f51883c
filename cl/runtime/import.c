/* SPDX-License-Identifier: MIT */
#include "import.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_IMPORTS 64
#define PRODUCER_TIMEOUT_S 5

#define ARM_EXTENSION "cl_arm_import_memory"
#define KHR_EXTENSION "cl_khr_external_memory_dma_buf"

/* From the extensions' specifications; old headers lack them. */
#define ARM_IMPORT_TYPE 0x40B2
#define ARM_IMPORT_TYPE_DMA_BUF 0x40B4
#define ARM_CONSISTENCY_WITH_HOST 0x41E3
#define KHR_HANDLE_DMA_BUF 0x2067

typedef cl_mem (*ArmImportFunc) (cl_context context, cl_mem_flags flags,
    const intptr_t *properties, void *memory, size_t size, cl_int *status);
typedef cl_mem (*KhrCreateFunc) (cl_context context, const cl_ulong *properties,
    cl_mem_flags flags, size_t size, void *host, cl_int *status);
typedef cl_int (*KhrHandOverFunc) (cl_command_queue queue, cl_uint n_mems,
    const cl_mem *mems, cl_uint n_waits, const cl_event *waits, cl_event *done);

struct _ClvImporter
{
  ClvQueue *queue;
  /* At most one of the two extensions is set up. */
  ArmImportFunc arm_import;
  KhrCreateFunc khr_create;
  KhrHandOverFunc khr_acquire, khr_release;
  /* Most recently used first. Refusals too, so that none is tried twice. */
  GQueue imports;
};

ClvImporter *
clv_importer_new (ClvQueue *queue)
{
  ClvImporter *importer = g_new0 (ClvImporter, 1);
  const ClvDevice *device = queue->device;

  importer->queue = queue;
  /* Older drivers list this name alone, without the one for dma-bufs. */
  if (clv_device_has_extension (device, ARM_EXTENSION))
    importer->arm_import = clGetExtensionFunctionAddressForPlatform (
        device->platform, "clImportMemoryARM");

  if (!importer->arm_import &&
      clv_device_has_extension (device, KHR_EXTENSION)) {
    importer->khr_acquire = clGetExtensionFunctionAddressForPlatform (
        device->platform, "clEnqueueAcquireExternalMemObjectsKHR");
    importer->khr_release = clGetExtensionFunctionAddressForPlatform (
        device->platform, "clEnqueueReleaseExternalMemObjectsKHR");
    /* OpenCL 3.0: linking it would keep us from loading with an old libmali. */
    if (importer->khr_acquire && importer->khr_release)
      importer->khr_create =
          dlsym (RTLD_DEFAULT, "clCreateBufferWithProperties");
  }
  return importer;
}

void
clv_importer_forget (ClvImporter *importer)
{
  g_queue_clear_full (&importer->imports, (GDestroyNotify) clv_import_unref);
}

void
clv_importer_free (ClvImporter *importer)
{
  clv_importer_forget (importer);
  g_free (importer);
}

const char *
clv_importer_extension (const ClvImporter *importer)
{
  if (importer->arm_import)
    return ARM_EXTENSION;
  return importer->khr_create ? KHR_EXTENSION : NULL;
}

static void
import_clear (gpointer data)
{
  ClvImport *import = data;

  g_clear_pointer (&import->mem, clReleaseMemObject);
  g_clear_error (&import->refusal);
  if (import->fd >= 0)
    close (import->fd);
}

void
clv_import_unref (ClvImport *import)
{
  g_atomic_rc_box_release_full (import, import_clear);
}

static cl_int
import_arm (const ClvImporter *importer, ClvImport *import)
{
  cl_context context = importer->queue->device->context;
  intptr_t properties[] = { ARM_IMPORT_TYPE, ARM_IMPORT_TYPE_DMA_BUF,
    ARM_CONSISTENCY_WITH_HOST, CL_TRUE, 0 };
  cl_int status;

  import->mem = importer->arm_import (context, CL_MEM_READ_ONLY, properties,
      &import->fd, import->size, &status);
  if (status == CL_INVALID_PROPERTY || status == CL_INVALID_VALUE) {
    /* Drivers from before the property always kept the caches consistent. */
    properties[2] = 0;
    import->mem = importer->arm_import (context, CL_MEM_READ_ONLY, properties,
        &import->fd, import->size, &status);
  }
  return status;
}

static cl_int
import_khr (const ClvImporter *importer, ClvImport *import)
{
  /* The driver takes this one, if it succeeds. */
  int fd = fcntl (import->fd, F_DUPFD_CLOEXEC, 0);
  const cl_ulong properties[] = { KHR_HANDLE_DMA_BUF, fd, 0 };
  cl_int status;

  if (fd < 0)
    return CL_OUT_OF_HOST_MEMORY;
  import->mem = importer->khr_create (importer->queue->device->context,
      properties, CL_MEM_READ_ONLY, import->size, NULL, &status);
  if (!import->mem)
    close (fd);
  return status;
}

static ClvImport *
import_new (
    const ClvImporter *importer, int fd, const struct stat *info, gsize size)
{
  ClvImport *import = g_atomic_rc_box_new0 (ClvImport);
  cl_int status = CL_OUT_OF_HOST_MEMORY;

  import->size = info->st_size > 0 ? (gsize) info->st_size : size;
  import->device = info->st_dev;
  import->inode = info->st_ino;
  /* Our own descriptor also keeps the inode from being reused. */
  import->fd = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  if (import->fd >= 0)
    status = importer->arm_import ? import_arm (importer, import)
                                  : import_khr (importer, import);
  if (!import->mem)
    import->refusal = g_error_new (CLV_ERROR, CLV_ERROR_DRIVER,
        "%s refused the dma-buf with error %d",
        clv_importer_extension (importer), status);
  return import;
}

static ClvImport *
take_cached (ClvImporter *importer, const struct stat *info)
{
  for (GList *link = importer->imports.head; link; link = link->next) {
    ClvImport *import = link->data;

    if (import->device == info->st_dev && import->inode == info->st_ino) {
      g_queue_delete_link (&importer->imports, link);
      return import;
    }
  }
  return NULL;
}

ClvImport *
clv_importer_get (ClvImporter *importer, int fd, gsize size, GError **error)
{
  struct stat info;

  if (!clv_importer_extension (importer)) {
    g_set_error_literal (error, CLV_ERROR, CLV_ERROR_DRIVER,
        "the driver has neither " ARM_EXTENSION " nor " KHR_EXTENSION);
    return NULL;
  }
  if (fstat (fd, &info) != 0) {
    g_set_error (error, CLV_ERROR, CLV_ERROR_BAD_FRAME,
        "the dma-buf's descriptor is bad: %s", g_strerror (errno));
    return NULL;
  }

  /* By inode, because decoders hand out a new descriptor for every frame. */
  ClvImport *import = take_cached (importer, &info);
  if (!import)
    import = import_new (importer, fd, &info, size);

  /* Before Linux 5.3 all dma-bufs share one inode, which has no size. */
  if (info.st_size > 0)
    g_queue_push_head (&importer->imports, g_atomic_rc_box_acquire (import));
  if (importer->imports.length > MAX_IMPORTS)
    clv_import_unref (g_queue_pop_tail (&importer->imports));

  if (import->refusal) {
    g_propagate_error (error, g_error_copy (import->refusal));
    g_clear_pointer (&import, clv_import_unref);
  }
  return import;
}

void
clv_importer_acquire (ClvImporter *importer, ClvImport *import)
{
  ClvQueue *queue = importer->queue;
  /* OpenCL does not see a producer's fence. A camera's buffer has none left. */
  struct pollfd fence = { import->fd, POLLIN };

  if (TEMP_FAILURE_RETRY (poll (&fence, 1, PRODUCER_TIMEOUT_S * 1000)) == 0)
    clv_queue_fail (queue,
        g_error_new (CLV_ERROR, CLV_ERROR_DRIVER,
            "The source did not finish writing a dma-buf within %d s. Check "
            "the kernel's log for a hang in its driver, and restart the "
            "pipeline.",
            PRODUCER_TIMEOUT_S));

  import->acquired = importer->khr_create && !clv_queue_failed (queue) &&
      clv_queue_note (queue,
          importer->khr_acquire (queue->handle, 1, &import->mem, 0, NULL, NULL),
          "clEnqueueAcquireExternalMemObjectsKHR");
}

/* Even on a queue that has failed, since its owner may yet recover. */
void
clv_importer_release (ClvImporter *importer, ClvImport *import)
{
  ClvQueue *queue = importer->queue;

  if (import->acquired)
    clv_queue_note (queue,
        importer->khr_release (queue->handle, 1, &import->mem, 0, NULL, NULL),
        "clEnqueueReleaseExternalMemObjectsKHR");
  import->acquired = FALSE;
}
