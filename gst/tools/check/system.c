/* SPDX-License-Identifier: MIT */
#include "system.h"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <glob.h>
#include <grp.h>
#include <gst/gst.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MAX_PLATFORMS 16
#define MAX_DEVICES 64

#define VENDORS_FOLDER "/etc/OpenCL/vendors"
#define GPU_NODES "/dev/{mali[0-9]*,dri/renderD*,kfd,nvidia[0-9]*}"

typedef struct
{
  /* The device that the elements take, or NULL. */
  cl_device_id chosen;
  guint n_devices, n_gpus;
  /* Markdown, with an item for each thing that is wrong. */
  GString *advice;
} Survey;

G_GNUC_PRINTF (2, 3)
static void
advise (Survey *survey, const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  g_string_append (survey->advice, "- ");
  g_string_append_vprintf (survey->advice, format, args);
  g_string_append_c (survey->advice, '\n');
  va_end (args);
}

static void
inspect_mesa (Survey *survey, const gchar *device, const gchar *version)
{
  if (strverscmp (version, "23") < 0)
    advise (survey,
        "Mesa %s is known to be bad: its rusticl gets long loops wrong and "
        "reports nothing. Install Mesa 25.1.2 or newer.",
        version);
  else if (strstr (device, "Mali") && strverscmp (version, "25.1.2") < 0)
    advise (survey,
        "Mesa %s is known to be bad on a Mali: it reserves hundreds of "
        "megabytes for a kernel that uses local memory, as the `gpu` variant "
        "does. Install Mesa 25.1.2 or newer.",
        version);
}

static void
list_device (Survey *survey, const gchar *platform, cl_device_id id)
{
  g_autofree gchar *name = clv_device_query_string (id, CL_DEVICE_NAME, NULL);
  g_autofree gchar *version =
      clv_device_query_string (id, CL_DRIVER_VERSION, NULL);
  g_autoptr (GError) flaw = NULL;
  const gchar *state = id == survey->chosen ? "in use" : "usable";
  cl_device_type type = 0;

  clGetDeviceInfo (id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  if (!clv_device_check_usable (id, &flaw))
    state = flaw->message;
  else if (type & CL_DEVICE_TYPE_GPU)
    survey->n_gpus++;

  g_print ("| %u | %s | %s | %s | %s |\n", survey->n_devices++, platform,
      name ? name : "", version ? version : "", state);
  if (name && version && g_str_equal (platform, "rusticl"))
    inspect_mesa (survey, name, version);
}

static void
list_platform (Survey *survey, cl_platform_id platform)
{
  cl_device_id ids[MAX_DEVICES];
  gchar name[256] = "";
  cl_uint count = 0;

  if (clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) !=
      CL_SUCCESS)
    count = 0;
  clGetPlatformInfo (platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);

  for (guint i = 0; i < MIN (count, MAX_DEVICES); i++)
    list_device (survey, name, ids[i]);
  if (count > 0)
    return;

  g_print ("| | %s | none | | |\n", name);
  if (g_str_equal (name, "rusticl"))
    advise (survey,
        "Mesa's rusticl shows a GPU only if `RUSTICL_ENABLE` names its driver. "
        "On a Mali, set `RUSTICL_ENABLE=panfrost`.");
}

static void
inspect_icd_file (Survey *survey, const gchar *path)
{
  g_autofree gchar *library = NULL;
  g_autoptr (GError) error = NULL;

  if (!g_file_get_contents (path, &library, NULL, &error))
    advise (survey, "%s. Make it readable.", error->message);
  else if (!*g_strstrip (library))
    advise (survey, "`%s` is empty. Write the driver's path into it.", path);
  else if (!dlopen (library, RTLD_LAZY))
    advise (survey,
        "`%s` names a driver that cannot be loaded (%s). Install it, or "
        "correct the path.",
        path, dlerror ());
}

/* The loader finds drivers through these, and passes over a bad one in silence.
 */
