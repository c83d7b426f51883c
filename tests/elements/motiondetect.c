/* SPDX-License-Identifier: MIT */
#include "harness.h"

#include <string.h>

#define WIDTH 128
#define HEIGHT 96
#define SIDE 24
#define TOP 30
#define DETECT "clmotiondetect name=detect camera-motion=none "
#define HALVES \
  "zones=\"zones, left=<0,0, 0.5,0, 0.5,1, 0,1>, " \
  "right=<0.5,0, 1,0, 1,1, 0.5,1>\" "
/* The frames that it takes to learn the background. */
#define WARM_UP 30
#define ABSENT (-SIDE)

/* A texture, with a striped square whose left edge is at @left. */
static Picture *
frame_new (const char *format, int scale, int left)
{
  static Texture *texture;

  if (!texture)
    texture = texture_new (128, 128, 3, 1);

  Picture *picture = scene_picture_new (
      format, scale * WIDTH, scale * HEIGHT, texture, (View){ 0 });
  int n_intensities = picture->frame.format->model == CLV_MODEL_RGB ? 3 : 1;

  for (int y = scale * TOP; y < scale * (TOP + SIDE); y++) {
    for (int x = scale * MAX (left, 0); x < scale * (left + SIDE); x++) {
      for (int c = 0; c < n_intensities; c++)
        picture_set (picture, c, x, y, (x / scale - left) / 4 % 2 ? 255 : 0);
    }
  }
  return picture;
}

/* Pushes @count frames, in which the square moves by @step. */
static void
play (GstHarness *h, int count, int left, int step)
{
  g_autoptr (Picture) picture = NULL;

  for (int i = 0; i < count; i++) {
    if (i == 0 || step != 0) {
      g_clear_pointer (&picture, picture_free);
      picture = frame_new ("GRAY8", 1, left + i * step);
    }
    ck_assert_int_eq (harness_push (h, picture), GST_FLOW_OK);
  }
}

static GstBuffer *
pull_last (GstHarness *h)
{
  while (gst_harness_buffers_in_queue (h) > 1)
    gst_buffer_unref (gst_harness_pull (h));
  return gst_harness_pull (h);
}

static GstMessage *
pop_message (GstHarness *h)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (h->element);

  return gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT);
}

/* The messages so far, such as "+left@35 -left@60", with frame numbers. */
static void
assert_events (GstHarness *h, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  GstMessage *message;

  while ((message = pop_message (h))) {
    const GstStructure *s = gst_message_get_structure (message);
    guint64 pts, running_time;
    gboolean active;

    ck_assert (gst_structure_has_name (s, "clv-motion"));
    ck_assert (gst_structure_get (s, "active", G_TYPE_BOOLEAN, &active,
        "timestamp", G_TYPE_UINT64, &pts, "running-time", G_TYPE_UINT64,
        &running_time, NULL));
    ck_assert_uint_eq (running_time, pts);
    ck_assert_uint_eq (
        gst_value_array_get_size (gst_structure_get_value (s, "boxes")),
        active);
    g_string_append_printf (text, "%s%c%s@%d", text->len ? " " : "",
        active ? '+' : '-', gst_structure_get_string (s, "zone"),
        (int) (pts / HARNESS_FRAME_TIME));
    gst_message_unref (message);
  }
  ck_assert_str_eq (text->str, expected);
}

static GstVideoRegionOfInterestMeta *
get_only_box (GstBuffer *buffer)
{
  GType api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;

  ck_assert_uint_eq (gst_buffer_get_n_meta (buffer, api), 1);
  return (GstVideoRegionOfInterestMeta *) gst_buffer_get_meta (buffer, api);
}

/* The box is the square's, and the mask fills most of it and nothing else. */
static void
assert_square (GstBuffer *buffer, int x, int y, int side)
{
  const GstVideoRegionOfInterestMeta *box = get_only_box (buffer);
  int width, height, inside = 0, slack = side / 6;
  const guint8 *mask = gst_clv_mask_meta_get_pixels (
      gst_clv_buffer_get_mask_meta (buffer), &width, &height, NULL);

  ck_assert_str_eq (g_quark_to_string (box->roi_type), "motion");
  ck_assert_int_le (ABS ((int) box->x - x), slack);
  ck_assert_int_le (ABS ((int) box->y - y), slack);
  ck_assert_int_le (ABS ((int) (box->x + box->w) - x - side), slack);
  ck_assert_int_le (ABS ((int) (box->y + box->h) - y - side), slack);
  for (int i = 0; i < width * height; i++) {
    gboolean in_box = (guint) (i % width) - box->x < box->w &&
        (guint) (i / width) - box->y < box->h;

    if (mask[i] != 0 && (mask[i] != 255 || !in_box))
      ck_abort_msg ("%d at (%d, %d)", mask[i], i % width, i / width);
    inside += mask[i] / 255;
  }
  ck_assert_int_gt (inside, side * side * 8 / 10);
}

