/* SPDX-License-Identifier: MIT */
/* Contexts, programs and kernels, and the reference counts of everything. */
#include "state.h"

#include <string.h>

#define BUILD_LOG "error: the test layer failed this build"
/* These may be named in a typedef, but no variable or field can have them. */
#define NO_INT64 "#define long struct no_int64\n#define ulong struct no_int64\n"

#define DEFINE_COUNTED(func, call, type, step) \
  static cl_int func (type handle) \
  { \
    step (handle); \
    return next->call (handle); \
  }

DEFINE_COUNTED (retain_context, clRetainContext, cl_context, retain)
DEFINE_COUNTED (retain_event, clRetainEvent, cl_event, retain)
DEFINE_COUNTED (retain_mem, clRetainMemObject, cl_mem, retain)
DEFINE_COUNTED (release_context, clReleaseContext, cl_context, release)
DEFINE_COUNTED (release_queue, clReleaseCommandQueue, cl_command_queue, release)
DEFINE_COUNTED (release_program, clReleaseProgram, cl_program, release)
DEFINE_COUNTED (release_kernel, clReleaseKernel, cl_kernel, release)
DEFINE_COUNTED (release_event, clReleaseEvent, cl_event, release)

static cl_context
create_context (const cl_context_properties *properties, cl_uint n_devices,
    const cl_device_id *devices,
    void (*notify) (const char *, const void *, size_t, void *), void *data,
    cl_int *status)
{
  cl_device_id device = real_device (devices[0]);

  ENTER_CREATE ("clCreateContext", status);
  return track (
      next->clCreateContext (properties, 1, &device, notify, data, status));
}

static cl_program
create_program_with_source (cl_context context, cl_uint count,
    const char **strings, const size_t *lengths, cl_int *status)
{
  ENTER_CREATE ("clCreateProgramWithSource", status);
  if (settings.no_int64 && count == 1 && !lengths)
    return track (next->clCreateProgramWithSource (
        context, 2, (const char *[]){ NO_INT64, strings[0] }, NULL, status));
  return track (next->clCreateProgramWithSource (
      context, count, strings, lengths, status));
}

static cl_program
create_program_with_binary (cl_context context, cl_uint n_devices,
    const cl_device_id *devices, const size_t *sizes,
    const unsigned char **binaries, cl_int *statuses, cl_int *status)
{
  cl_device_id device = real_device (devices[0]);

  ENTER_CREATE ("clCreateProgramWithBinary", status);
  return track (next->clCreateProgramWithBinary (
      context, 1, &device, sizes, binaries, statuses, status));
}

/* The options become the first line, as a comment. */
static void
dump_program (cl_program program, const char *options)
{
  size_t size = 0;

  next->clGetProgramInfo (program, CL_PROGRAM_SOURCE, 0, NULL, &size);
  g_autofree char *source = g_malloc0 (size + 1);
  next->clGetProgramInfo (program, CL_PROGRAM_SOURCE, size, source, NULL);

  g_autofree char *text = g_strdup_printf ("// %s\n%s", options, source);
  g_autofree char *name =
      g_compute_checksum_for_string (G_CHECKSUM_SHA1, text, -1);
  g_autofree char *path = g_strdup_printf ("%s/%s.cl", settings.dump, name);

  if (*source && !g_file_set_contents (path, text, -1, NULL))
    g_error ("cannot write %s", path);
}

static cl_int
build_program (cl_program program, cl_uint n_devices,
    const cl_device_id *devices, const char *options,
    void (*notify) (cl_program, void *), void *data)
{
  ENTER ("clBuildProgram");
  if (settings.fail_builds && options && strstr (options, settings.fail_builds))
    return CL_BUILD_PROGRAM_FAILURE;
  if (settings.dump)
    dump_program (program, options);
  /* Every context here has one device. */
  return next->clBuildProgram (program, 0, NULL, options, notify, data);
}

static cl_int
get_program_build_info (cl_program program, cl_device_id device,
    cl_program_build_info name, size_t room, void *value, size_t *size_ret)
{
  ENTER ("clGetProgramBuildInfo");
  if (!settings.fail_builds || name != CL_PROGRAM_BUILD_LOG)
    return next->clGetProgramBuildInfo (
        program, real_device (device), name, room, value, size_ret);

  if (value)
    g_strlcpy (value, BUILD_LOG, room);
  if (size_ret)
    *size_ret = sizeof BUILD_LOG;
  return CL_SUCCESS;
}

static cl_int
get_program_info (cl_program program, cl_program_info name, size_t room,
    void *value, size_t *size_ret)
{
  ENTER ("clGetProgramInfo");
  return next->clGetProgramInfo (program, name, room, value, size_ret);
}

static cl_kernel
create_kernel (cl_program program, const char *name, cl_int *status)
{
  ENTER_CREATE ("clCreateKernel", status);
  return track (next->clCreateKernel (program, name, status));
}

static cl_int
create_kernels_in_program (
    cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count_ret)
{
  cl_uint count = 0;

  ENTER ("clCreateKernelsInProgram");
  cl_int status =
      next->clCreateKernelsInProgram (program, room, kernels, &count);
  for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < count; i++)
    track (kernels[i]);
  if (count_ret)
    *count_ret = count;
  return status;
}

static cl_int
set_kernel_arg (cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
  cl_mem mem = NULL;

  ENTER ("clSetKernelArg");
  if (value && size == sizeof mem)
    memcpy (&mem, value, size);
  if (index < MAX_ARGS) {
    LOCKED;
    find_unlocked (kernel)->args[index] = find_unlocked (mem) ? mem : NULL;
  }
  return next->clSetKernelArg (kernel, index, size, value);
}

void
install_calls (cl_icd_dispatch *table)
{
  table->clRetainContext = retain_context;
  table->clRetainEvent = retain_event;
  table->clRetainMemObject = retain_mem;
  table->clReleaseContext = release_context;
  table->clReleaseCommandQueue = release_queue;
  table->clReleaseProgram = release_program;
  table->clReleaseKernel = release_kernel;
  table->clReleaseEvent = release_event;
  table->clCreateContext = create_context;
  table->clCreateProgramWithSource = create_program_with_source;
  table->clCreateProgramWithBinary = create_program_with_binary;
  table->clBuildProgram = build_program;
  table->clGetProgramBuildInfo = get_program_build_info;
  table->clGetProgramInfo = get_program_info;
  table->clCreateKernel = create_kernel;
  table->clCreateKernelsInProgram = create_kernels_in_program;
  table->clSetKernelArg = set_kernel_arg;
}
