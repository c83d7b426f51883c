/* SPDX-License-Identifier: MIT */
/* clboxtracker on rendered scenes, and boxes as metas, JSON and drawings. */
#include "harness.h"

#include <math.h>
#include <string.h>

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define WIDTH 256
#define HEIGHT 144
#define FRAME HARNESS_FRAME_TIME

/* A patch of texture in a colour of its own. Later ones hide earlier ones. */
typedef struct
{
  double x, y, width, height;
  /* In each frame. */
  double dx, dy, growth;
  int u, v;
  gboolean undetected;
} Actor;

typedef struct
{
  const char *name;
  Actor actors[3];
  int n_actors;
} Stage;

static GstVideoRectangle
locate (const Actor *actor, int frame)
{
  double scale = pow (1 + actor->growth, frame);

  return (GstVideoRectangle){ lround (actor->x + actor->dx * frame),
    lround (actor->y + actor->dy * frame), lround (actor->width * scale),
    lround (actor->height * scale) };
}

static Picture *
draw (const Stage *stage, int frame)
{
  static Texture *texture;
  Picture *picture = picture_new ("Y444", WIDTH, HEIGHT);

  if (!texture)
    texture = texture_new (WIDTH, HEIGHT, 1.5, 3);
  memset (picture->data, 128, picture->size);
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    picture_set (picture, 0, i % WIDTH, i / WIDTH, (int) texture->values[i]);
  for (int i = 0; i < stage->n_actors; i++) {
    const Actor *actor = &stage->actors[i];
    GstVideoRectangle box = locate (actor, frame);

    for (int y = MAX (box.y, 0); y < MIN (box.y + box.h, HEIGHT); y++) {
      for (int x = MAX (box.x, 0); x < MIN (box.x + box.w, WIDTH); x++) {
        double level = texture_sample (texture,
            70 * (i + 1) + (x - box.x) * actor->width / box.w,
            40 + (y - box.y) * actor->height / box.h);

        picture_set (picture, 0, x, y, (int) CLAMP (level, 0, 255));
        picture_set (picture, 1, x, y, actor->u);
        picture_set (picture, 2, x, y, actor->v);
      }
    }
  }
  return picture;
}

static double
get_overlap (GstVideoRectangle a, GstVideoRectangle b)
{
  double shared = MAX (MIN (a.x + a.w, b.x + b.w) - MAX (a.x, b.x), 0) *
      MAX (MIN (a.y + a.h, b.y + b.h) - MAX (a.y, b.y), 0);

  return shared / (a.w * a.h + b.w * b.h - shared);
}

static gboolean
is_hidden (const Stage *stage, int index, int frame)
{
  for (int i = index + 1; i < stage->n_actors; i++) {
    if (get_overlap (locate (&stage->actors[index], frame),
            locate (&stage->actors[i], frame)) > 0.15)
      return TRUE;
  }
  return FALSE;
}

static gboolean
add_boxes (GstHarness *h, GstClockTime pts, GVariant *boxes)
{
  gboolean taken;

  g_signal_emit_by_name (
      harness_element (h, "clboxtracker"), "add-boxes", pts, boxes, &taken);
  return taken;
}

/* A detector that finds what is not hidden, and calls it all the same. */
static void
detect (GstHarness *h, const Stage *stage, int frame)
{
  GVariantBuilder found =
      G_VARIANT_BUILDER_INIT ((const GVariantType *) "a(sd(dddd))");

  for (int i = 0; i < stage->n_actors; i++) {
    GstVideoRectangle box = locate (&stage->actors[i], frame);

    if (!stage->actors[i].undetected && !is_hidden (stage, i, frame))
      g_variant_builder_add (&found, "(sd(dddd))", "thing", 0.75,
          (double) box.x, (double) box.y, (double) box.w, (double) box.h);
  }
  ck_assert (add_boxes (h, frame * FRAME, g_variant_builder_end (&found)));
}