static GstBuffer *
find_square (GstHarness *h, const char *format, int scale)
{
  g_autoptr (Picture) empty = frame_new (format, scale, ABSENT);
  g_autoptr (Picture) picture = frame_new (format, scale, 40);

  for (int i = 0; i < WARM_UP; i++)
    gst_buffer_unref (harness_process (h, empty));
  return harness_process (h, picture);
}

GST_START_TEST (test_box_and_mask)
{
  static const char *const formats[] = { "NV12", "YUY2", "BGRx" };
  int scale = 1 + __i__;
  g_autoptr (GstHarness) h = harness_new ("clmotiondetect");
  g_autoptr (GstBuffer) buffer = find_square (h, formats[__i__], scale);

  assert_square (buffer, 40 * scale, TOP * scale, SIDE * scale);
}
GST_END_TEST;

GST_START_TEST (test_results_follow_the_picture)
{
  g_autoptr (GstHarness) resized =
      harness_new (DETECT "! clresize width=256 height=256 add-borders=true");
  g_autoptr (GstHarness) turned =
      harness_new (DETECT "! clwarp video-direction=90r");
  g_autoptr (GstBuffer) large = find_square (resized, "GRAY8", 1);
  g_autoptr (GstBuffer) upright = find_square (turned, "GRAY8", 1);

  assert_square (large, 80, 32 + 2 * TOP, 2 * SIDE);
  assert_square (upright, HEIGHT - TOP - SIDE, 40, SIDE);
}
GST_END_TEST;

GST_START_TEST (test_encoder)
{
  g_autoptr (GstHarness) h =
      harness_new (DETECT "! clresize width=125 height=93 ! clmaskenc");
  g_autoptr (GstHarness) plain =
      harness_new (DETECT "! clresize width=125 height=93");
  g_autoptr (GstHarness) alone = harness_new ("clmaskenc");
  g_autoptr (GstBuffer) encoded = find_square (h, "GRAY8", 1);
  g_autoptr (GstBuffer) buffer = find_square (plain, "GRAY8", 1);
  g_autoptr (Picture) picture = harness_picture (h, encoded);
  g_autoptr (GBytes) bytes =
      gst_clv_buffer_get_mask_bytes (buffer, NULL, NULL, NULL);
  const guint8 *mask = g_bytes_get_data (bytes, NULL);

  ck_assert_uint_eq (GST_BUFFER_PTS (encoded), GST_BUFFER_PTS (buffer));
  ck_assert (memchr (mask, 255, g_bytes_get_size (bytes)));
  for (int y = 0; y < 93; y++, mask += 125)
    ck_assert (memcmp (picture_row (picture, 0, y), mask, 125) == 0);

  g_autoptr (GstBuffer) blank = find_square (alone, "GRAY8", 1);
  g_autoptr (Picture) got = harness_picture (alone, blank);
  g_autoptr (Picture) black = picture_new ("GRAY8", WIDTH, HEIGHT);

  ck_assert_int_eq (picture_max_difference (got, black), 0);
  harness_assert_message (alone, GST_MESSAGE_WARNING, "clmotiondetect");
}
GST_END_TEST;

