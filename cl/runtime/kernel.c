/* SPDX-License-Identifier: MIT */
#include "kernel.h"

#include "pocl.h"
#include "program.h"

#include <math.h>

/* The cost of a kernel that states none, for each byte of its arguments. */
#define OPERATIONS_PER_BYTE 8

struct _ClvProgram
{
  ClvQueue *queue;
  /* The build, until it has been waited for, and then the device's program. */
  ClvBuild *build;
  cl_program handle;
  char *options;
  GPtrArray *kernels;
};

struct _ClvKernel
{
  ClvProgram *program;
  ClvQueue *queue;
  cl_kernel handle;
  const char *name;
  size_t group[2];
  /* From clv_kernel_set_cost(), or 0. */
  double cost;
  gboolean launched;
  /* NULL on other drivers. */
  ClvPoclKernel *pocl;
};

static void
kernel_free (gpointer data)
{
  ClvKernel *kernel = data;

  g_clear_pointer (&kernel->pocl, clv_pocl_kernel_free);
  clReleaseKernel (kernel->handle);
  g_free (kernel);
}

static void
finish_build (ClvProgram *program)
{
  if (program && program->build)
    program->handle =
        clv_build_finish (program->queue, g_steal_pointer (&program->build));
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

  ClvBuild *build = clv_build_start (queue, sources, all->str);
  if (!build)
    return NULL;

  ClvProgram *program = g_new (ClvProgram, 1);
  *program = (ClvProgram){ queue, build, NULL, g_strdup (all->str),
    g_ptr_array_new_with_free_func (kernel_free) };
  if (queue->device->serial_compiler)
    finish_build (program);
  return program;
}

void
clv_program_free (ClvProgram *program)
{
  if (!program)
    return;

  finish_build (program);
  g_ptr_array_unref (program->kernels);
  g_free (program->options);
  g_free (program);
}

static gboolean
query_kernel (ClvKernel *kernel, cl_kernel_work_group_info name, gsize size,
    gpointer value)
{
  return clv_queue_note (kernel->queue,
      clGetKernelWorkGroupInfo (
          kernel->handle, kernel->queue->device->id, name, size, value, NULL),
      "clGetKernelWorkGroupInfo");
}

static gboolean
check_limit (ClvKernel *kernel, const char *what, guint64 needed, guint64 limit)
{
  if (needed > limit)
    g_set_error (&kernel->queue->error, CLV_ERROR, CLV_ERROR_UNFIT,
        "The kernel %s needs %" G_GUINT64_FORMAT " %s, but %s allows it "
        "%" G_GUINT64_FORMAT ".",
        kernel->name, needed, what, kernel->queue->device->name, limit);
  return needed <= limit;
}

/* Drivers lower the group limit of a kernel that takes many registers. */
static gboolean
fit_to_device (ClvKernel *kernel)
{
  size_t *group = kernel->group, group_limit;
  size_t needed = group[0] * group[1];
  cl_ulong local_memory;

  if (kernel->queue->variant != CLV_VARIANT_GPU)
    needed = MIN (needed, CLV_MIN_GROUP_SIZE);

  if (!query_kernel (kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof group_limit,
          &group_limit) ||
      !query_kernel (kernel, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_memory,
          &local_memory) ||
      !check_limit (kernel, "work-items in a group", needed, group_limit) ||
      !check_limit (kernel, "bytes of local memory", local_memory,
          kernel->queue->device->local_memory_size))
    return FALSE;

  while (group[0] * group[1] > group_limit)
    group[group[1] > 1 ? 1 : 0] /= 2;
  return TRUE;
}

ClvKernel *
clv_program_kernel (
    ClvProgram *program, const char *name, int group_x, int group_y)
{
  finish_build (program);
  if (!program || clv_queue_failed (program->queue))
    return NULL;

  ClvQueue *queue = program->queue;
  cl_int status;
  cl_kernel handle = clCreateKernel (program->handle, name, &status);

  if (!clv_check_resources (status, "clCreateKernel", &queue->error))
    return NULL;

  ClvKernel *kernel = g_new (ClvKernel, 1);
  *kernel = (ClvKernel){ program, queue, handle, name, { group_x, group_y } };
  g_ptr_array_add (program->kernels, kernel);
  if (queue->device->pocl_version) {
    g_autofree char *identity = g_strjoin (" ", name, program->options, NULL);

    kernel->pocl = clv_pocl_kernel_new (queue, identity);
  }
  return fit_to_device (kernel) ? kernel : NULL;
}

