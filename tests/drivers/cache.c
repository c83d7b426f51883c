/* SPDX-License-Identifier: MIT */
/* The kernel cache may cost time, but nothing else. */
#include "cl/runtime/diskcache.h"
#include "tests/elements/digest.h"
#include "tests/layer/layer.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#define NOBODY 65534

static char *root, *folder;

static GPtrArray *
list_folder (void)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while (dir && (name = g_dir_read_name (dir)))
    g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  return paths;
}

static void
set_up (void)
{
  root = g_dir_make_tmp (NULL, NULL);
  folder = g_build_filename (root, "cache", NULL);
  g_setenv ("GST_CLV_CACHE_DIR", folder, TRUE);
}

static void
tear_down (void)
{
  g_autoptr (GPtrArray) paths = list_folder ();

  g_chmod (folder, 0700);
  for (guint i = 0; i < paths->len; i++)
    g_remove (paths->pdata[i]);
  g_remove (folder);
  g_rmdir (root);
}

/* Starts an element, checks its result and returns how much it compiled. */
static guint
count_compiles (void)
{
  static char *expected;
  g_autoptr (Picture) picture = picture_new ("GRAY8", 64, 48);

  layer_reset_counts ();
  g_autofree char *got = digest_expected ("clbilateral", picture, 1);
  if (!expected)
    expected = g_strdup (got);
  g_assert_cmpstr (got, ==, expected);
  return layer_count ("clCreateProgramWithSource");
}

GST_START_TEST (test_second_start_compiles_nothing)
{
  GStatBuf info;

  ck_assert_int_gt (count_compiles (), 0);
  ck_assert_int_eq (count_compiles (), 0);

  g_autoptr (GPtrArray) paths = list_folder ();
  ck_assert (g_stat (folder, &info) == 0 && (info.st_mode & 0777) == 0700);
  ck_assert (
      g_stat (paths->pdata[0], &info) == 0 && (info.st_mode & 0777) == 0600);
}
GST_END_TEST;

GST_START_TEST (test_another_device_compiles_again)
{
  count_compiles ();
  layer_settings ()->twin = TRUE;
  g_setenv ("GST_CLV_DEVICE", "twin", TRUE);
  ck_assert_int_gt (count_compiles (), 0);
  ck_assert_int_eq (count_compiles (), 0);
}
GST_END_TEST;

/* The calls that only an empty cache leads to. */
static const struct
{
  const char *name;
  guint nth;
} saving_calls[] = { { "clCreateKernelsInProgram", 1 },
  { "clCreateKernelsInProgram", 2 }, { "clGetProgramInfo", 1 },
  { "clGetProgramInfo", 2 } };

GST_START_TEST (test_failure_to_save)
{
  layer_fail (
      saving_calls[__i__].name, saving_calls[__i__].nth, CL_OUT_OF_HOST_MEMORY);
  count_compiles ();
  layer_fail (NULL, 0, 0);
  ck_assert_int_gt (count_compiles (), 0);
  ck_assert_int_eq (layer_live_objects (), 0);
}
GST_END_TEST;

GST_START_TEST (test_failure_to_compile)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 64, 48);
  g_autoptr (GstHarness) h = harness_new ("clbilateral");

  layer_fail ("clCreateProgramWithSource", 1, CL_OUT_OF_HOST_MEMORY);
  ck_assert_int_eq (harness_push_buffer (h, picture, harness_buffer (picture)),
      GST_FLOW_ERROR);
  harness_assert_message (h, GST_MESSAGE_ERROR, "clCreateProgramWithSource");
}
GST_END_TEST;

