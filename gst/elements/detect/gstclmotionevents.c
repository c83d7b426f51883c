/* SPDX-License-Identifier: MIT */
#include "gstclmotionevents.h"

#include <string.h>

/* The one zone there is if none has been set. */
#define WHOLE_FRAME "frame"

static void
append_box (GValue *boxes, const GstVideoRectangle *box)
{
  const gint numbers[] = { box->x, box->y, box->w, box->h };
  GValue array = G_VALUE_INIT, number = G_VALUE_INIT;

  g_value_init (&array, GST_TYPE_ARRAY);
  g_value_init (&number, G_TYPE_INT);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++) {
    g_value_set_int (&number, numbers[i]);
    gst_value_array_append_value (&array, &number);
  }
  gst_value_array_append_and_take_value (boxes, &array);
}

/* Whether @object is in any of @zones, or there are none. */
static gboolean
is_in (const GstClMotionObject *object, guint32 zones)
{
  return zones == 0 || (object->zones & zones) != 0;
}

/* Turns a zone on or off. The message has the boxes of the objects in @bit. */
static void
toggle (GstClMotionEvents *events, GstClMotionZoneState *zone,
    const GstClMotionSighting *sighting, guint32 bit)
{
  GValue boxes = G_VALUE_INIT;

  zone->active = !zone->active;
  g_value_init (&boxes, GST_TYPE_ARRAY);
  for (guint i = 0; zone->active && i < sighting->n_objects; i++) {
    if (is_in (&sighting->objects[i], bit))
      append_box (&boxes, &sighting->objects[i].box);
  }

  GstStructure *structure =
      gst_structure_new ("clv-motion", "active", G_TYPE_BOOLEAN, zone->active,
          "zone", G_TYPE_STRING, zone->name, "timestamp", G_TYPE_UINT64,
          sighting->pts, "running-time", G_TYPE_UINT64, sighting->running_time,
          "stream-time", G_TYPE_UINT64, sighting->stream_time, NULL);

  gst_structure_take_value (structure, "boxes", &boxes);
  gst_element_post_message (events->element,
      gst_message_new_element (GST_OBJECT (events->element), structure));
}

/* Makes the states those of the zones that have @names. A zone that stays keeps
 * its state, and the motion of one that has gone ends. */
static void
set_zones (GstClMotionEvents *events, const gchar *const *names, guint count)
{
  GstClMotionZoneState zones[CLV_MAX_ZONES];

  for (guint i = 0; i < count; i++)
    zones[i] = (GstClMotionZoneState){ names[i] };

  for (guint k = 0; k < events->n_zones; k++) {
    GstClMotionZoneState *old = &events->zones[k];
    guint i = 0;

    while (i < count && !g_str_equal (names[i], old->name))
      i++;
    if (i < count)
      zones[i] = *old;
    else if (old->active)
      toggle (events, old, &events->last, 0);
  }
  events->n_zones = count;
  memcpy (events->zones, zones, count * sizeof *zones);
}

gboolean
gst_cl_motion_events_update (GstClMotionEvents *events,
    const GstClMotionRules *rules, const GstClMotionSighting *sighting)
{
  static const gchar *const whole_frame[] = { WHOLE_FRAME };
  gboolean has_zones = rules->zones.count > 0, any_active = FALSE;

  events->last = (GstClMotionSighting){ sighting->pts, sighting->running_time,
    sighting->stream_time };
  set_zones (events, has_zones ? rules->zones.names : whole_frame,
      MAX (rules->zones.count, 1));

  for (guint z = 0; z < events->n_zones; z++) {
    GstClMotionZoneState *zone = &events->zones[z];
    guint32 bit = has_zones ? 1U << z : 0;
    gboolean moving = FALSE;

    for (guint i = 0; i < sighting->n_objects; i++)
      moving |= is_in (&sighting->objects[i], bit);
    zone->lasted =
        moving == zone->moving ? zone->lasted + sighting->interval : 0;
    zone->moving = moving;
    if (moving != zone->active &&
        zone->lasted >= (moving ? rules->min_duration : rules->hold))
      toggle (events, zone, sighting, bit);
    any_active |= zone->active;
  }
  return any_active;
}

void
gst_cl_motion_events_end (GstClMotionEvents *events)
{
  set_zones (events, NULL, 0);
}
