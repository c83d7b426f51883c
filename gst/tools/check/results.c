/* SPDX-License-Identifier: MIT */
/* The judges of keypoints, tracks, flow, camera motion and boxes. */
#include "answers.h"
#include "outcome.h"

#include <gst/clv/clv.h>
#include <math.h>
#include <string.h>

/* clfast's defaults. */
#define THRESHOLD 20
#define RING_RADIUS 3
#define ARC_LENGTH 9

/* What comes this close to the edge may have left the picture. */
#define MARGIN 12
/* The share of the tracks or vectors that must be within the tolerance. */
#define QUORUM 0.97

#define FLO_HEADER_SIZE 12

/* The largest threshold at which the pixel is a FAST corner, or 0 if that is
 * below THRESHOLD. */
static gint
score_corner (const CheckPicture *picture, gint x, gint y)
{
  /* The ring's x; its y is a quarter of a turn behind. */
  static const gint ring[16] = { 0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3,
    -2, -1 };
  gint steps[16], best = 0;

  if (MIN (x, y) < RING_RADIUS || x >= picture->info.width - RING_RADIUS ||
      y >= picture->info.height - RING_RADIUS)
    return 0;

  for (gint i = 0; i < 16; i++)
    steps[i] =
        *check_picture_at (picture, x + ring[i], y + ring[(i + 4) % 16]) -
        *check_picture_at (picture, x, y);
  for (gint first = 0; first < 16; first++) {
    gint low = G_MAXINT, high = G_MININT;

    for (gint i = first; i < first + ARC_LENGTH; i++) {
      low = MIN (low, steps[i % 16]);
      high = MAX (high, steps[i % 16]);
    }
    best = MAX (best, MAX (low, -high) - 1);
  }
  return best >= THRESHOLD ? best : 0;
}

/* The same, or 0 if a neighbour scores as much. */
static gint
score_keypoint (const CheckPicture *picture, gint x, gint y)
{
  gint score = score_corner (picture, x, y);

  for (gint i = 0; score > 0 && i < 9; i++) {
    if (i != 4 && score_corner (picture, x + i % 3 - 1, y + i / 3 - 1) >= score)
      return 0;
  }
  return score;
}

/* The list is capped, so corners may be missing from below its last score. */
static gboolean
judge_keypoints (const CheckFrame *frame, GError **error)
{
  const GstVideoInfo *info = &frame->clip->info;
  g_autofree guint8 *listed = g_malloc0_n (info->width, info->height);
  GstClvKeypointsMeta *meta = gst_clv_buffer_get_keypoints_meta (frame->out);
  guint count, weakest = 255;
  const GstClvKeypoint *list =
      gst_clv_keypoints_meta_get_keypoints (meta, &count, error);

  if (!list)
    return FALSE;
  for (guint i = 0; i < count; i++) {
    gint x = (gint) list[i].x, y = (gint) list[i].y;
    guint score = score_keypoint (frame->before, x, y);

    if (score == 0)
      return check_reject (
          error, "(%d, %d) is listed, but is no corner.", x, y);
    if (score != list[i].score)
      return check_reject (error, "(%d, %d) scores %u, and should score %u.", x,
          y, list[i].score, score);
    if (score > weakest || listed[y * info->width + x]++)
      return check_reject (error, "(%d, %d) is listed out of turn.", x, y);
    weakest = score;
  }

  if (count == 0 || count == gst_clv_keypoints_meta_get_total (meta, NULL))
    weakest = 0;
  for (gint y = 0; y < info->height; y += check_get_step (frame)) {
    for (gint x = 0; x < info->width; x++) {
      if (!listed[y * info->width + x] &&
          (guint) score_keypoint (frame->before, x, y) > weakest)
        return check_reject (error, "The corner at (%d, %d) is missing.", x, y);
    }
  }
  return TRUE;
}

typedef struct
{
  guint n_right, n_all;
} Tally;

