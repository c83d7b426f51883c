# SPDX-License-Identifier: MIT
"""The programs in docs/examples do what they say."""

import re
import subprocess
import sys
import unittest

import numpy as np
from support import BUILD, DX, DY, FRAMES, TOP, ClipTest, make_frames

PROGRAMS = BUILD / "docs" / "examples"


class Examples(ClipTest):
    def test_tracks(self):
        output = self.run_program(
            PROGRAMS / "tracks", "filesrc location=in.mp4 ! decodebin"
        )
        self.assertEqual(output.count(f"moved by ({DX}.0, {DY}.0)"), FRAMES - 1, output)

    def test_own_kernel(self):
        counts = re.findall(r"(\d+) pixels", self.run_program(PROGRAMS / "own-kernel"))
        self.assertEqual(len(counts), 4)
        self.assertGreater(min(map(int, counts)), 320 * 240 / 2)

    def test_check_pipeline(self):
        self.assertIn("100%", self.run_program(PROGRAMS / "check-pipeline"))

    def test_recorder(self):
        # At 10 frames a second, a square passes from 4 to 5 s and from 11 to 12 s.
        frames = np.array([make_frames()[0] // 2] * 130)
        for i in [*range(40, 50), *range(110, 120)]:
            frames[i, 100:140, 10 * (i % 10) :][:, :40] = 255
        (self.folder / "events.raw").write_bytes(frames.tobytes())
        source = (
            "filesrc location=events.raw ! rawvideoparse format=gray8"
            " width=320 height=240 framerate=10/1"
        )
        script = TOP / "docs" / "examples" / "recorder.py"
        self.run_program(sys.executable, script, source, "--before", "2")

        clips = sorted(path.name for path in self.folder.glob("*.webm"))
        self.assertEqual(clips, ["motion-001.webm", "motion-002.webm"])
        for clip in clips:
            self.shell(
                f"gst-launch-1.0 filesrc location={clip} ! decodebin ! videoconvert"
                " ! video/x-raw,format=GRAY8 ! filesink location=out.raw"
            )
            saved = np.fromfile(self.folder / "out.raw", np.uint8)
            shown = np.flatnonzero(saved.reshape(-1, 240, 320)[:, 120].max(1) > 200)
            self.assertEqual(len(shown), 10)
            self.assertIn(shown[0], range(18, 35))

    def test_camera_motion(self):
        script = TOP / "docs" / "examples" / "camera_motion.py"
        output = self.run_program(sys.executable, script, "in.mp4")
        pattern = rf"shift \({DX}.0, {DY}.0\) px, turn -?0.00 deg, zoom 1.000"
        self.assertEqual(len(re.findall(pattern, output)), FRAMES - 1, output)

    def test_camera_motion_tells_of_a_broken_stream(self):
        # The later frames are too wide.
        self.shell(
            "for width in 320 16400; do gst-launch-1.0 -q videotestsrc num-buffers=5"
            " ! video/x-raw,format=I420,width=$width,height=64 ! jpegenc ! fdsink;"
            " done >in.mjpeg"
        )
        video = self.folder / "in.mjpeg"
        script = TOP / "docs" / "examples" / "camera_motion.py"
        done = subprocess.run([sys.executable, script, video], capture_output=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"stream", done.stderr)


if __name__ == "__main__":
    unittest.main()
