/* SPDX-License-Identifier: MIT */
#include "extract.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define EXIT_USAGE 2
/* Takes a terminal's cursor to the start of its line, and clears that. */
#define CLEAR_LINE "\r\033[K"

static const gchar *const format_names[] = { [EXTRACT_JPG] = "jpg",
  [EXTRACT_PNG] = "png",
  [EXTRACT_FLO] = "flo",
  [EXTRACT_TRACKS] = "tracks" };

typedef struct
{
  ExtractOptions options;
  gchar **videos;
  gchar *output, *format, *preset, *device;
  gboolean quiet;

  /* The video that is being worked on. */
  guint index;
  GstContext *context;
  /* For each name of a folder, the first video that had it. */
  GHashTable *names;
} Batch;

static volatile sig_atomic_t caught_signal;

/* A second signal ends the program at once. */
static void
catch_signal (int number)
{
  caught_signal = number;
  (void) signal (number, SIG_DFL);
}

/* A line about the current video. Its name goes out as the bytes that it came
 * in, whatever the locale. */
static void
report (const Batch *batch, const gchar *text, const gchar *end)
{
  (void) fprintf (stderr, "%s[%u/%u] %s: %s%s",
      isatty (STDERR_FILENO) ? CLEAR_LINE : "", batch->index + 1,
      g_strv_length (batch->videos), batch->videos[batch->index], text, end);
}

static gboolean
show_progress (guint frames, gdouble share, gpointer data)
{
  const Batch *batch = data;
  g_autofree gchar *text = share < 0
      ? g_strdup_printf ("%u frames", frames)
      : g_strdup_printf ("%u frames, %.0f%%", frames, 100 * share);

  if (!batch->quiet && isatty (STDERR_FILENO))
    report (batch, text, "");
  return !caught_signal;
}

/* What a rerun must have in common with the run that made a folder. The path is
 * left out, as machines may mount the videos in different places. */
static gchar *
describe_origin (const Batch *batch, const gchar *video, GError **error)
{
  const ExtractOptions *options = &batch->options;
  g_autofree gchar *name = g_path_get_basename (video);
  gchar bound[G_ASCII_DTOSTR_BUF_SIZE];
  GStatBuf status;

  if (g_stat (video, &status) != 0) {
    g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (errno), "%s.",
        g_strerror (errno));
    return NULL;
  }
  return g_strdup_printf ("%s of %" G_GINT64_FORMAT " bytes, --format=%s "
                          "--short-side=%d --step=%d --bound=%s --preset=%s",
      name, (gint64) status.st_size, format_names[options->format],
      options->short_side, options->step,
      g_ascii_dtostr (bound, sizeof bound, options->bound), options->preset);
}

/* Returns the path of the folder for @video, unless another video has it. */
static gchar *
claim_folder (Batch *batch, const gchar *video, GError **error)
{
  g_autofree gchar *name = extract_folder_name (video);
  const gchar *owner = g_hash_table_lookup (batch->names, name);

  if (owner && !g_str_equal (owner, video)) {
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
        "Its folder would be that of %s. Rename one of them, or give each an "
        "--output of its own.",
        owner);
    return NULL;
  }
  g_hash_table_insert (batch->names, g_strdup (name), (gpointer) video);
  return g_build_filename (batch->output, name, NULL);
}

/* Returns what has become of the current video, or NULL with @error set. */
static gchar *
extract (Batch *batch, GError **error)
{
  const gchar *video = batch->videos[batch->index];
  g_autofree gchar *origin = describe_origin (batch, video, error);
  g_autofree gchar *path = origin ? claim_folder (batch, video, error) : NULL;
  g_autoptr (ExtractFolder) folder =
      path ? extract_folder_begin (path, origin, error) : NULL;

  if (!folder)
    return *error ? NULL : g_strdup ("already done");

  guint frames = extract_run (&batch->options, video, folder->partial_path,
      &batch->context, show_progress, batch, error);

  if (frames == 0 || !extract_folder_finish (folder, error))
    return NULL;
  return g_strdup_printf ("%u frames", frames);
}

/* Asks the elements, so that their limits are stated only there. */
static gboolean
is_valid (const gchar *factory, const gchar *property, const gchar *text)
{
  g_autoptr (GstElement) element = gst_element_factory_make (factory, NULL);
  g_auto (GValue) value = G_VALUE_INIT;

  /* The job names an element that is missing. */
  if (!element)
    return TRUE;

  GParamSpec *spec = g_object_class_find_property (
      G_OBJECT_GET_CLASS (g_object_ref_sink (element)), property);

  return gst_value_deserialize (
             g_value_init (&value, spec->value_type), text) &&
      !g_param_value_validate (spec, &value);
}

