# SPDX-License-Identifier: MIT
"""The launch lines of the manual, run as written but for cameras and screens."""

import json
import re
import subprocess
import sys
import unittest

import numpy as np
from support import BUILD, DX, DY, FRAMES, TOP, ClipTest, Gst, code_blocks, make_frames

STAND_INS = {
    r"v4l2src": "filesrc location=in.mp4 ! decodebin",
    r"autovideosink": "fakesink",
    # These come with the base plugins and the good ones.
    r"x264enc": "jpegenc",
    r"mp4mux": "qtmux",
}
CALIBRATION = "K: [300.5, 0, 160, 0, 300.5, 120, 0, 0, 1]\nD: [-0.25, 0, 0, 0, 0]\n"


def python_command(script):
    if Gst.version() < (1, 20):
        script = script.replace("RGBP", "RGB")
    return [sys.executable, "-c", script]


class Recipes(ClipTest):
    def follow(self, page, containing):
        blocks = code_blocks(page, "sh")
        (script,) = (block for block in blocks if containing in block)
        for pattern, stand_in in STAND_INS.items():
            script = re.sub(pattern, stand_in, script)
        return self.shell(script)

    def decode(self, source, caps):
        self.shell(
            f"gst-launch-1.0 filesrc location={source} ! decodebin ! videoconvert"
            f" ! video/x-raw,{caps} ! filesink location=out.raw"
        )
        return np.fromfile(self.folder / "out.raw", np.uint8)

    def record(self, frames):
        """Replace in.mp4 with these frames, at ten a second."""
        (self.folder / "in.raw").write_bytes(np.array(frames).tobytes())
        self.shell(
            "gst-launch-1.0 filesrc location=in.raw ! rawvideoparse format=gray8"
            " width=320 height=240 framerate=10/1 ! videoconvert"
            " ! video/x-raw,format=I420 ! jpegenc ! qtmux ! filesink location=in.mp4"
        )

    def test_readme_steadies_a_file(self):
        self.record([np.roll(make_frames()[0], 4 * (i % 2), 1) for i in range(20)])
        self.follow("README.md", "steady.webm")
        shaky, steady = (
            self.decode(name, "format=GRAY8").reshape(20, -1).astype(int)
            for name in ["in.mp4", "steady.webm"]
        )
        self.assertGreater(steady.std(), 20)
        before, after = (abs(np.diff(v, axis=0)).mean() for v in [shaky, steady])
        self.assertLess(after, before / 4)

    def test_readme_alerts(self):
        # A square passes from 2 to 3 s.
        frames = np.array([make_frames()[0] // 2] * 50)
        for i in range(20, 30):
            frames[i, 100:140, 10 * (i % 10) :][:, :40] = 255
        self.record(frames)
        alerts = self.follow("README.md", "grep clv-motion")
        self.assertEqual(re.findall(r"active=\S+\)(\w+)", alerts), ["true", "false"])
        self.assertRegex(
            self.python("clv-motion", "README.md"),
            r"^Motion begins at 2\.\d s\nMotion ends at [34]\.\d s\n$",
        )

    def test_readme_previews(self):
        (self.folder / "camera.yaml").write_text(CALIBRATION)
        for element in ["clwarp", "clboxtracker"]:
            self.assertIn("Got EOS", self.follow("README.md", element))

    def test_saved_tracks_and_flow(self):
        self.follow("docs/recipes.md", "tracks.jsonl")
        lines = (self.folder / "tracks.jsonl").read_text().splitlines()
        self.assertEqual(
            [json.loads(line)["frame"] for line in lines], [*range(FRAMES)]
        )
        self.assertEqual(len(list(self.folder.glob("*.flo"))), FRAMES - 1)
        flow = self.read_flo("00003.flo")
        self.assertEqual(flow.shape, (480, 640, 2))
        np.testing.assert_allclose(np.median(flow, (0, 1)), (2 * DX, 2 * DY), atol=0.1)

        counts = self.follow("docs/formats.md", "jq ").split()
        self.assertEqual(len(counts), FRAMES)
        self.assertGreater(int(counts[-1]), 50)

    def test_preview(self):
        self.assertIn("Got EOS", self.follow("docs/recipes.md", "cloverlay keypoints"))

    def test_live_stabilizer(self):
        for setting in ["lookahead=4", "mode=tripod"]:
            self.assertIn("Got EOS", self.follow("docs/recipes.md", setting))

    def test_steady_file_keeps_its_sound(self):
        # It is longer than the lookahead, and than a default queue.
        self.shell(
            "gst-launch-1.0 qtmux name=m ! filesink location=action.mp4"
            " videotestsrc num-buffers=60 ! video/x-raw,format=I420,width=96,height=64"
            " ! jpegenc ! queue ! m. audiotestsrc num-buffers=86 ! queue ! m."
        )
        self.follow("docs/recipes.md", "action.mp4")
        for stream in ["v", "a"]:
            before, after = (
                sorted(
                    float(time)
                    for time in self.shell(
                        f"ffprobe -v error -select_streams {stream} {name}"
                        " -show_entries packet=pts_time -of default=nw=1:nk=1"
                    ).split()
                )
                for name in ["action.mp4", "steady.mp4"]
            )
            self.assertGreater(len(before), 10)
            self.assertEqual(before, after)

    def python(self, containing, page="docs/recipes.md"):
        blocks = code_blocks(page, "python")
        (script,) = (block for block in blocks if containing in block)
        return self.run_program(*python_command(script))

    def test_image_sequence(self):
        self.shell(
            "mkdir frames; gst-launch-1.0 filesrc location=in.mp4 ! decodebin"
            " ! videoconvert ! videocrop right=3 ! video/x-raw,format=RGB ! pngenc"
            " ! multifilesink location=frames/%06d.png"
        )
        self.follow("docs/recipes.md", "multifilesrc")
        self.assertEqual(len(list(self.folder.glob("*.flo"))), FRAMES - 1)
        flow = self.read_flo("00003.flo")
        self.assertEqual(flow.shape, (240, 317, 2))
        np.testing.assert_allclose(np.median(flow, (0, 1)), (DX, DY), atol=0.1)

    def test_tracks_program(self):
        tracks = np.loadtxt(self.python("TrackStatus").splitlines())
        places = tracks[tracks[:, 0] == tracks[0, 0], 1:]
        self.assertGreater(len(places), 1)
        np.testing.assert_allclose(np.diff(places, axis=0) - (DX, DY), 0, atol=0.1)

    def test_numpy_frames(self):
        self.assertEqual(self.python("appsrc"), "(201, 301, 2) [2. 1.]\n" * 2)

    def test_detector(self):
        # The stand-in's box covers the picture's left half, and the borders there.
        self.assertEqual(self.python("box_to_source"), "0.0 0.0 160.0 240.0\n" * FRAMES)

    def test_examples_end_with_the_error(self):
        scripts = [
            python_command(block)
            for page in ["README.md", "docs/api.md", "docs/recipes.md"]
            for block in code_blocks(page, "python")
            if "in.mp4" in block
        ] + [
            [sys.executable, TOP / "docs/examples/camera_motion.py", "in.mp4"],
            [
                BUILD / "docs/examples/tracks",
                "filesrc location=in.mp4 ! queue ! decodebin",
            ],
        ]
        for breakage in [
            "truncate -s 2000 in.mp4",
            "ffmpeg -y -f lavfi -i sine=d=0.1 -c:a pcm_s16le -f mov in.mp4",
        ]:
            self.shell(breakage)
            for script in scripts:
                done = subprocess.run(
                    script, cwd=self.folder, capture_output=True, text=True, timeout=20
                )
                self.assertEqual(done.returncode, 1, script)
                self.assertRegex(done.stderr, "stream", script)
                self.assertNotIn("Traceback", done.stderr, script)

    def test_rows_of_the_migration_tables(self):
        page = (TOP / "docs/migrating.md").read_text()
        cells = re.findall(r"^\|[^|]*\|[^|`]*`(cl[^`]*)`", page, re.M)
        self.assertGreater(len(cells), 14)
        for cell in cells:
            # A property without a value stands for the reader's own.
            elements = re.sub(r" [a-z-]+=(?= |$)", "", cell)
            converts = "format=" in cell
            for source in ["I420", "BGRx", "GRAY8", "I420_10LE"][
                : 4 if converts else 1
            ]:
                self.shell(
                    "gst-launch-1.0 videotestsrc num-buffers=2 ! video/x-raw,"
                    f"format={source},width=64,height=48 ! {elements} ! fakesink"
                )

    def test_network_input(self):
        self.follow("docs/recipes.md", "frames.rgb")
        frames = np.fromfile(self.folder / "frames.rgb", np.uint8).reshape(
            -1, 640, 640, 3
        )
        self.assertEqual(len(frames), FRAMES)
        self.assertTrue(
            (frames[:, :80] == 114).all() and (frames[:, 560:] == 114).all()
        )
        self.assertGreater(frames[:, 80:560].std(), 20)

    def test_recording(self):
        self.follow("docs/recipes.md", "recording.avi")
        self.assertEqual(
            self.decode("recording.avi", "format=GRAY8").size, FRAMES * 320 * 240
        )
        self.assertEqual(self.read_flo("00000.flo").shape, (360, 480, 2))

    def test_pages_of_the_elements(self):
        for page in sorted((TOP / "docs").glob("cl*.md")):
            with self.subTest(page=page.name):
                self.follow(page, code_blocks(page, "sh")[0])

    def test_undistorted_tracks(self):
        (self.folder / "camera.yaml").write_text(CALIBRATION)
        self.shell("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8")
        (recipe,) = (b for b in code_blocks("docs/recipes.md", "sh") if "clwarp" in b)
        points = []
        for script in [recipe, re.sub(r"clwarp \S+", "identity", recipe)]:
            self.shell(f"LOCPATH=. LC_ALL=de_DE.UTF-8 {script}")
            last = (self.folder / "undistorted.jsonl").read_text().splitlines()[-1]
            points.append([(t["x"], t["y"]) for t in json.loads(last)["tracks"]])

        rays, seen = (np.array(points) - (160, 120)) / 300.5
        self.assertGreater(len(rays), 50)
        distorted = rays * (1 - 0.25 * (rays**2).sum(1, keepdims=True))
        np.testing.assert_allclose(distorted, seen, atol=0.01 / 300)

    def test_json_ignores_the_locale(self):
        self.shell("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8")
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE.UTF-8"}
        self.assertEqual(self.run_program("locale", "decimal_point", **german), ",\n")

        line = (
            "gst-launch-1.0 -q filesrc location=in.mp4 ! decodebin ! clresize width=200"
            " ! clbilateral ! clfast ! cllktracker ! clkeypointenc ! fdsink"
        ).split()
        text = self.run_program(*line, GST_CLV_CACHE_DIR="", **german)
        self.assertRegex(text, r'"x":\d+\.\d')
        self.assertEqual(text, self.run_program(*line, LC_ALL="C"))


if __name__ == "__main__":
    unittest.main()
