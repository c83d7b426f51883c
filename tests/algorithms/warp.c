/* SPDX-License-Identifier: MIT */
#include "tests/reference/warp.h"
#include "tests/support/support.h"

#include <math.h>

/* How far a kernel may be from the true position, in pixels. Kernels estimate
 * their error, and fall short where a mesh's crease hides a lens's bend. */
#define USUAL_ERROR 0.02
#define WORST_ERROR 0.1

typedef enum
{
  PLANAR,
  SEMI_PLANAR,
  PACKED_422,
  THREE_BYTES,
  FOUR_BYTES,
  N_LAYOUTS,
} Layout;

/* Formats that share a program, so that each is compiled once. */
static const char *const layouts[N_LAYOUTS][6] = {
  { "GRAY8", "I420", "YV12", "Y42B", "Y444" },
  { "NV12", "NV21", "NV16", "NV24" },
  { "YUY2", "UYVY", "VYUY" },
  { "RGB", "BGR" },
  { "RGBA", "xBGR" },
};

static double
random_within (double bound)
{
  return test_random_double (-bound, bound);
}

/* Strong enough that some fold back inside the view. */
static ClvLens
random_lens (ClvLensModel model, int width, int height)
{
  static const double bounds[CLV_MAX_COEFFICIENTS] = { 0.4, 0.1, 0.01, 0.01,
    0.02, 0.1, 0.02, 0.01, 0.01, 0.01, 0.01, 0.01, 0.03, 0.03 };
  double focal = MAX (width, height) * test_random_double (0.3, 1);
  ClvCamera camera = { model, 0, 0,
    { { focal, random_within (1), width * test_random_double (0.45, 0.55), 0,
        focal * 1.02, height * test_random_double (0.45, 0.55), 0, 0, 1 } },
    .rectification = CLV_TRANSFORM_IDENTITY };
  ClvLens lens;

  camera.projection = camera.matrix;
  for (int i = 0; i < (model == CLV_LENS_FISHEYE ? 4 : 14); i++)
    camera.coefficients[i] = random_within (bounds[i]);
  g_assert_true (clv_lens_init (&lens, &camera,
      test_random_int (CLV_VIEW_SAME, CLV_VIEW_WHOLE), width, height, NULL));
  return lens;
}

/* About the middles of the frames: slight, or with any angle and a horizon. */
static ClvTransform
random_matrix (const ClvFrame *in, const ClvFrame *out, gboolean wild)
{
  double angle = random_within (wild ? G_PI : 0.1);
  double scale = exp (random_within (wild ? 1.2 : 0.2));
  double c = scale * cos (angle), s = scale * sin (angle);
  double tilt = (wild ? 3 : 0.2) / MAX (out->width, out->height);
  ClvTransform steps[] = {
    { { 1, 0, -out->width / 2.0, 0, 1, -out->height / 2.0, 0, 0, 1 } },
    { { c, -s, 0, s, c, 0, random_within (tilt), random_within (tilt), 1 } },
    { { 1, 0, in->width / 2.0 + random_within (3), 0, 1,
        in->height / 2.0 + random_within (3), 0, 0, 1 } },
  };

  steps[1] = clv_transform_then (&steps[0], &steps[1]);
  return clv_transform_then (&steps[1], &steps[2]);
}

/* Rows are shifted and sheared, as by a rolling shutter. A CPU rounds off the
 * creases between columns, so those are slight. */
static ClvMesh
random_mesh (int width, int height)
{
  ClvMesh mesh = { test_random_int (2, CLV_MESH_MAX_COLUMNS),
    test_random_int (2, CLV_MESH_MAX_ROWS), width, height };
  double cell = (width - 1.0) / (mesh.columns - 1);

  for (int j = 0; j < mesh.rows; j++) {
    for (int c = 0; c < 2; c++) {
      double offset = random_within (2), slope = random_within (0.02);

      for (int i = 0; i < mesh.columns; i++) {
        mesh.offsets[j][i][c] = (float) offset;
        slope += random_within (0.001);
        offset += slope * cell;
      }
    }
  }
  return mesh;
}

/* The ends of what is near @position, and between them the place nearest to a
 * pixel's centre, where the level may peak. */
static double
nudge (double position, double tolerance, int which)
{
  double low = position - tolerance;
  double high = position + tolerance;

  return which == 0 ? low
      : which == 1  ? high
                    : CLAMP (round (position), low, high);
}

