/* SPDX-License-Identifier: MIT */
#include "harness.h"

#include "tests/reference/resize.h"

#include <gst/video/navigation.h>
#include <string.h>

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define BLACK 0xff000000

/* What caps of a small frame mean if they say nothing. */
static ClvColorimetry
default_colorimetry (const char *format)
{
  return (ClvColorimetry){ { 0.299, 0.114,
      clv_format_find (format)->model != CLV_MODEL_YUV } };
}

static void
assert_resized (GstHarness *h, const Picture *in, const char *format, int width,
    int height, ClvResizeParams params)
{
  g_autoptr (Picture) out = harness_filter (h, in);
  g_autoptr (Picture) expected = picture_new (format, width, height);

  g_assert_cmpstr (out->frame.format->name, ==, format);
  g_assert_cmpint (out->frame.width, ==, width);
  g_assert_cmpint (out->frame.height, ==, height);
  if (params.from.matrix.kr == 0)
    params.from = default_colorimetry (in->frame.format->name);
  if (params.to.matrix.kr == 0)
    params.to = default_colorimetry (format);
  reference_resize (&params, in, expected);
  g_assert_cmpint (picture_max_difference (out, expected), <=,
      1 << out->frame.format->padding_bits);
}

static gboolean
is_known (const ClvFormat *format)
{
  return gst_video_format_from_string (format->name) !=
      GST_VIDEO_FORMAT_UNKNOWN;
}

/* The format changes with every frame, and must be kept. */
GST_START_TEST (test_formats)
{
  g_autoptr (GstHarness) h =
      harness_new ("clresize width=40 height=40 border-color=0x80ff4020");

  for (const ClvFormat *format = clv_formats; format->name; format++) {
    if (!is_known (format))
      continue;

    g_autoptr (Picture) in = picture_new_random (format->name, 65, 39);
    ClvResizeParams params = { CLV_RESIZE_LINEAR, { .top = 8, .bottom = 8 },
      0x80ff4020 };

    assert_resized (h, in, format->name, 40, 40, params);
  }
}
GST_END_TEST;

GST_START_TEST (test_properties_while_playing)
{
  static const struct
  {
    const char *nick;
    ClvResizeMethod method;
  } methods[] = { { "nearest", CLV_RESIZE_NEAREST },
    { "area", CLV_RESIZE_AREA }, { "bilinear", CLV_RESIZE_LINEAR },
    { "cubic", CLV_RESIZE_CUBIC }, { "nearest-neighbour", CLV_RESIZE_NEAREST },
    { "lanczos", CLV_RESIZE_LANCZOS }, { "linear", CLV_RESIZE_LINEAR } };
  g_autoptr (GstHarness) h = harness_new ("clresize width=25");
  g_autoptr (Picture) in = picture_new_random ("RGBA", 64, 48);
  GObject *resize = G_OBJECT (harness_element (h, "clresize"));
  ClvResizeParams params = { .border_color = BLACK };

  for (guint i = 0; i < G_N_ELEMENTS (methods); i++) {
    gst_util_set_object_arg (resize, "method", methods[i].nick);
    params.method = methods[i].method;
    assert_resized (h, in, "RGBA", 25, 18, params);
  }

  g_object_set (resize, "width", 0, NULL);
  assert_resized (h, in, "RGBA", 64, 48, params);
  g_object_set (resize, "height", 96, NULL);
  assert_resized (h, in, "RGBA", 128, 96, params);
  g_object_set (resize, "width", 150, "add-borders", FALSE, NULL);
  assert_resized (h, in, "RGBA", 150, 96, params);
  g_object_set (resize, "add-borders", TRUE, NULL);
  params.borders = (ClvBorders){ .left = 11, .right = 11 };
  assert_resized (h, in, "RGBA", 150, 96, params);
}
GST_END_TEST;

