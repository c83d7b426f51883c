/* SPDX-License-Identifier: MIT */
#include "warp.h"

#include "bench.h"

#include "cl/warp/warp.h"

#include <string.h>

#define WIDTH 1920
#define HEIGHT 1080

typedef struct
{
  const char *format;
  const WarpJob *job;
  ClvWarpMethod method;
  gboolean mesh;
} Settings;

typedef struct
{
  ClvWarp *warp;
  ClvWarpParams params;
  const ClvFrame *in, *out;
} Work;

static void
enqueue (gpointer data)
{
  const Work *work = data;

  clv_warp_run (work->warp, &work->params, work->in, work->out);
}

static ClvWarpGeometry
make_geometry (const Settings *settings)
{
  const WarpJob *job = settings->job;
  ClvWarpGeometry geometry = { .to_view = CLV_TRANSFORM_IDENTITY };
  ClvCamera camera = { .rectification = CLV_TRANSFORM_IDENTITY };

  memcpy (camera.matrix.m, job->matrix, sizeof job->matrix);
  memcpy (camera.coefficients, job->coefficients, sizeof job->coefficients);
  camera.projection = camera.matrix;
  if (job->kind == WARP_JOB_MATRIX)
    geometry.to_view = clv_transform_invert (&camera.matrix);
  else
    camera.model =
        job->kind == WARP_JOB_PINHOLE ? CLV_LENS_PINHOLE : CLV_LENS_FISHEYE;
  clv_lens_init (&geometry.lens, &camera, CLV_VIEW_SAME, WIDTH, HEIGHT, NULL);

  if (settings->mesh)
    geometry.mesh = (ClvMesh){ 7, 5, WIDTH, HEIGHT, { [2][3] = { 1, -1 } } };
  return geometry;
}

static float *
make_map (const ClvWarpGeometry *geometry)
{
  float *map = g_new (float, 2 * WIDTH * HEIGHT);

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      double point[2] = { x, y };

      clv_warp_geometry_map (geometry, TRUE, point);
      map[y * WIDTH + x] = (float) point[0];
      map[(HEIGHT + y) * WIDTH + x] = (float) point[1];
    }
  }
  return map;
}

static void
run (Bench *bench, gconstpointer data)
{
  const Settings *settings = data;
  ClvQueue *queue = bench_queue (bench);
  g_autoptr (ClvWarp) warp = clv_warp_new (queue);
  g_autoptr (Picture) in = bench_footage (settings->format, WIDTH, HEIGHT, 0);
  g_autoptr (Picture) out = picture_new (settings->format, WIDTH, HEIGHT);
  Work work = { warp,
    { make_geometry (settings), settings->method,
        .matrix = { 0.299, 0.114, TRUE } },
    picture_upload (in, queue), picture_upload (out, queue) };
  g_autofree float *map = NULL;
  Peer *peer = NULL;

  /* OpenCV's cubic is another filter. */
  if (in->frame.format->model != CLV_MODEL_YUV &&
      settings->method == CLV_WARP_LINEAR) {
    WarpJob job = *settings->job;

    job.image = footage_peer_image (in);
    map = make_map (&work.params.geometry);
    job.map = map;
    peer = bench_add_peers (bench, "peer_warp", &job);
  }
  bench_measure (bench, enqueue, &work,
      (settings->method == CLV_WARP_LINEAR ? 3.0 : 20.0) * (double) out->size);
  if (peer) {
    int worst = bench_difference (bench, out, peer).worst;

    /* OpenCV rounds positions to 1/32 of a pixel, which at a corner of full
     * contrast is 4 levels on each axis. */
    bench_compare (bench, worst <= 8, "max %d", worst);
  }
}

/* clang-format off */
static const WarpJob lens = { .kind = WARP_JOB_PINHOLE,
  { 1170, 0, 950.3, 0, 1168, 548.6, 0, 0, 1 }, { -0.283, 0.074, 2e-4, 2e-5 } };
static const WarpJob fisheye = { .kind = WARP_JOB_FISHEYE,
  { 750, 0, 950.3, 0, 749, 548.6, 0, 0, 1 }, { -0.042, -0.001, -0.005, 0.001 } };
/* Five degrees and a keystone; and thirty degrees. */
static const WarpJob matrix = { .kind = WARP_JOB_MATRIX,
  { 1.046, -0.061, 10, 0.102, 1.06, -105, 2e-5, 3e-5, 1 } };
static const WarpJob turn = { .kind = WARP_JOB_MATRIX,
  { 0.866, -0.5, 398.6, 0.5, 0.866, -407.6, 0, 0, 1 } };

#define LINEAR(format, job) run, &(Settings){ format, &(job), CLV_WARP_LINEAR }

const BenchCase bench_warp_cases[] = {
  { "warp, lens, GRAY8", LINEAR ("GRAY8", lens), 2.5, 2 },
  { "warp, lens, RGBA", LINEAR ("RGBA", lens), 2, 2 },
  { "warp, matrix, GRAY8", LINEAR ("GRAY8", matrix), 4, 2 },
  { "warp, matrix, RGBA", LINEAR ("RGBA", matrix), 3, 2 },
  { "warp, 30 degrees, GRAY8", LINEAR ("GRAY8", turn) },
  { "warp, fisheye, GRAY8", LINEAR ("GRAY8", fisheye) },
  { "warp, lens, RGB", LINEAR ("RGB", lens) },
  { "warp, lens, NV12", LINEAR ("NV12", lens) },
  { "warp, lens, YUY2", LINEAR ("YUY2", lens) },
  { "warp, matrix and mesh, I420", run,
    &(Settings){ "I420", &matrix, CLV_WARP_LINEAR, TRUE } },
  { "warp, lens, cubic, NV12", run, &(Settings){ "NV12", &lens, CLV_WARP_CUBIC } },
  { NULL },
};
/* clang-format on */
