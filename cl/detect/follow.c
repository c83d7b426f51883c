/* SPDX-License-Identifier: MIT */
/* The model is resampled through the homography that cl/camera fits to tracks,
 * as in Yi and others' "Detection of Moving Objects with Non-Stationary Cameras
 * in 5.8ms" (CVPR Workshops 2013). It has floats, which cl/warp does not take.
 *
 * Tracks fail where hard shake blurs the picture, and their errors add up. So
 * the result is checked against the model itself: of all shifts within reach,
 * the one is taken that has the least
 *
 *   sum |grad I - grad B| / sum (|grad I| + |grad B|)
 *
 * on thumbnails, if it is clearly better than none. */
#include "follow.h"

#include <math.h>

/* Tracks show the camera's motion only if they are spread this widely, as a
 * centred distance from their middle; all of a frame has 0.58. Any fewer may be
 * those of an object before a plain wall. */
#define MIN_SPREAD 0.3
/* The camera is still if half the background has moved less than this, and the
 * model follows once a corner is further out of place than that. In pixels. */
#define STILL 0.1
#define MIN_MOVE 0.3
/* For so many seconds after it was seen to move, a lost camera is sought. */
#define SEARCH_TIME 2.0
/* A shift must bring the cost below this share of what it is without. */
#define CLEARLY_BETTER 0.9

#define N_SHIFTS (CLV_SEARCH_SIDE * CLV_SEARCH_SIDE)
#define SUMS_SIZE (sizeof (cl_float2) * N_SHIFTS * CLV_SEARCH_BANDS)

static gsize
thumbnails_size (ClvGrid grid)
{
  return sizeof (cl_float4) * 2 * CLV_THUMB_ROWS (grid) * CLV_THUMB_STRIDE;
}

void
clv_follower_init (
    ClvFollower *follower, ClvBackground *background, ClvProgram *program)
{
  *follower = (ClvFollower){
    .background = background,
    .make_thumbnails =
        clv_program_kernel (program, "detect_make_thumbnails", 32, 2),
    .compare_shifts =
        clv_program_kernel (program, "detect_compare_shifts", 32, 1),
    .follow = clv_lanes_kernel (background->queue, program, "detect_follow"),
    .tracker = clv_tracker_new (background->queue),
    .camera = clv_camera_motion_new (),
  };
}

void
clv_follower_clear (ClvFollower *follower)
{
  ClvQueue *queue = follower->background->queue;

  clv_array_clear (queue, &follower->thumbnails);
  clv_array_clear (queue, &follower->sums);
  clv_array_clear (queue, &follower->other_model);
  clv_tracker_free (follower->tracker);
  clv_camera_motion_free (follower->camera);
}

void
clv_follower_add_footprint (ClvFootprint *footprint, ClvGrid grid)
{
  footprint->total += clv_tracker_footprint (grid.width, grid.height).total;
  clv_footprint_add (footprint, 1, thumbnails_size (grid));
  clv_footprint_add (footprint, 1, SUMS_SIZE);
  clv_footprint_add (footprint, 1, clv_model_size (grid));
}

static cl_float16
pack_matrix (const ClvTransform *transform)
{
  cl_float16 matrix = { { 0 } };

  for (int i = 0; i < 9; i++)
    matrix.s[i] = (float) transform->m[i];
  return matrix;
}

static void
make_model (
    ClvFollower *follower, const ClvArray *old, const ClvTransform *transform)
{
  ClvBackground *background = follower->background;
  ClvGrid grid = background->grid;
  cl_float16 matrix = pack_matrix (transform);

  clv_launch (follower->follow,
      clv_lanes_items (background->queue, CLV_MODEL_WIDTH (grid)),
      CLV_MODEL_HEIGHT (grid), CLV_ARRAY (&background->picture),
      CLV_ARRAY (old), CLV_ARRAY (&background->model), CLV_VALUE (grid),
      CLV_VALUE (matrix));
}

void
clv_follower_start_model (ClvFollower *follower)
{
  make_model (follower, &(ClvArray){ NULL }, &CLV_TRANSFORM_IDENTITY);
}

void
clv_follower_move (ClvFollower *follower, const ClvTransform *matrix)
{
  ClvBackground *background = follower->background;
  ClvArray old = background->model;

  clv_array_ensure (background->queue, &follower->other_model, old.size);
  background->model = follower->other_model;
  follower->other_model = old;
  make_model (follower, &old, matrix);
}

/* Where a V through three costs has its tip, from the middle one. */
static double
find_tip (double before, double middle, double after)
{
  double slope = MAX (before, after) - middle;

  return slope > 0 ? CLAMP ((before - after) / (2 * slope), -0.5, 0.5) : 0;
}

static ClvPoint
choose_shift (const cl_float2 *sums)
{
  double costs[CLV_SEARCH_SIDE][CLV_SEARCH_SIDE];
  int best_x = CLV_SEARCH_REACH, best_y = CLV_SEARCH_REACH;

  for (int i = 0; i < N_SHIFTS; i++) {
    /* Where there is nothing to compare, the cost is the highest, 1. */
    double difference = 1, size = 1;

    for (int band = 0; band < CLV_SEARCH_BANDS; band++, sums++) {
      difference += sums->s[0];
      size += sums->s[1];
    }
    costs[i / CLV_SEARCH_SIDE][i % CLV_SEARCH_SIDE] = difference / size;
  }
  for (int y = 1; y < CLV_SEARCH_SIDE - 1; y++) {
    for (int x = 1; x < CLV_SEARCH_SIDE - 1; x++) {
      if (costs[y][x] < costs[best_y][best_x]) {
        best_x = x;
        best_y = y;
      }
    }
  }

  double best = costs[best_y][best_x];
  double tip_x =
      find_tip (costs[best_y][best_x - 1], best, costs[best_y][best_x + 1]);
  double tip_y =
      find_tip (costs[best_y - 1][best_x], best, costs[best_y + 1][best_x]);

  if (best >= CLEARLY_BETTER * costs[CLV_SEARCH_REACH][CLV_SEARCH_REACH])
    return (ClvPoint){ 0, 0 };
  return (ClvPoint){ CLV_THUMB_SCALE * (best_x - CLV_SEARCH_REACH + tip_x),
    CLV_THUMB_SCALE * (best_y - CLV_SEARCH_REACH + tip_y) };
}

