/* SPDX-License-Identifier: MIT */
#include "region.h"

#include "cl/runtime/plane.h"

#include <string.h>

void
clv_region_copy (ClvRegion *to, const ClvRegion *from)
{
  ClvRegion old = *to;

  *to = *from;
  if (to->exclude)
    g_bytes_ref (to->exclude);
  if (to->mask)
    g_bytes_ref (to->mask);
  clv_region_clear (&old);
}

void
clv_region_clear (ClvRegion *region)
{
  g_clear_pointer (&region->exclude, g_bytes_unref);
  g_clear_pointer (&region->mask, g_bytes_unref);
}

gboolean
clv_region_fits (const ClvRegion *region, int width, int height, GError **error)
{
  if (!region->mask ||
      (region->mask_width == width && region->mask_height == height))
    return TRUE;

  g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
      "The mask is %dx%d, but the frame is %dx%d. Set a mask of the frame's "
      "size.",
      region->mask_width, region->mask_height, width, height);
  return FALSE;
}

static void
pack_row (guint32 *words, const guint8 *mask, int width)
{
  for (int x = 0; x < width; x += 32) {
    guint32 word = 0;

    for (int bit = 0; bit < MIN (32, width - x); bit++)
      word |= (guint32) (mask[x + bit] != 0) << bit;
    words[x / 32] = word;
  }
}

static void
clear_span (guint32 *words, int left, int right)
{
  while (left < right) {
    int length = MIN (32 - left % 32, right - left);

    words[left / 32] &= ~(G_MAXUINT32 >> (32 - length) << left % 32);
    left += length;
  }
}

guint32 *
clv_region_to_bits (const ClvRegion *region, int width, int height)
{
  gsize row_words = clv_div_up (width, 32), size = 0;
  guint32 *words = g_new (guint32, row_words * height);
  const ClvRectangle *rectangles =
      region->exclude ? g_bytes_get_data (region->exclude, &size) : NULL;

  if (region->mask) {
    const guint8 *mask = g_bytes_get_data (region->mask, NULL);

    for (int y = 0; y < height; y++)
      pack_row (words + y * row_words, mask + y * width, width);
  } else {
    memset (words, 0xff, row_words * height * sizeof *words);
  }

  for (gsize i = 0; i < size / sizeof *rectangles; i++) {
    const ClvRectangle *r = &rectangles[i];
    int right = CLAMP ((gint64) r->x + r->width, 0, width);
    int bottom = CLAMP ((gint64) r->y + r->height, 0, height);

    for (int y = MAX (r->y, 0); y < bottom; y++)
      clear_span (words + y * row_words, MAX (r->x, 0), right);
  }
  return words;
}
