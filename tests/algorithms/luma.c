/* SPDX-License-Identifier: MIT */
#include "cl/luma/luma.h"
#include "tests/support/picture.h"
#include "tests/support/support.h"

static double
reference_luma (const Picture *picture, int x, int y)
{
  const ClvFormat *format = picture->frame.format;
  double levels = 1 << format->depth;
  double scale =
      (format->model == CLV_MODEL_YUV ? 256 / levels : 255 / (levels - 1)) /
      (1 << format->padding_bits);

  if (format->model != CLV_MODEL_RGB)
    return MIN (scale * picture_get (picture, 0, x, y), 255);
  return scale *
      (0.299 * picture_get (picture, 0, x, y) +
          0.587 * picture_get (picture, 1, x, y) +
          0.114 * picture_get (picture, 2, x, y));
}

static void
check_format (ClvQueue *queue, ClvLuma *luma, const ClvFormat *format)
{
  int width = test_random_int (1, 70), height = test_random_int (1, 20);
  g_autoptr (Picture) in = picture_new_random (format->name, width, height);
  ClvPlane out = clv_luma_extract (luma, picture_upload (in, queue));
  ClvArray extent = { out.mem, out.offset + (height - 1) * out.stride + width };
  g_autofree guint8 *data = test_download (queue, &extent);

  /* Rounding, and what the 15-bit weights add to it. */
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++)
      g_assert_cmpfloat_with_epsilon (data[out.offset + y * out.stride + x],
          reference_luma (in, x, y), 0.505);
  }
}

static void
test_formats (ClvQueue *queue)
{
  g_autoptr (ClvLuma) luma = clv_luma_new (queue);

  for (const ClvFormat *format = clv_formats; format->name; format++) {
    for (int i = 0; i < (test_quick () ? 1 : 3); i++)
      check_format (queue, luma, format);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/luma/formats", test_formats);
  return g_test_run ();
}
