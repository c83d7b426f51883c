# SPDX-License-Identifier: MIT
"""Score clmotiondetect, beside OpenCV's subtractors, on footage with known masks.

Each folder in DIR has video.mp4 and truth.mkv, whose grey levels are CDnet's:
255 moves, 0 is still, 50 is a shadow and counts as still, 85 and 170 are not scored.

  F      the F-measure over pixels
  found  the share of true objects (100 px or more) that are a quarter marked
  false  marked blobs (100 px or more) a frame that touch only still pixels
"""

import argparse
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

MIN_BLOB = 100
# Earlier frames are for learning. The labels of `zoom` end before its motion does.
SCORED = {"light": [(56, None)], "zoom": [(200, None), (200, 511)]}
USUALLY_SCORED = [(200, None)]


def read(path: Path) -> Iterator[np.ndarray]:
    video = cv2.VideoCapture(str(path))
    while (frame := video.read()[1]) is not None:
        yield frame


def ours(path: Path, properties: list[str]) -> Iterator[np.ndarray]:
    height, width = next(read(path)).shape[:2]
    stride = (width + 3) // 4 * 4
    command = ["gst-launch-1.0", "-q", "filesrc", f"location={path}", "!", "decodebin"]
    command += ["!", "clmotiondetect", *properties, "!", "clmaskenc", "!", "fdsink"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        while data := process.stdout.read(stride * height):
            yield np.frombuffer(data, np.uint8).reshape(height, stride)[:, :width]


def peer(path: Path, subtractor) -> Iterator[np.ndarray]:
    for frame in read(path):
        small = cv2.resize(frame, (320, 240), interpolation=cv2.INTER_AREA)
        mask = (subtractor.apply(small) == 255).astype(np.uint8) * 255
        square = np.ones((7, 7), np.uint8)
        yield cv2.morphologyEx(cv2.medianBlur(mask, 5), cv2.MORPH_CLOSE, square)


def covered(blobs: np.ndarray, by: np.ndarray) -> np.ndarray:
    """Return, for each large blob, the share of it that lies in `by`."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(blobs.astype(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    return (np.bincount(labels[by], minlength=count)[1:] / areas)[areas >= MIN_BLOB]


def count_frame(truth: np.ndarray, mask: np.ndarray) -> list[int]:
    marked = cv2.resize(mask, truth.shape[::-1], interpolation=cv2.INTER_LINEAR) > 127
    moving, still = truth == 255, truth <= 50
    shares = covered(moving, marked)
    return [
        np.count_nonzero(marked & moving),
        np.count_nonzero((marked & still) | (~marked & moving)),
        np.count_nonzero(shares >= 0.25),
        len(shares),
        np.count_nonzero(covered(marked, truth > 0) == 0),
    ]


def report(folder: Path, name: str, masks: Iterator[np.ndarray]) -> None:
    pairs = zip(read(folder / "truth.mkv"), masks, strict=True)
    counts = [count_frame(truth[..., 0], mask) for truth, mask in pairs]
    for first, end in SCORED.get(folder.name, USUALLY_SCORED):
        scored = list(islice(counts, first, end))
        right, wrong, found, objects, false = np.sum(scored, axis=0)
        frames = f"{first}-{first + len(scored) - 1}"
        print(
            f"{folder.name:10} {frames:9} {name:15}",
            f"F {2 * right / (2 * right + wrong):.3f}",
            f"found {found / objects:.3f} false {false / len(scored):.3f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dir", type=Path)
    parser.add_argument("properties", nargs="*", help="such as sensitivity=0.7")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    videos = sorted(options.dir.glob("**/truth.mkv"))
    if not videos:
        parser.error(f"there is no truth.mkv below {options.dir}")

    for folder in (video.parent for video in videos):
        path = folder / "video.mp4"
        report(folder, "clmotiondetect", ours(path, options.properties))
        if not options.no_peers:
            report(folder, "MOG2", peer(path, cv2.createBackgroundSubtractorMOG2()))
            report(folder, "KNN", peer(path, cv2.createBackgroundSubtractorKNN()))


if __name__ == "__main__":
    main()
