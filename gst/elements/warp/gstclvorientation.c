/* SPDX-License-Identifier: MIT */
#include "gstclvorientation.h"

/* The factors of the input's x and y in the output's x, and then in its y. */
static const struct
{
  const gchar *tag;
  gint xx, xy, yx, yy;
} turns[] = {
  [GST_VIDEO_ORIENTATION_IDENTITY] = { "rotate-0", 1, 0, 0, 1 },
  [GST_VIDEO_ORIENTATION_90R] = { "rotate-90", 0, -1, 1, 0 },
  [GST_VIDEO_ORIENTATION_180] = { "rotate-180", -1, 0, 0, -1 },
  [GST_VIDEO_ORIENTATION_90L] = { "rotate-270", 0, 1, -1, 0 },
  [GST_VIDEO_ORIENTATION_HORIZ] = { "flip-rotate-0", -1, 0, 0, 1 },
  [GST_VIDEO_ORIENTATION_VERT] = { "flip-rotate-180", 1, 0, 0, -1 },
  [GST_VIDEO_ORIENTATION_UL_LR] = { "flip-rotate-90", 0, 1, 1, 0 },
  [GST_VIDEO_ORIENTATION_UR_LL] = { "flip-rotate-270", 0, -1, -1, 0 },
};

/* The tags in @event if they have an orientation, which is put in @name. */
static GstTagList *
find_tag (GstEvent *event, const gchar **name)
{
  GstTagList *list;

  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
    return NULL;
  gst_event_parse_tag (event, &list);
  return gst_tag_list_peek_string_index (
             list, GST_TAG_IMAGE_ORIENTATION, 0, name)
      ? list
      : NULL;
}

void
gst_clv_orientation_watch (GstClvOrientation *tags, GstEvent *event)
{
  const gchar *name = NULL;
  GstTagList *list = find_tag (event, &name);

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    tags->has_stream_tag = FALSE;
  for (guint turn = 0; list && turn < G_N_ELEMENTS (turns); turn++) {
    if (!g_str_equal (name, turns[turn].tag))
      continue;
    if (gst_tag_list_get_scope (list) == GST_TAG_SCOPE_GLOBAL)
      tags->global = turn;
    else
      *tags = (GstClvOrientation){ TRUE, turn, tags->global };
  }
}

GstEvent *
gst_clv_orientation_reset_tag (GstEvent *event)
{
  const gchar *name;
  GstTagList *list = find_tag (event, &name);

  if (!list)
    return event;

  list = gst_tag_list_copy (list);
  gst_tag_list_add (list, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION,
      turns[GST_VIDEO_ORIENTATION_IDENTITY].tag, NULL);

  GstEvent *upright = gst_event_new_tag (list);

  gst_event_set_seqnum (upright, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return upright;
}

GstVideoOrientationMethod
gst_clv_orientation_resolve (
    const GstClvOrientation *tags, GstVideoOrientationMethod direction)
{
  if (direction == GST_VIDEO_ORIENTATION_AUTO)
    return tags->has_stream_tag ? tags->stream : tags->global;
  /* "custom" leaves it to the matrix. */
  return direction < G_N_ELEMENTS (turns) ? direction
                                          : GST_VIDEO_ORIENTATION_IDENTITY;
}

gboolean
gst_clv_turn_swaps_sides (GstVideoOrientationMethod turn)
{
  return turns[turn].xx == 0;
}

ClvTransform
gst_clv_turn_get_matrix (
    GstVideoOrientationMethod turn, gint width, gint height)
{
  ClvTransform matrix = { { turns[turn].xx, turns[turn].xy, 0, turns[turn].yx,
      turns[turn].yy, 0, 0, 0, 1 } };

  /* An axis that is reversed starts from its far end. */
  for (gdouble *row = matrix.m; row < matrix.m + 6; row += 3)
    row[2] = (row[0] < 0) * (width - 1) + (row[1] < 0) * (height - 1);
  return matrix;
}
