/* SPDX-License-Identifier: MIT */
#include "kernel.h"

#include "program.h"
#include "turns.h"

struct _ClvProgram
{
  ClvQueue *queue;
  cl_program handle; /* the device's */
  GPtrArray *kernels;
};

struct _ClvKernel
{
  ClvQueue *queue;
  cl_kernel handle;
  const char *name;
  size_t group[2];
  /* The longest side of any launch so far. */
  size_t widest;
};

static void
kernel_free (gpointer kernel)
{
  clReleaseKernel (((ClvKernel *) kernel)->handle);
  g_free (kernel);
}

ClvProgram *
clv_program_new (
    ClvQueue *queue, const char *const *sources, const char *options, ...)
{
  if (clv_queue_failed (queue))
    return NULL;

  g_autofree char *variant =
      g_ascii_strup (clv_variant_name (queue->variant), -1);
  g_autoptr (GString) all = g_string_new (NULL);
  va_list args;

  /* Some drivers print a count of their warnings on the process's stderr. */
  g_string_printf (all, "-cl-std=CL1.2 -w -DVARIANT_%s ", variant);
  va_start (args, options);
  g_string_append_vprintf (all, options, args);
  va_end (args);

  cl_program handle =
      clv_device_get_program (queue->device, sources, all->str, &queue->error);
  if (!handle)
    return NULL;

  ClvProgram *program = g_new (ClvProgram, 1);
  *program = (ClvProgram){ queue, handle,
    g_ptr_array_new_with_free_func (kernel_free) };
  return program;
}

void
clv_program_free (ClvProgram *program)
{
  if (program)
    g_ptr_array_unref (program->kernels);
  g_free (program);
}

ClvKernel *
clv_program_kernel (
    ClvProgram *program, const char *name, int group_x, int group_y)
{
  if (!program || clv_queue_failed (program->queue))
    return NULL;

  ClvQueue *queue = program->queue;
  size_t limit;
  cl_int status;
  cl_kernel handle = clCreateKernel (program->handle, name, &status);

  if (!clv_queue_note (queue, status, "clCreateKernel"))
    return NULL;

  ClvKernel *kernel = g_new (ClvKernel, 1);
  *kernel = (ClvKernel){ queue, handle, name, { group_x, group_y } };
  g_ptr_array_add (program->kernels, kernel);

  status = clGetKernelWorkGroupInfo (handle, queue->device->id,
      CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
  if (!clv_queue_note (queue, status, "clGetKernelWorkGroupInfo"))
    return NULL;

  size_t *group = kernel->group;
  gboolean fixed = queue->variant == CLV_VARIANT_GPU;
  size_t needed =
      MIN (group[0] * group[1], fixed ? G_MAXSIZE : CLV_MIN_GROUP_SIZE);

  if (needed > limit) {
    g_set_error (&queue->error, CLV_ERROR, CLV_ERROR_SETTINGS,
        "The kernel %s needs work-groups of %zu, but %s allows it %zu. %s",
        name, needed, queue->device->name, limit,
        fixed ? "Set GST_CLV_VARIANT=mali." : "Choose another device.");
    return NULL;
  }
  while (group[0] * group[1] > limit)
    group[group[1] > 1 ? 1 : 0] /= 2;
  return kernel;
}

/* Sets the next argument, unless an earlier one has failed. */
static inline void
set_arg (cl_kernel kernel, cl_uint *index, cl_int *status, gsize size,
    gconstpointer value)
{
  if (G_LIKELY (*status == CL_SUCCESS))
    *status = clSetKernelArg (kernel, (*index)++, size, value);
}

static gboolean
set_args (ClvKernel *kernel, const ClvArg *args)
{
  cl_kernel handle = kernel->handle;
  cl_int status = CL_SUCCESS;
  cl_uint index = 0;
  gboolean watched = FALSE;

  for (const ClvArg *arg = args; arg->kind != CLV_ARG_END; arg++) {
    if (arg->kind == CLV_ARG_PLANE) {
      const ClvPlane *plane = arg->value;

      set_arg (handle, &index, &status, sizeof (cl_mem), &plane->mem);
      set_arg (handle, &index, &status, sizeof (cl_int), &plane->offset);
      set_arg (handle, &index, &status, sizeof (cl_int), &plane->stride);
      watched |= g_ptr_array_find (kernel->queue->watched, plane->mem, NULL);
      kernel->queue->traffic +=
          (guint64) plane->width * plane->height * plane->pixel_size;
    } else if (arg->kind == CLV_ARG_ARRAY) {
      const ClvArray *array = arg->value;

      set_arg (handle, &index, &status, sizeof (cl_mem), &array->mem);
      kernel->queue->traffic += array->size;
    } else {
      set_arg (handle, &index, &status, arg->size, arg->value);
    }
  }
  clv_queue_use_watched (kernel->queue, watched);
  return clv_queue_note (kernel->queue, status, "clSetKernelArg");
}

void
clv_kernel_launch (
    ClvKernel *kernel, int x, int y, gboolean groups, const ClvArg *args)
{
  if (!kernel || clv_queue_failed (kernel->queue) || x <= 0 || y <= 0)
    return;

  ClvQueue *queue = kernel->queue;
  ClvTiming timing = { kernel->name };
  size_t size[2] = { x, y };

  if (g_atomic_int_get (&queue->interrupted)) {
    g_set_error_literal (&queue->error, CLV_ERROR, CLV_ERROR_INTERRUPTED,
        "The work was interrupted.");
    return;
  }
  for (int i = 0; i < 2; i++) {
    if (!groups)
      size[i] = (size[i] + kernel->group[i] - 1) / kernel->group[i];
    size[i] *= kernel->group[i];
  }

  if (!set_args (kernel, args))
    return;

  gboolean wider = MAX (size[0], size[1]) > kernel->widest;

  if (wider)
    kernel->widest = MAX (size[0], size[1]);
  clv_turn_begin (queue, kernel->name, wider);
  cl_int status = clEnqueueNDRangeKernel (queue->handle, kernel->handle, 2,
      NULL, size, kernel->group, queue->waits->len,
      clv_wait_list (queue->waits), queue->timings ? &timing.event : NULL);
  clv_turn_end (queue, kernel->name, wider);
  if (queue->waits->len > 0)
    g_ptr_array_set_size (queue->waits, 0);
  if (!clv_queue_note (queue, status, "clEnqueueNDRangeKernel")) {
    g_prefix_error (&queue->error, "Kernel %s: ", kernel->name);
    return;
  }

  queue->launches++;
  if (queue->timings)
    g_array_append_val (queue->timings, timing);
}
