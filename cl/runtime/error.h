/* SPDX-License-Identifier: MIT */
#pragma once

#include <CL/cl.h>
#include <glib.h>

#define CLV_ERROR (clv_error_quark ())

/* Every message of this domain names the cause, and the remedy too unless that
 * is to try another variant, as for CLV_ERROR_BUILD and CLV_ERROR_UNFIT. */
typedef enum
{
  CLV_ERROR_NO_DEVICE,
  CLV_ERROR_BUILD,
  CLV_ERROR_DRIVER,
  CLV_ERROR_NO_MEMORY,
  CLV_ERROR_SETTINGS,
  CLV_ERROR_BAD_FRAME,
  /* These kernels need more than the device has; another variant may not. */
  CLV_ERROR_UNFIT,
  /* The work was abandoned on request, which is nothing to report. */
  CLV_ERROR_INTERRUPTED,
} ClvError;

GQuark clv_error_quark (void);

/* The same codes, for a failure that everybody comes upon who waits for the
 * same work or uses the same memory, and that is therefore one failure. */
#define CLV_SHARED_ERROR (clv_shared_error_quark ())
GQuark clv_shared_error_quark (void);

/* Returns whether @status, which the OpenCL function @call gave, is success,
 * and sets @error if not. */
gboolean clv_check (cl_int status, const char *call, GError **error);
/* The same for a call that builds a kernel or launches it for the first time,
 * where a want of resources is CLV_ERROR_UNFIT. */
gboolean clv_check_resources (cl_int status, const char *call, GError **error);
