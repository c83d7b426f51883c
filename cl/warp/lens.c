/* SPDX-License-Identifier: MIT */
/* A ray (x, y, 1), with r^2 = x^2 + y^2, reaches the picture at K T (u, v, 1).
 * For a pinhole (Brown 1966, as OpenCV extends it):
 *
 *   g = (1 + k1 r^2 + k2 r^4 + k3 r^6) / (1 + k4 r^2 + k5 r^4 + k6 r^6)
 *   u = g x + 2 p1 x y + p2 (r^2 + 2 x^2) + s1 r^2 + s2 r^4
 *   v = g y + p1 (r^2 + 2 y^2) + 2 p2 x y + s3 r^2 + s4 r^4
 *
 * and T is the sensor's tilt. For a fisheye (Kannala and Brandt 2006), with
 * a = atan r and no tilt:
 *
 *   (u, v) = (x, y) (a + k1 a^3 + k2 a^5 + k3 a^7 + k4 a^9) / r
 *
 * Both are fits that hold only as far as the picture reaches. Further out they
 * often turn round, and would show the picture again, mirrored. */
#include "lens.h"

#include "cl/runtime/error.h"

#include <math.h>
#include <string.h>

#define DEGREE (G_PI / 180)
/* A flat view cannot reach 90 degrees from its axis. */
#define MAX_ANGLE (89 * DEGREE)
/* Where a view ends if it cannot hold the whole picture. */
#define WIDE_ANGLE (80 * DEGREE)
#define SIDE_POINTS 256
#define OUTLINE_POINTS (4 * SIDE_POINTS)

typedef struct
{
  double x, y;
} Point;

static double
squared (Point p)
{
  return p.x * p.x + p.y * p.y;
}

static Point
apply (const ClvTransform *transform, Point p)
{
  double point[2] = { p.x, p.y };

  clv_transform_apply (transform, point);
  return (Point){ point[0], point[1] };
}

/* The factor by which the lens scales a ray at r^2, if it has no other flaw. */
static double
radial_gain (const ClvLens *lens, double r2)
{
  const double *k = lens->coefficients;

  if (lens->model == CLV_LENS_PINHOLE)
    return (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) /
        (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));

  double r = sqrt (r2), a = atan (r), a2 = a * a;

  return (r > 0 ? a / r : 1) *
      (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
}

static Point
distort_ray (const ClvLens *lens, Point p)
{
  const double *k = lens->coefficients;
  double r2 = squared (p), gain = radial_gain (lens, r2);

  if (lens->model == CLV_LENS_FISHEYE)
    return (Point){ gain * p.x, gain * p.y };

  gain += 2 * (k[2] * p.y + k[3] * p.x);
  return (Point){ gain * p.x + r2 * (k[3] + k[8] + r2 * k[9]),
    gain * p.y + r2 * (k[2] + k[10] + r2 * k[11]) };
}

static double
distorted_radius (const ClvLens *lens, double angle)
{
  double r = tan (angle);

  return r * radial_gain (lens, r * r);
}

/* Walks outwards while the distorted radius grows, in ever finer steps. */
static double
find_limit (const ClvLens *lens)
{
  double angle = 0, step = DEGREE / 2;

  for (int round = 0; round < 4; round++) {
    /* The last round may have stepped over the top. */
    angle = MAX (angle - 10 * step, 0);
    while (angle + step <= MAX_ANGLE &&
        distorted_radius (lens, angle + step) > distorted_radius (lens, angle))
      angle += step;
    step /= 10;
  }
  return tan (angle) * tan (angle);
}

static Point
miss (const ClvLens *lens, Point ray, Point target)
{
  Point reached = distort_ray (lens, ray);

  return (Point){ reached.x - target.x, reached.y - target.y };
}

/* @p, or as much of it as lies within r^2 = @limit. */
static Point
shorten (Point p, double limit)
{
  double scale = squared (p) > limit ? sqrt (limit / squared (p)) : 1;

  return (Point){ scale * p.x, scale * p.y };
}

/* Finds the ray within the limit that the lens takes to @target, by Newton's
 * method, halving each step until it helps. */
static gboolean
find_ray (const ClvLens *lens, Point target, Point *ray)
{
  const double h = 1e-7;
  Point p = shorten (target, 0.8 * lens->limit), e = miss (lens, p, target);
  double share = 1;

  for (int i = 0; i < 100 && squared (e) > 1e-22 && share > 1e-6; i++) {
    Point ex = miss (lens, (Point){ p.x + h, p.y }, target);
    Point ey = miss (lens, (Point){ p.x, p.y + h }, target);
    double a = ex.x - e.x, b = ey.x - e.x, c = ex.y - e.y, d = ey.y - e.y;
    double scale = share * h / (a * d - b * c);
    Point next = { p.x - scale * (d * e.x - b * e.y),
      p.y - scale * (a * e.y - c * e.x) };
    Point next_miss = miss (lens, next, target);

    if (squared (next) <= lens->limit && squared (next_miss) < squared (e)) {
      p = next;
      e = next_miss;
      share = MIN (2 * share, 1);
    } else {
      share /= 2;
    }
  }
  *ray = p;
  return squared (e) < 1e-16;
}

