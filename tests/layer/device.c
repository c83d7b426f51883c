/* SPDX-License-Identifier: MIT */
/* What the platforms and devices claim to be. */
#include "state.h"

#include <string.h>

#define MALI_COMPUTE_UNITS 4
#define MALI_GROUP_LIMIT 256
#define MALI_LOCAL_MEMORY 32768
#define GPU_KERNEL_LOCAL_MEMORY 32768
#define MALI_MEMORY_SIZE ((guint64) 2 << 30)

/* Only their addresses matter. */
static int empty_platform, twin_device, flawed_device;
static cl_device_id twin_of;
static guint64 peak_local_memory;

cl_device_id
real_device (cl_device_id device)
{
  if (device == (cl_device_id) &flawed_device)
    VIOLATION ("using a device that cannot run the kernels");
  return device == (cl_device_id) &twin_device ? g_atomic_pointer_get (&twin_of)
                                               : device;
}

static cl_int
get_platform_ids (cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
  ENTER ("clGetPlatformIDs");
  if (!settings.empty_platform || room < 2)
    return next->clGetPlatformIDs (room, platforms, count);

  cl_int status = next->clGetPlatformIDs (room - 1, platforms + 1, count);
  platforms[0] = (cl_platform_id) &empty_platform;
  (*count)++;
  return status;
}

static cl_int
get_device_ids (cl_platform_id platform, cl_device_type type, cl_uint room,
    cl_device_id *devices, cl_uint *count)
{
  ENTER ("clGetDeviceIDs");
  if (platform == (cl_platform_id) &empty_platform)
    return CL_DEVICE_NOT_FOUND;

  cl_int status = next->clGetDeviceIDs (platform, type, room, devices, count);
  if (status == CL_SUCCESS && settings.twin && *count < room &&
      (g_atomic_pointer_compare_and_exchange (&twin_of, NULL, devices[0]) ||
          real_device ((cl_device_id) &twin_device) == devices[0]))
    devices[(*count)++] = (cl_device_id) &twin_device;
  if (status == CL_SUCCESS && settings.flaw && *count < room) {
    memmove (devices + 1, devices, (*count)++ * sizeof *devices);
    devices[0] = (cl_device_id) &flawed_device;
  }
  return status;
}

static cl_int
answer (
    gconstpointer data, gsize size, size_t room, void *value, size_t *size_ret)
{
  if (value && room < size)
    return CL_INVALID_VALUE;
  if (value)
    memcpy (value, data, size);
  if (size_ret)
    *size_ret = size;
  return CL_SUCCESS;
}

#define ANSWER(type, x) \
  answer (&(type){ x }, sizeof (type), room, value, size_ret)
#define ANSWER_TEXT(text) \
  answer (text, strlen (text) + 1, room, value, size_ret)

static gsize
group_limit (void)
{
  if (settings.group_limit)
    return settings.group_limit;
  return settings.mali ? MALI_GROUP_LIMIT : 0;
}

static gsize
kernel_group_limit (void)
{
  return settings.kernel_group_limit ? settings.kernel_group_limit
                                     : group_limit ();
}

static guint64
local_memory (void)
{
  if (settings.local_memory)
    return settings.local_memory;
  return settings.mali ? MALI_LOCAL_MEMORY : 0;
}

static cl_int
get_platform_info (cl_platform_id platform, cl_platform_info name, size_t room,
    void *value, size_t *size_ret)
{
  if (platform == (cl_platform_id) &empty_platform)
    return ANSWER_TEXT ("Empty");
  if (name == CL_PLATFORM_NAME && settings.rusticl)
    return ANSWER_TEXT ("rusticl");
  return next->clGetPlatformInfo (platform, name, room, value, size_ret);
}

static cl_int
get_flawed_info (
    cl_device_info name, size_t room, void *value, size_t *size_ret)
{
  const char *version =
      settings.flaw == LAYER_FLAW_OPENCL_1_1 ? "OpenCL 1.1 " : "OpenCL 1.2 ";

  switch (name) {
    case CL_DEVICE_NAME:
      return ANSWER_TEXT ("Flawed");
    case CL_DEVICE_TYPE:
      return ANSWER (cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION:
      return ANSWER_TEXT (version);
    case CL_DEVICE_AVAILABLE:
      return ANSWER (cl_bool, settings.flaw != LAYER_FLAW_UNAVAILABLE);
    case CL_DEVICE_COMPILER_AVAILABLE:
      return ANSWER (cl_bool, settings.flaw != LAYER_FLAW_NO_COMPILER);
    default:
      return CL_INVALID_VALUE;
  }
}

/* The two that follow give this for what they leave to the real device. */
#define NOT_POSED 1

static cl_int
get_posed_limit (
    cl_device_info name, size_t room, void *value, size_t *size_ret)
{
  guint64 memory = settings.memory_size;

  if (!memory && settings.mali)
    memory = MALI_MEMORY_SIZE;

  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && group_limit ())
    return ANSWER (size_t, group_limit ());
  if (name == CL_DEVICE_GLOBAL_MEM_SIZE && memory)
    return ANSWER (cl_ulong, memory);
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && memory)
    return ANSWER (cl_ulong, memory / 4);
  if (name == CL_DEVICE_LOCAL_MEM_SIZE && local_memory ())
    return ANSWER (cl_ulong, local_memory ());
  if (name == CL_DEVICE_MAX_COMPUTE_UNITS && settings.compute_units)
    return ANSWER (cl_uint, settings.compute_units);
  if (name == CL_DEVICE_MAX_COMPUTE_UNITS && settings.mali)
    return ANSWER (cl_uint, MALI_COMPUTE_UNITS);
  return NOT_POSED;
}

