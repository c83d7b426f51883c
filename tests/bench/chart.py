#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Redraw docs/images/speed.svg from the two tables in docs/performance.md."""

import math
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
SERIES = [
    ("On two CPU cores", "#d9822b", "Two CPU cores, against OpenCV's native code"),
    ("On an H100", "#2b6cb0", "H100, against OpenCV's OpenCL path"),
]
LEFT, TOP, ROW, DECADE = 300, 56, 30, 190


def read_ratios(page, heading):
    """Return each case's ratio and target, for the cases that have a target."""
    section = page.split(f"### {heading}")[1].split("\n#")[0]
    rows = re.findall(r"^\| ([^|]+) \|.* ([\d.]+)x\W+([\d.]+)x", section, re.M)
    return {name: (float(ratio), float(target)) for name, ratio, target in rows}


def place(ratio):
    return round(LEFT + DECADE * math.log10(ratio), 1)


def text(x, y, words, anchor="start", colour="#222"):
    style = f'text-anchor="{anchor}" fill="{colour}"'
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def box(x, y, width, height, colour):
    size = f'width="{width:.1f}" height="{height}"'
    return f'<rect x="{x}" y="{y}" {size} fill="{colour}"/>'


def main():
    page = (DOCS / "performance.md").read_text()
    tables = [read_ratios(page, heading) for heading, _, _ in SERIES]
    names = list({**tables[1], **tables[0]})
    bottom = TOP + ROW * len(names)
    parts = [box(0, 0, 760, bottom + 46, "white")]

    for ratio in (1, 2, 5, 10, 20, 50, 100):
        parts.append(box(place(ratio), TOP - 4, 1, bottom - TOP + 4, "#ccc"))
        parts.append(text(place(ratio), bottom + 16, f"{ratio}x", "middle"))
    parts.append(text(LEFT, bottom + 36, "Times faster. The black marks are targets."))
    for row, name in enumerate(names):
        parts.append(text(LEFT - 30, TOP + ROW * row + 16, name, "end"))

    for index, (_, colour, legend) in enumerate(SERIES):
        parts.append(text(LEFT, 20 + 18 * index, legend, colour=colour))
        for name, (ratio, target) in tables[index].items():
            y = TOP + ROW * names.index(name) + 12 * index
            end = place(ratio)
            parts.append(box(min(LEFT, end), y, abs(end - LEFT), 11, colour))
            parts.append(box(place(target) - 1, y, 2, 11, "black"))
            parts.append(text(max(end, place(target)) + 5, y + 10, f"{ratio:g}"))

    (DOCS / "images" / "speed.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif"'
        f' font-size="12" width="760" height="{bottom + 46}">\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


if __name__ == "__main__":
    main()