GST_START_TEST (test_to_rgb)
{
  static const struct
  {
    const char *colorimetry;
    ClvYuvMatrix matrix;
  } cases[] = { { "bt601", { 0.299, 0.114 } }, { "bt709", { 0.2126, 0.0722 } },
    { "bt2020", { 0.2627, 0.0593 } }, { "1:4:0:0", { 0.299, 0.114, TRUE } },
    { "1:0:0:0", { 0.299, 0.114, TRUE } }, { "0:3:0:0", { 0.2126, 0.0722 } } };
  g_autoptr (GstHarness) h = harness_new (
      "clresize width=64 height=64 ! capsfilter caps=video/x-raw,format=BGR");
  g_autoptr (Picture) in = picture_new_random ("NV12", 192, 108);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    harness_set_caps_with (h, in, "colorimetry", cases[i].colorimetry);
    assert_resized (h, in, "BGR", 64, 64,
        (ClvResizeParams){ CLV_RESIZE_LINEAR, { .top = 14, .bottom = 14 },
            BLACK, { cases[i].matrix } });
  }
}
GST_END_TEST;

GST_START_TEST (test_converts_only_if_it_must)
{
  g_autoptr (GstHarness) h = harness_new ("clresize width=8");
  g_autoptr (Picture) in = picture_new ("I420", 16, 16);

  gst_harness_set_sink_caps_str (
      h, "video/x-raw,format=RGB; video/x-raw,format=I420");

  g_autoptr (Picture) out = harness_filter (h, in);
  g_assert_cmpstr (out->frame.format->name, ==, "I420");
}
GST_END_TEST;

/* Each format into another, and that one back. */
GST_START_TEST (test_conversions)
{
  g_autoptr (GstHarness) h =
      harness_new ("clresize width=40 height=40 ! capsfilter name=wanted");
  const ClvFormat *last = clv_format_find ("RGB");

  for (const ClvFormat *format = clv_formats; format->name; format++) {
    for (int back = 0; back < 2 && is_known (format); back++) {
      const char *to = back ? last->name : format->name;
      g_autoptr (Picture) in =
          picture_new_random (back ? format->name : last->name, 65, 39);
      g_autoptr (GstCaps) caps = gst_caps_new_simple (
          "video/x-raw", "format", G_TYPE_STRING, to, NULL);

      g_object_set (harness_element (h, "wanted"), "caps", caps, NULL);
      assert_resized (h, in, to, 40, 40,
          (ClvResizeParams){
              CLV_RESIZE_LINEAR, { .top = 8, .bottom = 8 }, BLACK });
    }
    if (is_known (format))
      last = format;
  }
}
GST_END_TEST;

static void
assert_unpacks (const Picture *picture, const GstVideoFormatInfo *theirs, int y)
{
  const ClvFormat *format = picture->frame.format;
  gpointer data[GST_VIDEO_MAX_PLANES] = { 0 };
  gint strides[GST_VIDEO_MAX_PLANES] = { 0 };
  /* Alpha comes first. */
  union {
    guint8 bytes[8][4];
    guint16 shorts[8][4];
  } row;

  for (int p = 0; p < format->n_planes; p++) {
    data[p] = picture_row (picture, p, 0);
    strides[p] = picture->frame.planes[p].stride;
  }
  theirs->unpack_func (theirs, 0, &row, data, strides, 0, y, 8);
  for (int i = 0; i < 8 * (int) theirs->n_components; i++) {
    int x = i % 8, c = i / 8;
    const ClvComponent *ours = &format->components[c];

    ck_assert_msg ((format->depth == 8 ? row.bytes[x][(c + 1) % 4]
                                       : row.shorts[x][(c + 1) % 4] >>
                               (16 - format->depth)) ==
            picture_get (picture, c, x >> ours->shift_x, y >> ours->shift_y) >>
                format->padding_bits,
        "component %d of %s", c, format->name);
  }
}

/* GStreamer must find each component where the table says it lies. */
GST_START_TEST (test_format_table)
{
  for (const ClvFormat *format = clv_formats; format->name; format++) {
    if (!is_known (format))
      continue;

    const GstVideoFormatInfo *theirs =
        gst_video_format_get_info (gst_video_format_from_string (format->name));
    g_autoptr (Picture) noise = picture_new_random (format->name, 8, 4);
    g_autoptr (Picture) picture = picture_new (format->name, 8, 4);

    ck_assert_int_eq (
        format->has_alpha, !!GST_VIDEO_FORMAT_INFO_HAS_ALPHA (theirs));
    ck_assert_int_eq (
        format->model == CLV_MODEL_YUV, GST_VIDEO_FORMAT_INFO_IS_YUV (theirs));
    picture_copy_pixels (picture, noise);
    assert_unpacks (picture, theirs, 3);
  }
}
GST_END_TEST;

/* Full range without a matrix, which GStreamer's own parser takes for limited.
 */