ClvPoint
clv_follower_search (ClvFollower *follower, const ClvTransform *transform)
{
  ClvBackground *background = follower->background;
  ClvQueue *queue = background->queue;
  ClvGrid grid = background->grid;
  cl_float16 matrix = pack_matrix (transform);
  g_autofree cl_float2 *sums = g_malloc (SUMS_SIZE);

  clv_array_ensure (queue, &follower->thumbnails, thumbnails_size (grid));
  clv_array_ensure (queue, &follower->sums, SUMS_SIZE);
  clv_launch (follower->make_thumbnails, CLV_THUMB_STRIDE,
      CLV_THUMB_ROWS (grid), CLV_ARRAY (&background->picture),
      CLV_ARRAY (&background->model), CLV_ARRAY (&follower->thumbnails),
      CLV_VALUE (grid), CLV_VALUE (matrix));
  clv_launch (follower->compare_shifts, N_SHIFTS, CLV_SEARCH_BANDS,
      CLV_ARRAY (&follower->thumbnails), CLV_ARRAY (&follower->sums),
      CLV_VALUE (grid));
  if (!clv_array_read (queue, &follower->sums, sums, SUMS_SIZE))
    return (ClvPoint){ 0, 0 };
  return choose_shift (sums);
}

void
clv_follower_reset (ClvFollower *follower)
{
  clv_tracker_reset (follower->tracker);
  clv_camera_motion_reset (follower->camera);
  follower->pending = (ClvMotion){ { 0 } };
  follower->since_moving = SEARCH_TIME;
}

typedef enum
{
  CAMERA_LOST,
  CAMERA_STILL,
  CAMERA_MOVING,
} CameraState;

static CameraState
judge_fit (const ClvCameraFit *fit)
{
  double still = STILL / fit->extent.radius;
  double weight = 0, still_weight = 0, squares = 0;
  ClvPoint sum = { 0, 0 };

  if (fit->status != CLV_CAMERA_OK)
    return CAMERA_LOST;

  for (int i = 0; i < fit->n_points; i++) {
    const ClvMatch *match = &fit->points[i].match;

    if (clv_point_square (clv_point_minus (match->to, match->from)) <
        still * still)
      still_weight += match->weight;
    if (fit->points[i].agrees) {
      weight += match->weight;
      sum = (ClvPoint){ sum.x + match->to.x, sum.y + match->to.y };
      squares += clv_point_square (match->to);
    }
  }
  if (still_weight >= weight / 2)
    return CAMERA_STILL;

  double n = fit->n_agreeing;

  return (squares - clv_point_square (sum) / n) / n < MIN_SPREAD * MIN_SPREAD
      ? CAMERA_LOST
      : CAMERA_MOVING;
}

/* How far @motion takes any corner, in pixels. */
static double
find_reach (const ClvMotion *motion, const ClvExtent *extent)
{
  double most = 0;

  for (int i = 0; i < 4; i++) {
    ClvPoint corner = { i & 1 ? extent->corner.x : -extent->corner.x,
      i & 2 ? extent->corner.y : -extent->corner.y };
    double square = clv_point_square (
        clv_point_minus (clv_motion_apply (motion, corner), corner));

    /* With fmax() here, GCC 12 for arm64 crashes in its vectoriser. */
    most = MAX (square, most);
  }
  return sqrt (most) * extent->radius;
}

static const ClvCameraFit *
fit_camera (ClvFollower *follower)
{
  ClvFrame small = clv_background_get_input (follower->background);
  ClvCameraParams params = { CLV_MOTION_HOMOGRAPHY, small.width, small.height };
  int n_tracks;

  clv_tracker_run (follower->tracker, &small.planes[0]);

  const ClvTrack *tracks = clv_tracker_read (follower->tracker, &n_tracks);

  return clv_camera_motion_fit (follower->camera, &params, tracks, n_tracks);
}

gboolean
clv_follower_run (ClvFollower *follower, double interval)
{
  const ClvCameraFit *fit = fit_camera (follower);
  CameraState state = judge_fit (fit);

  follower->since_moving += interval;
  if (state == CAMERA_STILL) {
    follower->pending = (ClvMotion){ { 0 } };
    return FALSE;
  }
  if (state == CAMERA_MOVING) {
    follower->pending = clv_motion_then (&follower->pending, &fit->motion);
    if (find_reach (&follower->pending, &fit->extent) < MIN_MOVE)
      return FALSE;
    follower->since_moving = 0;
  }
  if (follower->since_moving >= SEARCH_TIME)
    return FALSE;

  ClvMotion back = clv_motion_invert (&follower->pending);
  ClvTransform matrix =
      clv_motion_to_pixels (&back, &fit->extent, &fit->extent);
  ClvPoint shift = clv_follower_search (follower, &matrix);

  matrix = clv_transform_then (
      &(ClvTransform){ { 1, 0, shift.x, 0, 1, shift.y, 0, 0, 1 } }, &matrix);
  clv_follower_move (follower, &matrix);
  follower->pending = (ClvMotion){ { 0 } };
  return TRUE;
}
