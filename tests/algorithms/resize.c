/* SPDX-License-Identifier: MIT */
#include "tests/reference/resize.h"
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

#define N_METHODS (CLV_RESIZE_AREA + 1)

typedef struct
{
  const char *from, *to;
  int in_width, in_height;
  /* Without the borders. */
  int width, height;
  ClvResizeParams params;
} Case;

/* One of each way to lay samples out, and to convert them. */
static const char *const layouts[][2] = { { "GRAY8", "GRAY8" },
  { "NV12", "NV12" }, { "YUY2", "YUY2" }, { "RGB", "RGB" }, { "BGRA", "BGRA" },
  { "GRAY16_LE", "GRAY16_LE" }, { "P010_10LE", "P010_10LE" },
  { "I420", "BGRx" }, { "UYVY", "RGB" }, { "RGB", "NV12" }, { "BGRA", "YUY2" },
  { "I420_10LE", "I420" }, { "ARGB", "RGBA" } };

static ClvColorimetry
random_colorimetry (void)
{
  static const ClvYuvMatrix matrices[] = { { 0.299, 0.114, FALSE },
    { 0.2126, 0.0722, FALSE }, { 0.299, 0.114, TRUE },
    { 0.2627, 0.0593, TRUE } };
  ClvColorimetry colorimetry = {
    matrices[test_random_int (0, G_N_ELEMENTS (matrices) - 1)]
  };

  colorimetry.cosited_x = test_random_int (0, 1);
  colorimetry.cosited_y = test_random_int (0, 3) == 0;
  return colorimetry;
}

/* Both frames have the same colorimetry. */
static ClvResizeParams
random_params (ClvResizeMethod method)
{
  ClvResizeParams params = { method, .from = random_colorimetry () };

  params.border_color = (guint32) test_random_int (0, 65535) << 16;
  params.border_color |= test_random_int (0, 65535);
  params.to = params.from;
  return params;
}

/* Puts borders beside a picture of @size, keeping them off chroma samples. */
static void
add_random_borders (int size, int shift, int *before, int *after)
{
  *before = test_random_int (0, 1) ? test_random_int (0, 20) << shift : 0;
  if (size % (1 << shift) == 0 && test_random_int (0, 1))
    *after = test_random_int (0, 20);
}

static void
letterbox (Case *c)
{
  const ClvComponent *chroma = &clv_format_find (c->to)->components[1];
  ClvBorders *borders = &c->params.borders;

  add_random_borders (
      c->width, chroma->shift_x, &borders->left, &borders->right);
  add_random_borders (
      c->height, chroma->shift_y, &borders->top, &borders->bottom);
}

static void
run (ClvQueue *queue, ClvResize *resize, const ClvResizeParams *params,
    Picture *in, Picture *out)
{
  clv_resize_run (
      resize, params, picture_upload (in, queue), picture_upload (out, queue));
  g_assert_no_error (queue->error);
  picture_download (out, queue);
}

static void
check_picture (ClvQueue *queue, ClvResize *resize, const Case *c, Picture *in)
{
  const ClvBorders *borders = &c->params.borders;
  int width = borders->left + c->width + borders->right;
  int height = borders->top + c->height + borders->bottom;
  g_autoptr (Picture) out = picture_new_random (c->to, width, height);
  g_autoptr (Picture) expected = picture_new (c->to, width, height);
  const ClvFormat *format = out->frame.format;
  int level = 1 << format->padding_bits;
  gboolean copies = c->params.method == CLV_RESIZE_NEAREST &&
      format == in->frame.format && format->padding_bits == 0 &&
      c->params.from.matrix.kr == c->params.to.matrix.kr &&
      c->params.from.matrix.full_range == c->params.to.matrix.full_range;

  run (queue, resize, &c->params, in, out);
  reference_resize (&c->params, in, expected);

  int difference = picture_max_difference (out, expected);
  if (difference > (copies ? 0 : level))
    g_error ("%s %dx%d to %s %dx%d at (%d, %d) in %dx%d, method %d: off by %d",
        c->from, c->in_width, c->in_height, c->to, c->width, c->height,
        borders->left, borders->top, width, height, c->params.method,
        difference);
}

