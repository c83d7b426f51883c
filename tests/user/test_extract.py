# SPDX-License-Identifier: MIT
"""gst-clv-extract on the files that phones and cameras write, beside ffmpeg."""

import json
import os
import shutil
import signal
import subprocess
import time
import unittest

import numpy as np
from support import (
    BUILD,
    DX,
    DY,
    FRAMES,
    HEIGHT,
    WIDTH,
    ClipTest,
    code_blocks,
    make_frames,
)

os.environ["PATH"] = f"{BUILD}/gst/tools:{os.environ['PATH']}"

H264 = "-c:v libx264 -crf 8 -preset ultrafast"
FIELDS = "-flags +ilme+ildct -vf setfield=tff"
# Each clip is made from the one of support.py with these options of ffmpeg.
CLIPS = {
    "hevc-10.mp4": "-c:v libx265 -crf 8 -x265-params log-level=none:pools=none"
    " -preset ultrafast -pix_fmt yuv420p10le",
    "prores.mov": "-c:v prores -pix_fmt yuv422p10le",
    "prores-alpha.mov": "-c:v prores_ks -profile:v 4 -pix_fmt yuva444p10le",
    "prores-fields.mov": f"-c:v prores_ks {FIELDS} -pix_fmt yuv422p10le",
    "full-range.mp4": f"{H264} -pix_fmt yuvj420p -movflags faststart",
    "odd.mp4": f"{H264} -vf crop=161:97 -pix_fmt yuv444p",
    "long-sound.mkv": f"-f lavfi -i sine=d=1 {H264} -c:a pcm_s16le -pix_fmt yuv420p",
    "fragments.mp4": f"{H264} -g 1 -movflags frag_keyframe+empty_moov",
    "jpeg.avi": "-c:v mjpeg -q:v 2",
}


def find_shift(before, after):
    """The whole pixels by which a picture has moved, by phase correlation."""
    spectrum = np.fft.fft2(after) * np.fft.fft2(before).conj()
    peaks = np.fft.fftshift(np.fft.ifft2(spectrum / (abs(spectrum) + 1e3)).real)
    y, x = np.unravel_index(peaks.argmax(), peaks.shape)
    return x - peaks.shape[1] // 2, y - peaks.shape[0] // 2


