/* SPDX-License-Identifier: MIT */
/* Frames as sources really deliver them, and as broken ones do. */
#include "camera.h"
#include "digest.h"

#include <string.h>

static void
check_same (const char *launch, Picture *picture, DigestWrapFunc wrap,
    gpointer data, gboolean video_meta)
{
  g_autofree char *expected = digest_expected (launch, picture, 2);
  g_autoptr (GstHarness) h = harness_new ("%s", launch);

  if (video_meta)
    gst_harness_add_propose_allocation_meta (h, GST_VIDEO_META_API_TYPE, NULL);

  g_autofree char *got = digest_run (h, picture, 2, wrap, data);
  g_assert_cmpstr (got, ==, expected);
}

static GstBuffer *
wrap_split (const Picture *picture, gpointer data)
{
  g_autoptr (GstBuffer) whole = harness_buffer (picture);
  GstBuffer *buffer = gst_buffer_new ();
  gsize split = GPOINTER_TO_SIZE (data);

  buffer = gst_buffer_append (buffer,
      gst_buffer_new_wrapped (
          memcpy (g_malloc (split), picture->data, split), split));
  buffer = gst_buffer_append (buffer,
      gst_buffer_copy_region (
          whole, GST_BUFFER_COPY_MEMORY, split, picture->size - split));
  harness_add_video_meta (buffer, picture);
  return buffer;
}

static GstBuffer *
wrap_bottom_up (const Picture *picture, gpointer data)
{
  const ClvPlane *plane = &picture->frame.planes[0];
  GstBuffer *buffer = harness_buffer (picture);
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  meta->offset[0] = (gsize) (plane->height - 1) * plane->stride;
  meta->stride[0] = -plane->stride;
  for (int y = 0; y < plane->height; y++)
    gst_buffer_fill (buffer, meta->offset[0] - (gsize) y * plane->stride,
        picture_row (picture, 0, y), plane->stride);
  return buffer;
}

GST_START_TEST (test_layouts)
{
  const char *launch = registry_chain (__i__);
  g_autoptr (Picture) padded = camera_picture ("NV12", 98, 70, 256);
  g_autoptr (Picture) tight = camera_picture ("GRAY8", 322, 40, 1);
  gsize chroma = padded->frame.planes[1].offset;

  for (int video_meta = 0; video_meta < 2; video_meta++) {
    check_same (launch, padded, NULL, NULL, video_meta);
    check_same (
        launch, padded, wrap_split, GSIZE_TO_POINTER (chroma), video_meta);
    check_same (launch, tight, NULL, NULL, video_meta);
  }
  check_same (launch, padded, wrap_split, GSIZE_TO_POINTER (1001), FALSE);
  check_same (launch, tight, wrap_bottom_up, NULL, FALSE);
}
GST_END_TEST;

GST_START_TEST (test_decoder_layout_at_1080p)
{
  g_autoptr (Picture) padded = camera_picture ("NV12", 1920, 1080, 2048);

  ck_assert_int_eq (padded->frame.planes[1].offset, 2048 * 1088);
  check_same (
      "clfast ! clresize width=320 ! clbilateral ! cllktracker ! cltvl1flow",
      padded, NULL, NULL, FALSE);
}
GST_END_TEST;

/* A sink that knows no video meta looks for the default layout. */
GST_START_TEST (test_repacks_only_when_needed)
{
  gboolean video_meta = __i__;
  g_autoptr (Picture) padded = camera_picture ("NV12", 98, 70, 256);
  g_autoptr (Picture) tidy = picture_new ("NV12", 98, 70);
  g_autoptr (GstHarness) h = harness_new ("clfast ! cllktracker");

  if (video_meta)
    gst_harness_add_propose_allocation_meta (h, GST_VIDEO_META_API_TYPE, NULL);
  picture_copy_pixels (tidy, padded);

  g_autoptr (GstBuffer) output = harness_process (h, padded);
  if (!video_meta) {
    ck_assert (!gst_buffer_get_video_meta (output));
    gst_check_buffer_data (output, tidy->data, tidy->size);
  } else if (gst_buffer_get_video_meta (output)) {
    gst_check_buffer_data (output, padded->data, padded->size);
  } else {
    /* A GPU needed a copy anyway. */
    ck_assert (!test_device ()->is_cpu);
    ck_assert (gst_clv_memory_get_context (gst_buffer_peek_memory (output, 0)));
    gst_check_buffer_data (output, tidy->data, tidy->size);
  }
}
GST_END_TEST;

