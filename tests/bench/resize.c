/* SPDX-License-Identifier: MIT */
#include "resize.h"

#include "bench.h"

#include "cl/resize/resize.h"

typedef struct
{
  int width, height;
} Size;

typedef struct
{
  ClvResizeMethod method;
  const char *format;
  Size from, to;
  /* For YUV input, which the peers do not take. */
  const char *to_format;
  ClvBorders borders;
} Settings;

typedef struct
{
  ClvResize *resize;
  ClvResizeParams params;
  const ClvFrame *in, *out;
} Work;

static void
enqueue (gpointer data)
{
  const Work *work = data;

  clv_resize_run (work->resize, &work->params, work->in, work->out);
}

/* OpenCV's cubic and Lanczos are other filters, which do not widen. */
static Peer *
add_peers (Bench *bench, const Settings *settings, const Picture *in)
{
  static const ResizeJobMethod methods[] = {
    [CLV_RESIZE_NEAREST] = RESIZE_JOB_NEAREST,
    [CLV_RESIZE_LINEAR] = RESIZE_JOB_LINEAR,
    [CLV_RESIZE_AREA] = RESIZE_JOB_AREA,
  };

  if (settings->method == CLV_RESIZE_CUBIC ||
      settings->method == CLV_RESIZE_LANCZOS ||
      in->frame.format->model == CLV_MODEL_YUV)
    return NULL;

  ResizeJob job = { footage_peer_image (in), settings->to.width,
    settings->to.height, methods[settings->method] };
  return bench_add_peers (bench, "peer_resize", &job);
}

static ClvColorimetry
colorimetry_of (const Picture *picture)
{
  return (ClvColorimetry){ { 0.2126, 0.0722,
      picture->frame.format->model != CLV_MODEL_YUV } };
}

static void
run (Bench *bench, gconstpointer data)
{
  const Settings *settings = data;
  ClvQueue *queue = bench_queue (bench);
  g_autoptr (ClvResize) resize = clv_resize_new (queue);
  g_autoptr (Picture) in = bench_footage (
      settings->format, settings->from.width, settings->from.height, 0);
  g_autoptr (Picture) out =
      picture_new (settings->to_format ? settings->to_format : settings->format,
          settings->to.width, settings->to.height);
  Work work = { resize,
    { settings->method, settings->borders, 0xff000000, colorimetry_of (in),
        colorimetry_of (out) },
    picture_upload (in, queue), picture_upload (out, queue) };
  Peer *peer = add_peers (bench, settings, in);
  gboolean copies = settings->method == CLV_RESIZE_NEAREST;

  /* A filter takes every sample of the input once at least. */
  bench_measure (bench, enqueue, &work, copies ? 0 : (double) in->size);
  if (peer) {
    int worst = bench_difference (bench, out, peer).worst;

    bench_compare (bench, worst <= (copies ? 0 : 1), "max %d", worst);
  }
}

/* clang-format off */
#define HD { 1920, 1080 }
#define TO_720P(method, format) \
  &(Settings){ CLV_RESIZE_##method, format, HD, { 1280, 720 } }

const BenchCase bench_resize_cases[] = {
  { "resize to 720p, linear, GRAY8", run, TO_720P (LINEAR, "GRAY8"), 1.2, 2 },
  { "resize to 720p, linear, RGBA", run, TO_720P (LINEAR, "RGBA"), 1.2, 2 },
  { "resize to 720p, area, GRAY8", run, TO_720P (AREA, "GRAY8"), 5, 6 },
  { "resize to 720p, area, RGBA", run, TO_720P (AREA, "RGBA"), 5, 6 },
  { "resize 4K to 1080p, linear, RGBA", run,
    &(Settings){ CLV_RESIZE_LINEAR, "RGBA", { 3840, 2160 }, HD }, 1, 1.5 },
  { "resize to 720p, linear, RGB", run, TO_720P (LINEAR, "RGB") },
  { "resize to 720p, linear, NV12", run, TO_720P (LINEAR, "NV12") },
  { "resize to 720p, nearest, GRAY8", run, TO_720P (NEAREST, "GRAY8") },
  { "resize to 720p, lanczos, NV12", run, TO_720P (LANCZOS, "NV12") },
  { "resize to 360p, area, GRAY8", run,
    &(Settings){ CLV_RESIZE_AREA, "GRAY8", HD, { 640, 360 } } },
  { "resize NV12 to letterboxed 640x640 RGB", run,
    &(Settings){ CLV_RESIZE_LINEAR, "NV12", HD, { 640, 640 }, "RGB",
      { .top = 140, .bottom = 140 } } },
  { NULL },
};
/* clang-format on */
