/* SPDX-License-Identifier: MIT */
#include "gstclvgeometry.h"

#include <math.h>
#include <stdlib.h>

#define PAR "pixel-aspect-ratio"

GstClvShape
gst_clv_shape_from_structure (const GstStructure *structure)
{
  GstClvShape shape = { 1, 1, 1, 1 };

  gst_structure_get_int (structure, "width", &shape.width);
  gst_structure_get_int (structure, "height", &shape.height);
  gst_structure_get_fraction (structure, PAR, &shape.par_n, &shape.par_d);
  if (shape.par_n <= 0)
    shape.par_n = shape.par_d = 1;
  return shape;
}

GstClvShape
gst_clv_shape_from_info (const GstVideoInfo *info)
{
  return (GstClvShape){ info->width, info->height, MAX (info->par_n, 1),
    info->par_d };
}

/* The width at which the height and pixels of @to show @from undistorted. */
static gdouble
ideal_width (GstClvShape from, GstClvShape to)
{
  return (gdouble) to.height * from.width * from.par_n * to.par_d /
      ((gdouble) from.height * from.par_d * to.par_n);
}

static gdouble
ideal_height (GstClvShape from, GstClvShape to)
{
  return (gdouble) to.width * from.height * from.par_d * to.par_n /
      ((gdouble) from.width * from.par_n * to.par_d);
}

/* The nearest positive multiple of @unit. */
static gint
round_to (gdouble size, gint unit)
{
  return unit * (gint) CLAMP (round (size / unit), 1, G_MAXINT / unit);
}

static gboolean
is_fixed (const GstStructure *structure, const gchar *field)
{
  return gst_value_is_fixed (gst_structure_get_value (structure, field));
}

static gint
nearest_allowed (const GstStructure *allowed, const gchar *field, gint size)
{
  g_autoptr (GstStructure) copy = gst_structure_copy (allowed);

  gst_structure_fixate_field_nearest_int (copy, field, size);
  gst_structure_get_int (copy, field, &size);
  return size;
}

/* Gives @shape the allowed pixels that are nearest to @n / @d, and returns
 * whether they are just that. */
static gboolean
choose_pixels (GstClvShape *shape, GstStructure *allowed, gint64 n, gint64 d)
{
  gint64 divisor = gst_util_greatest_common_divisor_int64 (n, d);

  for (n /= divisor, d /= divisor; n > G_MAXINT || d > G_MAXINT;) {
    n = (n + 1) / 2;
    d = (d + 1) / 2;
  }
  if (!gst_structure_has_field (allowed, PAR))
    gst_structure_set (
        allowed, PAR, GST_TYPE_FRACTION, (gint) n, (gint) d, NULL);
  gst_structure_fixate_field_nearest_fraction (
      allowed, PAR, (gint) n, (gint) d);

  GstClvShape chosen = gst_clv_shape_from_structure (allowed);

  shape->par_n = chosen.par_n;
  shape->par_d = chosen.par_d;
  return chosen.par_n * d == chosen.par_d * n;
}

/* Keeps the shape by changing one side of @start: the width if that is allowed,
 * else the height. Failing both, the one that distorts less if @closest. */
static GstClvShape
adjust_side (GstClvShape from, GstClvShape start, const GstStructure *allowed,
    gboolean closest)
{
  gint width = round_to (ideal_width (from, start), 1);
  gint height = round_to (ideal_height (from, start), 1);
  GstClvShape wide = start, tall = start;

  wide.width = nearest_allowed (allowed, "width", width);
  tall.height = nearest_allowed (allowed, "height", height);
  if (is_fixed (allowed, "width"))
    return tall;
  if (is_fixed (allowed, "height") || wide.width == width)
    return wide;
  if (tall.height == height)
    return tall;
  if (!closest)
    return start;
  return (gint64) start.width * abs (tall.height - height) <
          (gint64) start.height * abs (wide.width - width)
      ? tall
      : wide;
}

static void
set_size (GstStructure *structure, GstClvShape shape)
{
  gst_structure_set (structure, "width", G_TYPE_INT, shape.width, "height",
      G_TYPE_INT, shape.height, NULL);
}

void
gst_clv_geometry_fixate (GstClvShape from, GstStructure *to)
{
  gboolean fixed_pixels =
      gst_structure_has_field (to, PAR) && is_fixed (to, PAR);
  GstClvShape shape = { nearest_allowed (to, "width", from.width),
    nearest_allowed (to, "height", from.height) };

  if (!choose_pixels (&shape, to,
          (gint64) from.width * from.par_n * shape.height,
          (gint64) from.height * from.par_d * shape.width))
    shape = adjust_side (from, shape, to, fixed_pixels);
  set_size (to, shape);
}

void
gst_clv_geometry_fixate_side (
    GstClvShape from, gint width, gint height, GstStructure *to)
{
  GstClvShape shape = { nearest_allowed (to, "width", width),
    nearest_allowed (to, "height", height) };

  choose_pixels (&shape, to, 1, 1);
  if (width > 0)
    shape.height = nearest_allowed (
        to, "height", round_to (ideal_height (from, shape), 2));
  else
    shape.width =
        nearest_allowed (to, "width", round_to (ideal_width (from, shape), 2));
  set_size (to, shape);
}

GstVideoRectangle
gst_clv_geometry_letterbox (
    GstClvShape from, GstClvShape to, gint align_x, gint align_y)
{
  gdouble width = ideal_width (from, to), height = ideal_height (from, to);
  GstVideoRectangle picture = { 0, 0, to.width, to.height };

  if (fabs (width - to.width) <= 1 || fabs (height - to.height) <= 1)
    return picture;

  if (width < to.width)
    picture.w = MIN (round_to (width, align_x), to.width);
  else
    picture.h = MIN (round_to (height, align_y), to.height);
  picture.x = (to.width - picture.w) / (2 * align_x) * align_x;
  picture.y = (to.height - picture.h) / (2 * align_y) * align_y;
  return picture;
}

void
gst_clv_geometry_move_box (GstVideoRectangle *box, const ClvMapping *mapping)
{
  gdouble edges[4] = { box->x, box->y, (gdouble) box->x + box->w,
    (gdouble) box->y + box->h };
  gint moved[4] = { 0 };

  if (clv_mapping_apply_box (mapping, FALSE, edges)) {
    /* Halves go up, whichever way the arithmetic has rounded them. */
    for (gint i = 0; i < 4; i++)
      moved[i] = (gint) CLAMP (floor (edges[i] + 0.5 + 1e-6), -1e9, 1e9);
  }
  *box = (GstVideoRectangle){ moved[0], moved[1], moved[2] - moved[0],
    moved[3] - moved[1] };
}
