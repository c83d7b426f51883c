/* SPDX-License-Identifier: MIT */
#include "gstclvconvertcaps.h"

#include "gst/base/gstclvcaps.h"

/* @caps with any colours, in any of the formats of @formats. */
static GstCaps *
converted (const GstCaps *caps, const GstCaps *formats)
{
  GstCaps *all = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *copy = gst_structure_copy (gst_caps_get_structure (caps, i));

    gst_structure_remove_fields (copy, "colorimetry", "chroma-site", NULL);
    gst_structure_set_value (copy, "format",
        gst_structure_get_value (
            gst_caps_get_structure (formats, 0), "format"));
    all = gst_caps_merge_structure (all, copy);
  }
  return all;
}

/* The inputs that release 1.0 could make @outputs of: those of the same format,
 * and 8-bit YUV for RGB. */
static GstCaps *
first_inputs (GstCaps *outputs)
{
  g_autoptr (GstCaps) any =
      gst_clv_caps_new_first_formats (GST_CLV_ALL_MODELS, TRUE);
  g_autoptr (GstCaps) rgb =
      gst_clv_caps_new_first_formats (1 << CLV_MODEL_RGB, FALSE);
  g_autoptr (GstCaps) yuv =
      gst_clv_caps_new_first_formats (1 << CLV_MODEL_YUV, FALSE);
  g_autoptr (GstCaps) rgb_outputs = gst_caps_intersect (outputs, rgb);

  return gst_caps_merge (
      gst_caps_intersect_full (outputs, any, GST_CAPS_INTERSECT_FIRST),
      converted (rgb_outputs, yuv));
}

GstCaps *
gst_clv_convert_caps_transform (
    GstCaps *caps, GstPadDirection direction, GstCaps *filter)
{
  g_autoptr (GstCaps) formats = gst_clv_caps_new (TRUE);

  if (direction == GST_PAD_SINK)
    return gst_clv_caps_filter (
        gst_caps_merge (gst_caps_ref (caps), converted (caps, formats)),
        filter);

  /* A source that gives no filter goes by the order. */
  g_autoptr (GstCaps) first = first_inputs (caps);
  g_autoptr (GstCaps) all = gst_caps_merge (
      gst_caps_merge (gst_caps_ref (first), gst_caps_ref (caps)),
      converted (caps, formats));

  return gst_clv_caps_offer (gst_clv_caps_with_dmabuf (all), filter, first);
}

/* How bad a choice @to is for frames in @from. Each reason outweighs all that
 * follow it. */
static guint
get_loss (const ClvFormat *from, const ClvFormat *to)
{
  const ClvComponent *in = &from->components[1], *out = &to->components[1];
  gboolean is_first = to < clv_formats + CLV_N_FIRST_FORMATS;
  /* Applications rely on release 1.0's one conversion, whichever RGB they named
   * first. */
  gboolean as_first = from < clv_formats + CLV_N_FIRST_FORMATS && is_first &&
      from->common && from->model == CLV_MODEL_YUV &&
      to->model == CLV_MODEL_RGB;
  const gboolean reasons[] = {
    to != from,
    !as_first,
    to->model == CLV_MODEL_GRAY && from->model != CLV_MODEL_GRAY,
    !is_first,
    to->depth > from->depth,
    from->has_alpha && !to->has_alpha,
    to->model != from->model,
    to->depth < from->depth,
    in->shift_x < out->shift_x || in->shift_y < out->shift_y,
    out->shift_x < in->shift_x || out->shift_y < in->shift_y,
    to->n_planes != from->n_planes && !as_first,
  };
  guint loss = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (reasons); i++)
    loss = loss << 1 | reasons[i];
  return loss;
}

/* The format among those of @caps that loses least, and of equals the first. */
static const ClvFormat *
choose_format (const ClvFormat *from, const GstCaps *caps)
{
  const ClvFormat *best = NULL;

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GValue *names =
        gst_structure_get_value (gst_caps_get_structure (caps, i), "format");
    gboolean is_list = GST_VALUE_HOLDS_LIST (names);

    for (guint n = 0; n < (is_list ? gst_value_list_get_size (names) : 1);
         n++) {
      const ClvFormat *format = clv_format_find (g_value_get_string (
          is_list ? gst_value_list_get_value (names, n) : names));

      if (format && (!best || get_loss (from, format) < get_loss (from, best)))
        best = format;
    }
  }
  return best ? best : from;
}

/* Takes @caps, and narrows them to those that can have @value in @field. */
static GstCaps *
prefer_value (GstCaps *caps, const gchar *field, const gchar *value)
{
  g_autoptr (GstCaps) preferred =
      gst_caps_new_simple ("video/x-raw", field, G_TYPE_STRING, value, NULL);

  return gst_clv_caps_prefer (caps, preferred);
}

/* The same for the value that @given has. If it leaves that unsaid, so do the
 * caps, unless they insist on one: then they get @meant if they allow it. */
static GstCaps *
keep_field (GstCaps *caps, const GstStructure *given, const gchar *field,
    const gchar *meant)
{
  const gchar *said = gst_structure_get_string (given, field);

  if (said)
    caps = prefer_value (caps, field, said);
  if (meant &&
      gst_structure_has_field (gst_caps_get_structure (caps, 0), field))
    caps = prefer_value (caps, field, meant);
  return caps;
}

GstCaps *
gst_clv_convert_caps_fixate (const GstCaps *caps, GstCaps *othercaps)
{
  const GstStructure *given = gst_caps_get_structure (caps, 0);
  GstVideoInfo info;

  if (!gst_clv_caps_parse (caps, &info, NULL))
    return othercaps;

  const ClvFormat *from = clv_format_find (GST_VIDEO_INFO_NAME (&info));
  const ClvFormat *to = choose_format (from, othercaps);
  g_autofree gchar *colorimetry =
      gst_video_colorimetry_to_string (&info.colorimetry);

  othercaps = prefer_value (othercaps, "format", to->name);
  if (from->model == to->model) {
    othercaps = keep_field (othercaps, given, "colorimetry", colorimetry);
    othercaps = keep_field (othercaps, given, "chroma-site",
        info.chroma_site == GST_VIDEO_CHROMA_SITE_NONE ? "jpeg" : NULL);
  } else if (to->components[1].shift_x > 0) {
    /* Other elements would guess another site from the size. */
    othercaps = prefer_value (othercaps, "chroma-site", "jpeg");
  }
  return othercaps;
}
