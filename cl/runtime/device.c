/* SPDX-License-Identifier: MIT */
#include "device.h"

#include <string.h>

#define VENDOR_AMD 0x1002
#define VENDOR_INTEL 0x8086
#define VENDOR_NVIDIA 0x10DE

/* Operations for each compute unit. Panfrost kills a launch after 500 ms, and
 * rusticl does not report it. A core of the slowest Mali, the G31, gets through
 * a launch's budget in about a tenth of that, which leaves room for error. */
#define GPU_LAUNCH_BUDGET 1e8
/* A piece takes a desktop CPU about a tenth of a second. */
#define PIECE_BUDGET 2e9
/* Nothing kills a CPU's launch, and PoCL compiles again for a split one. */
#define CPU_LAUNCH_BUDGET (4 * PIECE_BUDGET)
/* How much more a compute unit of a graphics card is given. */
#define DISCRETE_FACTOR 16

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

gboolean
clv_device_check_usable (cl_device_id id, GError **error)
{
  g_autofree char *name = clv_device_query_string (id, CL_DEVICE_NAME, error);
  g_autofree char *version =
      name ? clv_device_query_string (id, CL_DEVICE_VERSION, error) : NULL;
  cl_bool available, has_compiler;
  const char *flaw = NULL;

  if (!version || !QUERY (id, CL_DEVICE_AVAILABLE, available, error) ||
      !QUERY (id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler, error))
    return FALSE;

  if (g_str_has_prefix (version, "OpenCL 1.0") ||
      g_str_has_prefix (version, "OpenCL 1.1"))
    flaw = "its driver is older than OpenCL 1.2";
  else if (!available)
    flaw = "its driver says that it is not available";
  else if (!has_compiler)
    flaw = "its driver has no compiler";

  if (flaw)
    g_set_error (error, CLV_ERROR, CLV_ERROR_NO_DEVICE,
        "%s cannot be used: %s. Install another OpenCL driver for it, or "
        "choose another device.",
        name, flaw);
  return !flaw;
}

static gboolean
query_names (ClvDevice *device, GError **error)
{
  static const cl_device_info names[] = { CL_DEVICE_NAME, CL_DEVICE_EXTENSIONS,
    CL_DEVICE_VERSION, CL_DRIVER_VERSION, CL_DEVICE_PROFILE };
  g_auto (GStrv) values = g_new0 (char *, G_N_ELEMENTS (names) + 1);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    values[i] = clv_device_query_string (device->id, names[i], error);
    if (!values[i])
      return FALSE;
  }
  device->name = g_strdup (values[0]);
  device->extensions = g_strdup_printf (" %s ", values[1]);
  device->identity = g_strjoin (", ", values[0], values[2], values[3], NULL);
  device->has_int64 = g_str_equal (values[4], "FULL_PROFILE") ||
      clv_device_has_extension (device, "cles_khr_int64");
  if (strcasestr (values[2], "PoCL"))
    device->pocl_version = MAX (g_ascii_strtoull (values[3], NULL, 10), 1);
  return TRUE;
}

gboolean
clv_device_fits_variant (const ClvDevice *device, ClvVariant variant)
{
  return variant != CLV_VARIANT_GPU ||
      (device->local_memory_size >= CLV_GPU_LOCAL_MEMORY &&
          device->max_group_size >= CLV_GPU_GROUP_SIZE);
}

static gboolean
choose_variant (ClvDevice *device, GError **error)
{
  const char *forced = g_getenv ("GST_CLV_VARIANT");
  cl_device_local_mem_type local_type;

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

  if (!QUERY (device->id, CL_DEVICE_LOCAL_MEM_TYPE, local_type, error))
    return FALSE;

  /* rusticl calls the local memory of every GPU CL_GLOBAL. */
  gboolean fast_local_memory = device->is_desktop_gpu ||
      (local_type == CL_LOCAL && !strstr (device->name, "Mali"));

  if (device->is_cpu)
    device->variant = CLV_VARIANT_CPU;
  else if (fast_local_memory &&
      clv_device_fits_variant (device, CLV_VARIANT_GPU))
    device->variant = CLV_VARIANT_GPU;
  else
    device->variant = CLV_VARIANT_MALI;
  return TRUE;
}

static gboolean
query_kind (ClvDevice *device, GError **error)
{
  cl_device_id id = device->id;
  char platform_name[256] = "";
  cl_device_type type;
  cl_uint vendor;
  cl_bool unified;

  if (!QUERY (id, CL_DEVICE_PLATFORM, device->platform, error) ||
      !QUERY (id, CL_DEVICE_TYPE, type, error) ||
      !QUERY (id, CL_DEVICE_VENDOR_ID, vendor, error) ||
      !QUERY (id, CL_DEVICE_HOST_UNIFIED_MEMORY, unified, error))
    return FALSE;

  /* A name that does not fit is neither of these. */
  clGetPlatformInfo (device->platform, CL_PLATFORM_NAME,
      sizeof platform_name - 1, platform_name, NULL);
  device->maps_copy = g_str_equal (platform_name, "rusticl");
  device->serial_compiler = g_str_equal (platform_name, "Oclgrind");
  device->is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  device->is_desktop_gpu = !device->is_cpu &&
      (vendor == VENDOR_AMD || vendor == VENDOR_INTEL ||
          vendor == VENDOR_NVIDIA);
  device->unified_memory = unified || device->is_cpu;
  return TRUE;
}

static gboolean
query_limits (ClvDevice *device, GError **error)
{
  cl_device_id id = device->id;

  if (!QUERY (id, CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units, error) ||
      !QUERY (id, CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_size, error) ||
      !QUERY (id, CL_DEVICE_LOCAL_MEM_SIZE, device->local_memory_size, error) ||
      !QUERY (
          id, CL_DEVICE_MAX_WORK_GROUP_SIZE, device->max_group_size, error) ||
      !QUERY (id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_allocation, error))
    return FALSE;

  /* Kernels address memory with 32-bit signed offsets. */
  device->max_allocation = MIN (device->max_allocation, G_MAXINT32);

  double units = MAX (device->compute_units, 1);
  if (device->is_desktop_gpu && !device->unified_memory)
    units *= DISCRETE_FACTOR;
  device->launch_budget =
      units * (device->is_cpu ? CPU_LAUNCH_BUDGET : GPU_LAUNCH_BUDGET);
  device->piece_budget = units * PIECE_BUDGET;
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

ClvDevice *
clv_device_new (cl_device_id id, cl_context context, GError **error)
{
  g_autoptr (ClvDevice) device = g_atomic_rc_box_new0 (ClvDevice);

  device->id = id;
  g_mutex_init (&device->programs_lock);
  g_cond_init (&device->programs_changed);

  if (!clv_device_check_usable (id, error) || !query_names (device, error) ||
      !query_kind (device, error) || !query_limits (device, error) ||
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

  g_clear_pointer (&device->programs, g_hash_table_unref);
  g_clear_pointer (&device->context, clReleaseContext);
  g_mutex_clear (&device->programs_lock);
  g_cond_clear (&device->programs_changed);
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
