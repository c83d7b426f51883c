# SPDX-License-Identifier: MIT
"""The example with a slow detector, on a drawn figure that HOG takes for a person."""

import re
import sys
import unittest

import cv2
import numpy as np
from support import HEIGHT, TOP, WIDTH, ClipTest

FRAMES, START, STEP = 40, 100, 2
# Each is a line from (x, y) to (x, y), with its thickness.
LIMBS = [
    (0, 92, 0, 116, 22),
    (-12, 88, -17, 122, 7),
    (12, 88, 17, 122, 7),
    (-6, 120, -10, 164, 9),
    (6, 120, 10, 164, 9),
]


def draw_person(x):
    picture = np.full((HEIGHT, WIDTH), 190, np.uint8)
    cv2.ellipse(picture, (x, 72), (7, 9), 0, 0, 360, 50, -1)
    for x0, y0, x1, y1, thickness in LIMBS:
        cv2.line(picture, (x + x0, y0), (x + x1, y1), 50, thickness)
    return cv2.GaussianBlur(picture, (0, 0), 1)


class SlowDetector(ClipTest):
    def test_boxes_on_every_frame(self):
        frames = [draw_person(START + STEP * i) for i in range(FRAMES)]
        (self.folder / "walk.raw").write_bytes(np.array(frames).tobytes())
        self.shell(
            "gst-launch-1.0 filesrc location=walk.raw ! rawvideoparse format=gray8"
            f" width={WIDTH} height={HEIGHT} framerate=10/1 ! videoconvert"
            " ! video/x-raw,format=I420 ! jpegenc ! qtmux ! filesink location=walk.mp4"
        )
        script = TOP / "docs/examples/slow_detector.py"
        lines = self.run_program(sys.executable, script, "walk.mp4").splitlines()
        boxes = [re.findall(r"#(\d+) (\d+)x\d+\+(\d+)", line) for line in lines]

        self.assertEqual(len(lines), FRAMES)
        first = next(index for index, found in enumerate(boxes) if found)
        for index in range(first, FRAMES):
            ((number, width, x),) = np.array(boxes[index], int)
            self.assertEqual(number, 1)
            self.assertAlmostEqual(x + width / 2, START + STEP * index, delta=8)


if __name__ == "__main__":
    unittest.main()
