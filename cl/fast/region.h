/* SPDX-License-Identifier: MIT */
#pragma once

#include <glib.h>

/* Any part of it may lie outside the frame. */
typedef struct
{
  int x, y, width, height;
} ClvRectangle;

/* Where keypoints may be; all zero is everywhere. The contents are immutable,
 * so two regions with the same pointers are the same region. */
typedef struct
{
  /* ClvRectangles to leave out, or NULL. */
  GBytes *exclude;
  /* A byte per pixel in unpadded rows, where zero leaves out, or NULL. */
  GBytes *mask;
  int mask_width, mask_height;
} ClvRegion;

/* Makes @to, which is zeroed or a copy itself, hold references to @from's. */
void clv_region_copy (ClvRegion *to, const ClvRegion *from);
void clv_region_clear (ClvRegion *region);

/* Whether it has no mask, or one of this size. */
gboolean clv_region_fits (
    const ClvRegion *region, int width, int height, GError **error);

/* A bit for each pixel of a frame that it fits, set inside the region. Bit 0 is
 * the leftmost, and rows are padded to whole words. Free with g_free. */
guint32 *clv_region_to_bits (const ClvRegion *region, int width, int height);