/* It tints the mask's pixels and no others, but for ties along the outline. */
GST_START_TEST (test_overlay)
{
  static const char *const ways[] = {
    "clresize width=301 height=260 add-borders=true",
    "clwarp video-direction=180", "clwarp video-direction=90r"
  };
  g_autoptr (GstHarness) h =
      harness_new (DETECT "! %s ! cloverlay boxes=false", ways[__i__]);
  g_autoptr (GstHarness) plain = harness_new (
      DETECT "! %s ! cloverlay boxes=false mask=false", ways[__i__]);
  g_autoptr (GstBuffer) buffer = find_square (h, "BGRx", 1);
  g_autoptr (GstBuffer) untinted = find_square (plain, "BGRx", 1);
  g_autoptr (Picture) got = harness_picture (h, buffer);
  g_autoptr (Picture) under = harness_picture (plain, untinted);
  int width, height, tinted = 0, wrong = 0;
  const guint8 *mask = gst_clv_mask_meta_get_pixels (
      gst_clv_buffer_get_mask_meta (buffer), &width, &height, NULL);

  for (int i = 0; i < width * height; i++) {
    int x = i % width, y = i / width;
    int redness = picture_get (got, 0, x, y) - picture_get (got, 1, x, y) -
        (picture_get (under, 0, x, y) - picture_get (under, 1, x, y));
    gboolean is_tinted = redness > 50;

    wrong += is_tinted != (mask[i] != 0);
    tinted += is_tinted;
  }
  ck_assert_int_gt (tinted, SIDE * SIDE / 2);
  ck_assert_int_le (wrong, 2);
}
GST_END_TEST;

/* The durations are 5 and 10 frames. */
GST_START_TEST (test_durations)
{
  g_autoptr (GstHarness) h = harness_new (DETECT "hold=400000000");

  play (h, WARM_UP, ABSENT, 0);
  play (h, 5, 10, 2);
  play (h, 5, ABSENT, 0);
  assert_events (h, "");

  /* A pause that is shorter than the hold does not end it. */
  play (h, 8, 10, 2);
  play (h, 10, ABSENT, 0);
  play (h, 2, 60, 2);
  play (h, 20, ABSENT, 0);
  assert_events (h, "+frame@45 -frame@70");
}
GST_END_TEST;

GST_START_TEST (test_zones)
{
  g_autoptr (GstHarness) h =
      harness_new (DETECT HALVES "min-duration=0 hold=0");

  play (h, WARM_UP, ABSENT, 0);
  play (h, 3, 20, 30);
  assert_events (h, "+left@30 +right@31 -left@32");

  /* A zone that stays goes on, and what is outside the zones is not reported.
   */
  gst_util_set_object_arg (G_OBJECT (harness_element (h, "detect")), "zones",
      "zones, right=<0.5,0, 1,0, 1,1, 0.5,1>");
  play (h, 2, 90, -80);
  assert_events (h, "-right@34");

  g_autoptr (GstBuffer) buffer = pull_last (h);
  g_autoptr (GBytes) mask =
      gst_clv_buffer_get_mask_bytes (buffer, NULL, NULL, NULL);

  ck_assert (!gst_buffer_get_video_region_of_interest_meta (buffer));
  ck_assert (
      !memchr (g_bytes_get_data (mask, NULL), 255, g_bytes_get_size (mask)));
}
GST_END_TEST;

GST_START_TEST (test_ignore_and_min_size)
{
  g_autoptr (GstHarness) h = harness_new (DETECT
      "min-duration=0 hold=0 ignore=\"ignore, a=<0,0, 0.5,0, 0.5,1, 0,1>\"");

  play (h, WARM_UP, ABSENT, 0);
  play (h, 2, 20, 32);
  assert_events (h, "+frame@31");

  g_autoptr (GstBuffer) buffer = pull_last (h);

  ck_assert_uint_ge (get_only_box (buffer)->x, WIDTH / 2);

  /* The square covers 0.047 of the frame. */
  g_object_set (harness_element (h, "detect"), "min-size", 0.06, NULL);
  play (h, 1, 70, 0);
  g_object_set (harness_element (h, "detect"), "min-size", 0.035, NULL);
  play (h, 1, 100, 0);
  assert_events (h, "-frame@32 +frame@33");
}
GST_END_TEST;

GST_START_TEST (test_every_beginning_ends)
{
  g_autoptr (GstHarness) h = harness_new (DETECT HALVES "min-duration=0");
  g_autoptr (Picture) larger = frame_new ("GRAY8", 2, ABSENT);

  play (h, WARM_UP, ABSENT, 0);
  play (h, 2, 50, 2);
  assert_events (h, "+left@30 +right@30");
  switch (__i__) {
    case 0:
      gst_harness_push_event (h, gst_event_new_eos ());
      break;
    case 1:
      harness_flush (h);
      break;
    case 2:
      gst_harness_push_event (h, gst_event_new_stream_start ("another"));
      break;
    case 3:
      harness_push (h, larger);
      break;
    case 4:
      g_object_set (harness_element (h, "detect"), "zones", NULL, NULL);
      play (h, 1, ABSENT, 0);
      break;
    default:
      gst_element_set_state (h->element, GST_STATE_READY);
  }
  assert_events (h, __i__ == 4 ? "-left@32 -right@32" : "-left@31 -right@31");
  gst_element_set_state (h->element, GST_STATE_READY);
  assert_events (h, "");
}
GST_END_TEST;

