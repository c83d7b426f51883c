/* SPDX-License-Identifier: MIT */
/* The whole of clboxtracker with a detection on every tenth frame, beside
 * OpenCV's MedianFlow. */
#include "boxes.h"

#include "peers.h"
#include "pipelines.h"
#include "samples.h"
#include "streams.h"

#define WIDTH 1280
#define HEIGHT 720
#define WINDOW 4
#define CPU_TARGET_RATIO 10
#define GPU_TARGET_RATE 2000

typedef struct
{
  BoxesJob job;
  guint frame;
} Detector;

static GstPadProbeReturn
detect (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Detector *detector = data;
  GVariantBuilder found;
  gboolean taken;

  if (detector->frame++ % BOXES_JOB_FRAMES > 0)
    return GST_PAD_PROBE_OK;

  g_variant_builder_init (&found, G_VARIANT_TYPE ("a(sd(dddd))"));
  for (int i = 0; i < BOXES_JOB_COUNT; i++) {
    const int *box = detector->job.boxes[i];

    g_variant_builder_add (&found, "(sd(dddd))", "thing", 1.0, (double) box[0],
        (double) box[1], (double) box[2], (double) box[3]);
  }
  g_signal_emit_by_name (GST_PAD_PARENT (pad), "add-boxes", GST_CLOCK_TIME_NONE,
      g_variant_builder_end (&found), &taken);
  return GST_PAD_PROBE_OK;
}

/* In milliseconds a frame, or 0 without OpenCV. */
static double
time_peer (BoxesJob job)
{
  g_autoptr (GPtrArray) pictures =
      g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);

  for (int t = 0; t < BOXES_JOB_FRAMES; t++) {
    g_ptr_array_add (pictures,
        bench_footage ("GRAY8", WIDTH, HEIGHT, streams_picture_index (t)));
    job.frames[t] = footage_peer_image (pictures->pdata[t]);
  }

  Peer *peer = peers_create (PEER_OPENCV_CPU, "peer_boxes", &job);
  double start = samples_now ();

  if (!peer)
    return 0;
  peer->run (peer);

  double time = (samples_now () - start) / BOXES_JOB_FRAMES;
  peer->free (peer);
  return time;
}

void
bench_boxes (const BenchOptions *options)
{
  StreamsJob job = { "clboxtracker name=tracker", "NV12", WIDTH, HEIGHT };
  Detector detector = { 0 };

  for (int i = 0; i < BOXES_JOB_COUNT; i++) {
    int *box = detector.job.boxes[i];

    box[0] = 120 + 220 * (i % 5);
    box[1] = 60 + 150 * (i / 5);
    box[2] = 64;
    box[3] = 128;
  }

  double peer = time_peer (detector.job);
  g_autoptr (Streams) streams = streams_new (&job, options->context, 1);
  g_autoptr (GstElement) tracker = streams_get_element (streams, "tracker");

  gst_pad_add_probe (tracker->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, detect,
      &detector, NULL);
  streams_run (streams, 100, WINDOW, NULL);

  double rate = streams_run (streams, 1e3 * options->seconds, WINDOW, NULL);
  double ratio = peer * rate / 1e3;

  g_print ("\n| %d boxes, 720p NV12 from system memory, ms a frame | Ours | "
           "MedianFlow | Ratio | Target |\n"
           "|---|--:|--:|--:|---|\n| clboxtracker | %.3g ",
      BOXES_JOB_COUNT, 1e3 / rate);
  g_print (peer > 0 ? "| %.3g | %.1fx " : "| | ", peer, ratio);
  if (!options->device->is_cpu)
    g_print ("| %d frames/s %s |\n", GPU_TARGET_RATE,
        rate >= GPU_TARGET_RATE ? "met" : "MISSED");
  else
    g_print (peer > 0 ? "| %dx %s |\n" : "| |\n", CPU_TARGET_RATIO,
        ratio >= CPU_TARGET_RATIO ? "met" : "MISSED");
}
