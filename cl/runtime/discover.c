/* SPDX-License-Identifier: MIT */
/* Lists the devices of all platforms and chooses one. */
#include "device.h"

#include <CL/cl_ext.h>
#include <string.h>

#define MAX_PLATFORMS 16
#define MAX_DEVICES 64

typedef struct
{
  cl_device_id id;
  cl_device_type type;
  char *name;
} Candidate;

static void
candidate_clear (gpointer candidate)
{
  g_free (((Candidate *) candidate)->name);
}

static GArray *
candidates_new (void)
{
  GArray *candidates = g_array_new (FALSE, TRUE, sizeof (Candidate));

  g_array_set_clear_func (candidates, candidate_clear);
  return candidates;
}

static gboolean
list_platform (cl_platform_id platform, GArray *candidates, GError **error)
{
  cl_device_id ids[MAX_DEVICES];
  cl_uint count = 0;
  cl_int status =
      clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);

  if (status == CL_DEVICE_NOT_FOUND)
    return TRUE;
  if (!clv_check (status, "clGetDeviceIDs", error))
    return FALSE;

  for (guint i = 0; i < MIN (count, MAX_DEVICES); i++) {
    Candidate candidate = { .id = ids[i] };

    status = clGetDeviceInfo (
        ids[i], CL_DEVICE_TYPE, sizeof candidate.type, &candidate.type, NULL);
    if (!clv_check (status, "clGetDeviceInfo", error))
      return FALSE;
    candidate.name = clv_device_query_string (ids[i], CL_DEVICE_NAME, error);
    if (!candidate.name)
      return FALSE;
    g_array_append_val (candidates, candidate);
  }
  return TRUE;
}

/* A broken platform matters only if no other has a device. */
static gboolean
list_devices (GArray *candidates, GError **error)
{
  /* Drivers initialise on first use, some of them without a lock. */
  static GMutex lock;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autoptr (GError) broken = NULL;
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  cl_int status = clGetPlatformIDs (MAX_PLATFORMS, platforms, &count);

  if (status == CL_PLATFORM_NOT_FOUND_KHR)
    count = 0;
  else if (!clv_check (status, "clGetPlatformIDs", error))
    return FALSE;

  for (guint i = 0; i < MIN (count, MAX_PLATFORMS); i++)
    list_platform (platforms[i], candidates, broken ? NULL : &broken);
  if (candidates->len > 0)
    return TRUE;

  if (broken)
    g_propagate_error (error, g_steal_pointer (&broken));
  else
    g_set_error_literal (error, CLV_ERROR, CLV_ERROR_NO_DEVICE,
        "No OpenCL device found. Install your GPU's OpenCL driver (on a Mali: "
        "libmali, or mesa-opencl-icd with RUSTICL_ENABLE=panfrost set), or "
        "pocl-opencl-icd to run on the CPU.");
  return FALSE;
}

static gboolean
matches (const Candidate *candidate, guint index, const char *selector)
{
  guint64 wanted;

  if (g_ascii_strcasecmp (selector, "gpu") == 0)
    return (candidate->type & CL_DEVICE_TYPE_GPU) != 0;
  if (g_ascii_strcasecmp (selector, "cpu") == 0)
    return (candidate->type & CL_DEVICE_TYPE_CPU) != 0;
  /* A larger number is a model, as in "4090". */
  if (g_ascii_string_to_unsigned (
          selector, 10, 0, MAX_DEVICES - 1, &wanted, NULL))
    return wanted == index;

  g_autofree char *name = g_ascii_strdown (candidate->name, -1);
  g_autofree char *part = g_ascii_strdown (selector, -1);
  return strstr (name, part) != NULL;
}

static void
set_no_match_error (GArray *candidates, const char *selector, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < candidates->len; i++) {
    const Candidate *candidate = &g_array_index (candidates, Candidate, i);
    const char *type = "other";

    if (candidate->type & CL_DEVICE_TYPE_GPU)
      type = "gpu";
    else if (candidate->type & CL_DEVICE_TYPE_CPU)
      type = "cpu";
    g_string_append_printf (list, "\n  %u: %s (%s)", i, candidate->name, type);
  }
  g_set_error (error, CLV_ERROR, CLV_ERROR_NO_DEVICE,
      "No OpenCL device matches \"%s\". Set the device property or "
      "GST_CLV_DEVICE to the index, the type or part of the name of one of "
      "these:%s",
      selector, list->str);
}

/* Sets @flaw, unless it is set, to why a device that matches is not usable. */
static cl_device_id
find_usable (GArray *candidates, const char *selector, GError **flaw)
{
  for (guint i = 0; i < candidates->len; i++) {
    const Candidate *candidate = &g_array_index (candidates, Candidate, i);

    if (matches (candidate, i, selector) &&
        clv_device_check_usable (candidate->id, *flaw ? NULL : flaw))
      return candidate->id;
  }
  return NULL;
}

cl_device_id
clv_discover (const char *selector, GError **error)
{
  g_autoptr (GArray) candidates = candidates_new ();

  if (!list_devices (candidates, error))
    return NULL;

  if (!selector || !*selector)
    selector = g_getenv ("GST_CLV_DEVICE");

  gboolean automatic = !selector || !*selector;
  g_autoptr (GError) flaw = NULL;
  cl_device_id id =
      find_usable (candidates, automatic ? "gpu" : selector, &flaw);

  if (!id && automatic)
    id = find_usable (candidates, "", &flaw);
  if (!id && flaw)
    g_propagate_error (error, g_steal_pointer (&flaw));
  else if (!id)
    set_no_match_error (candidates, selector, error);
  return id;
}

gboolean
clv_device_matches (const ClvDevice *device, const char *selector)
{
  g_autoptr (GArray) candidates = candidates_new ();

  list_devices (candidates, NULL);
  for (guint i = 0; i < candidates->len; i++) {
    const Candidate *candidate = &g_array_index (candidates, Candidate, i);

    if (candidate->id == device->id)
      return matches (candidate, i, selector);
  }
  return FALSE;
}
