/* SPDX-License-Identifier: MIT */
#include "footage.h"

#include <gst/app/app.h>
#include <gst/video/video.h>
#include <stdlib.h>

#define N_FRAMES 4

static GPtrArray *footage;

static Picture *
picture_from_sample (GstSample *sample)
{
  GstVideoInfo info;

  gst_video_info_from_caps (&info, gst_sample_get_caps (sample));
  Picture *picture = picture_new ("RGB", info.width, info.height);
  gst_buffer_extract (
      gst_sample_get_buffer (sample), 0, picture->data, picture->size);
  return picture;
}

GPtrArray *
footage_decode (const char *path, guint max_frames)
{
  GPtrArray *frames =
      g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  g_autoptr (GstElement) pipeline =
      gst_parse_launch ("filesrc name=src ! decodebin ! videoconvert ! "
                        "video/x-raw,format=RGB ! "
                        "appsink name=sink sync=false max-buffers=2",
          NULL);
  g_autoptr (GstElement) src = gst_bin_get_by_name (GST_BIN (pipeline), "src");
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  g_object_set (src, "location", path, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gboolean playing = gst_element_get_state (pipeline, NULL, NULL,
                         GST_CLOCK_TIME_NONE) == GST_STATE_CHANGE_SUCCESS;

  while (playing && frames->len < max_frames) {
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (sink), 60 * GST_SECOND);

    if (!sample)
      break;
    g_ptr_array_add (frames, picture_from_sample (sample));
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (frames->len == 0) {
    g_printerr ("Cannot decode %s. Check the path, and that GStreamer has a "
                "decoder for it.\n",
        path);
    exit (EXIT_FAILURE);
  }
  return frames;
}

void
footage_load (const char *path)
{
  footage = footage_decode (path, N_FRAMES);
}

Picture *
footage_convert (const Picture *rgb, const char *format, int width, int height,
    int left, int top)
{
  /* Weights in 15 bits for R, G and B, then an offset. */
  static const int to_yuv[4][4] = { { 9798, 19235, 3735, 0 },
    { -5529, -10855, 16384, 128 }, { 16384, -13720, -2664, 128 } };
  static const int to_rgb[4][4] = { { 32768 }, { 0, 32768 }, { 0, 0, 32768 },
    { 0, 0, 0, 255 } };
  Picture *picture = picture_new (format, width, height);
  const ClvFormat *layout = picture->frame.format;

  for (int c = 0; c < layout->n_components; c++) {
    const ClvComponent *to = &layout->components[c];
    const int *weights = layout->model == CLV_MODEL_RGB ? to_rgb[c] : to_yuv[c];

    for (int y = 0; y < height; y += 1 << to->shift_y) {
      const guint8 *in = picture_row (rgb, 0, (y + top) % rgb->frame.height);

      for (int x = 0; x < width; x += 1 << to->shift_x) {
        const guint8 *p = in + 3 * ((x + left) % rgb->frame.width);
        int sum = weights[0] * p[0] + weights[1] * p[1] + weights[2] * p[2];

        picture_set (picture, c, x >> to->shift_x, y >> to->shift_y,
            MIN (((sum + 16384) >> 15) + weights[3], 255)
                << (layout->depth + layout->padding_bits - 8));
      }
    }
  }
  return picture;
}

Picture *
bench_footage (const char *format, int width, int height, int index)
{
  return footage_convert (footage->pdata[index % footage->len], format, width,
      height, 3 * index, 2 * index);
}

PeerImage
footage_peer_image (const Picture *picture)
{
  const ClvPlane *plane = &picture->frame.planes[0];

  return (PeerImage){ picture_row (picture, 0, 0), plane->width, plane->height,
    plane->stride, plane->pixel_size };
}