GST_START_TEST (test_full_range_greys)
{
  static const int greys[] = { 12, 64, 200, 245 };
  g_autoptr (GstHarness) rgb =
      harness_new ("clresize ! capsfilter caps=video/x-raw,format=RGB");
  g_autoptr (GstHarness) boxed = harness_new ("clresize width=4 height=8");
  g_autoptr (Picture) in = picture_new ("I420", 4, 4);

  memset (in->data, 128, in->size);
  for (int i = 0; i < 16; i++)
    picture_set (in, 0, i % 4, i / 4, greys[i % 4]);
  harness_set_caps_with (rgb, in, "colorimetry", "1:0:0:0");
  harness_set_caps_with (boxed, in, "colorimetry", "1:0:0:0");

  g_autoptr (Picture) converted = harness_filter (rgb, in);
  g_autoptr (Picture) bordered = harness_filter (boxed, in);

  for (int i = 0; i < 12; i++)
    ck_assert_int_eq (picture_get (converted, i / 4, i % 4, 0), greys[i % 4]);
  ck_assert_int_eq (picture_get (bordered, 0, 0, 0), 0);
  ck_assert_int_eq (picture_get (bordered, 0, 0, 4), greys[0]);
}
GST_END_TEST;

GST_START_TEST (test_chroma_sites)
{
  static const struct
  {
    const char *name;
    gboolean x, y;
  } sites[] = { { "jpeg" }, { "mpeg2", TRUE }, { "cosited", TRUE, TRUE },
    { "dv", TRUE, TRUE } };
  g_autoptr (Picture) in = picture_new_random ("I420", 32, 16);

  for (guint i = 0; i < 2 * G_N_ELEMENTS (sites); i++) {
    const char *to = i % 2 ? "NV12" : "RGB";
    g_autoptr (GstHarness) h = harness_new (
        "clresize width=24 ! capsfilter caps=video/x-raw,format=%s", to);
    ClvResizeParams params = { CLV_RESIZE_LINEAR,
      .from = { { 0.299, 0.114 }, sites[i / 2].x, sites[i / 2].y } };

    if (i % 2)
      params.to = params.from;
    harness_set_caps_with (h, in, "chroma-site", sites[i / 2].name);
    assert_resized (h, in, to, 24, 12, params);
  }
}
GST_END_TEST;

GST_START_TEST (test_converts_colorimetry)
{
  g_autoptr (GstHarness) h =
      harness_new ("clresize ! capsfilter "
                   "caps=video/x-raw,colorimetry=bt709,chroma-site=mpeg2");
  g_autoptr (Picture) in = picture_new_random ("I420", 32, 16);

  harness_set_caps_with (h, in, "colorimetry", "1:4:0:0");
  assert_resized (h, in, "I420", 32, 16,
      (ClvResizeParams){ CLV_RESIZE_LINEAR, .from = { { 0.299, 0.114, TRUE } },
          .to = { { 0.2126, 0.0722 }, TRUE } });
}
GST_END_TEST;

GST_START_TEST (test_passthrough)
{
  g_autoptr (GstHarness) h = harness_new ("clresize width=32");
  g_autoptr (Picture) in = picture_new ("NV12", 32, 24);
  g_autoptr (GstBuffer) buffer = harness_buffer (in);
  GstCaps *caps = harness_caps (in);

  gst_structure_remove_field (
      gst_caps_get_structure (caps, 0), "pixel-aspect-ratio");
  gst_harness_set_src_caps (h, caps);

  g_autoptr (GstBuffer) out =
      gst_harness_push_and_pull (h, gst_buffer_ref (buffer));
  g_assert_true (out == buffer);
}
GST_END_TEST;

GST_START_TEST (test_interlaced)
{
  /* The output's height, and where the picture of 24 rows starts in it. */
  static const int frames[][2] = { { 24, 0 }, { 40, 8 }, { 43, 8 }, { 27, 0 } };
  g_autoptr (GstHarness) h = harness_new ("clresize width=32 method=cubic");
  g_autoptr (Picture) in = picture_new ("NV12", 64, 48);

  picture_draw_stripes (in);
  harness_set_caps_with (h, in, "interlace-mode", "interleaved");
  for (guint i = 0; i < G_N_ELEMENTS (frames); i++) {
    g_object_set (
        harness_element (h, "clresize"), "height", frames[i][0], NULL);

    g_autoptr (Picture) out = harness_filter (h, in);

    for (int y = 0; y < frames[i][0]; y++) {
      gboolean border = y < frames[i][1] || y >= frames[i][1] + 24;

      g_assert_cmpint (picture_get (out, 0, 7, y), ==,
          border      ? 16
              : y % 2 ? 0
                      : 255);
      g_assert_cmpint (picture_get (out, 1, 7, y / 2), ==,
          border          ? 128
              : y / 2 % 2 ? 0
                          : 255);
    }
  }
}
GST_END_TEST;