/* Completes the options, and returns what is wrong with them, or NULL. */
static const gchar *
check_options (Batch *batch)
{
  ExtractOptions *options = &batch->options;
  g_autofree gchar *side = g_strdup_printf ("%d", options->short_side);
  gchar bound[G_ASCII_DTOSTR_BUF_SIZE];

  options->device = batch->device;
  options->preset = batch->preset ? batch->preset : "accurate";
  while (batch->format &&
      !g_str_equal (batch->format, format_names[options->format])) {
    if (++options->format == G_N_ELEMENTS (format_names))
      return "--format is one of jpg, png, flo and tracks.";
  }
  if (!batch->videos || !batch->output || !*batch->output)
    return "Name at least one video, and a folder with --output.";
  if (options->step < 1)
    return "--step is 1 or more.";
  if (!is_valid ("clresize", "width", side))
    return "--short-side is 0 to 16384.";
  if (!(options->bound > 0) ||
      !is_valid ("clflowenc", "bound",
          g_ascii_dtostr (bound, sizeof bound, options->bound)))
    return "--bound is out of the range of clflowenc's bound.";
  if (!is_valid ("cltvl1flow", "preset", options->preset))
    return "--preset is not one of cltvl1flow's presets.";
  return NULL;
}

static gboolean
parse_options (Batch *batch, char **argv)
{
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &batch->output,
        "Where the folder of each video goes", "FOLDER" },
    { "format", 'f', 0, G_OPTION_ARG_STRING, &batch->format,
        "Flow as jpg (the default) or png images, flo files, or tracks",
        "KIND" },
    { "short-side", 0, 0, G_OPTION_ARG_INT, &batch->options.short_side,
        "Resize so that the shorter side has N pixels (default: keep the size)",
        "N" },
    { "step", 's', 0, G_OPTION_ARG_INT, &batch->options.step,
        "Use every Nth frame (default: 1)", "N" },
    { "bound", 'b', 0, G_OPTION_ARG_DOUBLE, &batch->options.bound,
        "The motion that is white in an image (default: 20)", "PIXELS" },
    { "preset", 0, 0, G_OPTION_ARG_STRING, &batch->preset,
        "A preset of cltvl1flow (default: accurate)", "NAME" },
    { "device", 0, 0, G_OPTION_ARG_STRING, &batch->device,
        "gpu, cpu, an index or part of a name (default: $GST_CLV_DEVICE)",
        "DEVICE" },
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &batch->quiet,
        "Report only the videos that fail" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &batch->videos,
        NULL, "VIDEO..." },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("--output FOLDER");
  g_auto (GStrv) arguments = g_strdupv (argv);
  g_autoptr (GError) error = NULL;

  g_option_context_set_summary (context,
      "Writes the optical flow or the tracks of each video into a folder named "
      "after it.\nA folder appears when it is whole, and a rerun skips it. The "
      "exit status is 1\nif any video failed.");
  g_option_context_add_main_entries (context, entries, NULL);

  const gchar *fault = g_option_context_parse_strv (context, &arguments, &error)
      ? check_options (batch)
      : error->message;

  if (fault)
    g_printerr ("%s\nSee gst-clv-extract --help.\n", fault);
  return !fault;
}

static int
run (Batch *batch)
{
  guint failures = 0;

  (void) signal (SIGINT, catch_signal);
  (void) signal (SIGTERM, catch_signal);
  for (; batch->videos[batch->index] && !caught_signal; batch->index++) {
    g_autoptr (GError) error = NULL;
    g_autofree gchar *outcome = extract (batch, &error);

    if (error) {
      outcome = g_strconcat ("failed: ", error->message, NULL);
      failures++;
    }
    if (error || !batch->quiet)
      report (batch, outcome, "\n");
  }
  /* Dying of the signal tells a shell's loop to stop too. */
  if (caught_signal)
    (void) raise (caught_signal);
  if (failures > 0 && batch->index > 1)
    g_printerr ("%u of %u videos failed.\n", failures, batch->index);
  return failures > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int
main (int argc, char **argv)
{
  Batch batch = { { .step = 1, .bound = 20 },
    .names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };

  (void) setlocale (LC_CTYPE, "");
  gst_init (NULL, NULL);

  int status = parse_options (&batch, argv) ? run (&batch) : EXIT_USAGE;

  g_clear_pointer (&batch.context, gst_context_unref);
  g_hash_table_unref (batch.names);
  g_strfreev (batch.videos);
  g_free (batch.output);
  g_free (batch.format);
  g_free (batch.preset);
  g_free (batch.device);
  return status;
}
