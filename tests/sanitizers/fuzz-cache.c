/* SPDX-License-Identifier: MIT */
/* Whatever is in an entry, the reader gives what was stored or nothing. */
#include "cl/runtime/diskcache.h"

#include <string.h>

#define KEY "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static GBytes *
load_from (const char *path, gconstpointer contents, gsize size)
{
  g_assert_true (g_file_set_contents_full (path, contents, (gssize) size,
      G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
  return clv_disk_cache_load (KEY);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autofree char *path =
      g_build_filename (g_getenv ("GST_CLV_CACHE_DIR"), KEY ".bin", NULL);
  g_autofree char *entry = NULL;
  gsize entry_size;

  if (size < 4)
    return 0;

  /* As a binary, it comes back whole. */
  clv_disk_cache_store (KEY, data, size);
  g_autoptr (GBytes) binary = clv_disk_cache_load (KEY);
  g_assert_cmpmem (
      g_bytes_get_data (binary, NULL), g_bytes_get_size (binary), data, size);

  /* As directions for damage, or as the entry itself, it gives nothing. */
  g_assert_true (g_file_get_contents (path, &entry, &entry_size, NULL));
  gsize place = (data[0] << 8 | data[1]) % entry_size;
  g_assert_null (load_from (path, entry, place));
  entry[place] = (char) (entry[place] ^ (data[2] | 1));
  g_assert_null (load_from (path, entry, entry_size));
  g_assert_null (load_from (path, data, size));
  return 0;
}