/* Counts whether (@x, @y) of the previous frame has moved to (@to_x, @to_y). */
static void
tally_motion (Tally *tally, const CheckFrame *frame, gdouble x, gdouble y,
    gdouble to_x, gdouble to_y)
{
  const GstVideoInfo *info = &frame->clip->info;

  if (MIN (x, y) < MARGIN || x >= info->width - MARGIN ||
      y >= info->height - MARGIN)
    return;
  check_clip_follow (frame->clip, frame->index - 1, frame->index, &x, &y);
  tally->n_all++;
  tally->n_right += hypot (to_x - x, to_y - y) <= frame->tolerance;
}

static gboolean
judge_tally (
    Tally tally, const CheckFrame *frame, const gchar *what, GError **error)
{
  return (tally.n_all > 0 && tally.n_right >= QUORUM * tally.n_all) ||
      check_reject (error, "Only %u of %u %s are within %g px of the truth.",
          tally.n_right, tally.n_all, what, frame->tolerance);
}

static gboolean
judge_tracks (const CheckFrame *frame, GError **error)
{
  guint count, n_live = 0, n_corners;
  const GstClvTrack *tracks = gst_clv_tracks_meta_get_tracks (
      gst_clv_buffer_get_tracks_meta (frame->out), &count, error);
  Tally tally = { 0 };

  if (!tracks)
    return FALSE;
  for (const GstClvTrack *track = tracks; track < tracks + count; track++) {
    gboolean followed = track->status == GST_CLV_TRACK_TRACKED ||
        track->status == GST_CLV_TRACK_CROWDED;

    n_live += track->status <= GST_CLV_TRACK_TRACKED;
    if (frame->index > 0 && track->status != GST_CLV_TRACK_NEW)
      tally_motion (&tally, frame, track->prev_x, track->prev_y,
          followed ? track->x : NAN, track->y);
  }

  /* The scene's corners are few enough for over a quarter to become tracks,
   * until max-tracks is reached. */
  g_free (gst_clv_buffer_get_keypoints (frame->in, &n_corners, NULL));
  if (n_live < MIN (n_corners / 4, 90))
    return check_reject (
        error, "%u corners gave only %u tracks.", n_corners, n_live);
  return frame->index == 0 || judge_tally (tally, frame, "tracks", error);
}

/* @field has @width by @height vectors, which cover the frame. */
static gboolean
judge_field (const CheckFrame *frame, const gfloat *field, gint width,
    gint height, GError **error)
{
  const GstVideoInfo *info = &frame->clip->info;
  gint step = check_get_step (frame);
  Tally tally = { 0 };

  for (gint row = 0; row < height; row += step) {
    for (gint column = 0; column < width; column += step) {
      const gfloat *vector = &field[2 * (row * width + column)];
      gdouble x = (column + 0.5) * info->width / width - 0.5;
      gdouble y = (row + 0.5) * info->height / height - 0.5;

      tally_motion (&tally, frame, x, y, x + vector[0], y + vector[1]);
    }
  }
  return judge_tally (tally, frame, "vectors", error);
}

static gboolean
judge_flow (const CheckFrame *frame, GError **error)
{
  gint width, height;
  const gfloat *field = gst_clv_flow_meta_get_field (
      gst_clv_buffer_get_flow_meta (frame->out), &width, &height, error);

  return field && judge_field (frame, field, width, height, error);
}

static gboolean
judge_camera (const CheckFrame *frame, GError **error)
{
  const GstVideoInfo *info = &frame->clip->info;
  GstClvCameraMotion motion;
  const gdouble *m = motion.matrix;
  Tally tally = { 0 };

  if (frame->index == 0)
    return TRUE;

  gst_clv_buffer_get_camera_motion (frame->out, &motion);
  for (gint y = 0; y < info->height; y += MARGIN) {
    for (gint x = 0; x < info->width; x += MARGIN) {
      gdouble depth = m[6] * x + m[7] * y + m[8];

      tally_motion (&tally, frame, x, y, (m[0] * x + m[1] * y + m[2]) / depth,
          (m[3] * x + m[4] * y + m[5]) / depth);
    }
  }
  return judge_tally (tally, frame, "points that the matrix moves", error);
}