class Extract(ClipTest):
    def encode(self, name, options, source="in.raw"):
        self.shell(
            f"ffmpeg -v error -f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT}"
            f" -i {source} {options} {name}"
        )

    def turn(self, source, name, degrees):
        # The second form is for ffmpeg before version 6.
        self.shell(
            f"ffmpeg -v quiet -display_rotation {degrees} -i {source} -c copy {name} ||"
            f" ffmpeg -i {source} -c copy -metadata:s:v rotate={degrees} {name}"
        )

    def ffmpeg_frames(self, name):
        self.shell(f"ffmpeg -v error -i {name} -vsync passthrough -pix_fmt gray %d.pgm")
        frames = []
        for path in sorted(self.folder.glob("*.pgm")):
            _, size, _, data = path.read_bytes().split(b"\n", 3)
            width, height = map(int, size.split())
            frames.append(np.frombuffer(data, np.uint8).reshape(height, width))
            path.unlink()
        return frames

    def extract(self, *arguments, status=0, **variables):
        done = subprocess.run(
            ["gst-clv-extract", "--preset=fast", "--output=out", *arguments],
            cwd=self.folder,
            env={**os.environ, **variables},
            capture_output=True,
            errors="surrogateescape",
            timeout=300,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def listing(self, folder="out"):
        return sorted(os.listdir(self.folder / folder))

    def assert_flow(self, name, count, shape, motion):
        files = self.listing(f"out/{name}")
        self.assertEqual(files, [f"flow_{i:05d}.flo" for i in range(count)])
        for file in files:
            flow = self.read_flo(f"out/{name}/{file}")
            self.assertEqual(flow.shape[:2], shape)
            np.testing.assert_allclose(np.median(flow, (0, 1)), motion, atol=0.15)

    def test_agrees_with_ffmpeg(self):
        for name, options in CLIPS.items():
            self.encode(name, options)
        turned = {f"turned-{degrees}.mp4": degrees for degrees in (90, 180, 270)}
        for name, degrees in turned.items():
            self.turn("hevc-10.mp4", name, degrees)
        truncated = ["full-range.mp4", "fragments.mp4", "long-sound.mkv", "jpeg.avi"]
        for name in truncated:
            data = (self.folder / name).read_bytes()
            (self.folder / f"cut-{name}").write_bytes(data[: len(data) * 2 // 3])

        whole = [*CLIPS, *turned]
        cut = [f"cut-{name}" for name in truncated]
        report = self.extract("--format=flo", *cut, *whole, status=1)

        for name in cut:
            self.assertRegex(report, f"{name}: failed: The file is truncated")
        self.assertEqual(self.listing(), sorted(name[:-4] for name in whole))
        motions = set()
        for name in whole:
            with self.subTest(clip=name):
                frames = self.ffmpeg_frames(name)
                motion = find_shift(*frames[:2])
                motions.add(motion)
                self.assertIn(f"{name}: {len(frames)} frames", report)
                self.assert_flow(name[:-4], len(frames) - 1, frames[0].shape, motion)
        self.assertEqual(motions, {(DX, DY), (DY, -DX), (-DX, -DY), (-DY, DX)})

    def test_deinterlaces(self):
        # The two fields move in opposite directions, so a mix of them stands still.
        picture = make_frames()[0]
        frames = np.array([np.roll(picture, 3 * i, 1) for i in range(FRAMES)])
        frames[:, 1::2] = frames[::-1, 1::2]
        (self.folder / "fields.raw").write_bytes(frames.tobytes())
        self.encode("fields.mp4", f"{H264} {FIELDS} -pix_fmt yuv420p", "fields.raw")
        self.extract("--format=flo", "fields.mp4")
        self.assert_flow("fields", FRAMES - 1, (HEIGHT, WIDTH), (3, 0))

    def test_short_side_and_step(self):
        self.turn("in.mp4", "tall.mp4", 90)
        self.extract("-f", "flo", "--short-side=120", "--step=2", "in.mp4", "tall.mp4")
        self.assert_flow("in", 2, (120, 160), (DX, DY))
        self.assert_flow("tall", 2, (160, 120), (DY, -DX))

    def test_images_and_tracks(self):
        for kind in ["jpg", "png"]:
            self.extract("in.mp4", f"--format={kind}", "--bound=5", f"--output={kind}")
            self.assertEqual(
                self.listing(f"{kind}/in"),
                [f"flow_{a}_{i:05d}.{kind}" for a in "xy" for i in range(FRAMES - 1)],
            )
            for axis, motion in [("x", DX), ("y", DY)]:
                (image,) = self.ffmpeg_frames(f"{kind}/in/flow_{axis}_00001.{kind}")
                self.assertAlmostEqual(np.median(image), 25.5 * (5 + motion), delta=2)

        self.extract("in.mp4", "--format=tracks")
        lines = (self.folder / "out/in/tracks.jsonl").read_text().splitlines()
        self.assertEqual(len(lines), FRAMES)
        moves = [t["x"] - t["prev_x"] for t in json.loads(lines[-1])["tracks"]]
        self.assertAlmostEqual(np.median(moves), DX, delta=0.1)

    def test_names_stay_text(self):
        names = ['it\'s 100% "b" ! %s c', "-dash", "été", "\udcff", "a.b", "x" * 251]
        for name in names:
            shutil.copy(self.folder / "in.mp4", self.folder / f"{name}.mp4")
        files = [f"{name}.mp4" for name in names]
        report = self.extract("-o", "5%d", "--short-side=32", "--", *files, LC_ALL="C")
        self.assertEqual(self.listing("5%d"), sorted(names))
        for name in names:
            self.assertIn(f"{name}.mp4: {FRAMES} frames", report)
            self.assertEqual(len(self.listing(f"5%d/{name}")), 2 * (FRAMES - 1))

    def test_bad_files_and_options(self):
        self.shell("ffmpeg -v error -f lavfi -i sine=d=0.2 sound.m4a; mkdir again")
        self.encode("still.mp4", "-c:v mjpeg -frames 1")
        (self.folder / "empty.mp4").touch()
        shutil.copy(self.folder / "in.mp4", self.folder / "again/in.mov")
        causes = {
            "sound.m4a": "The file has no video",
            "still.mp4": "Too few frames",
            "empty.mp4": "Stream contains no data",
            "absent.mp4": "No such file",
            "again/in.mov": "Its folder would be that of in.mp4",
        }
        report = self.extract("-q", "in.mp4", *causes, status=1, LC_ALL="C")
        for name, cause in causes.items():
            self.assertIn(f"{name}: failed: {cause}", report)
        self.assertEqual(len(report.splitlines()), len(causes) + 1)
        self.assertEqual(self.listing(), ["in"])

        for option in ["--step=0", "--bound=0", "--format=gif", "--preset=best"]:
            self.assertIn(option.split("=")[0], self.extract("x", option, status=2))

    def test_rerun(self):
        self.extract("in.mp4")
        first = self.folder / "out/in/flow_x_00000.jpg"
        first.write_text("mine")
        self.assertIn("already done", self.extract("in.mp4"))
        self.assertEqual(first.read_text(), "mine")

        try:
            os.setxattr(first, "user.test", b"")
        except OSError:
            return  # The manual says that such a file system has no further check.
        self.assertIn("other options", self.extract("in.mp4", "--step=2", status=1))

    def test_interrupted_job_leaves_no_folder(self):
        self.shell("ffmpeg -v error -stream_loop 400 -i in.mp4 -c copy long.mp4")
        for number in [signal.SIGKILL, signal.SIGINT]:
            command = ["gst-clv-extract", "--preset=fast", "-qo", "out", "long.mp4"]
            old = set(self.folder.glob("out/.*/flow_x_*"))
            with subprocess.Popen(command, cwd=self.folder) as job:
                while job.poll() is None and not (
                    set(self.folder.glob("out/.*/flow_x_*")) - old
                ):
                    time.sleep(0.01)
                self.assertIn("Another job", self.extract("long.mp4", status=1))
                job.send_signal(number)
            self.assertEqual(job.returncode, -number)
            self.assertNotIn("long", self.listing())
        self.assertEqual(self.listing(), [])

    def test_manual(self):
        (self.folder / "videos").mkdir()
        shutil.copy(self.folder / "in.mp4", self.folder / "videos" / "it's ! a.mp4")
        # To GNU parallel, a colon is this machine. It may have only one device.
        (self.folder / "hosts").write_text(":\n")
        for script in code_blocks("docs/gst-clv-extract.md", "sh"):
            self.shell(script.replace("-j 2", "-j 1"))
            self.assertEqual(len(self.listing("flow/it's ! a")), 2 * (FRAMES - 1))
            shutil.rmtree(self.folder / "flow")


if __name__ == "__main__":
    unittest.main()
