#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Turn name-cpu.cl into a header that defines the string name_cpu_cl."""

import sys
from pathlib import Path


def embed(source: Path, header: Path) -> None:
    # The #line makes a driver's build log name the real file.
    text = f'#line 1 "{source.name}"\n'.encode() + source.read_bytes()
    name = source.name.replace("-", "_").replace(".", "_")
    values = ",".join(str(byte) for byte in text)
    header.write_text(f"static const char {name}[] = {{{values},0}};\n")


if __name__ == "__main__":
    embed(Path(sys.argv[1]), Path(sys.argv[2]))