/* So few rows that the odd field lacks chroma, or everything. */
GST_START_TEST (test_interlaced_slivers)
{
  g_autoptr (GstHarness) h = harness_new ("clresize width=6 add-borders=false");

  for (int i = 0; i < 16; i++) {
    g_autoptr (Picture) in = picture_new ("NV12", 8, 1 + i / 4);
    g_autoptr (Picture) flat = picture_new ("NV12", 6, 1 + i % 4);

    memset (in->data, 10 + i, in->size);
    memset (flat->data, 10 + i, flat->size);
    g_object_set (harness_element (h, "clresize"), "height", 1 + i % 4, NULL);
    harness_set_caps_with (h, in, "interlace-mode", "interleaved");

    g_autoptr (Picture) out = harness_filter (h, in);
    g_assert_cmpint (picture_max_difference (out, flat), ==, 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_mixed)
{
  g_autoptr (GstHarness) h = harness_new ("clresize width=32");
  g_autoptr (Picture) in = picture_new ("NV12", 64, 48);

  picture_draw_stripes (in);
  harness_set_caps_with (h, in, "interlace-mode", "mixed");

  GstBuffer *flagged = harness_buffer (in);
  GST_BUFFER_FLAG_SET (flagged, GST_VIDEO_BUFFER_FLAG_INTERLACED);

  g_autoptr (GstBuffer) buffer = harness_process_buffer (h, in, flagged);
  g_autoptr (Picture) fields = harness_picture (h, buffer);
  g_autoptr (Picture) blended = harness_filter (h, in);

  for (int y = 0; y < 24; y++) {
    g_assert_cmpint (picture_get (fields, 0, 3, y), ==, y % 2 ? 0 : 255);
    g_assert_cmpint (picture_get (blended, 0, 3, y), ==, 128);
  }
}
GST_END_TEST;

/* Half size, 20 rows down; then double that, 8 columns to the right. */
GST_START_TEST (test_metas)
{
  g_autoptr (GstHarness) h = harness_new (
      "clresize width=80 height=80 ! clresize width=176 height=160");
  g_autoptr (Picture) in = picture_new ("NV12", 160, 80);
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");
  GstBuffer *buffer = harness_buffer (in);
  gint width, height;
  gdouble x, y;

  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 20, 10, 40, 30);
  gst_buffer_add_reference_timestamp_meta (buffer, clock, 7, 0);

  g_autoptr (GstBuffer) out = harness_process_buffer (h, in, buffer);
  const GType apis[] = { GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE,
    GST_REFERENCE_TIMESTAMP_META_API_TYPE, GST_CLV_RESIZE_META_API_TYPE };
  GstVideoRegionOfInterestMeta *roi =
      (GstVideoRegionOfInterestMeta *) gst_buffer_get_meta (out, apis[0]);
  GstClvResizeMeta *back = gst_clv_buffer_get_resize_meta (out);

  for (guint i = 0; i < G_N_ELEMENTS (apis); i++)
    g_assert_cmpuint (gst_buffer_get_n_meta (out, apis[i]), ==, 1);
  g_assert_cmpuint (roi->x, ==, 28);
  g_assert_cmpuint (roi->y, ==, 50);
  g_assert_cmpuint (roi->w, ==, 40);
  g_assert_cmpuint (roi->h, ==, 30);

  gst_clv_resize_meta_get_source_size (back, &width, &height);
  gst_clv_buffer_point_to_source (out, 28, 50, &x, &y);
  g_assert_cmpint (width, ==, 160);
  g_assert_cmpint (height, ==, 80);
  g_assert_cmpfloat_with_epsilon (x, 20, 1e-4);
  g_assert_cmpfloat_with_epsilon (y, 10, 1e-4);
}
GST_END_TEST;

static void
assert_source_box (
    GstBuffer *buffer, const gdouble box[4], const gdouble expected[4])
{
  gdouble found[4];

  ck_assert (gst_clv_buffer_box_to_source (buffer, box[0], box[1], box[2],
      box[3], &found[0], &found[1], &found[2], &found[3]));
  for (int i = 0; i < 4; i++)
    g_assert_cmpfloat_with_epsilon (found[i], expected[i], 1e-6);
}

/* The picture lies in rows 14 to 50 of the output, at a sixth of its size. */
GST_START_TEST (test_boxes_to_source)
{
  static const gdouble boxes[][2][4] = {
    { { 0, 0, 64, 64 }, { 0, 0, 384, 216 } },
    { { 10, 20, 5.5, 1 }, { 60, 36, 33, 6 } },
    { { -3, 40, 13, 20 }, { 0, 156, 60, 60 } },
    { { 1, 2, 3, 4 }, { 6, 0, 18, 0 } },
  };
  g_autoptr (GstHarness) h = harness_new ("clresize width=64 height=64");
  g_autoptr (Picture) in = picture_new ("GRAY8", 384, 216);
  g_autoptr (GstBuffer) plain = harness_buffer (in);
  g_autoptr (GstBuffer) out = harness_process (h, in);

  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++)
    assert_source_box (out, boxes[i][0], boxes[i][1]);
  assert_source_box (plain, boxes[1][0], boxes[1][0]);
}
GST_END_TEST;

