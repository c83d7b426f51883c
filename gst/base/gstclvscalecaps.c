/* SPDX-License-Identifier: MIT */
#include "gstclvscalecaps.h"

#include "gstclvcaps.h"
#include "gst/base/gstclvgeometry.h"

#define PAR "pixel-aspect-ratio"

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
  GstCaps *all = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *other =
        resized (gst_caps_get_structure (caps, i), direction, width, height);

    if (other)
      all = gst_caps_merge_structure (all, other);
  }
  return all;
}

/* Unsaid, the colorimetry of YUV follows from the height: a picture that went
 * from HD to SD or back would be read with the wrong matrix. */
static void
keep_colorimetry (const GstCaps *in, GstCaps *out)
{
  GstVideoInfo from, to;

  if (gst_structure_has_field (
          gst_caps_get_structure (out, 0), "colorimetry") ||
      !gst_clv_caps_parse (in, &from, NULL) ||
      !gst_clv_caps_parse (out, &to, NULL) || !GST_VIDEO_INFO_IS_YUV (&from) ||
      !GST_VIDEO_INFO_IS_YUV (&to) ||
      gst_video_colorimetry_is_equal (&from.colorimetry, &to.colorimetry))
    return;

  g_autofree gchar *name = gst_video_colorimetry_to_string (&from.colorimetry);
  gst_caps_set_simple (out, "colorimetry", G_TYPE_STRING, name, NULL);
}

static GstCaps *
fixate_first (const GstCaps *caps, GstCaps *othercaps,
    GstPadDirection direction, gint width, gint height)
{
  const GstStructure *given = gst_caps_get_structure (caps, 0);
  GstClvShape shape = gst_clv_shape_from_structure (given);
  GstCaps *result = gst_caps_make_writable (gst_caps_truncate (othercaps));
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

/* Takes @outputs, and narrows them to the size that @in would get if downstream
 * allowed any. A scaler there allows any, but lists its own output first. */
static GstCaps *
prefer_own_size (const GstCaps *in, GstCaps *outputs, gint width, gint height)
{
  g_autoptr (GstCaps) own = fixate_first (in,
      gst_clv_scale_caps_transform (in, GST_PAD_SINK, width, height),
      GST_PAD_SINK, width, height);
  GstClvShape shape =
      gst_clv_shape_from_structure (gst_caps_get_structure (own, 0));
  g_autoptr (GstCaps) preferred = gst_caps_new_simple ("video/x-raw", "width",
      G_TYPE_INT, shape.width, "height", G_TYPE_INT, shape.height, NULL);

  return gst_clv_caps_prefer (outputs, preferred);
}

GstCaps *
gst_clv_scale_caps_fixate (const GstCaps *caps, GstCaps *othercaps,
    GstPadDirection direction, gint width, gint height)
{
  if (direction == GST_PAD_SINK && (width > 0 || height > 0))
    othercaps = prefer_own_size (caps, othercaps, width, height);
  return fixate_first (caps, othercaps, direction, width, height);
}

GstCaps *
gst_clv_scaler_transform_caps (
    GstClvFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  gint width, height;

  g_object_get (filter, "width", &width, "height", &height, NULL);
  return gst_clv_scale_caps_transform (caps, direction, width, height);
}

GstCaps *
gst_clv_scaler_fixate_caps (GstClvFilter *filter, GstPadDirection direction,
    GstCaps *caps, GstCaps *othercaps)
{
  gint width, height;

  g_object_get (filter, "width", &width, "height", &height, NULL);
  if (direction == GST_PAD_SINK)
    othercaps = prefer_own_size (caps, othercaps, width, height);
  return fixate_first (caps, othercaps, direction, width, height);
}
