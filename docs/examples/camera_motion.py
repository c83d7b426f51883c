#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Estimate how the camera moves from frame to frame: camera_motion.py VIDEO"""

import json
import sys

import gi
import numpy as np

gi.require_version("Gst", "1.0")
gi.require_version("GstClv", "1.0")
from gi.repository import GLib, Gst, GstClv  # noqa: E402

TRACK = np.dtype(json.loads(GstClv.TRACK_DTYPE))


def fit_motion(before: np.ndarray, after: np.ndarray) -> tuple[complex, complex]:
    """Fit after = turn * before + shift to points given as complex numbers."""
    design = np.column_stack([before, np.ones_like(before)])
    keep = np.ones(len(before), bool)
    # Things that move by themselves fit badly, and are left out.
    for _ in range(3):
        solution = np.linalg.lstsq(design[keep], after[keep], rcond=None)[0]
        misfit = abs(design @ solution - after)
        keep = misfit <= 2 * np.median(misfit)
    return solution[0], solution[1]


def report(buffer: Gst.Buffer) -> None:
    tracks = np.frombuffer(GstClv.buffer_get_tracks_bytes(buffer).get_data(), TRACK)
    tracks = tracks[tracks["status"] == int(GstClv.TrackStatus.TRACKED)]
    if len(tracks) < 4:
        return
    before = tracks["prev_x"] + 1j * tracks["prev_y"]
    after = tracks["x"] + 1j * tracks["y"]
    turn, shift = fit_motion(before - before.mean(), after - before.mean())
    print(
        f"shift ({shift.real:.1f}, {shift.imag:.1f}) px, "
        f"turn {np.angle(turn, deg=True):.2f} deg, zoom {abs(turn):.3f}"
    )


def check_for_video(decoder: Gst.Element) -> None:
    """Without this, a short sound file would wait for ever."""
    if not any(pad.is_linked() for pad in decoder.srcpads):
        error = GLib.Error("The file has no video stream.")
        decoder.post_message(Gst.Message.new_error(decoder, error, ""))


def main(video: str) -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(
        "filesrc name=source ! queue ! decodebin name=decoder ! clfast ! cllktracker"
        " ! appsink name=sink sync=false max-buffers=2"
    )
    pipeline.get_by_name("source").set_property("location", video)
    pipeline.get_by_name("decoder").connect("no-more-pads", check_for_video)
    sink, bus = pipeline.get_by_name("sink"), pipeline.get_bus()

    pipeline.set_state(Gst.State.PLAYING)
    while not (failure := bus.pop_filtered(Gst.MessageType.ERROR)):
        if sample := sink.emit("try-pull-sample", Gst.SECOND):
            report(sample.get_buffer())
        elif sink.get_property("eos"):
            # A source ends the stream after an error too.
            failure = bus.pop_filtered(Gst.MessageType.ERROR)
            break
    pipeline.set_state(Gst.State.NULL)
    if failure:
        sys.exit(failure.parse_error()[0].message)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