GST_START_TEST (test_damaged_entry)
{
  count_compiles ();
  g_autoptr (GPtrArray) paths = list_folder ();

  for (int damage = 0; damage < 3; damage++) {
    g_autofree char *data = NULL;
    gsize size;

    ck_assert (g_file_get_contents (paths->pdata[0], &data, &size, NULL));
    if (damage == 0)
      data[size / 2] ^= 1;
    else
      size = damage == 1 ? size / 2 : 0;
    ck_assert (
        g_file_set_contents (paths->pdata[0], data, (gssize) size, NULL));
    ck_assert_int_eq (count_compiles (), 1);
    ck_assert_int_eq (count_compiles (), 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_unusable_folder)
{
  if (__i__ == 0)
    g_setenv ("GST_CLV_CACHE_DIR", "", TRUE);
  else if (__i__ == 1)
    ck_assert (g_file_set_contents (folder, "a file", -1, NULL));
  else
    ck_assert (g_mkdir (folder, 0) == 0 && g_chmod (folder, 0777) == 0);

  ck_assert_int_gt (count_compiles (), 0);
  ck_assert_int_gt (count_compiles (), 0);

  g_autoptr (GPtrArray) paths = list_folder ();
  ck_assert_int_eq (paths->len, 0);
}
GST_END_TEST;

static char *
key_for (int number)
{
  return g_strdup_printf ("%064x", number);
}

/* Makes the folder read-only for this process. Permissions do not bind root, so
 * root keeps the folder and the test becomes another user, as in an image. */
static void
set_read_only (gboolean read_only)
{
  if (getuid () == 0)
    ck_assert_int_eq (seteuid (read_only ? NOBODY : 0), 0);
  else
    ck_assert_int_eq (g_chmod (folder, read_only ? 0555 : 0755), 0);
}

GST_START_TEST (test_read_only_folder)
{
  g_autofree char *stored = key_for (1), *refused = key_for (2);

  ck_assert (g_chmod (root, 0755) == 0 && g_mkdir (folder, 0) == 0 &&
      g_chmod (folder, 0755) == 0);
  umask (022);
  clv_disk_cache_store (stored, "binary", 6);

  set_read_only (TRUE);
  gboolean enabled = clv_disk_cache_enabled ();
  clv_disk_cache_store (refused, "binary", 6);
  g_autoptr (GBytes) found = clv_disk_cache_load (stored);
  g_autoptr (GBytes) missing = clv_disk_cache_load (refused);
  set_read_only (FALSE);

  ck_assert (!enabled && found && !missing);
}
GST_END_TEST;

/* A limit on file sizes fails a write part of the way, as a full disk does. */
GST_START_TEST (test_full_disk)
{
  static const guint8 binary[8192];
  g_autofree char *key = key_for (1);
  struct rlimit before, small;

  getrlimit (RLIMIT_FSIZE, &before);
  small = (struct rlimit){ sizeof binary / 2, before.rlim_max };
  signal (SIGXFSZ, SIG_IGN);
  setrlimit (RLIMIT_FSIZE, &small);
  clv_disk_cache_store (key, binary, sizeof binary);
  setrlimit (RLIMIT_FSIZE, &before);

  g_autoptr (GPtrArray) paths = list_folder ();
  ck_assert_int_eq (paths->len, 0);
  ck_assert (!clv_disk_cache_load (key));
}
GST_END_TEST;

/* Returns whether the entry is there, which counts as using it. */
static gboolean
use_entry (int number)
{
  g_autofree char *key = key_for (number);
  g_autoptr (GBytes) entry = clv_disk_cache_load (key);

  return entry != NULL;
}

/* Three entries fit. The first is the oldest, but is used before the fourth. */
GST_START_TEST (test_least_recently_used_goes)
{
  gsize size = CLV_DISK_CACHE_LIMIT / 4;
  g_autofree guint8 *binary = g_malloc0 (size);
  g_autofree char *foreign = g_build_filename (folder, "notes.bin", NULL);

  g_mkdir (folder, 0700);
  ck_assert (g_file_set_contents (foreign, "mine", -1, NULL));
  for (int i = 0; i < 4; i++) {
    g_autofree char *key = key_for (i);
    g_autofree char *path = g_strdup_printf ("%s/%s.bin", folder, key);

    ck_assert (i < 3 || use_entry (0));
    clv_disk_cache_store (key, binary, size);
    ck_assert_int_eq (g_utime (path, &(struct utimbuf){ i, i }), 0);
  }

  for (int i = 0; i < 4; i++)
    ck_assert_int_eq (use_entry (i), i != 1);
  ck_assert (g_file_test (foreign, G_FILE_TEST_EXISTS));
}
GST_END_TEST;

GST_START_TEST (test_processes_at_once)
{
  pid_t children[2];
  int status;

  for (guint i = 0; i < G_N_ELEMENTS (children); i++) {
    children[i] = fork ();
    if (children[i] == 0) {
      count_compiles ();
      _exit (0);
    }
  }
  for (guint i = 0; i < G_N_ELEMENTS (children); i++)
    ck_assert (waitpid (children[i], &status, 0) == children[i] && status == 0);
  ck_assert_int_eq (count_compiles (), 0);
}
GST_END_TEST;

static Suite *
cache_suite (void)
{
  Suite *suite = suite_create ("cache");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (tcase, set_up, tear_down);
  tcase_add_test (tcase, test_second_start_compiles_nothing);
  tcase_add_test (tcase, test_another_device_compiles_again);
  tcase_add_loop_test (
      tcase, test_failure_to_save, 0, G_N_ELEMENTS (saving_calls));
  tcase_add_test (tcase, test_failure_to_compile);
  tcase_add_test (tcase, test_damaged_entry);
  tcase_add_loop_test (tcase, test_unusable_folder, 0, 3);
  tcase_add_test (tcase, test_read_only_folder);
  tcase_add_test (tcase, test_full_disk);
  tcase_add_test (tcase, test_least_recently_used_goes);
  tcase_add_test (tcase, test_processes_at_once);
  return suite;
}

GST_CHECK_MAIN (cache);
