/* SPDX-License-Identifier: MIT */
/* Compiled programs on disk. Any failure costs only a compile, so none is
 * reported. Safe from any thread, and from several processes at once. */
#pragma once

#include <glib.h>

/* The oldest entries go when the folder holds more than this. */
#define CLV_DISK_CACHE_LIMIT (128 << 20)

/* The folder, to be freed, or NULL if the cache is off or cannot be trusted. */
char *clv_disk_cache_get_folder (void);
/* Whether entries can be stored. */
gboolean clv_disk_cache_enabled (void);
/* Whether GST_CLV_CACHE_DIR says where the folder is. */
gboolean clv_disk_cache_is_named (void);

/* @key is a SHA-256 in hexadecimal. NULL if the entry is missing or damaged. */
GBytes *clv_disk_cache_load (const char *key);
void clv_disk_cache_store (const char *key, gconstpointer data, gsize size);