void
clv_kernel_set_cost (ClvKernel *kernel, double operations)
{
  if (kernel)
    kernel->cost = operations;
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

static void
enqueue (ClvKernel *kernel, const size_t offset[2], const size_t size[2])
{
  ClvQueue *queue = kernel->queue;
  cl_event event = NULL;

  if (!clv_queue_may_continue (queue) ||
      (kernel->pocl && !clv_pocl_begin_launch (kernel->pocl, offset, size)))
    return;

  cl_int status =
      clEnqueueNDRangeKernel (queue->handle, kernel->handle, 2, offset, size,
          kernel->group, queue->waits->len, clv_wait_list (queue->waits),
          queue->timings || kernel->pocl ? &event : NULL);
  if (queue->waits->len > 0)
    g_ptr_array_set_size (queue->waits, 0);
  if (kernel->pocl)
    clv_pocl_end_launch (kernel->pocl, event);

  if (status != CL_SUCCESS) {
    (kernel->launched ? clv_check : clv_check_resources) (
        status, "clEnqueueNDRangeKernel", &queue->error);
    g_prefix_error (&queue->error, "Kernel %s: ", kernel->name);
    return;
  }

  kernel->launched = TRUE;
  queue->launches++;
  if (queue->timings)
    g_array_append_vals (
        queue->timings, &(ClvTiming){ kernel->name, event }, 1);
  else if (event)
    clReleaseEvent (event);
}

/* Enqueues @columns by @rows work-groups in parts of at most @most, which are
 * whole rows of groups if a row fits, and else stretches of one row. */
static void
enqueue_in_parts (
    ClvKernel *kernel, int columns, int rows, double most, double group_cost)
{
  const size_t *group = kernel->group;
  int part_columns = (int) MIN (most, columns);
  int part_rows = (int) CLAMP (most / columns, 1, rows);

  /* As many parts, but of even size. */
  part_columns = clv_div_up (columns, clv_div_up (columns, part_columns));
  part_rows = clv_div_up (rows, clv_div_up (rows, part_rows));

  for (int y = 0; y < rows; y += part_rows) {
    for (int x = 0; x < columns; x += part_columns) {
      int width = MIN (part_columns, columns - x);
      int height = MIN (part_rows, rows - y);

      clv_queue_pace (kernel->queue, group_cost * width * height);
      enqueue (kernel, (size_t[]){ x * group[0], y * group[1] },
          (size_t[]){ width * group[0], height * group[1] });
    }
  }
}

/* With GST_CLV_TRACE set, prints a line of tab-separated fields. */
static void
trace (const ClvKernel *kernel, guint64 groups, guint64 bytes)
{
  enum
  {
    OFF = 1,
    ON
  };
  static gsize tracing;

  if (g_once_init_enter (&tracing))
    g_once_init_leave (&tracing, g_getenv ("GST_CLV_TRACE") ? ON : OFF);
  if (tracing == ON)
    g_printerr ("launch\t%s\t%" G_GUINT64_FORMAT "\t%" G_GUINT64_FORMAT
                "\t%s\n",
        kernel->name, groups * kernel->group[0] * kernel->group[1], bytes,
        kernel->program->options);
}

void
clv_kernel_launch (
    ClvKernel *kernel, int x, int y, gboolean groups, const ClvArg *args)
{
  if (!kernel || x <= 0 || y <= 0 || !clv_queue_may_continue (kernel->queue))
    return;

  const ClvDevice *device = kernel->queue->device;
  guint64 traffic_before = kernel->queue->traffic;

  if (!set_args (kernel, args))
    return;

  int columns = groups ? x : clv_div_up (x, (int) kernel->group[0]);
  int rows = groups ? y : clv_div_up (y, (int) kernel->group[1]);
  guint64 n_groups = (guint64) columns * rows;
  guint64 bytes = kernel->queue->traffic - traffic_before;
  double cost = kernel->cost > 0 ? kernel->cost * x * y
                                 : (double) bytes * OPERATIONS_PER_BYTE;
  double group_cost = cost / n_groups;
  double most = n_groups;

  /* A part with fewer groups than compute units would take no less time. */
  if (cost > device->launch_budget && (!groups || kernel->cost > 0))
    most = fmax (
        device->launch_budget / group_cost, MAX (device->compute_units, 1));

  trace (kernel, n_groups, bytes);
  enqueue_in_parts (kernel, columns, rows, most, group_cost);
}
