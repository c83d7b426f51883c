/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/gst.h>
#include <gst/video/video.h>

#define GST_CLV_API extern __attribute__ ((visibility ("default")))

/* What cl_context, cl_mem and the others point to. Naming them here spares
 * applications that run no kernels of their own the OpenCL headers. */
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_mem;
