/* SPDX-License-Identifier: MIT */
#include "tests/reference/windows.h"
#include "tests/support/support.h"

/* Sides are multiples of 3/8, for which the kernel's fixed point is exact. */
static ClvBox
random_box (int width, int height)
{
  return (ClvBox){ test_random_int (-8 * width, 16 * width) / 8.0,
    test_random_int (-8 * height, 16 * height) / 8.0,
    test_random_int (1, 5 * width) * 0.375,
    test_random_int (1, 5 * height) * 0.375 };
}

static void
test_against_reference (ClvQueue *queue)
{
  g_autoptr (ClvWindows) windows = clv_windows_new (queue);

  for (int round = 0; round < (test_quick () ? 1 : 12); round++) {
    int width = test_random_int (1, 90), height = test_random_int (1, 70);
    int count = test_quick () ? 2
        : round == 0          ? CLV_MAX_BOXES
                              : test_random_int (1, 9);
    g_autoptr (Picture) picture = picture_new ("NV12", width, height);
    ClvBox boxes[CLV_MAX_BOXES];

    for (gsize i = 0; i < picture->size; i++)
      picture->data[i] = test_random_int (0, 255);
    for (int i = 0; i < count; i++)
      boxes[i] = random_box (width, height);

    const ClvWindow *got = clv_windows_read (
        windows, picture_upload (picture, queue), boxes, count);

    test_finish (queue);
    for (int i = 0; i < count; i++) {
      ClvWindow expected = reference_window (picture, boxes[i]);

      g_assert_cmpmem (&got[i], sizeof expected, &expected, sizeof expected);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_variants ("/windows/reference", test_against_reference);
  return g_test_run ();
}
