/* SPDX-License-Identifier: MIT */
/* How long gst-launch-1.0 takes to start, finish a few frames and exit. */
#include "pipelines.h"

#include "samples.h"

#include <stdlib.h>

typedef struct
{
  const char *line;
  char **environment;
} Command;

static void
run_command (gpointer data)
{
  const Command *command = data;
  g_auto (GStrv) words = g_strsplit (command->line, " ", -1);
  int status;

  if (!g_spawn_sync (NULL, words, command->environment,
          G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
          NULL, &status, NULL) ||
      status != 0) {
    g_printerr ("%s is missing, or failed.\n", words[0]);
    exit (EXIT_FAILURE);
  }
}

/* Has our cache, PoCL's, Mesa's and NVIDIA's start out empty, in @folder. */
static char **
with_caches_in (char **environment, const char *folder)
{
  g_autofree char *registry = g_build_filename (folder, "registry.bin", NULL);
  char **changed = g_strdupv (environment);

  changed = g_environ_unsetenv (changed, "GST_CLV_CACHE_DIR");
  changed = g_environ_unsetenv (changed, "POCL_CACHE_DIR");
  changed = g_environ_setenv (changed, "XDG_CACHE_HOME", folder, TRUE);
  changed = g_environ_setenv (changed, "CUDA_CACHE_PATH", folder, TRUE);
  return g_environ_setenv (changed, "GST_REGISTRY", registry, FALSE);
}

static void
time_starts (char **environment, const char *elements, int n_frames)
{
  g_autofree char *folder = g_dir_make_tmp ("clv-bench-XXXXXX", NULL);
  g_autofree char *ours = g_build_filename (folder, "gst-clvision", NULL);
  g_autofree char *line = g_strdup_printf (
      "gst-launch-1.0 videotestsrc num-buffers=%d ! "
      "video/x-raw,format=NV12,width=1920,height=1080 ! %s ! fakesink",
      n_frames, elements);
  Command start = { line, with_caches_in (environment, folder) };

  run_command (&(Command){ "gst-inspect-1.0 clfast", start.environment });
  g_print ("| %s | %d | %.0f ", elements, n_frames,
      samples_median_of (1, run_command, &start));
  g_print ("| %.0f ", samples_median_of (3, run_command, &start));

  /* This fills our cache as gst-clv-check does. */
  start.environment =
      g_environ_setenv (start.environment, "GST_CLV_CACHE_DIR", ours, TRUE);
  run_command (&start);
  g_print ("| %.0f |\n", samples_median_of (3, run_command, &start));

  g_strfreev (start.environment);
  g_spawn_sync (NULL, (char *[]){ "rm", "-r", folder, NULL }, NULL,
      G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
}

void
bench_start_up (char **environment)
{
  g_print ("\n| gst-launch-1.0 from start to exit, ms | 1080p frames | First "
           "start | Later starts | With our cache filled |\n"
           "|---|--:|--:|--:|--:|\n");
  time_starts (environment, TRACKER, 1);
  /* Tracks and flow begin with the second frame, and so do their kernels. */
  time_starts (environment, TRACKER, 2);
  time_starts (environment, ALL_FIVE " ! clkeypointenc", 1);
}