static void
check (ClvQueue *queue, ClvResize *resize, const Case *c)
{
  g_autoptr (Picture) in =
      picture_new_random (c->from, c->in_width, c->in_height);

  check_picture (queue, resize, c, in);
}

static int
random_side (int limit)
{
  return test_random_int (
      1, test_quick () || test_random_int (0, 4) == 0 ? 9 : limit);
}

static void
check_random (ClvQueue *queue, ClvResize *resize, const char *from,
    const char *to, ClvResizeMethod method, gboolean recolor)
{
  Case c = { from, to, random_side (150), random_side (40), random_side (150),
    random_side (40), random_params (method) };

  if (recolor)
    c.params.to = random_colorimetry ();
  /* An axis that keeps its size has short cuts of its own. */
  if (test_random_int (0, 4) == 0)
    c.width = c.in_width;
  if (test_random_int (0, 4) == 0)
    c.height = c.in_height;
  if (test_random_int (0, test_quick () ? 5 : 1) == 0)
    letterbox (&c);
  check (queue, resize, &c);
}

static void
test_formats (ClvQueue *queue)
{
  g_autoptr (ClvResize) resize = clv_resize_new (queue);

  for (const ClvFormat *format = clv_formats; format->name; format++) {
    for (int i = 0; i < (test_quick () ? 1 : 4 * N_METHODS); i++)
      check_random (queue, resize, format->name, format->name,
          (format - clv_formats + i) % N_METHODS, i >= 3 * N_METHODS);
  }
}

static void
test_conversions (ClvQueue *queue)
{
  g_autoptr (ClvResize) resize = clv_resize_new (queue);

  for (const ClvFormat *from = clv_formats; from->name; from++) {
    for (const ClvFormat *to = clv_formats; to->name; to++) {
      if (!test_quick () || test_random_int (0, 39) == 0)
        check_random (queue, resize, from->name, to->name,
            test_random_int (0, N_METHODS - 1), TRUE);
    }
  }
}

static void
test_whole_ratios (ClvQueue *queue)
{
  static const int ratios[][2] = { { 2, 2 }, { 3, 3 }, { 4, 4 }, { 1, 1 },
    { 2, 1 }, { 1, 2 }, { 5, 2 }, { 16, 16 } };
  g_autoptr (ClvResize) resize = clv_resize_new (queue);

  for (gsize l = 0; l < G_N_ELEMENTS (layouts); l++) {
    for (gsize i = 0; i < (test_quick () ? 2 : 4 * G_N_ELEMENTS (ratios));
         i++) {
      const int *ratio = ratios[i % G_N_ELEMENTS (ratios)];
      int width = test_random_int (16, test_quick () ? 20 : 80);
      int height = test_quick () ? 2 : test_random_int (1, 12);
      Case c = { layouts[l][0], layouts[l][1], width * ratio[0],
        height * ratio[1], width, height,
        random_params (
            test_random_int (0, 3) ? CLV_RESIZE_AREA : CLV_RESIZE_LINEAR) };

      if (!test_quick () && test_random_int (0, 1))
        letterbox (&c);
      check (queue, resize, &c);
    }
  }
}

/* Around here, the taps of a vector stop fitting the registers of AVX-512. */
static void
test_ratios_near_two (ClvQueue *queue)
{
  g_autoptr (ClvResize) resize = clv_resize_new (queue);

  for (gsize l = 0; l < G_N_ELEMENTS (layouts); l++) {
    for (int in_width = 120; in_width <= 160; in_width++) {
      Case c = { layouts[l][0], layouts[l][1], in_width, 3, 64, 2,
        random_params (CLV_RESIZE_LINEAR) };

      check (queue, resize, &c);
    }
  }
}

static gboolean
is_aligned (const Picture *picture)
{
  const ClvPlane *plane = &picture->frame.planes[0];

  return (plane->offset | plane->stride) %
      clv_format_alignment (picture->frame.format) ==
      0;
}