GST_START_TEST (test_intensity_of_every_format)
{
  g_autoptr (GstHarness) h = harness_new ("clfast");
  g_autoptr (GBytes) expected = NULL;

  for (const ClvFormat *format = clv_formats; format->name; format++) {
    if (!format->common)
      continue;

    g_autoptr (Picture) picture = picture_new_random (format->name, 65, 47);
    digest_draw (picture, 0);

    g_autoptr (GstBuffer) output = harness_process (h, picture);
    g_autoptr (Picture) after = harness_picture (h, output);
    g_autoptr (GBytes) found =
        gst_clv_buffer_get_keypoints_bytes (output, NULL);

    if (!expected)
      expected = g_bytes_ref (found);
    ck_assert (g_bytes_get_size (found) > 0);
    ck_assert_msg (g_bytes_equal (found, expected), "%s", format->name);
    ck_assert_int_eq (picture_max_difference (picture, after), 0);
  }
}
GST_END_TEST;

static GstBuffer *
wrap_cropped (const Picture *picture, gpointer data)
{
  const ClvFrame *frame = &picture->frame;
  g_autoptr (Picture) larger = picture_new_random (
      frame->format->name, frame->width + 10, frame->height + 8);
  Picture inside = *larger;

  inside.frame.planes[0].offset += 4 * inside.frame.planes[0].stride + 6;
  inside.frame.planes[1].offset += 2 * inside.frame.planes[1].stride + 6;
  for (int p = 0; p < 2; p++) {
    inside.frame.planes[p].width = frame->planes[p].width;
    inside.frame.planes[p].height = frame->planes[p].height;
  }
  picture_copy_pixels (&inside, picture);

  GstBuffer *buffer = harness_buffer (larger);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);
  *crop = (GstVideoCropMeta){ crop->meta, 6, 4, frame->width, frame->height };
  return buffer;
}

GST_START_TEST (test_crop_meta)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 96, 64);

  check_same (registry_chain (__i__), picture, wrap_cropped, NULL, FALSE);
}
GST_END_TEST;

/* The camera would block if a buffer were kept, and fail if one were lost. */
GST_START_TEST (test_camera_with_two_buffers)
{
  static const char *const features[] = { "memory:SystemMemory",
    "memory:DMABuf" };
  g_autoptr (Picture) picture = camera_picture ("NV12", 98, 70, 64);
  g_autofree char *expected = digest_expected (ANALYSERS, picture, 8);

  for (guint i = 0; i < G_N_ELEMENTS (features); i++) {
    g_autoptr (Camera) camera = camera_new (picture, __i__, 2);
    g_autoptr (GstHarness) h = harness_new (ANALYSERS);
    GstCaps *caps = harness_caps (picture);

    gst_caps_set_features (
        caps, 0, gst_caps_features_from_string (features[i]));
    gst_harness_add_propose_allocation_meta (h, GST_VIDEO_META_API_TYPE, NULL);
    gst_harness_set_src_caps (h, caps);

    g_autofree char *got = digest_run (h, picture, 8, camera_wrap, camera);
    g_assert_cmpstr (got, ==, expected);
  }
}
GST_END_TEST;

GST_START_TEST (test_dmabuf_caps)
{
  static const char *const spellings[] = {
    "format=NV12",
#if GST_CHECK_VERSION(1, 24, 0)
    "format=DMA_DRM,drm-format=NV12",
#endif
  };
  g_autoptr (Picture) picture = camera_picture ("NV12", 98, 70, 64);
  g_autofree char *expected =
      digest_expected (registry_chain (__i__), picture, 2);

  for (guint i = 0; i < 2 * G_N_ELEMENTS (spellings); i++) {
    g_autoptr (Camera) camera = camera_new (picture, CAMERA_ONE_FD, 2);
    g_autoptr (GstHarness) h = harness_new ("%s", registry_chain (__i__));
    g_autofree char *caps = g_strdup_printf (
        "video/x-raw(memory:DMABuf),%s,"
        "width=98,height=70,framerate=25/1,pixel-aspect-ratio=1/1",
        spellings[i / 2]);

    if (i % 2)
      gst_harness_set_sink_caps_str (h, "video/x-raw");
    gst_harness_set_src_caps_str (h, caps);

    g_autofree char *got = digest_run (h, picture, 2, camera_wrap, camera);
    g_assert_cmpstr (got, ==, expected);
  }
}
GST_END_TEST;

