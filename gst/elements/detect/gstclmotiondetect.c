/* SPDX-License-Identifier: MIT */
/**
 * SECTION:element-clmotiondetect
 * @title: clmotiondetect
 *
 * Finds what moves against the background. It attaches a #GstClvMaskMeta, and a
 * #GstVideoRegionOfInterestMeta of type `motion` for each object. It posts the
 * element message `clv-motion` when motion begins and ends in a zone.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 -m v4l2src ! clmotiondetect \
 *   zones="zones, door=<0.1,0.2, 0.4,0.2, 0.4,0.9>" ! fakesink
 * ]|
 *
 * Since: 1.1
 */
#include "gstclmotionevents.h"

#include "gst/base/gstclvanalyser.h"
#include "gst/base/gstclvregions.h"

#include "cl/detect/detector.h"

typedef enum
{
  CAMERA_MOTION_AUTO,
  CAMERA_MOTION_NONE,
} CameraMotion;

typedef struct
{
  gdouble sensitivity, min_size;
  CameraMotion camera_motion;
  GstClMotionRules rules;
  GstClMotionZones ignore;
  gboolean gate;
} Settings;

G_DECLARE_FINAL_TYPE (GstClMotionDetect, gst_cl_motion_detect, GST,
    CL_MOTION_DETECT, GstClvAnalyser)

struct _GstClMotionDetect
{
  GstClvAnalyser parent;
  GstClMotionEvents events;
  /* Whether the gate keeps back the frame that was analysed last. */
  gboolean shut;
};

G_DEFINE_TYPE (GstClMotionDetect, gst_cl_motion_detect, GST_TYPE_CLV_ANALYSER);

#define PARENT_TRANSFORM \
  GST_BASE_TRANSFORM_CLASS (gst_cl_motion_detect_parent_class)

static ClvDetectorParams
make_params (const GstClvFrame *frame)
{
  const Settings *settings = frame->settings;

  return (ClvDetectorParams){ settings->sensitivity, settings->min_size,
    settings->camera_motion == CAMERA_MOTION_AUTO,
    settings->rules.zones.polygons, settings->ignore.polygons,
    gst_clv_colorimetry_from_info (frame->in_info) };
}

static ClvFootprint
gst_cl_motion_detect_footprint (const GstClvFrame *frame)
{
  ClvDetectorParams params = make_params (frame);

  return clv_detector_footprint (&params, &frame->in);
}

static GstClockTime
get_interval (const GstClvFrame *frame)
{
  if (!GST_CLOCK_TIME_IS_VALID (frame->pts) ||
      !GST_CLOCK_TIME_IS_VALID (frame->previous_pts) ||
      frame->pts == frame->previous_pts)
    return frame->duration;
  return ABS (GST_CLOCK_DIFF (frame->previous_pts, frame->pts));
}

/* The smallest box of the frame that holds an object of the grid. */
static GstVideoRectangle
enlarge (const ClvObject *object, ClvGrid grid, const ClvFrame *frame)
{
  gint x = object->left * frame->width / grid.width;
  gint y = object->top * frame->height / grid.height;

  return (GstVideoRectangle){ x, y,
    clv_div_up (object->right * frame->width, grid.width) - x,
    clv_div_up (object->bottom * frame->height, grid.height) - y };
}

/* Attaches the objects' boxes, and tells the zones. */
static void
report (GstClvFrame *frame, ClvGrid grid, const ClvObject *found, gint count)
{
  GstClMotionDetect *self = GST_CL_MOTION_DETECT (frame->element);
  const GstSegment *segment = &GST_BASE_TRANSFORM (self)->segment;
  const Settings *settings = frame->settings;
  g_autofree GstClMotionObject *objects = g_new (GstClMotionObject, count);
  GstClMotionSighting sighting = { frame->pts,
    gst_segment_to_running_time (segment, segment->format, frame->pts),
    gst_segment_to_stream_time (segment, segment->format, frame->pts),
    get_interval (frame), objects, count };

  for (gint i = 0; i < count; i++) {
    GstVideoRectangle box = enlarge (&found[i], grid, &frame->in);

    objects[i] = (GstClMotionObject){ box, found[i].zones };
    gst_clv_region_attach (frame->buffer,
        &(ClvTarget){ { box.x, box.y, box.w, box.h },
            g_quark_from_static_string ("motion") });
  }
  self->shut = !gst_cl_motion_events_update (
                   &self->events, &settings->rules, &sighting) &&
      settings->gate;
}

static void
gst_cl_motion_detect_analyse (GstClvFrame *frame)
{
  ClvDetectorParams params = make_params (frame);
  ClvGrid grid = clv_detector_grid (frame->in.width, frame->in.height);
  ClvArray mask = gst_clv_frame_attach (frame, GST_CLV_MASK_META_API_TYPE,
      (gsize) grid.width * grid.height, grid.width, grid.height);
  gint count;

  if (!frame->has_history)
    clv_detector_reset (frame->algorithm);
  clv_detector_run (frame->algorithm, &params, &frame->in,
      (gdouble) get_interval (frame) / GST_SECOND, &mask);

  const ClvObject *found = clv_detector_read (frame->algorithm, &count);

  if (!clv_queue_failed (frame->queue))
    report (frame, grid, found, count);
}

