/* SPDX-License-Identifier: MIT */
/* An OpenCL layer that sits over the real driver in tests. The loader finds it
 * through OPENCL_LAYERS; a test that links it too can steer it with these.
 *
 * CLV_LAYER gives the settings to start with, as words between commas: mali,
 * import=arm|khr, delay and dump=FOLDER. */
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
  /* Holds commands back for random short times. */
  gboolean delay;
  /* Lists a platform without devices first. */
  gboolean empty_platform;
  /* Lists the device a second time, named "Twin". */
  gboolean twin;
  gboolean fail_builds;
  gboolean refuse_imports;
  /* Gets the source and the options of every program that is compiled. */
  const char *dump;
} LayerSettings;

LAYER_API LayerSettings *layer_settings (void);

/* Counted beside the OpenCL functions, which go by their names. */
#define LAYER_ALLOCATION "allocation"
#define LAYER_IMPORT "import"
#define LAYER_UPLOAD "map for writing"
#define LAYER_DOWNLOAD "map for reading"
/* A kernel running. If it fails, the launch succeeds but does nothing, and its
 * queue's events end in error from then on, as do those that wait for them. */
#define LAYER_EXECUTION "execution"

LAYER_API guint layer_count (const char *name);
/* The names that have been counted, for g_strfreev(). */
LAYER_API char **layer_counted_names (void);
LAYER_API void layer_reset_counts (void);

/* Makes call number @nth (from 1) of @name fail with @status; NULL for none. */
LAYER_API void layer_fail (const char *name, guint nth, int status);

/* Contexts, queues, buffers, programs, kernels and events not yet released. */
LAYER_API guint layer_live_objects (void);

/* While paused, no kernel that is launched starts to run. */
LAYER_API void layer_pause (gboolean paused);
