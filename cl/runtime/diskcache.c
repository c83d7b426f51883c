/* SPDX-License-Identifier: MIT */
/* An entry is the file KEY.bin: the SHA-256 of the key and the binary, then the
 * binary. Drivers crash on a truncated binary, so they never see one. */
#include "diskcache.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

#define DIGEST_SIZE 32
#define KEY_LENGTH 64
#define SUFFIX ".bin"

typedef struct
{
  char *path;
  gint64 size;
  gint64 used;
} Entry;

/* Binaries are code, so only a folder that nobody else can write is used. That
 * includes one that root has filled for a read-only image. */
char *
clv_disk_cache_get_folder (void)
{
  const char *chosen = g_getenv ("GST_CLV_CACHE_DIR");
  GStatBuf info;

  if (chosen && !*chosen)
    return NULL;

  g_autofree char *folder = chosen
      ? g_strdup (chosen)
      : g_build_filename (g_get_user_cache_dir (), "gst-clvision", NULL);

  if (g_mkdir_with_parents (folder, 0700) != 0 || g_stat (folder, &info) != 0 ||
      (info.st_uid != geteuid () && info.st_uid != 0) ||
      (info.st_mode & (S_IWGRP | S_IWOTH)))
    return NULL;
  return g_steal_pointer (&folder);
}

gboolean
clv_disk_cache_is_named (void)
{
  return g_getenv ("GST_CLV_CACHE_DIR") != NULL;
}

gboolean
clv_disk_cache_enabled (void)
{
  g_autofree char *folder = clv_disk_cache_get_folder ();

  return folder && faccessat (AT_FDCWD, folder, W_OK, AT_EACCESS) == 0;
}

static void
compute_digest (const char *key, gconstpointer data, gsize size, guint8 *digest)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  gsize digest_size = DIGEST_SIZE;

  g_checksum_update (checksum, (const guchar *) key, -1);
  g_checksum_update (checksum, data, size);
  g_checksum_get_digest (checksum, digest, &digest_size);
}

static GBytes *
parse_entry (const char *key, GBytes *entry)
{
  guint8 digest[DIGEST_SIZE];
  gsize size;
  const guint8 *data = g_bytes_get_data (entry, &size);

  if (size <= DIGEST_SIZE)
    return NULL;
  compute_digest (key, data + DIGEST_SIZE, size - DIGEST_SIZE, digest);
  if (memcmp (digest, data, DIGEST_SIZE) != 0)
    return NULL;
  return g_bytes_new_from_bytes (entry, DIGEST_SIZE, size - DIGEST_SIZE);
}

GBytes *
clv_disk_cache_load (const char *key)
{
  g_autofree char *folder = clv_disk_cache_get_folder ();

  if (!folder)
    return NULL;

  g_autofree char *path = g_strconcat (folder, "/", key, SUFFIX, NULL);
  GStatBuf info;
  char *data;
  gsize size;

  if (g_stat (path, &info) != 0 || !S_ISREG (info.st_mode) ||
      info.st_size > CLV_DISK_CACHE_LIMIT ||
      !g_file_get_contents (path, &data, &size, NULL))
    return NULL;

  /* Marks it as used, for trim(). */
  g_utime (path, NULL);

  g_autoptr (GBytes) entry = g_bytes_new_take (data, size);
  return parse_entry (key, entry);
}

/* An entry, or what a writer that was killed left of one. The folder may hold
 * other people's files too. */
static gboolean
is_ours (const char *name)
{
  return strspn (name, "0123456789abcdef") == KEY_LENGTH &&
      g_str_has_prefix (name + KEY_LENGTH, SUFFIX);
}

static int
newest_first (gconstpointer a, gconstpointer b)
{
  const Entry *first = a, *second = b;

  return (first->used < second->used) - (first->used > second->used);
}

static void
trim (const char *folder, gint64 limit)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  const char *name;
  gint64 total = 0;

  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    GStatBuf info;

    if (is_ours (name) && g_lstat (path, &info) == 0) {
      Entry entry = { g_steal_pointer (&path), info.st_size, info.st_mtime };
      g_array_append_val (entries, entry);
    }
  }

  g_array_sort (entries, newest_first);
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = &g_array_index (entries, Entry, i);

    total += entry->size;
    if (total > limit)
      g_unlink (entry->path);
    g_free (entry->path);
  }
}

void
clv_disk_cache_store (const char *key, gconstpointer data, gsize size)
{
  g_autofree char *folder = clv_disk_cache_get_folder ();
  gsize entry_size = DIGEST_SIZE + size;
  GStatBuf info;

  if (!folder || entry_size > CLV_DISK_CACHE_LIMIT ||
      g_stat (folder, &info) != 0)
    return;

  g_autofree char *path = g_strconcat (folder, "/", key, SUFFIX, NULL);
  g_autofree guint8 *entry = g_malloc (entry_size);

  compute_digest (key, data, size, entry);
  memcpy (entry + DIGEST_SIZE, data, size);
  trim (folder, CLV_DISK_CACHE_LIMIT - entry_size);
  /* Whoever may read the folder may read its entries. */
  g_file_set_contents_full (path, (const char *) entry, entry_size,
      G_FILE_SET_CONTENTS_CONSISTENT, 0600 | (info.st_mode & 0044), NULL);
}