/* A GPU's short cuts depend on alignment, and the result must not. */
static void
test_padding (ClvQueue *queue)
{
  g_autoptr (ClvResize) resize = clv_resize_new (queue);

  for (gsize l = 0; l < G_N_ELEMENTS (layouts); l++) {
    for (int i = 0; i < 32 * N_METHODS; i++) {
      Case c = { layouts[l][0], layouts[l][1], 96, 48,
        i % 2 ? 96 / test_random_int (1, 4) : test_random_int (30, 120),
        i % 2 ? 48 / test_random_int (1, 4) : test_random_int (10, 60),
        random_params (i % N_METHODS) };
      const ClvBorders *borders = &c.params.borders;

      if (i % 4 >= 2)
        letterbox (&c);

      int width = borders->left + c.width + borders->right;
      int height = borders->top + c.height + borders->bottom;
      g_autoptr (Picture) padded = picture_new_random (c.from, 96, 48);
      g_autoptr (Picture) plain = picture_new (c.from, 96, 48);
      g_autoptr (Picture) out = picture_new_random (c.to, width, height);
      g_autoptr (Picture) expected = picture_new (c.to, width, height);

      if (!is_aligned (padded) || !is_aligned (out))
        continue;
      picture_copy_pixels (plain, padded);
      run (queue, resize, &c.params, padded, out);
      run (queue, resize, &c.params, plain, expected);
      if (picture_max_difference (out, expected) > 0)
        g_error (
            "%s to %s %dx%d in %dx%d, method %d: padding changes the result",
            c.from, c.to, c.width, c.height, width, height, c.params.method);
    }
  }
}

/* Rows of many chunks, at ratios up to the most that a chunk allows. */
static void
test_long_rows (ClvQueue *queue)
{
  g_autoptr (ClvResize) resize = clv_resize_new (queue);

  for (gsize l = 0; l < G_N_ELEMENTS (layouts); l++) {
    for (int i = 0; i < 3 * N_METHODS; i++) {
      int in_width = test_random_int (2500, 5000);
      int widths[] = { in_width / 24 + 1, in_width / test_random_int (2, 23),
        test_random_int (2500, 5000) };
      Case c = { layouts[l][0], layouts[l][1], in_width, 3,
        widths[i / N_METHODS], 2, random_params (i % N_METHODS) };

      letterbox (&c);
      check (queue, resize, &c);
    }
  }
}

/* llvmpipe gives up on a work-item after 65535 iterations, and the mali variant
 * sums four samples in turn. */
static int
longest_side (const ClvQueue *queue)
{
  if (queue->variant == CLV_VARIANT_MALI &&
      strstr (queue->device->name, "llvmpipe"))
    return 4000;
  return CLV_MAX_SIDE;
}

static void
test_extreme_ratios (ClvQueue *queue)
{
  int side = test_quick () ? 60 : longest_side (queue);
  const int sizes[][4] = { { side, 3, 1, 1 }, { 2, side, 3, 1 },
    { 1, 1, side, 2 }, { 2, 1, 1, side }, { side, 1, 2, 40 },
    { 1, side, 40, 2 } };
  g_autoptr (ClvResize) resize = clv_resize_new (queue);

  for (gsize l = 0; l < G_N_ELEMENTS (layouts); l++) {
    for (gsize i = 0; i < (test_quick () ? 2 : G_N_ELEMENTS (sizes)); i++) {
      Case c = { layouts[l][0], layouts[l][1], sizes[i][0], sizes[i][1],
        sizes[i][2], sizes[i][3], random_params ((l + i) % N_METHODS) };

      if (!test_quick () && MAX (c.width, c.height) < side)
        letterbox (&c);
      check (queue, resize, &c);
    }
  }
}