static GstClvBox *
process (GstHarness *h, const Stage *stage, int frame, guint *count)
{
  g_autoptr (Picture) picture = draw (stage, frame);
  g_autoptr (GstBuffer) output = harness_process (h, picture);

  return gst_clv_buffer_get_boxes (output, count);
}

static const Stage stages[] = {
  { "growing", { { 20, 20, 56, 44, 2.5, 1, 0.006, 128, 128 } }, 1 },
  { "small and fast", { { 10, 100, 12, 20, 4, -1.5, 0, 90, 170 } }, 1 },
  { "crossing",
      { { 20, 40, 30, 50, 3.5, 0, 0, 90, 170 },
          { 206, 46, 30, 50, -3.5, 0, 0, 170, 100 } },
      2 },
  { "crossing, all grey",
      { { 20, 40, 30, 50, 3.5, 0, 0, 128, 128 },
          { 206, 46, 30, 50, -3.5, 0, 0, 128, 128 } },
      2 },
  { "behind a pillar",
      { { 30, 50, 30, 40, 3, 0, 0, 90, 170 },
          { 105, 30, 40, 80, 0, 0, 0, 128, 128, TRUE } },
      2 },
};

/* The detector runs on every tenth frame, and answers at once or six frames
 * late. */
GST_START_TEST (test_ids_survive)
{
  const Stage *stage = &stages[__i__ / 2];
  int lateness = __i__ % 2 * 6, ids[3] = { 0 }, switches = 0, n_scored = 0;
  g_autoptr (GstHarness) h = harness_new ("clboxtracker");
  double sum = 0;

  for (int frame = 0; frame < 58; frame++) {
    guint count;

    if (frame >= lateness && (frame - lateness) % 10 == 0)
      detect (h, stage, frame - lateness);

    g_autofree GstClvBox *boxes = process (h, stage, frame, &count);

    for (guint k = 0; k < count; k++) {
      GstVideoRectangle box = { boxes[k].x, boxes[k].y, boxes[k].width,
        boxes[k].height };
      int best = 0;

      /* An id belongs to the first actor that it was seen on. */
      while (best < stage->n_actors && ids[best] != boxes[k].id)
        best++;
      if (best == stage->n_actors) {
        best = stage->n_actors > 1 &&
            get_overlap (box, locate (&stage->actors[1], frame)) >
                get_overlap (box, locate (&stage->actors[0], frame));
        switches += ids[best] != 0;
        ids[best] = boxes[k].id;
      }

      double overlap = get_overlap (box, locate (&stage->actors[best], frame));

      switches += overlap == 0;
      sum += overlap;
      n_scored++;
      ck_assert (
          g_str_equal (boxes[k].label, "thing") && boxes[k].confidence == 0.75);
    }
    if (frame == 57)
      ck_assert_uint_eq (count, stage->n_actors - stage->actors[1].undetected);
  }
  g_print ("# %s, %d late: %d switches, overlap %.3f\n", stage->name, lateness,
      switches, sum / n_scored);
  ck_assert_int_eq (switches, 0);
  g_assert_cmpfloat (sum / n_scored, >, 0.8);
  ck_assert (!harness_pop_message (h, GST_MESSAGE_WARNING));
}
GST_END_TEST;

static const Stage still = { "still", { { 60, 40, 40, 40, 0, 0, 0, 90, 170 } },
  1 };
static const Stage empty = { "empty" };

/* The id of the only box in a frame, or 0 if there is none. */
static int
next_id (GstHarness *h, const Stage *stage, int frame)
{
  guint count;
  g_autofree GstClvBox *boxes = process (h, stage, frame, &count);

  ck_assert_uint_le (count, 1);
  return count ? boxes[0].id : 0;
}

