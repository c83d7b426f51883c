/* SPDX-License-Identifier: MIT */
#include "detect.h"

#include "bench.h"

#include "cl/detect/detector.h"

#define WIDTH 1920
#define HEIGHT 1080
#define N_WALKERS 8
#define WALKER_WIDTH 72
#define WALKER_HEIGHT 180
#define STRIDE 12
#define INTERVAL (1.0 / 30)

typedef struct
{
  const char *format;
  gboolean follows_camera, pans;
} Settings;

typedef struct
{
  ClvDetector *detector;
  ClvDetectorParams params;
  const ClvFrame *frames[DETECT_JOB_FRAMES];
  ClvArray mask;
  const ClvObject *objects;
  int runs, n_objects;
} Work;

static void
enqueue (gpointer data)
{
  Work *work = data;

  clv_detector_run (work->detector, &work->params,
      work->frames[detect_job_frame (work->runs++)], INTERVAL, &work->mask);
  work->objects = clv_detector_read (work->detector, &work->n_objects);
}

#define WALKER_X(walker, index) (60 + 220 * (walker) + STRIDE * (index))
#define WALKER_Y(walker) (100 + 280 * ((walker) % 3))

/* How many walkers have a box of about their size around their middle. Where
 * the footage plays, its own people have boxes too. */
static int
count_found (const Work *work, int scale)
{
  int found = 0;

  for (int i = 0; i < N_WALKERS * work->n_objects; i++) {
    const ClvObject *object = &work->objects[i / N_WALKERS];
    int x = WALKER_X (i % N_WALKERS, detect_job_frame (work->runs - 1));
    int y = WALKER_Y (i % N_WALKERS);

    x = (x + WALKER_WIDTH / 2) / scale;
    y = (y + WALKER_HEIGHT / 2) / scale;
    found += x >= object->left && x < object->right && y >= object->top &&
        y < object->bottom &&
        object->area * scale * scale < 2 * WALKER_WIDTH * WALKER_HEIGHT;
  }
  return found;
}

/* The footage, with chequered boxes that walk across it. */
static Picture *
frame_new (const char *format, gboolean pans, int index)
{
  Picture *picture = bench_footage (format, WIDTH, HEIGHT, pans ? index : 0);
  int n_intensities = picture->frame.format->model == CLV_MODEL_RGB ? 3 : 1;

  for (int i = 0; i < N_WALKERS * WALKER_WIDTH * WALKER_HEIGHT; i++) {
    int x = i % WALKER_WIDTH, y = i / WALKER_WIDTH % WALKER_HEIGHT;
    int walker = i / WALKER_WIDTH / WALKER_HEIGHT;

    for (int c = 0; c < n_intensities; c++)
      picture_set (picture, c, WALKER_X (walker, index) + x,
          WALKER_Y (walker) + y, (x / 24 + y / 30) % 2 ? 255 : 0);
  }
  return picture;
}

static void
run (Bench *bench, gconstpointer data)
{
  const Settings *settings = data;
  ClvQueue *queue = bench_queue (bench);
  ClvGrid grid = clv_detector_grid (WIDTH, HEIGHT);
  g_autoptr (ClvDetector) detector = clv_detector_new (queue);
  g_autoptr (Picture) empty =
      bench_footage (settings->format, WIDTH, HEIGHT, 0);
  g_autoptr (GPtrArray) pictures =
      g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  Work work = { detector, CLV_DETECTOR_PARAMS_DEFAULT };
  DetectJob job;

  work.params.follows_camera = settings->follows_camera;
  work.params.colorimetry.matrix = (ClvYuvMatrix){ 0.299, 0.114, TRUE };
  for (int i = 0; i < DETECT_JOB_FRAMES; i++) {
    Picture *ours = frame_new (settings->format, settings->pans, i);
    Picture *theirs = frame_new ("BGR", settings->pans, i);

    work.frames[i] = picture_upload (ours, queue);
    job.frames[i] = footage_peer_image (theirs);
    g_ptr_array_add (pictures, ours);
    g_ptr_array_add (pictures, theirs);
  }

  /* Two seconds to learn the background, and then the walkers come. */
  clv_array_ensure (queue, &work.mask, (gsize) grid.width * grid.height);
  picture_upload (empty, queue);
  for (int i = 0; i < 8; i++)
    clv_detector_run (detector, &work.params, &empty->frame, 0.25, &work.mask);
  for (int i = 0; i < DETECT_JOB_FRAMES; i++)
    enqueue (&work);

  int found = count_found (&work, WIDTH / grid.width);

  bench_add_peers (bench, "peer_detect", &job);
  bench_measure (bench, enqueue, &work, (double) empty->size);
  bench_compare (
      bench, found == N_WALKERS, "%d of %d walkers", found, N_WALKERS);
  clv_array_clear (queue, &work.mask);
}

const BenchCase bench_detect_cases[] = {
  { "motion detector, camera-motion=none, NV12", run, &(Settings){ "NV12" },
      2 },
  { "motion detector, camera-motion=none, BGR", run, &(Settings){ "BGR" }, 2 },
  { "motion detector, still camera, NV12", run, &(Settings){ "NV12", TRUE } },
  { "motion detector, panning camera, NV12", run,
      &(Settings){ "NV12", TRUE, TRUE } },
  { NULL },
};
