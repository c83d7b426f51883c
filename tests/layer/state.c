/* SPDX-License-Identifier: MIT */
/* The layer's entry points, its counts and its list of live objects. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

const cl_icd_dispatch *next;
LayerSettings settings;

static GMutex lock;
static GHashTable *objects, *counts;
static struct
{
  const char *name;
  guint nth;
  cl_int status;
} fault;

static void
read_setting (const char *word)
{
  if (g_str_equal (word, "mali"))
    settings.mali = TRUE;
  else if (g_str_equal (word, "delay"))
    settings.delay = TRUE;
  else if (g_str_equal (word, "import=arm"))
    settings.import = LAYER_IMPORT_ARM;
  else if (g_str_equal (word, "import=khr"))
    settings.import = LAYER_IMPORT_KHR;
  else if (g_str_has_prefix (word, "dump="))
    settings.dump = g_intern_string (word + 5);
  else
    g_error ("CLV_LAYER: unknown word \"%s\"", word);
}

__attribute__ ((constructor)) static void
set_up (void)
{
  const char *words = g_getenv ("CLV_LAYER");
  g_auto (GStrv) list = g_strsplit (words ? words : "", ",", -1);

  objects = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  counts = g_hash_table_new (g_str_hash, g_str_equal);
  for (char **word = list; *word; word++)
    read_setting (*word);
}

LayerSettings *
layer_settings (void)
{
  return &settings;
}

GMutexLocker *
lock_objects (void)
{
  return g_mutex_locker_new (&lock);
}

Object *
find_unlocked (gconstpointer handle)
{
  return g_hash_table_lookup (objects, handle);
}

gpointer
track (gpointer handle)
{
  LOCKED;

  if (handle) {
    Object *object = g_new0 (Object, 1);

    object->references = 1;
    g_hash_table_insert (objects, handle, object);
  }
  return handle;
}

void
retain (gpointer handle)
{
  LOCKED;
  Object *object = find_unlocked (handle);

  if (!object)
    VIOLATION ("retaining an object that is not alive");
  object->references++;
}

void
release (gpointer handle)
{
  LOCKED;
  Object *object = find_unlocked (handle);

  if (!object)
    VIOLATION ("releasing an object that is not alive");
  if (--object->references == 0)
    g_hash_table_remove (objects, handle);
}

guint
layer_live_objects (void)
{
  LOCKED;

  return g_hash_table_size (objects);
}

cl_int
count_call (const char *name)
{
  LOCKED;
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, name)) + 1;

  g_hash_table_insert (counts, (gpointer) name, GUINT_TO_POINTER (count));
  return count == fault.nth && g_strcmp0 (name, fault.name) == 0 ? fault.status
                                                                 : CL_SUCCESS;
}

guint
layer_count (const char *name)
{
  LOCKED;

  return GPOINTER_TO_UINT (g_hash_table_lookup (counts, name));
}

char **
layer_counted_names (void)
{
  LOCKED;
  g_autofree gpointer *names = g_hash_table_get_keys_as_array (counts, NULL);

  return g_strdupv ((char **) names);
}

void
layer_reset_counts (void)
{
  LOCKED;

  g_hash_table_remove_all (counts);
}

void
layer_fail (const char *name, guint nth, int status)
{
  LOCKED;

  fault.name = g_intern_string (name);
  fault.nth = nth;
  fault.status = status;
}

LAYER_API cl_int
clGetLayerInfo (cl_layer_info name, size_t size, void *value, size_t *size_ret)
{
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;

  if (name != CL_LAYER_API_VERSION || (value && size < sizeof version))
    return CL_INVALID_VALUE;
  if (value)
    memcpy (value, &version, sizeof version);
  if (size_ret)
    *size_ret = sizeof version;
  return CL_SUCCESS;
}

LAYER_API cl_int
clInitLayer (cl_uint n_entries, const cl_icd_dispatch *target,
    cl_uint *n_entries_ret, const cl_icd_dispatch **table_ret)
{
  static cl_icd_dispatch table;

  /* The loader fills the entries that stay empty from @target. */
  next = target;
  install_calls (&table);
  install_device (&table);
  install_memory (&table);
  install_queue (&table);
  *n_entries_ret = MIN (n_entries, sizeof table / sizeof (gpointer));
  *table_ret = &table;
  return CL_SUCCESS;
}
