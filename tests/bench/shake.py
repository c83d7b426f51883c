# SPDX-License-Identifier: MIT
"""Scores clstabilize beside vid.stab and deshake: shake.py VIDEO...

OpenCV is the judge, on the first 240 frames of each video. Distances are in
pixels of the original, so zooming in is neither rewarded nor punished.

  jitter  how far a point is from the middle of its places one frame before and
          one frame after
  sway    the same over five frames before and after
  view    the share of the original's width that the output shows
  bend    the stretch of one axis against the other, at the 98th percentile

The time is that of a method's whole commands, with their start, from one
uncompressed file to another. That of Input is for the copy alone.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

FRAMES = 240
SPAN = 5
UNPACK = (
    f"-vsync passthrough -frames:v {FRAMES} -pix_fmt yuv420p -c:v rawvideo -an in.mkv"
)
GSTREAMER = (
    "gst-launch-1.0 -q filesrc location=in.mkv ! matroskademux ! clstabilize {}"
    " ! y4menc ! filesink location=out.y4m"
)
FFMPEG = (
    "ffmpeg -v error -y -i in.mkv -vf {} -vsync passthrough -pix_fmt yuv420p out.y4m"
)
# The commands of each method. vid.stab zooms in as far as our default crop.
METHODS = {
    "Input": [FFMPEG.format("null")],
    "`clstabilize`": [GSTREAMER.format("")],
    "vid.stab": [
        FFMPEG.format("vidstabdetect"),
        FFMPEG.format("vidstabtransform=optzoom=0:zoom=11:smoothing=15"),
    ],
    "`lookahead=0`": [GSTREAMER.format("lookahead=0")],
    "deshake": [FFMPEG.format("deshake")],
}
# Ours, its peer, and the most that it may have of the peer's jitter and sway.
TARGETS = [
    ("`clstabilize`", "vid.stab", 0.7, 0.75),
    ("`lookahead=0`", "deshake", 0.45, 0.72),
]
MIN_VIEW, MAX_BEND = 0.89, 0.03


def read(path):
    video, frames = cv2.VideoCapture(str(path)), []
    while (frame := video.read()[1]) is not None:
        frames.append(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    return frames


def follow(frames, points):
    """Return the points' places in each frame, and which can be followed back."""
    places, good = [points], np.ones(len(points), bool)
    for a, b in zip(frames, frames[1:]):
        there, found, _ = cv2.calcOpticalFlowPyrLK(a, b, places[-1], None)
        back, _, _ = cv2.calcOpticalFlowPyrLK(b, a, there, None)
        missed = np.linalg.norm(back - places[-1], axis=2)[:, 0]
        good &= (found[:, 0] > 0) & (missed < 0.5)
        places.append(there)
    return places, good


def shake(frames):
    """Return the jitter and the sway, in the frames' own pixels."""
    rows = []
    for t in range(SPAN, len(frames) - SPAN, 4):
        points = cv2.goodFeaturesToTrack(frames[t], 150, 0.01, 20)
        if points is None:
            continue
        after, good_after = follow(frames[t : t + SPAN + 1], points)
        before, good_before = follow(frames[t - SPAN : t + 1][::-1], points)
        good = good_after & good_before
        if good.sum() >= 10:
            offsets = [(after[k] + before[k]) / 2 - points for k in (1, SPAN)]
            rows.append([np.median(np.linalg.norm(o, axis=2)[good]) for o in offsets])
    return np.mean(rows, 0)


def cost(original, steadied):
    """Return the mean zoom and the bend."""
    orb, matcher = cv2.ORB_create(600), cv2.BFMatcher(cv2.NORM_HAMMING, True)
    stretches = []
    for frames in list(zip(original, steadied))[::8]:
        (old, a), (new, b) = (orb.detectAndCompute(frame, None) for frame in frames)
        pairs = matcher.match(a, b) if a is not None and b is not None else []
        if len(pairs) >= 20:
            matrix, _ = cv2.estimateAffine2D(
                np.float32([old[pair.queryIdx].pt for pair in pairs]),
                np.float32([new[pair.trainIdx].pt for pair in pairs]),
            )
            stretches.append(np.linalg.svd(matrix[:, :2])[1])
    long, short = np.transpose(stretches)
    return np.mean(np.sqrt(long * short)), np.percentile(long / short, 98) - 1


def run(commands, folder):
    """Return the time that the commands take, in milliseconds."""
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command.split(), cwd=folder, check=True)
    return 1000 * (time.perf_counter() - start)


def score_video(video):
    """Return each method's jitter, sway, view, bend and milliseconds a frame."""
    scores = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        decode = ["ffmpeg", "-v", "error", "-i", video.resolve(), *UNPACK.split()]
        subprocess.run(decode, cwd=folder, check=True)
        original = read(folder / "in.mkv")
        for method, commands in METHODS.items():
            # The first run may compile kernels, or load a program from the disk.
            ms = min(run(commands, folder) for _ in range(2)) / len(original)
            steadied = read(folder / "out.y4m")
            if len(steadied) != len(original):
                sys.exit(f"{method} gave {len(steadied)} of {len(original)} frames")
            zoom, bend = cost(original, steadied)
            scores[method] = [*shake(steadied) / zoom, 1 / zoom, bend, ms]
    return scores


def print_row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def verdict(value, target, met):
    return f"{value:.3f} ({target} {'met' if met else 'MISSED'})"


def main(videos):
    results = []
    print_row("Jitter / sway, px", *METHODS)
    print_row("---", *["--:"] * len(METHODS))
    for video in videos:
        results.append(score_video(video))
        print_row(
            video.stem, *(f"{s[0]:.3f} / {s[1]:.2f}" for s in results[-1].values())
        )

    print("\nStabilisers: shake that is left, in pixels. These are geometric means.\n")
    print_row("Method", "Jitter", "Sway", "ms a frame")
    print_row("---", *["--:"] * 3)
    for method in METHODS:
        scores = np.array([result[method] for result in results])[:, [0, 1, 4]]
        print_row(method, *(f"{mean:.3g}" for mean in np.exp(np.log(scores).mean(0))))

    print("\n| Geometric mean ratio | Jitter | Sway | Least view | Most bend |")
    print_row("---", *["--:"] * 4)
    for method, peer, *limits in TARGETS:
        ours, theirs = (np.array([r[name] for r in results]) for name in (method, peer))
        ratios = np.exp(np.log(ours[:, :2] / theirs[:, :2]).mean(0))
        view, bend = ours[:, 2].min(), ours[:, 3].max()
        print_row(
            f"{method} to {peer}",
            *(verdict(r, limit, r <= limit) for r, limit in zip(ratios, limits)),
            verdict(view, MIN_VIEW, view >= MIN_VIEW),
            verdict(bend, MAX_BEND, bend <= MAX_BEND),
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main([Path(argument) for argument in sys.argv[1:]])