void
clv_lens_distort (const ClvLens *lens, double point[2])
{
  if (lens->model == CLV_LENS_NONE)
    return;

  Point ray = apply (&lens->to_ray, (Point){ point[0], point[1] });
  Point p = apply (&lens->to_picture, distort_ray (lens, ray));

  point[0] = squared (ray) <= lens->limit ? p.x : NAN;
  point[1] = squared (ray) <= lens->limit ? p.y : NAN;
}

void
clv_lens_undistort (const ClvLens *lens, double point[2])
{
  if (lens->model == CLV_LENS_NONE)
    return;

  ClvTransform from_picture = clv_transform_invert (&lens->to_picture);
  ClvTransform to_view = clv_transform_invert (&lens->to_ray);
  Point ray, target = apply (&from_picture, (Point){ point[0], point[1] });
  gboolean found = find_ray (lens, target, &ray);

  point[0] = found ? ray.x : NAN;
  point[1] = found ? ray.y : NAN;
  clv_transform_apply (&to_view, point);
}

/* The outline, in the view, of the pixel centres that the lens can show:
 * clockwise from the top-left corner. */
static void
trace_outline (const ClvLens *lens, int width, int height, Point *outline)
{
  ClvTransform from_picture = clv_transform_invert (&lens->to_picture);
  ClvTransform to_view = clv_transform_invert (&lens->to_ray);
  /* Tangential terms move the fold a little, so this stays clear of it. */
  double rim = 0.98 * lens->limit, reach = lens->limit;

  for (int i = 0; i < OUTLINE_POINTS; i++) {
    double along = (double) (i % SIDE_POINTS) / SIDE_POINTS;
    const Point sides[] = { { along, 0 }, { 1, along }, { 1 - along, 1 },
      { 0, 1 - along } };
    Point side = sides[i / SIDE_POINTS];
    Point target = apply (
        &from_picture, (Point){ side.x * (width - 1), side.y * (height - 1) });

    if (!find_ray (lens, target, &outline[i])) {
      double scale = sqrt (rim / squared (target));

      outline[i] = (Point){ scale * target.x, scale * target.y };
      reach = tan (WIDE_ANGLE) * tan (WIDE_ANGLE);
    }
  }
  for (int i = 0; i < OUTLINE_POINTS; i++)
    outline[i] = apply (&to_view, shorten (outline[i], reach));
}

/* The least that a coordinate's magnitude can be between @a and @b. */
static double
nearest_to_zero (double a, double b)
{
  return a * b > 0 ? MIN (fabs (a), fabs (b)) : 0;
}

/* The zoom and shift that make the frame fit inside the outline, or around it.
 * Pixels keep their shape. */
static ClvTransform
frame_outline (const Point *outline, ClvView view, int width, int height)
{
  Point middle = { (width - 1) / 2.0, (height - 1) / 2.0 };
  Point half = { MAX (middle.x, 0.5), MAX (middle.y, 0.5) };
  Point low = outline[0], high = outline[0];
  /* The middles of the sides bound what is inside. */
  int step = view == CLV_VIEW_INSIDE ? SIDE_POINTS : 1;

  for (int i = step / 2; i < OUTLINE_POINTS; i += step) {
    Point p = outline[i];

    if (i == step / 2)
      low = high = p;
    low = (Point){ MIN (low.x, p.x), MIN (low.y, p.y) };
    high = (Point){ MAX (high.x, p.x), MAX (high.y, p.y) };
  }

  Point centre = { (low.x + high.x) / 2, (low.y + high.y) / 2 };
  double size =
      MAX ((high.x - centre.x) / half.x, (high.y - centre.y) / half.y);

  for (int i = 0; view == CLV_VIEW_INSIDE && i < OUTLINE_POINTS; i++) {
    Point a = outline[i], b = outline[(i + 1) % OUTLINE_POINTS];
    double x = nearest_to_zero (a.x - centre.x, b.x - centre.x) / half.x;
    double y = nearest_to_zero (a.y - centre.y, b.y - centre.y) / half.y;

    size = MIN (size, MAX (x, y));
  }
  /* A frame that is one pixel wide or high has no inside. */
  if (!(size > 0))
    return CLV_TRANSFORM_IDENTITY;
  return (ClvTransform){ { 1 / size, 0, middle.x - centre.x / size, 0, 1 / size,
      middle.y - centre.y / size, 0, 0, 1 } };
}