GST_START_TEST (test_life_of_an_object)
{
  g_autoptr (GstHarness) h = harness_new ("clboxtracker max-age=4");

  detect (h, &still, 0);
  ck_assert_int_eq (next_id (h, &still, 0), 1);
  detect (h, &empty, 1);
  ck_assert_int_eq (next_id (h, &still, 1), 0);
  detect (h, &still, 2);
  for (int frame = 2; frame <= 7; frame++)
    ck_assert_int_eq (next_id (h, &still, frame), frame <= 6);
  detect (h, &still, 8);
  ck_assert_int_eq (next_id (h, &still, 8), 2);
  harness_flush (h);
  ck_assert_int_eq (next_id (h, &still, 9), 0);
}
GST_END_TEST;

GST_START_TEST (test_ends_when_it_leaves_or_is_lost)
{
  const Stage leaving = { "leaving", { { 190, 40, 40, 40, 4, 0, 0, 90, 170 } },
    1 };
  const Stage *stage = __i__ ? &leaving : &still;
  g_autoptr (GstHarness) h = harness_new ("clboxtracker");
  int frame = 0;

  detect (h, stage, 0);
  while (next_id (h, __i__ || frame == 0 ? stage : &empty, frame) == 1)
    frame++;
  ck_assert_msg (
      __i__ ? frame > 9 && frame < 20 : frame == 31, "it ended at %d", frame);
}
GST_END_TEST;

GST_START_TEST (test_bad_boxes_do_no_harm)
{
  g_autoptr (GstHarness) h = harness_new ("clboxtracker history=2");
  guint count;

  ck_assert (!add_boxes (h, 0, g_variant_new_int32 (1)));
  harness_assert_message (h, GST_MESSAGE_WARNING, "a(sd(dddd))");
  add_boxes (h, 0,
      g_variant_new_parsed (
          "[('empty', 1.0, (5.0, 5.0, 0.0, 0.0)), ('outside', 1.0, (900.0, "
          "5.0, 9.0, 9.0)),"
          "('negative', 1.0, (50.0, 50.0, -9.0, -9.0)), ('nan', 1.0, (%d, 5.0, "
          "9.0, 9.0)), ('nan', 1.0, (5.0, 5.0, 9.0, %d)),"
          "('huge', 1.0, (-1e30, -1e30, 1e300, %d))]",
          (double) NAN, (double) NAN, (double) INFINITY));
  for (int frame = 0; frame < 4; frame++) {
    g_autofree GstClvBox *boxes = process (h, &still, frame, &count);

    ck_assert (count == 1 && g_str_equal (boxes->label, "huge"));
    ck_assert (boxes->x + boxes->width <= WIDTH && boxes->width > WIDTH - 8);
  }
  ck_assert (!harness_pop_message (h, GST_MESSAGE_WARNING));

  detect (h, &empty, 1);
  g_free (process (h, &still, 4, &count));
  ck_assert_uint_eq (count, 1);
  harness_assert_message (h, GST_MESSAGE_WARNING, "too late");
}
GST_END_TEST;

GST_START_TEST (test_too_many_objects)
{
  g_autoptr (GstHarness) h = harness_new ("clboxtracker");
  g_autoptr (Picture) picture = draw (&empty, 0);

  for (int frame = 0; frame < 3; frame++) {
    GstBuffer *input = harness_buffer (picture);
    guint count;

    for (guint i = 0; i < 300; i++)
      gst_buffer_add_video_region_of_interest_meta (
          input, "dot", i % 25 * 10, i / 25 * 10, 8, 8);

    g_autoptr (GstBuffer) output = harness_process_buffer (h, picture, input);
    g_autofree GstClvBox *boxes = gst_clv_buffer_get_boxes (output, &count);

    ck_assert (count == 256 && boxes[255].id == 256);
  }
  harness_assert_message (h, GST_MESSAGE_WARNING, "more than 256");
}
GST_END_TEST;

static GstBuffer *
new_detected (const Picture *picture, const char *label)
{
  GstBuffer *buffer = harness_buffer (picture);

  gst_video_region_of_interest_meta_add_param (
      gst_buffer_add_video_region_of_interest_meta (
          buffer, label, 60, 40, 40, 40),
      gst_structure_new ("plate", "text", G_TYPE_STRING, "AB 123", NULL));
  return buffer;
}