static GstBuffer *
take_offered_buffer (GstHarness *h, GstCaps *caps)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;
  GstBuffer *buffer = NULL;
  guint count;

  ck_assert (gst_pad_peer_query (h->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, &count, NULL);
  ck_assert_int_gt (count, CLV_FRAMES_IN_FLIGHT);
  ck_assert (gst_buffer_pool_set_active (pool, TRUE));
  gst_buffer_pool_acquire_buffer (pool, &buffer, NULL);
  gst_buffer_pool_set_active (pool, FALSE);
  return buffer;
}

/* A decoder keeps its reference frames mapped after it has pushed them. */
GST_START_TEST (test_frame_still_mapped)
{
  g_autoptr (Picture) picture = picture_new ("GRAY8", 96, 64);
  g_autofree char *expected =
      digest_expected (registry_chain (__i__), picture, 1);
  g_autoptr (GstHarness) h = harness_new ("%s", registry_chain (__i__));
  g_autoptr (GstCaps) caps = harness_caps (picture);
  g_autoptr (GString) got = g_string_new (NULL);
  GstMapInfo map;

  gst_harness_set_src_caps (h, gst_caps_ref (caps));
  GstBuffer *buffer = take_offered_buffer (h, caps);
  g_autoptr (GstMemory) memory = gst_buffer_get_memory (buffer, 0);

  ck_assert (gst_clv_memory_get_context (memory));
  ck_assert (gst_memory_map (memory, &map, GST_MAP_READWRITE));
  digest_draw (picture, 0);
  memcpy (map.data, picture->data, picture->size);

  g_autoptr (GstBuffer) output = harness_process_buffer (h, picture, buffer);
  digest_output (got, h, output);
  gst_memory_unmap (memory, &map);
  g_assert_cmpstr (got->str, ==, expected);
}
GST_END_TEST;

