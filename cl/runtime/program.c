/* SPDX-License-Identifier: MIT */
/* Gets a program from memory, from disk or from the compiler, in that order.
 * OpenCL cannot cancel a compile, so each has a thread of its own, which those
 * who wait for it may abandon. */
#include "program.h"

#include "diskcache.h"
#include "exit.h"
#include "pocl.h"

#include "prelude.cl.h"

/* Reference counted: the device's table holds it unless it has failed. */
struct _ClvBuild
{
  ClvDevice *device;
  char *key, *source, *options;
  /* The thread that asked for it first. Only compared. */
  GThread *requester;

  /* Under the device's lock. */
  GThread *thread;
  guint n_waiting;
  gboolean done;
  /* Once it is done, one of these is set. */
  cl_program program;
  GError *error;
};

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
      "A kernel failed to build for %s%s. Build log:\n%s", device->identity,
      device->has_int64 ? "" : ", which lacks 64-bit integers", text);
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
  else if (clv_check_resources (status, "clBuildProgram", error))
    return program;

  clReleaseProgram (program);
  return NULL;
}

/* Not if nobody wants the program any more, as exit() would have to wait.
 *
 * Asked for a binary, PoCL generates code for every kernel that no launch will
 * use. That doubles a cold start and holds up all launches, to save a few
 * hundredths of a second over PoCL's own cache later. So there it is done only
 * for a folder that was named, and not while another stream is running. */
static gboolean
is_worth_saving (const ClvBuild *build)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&build->device->programs_lock);

  return build->n_waiting > 0 && !clv_exit_has_begun () &&
      (!build->device->pocl_version ||
          (clv_disk_cache_is_named () &&
              !clv_pocl_is_used_beside (build->requester)));
}

static void
build_clear (gpointer data)
{
  ClvBuild *build = data;

  g_clear_pointer (&build->thread, g_thread_unref);
  g_clear_pointer (&build->program, clReleaseProgram);
  g_clear_error (&build->error);
  g_free (build->key);
  g_free (build->source);
  g_free (build->options);
}

static void
build_unref (gpointer build)
{
  g_atomic_rc_box_release_full (build, build_clear);
}

/* Owns a reference to the build, one to the device and a hold on exit(). */
static gpointer
run_build (gpointer data)
{
  ClvBuild *build = data;
  ClvDevice *device = build->device;

  build->program = load_binary (device, build->key, build->options);
  if (!build->program) {
    build->program =
        compile (device, build->source, build->options, &build->error);
    if (build->program && is_worth_saving (build))
      save_binary (build->program, build->key);
  }
  g_clear_pointer (&build->source, g_free);

  g_mutex_lock (&device->programs_lock);
  build->done = TRUE;
  if (!build->program)
    g_hash_table_remove (device->programs, build->key);
  g_cond_broadcast (&device->programs_changed);
  g_mutex_unlock (&device->programs_lock);

  build_unref (build);
  clv_device_unref (device);
  clv_exit_release ();
  return NULL;
}

static ClvBuild *
start_build_unlocked (ClvDevice *device, const char *key, const char *source,
    const char *options, GError **error)
{
  if ((device->pocl_version && !clv_pocl_check_headroom (error)) ||
      !clv_exit_hold (error))
    return NULL;

  ClvBuild *build = g_atomic_rc_box_new0 (ClvBuild);
  build->device = clv_device_ref (device);
  build->key = g_strdup (key);
  build->source = g_strdup (source);
  build->options = g_strdup (options);
  build->requester = g_thread_self ();
  build->thread = g_thread_try_new ("clv-compile", run_build, build, NULL);
  if (!build->thread) {
    build_unref (build);
    clv_device_unref (device);
    clv_exit_release ();
    clv_check (CL_OUT_OF_HOST_MEMORY, "Starting a thread", error);
    return NULL;
  }
  g_hash_table_insert (
      device->programs, build->key, g_atomic_rc_box_acquire (build));
  return build;
}

ClvBuild *
clv_build_start (
    ClvQueue *queue, const char *const *sources, const char *options)
{
  ClvDevice *device = queue->device;
  g_autofree char *body = g_strjoinv ("", (char **) sources);
  g_autofree char *source = g_strconcat (prelude_cl, body, NULL);
  g_autofree char *inputs =
      g_strjoin ("\n", device->identity, options, source, NULL);
  g_autofree char *key =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, inputs, -1);

  if (!clv_queue_may_continue (queue))
    return NULL;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&device->programs_lock);

  if (!device->programs)
    device->programs =
        g_hash_table_new_full (g_str_hash, g_str_equal, NULL, build_unref);

  ClvBuild *build = g_hash_table_lookup (device->programs, key);
  if (!build)
    build = start_build_unlocked (device, key, source, options, &queue->error);
  if (!build)
    return NULL;

  build->n_waiting++;
  return g_atomic_rc_box_acquire (build);
}

cl_program
clv_build_finish (ClvQueue *queue, ClvBuild *build)
{
  ClvDevice *device = queue->device;
  GThread *thread = NULL;

  g_mutex_lock (&device->programs_lock);
  while (!build->done && !g_atomic_int_get (&queue->interrupted))
    g_cond_wait (&device->programs_changed, &device->programs_lock);
  build->n_waiting--;
  if (build->done)
    thread = g_steal_pointer (&build->thread);
  g_mutex_unlock (&device->programs_lock);

  /* The device then goes with its last user, and not some time later. */
  if (thread)
    g_thread_join (thread);
  if (clv_queue_may_continue (queue) && build->error)
    clv_queue_fail (queue, g_error_copy (build->error));

  cl_program program = clv_queue_failed (queue) ? NULL : build->program;

  build_unref (build);
  return program;
}
