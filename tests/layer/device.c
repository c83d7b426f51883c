/* SPDX-License-Identifier: MIT */
/* What the platforms and devices claim to be. */
#include "state.h"

#include <string.h>

#define MALI_GROUP_LIMIT 256
#define MALI_MEMORY_SIZE ((guint64) 2 << 30)

/* Only their addresses matter. */
static int empty_platform, twin_device;
static cl_device_id twin_of;

cl_device_id
real_device (cl_device_id device)
{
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

static cl_int
get_device_info (cl_device_id device, cl_device_info name, size_t room,
    void *value, size_t *size_ret)
{
  static const char *const extensions[] = {
    [LAYER_IMPORT_ARM] = "cl_arm_import_memory cl_arm_import_memory_dma_buf",
    [LAYER_IMPORT_ARM_OLD] = "cl_arm_import_memory",
    [LAYER_IMPORT_KHR] =
        "cl_khr_external_memory cl_khr_external_memory_dma_buf",
  };
  guint64 memory = settings.memory_size;

  ENTER ("clGetDeviceInfo");
  if (!memory && settings.mali)
    memory = MALI_MEMORY_SIZE;

  if (name == CL_DEVICE_NAME && device != real_device (device))
    return ANSWER_TEXT ("Twin");
  if (name == CL_DEVICE_EXTENSIONS && settings.import)
    return ANSWER_TEXT (extensions[settings.import]);
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && group_limit ())
    return ANSWER (size_t, group_limit ());
  if (name == CL_DEVICE_GLOBAL_MEM_SIZE && memory)
    return ANSWER (cl_ulong, memory);
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && memory)
    return ANSWER (cl_ulong, memory / 4);
  if (name == CL_DEVICE_NAME && settings.mali)
    return ANSWER_TEXT ("Mali (posed by the test layer)");
  if (name == CL_DEVICE_TYPE && settings.mali)
    return ANSWER (cl_device_type, CL_DEVICE_TYPE_GPU);
  if (name == CL_DEVICE_LOCAL_MEM_TYPE && settings.mali)
    return ANSWER (cl_device_local_mem_type, CL_GLOBAL);
  if (name == CL_DEVICE_LOCAL_MEM_SIZE && settings.mali)
    return ANSWER (cl_ulong, 32768);
  return next->clGetDeviceInfo (
      real_device (device), name, room, value, size_ret);
}

static cl_int
get_kernel_work_group_info (cl_kernel kernel, cl_device_id device,
    cl_kernel_work_group_info name, size_t room, void *value, size_t *size_ret)
{
  ENTER ("clGetKernelWorkGroupInfo");
  if (name == CL_KERNEL_WORK_GROUP_SIZE && group_limit ())
    return ANSWER (size_t, group_limit ());
  return next->clGetKernelWorkGroupInfo (
      kernel, real_device (device), name, room, value, size_ret);
}

void
check_group_size (cl_uint dimensions, const size_t *group)
{
  gsize items = 1;

  for (cl_uint i = 0; group && i < dimensions; i++)
    items *= group[i];
  if (group_limit () && items > group_limit ())
    VIOLATION ("a work-group of %" G_GSIZE_FORMAT " items", items);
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
  table->clGetDeviceIDs = get_device_ids;
  table->clGetDeviceInfo = get_device_info;
  table->clGetKernelWorkGroupInfo = get_kernel_work_group_info;
  table->clGetExtensionFunctionAddressForPlatform = get_extension_function;
}
