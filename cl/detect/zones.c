/* SPDX-License-Identifier: MIT */
#include "zones.h"

#include <math.h>

/* Flips the bits of a row from column @x on. */
static void
flip_from (guint32 *row, int width, int x)
{
  for (int w = x / 32; w < width / 32; w++)
    row[w] ^= G_MAXUINT32 << MAX (x - 32 * w, 0);
}

/* Appends to @planes one for each polygon, and returns their number. */
static int
draw_polygons (GArray *planes, GBytes *polygons, ClvGrid grid)
{
  gsize size = 0;
  const ClvVertex *first = polygons ? g_bytes_get_data (polygons, &size) : NULL;
  const ClvVertex *a = first;
  int count = 0;

  for (gsize left = size / sizeof *a; left > 0; left--, a++) {
    if (a == first)
      g_array_set_size (planes, planes->len + CLV_BITS_INDEX (grid, 1, 0));
    if (a->x == CLV_POLYGON_END.x) {
      first = a + 1;
      count++;
      continue;
    }

    const ClvVertex *b = a[1].x == CLV_POLYGON_END.x ? first : a + 1;
    guint32 *plane = &g_array_index (
        planes, guint32, planes->len - CLV_BITS_INDEX (grid, 1, 0));

    for (int row = 0; row < grid.height; row++) {
      double y = (row + 0.5) / grid.height;

      if ((a->y <= y) == (b->y <= y))
        continue;

      double x = a->x + (y - a->y) / (b->y - a->y) * (b->x - a->x);

      flip_from (plane + CLV_BITS_INDEX (grid, 0, row), grid.width,
          (int) ceil (x * grid.width - 0.5));
    }
  }
  return count;
}

guint32 *
clv_zones_draw (GBytes *zones, GBytes *ignore, ClvGrid grid, int *n_zones)
{
  guint n_words = CLV_BITS_INDEX (grid, 1, 0);
  GArray *planes = g_array_new (FALSE, TRUE, sizeof (guint32));

  g_array_set_size (planes, n_words);
  draw_polygons (planes, ignore, grid);

  guint32 *words = (guint32 *) planes->data;

  for (guint i = n_words; i < planes->len; i++)
    words[i % n_words] |= words[i];
  for (guint i = 0; i < n_words; i++)
    words[i] = ~words[i];
  g_array_set_size (planes, n_words);
  *n_zones = draw_polygons (planes, zones, grid);
  return (guint32 *) g_array_free (planes, FALSE);
}
