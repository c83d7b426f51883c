/* SPDX-License-Identifier: MIT */
#include "gstclvscalecaps.h"

#include "cl/frame/format.h"
#include "gst/base/gstclvgeometry.h"

#define PAR "pixel-aspect-ratio"

/* Caps for all 8-bit formats of @model. */
static GstStructure *
formats_of (ClvColorModel model)
{
  GstStructure *structure = gst_structure_new_empty ("video/x-raw");
  GValue names = G_VALUE_INIT;

  g_value_init (&names, GST_TYPE_LIST);
  for (const ClvFormat *format = clv_formats; format->name; format++) {
    GValue name = G_VALUE_INIT;

    if (format->model == model && format->depth == 8) {
      g_value_set_static_string (
          g_value_init (&name, G_TYPE_STRING), format->name);
      gst_value_list_append_and_take_value (&names, &name);
    }
  }
  gst_structure_take_value (structure, "format", &names);
  return structure;
}

/* Takes @structure, and returns what the properties leave of it, or NULL. */
static GstStructure *
restrict_size (GstStructure *structure, gint width, gint height)
{
  g_autoptr (GstStructure) all = structure;
  g_autoptr (GstStructure) asked = gst_structure_new_empty ("video/x-raw");

  if (width > 0)
    gst_structure_set (asked, "width", G_TYPE_INT, width, NULL);
  if (height > 0)
    gst_structure_set (asked, "height", G_TYPE_INT, height, NULL);
  if (width > 0 && height > 0)
    gst_structure_set (asked, PAR, GST_TYPE_FRACTION, 1, 1, NULL);
  return gst_structure_intersect (all, asked);
}

/* @structure in any size, or NULL if the properties rule it out. */
static GstStructure *
resized (const GstStructure *structure, GstPadDirection direction, gint width,
    gint height)
{
  GstStructure *other = gst_structure_copy (structure);

  if (direction == GST_PAD_SRC)
    other = restrict_size (other, width, height);
  if (!other)
    return NULL;

  gst_structure_set (other, "width", GST_TYPE_INT_RANGE, 1, CLV_MAX_SIDE,
      "height", GST_TYPE_INT_RANGE, 1, CLV_MAX_SIDE, NULL);
  if (gst_structure_has_field (other, PAR))
    gst_structure_set (
        other, PAR, GST_TYPE_FRACTION_RANGE, 1, G_MAXINT, G_MAXINT, 1, NULL);
  return direction == GST_PAD_SINK ? restrict_size (other, width, height)
                                   : other;
}

GstCaps *
gst_clv_scale_caps_transform (
    const GstCaps *caps, GstPadDirection direction, gint width, gint height)
{
  gboolean downstream = direction == GST_PAD_SINK;
  g_autoptr (GstStructure) from =
      formats_of (downstream ? CLV_MODEL_YUV : CLV_MODEL_RGB);
  g_autoptr (GstStructure) to =
      formats_of (downstream ? CLV_MODEL_RGB : CLV_MODEL_YUV);
  GstCaps *same = gst_caps_new_empty (), *converted = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *other =
        resized (gst_caps_get_structure (caps, i), direction, width, height);

    if (!other)
      continue;
    if (gst_structure_can_intersect (other, from)) {
      GstStructure *copy = gst_structure_copy (other);

      gst_structure_remove_fields (copy, "colorimetry", "chroma-site", NULL);
      gst_structure_set_value (
          copy, "format", gst_structure_get_value (to, "format"));
      converted = gst_caps_merge_structure (converted, copy);
    }
    same = gst_caps_merge_structure (same, other);
  }
  return gst_caps_merge (same, converted);
}

/* Takes @othercaps, and returns the first of them that keeps the format of
 * @given, or else the first. */
static GstCaps *
prefer_same_format (const GstStructure *given, GstCaps *othercaps)
{
  g_autoptr (GstCaps) all = othercaps;
  g_autoptr (GstCaps) format = gst_caps_new_simple ("video/x-raw", "format",
      G_TYPE_STRING, gst_structure_get_string (given, "format"), NULL);
  g_autoptr (GstCaps) same =
      gst_caps_intersect_full (all, format, GST_CAPS_INTERSECT_FIRST);

  return gst_caps_copy_nth (gst_caps_is_empty (same) ? all : same, 0);
}

/* Unsaid, the colorimetry of YUV follows from the height: a picture that went
 * from HD to SD or back would be read with the wrong matrix. */
static void
keep_colorimetry (const GstCaps *in, GstCaps *out)
{
  GstVideoInfo from, to;

  if (gst_structure_has_field (
          gst_caps_get_structure (out, 0), "colorimetry") ||
      !gst_video_info_from_caps (&from, in) ||
      !gst_video_info_from_caps (&to, out) || from.finfo != to.finfo ||
      gst_video_colorimetry_is_equal (&from.colorimetry, &to.colorimetry))
    return;

  g_autofree gchar *name = gst_video_colorimetry_to_string (&from.colorimetry);
  gst_caps_set_simple (out, "colorimetry", G_TYPE_STRING, name, NULL);
}

GstCaps *
gst_clv_scale_caps_fixate (const GstCaps *caps, GstCaps *othercaps,
    GstPadDirection direction, gint width, gint height)
{
  const GstStructure *given = gst_caps_get_structure (caps, 0);
  GstClvShape shape = gst_clv_shape_from_structure (given);
  GstCaps *result = prefer_same_format (given, othercaps);
  GstStructure *other = gst_caps_get_structure (result, 0);

  if (direction == GST_PAD_SRC && !gst_structure_has_field (other, PAR))
    gst_structure_set (other, PAR, GST_TYPE_FRACTION, 1, 1, NULL);

  if (direction == GST_PAD_SINK && (width > 0) != (height > 0))
    gst_clv_geometry_fixate_side (shape, width, height, other);
  else
    gst_clv_geometry_fixate (shape, other);
  result = gst_caps_fixate (result);
  if (direction == GST_PAD_SINK)
    keep_colorimetry (caps, result);
  return result;
}
