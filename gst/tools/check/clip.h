/* SPDX-License-Identifier: MIT */
/* A synthetic clip whose every pixel and motion is known by a formula. */
#pragma once

#include <gst/video/video.h>

/* The scene moves right and up until this many frames have been shown, and then
 * goes back, so that the clip repeats without a jump. */
#define CHECK_N_VIEWS 4
#define CHECK_PERIOD (2 * CHECK_N_VIEWS - 2)

typedef struct
{
  GstVideoInfo info;
  /* Where an object appears in the last view. It is empty if none does. */
  GstVideoRectangle intruder;
  GstBuffer *views[CHECK_N_VIEWS];
} CheckClip;

/* @format has 8 bits a component. */
CheckClip *check_clip_new (
    GstVideoFormat format, gint width, gint height, gboolean has_intruder);
void check_clip_free (CheckClip *clip);

/* Frame @index, without timestamps. It belongs to @clip. */
GstBuffer *check_clip_get_frame (const CheckClip *clip, guint index);

/* Moves a point of frame @from to where it is in frame @to. */
void check_clip_follow (
    const CheckClip *clip, guint from, guint to, gdouble *x, gdouble *y);

/* The part of the first frame that a box tracker is told to follow. It is low
 * down, where the work is lost when a launch is cut short. */
static inline GstVideoRectangle
check_clip_get_box (const CheckClip *clip)
{
  gint width = clip->info.width, height = clip->info.height;

  return (
      GstVideoRectangle){ width / 2, height * 5 / 6, width / 4, height / 7 };
}

/* Whether a position is on the intruder, or within @margin pixels of it. */
gboolean check_clip_is_intruder (
    const CheckClip *clip, guint index, gdouble x, gdouble y, gdouble margin);

/* The true colour of frame @index at any position, as BT.709 YUV or as RGB. */
void check_clip_sample (const CheckClip *clip, guint index, gdouble x,
    gdouble y, gboolean rgb, gdouble color[3]);

/* A frame of any 8-bit format as AYUV or ARGB. */
typedef struct
{
  GstVideoInfo info;
  guint8 pixels[];
} CheckPicture;

/* NULL if the frame cannot be mapped. Free it with g_free(). */
CheckPicture *check_picture_new (const GstVideoInfo *info, GstBuffer *buffer);

/* The three colour components of a pixel. */
static inline const guint8 *
check_picture_at (const CheckPicture *picture, gint x, gint y)
{
  return &picture->pixels[4 * ((gsize) y * picture->info.width + x) + 1];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CheckClip, check_clip_free)
