/* SPDX-License-Identifier: MIT */
#include "gstclvcaps.h"

#include <gst/allocators/allocators.h>
#include <string.h>

/* The drm-format of a linear picture, or NULL if it has none. */
static gchar *
get_drm_name (const ClvFormat *format)
{
#if GST_CHECK_VERSION(1, 24, 0)
  guint32 fourcc = gst_video_dma_drm_fourcc_from_format (
      gst_video_format_from_string (format->name));

  if (fourcc != 0)
    return gst_video_dma_drm_fourcc_to_string (fourcc, 0);
#endif
  return NULL;
}

static void
append_name (GValue *list, const gchar *name)
{
  GValue value = G_VALUE_INIT;

  g_value_init (&value, G_TYPE_STRING);
  g_value_set_string (&value, name);
  gst_value_list_append_and_take_value (list, &value);
}

/* A missing field allows every name. */
static gboolean
allows_name (const GValue *allowed, const gchar *name)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_init (&value, G_TYPE_STRING);
  g_value_set_static_string (&value, name);
  return !allowed || gst_value_intersect (NULL, allowed, &value);
}

/* Restates the formats of @structure as drm-formats, or the other way round.
 * Returns FALSE if none is left. */
static gboolean
translate_formats (GstStructure *structure, gboolean to_drm)
{
  const GValue *allowed =
      gst_structure_get_value (structure, to_drm ? "format" : "drm-format");
  g_auto (GValue) names = G_VALUE_INIT;

  g_value_init (&names, GST_TYPE_LIST);
  for (const ClvFormat *format = clv_formats; format->name; format++) {
    g_autofree gchar *drm_name = get_drm_name (format);

    if (drm_name && allows_name (allowed, to_drm ? format->name : drm_name))
      append_name (&names, to_drm ? drm_name : format->name);
  }

  guint count = gst_value_list_get_size (&names);
  if (count == 0)
    return FALSE;

  gst_structure_remove_field (structure, "drm-format");
  gst_structure_set (structure, "format", G_TYPE_STRING, "DMA_DRM", NULL);
  gst_structure_set_value (structure, to_drm ? "drm-format" : "format",
      count == 1 ? gst_value_list_get_value (&names, 0) : &names);
  return TRUE;
}

GstCaps *
gst_clv_caps_new (gboolean all)
{
  GstCaps *caps = gst_caps_new_empty_simple ("video/x-raw");
  g_auto (GValue) names = G_VALUE_INIT;

  g_value_init (&names, GST_TYPE_LIST);
  for (const ClvFormat *format = clv_formats; format->name; format++) {
    if ((all || format->common) &&
        gst_video_format_from_string (format->name) != GST_VIDEO_FORMAT_UNKNOWN)
      append_name (&names, format->name);
  }
  gst_caps_set_value (caps, "format", &names);
  gst_caps_set_simple (caps, "width", GST_TYPE_INT_RANGE, 1, CLV_MAX_SIDE,
      "height", GST_TYPE_INT_RANGE, 1, CLV_MAX_SIDE, "framerate",
      GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, NULL);
  return caps;
}

GstCaps *
gst_clv_caps_new_first_formats (guint models, gboolean deep)
{
  GstCaps *caps = gst_caps_new_empty_simple ("video/x-raw");
  g_auto (GValue) names = G_VALUE_INIT;

  g_value_init (&names, GST_TYPE_LIST);
  for (gint i = 0; i < CLV_N_FIRST_FORMATS; i++) {
    if (models & 1U << clv_formats[i].model && (deep || clv_formats[i].common))
      append_name (&names, clv_formats[i].name);
  }
  gst_caps_set_value (caps, "format", &names);
  return caps;
}

GstCaps *
gst_clv_caps_to_plain (const GstCaps *caps)
{
  GstCaps *plain = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    g_autoptr (GstStructure) structure =
        gst_structure_copy (gst_caps_get_structure (caps, i));
    const gchar *format = gst_structure_get_string (structure, "format");

    if (g_strcmp0 (format, "DMA_DRM") != 0 ||
        translate_formats (structure, FALSE))
      plain = gst_caps_merge_structure (plain, g_steal_pointer (&structure));
  }
  return plain;
}

