/* SPDX-License-Identifier: MIT */
#include "streams.h"

#include "bench.h"
#include "samples.h"

#include <gst/app/app.h>
#include <gst/clv/clv.h>
#include <stdlib.h>

#define N_PICTURES 4
#define WARM_UP_FRAMES 8
#define MAX_STREAMS 8

typedef struct
{
  Streams *owner;
  GstElement *pipeline, *source;
  guint frame;
  /* One for each picture, so that a buffer that comes back still shows it. */
  GstBufferPool *pools[N_PICTURES];
} Stream;

typedef struct
{
  Stream *stream;
  double latency;
} Arrival;

struct _Streams
{
  StreamsJob job;
  Picture *pictures[N_PICTURES];
  Stream streams[MAX_STREAMS];
  guint count;
  GAsyncQueue *arrivals;
};

static void
give_up (const GError *error)
{
  g_printerr ("%s\n", error->message);
  exit (EXIT_FAILURE);
}

static GstBusSyncReply
watch_bus (GstBus *bus, GstMessage *message, gpointer data)
{
  GError *error;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    give_up (error);
  }
  return GST_BUS_DROP;
}

static void
read_results (GstBuffer *buffer, gboolean read_data)
{
  GstClvKeypointsMeta *keypoints = gst_clv_buffer_get_keypoints_meta (buffer);
  GstClvTracksMeta *tracks = gst_clv_buffer_get_tracks_meta (buffer);
  GstClvFlowMeta *flow = gst_clv_buffer_get_flow_meta (buffer);
  GError *error = NULL;
  GstMapInfo map;
  guint count;

  if (read_data && gst_buffer_map (buffer, &map, GST_MAP_READ))
    gst_buffer_unmap (buffer, &map);
  if ((keypoints &&
          !gst_clv_keypoints_meta_get_keypoints (keypoints, &count, &error)) ||
      (tracks && !gst_clv_tracks_meta_get_tracks (tracks, &count, &error)) ||
      (flow && !gst_clv_flow_meta_get_field (flow, NULL, NULL, &error)))
    give_up (error);
}

static void
arrive (GstElement *sink, GstBuffer *buffer, GstPad *pad, Stream *stream)
{
  Arrival *arrival = g_new (Arrival, 1);

  read_results (buffer, stream->owner->job.read_data);
  *arrival = (Arrival){ stream,
    samples_now () - (double) GST_BUFFER_PTS (buffer) / GST_MSECOND };
  g_async_queue_push (stream->owner->arrivals, arrival);
}

int
streams_picture_index (guint frame)
{
  int step = (int) (frame % (2 * N_PICTURES - 2));

  return MIN (step, 2 * N_PICTURES - 2 - step);
}

