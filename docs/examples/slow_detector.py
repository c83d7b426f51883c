#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Print a box for each person in every frame, with a detector that is slow.

Usage: slow_detector.py VIDEO

OpenCV's HOG detector runs in a leaky branch, on whichever frames it has time for.
Its boxes reach clboxtracker late, which brings them up to the present. The video
plays at its own pace, as a camera's would.
"""

import sys

import cv2
import gi
import numpy as np

gi.require_version("Gst", "1.0")
gi.require_version("GstClv", "1.0")
from gi.repository import GLib, Gst, GstClv  # noqa: E402

detector = cv2.HOGDescriptor()
detector.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())


def detect(sink: Gst.Element, tracker: Gst.Element) -> Gst.FlowReturn:
    sample = sink.emit("pull-sample")
    buffer = sample.get_buffer()
    shape = sample.get_caps().get_structure(0)
    pixels = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.uint8)
    # Rows are padded to four bytes.
    grey = pixels.reshape(shape.get_value("height"), -1)[:, : shape.get_value("width")]

    places, weights = detector.detectMultiScale(grey, winStride=(8, 8))
    found = [
        ("person", weight, tuple(place))
        for place, weight in zip(places, np.ravel(weights))
    ]
    tracker.emit("add-boxes", buffer.pts, GLib.Variant("a(sd(dddd))", found))
    return Gst.FlowReturn.OK


def report(sink: Gst.Element) -> Gst.FlowReturn:
    buffer = sink.emit("pull-sample").get_buffer()
    people = [
        f"#{box.id} {box.width}x{box.height}+{box.x}+{box.y}"
        for box in GstClv.buffer_get_boxes(buffer)
    ]
    print(f"{buffer.pts / Gst.SECOND:.2f} s:", *people)
    return Gst.FlowReturn.OK


def main(video: str) -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(
        "filesrc name=source ! decodebin ! tee name=t"
        " t. ! queue max-size-buffers=1 ! clboxtracker name=tracker"
        " ! appsink name=boxes emit-signals=true"
        " t. ! queue max-size-buffers=1 leaky=downstream ! clresize"
        " ! video/x-raw,format=GRAY8 ! appsink name=frames emit-signals=true"
    )
    pipeline.get_by_name("source").props.location = video
    tracker = pipeline.get_by_name("tracker")
    pipeline.get_by_name("frames").connect("new-sample", detect, tracker)
    pipeline.get_by_name("boxes").connect("new-sample", report)

    pipeline.set_state(Gst.State.PLAYING)
    end = pipeline.get_bus().timed_pop_filtered(
        Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR
    )
    pipeline.set_state(Gst.State.NULL)
    if end.type == Gst.MessageType.ERROR:
        sys.exit(end.parse_error()[0].message)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