GST_START_TEST (test_lost_source)
{
  static const struct
  {
    const char *chain;
    gboolean lost;
  } cases[] = {
    { "clresize", FALSE },
    { "videoflip video-direction=90r ! clresize width=32", FALSE },
    { "clresize width=32 ! clresize width=16 ! clfast", FALSE },
    { "clresize width=32 ! videoconvert ! video/x-raw,format=RGB ! queue",
        FALSE },
    { "clresize width=32 ! videoflip video-direction=horiz", TRUE },
    { "clresize width=32 ! videocrop left=2", TRUE },
    { "clresize width=32 ! videoflip video-direction=90r ! clresize width=8",
        TRUE },
  };
  g_autoptr (Picture) in = picture_new ("I420", 64, 48);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = harness_new ("%s", cases[i].chain);
    g_autoptr (GstBuffer) out = harness_process (h, in);
    gdouble box[4];

    ck_assert_msg (gst_clv_buffer_source_is_lost (out) == cases[i].lost, "%s",
        cases[i].chain);
    ck_assert (gst_clv_buffer_box_to_source (out, 0, 0, 4, 4, &box[0], &box[1],
                   &box[2], &box[3]) != cases[i].lost);
  }
}
GST_END_TEST;

#ifdef HAVE_ANALYTICS
/* Half size, 20 rows down. */
GST_START_TEST (test_analytics)
{
  g_autoptr (GstHarness) h = harness_new ("clresize width=80 height=80");
  g_autoptr (Picture) in = picture_new ("NV12", 160, 80);
  g_autoptr (GstBuffer) buffer = harness_buffer (in);
  GstAnalyticsRelationMeta *before =
      gst_buffer_add_analytics_relation_meta (buffer);
  GQuark car = g_quark_from_static_string ("car");
  GstAnalyticsMtd object, kind, found;
  GstVideoRectangle box;
  gfloat confidence;

  gst_analytics_relation_meta_add_one_cls_mtd (before, 0.5F, car, &kind);
  gst_analytics_relation_meta_add_od_mtd (
      before, car, -20, 10, 40, 30, 0.75F, &object);
  gst_analytics_relation_meta_set_relation (
      before, GST_ANALYTICS_REL_TYPE_RELATE_TO, object.id, kind.id);
#if GST_CHECK_VERSION(1, 26, 0)
  GstBuffer *mask = gst_buffer_new_allocate (NULL, 16, NULL);
  GstAnalyticsMtd segments;

  gst_buffer_add_video_meta (mask, 0, GST_VIDEO_FORMAT_GRAY8, 4, 4);
  gst_analytics_relation_meta_add_segmentation_mtd (before, mask,
      GST_SEGMENTATION_TYPE_SEMANTIC, 1, &(guint){ 1 }, 0, 0, 160, 80,
      &segments);
#endif

  g_autoptr (GstBuffer) out =
      harness_process_buffer (h, in, gst_buffer_ref (buffer));
  GstAnalyticsRelationMeta *after =
      gst_buffer_get_analytics_relation_meta (out);

  ck_assert (after &&
      gst_analytics_relation_meta_get_od_mtd (after, object.id, &found));
  gst_analytics_od_mtd_get_location (
      &found, &box.x, &box.y, &box.w, &box.h, &confidence);
  ck_assert (box.x == -10 && box.y == 25 && box.w == 20 && box.h == 15);
  ck_assert (
      confidence == 0.75F && gst_analytics_od_mtd_get_obj_type (&found) == car);
  ck_assert_int_eq (
      gst_analytics_relation_meta_get_relation (after, object.id, kind.id),
      GST_ANALYTICS_REL_TYPE_RELATE_TO);
  gst_analytics_od_mtd_get_location (
      &object, &box.x, &box.y, &box.w, &box.h, &confidence);
  ck_assert_int_eq (box.y, 10);
#if GST_CHECK_VERSION(1, 26, 0)
  gst_analytics_relation_meta_get_segmentation_mtd (after, segments.id, &found);
  gst_buffer_unref (gst_analytics_segmentation_mtd_get_mask (
      &found, &box.x, &box.y, (guint *) &box.w, (guint *) &box.h));
  ck_assert (box.x == 0 && box.y == 20 && box.w == 80 && box.h == 40);
  ASSERT_BUFFER_REFCOUNT (mask, "mask", 2);
#endif
}
GST_END_TEST;
#endif

