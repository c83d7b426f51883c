#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Save a clip of each motion event, with a few seconds before it.

./recorder.py
./recorder.py 'uridecodebin uri=rtsp://camera/stream' --before 5
"""

import argparse
import sys
from collections import deque
from typing import Optional

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

# All of the video is encoded, so that the past takes little memory.
PIPELINE = (
    "{source} ! queue ! clmotiondetect hold=2000000000 ! videoconvert"
    " ! vp8enc deadline=1 lag-in-frames=0 keyframe-max-dist=15 target-bitrate=2000000"
    " ! appsink name=sink sync=false max-buffers=2"
)
ENDINGS = Gst.MessageType.EOS | Gst.MessageType.ERROR


def check(message: Optional[Gst.Message]) -> None:
    if message and message.type == Gst.MessageType.ERROR:
        sys.exit(message.parse_error()[0].message)


class Clip:
    """One file, written by a pipeline of its own."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.pipeline = Gst.parse_launch(
            "appsrc name=source format=time ! webmmux offset-to-zero=true"
            f" ! filesink location={name}"
        )
        self.source = self.pipeline.get_by_name("source")
        self.pipeline.set_state(Gst.State.PLAYING)

    def write(self, sample: Gst.Sample) -> None:
        check(self.pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR))
        self.source.emit("push-sample", sample)

    def close(self) -> None:
        self.source.emit("end-of-stream")
        check(self.pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, ENDINGS))
        self.pipeline.set_state(Gst.State.NULL)
        print("Saved", self.name)


class Recorder:
    def __init__(self, before: float) -> None:
        self.before = before * Gst.SECOND
        # Lists of samples that each start with a key frame, as a clip must.
        self.past: deque[list[Gst.Sample]] = deque()
        # The time of each message, and whether motion began there.
        self.changes: deque[tuple[int, bool]] = deque()
        self.clip: Optional[Clip] = None
        self.count = 0

    def add(self, sample: Gst.Sample) -> None:
        buffer = sample.get_buffer()

        # A message may come some frames before the frame that it is about.
        while self.changes and self.changes[0][0] <= buffer.pts:
            if self.changes.popleft()[1]:
                self.begin()
            else:
                self.end()
        if self.clip:
            self.clip.write(sample)

        if not buffer.has_flags(Gst.BufferFlags.DELTA_UNIT):
            self.past.append([])
        self.past[-1].append(sample)
        oldest = buffer.pts - self.before
        while len(self.past) > 1 and self.past[1][0].get_buffer().pts <= oldest:
            self.past.popleft()

    def begin(self) -> None:
        self.count += 1
        self.clip = Clip(f"motion-{self.count:03}.webm")
        for group in self.past:
            for sample in group:
                self.clip.write(sample)

    def end(self) -> None:
        if self.clip:
            self.clip.close()
        self.clip = None


def record(pipeline: Gst.Pipeline, recorder: Recorder) -> None:
    sink, bus = pipeline.get_by_name("sink"), pipeline.get_bus()
    pipeline.set_state(Gst.State.PLAYING)
    while True:
        sample = sink.emit("try-pull-sample", Gst.SECOND // 10)
        while message := bus.pop():
            check(message)
            if message.has_name("clv-motion"):
                fields = message.get_structure()
                change = fields.get_value("timestamp"), fields.get_value("active")
                recorder.changes.append(change)
        if sample:
            recorder.add(sample)
        elif sink.props.eos:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", nargs="?", default="v4l2src")
    parser.add_argument("--before", type=float, default=3, help="seconds")
    options = parser.parse_args()

    Gst.init(None)
    pipeline = Gst.parse_launch(PIPELINE.format(source=options.source))
    recorder = Recorder(options.before)
    try:
        record(pipeline, recorder)
    except KeyboardInterrupt:
        pass
    finally:
        pipeline.set_state(Gst.State.NULL)
        recorder.end()


if __name__ == "__main__":
    main()