/* Equal terms round the same way each time, so their errors add up. */
static void
test_long_sums (ClvQueue *queue)
{
  g_autoptr (ClvResize) resize = clv_resize_new (queue);
  Case c = { "GRAY16_LE", "GRAY16_LE", longest_side (queue) - 383, 1, 1, 1,
    random_params (CLV_RESIZE_AREA) };
  g_autoptr (Picture) in = picture_new (c.from, c.in_width, c.in_height);

  for (int x = 0; x < c.in_width; x++)
    picture_set (in, 0, x, 0, 65000);
  check_picture (queue, resize, &c, in);
}

/* From 2x2 pixels every filter has two taps, also those that overshoot. */
static void
test_saturation (ClvQueue *queue)
{
  g_autoptr (ClvResize) resize = clv_resize_new (queue);
  g_autoptr (Picture) in = picture_new ("RGBA", 2, 2);

  memset (picture_row (in, 0, 0), 255, 4);
  for (int method = 0; method < N_METHODS; method++) {
    ClvResizeParams params = { method };
    g_autoptr (Picture) out = picture_new ("RGBA", 40, 9);
    g_autoptr (Picture) expected = picture_new ("RGBA", 40, 9);

    run (queue, resize, &params, in, out);
    reference_resize (&params, in, expected);
    g_assert_cmpint (picture_max_difference (out, expected), <=, 1);
  }
}

static void
check_ramp (
    ClvQueue *queue, ClvResize *resize, ClvResizeMethod method, int size)
{
  ClvResizeParams params = { method };
  g_autoptr (Picture) ramp = picture_new ("GRAY8", 8, 8);
  g_autoptr (Picture) mirrored = picture_new ("GRAY8", 8, 8);
  g_autoptr (Picture) out = picture_new ("GRAY8", size, size);
  g_autoptr (Picture) out_mirrored = picture_new ("GRAY8", size, size);

  for (int i = 0; i < 64; i++) {
    picture_set (ramp, 0, i % 8, i / 8, 16 + 24 * (i % 8) + 8 * (i / 8));
    picture_set (
        mirrored, 0, 7 - i % 8, 7 - i / 8, picture_get (ramp, 0, i % 8, i / 8));
  }
  run (queue, resize, &params, ramp, out);
  run (queue, resize, &params, mirrored, out_mirrored);

  for (int i = 0; i < size * size; i++) {
    int x = i % size, y = i / size, value = picture_get (out, 0, x, y);
    double source_x = CLAMP ((x + 0.5) * 8 / size - 0.5, 0, 7);
    double source_y = CLAMP ((y + 0.5) * 8 / size - 0.5, 0, 7);

    g_assert_cmpint (
        value, ==, picture_get (out_mirrored, 0, size - 1 - x, size - 1 - y));
    if (method == CLV_RESIZE_LINEAR)
      g_assert_cmpfloat (value, ==, 16 + 24 * source_x + 8 * source_y);
  }
}

static void
test_pixel_centres (ClvQueue *queue)
{
  g_autoptr (ClvResize) resize = clv_resize_new (queue);

  for (int method = CLV_RESIZE_LINEAR; method < N_METHODS; method++) {
    check_ramp (queue, resize, method, 4);
    check_ramp (queue, resize, method, 16);
  }
}

static Picture *
white_picture (const ClvFormat *format, int width, int height)
{
  Picture *picture = picture_new (format->name, width, height);

  for (int c = 0; c < format->n_components; c++) {
    for (int y = 0; y < picture_rows (picture, c); y++) {
      for (int x = 0; x < picture_columns (picture, c); x++)
        picture_set (picture, c, x, y,
            ((1 << format->depth) - 1) << format->padding_bits);
    }
  }
  return picture;
}

static void
test_white (ClvQueue *queue)
{
  g_autoptr (ClvResize) resize = clv_resize_new (queue);

  for (const ClvFormat *format = clv_formats; format->name; format++) {
    for (int i = 0; i < 2 * N_METHODS; i++) {
      ClvResizeParams params = { i / 2 };
      int width = 64 + i % 2;
      g_autoptr (Picture) in = white_picture (format, width, 5);
      g_autoptr (Picture) white = white_picture (format, 2 * width, 10);
      g_autoptr (Picture) out = picture_new (format->name, 2 * width, 10);

      run (queue, resize, &params, in, out);
      g_assert_cmpint (picture_max_difference (out, white), ==, 0);
    }
  }
}

