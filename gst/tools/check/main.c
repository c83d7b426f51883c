/* SPDX-License-Identifier: MIT */
/* gst-clv-check: tests and tunes the elements on this machine's device. */
#include "cases.h"
#include "cl/runtime/diskcache.h"
#include "cl/runtime/tuning.h"
#include "report.h"
#include "system.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <stdlib.h>

#define EXIT_USAGE 2

/* The judges need a frame with some room inside its margins. */
#define MIN_SIDE 128
#define MAX_SIDE 8192
#define MAX_TIME_LIMIT 86400

static gchar *device, *camera, *cache_folder, **names;
static gint width = 1280, height = 720, time_limit = 20;
static gboolean version;

/* clang-format off */
static const GOptionEntry entries[] = {
  { "device", 'd', 0, G_OPTION_ARG_STRING, &device,
    "Check this device: gpu, cpu, an index or part of a name", "DEVICE" },
  { "camera", 'c', 0, G_OPTION_ARG_FILENAME, &camera,
    "Tell whether this camera's buffers are imported or copied", "/dev/videoN" },
  { "width", 0, 0, G_OPTION_ARG_INT, &width,
    "Time frames of this width (1280)", "PIXELS" },
  { "height", 0, 0, G_OPTION_ARG_INT, &height,
    "Time frames of this height (720)", "PIXELS" },
  { "time-limit", 't', 0, G_OPTION_ARG_INT, &time_limit,
    "Give up on a variant other than the default after this long (20)", "SECONDS" },
  { "cache-dir", 0, 0, G_OPTION_ARG_FILENAME, &cache_folder,
    "Fill this kernel cache, and let every user read it", "FOLDER" },
  { "version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version" },
  { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &names, NULL, "[ELEMENT...]" },
  { NULL },
};
/* clang-format on */

static gboolean
check_range (
    const gchar *option, gint value, gint low, gint high, GError **error)
{
  if (value >= low && value <= high)
    return TRUE;

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      "%s must be from %d to %d.", option, low, high);
  return FALSE;
}

static gboolean
use_cache_folder (GError **error)
{
  umask (022);
  g_setenv ("GST_CLV_CACHE_DIR", cache_folder, TRUE);
  if (g_mkdir_with_parents (cache_folder, 0755) != 0 ||
      !clv_disk_cache_enabled ()) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "%s cannot hold the cache. Name a folder that you own and that nobody "
        "else can write.",
        cache_folder);
    return FALSE;
  }
  if (g_chmod (cache_folder, 0755) != 0)
    g_printerr ("Other users cannot read the cache: %s\n", g_strerror (errno));
  return TRUE;
}

static gboolean
parse_options (int *argc, char ***argv, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_set_summary (context,
      "Checks the gst-clvision elements against known answers on this OpenCL\n"
      "device, chooses their fastest kernels and fills the kernel cache. The\n"
      "report is Markdown. The exit status is 1 if anything failed.");
  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_add_group (context, gst_init_get_option_group ());
  if (!g_option_context_parse (context, argc, argv, error))
    return FALSE;

  /* On PoCL the elements fill only a cache that has been named. */
  g_autofree gchar *usual = cache_folder ? NULL : clv_disk_cache_get_folder ();

  if (usual)
    g_setenv ("GST_CLV_CACHE_DIR", usual, FALSE);
  if (device)
    g_setenv ("GST_CLV_DEVICE", device, TRUE);
  return check_range ("--width", width, MIN_SIDE, MAX_SIDE, error) &&
      check_range ("--height", height, MIN_SIDE, MAX_SIDE, error) &&
      check_range ("--time-limit", time_limit, 1, MAX_TIME_LIMIT, error) &&
      (!cache_folder || use_cache_folder (error));
}

/* Leaves those that were named. If none was, all stay, unless the question is
 * about a camera. */
static gboolean
select_elements (GPtrArray *elements, GError **error)
{
  for (gchar **name = names; name && *name; name++) {
    if (!g_ptr_array_find_with_equal_func (
            elements, *name, g_str_equal, NULL)) {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
          "There is no element \"%s\". gst-inspect-1.0 clvision lists them.",
          *name);
      return FALSE;
    }
  }
  for (guint i = elements->len; i-- > 0;) {
    if (names ? !g_strv_contains ((const gchar **) names, elements->pdata[i])
              : camera != NULL)
      g_ptr_array_remove_index (elements, i);
  }
  return TRUE;
}

static void
print_storage (void)
{
  g_autofree gchar *folder = clv_disk_cache_get_folder ();
  g_autofree gchar *record = clv_tuning_get_path ();

  if (clv_disk_cache_enabled ())
    g_print ("The compiled kernels are in `%s`.\n", folder);
  else
    g_print ("Compiled kernels cannot be kept. Set `GST_CLV_CACHE_DIR` to a "
             "folder that you own and that nobody else can write.\n");
  if (record && g_file_test (record, G_FILE_TEST_EXISTS))
    g_print ("The choices that differ from the default are in `%s`.\n", record);
  g_print ("\n");
}

/* Returns the outcome of @func, or NULL if it failed. */
static CheckOutcome *
run_section (CheckReport *report, CheckFunc func, gconstpointer data)
{
  g_autofree CheckOutcome *outcome =
      check_isolate (func, data, check_get_hang_limit (report));

  if (outcome->verdict == CHECK_RIGHT)
    return g_steal_pointer (&outcome);
  check_note_failure (report, outcome);
  return NULL;
}

static gboolean
run_check (GPtrArray *elements)
{
  g_autoptr (GString) notes = g_string_new (NULL);
  CheckReport report = { .time_limit = time_limit, .notes = notes };
  g_autofree CheckOutcome *system =
      run_section (&report, check_report_system, NULL);

  report.system = system;
  if (system && camera)
    g_free (run_section (
        &report, check_report_camera, &(CheckCamera){ camera, width, height }));

  if (system && elements->len > 0) {
    g_autoptr (CheckClip) clip =
        check_clip_new (GST_VIDEO_FORMAT_NV12, width, height, FALSE);

    report.clip = clip;
    check_report_elements (&report, elements);
    check_report_jobs (&report, elements);
    print_storage ();
  }

  g_print ("%s", notes->str);
  if (report.n_failures == 0)
    g_print ("All checks passed.\n");
  else
    g_print ("Checks that failed: %u.\n", report.n_failures);
  return report.n_failures == 0;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  /* The numbers of a bug report are the same in every language. */
  setlocale (LC_ALL, "");
  setlocale (LC_NUMERIC, "C");

  if (!parse_options (&argc, &argv, &error)) {
    g_printerr ("gst-clv-check: %s\n", error->message);
    return EXIT_USAGE;
  }
  if (version) {
    g_print ("gst-clv-check " VERSION "\n");
    return EXIT_SUCCESS;
  }

  g_autoptr (GPtrArray) elements = check_list_elements ();
  if (elements->len == 0) {
    g_printerr ("gst-clv-check: GStreamer does not find the clvision plugin. "
                "Install it, or set GST_PLUGIN_PATH to its folder.\n");
    return EXIT_FAILURE;
  }
  if (!select_elements (elements, &error)) {
    g_printerr ("gst-clv-check: %s\n", error->message);
    return EXIT_USAGE;
  }
  return run_check (elements) ? EXIT_SUCCESS : EXIT_FAILURE;
}
