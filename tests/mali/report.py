#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Turn the logs of Mesa's Mali compiler into a table, and check its limits."""

import re
import sys
from collections import defaultdict
from pathlib import Path

# More than this halves the threads that a core keeps going.
MAX_REGISTERS = 32
# These run for each point, band or cell, not each pixel, and may use all 64.
PER_POINT = re.compile(r"track|select_tracks|fast_place|fast_reserve")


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
    """Return the statistics of each build of each kernel."""
    builds, latest, name = defaultdict(list), {}, None
    lines = path.read_text(errors="replace").splitlines()

    for line in lines:
        if line.startswith("PROGRAM"):
            latest = {}
        elif line.startswith("impl __wrapped_"):
            name = line.split()[1][len("__wrapped_") :]
        elif "MESA_SHADER_KERNEL shader: " in line:
            # Of rusticl's two versions, the last has no global offset, as ours.
            latest[name] = parse_statistics(line)
        elif line.startswith("KERNEL") and line.split()[1] in latest:
            builds[line.split()[1]].append(latest[line.split()[1]])
        elif line.startswith("KERNEL") and line.split()[1] not in builds:
            problems.append(f"{path.stem}: no statistics for {line}")
        elif line.startswith("FAILED"):
            problems.append(f"{path.stem}: {line}")
    if "FINISHED" not in lines or not builds:
        problems.append(f"{path.stem}: the compiler did not finish; see {path}")
    return builds


def main():
    problems = []
    print("The worst build of each kernel. Counts are static: a loop counts once.\n")
    print("| GPU | Kernel | Builds | Instructions | Arithmetic cycles ", end="")
    print("| Load/store cycles | Registers | Spills |\n|---|---|" + "--:|" * 6)

    for path in map(Path, sys.argv[1:]):
        for name, builds in sorted(read_log(path, problems).items()):
            worst = {key: max(build[key] for build in builds) for key in builds[0]}
            cells = " | ".join(f"{value:.4g}" for value in worst.values())
            print(f"| {path.stem} | {name} | {len(builds)} | {cells} |")
            if worst["spills"] > 0:
                problems.append(f"{path.stem}: {name} spills")
            if worst["registers"] > MAX_REGISTERS and not PER_POINT.fullmatch(name):
                problems.append(f"{path.stem}: {name} needs too many registers")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