static GstFlowReturn
gst_cl_motion_detect_generate_output (
    GstBaseTransform *trans, GstBuffer **output)
{
  GstFlowReturn flow = PARENT_TRANSFORM->generate_output (trans, output);

  if (!*output || !GST_CL_MOTION_DETECT (trans)->shut)
    return flow;
  gst_clv_element_push_gap (trans, *output);
  gst_clear_buffer (output);
  /* The base class gives the input back in the call that has no output. */
  return PARENT_TRANSFORM->generate_output (trans, output);
}

static void
gst_cl_motion_detect_reset (GstClvBase *base)
{
  gst_cl_motion_events_end (&GST_CL_MOTION_DETECT (base)->events);
}

static gboolean
gst_cl_motion_detect_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    gst_cl_motion_detect_reset (GST_CLV_BASE (trans));
  return PARENT_TRANSFORM->sink_event (trans, event);
}

static gboolean
gst_cl_motion_detect_stop (GstBaseTransform *trans)
{
  gst_cl_motion_detect_reset (GST_CLV_BASE (trans));
  return PARENT_TRANSFORM->stop (trans);
}

static const GEnumValue camera_motions[] = {
  { CAMERA_MOTION_AUTO, "Allow for shake, pan and zoom", "auto" },
  { CAMERA_MOTION_NONE, "The camera is fixed", "none" },
  { 0 },
};

static void
add_properties (GstClMotionDetectClass *klass)
{
  const ClvDetectorParams defaults = CLV_DETECTOR_PARAMS_DEFAULT;
  const GstClvProperty properties[] = {
    { g_param_spec_double ("sensitivity", "Sensitivity",
          "Higher values find fainter objects, and raise more false alarms", 0,
          1, defaults.sensitivity, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (sensitivity) },
    { g_param_spec_double ("min-size", "Minimum size",
          "The smallest object, as a share of the frame's area", 0, 1,
          defaults.min_size, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (min_size) },
    { g_param_spec_enum ("camera-motion", "Camera motion",
          "Whether to follow the camera's own motion",
          gst_clv_register_enum (
              "GstClMotionDetectCameraMotion", camera_motions),
          CAMERA_MOTION_AUTO, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (camera_motion) },
    { g_param_spec_boxed ("zones", "Zones",
          "Named polygons to watch, in shares of the width and height, such as "
          "\"zones, door=<0.1,0.2, 0.4,0.2, 0.4,0.9>\"",
          GST_TYPE_STRUCTURE, GST_CLV_PARAM_PLAYING),
        GST_CLV_SETTING (rules.zones), gst_cl_motion_parse_zones,
        .must_parse = TRUE },
    { g_param_spec_boxed ("ignore", "Ignore",
          "Named polygons to leave out, written as the zones are",
          GST_TYPE_STRUCTURE, GST_CLV_PARAM_PLAYING),
        GST_CLV_SETTING (ignore), gst_cl_motion_parse_zones,
        .must_parse = TRUE },
    { g_param_spec_uint64 ("min-duration", "Minimum duration",
          "How long motion must last to begin, in nanoseconds", 0, G_MAXINT64,
          200 * GST_MSECOND, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (rules.min_duration) },
    { g_param_spec_uint64 ("hold", "Hold",
          "How long motion must be gone to end, in nanoseconds", 0, G_MAXINT64,
          GST_SECOND, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (rules.hold) },
    { g_param_spec_boolean ("gate", "Gate",
          "Let frames through only during motion, and send gaps for the rest",
          FALSE, GST_CLV_PARAM_LIVE),
        GST_CLV_SETTING (gate) },
    { NULL },
  };

  gst_clv_element_class_add_properties (klass, sizeof (Settings), properties);
}

static void
gst_cl_motion_detect_class_init (GstClMotionDetectClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClvBaseClass *base_class = GST_CLV_BASE_CLASS (klass);

  trans_class->generate_output = gst_cl_motion_detect_generate_output;
  trans_class->sink_event = gst_cl_motion_detect_sink_event;
  trans_class->stop = gst_cl_motion_detect_stop;
  GST_CLV_BASE_CLASS_SET_ALGORITHM (base_class, clv_detector);
  base_class->footprint = gst_cl_motion_detect_footprint;
  base_class->analyse = gst_cl_motion_detect_analyse;
  base_class->reset = gst_cl_motion_detect_reset;
  base_class->reads_colour = TRUE;
  add_properties (klass);
  gst_clv_element_class_describe (klass, "clmotiondetect", "Motion detector",
      "Filter/Analyzer/Video", "Finds what moves against the background");
}

static void
gst_cl_motion_detect_init (GstClMotionDetect *self)
{
  self->events.element = GST_ELEMENT (self);
}
