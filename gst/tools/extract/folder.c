/* SPDX-License-Identifier: MIT */
/* A folder is filled under a hidden name and renamed when it is whole, so one
 * that exists can be trusted whatever happened to the job that made it. */
#include "extract.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/xattr.h>

/* An attribute adds no file that a dataset's loader could trip over. A file
 * system without attributes goes without the check. */
#define ORIGIN_ATTRIBUTE "user.clv.origin"

static void
set_file_error (GError **error, const gchar *action, const gchar *path)
{
  gint code = errno;
  g_autofree gchar *name = g_filename_display_name (path);

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (code),
      "Cannot %s %s: %s.", action, name, g_strerror (code));
}

gchar *
extract_folder_name (const gchar *video)
{
  gchar *name = g_path_get_basename (video);
  /* Leading dots are no extension, and must not be left as "." or "..". */
  gchar *extension = strrchr (name + strspn (name, "."), '.');

  if (extension)
    *extension = '\0';
  return name;
}

static void
remove_files (const gchar *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  const gchar *name;

  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree gchar *file = g_build_filename (path, name, NULL);

    g_unlink (file);
  }
}

static gboolean
has_files (const gchar *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);

  return dir && g_dir_read_name (dir);
}

static void
check_origin (const gchar *path, const gchar *origin, GError **error)
{
  gchar found[1024] = "";

  if (getxattr (path, ORIGIN_ATTRIBUTE, found, sizeof found - 1) < 0 ||
      g_str_equal (found, origin))
    return;

  g_autofree gchar *name = g_filename_display_name (path);
  g_autofree gchar *text = g_utf8_make_valid (found, -1);

  g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
      "%s holds the results of another video or of other options (%s). Remove "
      "it, or choose another --output.",
      name, text);
}

/* Returns a descriptor that keeps other jobs out of @path, or -1. */
static gint
lock_folder (const gchar *path, GError **error)
{
  gint fd = g_mkdir_with_parents (path, 0777) == 0
      ? g_open (path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC, 0)
      : -1;

  if (fd < 0) {
    set_file_error (error, "create", path);
  } else if (flock (fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
        "Another job is filling the folder of that name. Give each video a "
        "name of its own.");
    g_close (fd, NULL);
    fd = -1;
  }
  return fd;
}

ExtractFolder *
extract_folder_begin (const gchar *path, const gchar *origin, GError **error)
{
  if (has_files (path)) {
    check_origin (path, origin, error);
    return NULL;
  }

  g_autofree gchar *parent = g_path_get_dirname (path);
  g_autofree gchar *name = g_path_get_basename (path);
  /* A checksum, since the name may already be as long as a name can be. */
  g_autofree gchar *checksum =
      g_compute_checksum_for_string (G_CHECKSUM_MD5, name, -1);
  g_autofree gchar *partial_path =
      g_strdup_printf ("%s/.partial-%s", parent, checksum);
  gint fd = lock_folder (partial_path, error);

  if (fd < 0)
    return NULL;

  ExtractFolder *folder = g_new (ExtractFolder, 1);

  *folder = (ExtractFolder){ g_strdup (path), g_steal_pointer (&partial_path),
    g_strdup (origin), fd };
  /* A job that was killed may have left some. */
  remove_files (folder->partial_path);
  return folder;
}

gboolean
extract_folder_finish (ExtractFolder *folder, GError **error)
{
  fsetxattr (
      folder->fd, ORIGIN_ATTRIBUTE, folder->origin, strlen (folder->origin), 0);
  if (g_rename (folder->partial_path, folder->path) != 0) {
    set_file_error (error, "create", folder->path);
    return FALSE;
  }
  g_clear_pointer (&folder->partial_path, g_free);
  return TRUE;
}

void
extract_folder_free (ExtractFolder *folder)
{
  if (folder->partial_path) {
    remove_files (folder->partial_path);
    g_rmdir (folder->partial_path);
  }
  g_close (folder->fd, NULL);
  g_free (folder->partial_path);
  g_free (folder->origin);
  g_free (folder->path);
  g_free (folder);
}