static GstCaps *
merge_as_dmabuf (GstCaps *caps, const GstStructure *structure)
{
  return gst_caps_merge_structure_full (caps, gst_structure_copy (structure),
      gst_caps_features_from_string (GST_CAPS_FEATURE_MEMORY_DMABUF));
}

GstCaps *
gst_clv_caps_with_dmabuf (const GstCaps *caps)
{
  GstCaps *all = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (gst_caps_features_contains (
            gst_caps_get_features (caps, i), GST_CAPS_FEATURE_MEMORY_DMABUF))
      continue;

    g_autoptr (GstStructure) structure =
        gst_structure_copy (gst_caps_get_structure (caps, i));

    all = merge_as_dmabuf (all, structure);
    if (translate_formats (structure, TRUE))
      all = merge_as_dmabuf (all, structure);
  }
  return all;
}

GstCaps *
gst_clv_caps_filter (GstCaps *caps, GstCaps *filter)
{
  if (!filter)
    return caps;

  g_autoptr (GstCaps) all = caps;
  return gst_caps_intersect_full (filter, all, GST_CAPS_INTERSECT_FIRST);
}

GstCaps *
gst_clv_caps_prefer (GstCaps *caps, GstCaps *preferred)
{
  g_autoptr (GstCaps) all = caps;
  g_autoptr (GstCaps) some =
      gst_caps_intersect_full (all, preferred, GST_CAPS_INTERSECT_FIRST);

  return gst_caps_ref (gst_caps_is_empty (some) ? all : some);
}

GstCaps *
gst_clv_caps_offer (GstCaps *caps, GstCaps *filter, GstCaps *preferred)
{
  if (!filter)
    return caps;

  g_autoptr (GstCaps) plain = preferred
      ? gst_caps_ref (preferred)
      : gst_clv_caps_new_first_formats (GST_CLV_ALL_MODELS, FALSE);
  g_autoptr (GstCaps) spellings = gst_clv_caps_with_dmabuf (plain);

  return gst_clv_caps_prefer (gst_clv_caps_filter (caps, filter), spellings);
}

gboolean
gst_clv_caps_is_dmabuf (const GstCaps *caps)
{
  return gst_caps_features_contains (
      gst_caps_get_features (caps, 0), GST_CAPS_FEATURE_MEMORY_DMABUF);
}

gboolean
gst_clv_caps_check_linear (const GstCaps *caps, GError **error)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const gchar *drm_name = gst_structure_get_string (structure, "drm-format");
  const gchar *name = gst_structure_get_string (structure, "format");
  const gchar *layout = NULL;
  gint compressed = 0;

  /* A drm-format is linear if it has no modifier. */
  if (drm_name && strchr (drm_name, ':'))
    layout = drm_name;
  else if (gst_structure_get_int (structure, "arm-afbc", &compressed) &&
      compressed)
    layout = "arm-afbc";
  else if (gst_structure_get_int (structure, "rfbc", &compressed) && compressed)
    layout = "rfbc";
  else if (name &&
      GST_VIDEO_FORMAT_INFO_IS_TILED (
          gst_video_format_get_info (gst_video_format_from_string (name))))
    layout = name;

  if (layout)
    g_set_error (error, CLV_ERROR, CLV_ERROR_BAD_FRAME,
        "The frames are tiled or compressed (%s), which kernels cannot read. "
        "Ask the source for a linear layout.",
        layout);
  return !layout;
}

gboolean
gst_clv_caps_check_format (
    const GstCaps *caps, const GstCaps *taken, GError **error)
{
  const GstStructure *structure =
      gst_caps_get_size (caps) > 0 ? gst_caps_get_structure (caps, 0) : NULL;
  const gchar *name =
      structure && gst_structure_has_name (structure, "video/x-raw")
      ? gst_structure_get_string (structure, "format")
      : NULL;

  if (!name || g_str_equal (name, "DMA_DRM") ||
      allows_name (
          gst_structure_get_value (gst_caps_get_structure (taken, 0), "format"),
          name))
    return TRUE;

  g_set_error (error, CLV_ERROR, CLV_ERROR_BAD_FRAME,
      "The frames have the format %s, which this element cannot take. Put %s "
      "before it.",
      name, clv_format_find (name) ? "clresize" : "videoconvert");
  return FALSE;
}

