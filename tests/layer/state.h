/* SPDX-License-Identifier: MIT */
/* What the parts of the layer share. */
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300

#include "layer.h"

#include <CL/cl_layer.h>

#define MAX_ARGS 64
#define MAX_WAITS 64

/* The layer or driver below. */
extern const cl_icd_dispatch *next;
extern LayerSettings settings;

/* What is known about a live OpenCL object. */
typedef struct
{
  guint references;
  /* Events and queues */
  gboolean failed;
  /* Kernels: each argument that is a buffer */
  cl_mem args[MAX_ARGS];
  gboolean launched;
  /* Buffers */
  guint write_maps;
  gboolean in_host_memory;
  LayerImport import;
  int fd;
  gboolean acquired;
} Object;

/* Holds the lock that guards all Objects until the end of the scope. */
#define LOCKED G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock_objects ()
GMutexLocker *lock_objects (void);
/* NULL if @handle is not alive. */
Object *find_unlocked (gconstpointer handle);

/* Starts to follow @handle, unless it is NULL, and returns it. */
gpointer track (gpointer handle);
void retain (gpointer handle);
void release (gpointer handle);

/* Counts a call, and returns the status that it is to fail with, or 0. */
cl_int count_call (const char *name);
guint count_unlocked (const char *name);

/* Ends the process: the code under test has broken a rule of OpenCL's. */
#define VIOLATION(...) g_error ("test layer: " __VA_ARGS__)

/* For functions that return a status, and for those that return an object. */
#define ENTER(name) \
  G_STMT_START \
  { \
    cl_int injected = count_call (name); \
    if (injected) \
      return injected; \
  } \
  G_STMT_END
#define ENTER_CREATE(name, status) \
  G_STMT_START \
  { \
    cl_int injected = count_call (name); \
    if (injected) \
      return refuse (injected, status); \
  } \
  G_STMT_END

static inline gpointer
refuse (cl_int code, cl_int *status)
{
  if (status)
    *status = code;
  return NULL;
}

/* The real device behind one that may be the twin. */
cl_device_id real_device (cl_device_id device);
/* Aborts if a launch takes more than the device claims to have. Returns whether
 * it escapes the watchdog. */
gboolean check_limits (cl_kernel kernel, cl_uint dimensions, const size_t *size,
    const size_t *group);
/* The function of an import extension, if it is switched on. */
gpointer find_import_function (const char *name);
/* Aborts if a kernel may not use @mem now. */
void check_kernel_access_unlocked (cl_mem mem);

/* A command's wait list, with what the layer adds to it. */
typedef struct
{
  cl_uint count;
  cl_event events[MAX_WAITS];
  cl_event gate;
} Waits;

/* Bracket the enqueuing of a command; the second returns @status. */
Waits begin_command (cl_command_queue queue, cl_uint count,
    const cl_event *events, gboolean is_kernel);
cl_int end_command (
    cl_command_queue queue, Waits *waits, cl_int status, cl_event *event);
#define WAIT_LIST(waits) (waits).count, (waits).count ? (waits).events : NULL

void install_calls (cl_icd_dispatch *table);
void install_device (cl_icd_dispatch *table);
void install_memory (cl_icd_dispatch *table);
void install_queue (cl_icd_dispatch *table);