static GstPadProbeReturn
blank_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  info->data = gst_buffer_make_writable (info->data);
  gst_buffer_memset (info->data, 0, 77, gst_buffer_get_size (info->data));
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_edit_between_elements)
{
  g_autoptr (GstHarness) h =
      harness_new ("%s ! clfast name=last", registry_chain (__i__));
  g_autoptr (Picture) picture = picture_new ("GRAY8", 96, 64);
  guint count;

  digest_draw (picture, 0);
  for (int i = 0; i < 3; i++) {
    if (i == 1)
      gst_pad_add_probe (harness_element (h, "last")->sinkpads->data,
          GST_PAD_PROBE_TYPE_BUFFER, blank_frame, NULL, NULL);

    g_autoptr (GstBuffer) output = harness_process (h, picture);
    g_free (gst_clv_buffer_get_keypoints (output, &count, NULL));
    ck_assert_int_eq (count > 0, i == 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_shared_buffer_is_left_alone)
{
  g_autoptr (GstHarness) h = harness_new ("clfast");
  g_autoptr (Picture) picture = picture_new ("GRAY8", 96, 64);
  g_autoptr (GstBuffer) input = harness_buffer (picture);

  gst_harness_set_src_caps (h, harness_caps (picture));
  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (h, gst_buffer_ref (input));
  ck_assert (gst_clv_buffer_get_keypoints_meta (output));
  ck_assert (!gst_clv_buffer_get_keypoints_meta (input));
}
GST_END_TEST;

typedef enum
{
  FLAW_EMPTY,
  FLAW_SHORT,
  FLAW_PLANE_PAST_END,
  FLAW_HUGE_OFFSET,
  FLAW_HUGE_STRIDE,
  FLAW_SHORT_STRIDE,
  FLAW_HUGE_NEGATIVE_STRIDE,
  FLAW_MISSING_PLANE,
  FLAW_WRONG_HEIGHT,
  FLAW_SHORT_DMABUF,
  N_FLAWS,
} Flaw;

static GstBuffer *
make_bad_buffer (const Picture *picture, Flaw flaw)
{
  if (flaw == FLAW_EMPTY)
    return gst_buffer_new ();
  if (flaw == FLAW_SHORT)
    return gst_buffer_new_allocate (NULL, picture->size - 1, NULL);

  GstBuffer *buffer = harness_buffer (picture);
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (flaw == FLAW_PLANE_PAST_END)
    meta->offset[1] += 1;
  else if (flaw == FLAW_HUGE_OFFSET)
    meta->offset[0] = G_MAXSIZE - 10;
  else if (flaw == FLAW_HUGE_STRIDE)
    meta->stride[0] = G_MAXINT;
  else if (flaw == FLAW_SHORT_STRIDE)
    meta->stride[1] = 8;
  else if (flaw == FLAW_HUGE_NEGATIVE_STRIDE)
    meta->stride[0] = G_MININT;
  else if (flaw == FLAW_MISSING_PLANE)
    meta->n_planes = 1;
  else if (flaw == FLAW_WRONG_HEIGHT)
    meta->height /= 2;
  else if (flaw == FLAW_SHORT_DMABUF)
    gst_buffer_replace_all_memory (
        buffer, harness_dmabuf (harness_memfd (100), 0, picture->size));
  return buffer;
}

GST_START_TEST (test_bad_buffers)
{
  g_autoptr (Picture) picture = picture_new ("NV12", 96, 64);

  for (Flaw flaw = 0; flaw < N_FLAWS; flaw++) {
    g_autoptr (GstHarness) h = harness_new ("%s", registry_chain (__i__));

    ck_assert_int_eq (
        harness_push_buffer (h, picture, make_bad_buffer (picture, flaw)),
        GST_FLOW_ERROR);
    harness_assert_message (h, GST_MESSAGE_ERROR, "Fix the element");
    ck_assert_int_eq (gst_harness_buffers_received (h), 0);
    gst_buffer_unref (harness_process (h, picture));
  }
}
GST_END_TEST;

/* Spare rows at the bottom would put a raw file out of step. */
GST_START_TEST (test_output_has_the_size_in_the_caps)
{
  g_autoptr (GstHarness) h = harness_new (__i__ ? "clfast" : "clresize");
  g_autoptr (Picture) tall = camera_picture ("GRAY8", 96, 70, 4);
  g_autoptr (GstBuffer) output = harness_process (h, tall);

  gst_check_buffer_data (output, tall->data, 96UL * 70);
}
GST_END_TEST;

GST_START_TEST (test_drain_gives_buffers_back)
{
  g_autoptr (Picture) picture = camera_picture ("NV12", 96, 64, 4);
  g_autoptr (Camera) camera = camera_new (picture, CAMERA_ONE_FD, 1);
  g_autoptr (GstHarness) h = harness_new (ANALYSERS);

  for (int i = 0; i < 30; i++) {
    g_autoptr (GstQuery) drain = gst_query_new_drain ();

    gst_buffer_unref (
        harness_process_buffer (h, picture, camera_capture (camera, picture)));
    gst_pad_peer_query (h->srcpad, drain);
    ck_assert (camera_has_free_buffer (camera));
  }
}
GST_END_TEST;

static Suite *
buffers_suite (void)
{
  Suite *suite = suite_create ("buffers");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_loop_test (
      tcase, test_layouts, 0, registry_count_device_elements ());
  tcase_add_test (tcase, test_decoder_layout_at_1080p);
  tcase_add_loop_test (tcase, test_repacks_only_when_needed, 0, 2);
  tcase_add_test (tcase, test_intensity_of_every_format);
  tcase_add_loop_test (
      tcase, test_crop_meta, 0, registry_count_device_elements ());
  tcase_add_loop_test (tcase, test_camera_with_two_buffers, 0, CAMERA_N_KINDS);
  tcase_add_loop_test (
      tcase, test_dmabuf_caps, 0, registry_count_device_elements ());
  tcase_add_loop_test (
      tcase, test_frame_still_mapped, 0, registry_count_device_elements ());
  tcase_add_loop_test (
      tcase, test_edit_between_elements, 0, registry_count_device_elements ());
  tcase_add_test (tcase, test_shared_buffer_is_left_alone);
  tcase_add_loop_test (
      tcase, test_bad_buffers, 0, registry_count_device_elements ());
  tcase_add_loop_test (tcase, test_output_has_the_size_in_the_caps, 0, 2);
  tcase_add_test (tcase, test_drain_gives_buffers_back);
  return suite;
}

GST_CHECK_MAIN (buffers);