static void
inspect_icd_files (Survey *survey)
{
  const gchar *chosen = g_getenv ("OCL_ICD_VENDORS");
  const gchar *folder = chosen && *chosen ? chosen : VENDORS_FOLDER;
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const gchar *name;
  guint count = 0;

  /* The variable may also name one file or library. */
  if (!dir && folder == chosen) {
    if (survey->n_devices == 0)
      advise (survey, "`OCL_ICD_VENDORS` leaves only `%s`. Unset it.", chosen);
    return;
  }

  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree gchar *path = g_build_filename (folder, name, NULL);

    if (g_str_has_suffix (name, ".icd")) {
      inspect_icd_file (survey, path);
      count++;
    }
  }
  if (count == 0 && survey->n_devices == 0)
    advise (survey,
        "There is no ICD file in `%s`. A driver's package brings one. If "
        "libmali came without, write that library's path into `mali.icd` "
        "there.",
        folder);
}

static void
inspect_node (Survey *survey, const gchar *path)
{
  GStatBuf info;

  if (g_stat (path, &info) != 0)
    return;

  const struct group *group = getgrgid (info.st_gid);

  if (g_access (path, R_OK | W_OK) == 0) {
    if (survey->n_gpus == 0 && g_str_has_prefix (path, "/dev/mali"))
      advise (survey,
          "`%s` belongs to Arm's driver, but no GPU is listed. Install the "
          "libmali for this GPU, and name it in `" VENDORS_FOLDER "/mali.icd`.",
          path);
  } else if (group && info.st_gid != 0 && (info.st_mode & S_IWGRP)) {
    advise (survey,
        "You have no access to `%s`. Join the group `%s`, and log in again.",
        path, group->gr_name);
  } else {
    advise (survey,
        "You have no access to `%s`. Give it the group `video` and the mode "
        "0660 with a udev rule, and join that group.",
        path);
  }
}

static void
inspect_nodes (Survey *survey)
{
  glob_t nodes;

  if (glob (GPU_NODES, GLOB_BRACE, NULL, &nodes) != 0)
    return;
  for (gsize i = 0; i < nodes.gl_pathc; i++)
    inspect_node (survey, nodes.gl_pathv[i]);
  globfree (&nodes);
}

static void
print_versions (void)
{
  g_autofree gchar *system = g_get_os_info (G_OS_INFO_KEY_PRETTY_NAME);
  g_autofree gchar *gstreamer = gst_version_string ();
  g_autofree gchar *board = NULL;
  struct utsname kernel = { 0 };

  uname (&kernel);
  g_print ("## gst-clvision " VERSION "\n\n");
  if (g_file_get_contents ("/proc/device-tree/model", &board, NULL, NULL))
    g_print ("%s, ", board);
  g_print ("%s, Linux %s on %s, %s\n\n", system ? system : "Unknown system",
      kernel.release, kernel.machine, gstreamer);
}

gboolean
check_report_system (
    gconstpointer unused, CheckOutcome *outcome, GError **error)
{
  g_autoptr (GString) advice = g_string_new (NULL);
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;

  print_versions ();
  g_strlcpy (outcome->step, "Opening the device", sizeof outcome->step);

  Survey survey = { clv_discover (NULL, error), .advice = advice };

  if (clGetPlatformIDs (MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
    count = 0;
  if (count > 0)
    g_print ("| Index | Platform | Device | Driver | State |\n"
             "|--:|---|---|---|---|\n");
  for (guint i = 0; i < MIN (count, MAX_PLATFORMS); i++)
    list_platform (&survey, platforms[i]);
  if (count > 0)
    g_print ("\n");

  inspect_icd_files (&survey);
  inspect_nodes (&survey);
  if (advice->len > 0)
    g_print ("%s\n", advice->str);

  g_autoptr (ClvDevice) device =
      survey.chosen ? clv_device_new (survey.chosen, NULL, error) : NULL;
  if (!device)
    return FALSE;

  g_strlcpy (outcome->identity, device->identity, sizeof outcome->identity);
  outcome->default_variant = device->variant;
  return TRUE;
}