static cl_int
get_posed_kind (cl_device_info name, size_t room, void *value, size_t *size_ret)
{
  static const char *const extensions[] = {
    [LAYER_IMPORT_ARM] = "cl_arm_import_memory cl_arm_import_memory_dma_buf",
    [LAYER_IMPORT_ARM_OLD] = "cl_arm_import_memory",
    [LAYER_IMPORT_KHR] =
        "cl_khr_external_memory cl_khr_external_memory_dma_buf",
  };
  gboolean gpu = settings.mali || settings.vendor_id;

  if (name == CL_DEVICE_EXTENSIONS && settings.import)
    return ANSWER_TEXT (extensions[settings.import]);
  if (name == CL_DEVICE_NAME && settings.mali)
    return ANSWER_TEXT ("Mali (posed by the test layer)");
  if (name == CL_DEVICE_VERSION && settings.pocl_version)
    return ANSWER_TEXT ("OpenCL 3.0 PoCL");
  if (name == CL_DRIVER_VERSION && settings.pocl_version)
    return ANSWER_TEXT (settings.pocl_version);
  if (name == CL_DEVICE_PROFILE && settings.no_int64)
    return ANSWER_TEXT ("EMBEDDED_PROFILE");
  if (name == CL_DEVICE_TYPE && gpu)
    return ANSWER (cl_device_type, CL_DEVICE_TYPE_GPU);
  if (name == CL_DEVICE_VENDOR_ID && gpu)
    return ANSWER (cl_uint, settings.vendor_id);
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && gpu)
    return ANSWER (cl_bool, !settings.discrete);
  if (name == CL_DEVICE_LOCAL_MEM_TYPE && gpu)
    return ANSWER (cl_device_local_mem_type,
        settings.mali || settings.rusticl ? CL_GLOBAL : CL_LOCAL);
  return get_posed_limit (name, room, value, size_ret);
}

static cl_int
get_device_info (cl_device_id device, cl_device_info name, size_t room,
    void *value, size_t *size_ret)
{
  ENTER ("clGetDeviceInfo");
  if (device == (cl_device_id) &flawed_device)
    return get_flawed_info (name, room, value, size_ret);
  if (name == CL_DEVICE_NAME && device != real_device (device))
    return ANSWER_TEXT ("Twin");

  cl_int status = get_posed_kind (name, room, value, size_ret);
  return status != NOT_POSED ? status
                             : next->clGetDeviceInfo (real_device (device),
                                   name, room, value, size_ret);
}

static gboolean
is_gpu_variant (cl_kernel kernel, cl_device_id device)
{
  char options[4096] = "";
  cl_program program;

  next->clGetKernelInfo (
      kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
  next->clGetProgramBuildInfo (program, real_device (device),
      CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL);
  return strstr (options, "VARIANT_GPU") != NULL;
}

static cl_int
get_kernel_work_group_info (cl_kernel kernel, cl_device_id device,
    cl_kernel_work_group_info name, size_t room, void *value, size_t *size_ret)
{
  ENTER ("clGetKernelWorkGroupInfo");
  if (name == CL_KERNEL_WORK_GROUP_SIZE && kernel_group_limit ())
    return ANSWER (size_t, kernel_group_limit ());
  /* PoCL 6 says 0 for every kernel, so that all would fit a small device. */
  if (name == CL_KERNEL_LOCAL_MEM_SIZE && settings.local_memory &&
      is_gpu_variant (kernel, device))
    return ANSWER (cl_ulong, GPU_KERNEL_LOCAL_MEMORY);
  return next->clGetKernelWorkGroupInfo (
      kernel, real_device (device), name, room, value, size_ret);
}

gboolean
check_limits (cl_kernel kernel, cl_uint dimensions, const size_t *size,
    const size_t *group)
{
  guint64 items = 1, group_items = 1;
  cl_ulong local = 0;

  for (cl_uint i = 0; i < dimensions; i++) {
    items *= size[i];
    group_items *= group ? group[i] : 1;
  }
  next->clGetKernelWorkGroupInfo (
      kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local, NULL);
  if (kernel_group_limit () && group_items > kernel_group_limit ())
    VIOLATION ("a work-group of %" G_GUINT64_FORMAT " items", group_items);
  if (local_memory () && local > local_memory ())
    VIOLATION ("a kernel with more local memory than the device has");

  LOCKED;
  peak_local_memory = MAX (peak_local_memory, local * (items / group_items));
  if (!settings.watchdog || items <= settings.watchdog)
    return TRUE;
  count_unlocked (LAYER_KILLED);
  return FALSE;
}

guint64
layer_peak_local_memory (void)
{
  LOCKED;

  return peak_local_memory;
}

static void *
get_extension_function (cl_platform_id platform, const char *name)
{
  gpointer function = find_import_function (name);

  return function
      ? function
      : next->clGetExtensionFunctionAddressForPlatform (platform, name);
}

void
install_device (cl_icd_dispatch *table)
{
  table->clGetPlatformIDs = get_platform_ids;
  table->clGetPlatformInfo = get_platform_info;
  table->clGetDeviceIDs = get_device_ids;
  table->clGetDeviceInfo = get_device_info;
  table->clGetKernelWorkGroupInfo = get_kernel_work_group_info;
  table->clGetExtensionFunctionAddressForPlatform = get_extension_function;
}
