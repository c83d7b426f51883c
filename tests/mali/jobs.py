#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Find out what each job launches for a frame, and how much of a kernel runs.

The launches come from GST_CLV_TRACE. A compiler's counts are static, so they
miss both loops and branches that are not taken. Oclgrind therefore runs each job
on smaller frames and counts the instructions that a work-item executes. Those,
over the instructions that the kernel has, are its passes.

The one argument is the folder that the layer dumps programs to. The result goes
to standard output as JSON.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from strict import HEADER, run_clang


class Job(NamedTuple):
    # `half` and `middle` are half of the frame's width and height, and `tracks`
    # suits its area.
    line: str
    height: int = 720
    # Oclgrind's frames are this many times smaller each way. An element that
    # shrinks the picture itself would do other work on them.
    shrink: int = 5


JOBS = [
    Job("clresize width={half} height={half} ! video/x-raw,format=RGB"),
    Job("clresize width={half}"),
    Job("clwarp intrinsics=<{half},{half},{half},{middle}> distortion=<-0.1>"),
    Job("clbilateral"),
    Job("clfast"),
    Job("clfast ! cllktracker max-tracks={tracks}"),
    Job("cltvl1flow preset=fast"),
    Job("clstabilize lookahead=0", 1080, 1),
    Job("clmotiondetect camera-motion=none", 1080, 1),
    Job("clmotiondetect", 1080, 1),
]

# Instructions that are only a matter of naming registers.
FREE = re.compile(
    r"phi|alloca|bitcast|(extract|insert)(element|value)|shufflevector|.*llvm\.(dbg|life)"
)
ACCESS = re.compile(r"(load|store) (?!private)|call .*(vload|vstore|atomic_)")


def classify(instruction):
    if FREE.match(instruction):
        return "free"
    return "load/store" if ACCESS.match(instruction) else "arithmetic"


def frame_size(job, shrink):
    return job.height * 16 // 9 // shrink, job.height // shrink


def describe(job, shrink=1):
    width, height = frame_size(job, shrink)
    return job.line.format(half=width // 2, middle=height // 2, tracks=500 // shrink**2)


def make_clip(width, height, n_frames):
    """Return NV12 frames of a texture that moves by (2, 1) pixels."""
    noise = np.random.RandomState(1).rand(height, width)
    for axis in (0, 1) * 5:
        noise = noise + np.roll(noise, 1, axis) + np.roll(noise, -1, axis)
    luma = np.clip(128 + 25 * (noise - noise.mean()) / noise.std(), 0, 255)
    chroma = bytes([128]) * (width * height // 2)
    frames = (np.roll(luma, (i, 2 * i), (0, 1)) for i in range(n_frames))
    return b"".join(frame.astype(np.uint8).tobytes() + chroma for frame in frames)


def play(job, n_frames, shrink=1, wrapper=()):
    """Return what it prints, and the name, items, bytes and options of each launch."""
    width, height = frame_size(job, shrink)
    with tempfile.NamedTemporaryFile() as clip:
        Path(clip.name).write_bytes(make_clip(width, height, n_frames))
        line = (
            f"gst-launch-1.0 -q filesrc location={clip.name}"
            f" ! rawvideoparse format=nv12 width={width} height={height}"
            f" ! {describe(job, shrink)} ! fakesink"
        )
        done = subprocess.run(
            [*wrapper, *line.split()],
            env={**os.environ, "GST_CLV_TRACE": "1", "GST_CLV_VARIANT": "mali"},
            capture_output=True,
            text=True,
        )
    if done.returncode != 0:
        sys.exit(f"{line}\n{done.stderr[-2000:]}")
    found = re.findall(r"^launch\t(\w+)\t(\d+)\t(\d+)\t(.*?) *$", done.stderr, re.M)
    return done.stdout, [(k, int(n), int(size), o) for k, n, size, o in found]


def count_static(path):
    """Return the instructions of each kernel of a program, with all calls inlined."""
    flags = ["--target=spir64", "-O2", "-fno-unroll-loops", "-S", "-emit-llvm"]
    text = run_clang(path, *HEADER, *flags).stdout
    bodies = dict(re.findall(r"^define .*?@(\w+).*\n((?:.*\n)*?)}", text, re.M))

    def count(name):
        counts = Counter()
        for line in re.findall(
            r"^  (?:%\S+ = )?(?:tail )?([a-z].*)", bodies[name], re.M
        ):
            if re.match("load|store", line) and "addrspace" not in line:
                line = "load private"
            counts[classify(line)] += 1
            callee = re.match(r"call .*?@(\w+)", line)
            if callee and callee[1] in bodies:
                counts += count(callee[1])
        return counts

    return {name: count(name) for name in bodies}


def count_executed(job):
    """Return the instructions that a work-item of each kernel executes, on average."""
    oclgrind = [
        "env",
        "OPENCL_LAYERS=",
        "oclgrind",
        "--inst-counts",
        "--max-wgsize",
        "256",
    ]
    output, launches = play(job, 2, job.shrink, oclgrind)
    reports = output.split("Instructions executed for kernel '")[1:]
    if [report.split("'")[0] for report in reports] != [k for k, *_ in launches]:
        sys.exit(f"{job.line}: Oclgrind's launches are not those of the trace")

    totals = defaultdict(Counter)
    for report, (name, items, _, options) in zip(reports, launches):
        totals[name, options]["items"] += items
        for number, instruction in re.findall(r"^ *([\d,.]+) - (.*)", report, re.M):
            totals[name, options][classify(instruction)] += int(
                re.sub(r"\D", "", number)
            )
    return {
        key: {kind: counts[kind] / counts["items"] for kind in counts}
        for key, counts in totals.items()
    }


def list_launches(job, executed, programs, static):
    launches = Counter(play(job, 3)[1]) - Counter(play(job, 2)[1])

    for path in programs.glob("*.cl"):
        options = path.read_text().partition("\n")[0][3:].strip()
        if path not in static and any(options == key[3] for key in launches):
            static[path] = {(k, options): v for k, v in count_static(path).items()}
    present = {key: v for kernels in static.values() for key, v in kernels.items()}

    for name, items, size, options in launches.elements():
        # A kernel that only the larger frames need is taken to make one pass.
        has = present[name, options]
        runs = executed.get((name, options), has)
        passes = {
            kind: runs.get(kind, 0) / max(has[kind], 1)
            for kind in ("arithmetic", "load/store")
        }
        yield dict(name=name, options=options, items=items, bytes=size, passes=passes)


def main():
    programs, static = Path(sys.argv[1]), {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        executed = list(pool.map(count_executed, JOBS))
    jobs = {
        f"`{describe(job)}`, {job.height}p": [
            *list_launches(job, counts, programs, static)
        ]
        for job, counts in zip(JOBS, executed)
    }
    json.dump(jobs, sys.stdout, indent=1)


if __name__ == "__main__":
    main()
