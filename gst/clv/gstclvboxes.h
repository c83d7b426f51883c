/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/clv-prelude.h>

G_BEGIN_DECLS

/**
 * GstClvBox:
 * @id: the object's id from clboxtracker, which counts from 1, or else whatever
 *   the meta's maker has set
 * @label: what the detector called it, which lasts as long as the process
 * @confidence: the detector's, or 1 if it gave none
 * @x: the left edge, with 0 at the edge of the buffer's frame
 * @y: the top edge
 * @width: in pixels
 * @height: in pixels
 *
 * What a #GstVideoRegionOfInterestMeta says. The confidence is the double
 * `confidence` in its parameter `detection`.
 *
 * Since: 1.1
 */
typedef struct
{
  gint id;
  const gchar *label;
  gdouble confidence;
  guint x;
  guint y;
  guint width;
  guint height;

  /*< private >*/
  gpointer _gst_reserved[2];
} GstClvBox;

/**
 * gst_clv_buffer_get_boxes:
 * @buffer: a #GstBuffer
 * @count: (out): how many there are
 *
 * Does not block.
 *
 * Returns: (transfer full) (array length=count): a box for each of
 *   @buffer's regions of interest, in the order they were added, for g_free();
 *   %NULL if there are none
 *
 * Since: 1.1
 */
GST_CLV_API
GstClvBox *gst_clv_buffer_get_boxes (GstBuffer *buffer, guint *count);

G_END_DECLS