gboolean
check_judge_results (const CheckFrame *frame, GError **error)
{
  const struct
  {
    GType api;
    CheckJudge judge;
  } kinds[] = {
    { GST_CLV_KEYPOINTS_META_API_TYPE, judge_keypoints },
    { GST_CLV_TRACKS_META_API_TYPE, judge_tracks },
    { GST_CLV_CAMERA_META_API_TYPE, judge_camera },
    { GST_CLV_FLOW_META_API_TYPE, judge_flow },
  };
  gboolean attached = FALSE;
  gpointer state = NULL;
  const GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta (frame->out, &state))) {
    GType api = meta->info->api;

    if (api == GST_VIDEO_META_API_TYPE || gst_buffer_get_meta (frame->in, api))
      continue;
    attached = TRUE;
    for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
      if (api == kinds[i].api && !kinds[i].judge (frame, error))
        return FALSE;
    }
  }

  /* Motion needs two frames. */
  if (!attached && frame->index > 0)
    return check_reject (error, "The frame has no result.");
  return check_judge_untouched (frame, error);
}

/* The frame must have @expected as its only box, or none if that is empty. */
static gboolean
judge_box (const CheckFrame *frame, GstVideoRectangle expected, GError **error)
{
  GType api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  const GstVideoRegionOfInterestMeta *box =
      (GstVideoRegionOfInterestMeta *) gst_buffer_get_meta (frame->out, api);
  guint count = gst_buffer_get_n_meta (frame->out, api);

  if (count != (expected.w > 0))
    return check_reject (
        error, "There are %u boxes, and should be %d.", count, expected.w > 0);
  if (!box)
    return TRUE;

  gint left = (gint) box->x - expected.x, top = (gint) box->y - expected.y;
  gint right = left + (gint) box->w - expected.w;
  gint bottom = top + (gint) box->h - expected.h;
  gint miss =
      MAX (MAX (ABS (left), ABS (right)), MAX (ABS (top), ABS (bottom)));

  return miss <= frame->tolerance * check_get_step (frame) ||
      check_reject (error, "A side of the box is off by %d px.", miss);
}

gboolean
check_judge_followed (const CheckFrame *frame, GError **error)
{
  GstVideoRectangle box = check_clip_get_box (frame->clip);
  gdouble x = box.x + box.w / 2.0, y = box.y + box.h / 2.0;

  check_clip_follow (frame->clip, 0, frame->index, &x, &y);
  box.x = (gint) round (x - box.w / 2.0);
  box.y = (gint) round (y - box.h / 2.0);
  return judge_box (frame, box, error) && check_judge_untouched (frame, error);
}

gboolean
check_judge_detected (const CheckFrame *frame, GError **error)
{
  return judge_box (frame,
             frame->index == CHECK_N_VIEWS - 1 ? frame->clip->intruder
                                               : (GstVideoRectangle){ 0 },
             error) &&
      check_judge_results (frame, error);
}

gboolean
check_judge_flo (const CheckFrame *frame, GError **error)
{
  const GstVideoInfo *info = &frame->clip->info;
  gsize size = 2 * sizeof (gfloat) * info->width * info->height;
  g_autofree gfloat *field = g_malloc (size);

  if (gst_buffer_memcmp (frame->out, 0, "PIEH", 4) != 0 ||
      gst_buffer_extract (frame->out, FLO_HEADER_SIZE, field, size) != size)
    return check_reject (error, "The output is not a whole .flo file.");
  return judge_field (frame, field, info->width, info->height, error);
}

gboolean
check_judge_json (const CheckFrame *frame, GError **error)
{
  gsize size = gst_buffer_get_size (frame->out);
  g_autofree gchar *line = g_malloc0 (size + 1);
  guint count;
  g_autofree GstClvKeypoint *corners =
      gst_clv_buffer_get_keypoints (frame->in, &count, NULL);

  if (!corners)
    return check_reject (error, "It was given nothing to write.");

  g_autofree gchar *expected =
      g_strdup_printf ("\"keypoints\":[{\"x\":%d,\"y\":%d,\"score\":%u}",
          (gint) corners->x, (gint) corners->y, corners->score);

  gst_buffer_extract (frame->out, 0, line, size);
  return (strstr (line, expected) && g_str_has_suffix (line, "}\n")) ||
      check_reject (error, "The line lacks %s.", expected);
}
