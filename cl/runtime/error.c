/* SPDX-License-Identifier: MIT */
#include "error.h"

G_DEFINE_QUARK (clv_error_quark, clv_error)
G_DEFINE_QUARK (clv_shared_error_quark, clv_shared_error)

static const char *
status_name (cl_int status)
{
#define NAME(code) \
  case code: \
    return #code

  switch (status) {
    NAME (CL_DEVICE_NOT_AVAILABLE);
    NAME (CL_COMPILER_NOT_AVAILABLE);
    NAME (CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NAME (CL_OUT_OF_RESOURCES);
    NAME (CL_OUT_OF_HOST_MEMORY);
    NAME (CL_BUILD_PROGRAM_FAILURE);
    NAME (CL_MAP_FAILURE);
    NAME (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAME (CL_INVALID_VALUE);
    NAME (CL_INVALID_DEVICE);
    NAME (CL_INVALID_CONTEXT);
    NAME (CL_INVALID_COMMAND_QUEUE);
    NAME (CL_INVALID_MEM_OBJECT);
    NAME (CL_INVALID_KERNEL_NAME);
    NAME (CL_INVALID_ARG_INDEX);
    NAME (CL_INVALID_ARG_SIZE);
    NAME (CL_INVALID_KERNEL_ARGS);
    NAME (CL_INVALID_WORK_GROUP_SIZE);
    NAME (CL_INVALID_WORK_ITEM_SIZE);
    NAME (CL_INVALID_EVENT);
    NAME (CL_INVALID_OPERATION);
    NAME (CL_INVALID_BUFFER_SIZE);
    NAME (CL_INVALID_PROPERTY);
    default:
      return "an OpenCL error";
  }
#undef NAME
}

gboolean
clv_check (cl_int status, const char *call, GError **error)
{
  if (G_LIKELY (status == CL_SUCCESS))
    return TRUE;

  gboolean exhausted = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
      status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;

  g_set_error (error, CLV_ERROR,
      exhausted ? CLV_ERROR_NO_MEMORY : CLV_ERROR_DRIVER,
      "%s failed with %s (%d). %s", call, status_name (status), status,
      exhausted ? "Use smaller frames or free memory on the device, then "
                  "restart the pipeline."
                : "Restart the pipeline; if it happens again, update the "
                  "OpenCL driver or choose another device.");
  return FALSE;
}

gboolean
clv_check_resources (cl_int status, const char *call, GError **error)
{
  if (status != CL_OUT_OF_RESOURCES && status != CL_INVALID_WORK_GROUP_SIZE &&
      status != CL_INVALID_WORK_ITEM_SIZE)
    return clv_check (status, call, error);

  g_set_error (error, CLV_ERROR, CLV_ERROR_UNFIT,
      "%s failed with %s (%d), as the kernel needs more than the device has.",
      call, status_name (status), status);
  return FALSE;
}
