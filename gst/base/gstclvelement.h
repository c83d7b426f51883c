/* SPDX-License-Identifier: MIT */
/* The root of all our elements. It keeps their properties, which a subclass
 * states as a table, and hands each frame a copy of them as a plain struct. */
#pragma once

#include "gst/clv/gstclvmeta.h"

#include <gst/base/gstbasetransform.h>

#define GST_TYPE_CLV_ELEMENT (gst_clv_element_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClvElement, gst_clv_element, GST, CLV_ELEMENT, GstBaseTransform)

struct _GstClvElementClass
{
  GstBaseTransformClass parent_class;

  /* Named after the element. */
  GstDebugCategory *debug;

  /*< private >*/
  GArray *properties;
  gsize settings_size;
};

/* What a file that logs for the element @self defines GST_CAT_DEFAULT as. */
#define GST_CLV_DEBUG(self) (GST_CLV_ELEMENT_GET_CLASS (self)->debug)

/* A row of a property table. */
typedef struct
{
  GParamSpec *spec;
  /* Its field in the element's settings, as GST_CLV_SETTING() gives it. A
   * number, a boolean or an enum is stored as it is. */
  gsize offset, size;
  /* Any other type is converted by this, on the thread that sets it, into a
   * zeroed field that is a GBytes or starts with one. If it fails, the property
   * keeps its value and the next frame posts a warning. */
  gboolean (*parse) (const GValue *value, gpointer field, GError **error);
  /* Whether a change calls for new caps. */
  gboolean renegotiates;
  /* Whether a value that was refused before the start is an error at the start.
   */
  gboolean must_parse;
} GstClvProperty;

/* A member of the struct that the element's file names Settings. */
#define GST_CLV_SETTING(member) \
  offsetof (Settings, member), sizeof (((Settings *) NULL)->member)

/* The flags of a property that takes effect from the next start, from the next
 * frame, and from the next frame with a controller able to drive it. */
#define GST_CLV_PARAM_READY \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)
#define GST_CLV_PARAM_PLAYING \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CLV_PARAM_LIVE (GST_CLV_PARAM_PLAYING | GST_PARAM_CONTROLLABLE)

/* Sets the metadata and the debug category of the element that is @name. */
void gst_clv_element_class_describe (gpointer klass, const gchar *name,
    const gchar *long_name, const gchar *classification,
    const gchar *description);

/* Installs @table, which ends with a row without a spec. */
void gst_clv_element_class_add_properties (
    gpointer klass, gsize settings_size, const GstClvProperty *table);

/* Registers the type of an enum property. */
GType gst_clv_register_enum (const gchar *name, const GEnumValue *values);

/* A copy of the settings as they are now. Thread safe. */
gpointer gst_clv_element_copy_settings (gpointer element);
void gst_clv_element_free_settings (gpointer element, gpointer settings);

/* Gives the read-only property @name a value, and notifies. Thread safe. */
void gst_clv_element_publish (
    gpointer element, const gchar *name, const GValue *value);

/* Sends a gap event in place of @buffer, which lets sinks preroll. */
void gst_clv_element_push_gap (GstBaseTransform *trans, GstBuffer *buffer);
