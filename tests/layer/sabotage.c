/* SPDX-License-Identifier: MIT */
/* A second OpenCL layer, which makes the driver a bad one for gst-clv-check to
 * find out. Each of these variables holds a pattern for "VARIANT/KERNEL", such
 * as "CPU/fast_*", and says what becomes of the launches that match, or after a
 * "!" of those that do not:
 *
 *   CLV_SKIP   they are dropped
 *   CLV_HALVE  they lose half of their work-groups, as to a watchdog
 *   CLV_SLOW   they take SLOW_US longer
 *   CLV_CRASH  they end the process
 *   CLV_HANG   they never return
 *
 * With CLV_SPOIL="OLD|NEW", programs are compiled with NEW in place of OLD.
 * With CLV_DRIVER, that is the driver's version. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl_layer.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LAYER_API __attribute__ ((visibility ("default")))
#define SLOW_US 20000

static const cl_icd_dispatch *next;

static char *
name_kernel (cl_command_queue queue, cl_kernel kernel)
{
  char name[256] = "", options[4096] = "", variant[8] = "";
  cl_device_id device;
  cl_program program;

  next->clGetCommandQueueInfo (
      queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
  next->clGetKernelInfo (
      kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
  next->clGetKernelInfo (
      kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  next->clGetProgramBuildInfo (
      program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL);

  const char *option = strstr (options, "VARIANT_");
  if (!option || sscanf (option, "VARIANT_%7[A-Z]", variant) != 1)
    g_error ("%s has no variant in \"%s\"", name, options);
  return g_strconcat (variant, "/", name, NULL);
}

static gboolean
matches (const char *variable, const char *name)
{
  const char *pattern = g_getenv (variable);

  if (!pattern)
    return FALSE;
  return *pattern == '!' ? !g_pattern_match_simple (pattern + 1, name)
                         : g_pattern_match_simple (pattern, name);
}

static cl_int
enqueue_kernel (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
    const size_t *offset, const size_t *size, const size_t *group,
    cl_uint n_events, const cl_event *events, cl_event *event)
{
  g_autofree char *name = name_kernel (queue, kernel);
  size_t kept[2] = { size[0], size[1] };
  int axis = size[1] > group[1];

  if (matches ("CLV_CRASH", name))
    raise (SIGKILL);
  while (matches ("CLV_HANG", name))
    pause ();
  if (matches ("CLV_SLOW", name))
    g_usleep (SLOW_US);
  if (matches ("CLV_HALVE", name))
    kept[axis] = size[axis] / group[axis] / 2 * group[axis];

  if (kept[axis] == 0 || matches ("CLV_SKIP", name))
    return next->clEnqueueMarkerWithWaitList (queue, n_events, events, event);
  return next->clEnqueueNDRangeKernel (
      queue, kernel, dimensions, offset, kept, group, n_events, events, event);
}

static cl_program
create_spoilt_program (cl_context context, cl_uint count, const char **strings,
    const size_t *lengths, cl_int *status)
{
  g_auto (GStrv) change = g_strsplit (g_getenv ("CLV_SPOIL"), "|", 2);
  g_auto (GStrv) pieces = g_strsplit (strings[0], change[0], -1);
  g_autofree char *source = g_strjoinv (change[1], pieces);

  g_assert_true (count == 1 && !lengths);
  return next->clCreateProgramWithSource (
      context, 1, (const char **) &source, NULL, status);
}

static cl_int
get_device_info (cl_device_id device, cl_device_info name, size_t room,
    void *value, size_t *size_ret)
{
  const char *version = g_getenv ("CLV_DRIVER");

  if (name != CL_DRIVER_VERSION || !version)
    return next->clGetDeviceInfo (device, name, room, value, size_ret);
  if (value)
    g_strlcpy (value, version, room);
  if (size_ret)
    *size_ret = strlen (version) + 1;
  return CL_SUCCESS;
}

LAYER_API cl_int
clGetLayerInfo (cl_layer_info name, size_t size, void *value, size_t *size_ret)
{
  if (name != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  if (value)
    *(cl_layer_api_version *) value = CL_LAYER_API_VERSION_100;
  if (size_ret)
    *size_ret = sizeof (cl_layer_api_version);
  return CL_SUCCESS;
}

LAYER_API cl_int
clInitLayer (cl_uint n_entries, const cl_icd_dispatch *target,
    cl_uint *n_entries_ret, const cl_icd_dispatch **table_ret)
{
  static cl_icd_dispatch table = { .clEnqueueNDRangeKernel = enqueue_kernel,
    .clGetDeviceInfo = get_device_info };

  next = target;
  if (g_getenv ("CLV_SPOIL"))
    table.clCreateProgramWithSource = create_spoilt_program;
  *n_entries_ret = MIN (n_entries, sizeof table / sizeof (gpointer));
  *table_ret = &table;
  return CL_SUCCESS;
}
