/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clcameramotion
 * @title: clcameramotion
 *
 * Fits the motion of the background, from the previous frame to this one, to
 * the tracks on its input, and attaches it as a #GstClvCameraMeta.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! clfast ! cllktracker ! clcameramotion ! \
 *   clkeypointenc ! filesink location=motion.jsonl
 * ]|
 *
 * Since: 1.1
 */
#include "gst/base/gstclvanalyser.h"

#include "cl/camera/camera.h"

#include <string.h>

/* A result has room for a multiple of this many ids, so that an element that
 * takes it to the device can recycle the memory. */
#define ID_BLOCK 512

typedef struct
{
  ClvMotionModel model;
} Settings;

G_DECLARE_FINAL_TYPE (GstClCameraMotion, gst_cl_camera_motion, GST,
    CL_CAMERA_MOTION, GstClvAnalyser)

struct _GstClCameraMotion
{
  GstClvAnalyser parent;
  gboolean warned;
};

G_DEFINE_TYPE (GstClCameraMotion, gst_cl_camera_motion, GST_TYPE_CLV_ANALYSER);

static gpointer
gst_cl_camera_motion_open (ClvQueue *queue)
{
  return clv_camera_motion_new ();
}

static GBytes *
pack (const ClvCameraFit *fit)
{
  gsize size = sizeof (GstClvCameraMotion) +
      clv_round_up (MAX (fit->n_agreeing, 1), ID_BLOCK) * sizeof (guint64);
  GstClvCameraMotion *motion = g_malloc0 (size);
  guint64 *ids = (guint64 *) (motion + 1);

  memcpy (motion->matrix, fit->matrix.m, sizeof motion->matrix);
  motion->status = (GstClvCameraStatus) fit->status;
  for (gint i = 0; i < fit->n_points; i++) {
    if (fit->points[i].agrees)
      ids[motion->inliers++] = fit->points[i].id;
  }
  return g_bytes_new_take (motion, size);
}

static void
gst_cl_camera_motion_analyse (GstClvFrame *frame)
{
  GstClCameraMotion *self = GST_CL_CAMERA_MOTION (frame->element);
  const Settings *settings = frame->settings;
  ClvCameraParams params = { settings->model, frame->in_info->width,
    frame->in_info->height };
  GstClvTracksMeta *meta = gst_clv_buffer_get_tracks_meta (frame->buffer);
  GBytes *list =
      gst_clv_frame_read_result (frame, GST_CLV_TRACKS_META_API_TYPE);
  gsize size = 0;
  const ClvTrack *tracks = list ? g_bytes_get_data (list, &size) : NULL;

  if (meta)
    gst_clv_tracks_meta_get_times (meta, &frame->previous_pts, NULL);
  else if (!self->warned)
    gst_clv_post_warning (frame->element,
        g_error_new_literal (CLV_ERROR, CLV_ERROR_BAD_FRAME,
            "The frames have no tracks, so the camera's motion is unknown. "
            "Put clfast ! cllktracker first."));
  self->warned = !meta;

  if (!frame->has_history)
    clv_camera_motion_reset (frame->algorithm);
  gst_clv_frame_attach_bytes (frame, GST_CLV_CAMERA_META_API_TYPE,
      pack (clv_camera_motion_fit (
          frame->algorithm, &params, tracks, (gint) (size / sizeof *tracks))));
}

static const GEnumValue models[] = {
  { CLV_MOTION_TRANSLATION, "A shift", "translation" },
  { CLV_MOTION_SIMILARITY, "A shift, a roll and a zoom", "similarity" },
  { CLV_MOTION_AFFINE, "Those, a stretch and a shear", "affine" },
  { CLV_MOTION_HOMOGRAPHY, "Those, and perspective", "homography" },
  { 0 },
};

static void
gst_cl_camera_motion_class_init (GstClCameraMotionClass *klass)
{
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);
  const GstClvProperty properties[] = {
    { g_param_spec_enum ("model", "Model",
          "The kind of motion to fit; a simpler one is used when tracks are "
          "few or bunched",
          gst_clv_register_enum ("GstClCameraMotionModel", models),
          CLV_MOTION_HOMOGRAPHY, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (model) },
    { NULL },
  };

  base_class->open = gst_cl_camera_motion_open;
  base_class->close = (GDestroyNotify) clv_camera_motion_free;
  base_class->analyse = gst_cl_camera_motion_analyse;
  base_class->ignores_picture = TRUE;
  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
  gst_clv_element_class_describe (klass, "clcameramotion", "Camera motion",
      "Filter/Analyzer/Video", "Fits the motion of the background to tracks");
}

static void
gst_cl_camera_motion_init (GstClCameraMotion *self)
{
}
