/* SPDX-License-Identifier: MIT */
#include "gstclvregions.h"

#include <math.h>

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

static void
clear_object (gpointer object)
{
  g_bytes_unref (((ClvTarget *) object)->details);
}

GArray *
gst_clv_regions_new (void)
{
  GArray *regions = g_array_new (FALSE, FALSE, sizeof (ClvTarget));

  g_array_set_clear_func (regions, clear_object);
  return regions;
}

static void
free_params (gpointer params)
{
  g_list_free_full (params, (GDestroyNotify) gst_structure_free);
}

/* Takes @params. The bytes are its first link. */
static void
append (GArray *regions, GQuark label, GList *params, ClvBox box)
{
  ClvTarget object = { box, label,
    params ? g_bytes_new_with_free_func (
                 params, sizeof *params, free_params, params)
           : NULL };

  g_array_append_val (regions, object);
}

void
gst_clv_regions_append (
    GArray *regions, GQuark label, gdouble confidence, ClvBox box)
{
  append (regions, label,
      g_list_append (NULL,
          gst_structure_new (
              "detection", "confidence", G_TYPE_DOUBLE, confidence, NULL)),
      box);
}

#ifdef HAVE_ANALYTICS
static gboolean
next_detection (GstAnalyticsRelationMeta *meta, gpointer *state,
    GstAnalyticsODMtd *detection, GstVideoRectangle *box, gfloat *confidence)
{
  return meta &&
      gst_analytics_relation_meta_iterate (
          meta, state, gst_analytics_od_mtd_get_mtd_type (), detection) &&
      gst_analytics_od_mtd_get_location (
          detection, &box->x, &box->y, &box->w, &box->h, confidence);
}

static void
read_detections (GArray *regions, GstBuffer *buffer)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsODMtd detection;
  gpointer state = NULL;
  GstVideoRectangle box;
  gfloat confidence;

  while (next_detection (meta, &state, &detection, &box, &confidence))
    gst_clv_regions_append (regions,
        gst_analytics_od_mtd_get_obj_type (&detection), confidence,
        (ClvBox){ box.x, box.y, box.w, box.h });
}

/* Whether @box, which may reach past the frame, is the one that @roi was cut
 * from. Only the frame's left and top edges are known here. */
static gboolean
is_same_box (GstVideoRectangle box, const GstVideoRegionOfInterestMeta *roi)
{
  return MAX (box.x, 0) == (gint) roi->x && MAX (box.y, 0) == (gint) roi->y &&
      (gint64) box.x + box.w >= roi->x + roi->w &&
      (gint64) box.y + box.h >= roi->y + roi->h;
}

/* A detection that is there already keeps whatever is related to it. */
static void
attach_detection (GstBuffer *buffer, GstVideoRegionOfInterestMeta *roi)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);
  const GstStructure *said =
      gst_video_region_of_interest_meta_get_param (roi, "detection");
  GstAnalyticsTrackingMtd tracking;
  GstAnalyticsODMtd detection;
  gdouble confidence = 1;
  gboolean found = FALSE;
  gpointer state = NULL;
  GstVideoRectangle box;
  gfloat unused;

  while (!found && next_detection (meta, &state, &detection, &box, &unused))
    found = gst_analytics_od_mtd_get_obj_type (&detection) == roi->roi_type &&
        is_same_box (box, roi);
  if (said)
    gst_structure_get_double (said, "confidence", &confidence);
  if (!meta)
    meta = gst_buffer_add_analytics_relation_meta (buffer);

  if ((found ||
          gst_analytics_relation_meta_add_od_mtd (meta, roi->roi_type, roi->x,
              roi->y, roi->w, roi->h, confidence, &detection)) &&
      roi->id > 0 &&
      gst_analytics_relation_meta_add_tracking_mtd (
          meta, roi->id, GST_BUFFER_PTS (buffer), &tracking))
    gst_analytics_relation_meta_set_relation (
        meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id, tracking.id);
}
#endif

/* A meta that its pool has locked stays, and its parameters with it. */
static gboolean
take_region (GstBuffer *buffer, GstMeta **meta, gpointer regions)
{
  if ((*meta)->info->api != GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    return TRUE;

  const GstVideoRegionOfInterestMeta *roi =
      (GstVideoRegionOfInterestMeta *) *meta;

  append (regions, roi->roi_type,
      g_list_copy_deep (
          roi->params, (GCopyFunc) (GCallback) gst_structure_copy, NULL),
      (ClvBox){ roi->x, roi->y, roi->w, roi->h });
  if (!GST_META_FLAG_IS_SET (*meta, GST_META_FLAG_LOCKED))
    *meta = NULL;
  return TRUE;
}

void
gst_clv_regions_take (GArray *regions, GstBuffer *buffer)
{
  G_GNUC_UNUSED guint before = regions->len;

  gst_buffer_foreach_meta (buffer, take_region, regions);
#ifdef HAVE_ANALYTICS
  if (regions->len == before)
    read_detections (regions, buffer);
#endif
}

void
gst_clv_region_attach (GstBuffer *buffer, const ClvTarget *object)
{
  const ClvBox *box = &object->box;
  gdouble right = round (box->x + box->width),
          bottom = round (box->y + box->height);
  gdouble left = CLAMP (round (box->x), 0, MAX (right - 1, 0)),
          top = CLAMP (round (box->y), 0, MAX (bottom - 1, 0));
  GstVideoRegionOfInterestMeta *roi =
      gst_buffer_add_video_region_of_interest_meta_id (buffer, object->label,
          (guint) left, (guint) top, (guint) MAX (right - left, 1),
          (guint) MAX (bottom - top, 1));

  roi->id = object->id;
  for (const GList *link =
           object->details ? g_bytes_get_data (object->details, NULL) : NULL;
       link; link = link->next)
    gst_video_region_of_interest_meta_add_param (
        roi, gst_structure_copy (link->data));
#ifdef HAVE_ANALYTICS
  attach_detection (buffer, roi);
#endif
}
