/* SPDX-License-Identifier: MIT */
/* An OpenCL layer that sits over the real driver in tests. The loader finds it
 * through OPENCL_LAYERS; a test that links it too can steer it with these.
 *
 * CLV_LAYER gives the settings to start with, as words between commas: a pose
 * (see layer_pose), import=arm|khr, delay and dump=FOLDER. */
#pragma once

#include <glib.h>

#define LAYER_API __attribute__ ((visibility ("default")))

typedef enum
{
  LAYER_IMPORT_NONE,
  LAYER_IMPORT_ARM,
  /* Without the suffixed extension names or the consistency property. */
  LAYER_IMPORT_ARM_OLD,
  LAYER_IMPORT_KHR,
} LayerImport;

typedef enum
{
  LAYER_FLAW_NONE,
  LAYER_FLAW_OPENCL_1_1,
  LAYER_FLAW_UNAVAILABLE,
  LAYER_FLAW_NO_COMPILER,
} LayerFlaw;

/* Change them only while no element runs. */
typedef struct
{
  /* Poses as a Mali: a GPU with small limits, whose maps are never twice at the
   * same address and whose discarded contents are garbage. */
  gboolean mali;
  /* The extension that imports dma-bufs, for which memfds stand in. */
  LayerImport import;
  /* Reported and enforced, unless 0. */
  gsize group_limit;
  guint64 memory_size;
  guint64 local_memory;
  /* The limit of every kernel, where the device claims more, unless 0. */
  gsize kernel_group_limit;
  /* Reported, unless 0. A vendor makes the device a GPU. */
  guint vendor_id, compute_units;
  /* Poses as this version of PoCL, unless it is NULL. */
  const char *pocl_version;
  /* Has memory of its own, where CL_MEM_ALLOC_HOST_PTR stays on the host. */
  gboolean discrete;
  /* The platform is rusticl, which calls all local memory CL_GLOBAL. */
  gboolean rusticl;
  /* An embedded profile, whose compiler knows no 64-bit integers. */
  gboolean no_int64;
  /* A launch of more work-items does nothing and reports nothing, unless 0. */
  guint64 watchdog;
  /* Lists a GPU named "Flawed" first, with which nothing may be done. */
  LayerFlaw flaw;
  /* Holds commands back for random short times. */
  gboolean delay;
  /* Lists a platform without devices first. */
  gboolean empty_platform;
  /* Lists the device a second time, named "Twin". */
  gboolean twin;
  /* Fails the builds whose options contain this, unless it is NULL. */
  const char *fail_builds;
  gboolean refuse_imports;
  /* Gets the source and the options of every program that is compiled. */
  const char *dump;
} LayerSettings;

LAYER_API LayerSettings *layer_settings (void);

/* Changes the settings to those of a driver:
 *
 *   mali      Arm's, with four cores
 *   panfrost  rusticl on a Mali with one core, and with a watchdog
 *   clover    Mesa's OpenCL 1.1, listed before the real device
 *   radeon    rusticl on a discrete AMD card
 *   geforce   NVIDIA's, on a discrete card
 *   powervr   4 KB of local memory
 *   adreno    large work-groups, which no kernel may have
 *   v3d       no 64-bit integers */
LAYER_API void layer_pose (const char *name);

/* Counted beside the OpenCL functions, which go by their names. */
#define LAYER_ALLOCATION "allocation"
#define LAYER_IMPORT "import"
#define LAYER_UPLOAD "upload"
#define LAYER_DOWNLOAD "download"
/* A buffer that PoCL would allocate only at its first use. */
#define LAYER_LAZY_ALLOCATION "lazy allocation"
/* A kernel of a discrete card that is given a buffer in host memory. */
#define LAYER_BUS_ACCESS "access over the bus"
#define LAYER_KILLED "launch killed by the watchdog"
/* A kernel running. If it fails, the launch succeeds but does nothing, and its
 * queue's events end in error from then on, as do those that wait for them. */
#define LAYER_EXECUTION "execution"

LAYER_API guint layer_count (const char *name);
/* The names that have been counted, for g_strfreev(). */
LAYER_API char **layer_counted_names (void);
LAYER_API void layer_reset_counts (void);

/* Blocks until @name has been counted @count times. */
LAYER_API void layer_wait_for_count (const char *name, guint count);
/* The most that any launch had of local memory, in all its groups together. */
LAYER_API guint64 layer_peak_local_memory (void);

/* The next call of @name is counted and then blocks, until this is called with
 * NULL. */
LAYER_API void layer_block (const char *name);

/* Makes call number @nth (from 1) of @name fail with @status; NULL for none. */
LAYER_API void layer_fail (const char *name, guint nth, int status);

/* Makes the next launch that is a kernel's first fail for want of resources. */
LAYER_API void layer_refuse_new_kernel (void);

/* Contexts, queues, buffers, programs, kernels and events not yet released. */
LAYER_API guint layer_live_objects (void);

/* While paused, no kernel that is launched starts to run. */
LAYER_API void layer_pause (gboolean paused);
/* Lets kernels that are launched from now on run, but not those held so far. */
LAYER_API void layer_pass_new_kernels (void);
