# SPDX-License-Identifier: MIT
"""Scores clboxtracker on folders that each have video.mp4 and boxes.txt.

The true box stands in for a detection on every tenth frame. The score is the mean
intersection over union on the other frames, divided by the number of boxes put
out. A late detection is given five frames after its own.
"""

import json
import sys
from pathlib import Path

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

PERIOD, LATENESS = 10, 5


def overlap(a, b):
    sides = np.minimum(a[:2] + a[2:], b[:2] + b[2:]) - np.maximum(a[:2], b[:2])
    shared = np.maximum(sides, 0).prod()
    return shared / (a[2:].prod() + b[2:].prod() - shared)


def track(video, truth, lateness):
    """Return the boxes of each frame."""
    pipeline = Gst.parse_launch(
        "filesrc name=source ! decodebin ! clboxtracker name=tracker"
        " ! clkeypointenc ! appsink name=sink sync=false"
    )
    tracker = pipeline.get_by_name("tracker")
    times = []

    def detect(pad, info):
        times.append(info.get_buffer().pts)
        index = len(times) - 1 - lateness
        if 0 <= index < len(truth) and index % PERIOD == 0:
            boxes = GLib.Variant("a(sd(dddd))", [("thing", 1, tuple(truth[index]))])
            tracker.emit("add-boxes", times[index], boxes)
        return Gst.PadProbeReturn.OK

    pipeline.get_by_name("source").props.location = str(video)
    tracker.sinkpads[0].add_probe(Gst.PadProbeType.BUFFER, detect)
    pipeline.set_state(Gst.State.PLAYING)
    if pipeline.get_state(Gst.CLOCK_TIME_NONE)[0] == Gst.StateChangeReturn.FAILURE:
        sys.exit(f"cannot play {video}")
    frames = []
    while sample := pipeline.get_by_name("sink").emit("pull-sample"):
        buffer = sample.get_buffer()
        line = json.loads(buffer.extract_dup(0, buffer.get_size()))
        keys = "x", "y", "width", "height"
        frames.append([[box[key] for key in keys] for box in line.get("boxes", [])])
    pipeline.set_state(Gst.State.NULL)
    return frames


def score(frames, truth, first=0):
    return np.mean(
        [
            max((overlap(np.array(box), true) for box in boxes), default=0)
            / max(len(boxes), 1)
            for index, (boxes, true) in enumerate(zip(frames, truth))
            if index % PERIOD and index >= first
        ]
    )


Gst.init(None)
print("| Clip | Keep the last box | clboxtracker | With late detections |")
print("|---|--:|--:|--:|")
for folder in map(Path, sys.argv[1:]):
    truth = np.loadtxt(folder / "boxes.txt")
    kept = [[truth[index - index % PERIOD]] for index in range(len(truth))]
    scores = [score(kept, truth)] + [
        score(track(folder / "video.mp4", truth, lateness), truth, lateness)
        for lateness in (0, LATENESS)
    ]
    print("|", folder.name, *(f"| {value:.3f}" for value in scores), "|")
