/* SPDX-License-Identifier: MIT */
/* The scene is value noise: random levels on a lattice, joined by smoothstep.
 * It has corners and texture everywhere, never repeats, and is smooth enough
 * for every resampling filter to come close to the formula. */
#include "clip.h"

#include <math.h>

/* The motion from one frame to the next, in pixels. The picture also turns, by
 * as much as moves the middle of its longer side TURN pixels. */
#define SHIFT_X 2.4
#define SHIFT_Y (-0.7)
#define TURN 0.8

/* From -1 to 1. */
static gdouble
get_lattice_level (guint32 x, guint32 y, guint32 seed)
{
  guint32 hash = x * 0x9E3779B1U + y * 0x85EBCA77U + seed * 0xC2B2AE3DU;

  hash = (hash ^ hash >> 15) * 0x2C1B3C6DU;
  hash = (hash ^ hash >> 12) * 0x297A2D39U;
  return (hash >> 16) / 32767.5 - 1;
}

static gdouble
smoothstep (gdouble from, gdouble to, gdouble t)
{
  return from + (to - from) * t * t * (3 - 2 * t);
}

/* Noise on a lattice with @pitch pixels between its points. */
static gdouble
get_noise (gdouble x, gdouble y, guint pitch)
{
  gdouble u = x / pitch, v = y / pitch, rows[2];
  gint left = (gint) floor (u), top = (gint) floor (v);

  for (gint i = 0; i < 2; i++)
    rows[i] = smoothstep (get_lattice_level (left, top + i, pitch),
        get_lattice_level (left + 1, top + i, pitch), u - left);
  return smoothstep (rows[0], rows[1], v - top);
}

static gint
get_view (guint index)
{
  gint phase = (gint) (index % CHECK_PERIOD);

  return MIN (phase, CHECK_PERIOD - phase);
}

void
check_clip_follow (
    const CheckClip *clip, guint from, guint to, gdouble *x, gdouble *y)
{
  gdouble middle_x = clip->info.width / 2.0, middle_y = clip->info.height / 2.0;
  gdouble u = *x - middle_x - get_view (from) * SHIFT_X;
  gdouble v = *y - middle_y - get_view (from) * SHIFT_Y;
  gdouble angle =
      (get_view (to) - get_view (from)) * TURN / MAX (middle_x, middle_y);

  *x = u * cos (angle) - v * sin (angle) + middle_x + get_view (to) * SHIFT_X;
  *y = u * sin (angle) + v * cos (angle) + middle_y + get_view (to) * SHIFT_Y;
}

gboolean
check_clip_is_intruder (
    const CheckClip *clip, guint index, gdouble x, gdouble y, gdouble margin)
{
  const GstVideoRectangle *box = &clip->intruder;

  return box->w > 0 && get_view (index) == CHECK_N_VIEWS - 1 &&
      x >= box->x - margin && x < box->x + box->w + margin &&
      y >= box->y - margin && y < box->y + box->h + margin;
}

void
check_clip_sample (const CheckClip *clip, guint index, gdouble x, gdouble y,
    gboolean rgb, gdouble color[3])
{
  gboolean intruder = check_clip_is_intruder (clip, index, x, y, 0);

  check_clip_follow (clip, index, 0, &x, &y);

  /* These amplitudes stay within the colours that RGB has. */
  color[0] = 126 + 55 * get_noise (x, y, 6) + 25 * get_noise (x, y, 29);
  color[1] = 128 + 14 * get_noise (x, y, 61);
  color[2] = 128 + 14 * get_noise (x, y, 67);
  if (intruder) {
    color[0] = 252 - color[0];
    color[2] = 165;
  }

  if (rgb) {
    gdouble luma = (color[0] - 16) * 255 / 219, kr, kb;

    gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT709, &kr, &kb);
    color[0] = luma + (color[2] - 128) * 255 / 112 * (1 - kr);
    color[2] = luma + (color[1] - 128) * 255 / 112 * (1 - kb);
    color[1] = (luma - kr * color[0] - kb * color[2]) / (1 - kr - kb);
  }
}

static GstBuffer *
draw_view (CheckClip *clip, guint index)
{
  GstVideoInfo *info = &clip->info;
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, info->size, NULL);
  g_autofree guint8 *row = g_malloc0_n (info->width + 1, 4);
  GstVideoFrame frame;

  gst_buffer_memset (buffer, 0, 0, info->size);
  if (!gst_video_frame_map (&frame, info, buffer, GST_MAP_WRITE))
    g_error ("cannot map system memory");
  for (gint y = 0; y < info->height; y++) {
    for (gint x = 0; x < info->width; x++) {
      gdouble color[3];

      check_clip_sample (
          clip, index, x, y, GST_VIDEO_INFO_IS_RGB (info), color);
      row[4 * x] = 255;
      for (gint c = 0; c < 3; c++)
        row[4 * x + 1 + c] = (guint8) (color[c] + 0.5);
    }
    info->finfo->pack_func (info->finfo, GST_VIDEO_PACK_FLAG_NONE, row, 0,
        frame.data, frame.info.stride, info->chroma_site, y, info->width);
  }
  gst_video_frame_unmap (&frame);
  return buffer;
}

CheckClip *
check_clip_new (
    GstVideoFormat format, gint width, gint height, gboolean has_intruder)
{
  CheckClip *clip = g_new0 (CheckClip, 1);

  gst_video_info_set_format (&clip->info, format, width, height);
  /* A background is learned in seconds, which at a low rate are few frames. */
  clip->info.fps_n = has_intruder ? 4 : 25;
  if (GST_VIDEO_INFO_IS_YUV (&clip->info))
    gst_video_colorimetry_from_string (
        &clip->info.colorimetry, GST_VIDEO_COLORIMETRY_BT709);
  if (has_intruder)
    clip->intruder =
        (GstVideoRectangle){ width / 2, height / 2, width / 6, height / 3 };

  for (guint i = 0; i < CHECK_N_VIEWS; i++)
    clip->views[i] = draw_view (clip, i);
  return clip;
}

void
check_clip_free (CheckClip *clip)
{
  for (guint i = 0; i < CHECK_N_VIEWS; i++)
    gst_buffer_unref (clip->views[i]);
  g_free (clip);
}

GstBuffer *
check_clip_get_frame (const CheckClip *clip, guint index)
{
  return clip->views[get_view (index)];
}

CheckPicture *
check_picture_new (const GstVideoInfo *info, GstBuffer *buffer)
{
  gsize stride = 4 * (gsize) info->width;
  GstVideoFrame frame;

  if (!gst_video_frame_map (
          &frame, (GstVideoInfo *) info, buffer, GST_MAP_READ))
    return NULL;

  CheckPicture *picture = g_malloc (sizeof *picture + stride * info->height);
  picture->info = *info;
  for (gint y = 0; y < info->height; y++)
    info->finfo->unpack_func (info->finfo, GST_VIDEO_PACK_FLAG_NONE,
        picture->pixels + y * stride, frame.data, frame.info.stride, 0, y,
        info->width);
  gst_video_frame_unmap (&frame);
  return picture;
}
