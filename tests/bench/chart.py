#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Draw the charts in docs/images.

Without an argument, this draws speed.svg from the tables in docs/performance.md.
With a NAME, it passes on the scores that it reads, and draws their errors against
their times as NAME.svg:

  ./run accuracy MIDDLEBURY flow --quick | tests/bench/chart.py flow-middlebury
  ./run accuracy HARD_PAIRS flow --quick | tests/bench/chart.py flow-hard
  ./run accuracy CLIPS shake | tests/bench/chart.py shake
"""

import math
import re
import sys
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
SERIES = [
    ("On two CPU cores", "#d9822b", "Two CPU cores, against OpenCV's native code"),
    ("On an H100", "#2b6cb0", "H100, against OpenCV's OpenCL path"),
]
LEFT, TOP, ROW, DECADE = 300, 56, 30, 190
# In a chart of error against time: the columns that get a plot, and its size.
ERRORS = ["Mean", "Jitter", "Sway"]
WIDTH, MARGIN, PLOT_HEIGHT = 760, 50, 260
OURS, PEERS = "#2b6cb0", "#b5651d"


def read_ratios(page, heading):
    """Return each case's ratio and target, for the cases that have a target."""
    section = page.split(f"### {heading}")[1].split("\n#")[0]
    rows = re.findall(r"^\| ([^|]+) \|.* ([\d.]+)x\W+([\d.]+)x", section, re.M)
    return {name.replace("`", ""): (float(a), float(b)) for name, a, b in rows}


def place(ratio):
    return round(LEFT + DECADE * math.log10(ratio), 1)


def text(x, y, words, anchor="start", colour="#222"):
    style = f'text-anchor="{anchor}" fill="{colour}"'
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def box(x, y, width, height, colour):
    size = f'width="{width:.1f}" height="{height}"'
    return f'<rect x="{x}" y="{y}" {size} fill="{colour}"/>'


def save(name, height, parts):
    (DOCS / "images" / f"{name}.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif"'
        f' font-size="12" width="{WIDTH}" height="{height}">\n'
        + "\n".join([box(0, 0, WIDTH, height, "white"), *parts])
        + "\n</svg>\n"
    )


def draw_speed():
    page = (DOCS / "performance.md").read_text()
    tables = [read_ratios(page, heading) for heading, _, _ in SERIES]
    names = list({**tables[1], **tables[0]})
    bottom = TOP + ROW * len(names)
    parts = []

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

    save("speed", bottom + 46, parts)


def read_scores(output):
    """Return the title and the rows of the first table of methods with times."""
    pattern = r"^([^.\n]+)\..*\n\n(\| Method .* ms a \w+ \|\n(?:\|.*\n)+)"
    if not (found := re.search(pattern, output, re.M)):
        sys.exit("chart.py: the input has no table of methods with their times")
    head, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in found[2].splitlines()
    )
    return found[1], [dict(zip(head, row)) for row in rows]


def round_numbers(low, high):
    """Return the numbers like 1, 2, 5 and 10 that just span the range."""
    numbers = [n * 10.0**power for power in range(-3, 6) for n in (1, 2, 5)]
    first = max(n for n in numbers if n <= low)
    last = min(n for n in numbers if n >= high)
    return [n for n in numbers if first <= n <= last]


def plot(points, left, width, time_unit):
    """Draw each (name, time, error). Time is on a logarithmic scale."""
    _, times, errors = zip(*points)
    ticks = round_numbers(min(times) / 1.5, 1.2 * max(times))
    step = round_numbers(max(errors) / 8, max(errors) / 8)[-1]
    levels = [step * i for i in range(math.ceil(1.05 * max(errors) / step) + 1)]
    bottom = TOP + PLOT_HEIGHT

    def x_of(time):
        return round(left + width * math.log(time / ticks[0], ticks[-1] / ticks[0]), 1)

    def y_of(error):
        return round(bottom - PLOT_HEIGHT * error / levels[-1], 1)

    yield text(left + width / 2, bottom + 36, time_unit, "middle")
    for tick in ticks:
        yield box(x_of(tick), TOP, 1, PLOT_HEIGHT, "#e4e4e4")
        yield text(x_of(tick), bottom + 16, f"{tick:g}", "middle")
    for level in levels:
        yield box(left, y_of(level), width, 1, "#e4e4e4")
        yield text(left - 6, y_of(level) + 4, f"{level:g}", "end")
    for name, time, error in points:
        x, y = x_of(time), y_of(error)
        # Only our own methods are set as code.
        colour = OURS if name.startswith("`") else PEERS
        label = name.strip("`").removeprefix("OpenCV ")
        yield f'<circle cx="{x}" cy="{y}" r="4.5" fill="{colour}"/>'
        # A label goes on the right, unless the edge or another point is in its way.
        end = x + 8 + 7 * len(label)
        blocked = end > left + width + MARGIN / 2 or any(
            x < x_of(t) < end and abs(y_of(e) - y) < 14 for _, t, e in points
        )
        offset, anchor = (-8, "end") if blocked else (8, "start")
        yield text(round(x + offset, 1), round(y + 4, 1), label, anchor, colour)


def draw_accuracy(name, output):
    title, rows = read_scores(output)
    time_unit = list(rows[0])[-1]
    columns = [column for column in ERRORS if column in rows[0]]
    share = (WIDTH - MARGIN) // len(columns)
    parts = [
        text(MARGIN, 20, f"{title}. Lower and further left is better."),
        text(WIDTH - 2 * MARGIN, TOP - 10, "gst-clvision", "end", OURS),
        text(WIDTH - MARGIN, TOP - 10, "others", "end", PEERS),
    ]
    for index, column in enumerate(columns):
        left = MARGIN + index * share
        points = [(r["Method"], float(r[time_unit]), float(r[column])) for r in rows]
        parts += [text(left, TOP - 10, column)]
        parts += plot(points, left, share - MARGIN, time_unit)
    save(name, TOP + PLOT_HEIGHT + 46, parts)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        draw_speed()
    elif len(sys.argv) == 2 and not sys.argv[1].startswith("-"):
        scores = sys.stdin.read()
        print(scores, end="")
        draw_accuracy(sys.argv[1], scores)
    else:
        sys.exit(__doc__)
