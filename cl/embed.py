#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Turn name-cpu.cl into a header that defines the string name_cpu_cl.

A driver cannot open our files, so each #include "cl/..." is replaced by that
file, which a program then sees once however often it is included.
"""

import re
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent


def expand(source: Path, used: list[Path]) -> str:
    # The #lines make a driver's build log name the real files.
    lines = [f'#line 1 "{source.name}"']
    for number, line in enumerate(source.read_text("utf-8").splitlines(), 1):
        if include := re.fullmatch(r'#include "(cl/.*)"', line):
            guard = re.sub(r"\W", "_", include[1]).upper()
            used.append(TOP / include[1])
            lines += [f"#ifndef {guard}", f"#define {guard}", expand(used[-1], used)]
            lines += ["#endif", f'#line {number + 1} "{source.name}"']
        else:
            lines.append("" if line == "#pragma once" else line)
    return "\n".join(lines) + "\n"


def embed(source: Path, header: Path, depfile: Path) -> None:
    used: list[Path] = []
    name = re.sub(r"\W", "_", source.name)
    values = ",".join(str(byte) for byte in expand(source, used).encode())
    header.write_text(f"static const char {name}[] = {{{values},0}};\n")
    paths = [str(path).replace(" ", "\\ ") for path in (header, *used)]
    depfile.write_text(f"{paths[0]}: {' '.join(paths[1:])}\n")


if __name__ == "__main__":
    embed(*map(Path, sys.argv[1:]))
