/* SPDX-License-Identifier: MIT */
/* The layer's entry points, its counts and its list of live objects. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

#define VENDOR_AMD 0x1002
#define VENDOR_BROADCOM 0x14E4
#define VENDOR_IMAGINATION 0x1010
#define VENDOR_NVIDIA 0x10DE
#define VENDOR_QUALCOMM 0x5143
/* The layer cannot see how long a work-item is. This many of a thousand
 * operations each take a Mali-G31 the 500 ms that Panfrost allows. */
#define PANFROST_WATCHDOG 1000000

const cl_icd_dispatch *next;
LayerSettings settings;

static GMutex lock;
/* A count has risen, or a blocked call may go on. */
static GCond changed;
static GHashTable *objects, *counts;
static const char *call_to_block;
static gboolean blocking;
static struct
{
  const char *name;
  guint nth;
  cl_int status;
} fault;

void
layer_pose (const char *name)
{
  if (g_str_equal (name, "mali")) {
    settings.mali = TRUE;
  } else if (g_str_equal (name, "panfrost")) {
    settings.mali = settings.rusticl = TRUE;
    settings.compute_units = 1;
    settings.watchdog = PANFROST_WATCHDOG;
  } else if (g_str_equal (name, "clover")) {
    settings.flaw = LAYER_FLAW_OPENCL_1_1;
  } else if (g_str_equal (name, "radeon")) {
    settings.vendor_id = VENDOR_AMD;
    settings.discrete = settings.rusticl = TRUE;
  } else if (g_str_equal (name, "geforce")) {
    settings.vendor_id = VENDOR_NVIDIA;
    settings.discrete = TRUE;
  } else if (g_str_equal (name, "powervr")) {
    settings.vendor_id = VENDOR_IMAGINATION;
    settings.local_memory = 4096;
  } else if (g_str_equal (name, "adreno")) {
    settings.vendor_id = VENDOR_QUALCOMM;
    settings.kernel_group_limit = 64;
  } else if (g_str_equal (name, "v3d")) {
    settings.vendor_id = VENDOR_BROADCOM;
    settings.rusticl = settings.no_int64 = TRUE;
  } else {
    g_error ("test layer: unknown word \"%s\"", name);
  }
}

static void
read_setting (const char *word)
{
  if (g_str_equal (word, "delay"))
    settings.delay = TRUE;
  else if (g_str_equal (word, "import=arm"))
    settings.import = LAYER_IMPORT_ARM;
  else if (g_str_equal (word, "import=khr"))
    settings.import = LAYER_IMPORT_KHR;
  else if (g_str_has_prefix (word, "dump="))
    settings.dump = g_intern_string (word + 5);
  else
    layer_pose (word);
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

guint
count_unlocked (const char *name)
{
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, name)) + 1;

  g_hash_table_insert (counts, (gpointer) name, GUINT_TO_POINTER (count));
  g_cond_broadcast (&changed);
  return count;
}

cl_int
count_call (const char *name)
{
  LOCKED;
  guint count = count_unlocked (name);

  if (g_strcmp0 (name, call_to_block) == 0) {
    call_to_block = NULL;
    while (blocking)
      g_cond_wait (&changed, &lock);
  }
  return count == fault.nth && g_strcmp0 (name, fault.name) == 0 ? fault.status
                                                                 : CL_SUCCESS;
}

void
layer_block (const char *name)
{
  LOCKED;

  call_to_block = g_intern_string (name);
  blocking = name != NULL;
  g_cond_broadcast (&changed);
}

void
layer_wait_for_count (const char *name, guint count)
{
  LOCKED;

  while (GPOINTER_TO_UINT (g_hash_table_lookup (counts, name)) < count)
    g_cond_wait (&changed, &lock);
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
