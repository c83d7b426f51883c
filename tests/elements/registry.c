/* SPDX-License-Identifier: MIT */
#include "registry.h"

typedef struct
{
  char *name, *chain, *tiny_chain;
  gboolean uses_device;
} Entry;

/* Elements that have nothing to do without the results of others. */
static const char *const needs[][2] = {
  { "cllktracker", "clfast ! " },
  { "clcameramotion", "clfast ! cllktracker ! " },
  { "cloverlay", "clfast ! " },
  { "clkeypointenc", "clfast ! " },
  { "clflowenc", "cltvl1flow ! " },
  { "clmaskenc", "clmotiondetect ! " },
};

/* Each is set on every element that has the property. */
static const char *const small[] = { "width=48", "lookahead=0", NULL };
static const char *const tiny[] = { "width=24", "lookahead=0", "levels=2",
  "warps=1", "iterations=2", NULL };

static char *
make_chain (const char *name, GObjectClass *klass, const char *const *settings)
{
  GString *line = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (needs); i++) {
    if (g_str_equal (needs[i][0], name))
      g_string_append (line, needs[i][1]);
  }
  g_string_append_printf (line, "%s name=tested", name);
  for (; *settings; settings++) {
    g_auto (GStrv) parts = g_strsplit (*settings, "=", 2);

    if (g_object_class_find_property (klass, parts[0]))
      g_string_append_printf (line, " %s", *settings);
  }
  return g_string_free (line, FALSE);
}

static gint
compare_entries (gconstpointer a, gconstpointer b)
{
  const Entry *first = a, *second = b;

  return first->uses_device != second->uses_device
      ? second->uses_device - first->uses_device
      : g_strcmp0 (first->name, second->name);
}

static const GArray *
get_entries (void)
{
  static GArray *entries;

  if (entries)
    return entries;

  GList *features =
      gst_registry_get_feature_list_by_plugin (gst_registry_get (), "clvision");

  g_assert_nonnull (features);
  entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  for (GList *link = features; link; link = link->next) {
    const char *name = GST_OBJECT_NAME (link->data);
    g_autoptr (GstElement) element =
        gst_object_ref_sink (gst_element_factory_make (name, NULL));
    GObjectClass *klass = G_OBJECT_GET_CLASS (element);
    Entry entry = { g_strdup (name), make_chain (name, klass, small),
      make_chain (name, klass, tiny),
      g_object_class_find_property (klass, "device") != NULL };

    g_array_append_val (entries, entry);
  }
  gst_plugin_feature_list_free (features);
  g_array_sort (entries, compare_entries);
  return entries;
}

#define ENTRY(index) g_array_index (get_entries (), Entry, index)

int
registry_count_elements (void)
{
  return (int) get_entries ()->len;
}

int
registry_count_device_elements (void)
{
  int count = 0;

  while (count < registry_count_elements () && ENTRY (count).uses_device)
    count++;
  return count;
}

const char *
registry_name (int index)
{
  return ENTRY (index).name;
}

const char *
registry_chain (int index)
{
  return ENTRY (index).chain;
}

const char *
registry_tiny_chain (int index)
{
  return ENTRY (index).tiny_chain;
}