/* Whether @level is what the reference gives somewhere near @position. */
static gboolean
is_near (const ClvWarpParams *params, const Picture *in, int component,
    const double position[2], double tolerance, int level)
{
  double low = INFINITY, high = -INFINITY;

  if (fabs (level - reference_warp_sample (params, in, component, position)) <
      0.55)
    return TRUE;
  for (int i = 0; i < 9; i++) {
    double near[2] = { nudge (position[0], tolerance, i % 3),
      nudge (position[1], tolerance, i / 3) };
    double expected = reference_warp_sample (params, in, component, near);

    low = MIN (low, expected);
    high = MAX (high, expected);
  }
  return level > low - 0.55 && level < high + 0.55;
}

/* Single precision cannot place the lens's limit or a horizon exactly, so one
 * sample in 10,000 may differ altogether. */
static void
compare (const ClvWarpParams *params, const Picture *in, const Picture *out)
{
  for (int c = 0; c < in->frame.format->n_components; c++) {
    int count = picture_rows (out, c) * picture_columns (out, c);
    int allowed = count / 10000, unusual = 0;

    for (int y = 0; y < picture_rows (out, c); y++) {
      for (int x = 0; x < picture_columns (out, c); x++) {
        int level = picture_get (out, c, x, y);
        double at[2];

        reference_warp_locate (&params->geometry, in, out, c, x, y, at);
        if (is_near (params, in, c, at, USUAL_ERROR, level))
          continue;
        if (++unusual > 4 + count / 200 ||
            (!is_near (params, in, c, at, WORST_ERROR, level) &&
                allowed-- == 0))
          g_error ("%s %dx%d to %dx%d, lens %d, mesh %d: component %d at (%d, "
                   "%d), from (%.3f, %.3f), is %d and not %.2f (miss %d)",
              in->frame.format->name, in->frame.width, in->frame.height,
              out->frame.width, out->frame.height, params->geometry.lens.model,
              params->geometry.mesh.columns, c, x, y, at[0], at[1], level,
              reference_warp_sample (params, in, c, at), unusual);
      }
    }
  }
}

static void
run (ClvQueue *queue, ClvWarp *warp, const ClvWarpParams *params, Picture *in,
    Picture *out)
{
  clv_warp_run (
      warp, params, picture_upload (in, queue), picture_upload (out, queue));
  picture_download (out, queue);
}

/* Case @n has each lens in turn, and now and then a frame that is tiny, or wide
 * enough for a CPU to cut its rows. */
static void
check_random (ClvQueue *queue, ClvWarp *warp, const char *format,
    ClvWarpMethod method, int n)
{
  gboolean tiny = n % 7 == 6, wide = n == 4 && !test_quick ();
  int most = tiny ? 5 : test_quick () ? 54 : 260;
  int width = wide ? 2100 : test_random_int (most / 3, most);
  int height = wide ? 12 : test_random_int (1 + most / 6, most / 3 + 1);
  g_autoptr (Picture) in = picture_new_random (format, width, height);
  g_autoptr (Picture) out = picture_new_random (
      format, width + test_random_int (0, 9), height + test_random_int (0, 3));
  ClvWarpParams params = {
    .geometry.lens = random_lens (n % 3, width, height),
    .geometry.to_view = random_matrix (&in->frame, &out->frame, n % 4 == 3),
    .method = method,
    .repeat_edges = test_random_int (0, 1),
    .border_color = 0x80c03060,
    .matrix = { 0.299, 0.114, TRUE },
  };

  if (wide)
    params.geometry.to_view = CLV_TRANSFORM_IDENTITY;
  if (n % 5 < 2)
    params.geometry.mesh = random_mesh (out->frame.width, out->frame.height);
  run (queue, warp, &params, in, out);
  compare (&params, in, out);
}

