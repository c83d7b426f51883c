#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Estimate each job's time on a Mali from its launches and the compiler's counts.

A launch takes its latency, and then as long as the slowest of three things that
run side by side: its bytes, its arithmetic and its loads and stores. The
compiler gives the last two in cycles of one core for one work-item, for one pass
through the kernel, and jobs.py the passes. The compiler takes each load or store
to cost a cycle, but the hardware merges those of a warp that touch one cache
line. The low estimate merges them all, and the high one none.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from report import read_log


class Gpu(NamedTuple):
    name: str
    # In seconds, and in bytes a second.
    latency: float
    bandwidth: float
    # Cycles a second of all its cores.
    rate: float
    # Its arithmetic lanes, over those of the core that Mesa counts cycles for.
    lanes: float
    warp: int


GPUS = {
    # clpeak's results on an RK3588: 41 us, 25 GB/s and 470 GFLOPS, which is 128
    # operations in each cycle.
    "G610": Gpu("Mali-G610 MP4 (RK3588)", 41e-6, 25e9, 470e9 / 128, 1, 16),
    # One core with two of a G76's three engines, taken to run at 800 MHz. For want
    # of its own, it has the latency and bandwidth of the RK3399's Mali-T860.
    "G52": Gpu("Mali-G52 2EE (RK3568)", 78e-6, 7.3e9, 800e6, 2 / 3, 8),
}
COLUMNS = ["Launching", "Memory", "Arithmetic", "Load/store"]
# A kernel is named if instructions add this share to its job's low estimate.
NOTABLE = 0.1


def cost_launch(gpu, statistics, launch):
    """Return the times of one launch, in milliseconds."""
    cycles = {
        kind: launch["items"] * passes * statistics[kind]
        for kind, passes in launch["passes"].items()
    }
    parts = [
        gpu.latency,
        launch["bytes"] / gpu.bandwidth,
        cycles["arithmetic"] / gpu.lanes / gpu.rate,
        cycles["load/store"] / gpu.rate,
    ]
    latency, memory, arithmetic, accesses = (1e3 * part for part in parts)
    return Counter(
        dict(zip(COLUMNS, (latency, memory, arithmetic, accesses))),
        low=latency + max(memory, arithmetic, accesses / gpu.warp),
        high=latency + max(memory, arithmetic, accesses),
    )


def print_job(gpu, builds, job, launches):
    kernels = defaultdict(Counter)
    for launch in launches:
        statistics = builds[launch["name"]][launch["options"]]
        kernels[launch["name"]] += cost_launch(gpu, statistics, launch)

    total = sum(kernels.values(), Counter())
    excess = {k: v["low"] - v["Launching"] - v["Memory"] for k, v in kernels.items()}
    bound = sorted(excess, key=excess.get, reverse=True)
    cells = [
        job,
        str(len(launches)),
        f"{sum(launch['bytes'] for launch in launches) / 1e6:.1f}",
        *(f"{total[column]:.2f}" for column in COLUMNS),
        f"{total['low']:.1f} to {total['high']:.1f}",
        ", ".join(f"`{k}`" for k in bound if excess[k] > NOTABLE * total["low"]),
    ]
    print("|", " | ".join(cells), "|")


def main():
    jobs = json.loads(Path(sys.argv[1]).read_text())
    print("A model, not a measurement: milliseconds for a frame of NV12.\n")

    for path in map(Path, sys.argv[2:]):
        gpu, problems = GPUS[path.stem], []
        builds = read_log(path, problems)
        if problems:
            sys.exit("\n".join(problems))

        titles = [
            gpu.name,
            "Launches",
            "MB",
            *COLUMNS,
            "Estimate",
            "Bound by instructions",
        ]
        print("|", " | ".join(titles), "|\n|---|" + "--:|" * 7 + "---|")
        for job, launches in jobs.items():
            print_job(gpu, builds, job, launches)
        print()


if __name__ == "__main__":
    main()
