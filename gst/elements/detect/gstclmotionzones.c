/* SPDX-License-Identifier: MIT */
#include "gstclmotionzones.h"

#include "cl/runtime/error.h"

#define EXAMPLE "<0.1,0.2, 0.4,0.2, 0.4,0.9>"

/* Anything but a number from 0 to 1 is an error. */
static gboolean
read_share (const GValue *value, gdouble *share)
{
  g_auto (GValue) number = G_VALUE_INIT;

  g_value_init (&number, G_TYPE_DOUBLE);
  if (!g_value_transform (value, &number))
    return FALSE;
  *share = g_value_get_double (&number);
  return *share >= 0 && *share <= 1;
}

/* Whether the vertices do not all lie on one line. */
static gboolean
has_area (const ClvVertex *vertices, guint count)
{
  const ClvVertex *a = vertices;

  for (const ClvVertex *b = a + 1, *c = a + 2; c < a + count; b++, c++) {
    gdouble cross =
        (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);

    if (ABS (cross) > 1e-12)
      return TRUE;
  }
  return FALSE;
}

/* Appends a polygon to @vertices. Returns what is wrong with it, or NULL. */
static gchar *
read_polygon (const GValue *array, GArray *vertices)
{
  if (!GST_VALUE_HOLDS_ARRAY (array))
    return g_strdup ("is not an array");

  guint size = gst_value_array_get_size (array), first = vertices->len;

  if (size < 6 || size % 2 != 0)
    return g_strdup_printf ("has %u numbers", size);

  for (guint i = 0; i < size; i += 2) {
    gdouble shares[2];

    for (guint k = 0; k < 2; k++) {
      if (!read_share (gst_value_array_get_value (array, i + k), &shares[k]))
        return g_strdup_printf (
            "has no number from 0 to 1 as the %c of corner %u", "xy"[k],
            i / 2 + 1);
    }
    g_array_append_vals (vertices, &(ClvVertex){ shares[0], shares[1] }, 1);
  }
  if (!has_area (&g_array_index (vertices, ClvVertex, first), size / 2))
    return g_strdup ("has all its corners on one line");
  g_array_append_vals (vertices, &CLV_POLYGON_END, 1);
  return NULL;
}

gboolean
gst_cl_motion_parse_zones (const GValue *value, gpointer field, GError **error)
{
  const GstStructure *structure = gst_value_get_structure (value);
  g_autoptr (GArray) vertices = g_array_new (FALSE, FALSE, sizeof (ClvVertex));
  GstClMotionZones *zones = field;

  zones->count = structure ? gst_structure_n_fields (structure) : 0;
  if (zones->count > CLV_MAX_ZONES) {
    g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
        "There are %u polygons. Give no more than %d.", zones->count,
        CLV_MAX_ZONES);
    return FALSE;
  }

  for (guint i = 0; i < zones->count; i++) {
    const gchar *name = gst_structure_nth_field_name (structure, i);
    g_autofree gchar *flaw =
        read_polygon (gst_structure_get_value (structure, name), vertices);

    if (flaw) {
      g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
          "The polygon '%s' %s. Write x and y for three or more corners, as "
          "shares of the width and height: %s=" EXAMPLE ".",
          name, flaw, name);
      return FALSE;
    }
    zones->names[i] = g_intern_string (name);
  }
  if (zones->count > 0)
    zones->polygons =
        g_bytes_new (vertices->data, vertices->len * sizeof (ClvVertex));
  return TRUE;
}