static GstBufferPool *
ask_for_pool (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool;

  g_assert_true (gst_pad_peer_query (pad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  g_assert_true (gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

/* Exchanges a frame for the same from a pool. Each is mapped for writing, so
 * that its upload is timed. Filling it is the source's own work, which is only
 * done for memory that is new. */
static GstPadProbeReturn
move_to_pool (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  g_autoptr (GstBuffer) frame = GST_PAD_PROBE_INFO_BUFFER (info);
  GstBufferPool **pool = &((Stream *) data)->pools[GST_BUFFER_OFFSET (frame)];
  GQuark filled = g_quark_from_static_string ("filled");
  GstBuffer *buffer;
  GstMapInfo map;

  if (!*pool)
    *pool = ask_for_pool (pad);
  g_assert_cmpint (
      gst_buffer_pool_acquire_buffer (*pool, &buffer, NULL), ==, GST_FLOW_OK);
  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  if (!gst_mini_object_get_qdata (GST_MINI_OBJECT (map.memory), filled)) {
    gst_buffer_extract (frame, 0, map.data, map.size);
    gst_mini_object_set_qdata (
        GST_MINI_OBJECT (map.memory), filled, data, NULL);
  }
  gst_buffer_unmap (buffer, &map);

  GST_BUFFER_PTS (buffer) = GST_BUFFER_PTS (frame);
  info->data = buffer;
  return GST_PAD_PROBE_OK;
}

/* The PTS is the time of sending, and the offset says which picture it is. */
static void
send (Stream *stream)
{
  int index = streams_picture_index (stream->frame++);
  const Picture *picture = stream->owner->pictures[index];
  GstBuffer *buffer = gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY,
      picture->data, picture->size, 0, picture->size, NULL, NULL);

  GST_BUFFER_PTS (buffer) = gst_util_get_timestamp ();
  GST_BUFFER_OFFSET (buffer) = index;
  gst_app_src_push_buffer (GST_APP_SRC (stream->source), buffer);
}

static void
start (Stream *stream, const StreamsJob *job, GstContext *context)
{
  g_autofree char *launch = g_strdup_printf (
      "appsrc name=source format=time caps=video/x-raw,format=%s,width=%d,"
      "height=%d,framerate=0/1,pixel-aspect-ratio=1/1 ! %s ! queue "
      "max-size-time=0 max-size-bytes=0 ! "
      "fakesink name=sink signal-handoffs=true enable-last-sample=false",
      job->format, job->width, job->height, job->launch);
  GError *error = NULL;

  stream->pipeline = gst_parse_launch (launch, &error);
  if (error)
    give_up (error);

  GstBin *bin = GST_BIN (stream->pipeline);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (bin, "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (stream->pipeline);

  stream->source = gst_bin_get_by_name (bin, "source");
  if (job->pooled)
    gst_pad_add_probe (GST_BASE_SRC_PAD (stream->source),
        GST_PAD_PROBE_TYPE_BUFFER, move_to_pool, stream, NULL);
  g_signal_connect (sink, "handoff", G_CALLBACK (arrive), stream);
  gst_bus_set_sync_handler (bus, watch_bus, NULL, NULL);
  gst_element_set_context (stream->pipeline, context);
  gst_element_set_state (stream->pipeline, GST_STATE_PLAYING);
}

Streams *
streams_new (const StreamsJob *job, GstContext *context, guint count)
{
  Streams *streams = g_new0 (Streams, 1);

  g_assert_cmpuint (count, <=, MAX_STREAMS);
  streams->job = *job;
  streams->count = count;
  streams->arrivals = g_async_queue_new ();
  for (int i = 0; i < N_PICTURES; i++)
    streams->pictures[i] =
        bench_footage (job->format, job->width, job->height, i);
  for (guint i = 0; i < count; i++) {
    streams->streams[i].owner = streams;
    start (&streams->streams[i], job, context);
    for (guint k = 0; k < job->held; k++)
      send (&streams->streams[i]);
  }
  streams_run (streams, 0, WARM_UP_FRAMES, NULL);
  return streams;
}

static void
stop (Stream *stream)
{
  gst_element_set_state (stream->pipeline, GST_STATE_NULL);
  for (int i = 0; i < N_PICTURES && stream->pools[i]; i++) {
    gst_buffer_pool_set_active (stream->pools[i], FALSE);
    gst_object_unref (stream->pools[i]);
  }
  gst_object_unref (stream->source);
  gst_object_unref (stream->pipeline);
}

void
streams_free (Streams *streams)
{
  for (guint i = 0; i < streams->count; i++)
    stop (&streams->streams[i]);
  for (int i = 0; i < N_PICTURES; i++)
    picture_free (streams->pictures[i]);
  g_async_queue_unref (streams->arrivals);
  g_free (streams);
}

GstElement *
streams_get_element (Streams *streams, const char *name)
{
  return gst_bin_get_by_name (GST_BIN (streams->streams[0].pipeline), name);
}

double
streams_run (
    Streams *streams, double milliseconds, guint window, GArray *latencies)
{
  double begin = samples_now ();
  guint sent, arrived;

  for (sent = 0; sent < window * streams->count; sent++)
    send (&streams->streams[sent % streams->count]);
  for (arrived = 0; arrived < sent; arrived++) {
    g_autofree Arrival *arrival = g_async_queue_pop (streams->arrivals);

    if (latencies)
      g_array_append_val (latencies, arrival->latency);
    if (samples_now () - begin < milliseconds) {
      send (arrival->stream);
      sent++;
    }
  }
  return 1e3 * arrived / (samples_now () - begin);
}
