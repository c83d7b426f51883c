/* SPDX-License-Identifier: MIT */
#include "gstclvanalytics.h"

#include "gstclvgeometry.h"

#include <string.h>

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

gboolean
gst_clv_analytics_is_meta (const GstMeta *meta)
{
  return g_str_equal (
      g_type_name (meta->info->api), "GstAnalyticsRelationMetaAPI");
}

#ifdef HAVE_ANALYTICS

/* Where an item lies in the frame. */
typedef struct
{
  GstVideoRectangle box;
  /* Whether it has a mask or an angle, which cannot follow a turn. */
  gboolean rigid;
  /* Where the item's data has the four numbers of @box, in bytes. */
  gsize offset;
} Place;

/* Returns FALSE if @item has no place, as a class or a track has none. */
static gboolean
get_place (GstAnalyticsMtd *item, Place *place)
{
  GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type (item);
  GstVideoRectangle *box = &place->box;
  gfloat angle = 0, confidence;

#if GST_CHECK_VERSION(1, 26, 0)
  if (type == gst_analytics_segmentation_mtd_get_mtd_type ()) {
    g_autoptr (GstBuffer) mask = gst_analytics_segmentation_mtd_get_mask (
        item, &box->x, &box->y, (guint *) &box->w, (guint *) &box->h);

    place->rigid = TRUE;
    place->offset = 2 * sizeof (gpointer);
    return mask != NULL;
  }
  gboolean found = type == gst_analytics_od_mtd_get_mtd_type () &&
      gst_analytics_od_mtd_get_oriented_location (
          item, &box->x, &box->y, &box->w, &box->h, &angle, &confidence);
#else
  gboolean found = type == gst_analytics_od_mtd_get_mtd_type () &&
      gst_analytics_od_mtd_get_location (
          item, &box->x, &box->y, &box->w, &box->h, &confidence);
#endif
  place->rigid = angle != 0;
  place->offset = sizeof (GQuark);
  return found;
}

/* GstAnalytics has no setters, and building the meta anew would lose the kinds
 * of item that we do not know. So this writes into the item's data, if what the
 * getter gave is there, which shows that the layout is the one we expect. */
static gboolean
set_box (
    GstAnalyticsMtd *item, const Place *place, const GstVideoRectangle *box)
{
  guint8 *data =
      gst_analytics_relation_meta_get_mtd_data (item->meta, item->id);

  if (memcmp (data + place->offset, &place->box, sizeof *box) != 0)
    return FALSE;
  memcpy (data + place->offset, box, sizeof *box);
  return TRUE;
}

gboolean
gst_clv_analytics_move (GstMeta *meta, const ClvMapping *mapping)
{
  ClvScaling by;
  gboolean upright = clv_mapping_get_scaling (mapping, &by) && by.scale_x > 0 &&
      by.scale_y > 0;
  gpointer state = NULL;
  GstAnalyticsMtd item;

  while (gst_analytics_relation_meta_iterate ((GstAnalyticsRelationMeta *) meta,
      &state, GST_ANALYTICS_MTD_TYPE_ANY, &item)) {
    Place place;

    if (!get_place (&item, &place))
      continue;

    GstVideoRectangle box = place.box;

    gst_clv_geometry_move_box (&box, mapping);
    if ((place.rigid && !upright) || !set_box (&item, &place, &box))
      return FALSE;
  }
  return TRUE;
}

#else

gboolean
gst_clv_analytics_move (GstMeta *meta, const ClvMapping *mapping)
{
  return FALSE;
}

#endif
