/* SPDX-License-Identifier: MIT */
#include "gstcloverlayboxes.h"

#include "gst/clv/gstclvboxes.h"

#include <string.h>

/* Each digit is one path through the points of a grid numbered like this:
 *
 *   0 1
 *   2 3
 *   4 5 */
static const gchar *const digit_paths[] = { "01540", "15", "013245", "0132354",
  "02315", "102354", "104532", "015", "0154023", "320154" };

/* Neighbouring ids get colours that are easy to tell apart. */
static const gfloat colors[][4] = { { 1, 1, 1, 1 }, { 0.3F, 1, 0.4F, 1 },
  { 1, 0.45F, 0.9F, 1 }, { 0.3F, 0.85F, 1, 1 }, { 1, 0.9F, 0.2F, 1 },
  { 1, 0.5F, 0.3F, 1 }, { 0.7F, 0.65F, 1, 1 } };

/* Follows @path through the grid above, stretched over the given rectangle. */
static void
add_path (GArray *lines, const gchar *path, const gfloat place[4],
    const gfloat color[4])
{
  for (; path[1]; path++) {
    ClvOverlayLine line;

    for (gint end = 0; end < 2; end++) {
      gfloat *point = end ? line.to : line.from;
      gint column = (path[end] - '0') % 2, row = (path[end] - '0') / 2;

      point[0] = place[0] + place[2] * column;
      point[1] = place[1] + place[3] * row / 2;
    }
    memcpy (line.color, color, sizeof line.color);
    g_array_append_val (lines, line);
  }
}

void
gst_cl_overlay_outline_boxes (
    GArray *lines, GstBuffer *buffer, gfloat digit_height)
{
  guint count;
  g_autofree GstClvBox *boxes = gst_clv_buffer_get_boxes (buffer, &count);

  for (const GstClvBox *box = boxes; count-- > 0; box++) {
    const gfloat *color =
        colors[box->id > 0 ? 1 + (box->id - 1) % (G_N_ELEMENTS (colors) - 1)
                           : 0];
    gchar id[16];

    add_path (lines, digit_paths[0],
        (gfloat[]){ box->x, box->y, box->width - 1.0F, box->height - 1.0F },
        color);
    g_snprintf (id, sizeof id, "%d", box->id);
    for (gint i = 0; box->id > 0 && id[i]; i++)
      add_path (lines, digit_paths[id[i] - '0'],
          (gfloat[]){ box->x + digit_height * (0.4F + 0.85F * i),
              box->y + digit_height * 0.4F, digit_height / 2, digit_height },
          color);
  }
}
