#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Turn the logs of Mesa's Mali compiler into a table, and check its limits."""

import re
import sys
from collections import defaultdict
from pathlib import Path

# More than this halves the threads that a core keeps going.
MAX_REGISTERS = 32
# These run for each point, band, tile or cell, and may use all 64.
PER_POINT = re.compile(
    r"track|select_tracks|fast_place|fast_reserve|tvl1_iterate"
    r"|match_(propagate|survey|fill|restore|rate)|detect_(measure|spread)_light"
)
# Arithmetic bounds these, so they gain more from registers than from threads.
ARITHMETIC = re.compile(r"bilateral_unrolled|warp_frame")


def parse_statistics(line):
    fields = dict(
        reversed(field.split(" ", 1)) for field in line.split("shader: ")[1].split(", ")
    )
    pipes = ("arith", "fma", "cvt", "sfu")
    return {
        "instructions": float(fields["instrs"]),
        "arithmetic": max(float(fields.get(pipe, 0)) for pipe in pipes),
        "load/store": float(fields.get("ldst", fields.get("ls"))),
        "registers": float(fields.get("registers used", fields.get("registers"))),
        "spills": float(fields["spills:fills"].split(":")[0]),
    }


def read_log(path, problems):
    """Return the statistics of each kernel, by the options that it was built with."""
    builds, latest, name, options = defaultdict(dict), {}, None, None

    for line in path.read_text(errors="replace").splitlines():
        kind, _, rest = line.partition(" ")
        if kind == "PROGRAM":
            latest, options = {}, rest.strip()
        elif line.startswith("impl __wrapped_"):
            name = rest.split()[0][len("__wrapped_") :]
        elif "MESA_SHADER_KERNEL shader: " in line:
            # Of rusticl's two versions, the last is for launches that are not split.
            latest[name] = parse_statistics(line)
        elif kind == "KERNEL" and rest in latest:
            builds[rest][options] = latest[rest]
        elif kind == "KERNEL":
            problems.append(f"{path.stem}: no statistics for {rest}")
        elif kind.startswith("FAILED"):
            problems.append(f"{path.stem}: {line}")
    if not builds:
        problems.append(f"{path.stem}: nothing was compiled; see {path}")
    return builds


def main():
    problems = []
    print("The worst build of each kernel. Counts are static: a loop counts once.\n")
    print("| GPU | Kernel | Builds | Instructions | Arithmetic cycles ", end="")
    print("| Load/store cycles | Registers | Spills |")
    print("|---|---|" + "--:|" * 6)

    for path in map(Path, sys.argv[1:]):
        for name, by_options in sorted(read_log(path, problems).items()):
            builds = list(by_options.values())
            worst = {key: max(build[key] for build in builds) for key in builds[0]}
            cells = " | ".join(f"{value:.4g}" for value in worst.values())
            print(f"| {path.stem} | {name} | {len(builds)} | {cells} |")
            if worst["spills"] > 0:
                problems.append(f"{path.stem}: {name} spills")
            exempt = PER_POINT.fullmatch(name) or ARITHMETIC.fullmatch(name)
            if worst["registers"] > MAX_REGISTERS and not exempt:
                problems.append(f"{path.stem}: {name} needs too many registers")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