/* Bit 0 of @turn mirrors the output's x, bit 1 its y, and bit 2 swaps them. */
static void
check_turn (ClvQueue *queue, ClvWarp *warp, const char *format,
    ClvWarpMethod method, int turn)
{
  int width = test_random_int (1, 90), height = test_random_int (1, 50);
  int x_axis = turn & 4 ? 1 : 0, y_axis = 1 - x_axis;
  g_autoptr (Picture) out = picture_new_random (format, width, height);
  g_autoptr (Picture) in = picture_new_random (
      format, turn & 4 ? height : width, turn & 4 ? width : height);
  ClvWarpParams params = { .geometry.to_view.m[8] = 1, .method = method };
  const ClvComponent *chroma = &in->frame.format->components[1];
  double *m = params.geometry.to_view.m;

  m[3 * x_axis] = turn & 1 ? -1 : 1;
  m[3 * x_axis + 2] = turn & 1 ? width - 1 : 0;
  m[3 * y_axis + 1] = turn & 2 ? -1 : 1;
  m[3 * y_axis + 2] = turn & 2 ? height - 1 : 0;
  params.repeat_edges = TRUE;
  run (queue, warp, &params, in, out);

  for (int c = 0; c < in->frame.format->n_components; c++) {
    int columns = picture_columns (out, c), rows = picture_rows (out, c);

    /* On its side, 4:2:2 chroma has other samples. */
    if (c > 0 && turn & 4 && chroma->shift_x != chroma->shift_y)
      break;
    for (int i = 0; i < columns * rows; i++) {
      int x = i % columns, y = i / columns, from[2];

      from[x_axis] = turn & 1 ? columns - 1 - x : x;
      from[y_axis] = turn & 2 ? rows - 1 - y : y;
      g_assert_cmpint (picture_get (out, c, x, y), ==,
          picture_get (in, c, from[0], from[1]));
    }
  }
}

static void
check_layout (ClvQueue *queue, Layout layout, ClvWarpMethod method)
{
  g_autoptr (ClvWarp) warp = clv_warp_new (queue);
  const char *const *formats = layouts[layout];
  int count = (int) g_strv_length ((char **) formats);
  int cases = test_soaking () ? 420 : test_quick () ? 3 : 14;

  for (int n = 0; n < cases; n++)
    check_random (
        queue, warp, formats[test_random_int (0, count - 1)], method, n);
  for (int turn = test_quick () ? 7 : 0; turn < 8; turn++)
    check_turn (queue, warp, formats[turn % count], method, turn);
}

/* Each program takes seconds to compile, so only a soak builds them all. The
 * two GPU variants handle layouts with the same code. */
static void
test_linear (ClvQueue *queue)
{
  for (Layout layout = 0; layout < N_LAYOUTS; layout++) {
    if (queue->variant != CLV_VARIANT_GPU || test_soaking () ||
        (layout != PACKED_422 && layout != THREE_BYTES))
      check_layout (queue, layout, CLV_WARP_LINEAR);
  }
}

/* Only on a CPU does the cubic filter load pixels in a way of its own. */
static void
test_cubic (ClvQueue *queue)
{
  for (Layout layout = 0; layout < N_LAYOUTS; layout++) {
    if (layout == SEMI_PLANAR || test_soaking () ||
        (layout == THREE_BYTES && queue->variant == CLV_VARIANT_CPU))
      check_layout (queue, layout, CLV_WARP_CUBIC);
  }
}

/* A stabiliser changes the geometry on every frame, with frames in flight. */
static void
test_changing_mesh (ClvQueue *queue)
{
  g_autoptr (ClvWarp) warp = clv_warp_new (queue);
  g_autoptr (Picture) in = picture_new_random ("GRAY8", 64, 20);
  const ClvFrame *frame = picture_upload (in, queue);
  ClvWarpParams params[3];
  Picture *outs[3];

  for (int i = 0; i < 3; i++) {
    outs[i] = picture_new_random ("GRAY8", 64, 20);
    params[i] = (ClvWarpParams){ { .to_view = CLV_TRANSFORM_IDENTITY,
                                     .mesh = random_mesh (64, 20) },
      CLV_WARP_LINEAR, TRUE };
    picture_upload (outs[i], queue);
  }
  for (int i = 0; i < 3; i++)
    clv_warp_run (warp, &params[i], frame, &outs[i]->frame);
  g_assert_cmpuint (queue->launches, ==, 2 * 3);
  g_assert_cmpuint (queue->peak_allocated, <, 1024);
  for (int i = 0; i < 3; i++) {
    picture_download (outs[i], queue);
    compare (&params[i], in, outs[i]);
    picture_free (outs[i]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/warp/linear", test_linear);
  test_add_variants ("/warp/cubic", test_cubic);
  test_add_variants ("/warp/changing-mesh", test_changing_mesh);
  return g_test_run ();
}
