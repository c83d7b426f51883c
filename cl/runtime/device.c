/* SPDX-License-Identifier: MIT */
#include "device.h"

#include <string.h>

#define QUERY(id, name, field, error) \
  clv_check (clGetDeviceInfo (id, name, sizeof (field), &(field), NULL), \
      "clGetDeviceInfo", error)

const char *
clv_variant_name (ClvVariant variant)
{
  static const char *const names[CLV_N_VARIANTS] = { "cpu", "gpu", "mali" };

  return names[variant];
}

char *
clv_device_query_string (cl_device_id id, cl_device_info name, GError **error)
{
  size_t size = 0;

  if (!clv_check (
          clGetDeviceInfo (id, name, 0, NULL, &size), "clGetDeviceInfo", error))
    return NULL;

  g_autofree char *value = g_malloc0 (size + 1);
  if (!clv_check (clGetDeviceInfo (id, name, size, value, NULL),
          "clGetDeviceInfo", error))
    return NULL;
  return g_utf8_make_valid (g_strstrip (value), -1);
}

static gboolean
query_names (ClvDevice *device, GError **error)
{
  static const cl_device_info names[] = { CL_DEVICE_NAME, CL_DEVICE_EXTENSIONS,
    CL_DEVICE_VERSION, CL_DRIVER_VERSION };
  g_auto (GStrv) values = g_new0 (char *, G_N_ELEMENTS (names) + 1);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    values[i] = clv_device_query_string (device->id, names[i], error);
    if (!values[i])
      return FALSE;
  }
  device->name = g_strdup (values[0]);
  device->extensions = g_strdup_printf (" %s ", values[1]);
  device->identity = g_strjoin (", ", values[0], values[2], values[3], NULL);
  return TRUE;
}

static gboolean
choose_variant (ClvDevice *device, GError **error)
{
  const char *forced = g_getenv ("GST_CLV_VARIANT");
  cl_device_local_mem_type local_type;
  cl_ulong local_size;
  size_t group_size;

  if (forced && *forced) {
    for (device->variant = 0; device->variant < CLV_N_VARIANTS;
         device->variant++) {
      if (g_str_equal (forced, clv_variant_name (device->variant)))
        return TRUE;
    }
    g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
        "GST_CLV_VARIANT is \"%s\". Set it to cpu, gpu or mali, or unset it.",
        forced);
    return FALSE;
  }

  if (!QUERY (device->id, CL_DEVICE_LOCAL_MEM_TYPE, local_type, error) ||
      !QUERY (device->id, CL_DEVICE_LOCAL_MEM_SIZE, local_size, error) ||
      !QUERY (device->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size, error))
    return FALSE;

  if (device->is_cpu)
    device->variant = CLV_VARIANT_CPU;
  else if (local_type == CL_LOCAL && local_size >= CLV_GPU_LOCAL_MEMORY &&
      group_size >= CLV_GPU_GROUP_SIZE && !strstr (device->name, "Mali"))
    device->variant = CLV_VARIANT_GPU;
  else
    device->variant = CLV_VARIANT_MALI;
  return TRUE;
}

static gboolean
query_limits (ClvDevice *device, GError **error)
{
  cl_device_id id = device->id;
  cl_device_type type;

  if (!QUERY (id, CL_DEVICE_PLATFORM, device->platform, error) ||
      !QUERY (id, CL_DEVICE_TYPE, type, error) ||
      !QUERY (id, CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units, error) ||
      !QUERY (id, CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_size, error) ||
      !QUERY (id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_allocation, error))
    return FALSE;

  device->is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  /* Kernels address memory with 32-bit signed offsets. */
  device->max_allocation = MIN (device->max_allocation, G_MAXINT32);
  return TRUE;
}

static gboolean
open_context (ClvDevice *device, cl_context context, GError **error)
{
  const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
    (cl_context_properties) device->platform, 0 };
  cl_int status;

  if (!context)
    device->context =
        clCreateContext (properties, 1, &device->id, NULL, NULL, &status);
  else if ((status = clRetainContext (context)) == CL_SUCCESS)
    device->context = context;
  return clv_check (
      status, context ? "clRetainContext" : "clCreateContext", error);
}

static void
release_program (gpointer program)
{
  clReleaseProgram (program);
}

ClvDevice *
clv_device_new (cl_device_id id, cl_context context, GError **error)
{
  g_autoptr (ClvDevice) device = g_atomic_rc_box_new0 (ClvDevice);

  device->id = id;
  g_mutex_init (&device->programs_lock);
  device->programs =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, release_program);

  if (!query_names (device, error) || !query_limits (device, error) ||
      !choose_variant (device, error) || !open_context (device, context, error))
    return NULL;
  return g_steal_pointer (&device);
}

ClvDevice *
clv_device_ref (ClvDevice *device)
{
  return g_atomic_rc_box_acquire (device);
}

static void
device_clear (gpointer data)
{
  ClvDevice *device = data;

  g_hash_table_unref (device->programs);
  g_clear_pointer (&device->context, clReleaseContext);
  g_mutex_clear (&device->programs_lock);
  g_free (device->name);
  g_free (device->extensions);
  g_free (device->identity);
}

void
clv_device_unref (ClvDevice *device)
{
  g_atomic_rc_box_release_full (device, device_clear);
}

gboolean
clv_device_has_extension (const ClvDevice *device, const char *name)
{
  g_autofree char *word = g_strdup_printf (" %s ", name);

  return strstr (device->extensions, word) != NULL;
}

gboolean
clv_device_check_fit (
    const ClvDevice *device, ClvFootprint footprint, GError **error)
{
  gboolean piece = footprint.largest > device->max_allocation;

  if (!piece && footprint.total <= device->memory_size)
    return TRUE;

  g_autofree char *needed = g_format_size_full (
      piece ? footprint.largest : footprint.total, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *available =
      g_format_size_full (piece ? device->max_allocation : device->memory_size,
          G_FORMAT_SIZE_IEC_UNITS);

  g_set_error (error, CLV_ERROR, CLV_ERROR_NO_MEMORY,
      "The job needs %s of device memory%s, but %s has %s. Use smaller frames "
      "or a larger device.",
      needed, piece ? " in one piece" : "", device->name, available);
  return FALSE;
}