/* The fields of an odd height differ in size, and alternate. */
static void
test_fields (ClvQueue *queue)
{
  g_autoptr (ClvResize) resize = clv_resize_new (queue);
  ClvResizeParams params = { CLV_RESIZE_CUBIC };
  g_autoptr (Picture) in = picture_new_random ("GRAY8", 9, 11);
  g_autoptr (Picture) out = picture_new_random ("GRAY8", 6, 7);
  guint64 allocated = 0;

  for (int y = 0; y < 11; y++)
    memset (picture_row (in, 0, y), y % 2 ? 0 : 255, 9);
  picture_upload (in, queue);
  picture_upload (out, queue);
  for (int i = 0; i < 6; i++) {
    ClvFrame from = clv_frame_field (&in->frame, i % 2);
    ClvFrame to = clv_frame_field (&out->frame, i % 2);

    clv_resize_run (resize, &params, &from, &to);
    if (i < 2)
      g_assert_cmpuint (queue->allocated, >, allocated);
    else
      g_assert_cmpuint (queue->allocated, ==, allocated);
    allocated = queue->allocated;
  }
  picture_download (out, queue);
  for (int i = 0; i < 6 * 7; i++)
    g_assert_cmpint (
        picture_get (out, 0, i % 6, i / 6), ==, i / 6 % 2 ? 0 : 255);
}

/* The middle of the colour in a frame that is grey but for one spot, in pixels.
 * @zero is the level of no colour. */
static void
find_spot (const Picture *picture, const ClvColorimetry *siting, int zero,
    double middle[2])
{
  const ClvComponent *v = &picture->frame.format->components[2];
  double sum = 0, x = 0, y = 0;

  for (int j = 0; j < picture_rows (picture, 2); j++) {
    for (int i = 0; i < picture_columns (picture, 2); i++) {
      int amount = picture_get (picture, 2, i, j) - zero;

      sum += amount;
      x += amount * i;
      y += amount * j;
    }
  }
  middle[0] = x / sum * (1 << v->shift_x) +
      (siting->cosited_x ? 0.5 : 0.5 * (1 << v->shift_x));
  middle[1] = y / sum * (1 << v->shift_y) +
      (siting->cosited_y ? 0.5 : 0.5 * (1 << v->shift_y));
}

/* Without the reference: a spot of colour stays where it is in the picture, for
 * each siting on either side, also where odd sizes leave half a sample over. */
static void
test_chroma_siting (ClvQueue *queue)
{
  static const char *const outputs[] = { "Y444", "I420", "YUY2" };
  g_autoptr (ClvResize) resize = clv_resize_new (queue);
  g_autoptr (Picture) in = picture_new ("I420", 41, 41);

  for (int i = 0; i < 21 * 21; i++) {
    int x = i % 21 - 15, y = i / 21 - 15;

    picture_set (
        in, 2, i % 21, i / 21, 20 + MAX (200 - 12 * (x * x + y * y), 0));
  }
  for (int i = 0; i < 16 * 3 * 2; i++) {
    ClvResizeParams params = { CLV_RESIZE_LINEAR,
      .from = { .cosited_x = i & 1, i >> 1 & 1 },
      .to = { .cosited_x = i >> 2 & 1, i >> 3 & 1 } };
    int size = i < 16 * 3 ? 41 : 100;
    g_autoptr (Picture) out = picture_new (outputs[i / 16 % 3], size, size);
    double before[2], after[2];

    run (queue, resize, &params, in, out);
    find_spot (in, &params.from, 20, before);
    find_spot (out, &params.to, 20, after);
    for (int axis = 0; axis < 2; axis++)
      g_assert_cmpfloat_with_epsilon (
          after[axis], before[axis] * size / 41, 0.05);
  }
}

