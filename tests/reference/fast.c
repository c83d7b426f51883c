/* SPDX-License-Identifier: MIT */
#include "fast.h"

static const int ring[16][2] = { { 0, -3 }, { 1, -3 }, { 2, -2 }, { 3, -1 },
  { 3, 0 }, { 3, 1 }, { 2, 2 }, { 1, 3 }, { 0, 3 }, { -1, 3 }, { -2, 2 },
  { -3, 1 }, { -3, 0 }, { -3, -1 }, { -2, -2 }, { -1, -3 } };

/* The largest threshold at which the pixel is a corner; below 1 for none. */
static int
score_of (const Picture *picture, int x, int y)
{
  int centre = picture_row (picture, 0, y)[x], differences[16 + 8], score = 0;

  for (int k = 0; k < 16; k++)
    differences[k] =
        picture_row (picture, 0, y + ring[k][1])[x + ring[k][0]] - centre;
  for (int k = 0; k < 8; k++)
    differences[16 + k] = differences[k];

  for (int start = 0; start < 16; start++) {
    int above = 255, below = 255;

    for (int k = start; k < start + 9; k++) {
      above = MIN (above, differences[k]);
      below = MIN (below, -differences[k]);
    }
    score = MAX (score, MAX (above, below) - 1);
  }
  return score;
}

static gboolean
is_peak (const guint8 *score, int stride)
{
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      if ((dx || dy) && score[dy * stride + dx] >= *score)
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
is_allowed (const ClvRegion *region, gint64 x, gint64 y)
{
  gsize size = 0;
  const ClvRectangle *r =
      region->exclude ? g_bytes_get_data (region->exclude, &size) : NULL;
  const guint8 *mask =
      region->mask ? g_bytes_get_data (region->mask, NULL) : NULL;

  for (gsize i = 0; i < size / sizeof *r; i++) {
    if (x >= r[i].x && x - r[i].x < r[i].width && y >= r[i].y &&
        y - r[i].y < r[i].height)
      return FALSE;
  }
  return !mask || mask[y * region->mask_width + x];
}

static GArray *
find_corners (const Picture *picture, const ClvFastParams *params)
{
  int width = picture->frame.width, height = picture->frame.height;
  guint8 *scores = g_malloc0 ((gsize) width * height);
  GArray *corners = g_array_new (FALSE, FALSE, sizeof (ClvKeypoint));

  for (int y = 3; y < height - 3; y++) {
    for (int x = 3; x < width - 3; x++) {
      int score = score_of (picture, x, y);

      scores[y * width + x] = score >= params->threshold ? score : 0;
    }
  }
  for (int y = 3; y < height - 3; y++) {
    for (int x = 3; x < width - 3; x++) {
      const guint8 *score = &scores[y * width + x];
      ClvKeypoint corner = { x, y, *score };

      if (*score && (!params->nonmax_suppression || is_peak (score, width)) &&
          is_allowed (&params->region, x, y))
        g_array_append_val (corners, corner);
    }
  }
  g_free (scores);
  return corners;
}

static int
compare_scores (gconstpointer a, gconstpointer b)
{
  return (int) ((const ClvKeypoint *) b)->score -
      (int) ((const ClvKeypoint *) a)->score;
}

GArray *
reference_fast (
    const Picture *picture, const ClvFastParams *params, guint *total)
{
  g_autoptr (GArray) corners = find_corners (picture, params);
  GArray *list = g_array_new (FALSE, FALSE, sizeof (ClvKeypoint));
  int cap = params->max_keypoints ? params->max_keypoints : 1000000;
  int n_cells = params->grid_columns * params->grid_rows, left = cap;
  int *in_cell = g_new0 (int, n_cells);
  gboolean *in_share = g_new0 (gboolean, corners->len);

  /* The sort is stable, so ties stay in raster order. */
  g_array_sort (corners, compare_scores);

  for (guint i = 0; i < corners->len; i++) {
    const ClvKeypoint *corner = &g_array_index (corners, ClvKeypoint, i);
    int column = (int) corner->x * params->grid_columns / picture->frame.width;
    int row = (int) corner->y * params->grid_rows / picture->frame.height;

    in_share[i] =
        in_cell[row * params->grid_columns + column]++ < cap / n_cells;
    left -= in_share[i];
  }
  for (guint i = 0; i < corners->len; i++) {
    if (in_share[i] || left-- > 0)
      g_array_append_val (list, g_array_index (corners, ClvKeypoint, i));
  }
  *total = corners->len;
  g_free (in_cell);
  g_free (in_share);
  return list;
}
