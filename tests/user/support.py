# SPDX-License-Identifier: MIT
"""What the tests of the product from outside share."""

import os
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import gi
import numpy as np

gi.require_version("Gst", "1.0")
gi.require_version("GstClv", "1.0")
from gi.repository import Gst, GstClv  # noqa: E402, F401

Gst.init(None)

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["CLV_BUILD"])
WIDTH, HEIGHT, FRAMES = 320, 240, 5
# Each frame of the clip shows the one before moved by this much.
DX, DY = 2, 1


def make_frames():
    noise = np.random.RandomState(1).rand(HEIGHT, WIDTH)
    for axis in (0, 1) * 3:
        noise = noise + np.roll(noise, 1, axis) + np.roll(noise, -1, axis)
    grey = (255 * (noise - noise.min()) / np.ptp(noise)).astype(np.uint8)
    return [np.roll(grey, (DY * i, DX * i), (0, 1)) for i in range(FRAMES)]


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (TOP / page).read_text(), re.S)


class ClipTest(unittest.TestCase):
    """Runs in a folder of its own, which has the clip as in.mp4."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "in.raw").write_bytes(np.array(make_frames()).tobytes())
        self.shell(
            "gst-launch-1.0 filesrc location=in.raw ! rawvideoparse format=gray8"
            f" width={WIDTH} height={HEIGHT} ! videoconvert ! video/x-raw,format=I420"
            " ! jpegenc quality=98 ! qtmux ! filesink location=in.mp4"
        )

    def read_flo(self, name):
        data = (self.folder / name).read_bytes()
        tag, width, height = struct.unpack("<4sii", data[:12])
        self.assertEqual(tag, b"PIEH")
        return np.frombuffer(data[12:], "<f4").reshape(height, width, 2)

    def run_program(self, *command, **variables):
        done = subprocess.run(
            command,
            cwd=self.folder,
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def shell(self, script):
        return self.run_program("bash", "-euo", "pipefail", "-c", script)
