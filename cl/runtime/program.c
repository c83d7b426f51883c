/* SPDX-License-Identifier: MIT */
/* Gets a program from memory, from disk or from the compiler, in that order. */
#include "program.h"

#include "diskcache.h"

#include "prelude.cl.h"

static cl_program
load_binary (ClvDevice *device, const char *key, const char *options)
{
  g_autoptr (GBytes) binary = clv_disk_cache_load (key);

  if (!binary)
    return NULL;

  size_t size;
  const unsigned char *data = g_bytes_get_data (binary, &size);
  cl_program program = clCreateProgramWithBinary (
      device->context, 1, &device->id, &size, &data, NULL, NULL);

  if (program &&
      clBuildProgram (program, 1, &device->id, options, NULL, NULL) !=
          CL_SUCCESS)
    g_clear_pointer (&program, clReleaseProgram);
  return program;
}

/* Mali drivers compile a kernel when it is first created, so a binary taken
 * before that would save nothing. */
static gboolean
create_all_kernels (cl_program program)
{
  cl_uint count = 0;

  if (clCreateKernelsInProgram (program, 0, NULL, &count) != CL_SUCCESS)
    return FALSE;

  g_autofree cl_kernel *kernels = g_new0 (cl_kernel, count);
  if (clCreateKernelsInProgram (program, count, kernels, NULL) != CL_SUCCESS)
    return FALSE;
  for (guint i = 0; i < count; i++)
    clReleaseKernel (kernels[i]);
  return TRUE;
}

/* A program has a slot for each device of its context, which in an
 * application's context may be several. Only ours was built. */
static void
save_binary (cl_program program, const char *key)
{
  size_t sizes[64] = { 0 };
  unsigned char *binaries[G_N_ELEMENTS (sizes)] = { NULL };
  size_t filled = 0;
  guint slot = 0;

  if (!clv_disk_cache_enabled () || !create_all_kernels (program) ||
      clGetProgramInfo (program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes,
          &filled) != CL_SUCCESS)
    return;

  guint n_slots = filled / sizeof sizes[0];
  while (slot < n_slots && sizes[slot] == 0)
    slot++;
  if (slot == n_slots)
    return;

  g_autofree unsigned char *binary = g_malloc0 (sizes[slot]);
  binaries[slot] = binary;
  if (clGetProgramInfo (program, CL_PROGRAM_BINARIES,
          n_slots * sizeof binaries[0], binaries, NULL) == CL_SUCCESS)
    clv_disk_cache_store (key, binary, sizes[slot]);
}

static void
set_build_error (ClvDevice *device, cl_program program, GError **error)
{
  size_t size = 0;

  clGetProgramBuildInfo (
      program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  g_autofree char *log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (
      program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  g_autofree char *text = g_utf8_make_valid (log, -1);

  g_set_error (error, CLV_ERROR, CLV_ERROR_BUILD,
      "A kernel failed to build for %s. Update the OpenCL driver, or try "
      "another GST_CLV_VARIANT (cpu, gpu or mali). Build log:\n%s",
      device->identity, text);
}

static cl_program
compile (
    ClvDevice *device, const char *source, const char *options, GError **error)
{
  cl_int status;
  cl_program program =
      clCreateProgramWithSource (device->context, 1, &source, NULL, &status);

  if (!clv_check (status, "clCreateProgramWithSource", error))
    return NULL;

  status = clBuildProgram (program, 1, &device->id, options, NULL, NULL);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    set_build_error (device, program, error);
  else if (clv_check (status, "clBuildProgram", error))
    return program;

  clReleaseProgram (program);
  return NULL;
}

cl_program
clv_device_get_program (ClvDevice *device, const char *const *sources,
    const char *options, GError **error)
{
  g_autofree char *body = g_strjoinv ("", (char **) sources);
  g_autofree char *source = g_strconcat (prelude_cl, body, NULL);
  g_autofree char *inputs =
      g_strjoin ("\n", device->identity, options, source, NULL);
  g_autofree char *key =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, inputs, -1);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&device->programs_lock);
  cl_program program = g_hash_table_lookup (device->programs, key);

  if (program)
    return program;

  program = load_binary (device, key, options);
  if (!program) {
    program = compile (device, source, options, error);
    if (!program)
      return NULL;
    save_binary (program, key);
  }
  g_hash_table_insert (device->programs, g_steal_pointer (&key), program);
  return program;
}
