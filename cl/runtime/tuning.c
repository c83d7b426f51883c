/* SPDX-License-Identifier: MIT */
/* The record is a key file with a line such as "clfast=gpu" for each element.
 * Its groups are named by device, driver and release, so that a change of any
 * of them leaves the old choices unread. */
#include "tuning.h"

#include "diskcache.h"

char *
clv_tuning_get_path (void)
{
  const char *chosen = g_getenv ("GST_CLV_TUNING");

  if (chosen)
    return *chosen ? g_strdup (chosen) : NULL;

  g_autofree char *folder = clv_disk_cache_get_folder ();
  return folder ? g_build_filename (folder, "tuning.ini", NULL) : NULL;
}

static char *
name_group (const char *identity)
{
  g_autofree char *name =
      g_strconcat (identity, ", gst-clvision " VERSION, NULL);

  /* Leaves no bracket or control character, which would end the name. */
  return g_uri_escape_string (name, " ,:()", TRUE);
}

/* Empty if the file is missing or damaged. */
static GKeyFile *
load_record (const char *path)
{
  g_autoptr (GKeyFile) record = g_key_file_new ();

  if (path && g_file_test (path, G_FILE_TEST_IS_REGULAR) &&
      g_key_file_load_from_file (record, path, G_KEY_FILE_KEEP_COMMENTS, NULL))
    return g_steal_pointer (&record);
  return g_key_file_new ();
}

static char *
look_up (const ClvDevice *device, const char *element)
{
  g_autofree char *path = clv_tuning_get_path ();
  g_autofree char *group = name_group (device->identity);
  g_autoptr (GKeyFile) record = load_record (path);

  return g_key_file_get_value (record, group, element, NULL);
}

ClvVariant
clv_tuning_get_variant (const ClvDevice *device, const char *element)
{
  const char *forced = g_getenv ("GST_CLV_VARIANT");
  g_autofree char *name =
      forced && *forced ? g_strdup (forced) : look_up (device, element);

  for (ClvVariant variant = 0; variant < CLV_N_VARIANTS; variant++) {
    if (g_strcmp0 (name, clv_variant_name (variant)) == 0)
      return variant;
  }
  return device->variant;
}

gboolean
clv_tuning_set_variant (const char *identity, const char *element,
    const char *variant, GError **error)
{
  g_autofree char *path = clv_tuning_get_path ();
  g_autofree char *group = name_group (identity);
  g_autoptr (GKeyFile) record = load_record (path);

  if (variant)
    g_key_file_set_value (record, group, element, variant);
  else if (!g_key_file_remove_key (record, group, element, NULL))
    return TRUE;

  if (!path) {
    g_set_error_literal (error, CLV_ERROR, CLV_ERROR_SETTINGS,
        "There is no place for the record. Set GST_CLV_TUNING to a file, or "
        "unset it and use a kernel cache.");
    return FALSE;
  }
  return g_key_file_save_to_file (record, path, error);
}
