/* SPDX-License-Identifier: MIT */
/* The known answers. Each judge compares what came out for one frame with the
 * clip's formula or with the algorithm's definition, and says where it differs.
 */
#pragma once

#include "clip.h"

typedef struct
{
  const CheckClip *clip;
  guint index;
  /* What went in, with the results of the elements before, and what came out */
  GstBuffer *in, *out;
  /* Their pictures. @after is NULL if the output is not video. */
  const CheckPicture *before, *after;
  /* In levels for pictures, and in pixels for motion. */
  gdouble tolerance;
} CheckFrame;

typedef gboolean (*CheckJudge) (const CheckFrame *frame, GError **error);

/* Large frames are judged at every so many rows and columns. It is odd, so that
 * every lane of a vector and every item of a work-group has its turn. */
static inline gint
check_get_step (const CheckFrame *frame)
{
  return frame->clip->info.width / 400 * 2 + 1;
}

/* Each pixel shows the place in the scene that the frame's meta leads back to,
 * or a black border. This holds for whatever resamples a picture. */
gboolean check_judge_scene (const CheckFrame *frame, GError **error);
/* The same, and the middle of the picture shows what it did in the first. */
gboolean check_judge_steady (const CheckFrame *frame, GError **error);
/* The picture is as it was. */
gboolean check_judge_untouched (const CheckFrame *frame, GError **error);
/* For clbilateral with its default settings, and with a diameter of 7. */
gboolean check_judge_bilateral (const CheckFrame *frame, GError **error);
gboolean check_judge_wide_bilateral (const CheckFrame *frame, GError **error);
/* Each track has a trail, or else each keypoint a mark, and nothing more is
 * drawn. */
gboolean check_judge_marks (const CheckFrame *frame, GError **error);
/* The picture has the tint of motion to the right. */
gboolean check_judge_tint (const CheckFrame *frame, GError **error);
/* Something is drawn everywhere, but most of the picture is as it was. */
gboolean check_judge_drawing (const CheckFrame *frame, GError **error);

/* The picture is as it was, a result was attached, and each new result of a
 * known kind is true. This holds for every analyser. */
gboolean check_judge_results (const CheckFrame *frame, GError **error);
/* The box of check_clip_get_box() has moved with the scene. */
gboolean check_judge_followed (const CheckFrame *frame, GError **error);
/* The intruder has a box, and nothing else does. */
gboolean check_judge_detected (const CheckFrame *frame, GError **error);
/* The picture is white on the intruder, and black elsewhere. */
gboolean check_judge_mask (const CheckFrame *frame, GError **error);
/* The output is a .flo file of the true flow. */
gboolean check_judge_flo (const CheckFrame *frame, GError **error);
/* The output is a line of JSON that starts with the strongest keypoint. */
gboolean check_judge_json (const CheckFrame *frame, GError **error);