GST_START_TEST (test_navigation)
{
  g_autoptr (GstHarness) h = harness_new ("clresize width=80 height=80");
  g_autoptr (Picture) in = picture_new ("GRAY8", 160, 80);
  g_autoptr (GstEvent) event = NULL;
  gdouble x, y;

  gst_buffer_unref (harness_process (h, in));
  gst_harness_push_upstream_event (h,
      gst_event_new_navigation (
          gst_structure_new ("application/x-gst-navigation", "event",
              G_TYPE_STRING, "mouse-move", "pointer_x", G_TYPE_DOUBLE, 10.0,
              "pointer_y", G_TYPE_DOUBLE, 25.0, NULL)));
  do {
    gst_clear_event (&event);
    event = gst_harness_try_pull_upstream_event (h);
    g_assert_nonnull (event);
  } while (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION);

  g_assert_true (gst_navigation_event_parse_mouse_move_event (event, &x, &y));
  g_assert_cmpfloat (x, ==, 20);
  g_assert_cmpfloat (y, ==, 10);
}
GST_END_TEST;

GST_START_TEST (test_keeps_unsaid_colorimetry)
{
  g_autoptr (GstHarness) h = harness_new ("clresize width=64");
  g_autoptr (Picture) hd = picture_new ("I420", 1280, 720);
  GstVideoInfo info;

  gst_buffer_unref (harness_process (h, hd));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  ck_assert (gst_video_info_from_caps (&info, caps));
  ck_assert_int_eq (info.colorimetry.matrix, GST_VIDEO_COLOR_MATRIX_BT709);
}
GST_END_TEST;

static Suite *
resize_suite (void)
{
  Suite *suite = suite_create ("clresize");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_test (tcase, test_formats);
  tcase_add_test (tcase, test_properties_while_playing);
  tcase_add_test (tcase, test_to_rgb);
  tcase_add_test (tcase, test_converts_only_if_it_must);
  tcase_add_test (tcase, test_conversions);
  tcase_add_test (tcase, test_format_table);
  tcase_add_test (tcase, test_full_range_greys);
  tcase_add_test (tcase, test_chroma_sites);
  tcase_add_test (tcase, test_converts_colorimetry);
  tcase_add_test (tcase, test_passthrough);
  tcase_add_test (tcase, test_interlaced);
  tcase_add_test (tcase, test_interlaced_slivers);
  tcase_add_test (tcase, test_mixed);
  tcase_add_test (tcase, test_metas);
  tcase_add_test (tcase, test_boxes_to_source);
  tcase_add_test (tcase, test_lost_source);
#ifdef HAVE_ANALYTICS
  tcase_add_test (tcase, test_analytics);
#endif
  tcase_add_test (tcase, test_navigation);
  tcase_add_test (tcase, test_keeps_unsaid_colorimetry);
  return suite;
}

GST_CHECK_MAIN (resize);
