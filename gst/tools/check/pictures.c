/* SPDX-License-Identifier: MIT */
/* The judges of pictures. */
#include "answers.h"
#include "outcome.h"

#include <gst/clv/clv.h>
#include <math.h>
#include <string.h>

/* Filters blend in the border within this many pixels of the source's edge. */
#define EDGE 4

/* In pixels, for a view that is held. */
#define MAX_DRIFT 0.5

#define SIGMA_COLOR 25.0
#define SIGMA_SPACE 3.0

/* How far a mark reaches from its point, with the trail of so short a clip. */
#define MARK_REACH 16

static gboolean
compare (const CheckFrame *frame, gint x, gint y, gint c, gdouble expected,
    GError **error)
{
  const CheckPicture *picture = frame->after;
  gint found = check_picture_at (picture, x, y)[c];

  return fabs (found - expected) <= frame->tolerance ||
      check_reject (error, "%c at (%d, %d) is %d, and should be %.0f.",
          (GST_VIDEO_INFO_IS_RGB (&picture->info) ? "RGB" : "YUV")[c], x, y,
          found, expected);
}

gboolean
check_judge_scene (const CheckFrame *frame, GError **error)
{
  const GstVideoInfo *in = &frame->clip->info, *out = &frame->after->info;
  gboolean rgb = GST_VIDEO_INFO_IS_RGB (out);
  gint step = check_get_step (frame), n_inside = 0, n_all = 0;

  for (gint y = 0; y < out->height; y += step) {
    for (gint x = 0; x < out->width; x += step, n_all++) {
      gdouble color[3] = { rgb ? 0 : 16, rgb ? 0 : 128, rgb ? 0 : 128 }, u, v;

      gst_clv_buffer_point_to_source (frame->out, x, y, &u, &v);
      gdouble depth =
          MIN (MIN (u, in->width - 1 - u), MIN (v, in->height - 1 - v));

      if (fabs (depth) < EDGE)
        continue;
      if (depth > 0) {
        check_clip_sample (frame->clip, frame->index, u, v, rgb, color);
        n_inside++;
      }
      for (gint c = 0; c < 3; c++) {
        if (!compare (frame, x, y, c, color[c], error))
          return FALSE;
      }
    }
  }
  return n_inside > n_all / 8 ||
      check_reject (error, "The frame is nearly all border.");
}

gboolean
check_judge_steady (const CheckFrame *frame, GError **error)
{
  gdouble middle_x = (frame->clip->info.width - 1) / 2.0;
  gdouble middle_y = (frame->clip->info.height - 1) / 2.0, x, y;

  gst_clv_buffer_point_to_source (frame->out, middle_x, middle_y, &x, &y);
  check_clip_follow (frame->clip, frame->index, 0, &x, &y);

  gdouble drift = hypot (x - middle_x, y - middle_y);
  return drift <= MAX_DRIFT
      ? check_judge_scene (frame, error)
      : check_reject (error, "The view has drifted by %.1f px.", drift);
}

static gboolean
has_changed (const CheckFrame *frame, gint x, gint y)
{
  return memcmp (check_picture_at (frame->before, x, y),
             check_picture_at (frame->after, x, y), 3) != 0;
}

/* The share of the pixels of a rectangle that are not as they were. */
static gdouble
measure_change (const CheckFrame *frame, GstVideoRectangle area)
{
  gint count = 0;

  for (gint y = area.y; y < area.y + area.h; y++) {
    for (gint x = area.x; x < area.x + area.w; x++)
      count += has_changed (frame, x, y);
  }
  return (gdouble) count / area.w / area.h;
}

gboolean
check_judge_untouched (const CheckFrame *frame, GError **error)
{
  const GstVideoInfo *info = &frame->clip->info;
  GstVideoRectangle all = { 0, 0, info->width, info->height };

  return measure_change (frame, all) == 0 ||
      check_reject (error, "The picture has changed.");
}

gboolean
check_judge_drawing (const CheckFrame *frame, GError **error)
{
  gint width = frame->clip->info.width / 3,
       height = frame->clip->info.height / 3;

  for (gint i = 0; i < 9 && frame->index > 0; i++) {
    GstVideoRectangle ninth = { i % 3 * width, i / 3 * height, width, height };
    gdouble share = measure_change (frame, ninth);

    if (share < 0.005 || share > 0.7)
      return check_reject (error, "It drew on %.1f%% of the area at (%d, %d).",
          100 * share, ninth.x, ninth.y);
  }
  return TRUE;
}

/* The position, in pixels, of the sample @offset samples from the one at
 * @position. The border reflects without repeating the edge. */
static gint
reflect (gint position, gint offset, gint size, gint subsampling)
{
  gint last = (size - 1) >> subsampling;
  gint sample = ABS ((position >> subsampling) + offset);

  return (last - ABS (last - sample)) << subsampling;
}