/* Every field of a conversion is written, down to heights that leave one of
 * them without chroma. */
static void
test_converted_fields (ClvQueue *queue)
{
  g_autoptr (ClvResize) resize = clv_resize_new (queue);
  ClvResizeParams params = { CLV_RESIZE_LINEAR };
  g_autoptr (Picture) in = picture_new ("Y444", 20, 12);

  memset (in->data, 77, in->size);
  picture_upload (in, queue);
  for (int height = 2; height < 8; height++) {
    g_autoptr (Picture) out = picture_new ("NV12", 16, height);

    picture_upload (out, queue);
    for (int parity = 0; parity < 2; parity++) {
      ClvFrame from = clv_frame_field (&in->frame, parity);
      ClvFrame to = clv_frame_field (&out->frame, parity);

      clv_resize_run (resize, &params, &from, &to);
    }
    picture_download (out, queue);
    for (gsize i = 0; i < out->size; i++)
      g_assert_cmpint (out->data[i], ==, 77);
  }
}

static void
test_budgets (ClvQueue *queue)
{
  g_autoptr (Picture) in = picture_new ("I420", 96, 64);
  g_autoptr (Picture) out = picture_new ("I420", 16, 16);

  for (int method = 0; method < N_METHODS; method++) {
    g_autoptr (ClvResize) resize = clv_resize_new (queue);
    ClvResizeParams params = { method, { .top = 2, .bottom = 4 } };
    guint64 launches = queue->launches;

    run (queue, resize, &params, in, out);
    g_assert_cmpuint (queue->launches - launches, <=,
        method == CLV_RESIZE_CUBIC || method == CLV_RESIZE_LANCZOS ? 2 : 1);
    g_assert_cmpuint (queue->allocated + out->size, <=,
        clv_resize_footprint (&params, &in->frame, &out->frame).total);
  }
}

/* A long flat picture into a tall thin one must not pass through a square. */
static void
test_footprint (void)
{
  const ClvFormat *format = clv_format_find ("RGBA");
  ClvResizeParams params = { CLV_RESIZE_LANCZOS };
  ClvFrame flat = clv_frame_layout (format, CLV_MAX_SIDE, 1);
  ClvFrame tall = clv_frame_layout (format, 1, CLV_MAX_SIDE);

  g_assert_cmpuint (
      clv_resize_footprint (&params, &flat, &tall).total, <, 8 << 20);
  g_assert_cmpuint (
      clv_resize_footprint (&params, &tall, &flat).total, <, 8 << 20);

  /* Kernels address a plane with 32 bits. */
  ClvFrame huge = clv_frame_layout (format, CLV_MAX_SIDE, CLV_MAX_SIDE);
  ClvFrame large = clv_frame_layout (format, 16000, 16000);

  g_assert_cmpuint (
      clv_resize_footprint (&params, &huge, &large).largest, <=, G_MAXINT);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/resize/formats", test_formats);
  test_add_variants ("/resize/conversions", test_conversions);
  test_add_variants ("/resize/whole-ratios", test_whole_ratios);
  test_add_variants ("/resize/extreme-ratios", test_extreme_ratios);
  test_add_variants ("/resize/saturation", test_saturation);
  test_add_variants ("/resize/fields", test_fields);
  if (!test_quick ()) {
    test_add_variants ("/resize/ratios-near-two", test_ratios_near_two);
    test_add_variants ("/resize/padding", test_padding);
    test_add_variants ("/resize/long-rows", test_long_rows);
    test_add_variants ("/resize/long-sums", test_long_sums);
    test_add_variants ("/resize/pixel-centres", test_pixel_centres);
    test_add_variants ("/resize/chroma-siting", test_chroma_siting);
    test_add_variants ("/resize/converted-fields", test_converted_fields);
    test_add_variants ("/resize/white", test_white);
    test_add_variants ("/resize/budgets", test_budgets);
  }
  g_test_add_func ("/resize/footprint", test_footprint);
  return g_test_run ();
}
