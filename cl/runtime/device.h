/* SPDX-License-Identifier: MIT */
#pragma once

#include "error.h"

/* The shape of the kernels. Every variant gives right results on every device
 * that is large enough for it; they differ in speed. */
typedef enum
{
  /* One work-item per row, band or point, with explicit wide vectors. */
  CLV_VARIANT_CPU,
  /* Many small work-items. May rely on work-groups of CLV_GPU_GROUP_SIZE and
   * on CLV_GPU_LOCAL_MEMORY bytes of fast local memory. */
  CLV_VARIANT_GPU,
  /* Many small work-items, few launches and few bytes moved. Runs in
   * work-groups of any power of two from 16 up, and stages no tiles. */
  CLV_VARIANT_MALI,
} ClvVariant;

#define CLV_N_VARIANTS 3
#define CLV_MIN_GROUP_SIZE 16
#define CLV_GPU_GROUP_SIZE 256
#define CLV_GPU_LOCAL_MEMORY 32768

/* One OpenCL device with its context. Reference counted and thread safe; the
 * public fields never change. */
typedef struct
{
  cl_platform_id platform;
  cl_device_id id;
  cl_context context;
  char *name;
  char *extensions;
  /* Device, driver and platform versions: what a compiled program depends on */
  char *identity;
  gboolean is_cpu;
  /* AMD's, Intel's or NVIDIA's, whichever driver runs it. */
  gboolean is_desktop_gpu;
  /* PoCL's major version, or 0 for any other driver. */
  guint pocl_version;
  /* Whether the device works in the host's memory, and has none of its own. */
  gboolean unified_memory;
  /* Whether the driver maps a copy of a buffer, and never the buffer. */
  gboolean maps_copy;
  /* Whether the compiler crashes if two threads use it at once. */
  gboolean serial_compiler;
  gboolean has_int64;
  ClvVariant variant;
  cl_uint compute_units;
  cl_ulong memory_size;
  cl_ulong max_allocation;
  cl_ulong local_memory_size;
  size_t max_group_size;
  /* In rough arithmetic operations: the most that one launch may take, and how
   * much a queue enqueues at a time (see clv_queue_pace). */
  double launch_budget;
  double piece_budget;

  /*< private >*/
  GMutex programs_lock;
  /* A build has ended, or a queue that may wait for one was interrupted. */
  GCond programs_changed;
  GHashTable *programs;
} ClvDevice;

/* The device memory that a job needs, in bytes. */
typedef struct
{
  guint64 total;
  guint64 largest;
} ClvFootprint;

/* Finds the device that @selector names: "gpu", "cpu", an index or part of a
 * name. NULL or "" means GST_CLV_DEVICE, else the first GPU, else any. Devices
 * that are not usable are passed over, but count for the index. */
cl_device_id clv_discover (const char *selector, GError **error);

/* Whether @selector, which is not empty, describes @device. */
gboolean clv_device_matches (const ClvDevice *device, const char *selector);

/* Fails, saying why, if @id is older than OpenCL 1.2, is not available or has
 * no compiler. */
gboolean clv_device_check_usable (cl_device_id id, GError **error);

/* Retains @context, or creates one if it is NULL. */
ClvDevice *clv_device_new (cl_device_id id, cl_context context, GError **error);
ClvDevice *clv_device_ref (ClvDevice *device);
void clv_device_unref (ClvDevice *device);

/* A string property of @id, to be freed. */
char *clv_device_query_string (
    cl_device_id id, cl_device_info name, GError **error);

gboolean clv_device_has_extension (const ClvDevice *device, const char *name);

/* Fails, with the size needed and the size there is, if a job cannot fit. */
gboolean clv_device_check_fit (
    const ClvDevice *device, ClvFootprint footprint, GError **error);

/* Whether the device has the work-groups and local memory for @variant. */
gboolean clv_device_fits_variant (const ClvDevice *device, ClvVariant variant);

const char *clv_variant_name (ClvVariant variant);

/* Adds @count allocations of @size bytes each. */
static inline void
clv_footprint_add (ClvFootprint *footprint, guint count, guint64 size)
{
  footprint->total += count * size;
  footprint->largest = MAX (footprint->largest, size);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvDevice, clv_device_unref)