/* Turns the sensor about its x axis and then its y axis, and projects along the
 * optical axis, as OpenCV does. */
static ClvTransform
sensor_tilt (double tau_x, double tau_y)
{
  double cx = cos (tau_x), sx = sin (tau_x), cy = cos (tau_y), sy = sin (tau_y);

  return (ClvTransform){ { cx, 0, 0, -sx * sy, cy, 0, sy, -cy * sx, cy * cx } };
}

static gboolean
all_finite (const double *values, int count)
{
  for (int i = 0; i < count; i++) {
    if (!isfinite ((float) values[i]))
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_camera_matrix (const ClvTransform *matrix)
{
  const double *m = matrix->m;

  return m[0] > 1e-6 && m[4] > 1e-6 && m[3] == 0 && m[6] == 0 && m[7] == 0 &&
      m[8] == 1;
}

/* Files give a rotation to as few as three decimals. */
static gboolean
is_rotation (const ClvTransform *matrix)
{
  ClvTransform inverse = clv_transform_invert (matrix);

  for (int i = 0; i < 9; i++) {
    if (!(fabs (inverse.m[i] - matrix->m[i % 3 * 3 + i / 3]) < 0.01))
      return FALSE;
  }
  return TRUE;
}

gboolean
clv_camera_check (const ClvCamera *camera, GError **error)
{
  const char *fault = NULL;

  if (camera->model == CLV_LENS_NONE)
    return TRUE;

  if (!all_finite (camera->matrix.m, 9) ||
      !all_finite (camera->projection.m, 9) ||
      !all_finite (camera->coefficients, CLV_MAX_COEFFICIENTS))
    fault = "The lens's numbers must be finite, and below 1e38";
  else if (!is_camera_matrix (&camera->matrix))
    fault = "The camera matrix must be [fx s cx, 0 fy cy, 0 0 1], with fx and "
            "fy above 0";
  else if (!is_camera_matrix (&camera->projection))
    fault = "The projection matrix must start [fx s cx, 0 fy cy, 0 0 1], with "
            "fx and fy above 0";
  else if (!is_rotation (&camera->rectification))
    fault = "The rectification matrix must be a rotation";
  if (fault)
    g_set_error_literal (error, CLV_ERROR, CLV_ERROR_SETTINGS, fault);
  return !fault;
}

/* A scaled size may have been rounded, as 1920x1080 is to 854x480. */
static gboolean
has_same_shape (const ClvCamera *camera, int width, int height)
{
  double across = (double) width * camera->height;
  double down = (double) height * camera->width;

  return fabs (across - down) <=
      MAX (MAX (width, height), MAX (camera->width, camera->height));
}

static void
zoom_view (ClvLens *lens, const ClvCamera *camera, const ClvTransform *zoom)
{
  lens->projection = clv_transform_then (&lens->projection, zoom);

  ClvTransform to_view =
      clv_transform_then (&camera->rectification, &lens->projection);

  lens->to_ray = clv_transform_invert (&to_view);
}

gboolean
clv_lens_init (ClvLens *lens, const ClvCamera *camera, ClvView view, int width,
    int height, GError **error)
{
  const double *k = camera->coefficients;
  ClvTransform scale = CLV_TRANSFORM_IDENTITY;

  if (camera->model == CLV_LENS_NONE) {
    *lens = (ClvLens){ CLV_LENS_NONE };
    return TRUE;
  }
  if (camera->width > 0 && !has_same_shape (camera, width, height)) {
    g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
        "The camera was calibrated at %dx%d, and the video, at %dx%d, has "
        "another shape. Use the mode that it was calibrated in, or calibrate "
        "it in this one.",
        camera->width, camera->height, width, height);
    return FALSE;
  }
  if (camera->width > 0)
    scale =
        clv_transform_fit (camera->width, camera->height, 0, 0, width, height);

  ClvTransform tilt = sensor_tilt (k[12], k[13]);
  ClvTransform matrix = clv_transform_then (&camera->matrix, &scale);

  *lens = (ClvLens){ camera->model,
    .projection = clv_transform_then (&camera->projection, &scale),
    .to_picture = clv_transform_then (&tilt, &matrix) };
  memcpy (lens->coefficients, k, sizeof lens->coefficients);
  lens->limit = find_limit (lens);
  zoom_view (lens, camera, &CLV_TRANSFORM_IDENTITY);

  if (view != CLV_VIEW_SAME) {
    Point outline[OUTLINE_POINTS];

    trace_outline (lens, width, height, outline);
    scale = frame_outline (outline, view, width, height);
    zoom_view (lens, camera, &scale);
  }
  return TRUE;
}