GST_START_TEST (test_regions_keep_their_parameters)
{
  g_autoptr (GstHarness) h = harness_new ("clboxtracker");
  g_autoptr (Picture) picture = draw (&still, 0);

  for (int frame = 0; frame < 3; frame++) {
    g_autoptr (GstBuffer) output = harness_process_buffer (h, picture,
        frame == 1 ? harness_buffer (picture) : new_detected (picture, "car"));
    GstVideoRegionOfInterestMeta *roi =
        gst_buffer_get_video_region_of_interest_meta_id (output, 1);

    ck_assert_uint_eq (gst_buffer_get_n_meta (
                           output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
        1);
    ck_assert (roi->x == 60 && roi->y == 40 && roi->w == 40 && roi->h == 40);
    ck_assert_str_eq (g_quark_to_string (roi->roi_type), "car");
    ck_assert_str_eq (
        gst_structure_get_string (
            gst_video_region_of_interest_meta_get_param (roi, "plate"), "text"),
        "AB 123");
  }
}
GST_END_TEST;

/* A detector behind the signal is late, while another's metas come on each
 * frame. */
GST_START_TEST (test_metas_and_signal_side_by_side)
{
  const Stage other = { "other", { { 150, 40, 40, 40 } }, 1 };
  g_autoptr (GstHarness) h = harness_new ("clboxtracker");
  g_autoptr (Picture) picture = draw (&still, 0);

  for (int frame = 0; frame < 5; frame++) {
    if (frame == 3)
      detect (h, &other, 1);

    g_autoptr (GstBuffer) output =
        harness_process_buffer (h, picture, new_detected (picture, "car"));

    ck_assert_uint_eq (gst_buffer_get_n_meta (
                           output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
        frame < 3 ? 1 : 2);
  }
}
GST_END_TEST;

/* The object comes in after two seconds, and is gone from frame 90 on. */
GST_START_TEST (test_ids_for_motion)
{
  const Stage passing = { "passing", { { -130, 50, 30, 40, 3, 0, 0, 90, 170 } },
    1 };
  g_autoptr (GstHarness) h = harness_new ("clmotiondetect ! clboxtracker");

  for (int frame = 0; frame < 100; frame++) {
    int id = next_id (h, frame >= 50 && frame < 90 ? &passing : &empty, frame);

    ck_assert_msg (frame < 50 || frame > 94
            ? id == 0
            : frame < 55 || frame >= 90 || id == 1,
        "id %d in frame %d", id, frame);
  }
}
GST_END_TEST;

#ifdef HAVE_ANALYTICS
GST_START_TEST (test_analytics_in_and_out)
{
  g_autoptr (GstHarness) h = harness_new ("clboxtracker");
  g_autoptr (Picture) picture = draw (&still, 0);

  for (int frame = 0; frame < 2; frame++) {
    GstBuffer *input = harness_buffer (picture);
    GstAnalyticsMtd detection, tracking;
    gpointer state = NULL;
    GstVideoRectangle box;
    gfloat confidence;
    guint64 id;

    if (frame == 0)
      gst_analytics_relation_meta_add_od_mtd (
          gst_buffer_add_analytics_relation_meta (input),
          g_quark_from_string ("car"), 60, 40, 40, 40, 0.5F, &detection);

    g_autoptr (GstBuffer) output = harness_process_buffer (h, picture, input);
    GstAnalyticsRelationMeta *meta =
        gst_buffer_get_analytics_relation_meta (output);

    ck_assert_uint_eq (gst_analytics_relation_get_length (meta), 2);
    ck_assert (gst_analytics_relation_meta_iterate (
        meta, &state, gst_analytics_od_mtd_get_mtd_type (), &detection));
    gst_analytics_od_mtd_get_location (
        &detection, &box.x, &box.y, &box.w, &box.h, &confidence);
    ck_assert (box.x == 60 && box.h == 40 && confidence == 0.5F);
    ck_assert (gst_analytics_relation_meta_get_direct_related (meta,
        detection.id, GST_ANALYTICS_REL_TYPE_ANY,
        gst_analytics_tracking_mtd_get_mtd_type (), NULL, &tracking));
    gst_analytics_tracking_mtd_get_info (&tracking, &id, NULL, NULL, NULL);
    ck_assert_uint_eq (id, 1);
  }
}
GST_END_TEST;
#endif

GST_START_TEST (test_labels_stay_text_in_json)
{
  g_autoptr (GstHarness) h = harness_new ("clboxtracker ! clkeypointenc");
  g_autoptr (Picture) picture = draw (&still, 0);
  g_autoptr (GstBuffer) output = harness_process_buffer (
      h, picture, new_detected (picture, "a\"\\\n\xc3\xa9\xff"));
  const char *line = "{\"frame\":0,\"pts\":0,\"width\":256,\"height\":144,"
                     "\"boxes\":[{\"id\":1,"
                     "\"label\":\"a\\\"\\\\\\u000a\xc3\xa9\xef\xbf\xbd\",\"x\":"
                     "60,\"y\":40,\"width\":40,\"height\":40}]}\n";

  gst_check_buffer_data (output, line, strlen (line));
}
GST_END_TEST;

static int
count_drawn (const Picture *picture, int left, int top, int right, int bottom)
{
  int count = 0;

  for (int y = top; y < bottom; y++) {
    for (int x = left; x < right; x++)
      count += picture_get (picture, 0, x, y) > 40;
  }
  return count;
}

/* The tracker gives the box an id, which is written inside its top left corner.
 */
GST_START_TEST (test_overlay_draws_boxes_and_ids)
{
  static const char *const chains[] = { "cloverlay boxes=false", "cloverlay",
    "clboxtracker ! cloverlay" };
  g_autoptr (GstHarness) h = harness_new ("%s", chains[__i__]);
  g_autoptr (Picture) black = picture_new ("GRAY8", WIDTH, HEIGHT);

  memset (black->data, 0, black->size);
  g_autoptr (GstBuffer) output =
      harness_process_buffer (h, black, new_detected (black, "car"));
  g_autoptr (Picture) picture = harness_picture (h, output);

  ck_assert_int_eq (count_drawn (picture, 60, 79, 100, 80), __i__ ? 40 : 0);
  ck_assert_int_eq (count_drawn (picture, 99, 40, 100, 80), __i__ ? 40 : 0);
  ck_assert_int_eq (count_drawn (picture, 62, 42, 97, 77) > 0, __i__ == 2);
  ck_assert_int_eq (count_drawn (picture, 103, 0, WIDTH, HEIGHT), 0);
}
GST_END_TEST;

static Suite *
boxes_suite (void)
{
  Suite *suite = suite_create ("boxes");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (
      tcase, harness_share_context, harness_unshare_context);
  tcase_add_loop_test (tcase, test_ids_survive, 0, 2 * G_N_ELEMENTS (stages));
  tcase_add_test (tcase, test_life_of_an_object);
  tcase_add_loop_test (tcase, test_ends_when_it_leaves_or_is_lost, 0, 2);
  tcase_add_test (tcase, test_bad_boxes_do_no_harm);
  tcase_add_test (tcase, test_too_many_objects);
  tcase_add_test (tcase, test_regions_keep_their_parameters);
  tcase_add_test (tcase, test_metas_and_signal_side_by_side);
  tcase_add_test (tcase, test_ids_for_motion);
#ifdef HAVE_ANALYTICS
  tcase_add_test (tcase, test_analytics_in_and_out);
#endif
  tcase_add_test (tcase, test_labels_stay_text_in_json);
  tcase_add_loop_test (tcase, test_overlay_draws_boxes_and_ids, 0, 3);
  return suite;
}

GST_CHECK_MAIN (boxes);