/* GStreamer replaces all of a colorimetry with its default if one part does not
 * suit the format, and may then overwrite the chroma site too. */
static void
read_colors (GstVideoInfo *info, const GstStructure *structure)
{
  const gchar *colorimetry =
      gst_structure_get_string (structure, "colorimetry");
  const gchar *site = gst_structure_get_string (structure, "chroma-site");
  GstVideoColorimetry said = { 0 };

  if (colorimetry)
    gst_video_colorimetry_from_string (&said, colorimetry);
  if (said.range != GST_VIDEO_COLOR_RANGE_UNKNOWN)
    info->colorimetry.range = said.range;

  info->chroma_site = GST_VIDEO_CHROMA_SITE_NONE;
  if (g_strcmp0 (site, "cosited") == 0) {
    /* GStreamer 1.18 does not know this name. */
    info->chroma_site = GST_VIDEO_CHROMA_SITE_COSITED;
  } else if (site) {
    /* Its replacement came with GStreamer 1.20. */
    G_GNUC_BEGIN_IGNORE_DEPRECATIONS
    info->chroma_site = gst_video_chroma_from_string (site);
    G_GNUC_END_IGNORE_DEPRECATIONS
  }
}

gboolean
gst_clv_caps_parse (const GstCaps *caps, GstVideoInfo *info, GError **error)
{
  g_autoptr (GstCaps) plain = gst_clv_caps_to_plain (caps);

  if (!gst_clv_caps_check_linear (caps, error))
    return FALSE;

  if (!gst_caps_is_fixed (plain) || !gst_video_info_from_caps (info, plain)) {
    g_set_error_literal (error, CLV_ERROR, CLV_ERROR_BAD_FRAME,
        "The caps do not describe a picture. Give a format, a width and a "
        "height.");
    return FALSE;
  }
  if (info->interlace_mode == GST_VIDEO_INTERLACE_MODE_FIELDS ||
      info->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE) {
    g_set_error_literal (error, CLV_ERROR, CLV_ERROR_BAD_FRAME,
        "Fields that are stored apart are not supported. Put deinterlace "
        "first.");
    return FALSE;
  }
  read_colors (info, gst_caps_get_structure (plain, 0));
  return TRUE;
}

ClvFrame
gst_clv_frame_from_info (const GstVideoInfo *info, cl_mem mem)
{
  ClvFrame frame = clv_frame_layout (
      clv_format_find (GST_VIDEO_INFO_NAME (info)), info->width, info->height);

  for (gint p = 0; p < frame.format->n_planes; p++) {
    frame.planes[p].mem = mem;
    frame.planes[p].offset = (gint) info->offset[p];
    frame.planes[p].stride = info->stride[p];
  }
  return frame;
}

ClvYuvMatrix
gst_clv_matrix_from_info (const GstVideoInfo *info)
{
  GstVideoColorRange range = info->colorimetry.range;
  ClvYuvMatrix matrix = { .full_range = GST_VIDEO_INFO_IS_YUV (info)
        ? range == GST_VIDEO_COLOR_RANGE_0_255
        : range != GST_VIDEO_COLOR_RANGE_16_235 };

  if (!gst_video_color_matrix_get_Kr_Kb (
          info->colorimetry.matrix, &matrix.kr, &matrix.kb)) {
    matrix.kr = CLV_BT601_KR;
    matrix.kb = CLV_BT601_KB;
  }
  return matrix;
}

void
gst_clv_element_class_add_pad (
    gpointer klass, GstPadDirection direction, GstCaps *caps)
{
  gst_element_class_add_pad_template (klass,
      gst_pad_template_new (direction == GST_PAD_SINK ? "sink" : "src",
          direction, GST_PAD_ALWAYS, caps));
  gst_caps_unref (caps);
}

ClvColorimetry
gst_clv_colorimetry_from_info (const GstVideoInfo *info)
{
  return (ClvColorimetry){ gst_clv_matrix_from_info (info),
    (info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0,
    (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0 };
}
