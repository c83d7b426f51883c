/* SPDX-License-Identifier: MIT */
/* Decides when motion begins and ends in each zone, and posts the messages. */
#pragma once

#include "gstclmotionzones.h"

#include <gst/video/gstvideosink.h>

typedef struct
{
  GstClMotionZones zones;
  GstClockTime min_duration, hold;
} GstClMotionRules;

/* An object, in the frame's pixels. */
typedef struct
{
  GstVideoRectangle box;
  /* Bit i is set if it reaches into zone i. */
  guint32 zones;
} GstClMotionObject;

/* What one frame shows. */
typedef struct
{
  GstClockTime pts, running_time, stream_time;
  /* Since the previous frame. It is always valid. */
  GstClockTime interval;
  const GstClMotionObject *objects;
  guint n_objects;
} GstClMotionSighting;

typedef struct
{
  const gchar *name;
  /* Whether motion has been announced, and whether the last frame had any. */
  gboolean active, moving;
  /* For how long frames have been as the last one was. */
  GstClockTime lasted;
} GstClMotionZoneState;

/* Start it with the element alone. Only one thread may use it at a time. */
typedef struct
{
  GstElement *element;

  /*< private >*/
  GstClMotionZoneState zones[CLV_MAX_ZONES];
  guint n_zones;
  /* The last frame's times. */
  GstClMotionSighting last;
} GstClMotionEvents;

/* Takes the next frame, and returns whether motion is going on in any zone. */
gboolean gst_cl_motion_events_update (GstClMotionEvents *events,
    const GstClMotionRules *rules, const GstClMotionSighting *sighting);

/* Ends all motion, at the time of the last frame. */
void gst_cl_motion_events_end (GstClMotionEvents *events);