GST_START_TEST (test_gate)
{
  g_autoptr (GstHarness) h = harness_new (DETECT "gate=true hold=120000000");
  GstEvent *event;
  guint n_gaps = 0;

  play (h, WARM_UP, ABSENT, 0);
  play (h, 10, 10, 3);
  play (h, 10, ABSENT, 0);
  assert_events (h, "+frame@35 -frame@43");
  ck_assert_uint_eq (gst_harness_buffers_in_queue (h), 8);

  g_autoptr (GstBuffer) first = gst_harness_pull (h);

  ck_assert_uint_eq (GST_BUFFER_PTS (first), 35 * HARNESS_FRAME_TIME);
  while ((event = gst_harness_try_pull_event (h))) {
    GstClockTime time;

    if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
      gst_event_parse_gap (event, &time, NULL);
      ck_assert_uint_eq (
          time / HARNESS_FRAME_TIME, n_gaps + (n_gaps < 35 ? 0 : 8));
      n_gaps++;
    }
    gst_event_unref (event);
  }
  ck_assert_uint_eq (n_gaps, 42);
}
GST_END_TEST;

/* The frame rate stands in: 25 a second, so five frames for the beginning. */
GST_START_TEST (test_without_timestamps)
{
  g_autoptr (GstHarness) h = harness_new (DETECT "gate=true");

  for (int i = 0; i < WARM_UP + 8; i++) {
    g_autoptr (Picture) picture =
        frame_new ("GRAY8", 1, i < WARM_UP ? ABSENT : 2 * i);

    if (i == 0)
      gst_harness_set_src_caps (h, harness_caps (picture));
    ck_assert_int_eq (
        gst_harness_push (h, harness_buffer (picture)), GST_FLOW_OK);
  }
  ck_assert_uint_eq (gst_harness_buffers_in_queue (h), 3);
}
GST_END_TEST;

GST_START_TEST (test_malformed_polygons)
{
  static const char *const cases[][2] = {
    { "zones=\"z, ok=<0,0,1,0,1,1>, door=<0,0,1,0,1>\"", "'door' has 5 num" },
    { "zones=\"z, door=<0,0,1,1>\"", "'door' has 4 numbers" },
    { "zones=\"z, door=<0,0,1,0,1,240>\"", "the y of corner 3" },
    { "zones=\"z, door=<0,0,x,0,1,1>\"", "the x of corner 2" },
    { "zones=\"z, door=<0,0,0.5,0.5,1,1>\"", "on one line" },
    { "ignore=\"z, tree=0.5\"", "'tree' is not an array" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *launch = g_strdup_printf (
        "videotestsrc ! clmotiondetect %s ! fakesink", cases[i][0]);
    g_autofree char *text = harness_fail_to_start (launch);

    ck_assert_msg (strstr (text, cases[i][1]), "%s", text);
  }

  g_autoptr (GstHarness) h = harness_new (DETECT HALVES "min-duration=0");

  play (h, WARM_UP, ABSENT, 0);
  gst_util_set_object_arg (
      G_OBJECT (harness_element (h, "detect")), "zones", "z, door=<0,0>");
  play (h, 1, ABSENT, 0);
  harness_assert_message (h, GST_MESSAGE_WARNING, "'door' has 2 numbers");
  play (h, 1, 10, 0);
  assert_events (h, "+left@31");
}
GST_END_TEST;

static Suite *
clmotiondetect_suite (void)
{
  Suite *suite = suite_create ("clmotiondetect");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_loop_test (tcase, test_box_and_mask, 0, 3);
  tcase_add_test (tcase, test_results_follow_the_picture);
  tcase_add_test (tcase, test_encoder);
  tcase_add_loop_test (tcase, test_overlay, 0, 3);
  tcase_add_test (tcase, test_durations);
  tcase_add_test (tcase, test_zones);
  tcase_add_test (tcase, test_ignore_and_min_size);
  tcase_add_loop_test (tcase, test_every_beginning_ends, 0, 6);
  tcase_add_test (tcase, test_gate);
  tcase_add_test (tcase, test_without_timestamps);
  tcase_add_test (tcase, test_malformed_polygons);
  return suite;
}

GST_CHECK_MAIN (clmotiondetect);