/* The filter's definition, for the components from @first to @last together. */
static gboolean
compare_bilateral (const CheckFrame *frame, gint radius, gint x, gint y,
    gint first, gint last, GError **error)
{
  const GstVideoInfo *info = &frame->clip->info;
  const guint8 *centre = check_picture_at (frame->before, x, y);
  gdouble sums[3] = { 0 }, total = 0;

  for (gint dy = -radius; dy <= radius; dy++) {
    for (gint dx = -radius; dx <= radius; dx++) {
      const guint8 *tap = check_picture_at (frame->before,
          reflect (x, dx, info->width, (gint) info->finfo->w_sub[first]),
          reflect (y, dy, info->height, (gint) info->finfo->h_sub[first]));
      gint distance2 = dx * dx + dy * dy, difference = 0;

      if (distance2 > radius * radius)
        continue;
      for (gint c = first; c <= last; c++)
        difference += ABS (tap[c] - centre[c]);

      gdouble weight = exp (-distance2 / (2 * SIGMA_SPACE * SIGMA_SPACE) -
          difference * difference / (2 * SIGMA_COLOR * SIGMA_COLOR));

      total += weight;
      for (gint c = first; c <= last; c++)
        sums[c] += weight * tap[c];
    }
  }
  for (gint c = first; c <= last; c++) {
    if (!compare (frame, x, y, c, sums[c] / total, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
judge_bilateral (const CheckFrame *frame, gint radius, GError **error)
{
  const GstVideoInfo *info = &frame->clip->info;
  gboolean rgb = GST_VIDEO_INFO_IS_RGB (info);
  gint step = check_get_step (frame);

  for (gint y = 0; y < info->height; y += step) {
    for (gint x = 0; x < info->width; x += step) {
      if (!compare_bilateral (frame, radius, x, y, 0, rgb ? 2 : 0, error) ||
          (!rgb && !compare_bilateral (frame, radius, x, y, 1, 2, error)))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean
check_judge_bilateral (const CheckFrame *frame, GError **error)
{
  return judge_bilateral (frame, 2, error);
}

gboolean
check_judge_wide_bilateral (const CheckFrame *frame, GError **error)
{
  return judge_bilateral (frame, 3, error);
}

/* Fails unless a pixel near the point has changed, and sets those pixels in
 * @marked. */
static gboolean
find_mark (const CheckFrame *frame, gint point_x, gint point_y, guint8 *marked,
    GError **error)
{
  const GstVideoInfo *info = &frame->clip->info;
  gint reach = MARK_REACH * check_get_step (frame);
  gboolean found = FALSE;

  for (gint y = MAX (point_y - reach, 0);
       y < MIN (point_y + reach, info->height); y++) {
    for (gint x = MAX (point_x - reach, 0);
         x < MIN (point_x + reach, info->width); x++) {
      marked[y * info->width + x] = TRUE;
      found |= has_changed (frame, x, y);
    }
  }
  return found ||
      check_reject (error, "There is no mark at (%d, %d).", point_x, point_y);
}

static gboolean
find_trail (const CheckFrame *frame, const GstClvTrack *track, GError **error)
{
  gdouble x = track->x, y = track->y;

  check_clip_follow (
      frame->clip, frame->index, frame->index - track->age, &x, &y);
  x = CLAMP (round (x), 0, frame->clip->info.width - 1);
  y = CLAMP (round (y), 0, frame->clip->info.height - 1);
  return has_changed (frame, (gint) x, (gint) y) ||
      check_reject (error, "No trail leads back to (%g, %g).", x, y);
}

gboolean
check_judge_marks (const CheckFrame *frame, GError **error)
{
  const GstVideoInfo *info = &frame->clip->info;
  g_autofree guint8 *marked = g_malloc0_n (info->width, info->height);
  guint n_tracks = 0, n_corners = 0;
  g_autofree GstClvTrack *tracks =
      gst_clv_buffer_get_tracks (frame->in, &n_tracks, NULL);
  g_autofree GstClvKeypoint *corners = tracks
      ? NULL
      : gst_clv_buffer_get_keypoints (frame->in, &n_corners, NULL);

  if (!tracks && !corners)
    return check_reject (error, "It was given nothing to draw.");
  for (guint i = 0; tracks && i < n_tracks; i++) {
    if (tracks[i].status <= GST_CLV_TRACK_TRACKED &&
        (!find_mark (
             frame, (gint) tracks[i].x, (gint) tracks[i].y, marked, error) ||
            !find_trail (frame, &tracks[i], error)))
      return FALSE;
  }
  for (guint i = 0; corners && i < n_corners; i++) {
    if (!find_mark (
            frame, (gint) corners[i].x, (gint) corners[i].y, marked, error))
      return FALSE;
  }

  for (gint y = 0; y < info->height; y++) {
    for (gint x = 0; x < info->width; x++) {
      if (!marked[y * info->width + x] && has_changed (frame, x, y))
        return check_reject (error, "There is a mark at (%d, %d).", x, y);
    }
  }
  return TRUE;
}

gboolean
check_judge_tint (const CheckFrame *frame, GError **error)
{
  const GstVideoInfo *info = &frame->clip->info;
  gint step = check_get_step (frame), n_red = 0, n_all = 0;

  if (frame->index == 0)
    return check_judge_untouched (frame, error);

  for (gint y = 0; y < info->height; y += step) {
    for (gint x = 0; x < info->width; x += step, n_all++)
      n_red += check_picture_at (frame->after, x, y)[2] >
          check_picture_at (frame->before, x, y)[2] + frame->tolerance;
  }
  return n_red > 0.95 * n_all ||
      check_reject (error, "Only %d%% of the picture has the motion's colour.",
          100 * n_red / MAX (n_all, 1));
}

gboolean
check_judge_mask (const CheckFrame *frame, GError **error)
{
  const CheckClip *clip = frame->clip;

  for (gint y = 0; y < clip->info.height; y++) {
    for (gint x = 0; x < clip->info.width; x++) {
      gboolean set = *check_picture_at (frame->after, x, y) != 0;

      if (set !=
          check_clip_is_intruder (clip, frame->index, x, y,
              set ? frame->tolerance : -frame->tolerance))
        return check_reject (error, "The mask is wrongly %s at (%d, %d).",
            set ? "set" : "clear", x, y);
    }
  }
  return TRUE;
}
