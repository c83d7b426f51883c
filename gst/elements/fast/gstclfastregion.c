/* SPDX-License-Identifier: MIT */
#include "gstclfastregion.h"

#include "gst/base/gstclvlayout.h"

static gboolean
read_rectangle (const GValue *value, ClvRectangle *rectangle)
{
  gint numbers[4];

  if (!GST_VALUE_HOLDS_ARRAY (value) || gst_value_array_get_size (value) != 4)
    return FALSE;
  for (guint i = 0; i < 4; i++) {
    const GValue *number = gst_value_array_get_value (value, i);

    if (!G_VALUE_HOLDS_INT (number))
      return FALSE;
    numbers[i] = g_value_get_int (number);
  }
  *rectangle = (ClvRectangle){ numbers[0], numbers[1], numbers[2], numbers[3] };
  return rectangle->width >= 0 && rectangle->height >= 0;
}

gboolean
gst_cl_fast_parse_exclude (const GValue *array, gpointer bytes, GError **error)
{
  guint count = gst_value_array_get_size (array);
  g_autoptr (GByteArray) rectangles = g_byte_array_new ();

  for (guint i = 0; i < count; i++) {
    ClvRectangle rectangle;

    if (!read_rectangle (gst_value_array_get_value (array, i), &rectangle)) {
      g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
          "Entry %u is not a rectangle. Write <<x,y,width,height>,...> with "
          "integers, and no negative width or height.",
          i + 1);
      return FALSE;
    }
    g_byte_array_append (rectangles, (guint8 *) &rectangle, sizeof rectangle);
  }
  if (count > 0)
    *(GBytes **) bytes =
        g_byte_array_free_to_bytes (g_steal_pointer (&rectangles));
  return TRUE;
}

static gboolean
read_mask_info (GstSample *sample, GstVideoInfo *info, GError **error)
{
  GstCaps *caps = gst_sample_get_caps (sample);

  if (caps && gst_caps_is_fixed (caps) &&
      gst_video_info_from_caps (info, caps) &&
      info->finfo->format == GST_VIDEO_FORMAT_GRAY8 &&
      MIN (info->width, info->height) > 0 &&
      MAX (info->width, info->height) <= CLV_MAX_SIDE)
    return TRUE;

  g_autofree gchar *text = gst_caps_to_string (caps);

  g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
      "A mask needs GRAY8 video caps with the frame's size, but has %s.", text);
  return FALSE;
}

gboolean
gst_cl_fast_parse_mask (const GValue *value, gpointer mask, GError **error)
{
  GstSample *sample = g_value_get_boxed (value);
  GstVideoInfo info;
  GstClvLayout layout;

  if (!sample)
    return TRUE;
  if (!read_mask_info (sample, &info, error))
    return FALSE;

  GstBuffer *buffer = gst_sample_get_buffer (sample);

  if (!buffer) {
    g_set_error_literal (error, CLV_ERROR, CLV_ERROR_SETTINGS,
        "The sample has no buffer. Make it with one that holds the mask.");
    return FALSE;
  }
  if (!gst_clv_layout_parse (&layout, buffer, &info, error))
    return FALSE;

  gsize size = (gsize) info.width * info.height;
  g_autofree guint8 *pixels = g_malloc (size);

  info.stride[0] = info.width;
  if (!gst_clv_layout_copy (&layout, buffer, 1, &info, pixels, error))
    return FALSE;

  *(GstClFastMask *) mask =
      (GstClFastMask){ g_bytes_new_take (g_steal_pointer (&pixels), size),
        info.width, info.height };
  return TRUE;
}
